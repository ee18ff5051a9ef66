//! What an id may be, and what is said about one that finds nothing.

use std::borrow::Cow;

use super::{Catalog, table};
use crate::error::{Error, Result, require};

/// How many lost leading zeros are tried when an id is not found.
const MOST_LOST_ZEROS: usize = 12;

/// Ids are printed, and a control character in one could rewrite what a terminal shows.
pub(crate) fn check_id(id: &str) -> Result<()> {
    require(!id.is_empty(), "id", "it is empty")?;
    if id.contains(char::is_control) {
        let reason = format!("{id:?} has a control character in it");
        return Err(Error::invalid("id", reason));
    }
    Ok(())
}

/// An id with each control character written out, as `\t` or `\u{1b}`. This is for ids that
/// cannot be refused without losing an item: those of files, and those that are already stored.
pub fn escaped(id: &str) -> Cow<'_, str> {
    if !id.contains(char::is_control) {
        return Cow::Borrowed(id);
    }
    let mut text = String::new();
    for character in id.chars() {
        if character.is_control() {
            text.extend(character.escape_default());
        } else {
            text.push(character);
        }
    }
    Cow::Owned(text)
}

impl Catalog {
    /// Where the item with this id or alias is.
    pub(crate) fn position(&self, id: &str) -> Option<usize> {
        if let Some(&position) = self.positions.get(id) {
            return Some(position);
        }
        self.positions.get(&*escaped(table::id(id))).copied()
    }

    /// The error for an id that the catalogue lacks.
    ///
    /// It suggests ids that differ only in case or in leading zeros, which spreadsheets drop.
    /// Those spellings are looked up one by one, so the cost does not grow with the catalogue.
    pub(crate) fn unknown(&self, id: &str) -> Error {
        let bare = table::id(id).trim_start_matches('0');
        let mut similar = Vec::new();
        for spelling in [bare.to_string(), bare.to_lowercase(), bare.to_uppercase()] {
            let mut padded = spelling;
            for _ in 0..=MOST_LOST_ZEROS {
                if let Some((known, _)) = self.positions.get_key_value(&padded)
                    && !similar.contains(&known.as_str())
                {
                    similar.push(known.as_str());
                }
                padded.insert(0, '0');
            }
        }
        Error::unknown("item", id, similar)
    }
}
