//! Free ports, and who holds the others.

mod claim;
#[cfg(any(target_os = "macos", test))]
mod lsof;
#[cfg(target_os = "linux")]
mod netlink;

use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::{fmt, io};

pub use claim::Claim;

/// A port that nothing listens on just now.
pub fn free_port() -> io::Result<u16> {
    Ok(TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?.port())
}

/// Who holds a port. Another user's process cannot be named.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Owner {
    pub pid: Option<u32>,
    pub name: Option<String>,
}

impl fmt::Display for Owner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.name, self.pid) {
            (Some(name), Some(pid)) => write!(f, "`{name}` (process {pid})"),
            (None, Some(pid)) => write!(f, "process {pid}"),
            (_, None) => f.write_str("another process"),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Holder {
    Nobody,
    /// Every listener belongs to the trees that were asked about.
    Tree,
    /// At least one listener does not.
    Other(Owner),
    /// The address is of another machine.
    Unknown,
}

/// A listening socket, where the system names its process.
#[cfg(any(not(target_os = "linux"), test))]
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Listener {
    pub address: SocketAddr,
    pub pid: u32,
}

/// Whether a socket that is bound there could take a connection to one of `addresses`.
fn answers(bound: &SocketAddr, addresses: &[SocketAddr]) -> bool {
    addresses.iter().any(|asked| {
        // A socket on `::` takes IPv4 too, and a connection to the unspecified address goes to loopback.
        let wildcard = bound.ip().is_unspecified() && (bound.is_ipv6() || asked.is_ipv4());
        let local = asked.ip().is_unspecified() && bound.ip().is_loopback();
        asked.port() == bound.port() && (wildcard || local || asked.ip().to_canonical() == bound.ip().to_canonical())
    })
}

/// Who would answer a connection to any of `addresses`. Each of `trees` is a [`Child::tree_root`](crate::Child::tree_root).
#[cfg(target_os = "linux")]
pub fn holder(addresses: &[SocketAddr], trees: &[u32]) -> Holder {
    use crate::procfs;

    let mut inodes: Vec<u64> = netlink::listening()
        .unwrap_or_else(|_| procfs::listening())
        .into_iter()
        .filter(|(bound, _)| answers(bound, addresses))
        .map(|(_, inode)| inode)
        .collect();
    if inodes.is_empty() {
        return Holder::Nobody;
    }
    let members = trees.iter().copied().flat_map(crate::tree::members);
    for ours in members.flat_map(procfs::sockets) {
        inodes.retain(|inode| *inode != ours);
    }
    if inodes.is_empty() {
        return Holder::Tree;
    }
    let pid = procfs::processes().find(|pid| procfs::sockets(*pid).any(|inode| inodes.contains(&inode)));
    Holder::Other(Owner { pid, name: pid.and_then(procfs::name) })
}

/// Who would answer a connection to any of `addresses`. Each of `trees` is a [`Child::tree_root`](crate::Child::tree_root).
#[cfg(not(target_os = "linux"))]
pub fn holder(addresses: &[SocketAddr], trees: &[u32]) -> Holder {
    #[cfg(windows)]
    use crate::win32::{process_name, tcp::listeners};
    #[cfg(target_os = "macos")]
    use {crate::libproc::process_name, lsof::listeners};

    let listeners = listeners();
    // Only Windows lists the sockets of other users.
    let is_complete = cfg!(windows) && listeners.is_ok();
    let members: Vec<u32> = trees.iter().copied().flat_map(crate::tree::members).collect();
    let patience = std::time::Duration::from_millis(250);
    let connects = |address| std::net::TcpStream::connect_timeout(address, patience).is_ok();
    let is_hidden = |address| !is_complete && connects(address);
    match judge(&listeners.unwrap_or_default(), addresses, &members, is_hidden) {
        Holder::Other(Owner { pid, .. }) => Holder::Other(Owner { pid, name: pid.and_then(process_name) }),
        holder => holder,
    }
}

/// `is_hidden` tells whether something answers at an address that has no listed socket. That is never taken for ours.
#[cfg(any(not(target_os = "linux"), test))]
fn judge<'a>(
    listeners: &[Listener],
    addresses: &'a [SocketAddr],
    members: &[u32],
    is_hidden: impl Fn(&'a SocketAddr) -> bool,
) -> Holder {
    let answering: Vec<&Listener> = listeners.iter().filter(|it| answers(&it.address, addresses)).collect();
    let is_listed = |address: &SocketAddr| answering.iter().any(|it| answers(&it.address, &[*address]));
    if let Some(stranger) = answering.iter().find(|it| !members.contains(&it.pid)) {
        Holder::Other(Owner { pid: Some(stranger.pid).filter(|pid| *pid != 0), name: None })
    } else if addresses.iter().any(|address| !is_listed(address) && is_hidden(address)) {
        Holder::Other(Owner::default())
    } else if answering.is_empty() {
        Holder::Nobody
    } else {
        Holder::Tree
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_listener_is_traced_to_its_process() {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap();
        let us = std::process::id();
        assert_eq!(holder(&[address], &[us]), Holder::Tree);
        assert!(matches!(holder(&[address], &[]), Holder::Other(Owner { pid: Some(_), name: Some(_) })));
        let elsewhere = SocketAddr::from(([127, 0, 0, 2], address.port()));
        assert_eq!(holder(&[elsewhere], &[]), Holder::Nobody);
    }

    #[test]
    fn a_port_is_ours_only_if_all_that_answers_is_known_to_be() {
        let asked = ["127.0.0.1:80", "[::1]:80"].map(|address| address.parse().unwrap());
        let at = |address: &str, pid| Listener { address: address.parse().unwrap(), pid };
        let stranger = |pid| Holder::Other(Owner { pid, name: None });
        assert_eq!(judge(&[at("0.0.0.0:81", 2)], &asked, &[1], |_| false), Holder::Nobody);
        assert_eq!(judge(&[at("[::]:80", 1)], &asked, &[1], |_| true), Holder::Tree);
        assert_eq!(judge(&[at("[::]:80", 1), at("127.0.0.1:80", 2)], &asked, &[1], |_| false), stranger(Some(2)));
        assert_eq!(judge(&[at("0.0.0.0:80", 1)], &asked, &[1], SocketAddr::is_ipv6), stranger(None));
        assert_eq!(judge(&[], &asked, &[1], |_| true), stranger(None));
    }

    #[test]
    fn a_claim_is_sole_until_it_is_dropped() {
        let claim = Claim::any_free().unwrap();
        let port = claim.port();
        assert!(Claim::try_take(port).unwrap().is_none());
        drop(claim);
        // A child that another test is just starting holds a copy for a moment.
        let is_free = || Claim::try_take(port).unwrap().is_some();
        assert!((0..500).any(|_| is_free() || {
            std::thread::sleep(std::time::Duration::from_millis(10));
            false
        }));
    }
}
