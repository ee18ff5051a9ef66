//! The encoder's output.

use half::f16;
use half::slice::HalfFloatSliceExt;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result, require};

/// A photo or phrase as the encoder sees it: a unit vector with no named dimensions.
///
/// Store it to get a representation from newer heads without the photo, through
/// [`AttributeClassifier::describe_embedding`](crate::AttributeClassifier::describe_embedding).
/// It is held in half precision, so a saved one gives exactly what a fresh one does.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "Form", try_from = "Form")]
pub struct Embedding {
    /// The checksum of the tower that made it.
    pub(crate) tower: u32,
    pub(crate) values: Box<[f16]>,
}

impl Embedding {
    pub(crate) fn new(tower: u32, mut values: Vec<f32>) -> Result<Self> {
        crate::math::normalise(&mut values);
        Form {
            version: VERSION,
            tower,
            values,
        }
        .try_into()
    }

    /// Its values.
    pub fn to_vec(&self) -> Vec<f32> {
        self.values.to_f32_vec()
    }

    /// The cosine of the angle to another embedding.
    pub fn cosine(&self, other: &Self) -> f32 {
        let [mut a, mut b] = [self.to_vec(), other.to_vec()];
        crate::math::normalise(&mut a);
        crate::math::normalise(&mut b);
        crate::math::dot(&a, &b)
    }
}

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Form {
    version: u32,
    tower: u32,
    values: Vec<f32>,
}

impl From<Embedding> for Form {
    fn from(embedding: Embedding) -> Self {
        Self {
            version: VERSION,
            tower: embedding.tower,
            values: embedding.to_vec(),
        }
    }
}

impl TryFrom<Form> for Embedding {
    type Error = Error;

    fn try_from(
        Form {
            version,
            tower,
            values,
        }: Form,
    ) -> Result<Self> {
        require(
            version == VERSION,
            "embedding",
            "its version is not one that this release reads; upgrade sartor",
        )?;
        require(
            (crate::math::dot(&values, &values) - 1.0).abs() < 0.01,
            "embedding",
            "not a finite unit vector",
        )?;
        Ok(Self {
            tower,
            values: values.into_iter().map(f16::from_f32).collect(),
        })
    }
}
