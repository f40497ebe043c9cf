//! Reading the user's files and writing ours.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};
use std::path::Path;

use encoding_rs::Encoding;
use ron::extensions::Extensions;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::error::{AtPath, Error, Result};

/// One mebibyte, the unit of file size limits.
pub const MIB: u64 = 1 << 20;

/// Reads a text file of at most `limit` bytes: UTF-8, or what its byte-order mark says. Every line
/// ending becomes `\n`.
pub fn read_text(path: &Path, limit: u64) -> Result<String> {
    read_decoded(path, limit, None)
}

/// Reads a Java properties file of at most 1 MiB, in `encoding` unless it has a byte-order mark.
/// Values are trimmed, and the last of two equal keys wins.
pub fn read_properties(path: &Path, encoding: &'static Encoding) -> Result<Properties> {
    match parse_properties(&read_decoded(path, MIB, Some(encoding))?) {
        Ok(properties) if properties.is_empty() => Err(Error::in_file(path, "it sets nothing")),
        read => read.map_err(|error| Error::in_file(path, error)),
    }
}

/// The keys and values of a Java properties file, in the file's order.
pub type Properties = indexmap::IndexMap<String, String>;

/// As [`read_properties`], from text.
pub fn parse_properties(text: &str) -> Result<Properties, java_properties::PropertiesError> {
    let mut properties = Properties::new();
    java_properties::PropertiesIter::new_with_encoding(text.as_bytes(), encoding_rs::UTF_8)
        .read_into(|key, value| drop(properties.insert(key, value.trim().to_owned())))?;
    Ok(properties)
}

fn read_decoded(path: &Path, limit: u64, encoding: Option<&'static Encoding>) -> Result<String> {
    let mut file = File::open(path).at(path)?.take(limit + 1);
    let size = file.get_ref().metadata().at(path)?.len();
    let too_large =
        || Error::in_file(path, format!("larger than the limit of {} MiB", limit / MIB));
    if size > limit {
        return Err(too_large());
    }
    let mut text = String::with_capacity(size as usize);
    let read = encoding_rs_io::DecodeReaderBytesBuilder::new()
        .encoding(encoding)
        .bom_override(true)
        .build(&mut file)
        .read_to_string(&mut text);
    // Pipes and devices have no size to check beforehand.
    if file.limit() == 0 {
        return Err(too_large());
    }
    read.at(path)?;
    Ok(if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text })
}

/// Replaces `path` in one step, so that a reader, or a crash, sees the old contents or the new.
pub fn write_atomic(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    let mut partial = path.as_os_str().to_owned();
    partial.push(".partial");
    let written = File::create(&partial).and_then(|mut file| {
        file.write_all(contents.as_ref())?;
        file.sync_data()?;
        std::fs::rename(&partial, path)
    });
    if written.is_err() {
        let _ = std::fs::remove_file(&partial);
    }
    written.at(path)
}

/// Makes the folder that `path` is to lie in.
pub fn create_parent(path: &Path) -> Result<()> {
    path.parent().map_or(Ok(()), |parent| std::fs::create_dir_all(parent).at(parent))
}

/// The RON dialect of configs and models: no `Some(..)`, and no doubled parentheses in variants.
pub fn ron_options() -> ron::Options {
    ron::Options::default()
        .with_default_extension(Extensions::IMPLICIT_SOME | Extensions::UNWRAP_VARIANT_NEWTYPES)
}

/// Refuses a format that is not the one this release reads. The caller names the file.
pub fn check_version(found: u32, supported: u32) -> Result<()> {
    if found == supported {
        return Ok(());
    }
    Err(Error::input(format!(
        "format version {found} is unknown to this evolve, which reads version {supported}"
    )))
}

/// Replaces `path` with `value` as JSON.
pub fn write_json(path: &Path, value: &impl serde::Serialize) -> Result<()> {
    write_atomic(path, serde_json::to_vec(value).map_err(|error| Error::in_file(path, error))?)
}

/// The one field that every release can read from any of our JSON.
#[derive(Deserialize)]
pub(crate) struct Versioned {
    pub version: u32,
}

/// Reads one of our JSON files, which all carry a `version`.
pub fn read_versioned<T: DeserializeOwned>(path: &Path, supported: u32) -> Result<T> {
    let text = read_text(path, 1024 * MIB)?;
    let damaged = |source| Error::Damaged { path: path.to_owned(), source };
    // We write the version first, which spares a large file a second reading.
    if !text.starts_with(&format!(r#"{{"version":{supported},"#)) {
        let Versioned { version } = serde_json::from_str(&text).map_err(damaged)?;
        check_version(version, supported).map_err(|error| Error::in_file(path, error))?;
    }
    serde_json::from_str(&text).map_err(damaged)
}

/// The same for a result, which resuming writes again: none if it is not there, or is damaged.
pub fn read_result<T: DeserializeOwned>(path: &Path, supported: u32) -> Result<Option<T>> {
    match path.exists().then(|| read_versioned(path, supported)).transpose() {
        Err(Error::Damaged { .. }) => Ok(None),
        read => read,
    }
}

/// The last few lines of a log, however long it has grown and whatever bytes it holds.
pub fn last_lines(log: &Path) -> Vec<String> {
    let mut tail = Vec::new();
    let _ = File::open(log).and_then(|mut file| {
        file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(4096)))?;
        file.read_to_end(&mut tail)
    });
    let text = String::from_utf8_lossy(&tail);
    let lines: Vec<_> = text.lines().filter(|line| !line.trim().is_empty()).collect();
    lines[lines.len().saturating_sub(10)..].iter().map(|line| line.to_string()).collect()
}

/// Makes `to` a copy of the file or folder `from`. A file is overwritten in place, so that a server
/// that holds it open sees the change.
pub fn copy(from: &Path, to: &Path) -> Result<()> {
    let source = from.canonicalize().at(from)?;
    if to.canonicalize().is_ok_and(|to| to.starts_with(&source) || source.starts_with(&to)) {
        return Err(Error::in_file(to, format!("cannot be restored from {}", from.display())));
    }
    if !source.is_dir() {
        return std::fs::copy(from, to).map(drop).at(to);
    }
    if to.exists() {
        std::fs::remove_dir_all(to).at(to)?;
    }
    std::fs::create_dir(to).at(to)?;
    for entry in std::fs::read_dir(from).at(from)? {
        let name = entry.at(from)?.file_name();
        copy(&from.join(&name), &to.join(&name))?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_is_restored_exactly_and_never_from_itself() {
        let root = tempfile::tempdir().unwrap();
        let (clean, live) = (root.path().join("clean"), root.path().join("live"));
        for (folder, file) in [(&clean, "kept"), (&live, "added")] {
            std::fs::create_dir(folder).unwrap();
            std::fs::write(folder.join(file), file).unwrap();
        }
        copy(&clean, &live).unwrap();
        assert!(live.join("kept").exists() && !live.join("added").exists());
        assert!(copy(&clean, root.path()).is_err() && copy(&clean, &clean).is_err());
        assert!(clean.join("kept").exists());
    }
}
