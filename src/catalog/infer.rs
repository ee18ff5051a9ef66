//! A schema from a catalogue's own labels.

use std::collections::BTreeMap;

use super::Item;
use crate::error::{Error, Result};
use crate::schema::{Attribute, CATEGORY, Element, Role, Schema, fold, label_parts};

pub fn schema<'a>(items: impl Iterator<Item = &'a Item>) -> Result<Schema> {
    let builtin = Schema::builtin();
    // By folded name, so that neither the order of rows and columns nor their case matters.
    let mut columns: BTreeMap<String, (&str, BTreeMap<String, &str>)> = BTreeMap::new();
    let mut roles: BTreeMap<String, &str> = BTreeMap::new();
    for item in items {
        roles.extend(item.record.role.as_deref().map(|role| (fold(role), role)));
        let mut filled = Vec::new();
        for (column, label) in item.label_columns() {
            // Unless the caller chose it, a column must be named like a built-in attribute and hold
            // words: a `length` in centimetres is not one.
            let (chosen, known) = (item.record.labels.is_some(), builtin.attribute(column));
            let name = known.map_or(column, |known| &known.name);
            if (chosen || known.is_some() && !label.starts_with(|c: char| c.is_ascii_digit()))
                && !filled.contains(&name)
            {
                filled.push(name);
                let (_, elements) = columns
                    .entry(fold(name))
                    .or_insert((column, BTreeMap::new()));
                label_parts(label).for_each(|part| _ = elements.entry(fold(part)).or_insert(part));
            }
        }
    }
    let attribute = |(column, labels): (&str, BTreeMap<String, &str>)| {
        let mut attribute = Attribute::new(
            column.to_lowercase(),
            labels.values().map(|label| label.to_lowercase()),
        );
        if let Some(position) = builtin.find_attribute(column) {
            borrow_words(&mut attribute, &builtin, position, roles.is_empty());
        }
        attribute
    };
    let attributes: Vec<_> = columns
        .into_values()
        .filter(|(_, labels)| !labels.is_empty())
        .map(attribute)
        .collect();
    if attributes.is_empty() {
        return Err(Error::Empty(
            "the catalogue has no label columns to make attributes from; name the ones to use"
                .into(),
        ));
    }
    match roles.values().all(|role| builtin.find_role(role).is_some()) {
        true => Schema::new(attributes),
        false => Schema::with_roles(roles.into_values().map(Role::new).collect(), attributes),
    }
}

/// Takes what the built-in attribute of the same name knows. Where no item has a role, that
/// includes the roles of categories.
fn borrow_words(attribute: &mut Attribute, builtin: &Schema, position: usize, needs_roles: bool) {
    let known = &builtin.attributes()[position];
    attribute.synonyms = known
        .synonyms
        .iter()
        .chain([&known.name])
        .cloned()
        .collect();
    (attribute.templates, attribute.wording) = (known.templates.clone(), known.wording.clone());
    for element in &mut attribute.elements {
        let Some(found) = builtin.find_element(position, &element.name) else {
            continue;
        };
        let Element {
            name,
            words,
            synonyms,
            roles,
            ..
        } = &known.elements[found];
        // A synonym keeps its own words: two of them may have to be told apart.
        if fold(name) == fold(&element.name) {
            (element.words, element.synonyms) = (words.clone(), synonyms.clone());
        }
        if needs_roles && known.name == CATEGORY {
            element.roles = roles.clone();
        }
    }
}
