//! What the prefixes of one file stand for.

use std::cell::RefCell;
use std::sync::Arc;

use elenchos_base::Code;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::load::File;
use crate::names::{Name, Names};
use crate::program::Key;
use crate::syntax::Atom;
use crate::{Invalid, UnusedImport};

pub struct Scope<'a> {
    pub index: usize,
    pub file: &'a File,
    pub source: Arc<str>,
    files: &'a [File],
    prefixes: FxHashMap<Name, Name>,
    /// The other domains on which the file has drawn.
    used: RefCell<FxHashSet<Name>>,
}

impl<'a> Scope<'a> {
    pub fn of(files: &'a [File], index: usize, names: &Names) -> Result<Self, Invalid> {
        let file = &files[index];
        let mut prefixes = FxHashMap::from_iter([(file.domain, file.domain)]);
        for import in &file.imports {
            let domain = files[import.file].domain;
            let prefix = if import.alias == Name::NONE { domain } else { import.alias };
            if *prefixes.entry(prefix).or_insert(domain) != domain {
                let message = format!("the prefix `{}` stands for two domains", &names[prefix]);
                return Err(Invalid::new(Code::PrefixAmbiguous, message, "import one of them AS another name")
                    .at(&file.name, import.line));
            }
        }
        Ok(Self { index, file, source: file.name.as_str().into(), files, prefixes, used: RefCell::default() })
    }

    pub fn key(&self, Atom { prefix, words, comparison }: Atom, line: u32, names: &Names) -> Result<Key, Invalid> {
        if prefix == Name::NONE {
            return Ok(Key { domain: self.file.domain, words, comparison });
        }
        let domain = *self.prefixes.get(&prefix).ok_or_else(|| {
            let rule =
                "a prefix is this file's domain, or the alias or else the domain of a file that it imports itself";
            let hint = names.suggestion(prefix, self.prefixes.keys().copied(), rule);
            Invalid::new(Code::PrefixUnknown, format!("the prefix `{}` is unknown", &names[prefix]), hint)
                .at(&self.file.name, line)
        })?;
        self.note_use(domain);
        Ok(Key { domain, words, comparison })
    }

    pub fn note_use(&self, domain: Name) {
        self.used.borrow_mut().insert(domain);
    }

    /// The domains of all the files that it imports, directly or not, the last loaded first.
    pub fn imported_domains(&self) -> Vec<Name> {
        let mut is_reached = vec![false; self.index + 1];
        is_reached[self.index] = true;
        let (mut domains, mut seen) = (Vec::new(), FxHashSet::from_iter([self.file.domain]));
        for index in (0..=self.index).rev() {
            if is_reached[index] {
                self.files[index].imports.iter().for_each(|import| is_reached[import.file] = true);
                domains.extend(Some(self.files[index].domain).filter(|domain| seen.insert(*domain)));
            }
        }
        domains
    }

    pub fn unused_imports(&mut self, names: &Names) -> Vec<UnusedImport> {
        let (file, files, used) = (self.file, self.files, self.used.get_mut());
        let imports = file.imports.iter().map(|import| (import, files[import.file].domain));
        let unused = imports.filter(|(_, domain)| *domain != file.domain && !used.contains(domain));
        let entries = unused.map(|(import, domain)| UnusedImport {
            file: file.name.clone(),
            domain: names[domain].to_owned(),
            alias: (import.alias != Name::NONE).then(|| names[import.alias].to_owned()),
            line: import.line,
        });
        entries.collect()
    }
}
