//! The heads h_q, which turn an embedding into a role and named attributes.
//!
//! A head is one row of weights for each element of an attribute. The dot product of a row with
//! the embedding is that element's logit, and a softmax turns the logits into probabilities.

use std::ops::Range;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::encoder::Embedding;
use crate::error::{Error, Result};
use crate::math;
use crate::representation::SemanticRepresentation;
use crate::schema::Schema;
use crate::store::{self, Array, Saved};

pub const KIND: &str = "classifier";

/// A photo is refused when things that are not clothes take this much of the probability.
const REFUSAL: f32 = 0.7;
/// How many votes the category head has on the role, for each that the screen has. The screen
/// alone takes many dresses for tops.
const CATEGORY_VOTES: f32 = 2.0;
/// The logit of an element that the garment's role cannot have.
const IMPOSSIBLE: f32 = -1e30;

#[derive(Clone, Serialize, Deserialize)]
pub struct Heads {
    pub schema: Schema,
    /// The checksum of the image tower whose embeddings these read.
    pub tower: u32,
    /// The length of an embedding.
    pub width: usize,
    /// A row for each of the schema's elements, with the logit scale in it.
    #[serde(skip)]
    pub weights: Vec<f32>,
    /// The screen is one more head. It tells the roles from each other, and from things that are
    /// not clothes. It has a row for each of [`screen_words`].
    #[serde(skip)]
    pub screen: Vec<f32>,
}

/// Something that a photo may show.
pub struct ScreenWord<'a> {
    #[cfg_attr(not(feature = "words"), allow(dead_code))]
    pub word: &'a str,
    /// There is none if it is not a garment.
    pub role: Option<usize>,
}

/// Everything that the screen chooses between.
pub fn screen_words(schema: &Schema) -> Vec<ScreenWord<'_>> {
    let mut screen = Vec::new();
    for (position, role) in schema.roles().iter().enumerate() {
        for word in words_or_name(&role.words, &role.name) {
            screen.push(ScreenWord {
                word,
                role: Some(position),
            });
        }
    }
    for word in schema.not_clothes() {
        screen.push(ScreenWord { word, role: None });
    }
    screen
}

/// The words that describe a role or an element. One that has none is described by its name.
pub fn words_or_name<'a>(words: &'a [String], name: &'a String) -> &'a [String] {
    if words.is_empty() {
        std::slice::from_ref(name)
    } else {
        words
    }
}

/// The role that the heads see in a photo.
pub struct RoleVote {
    pub role: usize,
    /// The photo shows nothing of any role, and `role` is only the least unlikely.
    pub refused: bool,
}

impl Heads {
    pub fn read(saved: &Saved) -> Result<Self> {
        let mut heads: Self = saved.document()?;
        if heads.width == 0 {
            return Err(saved.damaged("its heads have no width"));
        }
        let screen_rows = screen_words(&heads.schema).len();
        heads.weights = saved.weights("weights", &[heads.schema.dimensions(), heads.width])?;
        heads.screen = saved.weights("screen", &[screen_rows, heads.width])?;
        Ok(heads)
    }

    pub fn save(&self, path: &Path) -> Result<()> {
        let arrays = [
            Array::new("weights", [&self.weights[..]]),
            Array::new("screen", [&self.screen[..]]),
        ];
        store::save(path, KIND, self, &arrays)
    }

    /// Where one attribute's head is in `weights`.
    pub fn span(&self, attribute: usize) -> Range<usize> {
        let segment = self.schema.segment(attribute);
        segment.start * self.width..segment.end * self.width
    }

    /// An embedding's values, if it is one that these heads can read.
    pub fn input(&self, embedding: &Embedding) -> Result<Vec<f32>> {
        if embedding.tower != self.tower || embedding.values.len() != self.width {
            return Err(Error::Mismatch(
                "the classifier was made for other encoder weights than this embedding's".into(),
            ));
        }
        Ok(embedding.to_vec())
    }

    /// The logit of every element of the schema.
    pub fn logits(&self, input: &[f32]) -> Vec<f32> {
        let mut logits = dot_rows(&self.weights, input);
        for (logit, bias) in logits.iter_mut().zip(self.schema.biases()) {
            *logit += bias;
        }
        logits
    }

    /// Turns logits into a garment of this role. Attributes that the role lacks are left at zero.
    pub fn garment(&self, role: usize, mut logits: Vec<f32>) -> SemanticRepresentation {
        let schema = &self.schema;
        for (attribute, segment) in schema.segments().enumerate() {
            if !schema.applies(role, attribute) {
                logits[segment].fill(0.0);
                continue;
            }
            for dimension in segment.clone() {
                if !schema.allows(role, dimension) {
                    logits[dimension] = IMPOSSIBLE;
                }
            }
            math::softmax(&mut logits[segment]);
        }
        SemanticRepresentation {
            schema: schema.clone(),
            role,
            values: logits,
        }
    }

    /// The screen and the category head vote on the role. Only the screen can refuse.
    pub fn vote_on_role(&self, input: &[f32], logits: &[f32]) -> RoleVote {
        let mut votes = vec![0.0; self.schema.roles().len()];
        let mut not_clothes = 0.0;
        let mut screen = dot_rows(&self.screen, input);
        math::softmax(&mut screen);
        for (word, probability) in screen_words(&self.schema).iter().zip(screen) {
            match word.role {
                Some(role) => votes[role] += probability,
                None => not_clothes += probability,
            }
        }
        self.add_category_votes(logits, &mut votes);
        RoleVote {
            role: math::argmax(votes).unwrap_or(0),
            refused: not_clothes > REFUSAL,
        }
    }

    fn add_category_votes(&self, logits: &[f32], votes: &mut [f32]) {
        let Some(category) = self.schema.category() else {
            return;
        };
        let segment = self.schema.segment(category);
        let mut probabilities = logits[segment.clone()].to_vec();
        math::softmax(&mut probabilities);
        let roles: Vec<_> = segment.map(|own| self.schema.only_role(own)).collect();

        // A schema may have no categories for some role, such as shoes. The category head would
        // then outvote the screen on every shoe, so it votes only as far as the screen believes
        // that the photo is of a role that has categories.
        let mut relevance = 0.0;
        for (role, vote) in votes.iter().enumerate() {
            if roles.contains(&Some(role)) {
                relevance += vote;
            }
        }
        for (role, probability) in roles.into_iter().zip(probabilities) {
            if let Some(role) = role {
                votes[role] += CATEGORY_VOTES * relevance * probability;
            }
        }
    }
}

/// The dot product of each row of a matrix with `input`.
pub fn dot_rows(rows: &[f32], input: &[f32]) -> Vec<f32> {
    let rows = rows.chunks(input.len());
    rows.map(|row| math::dot(row, input)).collect()
}
