//! Runs the encoder over the training views once, and keeps what the finder learns from.

use std::path::PathBuf;

use half::f16;
use half::slice::HalfFloatSliceExt;
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rayon::prelude::*;

use super::masked::MaskedPhoto;
use super::views::{self, VARIATIONS, View};
use crate::encoder::{Encoder, TokenRequest};
use crate::error::{Error, Result};
use crate::finder::network::{self, FEATURES, LAYERS, PATCHES};
use crate::photo::Photo;
use crate::progress::Cancel;

/// One encoded view. It takes 0.9 MB.
pub struct Example {
    /// `[PATCHES, FEATURES]`
    pub features: Vec<f16>,
    pub embedding: Vec<f32>,
    /// The right class for each cell.
    pub classes: Vec<u8>,
    pub shows_person: bool,
}

/// Encodes every variation on each person's photo, and each packshot once.
pub fn encode(
    encoder: &Encoder,
    people: &[MaskedPhoto],
    packshots: &[PathBuf],
    seed: u64,
    cancel: &Cancel,
) -> Result<Vec<Example>> {
    let side = encoder.input_side()?;
    let mut examples = Vec::new();
    for (position, person) in people.iter().enumerate() {
        cancel.check()?;
        let scene = person.load()?;
        let other = people[(position + 1) % people.len()].load()?;
        let views: Vec<View> = VARIATIONS
            .par_iter()
            .map(|&variation| {
                let mut random = random(seed, position * VARIATIONS.len() + variation as usize);
                views::of_person(&scene, &other, variation, side, &mut random)
            })
            .collect::<Result<_>>()?;
        examples.extend(encode_views(encoder, views, true)?);
    }
    for (position, path) in packshots.iter().enumerate() {
        cancel.check()?;
        let packshot = Photo::from(path).thumbnail(2 * side)?;
        let mut floor = None;
        if position % 3 != 0 {
            floor = Some(people[position % people.len()].load()?);
        }
        let mut random = random(!seed, position);
        let view = views::of_packshot(packshot, floor.as_ref(), side, &mut random)?;
        examples.extend(encode_views(encoder, vec![view], false)?);
    }
    Ok(examples)
}

/// Each view has random numbers of its own, so that threads do not change what is drawn.
fn random(seed: u64, view: usize) -> ChaCha8Rng {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    random.set_stream(view as u64);
    random
}

fn encode_views(encoder: &Encoder, views: Vec<View>, shows_person: bool) -> Result<Vec<Example>> {
    let request = TokenRequest {
        layers: &LAYERS,
        wanted: &|_| true,
    };
    let pictures: Vec<_> = views.iter().map(|view| view.pixels.clone()).collect();
    let encodings = encoder.encode(&pictures, Some(&request))?;
    let mut examples = Vec::new();
    for (view, encoded) in views.into_iter().zip(encodings) {
        let tokens = encoded.tokens.filter(network::can_read).ok_or_else(|| {
            Error::Mismatch("the finder needs an encoder of the size of SigLIP base".into())
        })?;
        let mut features = vec![f16::ZERO; PATCHES * FEATURES];
        features.convert_from_f32_slice(&network::features(&tokens));
        examples.push(Example {
            features,
            embedding: encoded.embedding.to_vec(),
            classes: view.classes,
            shows_person,
        });
    }
    Ok(examples)
}
