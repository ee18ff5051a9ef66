//! What a catalogue holds, in brief. A search is checked against this, and not against the items.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::field::{parse_number, size_name};
use crate::catalog::{Catalog, Item};
use crate::error::{Error, Result};
use crate::facts::{Age, Audience};
use crate::model::CompatibilityModel;
use crate::representation::SemanticRepresentation;
use crate::schema::{Schema, fold};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Column {
    /// The name as the catalogue spells it.
    pub name: String,
    pub has_numbers: bool,
    /// Whether the sizes of some item differ in it.
    pub varies_by_size: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Summary {
    /// The catalogue's schema, which may have more attributes than the model's.
    pub schema: Schema,
    /// The columns, by their folded names.
    pub columns: BTreeMap<String, Column>,
    pub sizes: BTreeSet<String>,
    pub audiences: BTreeSet<Audience>,
    pub has_prices: bool,
    /// The length of the items' embeddings, if any has one.
    pub embedding_width: Option<usize>,
    /// For each of the model's roles, how many items have it.
    pub role_counts: Vec<usize>,
    childrens_items: usize,
    /// Every spelling of a column's name that has been seen, and its folded form.
    #[serde(skip)]
    folded: BTreeMap<String, String>,
}

impl Summary {
    /// Sums up a catalogue's described items. It is an error if there are none.
    pub fn of(catalog: &Catalog, model: &CompatibilityModel) -> Result<Self> {
        let mut summary = Self {
            schema: catalog.schema().unwrap_or(model.schema()).clone(),
            columns: BTreeMap::new(),
            sizes: BTreeSet::new(),
            audiences: BTreeSet::new(),
            has_prices: false,
            embedding_width: None,
            role_counts: vec![0; model.schema().roles().len()],
            childrens_items: 0,
            folded: BTreeMap::new(),
        };
        for item in catalog {
            if let Some(garment) = item.representation() {
                summary.add(item, role_in(model.schema(), garment)?);
            }
        }
        if summary.role_counts.iter().all(|&count| count == 0) {
            return Err(Error::Empty("the catalogue has no described items".into()));
        }
        Ok(summary)
    }

    pub fn add(&mut self, item: &Item, role: usize) {
        self.role_counts[role] += 1;
        self.childrens_items += usize::from(is_for_children(item));
        self.audiences.extend(item.facts().audience);
        if self.embedding_width.is_none() {
            self.embedding_width = item.embedding().map(|own| own.values.len());
        }
        for (name, value) in item.columns() {
            let column = self.column_mut(name);
            if !column.has_numbers {
                column.has_numbers = value.split('|').all(|part| parse_number(part).is_some());
            }
        }
        for size in &item.facts().sizes {
            self.sizes.extend(size_name(size));
            self.has_prices |= size.price.is_some();
            for (name, _) in &size.metadata {
                self.column_mut(name).varies_by_size = true;
            }
        }
    }

    /// Names stay known, so that a filter does not turn into an error when its last item goes.
    pub fn remove(&mut self, item: &Item, role: usize) {
        self.role_counts[role] -= 1;
        self.childrens_items -= usize::from(is_for_children(item));
    }

    fn column_mut(&mut self, name: &str) -> &mut Column {
        if !self.folded.contains_key(name) {
            self.folded.insert(name.into(), fold(name));
            self.columns.entry(fold(name)).or_insert_with(|| Column {
                name: name.into(),
                ..Column::default()
            });
        }
        let column = self.columns.get_mut(&self.folded[name]);
        column.expect("every folded name has a column")
    }

    pub fn column(&self, name: &str) -> Option<&Column> {
        self.columns.get(&fold(name))
    }

    /// Whether items for these two audiences can be worn together.
    ///
    /// An item whose audience is not known is taken to be for any adult. In a shop that mostly
    /// sells to children, it is taken to be for anyone.
    pub fn audiences_agree(&self, first: Option<Audience>, second: Option<Audience>) -> bool {
        match (first, second) {
            (Some(first), Some(second)) => first.goes_with(second),
            (Some(known), None) | (None, Some(known)) => {
                let items: usize = self.role_counts.iter().sum();
                known.age == Age::Adult || 2 * self.childrens_items > items
            }
            (None, None) => true,
        }
    }

    /// The error for a name that is neither an attribute, a column nor a fact.
    pub fn unknown(&self, name: &str) -> Error {
        let attributes = self.schema.attributes().iter();
        let mut known: Vec<&str> = attributes.map(|attribute| &*attribute.name).collect();
        known.extend(self.columns.values().map(|column| &*column.name));
        if self.has_prices {
            known.push("price");
        }
        if !self.sizes.is_empty() {
            known.push("size");
        }
        known.sort_unstable();
        known.dedup();
        Error::unknown("attribute or column", name, known)
    }

    /// The role to recommend for a garment of `role`: the one that was asked for, or else the most
    /// needed one that the model and the catalogue both have.
    pub fn target_role(
        &self,
        model: &CompatibilityModel,
        role: usize,
        asked: Option<&str>,
    ) -> Result<usize> {
        let schema = model.schema();
        if let Some(name) = asked {
            return schema.role_index(name);
        }
        let name = &schema.roles()[role].name;
        for shape in schema.outfits() {
            if !shape.roles().any(|own| own == name) || shape.accepts.contains(name) {
                continue;
            }
            let needed = shape.needs.iter().rev();
            for other in needed.chain(&shape.wants).chain(&shape.allows) {
                if let Some(other) = schema.find_role(other)
                    && other != role
                    && self.role_counts[other] > 0
                    && model.can_score(role, other)
                {
                    return Ok(other);
                }
            }
        }
        Err(Error::Empty(format!(
            "the catalogue has nothing that the model can score with the role {name}"
        )))
    }
}

fn is_for_children(item: &Item) -> bool {
    let audience = item.facts().audience;
    audience.is_some_and(|audience| audience.age != Age::Adult)
}

/// A garment's role, as another schema numbers them.
pub(super) fn role_in(schema: &Schema, garment: &SemanticRepresentation) -> Result<usize> {
    let mut roles = schema.roles().iter();
    match roles.position(|role| role.name == garment.role()) {
        Some(role) => Ok(role),
        None => Ok(garment.aligned(schema)?.role),
    }
}
