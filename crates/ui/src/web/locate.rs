//! Finds a browser on this machine.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::{env, fs};

use elenchos_base::paths::Canonical;
use elenchos_base::{Code, Problem};

use super::obtaining::{System, browsers_folder};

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

/// The first of [`locate_browsers`].
pub fn locate_browser(configured: Option<&Path>, headless: bool) -> Result<PathBuf, Problem> {
    locate_browsers(configured, headless).map(|mut all| all.swap_remove(0))
}

/// The configured browser, else `$ELENCHOS_BROWSER`, else all that are found, the best first. Never empty. A headless
/// shell starts fastest, but cannot show a window.
pub fn locate_browsers(configured: Option<&Path>, headless: bool) -> Result<Vec<PathBuf>, Problem> {
    let from_environment = env::var_os("ELENCHOS_BROWSER").filter(|value| !value.is_empty()).map(PathBuf::from);
    let named = configured.map(|path| (path, "verification.browser"));
    if let Some((path, source)) = named.or(from_environment.as_deref().map(|path| (path, "ELENCHOS_BROWSER"))) {
        return which::which(path).map(|it| vec![it]).map_err(|_| {
            let message =
                format!("the browser `{}`, named by {source}, is not a program on this machine", path.display());
            Problem::new(Code::NoBrowser, message, format!("point {source} at Chromium, Chrome or Edge, or unset it"))
        });
    }
    let shells = SHELLS.iter().filter(|_| headless);
    let installed = shells.clone().chain(BROWSERS).map(PathBuf::from).chain(usual_places());
    let of_playwright = env::var_os("PLAYWRIGHT_BROWSERS_PATH").map(PathBuf::from);
    let of_playwright = of_playwright.or_else(|| Some(dirs::cache_dir()?.join("ms-playwright")));
    let mut found: Vec<PathBuf> = (in_cache(browsers_folder(), shells.clone()).into_iter())
        .chain(installed.filter_map(|name| which::which(name).ok()))
        .chain(in_cache(of_playwright, shells.chain(&["chrome"])))
        .collect();
    let mut seen = HashSet::new();
    found.retain(|program| seen.insert(program.canonical().unwrap_or_else(|_| program.clone())));
    found.sort_by_key(|program| is_a_snap(program));
    if found.is_empty() {
        let hint = format!("run `{}`", System::this().command_for_a_browser(headless));
        return Err(Problem::new(Code::NoBrowser, "no Chromium, Chrome or Edge was found", hint));
    }
    Ok(found)
}

/// A snap cannot read the cache folder, where a run's files are. On Ubuntu, `chromium-browser` starts one.
fn is_a_snap(program: &Path) -> bool {
    program.starts_with("/snap") || (program.ends_with("chromium-browser") && Path::new("/snap/bin/chromium").exists())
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

/// Playwright and `install-browser` keep each browser at `<cache>/<version>/<platform>/<program>`.
fn in_cache<'a>(cache: Option<PathBuf>, mut programs: impl Iterator<Item = &'a &'a str>) -> Option<PathBuf> {
    let entries = |folder: &Path| {
        let whole = fs::read_dir(folder).into_iter().flatten().flatten();
        whole.filter(|it| !it.file_name().to_string_lossy().starts_with('.')).map(|it| it.path()).collect::<Vec<_>>()
    };
    let mut builds = entries(&cache?);
    builds.sort_by(|a, b| b.cmp(a));
    let folders: Vec<PathBuf> = builds.iter().flat_map(|build| entries(build)).collect();
    programs.find_map(|program| folders.iter().find_map(|folder| which::which(folder.join(program)).ok()))
}
