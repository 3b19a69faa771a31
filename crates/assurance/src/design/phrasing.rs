//! A requirement's own words as step sentences. Only the speaker and the verb's form change: the grammar does the rest.

use std::sync::LazyLock;

use elenchos_base::text::single_spaced;
use elenchos_contract::sentence::{Action, Sentence};
use elenchos_contract::{Clause, Meaning};
use regex::{Captures, Regex};

use crate::extract::patterns;

patterns! {
    LABEL = r"^\[?[a-z]{1,8}[-_]?\d+(\.\d+)*\]?[:.)]?\s+(-\s+)?";
    CONDITION = r#"^(?:when|after|once) ((?:"[^"]*"|“[^”]*”|[^,"“])+), (.+)$"#;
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
    pub sentences: Vec<Sentence>,
}

impl Reader<'_> {
    /// Reads the words as an instruction. The error says why they have no reading.
    pub fn step(&mut self, words: &str) -> Result<Vec<Sentence>, String> {
        let words = bare(words);
        let candidates = [self.as_command(&words), words.clone(), as_claim(&words)];
        self.first_read(candidates, |_| true)
    }

    /// Reads the words as a promise, whose last sentence must be a check.
    pub fn promise(&mut self, words: &str) -> Result<Vec<Sentence>, String> {
        let words = bare(words);
        let conditional =
            CONDITION.captures(&words).map(|it| format!("{}. {}", self.as_command(&it[1]), as_claim(&it[2])));
        let candidates = [as_claim(&words), words.clone()].into_iter().chain(conditional);
        self.first_read(candidates, |sentences| matches!(sentences.last(), Some(Sentence::Check(_))))
    }

    /// Reads text that is written as step sentences already, without rephrasing it.
    pub fn exactly(&mut self, text: &str) -> Result<Vec<Sentence>, String> {
        self.first_read([text.to_owned()], |_| true)
    }

    fn first_read(
        &mut self,
        candidates: impl IntoIterator<Item = String>,
        fits: impl Fn(&[Sentence]) -> bool,
    ) -> Result<Vec<Sentence>, String> {
        let mut first_reason = None;
        for candidate in candidates {
            match self.read(&candidate) {
                Ok(sentences) if fits(&sentences) => {
                    self.sentences.extend(sentences.clone());
                    return Ok(sentences);
                }
                Ok(_) => _ = first_reason.get_or_insert("it ends in no check".to_owned()),
                Err(why) => _ = first_reason.get_or_insert(why),
            }
        }
        Err(first_reason.unwrap_or_default())
    }

    fn read(&self, text: &str) -> Result<Vec<Sentence>, String> {
        let earlier: String = self.sentences.iter().map(|sentence| format!("{sentence}\n\n")).collect();
        let mut sentences = Vec::new();
        for clause in Clause::read(&(earlier + text)) {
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
        let plain = |found: &Captures| match found.get(2).or(found.get(3)) {
            Some(verb) => found.get(1).map(|it| format!("{} ", it.as_str())).unwrap_or_default() + verb.as_str(),
            None => found[0].to_owned(),
        };
        CONJUGATED.replace_all(deed, plain).into_owned()
    }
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
                r#"When the user clicks "Add", the page shows "Added""#,
                Some(r#"Click "Add"; Verify "Added" is visible"#),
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
