//! The real encoder against PyTorch's output, which `benches/peers.py reference` wrote.

use std::path::PathBuf;

use safetensors::SafeTensors;
use sartor::{Embedding, Encoder, Error, InstructionSet, Kernel, Labels, cpu};

use crate::{CLASSIFIER, at_least, data, mean, support};

/// A sample photo's file name or a phrase, and PyTorch's embedding of it.
struct Reference {
    input: String,
    embedding: Vec<f32>,
}

/// `kind` is `photo` or `phrase`.
fn references(kind: &str) -> Vec<Reference> {
    let bytes = std::fs::read(support::path("tests/fixtures/pytorch.safetensors")).unwrap();
    let mut references = Vec::new();
    for (name, tensor) in SafeTensors::deserialize(&bytes).unwrap().tensors() {
        if let Some(input) = name.strip_prefix(&format!("{kind} ")) {
            references.push(Reference {
                input: input.into(),
                embedding: bytemuck::pod_collect_to_vec(tensor.data()),
            });
        }
    }
    references.sort_by_key(|reference| reference.input.clone());
    references
}

/// Holds the first `count` sample photos and phrases to PyTorch's embeddings.
fn check_against_pytorch(encoder: &Encoder, count: usize, least: f64) {
    for kind in ["photo", "phrase"] {
        let mut cosines = Vec::new();
        for reference in references(kind).iter().take(count) {
            let found = if kind == "photo" {
                encoder.embed(support::path("assets/samples").join(&reference.input))
            } else {
                encoder.embed_query(&reference.input)
            };
            let pairs = found
                .unwrap()
                .to_vec()
                .into_iter()
                .zip(&reference.embedding);
            cosines.push(pairs.map(|(a, b)| f64::from(a * b)).sum());
        }
        check_cosines(
            &format!("{kind}s on {:?}", encoder.kernel()),
            cosines,
            least,
        );
    }
}

fn check_cosines(name: &str, cosines: Vec<f64>, least: f64) {
    let lowest = cosines.iter().copied().fold(1.0, f64::min);
    at_least(&format!("least cosine of {name}"), lowest, least);
    at_least("their mean", mean(cosines), 0.999);
}

#[test]
#[ignore = "downloads the encoder"]
fn every_kernel_matches_pytorch() {
    for kernel in [
        Kernel::Burn,
        Kernel::Portable,
        Kernel::Bf16,
        Kernel::Int8,
        Kernel::Amx,
    ] {
        let encoder = Encoder::builder(&cpu()).max_kernel(kernel).build().unwrap();
        if encoder.kernel() != kernel {
            println!("skipped {kernel:?}, which this CPU lacks");
            continue;
        }
        let least = if kernel >= Kernel::Int8 { 0.998 } else { 0.999 };
        check_against_pytorch(&encoder, usize::MAX, least);
    }
}

#[test]
#[cfg(feature = "wgpu")]
#[ignore = "downloads the encoder"]
fn wgpu_matches_pytorch() {
    let device = sartor::gpu().or_else(|_| sartor::software_gpu()).unwrap();
    check_against_pytorch(&Encoder::builder(&device).build().unwrap(), 2, 0.999);
}

/// Product photos and phone photos, spread evenly over their folders.
fn mixed_photos() -> Vec<PathBuf> {
    let mut photos = Vec::new();
    for folder in ["mango/images", "home/images"] {
        let entries = std::fs::read_dir(data(folder)).unwrap();
        let mut paths: Vec<PathBuf> = entries.map(|entry| entry.unwrap().path()).collect();
        paths.sort();
        let stride = paths.len() / 24;
        photos.extend(paths.into_iter().step_by(stride).take(24));
    }
    photos
}

fn embed_all(encoder: &Encoder, photos: &[PathBuf]) -> Vec<Embedding> {
    let outcomes = encoder.embed_batch(photos).unwrap();
    outcomes.into_iter().map(Result::unwrap).collect()
}

/// For each attribute that applies, whether two embeddings of a photo give the same top element.
fn agreements(found: &Embedding, exact: &Embedding) -> Vec<bool> {
    let Ok(expected) = CLASSIFIER.describe_embedding(exact, &Labels::new()) else {
        return Vec::new();
    };
    let role = Labels::new().role(expected.role());
    let expected = CLASSIFIER.describe_embedding(exact, &role).unwrap();
    let found = CLASSIFIER.describe_embedding(found, &role).unwrap();
    let mut agreements = Vec::new();
    for attribute in CLASSIFIER.schema().attributes() {
        if let Some((element, _)) = expected.most_likely(&attribute.name) {
            let top = found.most_likely(&attribute.name);
            agreements.push(top.is_some_and(|(own, _)| own == element));
        }
    }
    agreements
}

/// AVX-512 without VNNI is left out, because it rounds as AVX2 does.
#[test]
#[ignore = "needs SARTOR_DATA"]
fn bytes_are_faithful_on_real_photos() {
    let photos = mixed_photos();
    let in_f32 = Encoder::builder(&cpu()).max_kernel(Kernel::Portable);
    let exact = embed_all(&in_f32.build().unwrap(), &photos);
    for set in [
        InstructionSet::Avx2,
        InstructionSet::AvxVnni,
        InstructionSet::Avx512Vnni,
        InstructionSet::ArmDotProduct,
    ] {
        let Ok(encoder) = Encoder::builder(&cpu()).instruction_set(set).build() else {
            println!("skipped {set:?}, which this CPU lacks");
            continue;
        };
        let mut cosines = Vec::new();
        let mut same_elements = Vec::new();
        for (found, exact) in embed_all(&encoder, &photos).iter().zip(&exact) {
            cosines.push(found.cosine(exact).into());
            same_elements.extend(agreements(found, exact));
        }
        check_cosines(&format!("photos on {set:?}"), cosines, 0.995);
        at_least("same top element", mean(same_elements), 0.98);
    }
}

#[test]
#[ignore = "downloads the encoder"]
fn the_samples_are_read_and_a_blank_picture_is_refused() {
    for (name, expected) in [
        ("white-shirt", "shirt, white"),
        ("red-sweater", "sweater, red"),
        ("black-trousers", "trousers, black"),
        ("green-dress", "dress, green"),
    ] {
        let garment = CLASSIFIER
            .describe(support::path(&format!("assets/samples/{name}.jpg")))
            .unwrap();
        assert!(
            garment.to_string().starts_with(expected),
            "{name}: {garment}"
        );
    }
    for level in [0, 128, 255] {
        let blank =
            image::DynamicImage::from(image::RgbImage::from_pixel(300, 400, [level; 3].into()));
        assert!(
            matches!(CLASSIFIER.describe(&blank), Err(Error::NotClothing { .. })),
            "{level}"
        );
        assert_eq!(
            CLASSIFIER
                .describe_with(&blank, &Labels::new().role("top"))
                .unwrap()
                .role(),
            "top"
        );
    }
}
