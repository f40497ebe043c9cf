//! Small pieces of wording that the terminal and the report share.

use std::fmt::Display;
use std::path::Path;

/// A path or another argument as it must be typed in a command.
pub fn quoted(argument: impl AsRef<Path>) -> String {
    let text = argument.as_ref().to_string_lossy();
    if cfg!(windows) {
        return format!("\"{}\"", text.replace('"', "\\\""));
    }
    shlex::try_quote(&text).map_or_else(|_| text.to_string(), Into::into)
}

/// `count` things, such as "1 run" or "2 runs".
pub fn counted(count: impl Display, thing: &str) -> String {
    let count = count.to_string();
    format!("{count} {thing}{}", if count == "1" { "" } else { "s" })
}

/// `text` on one line of at most `width` characters.
pub fn shortened(text: &str, width: usize) -> String {
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    if line.chars().count() <= width {
        return line;
    }
    line.chars().take(width - 1).chain(['…']).collect()
}

/// A share from 0 to 1, in whole per cent.
pub fn percent(share: f64) -> String {
    format!("{:.0}%", 100.0 * share)
}
