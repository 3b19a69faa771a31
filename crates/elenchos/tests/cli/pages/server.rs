//! Serves the pages of the cases, and the kinds of reply that they ask for.

use std::collections::HashMap;
use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::body::Body;
use axum::extract::{Query, State};
use axum::http::Uri;
use axum::response::Response;
use futures_util::{StreamExt, stream};
use tokio::runtime::Runtime;
use tokio::time::sleep;

use crate::support::serve_in_background;

type Files = Arc<HashMap<String, String>>;

pub struct Server {
    pub url: String,
    _runtime: Runtime,
}

impl Server {
    /// `files` are by path, as in `/case/index.html`.
    pub fn start(files: HashMap<String, String>) -> Self {
        let (url, runtime) = serve_in_background(Router::new().fallback(answer).with_state(Arc::new(files)));
        Self { url, _runtime: runtime }
    }
}

/// Any path takes `?delay=` in milliseconds, `?status=` and `?location=`. Under `/api`, the reply is `?body=`, which
/// follows the headers after `?bodyDelay=`; `/api/events` is an endless event stream.
async fn answer(State(files): State<Files>, uri: Uri, Query(query): Query<HashMap<String, String>>) -> Response {
    let number = |name: &str| query.get(name).map(|value| value.parse::<u16>().unwrap());
    let pause = |name: &str| sleep(Duration::from_millis(number(name).unwrap_or(0).into()));
    pause("delay").await;
    let mut response = Response::builder().status(number("status").unwrap_or(200)).header("cache-control", "no-store");
    if let Some(location) = query.get("location") {
        response = response.header("location", location);
    }
    let path = if uri.path().ends_with('/') { format!("{}index.html", uri.path()) } else { uri.path().to_owned() };
    let (media_type, body) = match files.get(&path) {
        Some(text) if path.ends_with(".js") => ("text/javascript", Body::from(text.clone())),
        Some(text) if path.ends_with(".css") => ("text/css", Body::from(text.clone())),
        Some(text) => ("text/html; charset=utf-8", Body::from(text.clone())),
        None if path == "/api/events" => {
            let tick = |()| async {
                sleep(Duration::from_millis(100)).await;
                Ok::<_, Infallible>("data: tick\n\n")
            };
            ("text/event-stream", Body::from_stream(stream::repeat(()).then(tick)))
        }
        None if path.starts_with("/api") => {
            let (text, pause) = (query.get("body").cloned().unwrap_or_default(), pause("bodyDelay"));
            let rest = stream::once(async {
                pause.await;
                text
            });
            ("text/plain", Body::from_stream(stream::iter([" ".to_owned()]).chain(rest).map(Ok::<_, Infallible>)))
        }
        None => {
            response = response.status(404);
            ("text/html", Body::from("<h1>Gone</h1>"))
        }
    };
    response.header("content-type", media_type).body(body).unwrap()
}
