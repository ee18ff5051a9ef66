//! Scores, verdicts, explanations and prototypes.

pub(crate) mod aspects;
pub(crate) mod calibration;
mod change;
pub(crate) mod counts;
mod explain;
pub(crate) mod frequencies;
pub(crate) mod inputs;
pub(crate) mod learned;
mod look;
mod matrix;
mod outfit;
mod probe;
pub(crate) mod prototype;
mod remedies;
mod saved;
pub(crate) mod scorer;
pub(crate) mod spread;
pub(crate) mod towers;
mod verdict;
mod wording;

use std::path::Path;
use std::sync::Arc;

use burn::tensor::Device;

use crate::error::{Error, Result};
use crate::math;
use crate::representation::SemanticRepresentation;
use crate::schema::Schema;
use crate::store::Saved;
pub use aspects::Aspect;
pub(crate) use change::Change;
pub use change::{Discordant, DiscordantRule};
pub use explain::{Contribution, Cue, Explanation};
pub use inputs::Recipe;
use learned::Learned;
pub(crate) use look::{Appearance, has_strong_colour};
pub(crate) use outfit::Outfit;
pub use outfit::{OutfitExplanation, OutfitScore};
pub(crate) use probe::{Linear, Probe};
pub use prototype::{NearestPrototype, Prototype};
pub(crate) use remedies::is_womenswear;
use scorer::Scorer;
pub(crate) use verdict::Scale;
pub use verdict::{Score, Verdict};
pub use wording::Remark;

/// Says whether garments go together, and why. Clones share their weights.
///
/// ```
/// use sartor::{CompatibilityModel, Labels, SemanticRepresentation, Verdict};
///
/// let model = CompatibilityModel::pretrained(&sartor::cpu())?;
/// let white_shirt = Labels::new().category("shirt").with("colour", "white");
/// let blue_jeans = Labels::new().category("jeans").with("colour", "blue");
/// let shirt = SemanticRepresentation::from_labels(model.schema(), &white_shirt)?;
/// let jeans = SemanticRepresentation::from_labels(model.schema(), &blue_jeans)?;
/// assert_eq!(model.score(&shirt, &jeans)?.verdict, Verdict::Good);
/// println!("{}", model.explain(&shirt, &jeans)?);
/// # Ok::<(), sartor::Error>(())
/// ```
#[derive(Clone)]
pub struct CompatibilityModel {
    learned: Arc<Learned>,
    /// One for each pair of roles that the model knows, in the order of `learned.pairs`.
    scorers: Arc<[Scorer]>,
    device: Device,
}

impl CompatibilityModel {
    /// The built-in model, for the built-in classifier's representations. Nothing is downloaded.
    pub fn pretrained(device: &Device) -> Result<Self> {
        let file = Saved::embedded(include_bytes!("../../assets/model.sartor"), saved::KIND)?;
        Ok(Self::new(saved::read(&file)?, device))
    }

    /// A model from [`save`](Self::save), whichever device it was trained on.
    pub fn load(path: impl AsRef<Path>, device: &Device) -> Result<Self> {
        let file = Saved::open(path.as_ref(), saved::KIND)?;
        Ok(Self::new(saved::read(&file)?, device))
    }

    /// Saves it. The file is replaced atomically.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        saved::write(&self.learned, path.as_ref())
    }

    pub(crate) fn new(learned: Learned, device: &Device) -> Self {
        let mut scorers = Vec::new();
        for pair in &learned.pairs {
            scorers.push(Scorer::new(&learned, pair));
        }
        Self {
            learned: Arc::new(learned),
            scorers: scorers.into(),
            device: device.clone().without_autodiff(),
        }
    }

    /// Everything that training produced, for fine-tuning to start from.
    pub(crate) fn learned(&self) -> &Learned {
        &self.learned
    }

    /// The counts that the baseline of an evaluation is made from.
    pub(crate) fn counts(&self) -> &counts::Counts {
        &self.learned.counts
    }

    /// What it expects representations to be written in.
    pub fn schema(&self) -> &Schema {
        &self.learned.schema
    }

    /// How it was trained.
    pub fn recipe(&self) -> Recipe {
        self.learned.inputs.recipe
    }

    /// Whether it was trained on ratings, as the built-in model was. Only then are its scores made
    /// of [`Aspect`]s, and its clashes given a reason.
    pub fn has_aspects(&self) -> bool {
        self.learned.aspects.is_some()
    }

    /// The pairs of roles that it can score.
    pub fn role_pairs(&self) -> impl Iterator<Item = [&str; 2]> {
        let roles = self.schema().roles();
        let pairs = self.learned.pairs.iter();
        pairs.map(|pair| pair.roles.map(|role| roles[role].name.as_str()))
    }

    /// Identifies its latent space. Keep it beside exported vectors, because the vectors of two
    /// fingerprints cannot be compared.
    pub fn fingerprint(&self) -> String {
        let weights: &[u8] = bytemuck::cast_slice(&self.learned.towers.weights);
        let means: &[u8] = bytemuck::cast_slice(&self.learned.inputs.means);
        format!("{:016x}", math::fingerprint([weights, means]))
    }

    /// Whether two garments go together. Their order does not matter.
    ///
    /// # Errors
    /// [`Error::Roles`] if they are not worn together or the model never saw such a pair, and
    /// [`Error::Mismatch`] for a representation that the model was not made for.
    pub fn score(
        &self,
        first: &SemanticRepresentation,
        second: &SemanticRepresentation,
    ) -> Result<Score> {
        let first = first.aligned(self.schema())?;
        let second = second.aligned(self.schema())?;
        let scorer = self.scorer(first.role, second.role)?;
        Ok(scorer.score(&self.encode_query(&first), &self.encode_query(&second)))
    }

    /// A garment's latent vector, which is what a vector database holds for an item. The vector to
    /// search those with is another one: see [`QueryVectors`](crate::QueryVectors).
    pub fn latent(&self, garment: &SemanticRepresentation) -> Result<Vec<f32>> {
        let garment = garment.aligned(self.schema())?;
        Ok(self.encode(&garment))
    }

    /// The position of two roles in `learned.pairs` and in `scorers`.
    fn pair_position(&self, first_role: usize, second_role: usize) -> Result<usize> {
        if let Some(position) = self.learned.find_pair(first_role, second_role) {
            return Ok(position);
        }
        let reason = if self.schema().worn_together(first_role, second_role) {
            "the model was not trained on that pair of roles"
        } else {
            "they are not worn together; if a photo was misread, give its role"
        };
        let roles = self.schema().roles();
        Err(Error::Roles {
            first: roles[first_role].name.clone(),
            second: roles[second_role].name.clone(),
            reason,
        })
    }

    fn scorer(&self, first_role: usize, second_role: usize) -> Result<&Scorer> {
        Ok(&self.scorers[self.pair_position(first_role, second_role)?])
    }
}

impl std::fmt::Debug for CompatibilityModel {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("CompatibilityModel")
            .field("recipe", &self.recipe())
            .field("has_aspects", &self.has_aspects())
            .field("device", &self.device)
            .finish_non_exhaustive()
    }
}
