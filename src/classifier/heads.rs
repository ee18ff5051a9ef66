//! The heads h_q: from an embedding to a role and named attributes.

use serde::{Deserialize, Serialize};

use crate::encoder::Embedding;
use crate::error::{Error, Result};
use crate::math;
use crate::representation::{Given, SemanticRepresentation};
use crate::schema::Schema;
use crate::store::{self, Array, Saved};

pub const KIND: &str = "classifier";

/// A photo is refused when things that are not clothes take this much of the probability.
const REFUSAL: f32 = 0.7;
/// The category head's votes for each of the screen's, which takes many dresses for tops.
const CATEGORY_VOTES: f32 = 2.0;

#[derive(Clone, Serialize, Deserialize)]
pub struct Heads {
    pub schema: Schema,
    /// The checksum of the image tower whose embeddings these read.
    pub tower: u32,
    pub width: usize,
    /// `[M, width]`, with the logit scale in it.
    #[serde(skip)]
    pub weights: Vec<f32>,
    /// A row for each of [`screen_words`], which tells the roles from each other and from the rest.
    #[serde(skip)]
    pub screen: Vec<f32>,
}

/// Things that a photo may show, each with its role if it has one.
pub fn screen_words(schema: &Schema) -> impl Iterator<Item = (Option<usize>, &String)> {
    let garments = schema
        .roles()
        .iter()
        .enumerate()
        .flat_map(|(position, role)| {
            role.words
                .iter()
                .chain(role.words.is_empty().then_some(&role.name))
                .map(move |word| (Some(position), word))
        });
    garments.chain(schema.not_clothes().iter().map(|word| (None, word)))
}

/// What the heads see in a photo, before any label is applied.
pub struct Reading {
    pub garment: SemanticRepresentation,
    /// Nothing of any role is in it, and no label said otherwise.
    pub refused: bool,
}

impl Heads {
    pub fn read(saved: &Saved) -> Result<Self> {
        let mut heads: Self = saved.document()?;
        if heads.width == 0 {
            return Err(saved.damaged("its heads have no width"));
        }
        heads.weights = saved.weights("weights", &[heads.schema.dimensions(), heads.width])?;
        heads.screen = saved.weights(
            "screen",
            &[screen_words(&heads.schema).count(), heads.width],
        )?;
        Ok(heads)
    }

    pub fn save(&self, path: &std::path::Path) -> Result<()> {
        store::save(
            path,
            KIND,
            self,
            &[
                Array::new("weights", [&self.weights[..]]),
                Array::new("screen", [&self.screen[..]]),
            ],
        )
    }

    /// Where one attribute's head is in `weights`.
    pub fn span(&self, attribute: usize) -> std::ops::Range<usize> {
        let segment = self.schema.segment(attribute);
        segment.start * self.width..segment.end * self.width
    }

    pub fn input(&self, embedding: &Embedding) -> Result<Vec<f32>> {
        match embedding.tower == self.tower && embedding.values.len() == self.width {
            true => Ok(embedding.to_vec()),
            false => Err(Error::Mismatch(
                "the classifier was made for other encoder weights than this embedding's".into(),
            )),
        }
    }

    pub fn look(&self, embedding: &Embedding, given: &Given) -> Result<Reading> {
        let (schema, input) = (&self.schema, self.input(embedding)?);
        let logits = |rows: &[f32]| {
            rows.chunks(self.width)
                .map(|row| math::dot(row, &input))
                .collect::<Vec<_>>()
        };
        let mut values = logits(&self.weights);
        values
            .iter_mut()
            .zip(schema.biases())
            .for_each(|(logit, bias)| *logit += bias);
        let (role, refused) = match given.settled_role(schema) {
            Some(role) => (role, false),
            None => self.role(logits(&self.screen), &values),
        };
        for (attribute, segment) in schema.segments().enumerate() {
            if !schema.applies(role, attribute) {
                values[segment].fill(0.0);
                continue;
            }
            segment
                .clone()
                .filter(|&dimension| !schema.allows(role, dimension))
                .for_each(|dimension| values[dimension] = -1e30);
            math::softmax(&mut values[segment]);
        }
        Ok(Reading {
            garment: SemanticRepresentation {
                schema: schema.clone(),
                role,
                values,
            },
            refused,
        })
    }

    /// The screen and the category head vote on the role; only the screen can refuse.
    fn role(&self, mut screen: Vec<f32>, logits: &[f32]) -> (usize, bool) {
        let (mut votes, mut not_clothes) = (vec![0.0; self.schema.roles().len()], 0.0);
        math::softmax(&mut screen);
        for ((role, _), probability) in screen_words(&self.schema).zip(screen) {
            *role.map_or(&mut not_clothes, |role| &mut votes[role]) += probability;
        }
        if let Some(segment) = self
            .schema
            .category()
            .map(|category| self.schema.segment(category))
        {
            let mut categories = logits[segment.clone()].to_vec();
            math::softmax(&mut categories);
            let roles: Vec<_> = segment
                .map(|dimension| self.schema.only_role(dimension))
                .collect();
            // It has a say only as far as the photo is of a role that it has categories for.
            let say: f32 = (0..votes.len())
                .filter(|&role| roles.contains(&Some(role)))
                .map(|role| votes[role])
                .sum();
            for (role, probability) in roles.into_iter().zip(categories) {
                role.into_iter()
                    .for_each(|role| votes[role] += CATEGORY_VOTES * say * probability);
            }
        }
        (math::argmax(votes).unwrap_or(0), not_clothes > REFUSAL)
    }
}
