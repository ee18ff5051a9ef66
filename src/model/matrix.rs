//! The scores of many garments with many others, multiplied on the model's device.

use rayon::prelude::*;

use super::{CompatibilityModel, Score, Verdict};
use crate::device::{download, upload};
use crate::error::{Result, require};
use crate::representation::SemanticRepresentation;

/// A matrix of this many scores takes 3 GB.
const MAX_SCORES: usize = 250_000_000;
/// The product is made in squares of this side. One takes 16 MB, which fits any GPU's buffers.
const TILE: usize = 2048;

struct Encoded {
    role: usize,
    latent: Vec<f32>,
}

impl CompatibilityModel {
    /// The score of each of `rows` with each of `columns`, multiplied on the model's device.
    pub fn score_matrix<'a>(
        &self,
        rows: impl IntoIterator<Item = &'a SemanticRepresentation>,
        columns: impl IntoIterator<Item = &'a SemanticRepresentation>,
    ) -> Result<Vec<Vec<Score>>> {
        let rows = Vec::from_iter(rows);
        let columns = Vec::from_iter(columns);
        require(
            rows.len().saturating_mul(columns.len()) <= MAX_SCORES,
            "rows and columns",
            "past the limit of 250 million scores; use a `Recommender`",
        )?;
        let rows = self.encode_all(&rows)?;
        let columns = self.encode_all(&columns)?;
        let unfilled = Score {
            value: 0.0,
            probability: 0.0,
            verdict: Verdict::Clash,
        };
        // Most of the time goes on touching new memory, so every thread takes a share of that.
        let mut scores: Vec<Vec<Score>> = rows
            .par_iter()
            .map(|_| vec![unfilled; columns.len()])
            .collect();

        // A row's vector depends on the role of the column, so each role is multiplied by itself.
        for role in 0..self.schema().roles().len() {
            let mut places: Vec<usize> = (0..columns.len()).collect();
            places.retain(|&place| columns[place].role == role);
            for places in places.chunks(TILE) {
                for (rows, scores) in rows.chunks(TILE).zip(scores.chunks_mut(TILE)) {
                    self.fill_tile(rows, &columns, places, scores)?;
                }
            }
        }
        Ok(scores)
    }

    fn encode_all(&self, garments: &[&SemanticRepresentation]) -> Result<Vec<Encoded>> {
        let encoded = garments.par_iter().map(|garment| {
            let garment = garment.aligned(self.schema())?;
            Ok(Encoded {
                role: garment.role,
                latent: self.encode_query(&garment),
            })
        });
        encoded.collect()
    }

    /// Scores `rows` with the columns at `places`, which are all of one role.
    fn fill_tile(
        &self,
        rows: &[Encoded],
        columns: &[Encoded],
        places: &[usize],
        scores: &mut [Vec<Score>],
    ) -> Result<()> {
        // Each row's vector ends with its constant, and each column's with a 1 to multiply that by.
        let width = self.learned.towers.width + 1;
        let mut left = Vec::with_capacity(rows.len() * width);
        let mut scales = Vec::with_capacity(rows.len());
        for row in rows {
            let scorer = self.scorer(row.role, columns[places[0]].role)?;
            let linear = scorer.compatibility.given(&row.latent);
            left.extend(linear.vector);
            left.push(linear.constant);
            scales.push(scorer.scale);
        }
        let mut right = Vec::with_capacity(places.len() * width);
        for &place in places {
            right.extend(&columns[place].latent);
            right.push(1.0);
        }
        let left = upload(left, [rows.len(), width], &self.device);
        let right = upload(right, [places.len(), width], &self.device);
        let values = download(left.matmul(right.transpose()))?;
        scores.par_iter_mut().enumerate().for_each(|(row, scores)| {
            for (&place, &value) in places.iter().zip(&values[row * places.len()..]) {
                scores[place] = scales[row].score(value);
            }
        });
        Ok(())
    }
}
