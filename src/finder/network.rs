//! The small network that reads garments from the encoder's patch tokens.
//!
//! The encoder cuts a photo into 14 by 14 patches, and holds a vector, or token, for each. The
//! network takes each patch's tokens from three depths of the encoder and narrows them. A
//! convolution then lets neighbours compare notes, attention lets distant parts of one garment
//! agree, and a second convolution settles the edges. Last, each patch is divided into 4 by 4
//! cells, and each cell gets a score for each class.

use burn::tensor::Tensor;
use burn::tensor::activation::{relu, softmax};
use burn::tensor::module::conv2d;
use burn::tensor::ops::ConvOptions;

use super::classes::CLASSES;
use crate::encoder::PatchTokens;
use crate::error::Result;

/// The encoder's layers after which tokens are taken. Early ones know edges, and late ones things.
pub const LAYERS: [usize; 3] = [4, 8, 11];
pub const TOKEN_WIDTH: usize = 768;
/// How many numbers the network reads for each patch.
pub const FEATURES: usize = LAYERS.len() * TOKEN_WIDTH;
/// Patches along each side of a photo.
pub const GRID: usize = 14;
pub const PATCHES: usize = GRID * GRID;
/// Cells along each side of a patch.
const DIVISIONS: usize = 4;
/// Cells along each side of a photo.
pub const CELL_GRID: usize = GRID * DIVISIONS;
pub const CELLS: usize = CELL_GRID * CELL_GRID;

const WIDTH: usize = 96;
const KEY_WIDTH: usize = 32;

/// Something for each of the network's matrices: its shape, its values, or its optimiser.
#[derive(Clone)]
pub struct Matrices<T> {
    pub input: T,
    /// What is added for each patch's place in the photo.
    pub positions: T,
    pub first_convolution: T,
    pub query: T,
    pub key: T,
    pub value: T,
    pub second_convolution: T,
    pub output: T,
    pub output_bias: T,
}

/// A matrix's name in a saved file, and its size.
pub struct Layout {
    pub name: &'static str,
    pub shape: [usize; 2],
}

const fn layout(name: &'static str, rows: usize, columns: usize) -> Layout {
    Layout {
        name,
        shape: [rows, columns],
    }
}

pub const LAYOUTS: Matrices<Layout> = Matrices {
    input: layout("input", FEATURES, WIDTH),
    positions: layout("positions", PATCHES, WIDTH),
    first_convolution: layout("first convolution", 9 * WIDTH, WIDTH),
    query: layout("query", WIDTH, KEY_WIDTH),
    key: layout("key", WIDTH, KEY_WIDTH),
    value: layout("value", WIDTH, WIDTH),
    second_convolution: layout("second convolution", 9 * WIDTH, WIDTH),
    output: layout("output", WIDTH, DIVISIONS * DIVISIONS * CLASSES),
    output_bias: layout("output bias", 1, DIVISIONS * DIVISIONS * CLASSES),
};

impl<T> Matrices<T> {
    /// Converts each one.
    pub fn try_map<U>(&self, mut convert: impl FnMut(&T) -> Result<U>) -> Result<Matrices<U>> {
        Ok(Matrices {
            input: convert(&self.input)?,
            positions: convert(&self.positions)?,
            first_convolution: convert(&self.first_convolution)?,
            query: convert(&self.query)?,
            key: convert(&self.key)?,
            value: convert(&self.value)?,
            second_convolution: convert(&self.second_convolution)?,
            output: convert(&self.output)?,
            output_bias: convert(&self.output_bias)?,
        })
    }

    /// Lists them, always in the same order.
    pub fn into_list(self) -> [T; 9] {
        [
            self.input,
            self.positions,
            self.first_convolution,
            self.query,
            self.key,
            self.value,
            self.second_convolution,
            self.output,
            self.output_bias,
        ]
    }

    /// Lends them out to be changed.
    pub fn as_mut(&mut self) -> Matrices<&mut T> {
        Matrices {
            input: &mut self.input,
            positions: &mut self.positions,
            first_convolution: &mut self.first_convolution,
            query: &mut self.query,
            key: &mut self.key,
            value: &mut self.value,
            second_convolution: &mut self.second_convolution,
            output: &mut self.output,
            output_bias: &mut self.output_bias,
        }
    }
}

impl Matrices<Tensor<2>> {
    /// From `[photos * PATCHES, FEATURES]` to logits of `[photos, CLASSES, CELLS]`, where the cells
    /// go row by row. Training and finding both use this.
    pub fn forward(&self, features: Tensor<2>) -> Tensor<3> {
        let photos = features.dims()[0] / PATCHES;
        let narrow = linear(features, &self.input, photos);
        let hidden = narrow + self.positions.clone().unsqueeze();
        let hidden = hidden.clone() + convolve(relu(hidden), &self.first_convolution);
        let hidden = hidden.clone() + self.attend(relu(hidden));
        let hidden = hidden.clone() + convolve(relu(hidden), &self.second_convolution);
        let logits = linear(relu(hidden).flatten(0, 1), &self.output, photos);
        (logits + self.output_bias.clone().unsqueeze())
            .reshape([photos, GRID, GRID, CLASSES, DIVISIONS, DIVISIONS])
            .permute([0, 3, 1, 4, 2, 5])
            .reshape([photos, CLASSES, CELLS])
    }

    fn attend(&self, hidden: Tensor<3>) -> Tensor<3> {
        let photos = hidden.dims()[0];
        let rows: Tensor<2> = hidden.flatten(0, 1);
        let queries = linear(rows.clone(), &self.query, photos) / (KEY_WIDTH as f32).sqrt();
        let keys = linear(rows.clone(), &self.key, photos);
        let values = linear(rows, &self.value, photos);
        softmax(queries.matmul(keys.swap_dims(1, 2)), 2).matmul(values)
    }
}

/// Multiplies each patch's row by a matrix, and gives `[photos, PATCHES, columns]`.
fn linear(rows: Tensor<2>, matrix: &Tensor<2>, photos: usize) -> Tensor<3> {
    let columns = matrix.dims()[1];
    rows.matmul(matrix.clone())
        .reshape([photos, PATCHES, columns])
}

/// A 3 by 3 convolution of `[photos, PATCHES, WIDTH]`.
fn convolve(hidden: Tensor<3>, kernel: &Tensor<2>) -> Tensor<3> {
    let photos = hidden.dims()[0];
    let image = hidden.swap_dims(1, 2).reshape([photos, WIDTH, GRID, GRID]);
    let kernel = kernel.clone().reshape([WIDTH, WIDTH, 3, 3]);
    let same_size = ConvOptions::new([1, 1], [1, 1], [1, 1], 1);
    conv2d(image, kernel, None, same_size)
        .reshape([photos, WIDTH, PATCHES])
        .swap_dims(1, 2)
}

/// Sets each patch's tokens side by side, as `[PATCHES, FEATURES]`. Tokens grow with depth, and a
/// few are far longer than the rest, so each is scaled to a root mean square of 1.
pub fn features(tokens: &PatchTokens) -> Vec<f32> {
    let mut features = Vec::with_capacity(PATCHES * FEATURES);
    for patch in 0..PATCHES {
        for layer in &tokens.layers {
            let token = &layer[patch * TOKEN_WIDTH..][..TOKEN_WIDTH];
            let mean_square = crate::math::dot(token, token) / TOKEN_WIDTH as f32;
            let factor = (mean_square + 1e-6).sqrt().recip();
            features.extend(token.iter().map(|value| value * factor));
        }
    }
    features
}

/// Whether tokens are of the size that the network reads.
pub fn can_read(tokens: &PatchTokens) -> bool {
    tokens.side == GRID && tokens.width == TOKEN_WIDTH
}
