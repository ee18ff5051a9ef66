//! Decoding and describing photos. `describe` downloads the encoder.

use std::cell::LazyCell;

use criterion::Criterion;
use rand::RngExt;
use sartor::{AttributeClassifier, Photo, cpu};

use crate::support;

/// A sample at this size, with a camera's noise so that it compresses as a photo does.
fn jpeg(width: u32, height: u32) -> Vec<u8> {
    let sample = image::open(support::path("assets/samples/floral-skirt.jpg")).unwrap();
    let resized = sample.resize_exact(width, height, image::imageops::Triangle);
    let mut pixels = resized.into_rgb8();
    let mut random = support::random(0);
    for level in pixels.iter_mut() {
        *level = level.saturating_sub(random.random_range(0..16));
    }
    let mut bytes = Vec::new();
    image::codecs::jpeg::JpegEncoder::new_with_quality(&mut bytes, 85)
        .encode_image(&pixels)
        .unwrap();
    bytes
}

pub fn run(criterion: &mut Criterion) {
    let classifier = LazyCell::new(|| AttributeClassifier::pretrained(&cpu()).unwrap());
    for (size, width, height) in [
        ("small", 300, 400),
        ("12 MP", 3000, 4000),
        ("48 MP", 6000, 8000),
    ] {
        let photo = LazyCell::new(|| jpeg(width, height));
        criterion.bench_function(&format!("decode/{size}"), |bencher| {
            let photo = Photo::from(&*photo);
            bencher.iter(|| photo.pixels(224).unwrap());
        });
        for count in [1, 16] {
            criterion.bench_function(&format!("describe/{size}/{count}"), |bencher| {
                let classifier = &*classifier;
                let photos = vec![&*photo; count];
                bencher.iter(|| classifier.describe_batch(photos.clone()).unwrap());
            });
        }
    }
    criterion.bench_function("embed_query", |bencher| {
        let encoder = classifier.encoder();
        encoder.load_words().unwrap();
        bencher.iter(|| encoder.embed_query("a navy linen shirt").unwrap());
    });
}
