//! Credentials are read each time that they are needed. Only where they are is ever stored.

use std::collections::HashMap;
use std::path::PathBuf;

use elenchos_base::Code;
use elenchos_evidence::Redactor;
use serde::{Deserialize, Serialize};

use crate::stream::Stop;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CredentialSource {
    /// Git's own, or the AWS variables.
    #[default]
    Usual,
    Env(String),
    File(PathBuf),
}

pub struct Keys {
    pub id: String,
    pub secret: String,
    pub token: Option<String>,
}

fn missing(message: impl Into<String>) -> Stop {
    let hint = "pass --credential-env or --credential-file, or for S3 set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY";
    Stop::refusal(Code::CredentialsMissing, message, hint)
}

pub fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

impl CredentialSource {
    fn text(&self) -> Result<Option<String>, Stop> {
        Ok(Some(match self {
            Self::Usual => return Ok(None),
            // Not named, since people pass the secret itself by mistake.
            Self::Env(name) => variable(name).ok_or_else(|| missing("the variable of --credential-env is not set"))?,
            Self::File(path) => {
                let file = elenchos_base::text::read(path, "credential file");
                file.map_err(|problem| missing(problem.message))?.text.trim().to_owned()
            }
        }))
    }

    /// Reads the token for git over HTTPS, and has it masked.
    pub(super) fn token(&self, redactor: &Redactor) -> Result<Option<String>, Stop> {
        let token = self.text()?;
        redactor.add(&token);
        Ok(token)
    }

    pub(super) fn keys(&self, redactor: &Redactor) -> Result<Keys, Stop> {
        let usual = || {
            let (id, secret) = (variable("AWS_ACCESS_KEY_ID")?, variable("AWS_SECRET_ACCESS_KEY")?);
            Some(Keys { id, secret, token: variable("AWS_SESSION_TOKEN") })
        };
        let keys = match self.text()? {
            Some(text) => parse_keys(&text, &variable("AWS_PROFILE").unwrap_or_else(|| "default".into())),
            None => usual(),
        };
        // They become headers.
        let is_plain = |text: &String| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_graphic());
        let keys = keys.filter(|keys| [&keys.id, &keys.secret].into_iter().chain(&keys.token).all(is_plain));
        let keys = keys.ok_or_else(|| missing("there is no access key with its secret for S3"))?;
        redactor.add(keys.token.iter().chain([&keys.secret]));
        Ok(keys)
    }
}

/// Reads S3 keys from JSON, from `name = value` lines as in AWS's credentials file, or from `ID:SECRET[:TOKEN]`.
fn parse_keys(text: &str, profile: &str) -> Option<Keys> {
    let plain = |name: &str| name.trim().to_lowercase().replace("aws_", "").replace("export ", "").replace('_', "");
    let mut fields = HashMap::new();
    if let Ok(serde_json::Value::Object(object)) = serde_json::from_str(text) {
        fields.extend(object.iter().filter_map(|(name, value)| Some((plain(name), value.as_str()?.to_owned()))));
    } else {
        let mut is_wanted = true;
        for line in text.lines().map(str::trim) {
            if let Some(section) = line.strip_prefix('[') {
                is_wanted = section.trim_end_matches(']').trim() == profile;
            } else if let Some((name, value)) = line.split_once('=').filter(|_| is_wanted) {
                fields.insert(plain(name), value.trim().trim_matches(['"', '\'']).to_owned());
            }
        }
    }
    if let Some(id) = fields.remove("accesskeyid") {
        return Some(Keys { id, secret: fields.remove("secretaccesskey")?, token: fields.remove("sessiontoken") });
    }
    let mut parts = text.splitn(3, ':').map(str::to_owned);
    Some(Keys { id: parts.next()?, secret: parts.next()?, token: parts.next() })
}
