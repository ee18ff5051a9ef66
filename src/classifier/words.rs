//! Heads made from the words of a schema.
//!
//! The encoder puts photos and phrases in one space. So the embedding of "a photo of a striped
//! garment" is already a usable row of weights for the element `striped`, with no labelled photo.

use indexmap::IndexSet;

use super::AttributeClassifier;
use super::heads::{Heads, screen_words, words_or_name};
use crate::encoder::{Embedding, Encoder};
use crate::error::Result;
use crate::math;
use crate::schema::{Attribute, Element, Schema};

/// SigLIP's learned logit scale.
const LOGIT_SCALE: f32 = 117.0;
const DEFAULT_TEMPLATES: [&str; 3] = [
    "a photo of a {} top",
    "a photo of {} trousers",
    "a photo of a garment with {}",
];

impl AttributeClassifier {
    /// Heads for a schema from its words alone: each starts as the text embeddings of its
    /// elements' descriptions. This loads the text tower.
    pub fn from_words(encoder: Encoder, schema: &Schema) -> Result<Self> {
        let heads = make_heads(&encoder, schema, None)?;
        Self::new(heads, encoder)
    }

    /// This classifier with more attributes, made from their words. One that has the name of an
    /// old one replaces it. Other heads stay as they are, so models trained on them still work.
    pub fn with_attributes(&self, attributes: impl IntoIterator<Item = Attribute>) -> Result<Self> {
        let schema = self.schema().extended(attributes)?;
        let heads = make_heads(&self.encoder, &schema, Some(&self.heads))?;
        Ok(self.with_heads(heads))
    }

    /// This classifier with the attributes of a schema that has the same roles. For a schema with
    /// roles of its own, all the heads are made afresh from its words.
    pub fn with_schema(&self, schema: &Schema) -> Result<Self> {
        if schema.roles() == self.schema().roles() {
            return self.with_attributes(schema.attributes().to_vec());
        }
        Ok(self.with_heads(make_heads(&self.encoder, schema, None)?))
    }
}

/// Each of an element's words, in each of its attribute's templates.
fn element_phrases(attribute: &Attribute, element: &Element) -> Vec<String> {
    let mut templates: Vec<&str> = attribute.templates.iter().map(String::as_str).collect();
    if templates.is_empty() {
        templates.extend(DEFAULT_TEMPLATES);
    }
    let mut phrases = Vec::new();
    for template in templates {
        for word in words_or_name(&element.words, &element.name) {
            phrases.push(template.replace("{}", word));
        }
    }
    phrases
}

fn attribute_phrases(attribute: &Attribute) -> Vec<String> {
    let mut phrases = Vec::new();
    for element in &attribute.elements {
        phrases.extend(element_phrases(attribute, element));
    }
    phrases
}

/// The weights that `old` has for an attribute, if it has that very attribute.
fn unchanged_head<'a>(old: Option<&'a Heads>, attribute: &Attribute) -> Option<&'a [f32]> {
    let old = old?;
    let attributes = old.schema.attributes();
    let position = attributes.iter().position(|own| own == attribute)?;
    Some(&old.weights[old.span(position)])
}

/// Phrases, each encoded once.
struct Phrasebook {
    phrases: IndexSet<String>,
    embeddings: Vec<Embedding>,
}

impl Phrasebook {
    fn width(&self) -> usize {
        self.embeddings[0].values.len()
    }

    /// A row of weights: the mean direction of these phrases, times the logit scale.
    fn row(&self, phrases: &[String]) -> Vec<f32> {
        let mut row = vec![0.0; self.width()];
        for phrase in phrases {
            if let Some(position) = self.phrases.get_index_of(phrase) {
                math::add_scaled(&mut row, 1.0, &self.embeddings[position].to_vec());
            }
        }
        math::normalise(&mut row);
        math::scale(&mut row, LOGIT_SCALE);
        row
    }

    /// Identifies a head by what it was made from. The last bits of the weights themselves differ
    /// between machines.
    fn fingerprint(&self, attribute: &Attribute) -> String {
        let mut recipe = attribute_phrases(attribute);
        for element in &attribute.elements {
            recipe.push(element.bias.to_string());
        }
        recipe.push(self.embeddings[0].tower.to_string());
        format!("{:016x}", math::fingerprint(recipe))
    }
}

/// If there are `old` heads, they have the same roles, and their screen and the heads of unchanged
/// attributes are kept.
fn make_heads(encoder: &Encoder, schema: &Schema, old: Option<&Heads>) -> Result<Heads> {
    let mut screen_phrases = Vec::new();
    if old.is_none() {
        for screened in screen_words(schema) {
            screen_phrases.push(format!("a photo of {}", screened.word));
        }
    }
    let mut phrases: IndexSet<String> = screen_phrases.iter().cloned().collect();
    for attribute in schema.attributes() {
        if unchanged_head(old, attribute).is_none() {
            phrases.extend(attribute_phrases(attribute));
        }
    }
    if let Some(old) = old
        && phrases.is_empty()
    {
        return Ok(old.clone());
    }
    let embeddings = encoder.embed_phrases(&Vec::from_iter(&phrases))?;
    let phrasebook = Phrasebook {
        phrases,
        embeddings,
    };

    let mut weights = Vec::new();
    let mut attributes = schema.attributes().to_vec();
    for attribute in &mut attributes {
        if let Some(head) = unchanged_head(old, attribute) {
            weights.extend(head);
            continue;
        }
        for element in &attribute.elements {
            weights.extend(phrasebook.row(&element_phrases(attribute, element)));
        }
        attribute.head = Some(phrasebook.fingerprint(attribute));
    }
    let mut screen = old.map(|old| old.screen.clone()).unwrap_or_default();
    for phrase in screen_phrases {
        screen.extend(phrasebook.row(&[phrase]));
    }
    Ok(Heads {
        schema: schema.extended(attributes)?,
        tower: encoder.checksum()?,
        width: phrasebook.width(),
        weights,
        screen,
    })
}
