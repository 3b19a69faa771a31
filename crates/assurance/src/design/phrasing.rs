//! A requirement's own words as step sentences. Only the speaker and the verb's form change: the grammar does the rest.

use std::sync::LazyLock;

use elenchos_base::text::single_spaced;
use elenchos_contract::Meaning;
use elenchos_contract::sentence::{Action, Name, PageAction, Sentence};
use regex::{Captures, Regex};

use super::vocabulary::Vocabulary;
use crate::extract::{patterns, unquoted};

patterns! {
    LABEL = r"^\[?[a-z]{1,8}[-_]?\d+(\.\d+)*\]?[:.)]?\s+(-\s+)?";
    CONDITION_FIRST = r#"^(?:when|whenever|after|once|if|on|upon) (?<cause>(?:"[^"]*"|“[^”]*”|[^,"“])+), (?:then )?(?<outcome>.+)$"#;
    CONDITION_LAST = r#"^(?<outcome>(?:"[^"]*"|“[^”]*”|[^"“])+?),? (?:when|whenever|after|once|if) (?<cause>.+)$"#;
    CAUSE = r#"^(?<cause>(?:"[^"]*"|“[^”]*”|[^"“])+?) (?:(?:must|should|will) )?"#
        r"(?:shows?|displays?|gives?|gets?|sees?|returns?|triggers?|produces?|results? in|(?:is|are) (?:rejected|refused|blocked) with|fails? with)"
        r#"(?: (?:the|an?))?(?: (?:inline |validation |success )?(?:error message|error|message|warning|notice|toast|banner|text))?"#
        r#":? (?<outcome>"[^"]*"|“[^”]*”)\.?$"#;
    PAGE = r#""[^"]*"(?: page)?|“[^”]*”(?: page)?|\bthe ((?-i:\p{Lu})[\w-]*(?: [\w-]+)?) page\b"#;
    ARRIVAL = r"^(?<first>(?:i|they|the user) (?:land|lands|am|are|is) .+? page) and (?:i |they )?(?<second>sees? .+)$";
    LEADING = r"\b(redirect\w*|taken|sent|lands?|returns?|returned|goes|go|opens?|navigates?|leads?)\b";
    DOING = r"^(click|tapp|press|open|select|check|enter|typ|choos|submitt|visit|reload)ing\b";
    // Each of these first matches what is quoted, so that it is left as it is.
    SHALL = r#""[^"]*"|“[^”]*”|'[^']*'|`[^`]*`|\b(shall)\b"#;
    CONJUGATED = r#""[^"]*"|“[^”]*”|'[^']*'|`[^`]*`|(?:^|\b(and|then) )(?:i |they )?(?:(go|press)es|"#
        r"((?:double-|right-)?click|tap|type|enter|fill|select|choose|check|uncheck|tick|open|visit|navigate|reload|"
        r"clear|upload|drag|scroll|hover|accept|dismiss|submit|set|add|wait|call|run)s?)\b";
    PRODUCT = r"^the (system|application|app|site|website|ui)( (?:must|should)(?: not)? (?:show|display) )";
}

/// The subjects that mean "the user" in a step, besides the use-case's own actors.
const SPEAKERS: [&str; 7] = ["i", "we", "you", "they", "the user", "a user", "users"];

/// The sentences of one test so far, which give `it` and stored names their meaning.
#[derive(Clone, Default)]
pub struct Reader<'a> {
    pub actors: &'a [String],
    pub vocabulary: Option<&'a Vocabulary>,
    pub sentences: Vec<Sentence>,
}

impl Reader<'_> {
    /// Reads the words as an instruction. The error says why they have no reading.
    pub fn step(&mut self, words: &str) -> Result<Vec<Sentence>, String> {
        let words = bare(words);
        if let Some(sentences) = self.vocabulary.and_then(|it| it.phrase(&words)) {
            self.sentences.extend(sentences.clone());
            return Ok(sentences);
        }
        // "The workspace has 3 members" has to be brought about, and "I open the link" means no link on the page.
        let (quotes, names_a_page) = (unquoted(&words) != words, words.ends_with(" page"));
        let is_exact = |sentence: &Sentence| match sentence {
            Sentence::Check(_) => quotes,
            Sentence::Action(Action::Page(PageAction::Click(_, target))) => match &target.name {
                Some(Name::Bare(name)) => names_a_page || target.role.is_some() || name.starts_with(char::is_uppercase),
                name => name.is_some() || target.containing.is_some() || target.position.is_some(),
            },
            Sentence::Action(_) => true,
        };
        let candidates = [self.as_command(&words), words.clone(), as_claim(&words)];
        self.first_read(candidates, |all| all.iter().all(is_exact), "it does not say what to do on the page")
    }

    /// Reads the words as a promise, whose last sentence must be a check.
    pub fn promise(&mut self, words: &str) -> Result<Vec<Sentence>, String> {
        let words = bare(words);
        let arrival = ARRIVAL
            .captures(&words)
            .map(|it| format!("Verify {}. Verify I {}", &it["first"], it["second"].replacen("sees", "see", 1)));
        let candidates = [as_claim(&words), words.clone()].into_iter().chain(arrival);
        self.first_read(
            candidates,
            |sentences| matches!(sentences.last(), Some(Sentence::Check(_))),
            "it ends in no check",
        )
    }

    /// Reads text that is written as step sentences already, without rephrasing it.
    pub fn exactly(&mut self, text: &str) -> Result<Vec<Sentence>, String> {
        self.first_read([text.to_owned()], |_| true, "")
    }

    fn first_read(
        &mut self,
        candidates: impl IntoIterator<Item = String>,
        fits: impl Fn(&[Sentence]) -> bool,
        why_unfit: &str,
    ) -> Result<Vec<Sentence>, String> {
        let mut first_reason = None;
        for candidate in candidates {
            match self.read(&candidate) {
                Ok(sentences) if fits(&sentences) => {
                    self.sentences.extend(sentences.clone());
                    return Ok(sentences);
                }
                Ok(_) => _ = first_reason.get_or_insert(why_unfit.to_owned()),
                Err(why) => _ = first_reason.get_or_insert(why),
            }
        }
        Err(first_reason.unwrap_or_default())
    }

    fn read(&self, text: &str) -> Result<Vec<Sentence>, String> {
        let earlier: String = self.sentences.iter().map(|sentence| format!("{sentence}\n\n")).collect();
        let mut sentences = Vec::new();
        for clause in self.vocabulary.unwrap_or(&Vocabulary::default()).read(&(earlier + text)) {
            match clause.meaning {
                Meaning::Read(read) => sentences.extend(read),
                // To skip it would leave part of the requirement untested.
                Meaning::Note => return Err(format!("`{}` would run nothing", clause.text)),
                Meaning::Unread { why, .. } => return Err(format!("`{}` has no reading: {why}", clause.text)),
            }
        }
        let new = sentences.strip_prefix(&self.sentences[..]).filter(|new| !new.is_empty());
        new.map(<[_]>::to_vec).ok_or_else(|| "it holds no sentence".to_owned())
    }

    fn as_command(&self, words: &str) -> String {
        let actors = self.actors.iter().flat_map(|actor| [format!("the {actor}"), format!("a {actor}")]);
        let mut speakers = SPEAKERS.into_iter().map(String::from).chain(actors);
        let deed = speakers.find_map(|speaker| without(words, &format!("{speaker} "))).unwrap_or(words);
        if let Some(place) = ["am on ", "is on ", "are on ", "am at "].iter().find_map(|verb| without(deed, verb)) {
            return format!("Go to {place}");
        }
        let verb = |found: &Captures| match found[1].to_lowercase().as_str() {
            stem @ ("typ" | "choos") => format!("{stem}e"),
            stem @ ("tapp" | "submitt") => stem[..stem.len() - 1].to_owned(),
            stem => stem.to_owned(),
        };
        let deed = &*DOING.replace(deed, verb);
        let plain = |found: &Captures| match found.get(2).or(found.get(3)) {
            Some(verb) => found.get(1).map(|it| format!("{} ", it.as_str())).unwrap_or_default() + verb.as_str(),
            None => found[0].to_owned(),
        };
        CONJUGATED.replace_all(deed, plain).into_owned()
    }
}

/// The ways to take a promise for something that is done or so, and what is then to be seen.
pub fn causes_and_outcomes(words: &str) -> Vec<(String, String)> {
    let words = bare(words);
    let parts = |pattern: &Regex| {
        pattern.captures(&words).map(|it| (it["cause"].trim_end_matches('.').to_owned(), it["outcome"].to_owned()))
    };
    let shown = parts(&CAUSE).map(|(cause, quote)| (cause, format!("{quote} is visible")));
    [parts(&CONDITION_FIRST), parts(&CONDITION_LAST), shown].into_iter().flatten().collect()
}

/// The names of the pages on which a text takes place, such as `Billing`.
pub fn pages_in(text: &str) -> impl Iterator<Item = &str> {
    // To go where a user is said to be led would prove nothing.
    PAGE.captures_iter(text).filter_map(|found| Some(found.get(1)?.as_str())).filter(|_| !LEADING.is_match(text))
}

fn without<'a>(text: &'a str, start: &str) -> Option<&'a str> {
    text.get(..start.len()).filter(|it| it.eq_ignore_ascii_case(start)).map(|_| &text[start.len()..])
}

/// Puts the words on one line, drops a label such as `REQ-3:`, and writes `must` for `shall`.
fn bare(words: &str) -> String {
    let line = single_spaced(words);
    let must = |found: &Captures| if found.get(1).is_some() { "must".to_owned() } else { found[0].to_owned() };
    SHALL.replace_all(&LABEL.replace(&line, ""), must).into_owned()
}

fn as_claim(words: &str) -> String {
    format!("Verify {}", PRODUCT.replace(words, "the page$2"))
}

pub fn commands(sentences: &[Sentence]) -> impl Iterator<Item = &str> {
    sentences.iter().filter_map(|sentence| match sentence {
        Sentence::Action(Action::Run(run)) => Some(run.command.as_str()),
        _ => None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(read: Result<Vec<Sentence>, String>) -> Option<String> {
        read.ok().map(|it| it.iter().map(Sentence::to_string).collect::<Vec<_>>().join("; "))
    }

    #[test]
    fn a_step_is_read_whoever_does_it() {
        let actors = ["clerk".to_owned()];
        for (words, reading) in [
            (r#"I am on "/orders""#, Some("Go to /orders")),
            (r#"the user goes to "/""#, Some("Go to /")),
            (
                r#"the clerk types "and clicks" into the "Item" field and presses Enter"#,
                Some(r#"Type "and clicks" into the "Item" field; Press Enter"#),
            ),
            ("I am signed in", None),
            ("I open the link", None),
            ("the workspace has 3 members", None),
            (r#"Clicking "Save""#, Some(r#"Click "Save""#)),
            ("I have three orders", None),
            (r#"I do not click "Pay""#, None),
        ] {
            assert_eq!(
                shown(Reader { actors: &actors, ..Reader::default() }.step(words)).as_deref(),
                reading,
                "{words}"
            );
        }
    }

    #[test]
    fn a_promise_is_read_whole_or_not_at_all() {
        for (words, reading) in [
            (r#"REQ-3: The system shall display "You shall pay"."#, Some(r#"Verify "You shall pay" is visible"#)),
            (r#"I should not see "Error""#, Some(r#"Verify "Error" is not visible"#)),
            (
                r#"I land on the Issues page and see "Hi""#,
                Some(r#"Verify this is the "Issues" page; Verify "Hi" is visible"#),
            ),
            (r#"Click "Add""#, None),
            (
                r#"The page must show "Done" within five minutes."#,
                Some(r#"Wait up to 300 seconds until "Done" is visible; Verify "Done" is visible"#),
            ),
            (r#"The page must show "Done" soon enough."#, None),
            ("The system shall display an error message.", None),
            ("The report must list every order of the month.", None),
            ("The page must be fast.", None),
            ("The cart shows the total.", None),
            ("The order is saved.", None),
            ("A confirmation appears.", None),
            ("An error message is displayed.", None),
        ] {
            assert_eq!(shown(Reader::default().promise(words)).as_deref(), reading, "{words}");
        }
    }
}
