//! Addresses that are split over variables, such as `DB_HOST` and `DB_NAME`.

use std::collections::BTreeMap;

use crate::database::{Engine, Hosted, Kind};
use crate::source::{Id, View};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    Name,
    Host,
    Socket,
    Port,
    User,
    Password,
    Driver,
}

/// The variables that share a prefix.
pub struct Group {
    pub prefix: String,
    pub parts: BTreeMap<Part, Id>,
    pub hosted: Hosted,
    pub has_unreadable_port: bool,
}

/// A variable's group and its part in it: `TEST_DB_NAME` is the name in `TEST_DB`, and `DB_NAME_TEST` in `DB_TEST`.
fn part_of(variable: &str) -> Option<(String, Part)> {
    let shape = pattern!(
        r"^((?:[A-Z0-9]+_+)*?(?:DB|DATABASE|PG|POSTGRES|POSTGRESQL|MYSQL|MARIADB|SQL|RDS|TYPEORM|MONGO|MONGODB|REDIS|MSSQL)(?:_+[A-Z0-9]+)??)_*(DB_?NAME|DATABASE(?:_NAME)?|USER_?NAME|NAME|DB|HOST(?:NAME)?|SERVER|SOCKET|(?:TCP_)?PORT|USER|PASSWORD|PASS|PWD|CONNECTION|ENGINE|DIALECT|DRIVER|CLIENT|TYPE|ADAPTER)(_(?:TEST|DEV|DEVELOPMENT|LOCAL|PROD|PRODUCTION|STAGING))?$"
    );
    let variable = variable.to_ascii_uppercase();
    if variable == "DATABASE" {
        return Some(("DB".into(), Part::Name));
    }
    let found = shape.captures(&variable)?;
    let part = match &found[2] {
        "HOST" | "HOSTNAME" | "SERVER" => Part::Host,
        "SOCKET" => Part::Socket,
        "PORT" | "TCP_PORT" => Part::Port,
        "USER" | "USERNAME" | "USER_NAME" => Part::User,
        "PASSWORD" | "PASS" | "PWD" => Part::Password,
        "CONNECTION" | "ENGINE" | "DIALECT" | "DRIVER" | "CLIENT" | "TYPE" | "ADAPTER" => Part::Driver,
        _ => Part::Name,
    };
    Some((format!("{}{}", &found[1], found.get(3).map_or("", |mode| mode.as_str())), part))
}

fn kind_in(text: &str) -> Option<Kind> {
    text.rsplit(|it: char| !it.is_ascii_alphanumeric()).find_map(Kind::named)
}

/// Those with a database's name come first.
pub fn groups(view: &View) -> Vec<Group> {
    let mut all: BTreeMap<String, BTreeMap<Part, Id>> = BTreeMap::new();
    for &at in &view.order {
        for (index, definition) in view.sources.0[at].definitions.iter().enumerate() {
            let is_set = !["", "null"].contains(&definition.value.as_str()) && !definition.value.contains("://");
            if let Some((prefix, part)) = part_of(&definition.name)
                && is_set
                && view.find(&definition.name) == Some(Id(at, index))
            {
                all.entry(prefix).or_default().entry(part).or_insert(Id(at, index));
            }
        }
    }
    let mut groups: Vec<_> = all.iter().filter_map(|(prefix, parts)| read(view, &all, prefix, parts)).collect();
    groups.sort_by_key(|group| !group.parts.contains_key(&Part::Name));
    groups
}

fn read(
    view: &View,
    all: &BTreeMap<String, BTreeMap<Part, Id>>,
    prefix: &str,
    parts: &BTreeMap<Part, Id>,
) -> Option<Group> {
    let value = |id: &Id| view.sources.get(*id).value.clone();
    let own_kind = kind_in(prefix).or_else(|| kind_in(&value(parts.get(&Part::Driver)?)));
    // Projects mix prefixes, as in `POSTGRES_DB` with `DB_HOST`, or `TEST_DB_NAME` with `DB_USER`.
    let lenders: &[&str] = match own_kind {
        Some(Kind::Other(_)) => &[],
        _ if prefix == "PG" => &[],
        Some(Kind::Server(Engine::Postgres)) => &["DB", "DATABASE", "POSTGRES"],
        Some(Kind::Server(Engine::MySql)) => &["DB", "DATABASE", "MYSQL"],
        _ => &["DB", "DATABASE", "POSTGRES", "MYSQL"],
    };
    let part = |part| parts.get(&part).or_else(|| lenders.iter().find_map(|it| all.get(*it)?.get(&part))).map(value);
    let mut host = part(Part::Socket).or_else(|| part(Part::Host));
    let mut port = part(Part::Port);
    if let Some((name, number)) = host.clone().as_deref().and_then(|host| host.split_once(':'))
        && !number.contains(':')
    {
        (host, port) = (Some(name.into()), Some(number.into()));
    }
    let number = port.as_ref().and_then(|port| port.parse().ok());
    let kind = own_kind.or_else(|| kind_in(&part(Part::Driver)?)).or_else(|| Kind::at_port(number?));
    let name = part(Part::Name);
    let is_file = kind == Some(Kind::Sqlite)
        || name.as_ref().is_some_and(|name| pattern!(r"[/\\:]|\.(?:db3?|sqlite3?|json)$").is_match(name));
    // A port such as `{{port}}` is given to a server that Elenchos starts, which is not the user's.
    let is_ours = port.as_ref().is_some_and(|port| port.contains("{{"));
    if is_file || is_ours || ![Part::Name, Part::Host].iter().any(|part| parts.contains_key(part)) {
        return None;
    }
    let hosted = Hosted { kind, host, port: number, user: part(Part::User), password: part(Part::Password), name };
    Some(Group {
        prefix: prefix.into(),
        parts: parts.clone(),
        hosted,
        has_unreadable_port: port.is_some() && number.is_none(),
    })
}
