//! A model that answers in text: the seam, and any OpenAI-compatible endpoint behind it.

use std::time::Duration;

use async_trait::async_trait;
use elenchos_base::{Code, Problem};
use elenchos_host::http;
use serde_json::{Value, json};
use url::Url;

const LARGEST_REPLY: usize = 4 * 1024 * 1024;
const PAUSES: [Duration; 2] = [Duration::from_secs(1), Duration::from_secs(3)];
const LONGEST_PAUSE: Duration = Duration::from_secs(60);

/// A model that answers each prompt on its own. Dropping the future ends whatever it started.
#[async_trait]
pub trait Model: Send + Sync {
    /// A label for messages.
    fn name(&self) -> &str;

    async fn answer(&self, prompt: &str) -> Result<String, Problem>;
}

pub struct Endpoint {
    url: Url,
    name: String,
    key: Option<String>,
    timeout: Duration,
}

impl Endpoint {
    /// `base` is a server's root, its `/v1`, or the whole address. The key is read from the variable `key_env`.
    pub fn new(base: &Url, name: &str, key_env: Option<&str>, timeout: Duration) -> Result<Self, Problem> {
        let key = key_env.map(|variable| {
            std::env::var(variable).ok().filter(|key| !key.trim().is_empty()).ok_or_else(|| {
                let message = format!("the variable {variable}, which `model.keyEnv` names, is not set");
                Problem::new(Code::ModelAuthFailed, message, "set it to the endpoint's key, or remove `model.keyEnv`")
            })
        });
        let mut url = base.clone();
        url.set_path(&match base.path().trim_end_matches('/') {
            "" => "/v1/chat/completions".to_owned(),
            whole if whole.ends_with("/chat/completions") => whole.to_owned(),
            prefix => format!("{prefix}/chat/completions"),
        });
        Ok(Self { url, name: name.to_owned(), key: key.transpose()?, timeout })
    }

    async fn exchange(&self, prompt: &str) -> reqwest::Result<Reply> {
        let body = json!({ "model": self.name, "messages": [{ "role": "user", "content": prompt }], "stream": false });
        let request = http::client(&self.url)?.post(self.url.clone()).timeout(self.timeout);
        let request = self.key.iter().fold(request, |request, key| request.bearer_auth(key.trim()));
        let response = request.header("content-type", "application/json").body(body.to_string()).send().await?;
        let status = response.status().as_u16();
        let retry_after = response.headers().get("retry-after").and_then(|it| it.to_str().ok()?.trim().parse().ok());
        let bytes = http::body_up_to(LARGEST_REPLY, response).await?.unwrap_or_default();
        let body = serde_json::from_slice(&bytes).unwrap_or_default();
        Ok(Reply { status, retry_after: retry_after.map(Duration::from_secs), body })
    }

    /// Asks again while the server says that it is busy, unless it asks for a long wait.
    async fn exchange_patiently(&self, prompt: &str) -> reqwest::Result<Reply> {
        let mut reply = self.exchange(prompt).await?;
        for usual in PAUSES {
            let pause = reply.retry_after.unwrap_or(usual);
            if !matches!(reply.status, 429 | 503) || pause > LONGEST_PAUSE {
                break;
            }
            tokio::time::sleep(pause).await;
            reply = self.exchange(prompt).await?;
        }
        Ok(reply)
    }
}

struct Reply {
    status: u16,
    retry_after: Option<Duration>,
    body: Value,
}

#[async_trait]
impl Model for Endpoint {
    fn name(&self) -> &str {
        &self.name
    }

    async fn answer(&self, prompt: &str) -> Result<String, Problem> {
        let place = self.url.origin().ascii_serialization();
        let exchanged = self.exchange_patiently(prompt).await;
        let Reply { status, body: reply, .. } = exchanged.map_err(|error| match error.is_timeout() {
            true => Problem::new(
                Code::ModelTimedOut,
                format!("{place} did not answer within {} s", self.timeout.as_secs()),
                "raise `verification.authoringTimeoutMs`",
            ),
            false => Problem::new(
                Code::ModelFailed,
                format!("{place} cannot be reached: {}", http::root_cause(&error.without_url())),
                "start the server, or correct `model.url`",
            ),
        })?;
        if reply["choices"][0]["finish_reason"] == "length" {
            let message = format!("the answer of {place} was cut off at the model's limit of tokens");
            return Err(Problem::new(
                Code::ModelFailed,
                message,
                "raise that limit on the server, or use another model",
            ));
        }
        let content = &reply["choices"][0]["message"]["content"];
        let parts = content.as_array().map(|parts| parts.iter().filter_map(|part| part["text"].as_str()).collect());
        if let (200..300, Some(text)) = (status, content.as_str().map(str::to_owned).or(parts)) {
            return Ok(text);
        }
        let (code, hint) = match status {
            401 | 403 => (Code::ModelAuthFailed, "set `model.keyEnv` to the name of a variable that holds a valid key"),
            429 => (Code::ModelRateLimited, "wait, then try again"),
            _ => {
                (Code::ModelFailed, "check that `model.url` is an OpenAI-compatible endpoint that serves `model.name`")
            }
        };
        // Gemini sends its error in a list.
        let error = &reply.get(0).unwrap_or(&reply)["error"];
        let said = error["message"].as_str().or(error.as_str()).unwrap_or("no completion");
        let said = self.key.as_ref().map_or_else(|| said.to_owned(), |key| said.replace(key.trim(), "[REDACTED]"));
        Err(Problem::new(code, format!("{place} answered {status}: {said}"), hint))
    }
}
