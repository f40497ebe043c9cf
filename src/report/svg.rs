//! What all figures share. They are drawn for white paper; `style.css` recolours them for the dark.

use maud::{Markup, html};

/// A colour, as red, green and blue.
#[derive(Clone, Copy, PartialEq)]
pub struct Colour(pub u8, pub u8, pub u8);

pub const PAPER: Colour = Colour(0xFF, 0xFF, 0xFF);
pub const INK: Colour = Colour(0x1C, 0x24, 0x30);
pub const GRID: Colour = Colour(0xDD, 0xE1, 0xE6);
/// Random, wherever it appears.
pub const BASELINE: Colour = Colour(0x76, 0x7F, 0x8A);
/// Okabe and Ito's colours, which colour-blind readers can tell apart. No figure relies on them alone.
pub const SERIES: [Colour; 6] = [
    Colour(0x00, 0x72, 0xB2),
    Colour(0xD5, 0x5E, 0x00),
    Colour(0x00, 0x9E, 0x73),
    Colour(0xCC, 0x79, 0xA7),
    Colour(0xE6, 0x9F, 0x00),
    Colour(0x56, 0xB4, 0xE9),
];

impl maud::Render for Colour {
    fn render_to(&self, buffer: &mut String) {
        buffer.push_str(&format!("#{:02X}{:02X}{:02X}", self.0, self.1, self.2));
    }
}

/// A whole figure.
pub fn canvas(width: usize, height: usize, contents: Markup) -> String {
    let figure = html! {
        svg xmlns="http://www.w3.org/2000/svg" width=(width) height=(height)
            viewBox={ "0 0 " (width) " " (height) } font-family="sans-serif" font-size="13" {
            rect width=(width) height=(height) fill=(PAPER) {}
            (contents)
        }
    };
    figure.into_string()
}

/// Replaces the characters that XML forbids even when they are escaped.
pub fn legal(text: &str) -> String {
    let is_control = |c: char| c.is_control() && !matches!(c, '\t' | '\n' | '\r');
    text.replace(|c| is_control(c) || matches!(c, '\u{fffe}' | '\u{ffff}'), "\u{fffd}")
}
