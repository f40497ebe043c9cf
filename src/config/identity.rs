//! Says which application a config tests, leaving out how one machine happens to reach it.
//!
//! It goes by the config's serialised form, so a new setting counts unless it is listed as local.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::{App, Config};
use crate::error::Result;
use crate::evaluate::queue::Identity;
use crate::files::{self, MIB};

const MAX_BYTES: u64 = 1024 * MIB;

/// The settings, of any sort of application, that say where things are or how slow a machine is.
const LOCAL: [&str; 16] = [
    "browser",
    "dir",
    "directory",
    "folder",
    "metrics_dir",
    "read_only",
    "reports",
    "strategy_file",
    "working_dir",
    "environment",
    "trust_certificate",
    "freeze_after",
    "load_timeout",
    "request_patience",
    "start_timeout",
    "timeout",
];

/// The folders of an absolute path, on Unix or Windows, at the start of a word or after `=`.
static FOLDERS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(^|[\s"'=])(?:[A-Za-z]:)?[/\\](?:[^\s"']*[/\\])?"#).expect("it is valid")
});
static PORT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(://[^/\s]*):\d+").expect("it is valid"));

impl Config {
    /// What a coordinator and its workers must agree on. It needs none of the application's programs.
    pub fn identity(&self) -> Result<Identity> {
        let mut identity = Identity::default();
        identity.add("evolve's version".to_owned(), env!("CARGO_PKG_VERSION"));
        self.identify("", &mut identity)?;
        Ok(identity)
    }

    fn identify(&self, prefix: &str, identity: &mut Identity) -> Result<()> {
        let mut add = |name: &str, value: &str| identity.add(format!("{prefix}{name}"), value);
        add("app_version", self.app_version.as_deref().unwrap_or_default());
        add("filter", &self.filter.join("\n"));
        add("offline", &self.offline.to_string());
        add("words", &self.words.as_deref().map(contents).transpose()?.unwrap_or_default());
        match &self.app {
            App::Model(path) => {
                add("app", "Model");
                add("the model's contents", &contents(path)?);
            }
            App::Several(configs) => {
                add("app", &format!("{} applications", configs.len()));
                for (config, number) in configs.iter().zip(1..) {
                    config.identify(&format!("{prefix}app.{number}."), identity)?;
                }
            }
            app => match serde_json::to_value(app).map_err(crate::Error::input)? {
                Value::Object(sort) => sort.iter().for_each(|(sort, settings)| {
                    add("app", sort);
                    self.add_settings("app", settings, &mut add);
                }),
                sort => add("app", &sort.to_string()),
            },
        }
        Ok(())
    }

    fn add_settings(&self, name: &str, value: &Value, add: &mut dyn FnMut(&str, &str)) {
        match value {
            Value::Object(fields) => {
                for (field, value) in fields.iter().filter(|(field, _)| !LOCAL.contains(&&***field))
                {
                    self.add_settings(&format!("{name}.{field}"), value, add);
                }
            }
            Value::Array(items) => {
                for (item, number) in items.iter().zip(1..) {
                    self.add_settings(&format!("{name}.{number}"), item, add);
                }
            }
            Value::String(text) => add(name, &self.portable(text)),
            plain => add(name, &plain.to_string()),
        }
    }

    /// Unless the user names the application, a fixed port may be all that tells two apart.
    fn portable(&self, text: &str) -> String {
        let text = FOLDERS.replace_all(text, "$1");
        if self.app_version.is_some() { PORT.replace_all(&text, "$1").into() } else { text.into() }
    }
}

/// A file's text without its empty lines.
fn contents(path: &Path) -> Result<String> {
    let text = files::read_text(path, MAX_BYTES)?;
    Ok(text.lines().filter(|line| !line.trim().is_empty()).collect::<Vec<_>>().join("\n"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_tested_counts_and_where_it_lies_does_not() {
        let identity = |text: &str| {
            let config: Config = files::ron_options().from_str(&format!("({text})")).unwrap();
            config.identity().unwrap()
        };
        let web = |more: &str| format!(r#"app: Web(url: "http://127.0.0.1:8000/", {more})"#);
        let spawn = |command: &str| format!("app: Spawn(command: {command:?})");
        let moved = web("").replace("8000", "9000");
        let named = |app: &str, version: &str| format!("{app}, app_version: {version:?}");
        for (one, other, differences) in [
            (web(""), web(r#"browser: "/opt/chrome", load_timeout: "1m""#), None),
            (web(""), web("state: (names: true)"), Some("app.state.names")),
            (web(""), web("") + r#", filter: ["quit"], jobs: 9"#, Some("filter")),
            (web(""), moved.clone(), Some("app.url")),
            (web(""), web("").replace("0/", "0/shop/"), Some("app.url")),
            (named(&web(""), "1"), named(&moved, "1"), None),
            (named(&web(""), "1"), named(&web(""), "2"), Some("app_version")),
            (web(""), spawn("tester"), Some("app")),
            (spawn("/a/test --in=/b/x {seed}"), spawn(r"C:\c\test --in=x {seed}"), None),
            (spawn("/a/test notes"), spawn("/a/test paint"), Some("app.command")),
        ] {
            let found = identity(&one).differences(&identity(&other));
            assert_eq!(found.as_deref(), differences, "{one} and {other}");
        }
    }
}
