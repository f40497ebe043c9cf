//! The mouse and the keyboard, through XTEST. AT-SPI's own `DoAction` hangs on modal dialogs.

use rustc_hash::FxHashMap;
use x11rb::connection::Connection;
use x11rb::protocol::xproto::{
    BUTTON_PRESS_EVENT, BUTTON_RELEASE_EVENT, ConnectionExt as _, KEY_PRESS_EVENT,
    KEY_RELEASE_EVENT, Keycode, Keysym, MOTION_NOTIFY_EVENT,
};
use x11rb::protocol::xtest::ConnectionExt as _;
use x11rb::rust_connection::RustConnection;

use super::geometry::Point;
use super::idle::IdleWatch;
use crate::error::Result;

pub const LEFT_BUTTON: u8 = 1;
pub const RIGHT_BUTTON: u8 = 3;
const SHIFT: Keysym = 0xffe1;
const CONTROL: Keysym = 0xffe3;
const BACKSPACE: Keysym = 0xff08;

/// Which key gives which symbol.
pub struct Keymap {
    /// The key, and whether it needs Shift.
    keys: FxHashMap<Keysym, (Keycode, bool)>,
    /// Keys without a symbol, which are lent to characters that the keyboard lacks.
    spare: Vec<Keycode>,
}

impl Keymap {
    pub fn read(connection: &RustConnection) -> Result<Self> {
        let (first, last) = (connection.setup().min_keycode, connection.setup().max_keycode);
        let mapping = connection.get_keyboard_mapping(first, last - first + 1)?.reply()?;
        let mut keymap = Self { keys: FxHashMap::default(), spare: Vec::new() };
        let symbols_by_key = mapping.keysyms.chunks(mapping.keysyms_per_keycode.into());
        // The first key is one that toolkits ignore.
        for (key, symbols) in (first..=last).zip(symbols_by_key).skip(1) {
            if symbols.iter().all(|symbol| *symbol == x11rb::NO_SYMBOL) {
                keymap.spare.push(key);
            }
            for (symbol, shifted) in symbols.iter().zip([false, true]) {
                keymap.keys.entry(*symbol).or_insert((key, shifted));
            }
        }
        Ok(keymap)
    }
}

/// Sends input to a display.
pub struct Input<'a> {
    pub connection: &'a RustConnection,
    pub keymap: &'a Keymap,
    pub idle: &'a IdleWatch,
}

impl Input<'_> {
    /// The first key makes every client reload the keyboard's layout, so it is pressed early.
    pub fn wake_keyboard(&self) -> Result<()> {
        self.press(&[SHIFT])?;
        self.deliver()
    }

    pub fn click(&self, point: Point, button: u8) -> Result<()> {
        self.move_to(point)?;
        self.send(BUTTON_PRESS_EVENT, button)?;
        self.send(BUTTON_RELEASE_EVENT, button)
    }

    pub fn drag(&self, from: Point, to: Point) -> Result<()> {
        self.move_to(from)?;
        self.send(BUTTON_PRESS_EVENT, LEFT_BUTTON)?;
        self.move_to(((from.0 + to.0) / 2, (from.1 + to.1) / 2))?;
        self.move_to(to)?;
        self.send(BUTTON_RELEASE_EVENT, LEFT_BUTTON)
    }

    /// Holds the keys down in order, then lets go of them.
    pub fn press(&self, symbols: &[Keysym]) -> Result<()> {
        let mut keys = Vec::new();
        for &(key, shifted) in symbols.iter().filter_map(|symbol| self.keymap.keys.get(symbol)) {
            keys.extend(self.keymap.keys.get(&SHIFT).filter(|_| shifted).map(|(shift, _)| *shift));
            keys.push(key);
        }
        self.strike(&keys)
    }

    /// Replaces the text of the field at `point`.
    pub fn replace_text(&self, point: Point, text: &str) -> Result<()> {
        self.click(point, LEFT_BUTTON)?;
        self.press(&[CONTROL, 'a'.into()])?;
        if text.is_empty() {
            return self.press(&[BACKSPACE]);
        }
        let mut spare_keys = self.keymap.spare.iter().cycle();
        for symbol in text.chars().filter_map(keysym) {
            if self.keymap.keys.contains_key(&symbol) {
                self.press(&[symbol])?;
            } else if let Some(&key) = spare_keys.next() {
                // An application looks a key up when it gets to it, so it must have caught up.
                if key == self.keymap.spare[0] {
                    self.deliver()?;
                    self.idle.wait()?;
                }
                self.connection.change_keyboard_mapping(1, key, 2, &[symbol, symbol])?;
                self.strike(&[key])?;
            }
        }
        Ok(())
    }

    /// Returns once the X server has handled all input so far.
    pub fn deliver(&self) -> Result<()> {
        self.connection.get_input_focus()?.reply()?;
        // Changes of the keyboard mapping are announced to us too.
        while self.connection.poll_for_event()?.is_some() {}
        Ok(())
    }

    fn strike(&self, keys: &[Keycode]) -> Result<()> {
        keys.iter().try_for_each(|key| self.send(KEY_PRESS_EVENT, *key))?;
        keys.iter().rev().try_for_each(|key| self.send(KEY_RELEASE_EVENT, *key))
    }

    fn move_to(&self, (x, y): Point) -> Result<()> {
        self.connection.xtest_fake_input(MOTION_NOTIFY_EVENT, 0, 0, 0, x as i16, y as i16, 0)?;
        Ok(())
    }

    fn send(&self, event: u8, key_or_button: u8) -> Result<()> {
        self.connection.xtest_fake_input(event, key_or_button, 0, 0, 0, 0, 0)?;
        Ok(())
    }
}

/// `None` for a control character: Tab or Enter would send the rest of a text to another widget.
fn keysym(character: char) -> Option<Keysym> {
    const UNICODE_KEYSYMS: Keysym = 0x0100_0000;
    match character {
        _ if character.is_control() => None,
        ..='\u{ff}' => Some(character.into()),
        _ => Some(UNICODE_KEYSYMS + Keysym::from(character)),
    }
}
