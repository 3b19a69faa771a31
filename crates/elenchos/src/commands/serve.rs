//! `elenchos serve`: a folder of static files on loopback, for projects that have no server of their own.

use std::net::{Ipv4Addr, SocketAddr};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use axum::Router;
use axum::extract::{self, Request, State};
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE, HOST, IF_MODIFIED_SINCE, IF_NONE_MATCH};
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::get;
use axum::serve::ListenerExt;
use elenchos_base::paths::Canonical;
use elenchos_base::paths::relative_within;
use elenchos_base::{Code, Problem};
use elenchos_project::{AppUrl, SERVE_PORT};
use elenchos_report::style::plain;
use serde_json::json;
use tokio::net::TcpListener;
use tower_http::services::ServeFile;

use crate::context::Context;
use crate::exit::Exit;

#[derive(clap::Args)]
pub struct Args {
    /// The folder to serve
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// The port on 127.0.0.1; 0 takes a free one
    #[arg(long, default_value_t = SERVE_PORT)]
    port: u16,
}

pub async fn run(args: Args, context: &Context) -> Result<Exit, Problem> {
    let root = context.path(&args.dir).canonical().ok().filter(|root| root.is_dir()).ok_or_else(|| {
        let message = format!("there is no folder at {}", args.dir.display());
        Problem::new(Code::FolderNotFound, message, "name the folder that holds index.html")
    })?;
    let cannot_listen = |error: std::io::Error| {
        let code = if error.kind() == std::io::ErrorKind::AddrInUse { Code::PortInUse } else { Code::System };
        Problem::new(code, format!("cannot listen on port {}: {error}", args.port), "choose another with `--port`")
    };
    let listener =
        TcpListener::bind(SocketAddr::from((Ipv4Addr::LOCALHOST, args.port))).await.map_err(cannot_listen)?;
    let url = format!("http://{}", listener.local_addr().map_err(cannot_listen)?);
    let document = json!({ "folder": root.to_string_lossy(), "url": url });
    context.console.result(&document, || format!("Serving {} at {url}", plain(root.display())));

    let site = Router::new().route("/", get(respond)).route("/{*path}", get(respond)).with_state(Arc::from(root));
    // Otherwise a body that follows its header waits for the browser's delayed acknowledgement.
    let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
    match context.cancel.run_until_cancelled(axum::serve(listener, site).into_future()).await {
        Some(ended) => ended.map(|()| Exit::Success).map_err(cannot_listen),
        None => Ok(Exit::Interrupted),
    }
}

async fn respond(State(root): State<Arc<Path>>, path: Option<extract::Path<String>>, request: Request) -> Response {
    let mut response = reply(&root, path.as_deref().map_or("", String::as_str), request).await;
    let headers = response.headers_mut();
    // A test must see the files as they are now.
    headers.insert(CACHE_CONTROL, HeaderValue::from_static("no-store"));
    let kind = headers.get(CONTENT_TYPE).and_then(|kind| kind.to_str().ok());
    let text = kind.filter(|kind| kind.starts_with("text/") && !kind.contains(';'));
    if let Some(Ok(kind)) = text.map(|kind| HeaderValue::try_from(format!("{kind}; charset=utf-8"))) {
        headers.insert(CONTENT_TYPE, kind);
    }
    response
}

async fn reply(root: &Path, path: &str, mut request: Request) -> Response {
    // A web page whose name has been pointed at loopback must not be able to read the folder.
    let host = request.headers().get(HOST).map(|host| host.to_str().unwrap_or_default());
    if host.is_some_and(|host| AppUrl::parse(&format!("http://{host}"), false).is_err()) {
        return (StatusCode::FORBIDDEN, "Use localhost or 127.0.0.1").into_response();
    }
    let uri = request.uri();
    let file = match servable(root, Path::new(path)) {
        Some(folder) if folder.is_dir() && !uri.path().ends_with('/') => {
            let query = uri.query().map(|query| format!("?{query}")).unwrap_or_default();
            return Redirect::temporary(&format!("/{}/{query}", uri.path().trim_start_matches('/'))).into_response();
        }
        Some(folder) if folder.is_dir() => servable(root, &Path::new(path).join("index.html")),
        file => file,
    };
    match file.filter(|file| file.is_file()) {
        Some(file) => {
            request.headers_mut().remove(IF_MODIFIED_SINCE);
            request.headers_mut().remove(IF_NONE_MATCH);
            ServeFile::new(file).try_call(request).await.map_err(|_| StatusCode::INTERNAL_SERVER_ERROR).into_response()
        }
        // Browsers ask for it by themselves, and a 404 would show as the page's console error.
        None if path == "favicon.ico" => StatusCode::NO_CONTENT.into_response(),
        None => (StatusCode::NOT_FOUND, "Not found").into_response(),
    }
}

/// The file for a request, unless the path, or what it links to, is outside the folder or has a dot name in it.
fn servable(root: &Path, path: &Path) -> Option<PathBuf> {
    let is_open = |path: &Path| {
        path.components()
            .all(|part| matches!(part, Component::Normal(name) if !name.as_encoded_bytes().starts_with(b".")))
    };
    let file = root.join(path);
    (is_open(path) && is_open(&relative_within(root, &file)?)).then_some(file)
}
