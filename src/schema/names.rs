//! Finds names as people type them.

use std::collections::HashMap;

/// Drops case, spacing and the punctuation that joins words.
pub fn fold(name: &str) -> String {
    name.chars()
        .filter(|&c| !c.is_whitespace() && !"-_.'()".contains(c))
        .flat_map(char::to_lowercase)
        .collect()
}

#[derive(Debug)]
pub struct Names(HashMap<String, usize>);

impl Names {
    /// Takes each entry's name and synonyms. A name wins over another entry's synonym.
    pub fn new<'a>(
        kind: &str,
        entries: impl Iterator<Item = (&'a String, &'a Vec<String>)> + Clone,
    ) -> Result<Self, String> {
        let mut positions = HashMap::new();
        for (position, (name, _)) in entries.clone().enumerate() {
            if name.trim().is_empty() {
                return Err(format!("{kind} {} has no name", position + 1));
            }
            if positions.insert(fold(name), position).is_some() {
                return Err(format!("{kind} {name:?} is there twice"));
            }
        }
        for (position, (_, synonyms)) in entries.enumerate() {
            for synonym in synonyms {
                positions.entry(fold(synonym)).or_insert(position);
            }
        }
        Ok(Self(positions))
    }

    /// Also finds a plural by its singular, and the other way round.
    pub fn find(&self, name: &str) -> Option<usize> {
        let name = fold(name);
        let singular = |ending| self.0.get(name.strip_suffix(ending)?);
        self.0
            .get(&name)
            .or_else(|| singular("s"))
            .or_else(|| singular("es"))
            .or_else(|| self.0.get(&format!("{name}s")))
            .copied()
    }
}
