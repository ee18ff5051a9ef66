//! The encoder and the heads.

use sartor::schema::Attribute;
use sartor::{AttributeClassifier, Embedding, Encoder, Error, Kernel, Labels, Photo, Stage, cpu};

use crate::{Scratch, assert_fails, tiny};

const PROBE: &str = "vision_model.head.probe";

fn load(shapes: &tiny::Shapes) -> sartor::Result<()> {
    tiny::builder(&tiny::folder(shapes), &cpu()).build()?.load()
}

#[test]
fn a_missing_misshapen_or_truncated_tensor_is_an_error() {
    let mut shapes = tiny::shapes();
    shapes.insert(PROBE.into(), vec![1, 2, 64]);
    assert_fails(load(&shapes), &["model.safetensors", PROBE, "[1, 2, 64]"]);
    shapes.remove(PROBE);
    assert_fails(load(&shapes), &[PROBE, "missing"]);

    let folder = tiny::folder(&tiny::shapes());
    let bytes = std::fs::read(folder.path("model.safetensors")).unwrap();
    folder.write("model.safetensors", &bytes[..bytes.len() - 1]);
    assert_fails(
        tiny::builder(&folder, &cpu()).build().unwrap().load(),
        &["truncated"],
    );
}

#[test]
fn photos_need_no_text_tower() {
    let mut shapes = tiny::shapes();
    shapes.retain(|name, _| name.starts_with("vision_model"));
    let (folder, (_whole, classifier), scratch) = (
        tiny::folder(&shapes),
        tiny::classifier(&cpu()),
        Scratch::new(),
    );
    classifier.save(scratch.path("heads")).unwrap();
    let loaded = AttributeClassifier::load(
        scratch.path("heads"),
        tiny::builder(&folder, &cpu()).build().unwrap(),
    )
    .unwrap();
    assert_eq!(
        loaded.describe(tiny::photo(0)).unwrap(),
        classifier.describe(tiny::photo(0)).unwrap()
    );
}

#[test]
fn every_kernel_gives_what_burn_does() {
    let folder = tiny::folder(&tiny::shapes());
    let embed = |kernel| {
        let encoder = tiny::builder(&folder, &cpu())
            .max_kernel(kernel)
            .build()
            .unwrap();
        assert!(encoder.kernel() <= kernel);
        [
            encoder.embed(tiny::photo(1)).unwrap(),
            encoder.embed_phrases(&["a red shirt"]).unwrap().remove(0),
        ]
    };
    let expected = embed(Kernel::Burn);
    assert!(expected[0].cosine(&expected[1]) < 0.9);
    for kernel in [Kernel::Portable, Kernel::Bf16, Kernel::Int8, Kernel::Amx] {
        for (found, expected) in embed(kernel).iter().zip(&expected) {
            assert!(
                found.cosine(expected) > 0.999,
                "{kernel:?}: {}",
                found.cosine(expected)
            );
        }
    }
}

#[test]
fn a_batch_keeps_its_order_and_its_failures_and_reports_progress() {
    let (folder, (sender, reports)) = (tiny::folder(&tiny::shapes()), std::sync::mpsc::channel());
    let encoder = tiny::builder(&folder, &cpu())
        .threads(3)
        .progress(move |report| sender.send(report).unwrap())
        .build()
        .unwrap();
    let photo = |number| {
        if number == 50 {
            Photo::from(b"junk").named("the bad one")
        } else {
            tiny::photo(number).into()
        }
    };
    let mut batch = encoder.embed_batch((0..110).map(photo)).unwrap();
    assert_fails(batch.remove(50), &["the bad one"]);
    for (found, number) in batch
        .into_iter()
        .zip((0..110).filter(|&number| number != 50))
    {
        assert!(
            found
                .unwrap()
                .cosine(&encoder.embed(photo(number)).unwrap())
                > 0.99999
        );
    }
    let last = reports.try_iter().last().unwrap();
    assert_eq!(
        (last.stage, last.done, last.total),
        (Stage::Photos, 110, 110)
    );
}

#[test]
fn threads_can_share_a_classifier_from_its_first_photo() {
    use rayon::prelude::*;
    let (folder, classifier) = tiny::classifier(&cpu());
    let encoder = tiny::builder(&folder, &cpu()).build().unwrap();
    let describe = |number: usize| {
        classifier
            .describe_embedding(
                &encoder.embed(tiny::photo(number % 2)).unwrap(),
                &Labels::new(),
            )
            .unwrap()
    };
    let all: Vec<_> = (0..32).into_par_iter().map(describe).collect();
    assert!(
        all.iter()
            .zip(&all[2..])
            .all(|(first, again)| first == again)
    );
}

#[test]
fn labels_win_over_the_photo() {
    let (_folder, classifier) = tiny::classifier(&cpu());
    let garment = classifier
        .describe_with(
            tiny::photo(0),
            &Labels::new().role("Bottom").with("colour", "green|blue"),
        )
        .unwrap();
    assert_eq!(
        (
            garment.role(),
            garment.segment("colour").unwrap().as_slice()
        ),
        ("bottom", &[0.0, 0.5, 0.5][..])
    );
    assert!(garment.most_likely("pattern").is_some());
    assert_fails(
        classifier.describe_with(tiny::photo(0), &Labels::new().with("colour", "puce")),
        &["puce", "red, green, blue"],
    );
}

#[test]
fn fitting_learns_the_labels_and_leaves_other_heads_alone() {
    let (_folder, words) = tiny::classifier(&cpu());
    let embeddings: Vec<_> = (0..90)
        .map(|number| words.encoder().embed(tiny::photo(number)).unwrap())
        .collect();
    let label = |number: usize| Labels::new().with("colour", tiny::COLOURS[number % 3].0);
    let fitted = words
        .fit(embeddings[..60].iter().zip((0..).map(label)))
        .unwrap();
    for (number, embedding) in embeddings.iter().enumerate().skip(60) {
        let [before, after] = [&words, &fitted].map(|classifier| {
            classifier
                .describe_embedding(embedding, &Labels::new())
                .unwrap()
        });
        assert_eq!(
            after.most_likely("colour").unwrap().0,
            tiny::COLOURS[number % 3].0
        );
        assert_eq!(before.most_likely("pattern"), after.most_likely("pattern"));
    }
    assert_fails(
        words.fit([(&embeddings[0], Labels::new())]),
        &["no photo has a label"],
    );
}

#[test]
fn an_attribute_is_added_from_words() {
    let (_folder, classifier) = tiny::classifier(&cpu());
    let wider = classifier
        .with_attributes([Attribute::new("occasion", ["office", "wedding", "gym"])])
        .unwrap();
    let [before, after] =
        [&classifier, &wider].map(|classifier| classifier.describe(tiny::photo(0)).unwrap());
    assert_eq!(after.as_slice()[..5], *before.as_slice());
    assert!(after.most_likely("occasion").is_some());
}

#[test]
fn heads_refuse_another_encoder() {
    let folder = tiny::folder(&tiny::shapes());
    let classifier =
        AttributeClassifier::pretrained_with(tiny::builder(&folder, &cpu()).build().unwrap())
            .unwrap();
    assert!(matches!(
        classifier.describe(tiny::photo(0)),
        Err(Error::Mismatch(_))
    ));
    assert_fails(Encoder::builder(&cpu()).threads(0).build(), &["threads"]);
}

#[test]
fn an_embedding_survives_serde_and_a_bad_one_is_refused() {
    let (_folder, classifier) = tiny::classifier(&cpu());
    let embedding = classifier.encoder().embed(tiny::photo(0)).unwrap();
    let mut form = serde_json::to_value(&embedding).unwrap();
    assert_eq!(
        serde_json::from_value::<Embedding>(form.clone()).unwrap(),
        embedding
    );
    form["values"][0] = 9.into();
    assert_fails(serde_json::from_value::<Embedding>(form), &["unit vector"]);
}
