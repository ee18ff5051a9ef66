//! Heads made from the words of a schema.

use indexmap::IndexSet;

use super::AttributeClassifier;
use super::heads::{Heads, screen_words};
use crate::encoder::Encoder;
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

fn phrases(attribute: &Attribute, element: &Element) -> Vec<String> {
    let own = attribute.templates.iter().map(String::as_str);
    let templates = own.chain(
        DEFAULT_TEMPLATES
            .into_iter()
            .filter(|_| attribute.templates.is_empty()),
    );
    let words = || {
        element
            .words
            .iter()
            .chain(element.words.is_empty().then_some(&element.name))
    };
    templates
        .flat_map(|template| words().map(move |word| template.replace("{}", word)))
        .collect()
}

impl AttributeClassifier {
    /// Heads for a schema from its words alone: each starts as the text embeddings of its
    /// elements' descriptions. This loads the text tower.
    pub fn from_words(encoder: Encoder, schema: &Schema) -> Result<Self> {
        Ok(Self::new(make(&encoder, schema, None)?, encoder))
    }

    /// This classifier with more attributes, made from their words. One that has the name of an
    /// old one replaces it. Other heads stay as they are, so models trained on them still work.
    pub fn with_attributes(&self, attributes: impl IntoIterator<Item = Attribute>) -> Result<Self> {
        Ok(Self::new(
            make(
                &self.encoder,
                &self.schema().extended(attributes)?,
                Some(&self.heads),
            )?,
            self.encoder.clone(),
        ))
    }

    /// This classifier with the attributes of a schema that has the same roles. For a schema with
    /// roles of its own, all the heads are made afresh from its words.
    pub fn with_schema(&self, schema: &Schema) -> Result<Self> {
        if schema.roles() == self.schema().roles() {
            return self.with_attributes(schema.attributes().to_vec());
        }
        Self::from_words(self.encoder().clone(), schema)
    }
}

/// `old` has the same roles, and lends its screen and the heads of unchanged attributes.
fn make(encoder: &Encoder, schema: &Schema, old: Option<&Heads>) -> Result<Heads> {
    let kept = |attribute: &Attribute| {
        let position = old?
            .schema
            .attributes()
            .iter()
            .position(|old| old == attribute)?;
        Some(&old?.weights[old?.span(position)])
    };
    let screen: Vec<_> = screen_words(schema)
        .filter(|_| old.is_none())
        .map(|(_, word)| format!("a photo of {word}"))
        .collect();
    let all_phrases = |attribute: &Attribute| {
        attribute
            .elements
            .iter()
            .flat_map(|element| phrases(attribute, element))
            .collect::<Vec<_>>()
    };
    let mut wanted: IndexSet<String> = screen.iter().cloned().collect();
    wanted.extend(
        schema
            .attributes()
            .iter()
            .filter(|attribute| kept(attribute).is_none())
            .flat_map(all_phrases),
    );
    if let Some(old) = old.filter(|_| wanted.is_empty()) {
        return Ok(old.clone());
    }
    let embeddings = encoder.embed_phrases(&Vec::from_iter(&wanted))?;
    let (text_tower, width) = (embeddings[0].tower.to_string(), embeddings[0].values.len());
    let row = |phrases: &[String]| {
        let mut row = vec![0.0; width];
        for position in phrases
            .iter()
            .filter_map(|phrase| wanted.get_index_of(phrase))
        {
            math::add_scaled(&mut row, 1.0, &embeddings[position].to_vec());
        }
        math::normalise(&mut row);
        math::scale(&mut row, LOGIT_SCALE);
        row
    };
    let (mut weights, mut attributes) = (Vec::new(), schema.attributes().to_vec());
    for attribute in &mut attributes {
        if let Some(head) = kept(attribute) {
            weights.extend(head);
            continue;
        }
        weights.extend(
            attribute
                .elements
                .iter()
                .flat_map(|element| row(&phrases(attribute, element))),
        );
        // Of the recipe and not of the weights, whose last bits differ between machines.
        let biases = attribute
            .elements
            .iter()
            .map(|element| element.bias.to_string());
        let recipe = all_phrases(attribute)
            .into_iter()
            .chain(biases)
            .chain([text_tower.clone()]);
        attribute.head = Some(format!("{:016x}", math::fingerprint(recipe)));
    }
    let screen = old.map_or_else(
        || screen.chunks(1).flat_map(row).collect(),
        |old| old.screen.clone(),
    );
    Ok(Heads {
        schema: schema.extended(attributes)?,
        tower: encoder.checksum()?,
        width,
        weights,
        screen,
    })
}
