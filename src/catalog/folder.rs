//! A catalogue from a folder of photos.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::{Catalog, Item, ids};
use crate::error::{Error, Result};
use crate::photo::has_photo_extension;

struct PhotoFile {
    path: PathBuf,
    /// Its path within the folder, with `/` between the steps on every system.
    name: String,
}

impl PhotoFile {
    fn name_without_extension(&self) -> &str {
        match self.name.rsplit_once('.') {
            Some((stem, _)) => stem,
            None => &self.name,
        }
    }
}

pub fn read(folder: &Path) -> Result<Catalog> {
    let mut photos = Vec::new();
    for path in photo_paths(folder)? {
        let Some(name) = path.strip_prefix(folder).unwrap_or(&path).to_str() else {
            return Err(Error::file(&path, "its name is not Unicode"));
        };
        let name = ids::escaped(&name.replace(std::path::MAIN_SEPARATOR, "/")).into_owned();
        photos.push(PhotoFile { path, name });
    }
    if photos.is_empty() {
        return Err(Error::file(folder, "there are no photos in this folder"));
    }

    // `a.jpg` and `a.png` cannot both be `a`, so such photos keep their extensions.
    let mut uses: HashMap<&str, usize> = HashMap::new();
    for photo in &photos {
        *uses.entry(photo.name_without_extension()).or_default() += 1;
        *uses.entry(&photo.name).or_default() += 1;
    }
    let mut catalog = Catalog::new();
    for photo in &photos {
        let short = photo.name_without_extension();
        let mut item = Item::new(&photo.name);
        if uses[short] == 1 {
            item = Item::new(short);
            item.record.aliases.push(photo.name.clone());
        }
        catalog.insert(item.with_photo(&photo.path))?;
    }
    Ok(catalog)
}

/// The photos in a folder and its subfolders, in the order of their names.
fn photo_paths(folder: &Path) -> Result<Vec<PathBuf>> {
    let root = folder.canonicalize().map_err(Error::io(folder))?;
    let mut visited = HashSet::new();
    let walk = WalkDir::new(folder)
        .follow_links(true)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(|entry| should_visit(entry, &root, &mut visited));

    let mut paths = Vec::new();
    for entry in walk {
        let error = match entry {
            Ok(entry) => {
                if !entry.file_type().is_dir() && has_photo_extension(entry.path()) {
                    paths.push(entry.into_path());
                }
                continue;
            }
            Err(error) => error,
        };
        let path = error.path().unwrap_or(folder).to_path_buf();
        let is_dangling = path.is_symlink() && !path.exists();
        if is_dangling && has_photo_extension(&path) {
            // Describing reports it as a photo that is missing.
            paths.push(path);
        } else if !is_dangling && error.loop_ancestor().is_none() {
            return Err(Error::io(&path)(error.into()));
        }
    }
    Ok(paths)
}

/// Hidden files are passed over. So is a link to a folder that is read anyway, or to one that
/// holds the whole walk, because its photos would be there twice.
fn should_visit(entry: &DirEntry, root: &Path, visited: &mut HashSet<PathBuf>) -> bool {
    if entry.depth() == 0 {
        return true;
    }
    if is_hidden(entry.file_name()) {
        return false;
    }
    if !entry.file_type().is_dir() {
        return true;
    }
    let Ok(target) = entry.path().canonicalize() else {
        return true;
    };
    let is_read_anyway = target
        .strip_prefix(root)
        .is_ok_and(|within| !within.iter().any(is_hidden));
    if entry.path_is_symlink() && (is_read_anyway || root.starts_with(&target)) {
        return false;
    }
    visited.insert(target)
}

fn is_hidden(name: &std::ffi::OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".")
}
