//! A SigLIP of one narrow layer with seeded weights, and photos for it.

use std::collections::BTreeMap;
use std::io::Cursor;

use image::{DynamicImage, ImageFormat, Rgb, RgbImage};
use rand::RngExt;
use safetensors::tensor::{Dtype, TensorView};
use sartor::schema::Attribute;
use sartor::{AttributeClassifier, Device, Encoder, EncoderBuilder, Schema};
use serde_json::json;

use crate::Scratch;

const WIDTH: usize = 64;
const HIDDEN: usize = 256;
const LETTERS: &str = "▁abcdefghijklmnopqrstuvwxyz";

pub type Shapes = BTreeMap<String, Vec<usize>>;

pub fn shapes() -> Shapes {
    let (mut shapes, mut layers) = (Shapes::new(), Vec::new());
    let mlp = |name: &str| {
        [
            (format!("{name}.mlp.fc1"), vec![HIDDEN, WIDTH]),
            (format!("{name}.mlp.fc2"), vec![WIDTH, HIDDEN]),
        ]
    };
    for tower in ["vision_model", "text_model"] {
        let layer = format!("{tower}.encoder.layers.0");
        shapes.insert(
            format!("{tower}.embeddings.position_embedding.weight"),
            vec![if tower == "text_model" { 48 } else { 16 }, WIDTH],
        );
        layers.extend(
            ["q", "k", "v", "out"]
                .map(|part| (format!("{layer}.self_attn.{part}_proj"), vec![WIDTH; 2])),
        );
        layers.extend([1, 2].map(|number| (format!("{layer}.layer_norm{number}"), vec![WIDTH])));
        layers.extend(mlp(&layer));
    }
    layers.extend(mlp("vision_model.head"));
    layers.extend(
        [
            "vision_model.post_layernorm",
            "vision_model.head.layernorm",
            "text_model.final_layer_norm",
        ]
        .map(|name| (name.into(), vec![WIDTH])),
    );
    layers.extend(
        ["vision_model.head.attention.out_proj", "text_model.head"]
            .map(|name| (name.into(), vec![WIDTH; 2])),
    );
    layers.push((
        "vision_model.embeddings.patch_embedding".into(),
        vec![WIDTH, 3, 8, 8],
    ));
    for (name, shape) in layers {
        shapes.insert(format!("{name}.bias"), shape[..1].to_vec());
        shapes.insert(format!("{name}.weight"), shape);
    }
    shapes.insert("vision_model.head.probe".into(), vec![1, 1, WIDTH]);
    shapes.insert(
        "vision_model.head.attention.in_proj_weight".into(),
        vec![3 * WIDTH, WIDTH],
    );
    shapes.insert(
        "vision_model.head.attention.in_proj_bias".into(),
        vec![3 * WIDTH],
    );
    shapes.insert(
        "text_model.embeddings.token_embedding.weight".into(),
        vec![3 + LETTERS.chars().count(), WIDTH],
    );
    shapes
}

/// A weights folder with these tensors, and a tokenizer that spells.
pub fn folder(shapes: &Shapes) -> Scratch {
    let values = |(name, shape): (&String, &Vec<usize>)| {
        let mut random = crate::support::random(crc32fast::hash(name.as_bytes()).into());
        let centre = f32::from(name.contains("norm") && name.ends_with("weight"));
        let spread = if shape.len() == 1 {
            0.1
        } else {
            1.7 / (shape[1..].iter().product::<usize>() as f32).sqrt()
        };
        (0..shape.iter().product())
            .map(|_| centre + random.random_range(-spread..spread))
            .collect::<Vec<f32>>()
    };
    let values: Vec<_> = shapes.iter().map(values).collect();
    let view = |shape: &Vec<usize>, values| {
        TensorView::new(
            Dtype::F32,
            shape.clone(),
            bytemuck::cast_slice::<f32, u8>(values),
        )
        .unwrap()
    };
    let folder = Scratch::new();
    let tensors = shapes
        .iter()
        .zip(&values)
        .map(|((name, shape), values)| (name, view(shape, values)));
    folder.write(
        "model.safetensors",
        safetensors::serialize(tensors, None).unwrap(),
    );
    let pieces = ["<pad>", "</s>", "<unk>"]
        .map(String::from)
        .into_iter()
        .chain(LETTERS.chars().map(String::from));
    let tokenizer = json!({
        "version": "1.0", "added_tokens": [], "normalizer": { "type": "Lowercase" },
        "pre_tokenizer": { "type": "Metaspace", "replacement": "▁", "prepend_scheme": "always", "split": true },
        "model": { "type": "Unigram", "unk_id": 2, "vocab": Vec::from_iter(pieces.map(|piece| (piece, -1.0))) },
    });
    folder.write("tokenizer.json", tokenizer.to_string());
    folder
}

pub fn builder(folder: &Scratch, device: &Device) -> EncoderBuilder {
    Encoder::builder(device).weights_folder(folder.path(""))
}

pub const COLOURS: [(&str, [u8; 3]); 3] = [
    ("red", [200, 30, 30]),
    ("green", [30, 160, 50]),
    ("blue", [30, 50, 200]),
];

/// Refuses nothing, because random weights cannot tell what clothes are.
pub fn schema() -> Schema {
    let attributes = [
        Attribute::new("colour", COLOURS.map(|(name, _)| name)),
        Attribute::new("pattern", ["plain", "striped"]),
    ];
    serde_json::from_value(json!({ "attributes": attributes, "not_clothes": [] })).unwrap()
}

/// The folder must outlive any use of the text tower.
pub fn classifier(device: &Device) -> (Scratch, AttributeClassifier) {
    let folder = folder(&shapes());
    let classifier =
        AttributeClassifier::from_words(builder(&folder, device).build().unwrap(), &schema())
            .unwrap();
    (folder, classifier)
}

/// A noisy square of the colour that `number` picks.
pub fn photo(number: usize) -> DynamicImage {
    let (mut random, (_, colour)) = (crate::support::random(number as u64), COLOURS[number % 3]);
    RgbImage::from_fn(32, 32, |_, _| {
        Rgb(colour.map(|level| level - 25 + random.random_range(0..50)))
    })
    .into()
}

pub fn encoded(image: &DynamicImage, format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image.write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

pub fn png(number: usize) -> Vec<u8> {
    encoded(&photo(number), ImageFormat::Png)
}
