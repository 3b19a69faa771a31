//! Passwords that were typed while recording, as secret variables in a file that git leaves out.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use elenchos_base::{Code, Place, Problem};
use elenchos_contract::{Variable, Variables};
use serde_json::{Map, json};

const FOLDER: &str = ".testmuai/variables";
const IGNORED: &str = "recorded-*.json";

pub struct Passwords {
    known: Variables,
    new: Variables,
}

impl Passwords {
    pub fn beside(known: &Variables) -> Self {
        Self { known: known.clone(), new: Variables::new() }
    }

    /// The name of a secret variable with this value, which is made if there is none.
    pub fn name_of(&mut self, value: &str) -> String {
        let mut all = self.known.iter().chain(&self.new);
        if let Some((name, _)) = all.find(|(_, it)| it.secret && it.value == value) {
            return name.clone();
        }
        let mut names = (1..).map(|number| if number == 1 { "password".into() } else { format!("password_{number}") });
        let name = names.find(|it| !self.known.contains_key(it) && !self.new.contains_key(it)).unwrap_or_default();
        self.new.insert(name.clone(), Variable { value: value.to_owned(), secret: true });
        name
    }

    /// Returns the file, if there was anything to keep.
    pub fn save(&self, root: &Path) -> Result<Option<PathBuf>, Problem> {
        let Some(first) = self.new.keys().next() else { return Ok(None) };
        let (folder, name) = (root.join(FOLDER), IGNORED.replace('*', first));
        let entry = |(name, it): (&String, &Variable)| (name.clone(), json!({ "value": it.value, "secret": true }));
        let text = format!("{:#}\n", json!(self.new.iter().map(entry).collect::<Map<_, _>>()));
        let write = || -> io::Result<()> {
            std::fs::create_dir_all(&folder)?;
            let rules = folder.join(".gitignore");
            if !std::fs::read_to_string(&rules).unwrap_or_default().lines().any(|line| line == IGNORED) {
                writeln!(std::fs::File::options().create(true).append(true).open(rules)?, "\n{IGNORED}")?;
            }
            // Only its owner may read a temporary file.
            let mut file = tempfile::NamedTempFile::new_in(&folder)?;
            file.write_all(text.as_bytes())?;
            Ok(file.persist_noclobber(folder.join(&name)).map(drop)?)
        };
        write().map(|()| Some(folder.join(&name))).map_err(|error| {
            let hint = format!("define {{{{{first}}}}} yourself, as a secret variable");
            Problem::new(Code::FileUnwritable, format!("the password was not kept: {error}"), hint)
                .at(Place::file(folder.join(&name)))
        })
    }
}
