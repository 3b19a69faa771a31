//! How to get a browser on this system.

use std::env::consts;
use std::path::PathBuf;

use elenchos_base::paths::cache_folder;

const INSTALL: &str = "elenchos install-browser";

/// What decides which browser can be had.
pub struct System {
    os: &'static str,
    processor: &'static str,
    /// `ID` and `ID_LIKE` of a Linux distribution.
    families: Vec<String>,
}

impl System {
    pub fn this() -> Self {
        Self::new(consts::OS, consts::ARCH, &std::fs::read_to_string("/etc/os-release").unwrap_or_default())
    }

    fn new(os: &'static str, processor: &'static str, release: &str) -> Self {
        let values = release.lines().filter_map(|line| line.strip_prefix("ID=").or(line.strip_prefix("ID_LIKE=")));
        let families = values.flat_map(|value| value.trim_matches('"').split(' ')).map(str::to_owned).collect();
        Self { os, processor, families }
    }

    fn is(&self, family: &str) -> bool {
        self.families.iter().any(|it| it == family)
    }

    /// Chrome for Testing's name for it, if there is a build.
    pub fn platform(&self) -> Option<&'static str> {
        match (self.os, self.processor) {
            ("linux", "x86_64") if !self.is("alpine") && !self.is("nixos") => Some("linux64"),
            ("macos", "aarch64") => Some("mac-arm64"),
            ("macos", _) => Some("mac-x64"),
            // Windows on Arm emulates it.
            ("windows", _) => Some("win64"),
            _ => None,
        }
    }

    /// The command that installs a whole browser, with the libraries that it needs.
    pub fn package_command(&self) -> &'static str {
        match self.os {
            "macos" => "brew install --cask google-chrome",
            "windows" => "winget install Google.Chrome",
            _ if self.is("alpine") => "apk add chromium",
            _ if self.is("ubuntu") => "sudo snap install chromium",
            _ if self.is("fedora") || self.is("rhel") => "sudo dnf install chromium",
            _ if self.is("arch") => "sudo pacman -S chromium",
            _ if self.is("suse") => "sudo zypper install chromium",
            _ if self.is("nixos") => "nix-env -iA nixos.chromium",
            _ => "sudo apt-get install chromium",
        }
    }

    /// The headless shell cannot show a window.
    pub fn command_for_a_browser(&self, headless: bool) -> &'static str {
        if headless && self.platform().is_some() { INSTALL } else { self.package_command() }
    }
}

/// Each browser that `install-browser` has fetched is at `<version>/<folder>/<program>` in it.
pub fn browsers_folder() -> Option<PathBuf> {
    Some(cache_folder()?.join("browsers"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_system_has_one_command() {
        for (os, processor, release, headless, command) in [
            ("macos", "aarch64", "", true, INSTALL),
            ("macos", "aarch64", "", false, "brew install --cask google-chrome"),
            ("windows", "aarch64", "", true, INSTALL),
            ("linux", "x86_64", "ID=debian", true, INSTALL),
            ("linux", "x86_64", "NAME=x\nID=alpine", true, "apk add chromium"),
            ("linux", "aarch64", "ID=\"rocky\"\nID_LIKE=\"rhel centos\"", true, "sudo dnf install chromium"),
        ] {
            assert_eq!(System::new(os, processor, release).command_for_a_browser(headless), command);
        }
    }
}
