//! The English by which the rules tell a requirement from other text.

use std::sync::LazyLock;

use elenchos_base::text::single_spaced;
use regex::Regex;

use super::reasons::{self, Reason};
use crate::graph::Risk;

macro_rules! patterns {
    ($($name:ident = $($part:literal)+;)+) => {$(
        static $name: LazyLock<Regex> = LazyLock::new(|| Regex::new(concat!("(?i)", $($part),+)).expect("a pattern"));
    )+};
}

pub(crate) use patterns;

patterns! {
    LINK = r"!?\[([^\]]*)\]\([^)]*\)";
    NUMBERING = r"^\d+(\.\d+)*[.)]\s+|^\d+(\.\d+)+\s+";
    MODAL = r"(^|[\s_*])(shall|must|mustn['’]t)([\s,:_*]|$)";
    QUOTED = r#""[^"]*"|“[^”]*”|`[^`]*`"#;
    ABOUT_ITSELF = r"rfc ?2119|^(the key ?words|this (doc|document|specification|spec|prd|page (describes|covers|explains))\b|readers? of |copyright|©)|^\W*(maintained by|last (reviewed|updated|edited) (on|by)) |all rights reserved";
    STORY = r"(?:^|[:.] |^in order to (?<first>.+?),? )as (?:an?|the) (?<actor>[^.]+?),? (?:i|we) ?"
        r"(?:want|need|can|would like|['’]d like|wish|should be able|am able) (?:to )?(?<goal>.+?)"
        r"(?:,? (?:so that|so|in order to|because) (?<value>.+?))?(?:\.\s|\.?$)";
    INLINE_SCENARIO = r"^(?:\S+: )?(?:given (?<given>.+?),? (?:when (?<when>.+?),? )?|when (?<only>.+?),? )then (?<then>.+)$";
    ACCEPTANCE = r"^(acceptance( criteria| tests?| conditions)?|(success )?criteria|acs?|done when|definition of done|"
        r"expected (results?|behaviou?r)|conditions of satisfaction)\b:?$|\bacceptance criteria\b";
    LIST_OF_RULES = r"^((non-?)?functional |business )?(requirements|rules):?$";
    PART = r"^((user )?story|scenarios?( outline)?|examples?|notes?|details|description|behaviou?r|"
        r"edge cases|error (cases|handling)|happy path|validation|constraints|steps)( \d+)?(:.*)?$";
    PROMISE_COLUMN = r"^(requirements?|acceptance.*|criteri(on|a)|expected.*|then|results?|outcome|behaviou?r|rules?)$";
    STEP_COLUMN = r"^(given|when|preconditions?|actions?|steps?|inputs?)$";
    NAME_COLUMN = r"^(scenario|(test )?case)$";
    ROLE_COLUMN = r"^((user )?roles?|who|user types?)$";
    STRUCK = r"(?s)~~[^~].*?~~|<(del|s|strike)>.*?</(del|s|strike)>";
    REMARK = r"^\s*\([^()]*\)";
    HIGH_RISK = r"\b(pay(s|ments?|ing)?|paid|checkout|refund\w*|bill(ing|ed)|invoic\w+|charge[ds]?|credit card|passwords?|"
        r"(log|sign)(s|ged|ed)?[ -]?in|authenticat\w+|authori[sz]\w+|permissions?|secur\w+|encrypt\w+|privacy|"
        r"personal data|delet\w+|irreversibl\w+)\b";
    LOW_RISK = r"\b(colou?rs?|themes?|fonts?|tooltips?|animations?|icons?|footer|logo|cosmetic|about page|nice to have)\b";
}

/// Puts the text on one line, without emphasis, links, what is struck out and the marks of a block quote.
pub fn plain(text: &str) -> String {
    let lines = text.lines().map(|line| line.trim_start().trim_start_matches("> "));
    let text = lines.collect::<Vec<_>>().join(" ");
    let text = single_spaced(&STRUCK.replace_all(&text, ""));
    let text = LINK.replace_all(&text, "$1");
    // What stands in quotes is literal, such as a masked "****".
    let (mut plain, mut at) = (String::new(), 0);
    for quoted in QUOTED.find_iter(&text) {
        plain.extend([&text[at..quoted.start()].replace("**", ""), quoted.as_str()]);
        at = quoted.end();
    }
    plain + &text[at..].replace("**", "")
}

/// Returns a heading's title without its number, so that renumbering makes no new use-case.
pub fn title(heading: &str) -> String {
    let title = NUMBERING.replace(heading.trim_end_matches([' ', ':']).trim_end_matches(" #"), "");
    title.strip_prefix("Feature:").unwrap_or(&title).trim().to_owned()
}

/// Whether the text is struck out, and at most a remark in brackets is left of it.
pub fn is_struck(text: &str) -> bool {
    STRUCK.is_match(text) && !REMARK.replace(&STRUCK.replace_all(text, ""), "").contains(char::is_alphanumeric)
}

pub fn unquoted(text: &str) -> String {
    QUOTED.replace_all(text, "_").into_owned()
}

/// Whether it says so in so many words. Plain statements are promises too, but may be other things.
pub fn is_promise(sentence: &str) -> bool {
    MODAL.is_match(&unquoted(sentence)) && !sentence.ends_with('?') && !is_about_itself(sentence)
}

pub fn is_about_itself(sentence: &str) -> bool {
    ABOUT_ITSELF.is_match(sentence)
}

pub fn is_role_column(header: &str) -> bool {
    ROLE_COLUMN.is_match(header)
}

pub fn is_acceptance(label: &str) -> bool {
    ACCEPTANCE.is_match(label)
}

/// A line that names what follows it.
pub fn is_label(line: &str) -> bool {
    let plain = plain(line);
    plain.len() < 40
        && !is_promise(&plain)
        && (topic(&plain) == Topic::Acceptance
            || matches!(topic(&plain), Topic::Aside(_)) && names_a_part(line, &plain))
        || plain.ends_with(':') && topic(&plain) == Topic::Rules
}

/// `Risks:` or `**Goals**` does, and a sentence of one word does not.
fn names_a_part(line: &str, plain: &str) -> bool {
    !plain.ends_with('.') && (plain.ends_with(':') || line.starts_with(['*', '_']) || plain.contains([' ', '-']))
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Topic {
    /// A goal of its own.
    Subject,
    /// Every item and sentence in it is a promise.
    Acceptance,
    /// Every item in it is a promise.
    Rules,
    /// More about the section above.
    Part,
    /// Only its sentences with `must` or `shall` are promises.
    Introduction,
    Aside(Reason),
}

pub fn topic(title: &str) -> Topic {
    let topics = [(&ACCEPTANCE, Topic::Acceptance), (&LIST_OF_RULES, Topic::Rules), (&PART, Topic::Part)];
    let other = || topics.into_iter().find(|(pattern, _)| pattern.is_match(title)).map(|(_, topic)| topic);
    (reasons::of_title(title).map(Topic::Aside))
        .or_else(|| reasons::is_introduction(title).then_some(Topic::Introduction))
        .or_else(other)
        .unwrap_or(Topic::Subject)
}

#[derive(Debug, Clone)]
pub struct Story {
    pub actor: String,
    pub goal: String,
    pub value: String,
}

pub fn story(text: &str) -> Option<Story> {
    let found = STORY.captures(text)?;
    let part = |name| found.name(name).map(|it| it.as_str().to_owned());
    Some(Story {
        actor: part("actor")?,
        goal: part("goal")?,
        value: part("value").or(part("first")).unwrap_or_default(),
    })
}

/// The steps and the outcome of a Given, When and Then in one sentence.
pub fn inline_scenario(text: &str) -> Option<(Vec<String>, String)> {
    let found = INLINE_SCENARIO.captures(text)?;
    let part = |name| found.name(name).map(|it| it.as_str().trim_end_matches([',', '.', ';']).to_owned());
    Some((["given", "when", "only"].into_iter().filter_map(part).collect(), part("then")?))
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum StepWord {
    /// Given or When.
    Do,
    Then,
    And,
}

/// Splits a Gherkin step into its first word and the rest.
pub fn step_word(line: &str) -> Option<(StepWord, &str)> {
    let (word, rest) = line.split_once(' ')?;
    match word.trim_matches([':', '*', '_']) {
        "Given" | "When" | "GIVEN" | "WHEN" => Some((StepWord::Do, rest)),
        "Then" | "THEN" => Some((StepWord::Then, rest)),
        "And" | "But" | "AND" | "BUT" => Some((StepWord::And, rest)),
        _ => None,
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Keyword {
    Feature,
    Rule,
    Background,
    Scenario,
    Examples,
}

/// Splits a Gherkin title into its keyword and its name.
pub fn gherkin_title(line: &str) -> Option<(Keyword, &str)> {
    let (word, name) = line.split_once(':')?;
    let keyword = match word.trim_end_matches(|it: char| it.is_ascii_digit() || it == ' ') {
        "Feature" => Keyword::Feature,
        "Rule" => Keyword::Rule,
        "Background" => Keyword::Background,
        "Scenario" | "Scenario Outline" | "Scenario Template" | "Example" => Keyword::Scenario,
        "Examples" | "Scenarios" => Keyword::Examples,
        _ => return None,
    };
    Some((keyword, name.trim()))
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Column {
    Promise,
    Step,
    Name,
    Other,
}

pub fn column(header: &str) -> Column {
    let columns = [(&PROMISE_COLUMN, Column::Promise), (&STEP_COLUMN, Column::Step), (&NAME_COLUMN, Column::Name)];
    columns.into_iter().find(|(pattern, _)| pattern.is_match(header)).map_or(Column::Other, |(_, column)| column)
}

pub fn risk(title: &str, body: &str) -> Risk {
    if HIGH_RISK.is_match(title) || HIGH_RISK.is_match(body) {
        Risk::High
    } else if LOW_RISK.is_match(title) {
        Risk::Low
    } else {
        Risk::Med
    }
}
