//! The databases that a project names, and what is to become of each.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;
use std::sync::Arc;

use elenchos_base::{Code, Problem, text};

use crate::database::{Database, Identity};
use crate::mention::{self, Form, Mention};
use crate::rewrite::{self, Target};
use crate::source::{Origin, Sources};
use crate::{Choice, Mentions, address};

#[derive(Clone, PartialEq, Eq)]
pub enum Plan {
    Copy,
    Chosen(Choice),
    /// It cannot be copied and may well be unused, so its address is made to reach nothing.
    Block(Problem),
}

/// One database.
pub struct Store {
    pub identity: Identity,
    /// Never empty. One that is needed comes first.
    pub mentions: Vec<Mention>,
    pub plan: Plan,
}

impl Store {
    pub fn database(&self) -> &Database {
        &self.mentions[0].database
    }

    pub fn is_needed(&self) -> bool {
        self.mentions[0].is_needed
    }
}

pub struct Findings {
    pub input: Mentions,
    pub choices: BTreeMap<String, Choice>,
    pub sources: Sources,
    pub stores: Vec<Store>,
}

/// The databases that a project names.
#[derive(Clone)]
pub struct Stores(pub(crate) Arc<Findings>);

impl fmt::Debug for Stores {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Stores").field(&self.names()).finish()
    }
}

impl Stores {
    /// Reads files, and connects to nothing.
    pub fn find(mentions: &Mentions, choices: &BTreeMap<String, Choice>) -> Result<Self, Problem> {
        let sources = Sources::read(mentions)?;
        let mut stores: Vec<Store> = Vec::new();
        let mut positions = BTreeMap::new();
        for mention in mention::all(&sources) {
            if matches!(&mention.form, Form::Split(parts) if parts.is_empty()) {
                continue;
            }
            let identity = mention.database.identity();
            let position = *positions.entry(identity.clone()).or_insert(stores.len());
            match stores.get_mut(position) {
                Some(store) => store.mentions.push(mention),
                None => stores.push(Store { identity, mentions: vec![mention], plan: Plan::Copy }),
            }
        }
        let mut findings = Findings { input: mentions.clone(), choices: choices.clone(), sources, stores };
        let plans: Vec<_> = findings.stores.iter().map(|store| findings.plan(store)).collect::<Result<_, _>>()?;
        findings.stores.iter_mut().zip(plans).for_each(|(store, plan)| store.plan = plan);
        let findings = Arc::new(findings);
        // A trial with made-up copies finds what cannot be rewritten, before anything is copied.
        let copied = findings.stores.iter().enumerate().filter(|(_, store)| store.plan == Plan::Copy);
        let trial = copied.map(|(index, store)| (store.identity.clone(), Target::Copy(format!("copy{index}"))));
        rewrite::Rewriter::new(&findings, &trial.collect())?;
        Ok(Self(findings))
    }

    /// Whether there is nothing to copy or to redirect.
    pub fn is_empty(&self) -> bool {
        self.0.stores.iter().all(|store| store.plan == Plan::Chosen(Choice::Share))
    }

    /// The tracked files that name a database which is to be copied, each with a refusal for the reason `why`.
    pub fn tracked_mentions(&self, why: &str) -> Vec<(&Path, Problem)> {
        let copied = self.0.stores.iter().filter(|store| store.plan == Plan::Copy).flat_map(|store| &store.mentions);
        let in_tracked_file = |mention: &Mention| {
            let source = Some(&self.0.sources.0[mention.id.0]).filter(|source| source.origin == Origin::Tracked)?;
            Some((source.path()?, self.0.refusal(mention, why)))
        };
        copied.filter(|mention| mention.is_needed).filter_map(in_tracked_file).collect()
    }

    /// Those that will be copied, such as "the PostgreSQL database `shop`".
    pub fn names(&self) -> Vec<String> {
        self.0.stores.iter().filter(|store| store.plan == Plan::Copy).map(|store| store.database().describe()).collect()
    }
}

impl Findings {
    fn plan(&self, store: &Store) -> Result<Plan, Problem> {
        if let Some(choice) = self.choice(store) {
            return Ok(Plan::Chosen(choice));
        }
        match store.database().obstacle().map(|why| self.refusal(&store.mentions[0], &why)) {
            None => Ok(Plan::Copy),
            Some(problem) if store.is_needed() => Err(problem),
            Some(problem) => Ok(Plan::Block(problem)),
        }
    }

    /// A choice holds for all mentions of a database, or migrations and application could end up on different ones.
    fn choice(&self, store: &Store) -> Option<Choice> {
        let is_needed_elsewhere = |variable: &str| {
            let mut all = self.stores.iter().flat_map(|store| &store.mentions);
            !store.is_needed() && all.any(|it| it.is_needed && it.variables(&self.sources).contains(&variable))
        };
        let variables = store.mentions.iter().flat_map(|mention| mention.variables(&self.sources));
        // Sharing `DATABASE_URL` does not share what `.env.production` gives that name.
        let mut by_variable = variables.filter_map(|name| {
            self.choices.get(name).filter(|choice| **choice != Choice::Share || !is_needed_elsewhere(name))
        });
        let is_namesake = |other: &Store| other.is_needed() && other.database().name() == store.database().name();
        let by_name = store.database().name().and_then(|name| self.choices.get(&name));
        let by_name =
            by_name.filter(|it| **it != Choice::Share || store.is_needed() || !self.stores.iter().any(is_namesake));
        let named_by = |choice: &Choice| match choice {
            Choice::Use(text) => address::find(text).pop().map(|address| address.database),
            Choice::Share => None,
        };
        let is_stand_in = self.choices.values().filter_map(named_by).any(|it| it.identity() == store.identity);
        let fits = |choice: &&Choice| {
            let kinds = named_by(choice).and_then(|it| it.kind()).zip(store.database().kind());
            kinds.is_none_or(|(chosen, own)| chosen == own)
        };
        let for_all = if is_stand_in { Some(&Choice::Share) } else { self.choices.get("*").filter(fits) };
        by_variable.next().or(by_name).or(for_all).cloned()
    }

    pub fn refusal(&self, mention: &Mention, why: &str) -> Problem {
        let (source, definition) = (&self.sources.0[mention.id.0], self.sources.get(mention.id));
        // The variables that stand for a `database.yml` are not the user's words.
        let variable =
            Some(&definition.name).filter(|name| !name.is_empty() && (source.is_shared || source.file.is_none()));
        let subject = variable.map_or(source.label.clone(), |name| format!("`{name}` in {}", source.label));
        let key = variable.cloned().or_else(|| mention.database.name()).unwrap_or("*".into());
        let key = serde_json::Value::from(key);
        let problem = Problem::new(
            Code::DatabaseNotCopied,
            format!("{subject} names {}, of which no throwaway copy can be made: {why}", mention.database.describe()),
            format!(
                "to let the agent and the tests change it, set `workspace.databases` to {{{key}: \"share\"}}; \
                 to give them another, set it to {{{key}: \"<its address>\"}}"
            ),
        );
        match source.file.as_ref().zip(definition.span.as_ref()) {
            Some((file, span)) => problem.at(text::place_at(&file.path, &file.text, span.start)),
            None => problem,
        }
    }
}
