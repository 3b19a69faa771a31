//! The time zone, language, permissions and credentials of a context.

use elenchos_contract::{HttpCredentials, Locale, Permission, TimeZone};
use serde_json::json;

use super::devtools::commands::{SetGeolocation, SetLocale, SetPermission, SetTimezone, SetUserAgent};
use super::devtools::types::AuthChallenge;
use super::devtools::{BROWSER, Connection};
use super::tabs::Tabs;
use super::{BrowserError, intercept};

/// Without a position of ours, the browser would ask a service on the internet where this machine is.
const GREENWICH: SetGeolocation = SetGeolocation { latitude: 51.4779, longitude: 0.0, accuracy: 10.0 };

#[derive(Debug, Clone, Default)]
pub struct Emulation {
    pub timezone: TimeZone,
    pub locale: Locale,
    pub permissions: Vec<Permission>,
    pub basic_auth: Option<BasicAuth>,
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
    }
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
        let has_credentials = emulation.basic_auth.is_some();
        self.watcher.state().emulation = emulation;
        if has_credentials {
            intercept::update(&self.connection, &self.watcher, &session).await?;
        }
        Ok(())
    }
}
