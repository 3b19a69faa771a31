//! The time zone, language, device, clock, permissions and credentials of a context.

use elenchos_contract::sentence::Shade;
use elenchos_contract::{Device, HttpCredentials, Locale, Permission, TimeZone, Viewport};
use serde_json::json;

use super::devtools::commands::{
    AddStatement, SetDeviceMetrics, SetGeolocation, SetLocale, SetMedia, SetNetwork, SetPermission, SetTimezone,
    SetTouch, SetUserAgent,
};
use super::devtools::types::AuthChallenge;
use super::devtools::{BROWSER, Connection};
use super::tabs::Tabs;
use super::{BrowserError, Restraint, WriteWatch, intercept};

/// Without a position of ours, the browser would ask a service on the internet where this machine is.
const GREENWICH: SetGeolocation = SetGeolocation { latitude: 51.4779, longitude: 0.0, accuracy: 10.0 };

const PHONE_PIXEL_RATIO: u32 = 3;

#[derive(Debug, Clone, Default)]
pub struct Emulation {
    pub timezone: TimeZone,
    pub locale: Locale,
    pub permissions: Vec<Permission>,
    pub basic_auth: Option<BasicAuth>,
    /// A request for a password that the test does not have must be turned down, since nobody else would.
    pub cancels_challenges: bool,
    pub device: Device,
    pub color_scheme: Shade,
    /// Set once a test has resized the window.
    pub viewport: Option<Viewport>,
    pub is_offline: bool,
    /// How far the pages' clocks are ahead of the real one.
    pub clock_shift_ms: i64,
    /// Set where nobody has said what the browser is to do.
    pub restraint: Option<Restraint>,
    pub writes: Option<WriteWatch>,
}

#[derive(Debug, Clone)]
pub struct BasicAuth {
    pub credentials: HttpCredentials,
    /// No other server is given them.
    pub origins: Vec<url::Origin>,
}

impl BasicAuth {
    pub fn is_for(&self, url: &url::Url) -> bool {
        self.origins.contains(&url.origin())
    }

    pub(super) fn answers(&self, challenge: &AuthChallenge) -> bool {
        challenge.source != "Proxy" && url::Url::parse(&challenge.origin).is_ok_and(|url| self.is_for(&url))
    }
}

impl Emulation {
    /// For a tab, or a frame with a process of its own.
    pub(super) fn apply(&self, connection: &Connection, session: &str) {
        let locale = self.locale.as_str();
        let language = locale.split_once('-').map(|(language, _)| format!(",{language}")).unwrap_or_default();
        connection.tell(session, SetTimezone { timezone_id: self.timezone.0 });
        connection.tell(session, SetLocale { locale: locale.to_owned() });
        connection.tell(session, SetUserAgent { user_agent: "", accept_language: format!("{locale}{language}") });
        if self.permissions.contains(&Permission::Geolocation) {
            connection.tell(session, GREENWICH);
        }
        self.shade(connection, session);
        self.restraint.iter().for_each(|restraint| restraint.apply(connection, session));
        self.writes.iter().for_each(|watch| watch.apply(connection, session));
        if self.clock_shift_ms != 0 {
            change_clock(connection, session, self.clock_shift_ms);
        }
    }

    pub(super) fn shade(&self, connection: &Connection, session: &str) {
        let value = if self.color_scheme == Shade::Dark { "dark" } else { "light" };
        connection.tell(session, SetMedia { features: json!([{ "name": "prefers-color-scheme", "value": value }]) });
    }

    /// For a tab.
    pub(super) fn size(&self, connection: &Connection, session: &str, Viewport { width, height }: Viewport) {
        let mobile = self.device != Device::Desktop;
        connection.tell(
            session,
            SetDeviceMetrics { width, height, device_scale_factor: if mobile { PHONE_PIXEL_RATIO } else { 1 }, mobile },
        );
        if mobile {
            connection.tell(session, SetTouch { enabled: true });
        }
    }
}

pub(super) fn set_offline(connection: &Connection, session: &str, offline: bool) {
    connection.tell(session, SetNetwork { offline, latency: 0, download_throughput: -1, upload_throughput: -1 });
}

/// For the documents that are still to come.
pub(super) fn change_clock(connection: &Connection, session: &str, milliseconds: i64) {
    let source = format!("dispatchEvent(new CustomEvent('elenchos:ask-shift', {{ detail: {milliseconds} }}))");
    connection.tell(session, AddStatement { source });
}

impl Tabs {
    /// For a context whose only tab is still blank.
    pub(super) async fn emulate(&self, emulation: Emulation) -> Result<(), BrowserError> {
        let session = self.watcher.state().tab().map(|tab| tab.session.clone()).unwrap_or_default();
        // An everyday browser lets any page copy after a click. The headless shell does not.
        for permission in emulation.permissions.iter().chain([&Permission::ClipboardWrite]) {
            let (permission, browser_context_id) = (json!({ "name": permission.to_string() }), self.context.clone());
            self.connection.tell(BROWSER, SetPermission { permission, setting: "granted", browser_context_id });
        }
        emulation.apply(&self.connection, &session);
        if emulation.device != Device::Desktop {
            emulation.size(&self.connection, &session, self.watcher.viewport);
        }
        self.watcher.state().emulation = emulation;
        if self.watcher.state().holds_requests() {
            intercept::update(&self.connection, &self.watcher, &session).await?;
        }
        Ok(())
    }
}
