//! Finds names as people type them.

use std::borrow::Cow;
use std::collections::HashMap;

use unicode_normalization::UnicodeNormalization;

/// A text with one form for each character, so that full-width letters are ordinary ones.
pub fn normalised(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        text.into()
    } else {
        text.nfkc().collect::<String>().into()
    }
}

/// Drops case, spacing and the punctuation that joins words.
pub fn fold(name: &str) -> String {
    let mut folded = String::with_capacity(name.len());
    for c in normalised(name).chars() {
        if c.is_ascii_alphanumeric() {
            folded.push(c.to_ascii_lowercase());
        } else if !c.is_whitespace() && !matches!(c, '-' | '_' | '.' | '\'' | '(' | ')') {
            folded.extend(c.to_lowercase());
        }
    }
    folded
}

/// The position of each of a list of things, by its name or a synonym.
#[derive(Debug)]
pub struct Names(HashMap<String, usize>);

impl Names {
    /// Takes each entry's name and synonyms. A name wins over another entry's synonym, and both win
    /// over a plural or a singular that is made from one.
    pub fn new<'a>(
        kind: &str,
        entries: impl Iterator<Item = (&'a String, &'a Vec<String>)> + Clone,
    ) -> Result<Self, String> {
        let mut spellings = Vec::new();
        let mut positions = HashMap::new();
        for (position, (name, _)) in entries.clone().enumerate() {
            if name.trim().is_empty() {
                return Err(format!("{kind} {} has no name", position + 1));
            }
            if positions.insert(fold(name), position).is_some() {
                return Err(format!("{kind} {name:?} is there twice"));
            }
            spellings.push((fold(name), position));
        }
        for (position, (_, synonyms)) in entries.enumerate() {
            for synonym in synonyms {
                spellings.push((fold(synonym), position));
            }
        }
        for ending in ["", "s", "es"] {
            for (spelling, position) in &spellings {
                let key = format!("{spelling}{ending}");
                positions.entry(key).or_insert(*position);
            }
        }
        for (spelling, position) in &spellings {
            if let Some(singular) = spelling.strip_suffix('s') {
                positions.entry(singular.into()).or_insert(*position);
            }
        }
        Ok(Self(positions))
    }

    /// Also finds a plural by its singular, and the other way round.
    pub fn find(&self, name: &str) -> Option<usize> {
        self.0.get(&fold(name)).copied()
    }
}
