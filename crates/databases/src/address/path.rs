//! Paths of SQLite files that are absolute or start at `~`, bare or as URLs.

use std::path::{Path, PathBuf};

use elenchos_base::paths;

use super::{Address, decoded};
use crate::database::Database;
use crate::sqlite;

pub fn paths(text: &str) -> Vec<Address> {
    // A path may hold spaces where it is all of a value, or is quoted.
    let whole = pattern!(
        r"^(?:(?i-u:data ?source|filename) *= *)?((?:jdbc:)?(?:sqlite3?|spatialite|file)(?:\+[a-z0-9_]+)?:)?(/*?)((?:/|[A-Za-z]:[/\\])[^/?;\n][^?;\n]*)"
    );
    let quoted = pattern!(
        r#"["'](?:(?i-u:data ?source|filename) *= *)?((?:jdbc:)?(?:sqlite3?|spatialite|file)(?:\+[a-z0-9_]+)?:)?(/*?)((?:/|[A-Za-z]:[/\\])[^/?;"'\n][^?;"'\n]*)"#
    );
    let word = pattern!(
        r#"(?:^|[\s"'=])((?:jdbc:)?(?:sqlite3?|spatialite|file)(?:\+[a-z0-9_]+)?:)?(/*?)((?:/|[A-Za-z]:[/\\])[^/?;"'\s][^?;"'\s]*)"#
    );
    let spaced = whole.captures_iter(text).chain(quoted.captures_iter(text));
    // A command such as `/bin/tool /data/app.db` is not one path.
    let spaced =
        spaced.filter(|found| Path::new(&found[3]).parent().is_some_and(Path::is_dir) && !found[3].contains(" -"));
    let at_home = pattern!(r#"(?:^|[\s"'=])((?:sqlite3?|file)(?:\+[a-z0-9_]+)?:)?(/*)(~/[^?;"'\s]+)"#);
    spaced.chain(word.captures_iter(text)).chain(at_home.captures_iter(text)).filter_map(|found| read(&found)).collect()
}

fn read(found: &regex::Captures) -> Option<Address> {
    let (scheme, slashes, written) = (found.get(1), found.get(2)?, found.get(3)?);
    let path = PathBuf::from(if scheme.is_some() { decoded(written.as_str())? } else { written.as_str().into() });
    let path =
        path.strip_prefix("~").ok().zip(std::env::home_dir()).map(|(rest, home)| home.join(rest)).unwrap_or(path);
    let says_sqlite = scheme.is_some_and(|scheme| !scheme.as_str().starts_with("file"));
    // `sqlite:///data/app.db` is relative to SQLAlchemy and absolute to most others, so the disk decides.
    let has_folder = || path.parent().is_some_and(|folder| folder.parent().is_some() && folder.is_dir());
    let is_relative = match slashes.len() {
        1 => scheme.is_some(),
        2 => says_sqlite && !path.is_file() && !has_folder(),
        _ => false,
    };
    if is_relative || !path.is_absolute() {
        return None;
    }
    let has_extension =
        path.extension().is_some_and(|it| ["db", "db3", "sqlite", "sqlite3"].iter().any(|own| it == *own));
    let is_database = match path.metadata() {
        Ok(metadata) if !metadata.is_file() => false,
        Ok(metadata) if metadata.len() > 0 => says_sqlite || sqlite::has_header(&path),
        _ => says_sqlite || has_extension,
    };
    if !is_database {
        return None;
    }
    let start = scheme.unwrap_or(slashes).start();
    let dead = format!("{}{}/dev/null/not-copied-by-elenchos", scheme.map_or("", |it| it.as_str()), slashes.as_str());
    let database = Database::File(paths::resolve(&path).unwrap_or(path));
    Some(Address { database, span: start..written.end(), name: written.range(), dead })
}
