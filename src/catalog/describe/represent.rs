//! Reads each item's attributes from its embedding, its labels and its corrections.
//!
//! A correction beats a column, a column beats the title, the title beats the photo on role and
//! category, and the photo fills in the rest.

use std::collections::{BTreeMap, HashMap};

use rayon::prelude::*;

use super::photos::Encoded;
use super::{Described, UnknownLabel};
use crate::catalog::{Catalog, Item};
use crate::classifier::AttributeClassifier;
use crate::encoder::Embedding;
use crate::error::{Error, Result};
use crate::representation::{ResolvedLabels, SemanticRepresentation};
use crate::schema::{Schema, fold};

/// All that is known of an item apart from its photo.
pub struct KnownLabels {
    /// What its columns and words say, with the role that its corrections give.
    pub labels: ResolvedLabels,
    corrections: Option<ResolvedLabels>,
}

impl KnownLabels {
    /// Vague words count for less if a photo will be read too, which `has_photo` says.
    ///
    /// It calls `unknown` with the column and the value of each label that `schema` lacks.
    pub fn of<'a>(
        item: &'a Item,
        schema: &Schema,
        has_photo: bool,
        mut unknown: impl FnMut(&'a str, &'a str),
    ) -> Self {
        let mut labels = item.given_with(schema, has_photo, &mut unknown);
        let corrections = item
            .corrections()
            .map(|own| own.resolve_known(schema, unknown));
        if let Some(role) = corrections
            .as_ref()
            .and_then(|own| own.settled_role(schema))
        {
            // The photo has to be read as a garment of the corrected role, so this comes first.
            labels.role = Some(role);
            labels.not_clothes = None;
            labels.elements.retain(|&(attribute, element)| {
                schema.allows(role, schema.segment(attribute).start + element)
            });
        }
        Self {
            labels,
            corrections,
        }
    }
}

pub struct Describer<'a> {
    schema: &'a Schema,
    /// Without one, embeddings are not looked at.
    classifier: Option<&'a AttributeClassifier>,
}

/// A label that the schema lacks, as one item has it.
#[derive(PartialEq, Eq, Hash)]
struct Sighting<'a> {
    column: &'a str,
    label: &'a str,
}

impl<'a> Describer<'a> {
    pub fn from_photos(classifier: &'a AttributeClassifier) -> Self {
        Self {
            schema: classifier.schema(),
            classifier: Some(classifier),
        }
    }

    pub fn from_labels(schema: &'a Schema) -> Self {
        Self {
            schema,
            classifier: None,
        }
    }

    /// Describes every item. If none can be, that is an error, and the catalogue is unchanged.
    pub fn describe_all(&self, catalog: &mut Catalog, mut encoded: Encoded) -> Result<Described> {
        let (mut results, sightings): (Vec<_>, Vec<_>) = catalog
            .items
            .par_iter()
            .map(|item| {
                let mut sightings = Vec::new();
                (self.describe(item, &mut sightings), sightings)
            })
            .unzip();
        let mut described = Described {
            encoded: encoded.count,
            unknown_labels: count_unknown_labels(sightings),
            ..Described::default()
        };

        for (position, item) in catalog.iter().enumerate() {
            let Some(failure) = encoded.failures.remove(&position) else {
                continue;
            };
            if item.embedding.is_some() {
                described.kept.push((item.id().into(), failure));
            } else {
                results[position] = Err(failure);
            }
        }
        if !results.iter().any(Result::is_ok) {
            return Err(nothing_described(results, encoded.why_out_of_reach));
        }

        for (position, (item, result)) in catalog.items.iter_mut().zip(results).enumerate() {
            item.representation = None;
            // The table was read in the built-in vocabulary, and a shop's own may say more.
            if !self.schema.vocabulary().is_empty() {
                item.record.read_audience(self.schema);
            }
            match result {
                Ok(garment) => {
                    item.representation = Some(garment);
                    described.items += 1;
                    if encoded.out_of_reach.contains(&position) {
                        described.without_photo += 1;
                    }
                }
                Err(error) => described.skipped.push((item.id().into(), error)),
            }
        }
        described.out_of_reach = encoded.why_out_of_reach;
        catalog.schema = Some(self.schema.clone());
        Ok(described)
    }

    fn describe<'item>(
        &self,
        item: &'item Item,
        sightings: &mut Vec<Sighting<'item>>,
    ) -> Result<SemanticRepresentation> {
        let has_photo = self.classifier.is_some() && item.embedding.is_some();
        let known = KnownLabels::of(item, self.schema, has_photo, |column, label| {
            sightings.push(Sighting { column, label });
        });
        if let Some(word) = &known.labels.not_clothes {
            // Its labels would not have been used, so there is no need to hear about them.
            sightings.clear();
            let reason = format!("its own words call it {word:?}, which has no role");
            return Err(Error::invalid(item.id(), reason));
        }
        let mut garment = match (self.classifier, item.embedding()) {
            (Some(classifier), Some(embedding)) => {
                read_photo(item, classifier, embedding, &known.labels)?
            }
            _ => self.read_labels(item, &known)?,
        };
        if let Some(corrections) = &known.corrections {
            garment.correct(corrections);
        }
        Ok(garment)
    }

    fn read_labels(&self, item: &Item, known: &KnownLabels) -> Result<SemanticRepresentation> {
        let labels = &known.labels;
        // A role column alone says nothing of how an item looks. A type such as "Shoes" says no
        // more, but it is all that some exports have.
        let role_is_from_words = labels.role.is_some() && item.record.role.is_none();
        let says_something =
            !labels.elements.is_empty() || role_is_from_words || known.corrections.is_some();

        // A representation that was made elsewhere cannot be made again, so it is kept.
        if let Some(supplied) = item.representation()
            && (item.record.representation_supplied || labels.elements.is_empty())
        {
            match supplied.aligned(self.schema) {
                Ok(garment) => {
                    let mut garment = garment.into_owned();
                    garment.apply(labels);
                    return Ok(garment);
                }
                Err(error) if !says_something => return Err(error),
                Err(_) => {}
            }
        }
        if !says_something {
            let reason = match item.record.photo {
                Some(_) => "its photo was not read, and it has no label that the schema knows",
                None => "it has no photo, and no label that the schema knows",
            };
            return Err(Error::invalid(item.id(), reason));
        }
        SemanticRepresentation::from_given(self.schema, labels)
            .map_err(|cause| Error::invalid(item.id(), cause))
    }
}

fn read_photo(
    item: &Item,
    classifier: &AttributeClassifier,
    embedding: &Embedding,
    labels: &ResolvedLabels,
) -> Result<SemanticRepresentation> {
    let name = match &item.record.photo {
        Some(photo) => photo.name(),
        None => item.id().into(),
    };
    let mut garment = classifier.represent(&name, embedding, labels)?;
    if item.record.borrowed_photo {
        garment.forget_photo_colour(labels);
    }
    Ok(garment)
}

fn nothing_described(
    results: Vec<Result<SemanticRepresentation>>,
    why_out_of_reach: Option<String>,
) -> Error {
    let first_error = results.into_iter().find_map(Result::err);
    let reason = match (why_out_of_reach, first_error) {
        (Some(why), _) => why,
        (None, Some(error)) => error.to_string(),
        (None, None) => "the catalogue is empty".into(),
    };
    Error::Empty(format!("no item could be described; {reason}"))
}

/// Each unknown label once, in its first spelling, with the commonest first.
fn count_unknown_labels(sightings: Vec<Vec<Sighting>>) -> Vec<UnknownLabel> {
    // Folding a name is slow, so each exact spelling is counted first and folded only once.
    let mut spellings: Vec<&Sighting> = Vec::new();
    let mut counts: HashMap<&Sighting, usize> = HashMap::new();
    for sighting in sightings.iter().flatten() {
        let count = counts.entry(sighting).or_default();
        if *count == 0 {
            spellings.push(sighting);
        }
        *count += 1;
    }

    let mut folded = BTreeMap::new();
    for spelling in spellings {
        let key = (fold(spelling.column), fold(spelling.label));
        let unknown = folded.entry(key).or_insert_with(|| UnknownLabel {
            column: spelling.column.into(),
            label: spelling.label.into(),
            count: 0,
        });
        unknown.count += counts[spelling];
    }
    let mut unknown: Vec<UnknownLabel> = folded.into_values().collect();
    unknown.sort_by_key(|unknown| std::cmp::Reverse(unknown.count));
    unknown
}
