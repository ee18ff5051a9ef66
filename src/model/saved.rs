//! A model on disk.

use std::borrow::Cow;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::aspects::{ASPECT_COUNT, ASPECT_WIDTH, Aspects};
use super::calibration::OutfitCalibration;
use super::counts::Counts;
use super::frequencies::ElementFrequencies;
use super::inputs::{Inputs, Recipe};
use super::learned::{Learned, RolePair};
use super::spread::Spread;
use super::towers::Towers;
use crate::error::Result;
use crate::schema::Schema;
use crate::store::{self, Array, Saved};

pub const KIND: &str = "model";

/// Format version 1 has no `styling_width` and no `aspects`: all of its width is one styling block.
#[derive(Serialize, Deserialize)]
struct Document<'a> {
    schema: Schema,
    recipe: Recipe,
    /// The width of the towers.
    width: usize,
    styling_width: Option<usize>,
    aspects: Option<Aspects>,
    /// How many there are of each kind, for each pair of roles.
    prototypes: usize,
    pairs: Cow<'a, [RolePair]>,
    outfit: OutfitCalibration,
    counts: Cow<'a, Counts>,
}

pub fn write(learned: &Learned, path: &Path) -> Result<()> {
    let document = Document {
        schema: learned.schema.clone(),
        recipe: learned.inputs.recipe,
        width: learned.towers.width,
        styling_width: Some(learned.styling_width),
        aspects: learned.aspects.clone(),
        prototypes: learned.prototype_count(),
        pairs: Cow::Borrowed(&learned.pairs),
        outfit: learned.outfit,
        counts: Cow::Borrowed(&learned.counts),
    };
    let mut prototypes = Vec::new();
    for pair in &learned.pairs {
        prototypes.push(&pair.prototypes.compatible[..]);
        prototypes.push(&pair.prototypes.incompatible[..]);
    }
    let mut arrays = vec![
        Array::new("towers", [&learned.towers.weights[..]]),
        Array::new("means", [&learned.inputs.means[..]]),
        Array::new("usual", [&learned.frequencies.counts[..]]),
        Array::new("prototypes", prototypes),
    ];
    if learned.aspects.is_some() {
        let spreads = learned.spreads.iter().map(|spread| &spread.moments[..]);
        arrays.push(Array::new("spreads", spreads));
    }
    store::save(path, KIND, &document, &arrays)
}

impl Document<'_> {
    fn styling_width(&self) -> usize {
        self.styling_width.unwrap_or(self.width)
    }

    /// The number of styling blocks, if the document's sizes and roles agree with each other.
    fn checked_blocks(&self) -> Option<usize> {
        let roles = self.schema.roles().len();
        let mut styling = self.width;
        if let Some(aspects) = &self.aspects {
            styling = styling.checked_sub(ASPECT_COUNT * ASPECT_WIDTH)?;
            if aspects.constants.len() != roles * roles || aspects.scale.calibration.slope <= 0.0 {
                return None;
            }
        }
        let blocks = styling.checked_div(self.styling_width())?;
        if blocks * self.styling_width() != styling || self.prototypes == 0 || self.pairs.is_empty()
        {
            return None;
        }
        for pair in self.pairs.iter() {
            let [first, second] = pair.roles;
            if first > second
                || second >= roles
                || pair.block >= blocks
                || pair.calibration.slope <= 0.0
            {
                return None;
            }
        }
        Some(blocks)
    }
}

pub fn read(saved: &Saved) -> Result<Learned> {
    let document: Document = saved.document()?;
    let Some(blocks) = document.checked_blocks() else {
        return Err(saved.damaged("its sizes or roles are out of range"));
    };
    let styling_width = document.styling_width();
    let roles = document.schema.roles().len();
    let dimensions = document.schema.dimensions();
    let towers = Towers {
        width: document.width,
        weights: saved.weights("towers", &[roles, dimensions + 1, document.width])?,
    };

    let mut pairs = document.pairs.into_owned();
    let shape = [pairs.len(), 2, document.prototypes, 2 * dimensions];
    let prototypes = saved.weights("prototypes", &shape)?;
    let matrix_size = document.prototypes * 2 * dimensions;
    for (pair, both) in pairs.iter_mut().zip(prototypes.chunks(2 * matrix_size)) {
        pair.prototypes.compatible = both[..matrix_size].to_vec();
        pair.prototypes.incompatible = both[matrix_size..].to_vec();
    }

    let mut spreads = Vec::new();
    if document.aspects.is_some() {
        let all = saved.weights(
            "spreads",
            &[blocks, roles, 1 + styling_width, styling_width],
        )?;
        for moments in all.chunks(all.len() / blocks) {
            spreads.push(Spread {
                width: styling_width,
                moments: moments.to_vec(),
            });
        }
    }
    Ok(Learned {
        inputs: Inputs {
            recipe: document.recipe,
            means: saved.weights("means", &[roles, dimensions])?,
        },
        frequencies: ElementFrequencies {
            counts: saved.weights("usual", &ElementFrequencies::shape(&document.schema))?,
        },
        schema: document.schema,
        towers,
        styling_width,
        aspects: document.aspects,
        spreads,
        pairs,
        outfit: document.outfit,
        counts: document.counts.into_owned(),
    })
}
