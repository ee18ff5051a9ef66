//! The columns that an item keeps from its table.

use std::collections::HashSet;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::schema::fold;

/// Named values, in the order of their columns.
///
/// A large table has millions of cells, so they are held compactly: an item's values are in one
/// string, and a column's name is shared by all the items that have it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Metadata {
    cells: Vec<Cell>,
    /// Every value, one after another.
    text: String,
}

#[derive(Clone, Debug, PartialEq)]
struct Cell {
    name: Arc<str>,
    /// Where its value ends in the text. It starts where the one before it ends.
    end: usize,
}

impl Metadata {
    /// Adds a value. Pass a clone of one `Arc` for each column, so that its name is held once.
    pub fn push(&mut self, name: impl Into<Arc<str>>, value: &str) {
        self.text.push_str(value);
        self.cells.push(Cell {
            name: name.into(),
            end: self.text.len(),
        });
    }

    /// Adds a value in place of any with the same name.
    pub fn set(&mut self, name: &str, value: &str) {
        let folded = fold(name);
        self.retain(|own, _| fold(own) != folded);
        self.push(name, value);
    }

    /// The value of a column, in any case or spacing.
    pub fn get(&self, name: &str) -> Option<&str> {
        // Folding is slow, and most callers spell the name as the table does.
        if let Some((_, value)) = self.iter().find(|(own, _)| *own == name) {
            return Some(value);
        }
        let folded = fold(name);
        let (_, value) = self.iter().find(|(own, _)| fold(own) == folded)?;
        Some(value)
    }

    /// Each name with its value.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        let mut start = 0;
        self.cells.iter().map(move |cell| {
            let value = &self.text[start..cell.end];
            start = cell.end;
            (&*cell.name, value)
        })
    }

    /// Keeps the cells whose name and value `keep` accepts.
    pub fn retain(&mut self, mut keep: impl FnMut(&str, &str) -> bool) {
        let mut kept = Self::default();
        for (cell, (name, value)) in self.cells.iter().zip(self.iter()) {
            if keep(name, value) {
                kept.push(cell.name.clone(), value);
            }
        }
        *self = kept;
    }

    /// Gives back spare room. With `names`, it also shares those in place of its own copies, and
    /// adds to them any that are new.
    pub fn compact(&mut self, names: Option<&mut HashSet<Arc<str>>>) {
        self.cells.shrink_to_fit();
        self.text.shrink_to_fit();
        let Some(names) = names else { return };
        for cell in &mut self.cells {
            match names.get(&cell.name) {
                Some(shared) => cell.name = shared.clone(),
                None => _ = names.insert(cell.name.clone()),
            }
        }
    }
}

impl<Name: Into<Arc<str>>, Value: AsRef<str>> FromIterator<(Name, Value)> for Metadata {
    fn from_iter<Pairs: IntoIterator<Item = (Name, Value)>>(pairs: Pairs) -> Self {
        let mut metadata = Self::default();
        for (name, value) in pairs {
            metadata.push(name, value.as_ref());
        }
        metadata
    }
}

/// It is stored as a list of `[name, value]` pairs.
impl Serialize for Metadata {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter())
    }
}

impl<'de> Deserialize<'de> for Metadata {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let pairs = Vec::<(String, String)>::deserialize(deserializer)?;
        Ok(pairs.into_iter().collect())
    }
}
