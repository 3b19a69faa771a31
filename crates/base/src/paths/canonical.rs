//! One spelling for each place, so that paths can be compared, shown and given to git.

use std::io;
use std::path::{Path, PathBuf};

pub trait Canonical {
    /// Like [`Path::canonicalize`], but without the `\\?\` of Windows and the second name that macOS has for its data.
    fn canonical(&self) -> io::Result<PathBuf>;
}

impl Canonical for Path {
    fn canonical(&self) -> io::Result<PathBuf> {
        let real = self.canonicalize()?;
        let usual = if cfg!(windows) {
            real.to_str().and_then(without_verbatim_prefix).map(PathBuf::from)
        } else if cfg!(target_os = "macos") {
            without_data_volume(&real)
        } else {
            None
        };
        Ok(usual.unwrap_or(real))
    }
}

/// `None` if the path would mean something else without the prefix.
fn without_verbatim_prefix(path: &str) -> Option<String> {
    let rest = path.strip_prefix(r"\\?\")?;
    if rest.split('\\').any(|name| name.ends_with(['.', ' ']) || name.eq_ignore_ascii_case("nul")) {
        return None;
    }
    match (rest.strip_prefix(r"UNC\"), rest.as_bytes()) {
        (Some(share), _) => Some(format!(r"\\{share}")),
        (None, [drive, b':', b'\\', ..]) => Some(format!("{}{}", char::from(*drive).to_ascii_uppercase(), &rest[1..])),
        _ => None,
    }
}

/// `/Users` and its like are also below `/System/Volumes/Data`, by a kind of link that is not followed as one.
fn without_data_volume(path: &Path) -> Option<PathBuf> {
    let usual = Path::new("/").join(path.strip_prefix("/System/Volumes/Data").ok()?);
    (usual.symlink_metadata().is_ok() && !usual.starts_with("/Volumes")).then_some(usual)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_prefix_goes_unless_the_meaning_would_change() {
        assert_eq!(without_verbatim_prefix(r"\\?\c:\Zoë\a.txt").unwrap(), r"C:\Zoë\a.txt");
        assert_eq!(without_verbatim_prefix(r"\\?\UNC\host\share\a").unwrap(), r"\\host\share\a");
        for kept in [r"\\?\C:\a.\b", r"\\?\C:\a ", r"\\?\C:\NUL", r"\\?\Volume{1}\a", r"\\?\é:\"] {
            assert_eq!(without_verbatim_prefix(kept), None, "{kept}");
        }
    }
}
