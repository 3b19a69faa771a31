//! The X server: whose windows are where, which has the focus, and what they show.

use std::os::unix::net::UnixStream;

use x11rb::connection::Connection;
use x11rb::errors::{ConnectionError, ReplyError};
use x11rb::protocol::xproto::{
    AtomEnum, ClientMessageEvent, ConnectionExt, EventMask, ImageFormat, InputFocus, MapState, Window,
};
use x11rb::rust_connection::{DefaultStream, RustConnection};

use super::super::backend::{PicturedWindow, Trouble};
use crate::view::Rect;

pub const COOKIE_KIND: &[u8] = b"MIT-MAGIC-COOKIE-1";

x11rb::atom_manager! {
    Atoms: AtomsCookie { _NET_ACTIVE_WINDOW, _NET_SUPPORTING_WM_CHECK, _NET_WM_NAME, _NET_WM_PID, _NET_WM_STATE, _NET_WM_STATE_MODAL, }
}

pub enum Server {
    Users,
    Private { number: u16, cookie: [u8; 16] },
}

/// A window that is on the screen.
pub struct Pane {
    /// The program's own window, within any frame.
    pub client: Window,
    pub process: Option<u32>,
    pub title: String,
    /// A menu or a tooltip.
    pub is_popup: bool,
    pub is_modal: bool,
    frame: Window,
}

pub struct Screen {
    pub x: RustConnection,
    pub root: Window,
    atoms: Atoms,
}

impl From<ConnectionError> for Trouble {
    fn from(error: ConnectionError) -> Self {
        Self::Fault(format!("the X server was lost: {error}"))
    }
}

impl From<ReplyError> for Trouble {
    fn from(error: ReplyError) -> Self {
        Self::Fault(format!("the X server failed: {error}"))
    }
}

impl Screen {
    pub fn connect(server: &Server) -> Result<Self, String> {
        let connect = || -> Result<Self, Box<dyn std::error::Error>> {
            let (x, screen) = match server {
                Server::Users => RustConnection::connect(None)?,
                Server::Private { number, cookie } => {
                    let (stream, _) = DefaultStream::from_unix_stream(private_socket(*number)?)?;
                    (RustConnection::connect_to_stream_with_auth_info(stream, 0, COOKIE_KIND.into(), cookie.into())?, 0)
                }
            };
            let root = x.setup().roots.get(screen).ok_or("it has no such screen")?.root;
            let atoms = Atoms::new(&x)?.reply()?;
            Ok(Self { x, root, atoms })
        };
        connect().map_err(|error| format!("the X server cannot be reached: {error}"))
    }

    pub fn has_manager(&self) -> bool {
        self.number(self.root, self.atoms._NET_SUPPORTING_WM_CHECK).is_some()
    }

    /// Lists the windows on the screen, from the bottom to the top.
    pub fn panes(&self) -> Vec<Pane> {
        let frames = self.children(self.root);
        let asked: Vec<_> = frames.iter().map(|frame| (*frame, self.x.get_window_attributes(*frame))).collect();
        let pane = |(frame, attributes): (Window, Result<x11rb::cookie::Cookie<'_, _, _>, _>)| {
            let attributes: x11rb::protocol::xproto::GetWindowAttributesReply = attributes.ok()?.reply().ok()?;
            if attributes.map_state != MapState::VIEWABLE {
                return None;
            }
            let owned = self.client_in(frame, 2);
            let client = owned.map_or(frame, |(client, _)| client);
            let title = self.x.get_property(false, client, self.atoms._NET_WM_NAME, AtomEnum::ANY, 0, 1024).ok()?;
            let title = String::from_utf8_lossy(&title.reply().ok()?.value).into_owned();
            let states = self
                .x
                .get_property(false, client, self.atoms._NET_WM_STATE, AtomEnum::ATOM, 0, 32)
                .ok()?
                .reply()
                .ok()?;
            let is_modal =
                states.value32().is_some_and(|mut states| states.any(|it| it == self.atoms._NET_WM_STATE_MODAL));
            Some(Pane {
                is_modal,
                client,
                process: owned.map(|it| it.1),
                title,
                is_popup: attributes.override_redirect,
                frame,
            })
        };
        asked.into_iter().filter_map(pane).collect()
    }

    fn client_in(&self, window: Window, depth: u8) -> Option<(Window, u32)> {
        let own = self.number(window, self.atoms._NET_WM_PID).map(|process| (window, process));
        own.or_else(|| {
            let depth = depth.checked_sub(1)?;
            self.children(window).into_iter().find_map(|child| self.client_in(child, depth))
        })
    }

    /// The process that keys would go to.
    pub fn focused_process(&self) -> Option<u32> {
        let focus = self.x.get_input_focus().ok()?.reply().ok()?.focus;
        let parent = |window: &Window| Some(self.x.query_tree(*window).ok()?.reply().ok()?.parent);
        std::iter::successors(Some(focus), parent).find_map(|window| self.number(window, self.atoms._NET_WM_PID))
    }

    /// The process that a click would go to.
    pub fn pointed_process(&self) -> Option<u32> {
        let frame = self.x.query_pointer(self.root).ok()?.reply().ok()?.child;
        self.client_in(frame, 2).map(|(_, process)| process)
    }

    pub fn activate(&self, window: Window) -> Result<(), Trouble> {
        if self.has_manager() {
            const BY_THE_USER: u32 = 2;
            let request = ClientMessageEvent::new(32, window, self.atoms._NET_ACTIVE_WINDOW, [BY_THE_USER, 0, 0, 0, 0]);
            let to_manager = EventMask::SUBSTRUCTURE_REDIRECT | EventMask::SUBSTRUCTURE_NOTIFY;
            self.x.send_event(false, self.root, to_manager, request)?;
        } else {
            self.x.set_input_focus(InputFocus::PARENT, window, x11rb::CURRENT_TIME)?;
        }
        self.sync()
    }

    /// Returns once the server has handled all that was sent.
    pub fn sync(&self) -> Result<(), Trouble> {
        self.x.get_input_focus()?.reply()?;
        Ok(())
    }

    pub fn rect(&self, window: Window) -> Option<Rect> {
        let size = self.x.get_geometry(window).ok()?.reply().ok()?;
        let corner = self.x.translate_coordinates(window, self.root, 0, 0).ok()?.reply().ok()?;
        Some(Rect {
            x: corner.dst_x.into(),
            y: corner.dst_y.into(),
            width: size.width.into(),
            height: size.height.into(),
        })
    }

    /// Where the windows of these processes lie in [`Self::picture`].
    pub fn pictured_windows(&self, processes: &[u32]) -> Vec<PicturedWindow> {
        let ours = self.panes().into_iter().filter(|pane| pane.process.is_some_and(|it| processes.contains(&it)));
        let places: Vec<_> = ours.filter_map(|pane| self.rect(pane.frame).zip(self.rect(pane.client))).collect();
        let whole = self.rect(self.root).unwrap_or_default();
        let Some(pictured) = places.iter().filter_map(|(frame, _)| frame.overlap(whole)).reduce(Rect::hull) else {
            return Vec::new();
        };
        let moved = |rect: Rect| Rect { x: rect.x - pictured.x, y: rect.y - pictured.y, ..rect };
        places
            .into_iter()
            .map(|(frame, client)| PicturedWindow { frame: moved(frame), content: moved(client) })
            .collect()
    }

    /// The part of the screen that holds these processes' windows, with all else in it grey.
    pub fn picture(&self, processes: &[u32]) -> Option<Vec<u8>> {
        const GREY: u8 = 0x60;
        let whole = self.rect(self.root)?;
        let area = |pane: Pane| {
            let rect = self.rect(pane.frame)?;
            let span = |from: f64, to: f64, end: f64| from.clamp(0.0, end) as usize..to.clamp(0.0, end) as usize;
            let is_ours = pane.process.is_some_and(|it| processes.contains(&it));
            Some((span(rect.x, rect.right(), whole.width), span(rect.y, rect.bottom(), whole.height), is_ours))
        };
        let areas: Vec<_> = self.panes().into_iter().filter_map(area).collect();
        let ours =
            || areas.iter().filter(|(columns, rows, is_ours)| *is_ours && !columns.is_empty() && !rows.is_empty());
        let (left, top) = (ours().map(|it| it.0.start).min()?, ours().map(|it| it.1.start).min()?);
        let (width, height) = (ours().map(|it| it.0.end).max()? - left, ours().map(|it| it.1.end).max()? - top);
        let image = self.x.get_image(
            ImageFormat::Z_PIXMAP,
            self.root,
            left as i16,
            top as i16,
            width as u16,
            height as u16,
            !0,
        );
        let source = image.ok()?.reply().ok().filter(|it| it.depth >= 24 && it.data.len() == width * height * 4)?.data;
        let mut pixels = vec![GREY; width * height * 3];
        for (columns, rows, is_ours) in &areas {
            for row in rows.start.max(top)..rows.end.min(top + height) {
                for column in columns.start.max(left)..columns.end.min(left + width) {
                    let at = (row - top) * width + column - left;
                    let colour =
                        if *is_ours { [source[at * 4 + 2], source[at * 4 + 1], source[at * 4]] } else { [GREY; 3] };
                    pixels[at * 3..at * 3 + 3].copy_from_slice(&colour);
                }
            }
        }
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, width as u32, height as u32);
        encoder.set_color(png::ColorType::Rgb);
        encoder.set_compression(png::Compression::Fast);
        let mut writer = encoder.write_header().ok()?;
        writer.write_image_data(&pixels).ok()?;
        writer.finish().ok()?;
        Some(file)
    }

    fn children(&self, window: Window) -> Vec<Window> {
        self.x.query_tree(window).ok().and_then(|it| it.reply().ok()).map(|it| it.children).unwrap_or_default()
    }

    fn number(&self, window: Window, property: u32) -> Option<u32> {
        self.x.get_property(false, window, property, AtomEnum::ANY, 0, 1).ok()?.reply().ok()?.value32()?.next()
    }
}

/// The abstract socket is there even where the folder of sockets cannot be written, as under WSL.
fn private_socket(number: u16) -> std::io::Result<UnixStream> {
    use std::os::linux::net::SocketAddrExt;
    UnixStream::connect_addr(&std::os::unix::net::SocketAddr::from_abstract_name(format!("/tmp/.X11-unix/X{number}"))?)
}
