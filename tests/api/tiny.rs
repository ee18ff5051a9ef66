//! A SigLIP of one narrow layer with seeded weights, and photos for it.

use std::collections::BTreeMap;
use std::io::{Cursor, Write};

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

/// The name and shape of each tensor.
pub type Shapes = BTreeMap<String, Vec<usize>>;

fn add_weight_and_bias(shapes: &mut Shapes, name: &str, shape: &[usize]) {
    shapes.insert(format!("{name}.weight"), shape.to_vec());
    shapes.insert(format!("{name}.bias"), vec![shape[0]]);
}

fn add_mlp(shapes: &mut Shapes, name: &str) {
    add_weight_and_bias(shapes, &format!("{name}.mlp.fc1"), &[HIDDEN, WIDTH]);
    add_weight_and_bias(shapes, &format!("{name}.mlp.fc2"), &[WIDTH, HIDDEN]);
}

fn add_tower(shapes: &mut Shapes, tower: &str, tokens: usize) {
    let positions = format!("{tower}.embeddings.position_embedding.weight");
    shapes.insert(positions, vec![tokens, WIDTH]);
    let layer = format!("{tower}.encoder.layers.0");
    for part in ["q", "k", "v", "out"] {
        let name = format!("{layer}.self_attn.{part}_proj");
        add_weight_and_bias(shapes, &name, &[WIDTH, WIDTH]);
    }
    for norm in ["layer_norm1", "layer_norm2"] {
        add_weight_and_bias(shapes, &format!("{layer}.{norm}"), &[WIDTH]);
    }
    add_mlp(shapes, &layer);
}

pub fn shapes() -> Shapes {
    let mut shapes = Shapes::new();
    add_tower(&mut shapes, "vision_model", 16);
    add_tower(&mut shapes, "text_model", 48);
    add_mlp(&mut shapes, "vision_model.head");
    let layers: [(&str, &[usize]); 6] = [
        ("vision_model.embeddings.patch_embedding", &[WIDTH, 3, 8, 8]),
        ("vision_model.post_layernorm", &[WIDTH]),
        ("vision_model.head.layernorm", &[WIDTH]),
        ("vision_model.head.attention.out_proj", &[WIDTH, WIDTH]),
        ("text_model.final_layer_norm", &[WIDTH]),
        ("text_model.head", &[WIDTH, WIDTH]),
    ];
    for (name, shape) in layers {
        add_weight_and_bias(&mut shapes, name, shape);
    }
    let known_tokens = pieces().len();
    let others: [(&str, &[usize]); 4] = [
        ("vision_model.head.probe", &[1, 1, WIDTH]),
        (
            "vision_model.head.attention.in_proj_weight",
            &[3 * WIDTH, WIDTH],
        ),
        ("vision_model.head.attention.in_proj_bias", &[3 * WIDTH]),
        (
            "text_model.embeddings.token_embedding.weight",
            &[known_tokens, WIDTH],
        ),
    ];
    for (name, shape) in others {
        shapes.insert(name.into(), shape.to_vec());
    }
    shapes
}

/// Values that depend only on the tensor's name, of a size that keeps activations near one.
fn seeded_values(name: &str, shape: &[usize]) -> Vec<f32> {
    let mut random = crate::support::random(crc32fast::hash(name.as_bytes()).into());
    let is_gain = name.contains("norm") && name.ends_with("weight");
    let centre = if is_gain { 1.0 } else { 0.0 };
    let inputs: usize = shape[1..].iter().product();
    let spread = if shape.len() == 1 {
        0.1
    } else {
        1.7 / (inputs as f32).sqrt()
    };
    (0..shape[0] * inputs)
        .map(|_| centre + random.random_range(-spread..spread))
        .collect()
}

/// The tokenizer's vocabulary: three special tokens, and then single letters.
fn pieces() -> Vec<String> {
    let mut pieces = vec!["<pad>".into(), "</s>".into(), "<unk>".into()];
    pieces.extend(LETTERS.chars().map(String::from));
    pieces
}

/// A weights folder with these tensors, and a tokenizer that spells.
pub fn folder(shapes: &Shapes) -> Scratch {
    let mut values = BTreeMap::new();
    for (name, shape) in shapes {
        values.insert(name, seeded_values(name, shape));
    }
    let mut tensors = Vec::new();
    for (name, shape) in shapes {
        let bytes = bytemuck::cast_slice(&values[name]);
        let view = TensorView::new(Dtype::F32, shape.clone(), bytes).unwrap();
        tensors.push((name, view));
    }
    let folder = Scratch::new();
    let weights = safetensors::serialize(tensors, None).unwrap();
    folder.write("model.safetensors", weights);

    let vocabulary: Vec<_> = pieces().iter().map(|piece| json!([piece, -1.0])).collect();
    let tokenizer = json!({
        "version": "1.0",
        "added_tokens": [],
        "normalizer": { "type": "Lowercase" },
        "pre_tokenizer": {
            "type": "Metaspace",
            "replacement": "▁",
            "prepend_scheme": "always",
            "split": true,
        },
        "model": { "type": "Unigram", "unk_id": 2, "vocab": vocabulary },
    });
    folder.write("tokenizer.json", tokenizer.to_string());
    folder
}

/// Says that a test left something out.
#[allow(clippy::explicit_write, reason = "the test harness hides `eprintln!`")]
pub fn report_skipped(what: &str) {
    writeln!(std::io::stderr(), "skipped {what}").unwrap();
}

pub fn builder(folder: &Scratch, device: &Device) -> EncoderBuilder {
    Encoder::builder(device).weights_folder(folder.path(""))
}

pub const COLOURS: [(&str, [u8; 3]); 3] = [
    ("red", [200, 30, 30]),
    ("green", [30, 160, 50]),
    ("blue", [30, 50, 200]),
];

/// A schema that refuses no photo, because random weights cannot tell what clothes are.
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
    let mut random = crate::support::random(number as u64);
    let (_, colour) = COLOURS[number % 3];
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
