//! Endpoints, auth profiles and HTTP together, against servers on loopback.

#![cfg(test)]

use std::net::IpAddr;
use std::sync::{Arc, Mutex};

use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::IntoResponse;
use elenchos_base::{Code, Problem};
use elenchos_contract::sentence::HttpCall;
use elenchos_evidence::{Outcome, Redactor};
use elenchos_host::Launcher;
use elenchos_probes::auth::{Credential, Profiles};
use elenchos_probes::http;
use elenchos_probes::scope::{Endpoints, Resolver, Route};
use serde_json::{Value, json};
use url::Url;

async fn get(url: &Url, route: Option<&Route>, credential: Option<&Credential>) -> Result<Value, Outcome> {
    http::call(
        &HttpCall { method: "GET".into(), ..HttpCall::default() },
        url,
        &http::Cookies::default(),
        route,
        credential,
    )
    .await
}

const TOKEN: &str = "zq7/Kx+w9";

/// Answers every name with the same addresses.
struct Names(Mutex<Vec<IpAddr>>);

impl Names {
    fn at(addresses: &[&str]) -> Arc<Self> {
        let names = Arc::new(Self(Mutex::default()));
        names.move_to(addresses);
        names
    }

    fn move_to(&self, addresses: &[&str]) {
        *self.0.lock().unwrap() = addresses.iter().map(|address| address.parse().unwrap()).collect();
    }
}

#[async_trait::async_trait]
impl Resolver for Names {
    async fn resolve(&self, _: &str) -> std::io::Result<Vec<IpAddr>> {
        Ok(self.0.lock().unwrap().clone())
    }
}

fn url(text: &str) -> Url {
    text.parse().unwrap()
}

async fn grant(declared: &str, names: &Arc<Names>, allow_repin: bool) -> Result<Endpoints, Problem> {
    let allowed = ["Shop.test", "one.test:8443", "*.wild.test"].map(String::from);
    Endpoints::grant(&[declared.to_owned()], &allowed, names.clone(), allow_repin).await
}

/// Says its `Authorization` header back, after as many dots as the query says.
async fn serve() -> u16 {
    let answer = async |uri: Uri, headers: HeaderMap| {
        let sent = headers.get("authorization").map_or("nothing", |value| value.to_str().unwrap()).to_owned();
        let token = sent.trim_start_matches("Bearer ").to_owned();
        let body = match uri.path() {
            "/away" => return (StatusCode::FOUND, [("location", "/echo")]).into_response(),
            "/escaped" => {
                let escaped: String = token.chars().map(|it| format!("\\u{:04x}", u32::from(it))).collect();
                format!(r#"{{"seen": "{escaped}", "token": "a-new-session"}}"#)
            }
            _ => ".".repeat(uri.query().map_or(0, |dots| dots.parse().unwrap())) + &token + &".".repeat(20),
        };
        ([("x-seen", sent), ("set-cookie", "id=abc".to_owned())], body).into_response()
    };
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let port = listener.local_addr().unwrap().port();
    tokio::spawn(async move { axum::serve(listener, axum::Router::new().fallback(answer)).await });
    port
}

fn profiles(file: impl ToString) -> (tempfile::TempDir, Profiles) {
    let folder = tempfile::tempdir().unwrap();
    let profiles = Profiles::in_folder(folder.path(), Launcher::new());
    std::fs::write(profiles.path().unwrap(), format!("\u{feff}{}\r\n", file.to_string())).unwrap();
    (folder, profiles)
}

fn bearer(endpoint: &str) -> Value {
    json!({ "header": "Authorization", "secret": format!("Bearer {TOKEN}"), "endpoint": endpoint })
}

#[tokio::test]
async fn only_loopback_and_listed_hosts_are_granted() {
    let names = Names::at(&["127.0.0.1"]);
    for declared in ["localhost:3000", "[::1]:80", "http://127.0.0.1:1/api", "https://shop.test:9", "one.test:8443"] {
        assert_eq!(grant(declared, &names, false).await.unwrap().granted(), [declared]);
    }
    let wild = ["*", "*.wild.test", "localhost:*", "http://localhost/*", "0.0.0.0:80", "[::]:80"];
    let unlisted = ["a.wild.test", "one.test:1", "a.shop.test", "localhost.test", "shop.test.other.test"];
    let malformed = ["", "/localhost", "file:///a", "ws://localhost", "http://me:hunter2@localhost", "localhost/?a"];
    for declared in wild.into_iter().chain(unlisted).chain(malformed) {
        let problem = grant(declared, &names, false).await.err().expect(declared);
        assert!(problem.code == Code::ScopeRefused && !problem.message.contains("hunter2"), "{problem:?}");
    }
    assert_eq!(grant("shop.test", &Names::at(&[]), false).await.err().unwrap().code, Code::EndpointUnresolved);
    let endpoints = grant("localhost:81/api", &names, false).await.unwrap();
    assert_eq!(endpoints.origins(), ["http://localhost:81", "https://localhost:81"]);
    assert!(endpoints.admit(&url("https://localhost:81/api/a")).await.is_ok());
    for outside in ["http://localhost:81/apiary", "http://localhost:82/api", "file:///api"] {
        assert_eq!(endpoints.admit(&url(outside)).await.unwrap_err().code, Code::OutOfScope);
    }
}

#[tokio::test]
async fn a_name_that_moves_is_refused_unless_allowed_and_always_recorded() {
    for allow_repin in [false, true] {
        let (names, shop) = (Names::at(&["127.0.0.1", "::1"]), url("http://shop.test/"));
        let endpoints = grant("shop.test", &names, allow_repin).await.unwrap();
        names.move_to(&["::1", "127.0.0.1"]);
        assert!(endpoints.admit(&shop).await.is_ok() && endpoints.take_moves().is_empty());
        names.move_to(&["127.0.0.2"]);
        for _ in 0..2 {
            let refusal = endpoints.admit(&shop).await.err().map(|problem| problem.code);
            assert_eq!(refusal, (!allow_repin).then_some(Code::EndpointMoved));
        }
        let moved =
            json!({ "host": "shop.test", "from": ["127.0.0.1", "::1"], "to": ["127.0.0.2"], "repinned": allow_repin });
        assert_eq!(json!(endpoints.take_moves()), json!(vec![moved; if allow_repin { 1 } else { 2 }]));
    }
}

#[tokio::test]
async fn a_request_goes_to_the_checked_address_and_no_further() {
    let (shop, names) = (format!("http://shop.test:{}", serve().await), Names::at(&["127.0.0.1"]));
    let away = url(&format!("{shop}/away"));
    let route = grant(&shop, &names, false).await.unwrap().admit(&away).await.unwrap();
    names.move_to(&["127.0.0.2"]);
    let redactor = Redactor::default();
    for method in ["GET", "head"] {
        let seen = http::observe(method, &route, None, &redactor).await.unwrap();
        assert_eq!((seen.status, seen.headers["location"].as_str()), (302, "/echo"));
    }
    assert_eq!(http::observe("POST", &route, None, &redactor).await.unwrap_err().code, Code::MethodRefused);
    assert_eq!(get(&away, Some(&route), None).await.unwrap()["status"], 302);
    assert!(get(&away.join("/echo").unwrap(), Some(&route), None).await.is_err());
}

#[tokio::test]
async fn an_echoed_secret_is_masked_even_across_the_cut() {
    let server = format!("http://localhost:{}", serve().await);
    let (_folder, profiles) = profiles(json!({ "shop": bearer(&server) }));
    let endpoints = grant(&server, &Names::at(&[]), false).await.unwrap();
    for path in ["/echo", "/escaped", "/echo?7996", "/echo?1100000"] {
        let url = url(&format!("{server}{path}"));
        let (route, credential) =
            (endpoints.admit(&url).await.unwrap(), profiles.credential("shop", &url).await.unwrap());
        let seen = http::observe("GET", &route, Some(&credential), &Redactor::default()).await.unwrap();
        assert_eq!([&seen.headers["x-seen"], &seen.headers["set-cookie"]], ["[REDACTED]"; 2]);
        assert_eq!(seen.truncated, path.contains('?'));
        let reply = get(&url, Some(&route), Some(&credential)).await.unwrap();
        let all = format!("{seen:?} {reply} {credential} {credential:?}");
        assert!(!all.contains("zq7") && !all.contains("u007a"), "{path}");
        if path == "/escaped" {
            assert_eq!(reply["response_body"], json!({ "seen": "[REDACTED]", "token": "a-new-session" }));
            assert!(credential.spellings().contains(&TOKEN.to_owned()));
        }
    }
}

#[tokio::test]
async fn a_profile_goes_only_below_its_endpoint_and_in_cleartext_only_to_loopback() {
    let file = json!({ "safe": bearer("https://shop.test/api"), "clear": bearer("http://shop.test"), "broken": 1 });
    let (_folder, profiles) = profiles(file);
    let credential = profiles.credential("safe", &url("https://shop.test/api/orders")).await.unwrap();
    let refused = [
        ("safe", "https://shop.test/apiary", Code::AuthRefused),
        ("safe", "https://shop.test/api/..%2fadmin", Code::AuthRefused),
        ("safe", "http://shop.test/api", Code::AuthRefused),
        ("clear", "http://shop.test/", Code::AuthRefused),
        (TOKEN, "https://shop.test/api", Code::AuthUnknown),
    ];
    for (name, address, code) in refused {
        let problem = profiles.credential(name, &url(address)).await.unwrap_err();
        assert!(problem.code == code && !format!("{problem:?}").contains(TOKEN), "{problem:?}");
    }
    let other = url(&format!("http://localhost:{}/api", serve().await));
    assert!(get(&other, None, Some(&credential)).await.is_err());
}

#[tokio::test]
async fn a_malformed_file_is_explained_without_its_secret() {
    let with = |key: &str, value: Value| {
        let mut profile = bearer("http://localhost");
        profile[key] = value;
        json!({ "shop": profile }).to_string()
    };
    let files = [
        (format!(r#"{{"shop": {{"secret": {TOKEN}}}}}"#), "line 1"),
        (json!(TOKEN).to_string(), "an object"),
        (json!({ "shop": TOKEN }).to_string(), "an object"),
        (with("header", json!(TOKEN)), "`header`"),
        (with("ttl_seconds", json!(TOKEN)), "`ttl_seconds`"),
        (with("endpoint", json!("http://me:zq7@localhost")), "password"),
        (with("secret", json!([TOKEN])), "`secret`"),
        (with("secret", json!(format!("Bearer\u{a0}{TOKEN}"))), "plain ASCII"),
        (with("secret_command", json!(TOKEN)), "both"),
        (with("secrt", json!(TOKEN)), "did you mean `secret`"),
        (with(TOKEN, json!(1)), "none of"),
    ];
    for (file, complaint) in files {
        let (_folder, profiles) = profiles(file);
        let problem = profiles.credential("shop", &url("http://localhost")).await.unwrap_err();
        assert!(problem.message.contains(complaint) && !format!("{problem:?}").contains("zq7"), "{problem:?}");
    }
}

#[tokio::test]
#[cfg(unix)]
async fn what_a_command_prints_is_reused_for_its_time_and_a_failure_shows_only_its_code() {
    let profile = |command: Value, ttl: Value| json!({ "header": "X-Key", "secret_command": command, "ttl_seconds": ttl, "endpoint": "http://localhost" });
    let count = |file: &str| json!(["sh", "-c", format!("printf x >> {file}; echo key-$(cat {file})")]);
    let (_folder, profiles) = profiles(json!({
        "kept": profile(count("a"), json!(600)),
        "fresh": profile(count("b"), Value::Null),
        "brief": profile(count("c"), json!(0.000_001)),
        "failing": profile(json!("sh -c 'echo zq7; echo zq7 >&2; exit 3'"), Value::Null),
        "silent": profile(json!("true"), Value::Null),
        "missing": profile(json!("./zq7"), Value::Null),
    }));
    let here = url("http://localhost/");
    assert!(profiles.credential("fresh", &url("http://localhost:81/")).await.is_err());
    for (name, second) in [("kept", "key-x"), ("fresh", "key-xx"), ("brief", "key-xx")] {
        assert_eq!(profiles.credential(name, &here).await.unwrap().spellings(), ["key-x"]);
        assert_eq!(profiles.credential(name, &here).await.unwrap().spellings(), [second]);
    }
    for (name, how) in [("failing", "exited with code 3"), ("silent", "did not print"), ("missing", "not be started")] {
        let problem = profiles.credential(name, &here).await.unwrap_err();
        assert!(problem.message.contains(how) && !format!("{problem:?}").contains("zq7"), "{problem:?}");
    }
}
