//! `evolve init`: writes a commented config.

use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::PathBuf;

use super::{Ending, console};
use crate::config::DEFAULT_FILE;
use crate::driver::server::parse_url;
use crate::error::{AtPath, Error, Result};
use crate::process::CommandLine;

const TEMPLATE: &str = include_str!("init.ron");
/// The address in [`TEMPLATE`].
const DEFAULT_URL: &str = "http://127.0.0.1:8000/";
const DESKTOP_TEMPLATE: &str = include_str!("init-desktop.ron");
/// The command in [`DESKTOP_TEMPLATE`].
const SAMPLE_COMMAND: &str = "mousepad";

#[derive(clap::Args)]
pub struct Init {
    /// The address of the web application
    #[arg(long, default_value = DEFAULT_URL)]
    url: String,
    /// The command that starts a desktop application, to test instead
    #[arg(long, value_name = "COMMAND", conflicts_with = "url")]
    desktop: Option<CommandLine>,
    /// The file to write
    #[arg(long, visible_alias = "out", value_name = "FILE", default_value = DEFAULT_FILE)]
    config: PathBuf,
}

impl Init {
    pub fn execute(self) -> Result<Ending> {
        let Self { url, desktop, config: path } = self;
        parse_url(&url)?;
        let (template, sample, own) = match desktop {
            Some(command) => (DESKTOP_TEMPLATE, SAMPLE_COMMAND, command.to_string()),
            None => (TEMPLATE, DEFAULT_URL, url),
        };
        let text = template.replacen(&format!("{sample:?}"), &format!("{own:?}"), 1);
        match File::create_new(&path).and_then(|mut file| file.write_all(text.as_bytes())) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                return Err(Error::in_file(&path, "exists already, and is left as it is"));
            }
            written => written.at(&path)?,
        }
        let flag = (path.as_os_str() != DEFAULT_FILE)
            .then(|| format!(" --config {}", console::quoted(&path)));
        console::print(format!(
            "Wrote {}. Edit it, then see what would be clicked:\n  evolve spy{}",
            path.display(),
            flag.unwrap_or_default()
        ))?;
        Ok(Ending::Done)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::{App, Config};
    use crate::driver::web::WebConfig;

    #[test]
    fn the_template_holds_the_defaults_and_every_example_in_it_is_read() {
        let read = |text: &str| crate::files::ron_options().from_str::<Config>(text).unwrap();
        let app = App::Web(Box::new(WebConfig::at(DEFAULT_URL)));
        assert_eq!(
            read(TEMPLATE),
            Config { app, filter: read(TEMPLATE).filter, ..Config::default() }
        );
        // An example is a comment that begins in lower case or with a further indent.
        let examples = regex::Regex::new(r"(?m)^ *// ([a-z_]+: |  |\])").unwrap();
        let App::Web(web) = read(&examples.replace_all(TEMPLATE, "$1")).app else { panic!() };
        assert!(web.login.steps.len() == 3 && web.server.start.is_some() && web.wait.is_some());
        let all = read(&examples.replace_all(DESKTOP_TEMPLATE, "$1"));
        assert!(
            matches!(all.app, App::Desktop(desktop) if desktop.network && desktop.wait.is_some())
        );
    }
}
