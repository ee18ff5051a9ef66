//! Rated garments as they would look in other settings.
//!
//! All the rated photos are a shop's, on a plain backdrop. A phone photo of the same garment on a
//! bed has a different embedding, and a model that has seen none takes the difference for a fault
//! of the garment. The difference is much the same for every garment, though. So it is measured on
//! unlabelled photos, and added to the embeddings of rated ones.

use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use sartor::{AttributeClassifier, Catalog, Embedding, Item, Labels, Rating, Ratings};
use serde_json::json;

use crate::common::Result;
use crate::data::Data;

/// A photo is compared with the mean of this many of the shop's photos that are most like it.
const NEIGHBOURS: usize = 5;
/// How much of one photo's own difference goes with the mean difference. The rest of it is the
/// garment's doing, and not the setting's.
const OWN_SHARE: f32 = 0.5;

pub struct Setting {
    /// Photos in this setting. Only every other one is used, which leaves the rest to check with.
    table: &'static str,
    /// The share of the ratings that get a copy in this setting.
    share: f64,
}

pub const SETTINGS: [Setting; 2] = [
    Setting {
        table: "home/items.csv",
        share: 0.45,
    },
    Setting {
        table: "worn/items.csv",
        share: 0.25,
    },
];

fn add_scaled(sum: &mut [f32], factor: f32, values: &[f32]) {
    for (sum, value) in sum.iter_mut().zip(values) {
        *sum += factor * value;
    }
}

/// What a photo's embedding has that the shop's most similar photos lack.
fn difference(photo: &Embedding, shop: &Catalog) -> Vec<f32> {
    let mut nearest = Vec::new();
    for other in shop.iter().filter_map(Item::embedding) {
        nearest.push((photo.cosine(other), other));
    }
    nearest.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut difference = photo.to_vec();
    for (_, other) in nearest.iter().take(NEIGHBOURS) {
        add_scaled(&mut difference, -1.0 / NEIGHBOURS as f32, &other.to_vec());
    }
    difference
}

fn shifted(embedding: &Embedding, shift: &[f32]) -> Result<Embedding> {
    let mut values = embedding.to_vec();
    add_scaled(&mut values, 1.0, shift);
    let length = values.iter().map(|value| value * value).sum::<f32>().sqrt();
    let mut form = json!(embedding);
    form["values"] = values.iter().map(|value| value / length).collect();
    Ok(serde_json::from_value(form)?)
}

impl Setting {
    /// One shift for each photo of this setting.
    fn shifts(
        &self,
        data: &Data,
        classifier: &AttributeClassifier,
        shop: &Catalog,
    ) -> Result<Vec<Vec<f32>>> {
        let photos = data.described(self.table, classifier)?;
        let mut differences = Vec::new();
        for photo in photos.iter().step_by(2).filter_map(Item::embedding) {
            differences.push(difference(photo, shop));
        }
        let mut shifts = Vec::new();
        for own in &differences {
            let mut shift = vec![0.0; own.len()];
            add_scaled(&mut shift, OWN_SHARE, own);
            for other in &differences {
                add_scaled(
                    &mut shift,
                    (1.0 - OWN_SHARE) / differences.len() as f32,
                    other,
                );
            }
            shifts.push(shift);
        }
        Ok(shifts)
    }

    /// Copies of some ratings, whose garments are in this setting. Those are added to `catalog`.
    pub fn restaged(
        &self,
        data: &Data,
        classifier: &AttributeClassifier,
        shop: &Catalog,
        ratings: &Ratings,
        catalog: &mut Catalog,
    ) -> Result<Vec<Rating>> {
        let shifts = self.shifts(data, classifier, shop)?;
        let mut random = ChaCha8Rng::seed_from_u64(shifts.len() as u64);
        let mut copies = Vec::new();
        for rating in ratings.iter() {
            if !random.random_bool(self.share) {
                continue;
            }
            let mut copy = rating.clone();
            for id in [&mut copy.first, &mut copy.second] {
                let role = Labels::new().role(shop.representation(id)?.role());
                let embedding = shop
                    .get(id)
                    .and_then(Item::embedding)
                    .ok_or("a rated item has no photo")?;
                let shift = shifts
                    .choose(&mut random)
                    .ok_or("a setting has no photos")?;
                let garment = classifier.describe_embedding(&shifted(embedding, shift)?, &role)?;
                *id = format!("copy {}", catalog.len());
                catalog.insert(Item::new(&*id).with_representation(garment))?;
            }
            copies.push(copy);
        }
        Ok(copies)
    }
}
