//! Embeddings appended to a side file as they are made, so that a killed run can resume.
//!
//! The open journal is also the lock that keeps two runs from describing into one file.
//!
//! A record is the fingerprint of the photo (8 bytes), the tower (4), the width (2), the length of
//! the cutout (2), the `f16` values, the cutout as JSON if there is one, and a CRC-32 of all that
//! (4). Whatever follows the last whole record is dropped.

use std::fs::{File, TryLockError};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use super::cache::EmbeddingCache;
use crate::encoder::Embedding;
use crate::error::{Error, Result};

pub struct Journal {
    path: PathBuf,
    file: File,
}

impl Journal {
    /// Locks the journal beside `catalogue`, and adds what it holds to `cache`.
    pub fn open(catalogue: &Path, cache: &mut EmbeddingCache) -> Result<Self> {
        let path = catalogue.with_added_extension("sartor-journal");
        let mut file = open_as_private_as(&path, catalogue).map_err(Error::io(catalogue))?;
        // A file system that has no locks gives another error, and is used without one.
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            return Err(Error::file(
                catalogue,
                "another run is describing into this file",
            ));
        }

        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).map_err(Error::io(&path))?;
        let mut whole = 0;
        while let Some(record) = Record::read(&bytes[whole..]) {
            whole += record.length;
            cache.insert(record.content, record.embedding);
        }
        file.set_len(whole as u64).map_err(Error::io(&path))?;
        // Windows does not open it for appending, and would go on writing from its old end.
        file.seek(SeekFrom::End(0)).map_err(Error::io(&path))?;
        Ok(Self { path, file })
    }

    /// Records the embedding of the photo with this content.
    pub fn append(&mut self, content: u64, embedding: &Embedding) -> Result<()> {
        let mut cutout = Vec::new();
        if let Some(own) = &embedding.cutout {
            cutout = serde_json::to_vec(own).map_err(|cause| Error::file(&self.path, cause))?;
        }
        let mut record = Vec::new();
        record.extend(content.to_le_bytes());
        record.extend(embedding.tower.to_le_bytes());
        record.extend((embedding.values.len() as u16).to_le_bytes());
        record.extend((cutout.len() as u16).to_le_bytes());
        record.extend_from_slice(bytemuck::cast_slice(&embedding.values));
        record.extend(cutout);
        record.extend(crc32fast::hash(&record).to_le_bytes());
        self.file.write_all(&record).map_err(Error::io(&self.path))
    }

    /// Empties it, once the catalogue has been saved. It is removed when it is dropped.
    pub fn finish(self) -> Result<()> {
        self.file.set_len(0).map_err(Error::io(&self.path))
    }
}

impl Drop for Journal {
    fn drop(&mut self) {
        if self.file.metadata().is_ok_and(|file| file.len() == 0) {
            // An empty journal that stays behind does no harm.
            _ = std::fs::remove_file(&self.path);
        }
    }
}

/// The journal holds the same embeddings as its catalogue, so it gets the same permissions. Its
/// owner can always read and write it, or the next run could not resume.
#[cfg(unix)]
fn open_as_private_as(path: &Path, catalogue: &Path) -> io::Result<File> {
    use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};

    let mut options = File::options();
    options.read(true).append(true).create(true);
    let Ok(existing) = catalogue.metadata() else {
        return options.open(path);
    };
    let mode = (existing.permissions().mode() & 0o777) | 0o600;
    let file = options.mode(mode).open(path)?;
    if file.metadata()?.permissions().mode() & 0o777 != mode {
        file.set_permissions(std::fs::Permissions::from_mode(mode))?;
    }
    Ok(file)
}

/// Elsewhere a new file takes its permissions from its folder, as the catalogue did.
#[cfg(not(unix))]
fn open_as_private_as(path: &Path, _catalogue: &Path) -> io::Result<File> {
    File::options()
        .read(true)
        .write(true)
        .create(true)
        .truncate(false)
        .open(path)
}

struct Record {
    content: u64,
    embedding: Embedding,
    /// Its size in the file.
    length: usize,
}

impl Record {
    /// The record that `bytes` start with, if it is whole and undamaged.
    fn read(bytes: &[u8]) -> Option<Self> {
        let mut rest = bytes;
        let content = u64::from_le_bytes(take(&mut rest)?);
        let tower = u32::from_le_bytes(take(&mut rest)?);
        let width = u16::from_le_bytes(take(&mut rest)?);
        let cutout_length = u16::from_le_bytes(take(&mut rest)?);
        let values = rest.split_off(..usize::from(width) * 2)?;
        let cutout = rest.split_off(..usize::from(cutout_length))?;

        let checked = &bytes[..bytes.len() - rest.len()];
        if u32::from_le_bytes(take(&mut rest)?) != crc32fast::hash(checked) {
            return None;
        }
        let embedding = Embedding {
            tower,
            values: bytemuck::pod_collect_to_vec(values).into(),
            cutout: serde_json::from_slice(cutout).ok(),
        };
        Some(Self {
            content,
            embedding,
            length: bytes.len() - rest.len(),
        })
    }
}

/// Takes the first `N` bytes off the front of `bytes`.
fn take<const N: usize>(bytes: &mut &[u8]) -> Option<[u8; N]> {
    bytes.split_off(..N)?.try_into().ok()
}
