//! An item's facts, and how its metadata gives them when no table does.

use super::offer::Offer;
use crate::catalog::Item;
use crate::catalog::labels::header::{Header, Purpose};
use crate::catalog::labels::texts::Texts;
use crate::catalog::record::Record;
use crate::facts::{Audience, Facts, Size};
use crate::schema::{Schema, fold};

impl Item {
    /// Its price, availability and audience.
    pub fn facts(&self) -> &Facts {
        &self.record.facts
    }

    /// Its facts, to change them. A change of stock or price needs no new description.
    pub fn facts_mut(&mut self) -> &mut Facts {
        &mut self.record.facts
    }

    /// Gives it a price, availability and audience, in place of those that its metadata gave.
    pub fn with_facts(mut self, facts: Facts) -> Self {
        self.record.facts = facts;
        self
    }
}

impl Size {
    /// Its own value in a column in which the product's sizes differ, in any case or spacing.
    pub fn metadata(&self, name: &str) -> Option<&str> {
        let name = fold(name);
        let (_, value) = self.metadata.iter().find(|(own, _)| fold(own) == name)?;
        Some(value)
    }
}

impl Record {
    /// Reads all its facts from its metadata, for an item that was stored without any.
    pub fn read_facts(&mut self) {
        self.facts.audience = self.audience_in_words(&Schema::builtin());
        self.facts.status = self.offer().status().unwrap_or_default();
        self.facts.sizes = self.offer().merged_sizes();
    }

    /// Brings its facts up to date after the metadata with this name has been set.
    pub fn note_fact(&mut self, name: &str) {
        let schema = Schema::builtin();
        match Header::of(name).purpose {
            Purpose::Other | Purpose::Brand => {}
            Purpose::Gender | Purpose::Age | Purpose::Department => {
                self.facts.audience = self.audience_in_words(&schema).or(self.facts.audience);
            }
            Purpose::Kind { .. } | Purpose::GoogleCategory | Purpose::Title | Purpose::Tags => {
                self.read_audience(&schema);
            }
            Purpose::Status => {
                self.facts.status = self.offer().status().unwrap_or(self.facts.status);
            }
            Purpose::Size => self.facts.sizes = self.offer().merged_sizes(),
            _ if self.facts.sizes.is_empty() => self.facts.sizes = self.offer().merged_sizes(),
            purpose => self.update_sizes(purpose, name),
        }
    }

    /// Gives every size the price or the stock that has just been set, and leaves the rest.
    fn update_sizes(&mut self, purpose: Purpose, name: &str) {
        let mut offer = Offer::default();
        for (other, value) in self.metadata.iter() {
            let header = Header::of(other);
            if other == name || !is_outdated_by(header.purpose, purpose) {
                offer.add(&header, value);
            }
        }
        let Some(new) = offer.merged_sizes().into_iter().next() else {
            return;
        };
        for size in &mut self.facts.sizes {
            size.metadata.retain(|(own, _)| fold(own) != fold(name));
            if purpose.is_stock() {
                size.stock = new.stock;
            } else {
                size.price = new.price.clone();
            }
        }
    }

    /// Reads its audience in a schema's vocabulary, if it has none yet.
    pub fn read_audience(&mut self, schema: &Schema) {
        if self.facts.audience.is_none() {
            self.facts.audience = self.audience_in_words(schema);
        }
    }

    fn audience_in_words(&self, schema: &Schema) -> Option<Audience> {
        let mut texts = Texts::default();
        texts.title = self.title.as_deref();
        for (name, value) in self.metadata.iter() {
            texts.add(name, &Header::of(name), value);
        }
        texts.audience(schema)
    }

    fn offer(&self) -> Offer<'_> {
        let mut offer = Offer::default();
        for (name, value) in self.metadata.iter() {
            offer.add(&Header::of(name), value);
        }
        offer
    }
}

/// Whether an older column says the same thing as a new value, under another name. A new `stock`
/// makes a table's `Variant Inventory Qty` and `availability` out of date.
fn is_outdated_by(older: Purpose, new: Purpose) -> bool {
    const STOCK: [Purpose; 2] = [Purpose::Quantity, Purpose::Availability];
    older == new || (STOCK.contains(&older) && STOCK.contains(&new))
}
