//! What the store holds. These types are a stored format: add to them, and rename nothing.

use std::fmt;

use elenchos_base::sha256_hex;
use elenchos_base::text::single_spaced;
use serde::{Deserialize, Serialize};

/// `sha256:…`, of a blob or of a node's JSON.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Cid(String);

impl Cid {
    pub fn of(bytes: impl AsRef<[u8]>) -> Self {
        Self(format!("sha256:{}", sha256_hex(bytes)))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The digest without its prefix, which is safe as a file's name.
    pub fn hex(&self) -> &str {
        &self.0["sha256:".len()..]
    }
}

impl TryFrom<String> for Cid {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let is_digest = |hex: &str| hex.len() == 64 && hex.bytes().all(|it| matches!(it, b'0'..=b'9' | b'a'..=b'f'));
        if text.strip_prefix("sha256:").is_some_and(is_digest) {
            Ok(Self(text))
        } else {
            Err("it is no sha256: digest")
        }
    }
}

impl fmt::Display for Cid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

/// A node never changes: an edit is a new node that supersedes it. It holds no logical id, so clones that number their
/// nodes differently still agree on every cid.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Node {
    #[serde(flatten)]
    pub body: Body,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub citations: Vec<Citation>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub edges: Vec<Edge>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub supersedes: Option<Cid>,
    /// Why it is as it is, for `explain`.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub rationale: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Body {
    Source(Source),
    Usecase(UseCase),
    Ac(Criterion),
    Scenario(Scenario),
    Test(Test),
    Gap(Gap),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Source,
    Usecase,
    Ac,
    Scenario,
    Test,
    Gap,
}

impl Kind {
    /// The prefix of this kind's logical ids. A source has an id of its own instead.
    pub fn prefix(self) -> &'static str {
        match self {
            Self::Source => "source",
            Self::Usecase => "uc",
            Self::Ac => "ac",
            Self::Scenario => "sc",
            Self::Test => "t",
            Self::Gap => "gap",
        }
    }
}

impl Node {
    pub fn new(body: Body) -> Self {
        Self { body, citations: Vec::new(), edges: Vec::new(), supersedes: None, rationale: String::new() }
    }

    /// The node's digest. It is computed once and then stored in the record, so later fields change no cid.
    pub fn cid(&self) -> Cid {
        Cid::of(serde_json::to_vec(self).unwrap_or_default())
    }

    pub fn kind(&self) -> Kind {
        match self.body {
            Body::Source(_) => Kind::Source,
            Body::Usecase(_) => Kind::Usecase,
            Body::Ac(_) => Kind::Ac,
            Body::Scenario(_) => Kind::Scenario,
            Body::Test(_) => Kind::Test,
            Body::Gap(_) => Kind::Gap,
        }
    }

    /// The one line that names the node.
    pub fn title(&self) -> &str {
        match &self.body {
            Body::Source(Source { location: title, .. })
            | Body::Usecase(UseCase { title, .. })
            | Body::Ac(Criterion { text: title, .. })
            | Body::Scenario(Scenario { title, .. })
            | Body::Test(Test { title, .. })
            | Body::Gap(Gap { question: title, .. }) => title,
        }
    }

    /// What a use-case's source promises. Other nodes have no hints.
    pub fn hints(&self) -> &[Hint] {
        if let Body::Usecase(use_case) = &self.body { &use_case.criteria } else { &[] }
    }

    /// The node's own citations, followed by those of its hints.
    pub fn all_citations(&self) -> impl Iterator<Item = &Citation> {
        self.citations.iter().chain(self.hints().iter().map(|hint| &hint.citation))
    }

    pub fn test(&self) -> Option<&Test> {
        if let Body::Test(test) = &self.body { Some(test) } else { None }
    }

    pub fn linked(&self, relation: Relation) -> impl Iterator<Item = &Cid> {
        self.edges.iter().filter(move |edge| edge.relation == relation).map(|edge| &edge.to)
    }

    /// The blobs that the node refers to.
    pub fn blobs(&self) -> Vec<&Cid> {
        match &self.body {
            Body::Source(source) => vec![&source.blob, &source.text],
            Body::Test(test) => vec![&test.blob],
            _ => Vec::new(),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Source {
    pub source_id: String,
    /// The document's own bytes.
    pub blob: Cid,
    /// The text that was read from them, laid out as Markdown. Quotes stand verbatim in it, and anchors count its lines.
    pub text: Cid,
    /// Such as `markdown` or `pdf`.
    pub format: String,
    /// The path from the project's root, or the URL.
    pub location: String,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Risk {
    Low,
    #[default]
    Med,
    High,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct UseCase {
    pub title: String,
    pub description: String,
    pub summary: String,
    pub actors: Vec<String>,
    pub value: String,
    pub risk: Risk,
    /// What the source promises. Design turns these into criteria.
    pub criteria: Vec<Hint>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Hint {
    pub text: String,
    pub citation: Citation,
    /// Given and When: what has to be done first, in the source's words.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub steps: Vec<String>,
    /// The name of the source's own scenario, if it stands in one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scenario: Option<String>,
    /// It was set aside, and a person has overruled that.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_kept: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Criterion {
    pub text: String,
    /// Such as `presence`, `forbidden-presence` or `count`.
    pub kind: String,
    pub risk: Risk,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expected_answer: Option<Expectation>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Expectation {
    pub operator: String,
    pub operand: String,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Scenario {
    pub title: String,
    pub intent: String,
    /// `happy`, `negative`, `boundary`, `edge` or `a11y`.
    pub case_type: String,
    pub technique_notes: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub parameters: Vec<(String, String)>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Test {
    pub title: String,
    /// From the project's root, with `/`.
    pub path: String,
    /// The file as it was written.
    pub blob: Cid,
    /// Its digest, as a run records it.
    pub definition_id: String,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Gap {
    /// Such as `incomplete`, `ambiguous` or `missing-expected-result`.
    pub kind: String,
    pub question: String,
    pub risk: Risk,
}

/// A link to one version of another node.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Edge {
    pub relation: Relation,
    pub to: Cid,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Relation {
    /// A criterion or a gap to its use-case.
    ScopedTo,
    /// A scenario to its use-case.
    BelongsTo,
    /// A scenario to a criterion.
    Exercises,
    /// A test to its scenario.
    Automates,
    /// A test to a criterion.
    Verifies,
    /// It rests on that very version, as a gap does on the criterion that it is about.
    DependsOn,
}

/// A verbatim quote from one version of a source. Made only by [`Document::cite`](super::Document::cite).
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Citation {
    pub source_id: String,
    pub source_cid: Cid,
    /// `L5-L9`.
    pub anchor: String,
    pub quote: String,
    /// Digests of the sentences that the quote touches. It stands in a later version that has them all.
    pub passages: Vec<String>,
}

impl Citation {
    /// Names its words wherever they stand under their heading, and in whichever version of the source.
    pub fn key(&self) -> String {
        let words = format!("{} {}", self.passages.first().map_or("", String::as_str), single_spaced(&self.quote));
        format!("a-{:.8}", sha256_hex(words))
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Trust {
    /// Proposed, and not reviewed.
    #[default]
    Derived,
    /// Proposed, and not to be used before a review.
    Held,
    Trusted,
    /// Rejected with no person there, and waiting for one.
    PendingArchive,
    Archived,
}

impl Trust {
    /// Whether a reviewer has rejected the node, for good or until a person confirms it.
    pub fn is_rejected(self) -> bool {
        matches!(self, Self::Archived | Self::PendingArchive)
    }
}

/// One change of the graph.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "op", rename_all = "snake_case")]
pub enum Op {
    /// A node that supersedes another has that one's id.
    Add {
        cid: Cid,
        id: String,
        node: Box<Node>,
    },
    /// Takes back an `Add`, so that whatever the node superseded stands again.
    Withdraw {
        cid: Cid,
    },
    Trust {
        cid: Cid,
        trust: Trust,
    },
    /// A second name for all versions of a node. `None` takes it away.
    Name {
        cid: Cid,
        slug: Option<String>,
    },
    Retire {
        source_id: String,
        retired: bool,
    },
    /// Whether use-cases have been extracted from this version of a source.
    Extracted {
        cid: Cid,
        extracted: bool,
    },
}
