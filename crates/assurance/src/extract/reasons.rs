//! Why some text of a source is no promise. Whatever has no such reason is one.

use std::sync::LazyLock;

use regex::Regex;
use serde::Serialize;

use super::wording::{self, patterns};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    #[strum(to_string = "it is struck out")]
    Struck,
    #[strum(to_string = "it is background")]
    Background,
    #[strum(to_string = "it is a goal or a measure of success")]
    Metric,
    #[strum(to_string = "it is a question, or still to be decided")]
    OpenQuestion,
    #[strum(to_string = "it is out of scope")]
    OutOfScope,
    #[strum(to_string = "it is about the work, and not the product")]
    Plan,
    #[strum(to_string = "it is about the document")]
    AboutDocument,
    #[strum(to_string = "it is code")]
    Code,
    #[strum(to_string = "it is a comment")]
    Comment,
    #[strum(to_string = "it only introduces or labels other text")]
    Label,
    /// Only of a source that was extracted by other rules than today's.
    #[strum(to_string = "no extraction has taken it in yet; `context extract --force` does")]
    PassedOver,
}

patterns! {
    OUT_OF_SCOPE = r"^(out[ -]of[ -]scope|not in scope|non-?goals?|future (work|ideas|considerations|enhancements)|later|"
        r"parking lot|parked|(what )?we['’]?re not (doing|building)|what we are not (doing|building)|"
        r"not (doing|building|now|included|planned|in this \w+)|won['’]t (do|have|fix))( (for|in|this|yet|right now)\b[^.]*)?$";
    QUESTIONS = r"^((open|outstanding|unresolved) (questions?|issues|items|points|decisions)|questions|unknowns|to ?dos?|tbd|"
        r"to be decided|(stuff|things) (we|to) .*(figure out|decide|know))$";
    METRICS = r"^(goals?|objectives?|okrs?|kpis?|(key |success |north star )?metrics?|success( measures?)?|"
        r"measur(es of|ing) success|how (will )?we(['’]ll)? (know|measure).*|what success looks like)$";
    BACKGROUND = r"^(background|context|(the )?problem( statement)?|motivation|why( now| this| are we .*| bother)?|"
        r"(user |market )?research|competit\w+( \w+)?|current (state|situation)|personas?|"
        r"alternatives( considered)?|rejected \w+|prior art|business case|opportunity)$";
    INTRODUCTION = r"^(overview|(executive )?summary|introduction|intro|tl;?dr|purpose|abstract|vision)$";
    PLAN = r"^((rough )?timeline|timing|milestones?|schedule of work|roadmap|(rollout|launch|release|test|project) plan|rollout|"
        r"next steps|action items|risks?|mitigations?|dependencies|stakeholders|owners|who['’]s (doing what|on it)|estimates?)$";
    DOCUMENT = r"^((table of )?contents|glossary|definitions|terminology|(document )?conventions|references|"
        r"(revision|change|version|document) (history|log|control)|changelog|licen[cs]e|copyright|authors?|sign-?offs?|"
        r"contributing|acknowledge?ments|related (docs|documents|links))$";
    JOINT = r"\s*(?:,|&|/|\+|\band\b)\s*";
    DECORATION = r"^[^\pL\pN]+|\s*\([^)]*\)|[^\pL\pN]+$";

    UNDECIDED = r"^\W*(todo|tbd|tbc|fixme|q\d*:|(open )?question:)|\?\W*$|\b(is|are) (still )?(tbd|tbc)\b";
    DECIDED = r"^\W*(decided|decision|resolved|answer|agreed)\W*:";
    EXCLUDED = r"\b(is|are) (out of scope|not in scope)\b";
    MEASURE = r"^\W*(success metrics?|metrics?|kpis?)\W*:";
    NARRATIVE = r"^(today\b[^'’]|currently|for (reference|context),|right now|at the moment|historically|previously|until now|"
        r"(in the )?(last|past) (\w+ )?(weeks?|months?|quarters?|years?)\b|in (interviews|q[1-4])|"
        r"(we|i) (think|believe|hope|want|expect|suspect|saw|heard|found|learned|lose|lost|talked|interviewed|tried|considered)\b)";
    WORK = r"^\W*(@\w|note (to|from) |(we|i)(['’]ll| will| still need to| need to| plan to| should probably) "
        r"(ask|check|confirm|decide|revisit|discuss|review|launch|ship|roll|measure|talk|sync)\b)";
    FIELD = r"^(authors?|owners?|doc owner|pm|product( manager| owner| lead)?|(eng|engineering|tech|design|qa)( lead)?|designer|"
        r"reviewers?|approvers?|approved by|stakeholders?|assignee|reporter|team|(doc(ument)? )?status|(issue )?type|priority|"
        r"labels|components?|sprint|epic( link| name)?|story points|(fix )?version(/s)?|revision|date|created|"
        r"(last )?(updated|edited|reviewed|modified)( by)?|target (release|date|launch)|due( date)?|figma|slack|jira|"
        r"changes?|summary of changes|term|abbreviation|definition|meaning)$";
    METRIC_COLUMN = r"^(metrics?|kpis?|measure|baseline|key results?)$";
    PLAN_COLUMN = r"^(milestones?|phase|risk|mitigation|eta|assignee|deadline|week of)$";
}

/// Of all that stands under a heading or label. `Goals and success metrics` has one, and `Goals and limits` has none.
pub fn of_title(title: &str) -> Option<Reason> {
    let kinds = [
        (&OUT_OF_SCOPE, Reason::OutOfScope),
        (&QUESTIONS, Reason::OpenQuestion),
        (&METRICS, Reason::Metric),
        (&BACKGROUND, Reason::Background),
        (&PLAN, Reason::Plan),
        (&DOCUMENT, Reason::AboutDocument),
    ];
    let of_part = |part: &str| kinds.iter().find(|(pattern, _)| pattern.is_match(part)).map(|(_, reason)| *reason);
    let title = DECORATION.replace_all(title, "");
    of_part(&title).or_else(|| JOINT.split(&title).map(of_part).collect::<Option<Vec<_>>>()?.first().copied())
}

/// Such a section tells the story so far, and may make a promise in passing.
pub fn is_introduction(title: &str) -> bool {
    INTRODUCTION.is_match(&DECORATION.replace_all(title, ""))
}

/// An answer among the open questions.
pub fn is_a_decision(text: &str) -> bool {
    DECIDED.is_match(text)
}

/// Of a sentence by itself. In a list of requirements, only a question has one.
pub fn of_sentence(text: &str, is_listed: bool) -> Option<Reason> {
    let own = wording::unquoted(text);
    let is_field =
        own.split_once(':').is_some_and(|(name, value)| FIELD.is_match(name.trim()) && !wording::is_promise(value));
    match () {
        () if !text.contains(char::is_alphanumeric) => Some(Reason::Label),
        () if UNDECIDED.is_match(&own) => Some(Reason::OpenQuestion),
        () if EXCLUDED.is_match(&own) && !wording::is_promise(text) => Some(Reason::OutOfScope),
        () if is_listed => None,
        () if MEASURE.is_match(&own) => Some(Reason::Metric),
        () if wording::is_about_itself(text) || is_field => Some(Reason::AboutDocument),
        () if wording::is_promise(text) => None,
        () if NARRATIVE.is_match(&own) && own == text => Some(Reason::Background),
        () => WORK.is_match(&own).then_some(Reason::Plan),
    }
}

/// Of a whole table, by its header and the first cells of its rows.
pub fn of_table(header: &[String], first_cells: &[String]) -> Option<Reason> {
    let are_fields = |cells: &[String]| 2 * cells.iter().filter(|it| FIELD.is_match(it)).count() > cells.len();
    if header.iter().any(|it| METRIC_COLUMN.is_match(it)) {
        Some(Reason::Metric)
    } else if header.iter().any(|it| PLAN_COLUMN.is_match(it)) {
        Some(Reason::Plan)
    } else {
        let is_of_roles = header.first().is_some_and(|it| wording::is_role_column(it));
        (!is_of_roles && (are_fields(header) || header.len() == 2 && are_fields(first_cells)))
            .then_some(Reason::AboutDocument)
    }
}
