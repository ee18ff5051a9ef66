//! An item's facts.

use crate::catalog::Item;
use crate::facts::Facts;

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
