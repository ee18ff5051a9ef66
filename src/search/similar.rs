//! Items that look like a garment, a photo or some words.

use std::fmt;
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use super::clause::{Clause, Rules, Subject};
use super::field::Field;
use super::shelf::{QUERY_SAMPLE, Request, Shelf};
use super::summary::Summary;
use super::{Found, Query, Recommender, Search};
use crate::catalog::Item;
use crate::encoder::Embedding;
use crate::error::{Error, Result};
use crate::math;
use crate::representation::SemanticRepresentation;
use crate::schema::Schema;

/// What similar items should look like.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Likeness<'a> {
    /// An item of the catalogue. Photos are compared if it has one, and attributes if not.
    Id(&'a str),
    /// A garment's attributes.
    Garment(&'a SemanticRepresentation),
    /// The embedding of a photo or of some words. Items of any role may be found.
    Embedding(&'a Embedding),
    /// A photo's embedding, and the garment that was described from it. Photos are compared if
    /// the catalogue has any, and attributes if not.
    Photo(&'a Embedding, &'a SemanticRepresentation),
}

impl<'a> From<&'a str> for Likeness<'a> {
    fn from(id: &'a str) -> Self {
        Self::Id(id)
    }
}

impl<'a> From<&'a String> for Likeness<'a> {
    fn from(id: &'a String) -> Self {
        Self::Id(id)
    }
}

impl<'a> From<&'a SemanticRepresentation> for Likeness<'a> {
    fn from(garment: &'a SemanticRepresentation) -> Self {
        Self::Garment(garment)
    }
}

impl<'a> From<&'a Embedding> for Likeness<'a> {
    fn from(embedding: &'a Embedding) -> Self {
        Self::Embedding(embedding)
    }
}

impl<'a> From<Query<'a>> for Likeness<'a> {
    fn from(query: Query<'a>) -> Self {
        match query {
            Query::Id(id) => Self::Id(id),
            Query::Garment(garment) => Self::Garment(garment),
        }
    }
}

/// How alike an item and a query are.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Similarity {
    /// The cosine between the two, which is at most 1. Words score far lower than photos do, so
    /// it compares only within one list.
    #[serde(rename = "score")]
    pub value: f32,
}

impl fmt::Display for Similarity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "similarity {:.3}", self.value)
    }
}

/// What is compared.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Space {
    Photos,
    Attributes,
}

/// A search for similar items, in the terms that memory and PostgreSQL both answer.
pub(super) struct Comparison {
    pub space: Space,
    /// A unit vector.
    pub vector: Vec<f32>,
    /// The roles to search, and what the items of each must pass.
    pub roles: Vec<RoleClause>,
}

pub(super) struct RoleClause {
    pub role: usize,
    pub clause: Clause,
}

impl Comparison {
    /// `item` is the item that the likeness names, if it names one. `schema` is the model's.
    pub fn new(
        likeness: Likeness,
        item: Option<&Item>,
        search: &Search,
        summary: &Summary,
        schema: &Schema,
    ) -> Result<Self> {
        search.check("similar", &["role"])?;
        let subject = match likeness {
            Likeness::Id(_) | Likeness::Embedding(_) => item.map(Subject::of_item).transpose()?,
            Likeness::Garment(garment) | Likeness::Photo(_, garment) => {
                Some(Subject::of_garment(garment))
            }
        };
        let embedding = match likeness {
            Likeness::Id(_) | Likeness::Garment(_) => item.and_then(Item::embedding),
            Likeness::Embedding(embedding) | Likeness::Photo(embedding, _) => Some(embedding),
        };
        let mut comparison = match (embedding, subject) {
            (Some(embedding), _) if summary.embedding_width.is_some() => {
                Self::of_photo(embedding, summary)?
            }
            (_, Some(subject)) => Self {
                space: Space::Attributes,
                vector: attribute_vector(&*subject.garment.aligned(schema)?),
                roles: Vec::new(),
            },
            _ => {
                let reason = "the catalogue has no photos' embeddings to compare with; describe \
                              it from its photos first";
                return Err(Error::Empty(reason.into()));
            }
        };
        let own_role = subject.map(|subject| subject.garment.role());
        let roles = match search.role.as_deref().or(own_role) {
            Some(name) => vec![schema.role_index(name)?],
            None => (0..schema.roles().len()).collect(),
        };
        let mut rules = Rules::new(search, summary, schema, subject.into_iter().collect());
        rules.layers = true;
        for role in roles {
            let mut clause = rules.clause(role)?;
            if comparison.space == Space::Photos {
                clause = Clause::All(vec![clause, Clause::flag(Field::HasEmbedding)]);
            }
            comparison.roles.push(RoleClause { role, clause });
        }
        Ok(comparison)
    }

    fn of_photo(embedding: &Embedding, summary: &Summary) -> Result<Self> {
        let vector = embedding.to_vec();
        if summary.embedding_width != Some(vector.len()) {
            let reason = "the embedding was made by another encoder than the catalogue's";
            return Err(Error::Mismatch(reason.into()));
        }
        Ok(Self {
            space: Space::Photos,
            vector,
            roles: Vec::new(),
        })
    }
}

fn attribute_vector(garment: &SemanticRepresentation) -> Vec<f32> {
    unit_vector(garment.values.clone())
}

/// Scales a garment's probabilities to a length of 1. If nothing is known they stay zeros.
pub(super) fn unit_vector(mut values: Vec<f32>) -> Vec<f32> {
    if values.iter().any(|&value| value > 0.0) {
        math::normalise(&mut values);
    }
    values
}

/// One role's vectors for comparing. Each shelf is built when it is first searched.
#[derive(Clone, Default)]
pub(super) struct Lookalikes {
    photos: OnceLock<Shelf>,
    attributes: OnceLock<Shelf>,
}

impl Lookalikes {
    /// `garment` is the item's representation in the model's schema.
    pub fn push(&mut self, item: &Item, garment: &SemanticRepresentation, summary: &Summary) {
        if let Some(shelf) = self.photos.get_mut() {
            let width = summary.embedding_width.unwrap_or_default();
            shelf.push(&photo_vector(item, width));
        }
        if let Some(shelf) = self.attributes.get_mut() {
            shelf.push(&attribute_vector(garment));
        }
    }

    pub fn swap_remove(&mut self, slot: usize) {
        for shelf in [&mut self.photos, &mut self.attributes] {
            if let Some(shelf) = shelf.get_mut() {
                shelf.swap_remove(slot);
            }
        }
    }
}

/// An item with no embedding has zeros, and is left out by the filter.
fn photo_vector(item: &Item, width: usize) -> Vec<f32> {
    let mut vector = item.embedding().map(Embedding::to_vec).unwrap_or_default();
    vector.resize(width, 0.0);
    vector
}

impl Recommender {
    /// The items that look most like an item, a garment or an embedding, most alike first.
    ///
    /// They have the query's role unless the search names another. The first search of a role
    /// indexes its items' embeddings, and so takes longer.
    pub fn similar<'q>(
        &self,
        query: impl Into<Likeness<'q>>,
        search: &Search,
    ) -> Result<Vec<Found<'_, Similarity>>> {
        let likeness = query.into();
        let item = match likeness {
            Likeness::Id(id) => self.resolve(Query::Id(id))?.subject.item,
            _ => None,
        };
        let schema = self.model.schema();
        let comparison = Comparison::new(likeness, item, search, &self.summary, schema)?;

        let mut found = Vec::new();
        for RoleClause { role, clause } in &comparison.roles {
            let allowed = self.select(*role, clause);
            let request = Request {
                vector: &comparison.vector,
                k: search.k,
                allowed: allowed.words(),
                gate: None,
                cap: None,
            };
            let shelf = self.lookalikes(*role, comparison.space, comparison.vector.len());
            let mut lists = shelf.search(&[request], |_, slot| {
                item.is_none_or(|own| !std::ptr::eq(own, self.item_at(*role, slot)))
                    && self.passes_closures(search, *role, slot)
            });
            for hit in lists.remove(0) {
                found.push(Found {
                    item: self.item_at(*role, hit.slot),
                    score: Similarity { value: hit.score },
                });
            }
        }
        found.sort_by(|a, b| b.score.value.total_cmp(&a.score.value));
        found.truncate(search.k);
        Ok(found)
    }

    /// The items whose photos best match some words, such as "red floral midi dress".
    ///
    /// The encoder loads its text tower on the first call, and keeps it.
    #[cfg(feature = "words")]
    pub fn search_words(
        &self,
        encoder: &crate::Encoder,
        words: &str,
        search: &Search,
    ) -> Result<Vec<Found<'_, Similarity>>> {
        if !words.contains(char::is_alphanumeric) {
            return Err(Error::invalid("words", "there are none to search for"));
        }
        self.similar(&encoder.embed_query(words)?, search)
    }

    fn lookalikes(&self, role: usize, space: Space, width: usize) -> &Shelf {
        let lookalikes = &self.racks[role].lookalikes;
        let cell = match space {
            Space::Photos => &lookalikes.photos,
            Space::Attributes => &lookalikes.attributes,
        };
        cell.get_or_init(|| self.build_lookalikes(role, space, width))
    }

    fn build_lookalikes(&self, role: usize, space: Space, width: usize) -> Shelf {
        let count = self.shelves[role].len();
        let mut vectors = Vec::with_capacity(count * width);
        for slot in 0..count {
            vectors.extend(match space {
                Space::Photos => photo_vector(self.item_at(role, slot), width),
                Space::Attributes => attribute_vector(&self.garment_at(role, slot)),
            });
        }
        // A query for similar items is much like the items themselves.
        let queries = vectors[..width * count.min(QUERY_SAMPLE)].to_vec();
        Shelf::new(width, vectors, &queries)
    }
}
