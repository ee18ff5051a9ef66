//! A model on disk.

use std::borrow::Cow;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::calibration::OutfitCalibration;
use super::counts::Counts;
use super::towers::{Inputs, Recipe, Towers};
use super::usual::Usual;
use super::{Learned, RolePair};
use crate::error::Result;
use crate::schema::Schema;
use crate::store::{self, Array, Saved};

pub const KIND: &str = "model";

#[derive(Serialize, Deserialize)]
struct Document<'a> {
    schema: Schema,
    recipe: Recipe,
    width: usize,
    /// Of each kind, for each pair of roles.
    prototypes: usize,
    pairs: Cow<'a, [RolePair]>,
    outfit: OutfitCalibration,
    counts: Cow<'a, Counts>,
}

pub fn write(learned: &Learned, path: &Path) -> Result<()> {
    let Learned {
        schema,
        towers,
        usual,
        pairs,
        outfit,
        counts,
    } = learned;
    let document = Document {
        schema: schema.clone(),
        recipe: towers.inputs.recipe,
        width: towers.width,
        prototypes: learned.prototype_count(),
        pairs: pairs.into(),
        outfit: *outfit,
        counts: Cow::Borrowed(counts),
    };
    let arrays = [
        Array::new("towers", [&towers.weights[..]]),
        Array::new("means", [&towers.inputs.means[..]]),
        Array::new("usual", [&usual.0[..]]),
        Array::new(
            "prototypes",
            pairs
                .iter()
                .flat_map(|pair| &pair.prototypes)
                .map(Vec::as_slice),
        ),
    ];
    store::save(path, KIND, &document, &arrays)
}

pub fn read(saved: &Saved) -> Result<Learned> {
    let Document {
        schema,
        recipe,
        width,
        prototypes,
        pairs,
        outfit,
        counts,
    } = saved.document()?;
    let (roles, dimensions, mut pairs) = (
        schema.roles().len(),
        schema.dimensions(),
        pairs.into_owned(),
    );
    let sound = |pair: &RolePair| {
        pair.roles[0] <= pair.roles[1] && pair.roles[1] < roles && pair.calibration.slope > 0.0
    };
    if width == 0 || prototypes == 0 || pairs.is_empty() || !pairs.iter().all(sound) {
        return Err(saved.damaged("its sizes or roles are out of range"));
    }
    let all = saved.weights("prototypes", &[pairs.len(), 2, prototypes, 2 * dimensions])?;
    for (own, values) in pairs
        .iter_mut()
        .flat_map(|pair| &mut pair.prototypes)
        .zip(all.chunks(prototypes * 2 * dimensions))
    {
        *own = values.to_vec();
    }
    let inputs = Inputs {
        recipe,
        means: saved.weights("means", &[roles, dimensions])?,
    };
    let towers = Towers {
        inputs,
        width,
        weights: saved.weights("towers", &[roles, dimensions + 1, width])?,
    };
    let usual = Usual(saved.weights("usual", &Usual::shape(&schema))?);
    Ok(Learned {
        schema,
        towers,
        usual,
        pairs,
        outfit,
        counts: counts.into_owned(),
    })
}
