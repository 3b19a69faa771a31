//! Writes the addresses of the copies into commands, variables and files.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use elenchos_base::{Problem, env_file};
use elenchos_host::Redirect;

use crate::Choice;
use crate::address::{self, Address, DEAD_HOST, DEAD_NAME, splice};
use crate::database::{Database, Hosted, Identity};
use crate::mention::{Form, Mention};
use crate::source::{self, Definition, Id, Origin, Piece};
use crate::split::Part;
use crate::stores::{Findings, Plan};

/// What stands in for a database.
#[derive(Clone)]
pub enum Target {
    /// The copy's name on the same server, or its path.
    Copy(String),
    Use(String),
    Nothing,
}

pub struct Rewriter {
    findings: Arc<Findings>,
    targets: BTreeMap<Identity, Target>,
    /// What each address that was found names, since that can depend on the variables around it.
    spellings: BTreeMap<String, Identity>,
    /// The new values of the parts of split addresses.
    parts: BTreeMap<Id, String>,
    additions: BTreeMap<String, String>,
}

impl fmt::Debug for Rewriter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Rewriter").finish_non_exhaustive()
    }
}

impl Rewriter {
    /// A store that is to be copied and is not among `copies` is made to reach nothing.
    pub fn new(findings: &Arc<Findings>, copies: &BTreeMap<Identity, Target>) -> Result<Self, Problem> {
        let (mut targets, mut spellings, mut parts) = (BTreeMap::new(), BTreeMap::new(), BTreeMap::new());
        for store in &findings.stores {
            let target = match &store.plan {
                Plan::Chosen(Choice::Share) => None,
                Plan::Chosen(Choice::Use(address)) => Some(Target::Use(address.clone())),
                Plan::Copy | Plan::Block(_) => Some(copies.get(&store.identity).cloned().unwrap_or(Target::Nothing)),
            };
            for mention in &store.mentions {
                match (&mention.form, &target) {
                    (Form::Whole(text), _) => _ = spellings.entry(text.clone()).or_insert(store.identity.clone()),
                    (Form::Split(own), Some(target)) => parts.extend(new_parts(findings, mention, own, target)?),
                    (Form::Split(_), None) => {}
                }
            }
            targets.extend(target.map(|target| (store.identity.clone(), target)));
        }
        let mut rewriter =
            Self { findings: Arc::clone(findings), targets, spellings, parts, additions: BTreeMap::new() };
        rewriter.additions = rewriter.overrides()?;
        Ok(rewriter)
    }

    /// Variables that override those of tracked files, with the value that development would give each.
    fn overrides(&self) -> Result<BTreeMap<String, String>, Problem> {
        let sources = &self.findings.sources;
        let mut chosen = BTreeMap::new();
        for id in sources.ids().filter(|id| sources.0[id.0].origin == Origin::Tracked) {
            let Definition { name, value, .. } = sources.get(id);
            if self.value_of(id) == *value {
                continue;
            }
            let winner = sources.development_view(id.0).find(name);
            let new = self.value_of(winner.unwrap_or(id));
            let earlier = chosen.entry(name.clone()).or_insert(new.clone());
            let mut mentions = self.findings.stores.iter().flat_map(|store| &store.mentions);
            if *earlier != new
                && let Some(mention) = mentions.find(|it| Some(it.id) == winner && it.is_needed)
            {
                let why = "git tracks this file, so only a variable can override it, and another file gives that variable another value";
                return Err(self.findings.refusal(mention, why));
            }
        }
        // After `cp .env.example .env`, only a variable keeps the application from the user's database.
        let input = &self.findings.input;
        let templates = input.tracked_env_files.iter().filter(|file| source::is_unused_template(file, &input.commands));
        for entry in templates.filter_map(|file| env_file::read(file)).flat_map(|text| env_file::entries(&text)) {
            let is_same = |id: &Id| sources.get(*id).name == entry.name && !sources.0[id.0].is_other_mode;
            let Some(id) = sources.ids().find(is_same) else { continue };
            let is_affected = self.variable(&entry.name, &entry.value) != entry.value;
            if is_affected && self.value_of(id) != sources.get(id).value {
                chosen.entry(entry.name).or_insert_with(|| self.value_of(id));
            }
        }
        Ok(chosen)
    }

    fn value_of(&self, id: Id) -> String {
        let Definition { name, value, .. } = self.findings.sources.get(id);
        self.parts.get(&id).cloned().unwrap_or_else(|| self.addresses(name, value))
    }

    fn addresses(&self, variable: &str, text: &str) -> String {
        splice(text, address::find(text).into_iter().filter_map(|address| self.edit(variable, text, address)))
    }

    fn edit(&self, variable: &str, text: &str, address: Address) -> Option<(Range<usize>, String)> {
        let identity = self.spellings.get(&text[address.span.clone()]).cloned();
        let target = self.targets.get(&identity.unwrap_or_else(|| address.database.identity()))?;
        Some(match (target, self.findings.choices.get(variable)) {
            (Target::Use(_), Some(Choice::Use(own))) => (address.span, own.clone()),
            (Target::Use(other), _) => match address::find(other).pop() {
                // A file's path goes into each notation, since a query check takes a bare one.
                Some(Address { database: Database::File(_), name, .. })
                    if matches!(address.database, Database::File(_)) =>
                {
                    (address.name, other[name].into())
                }
                _ => (address.span, other.clone()),
            },
            (Target::Copy(name), _) if address.name.is_empty() => {
                let follows_host = !text[..address.name.start].ends_with('=')
                    && (!text[..address.name.start].ends_with('/') || text[..address.name.start].ends_with("://"));
                (address.name, format!("{}{name}", if follows_host { "/" } else { "" }))
            }
            (Target::Copy(name), _) => (address.name, name.clone()),
            (Target::Nothing, _) => (address.span, address.dead),
        })
    }

    /// The new bytes of a carried file, or `None` if it names nothing that is redirected.
    pub fn file(&self, path: &Path) -> Option<Vec<u8>> {
        let sources = &self.findings.sources;
        let is_it = |source: &source::Source| source.origin == Origin::Carried && source.path() == Some(path);
        let file = sources.0.iter().find(|source| is_it(source))?.file.as_ref()?;
        let edits = sources.ids().filter(|id| is_it(&sources.0[id.0])).filter_map(|id| {
            let (definition, new) = (sources.get(id), self.value_of(id));
            let span = definition.span.clone().filter(|_| new != definition.value)?;
            Some((span, self.with_references(&definition.pieces, &new)))
        });
        let text = splice(&file.text, edits);
        (text != file.text).then(|| file.encode(&text))
    }

    /// Keeps the references and escapes at both ends of a value, where they still give what is wanted.
    fn with_references(&self, pieces: &[Piece], mut wanted: &str) -> String {
        let now = |piece: &Piece| piece.refers_to.map_or(piece.value.clone(), |id| self.value_of(id));
        let (mut pieces, mut head, mut tail) = (pieces, String::new(), Vec::new());
        while let Some((first, others)) = pieces.split_first()
            && let Some(rest) = wanted.strip_prefix(&now(first))
            // `$NAME` would swallow the letters that follow it.
            && (first.refers_to.is_none() || first.written.ends_with('}') || !rest.starts_with(|it: char| it == '_' || it.is_alphanumeric()))
        {
            (pieces, wanted) = (others, rest);
            head += &first.written;
        }
        while let Some((last, others)) = pieces.split_last()
            && let Some(rest) = wanted.strip_suffix(&now(last))
        {
            (pieces, wanted) = (others, rest);
            tail.push(last.written.as_str());
        }
        head + wanted + &tail.into_iter().rev().collect::<String>()
    }

    fn part(&self, name: &str, value: &str) -> Option<String> {
        let sources = &self.findings.sources;
        // The first such definition decides, and that may be one which is left as it is.
        let mut equal = sources.ids().filter(|id| sources.get(*id).name == name && sources.get(*id).value == value);
        self.parts.keys().any(|id| sources.get(*id).name == name).then(|| self.parts.get(&equal.next()?).cloned())?
    }
}

impl Redirect for Rewriter {
    fn text(&self, text: &str) -> String {
        let parts = source::assignments(text).filter_map(|it| Some((it.span?, self.part(&it.name, &it.value)?)));
        self.addresses("", &splice(text, parts))
    }

    fn variable(&self, name: &str, value: &str) -> String {
        self.part(name, value).unwrap_or_else(|| self.addresses(name, value))
    }

    fn additions(&self) -> Vec<(String, String)> {
        self.additions.clone().into_iter().collect()
    }
}

fn new_parts(
    findings: &Findings,
    mention: &Mention,
    parts: &BTreeMap<Part, Id>,
    target: &Target,
) -> Result<Vec<(Id, String)>, Problem> {
    let wanted = match target {
        Target::Copy(name) => vec![(Part::Name, name.clone())],
        Target::Nothing => {
            let is_number =
                parts.get(&Part::Name).is_some_and(|id| findings.sources.get(*id).value.parse::<u8>().is_ok());
            let name = Some((Part::Name, DEAD_NAME.to_owned())).filter(|_| !is_number);
            [(Part::Host, DEAD_HOST.into()), (Part::Socket, format!("/dev/null/{DEAD_NAME}"))]
                .into_iter()
                .chain(name)
                .collect()
        }
        Target::Use(text) => match (address::find(text).pop().map(|it| it.database), mention.database.hosted()) {
            (Some(Database::Hosted(other)), Some(own)) => {
                let wanted = differences(own, &other);
                let is_settable = |part| {
                    parts.get(part).is_some_and(|id| {
                        findings.sources.0[id.0].file.is_none() || findings.sources.get(*id).span.is_some()
                    })
                };
                let is_lost =
                    wanted.iter().any(|(part, _)| [Part::Host, Part::Port].contains(part) && !is_settable(part));
                if is_lost && mention.is_needed {
                    let why = "the address in `workspace.databases` has another host or port, and no variable here can say so";
                    return Err(findings.refusal(mention, why));
                }
                wanted
            }
            _ => vec![(Part::Name, text.clone())],
        },
    };
    Ok(wanted.into_iter().filter_map(|(part, value)| Some((*parts.get(&part)?, value))).collect())
}

fn differences(own: &Hosted, other: &Hosted) -> Vec<(Part, String)> {
    let host = other.host.clone().filter(|_| !(own.is_local() && other.is_local()));
    let port = other.port_or_default().filter(|port| own.port_or_default().is_some_and(|own| own != *port));
    let all = [
        (Part::Name, other.name.clone()),
        (Part::Host, host),
        (Part::Port, port.map(|port| port.to_string())),
        (Part::User, other.user.clone()),
        (Part::Password, other.password.clone()),
    ];
    all.into_iter().filter_map(|(part, value)| Some((part, value?))).collect()
}
