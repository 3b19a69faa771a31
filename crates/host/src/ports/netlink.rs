//! Asks Linux for its listening sockets. `/proc` says the same, but first searches the whole table of connections.

use std::io;
use std::net::{IpAddr, Ipv6Addr, SocketAddr};

use rustix::net::{AddressFamily, RecvFlags, SendFlags, SocketFlags, SocketType, netlink, recv, send, socket_with};

const SOCK_DIAG_BY_FAMILY: u16 = 20;
const TCP_LISTEN: u32 = 10;
/// In bytes: `nlmsghdr`, and that with an `inet_diag_req_v2` after it.
const HEADER: usize = 16;
const REQUEST: usize = HEADER + 56;
/// The kernel sends no more at once.
const LONGEST_DATAGRAM: usize = 32 * 1024;

/// Every listening TCP socket, with its inode. It fails in sandboxes and kernels that lack `sock_diag`.
pub(super) fn listening() -> io::Result<Vec<(SocketAddr, u64)>> {
    Ok([of_family(AddressFamily::INET)?, of_family(AddressFamily::INET6)?].concat())
}

fn of_family(family: AddressFamily) -> io::Result<Vec<(SocketAddr, u64)>> {
    let socket =
        socket_with(AddressFamily::NETLINK, SocketType::DGRAM, SocketFlags::CLOEXEC, Some(netlink::SOCK_DIAG))?;
    send(&socket, &request(family), SendFlags::empty())?;
    let (mut found, mut buffer) = (Vec::new(), vec![0; LONGEST_DATAGRAM]);
    loop {
        // The kernel has each part ready by the time that the one before is read.
        let (length, _) = recv(&socket, &mut buffer[..], RecvFlags::DONTWAIT)?;
        let mut rest = &buffer[..length];
        while !rest.is_empty() {
            let (kind, body) = take_message(&mut rest).ok_or(io::ErrorKind::InvalidData)?;
            match kind {
                SOCK_DIAG_BY_FAMILY => found.push(listener_in(body, family).ok_or(io::ErrorKind::InvalidData)?),
                // The end carries an error number, and a list that was cut short must not pass for a whole one.
                _ if i32::from(kind) == libc::NLMSG_DONE && bytes_at(body, 0) == Some([0; 4]) => return Ok(found),
                _ => return Err(io::ErrorKind::Unsupported.into()),
            }
        }
    }
}

fn request(family: AddressFamily) -> Vec<u8> {
    let flags = (libc::NLM_F_REQUEST | libc::NLM_F_DUMP) as u16;
    let mut request = Vec::from((REQUEST as u32).to_ne_bytes());
    request.extend([SOCK_DIAG_BY_FAMILY, flags].map(u16::to_ne_bytes).concat());
    request.resize(HEADER, 0);
    request.extend([family.as_raw() as u8, libc::IPPROTO_TCP as u8, 0, 0]);
    request.extend((1_u32 << TCP_LISTEN).to_ne_bytes());
    request.resize(REQUEST, 0);
    request
}

/// Its type and its body.
fn take_message<'a>(rest: &mut &'a [u8]) -> Option<(u16, &'a [u8])> {
    let length = u32::from_ne_bytes(bytes_at(rest, 0)?) as usize;
    let message = (u16::from_ne_bytes(bytes_at(rest, 4)?), rest.get(HEADER..length)?);
    *rest = rest.get(length.next_multiple_of(4)..).unwrap_or_default();
    Some(message)
}

/// Reads an `inet_diag_msg`.
fn listener_in(body: &[u8], family: AddressFamily) -> Option<(SocketAddr, u64)> {
    const PORT: usize = 4;
    const ADDRESS: usize = 8;
    const INODE: usize = 68;
    let address = match family {
        AddressFamily::INET => IpAddr::from(bytes_at::<4>(body, ADDRESS)?),
        _ => Ipv6Addr::from(bytes_at::<16>(body, ADDRESS)?).to_canonical(),
    };
    let (port, inode) = (u16::from_be_bytes(bytes_at(body, PORT)?), u32::from_ne_bytes(bytes_at(body, INODE)?));
    Some((SocketAddr::new(address, port), inode.into()))
}

fn bytes_at<const N: usize>(bytes: &[u8], at: usize) -> Option<[u8; N]> {
    bytes.get(at..)?.first_chunk().copied()
}

#[cfg(test)]
mod tests {
    use std::net::{TcpListener, TcpStream};

    use super::*;

    #[test]
    fn it_agrees_with_proc_on_more_listeners_than_one_datagram_holds() {
        let hosts = ["127.0.0.1:0", "[::1]:0", "[::ffff:127.0.0.1]:0"].into_iter().cycle();
        // A machine may have no IPv6.
        let listeners: Vec<TcpListener> = hosts.take(450).filter_map(|host| TcpListener::bind(host).ok()).collect();
        let _connection = TcpStream::connect(listeners[0].local_addr().unwrap()).unwrap();
        let ours: Vec<_> = listeners.iter().map(|it| rustix::fs::fstat(it).unwrap().st_ino).collect();
        let only_ours = |mut all: Vec<(SocketAddr, u64)>| {
            all.retain(|(_, inode)| ours.contains(inode));
            all.sort();
            all.dedup();
            all
        };
        let found = only_ours(listening().unwrap());
        assert_eq!(found.len(), listeners.len());
        assert_eq!(found, only_ours(crate::procfs::listening()));
    }
}
