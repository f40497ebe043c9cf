//! The sandbox's X server, which knows what is in front without asking the application.

use std::os::unix::net::UnixStream;
use std::path::Path;

use x11rb::connection::Connection;
use x11rb::errors::{ConnectionError, ReplyError};
use x11rb::protocol::xproto::{
    Atom, AtomEnum, ClientMessageEvent, ConnectionExt, EventMask, GetPropertyReply, ImageFormat,
    MapState, Screen, Window,
};
use x11rb::rust_connection::{DefaultStream, RustConnection};

use super::geometry::Area;
use crate::error::{Error, Result};

const BOX_COLOUR: [u8; 3] = [0, 160, 60];

x11rb::atom_manager! {
    Atoms: AtomsCookie {
        _NET_CLIENT_LIST_STACKING,
        _NET_CLOSE_WINDOW,
        _NET_WM_NAME,
        _NET_WM_PID,
        _NET_WM_WINDOW_TYPE,
        _NET_WM_WINDOW_TYPE_COMBO,
        _NET_WM_WINDOW_TYPE_DROPDOWN_MENU,
        _NET_WM_WINDOW_TYPE_MENU,
        _NET_WM_WINDOW_TYPE_POPUP_MENU,
    }
}

impl From<ConnectionError> for Error {
    fn from(error: ConnectionError) -> Self {
        Self::tester(format!("lost the sandbox's X server: {error}"))
    }
}

impl From<ReplyError> for Error {
    fn from(error: ReplyError) -> Self {
        Self::tester(format!("the sandbox's X server failed: {error}"))
    }
}

/// The window that a user would work in.
#[derive(Clone, Debug, PartialEq)]
pub struct FrontWindow {
    pub id: Window,
    pub title: String,
    /// Its process, as numbered in the sandbox.
    pub process: Option<u32>,
    /// Its part of the screen.
    pub area: Area,
    /// Whether other windows lie behind it.
    pub covers_others: bool,
    /// The innermost open menu or drop-down list.
    pub popup: Option<Area>,
}

/// A connection to the X server.
pub struct Display {
    pub connection: RustConnection,
    atoms: Atoms,
}

impl Display {
    pub fn connect(socket: &Path) -> Result<Self> {
        let connect = || -> Result<_, Box<dyn std::error::Error>> {
            let (stream, _) = DefaultStream::from_unix_stream(UnixStream::connect(socket)?)?;
            Ok(RustConnection::connect_to_stream(stream, 0)?)
        };
        let connection = connect().map_err(|error| {
            Error::tester(format!("cannot reach the sandbox's screen: {error}"))
        })?;
        let atoms = Atoms::new(&connection)?.reply()?;
        Ok(Self { connection, atoms })
    }

    fn screen(&self) -> &Screen {
        &self.connection.setup().roots[0]
    }

    fn whole_area(&self) -> Area {
        let screen = self.screen();
        Area::new(0, 0, screen.width_in_pixels.into(), screen.height_in_pixels.into())
    }

    /// `None` if no window shows.
    pub fn front_window(&self) -> Result<Option<FrontWindow>> {
        match self.read_front_window() {
            // The window went away while we were asking about it.
            Err(ReplyError::X11Error(_)) => Ok(None),
            read => Ok(read?),
        }
    }

    fn read_front_window(&self) -> Result<Option<FrontWindow>, ReplyError> {
        let stack = self.numbers(self.screen().root, self.atoms._NET_CLIENT_LIST_STACKING)?;
        let windows = self.showing(&stack, false)?;
        let Some(&id) = windows.last() else { return Ok(None) };
        Ok(Some(FrontWindow {
            id,
            title: String::from_utf8_lossy(&self.property(id, self.atoms._NET_WM_NAME)?.value)
                .into_owned(),
            process: self.numbers(id, self.atoms._NET_WM_PID)?.first().copied(),
            area: self.area(id)?,
            covers_others: windows.len() > 1,
            popup: self.popup()?,
        }))
    }

    fn popup(&self) -> Result<Option<Area>, ReplyError> {
        let menu_types = [
            self.atoms._NET_WM_WINDOW_TYPE_COMBO,
            self.atoms._NET_WM_WINDOW_TYPE_DROPDOWN_MENU,
            self.atoms._NET_WM_WINDOW_TYPE_MENU,
            self.atoms._NET_WM_WINDOW_TYPE_POPUP_MENU,
        ];
        let stack = self.connection.query_tree(self.screen().root)?.reply()?.children;
        for window in self.showing(&stack, true)?.into_iter().rev() {
            let types = self.numbers(window, self.atoms._NET_WM_WINDOW_TYPE)?;
            if types.iter().any(|kind| menu_types.contains(kind)) {
                return self.area(window).map(Some);
            }
        }
        Ok(None)
    }

    /// Those of `windows` that show, and that bypass the window manager or do not.
    fn showing(&self, windows: &[Window], unmanaged: bool) -> Result<Vec<Window>, ConnectionError> {
        let ask = |&window| Ok((window, self.connection.get_window_attributes(window)?));
        let questions: Vec<_> = windows.iter().map(ask).collect::<Result<_, ConnectionError>>()?;
        let showing = questions.into_iter().filter_map(|(window, question)| {
            let answer = question.reply().ok()?;
            (answer.map_state == MapState::VIEWABLE && answer.override_redirect == unmanaged)
                .then_some(window)
        });
        Ok(showing.collect())
    }

    fn property(&self, window: Window, name: Atom) -> Result<GetPropertyReply, ReplyError> {
        self.connection.get_property(false, window, name, AtomEnum::ANY, 0, 1024)?.reply()
    }

    fn numbers(&self, window: Window, name: Atom) -> Result<Vec<u32>, ReplyError> {
        Ok(self.property(window, name)?.value32().into_iter().flatten().collect())
    }

    fn area(&self, window: Window) -> Result<Area, ReplyError> {
        let size = self.connection.get_geometry(window)?;
        let corner = self.connection.translate_coordinates(window, self.screen().root, 0, 0)?;
        let (size, corner) = (size.reply()?, corner.reply()?);
        let (left, top) = (corner.dst_x.into(), corner.dst_y.into());
        Ok(Area::new(left, top, size.width.into(), size.height.into()).within(self.whole_area()))
    }

    /// Does what the close button of the window's frame would.
    pub fn close(&self, window: Window) -> Result<()> {
        let request = ClientMessageEvent::new(32, window, self.atoms._NET_CLOSE_WINDOW, [0u32; 5]);
        let to_manager = EventMask::SUBSTRUCTURE_REDIRECT | EventMask::SUBSTRUCTURE_NOTIFY;
        Ok(self.connection.send_event(false, self.screen().root, to_manager, request)?.check()?)
    }

    /// A PNG picture of the whole screen, with a line around each of the `boxes`.
    pub fn screenshot(&self, boxes: &[Area]) -> Option<Vec<u8>> {
        let &Screen { root, width_in_pixels: width, height_in_pixels: height, .. } = self.screen();
        let image = self.connection.get_image(ImageFormat::Z_PIXMAP, root, 0, 0, width, height, !0);
        let pixels = image.ok()?.reply().ok()?.data;
        let mut colours: Vec<[u8; 3]> =
            pixels.chunks_exact(4).map(|pixel| [pixel[2], pixel[1], pixel[0]]).collect();
        for (x, y) in boxes.iter().flat_map(|area| area.within(self.whole_area()).outline()) {
            *colours.get_mut((y * i32::from(width) + x) as usize)? = BOX_COLOUR;
        }
        let mut picture = Vec::new();
        let mut encoder = png::Encoder::new(&mut picture, width.into(), height.into());
        encoder.set_color(png::ColorType::Rgb);
        encoder.set_compression(png::Compression::Fast);
        encoder.write_header().ok()?.write_image_data(colours.as_flattened()).ok()?;
        Some(picture)
    }
}
