//! Holds WebSockets to a fence. DevTools cannot pause one, so the context has a proxy, which nothing else goes through.
//! That binds every page, frame and worker alike, and changes nothing that a script can see.

use std::io;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::{Arc, Weak};

use elenchos_host::ports::Holder;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, copy_bidirectional};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::{AbortHandle, JoinSet};
use url::{Host, Url};

use super::devtools::commands::CreateContext;
use super::fence::Fence;
use super::state::Watcher;

/// In bytes. Chromium allows a quarter of this for cookies.
const LONGEST_HEAD: u64 = 1 << 20;
const TUNNEL_OPEN: &[u8] = b"HTTP/1.1 200 OK\r\n\r\n";
const FORBIDDEN: &[u8] = b"HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\n\r\n";

pub struct SocketGate {
    listener: TcpListener,
    fence: Fence,
}

/// Dropping it ends the gate, and every socket that goes through it.
pub struct OpenGate(AbortHandle);

impl Drop for OpenGate {
    fn drop(&mut self) {
        self.0.abort();
    }
}

impl SocketGate {
    /// Adds itself to the command that will make the context.
    pub async fn bind(fence: Fence, context: &mut CreateContext) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        // Sockets to an origin that is wholly inside need no judging.
        let straight = fence.prefixes().filter(|url| url.path() == "/").filter_map(|url| {
            // The list has a syntax of its own.
            let is_plain = |host: &&str| !host.starts_with('.') && !host.contains([';', ',']);
            let (host, port) = (url.host_str().filter(is_plain)?, url.port_or_known_default()?);
            Some(format!(";{}://{host}:{port}", url.scheme().replace("http", "ws")))
        });
        context.proxy_server = Some(format!("http://{}", listener.local_addr()?));
        // The first rule takes back the browser's own exception for loopback.
        context.proxy_bypass_list = Some(format!("<-loopback>;http://*;https://*{}", straight.collect::<String>()));
        Ok(Self { listener, fence })
    }

    pub fn open(self, watcher: &Arc<Watcher>) -> OpenGate {
        let watcher = Arc::downgrade(watcher);
        let serving = tokio::spawn(async move {
            let mut sockets = JoinSet::new();
            while let Ok((browser, _)) = self.listener.accept().await {
                sockets.spawn(pass(BufReader::new(browser), self.fence.clone(), Weak::clone(&watcher)));
                while sockets.try_join_next().is_some() {}
            }
        });
        OpenGate(serving.abort_handle())
    }
}

/// An error ends the connection, which the page sees as a socket that failed.
async fn pass(mut browser: BufReader<TcpStream>, fence: Fence, watcher: Weak<Watcher>) -> io::Result<()> {
    let origin = Url::parse(&format!("http://{}", target_of(&read_head(&mut browser).await?, "CONNECT")?));
    let origin = origin.map_err(io::Error::other)?;
    let port = origin.port_or_known_default().unwrap_or_default();
    let local = local_addresses(&origin, port);
    let holder = fence.holder(local.clone()).await;
    let is_own = holder == Holder::Tree;
    let authority = format!("{}:{port}", origin.host_str().unwrap_or_default());
    let refuse = |path: &str| {
        // Where nothing listens the page has lost nothing, as while its dev server restarts.
        if let Some(watcher) = watcher.upgrade().filter(|_| holder != Holder::Nobody) {
            watcher.state().withhold_from_all(&format!("a WebSocket to {authority}{path}"));
        }
    };
    // The path of a `wss:` socket cannot be seen from here, so only an `http:` prefix can let one in.
    if !is_own && !fence.prefixes().any(|url| url.origin() == origin.origin()) {
        refuse("");
        return browser.write_all(FORBIDDEN).await;
    }
    browser.write_all(TUNNEL_OPEN).await?;
    let mut handshake = Vec::new();
    if !is_own {
        if !browser.fill_buf().await?.starts_with(b"G") {
            refuse("");
            return Ok(());
        }
        handshake = read_head(&mut browser).await?;
        let path = target_of(&handshake, "GET")?;
        if !fence.covers(&format!("http://{authority}{path}")) {
            refuse(path.split('?').next().unwrap_or_default());
            return browser.write_all(FORBIDDEN).await;
        }
    }
    let mut server =
        if local.is_empty() { TcpStream::connect(&authority).await? } else { TcpStream::connect(&local[..]).await? };
    server.set_nodelay(true).and(browser.get_ref().set_nodelay(true))?;
    server.write_all(&handshake).await?;
    copy_bidirectional(&mut browser, &mut server).await.map(drop)
}

/// None if the host is not loopback.
fn local_addresses(url: &Url, port: u16) -> Vec<SocketAddr> {
    match url.host().filter(|_| elenchos_host::http::is_loopback(url)) {
        Some(Host::Domain(_)) => vec![(Ipv4Addr::LOCALHOST, port).into(), (Ipv6Addr::LOCALHOST, port).into()],
        Some(Host::Ipv4(address)) => vec![(address, port).into()],
        Some(Host::Ipv6(address)) => vec![(address, port).into()],
        None => Vec::new(),
    }
}

/// A request up to its empty line.
async fn read_head(browser: &mut BufReader<TcpStream>) -> io::Result<Vec<u8>> {
    let (mut head, mut limited) = (Vec::new(), browser.take(LONGEST_HEAD));
    while !head.ends_with(b"\r\n\r\n") {
        if limited.read_until(b'\n', &mut head).await? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
    }
    Ok(head)
}

fn target_of<'a>(head: &'a [u8], method: &str) -> io::Result<&'a str> {
    let mut words = head.split(|byte| *byte == b' ').map(str::from_utf8);
    match (words.next(), words.next()) {
        (Some(Ok(first)), Some(Ok(target))) if first == method => Ok(target),
        _ => Err(io::ErrorKind::InvalidData.into()),
    }
}
