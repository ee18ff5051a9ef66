//! What to search for.

use std::sync::Arc;

use super::Recommender;
use crate::catalog::Item;
use crate::error::{Error, Result, require};
use crate::representation::{SURE, SemanticRepresentation};
use crate::schema::fold;

/// A garment to search with: an item's id or alias, or any representation.
#[derive(Clone, Copy, Debug)]
pub enum Query<'a> {
    /// An item of the catalogue.
    Id(&'a str),
    /// A garment from anywhere, such as a shopper's photo.
    Garment(&'a SemanticRepresentation),
}

impl<'a> From<&'a str> for Query<'a> {
    fn from(id: &'a str) -> Self {
        Self::Id(id)
    }
}

impl<'a> From<&'a String> for Query<'a> {
    fn from(id: &'a String) -> Self {
        Self::Id(id)
    }
}

impl<'a> From<&'a SemanticRepresentation> for Query<'a> {
    fn from(garment: &'a SemanticRepresentation) -> Self {
        Self::Garment(garment)
    }
}

type Predicate = dyn Fn(&Item) -> bool + Send + Sync;

/// How many results to find, and which items may be among them. All its filters must hold.
///
/// ```
/// let search = sartor::Search::best(10).having("colour", "black|navy").having("stock", "yes").same("department");
/// ```
#[derive(Clone)]
pub struct Search {
    pub(super) k: usize,
    pub(super) role: Option<String>,
    pub(super) variety: f32,
    pub(super) keep: Vec<usize>,
    having: Vec<(String, String)>,
    same: Vec<String>,
    predicates: Vec<Arc<Predicate>>,
}

impl Search {
    /// The best `k`, with no filter.
    pub fn best(k: usize) -> Self {
        Self {
            k,
            role: None,
            variety: 0.0,
            keep: Vec::new(),
            having: Vec::new(),
            same: Vec::new(),
            predicates: Vec::new(),
        }
    }

    /// Only items with this element of an attribute, or this value in a column. `a|b` is either.
    pub fn having(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.having.push((name.into(), value.into()));
        self
    }

    /// Only items that have the query's own value for this column or attribute.
    pub fn same(mut self, name: impl Into<String>) -> Self {
        self.same.push(name.into());
        self
    }

    /// Only items for which this holds.
    pub fn filter(mut self, condition: impl Fn(&Item) -> bool + Send + Sync + 'static) -> Self {
        self.predicates.push(Arc::new(condition));
        self
    }

    /// For `recommend`: the role to find. By default that is a top for a bottom, shoes for a
    /// dress, and a bottom for anything else.
    pub fn role(self, role: impl Into<String>) -> Self {
        Self {
            role: Some(role.into()),
            ..self
        }
    }

    /// For `recommend`: from 0, the exact best, to 1, which holds back items that would head many lists.
    pub fn variety(self, variety: f32) -> Self {
        Self { variety, ..self }
    }

    /// For `suggest` and `suggest_outfit`: never replaces the garment at this position, from 0.
    pub fn keep(mut self, position: usize) -> Self {
        self.keep.push(position);
        self
    }

    pub(super) fn is_unfiltered(&self) -> bool {
        self.having.is_empty() && self.same.is_empty() && self.predicates.is_empty()
    }
}

impl std::fmt::Debug for Search {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Search")
            .field("k", &self.k)
            .field("having", &self.having)
            .field("same", &self.same)
            .finish_non_exhaustive()
    }
}

enum Condition<'a> {
    /// An attribute, and any of these elements.
    Elements(usize, Vec<usize>),
    /// A column as the catalogue spells it, and any of these values.
    Values(&'a str, &'a str),
}

/// A search's filters for one query.
pub struct Filter<'a> {
    conditions: Vec<Condition<'a>>,
    predicates: &'a [Arc<Predicate>],
    /// The query's own items, which are never results.
    own: Vec<&'a Item>,
}

/// Whether an element is a garment's likeliest, or one of two that a label gave.
pub fn has_element(garment: &SemanticRepresentation, attribute: usize, element: usize) -> bool {
    let segment = &garment.values[garment.schema.segment(attribute)];
    segment[element] >= SURE
        || segment[element] > 0.0 && segment.iter().all(|&other| other <= segment[element])
}

fn same_text(a: &str, b: &str) -> bool {
    a.trim()
        .chars()
        .flat_map(char::to_lowercase)
        .eq(b.trim().chars().flat_map(char::to_lowercase))
}

impl<'a> Filter<'a> {
    /// `same` takes its values from the first of `queries` that has them.
    pub fn new(search: &'a Search, within: &'a Recommender, queries: &[Query<'a>]) -> Result<Self> {
        require(
            (0.0..=1.0).contains(&search.variety),
            "variety",
            "must be from 0 to 1",
        )?;
        let schema = within.model.schema();
        let item = |query: &Query| {
            if let Query::Id(id) = query {
                within.catalog.get(id)
            } else {
                None
            }
        };
        let own: Vec<_> = queries.iter().filter_map(item).collect();
        let column = |name: &str| within.columns.get(&fold(name)).map(String::as_str);
        let unknown = |name: &str| {
            let attributes = schema.attributes().iter().map(|attribute| &*attribute.name);
            Error::unknown(
                "attribute or column",
                name,
                attributes.chain(within.columns.values().map(String::as_str)),
            )
        };
        let having = |(name, value): &'a (String, String)| {
            let elements = schema
                .find_attribute(name)
                .ok_or_else(|| unknown(name))
                .and_then(|attribute| {
                    let elements = schema.find_elements(attribute, value).into_iter();
                    let elements = elements.map(|element| {
                        element.or_else(|name| schema.element_index(attribute, name))
                    });
                    Ok(Condition::Elements(
                        attribute,
                        elements.collect::<Result<_>>()?,
                    ))
                });
            // The shop's own word for a colour is still in its column.
            elements.or_else(|error| {
                column(name)
                    .map(|column| Condition::Values(column, value))
                    .ok_or(error)
            })
        };
        let same = |name: &String| {
            let value = column(name).and_then(|column| {
                Some(Condition::Values(
                    column,
                    own.iter().find_map(|item| item.metadata(column))?,
                ))
            });
            let element = |query: &Query<'a>| {
                let (attribute, garment) =
                    (schema.find_attribute(name)?, within.garment(*query).ok()?);
                Some(Condition::Elements(
                    attribute,
                    vec![garment.segment_at(attribute).likeliest()?],
                ))
            };
            queries.iter().find_map(element).or(value).ok_or_else(|| {
                match column(name).is_some() || schema.attribute(name).is_some() {
                    true => Error::invalid(name, "the query has no value for it to be the same as"),
                    false => unknown(name),
                }
            })
        };
        let conditions = search
            .having
            .iter()
            .map(having)
            .chain(search.same.iter().map(same))
            .collect::<Result<_>>()?;
        Ok(Self {
            conditions,
            predicates: &search.predicates,
            own,
        })
    }

    pub fn allows(&self, item: &Item, garment: &SemanticRepresentation) -> bool {
        let holds = |condition: &Condition| match condition {
            Condition::Elements(attribute, elements) => elements
                .iter()
                .any(|&element| has_element(garment, *attribute, element)),
            Condition::Values(column, wanted) => item.metadata(column).is_some_and(|own| {
                own.split('|')
                    .any(|own| wanted.split('|').any(|wanted| same_text(own, wanted)))
            }),
        };
        !self.own.iter().any(|own| std::ptr::eq(*own, item))
            && self.conditions.iter().all(holds)
            && self.predicates.iter().all(|holds| holds(item))
    }
}
