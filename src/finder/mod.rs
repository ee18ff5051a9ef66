//! Finds the garments that a person is wearing in a photo.

mod blobs;
mod classes;
pub(crate) mod cutout;
mod figure;
mod map;
mod network;
mod training;

use std::path::Path;
use std::sync::Arc;

use burn::tensor::activation::softmax;
use burn::tensor::{Device, Tensor};
use half::f16;
use half::slice::HalfFloatSliceExt;

use serde::{Deserialize, Serialize};

use crate::device::{download, upload};
use crate::encoder::{Embedding, Encoder, PatchTokens, TokenRequest};
use crate::error::Result;
use crate::math;
use crate::photo::{OpenPhoto, Region};
use crate::store::{self, Array, Saved};
pub(crate) use classes::{ROLES, are_alike};
pub(crate) use figure::{Figure, Sighting};
use map::ClassMap;
pub(crate) use network::LAYERS;
use network::{FEATURES, LAYOUTS, Matrices, PATCHES, TOKEN_WIDTH};
pub use training::{FinderOptions, MaskedGarment, MaskedPhoto};

const KIND: &str = "finder";

/// The network runs if the gate gives a person at least this probability. Two of 8,579 training
/// packshots get so much.
const GATE_THRESHOLD: f32 = 0.2;
/// A person who takes less than this share of a photo's area always gets a closer look.
const FAR_SHARE: f32 = 0.12;
/// An outfit gets a closer look too, if it then takes no more passes of the encoder than this.
const OUTFIT_PASSES: usize = 6;
/// How much the first look counts beside the closer one.
const FIRST_LOOK_SHARE: f32 = 0.4;

/// What a photo is searched for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Goal {
    /// One garment, with its position in [`ROLES`] if its role is known.
    Garment(Option<usize>),
    Outfit,
}

/// Finds the role, the box and the mask of each garment that a person wears in a photo.
///
/// It is a small network on the encoder's own patch tokens, so it needs no second model.
#[derive(Clone)]
pub struct GarmentFinder {
    weights: Arc<Weights>,
    pub(crate) correction: Option<Arc<Correction>>,
}

/// How the heads are to read small garments that this finder has cut out, which look unlike
/// packshots.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Correction {
    /// The fingerprint of the category head for packshots that `weights` stands in for.
    pub replaces: String,
    pub categories: usize,
    /// A row for each category.
    #[serde(skip)]
    pub weights: Vec<f32>,
    /// For each of [`ROLES`], the mean embedding of its cut-outs less that of its packshots.
    #[serde(skip)]
    pub offsets: Vec<f32>,
}

struct Weights {
    /// The checksum of the image tower whose tokens it reads.
    tower: u32,
    /// The network's weights, in half precision as they are saved.
    values: Matrices<Vec<f16>>,
    /// The same values on the device.
    network: Matrices<Tensor<2>>,
    /// Tells from a photo's embedding whether it may show a person.
    gate: Vec<f32>,
    device: Device,
}

#[derive(Serialize, Deserialize)]
struct Document {
    tower: u32,
    correction: Option<Correction>,
}

impl GarmentFinder {
    /// The built-in finder. A classifier on the usual encoder has it already.
    pub fn pretrained(device: &Device) -> Result<Self> {
        let bytes = include_bytes!("../../assets/finder.sartor");
        Self::read(&Saved::embedded(bytes, KIND)?, device)
    }

    /// A finder from [`save`](Self::save).
    pub fn load(path: impl AsRef<Path>, device: &Device) -> Result<Self> {
        Self::read(&Saved::open(path.as_ref(), KIND)?, device)
    }

    /// Saves it. The file is replaced atomically.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let Weights {
            tower,
            values,
            gate,
            ..
        } = &*self.weights;
        let matrices = values.clone().into_list();
        let mut arrays = vec![Array::new("gate", [&gate[..]])];
        for (layout, matrix) in LAYOUTS.into_list().iter().zip(&matrices) {
            arrays.push(Array::new(layout.name, [&matrix[..]]));
        }
        if let Some(correction) = &self.correction {
            arrays.push(Array::new("categories", [&correction.weights[..]]));
            arrays.push(Array::new("offsets", [&correction.offsets[..]]));
        }
        let document = Document {
            tower: *tower,
            correction: self.correction.as_deref().cloned(),
        };
        store::save(path.as_ref(), KIND, &document, &arrays)
    }

    fn read(saved: &Saved, device: &Device) -> Result<Self> {
        let document: Document = saved.document()?;
        let values = LAYOUTS.try_map(|layout| saved.array(layout.name, &layout.shape))?;
        let gate = saved.weights("gate", &[TOKEN_WIDTH + 1])?;
        let mut finder = Self::new(document.tower, values, gate, device)?;
        if let Some(mut correction) = document.correction {
            correction.weights =
                saved.weights("categories", &[correction.categories, TOKEN_WIDTH])?;
            correction.offsets = saved.weights("offsets", &[ROLES.len(), TOKEN_WIDTH])?;
            finder.correction = Some(Arc::new(correction));
        }
        Ok(finder)
    }

    fn new(
        tower: u32,
        values: Matrices<Vec<f16>>,
        gate: Vec<f32>,
        device: &Device,
    ) -> Result<Self> {
        let device = device.clone().without_autodiff();
        let mut matrices = values.clone().into_list().into_iter();
        let network = LAYOUTS.try_map(|layout| {
            let matrix = matrices.next().unwrap_or_default().to_f32_vec();
            Ok(upload(matrix, layout.shape, &device))
        })?;
        let weights = Weights {
            tower,
            values,
            network,
            gate,
            device,
        };
        Ok(Self {
            weights: Arc::new(weights),
            correction: None,
        })
    }

    /// The checksum of the image tower whose tokens it reads.
    pub(crate) fn tower(&self) -> u32 {
        self.weights.tower
    }

    /// Whether a photo is worth searching. This costs one dot product, so packshots lose no time.
    pub(crate) fn may_show_person(&self, embedding: &Embedding) -> bool {
        let (weights, constant) = self.weights.gate.split_at(TOKEN_WIDTH);
        embedding.tower == self.weights.tower
            && math::sigmoid(math::dot(weights, &embedding.to_vec()) + constant[0])
                >= GATE_THRESHOLD
    }

    /// The main person in a photo whose frame gave these tokens.
    pub(crate) fn find(
        &self,
        photo: &OpenPhoto,
        tokens: &PatchTokens,
        goal: Goal,
        encoder: &Encoder,
    ) -> Result<Option<Figure>> {
        let expected = match goal {
            Goal::Garment(class) => class,
            Goal::Outfit => None,
        };
        let Some(figure) = Figure::new(self.classify(tokens, photo.frame)?, expected) else {
            return Ok(None);
        };
        let person = figure.region();
        let is_far = (person.area() as f32) < FAR_SHARE * photo.frame.area() as f32;
        // The whole photo, the closer look and each garment take a pass of the encoder each.
        let can_afford = goal == Goal::Outfit && 2 + figure.garments.len() <= OUTFIT_PASSES;
        if !is_far && !can_afford {
            return Ok(Some(figure));
        }
        let around = person.widened(person.width / 4, person.height / 20);
        let Some(mut map) = self.look_closer(photo, around.intersection(photo.frame), encoder)?
        else {
            return Ok(Some(figure));
        };
        if !is_far {
            map.mix_in(&figure.map, FIRST_LOOK_SHARE);
        }
        Ok(Figure::new(map, expected).or(Some(figure)))
    }

    /// Encodes a part of the photo on its own, so that shoes and bags cover more patches. It is
    /// mirrored, which makes its mistakes differ more from those of the first look.
    fn look_closer(
        &self,
        photo: &OpenPhoto,
        part: Region,
        encoder: &Encoder,
    ) -> Result<Option<ClassMap>> {
        let side = encoder.input_side()?;
        let square = image::imageops::flip_horizontal(&photo.view(part, side, side)?);
        let request = TokenRequest {
            layers: &LAYERS,
            wanted: &|_| true,
        };
        match encoder.encode(&[square], Some(&request))?.remove(0).tokens {
            Some(tokens) => Ok(Some(self.classify(&tokens, part)?.mirrored())),
            None => Ok(None),
        }
    }

    fn classify(&self, tokens: &PatchTokens, frame: Region) -> Result<ClassMap> {
        let Weights {
            network, device, ..
        } = &*self.weights;
        let features = upload(network::features(tokens), [PATCHES, FEATURES], device);
        let probabilities = download(softmax(network.forward(features), 1))?;
        Ok(ClassMap::new(&probabilities, frame))
    }
}

impl std::fmt::Debug for GarmentFinder {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("GarmentFinder").finish_non_exhaustive()
    }
}
