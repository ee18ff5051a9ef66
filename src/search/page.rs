//! A page on which to look a catalogue's looks over.

use super::Looks;
use crate::catalog::{Catalog, Item};
use crate::report::Report;

impl Report {
    /// Adds the looks of about `sample` products, taken evenly from the whole catalogue. Each look
    /// is a row that starts with its product.
    pub fn looks(mut self, looks: &Looks, catalog: &Catalog, sample: usize) -> Self {
        let stride = looks.items.len().div_ceil(sample.max(1)).max(1);
        for entry in looks.items.iter().step_by(stride).take(sample) {
            if let Some(reason) = &entry.reason {
                self = self.note(format!("{} has no look: {reason}.", entry.id));
            }
            for (number, look) in entry.looks.iter().enumerate() {
                let heading = format!("{}, look {}: {}", entry.id, number + 1, look.score);
                let ids = [&entry.id].into_iter().chain(&look.items);
                let items = ids.filter_map(|id| catalog.get(id));
                self = self.items(&heading, items.map(|item| (item, caption(item))));
            }
        }
        self
    }
}

fn caption(item: &Item) -> String {
    let role = item.representation().map_or("", |garment| garment.role());
    match item.facts().price() {
        Some(price) => format!("{role}, {price}"),
        None => role.into(),
    }
}
