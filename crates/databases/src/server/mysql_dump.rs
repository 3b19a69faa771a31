//! Makes a dump speak of the copy wherever it names the original database.

use std::collections::HashSet;
use std::io::{self, BufRead};

use regex::bytes::{Captures, Regex};

pub struct Renaming {
    /// `original.object`, with or without quotes.
    qualified: Regex,
    /// A dump switches the database's collation around a routine that was made under another one.
    alteration: Regex,
    /// Only a privileged user may make something in another's name.
    definer: Regex,
    /// In lower case. `shop.id` may be a column of a table `shop`, so only these are taken to be the database's.
    objects: HashSet<String>,
    copy: String,
}

impl Renaming {
    pub fn new(original: &str, objects: &[String], copy: &str) -> Result<Self, regex::Error> {
        let name = regex::escape(&original.replace('`', "``"));
        let name = format!(r#"(?:`{name}`|"{name}"|{name})"#);
        Ok(Self {
            qualified: Regex::new(&format!(r#"(?i)(^|[^\w$.`"@]){name}(\s*\.\s*(?:`([^`]+)`|"([^"]+)"|([\w$]+)))"#))?,
            alteration: Regex::new(&format!("(?m)^ALTER DATABASE {name} "))?,
            definer: Regex::new(r#"DEFINER=(?:`[^`]*`|"[^"]*")(?:@(?:`[^`]*`|"[^"]*"))?"#)?,
            objects: objects.iter().map(|name| name.to_lowercase()).collect(),
            copy: copy.into(),
        })
    }

    /// Leaves rows as they are.
    pub fn apply(&self, mut dump: impl BufRead) -> io::Result<Vec<u8>> {
        let (mut script, mut definitions, mut line) = (Vec::new(), Vec::new(), Vec::new());
        let (mut is_in_body, mut is_in_rows) = (false, false);
        while dump.read_until(b'\n', &mut line)? > 0 {
            if let Some(delimiter) = line.strip_prefix(b"DELIMITER ") {
                is_in_body = delimiter.trim_ascii() != b";";
            }
            if is_in_rows || (!is_in_body && line.starts_with(b"INSERT INTO ")) {
                script.extend(self.rename(&std::mem::take(&mut definitions)));
                // Line breaks within values are escaped.
                is_in_rows = !line.trim_ascii_end().ends_with(b";");
                script.append(&mut line);
            } else {
                definitions.append(&mut line);
            }
        }
        script.extend(self.rename(&definitions));
        Ok(script)
    }

    /// Strings are not spared, since a routine may run one as SQL.
    fn rename(&self, definitions: &[u8]) -> Vec<u8> {
        let text = self.definer.replace_all(definitions, &b""[..]);
        let text = self.alteration.replace_all(&text, format!("ALTER DATABASE `{}` ", self.copy).as_bytes());
        let renamed = self.qualified.replace_all(&text, |found: &Captures| {
            let object = found.iter().skip(3).flatten().next().map(|it| String::from_utf8_lossy(it.as_bytes()));
            if object.is_some_and(|object| self.objects.contains(&object.to_lowercase())) {
                [&found[1], b"`", self.copy.as_bytes(), b"`", &found[2]].concat()
            } else {
                found[0].to_vec()
            }
        });
        renamed.into_owned()
    }
}
