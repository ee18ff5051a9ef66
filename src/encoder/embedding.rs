//! The encoder's output.

use half::f16;
use half::slice::HalfFloatSliceExt;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result, require};
use crate::math;
use crate::photo::Cutout;

/// A photo or phrase as the encoder sees it: a unit vector with no named dimensions.
///
/// Store it to get a representation from newer heads without the photo, through
/// [`AttributeClassifier::describe_embedding`](crate::AttributeClassifier::describe_embedding).
/// It is held in half precision, so a saved one gives exactly what a fresh one does.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "Serialised", try_from = "Serialised")]
pub struct Embedding {
    /// The checksum of the tower that made it.
    pub(crate) tower: u32,
    pub(crate) values: Box<[f16]>,
    pub(crate) cutout: Option<Box<Cutout>>,
}

impl Embedding {
    pub(crate) fn new(tower: u32, mut values: Vec<f32>) -> Result<Self> {
        math::normalise(&mut values);
        Self::try_from(Serialised {
            version: VERSION,
            tower,
            values,
            cutout: None,
        })
    }

    /// Its values.
    pub fn to_vec(&self) -> Vec<f32> {
        self.values.to_f32_vec()
    }

    /// Which garment it shows, if it was taken from a photo of a person.
    pub fn cutout(&self) -> Option<&Cutout> {
        self.cutout.as_deref()
    }

    /// The cosine of the angle to another embedding.
    pub fn cosine(&self, other: &Self) -> f32 {
        // Half precision leaves the lengths slightly off one.
        let mut own = self.to_vec();
        let mut other = other.to_vec();
        math::normalise(&mut own);
        math::normalise(&mut other);
        math::dot(&own, &other)
    }
}

const VERSION: u32 = 1;

/// An embedding as serde writes it.
#[derive(Serialize, Deserialize)]
struct Serialised {
    version: u32,
    tower: u32,
    values: Vec<f32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    cutout: Option<Box<Cutout>>,
}

impl From<Embedding> for Serialised {
    fn from(embedding: Embedding) -> Self {
        Self {
            version: VERSION,
            tower: embedding.tower,
            values: embedding.to_vec(),
            cutout: embedding.cutout,
        }
    }
}

impl TryFrom<Serialised> for Embedding {
    type Error = Error;

    fn try_from(serialised: Serialised) -> Result<Self> {
        require(
            serialised.version == VERSION,
            "embedding",
            "its version is not one that this release reads; upgrade sartor",
        )?;
        let squared_length = math::dot(&serialised.values, &serialised.values);
        require(
            (squared_length - 1.0).abs() < 0.01,
            "embedding",
            "not a finite unit vector",
        )?;
        Ok(Self {
            tower: serialised.tower,
            values: serialised.values.into_iter().map(f16::from_f32).collect(),
            cutout: serialised.cutout,
        })
    }
}
