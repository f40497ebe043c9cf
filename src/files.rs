//! Reading the user's files and writing ours.

use std::fs::File;
use std::io::{Read, Write};
use std::path::Path;

use encoding_rs::Encoding;
use ron::extensions::Extensions;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::error::{AtPath, Error, Result};

/// One mebibyte, the unit of file size limits.
pub const MIB: u64 = 1 << 20;

/// Reads a text file of at most `limit` bytes: UTF-8, or what its byte-order mark says.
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
    read.at(path).map(|_| text)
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
    let Versioned { version } = serde_json::from_str(&text).map_err(damaged)?;
    check_version(version, supported).map_err(|error| Error::in_file(path, error))?;
    serde_json::from_str(&text).map_err(damaged)
}
