//! Finds a browser on this machine.

use std::path::{Path, PathBuf};
use std::{env, fs};

use elenchos_base::{Code, Problem};

const SHELLS: &[&str] = &["chromium-headless-shell", "chrome-headless-shell", "headless_shell"];
const BROWSERS: &[&str] =
    &["chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome", "microsoft-edge", "msedge"];
const USUAL_PLACES: &[&str] = &[
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
    "/opt/google/chrome/chrome",
    "/opt/microsoft/msedge/msedge",
];
/// Windows installs a browser below one of these folders, and does not put it on the PATH.
const WINDOWS_FOLDERS: [&str; 3] = ["ProgramFiles", "ProgramFiles(x86)", "LOCALAPPDATA"];
const WINDOWS_PLACES: [&str; 3] = [
    r"Chromium\Application\chrome.exe",
    r"Google\Chrome\Application\chrome.exe",
    r"Microsoft\Edge\Application\msedge.exe",
];

/// The configured browser, else `$ELENCHOS_BROWSER`, else the first one found. A headless shell starts fastest, but
/// cannot show a window.
pub fn locate_browser(configured: Option<&Path>, headless: bool) -> Result<PathBuf, Problem> {
    let from_environment = env::var_os("ELENCHOS_BROWSER").filter(|value| !value.is_empty()).map(PathBuf::from);
    let named = configured.map(|path| (path, "verification.browser"));
    if let Some((path, source)) = named.or(from_environment.as_deref().map(|path| (path, "ELENCHOS_BROWSER"))) {
        return which::which(path).map_err(|_| {
            let message =
                format!("the browser `{}`, named by {source}, is not a program on this machine", path.display());
            Problem::new(Code::NoBrowser, message, format!("point {source} at Chromium, Chrome or Edge, or unset it"))
        });
    }
    let shells = SHELLS.iter().filter(|_| headless);
    let installed = shells
        .clone()
        .chain(BROWSERS)
        .map(PathBuf::from)
        .chain(usual_places())
        .find_map(|name| which::which(name).ok());
    installed.or_else(|| in_playwright_cache(shells.chain(&["chrome"]))).ok_or_else(|| {
        Problem::new(
            Code::NoBrowser,
            "no browser was found",
            "install Chromium, Chrome or Edge (on Debian: `apt-get install chromium`), or set ELENCHOS_BROWSER to its path",
        )
    })
}

fn usual_places() -> Vec<PathBuf> {
    if cfg!(windows) {
        let folders: Vec<PathBuf> = WINDOWS_FOLDERS.into_iter().filter_map(env::var_os).map(PathBuf::from).collect();
        return WINDOWS_PLACES.iter().flat_map(|place| folders.iter().map(move |folder| folder.join(place))).collect();
    }
    // On macOS a user who is no administrator installs to `~/Applications`.
    let personal = USUAL_PLACES
        .iter()
        .filter_map(|place| Some(dirs::home_dir()?.join("Applications").join(place.strip_prefix("/Applications/")?)));
    USUAL_PLACES.iter().map(PathBuf::from).chain(personal).collect()
}

/// Playwright keeps each browser at `<cache>/chromium…-<revision>/<platform>/<program>`.
fn in_playwright_cache<'a>(mut programs: impl Iterator<Item = &'a &'a str>) -> Option<PathBuf> {
    let entries = |folder: &Path| {
        fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect::<Vec<_>>()
    };
    let cache = env::var_os("PLAYWRIGHT_BROWSERS_PATH").map(PathBuf::from);
    let mut builds = entries(&cache.or_else(|| Some(dirs::cache_dir()?.join("ms-playwright")))?);
    builds.sort_by(|a, b| b.cmp(a));
    let folders: Vec<PathBuf> = builds.iter().flat_map(|build| entries(build)).collect();
    programs.find_map(|program| folders.iter().find_map(|folder| which::which(folder.join(program)).ok()))
}
