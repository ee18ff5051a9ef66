//! Reads a whole file that a user gave, up to a limit.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::error::{Error, Result};

const MAX_BYTES: u64 = 1 << 30;

/// Reads a file of at most 1 GiB. The path is opened once, so it may be a pipe.
pub fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    let file = File::open(path).map_err(Error::io(path))?;
    let length = file.metadata().map_err(Error::io(path))?.len();
    check_length(path, length)?;

    // A pipe or a device has no length, so the limit is applied to what arrives as well.
    let mut bytes = Vec::with_capacity(length as usize);
    let mut limited = file.take(MAX_BYTES + 1);
    limited.read_to_end(&mut bytes).map_err(Error::io(path))?;
    check_length(path, bytes.len() as u64)?;
    Ok(bytes)
}

fn check_length(path: &Path, length: u64) -> Result<()> {
    if length > MAX_BYTES {
        return Err(Error::file(
            path,
            "larger than the limit of 1 GiB for a text file",
        ));
    }
    Ok(())
}

/// Reads a text file: UTF-8, or UTF-16 with a byte-order mark.
pub fn read_text(path: &Path) -> Result<String> {
    let bytes = read_bytes(path)?;
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    if malformed {
        let lines_before = text
            .lines()
            .take_while(|line| !line.contains(char::REPLACEMENT_CHARACTER))
            .count();
        return Err(Error::Row {
            path: path.into(),
            row: lines_before + 1,
            reason: "not UTF-8 text; save the file as UTF-8".into(),
        });
    }
    Ok(text.into_owned())
}
