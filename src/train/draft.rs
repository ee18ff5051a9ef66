//! A model while it is put together, with each block of its towers still apart.

use burn::tensor::Device;

use super::{RolePairs, TrainOptions};
use crate::dataset::Dataset;
use crate::model::CompatibilityModel;
use crate::model::aspects::Aspects;
use crate::model::calibration::{Calibration, OutfitCalibration};
use crate::model::counts::Counts;
use crate::model::frequencies::ElementFrequencies;
use crate::model::inputs::Inputs;
use crate::model::learned::{Learned, RolePair, cautious_clash_log_odds};
use crate::model::spread::Spread;
use crate::model::towers::Towers;

/// Everything that is learned from ratings.
#[derive(Clone)]
pub struct FittedAspects {
    pub towers: Towers,
    pub aspects: Aspects,
}

#[derive(Clone)]
struct Block {
    towers: Towers,
    /// Only a model with aspects has this.
    spread: Option<Spread>,
}

#[derive(Clone)]
pub struct Draft<'a> {
    data: &'a Dataset<'a>,
    /// Whether the finished model will have aspects.
    is_rated: bool,
    pub inputs: Inputs,
    blocks: Vec<Block>,
    pub aspects: Option<FittedAspects>,
    pub pairs: Vec<RolePair>,
    pub outfit: OutfitCalibration,
    pub frequencies: ElementFrequencies,
    pub counts: Counts,
}

impl<'a> Draft<'a> {
    /// The model to start from, or else one that has learned nothing.
    pub fn new(data: &'a Dataset<'a>, options: &TrainOptions) -> Self {
        let has_ratings = options.ratings.is_some();
        if let Some(start) = &options.start {
            return Self::from_model(data, start.learned(), has_ratings);
        }
        let garments = data.items.iter().map(|item| &*item.garment);
        Self {
            data,
            is_rated: has_ratings,
            inputs: Inputs::measure(options.recipe, data.schema, garments),
            blocks: Vec::new(),
            aspects: None,
            pairs: Vec::new(),
            outfit: OutfitCalibration::default(),
            frequencies: ElementFrequencies::empty(data.schema),
            counts: Counts::default(),
        }
    }

    fn from_model(data: &'a Dataset<'a>, learned: &Learned, has_ratings: bool) -> Self {
        let aspects = learned.aspects.clone().map(|aspects| FittedAspects {
            towers: learned.towers.part(learned.aspects_range()),
            aspects,
        });
        let mut draft = Self {
            data,
            is_rated: has_ratings || aspects.is_some(),
            inputs: learned.inputs.clone(),
            blocks: Vec::new(),
            aspects,
            pairs: learned.pairs.clone(),
            outfit: learned.outfit,
            frequencies: learned.frequencies.clone(),
            counts: learned.counts.clone(),
        };
        for number in 0..learned.block_count() {
            let towers = learned.towers.part(learned.styling_range(number));
            let spread = learned
                .spreads
                .get(number)
                .cloned()
                .or_else(|| draft.spread(&towers));
            draft.blocks.push(Block { towers, spread });
        }
        draft
    }

    fn spread(&self, towers: &Towers) -> Option<Spread> {
        if !self.is_rated {
            return None;
        }
        let mut latents = vec![Vec::new(); self.data.schema.roles().len()];
        for item in &self.data.items {
            latents[item.garment.role].push(towers.latent(&self.inputs, &item.garment));
        }
        Some(Spread::measure(towers.width, &latents))
    }

    /// The block that fine-tuning starts from: the one that scores these roles, or else the newest.
    pub fn block_to_tune(&self, roles: [usize; 2]) -> Option<Towers> {
        let block = match self.pairs.iter().find(|pair| pair.roles == roles) {
            Some(pair) => &self.blocks[pair.block],
            None => self.blocks.last()?,
        };
        Some(block.towers.clone())
    }

    /// Adds a styling block that nothing uses yet, and returns its number.
    pub fn add_block(&mut self, towers: Towers) -> usize {
        let spread = self.spread(&towers);
        self.blocks.push(Block { towers, spread });
        self.blocks.len() - 1
    }

    pub fn replace_block(&mut self, number: usize, towers: Towers) {
        let spread = self.spread(&towers);
        self.blocks[number] = Block { towers, spread };
    }

    /// A copy in which these pairs of roles are scored by a block.
    pub fn with_block(&self, block: usize, role_pairs: &RolePairs) -> Self {
        let mut draft = self.clone();
        for &roles in role_pairs {
            match draft.pairs.iter_mut().find(|pair| pair.roles == roles) {
                Some(pair) => pair.block = block,
                None => draft.pairs.push(RolePair {
                    roles,
                    block,
                    calibration: Calibration::IDENTITY,
                    clash_log_odds: cautious_clash_log_odds(),
                    prototypes: Default::default(),
                }),
            }
        }
        draft
    }

    /// The model as it stands. Blocks that no pair of roles uses are left out.
    pub fn model(&self, device: &Device) -> CompatibilityModel {
        let mut pairs = self.pairs.clone();
        let mut parts = Vec::new();
        let mut spreads = Vec::new();
        for (number, block) in self.blocks.iter().enumerate() {
            let mut is_used = false;
            for (pair, drafted) in pairs.iter_mut().zip(&self.pairs) {
                if drafted.block == number {
                    pair.block = parts.len();
                    is_used = true;
                }
            }
            if is_used {
                parts.push(block.towers.clone());
                spreads.extend(block.spread.clone());
            }
        }
        let styling_width = parts[0].width;
        if let Some(fitted) = &self.aspects {
            parts.push(fitted.towers.clone());
        }
        let learned = Learned {
            schema: self.data.schema.clone(),
            inputs: self.inputs.clone(),
            towers: Towers::joined(&parts),
            styling_width,
            aspects: self.aspects.as_ref().map(|fitted| fitted.aspects.clone()),
            spreads,
            pairs,
            outfit: self.outfit,
            frequencies: self.frequencies.clone(),
            counts: self.counts.clone(),
        };
        CompatibilityModel::new(learned, device)
    }
}
