//! Where Elenchos keeps things, and careful ways to write and compare paths.

mod canonical;

use std::fs;
use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};

pub use canonical::Canonical;

fn home_override() -> Option<PathBuf> {
    std::path::absolute(std::env::var_os("ELENCHOS_HOME")?).ok()
}

/// For what can be made again, such as worktrees. `None` for a user with no home folder.
pub fn cache_folder() -> Option<PathBuf> {
    home_override().or_else(|| Some(dirs::cache_dir()?.join("elenchos")))
}

/// For what must last, such as approvals. `None` for a user with no home folder.
pub fn data_folder() -> Option<PathBuf> {
    home_override().or_else(|| Some(dirs::data_dir()?.join("elenchos")))
}

/// The absolute path with every link followed. The path need not exist.
pub fn resolve(path: &Path) -> io::Result<PathBuf> {
    const MOST_LINKS: usize = 40;
    resolve_within(&std::path::absolute(path)?, MOST_LINKS)
}

fn resolve_within(path: &Path, links_left: usize) -> io::Result<PathBuf> {
    if let Ok(real) = path.canonical() {
        return Ok(real);
    }
    let (Some(parent), Some(last)) = (path.parent(), path.components().next_back()) else {
        return Ok(path.to_owned());
    };
    let parent = resolve_within(parent, links_left)?;
    if last == Component::ParentDir {
        return Ok(parent.parent().unwrap_or(&parent).to_owned());
    }
    let path = parent.join(last);
    match (fs::read_link(&path), links_left.checked_sub(1)) {
        (Ok(target), Some(links_left)) => resolve_within(&parent.join(target), links_left),
        (Ok(_), None) => Err(io::Error::other("too many levels of symbolic links")),
        (Err(_), _) => Ok(path),
    }
}

/// Where `path` lies below `root`, after following the links in both. `None` if it lies outside.
pub fn relative_within(root: &Path, path: &Path) -> Option<PathBuf> {
    Some(resolve(path).ok()?.strip_prefix(resolve(root).ok()?).ok()?.to_owned())
}

/// The bytes of a regular file of at most `limit` bytes. Anything else is an error, before any of it is read.
pub fn read_up_to(limit: usize, path: &Path) -> io::Result<Vec<u8>> {
    // Asked before opening, since opening a named pipe would wait for ever.
    let metadata = path.metadata()?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    if metadata.len() > limit as u64 {
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, format!("it is larger than {} MB", limit >> 20)));
    }
    fs::read(path)
}

/// Replaces a file in one step, so that no reader and no crash can see half of it.
pub fn write_atomically(path: &Path, bytes: impl AsRef<[u8]>) -> io::Result<()> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    // Unlike the default for temporary files, this gives the permissions of any new file.
    let mut file = tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
    if let Ok(existing) = fs::metadata(path) {
        file.as_file().set_permissions(existing.permissions())?;
    }
    file.write_all(bytes.as_ref())?;
    file.persist(path)?;
    Ok(())
}

/// Makes a folder, and any that are missing above it, for this user's eyes only.
pub fn create_private_folder(path: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

/// Removes a folder with all that is in it, read-only folders included. A missing folder is no error.
pub fn remove_tree(path: &Path) -> io::Result<()> {
    match fs::remove_dir_all(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        Err(error) if error.kind() == io::ErrorKind::PermissionDenied => {
            unlock_folders(path);
            fs::remove_dir_all(path)
        }
        result => result,
    }
}

fn unlock_folders(path: &Path) {
    if !fs::symlink_metadata(path).is_ok_and(|metadata| metadata.is_dir()) {
        return;
    }
    #[cfg(unix)]
    let _ = fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o700));
    for entry in fs::read_dir(path).into_iter().flatten().flatten() {
        unlock_folders(&entry.path());
    }
}

#[cfg(test)]
#[cfg(unix)]
mod tests {
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    #[test]
    fn containment_sees_through_links_and_dots() {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().join("root");
        fs::create_dir(&root).unwrap();
        symlink("..", root.join("up")).unwrap();
        symlink("../missing", root.join("dangling")).unwrap();
        symlink("loop", root.join("loop")).unwrap();
        let within = |path: &str| relative_within(&root, &root.join(path));
        assert_eq!(within("new/../file"), Some("file".into()));
        assert_eq!(within("up/root/file"), Some("file".into()));
        for outside in ["../root2", "up/file", "dangling", "new/../../file", "new/../up/file", "loop"] {
            assert_eq!(within(outside), None, "{outside}");
        }
    }

    #[test]
    fn an_atomic_write_keeps_permissions_and_leaves_one_file() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("file");
        write_atomically(&path, "one").unwrap();
        fs::set_permissions(&path, fs::Permissions::from_mode(0o640)).unwrap();
        write_atomically(&path, "two").unwrap();
        assert_eq!(fs::read_to_string(&path).unwrap(), "two");
        assert_eq!(fs::metadata(&path).unwrap().permissions().mode() & 0o777, 0o640);
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}

#[cfg(test)]
#[cfg(windows)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_place_lies_within_it() {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonical().unwrap();
        assert!(!root.to_str().unwrap().starts_with(r"\\"));
        for spelling in [root.canonicalize().unwrap(), root.to_str().unwrap().replace('\\', "/").into()] {
            assert_eq!(relative_within(&root, &spelling.join("new")), Some("new".into()));
        }
        assert_eq!(relative_within(&root, &root.join(r"..\other")), None);
    }
}
