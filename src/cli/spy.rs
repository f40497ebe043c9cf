//! `evolve spy`: shows what would be clicked on the start screen, and what would not.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::Ending;
use super::app::{AppFlags, RUNS};
use super::console::{self, counted};
use crate::config::Access;
use crate::driver::model::Walk;
use crate::driver::{Driver, RunSetup, World};
use crate::error::{AtPath, Error, Result};
use crate::files;
use crate::gui::{Action, Fault};

#[derive(clap::Args)]
pub struct Spy {
    /// The folder for the picture, spy.png
    #[arg(long, value_name = "DIR", default_value = RUNS)]
    out: PathBuf,
    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    app: AppFlags,
}

#[derive(Default, Serialize)]
struct Report {
    place: String,
    actions: Vec<Action>,
    withheld: Vec<Withheld>,
    faults: Vec<Fault>,
    picture: Option<PathBuf>,
}

#[derive(Serialize)]
struct Withheld {
    id: String,
    reason: String,
}

impl Spy {
    pub fn execute(self) -> Result<Ending> {
        let config = self.app.config(None)?;
        let access = config.target()?.access;
        console::say(format_args!("Looking at {}", config.app));
        let report = match access {
            Access::Driver(make, _) => look(make()?.as_mut(), &self.out)?,
            Access::Model(model) => look_at_model(Walk::new(model))?,
            _ => {
                return Err(Error::input("spy needs one application whose actions evolve chooses"));
            }
        };
        if self.json { console::print_json(&report) } else { console::print(summary(&report)) }?;
        Ok(Ending::Done)
    }
}

fn look(driver: &mut dyn Driver, folder: &Path) -> Result<Report> {
    driver.start(&RunSetup { actions: 1, ..RunSetup::default() })?;
    let observation = driver.observe()?;
    let (screen, survey) = (observation.screen.unwrap_or_default(), driver.survey());
    let save = |png| {
        let path = folder.join("spy.png");
        std::fs::create_dir_all(folder).at(folder)?;
        files::write_atomic(&path, png).map(|()| path)
    };
    Ok(Report {
        place: screen.place,
        actions: screen.actions,
        withheld: survey.withheld.into_iter().map(|(id, reason)| Withheld { id, reason }).collect(),
        faults: observation.faults,
        picture: survey.picture.map(save).transpose()?,
    })
}

fn look_at_model(mut world: impl World) -> Result<Report> {
    world.start(&RunSetup::default())?;
    let offered = world.view().map_or(0, |view| view.actions.len());
    Ok(Report {
        actions: (0..offered).map(|index| world.describe(index)).collect(),
        ..Report::default()
    })
}

fn summary(Report { place, actions, withheld, faults, picture }: &Report) -> String {
    let at = if place.is_empty() { String::new() } else { format!(" at {place}") };
    let mut lines = vec![format!("\n{} on offer{at}:", counted(actions.len(), "action"))];
    for Action { id, kind, form, in_dialog, .. } in actions {
        let form = form.as_ref().map(|form| format!("  (form {form})")).unwrap_or_default();
        let dialog = if *in_dialog { "  (in a dialog)" } else { "" };
        lines.push(format!("  {:<6}{id}{form}{dialog}", kind.name()));
    }
    if !withheld.is_empty() {
        lines.push(format!("\n{} withheld:", counted(withheld.len(), "action")));
        lines.extend(withheld.iter().map(|Withheld { id, reason }| format!("  {id}  ({reason})")));
    }
    if !faults.is_empty() {
        lines.push(format!("\n{} before any action:", counted(faults.len(), "fault")));
        lines.extend(faults.iter().map(|fault| format!("  {}", fault.message)));
    }
    lines.extend(picture.iter().map(|path| format!("\nPicture: {}", path.display())));
    lines.join("\n")
}
