//! Takes credentials and this machine's paths out of all that goes to the client.

use std::path::{Path, PathBuf};

use elenchos_base::paths::{self, Canonical};
use elenchos_evidence::{REDACTED, Redactor};
use serde_json::Value;

/// Fields at the top of a reply that hold our own ids and digests, which a secret such as `1234` would corrupt.
const OWN_FIELDS: &[&str] =
    &["run_id", "id", "taskHash", "taskSourceHash", "testHash", "contractDigest", "verifiedTree"];

/// How the name of a field that holds a credential ends, in lower case and without punctuation.
const CREDENTIAL_NAMES: &[&str] =
    &["password", "passwd", "secret", "token", "apikey", "accesskey", "authorization", "cookie"];

const SYSTEM_FOLDERS: &[&str] =
    &["/Applications", "/Users", "/etc", "/home", "/nix", "/opt", "/private", "/snap", "/usr", "/var"];

#[derive(Clone)]
pub struct Scrubber {
    redactor: Redactor,
    paths: PathMasks,
}

impl Scrubber {
    pub fn new(redactor: Redactor, paths: PathMasks) -> Self {
        Self { redactor, paths }
    }

    /// Secrets go first, since one may hold a path.
    pub fn text(&self, text: &str) -> String {
        self.paths.apply(&self.redactor.scrub(text))
    }

    pub fn reply(&self, mut reply: Value) -> Value {
        match &mut reply {
            Value::Object(fields) => fields
                .iter_mut()
                .filter(|(name, value)| !(value.is_string() && OWN_FIELDS.contains(&name.as_str())))
                .for_each(|(name, value)| self.value(name, value)),
            other => self.value("", other),
        }
        reply
    }

    fn value(&self, name: &str, value: &mut Value) {
        match value {
            Value::String(text) if !text.is_empty() && names_credential(name) => *text = REDACTED.into(),
            Value::String(text) => *text = self.text(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.value(name, item)),
            Value::Object(fields) => fields.iter_mut().for_each(|(name, item)| self.value(name, item)),
            _ => {}
        }
    }
}

fn names_credential(name: &str) -> bool {
    let name: String = name.chars().filter(char::is_ascii_alphanumeric).map(|it| it.to_ascii_lowercase()).collect();
    CREDENTIAL_NAMES.iter().any(|ending| name.ends_with(ending))
}

/// Folders, longest first, each with what stands in for it.
#[derive(Clone)]
pub struct PathMasks(Vec<(String, String)>);

impl PathMasks {
    pub fn of_this_machine(root: &Path, repository: &Path) -> Self {
        let levels = root.strip_prefix(repository).map_or(0, |below| below.components().count());
        let program = std::env::current_exe().ok().and_then(|program| Some(program.parent()?.to_owned()));
        let named = [
            (Some(root.to_owned()), ".".to_owned()),
            (Some(repository.to_owned()), vec![".."; levels].join("/")),
            (paths::data_folder(), "<data>".into()),
            (paths::cache_folder(), "<cache>".into()),
            (Some(std::env::temp_dir()), "<tmp>".into()),
            (std::env::home_dir(), "~".into()),
            (program, "<bin>".into()),
        ];
        let system = SYSTEM_FOLDERS.iter().map(|folder| (PathBuf::from(folder), format!("<{}>", &folder[1..])));
        Self::new(named.into_iter().filter_map(|(folder, mask)| Some((folder?, mask))).chain(system))
    }

    /// Of two masks for one folder, the first wins.
    fn new(folders: impl IntoIterator<Item = (PathBuf, String)>) -> Self {
        let spellings = folders.into_iter().flat_map(|(folder, mask)| {
            let both = [folder.canonical().ok(), Some(folder.components().collect())].into_iter().flatten();
            both.filter(|it| it.is_absolute() && it.parent().is_some())
                .map(move |it| (it.display().to_string(), mask.clone()))
        });
        let mut masks: Vec<_> = spellings.collect();
        masks.sort_by_key(|(folder, _)| std::cmp::Reverse(folder.len()));
        Self(masks)
    }

    fn apply(&self, text: &str) -> String {
        let mut masked = String::with_capacity(text.len());
        let mut done = 0;
        for (at, first) in text.char_indices() {
            let may_start = first == '/' || cfg!(windows) && first.is_ascii_alphabetic();
            if at < done || !may_start || !can_precede_path(&text[..at]) {
                continue;
            }
            let Some((folder, mask)) = self.0.iter().find(|(folder, _)| lies_in(&text[at..], folder)) else { continue };
            masked.push_str(&text[done..at]);
            done = at + folder.len();
            let inner =
                text[done..].strip_prefix(std::path::is_separator).filter(|inner| inner.starts_with(is_name_part));
            if mask == "." && inner.is_some() && !masked.ends_with("/@fs") {
                done += 1;
            } else {
                masked.push_str(mask);
            }
        }
        masked + &text[done..]
    }
}

fn is_name_part(character: char) -> bool {
    character.is_alphanumeric() || "._-@+~%".contains(character)
}

/// Whether a path can start after this text: not inside a URL or another path, unless that addresses a file.
fn can_precede_path(before: &str) -> bool {
    let ends_colour = before
        .strip_suffix('m')
        .is_some_and(|rest| rest.trim_end_matches(|it: char| it.is_ascii_digit() || it == ';').ends_with("\u{1b}["));
    // A log line in JSON spells its line breaks with a letter.
    let is_lead_in = ["file://", "/@fs", "\\n", "\\t"].iter().any(|lead_in| before.ends_with(lead_in));
    ends_colour || is_lead_in || !before.ends_with(|it: char| it.is_alphanumeric() || "./_-~".contains(it))
}

fn lies_in(text: &str, folder: &str) -> bool {
    const LONGEST_NAME: usize = 255;
    let Some(rest) = text.strip_prefix(folder) else { return false };
    // A full stop may end the sentence.
    if rest.strip_prefix('.').unwrap_or(rest).starts_with(is_name_part) {
        return false;
    }
    if Path::new(folder).components().count() > 2 {
        return true;
    }
    // `/app/orders` and `/home/news` are as likely to be pages. The disk tells which.
    let inner = rest.strip_prefix(std::path::is_separator).unwrap_or_default();
    let name: String = inner.chars().take(LONGEST_NAME).take_while(|it| is_name_part(*it)).collect();
    let name = name.trim_end_matches('.');
    !name.is_empty() && (Path::new(folder) == std::env::temp_dir() || Path::new(folder).join(name).exists())
}

#[cfg(test)]
#[cfg(unix)]
mod tests {
    use serde_json::json;

    use super::*;

    fn masks() -> PathMasks {
        let folders = [("/home/ada/shop", "."), ("/home/ada/", "~"), ("/usr", "<usr>"), ("/", "<root>")];
        PathMasks::new(folders.map(|(folder, mask)| (folder.into(), mask.into())))
    }

    #[test]
    fn paths_are_masked_and_pages_are_not() {
        for (text, masked) in [
            ("/home/ada/shop/src/é.js:3 in /home/ada/shop.", "src/é.js:3 in .."),
            ("at (/home/ada/shop2/a) '/home/ada'", "at (~/shop2/a) '~'"),
            ("PATH=/usr/bin:/home/ada/bin", "PATH=<usr>/bin:~/bin"),
            ("file:///home/ada/x \u{1b}[31m/home/ada/shop/a", "file://~/x \u{1b}[31ma"),
        ] {
            assert_eq!(masks().apply(text), masked);
        }
        for page in ["GET /orders", "http://localhost:1/home/ada/shop", "/usr/ada-lovelace", "/home/adam", "a / b"] {
            assert_eq!(masks().apply(page), page);
        }
    }

    #[test]
    fn secrets_go_at_any_depth_and_our_own_ids_stay() {
        let redactor = Redactor::default();
        redactor.add(["202612"]);
        let scrubber = Scrubber::new(redactor, masks());
        let reply = json!({ "run_id": "run-202612", "rows": [{ "id": "202612", "api_key": "k" }] });
        let scrubbed = json!({ "run_id": "run-202612", "rows": [{ "id": REDACTED, "api_key": REDACTED }] });
        assert_eq!(scrubber.reply(reply), scrubbed);
    }
}
