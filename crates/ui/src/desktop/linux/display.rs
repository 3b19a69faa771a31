//! The X server, window manager and buses on which a program appears.

use std::ffi::OsString;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{env, fs, io};

use elenchos_base::{Code, Problem};
use elenchos_host::{Child, Command, Launcher, Stream};
use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use tempfile::TempDir;

use super::bus::accessibility_address;
use super::screen::{COOKIE_KIND, Screen, Server};

const START_LIMIT: Duration = Duration::from_secs(30);
const START_POLL: Duration = Duration::from_millis(10);

/// Makes every toolkit draw through X11 and publish its tree.
const READABLE: [(&str, Option<&str>); 9] = [
    ("ACCESSIBILITY_ENABLED", Some("1")),
    ("GDK_BACKEND", Some("x11")),
    ("GTK_A11Y", None),
    ("GTK_USE_PORTAL", Some("0")),
    ("NO_AT_BRIDGE", None),
    ("QT_LINUX_ACCESSIBILITY_ALWAYS_ON", Some("1")),
    ("QT_QPA_PLATFORM", Some("xcb")),
    ("WAYLAND_DISPLAY", None),
    ("XDG_SESSION_TYPE", Some("x11")),
];

/// Cuts the ties to the user's session, and to a graphics card.
const APART: [(&str, Option<&str>); 11] = [
    ("GDK_SCALE", None),
    ("GIO_USE_VFS", Some("local")),
    ("GSETTINGS_BACKEND", Some("memory")),
    ("GSK_RENDERER", Some("cairo")),
    ("GTK_IM_MODULE", None),
    ("QT_IM_MODULE", None),
    ("QT_QPA_PLATFORMTHEME", None),
    ("QT_SCALE_FACTOR", None),
    ("SESSION_MANAGER", None),
    ("XDG_CURRENT_DESKTOP", None),
    ("XMODIFIERS", None),
];

/// Where a program's windows appear.
pub struct Display {
    pub(super) server: Server,
    /// The address of the accessibility bus.
    pub(super) accessibility: String,
    env: Vec<(OsString, Option<OsString>)>,
    /// In the order in which they started.
    children: Vec<Child>,
}

impl Display {
    /// Fails if [`Self::open`] would, for want of a program.
    pub fn require(headless: bool) -> Result<(), Problem> {
        let is_private = headless || users_display().is_none();
        let lacks = |program| which::which(program).is_err();
        let packages = [
            ("xvfb", is_private && lacks("Xvfb")),
            ("openbox", is_private && lacks("openbox")),
            ("dbus", (is_private || users_bus().is_none()) && lacks("dbus-daemon")),
            ("at-spi2-core", !has_accessibility_service()),
        ];
        let missing: Vec<&str> =
            packages.into_iter().filter_map(|(name, is_missing)| is_missing.then_some(name)).collect();
        if missing.is_empty() {
            return Ok(());
        }
        Err(Problem::new(
            Code::NoDesktop,
            format!("desktop programs cannot be driven without {}", missing.join(", ")),
            format!("install what is missing; on Debian and Ubuntu, `sudo apt-get install {}`", missing.join(" ")),
        ))
    }

    /// The user's own display, or a private one if there is none or `headless` is set.
    pub async fn open(launcher: &Launcher, headless: bool) -> Result<Self, Problem> {
        Self::require(headless)?;
        let mut display =
            Self { server: Server::Users, accessibility: String::new(), env: Vec::new(), children: Vec::new() };
        if let Err(why) = display.start(launcher, headless || users_display().is_none()).await {
            display.close().await;
            let hint = "fix that, or run headless for a private display";
            let hint = if headless { "see that Xvfb, openbox and dbus-daemon start on this machine" } else { hint };
            return Err(Problem::new(Code::NoDesktop, format!("the display cannot be used: {why}"), hint));
        }
        Ok(display)
    }

    /// The variables to set, and with `None` to remove, for a program that is to appear here.
    pub fn env(&self) -> Vec<(OsString, Option<OsString>)> {
        self.env.clone()
    }

    pub fn is_private(&self) -> bool {
        matches!(self.server, Server::Private { .. })
    }

    /// Ends whatever was started for it. Dropping it does so too, without waiting.
    pub async fn close(&self) {
        for child in self.children.iter().rev() {
            child.stop().await;
        }
    }

    async fn start(&mut self, launcher: &Launcher, is_private: bool) -> Result<(), String> {
        self.change_env(&READABLE);
        if is_private {
            self.change_env(&APART);
            self.start_server(launcher).await?;
        }
        let screen = Screen::connect(&self.server)?;
        let session = match users_bus().filter(|_| !is_private) {
            Some(address) => address,
            None => self.start_bus(launcher).await?,
        };
        if is_private {
            let manager = Command::new(["openbox", "--sm-disable"]).grace(Duration::ZERO);
            self.spawn(launcher, manager, "openbox", |_| screen.has_manager().then_some(())).await?;
        }
        let address = tokio::time::timeout(START_LIMIT, accessibility_address(&session)).await;
        let address = address.map_err(|_| "the accessibility bus does not answer")?;
        self.accessibility = address.map_err(|error| format!("there is no accessibility bus: {error}"))?;
        Ok(())
    }

    async fn start_server(&mut self, launcher: &Launcher) -> Result<(), String> {
        let folder = private_folder()?;
        let authority = folder.path().join("Xauthority");
        let cookie = write_authority(&authority).map_err(|error| format!("{}: {error}", authority.display()))?;
        self.set("XAUTHORITY", &authority);
        for (name, part) in [("XDG_CONFIG_HOME", "config"), ("XDG_DATA_HOME", "data"), ("XDG_STATE_HOME", "state")] {
            let path = folder.path().join(part);
            fs::create_dir(&path).map_err(|error| format!("{}: {error}", path.display()))?;
            self.set(name, path);
        }
        let words = ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x800x24", "-nolisten", "tcp", "-noreset", "-auth"];
        let command = Command::new(words).args([&authority]).scratch(folder);
        let number: u16 = self.spawn(launcher, command, "Xvfb", |child| first_line(child)?.parse().ok()).await?;
        self.set("DISPLAY", format!(":{number}"));
        self.server = Server::Private { number, cookie };
        Ok(())
    }

    /// Starts a session bus, which starts the accessibility bus when that is first asked for.
    async fn start_bus(&mut self, launcher: &Launcher) -> Result<String, String> {
        let folder = private_folder()?;
        self.set("XDG_RUNTIME_DIR", folder.path());
        self.change_env(&[("AT_SPI_BUS_ADDRESS", None)]);
        let address = socket_address(&folder.path().join("bus"));
        self.set("DBUS_SESSION_BUS_ADDRESS", &address);
        let words = ["dbus-daemon", "--session", "--nofork", "--print-address", "--address", &address];
        self.spawn(launcher, Command::new(words).scratch(folder), "dbus-daemon", first_line).await?;
        Ok(address)
    }

    async fn spawn<T>(
        &mut self,
        launcher: &Launcher,
        command: Command,
        name: &str,
        readiness: impl Fn(&Child) -> Option<T>,
    ) -> Result<T, String> {
        let command = self.env.iter().fold(command, |command, (name, value)| match value {
            Some(value) => command.env(name, value),
            None => command.env_remove(name),
        });
        let child = launcher.spawn(command).await.map_err(|error| error.to_string())?;
        let began = Instant::now();
        let ready = loop {
            if let Some(ready) = readiness(&child) {
                break Ok(ready);
            }
            if let Some(end) = child.ended() {
                break Err(format!("{name} {end}: {}", child.output(Stream::Stderr).text().trim()));
            }
            if began.elapsed() > START_LIMIT {
                break Err(format!("{name} was not ready in {} s", START_LIMIT.as_secs()));
            }
            tokio::time::sleep(START_POLL).await;
        };
        self.children.push(child);
        ready
    }

    fn set(&mut self, name: &str, value: impl Into<OsString>) {
        self.env.push((name.into(), Some(value.into())));
    }

    fn change_env(&mut self, changes: &[(&str, Option<&str>)]) {
        self.env.extend(changes.iter().map(|(name, value)| (name.into(), value.map(OsString::from))));
    }
}

fn first_line(child: &Child) -> Option<String> {
    child.output(Stream::Stdout).text().split_once('\n').map(|(line, _)| line.to_owned())
}

fn users_display() -> Option<OsString> {
    env::var_os("DISPLAY").filter(|name| !name.is_empty())
}

fn users_bus() -> Option<String> {
    env::var("DBUS_SESSION_BUS_ADDRESS").ok().filter(|address| !address.is_empty()).or_else(|| {
        let socket = PathBuf::from(env::var_os("XDG_RUNTIME_DIR")?).join("bus");
        socket.exists().then(|| socket_address(&socket))
    })
}

fn socket_address(path: &Path) -> String {
    format!("unix:path={}", percent_encode(path.as_os_str().as_encoded_bytes(), NON_ALPHANUMERIC))
}

fn has_accessibility_service() -> bool {
    let listed = env::var_os("XDG_DATA_DIRS").unwrap_or_default();
    let mut folders = env::split_paths(&listed).chain(["/usr/local/share", "/usr/share"].map(PathBuf::from));
    folders.any(|folder| folder.join("dbus-1/services/org.a11y.Bus.service").exists())
}

fn private_folder() -> Result<TempDir, String> {
    let owner_only = std::os::unix::fs::PermissionsExt::from_mode(0o700);
    let folder = tempfile::Builder::new().prefix("elenchos-display-").permissions(owner_only).tempdir();
    folder.map_err(|error| format!("no temporary folder can be made: {error}"))
}

/// Without a cookie, any user of the machine could connect to the server.
fn write_authority(path: &Path) -> io::Result<[u8; 16]> {
    const ANY_HOST: [u8; 2] = [0xff, 0xff];
    let mut cookie = [0; 16];
    fs::File::open("/dev/urandom")?.read_exact(&mut cookie)?;
    let mut entry = ANY_HOST.to_vec();
    // The host and the display's number are left open.
    for field in [&[][..], &[], COOKIE_KIND, &cookie] {
        entry.extend((field.len() as u16).to_be_bytes());
        entry.extend(field);
    }
    fs::write(path, entry).map(|()| cookie)
}
