//! Use-cases without a model: each section that tells a story or makes a promise is one. Every sentence and row is a
//! promise, unless there is a reason to set it aside.

use std::collections::HashSet;
use std::ops::Range;

use super::blocks::{self, Block, Shape};
use super::foreign;
use super::promises::{self, Scenario, Step, hint};
use super::reasons::{self, Reason};
use super::tables::Table;
use super::wording::{self, Keyword, Story, Topic, plain};
use crate::graph::{Body, Citation, Document, Hint, Node, UseCase};

/// The level of a Gherkin feature, which is deeper than any Markdown heading.
const FEATURE_LEVEL: usize = 7;
/// In words. More before a colon are a sentence, which the items after it go on with.
const LONGEST_LABEL: usize = 2;
/// In words.
const SHORTEST_SENTENCE: usize = 4;

#[derive(Default)]
struct Section {
    level: usize,
    title: String,
    parent: String,
    heading: Option<Range<usize>>,
    /// The user stories, each with the number of hints that came before it.
    stories: Vec<(Story, Range<usize>, usize)>,
    hints: Vec<Hint>,
}

/// A heading whose text is not over yet.
struct Open {
    level: usize,
    topic: Topic,
    section: usize,
}

struct Reader<'a> {
    document: &'a Document,
    /// The first passages of the text that a person wants kept.
    kept: &'a HashSet<String>,
    asides: Vec<Aside>,
    /// The first is for text under no heading.
    sections: Vec<Section>,
    open: Vec<Open>,
    /// What a line such as `Acceptance criteria:` has said of the list that follows it.
    label: Option<Topic>,
    follows_label: bool,
    /// Sentences such as `The system must:`, which items go on with. With the indent, if it is an item itself.
    lead_ins: Vec<(Option<usize>, String, Range<usize>)>,
    scenario: Option<(Keyword, String, usize)>,
    background: Vec<Step>,
    /// How many steps of the background are the feature's, once a rule has begun.
    shared_steps: Option<usize>,
}

/// Text that is no promise.
pub struct Aside {
    pub citation: Citation,
    pub reason: Reason,
}

pub struct Extraction {
    pub use_cases: Vec<Node>,
    pub asides: Vec<Aside>,
}

pub fn extract(document: &Document, kept: &HashSet<String>) -> Extraction {
    let mut reader = Reader {
        document,
        kept,
        asides: Vec::new(),
        sections: vec![Section::default()],
        open: Vec::new(),
        label: None,
        follows_label: false,
        lead_ins: Vec::new(),
        scenario: None,
        background: Vec::new(),
        shared_steps: None,
    };
    let (blocks, skipped) = blocks::of(&document.text);
    let (mut rest, mut skipped) = (&blocks[..], skipped.into_iter().peekable());
    loop {
        let next = rest.first().map_or(usize::MAX, |block| block.range.start);
        while let Some((range, reason)) = skipped.next_if(|(range, _)| range.start < next) {
            reader.set_aside(range, reason);
        }
        if rest.is_empty() {
            break;
        }
        rest = &rest[reader.read(rest)..];
    }
    let mut titles = HashSet::new();
    let use_cases = reader.sections.iter().flat_map(|section| section.nodes(document, &mut titles)).collect();
    Extraction { use_cases, asides: reader.asides }
}

/// The rows at the start of `blocks`, up to the header of another table: a row with a blank line above and a rule below.
fn table<'a>(text: &str, blocks: &'a [Block]) -> &'a [Block] {
    let is_row = |block: &Block| block.shape == Shape::Row;
    let is_header = |at: usize| {
        let is_apart = text[blocks[at - 1].range.end..blocks[at].range.start].matches('\n').count() > 1;
        is_apart && text[blocks[at].range.end..].lines().nth(1).is_some_and(blocks::is_header_rule)
    };
    &blocks[..(0..blocks.len()).take_while(|at| is_row(&blocks[*at]) && (*at == 0 || !is_header(*at))).count()]
}

impl Reader<'_> {
    fn section(&mut self) -> &mut Section {
        &mut self.sections[self.open.last().map_or(0, |open| open.section)]
    }

    fn plain(&self, range: &Range<usize>) -> String {
        plain(&self.document.text[range.clone()])
    }

    fn topic(&self) -> Topic {
        let own = self.label.or(self.open.last().map(|open| open.topic)).unwrap_or(Topic::Subject);
        // A list of requirements may stand under "Goals" or "Roadmap", and is none under "Out of scope".
        let governs = |topic: &Topic| match topic {
            Topic::Aside(Reason::Background | Reason::Metric | Reason::Plan) => {
                !matches!(own, Topic::Acceptance | Topic::Rules)
            }
            other => matches!(other, Topic::Aside(_)),
        };
        self.open.iter().map(|open| open.topic).find(governs).unwrap_or(own)
    }

    /// Unless a person has said to keep it, which makes it a promise as it stands.
    fn set_aside(&mut self, range: Range<usize>, reason: Reason) {
        let Some(citation) = self.document.cite(range) else { return };
        if !self.kept.contains(&citation.key()) {
            return self.asides.push(Aside { citation, reason });
        }
        let text = plain(&citation.quote.replace("~~", ""));
        self.section().hints.push(Hint { text, citation, steps: Vec::new(), scenario: None, is_kept: true });
    }

    fn rows(&mut self, blocks: &[Block]) -> usize {
        let (document, rows) = (self.document, table(&self.document.text, blocks));
        let header = &rows[0];
        // A row by itself is no header.
        let (table, body) = (Table::of(document, header, &rows[1..]), if rows.len() > 1 { &rows[1..] } else { rows });
        for row in body {
            let of_topic = if let Topic::Aside(reason) = self.topic() { Some(reason) } else { None };
            match (of_topic.or_else(|| table.reason_against(row)), table.hints(row)) {
                (None, hints) if !hints.is_empty() => self.section().hints.extend(hints),
                (reason, _) => self.set_aside(row.range.clone(), reason.unwrap_or(Reason::Label)),
            }
        }
        rows.len()
    }

    fn feature(&mut self, block: &Block) {
        let Some((name, title, hints)) = foreign::read(self.document, &block.range) else { return };
        self.heading(FEATURE_LEVEL, &name, &Block { range: title, ..block.clone() });
        match self.topic() {
            Topic::Aside(reason) => self.set_aside(block.range.clone(), reason),
            _ => self.section().hints.extend(hints),
        }
        self.open.pop();
    }

    /// Returns how many blocks it has taken, which is at least one.
    fn read(&mut self, blocks: &[Block]) -> usize {
        let (block, text) = (&blocks[0], self.plain(&blocks[0].range));
        let keyword = wording::gherkin_title(&text);
        match (block.shape, keyword) {
            (Shape::Feature, _) => {
                self.feature(block);
                return 1;
            }
            (Shape::Heading(level), None) if level > 1 && says_all_by_itself(&text, level, blocks.get(1)) => {
                self.open.retain(|open| open.level < level);
                self.label = None;
                self.prose(block, &text, None);
            }
            (Shape::Heading(level), _) => self.heading(level, &text, block),
            (_, Some((Keyword::Feature, _))) => self.heading(FEATURE_LEVEL, &text, block),
            (Shape::Paragraph, None) if wording::is_label(&self.document.text[block.range.clone()]) => {
                self.label = Some(wording::topic(&text));
                self.lead_ins.clear();
                self.follows_label = true;
                return 1;
            }
            (Shape::Paragraph, None) if wording::step_word(&text).is_none() => {
                // A label is about the paragraph after it, or about a list.
                self.label.take_if(|_| !text.ends_with(':') && !self.follows_label);
            }
            _ => {}
        }
        self.follows_label = false;
        match keyword {
            Some((Keyword::Rule, _)) => {
                let shared = *self.shared_steps.get_or_insert(self.background.len());
                self.background.truncate(shared);
            }
            Some((keyword @ (Keyword::Background | Keyword::Scenario), name)) => {
                self.scenario = Some((keyword, name.to_owned(), block.range.start))
            }
            _ => {}
        }
        match block.shape {
            Shape::Heading(_) => 1,
            Shape::Row => self.rows(blocks),
            _ if keyword.is_some() && self.is_a_title(blocks) => 1,
            _ => self.steps(blocks).unwrap_or_else(|| {
                self.prose(block, &text, blocks.get(1));
                1
            }),
        }
    }

    /// `Rule: guests cannot pay` says something by itself, unless steps or scenarios follow.
    fn is_a_title(&self, blocks: &[Block]) -> bool {
        let (own, next) =
            (self.plain(&blocks[0].range), blocks.get(1).map(|it| self.plain(&it.range)).unwrap_or_default());
        let is_followed = wording::step_word(&next).is_some()
            || wording::gherkin_title(&next).is_some()
            || blocks.get(1).is_some_and(|it| it.shape != Shape::Paragraph && !matches!(it.shape, Shape::Heading(_)));
        own.starts_with("Feature:") || own.ends_with(':') || is_followed && !wording::is_promise(&own)
    }

    fn heading(&mut self, level: usize, text: &str, block: &Block) {
        self.open.retain(|open| open.level < level);
        (self.label, self.scenario, self.lead_ins) = (None, None, Vec::new());
        let title = wording::title(text);
        let is_struck = wording::is_struck(&self.document.text[block.range.clone()]);
        let mut topic = if is_struck { Topic::Aside(Reason::Struck) } else { wording::topic(&title) };
        if title == "Background" {
            self.scenario = Some((Keyword::Background, String::new(), block.range.start));
        }
        let is_sibling = topic == Topic::Acceptance && self.sections.len() > 1 && self.last_is_at(level);
        let section = match self.open.last() {
            _ if is_sibling => self.sections.len() - 1,
            Some(parent) if topic != Topic::Subject && (parent.level > 1 || self.may_join_the_title(topic)) => {
                parent.section
            }
            parent => {
                // What stands under `Acceptance criteria` is that, whatever its own heading says.
                topic = parent.map(|it| it.topic).filter(|it| *it == Topic::Acceptance).unwrap_or(topic);
                let parent = self.section().title.clone();
                (self.background, self.shared_steps) = (Vec::new(), None);
                self.sections.push(Section {
                    title,
                    parent,
                    level,
                    heading: Some(block.range.clone()),
                    ..Section::default()
                });
                self.sections.len() - 1
            }
        };
        self.open.push(Open { level, topic, section });
    }

    /// Whether a section belongs to the page's title. On a page of one subject, its lists do.
    fn may_join_the_title(&self, topic: Topic) -> bool {
        let has_other_subjects = || self.sections.iter().any(|it| it.level > 1 && !it.hints.is_empty());
        match topic {
            Topic::Aside(_) | Topic::Introduction => false,
            Topic::Rules => !has_other_subjects(),
            Topic::Subject | Topic::Acceptance | Topic::Part => true,
        }
    }

    /// Whether the latest section is of this level, as where every heading of a page has the same.
    fn last_is_at(&self, level: usize) -> bool {
        self.sections.last().is_some_and(|section| section.level == level)
    }

    /// `None` unless a background or a scenario starts here.
    fn steps(&mut self, blocks: &[Block]) -> Option<usize> {
        let (steps, mut taken) = promises::steps(self.document, blocks);
        let (start, end) = (steps.first()?.range.start, steps.last()?.range.end);
        let has_outcome = steps.iter().any(|step| step.is_outcome) && !steps[0].is_outcome;
        let is_gherkin = !steps.iter().any(|step| wording::is_promise(&step.text));
        let is_background = matches!(self.scenario, Some((Keyword::Background, ..)));
        if matches!(self.topic(), Topic::Aside(reason) if reason != Reason::Background || !is_background)
            || wording::is_struck(&self.document.text[start..end])
        {
            return None;
        }
        let (name, start) = match self.scenario.take() {
            Some((Keyword::Background, ..)) if !has_outcome && is_gherkin => {
                self.background.extend(steps);
                return Some(taken);
            }
            Some((Keyword::Scenario, name, start)) => (Some(name).filter(|name| !name.is_empty()), start),
            _ if has_outcome => (None, start),
            _ => return None,
        };
        let mut examples = Vec::new();
        while let Some(label) = blocks.get(taken).map(|block| self.plain(&block.range))
            && (label == "Examples" || matches!(wording::gherkin_title(&label), Some((Keyword::Examples, _))))
        {
            let rows = table(&self.document.text, &blocks[taken + 1..]);
            examples.extend((rows.len() > 1).then_some(rows));
            taken += 1 + rows.len();
        }
        let scenario = Scenario { name, range: start..end, background: &self.background, steps: &steps, examples };
        let hints = scenario.hints(self.document);
        self.section().hints.extend(hints);
        Some(taken)
    }

    fn prose(&mut self, block: &Block, text: &str, next: Option<&Block>) {
        let (document, topic) = (self.document, self.topic());
        let (indent, is_checkbox) = match block.shape {
            Shape::Item { indent, is_checkbox } => (Some(indent), is_checkbox),
            _ => (None, false),
        };
        self.lead_ins.retain(|(outer, ..)| *outer < indent);
        let is_listed = is_checkbox || matches!(topic, Topic::Acceptance | Topic::Rules) || !self.lead_ins.is_empty();
        let is_whole =
            indent.is_some() && is_listed && wording::story(text).is_none() && !matches!(topic, Topic::Aside(_));
        let parts =
            if is_whole { vec![block.range.clone()] } else { blocks::sentences(&document.text, block.range.clone()) };
        for range in parts {
            let text = self.plain(&range);
            let story = wording::story(&text);
            let reason = match topic {
                _ if wording::is_struck(&document.text[range.clone()]) => Some(Reason::Struck),
                Topic::Aside(Reason::Background) | Topic::Introduction
                    if story.is_some() || wording::is_promise(&text) =>
                {
                    reasons::of_sentence(&text, false)
                }
                Topic::Aside(Reason::Plan) if story.is_some() => None,
                Topic::Aside(Reason::OpenQuestion) if reasons::is_a_decision(&text) => None,
                Topic::Aside(reason) => Some(reason),
                Topic::Introduction if self.lead_ins.is_empty() => Some(Reason::Background),
                _ if story.is_some() => None,
                _ => reasons::of_sentence(&text, is_whole),
            };
            if let Some(reason) = reason {
                self.set_aside(range, reason);
            } else if let Some(story) = story {
                let section = self.section();
                section.stories.push((story, range, section.hints.len()));
            } else if let Some(lead_in) = text.strip_suffix(':') {
                let is_sentence = is_whole || wording::is_promise(&text) || lead_in.split(' ').count() > LONGEST_LABEL;
                let leads_to_code = document.text[range.end..].trim_start().starts_with(['`', '~']);
                match next.map(|it| it.shape) {
                    Some(Shape::Item { indent: own, .. }) if is_sentence && Some(own) > indent => {
                        self.lead_ins.push((indent, lead_in.to_owned(), range));
                    }
                    _ if wording::is_promise(&text) || is_sentence && leads_to_code => {
                        self.promise(range, lead_in.to_owned())
                    }
                    _ => self.set_aside(range, Reason::Label),
                }
            } else {
                self.promise(range, text);
            }
        }
    }

    fn promise(&mut self, range: Range<usize>, text: String) {
        let (steps, text) = wording::inline_scenario(&text).unwrap_or((Vec::new(), text));
        let words: Vec<&str> = self.lead_ins.iter().map(|(_, text, _)| text.as_str()).chain([&*text]).collect();
        let context: Vec<_> = self.lead_ins.iter().map(|(.., range)| range.clone()).collect();
        let hint = hint(self.document, words.join(" "), range, &context).map(|hint| Hint { steps, ..hint });
        self.section().hints.extend(hint);
    }
}

impl Section {
    /// Makes one use-case of the section, or one for each story if it tells several.
    fn nodes(&self, document: &Document, titles: &mut HashSet<String>) -> Vec<Node> {
        let starts =
            (0..self.stories.len().max(1)).map(|at| self.stories.get(at).filter(|_| at > 0).map_or(0, |it| it.2));
        let bounds: Vec<usize> = starts.chain([self.hints.len()]).collect();
        let node = |(at, bounds): (usize, &[usize])| {
            let (told, mut criteria) = (self.stories.get(at), self.hints[bounds[0]..bounds[1]].to_vec());
            // A story with nothing more to it is the promise itself.
            if let Some((_, range, _)) = told.filter(|_| criteria.is_empty()) {
                criteria.extend(hint(document, plain(&document.text[range.clone()]), range.clone(), &[]));
            }
            let quotes = self.heading.iter().chain(told.map(|(_, range, _)| range));
            let mut citations: Vec<_> = quotes.filter_map(|range| document.cite(range.clone())).collect();
            let summary = match told {
                Some((_, range, _)) => plain(&document.text[range.clone()]),
                None => criteria.first()?.text.clone(),
            };
            if citations.is_empty() {
                citations.push(criteria.first()?.citation.clone());
            }
            let is_unnamed = self.title.is_empty() || wording::topic(&self.title) == Topic::Part;
            let title = match told {
                Some((story, ..)) if self.stories.len() > 1 || is_unnamed => capitalized(&story.goal),
                _ if self.title.is_empty() => capitalized(&document.source_id.replace('-', " ")),
                _ => self.title.clone(),
            };
            let body: Vec<&str> = criteria.iter().map(|hint| hint.text.as_str()).chain([&*summary]).collect();
            let use_case = UseCase {
                risk: wording::risk(&title, &body.join(" ")),
                title: self.unique(title, titles),
                description: told.map(|_| summary.clone()).unwrap_or_default(),
                summary,
                actors: told.map(|(story, ..)| story.actor.clone()).into_iter().collect(),
                value: told.map(|(story, ..)| story.value.clone()).unwrap_or_default(),
                criteria,
            };
            let rationale = "extracted by rules: its section tells a user story or makes promises".into();
            Some(Node { citations, rationale, ..Node::new(Body::Usecase(use_case)) })
        };
        bounds.windows(2).enumerate().filter_map(node).collect()
    }

    /// A title is how the next version of the source finds its use-case again.
    fn unique(&self, title: String, taken: &mut HashSet<String>) -> String {
        let qualified = (!self.parent.is_empty()).then(|| format!("{}: {title}", self.parent));
        let numbered = (2..).map(|number| format!("{title} ({number})"));
        let mut candidates = [title.clone()].into_iter().chain(qualified).chain(numbered);
        candidates.find(|it| taken.insert(it.to_lowercase())).unwrap_or_default()
    }
}

/// A heading as long as a sentence, with nothing under it, is itself the requirement.
fn says_all_by_itself(heading: &str, level: usize, next: Option<&Block>) -> bool {
    let is_empty = next.is_none_or(|next| matches!(next.shape, Shape::Heading(other) if other <= level));
    is_empty
        && heading.split(' ').count() >= SHORTEST_SENTENCE
        && wording::topic(&wording::title(heading)) == Topic::Subject
}

fn capitalized(text: &str) -> String {
    text.chars().take(1).flat_map(char::to_uppercase).chain(text.chars().skip(1)).collect()
}
