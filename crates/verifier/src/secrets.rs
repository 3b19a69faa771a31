//! The secrets that are known before a run begins.

use std::fs;
use std::path::Path;

use elenchos_contract::{TestFile, env_file};
use elenchos_evidence::Redactor;
use elenchos_project::Project;

/// Anywhere in a name, these make its value a secret.
const SECRET_WORDS: &[&str] =
    &["SECRET", "TOKEN", "PASSWORD", "PASSWD", "PASSPHRASE", "CREDENTIAL", "CREDENTIALS", "APIKEY"];
/// These do only at its end.
const SECRET_ENDINGS: &[&str] = &["KEY", "PASS", "PWD", "AUTH", "DSN", "SALT", "PAT", "WEBHOOK"];
/// A name that ends so says something about a secret, and is none.
const HARMLESS_ENDINGS: &[&str] =
    &["URL", "URI", "FILE", "PATH", "DIR", "NAME", "HEADER", "TYPE", "TTL", "ENDPOINT", "LENGTH"];

/// Knows the tests' secret variables, and the secret-looking values of the environment, the settings and `.env` files.
pub fn redactor_for<'a>(tests: impl IntoIterator<Item = &'a TestFile>, project: &Project) -> Redactor {
    let redactor = Redactor::default();
    let variables = tests.into_iter().flat_map(|test| &test.steps).flat_map(|step| &step.variables);
    redactor.add(variables.filter(|(_, variable)| variable.secret).map(|(_, variable)| &variable.value));

    let inherited =
        std::env::vars_os().filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
    add_pairs(&redactor, project.settings.environments().flat_map(Clone::clone).chain(inherited));
    for folder in project.git_root.iter().chain([&project.root]) {
        let files = fs::read_dir(folder).into_iter().flatten().flatten();
        files.for_each(|file| add_env_file(&redactor, &file.path()));
    }
    redactor
}

/// Learns the secret-looking values of a `.env*` file, whatever its size or encoding: the application will read it too.
/// Any other path is passed over.
pub fn add_env_file(redactor: &Redactor, path: &Path) {
    if let Some(text) = env_file::is_env_file(path).then(|| env_file::read(path)).flatten() {
        add_pairs(redactor, env_file::entries(&text).into_iter().map(|entry| (entry.name, entry.value)));
    }
}

fn add_pairs(redactor: &Redactor, pairs: impl IntoIterator<Item = (String, String)>) {
    redactor.add(pairs.into_iter().filter_map(|(name, value)| secret_in(&name, &value).map(str::to_owned)));
}

/// The value if its name looks secret, else the password of a URL. A short value is more likely a switch, and masking it
/// would mangle ordinary text.
fn secret_in<'a>(name: &str, value: &'a str) -> Option<&'a str> {
    let spaced: String = name
        .chars()
        .zip(" ".chars().chain(name.chars()))
        .flat_map(|(character, previous)| {
            [(character.is_uppercase() && previous.is_lowercase()).then_some('_'), Some(character.to_ascii_uppercase())]
        })
        .flatten()
        .collect();
    let words: Vec<&str> = spaced.split(['_', '-', '.']).collect();
    let last = words.last().copied().unwrap_or_default();
    let is_password = words.iter().any(|word| word.ends_with("PASSWORD"));
    let is_named_so = is_password
        || words.iter().any(|word| SECRET_WORDS.contains(word))
        || (SECRET_ENDINGS.contains(&last) && name != "PWD");
    let is_long_enough = value.len() >= if is_password { 6 } else { 8 };
    if is_named_so && is_long_enough && !HARMLESS_ENDINGS.contains(&last) {
        return Some(value);
    }
    let (credentials, _) = value.split_once("://")?.1.split('/').next()?.rsplit_once('@')?;
    // A database's name or user often doubles as its password in development.
    credentials
        .split_once(':')
        .filter(|(user, password)| password.len() >= 6 && user != password)
        .map(|(_, password)| password)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_or_a_url_gives_a_secret_away() {
        for name in
            ["STRIPE_API_KEY", "db_password", "SECRET_KEY_BASE", "PGPASSWORD", "authToken", "TOKEN_GITHUB", "MYSQL_PWD"]
        {
            assert_eq!(secret_in(name, "abcdefgh"), Some("abcdefgh"), "{name}");
        }
        for name in ["KEYBOARD", "TOKEN_URL", "PWD", "OLDPWD", "SSH_AUTH_SOCK", "PASSWORD_FILE"] {
            assert_eq!(secret_in(name, "abcdefgh"), None, "{name}");
        }
        assert_eq!(secret_in("USE_TOKEN", "true"), None);
        assert_eq!(secret_in("DATABASE_URL", "postgres://shop:s3cr@t!@localhost/shop"), Some("s3cr@t!"));
    }

    #[test]
    fn a_large_env_file_in_a_legacy_encoding_gives_its_secrets() {
        let (folder, redactor) = (tempfile::tempdir().unwrap(), Redactor::default());
        let path = folder.path().join(".env");
        fs::write(&path, [&vec![b'#'; 1 << 20][..], b" caf\xe9\r\nSHOP_TOKEN=abcdefgh\r\n"].concat()).unwrap();
        add_env_file(&redactor, &path);
        assert_eq!(redactor.scrub("is abcdefgh"), "is [REDACTED]");
    }
}
