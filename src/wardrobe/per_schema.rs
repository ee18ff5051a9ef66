//! Weights that are stored by name, kept ready in the order of each schema that they meet.

use std::borrow::Cow;
use std::sync::OnceLock;

use crate::schema::Schema;

#[derive(Clone, Debug)]
struct Entry<T> {
    schema: Schema,
    value: T,
}

/// Remembers a value for each of the first few schemas that it is asked about.
///
/// A program nearly always has one or two schemas. Reading takes no lock, so many threads can
/// score garments at once.
#[derive(Clone, Debug)]
pub(super) struct PerSchema<T>([OnceLock<Entry<T>>; 4]);

impl<T> Default for PerSchema<T> {
    fn default() -> Self {
        Self(Default::default())
    }
}

impl<T: Clone> PerSchema<T> {
    /// The value for this schema. `make` is called if there is none yet.
    pub fn get(&self, schema: &Schema, make: impl Fn() -> T) -> Cow<'_, T> {
        for place in &self.0 {
            let entry = place.get_or_init(|| Entry {
                schema: schema.clone(),
                value: make(),
            });
            if entry.schema.same_layout(schema) {
                return Cow::Borrowed(&entry.value);
            }
        }
        Cow::Owned(make())
    }
}
