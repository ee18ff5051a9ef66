//! Embeddings appended to a side file as they are made, so that a killed run can resume.
//!
//! A record is the photo's fingerprint (8 bytes), the tower (4), the width (4), the `f16` values
//! and a CRC-32 of all that (4). Whatever follows the last whole record is dropped.

use std::collections::HashMap;
use std::fs::File;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use crate::encoder::Embedding;
use crate::error::{Error, Result};

pub struct Journal {
    path: PathBuf,
    file: File,
}

fn next_record(bytes: &mut &[u8]) -> Option<(u64, Embedding)> {
    let word = |at: usize| Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?));
    let end = (word(12)? as usize).checked_mul(2)?.checked_add(16)?;
    if word(end)? != crc32fast::hash(&bytes[..end]) {
        return None;
    }
    let embedding = Embedding {
        tower: word(8)?,
        values: bytemuck::pod_collect_to_vec(&bytes[16..end]).into(),
    };
    let content = u64::from_le_bytes(*bytes.first_chunk()?);
    *bytes = &bytes[end + 4..];
    Some((content, embedding))
}

impl Journal {
    /// Opens the journal beside `catalogue`, and adds what it holds to `known`.
    pub fn open(catalogue: &Path, known: &mut HashMap<u64, Embedding>) -> Result<Self> {
        let path = catalogue.with_added_extension("sartor-journal");
        let mut file = File::options()
            .read(true)
            .append(true)
            .create(true)
            .open(&path)
            .map_err(Error::io(catalogue))?;
        if let Err(std::fs::TryLockError::WouldBlock) = file.try_lock() {
            return Err(Error::file(
                catalogue,
                "another run is describing into this file",
            ));
        }
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).map_err(Error::io(&path))?;
        let mut rest = &bytes[..];
        known.extend(std::iter::from_fn(|| next_record(&mut rest)));
        file.set_len((bytes.len() - rest.len()) as u64)
            .map_err(Error::io(&path))?;
        Ok(Self { path, file })
    }

    pub fn append(&mut self, content: u64, embedding: &Embedding) -> Result<()> {
        let sizes = [embedding.tower, embedding.values.len() as u32];
        let mut record = [
            &content.to_le_bytes(),
            bytemuck::cast_slice(&sizes),
            bytemuck::cast_slice(&embedding.values),
        ]
        .concat();
        record.extend(crc32fast::hash(&record).to_le_bytes());
        self.file.write_all(&record).map_err(Error::io(&self.path))
    }

    /// Removes it, once the catalogue has been saved.
    pub fn finish(self) -> Result<()> {
        std::fs::remove_file(&self.path).map_err(Error::io(&self.path))
    }
}

impl Drop for Journal {
    fn drop(&mut self) {
        if self.file.metadata().is_ok_and(|file| file.len() == 0) {
            _ = std::fs::remove_file(&self.path);
        }
    }
}
