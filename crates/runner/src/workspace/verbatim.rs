//! Tells which files hold the very bytes of their blobs. That is quicker than to have git hash them.
//!
//! It never finds that a file differs. Links, converted files and all else in doubt are git's to judge.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use elenchos_base::sha256_hex;
use elenchos_host::git::path_from_bytes;
use elenchos_host::parallel;
use sha1::{Digest, Sha1};

use super::listing::Entry;
use super::stamp::Stamp;

/// An entry, and the stamp that its file must have, if that matters.
type Expected<'a> = (Entry<'a>, Option<&'a Stamp>);

/// Those of `files` below `top` that may not be as expected.
pub(super) fn in_doubt<'a>(top: &Path, mut files: Vec<Expected<'a>>) -> Vec<Expected<'a>> {
    if has_real_folders(top, &files) {
        let mut verbatim = parallel::map(&files, |file| is_verbatim(top, *file)).into_iter();
        files.retain(|_| verbatim.next() != Some(true));
    }
    files
}

/// A file that is reached through a link is not in the tree, whatever it holds.
fn has_real_folders(top: &Path, files: &[Expected<'_>]) -> bool {
    let mut seen = HashSet::new();
    let is_real = |folder| fs::symlink_metadata(top.join(path_from_bytes(folder))).is_ok_and(|it| it.is_dir());
    files.iter().all(|(entry, _)| entry.folders().take_while(|folder| seen.insert(*folder)).all(is_real))
}

fn is_verbatim(top: &Path, (entry, stamp): Expected<'_>) -> bool {
    let Some((blob, found)) = blob_of(&top.join(entry.path()), entry.mode) else { return false };
    let object = entry.object();
    let is_sha1 = object.len() == 2 * Sha1::output_size();
    stamp.is_none_or(|stamp| *stamp == found)
        && object == if is_sha1 { hex::encode(Sha1::digest(blob)) } else { sha256_hex(blob) }
}

/// What git would hash for a small regular file, if it has this `mode`.
#[cfg(unix)]
fn blob_of(path: &Path, mode: &[u8]) -> Option<(Vec<u8>, Stamp)> {
    use std::io::Read;
    use std::os::unix::fs::MetadataExt;

    use rustix::fs::{Mode, OFlags, open};

    /// In bytes. A larger file is likely to have been through a filter, and would then be read twice.
    const LARGEST_FILE: u64 = 1 << 20;

    // It may be a link, or a named pipe that would wait for ever.
    let flags = OFlags::RDONLY | OFlags::CLOEXEC | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::NOCTTY;
    let mut file = fs::File::from(open(path, flags, Mode::empty()).ok()?);
    let found = file.metadata().ok().filter(|it| it.is_file() && it.len() <= LARGEST_FILE)?;
    let found_mode = if found.mode() & 0o100 == 0 { b"100644" } else { b"100755" };
    let mut blob = format!("blob {}\0", found.len()).into_bytes();
    let (start, length) = (blob.len(), found.len() as usize);
    // One byte more, so that a file which has grown meanwhile does not fit.
    blob.resize(start + length + 1, 0);
    let is_whole = file.read(&mut blob[start..]).ok()? == length;
    blob.pop();
    (is_whole && found_mode == mode).then_some((blob, Stamp::of_metadata(&found)))
}

/// Git for Windows usually converts line ends too, so little would be gained there.
#[cfg(not(unix))]
fn blob_of(_: &Path, _: &[u8]) -> Option<(Vec<u8>, Stamp)> {
    None
}

#[cfg(test)]
#[cfg(unix)]
mod tests {
    use std::os::unix::fs::{PermissionsExt, symlink};
    use std::path::PathBuf;

    use elenchos_host::Launcher;
    use elenchos_host::git::Git;

    use super::super::Listing;
    use super::*;

    const FILES: [&str; 4] = ["a/b/deep.txt", "a/near.txt", "run.sh", "top.txt"];

    /// The files in doubt after `change`, in a repository whose objects are named by `format`.
    async fn doubted(format: &str, change: impl Fn(&Path) -> std::io::Result<()>) -> Vec<PathBuf> {
        let folder = tempfile::tempdir().unwrap();
        let top = folder.path();
        fs::create_dir_all(top.join("a/b")).unwrap();
        FILES.iter().for_each(|name| fs::write(top.join(name), "same").unwrap());
        fs::set_permissions(top.join("run.sh"), PermissionsExt::from_mode(0o755)).unwrap();
        let git = Git::new(&Launcher::default(), top);
        git.call(["init", "--object-format", format]).run().await.unwrap();
        git.call(["add", "--force", "."]).run().await.unwrap();
        let listing = Listing::new(git.call(["ls-files", "--stage", "-z"]).bytes().await.unwrap());
        change(top).unwrap();
        let files = listing.entries().map(|entry| (entry, None)).collect();
        in_doubt(top, files).into_iter().map(|(entry, _)| entry.path()).collect()
    }

    #[tokio::test]
    async fn only_changed_bytes_are_in_doubt_under_either_hash() {
        for format in ["sha1", "sha256"] {
            assert_eq!(doubted(format, |top| fs::write(top.join("top.txt"), "sane")).await, [Path::new("top.txt")]);
        }
    }

    #[tokio::test]
    async fn a_file_that_is_gone_or_has_another_mode_is_in_doubt() {
        let change = |top: &Path| {
            fs::remove_file(top.join("a/near.txt"))?;
            fs::set_permissions(top.join("run.sh"), PermissionsExt::from_mode(0o644))?;
            fs::set_permissions(top.join("top.txt"), PermissionsExt::from_mode(0o755))
        };
        assert_eq!(doubted("sha1", change).await, ["a/near.txt", "run.sh", "top.txt"].map(Path::new));
    }

    #[tokio::test]
    async fn a_named_pipe_is_in_doubt_and_is_not_waited_for() {
        let change = |top: &Path| {
            fs::remove_file(top.join("top.txt"))?;
            std::process::Command::new("mkfifo").arg(top.join("top.txt")).status().map(|it| assert!(it.success()))
        };
        assert_eq!(doubted("sha1", change).await, [Path::new("top.txt")]);
    }

    #[tokio::test]
    async fn the_same_bytes_behind_a_link_are_in_doubt() {
        for (linked, file) in [("run.sh", "run.sh"), ("a/b", "a/b/deep.txt"), ("a", "a/near.txt")] {
            let change = |top: &Path| {
                fs::rename(top.join(linked), top.join("moved"))?;
                symlink(top.join("moved"), top.join(linked))
            };
            assert!(doubted("sha1", change).await.contains(&file.into()), "{linked}");
        }
    }
}
