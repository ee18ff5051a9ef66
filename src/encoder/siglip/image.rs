//! The image tower.

use image::RgbImage;

use super::loader::{LayerPrecision, Loader};
use super::transformer::{Buffers, Mlp, Model, Transformer};
use crate::encoder::ops::{Activation, Ops, Precision, Shape};
use crate::encoder::patches::{Encoded, PatchTokens, TokenRequest};
use crate::error::{Error, Result};
use crate::store::TensorFile;

const CHANNELS: usize = 3;

/// An image tower, with its operations hidden.
pub trait ImageModel: Model {
    /// The width and height in pixels of the images that it takes.
    fn input_side(&self) -> usize;
    fn encode(&self, images: &[RgbImage], request: Option<&TokenRequest>) -> Result<Vec<Encoded>>;
}

pub struct ImageTower<O: Ops> {
    patch_side: usize,
    patch_embedding: O::Linear,
    body: Transformer<O>,
    pooling: Pooling<O>,
}

/// Makes one vector of all the patches: a learned token, the probe, attends to them.
struct Pooling<O: Ops> {
    probe: Vec<f32>,
    query: O::Linear,
    key_value: O::Linear,
    out: O::Linear,
    mlp: Mlp<O>,
}

impl<O: Ops> Pooling<O> {
    fn load(loader: &Loader<O>) -> Result<Self> {
        let width = loader.width;
        let fine = Precision::Fine;
        // One tensor holds the weights of the query, and then those of the keys and values.
        let mut weight = loader.read("head.attention.in_proj_weight", &[3 * width, width])?;
        let mut bias = loader.read("head.attention.in_proj_bias", &[3 * width])?;
        let key_value_weight = weight.split_off(width * width);
        let key_value_bias = bias.split_off(width);
        let ops = &loader.ops;
        Ok(Self {
            probe: loader.read("head.probe", &[1, 1, width])?,
            query: ops.new_linear(weight, bias, fine),
            key_value: ops.new_linear(key_value_weight, key_value_bias, fine),
            out: loader.linear("head.attention.out_proj", &[width, width], fine)?,
            mlp: loader.mlp("head", "layernorm", LayerPrecision::all(fine))?,
        })
    }

    /// Takes the patches from `buffers.narrow`, and leaves one token an image in the stream.
    fn forward(&self, body: &Transformer<O>, images: usize, buffers: &mut Buffers<O>) {
        let ops = &body.ops;
        let shape = Shape {
            sequences: images,
            tokens: 1,
            width: body.width,
        };
        let Buffers {
            narrow,
            qkv: keys_and_values,
            hidden: queries,
            ..
        } = buffers;
        let identity = Activation::Identity;
        ops.project(narrow, &self.key_value, identity, keys_and_values);
        ops.set_operand(&self.probe.repeat(images), shape, narrow);
        ops.project(narrow, &self.query, identity, queries);
        ops.attend(queries, keys_and_values, body.width, narrow);
        body.restart(&self.out, shape, buffers);
        self.mlp.forward(ops, buffers);
    }
}

fn precision_of_layer(index: usize) -> LayerPrecision {
    let mut precision = LayerPrecision::all(Precision::Coarse);
    // The first MLP's output alone would cause a sixth of all the rounding error.
    if index == 0 {
        precision.mlp_down = Precision::Fine;
    }
    precision
}

impl<O: Ops> ImageTower<O> {
    pub fn load(file: &TensorFile, ops: O) -> Result<Self> {
        let loader = Loader::new(file, ops, "vision_model")?;
        let tokens = loader.tokens;
        if tokens.isqrt().pow(2) != tokens {
            let reason = format!("its {tokens} image positions do not make a square");
            return Err(Error::file(file.path(), reason));
        }
        let name = "embeddings.patch_embedding";
        let [_, _, patch_side, _] = loader.shape(&format!("{name}.weight"))?;
        loader.check_size(name, patch_side.saturating_mul(patch_side))?;
        let patch_shape = [loader.width, CHANNELS, patch_side, patch_side];
        let patch_embedding = loader.linear(name, &patch_shape, Precision::Fine)?;
        let pooling = Pooling::load(&loader)?;
        Ok(Self {
            patch_side,
            patch_embedding,
            body: loader.finish("post_layernorm", precision_of_layer)?,
            pooling,
        })
    }

    /// Rearranges the pixels as `[image, patch, channel, y, x]`.
    fn patches(&self, images: &[RgbImage]) -> Vec<u8> {
        let side = self.input_side();
        let mut levels = Vec::with_capacity(images.len() * side * side * CHANNELS);
        for image in images {
            let (pixels, _) = image.as_chunks::<CHANNELS>();
            for row_of_patches in pixels.chunks(side * self.patch_side) {
                for left in (0..side).step_by(self.patch_side) {
                    for channel in 0..CHANNELS {
                        for row in row_of_patches.chunks(side) {
                            let within_patch = &row[left..][..self.patch_side];
                            levels.extend(within_patch.iter().map(|pixel| pixel[channel]));
                        }
                    }
                }
            }
        }
        levels
    }

    fn encode_batch(
        &self,
        images: &[RgbImage],
        request: Option<&TokenRequest>,
        buffers: &mut Buffers<O>,
    ) -> Result<Vec<Encoded>> {
        let body = &self.body;
        let ops = &body.ops;
        let shape = Shape {
            sequences: images.len(),
            tokens: body.tokens(),
            width: body.width,
        };
        let pixel_shape = Shape {
            width: CHANNELS * self.patch_side * self.patch_side,
            ..shape
        };
        let Buffers { stream, narrow, .. } = buffers;
        ops.repeat_stream(&body.positions, shape, stream);
        ops.set_pixels(self.patches(images), pixel_shape, narrow);
        ops.accumulate(narrow, &self.patch_embedding, stream);
        let depths = request.map_or(&[][..], |request| request.layers);
        body.forward(depths, buffers);
        self.pooling.forward(body, images.len(), buffers);

        let mut results = Vec::with_capacity(images.len());
        for (image, embedding) in body.embeddings(buffers)?.into_iter().enumerate() {
            let mut tokens = None;
            if request.is_some_and(|request| (request.wanted)(&embedding)) {
                tokens = Some(self.read_tokens(&buffers.snapshots[..depths.len()], image)?);
            }
            results.push(Encoded { embedding, tokens });
        }
        Ok(results)
    }

    fn read_tokens(&self, snapshots: &[O::Stream], image: usize) -> Result<PatchTokens> {
        let mut layers = Vec::with_capacity(snapshots.len());
        for snapshot in snapshots {
            layers.push(self.body.ops.read_sequence(snapshot, image)?);
        }
        Ok(PatchTokens {
            side: self.body.tokens().isqrt(),
            width: self.body.width,
            layers,
        })
    }
}

impl<O: Ops> Model for ImageTower<O> {
    fn checksum(&self) -> u32 {
        self.body.checksum
    }
}

impl<O: Ops> ImageModel for ImageTower<O> {
    fn input_side(&self) -> usize {
        self.body.tokens().isqrt() * self.patch_side
    }

    fn encode(&self, images: &[RgbImage], request: Option<&TokenRequest>) -> Result<Vec<Encoded>> {
        self.body.run(images, |batch, buffers| {
            self.encode_batch(batch, request, buffers)
        })
    }
}
