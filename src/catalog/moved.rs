//! Finds the photos of a saved catalogue that was moved together with them.
//!
//! A catalogue stores absolute paths. When a photo is not at its path, the end of that path is
//! looked for around the catalogue's file. A file there with the same content shows how the photos
//! moved, and the others are then looked for in the same way.

use std::path::{Path, PathBuf};

use super::Item;
use super::record::{Location, Record, Stamp};

/// How many photos, spread over the catalogue, are checked for having moved.
const PHOTOS_CHECKED: usize = 32;
/// How many folders are searched: the catalogue's own, and those that it is in.
const FOLDERS_SEARCHED: usize = 3;

/// What was under `from` is now under `to`.
struct Move {
    from: PathBuf,
    to: PathBuf,
}

pub fn find_photos(items: &mut [Item], catalogue: &Path) {
    let Ok(catalogue) = catalogue.canonicalize() else {
        return;
    };
    let mut with_files = Vec::new();
    for (position, item) in items.iter().enumerate() {
        if item.photo().is_some() {
            with_files.push(position);
        }
    }
    let step = with_files.len().div_ceil(PHOTOS_CHECKED).max(1);
    for &position in with_files.iter().step_by(step) {
        if let Some(moved) = Move::of(&items[position].record, &catalogue) {
            for item in items.iter_mut() {
                moved.apply(&mut item.record);
            }
        }
    }
}

impl Move {
    /// How this record's photo moved, if it is missing and can be found near the catalogue.
    fn of(record: &Record, catalogue: &Path) -> Option<Self> {
        let photo = record.photo_file()?;
        if photo.exists() {
            return None;
        }
        // A short `from` comes first, because it explains the most other paths.
        let mut old_folders: Vec<&Path> = photo.ancestors().skip(1).collect();
        old_folders.reverse();
        for to in catalogue.ancestors().skip(1).take(FOLDERS_SEARCHED) {
            for &from in &old_folders {
                let candidate = to.join(photo.strip_prefix(from).ok()?);
                if candidate.is_file() && is_photo_of(record, &candidate) {
                    return Some(Self {
                        from: from.into(),
                        to: to.into(),
                    });
                }
            }
        }
        None
    }

    fn apply(&self, record: &mut Record) {
        let path = match (&mut record.local_copy, &mut record.photo) {
            (Some(path), _) | (None, Some(Location::Path(path))) => path,
            _ => return,
        };
        let Ok(rest) = path.strip_prefix(&self.from) else {
            return;
        };
        let moved = self.to.join(rest);
        if moved.is_file() && !path.exists() {
            *path = moved;
        }
    }
}

/// A photo that was never read can only be known by its name.
fn is_photo_of(record: &Record, file: &Path) -> bool {
    let Some(stored) = record.stamp else {
        return true;
    };
    Stamp::read(file).is_ok_and(|(found, _)| found.content == stored.content)
}
