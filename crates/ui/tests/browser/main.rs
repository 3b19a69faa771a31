//! The fence, the pulse, screenshots and the reader, in a real browser.

#![cfg(test)]

mod fence;
mod long_tables;
mod oracles;
mod picture;
mod pulse;

use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::http::{StatusCode, Uri};
use axum::response::IntoResponse;
use elenchos_contract::Viewport;
use elenchos_contract::sentence::{ClickKind, Name, PageAction, PageCheck, Presence, Target};
use elenchos_evidence::Outcome;
use elenchos_host::Launcher;
use elenchos_ui::Driver;
use elenchos_ui::web::{Browser, Fence, Sandbox, Storage, Stores, TabOptions, locate_browser};

const WAIT: Duration = Duration::from_secs(10);

/// Serves its pages by path, and redirects `/to?URL`.
struct Site {
    origin: String,
    asked: Arc<Mutex<Vec<String>>>,
}

impl Site {
    async fn serve(pages: &[(&'static str, &str)]) -> Self {
        let pages: Vec<_> = pages.iter().map(|(path, page)| (*path, (*page).to_owned())).collect();
        let asked = Arc::<Mutex<Vec<String>>>::default();
        let log = Arc::clone(&asked);
        let answer = move |uri: Uri| async move {
            log.lock().unwrap().push(uri.path().to_owned());
            let kind = if uri.path().ends_with(".js") { "text/javascript" } else { "text/html" };
            match pages.into_iter().find(|(path, _)| *path == uri.path()) {
                Some((_, page)) => {
                    ([("content-type", kind), ("access-control-allow-origin", "*")], page).into_response()
                }
                None => match uri.query() {
                    Some(to) => (StatusCode::FOUND, [("location", to.to_owned())]).into_response(),
                    None => StatusCode::NOT_FOUND.into_response(),
                },
            }
        };
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let origin = format!("http://{}", listener.local_addr().unwrap());
        tokio::spawn(async move { axum::serve(listener, axum::Router::new().fallback(answer)).await });
        Self { origin, asked }
    }

    fn asked(&self) -> Vec<String> {
        self.asked.lock().unwrap().clone()
    }
}

async fn launch() -> Browser {
    Browser::launch(&Launcher::new(), &locate_browser(None, true).unwrap(), true, Sandbox::Required).await.unwrap()
}

async fn open(browser: &Browser, fence: Option<Fence>, hang_limit: Duration, storage: &Storage) -> (Driver, Stores) {
    let options =
        TabOptions { viewport: Viewport { width: 800, height: 600 }, hang_limit, emulation: Default::default(), fence };
    let (surface, stores) = browser.open(options, storage).await.unwrap();
    (Driver::new(surface), stores)
}

async fn go(driver: &mut Driver, url: &str) -> Outcome {
    driver.act(&PageAction::GoTo(url.to_owned()), WAIT).await
}

async fn click(driver: &mut Driver, name: &str) -> Outcome {
    let target = Target { name: Some(Name::Quoted(name.to_owned())), ..Target::default() };
    driver.act(&PageAction::Click(ClickKind::Single, target), WAIT).await
}

async fn sees(driver: &mut Driver, text: &str, wait: Duration) -> Outcome {
    driver.check(&PageCheck::Text { text: text.to_owned(), scope: None, presence: Presence::Visible }, wait).await
}

#[track_caller]
fn assert_held(outcome: Outcome) {
    assert!(outcome.is_held(), "{outcome:?}");
}

fn pixels_of(picture: Vec<u8>) -> (Vec<u8>, png::OutputInfo) {
    let mut reader = png::Decoder::new(std::io::Cursor::new(picture)).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    let frame = reader.next_frame(&mut pixels).unwrap();
    (pixels, frame)
}
