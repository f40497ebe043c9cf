//! Chooses the text for an action that types.
//!
//! A form is accepted only if all its fields are, so most values suit their field. The rest are
//! the user's words and the values at and just beyond a field's limits, where faults gather.

use rand::RngExt;
use rand::seq::IndexedRandom;

use crate::gui::{Field, FieldKind};
use crate::seed::Rng;

/// The share of values that probe limits. A form of five fields still passes six times in ten.
const BOUNDARY_SHARE: f64 = 0.1;
/// The share of the other values that come from the user's words, where one suits the field.
const WORD_SHARE: f64 = 0.5;
/// No field gets more characters than this, whatever it allows.
const LONGEST: usize = 1000;
/// Always the same, so that "repeat the password" matches.
const PASSWORD: &str = "Tr1cky-Zebra-42";

const NOUNS: &[&str] = &["amber", "birch", "cedar", "delta", "ember", "fjord", "grove", "harbor"];
const ODD_TEXTS: &[&str] =
    &["", " ", "0", "-1", "null", "O'Neil \"quoted\"", "<b>a & b</b>", "100% \\ /", "Žluť 漢字 🙂"];
const ODD_NUMBERS: &[&str] = &["", "0", "-1", "0.5", "2147483648", "1e21"];

/// Makes up values for fields.
#[derive(Clone, Debug, Default)]
pub struct Typist {
    words: Vec<String>,
}

impl Typist {
    /// A typist who also draws on the user's word list, which has a text on each line.
    pub fn new(list: &str) -> Self {
        let words = list.lines().map(str::trim).filter(|word| !word.is_empty());
        Self { words: words.map(str::to_owned).collect() }
    }

    /// A value for `field`.
    pub fn text_for(&self, field: &Field, rng: &mut Rng) -> String {
        if rng.random_bool(BOUNDARY_SHARE) {
            return boundary_value(field, rng);
        }
        let word = rng.random_bool(WORD_SHARE).then(|| self.word_for(field, rng)).flatten();
        word.unwrap_or_else(|| valid_value(field, rng))
    }

    fn word_for(&self, field: &Field, rng: &mut Rng) -> Option<String> {
        let rules = Rules::of(field);
        let suitable: Vec<_> = self
            .words
            .iter()
            .filter(|word| looks_like(field.kind, word) && rules.allow(word))
            .collect();
        suitable.choose(rng).map(|word| word.to_string())
    }
}

/// A field's limits, ready for checking.
struct Rules<'a> {
    field: &'a Field,
    /// `None` also for a pattern that only JavaScript understands.
    pattern: Option<regex::Regex>,
}

impl<'a> Rules<'a> {
    fn of(field: &'a Field) -> Self {
        let whole = |pattern| regex::Regex::new(&format!("^(?:{pattern})$")).ok();
        Self { field, pattern: field.pattern.as_ref().and_then(whole) }
    }

    fn allow(&self, text: &str) -> bool {
        let (shortest, longest) = lengths(self.field);
        (shortest..=longest).contains(&text.chars().count())
            && self.pattern.as_ref().is_none_or(|pattern| pattern.is_match(text))
            && within_range(self.field, text.to_owned()) == text
    }
}

fn lengths(field: &Field) -> (usize, usize) {
    let longest = field.max_length.map_or(LONGEST, |length| LONGEST.min(length as usize));
    let shortest = field.min_length.unwrap_or(0).max(field.required.into()) as usize;
    (shortest.min(longest), longest)
}

/// Whether one of the user's words is the sort of value that a field of this kind takes.
fn looks_like(kind: FieldKind, word: &str) -> bool {
    let has_shape = |shape: &str| {
        word.chars().map(|c| if c.is_ascii_digit() { '0' } else { c }).eq(shape.chars())
    };
    match kind {
        FieldKind::Text => true,
        FieldKind::Password => false,
        FieldKind::Email => word.contains('@'),
        FieldKind::Url => word.contains("://") || word.starts_with('/'),
        FieldKind::Tel => word.chars().all(|c| c.is_ascii_digit() || "+-() ".contains(c)),
        FieldKind::Number => number(word).is_some(),
        FieldKind::Color => word.len() == 7 && word.starts_with('#'),
        FieldKind::Date => has_shape("0000-00-00"),
        FieldKind::Time => has_shape("00:00"),
        FieldKind::DatetimeLocal => has_shape("0000-00-00T00:00"),
        FieldKind::Month => has_shape("0000-00"),
        FieldKind::Week => has_shape("0000-W00"),
    }
}

fn valid_value(field: &Field, rng: &mut Rng) -> String {
    let rules = Rules::of(field);
    let typical = fit_length(field, within_range(field, typical_value(field, rng)));
    if rules.allow(&typical) {
        return typical;
    }
    let generator = field.pattern.as_deref().and_then(|pattern| generator(pattern, field));
    let mut samples =
        generator.iter().cycle().take(100).map(|regex| rng.sample::<String, _>(regex));
    samples.find(|sample| !sample.is_empty() && rules.allow(sample)).unwrap_or(typical)
}

/// Draws strings that match `pattern`, in ASCII where it allows a choice, as `\d` does in HTML.
fn generator(pattern: &str, field: &Field) -> Option<rand_regex::Regex> {
    let bare = pattern.trim_start_matches('^').replace("$|^", "|");
    let bare = bare.strip_suffix('$').filter(|rest| !rest.ends_with('\\')).unwrap_or(&bare);
    let repeats = lengths(field).0 as u32 + 8;
    let compile = |flags| rand_regex::Regex::compile(&format!("{flags}{bare}"), repeats).ok();
    compile("(?-u)").or_else(|| compile("")).filter(|regex| regex.capacity() <= 100 * LONGEST)
}

fn typical_value(field: &Field, rng: &mut Rng) -> String {
    let noun = NOUNS.choose(rng).expect("there are nouns");
    // A name that must be unique is rarely drawn twice in a run.
    let serial = rng.random_range(1..100);
    let (year, month) = (rng.random_range(2020..2031), rng.random_range(1..13));
    let date = format!("{year}-{month:02}-{:02}", rng.random_range(1..29));
    let time = format!("{:02}:00", rng.random_range(0..24));
    match field.kind {
        FieldKind::Text => format!("{noun}{serial}"),
        FieldKind::Email => format!("{noun}{serial}@example.com"),
        FieldKind::Url => format!("https://example.com/{noun}{serial}"),
        FieldKind::Tel => format!("20255501{serial:02}"),
        FieldKind::Password => PASSWORD.to_owned(),
        FieldKind::Number => typical_number(field, rng).to_string(),
        FieldKind::Date => date,
        FieldKind::Time => time,
        FieldKind::DatetimeLocal => format!("{date}T{time}"),
        FieldKind::Month => format!("{year}-{month:02}"),
        FieldKind::Week => format!("{year}-W{:02}", month * 4),
        FieldKind::Color => format!("#{:06x}", rng.random_range(0..1 << 24)),
    }
}

/// A whole number of steps above the minimum, which is where HTML counts steps from.
fn typical_number(field: &Field, rng: &mut Rng) -> f64 {
    let max = field.max.as_deref().and_then(number).unwrap_or(f64::MAX);
    let min = field.min.as_deref().and_then(number).unwrap_or(f64::min(1.0, max.floor() - 1.0));
    min + f64::from(rng.random_range(0..=(max - min).clamp(0.0, 99.0) as u32))
}

fn number(text: &str) -> Option<f64> {
    text.parse().ok().filter(|number: &f64| number.is_finite())
}

/// `value`, or the limit that it is beyond. HTML's dates and times sort as text.
fn within_range(field: &Field, value: String) -> String {
    let below = |a: &str, b: &str| number(a).zip(number(b)).map_or(a < b, |(a, b)| a < b);
    match (&field.min, &field.max) {
        (Some(min), _) if below(&value, min) => min.clone(),
        (_, Some(max)) if below(max, &value) => max.clone(),
        _ => value,
    }
}

/// Pads or cuts at the front, which keeps an address's domain.
fn fit_length(field: &Field, value: String) -> String {
    let (shortest, longest) = lengths(field);
    let length = value.chars().count();
    let filler = if matches!(field.kind, FieldKind::Tel | FieldKind::Number) { '1' } else { 'a' };
    let padding = std::iter::repeat_n(filler, shortest.saturating_sub(length));
    padding.chain(value.chars().skip(length.saturating_sub(longest))).collect()
}

fn boundary_value(field: &Field, rng: &mut Rng) -> String {
    let texts = |texts: &[&str]| texts.iter().map(|text| text.to_string()).collect::<Vec<_>>();
    let mut values = match field.kind {
        FieldKind::Number => texts(ODD_NUMBERS),
        FieldKind::Date => texts(&["", "0001-01-01", "1970-01-01", "2024-02-29", "9999-12-31"]),
        FieldKind::Time => texts(&["", "00:00", "23:59"]),
        FieldKind::DatetimeLocal => texts(&["", "1970-01-01T00:00", "9999-12-31T23:59"]),
        FieldKind::Month => texts(&["", "0001-01", "9999-12"]),
        FieldKind::Week => texts(&["", "2020-W53"]),
        FieldKind::Color => texts(&["#000000", "#ffffff"]),
        _ => {
            let (shortest, longest) = lengths(field);
            let by_length = [shortest.saturating_sub(1), longest].map(|length| "x".repeat(length));
            [texts(ODD_TEXTS), by_length.to_vec()].concat()
        }
    };
    for (limit, outwards) in [(&field.min, -1.0), (&field.max, 1.0)] {
        values.extend(limit.clone());
        values.extend(limit.as_deref().and_then(number).map(|at| (at + outwards).to_string()));
    }
    values.swap_remove(rng.random_range(0..values.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn values(field: &str, words: &[&str]) -> Vec<String> {
        let field: Field = serde_json::from_str(field).unwrap();
        let typist = Typist::new(&words.join("\n"));
        let mut rng = crate::seed::rng(1);
        (0..300).map(|_| typist.text_for(&field, &mut rng)).collect()
    }

    #[test]
    fn spaces_and_empty_lines_in_a_word_list_change_nothing() {
        assert_eq!(values("{}", &[" a b ", "", "c\t"]), values("{}", &["a b", "c"]));
    }

    #[test]
    fn most_values_suit_their_field_and_some_do_not() {
        for (field, valid) in [
            (r#"{"kind": "email", "max_length": 16}"#, r"^\w{1,4}@example\.com$|^a@b\.cz$"),
            (r#"{"kind": "number", "min": "5", "max": "9"}"#, "^[5-9]$"),
            (r#"{"kind": "number", "max": "-3"}"#, r"^-[34]$"),
            (r#"{"kind": "date", "min": "2031-05-01", "max": "2031-05-09"}"#, "^2031-05-0[1-9]$"),
            (r#"{"pattern": "^[A-Z]{2}-\\d{3}$"}"#, "^[A-Z]{2}-[0-9]{3}$"),
            (r#"{"pattern": "\\d+", "min_length": 12}"#, "^[0-9]{12,}$"),
            (r#"{"min_length": 20, "max_length": 22}"#, "^.{20,22}$"),
            (r#"{"kind": "password"}"#, "^Tr1cky-Zebra-42$"),
        ] {
            let valid = regex::Regex::new(valid).unwrap();
            let values = values(field, &["hello", "a@b.cz", "700"]);
            let suited = values.iter().filter(|value| valid.is_match(value)).count();
            assert!((255..300).contains(&suited), "{suited} of 300 for {field}");
        }
    }

    #[test]
    fn words_and_limits_are_tried() {
        let values = values(r#"{"kind": "number", "min": "5", "max": "900"}"#, &["700", "hello"]);
        let tried = |text: &str| values.iter().any(|value| value == text);
        assert!(tried("700") && (tried("4") || tried("901")) && !tried("hello"));
    }

    #[test]
    fn absurd_limits_still_give_short_values() {
        for field in [
            r#"{"min_length": 4000000000, "max_length": 0}"#,
            r#"{"kind": "number", "min": "9", "max": "1"}"#,
            r#"{"kind": "number", "min": "-1e308", "max": "inf"}"#,
            r#"{"pattern": "(?=.*\\d)(", "min": "x"}"#,
        ] {
            assert!(values(field, &[]).iter().all(|value| value.len() <= LONGEST), "{field}");
        }
    }
}
