//! A page that loads itself again, and whether a development server made it do so.

use std::time::{Duration, Instant};

use elenchos_evidence::Happening;

use super::devtools::Event;
use crate::surface::Reloads;

/// How long after a development server's order a reload counts as its doing.
const DELAY: Duration = Duration::from_secs(3);

/// How Vite, Next.js, webpack, LiveReload and Browsersync order one.
const ORDERS: &[&str] = &[
    r#""full-reload""#,
    r#""reloadPage""#,
    r#""client-full-reload""#,
    r#""static-changed""#,
    r#""command":"reload""#,
    r#""browser:reload""#,
];

#[derive(Default)]
pub struct ReloadWatch {
    pub seen: Reloads,
    ordered_at: Option<Instant>,
    has_outdated_modules: bool,
}

impl ReloadWatch {
    pub fn hear(&mut self, event: &Event, tab: &str) {
        match event {
            Event::SocketReceived { response, .. } | Event::SocketSent { response, .. } => {
                let start = response.payload_data.get(..200).unwrap_or(&response.payload_data);
                if ORDERS.iter().any(|order| start.contains(order)) {
                    self.ordered_at = Some(Instant::now());
                }
            }
            Event::FrameRequestedNavigation { frame_id, reason, .. } if frame_id == tab && reason == "reload" => {
                if self.ordered_at.is_some_and(|at| at.elapsed() < DELAY) {
                    self.seen.by_dev_server += 1;
                } else {
                    self.seen.by_page += 1;
                }
            }
            _ => {}
        }
    }

    /// Whether it is only Vite's way of saying that it has bundled the dependencies anew, and no error of the application.
    pub fn excuses(&mut self, happening: &Happening) -> bool {
        match happening {
            Happening::FailedRequest { url, .. }
                if happening.status() == Some(504) && url.contains("/deps/") && url.contains("?v=") =>
            {
                self.has_outdated_modules = true;
                self.ordered_at = Some(Instant::now());
                true
            }
            Happening::UncaughtException { text } | Happening::ConsoleError { text } => {
                let is_recent = self.ordered_at.is_some_and(|at| at.elapsed() < DELAY);
                self.has_outdated_modules && is_recent && text.contains("dynamically imported module")
            }
            _ => false,
        }
    }
}
