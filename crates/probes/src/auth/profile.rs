//! Reads `http-auth.json`. No complaint quotes a value, since any of them may be a secret in the wrong place.

use std::path::Path;
use std::time::Duration;

use elenchos_base::{Code, Place, Problem, text};
use elenchos_host::UrlPrefix;
use reqwest::header::HeaderName;
use serde_json::{Map, Value};
use url::Url;

use super::credential::fits_a_header;
use super::{FILE_NAME, SHAPE};

const KEYS: [&str; 5] = ["header", "secret", "secret_command", "ttl_seconds", "endpoint"];

pub struct Profile {
    pub header: HeaderName,
    pub source: Source,
    pub endpoint: UrlPrefix,
}

pub enum Source {
    Secret(String),
    Command { words: Vec<String>, ttl: Duration },
}

/// Each profile as it is written, so that a mistake in one does not stop the others.
pub fn read_all(path: Option<&Path>) -> Result<Map<String, Value>, Problem> {
    let text = match path.map(|path| text::read(path, &format!("file {FILE_NAME}"))) {
        Some(Ok(file)) if !file.text.trim().is_empty() => file.text,
        Some(Err(problem)) if problem.code != Code::FileNotFound => return Err(problem.at(Place::file(FILE_NAME))),
        _ => return Ok(Map::new()),
    };
    match serde_json::from_str(&text) {
        Ok(Value::Object(all)) => Ok(all),
        Ok(_) => Err(invalid(format!("{FILE_NAME} must hold an object"))),
        Err(error) => {
            let place = Place { line: error.line(), column: error.column(), ..Place::file(FILE_NAME) };
            Err(invalid(format!("{FILE_NAME} is not valid JSON at line {}", place.line)).at(place))
        }
    }
}

fn invalid(message: String) -> Problem {
    Problem::new(Code::AuthInvalid, message, format!("write it as {SHAPE}")).at(Place::file(FILE_NAME))
}

impl Profile {
    pub fn parse(name: &str, written: &Value) -> Result<Self, Problem> {
        Self::from_fields(written).map_err(|why| invalid(format!("the profile \"{name}\" in {FILE_NAME} {why}")))
    }

    fn from_fields(written: &Value) -> Result<Self, String> {
        let fields = written.as_object().ok_or("must be an object")?;
        if let Some(unknown) = fields.keys().find(|key| !KEYS.contains(&key.as_str())) {
            return Err(match KEYS.iter().find(|key| strsim::osa_distance(key, unknown) <= 2) {
                Some(key) => format!("has the key `{unknown}`; did you mean `{key}`?"),
                None => format!("has a key that is none of {}", KEYS.join(", ")),
            });
        }
        let header = written["header"].as_str().and_then(|name| name.trim().parse().ok());
        let header = header.ok_or("needs a `header` that is a header's name, such as Authorization")?;
        let endpoint = written["endpoint"].as_str().and_then(|url| Url::parse(url).ok());
        let endpoint = endpoint.ok_or("needs an `endpoint` that is a whole URL")?;
        let endpoint = UrlPrefix::new(endpoint).map_err(|why| format!("has an `endpoint` that {why}"))?;
        let ttl = match &written["ttl_seconds"] {
            Value::Null => Some(Duration::ZERO),
            seconds => seconds.as_f64().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()),
        };
        let ttl = ttl.ok_or("has a `ttl_seconds` that is not a number of 0 or more")?;
        let source = match (&written["secret"], &written["secret_command"]) {
            (Value::Null, Value::Null) => return Err("needs a `secret` or a `secret_command`".to_owned()),
            (secret, Value::Null) => {
                let secret = secret.as_str().map(str::trim).filter(|secret| fits_a_header(secret));
                Source::Secret(secret.ok_or("has a `secret` that is not one line of plain ASCII text")?.to_owned())
            }
            (Value::Null, command) => Source::Command { words: words_of(command)?, ttl },
            _ => return Err("has both a `secret` and a `secret_command`".to_owned()),
        };
        Ok(Self { header, source, endpoint })
    }
}

fn words_of(command: &Value) -> Result<Vec<String>, &'static str> {
    let words = match command {
        // Backslashes are Windows's separators, not escapes.
        Value::String(line) if cfg!(windows) => shlex::split(&line.replace('\\', r"\\")),
        Value::String(line) => shlex::split(line),
        list => serde_json::from_value(list.clone()).ok(),
    };
    let words = words.filter(|words| !words.is_empty());
    let words = words.ok_or("has a `secret_command` that is neither a command line nor a list of words")?;
    if command.is_string() && words.iter().any(|word| matches!(word.as_str(), "|" | "||" | "&&" | ";" | ">" | "<")) {
        return Err(r#"has a `secret_command` that needs a shell; write it as ["sh", "-c", "…"]"#);
    }
    Ok(words)
}
