//! The ways in which platforms put several things in one cell.

use std::path::Path;

use crate::catalog::record::Location;
use crate::photo::has_photo_extension;

/// Whether a cell only says that it has no value.
pub fn is_placeholder(cell: &str) -> bool {
    const PLACEHOLDERS: &[&str] = &[
        "0",
        "n/a",
        "n.a.",
        "na",
        "#n/a",
        "nan",
        "<na>",
        "none",
        "null",
        "\\n",
        "nil",
        "no",
        "false",
        "undefined",
        "unknown",
        "tbd",
        "default",
        "not applicable",
        "no_selection",
    ];
    let mut placeholders = PLACEHOLDERS.iter();
    !cell.contains(char::is_alphanumeric)
        || placeholders.any(|word| cell.eq_ignore_ascii_case(word))
}

pub struct NameValue<'a> {
    pub name: &'a str,
    pub value: &'a str,
}

/// The pairs in Magento's `size=M,color=Red`. A value may have commas, and may be in quotes.
pub fn name_value_pairs(cell: &str) -> Vec<NameValue<'_>> {
    let mut starts = vec![0];
    let mut in_quotes = false;
    let mut last_comma = None;
    for (position, c) in cell.char_indices() {
        match c {
            // The quote in `inseam=32"` opens nothing, because it does not start a value.
            '"' => in_quotes = !in_quotes && cell[..position].ends_with(['=', '"']),
            ',' if !in_quotes => last_comma = Some(position),
            '=' if !in_quotes => starts.extend(last_comma.take().map(|comma| comma + 1)),
            _ if !c.is_alphanumeric() && c != '_' => last_comma = None,
            _ => {}
        }
    }
    starts.push(cell.len() + 1);
    let mut pairs = Vec::new();
    for bounds in starts.windows(2) {
        if let Some((name, value)) = cell[bounds[0]..bounds[1] - 1].split_once('=') {
            pairs.push(NameValue {
                name: name.trim(),
                value: value.trim().trim_matches('"'),
            });
        }
    }
    pairs
}

/// The entries of a list with commas between them. `\,` is a comma within an entry.
fn entries(cell: &str) -> Vec<String> {
    let mut entries = Vec::new();
    let mut entry = String::new();
    for part in cell.split(',') {
        if let Some(start) = part.strip_suffix('\\') {
            entry = entry + start + ",";
        } else {
            entries.push((entry + part).trim().to_string());
            entry = String::new();
        }
    }
    entries
}

/// WooCommerce's `Red, White` as `Red|White`.
pub fn value_list(cell: &str) -> String {
    entries(cell).join("|")
}

/// A list of paths, such as Magento's `Men/Tops,Sale`, as `Men > Tops|Sale`.
pub fn path_list(cell: &str, separator: char) -> String {
    let mut paths = Vec::new();
    for path in entries(cell) {
        let steps: Vec<&str> = path.split(separator).map(str::trim).collect();
        paths.push(steps.join(" > "));
    }
    paths.join("|")
}

fn is_address(text: &str) -> bool {
    let start = text.get(..8).unwrap_or(text).to_ascii_lowercase();
    start.starts_with("http://") || start.starts_with("https://")
}

/// The first photo in a cell that may list several. A name or an address can have commas of its
/// own, so a list is split only before another address, or after a file's extension.
pub fn first_photo(cell: &str) -> &str {
    /// No name or address has more separators than this.
    const MAX_SEPARATORS: usize = 100;
    if is_placeholder(cell) {
        return "";
    }
    let separators = cell.match_indices([',', ';', '|', '\n']);
    for (position, _) in separators.take(MAX_SEPARATORS) {
        let first = cell[..position].trim();
        let next = cell[position + 1..].trim_start();
        if is_address(next) || (has_photo_extension(first) && !is_address(first)) {
            return first;
        }
    }
    cell
}

/// Where a photo is. A path is relative to `folder`.
pub fn location(photo: &str, folder: &Path) -> Location {
    if is_address(photo) {
        return Location::Url(photo.into());
    }
    // Shopify's themes leave the scheme out.
    let host = photo
        .strip_prefix("//")
        .and_then(|rest| rest.split('/').next());
    if host.is_some_and(|host| host.contains('.')) {
        return Location::Url(format!("https:{photo}"));
    }
    Location::path(&folder.join(photo.replace('\\', "/")))
}
