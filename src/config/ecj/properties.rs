//! The `evolution.properties` of the 2020 set-up, as a spawned tester.

use std::path::{Path, PathBuf};

use crate::config::{App, Config};
use crate::error::{Error, Result, did_you_mean};
use crate::evaluate::spawn::SpawnConfig;
use crate::files::{self, Properties};
use crate::process::CommandLine;

const KEYS: [&str; 11] = [
    "numberOfRuns",
    "maxNumberOfRuns",
    "sequenceLength",
    "pathToJDK",
    "pathToTestarDir",
    "fileToWriteStrategyTo",
    // These name a label, ECJ's own output, or a mode that changed nothing.
    "SUT",
    "runMode",
    "pathToStrategyList",
    "pathToSimplifiedStrategy",
    "pathToArchive",
];

/// Takes the length and number of runs from `file`, and the tester if it names one.
pub fn apply(file: &Path, config: &mut Config) -> Result<()> {
    let mut properties = files::read_properties(file, encoding_rs::WINDOWS_1252)?;
    properties.retain(|_, value| !value.is_empty());
    read(&properties, config).map_err(|error| Error::in_file(file, error))
}

fn read(properties: &Properties, config: &mut Config) -> Result<()> {
    if let Some(key) = properties.keys().find(|key| !KEYS.contains(&key.as_str())) {
        return Err(Error::input(format!("unknown key `{key}`{}", did_you_mean(key, KEYS))));
    }
    let number = |key: &str| {
        let parse = |value: &String| {
            value
                .parse()
                .map_err(|_| Error::input(format!("{key} is `{value}`, not a whole number")))
        };
        properties.get(key).map(parse).transpose()
    };
    config.actions = number("sequenceLength")?.unwrap_or(config.actions);
    // ECJ went on adding `numberOfRuns` to a strategy until it had this many.
    config.search.runs =
        number("maxNumberOfRuns")?.or(number("numberOfRuns")?).or(config.search.runs);
    if let Some(dir) = properties.get("pathToTestarDir") {
        let home = std::env::home_dir().ok_or_else(|| Error::input("there is no home folder"))?;
        config.app = App::Spawn(tester(properties, below(&home, dir))?);
    }
    Ok(())
}

/// ECJ's command, but not detached, so that a TESTAR that hangs can be stopped.
fn tester(properties: &Properties, directory: PathBuf) -> Result<SpawnConfig> {
    if !directory.is_dir() {
        return Err(Error::input(format!("pathToTestarDir: no folder {}", directory.display())));
    }
    let strategy_file =
        (properties.get("fileToWriteStrategyTo").map(|file| below(&directory, file)))
            .ok_or_else(|| Error::input("fileToWriteStrategyTo is not set"))?;
    let command = CommandLine::of_words(&[
        properties.get("pathToJDK").map_or("java", |java| java.trim_matches('"')),
        "-Dheadless=true",
        "-DStrategyFile={strategy_file}",
        "-DSequenceLength={actions}",
        "-Dcounter={counter}",
        "-cp",
        if cfg!(windows) { "testar.jar;lib/*" } else { "testar.jar:lib/*" },
        "org.fruit.monkey.Main",
    ])?;
    let settings = chosen_settings(&directory)?;
    let path_at = |key| settings.get(key).map(|path| directory.join(path.replace('\\', "/")));
    // TESTAR ignores -DStrategyFile, and would test one strategy all along without a word.
    if let Some(read) = path_at("StrategyFile").filter(|read| !is_same_file(read, &strategy_file)) {
        return Err(Error::input(format!(
            "fileToWriteStrategyTo is {}, but the StrategyFile of TESTAR's test.settings is {}",
            strategy_file.display(),
            read.display()
        )));
    }
    let output = path_at("OutputDir").unwrap_or_else(|| below(&directory, "resources/output"));
    Ok(SpawnConfig {
        metrics_dir: Some(output.join("metrics").components().collect()),
        strategy_file: Some(strategy_file),
        directory,
        ..SpawnConfig::new(command)
    })
}

/// The `test.settings` that TESTAR's marker file selects. Empty if there is none.
fn chosen_settings(directory: &Path) -> Result<Properties> {
    let folders = ["settings", "resources/settings"].map(|folder| below(directory, folder));
    let entries = folders.iter().flat_map(std::fs::read_dir).flatten().flatten();
    let chosen = (entries.map(|entry| entry.path()))
        .filter(|path| path.extension().is_some_and(|extension| extension == "sse"))
        .map(|marker| marker.with_extension("").join("test.settings"))
        .find(|settings| settings.exists());
    chosen.map_or(Ok(Properties::new()), |file| files::read_properties(&file, encoding_rs::UTF_8))
}

/// Neither file need exist yet.
fn is_same_file(a: &Path, b: &Path) -> bool {
    let folder = |path: &Path| path.parent()?.canonicalize().ok();
    let name = |path: &Path| path.file_name().map(std::ffi::OsStr::to_ascii_lowercase);
    folder(a) == folder(b) && name(a) == name(b)
}

/// The file's paths start with a backslash, and yet are relative.
fn below(base: &Path, path: &str) -> PathBuf {
    let parts = path.split(['\\', '/']).filter(|part| !part.is_empty());
    parts.fold(base.to_owned(), |path, part| path.join(part))
}
