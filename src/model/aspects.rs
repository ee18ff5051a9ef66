//! The five respects in which garments can clash, and what each is read from.
//!
//! An aspect of a pair is the sum of three things:
//!
//! - a constant for the two roles;
//! - a term for each garment alone, which is how jeans come to go with most things;
//! - the product of a few latent dimensions of each garment. Some of those products are
//!   subtracted. Adding alone could only reward likeness, and two loud prints have to cost.
//!
//! It is trained to be the log-odds that a stylist would find no fault in that respect.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::Scale;
use crate::error::Error;
use crate::schema::{Schema, fold};

/// The sign of each product in an aspect.
pub const PRODUCT_SIGNS: [f32; 6] = [1.0, 1.0, 1.0, 1.0, -1.0, -1.0];
/// An aspect's latent dimensions are those of its products, and then the term for the garment alone.
pub const ASPECT_WIDTH: usize = PRODUCT_SIGNS.len() + 1;
pub const ASPECT_COUNT: usize = Aspect::ALL.len();

/// A respect in which two garments go together or clash.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Aspect {
    /// Whether the colours suit each other.
    Colour,
    /// Whether prints and surfaces compete.
    Pattern,
    /// Whether the garments are for the same kind of occasion.
    Formality,
    /// Whether they are for the same weather.
    Season,
    /// Whether their cuts and lengths work together.
    Shape,
}

impl Aspect {
    /// Every aspect.
    pub const ALL: [Self; 5] = [
        Self::Colour,
        Self::Pattern,
        Self::Formality,
        Self::Season,
        Self::Shape,
    ];

    /// Its name, in lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Colour => "colour",
            Self::Pattern => "pattern",
            Self::Formality => "formality",
            Self::Season => "season",
            Self::Shape => "shape",
        }
    }

    /// The built-in attributes that it is read from.
    pub fn attributes(self) -> &'static [&'static str] {
        match self {
            Self::Colour => &["colour", "shade", "tone"],
            Self::Pattern => &["pattern", "motif", "boldness", "details", "texture", "tone"],
            Self::Formality => &[
                "category",
                "style",
                "aesthetic",
                "purpose",
                "fabric",
                "details",
                "fastening",
                "waist",
                "heel",
                "shoe style",
            ],
            Self::Season => &[
                "category",
                "season",
                "warmth",
                "purpose",
                "fabric",
                "sleeve length",
                "length",
                "toe shape",
                "shoe style",
            ],
            Self::Shape => &[
                "category",
                "fit",
                "length",
                "hem",
                "cut",
                "sleeve shape",
                "neckline",
                "bag size",
            ],
        }
    }

    /// The aspects that are read from an attribute. Nothing is known of an attribute that is not
    /// built in, so every aspect may use it.
    pub(crate) fn reading(attribute: &str) -> Vec<Self> {
        let builtin = Schema::builtin();
        let mut aspects = Self::ALL.to_vec();
        if let Some(known) = builtin.attribute(attribute) {
            aspects.retain(|aspect| aspect.attributes().contains(&known.name.as_str()));
        }
        aspects
    }
}

impl fmt::Display for Aspect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// Reads an aspect's name, in any case, or one of a few other words for it.
impl FromStr for Aspect {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        match fold(name).trim_end_matches('s') {
            "colour" | "color" => Ok(Self::Colour),
            "pattern" | "print" => Ok(Self::Pattern),
            "formality" | "occasion" => Ok(Self::Formality),
            "season" | "weather" => Ok(Self::Season),
            "shape" | "silhouette" | "proportion" => Ok(Self::Shape),
            _ => Err(Error::unknown("reason", name, Self::ALL.map(Self::name))),
        }
    }
}

/// What a model learned from ratings, apart from its towers.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Aspects {
    /// Each aspect's constant, for each pair of roles in the order of [`constants_row`].
    pub constants: Vec<[f32; ASPECT_COUNT]>,
    /// Turns s_ij into a probability and a verdict. It is the same for all roles.
    pub scale: Scale,
}

/// Where the constants of two roles are in [`Aspects::constants`].
pub fn constants_row(schema: &Schema, first_role: usize, second_role: usize) -> usize {
    first_role.min(second_role) * schema.roles().len() + first_role.max(second_role)
}

#[test]
fn every_built_in_attribute_is_read_by_an_aspect() {
    let schema = Schema::builtin();
    for attribute in schema.attributes() {
        let name = &attribute.name;
        assert!(!Aspect::reading(name).is_empty(), "nothing reads {name}");
    }
    for aspect in Aspect::ALL {
        for name in aspect.attributes() {
            assert!(schema.attribute(name).is_some(), "there is no {name}");
        }
    }
}
