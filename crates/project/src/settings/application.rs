//! The `application` section.

use std::path::PathBuf;
use std::time::Duration;

use elenchos_base::{Code, Place, Problem};

use super::format::{Format, Milliseconds};
use super::not_set;
use crate::{APPLICATION_NAME, AppUrl, CommandLine, Environment, Globs, Service, fill_ports};

section! {
    pub struct ApplicationSettings {
        /// The command that starts it, run without a shell.
        "start" approved pub start: Option<CommandLine>,
        /// A command that runs before each test.
        "reset" approved pub reset: Option<CommandLine>,
        /// Where it answers. {{port}} stands for a free port.
        "url" approved pub url: Option<AppUrl>,
        /// You or a container run the server, so its listener is not checked.
        "external" approved pub external: bool,
        /// Other servers that it needs. They start in order, before it.
        "services" approved pub services: Vec<Service>,
        /// Allows hosts beyond loopback.
        "allowRemoteUrl" approved pub allow_remote_url: bool,
        /// Patterns of tracked files that it may change while it is verified.
        "writes" approved pub writes: Globs,
        /// How long to wait for `url` to answer.
        "readinessTimeoutMs" approved pub readiness_timeout: Duration as Milliseconds = Duration::from_secs(60),
        /// Added to its environment.
        "env" approved pub env: Environment,
    }
}

impl ApplicationSettings {
    pub fn main_server(&self) -> Service {
        let Self { start, url, env, external, .. } = self.clone();
        Service { name: APPLICATION_NAME.into(), start, url, env, cwd: PathBuf::new(), external }
    }

    /// The services, then the application itself.
    pub fn servers(&self) -> Vec<Service> {
        self.services.iter().cloned().chain([self.main_server()]).collect()
    }

    /// Whether a process that Elenchos did not start may serve the application.
    pub fn is_external(&self) -> bool {
        self.main_server().is_external()
    }

    /// Fails unless the application can be started, or is known to be run by the user.
    pub fn require_server(&self) -> Result<(), Problem> {
        let is_running = self.is_external() && !self.url.as_ref().is_some_and(AppUrl::wants_free_port);
        if self.start.is_some() || is_running {
            return Ok(());
        }
        Err(not_set("application.start", "--start \"npm run dev\""))
    }

    pub fn required_url(&self) -> Result<&AppUrl, Problem> {
        self.url.as_ref().ok_or_else(|| not_set("application.url", "--url http://localhost:3000"))
    }

    /// Makes the checks that need every settings file to have been read. `place_of` finds a key in those.
    pub(super) fn validate(&self, place_of: impl Fn(&str) -> Option<Place>) -> Result<(), Problem> {
        let at = |key: &str, problem| Problem { place: place_of(key).map(Box::new), ..problem };
        let check =
            |url: &AppUrl, key: &str| AppUrl::parse(url.as_str(), self.allow_remote_url).map_err(|it| at(key, it));
        self.url.as_ref().map(|url| check(url, "application.url")).transpose()?;
        for (index, service) in self.services.iter().enumerate() {
            let (Some(url), key) = (&service.url, format!("application.services[{index}].url")) else { continue };
            check(url, &key)?;
            if service.start.is_none() && (url.wants_free_port() || !service.is_external()) {
                let message = format!("the service `{}` has no `start`", service.name);
                let hint = "give its command, or a fixed port and \"external\": true if you run it yourself";
                return Err(at(&key, Problem::new(Code::ConfigInvalid, message, hint)));
            }
        }
        self.refuse_unknown_ports()
    }

    fn refuse_unknown_ports(&self) -> Result<(), Problem> {
        let servers = self.servers();
        let names: Vec<&str> = servers.iter().map(|server| server.name.as_str()).collect();
        let commands = servers.iter().filter_map(|server| server.start.as_ref()).chain(&self.reset);
        let values = servers.iter().flat_map(|server| server.env.values());
        let mut unknown = None;
        for text in commands.flat_map(|command| command.words()).chain(values) {
            fill_ports(text, |name| {
                unknown = unknown.take().or(name.filter(|name| !names.contains(name)).map(str::to_owned));
                None
            });
        }
        let Some(name) = unknown else { return Ok(()) };
        let message = format!("the settings use {{{{port.{name}}}}}, but no service has that name");
        Err(Problem::new(Code::ConfigInvalid, message, format!("use one of: {}", names.join(", "))))
    }
}
