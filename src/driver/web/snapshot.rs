//! What `page/snapshot.js` says about a page, and the state that this amounts to.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;
use url::Url;

use super::config::StateConfig;
use crate::gui::{Field, Gesture, Locator};
use crate::seed;

/// One document of a window.
#[derive(Default)]
pub struct Frame {
    /// Where its scripts run. `None` for the main frame.
    pub context: Option<i64>,
    /// The position of the frame that holds it, and of its element among that frame's widgets.
    pub parent: Option<(usize, usize)>,
    pub snapshot: Snapshot,
}

#[derive(Default, Deserialize)]
pub struct Snapshot {
    pub url: String,
    pub widgets: Vec<Widget>,
    /// The visible text, a line for each piece.
    pub text: String,
}

/// A usable widget, or a frame.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Widget {
    pub role: String,
    pub name: String,
    /// What to call it if it has no name.
    pub nickname: String,
    /// Its role path. `None` if the config leaves it out of the state.
    pub path: Option<String>,
    /// Equal for look-alike widgets.
    pub look: String,
    pub form: Option<String>,
    pub in_dialog: bool,
    pub filled: bool,
    pub field: Option<Box<Field>>,
    pub gestures: Vec<Gesture>,
    /// Where a link or a submit button leads.
    pub destination: Option<String>,
    /// More text for filters to match.
    pub clues: Vec<String>,
    /// The address of a frame.
    pub frame: Option<String>,
    pub locator: Locator,
}

/// The elements that lead from the main frame to `frames[index]`, innermost first, each as the
/// position of its frame and its own position there.
pub fn holders(frames: &[Frame], index: usize) -> impl Iterator<Item = (usize, usize)> {
    std::iter::successors(frames[index].parent, |(outer, _)| frames[*outer].parent)
}

/// The state: a hash of the route and of the set of role paths.
pub fn state(frames: &[Frame], config: &StateConfig) -> String {
    let mut parts = BTreeSet::new();
    for (index, frame) in frames.iter().enumerate() {
        let outer = holders(frames, index)
            .map(|(frame, at)| frames[frame].snapshot.widgets[at].path.as_deref());
        let Some(outer) = outer.collect::<Option<String>>() else { continue };
        for widget in frame.snapshot.widgets.iter().filter(|widget| widget.frame.is_none()) {
            let name = if config.names { &widget.name } else { "" };
            parts.extend(widget.path.iter().map(|path| format!("{outer}{path} {name}\n")));
        }
    }
    digest(&format!("{}\n{}", route(&frames[0].snapshot.url, config), String::from_iter(parts)))
}

/// A state's id, from everything that makes the state.
pub fn digest(description: &str) -> String {
    format!("{:012x}", seed::hash(description) >> 16)
}

/// The path and hash route of `address`, for people.
pub fn place(address: &str) -> String {
    let Some(url) = Url::parse(address).ok().filter(|url| url.scheme().starts_with("http")) else {
        // The rest of a `blob:` or `data:` address is never the same twice.
        return address.split(':').next().map(|scheme| format!("{scheme}:")).unwrap_or_default();
    };
    // Any other fragment is a position on the page.
    let hash_route = url.fragment().filter(|fragment| fragment.starts_with(['/', '!']));
    match hash_route.and_then(|route| route.split('?').next()) {
        Some(route) => format!("{}#{route}", url.path()),
        None => url.path().to_owned(),
    }
}

/// `place` with a `*` for each part that holds a number, such as a record's id.
pub fn without_data(place: &str) -> String {
    static WORD_WITH_DIGIT: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"[^/#]*[0-9][^/#]*").expect("it is valid"));
    WORD_WITH_DIGIT.replace_all(place, "*").into_owned()
}

/// What of `address` belongs to the state.
pub fn route(address: &str, config: &StateConfig) -> String {
    if !config.address {
        return String::new();
    }
    let mut route = without_data(&place(address));
    if let Ok(url) = Url::parse(address) {
        let counted =
            url.query_pairs().filter(|(name, _)| config.query.iter().any(|it| it == name));
        route.extend(
            counted.collect::<BTreeSet<_>>().iter().map(|(name, value)| format!("&{name}={value}")),
        );
    }
    route
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn records_share_a_route_and_pages_do_not() {
        let config = StateConfig { query: vec!["view".to_owned()], ..StateConfig::default() };
        for (address, expected) in [
            ("/user/17/change/?page=2#top", "/user/*/change/"),
            ("/doc/3f2a9c1e-77b0-4c1d-9e21-0a5b6c7d8e9f", "/doc/*"),
            ("/item-42.html", "/*"),
            ("/#/orders/9?tab=2", "/#/orders/*"),
            ("/index.php?id=4&view=list", "/index.php&view=list"),
        ] {
            assert_eq!(route(&format!("http://localhost:8000{address}"), &config), expected);
        }
    }
}
