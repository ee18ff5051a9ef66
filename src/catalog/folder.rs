//! A catalogue from a folder of photos.

use std::collections::HashMap;
use std::path::Path;

use super::{Catalog, Item};
use crate::error::{Error, Result};

/// HEIC and AVIF are here so that they are reported, and not passed over in silence.
const EXTENSIONS: &[&str] = &[
    "jpg", "jpeg", "jfif", "png", "webp", "gif", "bmp", "tif", "tiff", "heic", "heif", "avif",
];

pub fn read(folder: &Path) -> Result<Catalog> {
    let visible = |entry: &walkdir::DirEntry| {
        entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.')
    };
    let mut photos = Vec::new();
    for entry in walkdir::WalkDir::new(folder)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(visible)
    {
        let path = entry
            .map_err(|cause| Error::io(folder)(cause.into()))?
            .into_path();
        let known = |extension: &std::ffi::OsStr| {
            EXTENSIONS
                .iter()
                .any(|known| extension.eq_ignore_ascii_case(known))
        };
        if path.extension().is_some_and(known) && !path.is_dir() {
            let name = path
                .strip_prefix(folder)
                .unwrap_or(&path)
                .to_str()
                .ok_or_else(|| Error::file(&path, "its name is not Unicode"))?;
            photos.push((name.replace(std::path::MAIN_SEPARATOR, "/"), path));
        }
    }
    if photos.is_empty() {
        return Err(Error::file(folder, "there are no photos in this folder"));
    }
    let stem = |name: &str| {
        name.rsplit_once('.')
            .map_or(name, |(stem, _)| stem)
            .to_string()
    };
    let mut uses: HashMap<String, usize> = HashMap::new();
    photos
        .iter()
        .flat_map(|(name, _)| [stem(name), name.clone()])
        .for_each(|name| *uses.entry(name).or_default() += 1);
    Catalog::from_items(photos.into_iter().map(|(name, path)| {
        let unique = uses[&stem(&name)] == 1;
        let mut item = Item::new(if unique { stem(&name) } else { name.clone() }).with_photo(path);
        item.record.aliases.extend(unique.then_some(name));
        item
    }))
}
