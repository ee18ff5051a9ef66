//! Finds the items of one role that pass a clause, without looking at the items.

use std::collections::HashMap;
use std::sync::{Arc, PoisonError, RwLock};

use super::clause::Clause;
use super::field::Field;
use crate::catalog::Item;

const WORD: usize = u64::BITS as usize;

/// A set of slots, with one bit for each.
#[derive(Clone, Debug)]
pub(super) struct Slots {
    words: Vec<u64>,
    /// How many slots there are, whether in the set or not.
    total: usize,
}

impl Slots {
    pub fn none(total: usize) -> Self {
        Self {
            words: vec![0; total.div_ceil(WORD)],
            total,
        }
    }

    fn all(total: usize) -> Self {
        Self::none(total).inverted()
    }

    fn inverted(mut self) -> Self {
        for word in &mut self.words {
            *word = !*word;
        }
        let spare_bits = self.words.len() * WORD - self.total;
        if let Some(last) = self.words.last_mut() {
            *last &= u64::MAX >> spare_bits;
        }
        self
    }

    pub fn intersect(&mut self, other: &Self) {
        for (word, other) in self.words.iter_mut().zip(&other.words) {
            *word &= other;
        }
    }

    fn unite(&mut self, other: &Self) {
        for (word, other) in self.words.iter_mut().zip(&other.words) {
            *word |= other;
        }
    }

    pub fn contains(&self, slot: usize) -> bool {
        self.words[slot / WORD] & bit(slot) != 0
    }

    pub fn words(&self) -> &[u64] {
        &self.words
    }

    /// The slots in the set, in order.
    pub fn to_vec(&self) -> Vec<usize> {
        let mut slots = Vec::new();
        for (position, &word) in self.words.iter().enumerate() {
            let mut bits = word;
            while bits != 0 {
                slots.push(position * WORD + bits.trailing_zeros() as usize);
                // This clears the lowest bit.
                bits &= bits - 1;
            }
        }
        slots
    }
}

fn bit(slot: usize) -> u64 {
    1 << (slot % WORD)
}

/// One word of a set of slots.
#[derive(Clone, Copy)]
struct Word {
    position: usize,
    bits: u64,
}

/// The slots that have one value. Only words that are not empty are kept, in order, so a column
/// with another value for every item takes no more room than the column itself.
#[derive(Clone, Default)]
struct Posting(Vec<Word>);

impl Posting {
    fn set(&mut self, slot: usize, is_member: bool) {
        let position = slot / WORD;
        match self.0.binary_search_by_key(&position, |word| word.position) {
            Ok(found) if is_member => self.0[found].bits |= bit(slot),
            Ok(found) => self.0[found].bits &= !bit(slot),
            Err(gap) if is_member => {
                let bits = bit(slot);
                self.0.insert(gap, Word { position, bits });
            }
            Err(_) => {}
        }
    }
}

/// One field of all the items of a role.
#[derive(Clone, Default)]
pub(super) struct FieldIndex {
    postings: HashMap<String, Posting>,
    /// Each slot's number, or NaN where it has none.
    pub numbers: Vec<f64>,
}

impl FieldIndex {
    fn add(&mut self, field: &Field, slot: usize, item: &Item) {
        for value in field.values(item) {
            self.postings.entry(value).or_default().set(slot, true);
        }
        if self.numbers.len() <= slot {
            self.numbers.resize(slot + 1, f64::NAN);
        }
        self.numbers[slot] = field.number(item).unwrap_or(f64::NAN);
    }

    fn remove(&mut self, field: &Field, slot: usize, item: &Item) {
        for value in field.values(item) {
            if let Some(posting) = self.postings.get_mut(&value) {
                posting.set(slot, false);
                if posting.0.iter().all(|word| word.bits == 0) {
                    self.postings.remove(&value);
                }
            }
        }
        self.numbers[slot] = f64::NAN;
    }
}

/// The items of one role, by slot.
pub(super) trait Items {
    fn count(&self) -> usize;
    fn item(&self, slot: usize) -> &Item;
}

/// The indexes of one role's fields. Each is built when a search first tests that field, and is
/// kept up to date from then on.
#[derive(Default)]
pub(super) struct Index(RwLock<HashMap<Field, Arc<FieldIndex>>>);

impl Clone for Index {
    fn clone(&self) -> Self {
        let fields = self.0.read().unwrap_or_else(PoisonError::into_inner);
        Self(RwLock::new(fields.clone()))
    }
}

impl Index {
    pub fn add(&mut self, slot: usize, item: &Item) {
        let fields = self.0.get_mut().unwrap_or_else(PoisonError::into_inner);
        for (field, index) in fields {
            Arc::make_mut(index).add(field, slot, item);
        }
    }

    /// The item must be as it was when it was added.
    pub fn remove(&mut self, slot: usize, item: &Item) {
        let fields = self.0.get_mut().unwrap_or_else(PoisonError::into_inner);
        for (field, index) in fields {
            Arc::make_mut(index).remove(field, slot, item);
        }
    }

    pub fn field(&self, field: &Field, items: &impl Items) -> Arc<FieldIndex> {
        let fields = self.0.read().unwrap_or_else(PoisonError::into_inner);
        if let Some(index) = fields.get(field) {
            return index.clone();
        }
        drop(fields);
        let mut index = FieldIndex::default();
        for slot in 0..items.count() {
            index.add(field, slot, items.item(slot));
        }
        let mut fields = self.0.write().unwrap_or_else(PoisonError::into_inner);
        fields.entry(field.clone()).or_insert(index.into()).clone()
    }

    /// The slots that pass.
    pub fn select(&self, clause: &Clause, items: &impl Items) -> Slots {
        let total = items.count();
        match clause {
            Clause::Has(field, values) => {
                let index = self.field(field, items);
                let mut slots = Slots::none(total);
                for posting in values.iter().filter_map(|value| index.postings.get(value)) {
                    for word in posting.0.iter().filter(|word| word.bits != 0) {
                        slots.words[word.position] |= word.bits;
                    }
                }
                slots
            }
            Clause::Within(field, interval) => {
                let index = self.field(field, items);
                let mut slots = Slots::none(total);
                for (word, numbers) in slots.words.iter_mut().zip(index.numbers.chunks(WORD)) {
                    for (position, &number) in numbers.iter().enumerate() {
                        *word |= u64::from(interval.contains(number)) << position;
                    }
                }
                slots
            }
            Clause::Not(clause) => self.select(clause, items).inverted(),
            Clause::All(clauses) => {
                let mut slots = Slots::all(total);
                for clause in clauses {
                    slots.intersect(&self.select(clause, items));
                }
                slots
            }
            Clause::Any(clauses) => {
                let mut slots = Slots::none(total);
                for clause in clauses {
                    slots.unite(&self.select(clause, items));
                }
                slots
            }
        }
    }
}
