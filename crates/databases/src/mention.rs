//! Every mention of a database in the sources, and how surely the application uses it.

use std::collections::{BTreeMap, BTreeSet};

use crate::address;
use crate::database::{Database, Hosted, Kind};
use crate::source::{Id, Origin, Sources, View};
use crate::split::{self, Group, Part};

#[derive(Clone)]
pub enum Form {
    /// The text of an address.
    Whole(String),
    /// The variables that this mention alone may rewrite.
    Split(BTreeMap<Part, Id>),
}

#[derive(Clone)]
pub struct Mention {
    pub database: Database,
    pub form: Form,
    /// The definition that messages name.
    pub id: Id,
    /// A run stops if this has no copy. Any other mention is then made to reach nothing.
    pub is_needed: bool,
}

impl Mention {
    pub fn variables<'a>(&self, sources: &'a Sources) -> Vec<&'a str> {
        let ids = match &self.form {
            Form::Whole(_) => vec![self.id],
            Form::Split(parts) => parts.values().copied().collect(),
        };
        ids.into_iter().map(|id| sources.get(id).name.as_str()).filter(|name| !name.is_empty()).collect()
    }
}

/// Those that are needed come first.
pub fn all(sources: &Sources) -> Vec<Mention> {
    let mut mentions = whole(sources);
    let whole = mentions.clone();
    let mut claimed = BTreeSet::new();
    let indices = || (0..sources.0.len()).filter(|at| sources.0[*at].definitions.iter().any(|it| !it.name.is_empty()));
    // What the application sees in development has the first claim on a variable.
    let development =
        indices().filter(|at| !sources.0[*at].is_other_mode).map(|at| (sources.development_view(at), true));
    for (view, is_development) in development.chain(indices().map(|at| (sources.own_view(at), false))) {
        let is_seen = |it: &&Mention| it.is_needed || view.find(&sources.get(it.id).name) == Some(it.id);
        let addresses: Vec<_> = whole.iter().filter(is_seen).filter_map(|it| it.database.hosted().cloned()).collect();
        for group in split::groups(&view) {
            let Some(mention) = split(&view, group, &addresses, &mut claimed) else { continue };
            mentions.push(Mention { is_needed: mention.is_needed && is_development, ..mention });
        }
    }
    mentions.sort_by_key(|mention| !mention.is_needed);
    mentions
}

fn whole(sources: &Sources) -> Vec<Mention> {
    let mut mentions = Vec::new();
    for id in sources.ids() {
        let definition = sources.get(id);
        for mut address in address::find(&definition.value) {
            let view = sources.own_view(id.0);
            if let Database::Hosted(hosted) = &mut address.database {
                let names_one = |group: &Group| group.parts.contains_key(&Part::Name) && group.prefix != "PG";
                if hosted.name.is_none()
                    && hosted.engine().is_some()
                    && hosted.is_local()
                    && split::groups(&view).iter().any(names_one)
                {
                    // The application joins the two, so this only says where the server is.
                    mentions.push(Mention {
                        database: address.database,
                        form: Form::Split(BTreeMap::new()),
                        id,
                        is_needed: false,
                    });
                    continue;
                }
                hosted.complete(|name| view.value(name));
            }
            let is_overridden =
                sources.0[id.0].is_shared && sources.development_view(id.0).find(&definition.name) != Some(id);
            let is_needed = !sources.0[id.0].is_other_mode && !is_overridden && is_the_projects(sources, id);
            let form = Form::Whole(definition.value[address.span].into());
            mentions.push(Mention { database: address.database, form, id, is_needed });
        }
    }
    mentions
}

/// Of the user's shell, only the usual names and those that the project sets too are taken to be the project's.
fn is_the_projects(sources: &Sources, id: Id) -> bool {
    let name = &sources.get(id).name;
    let usual =
        pattern!(r"^(?:PG|(?:DATABASE|DB|POSTGRES(?:QL)?|MYSQL|MARIADB|MONGO(?:DB)?|REDIS|SPRING_DATASOURCE)_)");
    let is_inherited = |id: Id| sources.0[id.0].origin == Origin::Environment;
    !is_inherited(id)
        || usual.is_match(name)
        || sources.ids().any(|it| !is_inherited(it) && sources.get(it).name == *name)
}

fn split(view: &View, group: Group, addresses: &[Hosted], claimed: &mut BTreeSet<Id>) -> Option<Mention> {
    let Group { prefix, mut parts, mut hosted, has_unreadable_port } = group;
    let sources = view.sources;
    parts.retain(|_, id| !claimed.contains(id));
    let is_other_kind = matches!(hosted.kind, Some(Kind::Other(_)));
    let id = *parts.get(&Part::Name).or(parts.get(&Part::Host))?;
    if !parts.contains_key(&Part::Name) {
        // The name is rewritten elsewhere, or this is only where the user's own `psql` connects.
        let is_covered = hosted.name.is_some() || addresses.iter().any(|it| it.host == hosted.host || it.is_local());
        let is_inherited = sources.0[id.0].origin == Origin::Environment;
        if (hosted.is_local() && is_covered && !is_other_kind)
            || (is_inherited && hosted.name.is_none() && !is_other_kind)
        {
            return None;
        }
    }
    let is_placed = hosted.host.is_some() || hosted.port.is_some();
    let fits = |it: &&Hosted| hosted.kind.is_none_or(|kind| it.kind == Some(kind));
    let twin = addresses.iter().filter(fits).find(|it| it.name == hosted.name);
    let server = addresses.iter().filter(fits).find(|it| it.name.is_none() && it.kind != Kind::named("redis"));
    let is_needed = (is_placed || prefix == "PG" || (hosted.user.is_some() && addresses.is_empty()))
        && twin.is_none()
        && is_the_projects(sources, id)
        // Frameworks write `REDIS_HOST` into every new project.
        && hosted.kind != Kind::named("redis");
    // Where the server cannot be copied, what becomes of its address decides for this name too.
    let is_beyond_reach = |it: &Hosted| !it.is_local() || it.engine().is_none();
    let is_for_mongo = hosted.kind.is_none() && addresses.iter().any(|it| it.kind == Kind::named("mongodb"));
    if !is_placed && twin.is_none() && (is_for_mongo || server.is_some_and(is_beyond_reach)) {
        return None;
    }
    match twin.or(server) {
        Some(address) if !is_placed => hosted = Hosted { name: hosted.name, ..address.clone() },
        Some(address) if hosted.port.is_none() && hosted.is_local() && address.is_local() => {
            (hosted.kind, hosted.port) = (address.kind, address.port);
        }
        _ if is_other_kind && !is_placed => return None,
        _ => {}
    }
    if hosted.name.is_some() {
        hosted.complete(|name| view.value(name));
    }
    claimed.extend(parts.values());
    let database = if has_unreadable_port { Database::Unreadable(format!("{id:?}")) } else { Database::Hosted(hosted) };
    Some(Mention { database, form: Form::Split(parts), id, is_needed: is_needed || (server.is_some() && !is_placed) })
}
