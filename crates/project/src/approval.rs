//! The contracts that the user has approved. Only an approval gives a check the user's authority.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use elenchos_base::paths::{relative_within, resolve};
use elenchos_base::{Code, Problem, sha256_hex};
use serde::{Deserialize, Serialize};

use crate::{IsolationMode, Project, StoredFile};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Approval {
    Approved,
    /// Never given, revoked, or unreadable.
    Missing,
    /// Names what is no longer as it was approved. The names hold no values, and paths start at the repository.
    Changed(Vec<String>),
}

impl Approval {
    /// Why it gives no authority, if it gives none.
    pub fn want(&self) -> Option<String> {
        match self {
            Self::Approved => None,
            Self::Missing => Some("the user has not approved the task".to_owned()),
            Self::Changed(names) => {
                Some(format!("since the user approved the task, this changed: {}", names.join(", ")))
            }
        }
    }
}

/// All that a verdict rests on, as digests under names that a message can use.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Terms {
    /// Of the task, its test, the set-up test, and their imports and locks.
    pub contract_digest: String,
    /// Settings, variables and readings. One that appears is a change.
    pub values: BTreeMap<String, String>,
    /// Files and package scripts; `None` for what must stay absent. Others may appear, as new tests do.
    pub files: BTreeMap<String, Option<String>>,
}

impl Terms {
    pub fn digest(&self) -> String {
        sha256_hex(serde_json::json!(self).to_string())
    }

    /// How `now` stands to these approved terms.
    fn compare(&self, now: &Self) -> Approval {
        let files = self.files.iter().filter(|(name, state)| now.files.get(*name).unwrap_or(&None) != *state);
        let names = self.values.keys().chain(now.values.keys().filter(|name| !self.values.contains_key(*name)));
        let values = names.filter(|name| self.values.get(*name) != now.values.get(*name));
        let mut changed: Vec<String> = files.map(|(name, _)| name).chain(values).cloned().collect();
        if changed.is_empty() && self.contract_digest != now.contract_digest {
            changed.push("the contract".into());
        }
        if changed.is_empty() { Approval::Approved } else { Approval::Changed(changed) }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Record {
    /// These two are for a person who looks into the folder. The file's name is what binds it to them.
    project: String,
    task: String,
    /// False in an approval from the time when `workspace` decided nothing, and `isolation.mode` was `none` by default.
    #[serde(default)]
    covers_workspace: bool,
    #[serde(flatten)]
    terms: Terms,
}

impl Record {
    /// Takes from the terms of `now` what this approval had no way to hold.
    fn migrate(&mut self, now: &Terms) {
        let no_isolation = sha256_hex(serde_json::json!(IsolationMode::None.to_string()).to_string());
        for (name, value) in &now.values {
            if name.starts_with("`workspace.") || (name == "`isolation.mode`" && *value == no_isolation) {
                self.terms.values.entry(name.clone()).or_insert_with(|| value.clone());
            }
        }
        self.covers_workspace = true;
    }
}

/// Where the approval of one task of one project is kept. The task's file need not exist any more.
pub struct ApprovalSlot {
    file: StoredFile,
    root: PathBuf,
    task: PathBuf,
}

impl ApprovalSlot {
    pub fn of(project: &Project, task: &Path) -> Result<Self, Problem> {
        let (root, task) = (project.root.clone(), resolve(task).unwrap_or_else(|_| task.to_owned()));
        let key = sha256_hex([&root, &task].map(|path| path.as_os_str().as_encoded_bytes()).join(&0));
        let file = StoredFile::in_data_folder(format!("approvals/{key}.json"))?;
        // An approval among the files that an agent edits, or that a clone brings along, would be worth nothing.
        let is_in_repository = |top: &PathBuf| relative_within(top, file.path()).is_some();
        let is_home = |top: &PathBuf| std::env::home_dir().is_some_and(|home| relative_within(top, &home).is_some());
        if project.git_root.as_ref().is_some_and(|top| is_in_repository(top) && !is_home(top)) {
            let hint = "set ELENCHOS_HOME to a folder outside the repository";
            return Err(Problem::new(Code::StorageFailed, "approvals cannot be kept inside the repository", hint));
        }
        Ok(Self { file, root, task })
    }

    pub fn path(&self) -> &Path {
        self.file.path()
    }

    pub fn is_given(&self) -> bool {
        self.approved().is_some()
    }

    pub fn compare(&self, now: &Terms) -> Approval {
        let Some(mut record) = self.approved() else { return Approval::Missing };
        if !record.covers_workspace {
            record.migrate(now);
            // If this fails, the next comparison migrates it.
            let _ = self.file.write(&record);
        }
        record.terms.compare(now)
    }

    pub fn grant(&self, terms: Terms) -> Result<(), Problem> {
        let [project, task] = [&self.root, &self.task].map(|path| path.to_string_lossy().into_owned());
        self.file.write(&Record { project, task, covers_workspace: true, terms })
    }

    /// Says whether there was an approval.
    pub fn revoke(&self) -> Result<bool, Problem> {
        self.file.remove()
    }

    fn approved(&self) -> Option<Record> {
        self.file.read().ok()?
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_new_file_is_no_change() {
        let approved = Terms {
            contract_digest: "c".into(),
            values: [("url".into(), "1".into())].into(),
            files: [("test".into(), Some("1".into())), ("lock".into(), None)].into(),
        };
        let after = |change: fn(&mut Terms)| {
            let mut now = approved.clone();
            change(&mut now);
            approved.compare(&now)
        };
        let changed = |name: &str| Approval::Changed(vec![name.into()]);
        assert_eq!(after(|now| drop(now.files.insert("new".into(), Some("1".into())))), Approval::Approved);
        assert_eq!(after(|now| drop(now.files.insert("lock".into(), Some("1".into())))), changed("lock"));
        assert_eq!(after(|now| drop(now.files.remove("test"))), changed("test"));
        assert_eq!(after(|now| drop(now.values.insert("env".into(), "1".into()))), changed("env"));
        assert_eq!(after(|now| now.values.clear()), changed("url"));
        assert_eq!(after(|now| now.contract_digest.clear()), changed("the contract"));
    }
}
