//! The one container for saved classifiers, models and catalogues.
//!
//! It is a safetensors file. Its metadata holds the kind, the format version and a CRC-32 for
//! each tensor. The tensor `document` holds JSON, and the others hold flat arrays of numbers.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use safetensors::tensor::{Dtype, TensorInfo};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::output::{self, Output};
use super::tensors::{Stored, TensorFile};
use crate::error::{Error, Result};

/// The format version that is written. Every earlier one is read.
const VERSION: u32 = 2;
const DOCUMENT: &str = "document";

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

/// The JSON at the start of a safetensors file.
#[derive(Serialize)]
struct Header<'a> {
    #[serde(rename = "__metadata__")]
    notes: BTreeMap<String, String>,
    #[serde(flatten)]
    tensors: BTreeMap<&'a str, TensorInfo>,
}

impl<'a> Header<'a> {
    fn new(kind: &str, arrays: &[&'a Array]) -> Self {
        let mut notes = BTreeMap::new();
        notes.insert("sartor".into(), kind.into());
        notes.insert("version".into(), VERSION.to_string());

        let mut tensors = BTreeMap::new();
        let mut end = 0;
        for array in arrays {
            let start = end;
            let mut checksum = crc32fast::Hasher::new();
            for piece in &array.pieces {
                checksum.update(piece);
                end += piece.len();
            }
            let info = TensorInfo {
                dtype: array.dtype,
                shape: vec![(end - start) * 8 / array.dtype.bitsize()],
                data_offsets: (start, end),
            };
            tensors.insert(array.name.as_str(), info);
            notes.insert(checksum_key(&array.name), checksum.finalize().to_string());
        }
        Self { notes, tensors }
    }
}

fn checksum_key(tensor: &str) -> String {
    format!("crc32 {tensor}")
}

/// Saves a document and its arrays as a container of this kind.
pub fn save(path: &Path, kind: &str, document: &impl Serialize, arrays: &[Array]) -> Result<()> {
    let Some(output) = Output::of_container(kind) else {
        return Err(Error::invalid(kind, "not a kind of container"));
    };
    output::write(path, output, |out| {
        let json = serde_json::to_vec(document)?;
        let document = Array::new(DOCUMENT, [json.as_slice()]);
        let mut arrays: Vec<&Array> = arrays.iter().collect();
        arrays.push(&document);
        write_arrays(out, kind, &arrays)
    })
}

/// The safetensors crate wants each tensor in one piece, which would mean a copy of a whole
/// catalogue's embeddings, so the format's three parts are written here.
fn write_arrays(out: &mut dyn Write, kind: &str, arrays: &[&Array]) -> io::Result<()> {
    let mut header = serde_json::to_vec(&Header::new(kind, arrays))?;
    header.resize(header.len().next_multiple_of(8), b' ');
    out.write_all(&(header.len() as u64).to_le_bytes())?;
    out.write_all(&header)?;
    for array in arrays {
        for piece in &array.pieces {
            out.write_all(piece)?;
        }
    }
    Ok(())
}

/// A saved file of a known kind and version.
pub struct Saved {
    file: TensorFile,
    version: u32,
}

impl Saved {
    pub fn open(path: &Path, kind: &str) -> Result<Self> {
        Self::new(TensorFile::open(path, &format!("sartor {kind}"))?, kind)
    }

    pub fn embedded(bytes: &'static [u8], kind: &str) -> Result<Self> {
        Self::new(TensorFile::embedded(bytes, kind)?, kind)
    }

    /// Whether a file starts as a container does: with a small 64-bit length, and then a brace.
    /// No text file has zeros there.
    ///
    /// Only a regular file is looked at, because what is read from a pipe is gone.
    pub fn is_container(path: &Path) -> bool {
        if !path.is_file() {
            return false;
        }
        let mut start = [0; 9];
        let read = File::open(path).and_then(|mut file| file.read_exact(&mut start));
        read.is_ok() && start.ends_with(b"\0\0\0\0{")
    }

    fn new(file: TensorFile, kind: &str) -> Result<Self> {
        let path = file.path();
        let version = file.note("version").and_then(|text| text.parse().ok());
        let (Some(found), Some(version @ 1..)) = (file.note("sartor"), version) else {
            return Err(Error::file(path, format!("not a sartor {kind} file")));
        };
        if version > VERSION {
            return Err(Error::NewerFile {
                path: path.into(),
                version,
            });
        }
        if found != kind {
            return Err(Error::file(path, format!("holds a {found}, not a {kind}")));
        }
        Ok(Self { file, version })
    }

    /// The format version that the file was written in.
    pub fn version(&self) -> u32 {
        self.version
    }

    pub fn damaged(&self, reason: impl std::fmt::Display) -> Error {
        Error::file(self.file.path(), format!("damaged: {reason}"))
    }

    pub fn document<T: DeserializeOwned>(&self) -> Result<T> {
        let json = self.array(DOCUMENT, &self.file.shape::<1>(DOCUMENT)?)?;
        serde_json::from_slice(&json).map_err(|cause| self.damaged(cause))
    }

    /// An array whose length must be the product of `shape`.
    pub fn array<T: Stored>(&self, name: &str, shape: &[usize]) -> Result<Vec<T>> {
        let mut length: usize = 1;
        for &side in shape {
            length = length.saturating_mul(side);
        }
        let (values, checksum) = self.file.read(name, &[length])?;
        if self.file.note(&checksum_key(name)) != Some(&checksum.to_string()) {
            return Err(self.damaged(format!("the checksum of its {name} is wrong")));
        }
        Ok(values)
    }

    /// An array of finite weights.
    pub fn weights(&self, name: &str, shape: &[usize]) -> Result<Vec<f32>> {
        let values: Vec<f32> = self.array(name, shape)?;
        if !values.iter().all(|value| value.is_finite()) {
            return Err(self.damaged(format!("its {name} are not all finite")));
        }
        Ok(values)
    }
}
