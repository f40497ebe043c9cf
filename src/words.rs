//! Small pieces of wording for names, the terminal and the report.

use std::fmt::Display;
use std::path::Path;

use rustc_hash::FxHashMap;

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

/// A value's name on the command line.
pub fn name_of(value: &impl clap::ValueEnum) -> String {
    value.to_possible_value().expect("it is one that can be typed").get_name().to_owned()
}

/// Names things so that no two are alike: the first keeps its name, and later ones get a number.
#[derive(Default)]
pub struct Namesakes(FxHashMap<String, u32>);

impl Namesakes {
    /// `name`, or else `name#2`, `name#3` and so on.
    pub fn distinct(&mut self, name: String) -> String {
        self.distinct_by(name, |name, number| format!("{name}#{number}"))
    }

    /// The same, for another way of adding the number.
    pub fn distinct_by(&mut self, name: String, numbered: fn(&str, u32) -> String) -> String {
        let mut chosen = name.clone();
        while self.0.contains_key(&chosen) {
            let last = self.0.get_mut(&name).expect("it was the first to be taken");
            *last += 1;
            chosen = numbered(&name, *last);
        }
        self.0.insert(chosen.clone(), 1);
        chosen
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_that_is_taken_is_passed_over() {
        let mut names = Namesakes::default();
        let given = ["a", "a#2", "a", "a#3", "a"].map(|name| names.distinct(name.to_owned()));
        assert_eq!(given, ["a", "a#2", "a#3", "a#3#2", "a#4"]);
    }
}
