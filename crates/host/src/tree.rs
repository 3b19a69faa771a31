//! Which processes belong to a child. A `root` is a [`Child::tree_root`](crate::Child::tree_root).

/// Whether `pid` is `root` or was started under it.
pub fn contains(root: u32, pid: u32) -> bool {
    members(root).contains(&pid)
}

/// The processes of the tree at this moment.
#[cfg(target_os = "linux")]
pub fn members(root: u32) -> Vec<u32> {
    use crate::procfs;

    with_descendants(vec![root], procfs::processes().filter_map(|pid| Some((pid, procfs::parent(pid)?))))
}

/// The processes of the tree at this moment. Nothing adopts orphans here, but they keep their session and group, or
/// else the [`marker`] in their environment.
#[cfg(target_os = "macos")]
pub fn members(root: u32) -> Vec<u32> {
    let all = crate::libproc::processes();
    let own = all.iter().find(|it| it.pid == root);
    let is_marked = |it: &crate::libproc::Process| {
        let own = own.filter(|own| it.parent == 1 && it.started >= own.started);
        own.is_some_and(|own| {
            has_variable(&crate::libproc::arguments_and_environment(it.pid), &marker(root, own.started))
        })
    };
    let kin = all.iter().filter(|it| it.pid != root && (it.session == Some(root) || it.group == root || is_marked(it)));
    let kin = kin.map(|it| it.pid);
    with_descendants(std::iter::once(root).chain(kin).collect(), all.iter().map(|it| (it.pid, it.parent)))
}

/// The processes of the tree at this moment: those of its job object.
#[cfg(windows)]
pub fn members(root: u32) -> Vec<u32> {
    crate::win32::job::Job::of(root).and_then(|job| job.members().ok()).unwrap_or_else(|| vec![root])
}

/// The name of a variable that all of a tree inherits. The time tells its root from an earlier process of that number.
#[cfg(any(target_os = "macos", all(test, unix)))]
pub(crate) fn marker(root: u32, started: u64) -> String {
    format!("ELENCHOS_TREE_{root}_{started}")
}

/// `strings` are those of a process, each ended by a NUL.
#[cfg(any(target_os = "macos", all(test, unix)))]
fn has_variable(strings: &[u8], name: &str) -> bool {
    strings.split(|byte| *byte == 0).any(|it| it.strip_prefix(name.as_bytes()).is_some_and(|it| it.starts_with(b"=")))
}

/// Adds every process below those found, parents first. `all` pairs each process with its parent.
#[cfg(unix)]
fn with_descendants(mut found: Vec<u32>, all: impl Iterator<Item = (u32, u32)>) -> Vec<u32> {
    let mut children = std::collections::HashMap::<u32, Vec<u32>>::new();
    for (pid, parent) in all.filter(|(pid, _)| !found.contains(pid)) {
        children.entry(parent).or_default().push(pid);
    }
    let mut next = 0;
    while let Some(pid) = found.get(next) {
        found.extend(children.remove(pid).unwrap_or_default());
        next += 1;
    }
    found
}

#[cfg(all(test, unix))]
mod tests {
    #[test]
    fn a_marker_is_found_only_whole() {
        let strings = b"/bin/node\0\0node\0ELENCHOS_TREE_1_2\0A=ELENCHOS_TREE_3_4=1\0ELENCHOS_TREE_5_67=1\0";
        let found =
            [(1, 2), (3, 4), (5, 6), (5, 67)].map(|(pid, at)| super::has_variable(strings, &super::marker(pid, at)));
        assert_eq!(found, [false, false, false, true]);
    }

    #[test]
    fn each_descendant_is_listed_once_and_no_stranger() {
        let all = [(5, 4), (4, 2), (3, 1), (2, 1), (7, 1), (8, 7)];
        assert_eq!(super::with_descendants(vec![2, 4, 7], all.into_iter()), [2, 4, 7, 5, 8]);
    }
}
