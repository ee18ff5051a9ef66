//! Scores, probabilities, explanations and prototypes.

pub(crate) mod calibration;
mod change;
pub(crate) mod counts;
mod explain;
mod outfit;
mod probe;
mod prototype;
mod saved;
pub(crate) mod towers;
pub(crate) mod usual;
mod verdict;
mod wording;

use std::borrow::Cow;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use burn::tensor::Device;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::device::{download, upload};
use crate::error::{Error, Result, require};
use crate::math;
use crate::representation::SemanticRepresentation;
use crate::schema::Schema;
use crate::store::Saved;
use calibration::{Calibration, OutfitCalibration};
pub(crate) use change::{Change, Context};
pub use change::{Discordant, DiscordantRule};
use counts::Counts;
pub use explain::{Contribution, Cue, Explanation};
pub(crate) use outfit::pairs;
pub use outfit::{OutfitExplanation, OutfitScore};
pub(crate) use probe::{Linear, Probe};
pub use prototype::{NearestPrototype, Prototype};
pub use towers::Recipe;
use towers::Towers;
pub(crate) use verdict::Scale;
pub use verdict::{Score, Verdict};

/// A matrix of these takes 3 GB while it is made.
const MAX_SCORES: usize = 250_000_000;

/// What a model learned about two roles that are worn together.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct RolePair {
    /// The lower first.
    pub roles: [usize; 2],
    pub calibration: Calibration,
    /// P and then U, each `[prototypes, 2 M]`. Each segment is a distribution or all zeros.
    #[serde(skip)]
    pub prototypes: [Vec<f32>; 2],
}

#[derive(Clone, Debug)]
pub(crate) struct Learned {
    pub schema: Schema,
    pub towers: Towers,
    pub usual: usual::Usual,
    pub pairs: Vec<RolePair>,
    pub outfit: OutfitCalibration,
    pub counts: Counts,
}

impl Learned {
    /// Of each kind, for each pair of roles.
    pub fn prototype_count(&self) -> usize {
        self.pairs[0].prototypes[0].len() / (2 * self.schema.dimensions())
    }
}

/// Scores garments together, and says why. Clones share their weights.
///
/// ```
/// use sartor::{CompatibilityModel, Labels, SemanticRepresentation};
///
/// let model = CompatibilityModel::pretrained(&sartor::cpu())?;
/// let garment = |category, colour| {
///     let labels = Labels::new().category(category).with("colour", colour);
///     SemanticRepresentation::from_labels(model.schema(), &labels)
/// };
/// let (shirt, jeans) = (garment("shirt", "white")?, garment("jeans", "blue")?);
/// assert_eq!(model.score(&shirt, &jeans)?, model.score(&jeans, &shirt)?);
/// println!("{}", model.explain(&shirt, &jeans)?);
/// # Ok::<(), sartor::Error>(())
/// ```
#[derive(Clone)]
pub struct CompatibilityModel {
    pub(crate) learned: Arc<Learned>,
    /// [`Towers::elements`], once a change has been looked for.
    elements: Arc<OnceLock<Vec<f32>>>,
    device: Device,
}

/// Two garments in a model's schema, with what it learned about their roles.
pub(crate) type Checked<'a> = ([Cow<'a, SemanticRepresentation>; 2], &'a RolePair);

impl CompatibilityModel {
    /// The built-in model, for the built-in classifier's representations. Nothing is downloaded.
    pub fn pretrained(device: &Device) -> Result<Self> {
        Ok(Self::new(
            saved::read(&Saved::embedded(
                include_bytes!("../../assets/model.sartor"),
                saved::KIND,
            )?)?,
            device,
        ))
    }

    /// A model from [`save`](Self::save), whichever device it was trained on.
    pub fn load(path: impl AsRef<Path>, device: &Device) -> Result<Self> {
        Ok(Self::new(
            saved::read(&Saved::open(path.as_ref(), saved::KIND)?)?,
            device,
        ))
    }

    /// Saves it. The file is replaced atomically.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        saved::write(&self.learned, path.as_ref())
    }

    pub(crate) fn new(learned: Learned, device: &Device) -> Self {
        Self {
            learned: Arc::new(learned),
            elements: Arc::default(),
            device: device.clone().without_autodiff(),
        }
    }

    /// What it expects representations to be written in.
    pub fn schema(&self) -> &Schema {
        &self.learned.schema
    }

    /// How it was trained.
    pub fn recipe(&self) -> Recipe {
        self.learned.towers.inputs.recipe
    }

    /// The pairs of roles that it can score.
    pub fn role_pairs(&self) -> impl Iterator<Item = [&str; 2]> {
        self.learned.pairs.iter().map(|pair| {
            pair.roles
                .map(|role| self.schema().roles()[role].name.as_str())
        })
    }

    /// Identifies its latent space. Keep it beside exported vectors: those of two fingerprints
    /// cannot be compared.
    pub fn fingerprint(&self) -> String {
        let Towers {
            inputs, weights, ..
        } = &self.learned.towers;
        format!(
            "{:016x}",
            math::fingerprint(
                [weights, &inputs.means].map(|values| bytemuck::cast_slice::<_, u8>(values))
            )
        )
    }

    /// s_ij and its probability. The order of the garments does not matter.
    ///
    /// # Errors
    /// [`Error::Roles`] if they are not worn together or the model never saw such a pair, and
    /// [`Error::Mismatch`] for a representation that the model was not made for.
    pub fn score(
        &self,
        first: &SemanticRepresentation,
        second: &SemanticRepresentation,
    ) -> Result<Score> {
        let ([first, second], pair) = self.check(first, second)?;
        Ok(pair.score(math::dot(&self.encode(&first), &self.encode(&second))))
    }

    /// The score of each of `rows` with each of `columns`, multiplied on the model's device.
    pub fn score_matrix<'a>(
        &self,
        rows: impl IntoIterator<Item = &'a SemanticRepresentation>,
        columns: impl IntoIterator<Item = &'a SemanticRepresentation>,
    ) -> Result<Vec<Vec<Score>>> {
        let (rows, columns) = (Vec::from_iter(rows), Vec::from_iter(columns));
        let small_enough = rows.len().saturating_mul(columns.len()) <= MAX_SCORES;
        require(
            small_enough,
            "rows and columns",
            "past the limit of 250 million scores; use a `Recommender`",
        )?;
        if rows.is_empty() || columns.is_empty() {
            return Ok(vec![Vec::new(); rows.len()]);
        }
        let side = |garments: &[&SemanticRepresentation]| {
            let encode = |garment: &&SemanticRepresentation| {
                garment
                    .aligned(self.schema())
                    .map(|own| (own.role, self.encode(&own)))
            };
            let (roles, latents): (Vec<_>, Vec<_>) =
                garments.par_iter().map(encode).collect::<Result<_>>()?;
            Ok::<_, Error>((
                roles,
                upload(
                    latents.concat(),
                    [garments.len(), self.learned.towers.width],
                    &self.device,
                ),
            ))
        };
        let ((row_roles, left), (column_roles, right)) = (side(&rows)?, side(&columns)?);
        let values = download(left.matmul(right.transpose()))?;
        let row = |(values, role): (&[f32], usize)| {
            let pairs: Vec<_> = (0..self.schema().roles().len())
                .map(|other| self.find_pair(role, other))
                .collect();
            let mut scores = Vec::with_capacity(values.len());
            for (&value, &other) in values.iter().zip(&column_roles) {
                scores.push(
                    pairs[other]
                        .map_or_else(|| self.role_pair(role, other), Ok)?
                        .score(value),
                );
            }
            Ok(scores)
        };
        values
            .par_chunks(columns.len())
            .zip(row_roles)
            .map(row)
            .collect()
    }

    /// A garment's latent vector. s_ij is the inner product of two, so a vector database can rank by it.
    pub fn latent(&self, garment: &SemanticRepresentation) -> Result<Vec<f32>> {
        Ok(self.encode(&*garment.aligned(self.schema())?))
    }

    /// The garment must be in the model's schema.
    pub(crate) fn encode(&self, garment: &SemanticRepresentation) -> Vec<f32> {
        self.learned
            .towers
            .latent(self.schema(), garment.role, &garment.values)
    }

    pub(crate) fn check<'a>(
        &'a self,
        first: &'a SemanticRepresentation,
        second: &'a SemanticRepresentation,
    ) -> Result<Checked<'a>> {
        let garments = [
            first.aligned(self.schema())?,
            second.aligned(self.schema())?,
        ];
        let pair = self.role_pair(garments[0].role, garments[1].role)?;
        Ok((garments, pair))
    }

    pub(crate) fn find_pair(&self, first: usize, second: usize) -> Option<&RolePair> {
        self.learned
            .pairs
            .iter()
            .find(|pair| pair.roles == [first.min(second), first.max(second)])
    }

    pub(crate) fn role_pair(&self, first: usize, second: usize) -> Result<&RolePair> {
        self.find_pair(first, second).ok_or_else(|| {
            let reason = match self.schema().worn_together(first, second) {
                true => "the model was not trained on that pair of roles",
                false => "they are not worn together; if a photo was misread, give its role",
            };
            let [first, second] =
                [first, second].map(|role| self.schema().roles()[role].name.clone());
            Error::Roles {
                first,
                second,
                reason,
            }
        })
    }
}

impl RolePair {
    pub fn scale(&self) -> Scale {
        let Calibration { slope, offset } = self.calibration;
        Scale {
            calibration: self.calibration,
            clash_below: (-1.35 - offset) / slope,
            good_from: -offset / slope,
        }
    }

    pub fn score(&self, value: f32) -> Score {
        self.scale().score(value)
    }
}

impl std::fmt::Debug for CompatibilityModel {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("CompatibilityModel")
            .field("recipe", &self.recipe())
            .field("device", &self.device)
            .finish_non_exhaustive()
    }
}
