//! The secrets that are known before a run begins.

mod values;

use std::fs;
use std::path::{Path, PathBuf};

use elenchos_base::env_file;
use elenchos_contract::{LoadOptions, TestFile, VariableSources, Variables};
use elenchos_evidence::Redactor;
use elenchos_project::Project;
use values::{certain_secrets, is_plainly_harmless};

/// Another carried file that is larger than this is data, and not settings.
const LARGEST_SETTINGS: usize = 64 * 1024;
const TEMPLATE_WORDS: [&str; 6] = ["example", "sample", "template", "dist", "defaults", "schema"];

/// It has no `Debug`, so that it cannot be printed by mistake.
#[derive(Clone, PartialEq, Eq)]
pub struct Secret {
    /// Of its variable, or its file.
    pub name: String,
    pub value: String,
    pub origin: Origin,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Origin {
    /// A test's variable that is declared secret.
    Variable,
    /// Elenchos's own, or one in the settings.
    Environment,
    /// Without `is_certain`, nothing marks the value as secret but that it stands in a `.env` file.
    File { path: PathBuf, is_certain: bool },
    /// A file such as `.env.example`, whose values should be made up.
    Template,
}

/// Masks [`secrets_of`] the project.
pub fn redactor_for<'a>(tests: impl IntoIterator<Item = &'a TestFile>, project: &Project) -> Redactor {
    let redactor = Redactor::default();
    redactor.add(secrets_of(tests, project).iter().map(|secret| &secret.value));
    redactor
}

/// The secret variables, and the secrets of the environment, the settings and the project's own `.env` files.
pub fn secrets_of<'a>(tests: impl IntoIterator<Item = &'a TestFile>, project: &Project) -> Vec<Secret> {
    let variables = tests.into_iter().flat_map(|test| &test.steps).flat_map(|step| &step.variables);
    let shared = variables_of(project, std::env::home_dir().as_deref());
    let declared = variables.chain(&shared).filter(|(_, variable)| variable.secret);
    let mut secrets: Vec<Secret> = declared.map(|(name, it)| secret(name, &it.value, Origin::Variable)).collect();
    secrets.dedup();

    let inherited =
        std::env::vars_os().filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
    for (name, value) in project.settings.environments().flat_map(Clone::clone).chain(inherited) {
        secrets.extend(certain_secrets(&name, &value).iter().map(|part| secret(&name, part, Origin::Environment)));
    }
    for folder in project.git_root.iter().filter(|top| **top != project.root).chain([&project.root]) {
        let files = fs::read_dir(folder).into_iter().flatten().flatten().map(|file| file.path());
        secrets.extend(files.filter(|path| env_file::is_env_file(path)).flat_map(|path| secrets_in(&path)));
    }
    secrets
}

/// Those of the project's folder for variables, and of that in `home`. A test reports a file that is broken.
pub(crate) fn variables_of(project: &Project, home: Option<&Path>) -> Variables {
    let mut options = LoadOptions::default();
    let _ = options.add_variables(&VariableSources {
        home,
        working_directory: Some(&project.root),
        file: None,
        json: None,
    });
    options.variables
}

/// Those of a file that is kept out of git. A folder has none.
pub fn secrets_in(path: &Path) -> Vec<Secret> {
    let file_name = path.file_name().unwrap_or_default().to_string_lossy();
    let is_template = file_name.split(['.', '-', '_']).any(|word| TEMPLATE_WORDS.contains(&word));
    let origin =
        |is_certain| if is_template { Origin::Template } else { Origin::File { path: path.to_owned(), is_certain } };
    let is_env = env_file::is_env_file(path);
    // These count only if their name or shape says so.
    let mut also_named = Vec::new();
    let pairs = if is_env {
        let text = env_file::read(path).unwrap_or_default();
        // A key that is commented out is often the live one.
        let comments = text.lines().filter_map(|line| line.trim_start().strip_prefix('#'));
        let commented = comments.flat_map(|line| env_file::entries(line.trim_start_matches('#')));
        also_named.extend(commented.map(|entry| (entry.name, entry.value)));
        let pairs: Vec<_> = env_file::entries(&text).into_iter().map(|entry| (entry.name, entry.value)).collect();
        let in_json = pairs.iter().filter(|(_, value)| value.starts_with('{'));
        also_named.extend(in_json.flat_map(|(name, json)| pairs_of_settings(name, json)));
        pairs
    } else {
        let bytes = elenchos_base::paths::read_up_to(LARGEST_SETTINGS, path).unwrap_or_default();
        pairs_of_settings(&file_name, &elenchos_base::text::decode(&bytes).unwrap_or_default())
    };
    let mut secrets = Vec::new();
    for (name, value) in pairs {
        let certain = certain_secrets(&name, &value);
        secrets.extend(certain.iter().map(|part| secret(&name, part, origin(true))));
        if is_env && !is_template && !certain.contains(&value) && !is_plainly_harmless(&name, &value) {
            secrets.push(secret(&name, &value, origin(false)));
        }
    }
    for (name, value) in also_named {
        secrets.extend(certain_secrets(&name, &value).iter().map(|part| secret(&name, part, origin(true))));
    }
    secrets
}

fn secret(name: &str, value: &str, origin: Origin) -> Secret {
    Secret { name: name.to_owned(), value: value.to_owned(), origin }
}

/// The `name: value` and `name = value` lines of JSON, YAML, TOML or INI. A key's file is one value, named by the file.
fn pairs_of_settings(file_name: &str, text: &str) -> Vec<(String, String)> {
    let text = text.trim();
    if text.contains("PRIVATE KEY-----\n") {
        return vec![(format!("{file_name}.key"), text.to_owned())];
    }
    let bare = |text: &str| text.trim().trim_matches(['{', '}', ',', ';', ' ']).trim_matches(['"', '\'']).to_owned();
    let pair = |line: &str| line.split_once([':', '=']).map(|(name, it)| (bare(name), bare(it).replace("\\n", "\n")));
    let pairs = text.lines().flat_map(|line| line.split("\",")).filter_map(pair);
    let whole = (!text.contains([' ', '\n', '{'])).then(|| (file_name.to_owned(), text.to_owned()));
    pairs.chain(whole).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn values_in(name: &str, content: impl AsRef<[u8]>) -> Vec<String> {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join(name), content).unwrap();
        secrets_in(&folder.path().join(name)).into_iter().map(|secret| secret.value).collect()
    }

    #[test]
    fn a_large_env_file_in_a_legacy_encoding_gives_its_secrets() {
        let content = [&vec![b'#'; 1 << 20][..], b" caf\xe9\r\nSHOP_TOKEN=abcdefgh\r\n"].concat();
        assert_eq!(values_in(".env", content), ["abcdefgh"]);
    }

    #[test]
    fn a_doubtful_value_is_secret_in_a_real_env_file_only() {
        let content = "MAIL=q7Zk2-pw91x\nMAIL_TOKEN=abcdefgh\nNODE_ENV=development";
        assert_eq!(values_in(".env.local", content), ["q7Zk2-pw91x", "abcdefgh"]);
        assert_eq!(values_in(".env.example", content), ["abcdefgh"]);
    }

    #[test]
    fn a_secret_in_a_comment_or_inside_json_counts() {
        let content = "# Set MODE=anything-you-like\n# STRIPE_SK=old-live-key\nLOGIN={\"client_secret\":\"inner-key\",\"id\":\"a\"}";
        assert_eq!(values_in(".env", content)[1..], ["old-live-key", "inner-key"]);
        assert_eq!(values_in(".env", "ADMIN_PIN=48291736"), ["48291736"]);
    }

    #[test]
    fn other_carried_files_give_what_is_named_as_secret() {
        assert_eq!(values_in("master.key", "0123456789abcdef\n"), ["0123456789abcdef"]);
        assert_eq!(values_in("local.json", r#"{"title": "A long title", "apiKey": "abcdefgh"}"#), ["abcdefgh"]);
        assert_eq!(values_in("database.yml", "development:\n  password: q7Zk2pw\n  database: shop_dev\n"), ["q7Zk2pw"]);
    }
}
