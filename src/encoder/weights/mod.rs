//! Finds the encoder's weights in Hugging Face's cache, and downloads those that are missing.

#[cfg(feature = "download")]
mod download;
mod hub;
pub mod pinned;
#[cfg(all(test, feature = "download"))]
mod tests;

use std::path::PathBuf;

use crate::error::{Error, Result};
use crate::progress::{Cancel, Listener};
pub use hub::Hub;
use pinned::Part;

/// The path of a cached file that holds `part`, which is downloaded first if need be.
#[cfg_attr(not(feature = "download"), allow(unused_variables))]
pub fn fetch(hub: &Hub, part: &Part, listener: &Listener, cancel: &Cancel) -> Result<PathBuf> {
    if let Some(path) = hub.find(part) {
        return Ok(path);
    }
    #[cfg(feature = "download")]
    if !hub.offline {
        return download::Download::new(hub, part, listener, cancel).install();
    }
    Err(Error::Offline {
        path: hub.snapshot_path(part.file.name),
        url: hub.url(part),
    })
}
