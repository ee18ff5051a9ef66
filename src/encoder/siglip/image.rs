//! The image tower.

use std::sync::Mutex;

use image::RgbImage;

use super::loader::Loader;
use super::{Mlp, Tower, Transformer, Work};
use crate::encoder::ops::{Activation, Ops, Precision};
use crate::error::{Error, Result};
use crate::store::TensorFile;

pub struct ImageTower<O: Ops> {
    body: Transformer<O>,
    patch_side: usize,
    patch: O::Linear,
    /// The pooling head: a learned probe attends to the patches.
    probe: Vec<f32>,
    query: O::Linear,
    key_value: O::Linear,
    out: O::Linear,
    mlp: Mlp<O>,
}

impl<O: Ops> ImageTower<O> {
    pub fn load(file: &TensorFile, ops: O) -> Result<Self> {
        use Precision::{Coarse, Fine};
        let (loader, positions) = Loader::new(file, &ops, "vision_model")?;
        let (width, name) = (loader.width, "vision_model.embeddings.patch_embedding");
        let [_, _, patch_side, _] = file.shape(&format!("{name}.weight"))?;
        let patch_shape = [width, 3, patch_side, patch_side];
        loader.size(name, patch_side.saturating_mul(patch_side))?;
        let tokens = positions.len() / width;
        if tokens.isqrt().pow(2) != tokens {
            return Err(Error::file(
                file.path(),
                format!("its {tokens} image positions do not make a square"),
            ));
        }
        let patch = loader.linear(name, &patch_shape, Fine)?;
        // The first MLP's output alone would cause a sixth of all the rounding error.
        let layers = loader.layers("vision_model", |index| {
            [Coarse, Coarse, if index == 0 { Fine } else { Coarse }]
        })?;
        let final_norm = loader.norm("vision_model.post_layernorm")?;

        let probe = loader.read("vision_model.head.probe", &[1, 1, width])?;
        let mut weight = loader.read(
            "vision_model.head.attention.in_proj_weight",
            &[3 * width, width],
        )?;
        let mut bias = loader.read("vision_model.head.attention.in_proj_bias", &[3 * width])?;
        let key_value =
            ops.new_linear(weight.split_off(width * width), bias.split_off(width), Fine);
        let query = ops.new_linear(weight, bias, Fine);
        let out = loader.linear(
            "vision_model.head.attention.out_proj",
            &[width, width],
            Fine,
        )?;
        let mlp = loader.mlp("vision_model.head", "layernorm", [Fine; 2])?;

        let checksum = loader.checksum.into_inner();
        let body = Transformer {
            ops,
            width,
            positions,
            layers,
            final_norm,
            checksum,
            spare: Mutex::default(),
        };
        Ok(Self {
            body,
            patch_side,
            patch,
            probe,
            query,
            key_value,
            out,
            mlp,
        })
    }

    /// `[images, patches, channel, y, x]`, scaled to between -1 and 1.
    fn patches(&self, images: &[RgbImage]) -> Vec<f32> {
        let (side, patch) = (self.input_size(), self.patch_side);
        let mut values = Vec::with_capacity(images.len() * side * side * 3);
        for strip in images
            .iter()
            .flat_map(|image| image.as_chunks::<3>().0.chunks(side * patch))
        {
            for (left, channel) in (0..side)
                .step_by(patch)
                .flat_map(|left| [0, 1, 2].map(|channel| (left, channel)))
            {
                for row in strip.chunks(side) {
                    values.extend(
                        row[left..][..patch]
                            .iter()
                            .map(|pixel| f32::from(pixel[channel]) / 127.5 - 1.0),
                    );
                }
            }
        }
        values
    }

    fn pass(&self, images: &[RgbImage], work: &mut Work<O>) {
        let Transformer {
            ops,
            width,
            positions,
            ..
        } = &self.body;
        let (count, tokens) = (images.len(), self.body.tokens());
        ops.set_stream(
            &positions.repeat(count),
            [count, tokens, *width],
            &mut work.stream,
        );
        ops.set_operand(
            &self.patches(images),
            [count, tokens, 3 * self.patch_side.pow(2)],
            &mut work.narrow,
        );
        ops.accumulate(&mut work.narrow, &self.patch, &mut work.stream);
        self.body.forward(work);

        ops.project(
            &mut work.narrow,
            &self.key_value,
            Activation::Identity,
            &mut work.qkv,
        );
        ops.set_operand(
            &self.probe.repeat(count),
            [count, 1, *width],
            &mut work.narrow,
        );
        ops.project(
            &mut work.narrow,
            &self.query,
            Activation::Identity,
            &mut work.hidden,
        );
        ops.attend(&work.hidden, &work.qkv, *width, &mut work.narrow);
        self.body.restart(&self.out, [count, 1, *width], work);
        self.mlp.forward(ops, work);
    }
}

impl<O: Ops> Tower<RgbImage> for ImageTower<O> {
    fn embed(&self, images: &[RgbImage]) -> Result<Vec<Vec<f32>>> {
        self.body
            .run(images, |images, work| self.pass(images, work))
    }

    fn input_size(&self) -> usize {
        self.body.tokens().isqrt() * self.patch_side
    }

    fn checksum(&self) -> u32 {
        self.body.checksum
    }
}
