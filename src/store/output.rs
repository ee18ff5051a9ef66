//! The one way in which the crate writes a file that a user named.

use std::fs::File;
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use tempfile::NamedTempFile;

use super::parent;
use super::tensors::MAX_HEADER_BYTES;
use crate::error::{Error, Result};

/// How many symbolic links are followed before they are taken to form a loop. Linux uses 40 too.
const MAX_LINKS: usize = 40;
const BUFFER_BYTES: usize = 1 << 20;

/// A kind of file that the crate writes.
///
/// A write replaces only an empty file or one of its own kind, so a slip such as
/// `--out items.csv` costs nothing. Pipes, devices and symbolic links are written through.
///
/// ```no_run
/// // Find a bad path now, and not after an hour of training.
/// sartor::Output::Model.check("models/spring.sartor")?;
/// # Ok::<(), sartor::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Output {
    /// A saved [`Catalog`](crate::Catalog).
    Catalog,
    /// A saved [`CompatibilityModel`](crate::CompatibilityModel).
    Model,
    /// A saved [`AttributeClassifier`](crate::AttributeClassifier).
    Classifier,
    /// The weights that find garments in a photo of a person.
    Finder,
    /// The weights that say which occasions and weather a garment suits.
    Occasions,
    /// An HTML page.
    Page,
    /// JSON lines with each item's vector.
    Vectors,
    /// JSON lines with each item's looks.
    Looks,
}

impl Output {
    /// Checks that this kind of file can be written at `path`, and changes nothing.
    ///
    /// # Errors
    /// Its folder is missing or cannot be written to, or a folder or a file of another kind is
    /// in the way.
    pub fn check(self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        if let Destination::File(file) = self.destination(path)? {
            temporary_file_beside(&file).map_err(Error::io(path))?;
        }
        Ok(())
    }

    /// The kind whose containers carry this name in their header.
    pub(crate) fn of_container(name: &str) -> Option<Self> {
        match name {
            "catalogue" => Some(Self::Catalog),
            "model" => Some(Self::Model),
            "classifier" => Some(Self::Classifier),
            "finder" => Some(Self::Finder),
            "occasion model" => Some(Self::Occasions),
            _ => None,
        }
    }

    /// Finds where the bytes for `path` will go, and checks that they may.
    pub(crate) fn destination(self, path: &Path) -> Result<Destination> {
        let existing = match path.metadata() {
            Ok(existing) => Some(existing),
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            Err(error) => return Err(Error::io(path)(error)),
        };
        let ends_like_a_folder = path.to_string_lossy().ends_with(std::path::is_separator);
        if path.is_dir() || ends_like_a_folder || path.file_name().is_none() {
            return Err(Error::file(path, "it is a folder; give a file's name"));
        }
        if existing.as_ref().is_some_and(|file| !file.is_file()) {
            return Ok(Destination::Stream);
        }
        let destination = follow_links(path).map_err(Error::io(path))?;
        let has_contents = existing.is_some_and(|file| file.len() > 0);
        if let Destination::File(file) = &destination
            && has_contents
            && Self::of_file(file).map_err(Error::io(path))? != Some(self)
        {
            let reason = format!("it is not {}, so it was not replaced", self.description());
            return Err(Error::file(path, reason));
        }
        Ok(destination)
    }

    fn description(self) -> &'static str {
        match self {
            Self::Catalog => "a sartor catalogue file",
            Self::Model => "a sartor model file",
            Self::Classifier => "a sartor classifier file",
            Self::Finder => "a sartor finder file",
            Self::Occasions => "a sartor occasion model file",
            Self::Page => "an HTML page",
            Self::Vectors => "a file of exported vectors",
            Self::Looks => "a file of looks",
        }
    }

    /// Recognises a file by how it starts, so one that was cut short still has its kind.
    fn of_file(path: &Path) -> io::Result<Option<Self>> {
        let mut start = Vec::new();
        File::open(path)?
            .take(8 + MAX_HEADER_BYTES)
            .read_to_end(&mut start)?;

        // A container has eight bytes of length, and then a JSON header that names its kind.
        if let Some(header) = start.get(8..).and_then(first_json_value)
            && let Some(name) = header["__metadata__"]["sartor"].as_str()
        {
            return Ok(Self::of_container(name));
        }
        if let Some(line) = first_json_value(&start) {
            if line["vector"].is_array() {
                return Ok(Some(Self::Vectors));
            }
            if line["looks"].is_array() && line["id"].is_string() {
                return Ok(Some(Self::Looks));
            }
        }
        let text = start.trim_ascii_start().to_ascii_lowercase();
        if text.starts_with(b"<!doctype html") || text.starts_with(b"<html") {
            return Ok(Some(Self::Page));
        }
        Ok(None)
    }
}

fn first_json_value(bytes: &[u8]) -> Option<Value> {
    let mut values = serde_json::Deserializer::from_slice(bytes).into_iter();
    values.next()?.ok()
}

/// What an output path leads to.
pub enum Destination {
    /// A regular file at this path, which need not exist yet. It is replaced in one step.
    File(PathBuf),
    /// A pipe, a device, or a file that is already open, such as standard output.
    Stream,
}

/// Follows symbolic links one at a time, because the last of them may point at nothing yet.
fn follow_links(path: &Path) -> io::Result<Destination> {
    let mut path = path.to_path_buf();
    for _ in 0..MAX_LINKS {
        // `/dev/stdout` leads to one of these folders. Even when a shell has pointed it at a
        // regular file, that file has to be written to, because the shell is holding it open.
        let folder = parent(&path).canonicalize()?;
        if folder.starts_with("/proc") || folder == Path::new("/dev/fd") {
            return Ok(Destination::Stream);
        }
        if !path.is_symlink() {
            return Ok(Destination::File(path));
        }
        path = folder.join(path.read_link()?);
    }
    Err(io::Error::other("too many levels of symbolic links"))
}

/// Writes a file of this kind. A regular file is replaced in one step, so that a crash or a full
/// disk leaves the old one whole.
pub fn write(
    path: &Path,
    kind: Output,
    contents: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    let written = match kind.destination(path)? {
        Destination::File(file) => replace(&file, contents),
        Destination::Stream => write_through(path, contents),
    };
    written.map_err(Error::io(path))
}

fn write_through(
    path: &Path,
    contents: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let stream = File::options().append(true).open(path)?;
    let mut writer = BufWriter::with_capacity(BUFFER_BYTES, stream);
    contents(&mut writer)?;
    writer.flush()
}

fn replace(path: &Path, contents: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let temporary = temporary_file_beside(path)?;
    if let Ok(old) = path.metadata() {
        temporary.as_file().set_permissions(old.permissions())?;
    }
    let mut writer = BufWriter::with_capacity(BUFFER_BYTES, temporary.as_file());
    contents(&mut writer)?;
    writer.into_inner()?.sync_all()?;
    temporary.persist(path)?;
    Ok(())
}

/// It is made as any new file is, because `tempfile` would let only its owner read it.
fn temporary_file_beside(path: &Path) -> io::Result<NamedTempFile> {
    tempfile::Builder::new()
        .prefix(".sartor-")
        .make_in(parent(path), |name| File::create_new(name))
}
