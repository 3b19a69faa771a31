//! Finds the user's secrets in a change. Whoever merged it would publish them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use elenchos_base::Problem;
use elenchos_evidence::{REDACTED, spellings};
use elenchos_verifier::{Origin, Secret};
use memchr::memmem;

use crate::workspace::{Change, Checkout, History, Snapshot, name_some};

/// A line of a longer secret counts by itself only from this length: a key's first line is the same for all keys.
const SHORTEST_LINE: usize = 40;
/// A shorter secret counts only as a whole word.
const UNMISTAKABLE: usize = 12;

/// The secrets that no change may hold.
#[derive(Default, Clone)]
pub(crate) struct Secrets(Vec<Secret>);

/// The secrets that a snapshot adds to its base.
#[derive(Default)]
pub(crate) struct Leaks {
    /// By the id of the object that holds them: each secret's name, and how it is spelt there.
    found: BTreeMap<String, BTreeSet<(String, String)>>,
}

impl Secrets {
    /// Adds `more`, and returns the values to mask. One from a file is no secret if the user has committed it.
    pub async fn add(&mut self, mut more: Vec<Secret>, checkout: &Checkout) -> Result<Vec<String>, Problem> {
        let is_from_file = |secret: &Secret| matches!(secret.origin, Origin::File { .. } | Origin::Template);
        more.retain(|secret| !self.0.contains(secret));
        if let Some(head) = &checkout.head {
            let values: Vec<String> = more.iter().filter(|it| is_from_file(it)).map(|it| it.value.clone()).collect();
            let public =
                checkout.history().texts_in(&head.tree, &Vec::from_iter(values.iter().map(String::as_str))).await?;
            more.retain(|secret| !(is_from_file(secret) && public.contains(&*secret.value)));
        }
        let values = more.iter().map(|secret| secret.value.clone()).collect();
        self.0.extend(more.into_iter().filter(|secret| secret.origin != Origin::Template));
        Ok(values)
    }

    /// Forgets what the user themselves has written into files that are meant to be committed: the `contract`, and
    /// `.env` files among the `changed` ones. A real `.env` that git was not told to ignore is not meant so.
    pub fn forget_declared(&mut self, changed: &[PathBuf], contract: &[&Path]) {
        let contract = contract.iter().filter(|file| changed.iter().any(|it| it == *file));
        let texts: Vec<String> = contract.filter_map(|file| elenchos_base::env_file::read(file)).collect();
        let is_private = |file: &Path| file.ends_with(".env") || file.extension().is_some_and(|it| it == "local");
        self.0.retain(|secret| match &secret.origin {
            Origin::Variable => !texts.iter().any(|text| text.contains(&secret.value)),
            Origin::File { path, is_certain } => !changed.contains(path) || (*is_certain && is_private(path)),
            Origin::Environment | Origin::Template => true,
        });
    }

    pub fn are_in(&self, file: &Path) -> bool {
        self.0.iter().any(|secret| matches!(&secret.origin, Origin::File { path, .. } if path == file))
    }

    /// Searches the files of `snapshot` and the commits that lead to it from `base`.
    pub async fn find(
        &self,
        history: &History,
        base: Option<&Snapshot>,
        snapshot: &Snapshot,
    ) -> Result<Leaks, Problem> {
        if self.0.is_empty() || base == Some(snapshot) {
            return Ok(Leaks::default());
        }
        let sought: Vec<(&Secret, String)> = self.0.iter().flat_map(forms_of).collect();
        let mut hits: Vec<(String, &Secret, &str)> = Vec::new();
        let search = |id: &str, content: &[u8]| {
            let held = sought.iter().filter(|(_, form)| holds(content, form));
            hits.extend(held.map(|(secret, form)| (id.to_owned(), *secret, form.as_str())));
        };
        history.each_new_object(base, snapshot, search).await?;
        if let Some(base) = base {
            let texts: BTreeSet<&str> = hits.iter().flat_map(|(_, secret, form)| [&*secret.value, form]).collect();
            let public = history.texts_in(&base.tree, &Vec::from_iter(texts)).await?;
            hits.retain(|(_, secret, form)| !public.contains(&*secret.value) && !public.contains(form));
        }
        let mut leaks = Leaks::default();
        for (id, secret, form) in hits {
            leaks.found.entry(id).or_default().insert((secret.name.clone(), form.to_owned()));
        }
        Ok(leaks)
    }
}

impl Leaks {
    pub fn is_empty(&self) -> bool {
        self.found.is_empty()
    }

    pub fn among<'c>(&self, changes: &'c [Change]) -> Vec<&'c Change> {
        changes.iter().filter(|change| self.found.contains_key(&change.object)).collect()
    }

    /// Why a snapshot with these `changes` cannot be verified, if it cannot. It has names, and no values.
    pub fn reason(&self, changes: &[Change]) -> Option<String> {
        let describe = |change: &Change| {
            let names: BTreeSet<&str> = self.found.get(&change.object)?.iter().map(|(name, _)| &**name).collect();
            Some(format!("{} has the value of {}", change.path.display(), Vec::from_iter(names).join(" and ")).into())
        };
        let places: Vec<PathBuf> = changes.iter().filter_map(describe).collect();
        (!places.is_empty()).then(|| format!("the change holds a secret: {}", name_some(&places)))
    }

    pub fn mask(&self, content: &[u8]) -> Vec<u8> {
        let mut forms: Vec<&String> = self.found.values().flatten().map(|(_, form)| form).collect();
        // A password may be a part of an address that is secret as a whole.
        forms.sort_by_key(|form| std::cmp::Reverse(form.len()));
        forms.into_iter().fold(content.to_vec(), |content, form| {
            let (mut masked, mut done) = (Vec::new(), 0);
            for at in memmem::find_iter(&content, form) {
                masked.extend([&content[done..at], REDACTED.as_bytes()].concat());
                done = at + form.len();
            }
            [&masked, &content[done..]].concat()
        })
    }
}

fn forms_of(secret: &Secret) -> impl Iterator<Item = (&Secret, String)> {
    let shortest = secret.value.trim().len().min(SHORTEST_LINE);
    let forms: BTreeSet<String> = spellings(&secret.value).into_iter().filter(|it| it.len() >= shortest).collect();
    forms.into_iter().map(move |form| (secret, form))
}

fn holds(content: &[u8], form: &str) -> bool {
    let is_in_word = |at: Option<usize>| at.and_then(|at| content.get(at)).is_some_and(u8::is_ascii_alphanumeric);
    let is_whole = |at: usize| !is_in_word(at.checked_sub(1)) && !is_in_word(Some(at + form.len()));
    memmem::find_iter(content, form).any(|at| form.len() >= UNMISTAKABLE || is_whole(at))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_secret_counts_only_as_a_word_and_in_its_own_case() {
        assert!(holds(b"pin = 'Tr0ub4'", "Tr0ub4") && holds(b"xxlong-enough-42xx", "long-enough-42"));
        assert!(!holds(b"sha-9Tr0ub4f", "Tr0ub4") && !holds(b"tr0ub4", "Tr0ub4"));
    }
}
