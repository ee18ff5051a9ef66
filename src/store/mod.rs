//! The one container for saved classifiers, models and catalogues.
//!
//! It is a safetensors file. Its metadata holds the kind, the format version and a CRC-32 for
//! each tensor; the tensor `document` holds JSON, and the others hold flat arrays of numbers.

mod tensors;

use std::collections::BTreeMap;
use std::io::{BufWriter, Write};
use std::path::Path;

use safetensors::tensor::{Dtype, TensorInfo};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::{Error, Result};
use tensors::Stored;
pub use tensors::TensorFile;

const VERSION: u32 = 1;
const DOCUMENT: &str = "document";

/// The directory that holds `path`.
pub fn parent(path: &Path) -> &Path {
    path.parent()
        .filter(|parent| !parent.as_os_str().is_empty())
        .unwrap_or(Path::new("."))
}

/// Replaces `path` in one step, so that a crash or a full disk leaves the old file whole.
pub fn write_atomically(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> std::io::Result<()>,
) -> Result<()> {
    let attempt = || {
        // Write through a symbolic link, and keep the permissions that the file had.
        let path = path.canonicalize().unwrap_or_else(|_| path.into());
        let create = |path: &Path| std::fs::File::create_new(path);
        let file = tempfile::Builder::new()
            .prefix(".sartor-")
            .make_in(parent(&path), create)?;
        if let Ok(old) = path.metadata() {
            file.as_file().set_permissions(old.permissions())?;
        }
        let mut writer = BufWriter::with_capacity(1 << 20, file.as_file());
        write(&mut writer)?;
        writer.into_inner()?.sync_all()?;
        file.persist(&path)?;
        Ok(())
    };
    attempt().map_err(Error::io(path))
}

/// A flat array to save, in as many pieces as it is held in.
pub struct Array<'a> {
    name: String,
    dtype: Dtype,
    pieces: Vec<&'a [u8]>,
}

impl<'a> Array<'a> {
    pub fn new<T: Stored>(
        name: impl Into<String>,
        pieces: impl IntoIterator<Item = &'a [T]>,
    ) -> Self {
        Self {
            name: name.into(),
            dtype: T::DTYPE,
            pieces: pieces.into_iter().map(bytemuck::cast_slice).collect(),
        }
    }
}

pub fn save(path: &Path, kind: &str, document: &impl Serialize, arrays: &[Array]) -> Result<()> {
    #[derive(Serialize)]
    struct Header<'a> {
        __metadata__: BTreeMap<String, String>,
        #[serde(flatten)]
        tensors: BTreeMap<&'a str, TensorInfo>,
    }
    // A slip such as `--out items.csv` must not cost the user that file.
    if path.metadata().is_ok_and(|file| file.len() > 0) {
        let ours = match TensorFile::open(path, kind) {
            Ok(old) => old.note("sartor") == Some(kind),
            Err(_) => Saved::is_container(path),
        };
        if !ours {
            return Err(Error::file(
                path,
                format!("it is not a sartor {kind} file, so it was not replaced"),
            ));
        }
    }
    write_atomically(path, |out| {
        let json = serde_json::to_vec(document)?;
        let document = Array::new(DOCUMENT, [&json[..]]);
        let arrays = || arrays.iter().chain([&document]);
        let notes = [
            ("sartor".into(), kind.into()),
            ("version".into(), VERSION.to_string()),
        ];
        let mut header = Header {
            __metadata__: notes.into(),
            tensors: BTreeMap::new(),
        };
        let mut end = 0;
        for array in arrays() {
            let (start, mut checksum) = (end, crc32fast::Hasher::new());
            for piece in &array.pieces {
                checksum.update(piece);
                end += piece.len();
            }
            let shape = vec![(end - start) * 8 / array.dtype.bitsize()];
            header.tensors.insert(
                &array.name,
                TensorInfo {
                    dtype: array.dtype,
                    shape,
                    data_offsets: (start, end),
                },
            );
            header.__metadata__.insert(
                format!("crc32 {}", array.name),
                checksum.finalize().to_string(),
            );
        }
        let mut header = serde_json::to_vec(&header)?;
        header.resize(header.len().next_multiple_of(8), b' ');
        out.write_all(&(header.len() as u64).to_le_bytes())?;
        out.write_all(&header)?;
        arrays()
            .flat_map(|array| &array.pieces)
            .try_for_each(|piece| out.write_all(piece))
    })
}

/// A saved file of a known kind and version.
pub struct Saved(TensorFile);

impl Saved {
    pub fn open(path: &Path, kind: &str) -> Result<Self> {
        Self::new(TensorFile::open(path, &format!("sartor {kind}"))?, kind)
    }

    pub fn embedded(bytes: &'static [u8], kind: &str) -> Result<Self> {
        Self::new(TensorFile::embedded(bytes, kind)?, kind)
    }

    /// Whether a file starts as a container does. No text file has zeros there.
    pub fn is_container(path: &Path) -> bool {
        let mut start = [0; 9];
        let read = std::fs::File::open(path)
            .and_then(|mut file| std::io::Read::read_exact(&mut file, &mut start));
        read.is_ok() && start.ends_with(b"\0\0\0\0{")
    }

    fn new(file: TensorFile, kind: &str) -> Result<Self> {
        let path = file.path();
        match (
            file.note("sartor"),
            file.note("version")
                .and_then(|version| version.parse().ok()),
        ) {
            (Some(_), Some(version)) if version > VERSION => Err(Error::NewerFile {
                path: path.into(),
                version,
            }),
            (Some(found), Some(VERSION)) if found == kind => Ok(Self(file)),
            (Some(found), Some(VERSION)) => {
                Err(Error::file(path, format!("holds a {found}, not a {kind}")))
            }
            _ => Err(Error::file(path, format!("not a sartor {kind} file"))),
        }
    }

    pub fn damaged(&self, reason: impl std::fmt::Display) -> Error {
        Error::file(self.0.path(), format!("damaged: {reason}"))
    }

    pub fn document<T: DeserializeOwned>(&self) -> Result<T> {
        let json = self.array(DOCUMENT, &self.0.shape::<1>(DOCUMENT)?)?;
        serde_json::from_slice(&json).map_err(|cause| self.damaged(cause))
    }

    /// An array whose length must be the product of `shape`.
    pub fn array<T: Stored>(&self, name: &str, shape: &[usize]) -> Result<Vec<T>> {
        let length = shape
            .iter()
            .fold(1usize, |length, &side| length.saturating_mul(side));
        let (values, checksum) = self.0.read(name, &[length])?;
        match self.0.note(&format!("crc32 {name}")) == Some(&checksum.to_string()) {
            true => Ok(values),
            false => Err(self.damaged(format!("the checksum of its {name} is wrong"))),
        }
    }

    /// An array of finite weights.
    pub fn weights(&self, name: &str, shape: &[usize]) -> Result<Vec<f32>> {
        let values: Vec<f32> = self.array(name, shape)?;
        match values.iter().all(|value| value.is_finite()) {
            true => Ok(values),
            false => Err(self.damaged(format!("its {name} are not all finite"))),
        }
    }
}

/// Reads a text file: UTF-8, or UTF-16 with a byte-order mark.
pub fn read_text(path: &Path) -> Result<String> {
    const MAX_BYTES: u64 = 1 << 30;
    if path.metadata().map_err(Error::io(path))?.len() > MAX_BYTES {
        return Err(Error::file(
            path,
            "larger than the limit of 1 GiB for a text file",
        ));
    }
    let bytes = std::fs::read(path).map_err(Error::io(path))?;
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    match text
        .lines()
        .position(|line| malformed && line.contains(char::REPLACEMENT_CHARACTER))
    {
        Some(line) => Err(Error::Row {
            path: path.into(),
            row: line + 1,
            reason: "not UTF-8 text; save the file as UTF-8".into(),
        }),
        None => Ok(text.into_owned()),
    }
}
