//! Key combinations as users write them, and the X keysyms that they stand for.

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};

const NAMED_KEYS: [(&str, u32); 18] = [
    ("ctrl", 0xffe3),
    ("shift", 0xffe1),
    ("alt", 0xffe9),
    ("escape", 0xff1b),
    ("enter", 0xff0d),
    ("tab", 0xff09),
    ("space", 0x20),
    ("plus", 0x2b),
    ("backspace", 0xff08),
    ("delete", 0xffff),
    ("home", 0xff50),
    ("left", 0xff51),
    ("up", 0xff52),
    ("right", 0xff53),
    ("down", 0xff54),
    ("pageup", 0xff55),
    ("pagedown", 0xff56),
    ("end", 0xff57),
];
const F1: u32 = 0xffbe;

/// Keys held down together, such as `ctrl+shift+z` or `f5`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct KeyChord {
    name: String,
    keysyms: Vec<u32>,
}

impl KeyChord {
    /// How it is written, in lower case.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The X keysyms, in the order of pressing.
    pub fn keysyms(&self) -> &[u32] {
        &self.keysyms
    }
}

fn keysym(key: &str) -> Option<u32> {
    if let [character @ b'!'..=b'~'] = key.as_bytes() {
        return Some(u32::from(*character));
    }
    if let Some(number @ 1..=12) = key.strip_prefix('f').and_then(|rest| rest.parse().ok()) {
        return Some(F1 + number - 1);
    }
    NAMED_KEYS.iter().find(|(name, _)| *name == key).map(|(_, keysym)| *keysym)
}

impl std::str::FromStr for KeyChord {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let name = text.to_lowercase().replace(' ', "");
        let unknown = |key| {
            let names = NAMED_KEYS.map(|(name, _)| name).join(", ");
            Error::input(format!(
                "`{key}` in `{text}` is no key: use an ASCII character, f1 to f12, or one of {names}"
            ))
        };
        let keysyms = name.split('+').map(|key| keysym(key).ok_or_else(|| unknown(key)));
        Ok(Self { keysyms: keysyms.collect::<Result<_>>()?, name })
    }
}

impl TryFrom<String> for KeyChord {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl From<KeyChord> for String {
    fn from(chord: KeyChord) -> Self {
        chord.name
    }
}
