//! Turns a search's conditions and default rules into tests on fields.
//!
//! This is the one place that says what a filter means. Memory answers a [`Clause`] from its
//! index, and PostgreSQL answers the same clause as SQL.

use super::condition::Interval;
use super::field::{self, Field, YES, is_layer};
use super::summary::{Column, Summary};
use super::{Condition, Search};
use crate::catalog::Item;
use crate::error::{Error, Result};
use crate::facts::{Audience, Size};
use crate::representation::SemanticRepresentation;
use crate::schema::{Schema, fold};

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Clause {
    /// The field has any of these values.
    Has(Field, Vec<String>),
    /// The field's number is in the interval.
    Within(Field, Interval),
    Not(Box<Clause>),
    All(Vec<Clause>),
    Any(Vec<Clause>),
}

impl Clause {
    pub fn flag(field: Field) -> Self {
        Self::Has(field, vec![YES.into()])
    }

    pub fn negated(self) -> Self {
        Self::Not(Box::new(self))
    }
}

/// A garment that a search starts from, with its item if the catalogue has it.
#[derive(Clone, Copy)]
pub(super) struct Subject<'a> {
    pub garment: &'a SemanticRepresentation,
    pub item: Option<&'a Item>,
}

impl<'a> Subject<'a> {
    pub fn of_item(item: &'a Item) -> Result<Self> {
        match item.representation() {
            Some(garment) => Ok(Self {
                garment,
                item: Some(item),
            }),
            None => Err(Error::invalid(
                item.id(),
                "this item has not been described",
            )),
        }
    }

    pub fn of_garment(garment: &'a SemanticRepresentation) -> Self {
        Self {
            garment,
            item: None,
        }
    }

    pub fn audience(&self) -> Option<Audience> {
        self.item?.facts().audience
    }
}

/// Everything that decides which items one query may find.
#[derive(Clone)]
pub(super) struct Rules<'a> {
    pub search: &'a Search,
    pub summary: &'a Summary,
    /// The model's schema, whose order numbers the roles.
    pub schema: &'a Schema,
    pub subjects: Vec<Subject<'a>>,
    /// Whether a layer such as a cardigan may be found.
    pub layers: bool,
}

impl<'a> Rules<'a> {
    /// Layers may be found only if one of the subjects can be worn under them.
    pub fn new(
        search: &'a Search,
        summary: &'a Summary,
        schema: &'a Schema,
        subjects: Vec<Subject<'a>>,
    ) -> Self {
        let covered = subjects.iter().any(|own| goes_under_layers(own.garment));
        Self {
            layers: search.allow_lone_layers || covered || asks_for_layers(search, schema),
            search,
            summary,
            schema,
            subjects,
        }
    }

    /// What an item of this role must pass.
    pub fn clause(&self, role: usize) -> Result<Clause> {
        let mut all = self.default_rules(role);
        let mut sizes: Option<Vec<String>> = None;
        let mut others = Vec::new();
        for condition in &self.search.conditions {
            if let Some(name) = &condition.role
                && self.schema.role_index(name)? != role
            {
                // It does not apply here, but a mistake in it is still an error.
                self.condition(condition, None)?;
                continue;
            }
            if let Some(wanted) = condition.is.as_ref().filter(|_| self.is_size(condition)) {
                sizes = Some(self.size_names(wanted));
            }
            others.push(condition);
        }
        let Some(sizes) = sizes else {
            for condition in others {
                all.push(self.condition(condition, None)?);
            }
            return Ok(Clause::All(all));
        };
        // One and the same size must be in stock and pass the other conditions.
        let mut any = Vec::new();
        for size in &sizes {
            let mut of_size = vec![Clause::Has(self.size_field(), vec![size.clone()])];
            for condition in &others {
                of_size.push(self.condition(condition, Some(size))?);
            }
            any.push(Clause::All(of_size));
        }
        if sizes.is_empty() {
            for condition in others {
                self.condition(condition, None)?;
            }
        }
        all.push(Clause::Any(any));
        Ok(Clause::All(all))
    }

    fn default_rules(&self, role: usize) -> Vec<Clause> {
        let mut rules = Vec::new();
        if !self.search.allow_unavailable {
            rules.push(Clause::flag(Field::Unavailable).negated());
        }
        if !self.layers && self.schema.roles()[role].layers {
            rules.push(Clause::flag(Field::Layer).negated());
        }
        let asked = self.search.conditions.iter().any(is_audience);
        if !self.search.allow_any_audience && !asked {
            let excluded = self.other_audiences();
            if !excluded.is_empty() {
                rules.push(Clause::Has(Field::Audience, excluded).negated());
            }
        }
        rules
    }

    /// The catalogue's audiences that the results must not be for.
    fn other_audiences(&self) -> Vec<String> {
        let mut wearers: Vec<_> = self.subjects.iter().map(Subject::audience).collect();
        if self.search.audience.is_some() {
            wearers = vec![self.search.audience];
        } else if wearers.iter().any(Option::is_some) {
            // A photo beside a child's item is that child's, too.
            wearers.retain(Option::is_some);
        }
        let mut excluded = Vec::new();
        let known = self.summary.audiences.iter().copied().map(Some);
        for audience in known.chain([None]) {
            let mut wearers = wearers.iter();
            if !wearers.all(|&wearer| self.summary.audiences_agree(wearer, audience)) {
                excluded.push(field::audience_name(audience));
            }
        }
        excluded
    }

    fn condition(&self, condition: &Condition, size: Option<&str>) -> Result<Clause> {
        let name = &condition.name;
        let mut all = Vec::new();
        if let Some(values) = &condition.is {
            all.push(self.values(condition, values, size)?);
        }
        if let Some(values) = &condition.is_not {
            all.push(self.values(condition, values, size)?.negated());
        }
        if let Some(interval) = condition.interval()? {
            all.push(Clause::Within(self.number_field(name, size)?, interval));
        }
        if condition.same {
            all.push(self.same(name)?);
        }
        if all.is_empty() {
            let reason = "the condition has no test; give it a value or a limit";
            return Err(Error::invalid(name, reason));
        }
        Ok(Clause::All(all))
    }

    fn values(&self, condition: &Condition, values: &str, size: Option<&str>) -> Result<Clause> {
        let name = &condition.name;
        let is_comparison = values.trim_start().starts_with(['<', '>']);
        if is_comparison {
            let comparison = Condition::new(name).with_test(values.trim_start())?;
            return self.condition(&comparison, size);
        }
        if self.is_size(condition) {
            return Ok(Clause::Has(self.size_field(), self.size_names(values)));
        }
        if is_audience(condition) && self.summary.column(name).is_none() {
            let mut names = Vec::new();
            for value in values.split('|') {
                names.push(value.parse::<Audience>()?.to_string());
            }
            return Ok(Clause::Has(Field::Audience, names));
        }
        if self.is_price(name) {
            return exact_prices(values, size);
        }
        let column = self.summary.column(name);
        match (self.elements(name, values), column) {
            (Ok(elements), _) => Ok(elements),
            // The shop's own word for a colour is still in its column.
            (Err(_), Some(column)) => Ok(Clause::Has(
                column_field(column, size),
                field::split(values),
            )),
            (Err(error), None) => Err(error),
        }
    }

    fn elements(&self, name: &str, values: &str) -> Result<Clause> {
        let schema = &self.summary.schema;
        let Some(position) = schema.find_attribute(name) else {
            return Err(self.summary.unknown(name));
        };
        let attribute = &schema.attributes()[position];
        let mut names = Vec::new();
        for found in schema.find_elements(position, values) {
            let element = found.or_else(|unknown| schema.element_index(position, unknown))?;
            names.push(field::normalise(&attribute.elements[element].name));
        }
        Ok(Clause::Has(Field::Attribute(attribute.name.clone()), names))
    }

    /// The field that a comparison of numbers reads.
    pub fn number_field(&self, name: &str, size: Option<&str>) -> Result<Field> {
        if self.is_price(name) {
            let size = size.map(String::from);
            return Ok(Field::Price { size });
        }
        let column = self.summary.column(name);
        if let Some(column) = column.filter(|column| column.has_numbers) {
            return Ok(column_field(column, size));
        }
        let is_known = column.is_some() || self.summary.schema.attribute(name).is_some();
        if is_known || ["size", "audience"].contains(&&*fold(name)) {
            let reason = "its values are not numbers, so they cannot be compared with one";
            return Err(Error::invalid(name, reason));
        }
        Err(self.summary.unknown(name))
    }

    /// The value is the first that a subject has. The shop's column is preferred to an attribute,
    /// which may be only a guess from the photo.
    fn same(&self, name: &str) -> Result<Clause> {
        let column = self.summary.column(name);
        if let Some(column) = column {
            for item in self.subjects.iter().filter_map(|subject| subject.item) {
                if let Some(cell) = item.metadata(name).filter(|cell| !cell.trim().is_empty()) {
                    return Ok(Clause::Has(column_field(column, None), field::split(cell)));
                }
            }
        }
        for subject in &self.subjects {
            if let Some((element, _)) = subject.garment.most_likely(name) {
                return self.elements(name, element);
            }
            if let Some(audience) = subject.audience().filter(|_| fold(name) == "audience") {
                return Ok(Clause::Has(Field::Audience, vec![audience.to_string()]));
            }
        }
        if column.is_none() && self.summary.schema.attribute(name).is_none() {
            return Err(self.summary.unknown(name));
        }
        Err(Error::Empty(format!(
            "{name}: the query has no value for it to be the same as"
        )))
    }

    fn is_price(&self, name: &str) -> bool {
        self.summary.has_prices && fold(name) == "price"
    }

    fn is_size(&self, condition: &Condition) -> bool {
        !self.summary.sizes.is_empty() && fold(&condition.name) == "size"
    }

    fn size_field(&self) -> Field {
        if self.search.allow_unavailable {
            Field::Size
        } else {
            Field::SizeInStock
        }
    }

    /// The catalogue's spellings of these sizes, such as `m` and `medium` for `M`.
    fn size_names(&self, wanted: &str) -> Vec<String> {
        let mut names = Vec::new();
        for name in &self.summary.sizes {
            let size = Size::new().name(name);
            if wanted.split('|').any(|wanted| size.is_named(wanted)) {
                names.push(name.clone());
            }
        }
        names
    }
}

fn is_audience(condition: &Condition) -> bool {
    condition.is.is_some() && fold(&condition.name) == "audience"
}

/// A caller who filters for cardigans wants cardigans.
fn asks_for_layers(search: &Search, schema: &Schema) -> bool {
    let Some(category) = schema.category() else {
        return false;
    };
    let elements = &schema.attributes()[category].elements;
    for condition in &search.conditions {
        if let Some(values) = &condition.is
            && schema.find_attribute(&condition.name) == Some(category)
        {
            let mut asked = schema.find_elements(category, values).into_iter().flatten();
            if asked.any(|element| field::is_layer_name(&elements[element].name)) {
                return true;
            }
        }
    }
    false
}

/// Whether a cardigan can go over this garment, as it can over a shirt or a dress.
pub(super) fn goes_under_layers(garment: &SemanticRepresentation) -> bool {
    let schema = &garment.schema;
    let role = &schema.roles()[garment.role];
    if role.layers {
        return !is_layer(garment);
    }
    let mut shapes = schema.outfits().iter();
    shapes.any(|shape| shape.needs.contains(&role.name) && !shape.accepts.is_empty())
}

fn column_field(column: &Column, size: Option<&str>) -> Field {
    Field::Column {
        name: column.name.clone(),
        size: size.filter(|_| column.varies_by_size).map(String::from),
    }
}

fn exact_prices(values: &str, size: Option<&str>) -> Result<Clause> {
    let mut any = Vec::new();
    for value in values.split('|') {
        let Some(price) = field::parse_number(value) else {
            return Err(Error::invalid(
                "price",
                format!("{value:?} is not a number"),
            ));
        };
        let size = size.map(String::from);
        let exactly = Interval {
            least: price,
            most: price,
        };
        any.push(Clause::Within(Field::Price { size }, exactly));
    }
    Ok(Clause::Any(any))
}
