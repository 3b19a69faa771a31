//! Use-cases without a model: each section that tells a story or makes a promise is one.

use std::collections::HashSet;
use std::ops::Range;

use super::blocks::{self, Block, Shape};
use super::promises::{self, Scenario, Step, hint};
use super::wording::{self, Keyword, Story, Topic, plain};
use crate::graph::{Body, Document, Hint, Node, UseCase};

/// The level of a Gherkin feature, which is deeper than any Markdown heading.
const FEATURE_LEVEL: usize = 7;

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
    /// The first is for text under no heading.
    sections: Vec<Section>,
    open: Vec<Open>,
    /// What a line such as `Acceptance criteria:` has said of the list that follows it.
    label: Option<Topic>,
    /// Sentences such as `The system must:`, which items go on with. With the indent, if it is an item itself.
    lead_ins: Vec<(Option<usize>, String, Range<usize>)>,
    scenario: Option<(Keyword, String, usize)>,
    background: Vec<Step>,
    /// How many steps of the background are the feature's, once a rule has begun.
    shared_steps: Option<usize>,
}

pub fn use_cases(document: &Document) -> Vec<Node> {
    let mut reader = Reader {
        document,
        sections: vec![Section::default()],
        open: Vec::new(),
        label: None,
        lead_ins: Vec::new(),
        scenario: None,
        background: Vec::new(),
        shared_steps: None,
    };
    let blocks = blocks::of(&document.text);
    let mut rest = &blocks[..];
    while !rest.is_empty() {
        rest = &rest[reader.read(rest)..];
    }
    let mut titles = HashSet::new();
    reader.sections.iter().flat_map(|section| section.nodes(document, &mut titles)).collect()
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
        match self.open.iter().any(|open| open.topic == Topic::Boilerplate) {
            true => Topic::Boilerplate,
            false => self.label.or(self.open.last().map(|open| open.topic)).unwrap_or(Topic::Subject),
        }
    }

    /// Returns how many blocks it has taken, which is at least one.
    fn read(&mut self, blocks: &[Block]) -> usize {
        let (block, text) = (&blocks[0], self.plain(&blocks[0].range));
        let keyword = wording::gherkin_title(&text);
        match (block.shape, keyword) {
            (Shape::Heading(level), _) => self.heading(level, &text, block),
            (_, Some((Keyword::Feature, _))) => self.heading(FEATURE_LEVEL, &text, block),
            (Shape::Paragraph, _) if wording::is_label(&text) => {
                self.label = Some(wording::topic(&text));
                self.lead_ins.clear();
                return 1;
            }
            (Shape::Paragraph, None) if wording::step_word(&text).is_none() => {
                self.label.take_if(|_| !text.ends_with(':'));
            }
            _ => {}
        }
        match keyword {
            _ if self.topic() == Topic::Boilerplate => return 1,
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
            Shape::Row => {
                let rows = table(&self.document.text, blocks);
                let hints = promises::of_table(self.document, rows);
                self.section().hints.extend(hints);
                rows.len()
            }
            _ if keyword.is_some() && !wording::is_promise(&text) => 1,
            _ => self.steps(blocks).unwrap_or_else(|| {
                self.prose(block, &text);
                1
            }),
        }
    }

    fn heading(&mut self, level: usize, text: &str, block: &Block) {
        self.open.retain(|open| open.level < level);
        (self.label, self.scenario, self.lead_ins) = (None, None, Vec::new());
        let title = wording::title(text);
        let mut topic = wording::topic(&title);
        if title == "Background" {
            self.scenario = Some((Keyword::Background, String::new(), block.range.start));
        }
        let is_sibling = topic == Topic::Acceptance && self.sections.len() > 1 && self.last_is_at(level);
        let section = match self.open.last() {
            _ if is_sibling => self.sections.len() - 1,
            Some(parent) if topic != Topic::Subject => parent.section,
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

    fn prose(&mut self, block: &Block, text: &str) {
        let (document, topic) = (self.document, self.topic());
        let (indent, is_checkbox) = match block.shape {
            Shape::Item { indent, is_checkbox } => (Some(indent), is_checkbox),
            _ => (None, false),
        };
        self.lead_ins.retain(|(outer, ..)| *outer < indent);
        let is_listed = is_checkbox || matches!(topic, Topic::Acceptance | Topic::Rules) || !self.lead_ins.is_empty();
        let is_whole = indent.is_some() && is_listed && wording::story(text).is_none();
        let parts =
            if is_whole { vec![block.range.clone()] } else { blocks::sentences(&document.text, block.range.clone()) };
        for range in parts {
            let text = self.plain(&range);
            let is_promise = is_whole || topic == Topic::Acceptance || wording::is_promise(&text);
            let scenario = wording::inline_scenario(&text).filter(|_| is_promise || text.starts_with("Given"));
            if let Some(story) = wording::story(&text) {
                let section = self.section();
                section.stories.push((story, range, section.hints.len()));
            } else if let Some(lead_in) = text.strip_suffix(':') {
                self.lead_ins
                    .extend((is_whole || wording::is_promise(&text)).then(|| (indent, lead_in.to_owned(), range)));
            } else if is_promise || scenario.is_some() {
                let (steps, text) = scenario.unwrap_or((Vec::new(), text));
                let words: Vec<&str> = self.lead_ins.iter().map(|(_, text, _)| text.as_str()).chain([&*text]).collect();
                let context: Vec<_> = self.lead_ins.iter().map(|(.., range)| range.clone()).collect();
                let hint = hint(document, words.join(" "), range, &context).map(|hint| Hint { steps, ..hint });
                self.section().hints.extend(hint);
            }
        }
    }
}

impl Section {
    /// Makes one use-case of the section, or one for each story if it tells several.
    fn nodes(&self, document: &Document, titles: &mut HashSet<String>) -> Vec<Node> {
        let starts =
            (0..self.stories.len().max(1)).map(|at| self.stories.get(at).filter(|_| at > 0).map_or(0, |it| it.2));
        let bounds: Vec<usize> = starts.chain([self.hints.len()]).collect();
        let node = |(at, bounds): (usize, &[usize])| {
            let (told, criteria) = (self.stories.get(at), self.hints[bounds[0]..bounds[1]].to_vec());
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

fn capitalized(text: &str) -> String {
    text.chars().take(1).flat_map(char::to_uppercase).chain(text.chars().skip(1)).collect()
}
