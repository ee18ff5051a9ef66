//! The encoder and the heads.

use std::assert_matches;
use std::sync::mpsc;

use rayon::prelude::*;
use sartor::schema::Attribute;
use sartor::{
    AttributeClassifier, Cancel, Embedding, Encoder, EncoderBuilder, Error, InstructionSet, Kernel,
    Labels, Photo, Stage, cpu,
};

use crate::{Scratch, assert_fails, tiny};

const PROBE: &str = "vision_model.head.probe";

fn encoder(folder: &Scratch) -> Encoder {
    tiny::builder(folder, &cpu()).build().unwrap()
}

fn load(shapes: &tiny::Shapes) -> sartor::Result<()> {
    encoder(&tiny::folder(shapes)).load()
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
    assert_fails(encoder(&folder).load(), &["truncated"]);
}

#[test]
fn photos_need_no_text_tower() {
    let (_whole, classifier) = tiny::classifier(&cpu());
    let mut shapes = tiny::shapes();
    shapes.retain(|name, _| name.starts_with("vision_model"));
    let folder = tiny::folder(&shapes);
    classifier.save(folder.path("heads")).unwrap();
    let loaded = AttributeClassifier::load(folder.path("heads"), encoder(&folder)).unwrap();
    assert_eq!(
        loaded.describe(tiny::photo(0)).unwrap(),
        classifier.describe(tiny::photo(0)).unwrap()
    );
}

fn assert_matches(found: &Encoder, expected: &Encoder) {
    let name = format!("{:?} on {:?}", found.kernel(), found.instruction_set());
    let photo = found.embed(tiny::photo(1)).unwrap();
    let phrase = found.embed_query("a red shirt").unwrap();
    let expected_photo = expected.embed(tiny::photo(1)).unwrap();
    let expected_phrase = expected.embed_query("a red shirt").unwrap();
    assert!(photo.cosine(&expected_photo) > 0.999, "{name}");
    assert!(phrase.cosine(&expected_phrase) > 0.999, "{name}");
    assert!(photo.cosine(&phrase) < 0.9, "{name}");
}

#[test]
fn every_kernel_gives_what_burn_does() {
    let folder = tiny::folder(&tiny::shapes());
    let builder = tiny::builder(&folder, &cpu());
    let burn = builder.clone().max_kernel(Kernel::Burn).build().unwrap();
    for kernel in [Kernel::Portable, Kernel::Bf16, Kernel::Int8, Kernel::Amx] {
        let encoder = builder.clone().max_kernel(kernel).build().unwrap();
        assert!(encoder.kernel() <= kernel);
        if encoder.kernel() == kernel {
            assert_matches(&encoder, &burn);
        } else {
            tiny::report_skipped(&format!("{kernel:?}, which this CPU lacks"));
        }
    }
    for &set in InstructionSet::ALL {
        let outcome = builder.clone().instruction_set(set).build();
        if set.is_available() {
            assert_matches(&outcome.unwrap(), &burn);
        } else {
            assert_fails(outcome, &["instruction_set", "lacks"]);
        }
    }
}

#[test]
fn amx_is_not_a_default() {
    let builder = EncoderBuilder::new(&cpu());
    assert!(format!("{builder:?}").contains("max_kernel: Int8"));
    assert_ne!(builder.build().unwrap().kernel(), Kernel::Amx);
}

#[test]
fn a_batch_keeps_its_order_and_its_failures_and_reports_progress() {
    let folder = tiny::folder(&tiny::shapes());
    let (sender, reports) = mpsc::channel();
    let encoder = tiny::builder(&folder, &cpu())
        .threads(3)
        .progress(move |report| sender.send(report).unwrap())
        .build()
        .unwrap();
    let mut photos: Vec<Photo> = (0..110).map(|number| tiny::photo(number).into()).collect();
    photos[50] = Photo::from(b"junk").named("the bad one");

    let batch = encoder.embed_batch(photos).unwrap();
    assert_eq!(batch.len(), 110);
    for (number, outcome) in batch.into_iter().enumerate() {
        if number == 50 {
            assert_fails(outcome, &["the bad one"]);
        } else {
            let alone = encoder.embed(tiny::photo(number)).unwrap();
            assert!(outcome.unwrap().cosine(&alone) > 0.99999);
        }
    }
    let last = reports.try_iter().last().unwrap();
    assert_eq!(last.stage, Stage::Photos);
    assert_eq!(last.done, 110);
    assert_eq!(last.total, 110);
}

#[test]
fn a_batch_stops_soon_after_it_is_cancelled() {
    let folder = tiny::folder(&tiny::shapes());
    let cancel = Cancel::new();
    let (sender, reports) = mpsc::channel();
    let encoder = tiny::builder(&folder, &cpu())
        .threads(1)
        .cancel(cancel.clone())
        .progress(move |report| {
            sender.send(report.done).unwrap();
            if report.done > 0 {
                cancel.cancel();
            }
        })
        .build()
        .unwrap();
    let outcome = encoder.embed_batch((0..200).map(tiny::photo));
    assert_matches!(outcome, Err(Error::Cancelled));
    assert!(reports.try_iter().max().unwrap() < 50);
}

#[test]
fn queries_keep_the_text_tower_and_other_phrases_do_not() {
    let folder = tiny::folder(&tiny::shapes());
    let for_heads = encoder(&folder);
    let for_queries = encoder(&folder);
    let expected = for_heads.embed_phrases(&["linen"]).unwrap();
    for_queries.embed_query("wool").unwrap();

    std::fs::remove_file(folder.path("model.safetensors")).unwrap();
    assert_eq!(for_queries.embed_query("linen").unwrap(), expected[0]);
    assert_eq!(for_queries.embed_phrases(&["linen"]).unwrap(), expected);
    assert_fails(for_heads.embed_phrases(&["linen"]), &["model.safetensors"]);
}

#[test]
fn threads_can_share_an_encoder_from_its_first_photo() {
    let folder = tiny::folder(&tiny::shapes());
    let encoder = encoder(&folder);
    let embeddings: Vec<Embedding> = (0..32)
        .into_par_iter()
        .map(|number| encoder.embed(tiny::photo(number % 2)).unwrap())
        .collect();
    for (number, embedding) in embeddings.iter().enumerate() {
        assert_eq!(*embedding, embeddings[number % 2]);
    }
    assert_ne!(embeddings[0], embeddings[1]);
}

#[test]
fn labels_win_over_the_photo() {
    let (_folder, classifier) = tiny::classifier(&cpu());
    let labels = Labels::new().role("Bottom").with("colour", "green|blue");
    let garment = classifier.describe_with(tiny::photo(0), &labels).unwrap();
    assert_eq!(garment.role(), "bottom");
    let colour = garment.segment("colour").unwrap();
    assert_eq!(colour.as_slice(), [0.0, 0.5, 0.5]);
    assert!(garment.most_likely("pattern").is_some());
    assert_fails(
        classifier.describe_with(tiny::photo(0), &Labels::new().with("colour", "puce")),
        &["puce", "red, green, blue"],
    );
}

#[test]
fn fitting_learns_the_labels_and_leaves_other_heads_alone() {
    let (_folder, words) = tiny::classifier(&cpu());
    let mut embeddings = Vec::new();
    let mut labels = Vec::new();
    for number in 0..90 {
        let (colour, _) = tiny::COLOURS[number % 3];
        embeddings.push(words.encoder().embed(tiny::photo(number)).unwrap());
        labels.push(Labels::new().with("colour", colour));
    }
    let fitted = words.fit(embeddings[..60].iter().zip(labels)).unwrap();
    let no_labels = Labels::new();
    for (number, embedding) in embeddings.iter().enumerate().skip(60) {
        let before = words.describe_embedding(embedding, &no_labels).unwrap();
        let after = fitted.describe_embedding(embedding, &no_labels).unwrap();
        let (expected, _) = tiny::COLOURS[number % 3];
        let (found, _) = after.most_likely("colour").unwrap();
        assert_eq!(found, expected);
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
    let occasion = Attribute::new("occasion", ["office", "wedding", "gym"]);
    let wider = classifier.with_attributes([occasion]).unwrap();
    let before = classifier.describe(tiny::photo(0)).unwrap();
    let after = wider.describe(tiny::photo(0)).unwrap();
    assert_eq!(after.as_slice()[..5], *before.as_slice());
    assert!(after.most_likely("occasion").is_some());
}

#[test]
fn heads_refuse_another_encoder() {
    let folder = tiny::folder(&tiny::shapes());
    let classifier = AttributeClassifier::pretrained_with(encoder(&folder)).unwrap();
    let outcome = classifier.describe(tiny::photo(0));
    assert_matches!(outcome, Err(Error::Mismatch(_)));
}

#[test]
fn an_encoder_needs_a_thread() {
    assert_fails(Encoder::builder(&cpu()).threads(0).build(), &["threads"]);
}

#[test]
fn an_embedding_survives_serde_and_a_bad_one_is_refused() {
    let folder = tiny::folder(&tiny::shapes());
    let embedding = encoder(&folder).embed(tiny::photo(0)).unwrap();
    let mut json = serde_json::to_value(&embedding).unwrap();
    let restored: Embedding = serde_json::from_value(json.clone()).unwrap();
    assert_eq!(restored, embedding);
    json["values"][0] = 9.into();
    assert_fails(serde_json::from_value::<Embedding>(json), &["unit vector"]);
}

#[test]
fn the_embed_example_prints_what_the_library_gives() {
    let folder = tiny::folder(&tiny::shapes());
    let photo = folder.write("photo.png", tiny::png(0));
    let output = crate::support::example("embed")
        .args([&photo, &photo])
        .args(["--json", "--at-once", "1", "--weights"])
        .arg(folder.path(""))
        .output()
        .unwrap();
    let printed: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    let embeddings: Vec<Vec<f32>> = serde_json::from_value(printed["embeddings"].clone()).unwrap();
    let expected = encoder(&folder).embed(&photo).unwrap().to_vec();
    assert_eq!(embeddings, [expected.clone(), expected]);
    assert!(printed["photos_per_s"].as_f64().unwrap() > 0.0);
}
