//! The variables that a project's `.env*` files and its settings give to the application.

use elenchos_base::env_file;
use elenchos_host::http::is_loopback;
use url::Url;

use super::{FREE_PORT, Folder};
use crate::Environment;

/// Those that are read in development. An earlier one wins.
const FILES: [&str; 5] = [".env.development.local", ".env.local", ".env.development", ".env", "prisma/.env"];

pub(super) struct Variable {
    pub name: String,
    pub value: String,
    /// `None` for one of the settings.
    pub file: Option<&'static str>,
}

/// Each name once, with the value that wins.
pub(super) struct Variables(pub Vec<Variable>);

impl Variables {
    pub fn of(folder: Folder, env: &Environment) -> Self {
        let mut all: Vec<_> =
            env.clone().into_iter().map(|(name, value)| Variable { name, value, file: None }).collect();
        for file in FILES {
            let entries = env_file::entries(&env_file::read(&folder.0.join(file)).unwrap_or_default());
            all.extend(entries.into_iter().rev().map(|it| Variable {
                name: it.name,
                value: it.value,
                file: Some(file),
            }));
        }
        all.sort_by(|one, other| one.name.cmp(&other.name));
        all.dedup_by(|later, earlier| later.name == earlier.name);
        Self(all)
    }

    /// Those like `NEXTAUTH_URL=http://localhost:3000`, with `{{port}}` for the port. As they are, they would lead a
    /// test to the user's own development server.
    pub fn naming_own_address(&self, usual_ports: &[u16]) -> Vec<(String, String)> {
        let [usual] = usual_ports else { return Vec::new() };
        let configured = self.0.iter().find(|it| it.name == "PORT").and_then(|it| it.value.parse().ok());
        let port = configured.unwrap_or(*usual);
        // An address with a password or a query may be a secret, which the settings must not hold.
        let is_own = |url: Url| {
            let is_plain = url.username().is_empty() && url.password().is_none() && url.query().is_none();
            matches!(url.scheme(), "http" | "ws") && is_loopback(&url) && url.port() == Some(port) && is_plain
        };
        let own = self.0.iter().filter(|it| it.file.is_some() && Url::parse(&it.value).is_ok_and(is_own));
        own.map(|it| (it.name.clone(), it.value.replacen(&format!(":{port}"), &format!(":{FREE_PORT}"), 1))).collect()
    }
}
