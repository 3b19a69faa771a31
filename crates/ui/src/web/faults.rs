//! The requests that a test has said to fail, hold, delay or answer, and what becomes of each.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use elenchos_contract::sentence::{Requests, Treatment};
use tokio::runtime::Handle;

use super::devtools::Connection;
use super::devtools::commands::{ContinueRequest, FailRequest, FulfillRequest};
use super::devtools::types::{Header, Request};
use super::network::{Network, Stage};

#[derive(Default)]
pub struct Faults {
    /// The latest one that fits a request decides.
    rules: Vec<Rule>,
    held: Vec<(Requests, Paused)>,
    /// Of the rules that were replaced before they met a request.
    replaced_unused: Vec<Requests>,
}

struct Rule {
    requests: Requests,
    treatment: Treatment,
    runtime: Handle,
    is_used: bool,
}

impl Rule {
    fn is_unused(&self) -> bool {
        !self.is_used && self.treatment != Treatment::Pass
    }
}

/// A request that waits for our word.
#[derive(Clone)]
pub struct Paused {
    pub session: String,
    pub request_id: String,
    /// What the network's events call it.
    pub network_id: String,
}

impl Faults {
    pub fn is_empty(&self) -> bool {
        self.rules.is_empty()
    }

    pub fn has_delay(&self) -> bool {
        self.rules.iter().any(|rule| matches!(rule.treatment, Treatment::Delay(_)))
    }

    /// The requests of the rules that have met none.
    pub fn unused(&self) -> impl Iterator<Item = &Requests> {
        self.replaced_unused.iter().chain(self.rules.iter().filter(|rule| rule.is_unused()).map(|rule| &rule.requests))
    }

    pub fn add(&mut self, requests: Requests, treatment: Treatment) {
        let replaced = self.rules.extract_if(.., |rule| rule.requests == requests);
        self.replaced_unused.extend(replaced.filter(Rule::is_unused).map(|rule| rule.requests));
        self.rules.push(Rule { requests, treatment, runtime: Handle::current(), is_used: false });
    }

    pub fn holds(&self, requests: &Requests) -> bool {
        self.held.iter().any(|(rule, _)| rule == requests)
    }

    pub fn is_holding(&self, requests: &Requests) -> bool {
        self.holds(requests) || self.rules.iter().any(|it| it.requests == *requests && it.treatment == Treatment::Hold)
    }

    /// What was held is treated as if it were asked now.
    pub fn release(&mut self, connection: &Connection, network: &mut Network, requests: &Requests) {
        self.rules.retain(|rule| rule.requests != *requests || rule.treatment != Treatment::Hold);
        let later = self.rules.iter_mut().rfind(|rule| rule.requests == *requests);
        let later = later.map(|rule| (rule.is_used = true, &rule.treatment).1);
        for (_, paused) in self.held.extract_if(.., |(rule, _)| rule == requests) {
            network.stage(&paused.network_id, Stage::Released);
            reply(connection, network, paused, later.unwrap_or(&Treatment::Pass), "");
        }
    }

    pub fn treat(&mut self, connection: &Arc<Connection>, network: &mut Network, paused: Paused, request: &Request) {
        let header = |name: &str| {
            request.headers.iter().find(|(own, _)| own.eq_ignore_ascii_case(name)).map(|(_, it)| it.as_str())
        };
        let asked_for = header("Access-Control-Request-Method").filter(|_| request.method == "OPTIONS");
        let rule = self
            .rules
            .iter_mut()
            .rfind(|rule| rule.requests.include(asked_for.unwrap_or(&request.method), &request.url));
        let origin = header("Origin").unwrap_or_default();
        let Some(rule) = rule else { return reply(connection, network, paused, &Treatment::Pass, origin) };
        rule.is_used |= asked_for.is_none();
        match (&rule.treatment, asked_for) {
            // The server that would allow the request need not be there.
            (Treatment::Reply { .. } | Treatment::Break, Some(method)) => {
                let allowed = [
                    ("Access-Control-Allow-Methods", method),
                    ("Access-Control-Allow-Headers", header("Access-Control-Request-Headers").unwrap_or("*")),
                ];
                fulfil(connection, paused, 204, "", origin, &allowed);
            }
            (_, Some(_)) => reply(connection, network, paused, &Treatment::Pass, origin),
            (Treatment::Hold, None) => {
                network.stage(&paused.network_id, Stage::Held);
                self.held.push((rule.requests.clone(), paused));
            }
            (Treatment::Delay(span), None) => {
                network.stage(&paused.network_id, Stage::Delayed(*span));
                let (connection, span) = (Arc::clone(connection), *span);
                rule.runtime.spawn(async move {
                    tokio::time::sleep(span).await;
                    connection.tell(&paused.session, ContinueRequest { request_id: paused.request_id });
                });
            }
            (treatment, None) => reply(connection, network, paused, treatment, origin),
        }
    }
}

fn reply(connection: &Connection, network: &mut Network, paused: Paused, treatment: &Treatment, origin: &str) {
    match treatment {
        Treatment::Reply { status, body } => {
            network.stage(&paused.network_id, Stage::MadeUp);
            let body = body.as_deref().unwrap_or("{}");
            let is_json = serde_json::from_str::<serde::de::IgnoredAny>(body).is_ok();
            let kind = if is_json { "application/json" } else { "text/plain; charset=utf-8" };
            fulfil(connection, paused, *status, body, origin, &[("Content-Type", kind), ("Cache-Control", "no-store")]);
        }
        Treatment::Break => {
            network.stage(&paused.network_id, Stage::MadeUp);
            connection
                .tell(&paused.session, FailRequest { request_id: paused.request_id, error_reason: "ConnectionFailed" });
        }
        Treatment::Pass | Treatment::Hold | Treatment::Delay(_) => {
            connection.tell(&paused.session, ContinueRequest { request_id: paused.request_id });
        }
    }
}

fn fulfil(
    connection: &Connection,
    paused: Paused,
    response_code: u16,
    body: &str,
    origin: &str,
    headers: &[(&str, &str)],
) {
    let sharing = [
        ("Access-Control-Allow-Origin", if origin.is_empty() { "*" } else { origin }),
        ("Access-Control-Allow-Credentials", "true"),
    ];
    let header = |(name, value): &(&str, &str)| Header { name: (*name).into(), value: (*value).into() };
    let (request_id, response_headers) = (paused.request_id, headers.iter().chain(&sharing).map(header).collect());
    connection.tell(
        &paused.session,
        FulfillRequest { request_id, response_code, response_headers, body: BASE64_STANDARD.encode(body) },
    );
}
