//! The keys of the frontmatter and of a step's fence.

use std::collections::BTreeSet;
use std::path::Path;
use std::str::FromStr;
use std::time::Duration;

use elenchos_base::{Code, Problem, text};

use super::Definitions;
use super::yaml::{Node, Value};
use crate::{HttpCredentials, TestSettings, TestTarget, Variable, Viewport};

#[rustfmt::skip]
const FILE_KEYS: &[&str] = &[
    "url", "tags", "headless", "viewport", "device", "colorScheme", "timezone", "locale", "permissions", "httpCredentials", "target",
    "cdp_endpoint", "allowErrors",
];
const SHARED_KEYS: &[&str] = &["wait", "timeout", "variables"];
#[rustfmt::skip]
const KANE_FILE_KEYS: &[&str] = &[
    "mode", "chrome_profile", "app", "no_reset", "ws_endpoint", "on_lock_conflict", "name", "device_name", "os_version",
];
const KANE_SHARED_KEYS: &[&str] =
    &["max_steps", "assurance", "local_context", "global_context", "session_context", "code_export", "code_language"];
const CREDENTIAL_KEYS: &[&str] = &["username", "password", "access_key", "accesskey", "api_key", "token", "auth"];
const LONGEST_SECONDS: f64 = 86_400.0;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Level {
    File,
    Step,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Keys {
    pub settings: TestSettings,
    pub optional: bool,
    pub wait: Option<Duration>,
    pub timeout: Option<Duration>,
    pub definitions: Definitions,
    /// Every key that was given, in order.
    pub given: Vec<String>,
    /// The keys that only Kane acts on.
    pub unused: Vec<String>,
}

impl Keys {
    pub(super) fn read(root: &Node, level: Level, file: &Path, problems: &mut Vec<Problem>) -> Self {
        let mut keys = Self::default();
        let entries = entries(root, "these settings", file).unwrap_or_else(|problem| {
            problems.push(problem);
            Vec::new()
        });
        for entry in entries {
            keys.given.push(entry.key.to_owned());
            if let Err(problem) = entry.check_key(level).and_then(|()| keys.set(&entry, problems)) {
                problems.push(problem);
            }
        }
        keys
    }

    fn set(&mut self, entry: &Entry, problems: &mut Vec<Problem>) -> Result<(), Problem> {
        match entry.key {
            "tags" => self.settings.tags = entry.tags()?,
            "optional" => self.optional = entry.flag()?,
            _ if matches!(entry.value.value, Value::Null) => {}
            "url" => self.settings.url = Some(entry.text()?.trim().to_owned()),
            "cdp_endpoint" => self.settings.cdp_endpoint = Some(entry.text()?.trim().to_owned()),
            "allowErrors" => self.settings.allowed_errors = entry.texts()?,
            "headless" => self.settings.headless = Some(entry.flag()?),
            "viewport" => self.settings.viewport = Some(entry.viewport()?),
            "device" => {
                self.settings.browser.device =
                    Some(entry.text()?.parse().map_err(|_| entry.must_be("phone, tablet or desktop"))?);
            }
            "colorScheme" => {
                self.settings.browser.color_scheme =
                    Some(entry.text()?.parse().map_err(|_| entry.must_be("dark or light"))?);
            }
            "timezone" => self.settings.browser.timezone = Some(entry.parsed(entry.text()?)?),
            "locale" => self.settings.browser.locale = Some(entry.parsed(entry.text()?)?),
            "permissions" => {
                let names = entry.texts()?.join(",");
                let names = names.split(',').map(str::trim).filter(|name| !name.is_empty());
                self.settings.browser.permissions = Some(names.map(|it| entry.parsed(it)).collect::<Result<_, _>>()?);
            }
            "httpCredentials" => self.settings.browser.http_credentials = Some(entry.credentials()?),
            "wait" => self.wait = Some(entry.seconds()?),
            "timeout" => self.timeout = Some(entry.seconds()?).filter(|limit| !limit.is_zero()),
            "variables" => {
                let variables = entries(entry.value, "`variables`", entry.file)?;
                problems.extend(variables.iter().filter_map(|variable| variable.define(&mut self.definitions).err()));
            }
            "target" => match entry.text()? {
                "chrome" | "cdp" => {}
                "desktop" => self.settings.target = TestTarget::Desktop,
                "ws" => self.unused.push(entry.key.to_owned()),
                mobile @ ("emulator" | "simulator") => {
                    let message = format!("a test with `target: {mobile}` needs Kane");
                    let hint = "install Kane and set `verification.verifier` to \"kane\", or remove `target`";
                    self.settings.target = TestTarget::Mobile(
                        Problem::new(Code::NeedsKane, message, hint).at(entry.value.place(entry.file)).into(),
                    );
                }
                _ => return Err(entry.must_be("chrome, desktop, cdp, ws, emulator or simulator")),
            },
            // It names the designed test that the file is.
            "assurance" => {}
            unused => self.unused.push(unused.to_owned()),
        }
        Ok(())
    }
}

struct Entry<'a> {
    key: &'a str,
    key_node: &'a Node,
    value: &'a Node,
    file: &'a Path,
}

fn entries<'a>(map: &'a Node, what: &str, file: &'a Path) -> Result<Vec<Entry<'a>>, Problem> {
    let not_a_map = |node: &Node| {
        let message = format!("{what} must be `key: value` lines");
        Problem::new(Code::TestInvalid, message, "put a colon and a space after each key").at(node.place(file))
    };
    let pairs = match &map.value {
        Value::Null => return Ok(Vec::new()),
        Value::Map(pairs) => pairs,
        _ => return Err(not_a_map(map)),
    };
    let mut seen = BTreeSet::new();
    let mut entries = Vec::new();
    for (key_node, value) in pairs {
        let entry = Entry { key: key_node.text().ok_or_else(|| not_a_map(key_node))?, key_node, value, file };
        if !seen.insert(entry.key) {
            return Err(entry.problem(format!("`{}` is given twice", entry.key), "keep one of the two"));
        }
        entries.push(entry);
    }
    Ok(entries)
}

impl Entry<'_> {
    fn problem(&self, message: String, hint: impl Into<String>) -> Problem {
        Problem::new(Code::TestInvalid, message, hint).at(self.key_node.place(self.file))
    }

    fn must_be(&self, expected: &str) -> Problem {
        self.problem(format!("`{}` must be {expected}", self.key), format!("write {expected} after the colon"))
    }

    fn check_key(&self, level: Level) -> Result<(), Problem> {
        let key = self.key;
        let (ours, kanes) = match level {
            Level::File => ([FILE_KEYS, SHARED_KEYS].concat(), [KANE_FILE_KEYS, KANE_SHARED_KEYS].concat()),
            Level::Step => ([&["optional"], SHARED_KEYS].concat(), KANE_SHARED_KEYS.to_vec()),
        };
        if ours.contains(&key) || kanes.contains(&key) {
            Ok(())
        } else if CREDENTIAL_KEYS.contains(&&*key.to_lowercase()) {
            let hint = "define it under `variables:` with `secret: true`, or pass it from outside the file";
            Err(self.problem(format!("`{key}` is a credential, not a setting of a test"), hint))
        } else if FILE_KEYS.contains(&key) || KANE_FILE_KEYS.contains(&key) {
            Err(self.problem(format!("`{key}` cannot be set for one step"), "move it to the frontmatter"))
        } else if key == "optional" {
            Err(self
                .problem("a whole file cannot be `optional`".into(), "move it to a yaml fence under a step's heading"))
        } else {
            let known = if text::nearest(key, kanes.iter().copied()).is_some() { [ours, kanes].concat() } else { ours };
            Err(self.problem(format!("unknown key `{key}`"), text::unknown_key_hint(key, &known)))
        }
    }

    fn text(&self) -> Result<&str, Problem> {
        self.value.text().ok_or_else(|| self.must_be("one piece of text"))
    }

    fn texts(&self) -> Result<Vec<String>, Problem> {
        let items = match &self.value.value {
            Value::List(items) => items.iter().collect(),
            _ => vec![self.value],
        };
        let text = |item: &Node| Some(item.text()?.trim().to_owned()).filter(|text| !text.is_empty());
        items.into_iter().map(text).collect::<Option<_>>().ok_or_else(|| self.must_be("a text, or a list of texts"))
    }

    fn parsed<T: FromStr<Err = String>>(&self, text: &str) -> Result<T, Problem> {
        text.parse().map_err(|expected: String| self.must_be(&expected))
    }

    fn credentials(&self) -> Result<HttpCredentials, Problem> {
        let malformed =
            || self.must_be(r#"a `username` and a `password`, as in {username: kim, password: "{{password}}"}"#);
        let given = entries(self.value, "`httpCredentials`", self.file).map_err(|_| malformed())?;
        let part = |key| Some(given.iter().find(|it| it.key == key)?.value.text()?.to_owned());
        let parts = part("username").zip(part("password")).filter(|_| given.len() == 2);
        parts.map(|(username, password)| HttpCredentials { username, password }).ok_or_else(malformed)
    }

    fn flag(&self) -> Result<bool, Problem> {
        self.value.text().and_then(|text| text.to_lowercase().parse().ok()).ok_or_else(|| self.must_be("true or false"))
    }

    fn seconds(&self) -> Result<Duration, Problem> {
        let number = self.value.text().and_then(|text| text.trim_end_matches('s').trim().parse::<f64>().ok());
        let seconds = number.filter(|seconds| (0.0..=LONGEST_SECONDS).contains(seconds));
        seconds.map(Duration::from_secs_f64).ok_or_else(|| self.must_be("a number of seconds, at most 86400"))
    }

    fn tags(&self) -> Result<Vec<String>, Problem> {
        let written: Vec<&str> = match &self.value.value {
            Value::Text(text) => text.split(',').collect(),
            Value::List(items) => items.iter().map(|item| item.text().unwrap_or_default()).collect(),
            _ => Vec::new(),
        };
        if written.is_empty() || written.iter().any(|tag| tag.trim().is_empty()) {
            return Err(self.must_be("a list of tags with none empty, such as [smoke, cart]"));
        }
        let mut seen = BTreeSet::new();
        Ok(written.iter().map(|tag| tag.trim().to_lowercase()).filter(|tag| seen.insert(tag.clone())).collect())
    }

    fn viewport(&self) -> Result<Viewport, Problem> {
        let sides = match &self.value.value {
            Value::Text(text) => text.split_once(['x', 'X', '×']),
            Value::Map(pairs) if pairs.len() == 2 => {
                let side = |name| pairs.iter().find(|(key, _)| key.text() == Some(name))?.1.text();
                side("width").zip(side("height"))
            }
            _ => None,
        };
        let viewport = sides.and_then(|(width, height)| Viewport::of(width, height));
        viewport.ok_or_else(|| self.must_be("a width and a height from 100 to 10000, such as 1280x720"))
    }

    fn define(&self, definitions: &mut Definitions) -> Result<(), Problem> {
        let malformed = || {
            let hint = "write `name: text`, or `name: {value: text, secret: true}`";
            self.problem(format!("the variable `{}` has no value", self.key), hint)
        };
        let (mut value, mut secret, mut syntax) = (self.value.text().map(str::to_owned), false, None);
        if let Value::Map(_) = self.value.value {
            for field in entries(self.value, "a variable", self.file)? {
                match field.key {
                    "value" => value = field.value.text().map(str::to_owned),
                    "secret" => secret = field.flag()?,
                    "syntax" => syntax = Some(field.text()?.to_owned()),
                    key => {
                        let hint = text::unknown_key_hint(key, &["value", "secret", "syntax"]);
                        return Err(field.problem(format!("unknown key `{key}` in a variable"), hint));
                    }
                }
            }
        }
        definitions.define(self.key, Variable { value: value.ok_or_else(malformed)?, secret }, syntax);
        Ok(())
    }
}
