//! Reading and writing files: the container for saved work, text files, and every output.

mod container;
mod input;
mod output;
mod tensors;

use std::path::Path;

pub use container::{Array, Saved, save};
pub use input::{read_bytes, read_text};
pub use output::{Destination, Output, write};
pub use tensors::TensorFile;

/// The directory that holds `path`.
pub fn parent(path: &Path) -> &Path {
    match path.parent() {
        Some(parent) if !parent.as_os_str().is_empty() => parent,
        _ => Path::new("."),
    }
}
