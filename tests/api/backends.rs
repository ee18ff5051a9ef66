//! The same calls on every backend.

use std::assert_matches;
use std::sync::Arc;

use sartor::{
    AttributeClassifier, CompatibilityModel, Encoder, Error, Labels, Schema,
    SemanticRepresentation, cpu,
};

#[cfg(any(feature = "ndarray", feature = "wgpu"))]
mod against_the_cpu {
    use sartor::{Device, Embedding, Recipe, Score};

    use super::*;
    use crate::{Scratch, planted, tiny};

    /// Some photos' embeddings, and a garment from heads that were fitted to them.
    struct Described {
        embeddings: Vec<Embedding>,
        garment: SemanticRepresentation,
    }

    fn describe_on(device: &Device) -> Described {
        let (_weights, words) = tiny::classifier(device);
        let outcomes = words.encoder().embed_batch((0..6).map(tiny::photo));
        let embeddings: Vec<_> = outcomes.unwrap().into_iter().map(Result::unwrap).collect();
        let labels = tiny::COLOURS.map(|(name, _)| Labels::new().with("colour", name));
        let fitted = words.fit(embeddings.iter().zip(labels)).unwrap();
        let garment = fitted
            .describe_embedding(&embeddings[4], &Labels::new().role("top"))
            .unwrap();
        Described {
            embeddings,
            garment,
        }
    }

    fn check_describing(device: &Device) {
        let found = describe_on(device);
        let expected = describe_on(&cpu());
        for (found, expected) in found.embeddings.iter().zip(&expected.embeddings) {
            assert!(found.cosine(expected) > 0.999);
        }
        let probabilities = found.garment.as_slice().iter();
        for (found, expected) in probabilities.zip(expected.garment.as_slice()) {
            assert!((found - expected).abs() < 0.05, "{found} for {expected}");
        }
    }

    fn some_scores(model: &CompatibilityModel) -> Vec<Score> {
        let catalog = planted::catalog(1);
        let mut tops = Vec::new();
        let mut bottoms = Vec::new();
        for number in 0..9 {
            tops.push(catalog.representation(&format!("top-{number}")).unwrap());
            bottoms.push(catalog.representation(&format!("bottom-{number}")).unwrap());
        }
        model.score_matrix(tops, bottoms).unwrap().concat()
    }

    fn check_training(device: &Device, recipe: Recipe) {
        let mut options = planted::options(recipe);
        options.epochs = 1;
        let trained = planted::train(&options, device);
        let scratch = Scratch::new();
        trained.save(scratch.path("model")).unwrap();
        let loaded = CompatibilityModel::load(scratch.path("model"), &cpu()).unwrap();

        let once_saved = some_scores(&loaded);
        let on_the_cpu = some_scores(&planted::train(&options, &cpu()));
        for (index, found) in some_scores(&trained).into_iter().enumerate() {
            let saved = once_saved[index];
            let expected = on_the_cpu[index];
            assert!(
                (found.value - saved.value).abs() < 1e-4,
                "{recipe:?}: {found} and, once saved, {saved}"
            );
            assert!(
                (found.probability - expected.probability).abs() < 0.01,
                "{recipe:?}: {found} and, on the CPU, {expected}"
            );
        }
    }

    fn check(device: &Device) {
        check_describing(device);
        check_training(device, Recipe::Default);
        check_training(device, Recipe::Paper);
    }

    #[test]
    #[cfg(feature = "ndarray")]
    fn ndarray_matches_the_cpu() {
        check(&sartor::ndarray());
    }

    #[test]
    #[cfg(feature = "wgpu")]
    fn wgpu_matches_the_cpu() {
        check(&sartor::gpu().or_else(|_| sartor::software_gpu()).unwrap());
    }
}

#[test]
#[cfg(feature = "wgpu")]
fn a_software_renderer_is_not_taken_for_a_gpu() {
    let Ok(software) = sartor::software_gpu() else {
        crate::tiny::report_skipped("the software renderer, which is not installed");
        return;
    };
    match sartor::gpu() {
        Ok(gpu) => assert_ne!(
            gpu.identity().unwrap().name,
            software.identity().unwrap().name
        ),
        Err(error) => assert!(error.to_string().contains("no GPU was found")),
    }
}

#[test]
#[cfg_attr(feature = "wgpu", ignore = "needs a machine with no GPU driver")]
fn asking_for_a_missing_gpu_is_an_error() {
    assert_matches!(sartor::gpu(), Err(Error::Device(_)));
    assert_matches!(sartor::software_gpu(), Err(Error::Device(_)));
}

#[test]
fn the_main_types_can_be_shared_between_threads() {
    let model = Arc::new(CompatibilityModel::pretrained(&cpu()).unwrap());
    let encoder = Encoder::builder(&cpu()).build().unwrap();
    let classifier = Arc::new(AttributeClassifier::pretrained_with(encoder).unwrap());
    let labels = Labels::new().category("shirt");
    let garment = SemanticRepresentation::from_labels(&Schema::builtin(), &labels).unwrap();
    let garment = Arc::new(garment);
    let expected = model.latent(&garment).unwrap();

    let thread = std::thread::spawn(move || {
        assert!(!classifier.schema().roles().is_empty());
        model.latent(&garment).unwrap()
    });
    assert_eq!(thread.join().unwrap(), expected);
}
