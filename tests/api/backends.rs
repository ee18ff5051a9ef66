//! The same calls on every backend.

#[cfg(any(feature = "ndarray", feature = "wgpu"))]
fn matches_the_cpu(device: &sartor::Device) {
    use sartor::{CompatibilityModel, Labels, Recipe, cpu};

    use crate::{Scratch, planted, tiny};

    let run = |device| {
        let (_weights, words) = tiny::classifier(device);
        let embeddings: Vec<_> = words
            .encoder()
            .embed_batch((0..6).map(tiny::photo))
            .unwrap()
            .into_iter()
            .map(Result::unwrap)
            .collect();
        let fitted = words
            .fit(
                embeddings
                    .iter()
                    .zip(tiny::COLOURS.map(|(name, _)| Labels::new().with("colour", name))),
            )
            .unwrap();
        (
            fitted
                .describe_embedding(&embeddings[4], &Labels::new().role("top"))
                .unwrap(),
            embeddings,
        )
    };
    let ((garment, embeddings), (expected_garment, expected)) = (run(device), run(&cpu()));
    assert!(
        embeddings
            .iter()
            .zip(&expected)
            .all(|(found, expected)| found.cosine(expected) > 0.999)
    );
    assert!(
        garment
            .as_slice()
            .iter()
            .zip(expected_garment.as_slice())
            .all(|(a, b)| (a - b).abs() < 0.05),
        "{garment:?} {expected_garment:?}"
    );

    let (scratch, catalog) = (Scratch::new(), planted::catalog(1));
    let side = |role| {
        (0..9)
            .map(|number| catalog.representation(&format!("{role}-{number}")).unwrap())
            .collect::<Vec<_>>()
    };
    let scores = |model: &CompatibilityModel| {
        model
            .score_matrix(side("top"), side("bottom"))
            .unwrap()
            .concat()
    };
    for recipe in [Recipe::Default, Recipe::Paper] {
        let mut options = planted::options(recipe);
        options.epochs = 1;
        let trained = planted::train(&options, device);
        trained.save(scratch.path("model")).unwrap();
        let (loaded, expected) = (
            CompatibilityModel::load(scratch.path("model"), &cpu()).unwrap(),
            planted::train(&options, &cpu()),
        );
        for ((found, loaded), expected) in scores(&trained)
            .into_iter()
            .zip(scores(&loaded))
            .zip(scores(&expected))
        {
            assert!(
                (found.value - loaded.value).abs() < 1e-4,
                "{recipe:?}: {found} and, once saved, {loaded}"
            );
            assert!(
                (found.probability - expected.probability).abs() < 0.01,
                "{recipe:?}: {found} and, on the CPU, {expected}"
            );
        }
    }
}

#[test]
#[cfg(feature = "ndarray")]
fn ndarray_matches_the_cpu() {
    matches_the_cpu(&sartor::ndarray());
}

#[test]
#[cfg(feature = "wgpu")]
fn wgpu_matches_the_cpu() {
    matches_the_cpu(&sartor::gpu().unwrap());
}

#[test]
#[cfg_attr(feature = "wgpu", ignore = "needs a machine with no GPU driver")]
fn asking_for_a_missing_gpu_is_an_error() {
    assert!(matches!(sartor::gpu(), Err(sartor::Error::Device(_))));
}

#[test]
fn the_main_types_can_be_shared_between_threads() {
    use sartor::*;
    let labels = Labels::new().category("shirt");
    let shared: (CompatibilityModel, AttributeClassifier, _) = (
        CompatibilityModel::pretrained(&cpu()).unwrap(),
        AttributeClassifier::pretrained_with(Encoder::builder(&cpu()).build().unwrap()).unwrap(),
        SemanticRepresentation::from_labels(&Schema::builtin(), &labels).unwrap(),
    );
    let shared = std::sync::Arc::new(shared);
    let (own, expected) = (shared.clone(), shared.0.latent(&shared.2).unwrap());
    assert_eq!(
        std::thread::spawn(move || own.0.latent(&own.2))
            .join()
            .unwrap()
            .unwrap(),
        expected
    );
}
