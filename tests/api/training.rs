//! Training on pairs and outfits, and evaluation.

use std::assert_matches;
use std::ops::ControlFlow;

use sartor::{
    Aspect, Cancel, Catalog, CompatibilityModel, Error, Item, Labels, Pairings, Rating, Ratings,
    Recipe, TrainOptions, Trained, cpu,
};

use crate::planted::{self, MODELS};
use crate::{Scratch, assert_fails, support};

fn train(
    catalog: &Catalog,
    pairings: &Pairings,
    options: &TrainOptions,
) -> sartor::Result<Trained> {
    sartor::train(catalog, pairings, options, &cpu())
}

/// A model's figures on real pairs of garments that it has not seen.
fn evaluate_on_pairs(model: &CompatibilityModel) -> sartor::Evaluation {
    sartor::evaluate(model, &planted::catalog(1), &planted::pairs(600, 1)).unwrap()
}

#[test]
fn both_recipes_learn_the_planted_rule() {
    for model in &*MODELS {
        let auc = planted::auc(model);
        assert!(auc > 0.99, "{model:?}: {auc}");
    }
}

#[test]
fn probabilities_are_calibrated_against_random_partners() {
    let figures = evaluate_on_pairs(&MODELS[0]);
    // A third of random partners are of the right season, and they tie.
    assert!((figures.auc - 5.0 / 6.0).abs() < 0.03, "{figures}");
    assert!(
        figures.calibration_error < 0.05 && figures.log_loss < 0.45,
        "{figures}"
    );
    assert!(figures.flagged <= 0.05, "{figures}");
    let [low, high] = figures.intervals["auc"];
    assert!(low < figures.auc && figures.auc < high && figures.recall[&1] < figures.mrr);
    assert!(
        figures
            .baselines
            .values()
            .all(|auc| (auc - 0.5).abs() < 0.05),
        "{figures}"
    );
}

#[test]
fn an_evaluation_prints_the_same_whatever_the_order_of_its_keys() {
    let figures = evaluate_on_pairs(&MODELS[0]);
    // A database may sort the keys of what it stores.
    let mut stored = figures.clone();
    stored.intervals.sort_keys();
    assert_eq!(stored.to_string(), figures.to_string());
}

#[test]
fn a_refit_changes_the_towers_and_keeps_the_calibration_sound() {
    let model = planted::train(&planted::options(Recipe::Default).refit(true), &cpu());
    assert_ne!(model.fingerprint(), MODELS[0].fingerprint());
    assert!(evaluate_on_pairs(&model).calibration_error < 0.05);
}

fn fingerprint_with_seed(seed: u64) -> String {
    planted::train(&planted::options(Recipe::Default).seed(seed), &cpu()).fingerprint()
}

#[test]
fn a_seed_gives_one_model_also_with_two_runs_at_once() {
    let other = std::thread::spawn(|| fingerprint_with_seed(1));
    let same = fingerprint_with_seed(0);
    assert_eq!(same, MODELS[0].fingerprint());
    assert_ne!(same, other.join().unwrap());
}

/// One of three looks that a shop sells, each of its own season.
struct Look {
    season: &'static str,
    top: &'static str,
    bottom: &'static str,
}

const LOOKS: [Look; 3] = [
    Look {
        season: "summer",
        top: "black",
        bottom: "white",
    },
    Look {
        season: "autumn",
        top: "red",
        bottom: "blue",
    },
    Look {
        season: "winter",
        top: "green",
        bottom: "black",
    },
];

fn catalog_of_looks() -> Catalog {
    let mut catalog = Catalog::new();
    for number in 0..planted::EACH {
        let look = &LOOKS[number % LOOKS.len()];
        for (role, colour) in [("top", look.top), ("bottom", look.bottom)] {
            let labels = Labels::new()
                .role(role)
                .with("colour", colour)
                .with("season", look.season);
            catalog
                .insert(Item::new(format!("{role}-{number}")).with_labels(labels))
                .unwrap();
        }
    }
    catalog.describe_labels(&planted::schema()).unwrap();
    catalog
}

#[test]
fn factorisation_recovers_planted_prototypes() {
    let catalog = catalog_of_looks();
    let mut real_pairs = Vec::new();
    for number in 0..LOOKS.len() {
        let pair = ["top", "bottom"]
            .map(|role| catalog.representation(&format!("{role}-{number}")).unwrap());
        real_pairs.push((number, pair));
    }
    for recipe in [Recipe::Default, Recipe::Paper] {
        let options = planted::options(recipe).prototypes(8);
        let model = train(&catalog, &planted::pairs(600, 0), &options)
            .unwrap()
            .model;
        let mut prototypes = model.prototypes("top", "bottom").unwrap();
        prototypes.retain(|prototype| prototype.compatible);
        for (
            number,
            Look {
                season,
                top,
                bottom,
            },
        ) in LOOKS.iter().enumerate()
        {
            let wanted = format!("[top, {top}, {season}] with [bottom, {bottom}, {season}]");
            let Some(found) = prototypes
                .iter()
                .find(|found| found.to_string().starts_with(&wanted))
            else {
                panic!("{recipe:?} lacks {wanted}");
            };
            assert_eq!(
                found.nearest_pairs(real_pairs.clone(), 1).unwrap()[0].0,
                number
            );
            assert!(found.score.probability > 0.5);
        }
    }
}

/// The pairs of another shop, which wears each top with the next season's bottoms. `steps` say
/// which of those bottoms, and each is one more than a multiple of three.
fn next_season_pairs(steps: &[usize]) -> Pairings {
    let mut pairs = Vec::new();
    for step in steps {
        for top in 0..planted::EACH {
            let bottom = (top + step) % planted::EACH;
            pairs.push((format!("top-{top}"), format!("bottom-{bottom}")));
        }
    }
    Pairings::from_pairs(pairs)
}

#[test]
fn fine_tuning_keeps_its_start_unless_it_learns_something() {
    let catalog = planted::catalog(0);
    let options = TrainOptions::fine_tuning(&MODELS[0]);
    let kept = train(&catalog, &planted::pairs(40, 5), &options).unwrap();
    assert_eq!(kept.epoch, 0);
    assert_eq!(kept.model.fingerprint(), MODELS[0].fingerprint());

    let tuned = train(
        &catalog,
        &next_season_pairs(&[1, 4, 7]),
        &options.learning_rate(0.02),
    )
    .unwrap();
    let test = next_season_pairs(&[10]);
    let [before, after] = [&MODELS[0], &tuned.model].map(|model| {
        sartor::evaluate(model, &planted::catalog(1), &test)
            .unwrap()
            .auc
    });
    assert!(before < 0.5 && after > 0.75, "{before} and then {after}");
}

#[test]
fn fine_tuning_the_built_in_model_changes_only_the_styling_of_the_roles_that_it_saw() {
    let builtin = CompatibilityModel::pretrained(&cpu()).unwrap();
    let mut catalog = planted::catalog(0);
    catalog.describe_labels(builtin.schema()).unwrap();
    let options = TrainOptions::fine_tuning(&builtin)
        .learning_rate(0.02)
        .epochs(6);
    let tuned = train(&catalog, &next_season_pairs(&[1, 4, 7]), &options)
        .unwrap()
        .model;

    let mut random = support::random(0);
    let [top, bottom, shoes] = ["top", "bottom", "shoes"]
        .map(|role| support::garment(builtin.schema(), role, 0.0, &mut random));
    let [before, after] =
        [&builtin, &tuned].map(|model| model.explain(&top, &bottom).unwrap().aspects);
    for aspect in Aspect::ALL {
        assert!((before[aspect.name()] - after[aspect.name()]).abs() < 1e-5);
    }
    assert!((before["styling"] - after["styling"]).abs() > 1e-3);
    let [before, after] = [&builtin, &tuned].map(|model| model.score(&top, &shoes).unwrap().value);
    assert!((before - after).abs() < 1e-5);
}

#[test]
fn a_group_for_each_product_does_not_stop_learning() {
    let mut catalog = Catalog::new();
    for item in &planted::catalog(0) {
        catalog.insert(item.clone().with_group(item.id())).unwrap();
    }
    let trained = train(
        &catalog,
        &planted::pairs(1500, 0),
        &planted::options(Recipe::Default),
    );
    assert_eq!(
        trained.unwrap().model.fingerprint(),
        MODELS[0].fingerprint()
    );
}

#[test]
fn a_run_that_would_drop_most_of_its_data_is_refused() {
    let catalog = planted::catalog(0);
    let mut rows = Vec::new();
    for [top, good, bad] in planted::triplets(300, 0) {
        // Two bottoms are not worn together. An order of one item was never a pair.
        rows.extend([
            vec![top.clone(), good.clone()],
            vec![top],
            vec![good.clone(), bad.clone()],
            vec![bad, good],
        ]);
    }
    let pairings = Pairings::from_outfits(rows);
    let options = planted::options(Recipe::Default);
    assert_fails(
        train(&catalog, &pairings, &options),
        &["only 600 of the 1800", "roles"],
    );
    assert_eq!(
        train(&catalog, &pairings, &options.least_share_used(0.3))
            .unwrap()
            .skipped,
        900
    );
}

#[test]
fn a_large_order_gives_a_few_pairs_for_each_item() {
    let catalog = planted::catalog(0);
    let mut rows: Vec<Vec<String>> = planted::triplets(100, 0)
        .iter()
        .map(|triplet| triplet[..2].to_vec())
        .collect();
    rows.push(
        catalog
            .iter()
            .skip(50)
            .take(200)
            .map(|item| item.id().into())
            .collect(),
    );
    let trained = train(
        &catalog,
        &Pairings::from_outfits(rows),
        &planted::options(Recipe::Default).refit(true),
    );
    assert!((300..=700).contains(&trained.unwrap().pairs));
}

#[test]
fn a_model_file_says_nothing_of_any_item() {
    let scratch = Scratch::new();
    let mut renamed = Catalog::new();
    for item in &planted::catalog(0) {
        let garment = item.representation().unwrap().clone();
        renamed
            .insert(Item::new(format!("new {}", item.id())).with_representation(garment))
            .unwrap();
    }
    let triplets = planted::triplets(1500, 0);
    let pairs = triplets
        .iter()
        .map(|[top, bottom, _]| (format!("new {top}"), format!("new {bottom}")));
    let trained = train(
        &renamed,
        &Pairings::from_pairs(pairs),
        &planted::options(Recipe::Default),
    );
    trained
        .unwrap()
        .model
        .save(scratch.path("renamed"))
        .unwrap();
    MODELS[0].save(scratch.path("original")).unwrap();
    let [renamed, original] =
        ["renamed", "original"].map(|name| std::fs::read(scratch.path(name)).unwrap());
    assert!(renamed == original);
}

#[test]
fn the_callback_sees_each_epoch_and_can_cancel() {
    let catalog = planted::catalog(0);
    let pairs = planted::pairs(300, 0);
    let options = planted::options(Recipe::Default);
    let mut seen = Vec::new();
    let result = sartor::train_with(&catalog, &pairs, &options, &cpu(), |epoch| {
        seen.push(epoch.number);
        if epoch.number == 2 {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    });
    assert_matches!(result, Err(Error::Cancelled));
    assert_eq!(seen, [1, 2]);

    let cancel = Cancel::new();
    cancel.cancel();
    assert_matches!(
        train(&catalog, &pairs, &options.cancel(cancel)),
        Err(Error::Cancelled)
    );
}

#[test]
fn bad_options_and_data_are_named() {
    let catalog = planted::catalog(0);
    let options = TrainOptions::default();
    for (pair, message) in [
        (("top-0", "hat-9"), "hat-9"),
        (("top-0", "bottom-0"), "too few"),
        (("bottom-0", "bottom-1"), "worn together"),
    ] {
        assert_fails(
            train(&catalog, &Pairings::from_pairs([pair]), &options),
            &[message],
        );
    }
    assert_fails(
        train(&Catalog::new(), &Pairings::default(), &options),
        &["not been described"],
    );
    let huge = Pairings::from_outfits([["top-0"; 201]]);
    assert_fails(train(&catalog, &huge, &options), &["outfit 1", "200"]);
    assert_fails(
        train(&catalog, &huge, &options.learning_rate(f32::NAN)),
        &["learning_rate"],
    );
}

#[test]
fn data_that_a_run_could_not_use_is_not_passed_over_in_silence() {
    let catalog = planted::catalog(0);
    let pairs = planted::pairs(300, 0);
    let of_two_bottoms = Ratings::new([Rating::new("bottom-0", "bottom-1", 5)]).unwrap();
    let options = planted::options(Recipe::Default).ratings(of_two_bottoms);
    assert_fails(
        train(&catalog, &pairs, &options),
        &["0 good pairs", "worn together"],
    );

    let ratings = Ratings::new([Rating::new("top-0", "bottom-0", 5)]).unwrap();
    let options = TrainOptions::fine_tuning(&MODELS[0])
        .ratings(ratings)
        .validation(pairs);
    assert_fails(
        train(&catalog, &Pairings::default(), &options),
        &["validation", "only ratings"],
    );
}

#[test]
fn rows_that_cannot_be_scored_are_counted() {
    let triplets = Pairings::from_triplets([
        ["top-0", "bottom-0", "bottom-1"],
        ["top-0", "gone", "bottom-1"],
        ["top-0", "top-1", "top-2"],
    ]);
    let figures = sartor::evaluate(&MODELS[0], &planted::catalog(0), &triplets).unwrap();
    assert_eq!([figures.triplets, figures.skipped], [1, 2]);
    assert_eq!([figures.auc, figures.mrr], [1.0, 1.0]);
}

#[test]
fn an_error_shows_its_variant_and_its_cause_once() {
    let error = CompatibilityModel::load(Scratch::new().path("missing"), &cpu()).unwrap_err();
    assert_eq!(format!("{error:?}"), format!("Io: {error}"));
    assert!(std::error::Error::source(&error).is_none() && error.to_string().contains("os error"));
}

#[test]
fn the_train_program_refuses_two_starting_points() {
    for other in [["--recipe", "paper"], ["--from", "builtin"]] {
        let output = support::example("train")
            .args(["items.csv", "pairs.csv", "--out", "new", "--model", "old"])
            .args(other)
            .output()
            .unwrap();
        assert!(String::from_utf8_lossy(&output.stderr).contains("cannot be used with"));
    }
}
