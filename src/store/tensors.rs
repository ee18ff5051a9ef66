//! Reads a safetensors file one tensor at a time, so that memory follows what is used.

use std::fs::File;
use std::io::{Cursor, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use bytemuck::Pod;
use half::f16;
use safetensors::tensor::{Dtype, Metadata, TensorInfo};

use crate::error::{Error, Result};

pub const MAX_HEADER_BYTES: u64 = 1 << 20;

const _: () = assert!(
    cfg!(target_endian = "little"),
    "safetensors files are little-endian"
);

/// A type that tensors are stored in.
pub trait Stored: Pod {
    const DTYPE: Dtype;
}
impl Stored for f32 {
    const DTYPE: Dtype = Dtype::F32;
}
impl Stored for f16 {
    const DTYPE: Dtype = Dtype::F16;
}
impl Stored for u8 {
    const DTYPE: Dtype = Dtype::U8;
}

trait Source: Read + Seek + Send {}
impl<T: Read + Seek + Send> Source for T {}

pub struct TensorFile {
    path: PathBuf,
    source: Mutex<Box<dyn Source>>,
    header: Metadata,
    data_start: u64,
}

impl TensorFile {
    /// `kind` says what the file should be, for messages.
    pub fn open(path: &Path, kind: &str) -> Result<Self> {
        let file = File::open(path).map_err(Error::io(path))?;
        Self::new(path, kind, Box::new(file))
    }

    pub fn embedded(bytes: &'static [u8], kind: &str) -> Result<Self> {
        Self::new(Path::new("(built in)"), kind, Box::new(Cursor::new(bytes)))
    }

    fn new(path: &Path, kind: &str, mut source: Box<dyn Source>) -> Result<Self> {
        let length = source.seek(SeekFrom::End(0)).map_err(Error::io(path))?;
        source.rewind().map_err(Error::io(path))?;
        let Some(header) = read_header(&mut source) else {
            let reason = format!("not a {kind} file, or damaged at its start");
            return Err(Error::file(path, reason));
        };
        let data_start = source.stream_position().map_err(Error::io(path))?;
        let expected = data_start.saturating_add(header.data_len() as u64);
        if length != expected {
            let reason =
                format!("truncated or damaged: it has {length} bytes and should have {expected}");
            return Err(Error::file(path, reason));
        }
        Ok(Self {
            path: path.into(),
            source: Mutex::new(source),
            header,
            data_start,
        })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn note(&self, key: &str) -> Option<&str> {
        let notes = self.header.metadata().as_ref()?;
        notes.get(key).map(String::as_str)
    }

    fn info(&self, name: &str) -> Result<&TensorInfo> {
        self.header
            .info(name)
            .ok_or_else(|| Error::file(&self.path, format!("tensor {name} is missing")))
    }

    pub fn shape<const D: usize>(&self, name: &str) -> Result<[usize; D]> {
        let shape = &self.info(name)?.shape;
        shape.as_slice().try_into().map_err(|_| {
            let reason = format!("tensor {name} has shape {shape:?}, not {D} dimensions");
            Error::file(&self.path, reason)
        })
    }

    pub fn names(&self) -> Vec<String> {
        self.header.offset_keys()
    }

    /// The tensor's values and their CRC-32, if it has exactly this type and shape.
    pub fn read<T: Stored>(&self, name: &str, shape: &[usize]) -> Result<(Vec<T>, u32)> {
        let info = self.info(name)?;
        if info.dtype != T::DTYPE || info.shape != shape {
            let reason = format!(
                "tensor {name} is {:?} {:?}, and should be {:?} {shape:?}",
                info.dtype,
                info.shape,
                T::DTYPE
            );
            return Err(Error::file(&self.path, reason));
        }
        let Ok(mut values) = bytemuck::try_zeroed_vec::<T>(shape.iter().product()) else {
            let reason = format!("tensor {name} does not fit in memory");
            return Err(Error::file(&self.path, reason));
        };
        let bytes = bytemuck::cast_slice_mut(&mut values);
        let mut source = self.source.lock().unwrap_or_else(PoisonError::into_inner);
        let start = SeekFrom::Start(self.data_start + info.data_offsets.0 as u64);
        source
            .seek(start)
            .and_then(|_| source.read_exact(bytes))
            .map_err(Error::io(&self.path))?;
        drop(source);
        let checksum = crc32fast::hash(bytes);
        Ok((values, checksum))
    }
}

/// A file starts with the length of its header, in eight bytes, and then the header as JSON.
fn read_header(source: &mut impl Read) -> Option<Metadata> {
    let mut length = [0; 8];
    source.read_exact(&mut length).ok()?;
    let length = u64::from_le_bytes(length);
    if length > MAX_HEADER_BYTES {
        return None;
    }
    let mut json = vec![0; length as usize];
    source.read_exact(&mut json).ok()?;
    serde_json::from_slice(&json).ok()
}
