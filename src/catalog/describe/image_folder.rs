//! Finds, in a folder, the photos that a table gives as URLs or as paths on another machine.

use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};

use percent_encoding::percent_decode_str;

use crate::catalog::Item;
use crate::catalog::record::Location;
use crate::error::{Error, Result};

/// Gives each item whose photo is in `folder` its local copy. The address itself stays.
///
/// # Errors
/// The folder is missing, or two addresses lead to one file and so cannot be told apart.
pub fn find_copies(items: &mut [Item], folder: &Path) -> Result<()> {
    folder.read_dir().map_err(Error::io(folder))?;
    let folder = std::path::absolute(folder).map_err(Error::io(folder))?;

    let mut addresses: HashMap<PathBuf, String> = HashMap::new();
    let mut copies = Vec::new();
    for (position, item) in items.iter().enumerate() {
        let address = match &item.record.photo {
            Some(Location::Url(url)) => without_query(url).to_string(),
            Some(Location::Path(path)) if !path.exists() => path.display().to_string(),
            _ => continue,
        };
        let Some(copy) = find(&address, &folder) else {
            continue;
        };
        let first = addresses.entry(copy.clone()).or_insert(address.clone());
        if *first != address {
            let reason = format!(
                "{first} and {address} have the same file name; keep the folders that they are \
                 in, or download them"
            );
            return Err(Error::invalid("image folder", reason));
        }
        copies.push((position, copy));
    }
    for (position, copy) in copies {
        items[position].record.local_copy = Some(copy);
    }
    Ok(())
}

fn without_query(url: &str) -> &str {
    url.split(['?', '#']).next().unwrap_or(url)
}

/// The file in `folder` that has the longest end of the address for its path. So a copy of a whole
/// `uploads` folder works, and so does a flat folder of the files.
fn find(address: &str, folder: &Path) -> Option<PathBuf> {
    let decoded = percent_decode_str(address).decode_utf8_lossy();
    for spelling in [&*decoded, address] {
        let steps: Vec<&str> = spelling.split(['/', '\\']).collect();
        for start in 0..steps.len() {
            let end: PathBuf = steps[start..].iter().collect();
            // An address is other people's text, and `..` in it must not lead out of the folder.
            let stays_inside = end
                .components()
                .all(|step| matches!(step, Component::Normal(_)));
            if stays_inside && folder.join(&end).is_file() {
                return Some(folder.join(end));
            }
        }
    }
    None
}
