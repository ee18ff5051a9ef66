//! Joining two catalogues.

use std::collections::HashMap;

use super::record::Record;
use super::{Catalog, Item};
use crate::error::Result;
use crate::facts::Facts;

impl Catalog {
    /// Adds another catalogue's items, such as one described on another machine.
    ///
    /// An item that is in both is kept once, with all that either knows about it, provided that
    /// their labels, metadata and photos do not contradict each other.
    ///
    /// # Errors
    /// As [`insert`](Self::insert). The catalogue is then unchanged.
    pub fn merge(&mut self, other: Self) -> Result<()> {
        // Everything is checked before anything is changed.
        let mut schema = self.schema.clone();
        let mut twins = Vec::with_capacity(other.len());
        for item in &other {
            let twin = self.twin_of(item);
            self.check_ids(item, twin)?;
            super::widen_for(&mut schema, item)?;
            twins.push(twin);
        }

        self.adopt_schema(schema)?;
        for (mut item, twin) in other.items.into_iter().zip(twins) {
            let Some(position) = twin else {
                self.insert(item)?;
                continue;
            };
            self.conform(&mut item)?;
            absorb(&mut self.items[position], item);
            self.index(position);
        }
        Ok(())
    }

    /// The position of the same item in this catalogue.
    fn twin_of(&self, item: &Item) -> Option<usize> {
        let position = self.position(item.id())?;
        let own = &self.items[position];
        let is_same = own.id() == item.id()
            && records_agree(&own.record, &item.record)
            && columns_agree(own, item);
        is_same.then_some(position)
    }
}

/// Photos are compared by their content, because each machine keeps them in a place of its own.
fn records_agree(first: &Record, second: &Record) -> bool {
    let first_photo = first.stamp.map(|stamp| stamp.content);
    let second_photo = second.stamp.map(|stamp| stamp.content);
    agree(&first_photo, &second_photo)
        && agree(&first.role, &second.role)
        && agree(&first.group, &second.group)
        && agree(&first.labels, &second.labels)
        && agree(&first.corrections, &second.corrections)
}

fn columns_agree(first: &Item, second: &Item) -> bool {
    if first.record.metadata == second.record.metadata {
        return true;
    }
    let known: HashMap<&str, &str> = first.columns().collect();
    second
        .columns()
        .all(|(name, value)| known.get(name).is_none_or(|own| *own == value))
}

/// Two values agree unless both are given and they differ.
fn agree<T: PartialEq>(first: &Option<T>, second: &Option<T>) -> bool {
    first.is_none() || second.is_none() || first == second
}

/// Gives `own` whatever only its twin has.
fn absorb(own: &mut Item, mut twin: Item) {
    // The one that is described more fully is the base, because an embedding, its stamp and the
    // representation that came from it belong together.
    if fullness(&twin) > fullness(own) {
        std::mem::swap(own, &mut twin);
    }
    for (name, value) in twin.columns() {
        if own.metadata(name).is_none() {
            own.record.metadata.push(name, value);
        }
    }
    if let Some(corrections) = twin.record.corrections {
        own.correct(*corrections);
    }
    let record = &mut own.record;
    for alias in twin.record.aliases {
        if !record.aliases.contains(&alias) {
            record.aliases.push(alias);
        }
    }
    record.role = record.role.take().or(twin.record.role);
    record.group = record.group.take().or(twin.record.group);
    record.title = record.title.take().or(twin.record.title);
    record.photo = record.photo.take().or(twin.record.photo);
    if record.facts == Facts::default() {
        record.facts = twin.record.facts;
    }
}

/// How much describing has found out about an item. An embedding counts for most, because the
/// attributes can be read from it again.
#[derive(PartialEq, PartialOrd)]
struct Fullness {
    has_embedding: bool,
    known_attributes: Option<usize>,
}

fn fullness(item: &Item) -> Fullness {
    let known_attributes = item.representation().map(|garment| {
        garment
            .segments()
            .filter(|segment| segment.likeliest().is_some())
            .count()
    });
    Fullness {
        has_embedding: item.embedding.is_some(),
        known_attributes,
    }
}
