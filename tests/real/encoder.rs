//! The real encoder against PyTorch's output, which `benches/peers.py reference` wrote.

use safetensors::SafeTensors;
use sartor::{Device, Embedding, Encoder, Error, Kernel, cpu};

use crate::{CLASSIFIER, at_least, mean, support};

/// The cosine to PyTorch of each sample photo, and of each phrase.
fn parity(device: &Device, kernel: Kernel, take: usize) -> [Vec<f64>; 2] {
    let (encoder, bytes) = (
        Encoder::builder(device).max_kernel(kernel).build().unwrap(),
        std::fs::read(support::path("tests/fixtures/pytorch.safetensors")).unwrap(),
    );
    let file = SafeTensors::deserialize(&bytes).unwrap();
    let cosines = |prefix: &str, embed: &dyn Fn(&[&str]) -> Vec<Embedding>| {
        let mut names: Vec<_> = file
            .names()
            .into_iter()
            .filter_map(|name| name.strip_prefix(prefix))
            .collect();
        names.sort();
        names.truncate(take);
        let cosine = |(name, found): (&&str, Embedding)| {
            let expected: Vec<f32> = bytemuck::pod_collect_to_vec(
                file.tensor(&format!("{prefix}{name}")).unwrap().data(),
            );
            found
                .to_vec()
                .iter()
                .zip(expected)
                .map(|(a, b)| f64::from(a * b))
                .sum::<f64>()
        };
        names.iter().zip(embed(&names)).map(cosine).collect()
    };
    let photos = |names: &[&str]| {
        encoder
            .embed_batch(
                names
                    .iter()
                    .map(|name| support::path("assets/samples").join(name)),
            )
            .unwrap()
    };
    [
        cosines("photo ", &|names| {
            photos(names).into_iter().map(Result::unwrap).collect()
        }),
        cosines("phrase ", &|names| encoder.embed_phrases(names).unwrap()),
    ]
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
        for (name, cosines) in
            ["photos", "phrases"]
                .into_iter()
                .zip(parity(&cpu(), kernel, usize::MAX))
        {
            let least = if kernel >= Kernel::Int8 { 0.998 } else { 0.999 };
            at_least(
                &format!("least cosine of {name} up to {kernel:?}"),
                cosines.iter().copied().fold(1.0, f64::min),
                least,
            );
            at_least("their mean", mean(cosines), 0.999);
        }
    }
}

#[test]
#[cfg(feature = "wgpu")]
#[ignore = "downloads the encoder"]
fn wgpu_matches_pytorch() {
    parity(&sartor::gpu().unwrap(), Kernel::Burn, 2)
        .concat()
        .into_iter()
        .for_each(|cosine| at_least("cosine on wgpu", cosine, 0.999));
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
                .describe_with(&blank, &sartor::Labels::new().role("top"))
                .unwrap()
                .role(),
            "top"
        );
    }
}
