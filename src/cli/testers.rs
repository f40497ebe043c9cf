//! The flags for external testers: an installed TESTAR, a spawned tester, and the 2020 set-up.

use std::path::PathBuf;
use std::time::Duration;

use crate::config::{App, Config};
use crate::driver::testar::TestarConfig;
use crate::driver::web::Login;
use crate::error::{Error, Result};
use crate::evaluate::spawn::SpawnConfig;
use crate::process::CommandLine;

#[derive(clap::Args)]
#[command(next_help_heading = "TESTAR and other testers")]
pub struct TesterFlags {
    /// An installed TESTAR 2.8, to test with; with --url, by its generic web settings
    #[arg(long, value_name = "DIR", conflicts_with_all = ["model", "desktop", "spawn", "properties"])]
    testar: Option<PathBuf>,
    /// The folder under TESTAR's bin/settings [default: the one last chosen in TESTAR]
    #[arg(long, value_name = "NAME")]
    testar_settings: Option<String>,
    /// A tester to start for each run. It may use {strategy_file}, {actions}, {counter},
    /// {metrics_dir} and {seed}
    #[arg(long, value_name = "COMMAND", group = "application")]
    spawn: Option<CommandLine>,
    /// The evolution.properties with which ECJ ran the 2020 TESTAR
    #[arg(long, value_name = "FILE")]
    pub properties: Option<PathBuf>,
    /// The one file from which a spawned tester reads its strategy; forces one job
    #[arg(long, value_name = "FILE")]
    strategy_file: Option<PathBuf>,
    /// The one folder to which a spawned tester writes its metrics; forces one job
    #[arg(long, value_name = "DIR")]
    metrics_from: Option<PathBuf>,
    /// The spawned command only launches the tester: wait for the files after it has ended
    #[arg(long)]
    detaches: bool,
    /// How long a spawned tester's run may take [default: 100s, and 1s for each action], or any
    /// one step of TESTAR [default: 3m]
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration)]
    timeout: Option<Duration>,
    /// After each run, kill your processes of this name that are younger than evolve; may be
    /// repeated; forces one job
    #[arg(long, value_name = "NAME")]
    stop_leftover: Vec<String>,
}

impl TesterFlags {
    pub fn name_an_app(&self) -> bool {
        self.testar.is_some() || self.spawn.is_some()
    }

    pub fn apply(self, config: &mut Config) -> Result<()> {
        let app = &mut config.app;
        match (self.spawn, &mut *app) {
            (Some(command), App::Spawn(spawn)) => {
                spawn.command = command;
                // The 2020 TESTAR runs only in its own folder, whatever starts it.
                if self.properties.is_none() {
                    spawn.directory = PathBuf::new();
                }
            }
            (Some(command), app) => *app = App::Spawn(SpawnConfig::new(command)),
            (None, _) => {}
        }
        if let Some(dir) = self.testar {
            *app = App::Testar(Box::new(TestarConfig { dir, ..for_testar(app)? }));
        }

        let for_spawn =
            self.strategy_file.is_some() || self.metrics_from.is_some() || self.detaches;
        let for_testar = self.testar_settings.is_some();
        match app {
            App::Spawn(spawn) if !for_testar => {
                spawn.timeout = self.timeout.or(spawn.timeout);
                spawn.strategy_file = self.strategy_file.or(spawn.strategy_file.take());
                spawn.metrics_dir = self.metrics_from.or(spawn.metrics_dir.take());
                spawn.detaches |= self.detaches;
            }
            App::Testar(testar) if !for_spawn => {
                testar.timeout = self.timeout.unwrap_or(testar.timeout);
                testar.settings = self.testar_settings.or(testar.settings.take());
                // A stored search must not follow a later choice in TESTAR's dialog.
                testar.settings = Some(testar.settings_name()?);
            }
            _ if for_spawn => {
                return Err(Error::input(
                    "--strategy-file, --metrics-from and --detaches need --spawn",
                ));
            }
            _ if for_testar => return Err(Error::input("--testar-settings needs --testar")),
            _ if self.timeout.is_some() => {
                return Err(Error::input("--timeout applies only to --spawn and --testar"));
            }
            _ => {}
        }
        config.leftovers.extend(self.stop_leftover);
        Ok(())
    }
}

/// What of `app` carries over when TESTAR is to test it.
fn for_testar(app: &App) -> Result<TestarConfig> {
    match app {
        App::Editor => Ok(TestarConfig::default()),
        App::Testar(testar) => Ok((**testar).clone()),
        App::Web(web) if web.login == Login::default() => Ok(TestarConfig {
            url: Some(web.url.clone()),
            server: web.server.clone(),
            ..TestarConfig::default()
        }),
        App::Web(_) => Err(Error::input(
            "TESTAR logs in through its protocol class, so the config's `login` does not apply",
        )),
        app => Err(Error::input(format!("--testar cannot be combined with {app}"))),
    }
}
