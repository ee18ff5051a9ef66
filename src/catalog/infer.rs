//! A schema from a catalogue's own labels and words.

use std::collections::{BTreeMap, HashMap};

use super::Item;
use super::labels::header::{Header, Purpose};
use crate::error::{Error, Result};
use crate::schema::{Attribute, CATEGORY, KEYWORD, Role, Schema, fold, label_parts, plain_words};

/// A word becomes a keyword if this many titles have it. Nothing can be learned about a rarer one.
const MIN_KEYWORD_TITLES: usize = 40;
/// Each keyword makes every representation longer, so only the commonest are kept.
const MAX_KEYWORDS: usize = 600;

/// The labels that one attribute was seen to have.
struct Seen {
    name: String,
    /// By folded name, so that neither the order of rows nor their case matters.
    elements: BTreeMap<String, String>,
    /// Whether a column gave any of them, as opposed to a title or a type.
    has_column: bool,
}

/// Everything that the items were seen to have.
struct Survey {
    builtin: Schema,
    /// By folded name.
    attributes: BTreeMap<String, Seen>,
    /// By folded name.
    roles: BTreeMap<String, String>,
    /// In how many titles each word is.
    title_words: HashMap<String, usize>,
    /// For each dimension of the built-in schema, whether some item's words gave it.
    from_words: Vec<bool>,
}

pub fn schema<'a>(items: impl Iterator<Item = &'a Item>) -> Result<Schema> {
    let builtin = Schema::builtin();
    let mut survey = Survey {
        from_words: vec![false; builtin.dimensions()],
        builtin,
        attributes: BTreeMap::new(),
        roles: BTreeMap::new(),
        title_words: HashMap::new(),
    };
    for item in items {
        if let Some(role) = &item.record.role {
            survey.roles.insert(fold(role), role.clone());
        }
        match &item.record.labels {
            Some(chosen) => survey.add_chosen(chosen),
            None => survey.add_columns_and_words(item),
        }
    }
    survey.into_schema()
}

impl Survey {
    /// A column that the caller chose is an attribute, whatever its name.
    fn add_chosen(&mut self, labels: &[(String, String)]) {
        for (column, label) in labels {
            self.add_label(column, label);
        }
    }

    /// Any other column must be named like a built-in attribute and hold words: a `length` in
    /// centimetres is not one. The item's words then fill the attributes that its columns lack.
    fn add_columns_and_words(&mut self, item: &Item) {
        let builtin = self.builtin.clone();
        let given = item.given(&builtin, |_, _| ());
        if given.not_clothes.is_some() {
            return;
        }
        let category = builtin.category();
        let words_give_category = category.is_some_and(|own| given.of(own).next().is_some());
        let mut filled = Vec::new();
        for (column, label) in item.columns() {
            let Some(attribute) = builtin.find_attribute(column) else {
                continue;
            };
            // A shop's types, such as `Women's Tops`, make poor categories as they stand.
            let is_read_as_words = Some(attribute) == category
                && (label.contains('>') || Header::of(column).purpose != Purpose::Kind { rank: 0 })
                && (words_give_category || item.record.role.is_none());
            let is_number = label.starts_with(|c: char| c.is_ascii_digit());
            if !is_read_as_words && !is_number && !filled.contains(&attribute) {
                filled.push(attribute);
                self.add_label(column, label);
            }
        }
        for &(attribute, element) in &given.elements {
            if !filled.contains(&attribute) {
                self.from_words[builtin.segment(attribute).start + element] = true;
            }
        }
        let mut words = item.title_text().map(plain_words).unwrap_or_default();
        words.sort_unstable();
        words.dedup();
        for word in words {
            *self.title_words.entry(word).or_default() += 1;
        }
    }

    fn seen(&mut self, column: &str) -> &mut Seen {
        let known = self.builtin.attribute(column);
        let key = fold(known.map_or(column, |known| &known.name));
        self.attributes.entry(key).or_insert_with(|| Seen {
            name: column.to_lowercase(),
            elements: BTreeMap::new(),
            has_column: false,
        })
    }

    fn add_label(&mut self, column: &str, label: &str) {
        let seen = self.seen(column);
        seen.has_column = true;
        for part in label_parts(label) {
            let element = seen.elements.entry(fold(part));
            element.or_insert_with(|| part.to_lowercase());
        }
    }

    /// Adds the built-in elements that words gave.
    fn add_elements_from_words(&mut self) {
        let builtin = self.builtin.clone();
        for (attribute, segment) in builtin.attributes().iter().zip(builtin.segments()) {
            for (element, dimension) in attribute.elements.iter().zip(segment) {
                if self.from_words[dimension] {
                    let elements = &mut self.seen(&attribute.name).elements;
                    elements.insert(fold(&element.name), element.name.clone());
                }
            }
        }
    }

    /// The attribute whose elements are the commonest words of the titles. Brands and a shop's own
    /// terms are among them, and no vocabulary has those.
    fn keywords(&self) -> Option<Attribute> {
        let mut common = Vec::new();
        for (word, &titles) in &self.title_words {
            if titles >= MIN_KEYWORD_TITLES {
                common.push((std::cmp::Reverse(titles), word.as_str()));
            }
        }
        common.sort_unstable();
        common.truncate(MAX_KEYWORDS);
        let mut attribute = Attribute::new(KEYWORD, common.into_iter().map(|(_, word)| word));
        attribute.wording = Some("the word \"{}\" in the {item}'s title".into());
        (!attribute.elements.is_empty()).then_some(attribute)
    }

    fn into_schema(mut self) -> Result<Schema> {
        self.add_elements_from_words();
        let has_builtin_roles = self
            .roles
            .values()
            .all(|role| self.builtin.find_role(role).is_some());
        let mut attributes = Vec::new();
        for seen in self.attributes.values() {
            if seen.elements.is_empty() {
                continue;
            }
            let mut attribute = Attribute::new(&seen.name, seen.elements.values());
            if let Some(position) = self.builtin.find_attribute(&seen.name) {
                borrow_words(
                    &mut attribute,
                    &self.builtin,
                    position,
                    self.roles.is_empty(),
                );
                if has_builtin_roles && !seen.has_column {
                    attribute.roles = self.builtin.attributes()[position].roles.clone();
                }
            }
            attributes.push(attribute);
        }
        if attributes.is_empty() {
            return Err(Error::Empty(
                "the catalogue has no label columns to make attributes from, and its words name \
                 no garment; name the columns to use"
                    .into(),
            ));
        }
        if !self.attributes.contains_key(KEYWORD) {
            attributes.extend(self.keywords());
        }
        if has_builtin_roles {
            Schema::new(attributes)
        } else {
            Schema::with_roles(
                self.roles.into_values().map(Role::new).collect(),
                attributes,
            )
        }
    }
}

/// Takes what the built-in attribute of the same name knows. Where no item has a role, that
/// includes the roles of categories.
fn borrow_words(attribute: &mut Attribute, builtin: &Schema, position: usize, needs_roles: bool) {
    let known = &builtin.attributes()[position];
    attribute.synonyms = known.synonyms.clone();
    attribute.synonyms.push(known.name.clone());
    attribute.templates = known.templates.clone();
    attribute.wording = known.wording.clone();
    for element in &mut attribute.elements {
        let Some(found) = builtin.find_element(position, &element.name) else {
            continue;
        };
        let known_element = &known.elements[found];
        // A synonym keeps its own words: two of them may have to be told apart.
        if fold(&known_element.name) == fold(&element.name) {
            element.words = known_element.words.clone();
            element.synonyms = known_element.synonyms.clone();
        }
        if needs_roles && known.name == CATEGORY {
            element.roles = known_element.roles.clone();
        }
    }
}
