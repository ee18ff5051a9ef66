//! Training and evaluation.

use std::ops::ControlFlow;

use sartor::{Catalog, Error, Item, Labels, Pairings, Recipe, TrainOptions, cpu};

use crate::assert_fails;
use crate::planted::{self, MODELS};

#[test]
fn both_recipes_learn_the_planted_rule() {
    for model in &*MODELS {
        assert!(
            planted::auc(model) > 0.99,
            "{:?}: {}",
            model.recipe(),
            planted::auc(model)
        );
    }
}

#[test]
fn probabilities_are_calibrated_against_random_partners() {
    let evaluation =
        sartor::evaluate(&MODELS[0], &planted::catalog(1), &planted::pairs(600, 1)).unwrap();
    // A third of random partners are of the right season, and they tie.
    assert!(
        (evaluation.auc - 5.0 / 6.0).abs() < 0.03
            && evaluation.calibration_error < 0.05
            && evaluation.log_loss < 0.45,
        "{evaluation}"
    );
    let [low, high] = evaluation.intervals["auc"];
    assert!(
        low < evaluation.auc && evaluation.auc < high && evaluation.recall[&1] < evaluation.mrr
    );
    assert!(
        evaluation
            .baselines
            .values()
            .all(|auc| (auc - 0.5).abs() < 0.05),
        "{evaluation}"
    );
}

#[test]
fn a_refit_changes_the_towers_and_keeps_the_calibration_sound() {
    let mut options = planted::options(Recipe::Default);
    options.refit = true;
    let model = planted::train(&options, &cpu());
    let evaluation =
        sartor::evaluate(&model, &planted::catalog(1), &planted::pairs(600, 1)).unwrap();
    assert!(
        model.fingerprint() != MODELS[0].fingerprint() && evaluation.calibration_error < 0.05,
        "{evaluation}"
    );
}

#[test]
fn a_seed_gives_one_model_also_with_two_runs_at_once() {
    let run = |seed| {
        let mut options = planted::options(Recipe::Default);
        options.seed = seed;
        planted::train(&options, &cpu()).fingerprint()
    };
    let [same, other] = std::thread::scope(|scope| {
        [0, 1]
            .map(|seed| scope.spawn(move || run(seed)))
            .map(|run| run.join().unwrap())
    });
    assert_eq!(same, MODELS[0].fingerprint());
    assert_ne!(same, other);
}

#[test]
fn factorisation_recovers_planted_prototypes() {
    let looks = [
        ["black", "summer", "white"],
        ["red", "autumn", "blue"],
        ["green", "winter", "black"],
    ];
    let item = |role, number: usize, colour: usize| {
        let look = looks[number % 3];
        Item::new(format!("{role}-{number}")).with_labels(
            Labels::new()
                .role(role)
                .with("colour", look[colour])
                .with("season", look[1]),
        )
    };
    let mut catalog = Catalog::from_items(
        (0..planted::EACH).flat_map(|number| [item("top", number, 0), item("bottom", number, 2)]),
    )
    .unwrap();
    catalog.describe_labels(&planted::schema()).unwrap();
    for recipe in [Recipe::Default, Recipe::Paper] {
        let mut options = planted::options(recipe);
        options.prototypes = 8;
        let prototypes = sartor::train(&catalog, &planted::pairs(600, 0), &options, &cpu())
            .unwrap()
            .model
            .prototypes("top", "bottom")
            .unwrap();
        for (number, [top, season, bottom]) in looks.into_iter().enumerate() {
            let wanted = [
                format!("top, {top}, {season}"),
                format!("bottom, {bottom}, {season}"),
            ];
            let found = prototypes.iter().find(|found| {
                found.compatible && found.garments.each_ref().map(ToString::to_string) == wanted
            });
            let found = found.unwrap_or_else(|| panic!("{recipe:?} lacks {wanted:?}"));
            let pair = |number| {
                (
                    number,
                    ["top", "bottom"]
                        .map(|role| catalog.representation(&format!("{role}-{number}")).unwrap()),
                )
            };
            assert_eq!(
                found.nearest_pairs((0..3).map(pair), 1).unwrap()[0].0,
                number
            );
            assert!(found.score.probability > 0.5);
        }
    }
}

#[test]
fn fine_tuning_keeps_its_start_unless_it_learns_something() {
    let (catalog, mut options) = (planted::catalog(0), TrainOptions::fine_tuning(&MODELS[0]));
    let kept = sartor::train(&catalog, &planted::pairs(40, 5), &options, &cpu()).unwrap();
    assert_eq!(
        (kept.epoch, kept.model.fingerprint()),
        (0, MODELS[0].fingerprint())
    );

    // Another shop wears each top with the next season's bottoms.
    let shifted = |step| {
        (0..planted::EACH).map(move |top| {
            (
                format!("top-{top}"),
                format!("bottom-{}", (top + step) % planted::EACH),
            )
        })
    };
    options.learning_rate = 0.02;
    let tuned = sartor::train(
        &catalog,
        &Pairings::from_pairs([1, 4, 7].into_iter().flat_map(shifted)),
        &options,
        &cpu(),
    )
    .unwrap();
    let auc = |model| {
        sartor::evaluate(
            model,
            &planted::catalog(1),
            &Pairings::from_pairs(shifted(10)),
        )
        .unwrap()
        .auc
    };
    assert!(auc(&MODELS[0]) < 0.5 && auc(&tuned.model) > 0.75);
}

#[test]
fn the_callback_sees_each_epoch_and_can_cancel() {
    let mut seen = Vec::new();
    let result = sartor::train_with(
        &planted::catalog(0),
        &planted::pairs(300, 0),
        &planted::options(Recipe::Default),
        &cpu(),
        |epoch| {
            seen.push(epoch.number);
            if epoch.number == 2 {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        },
    );
    assert!(matches!(result, Err(Error::Cancelled)) && seen == [1, 2]);
}

#[test]
fn bad_options_and_data_are_named() {
    let (catalog, mut options) = (planted::catalog(0), TrainOptions::default());
    let train = |pairs: &[(&str, &str)], options: &TrainOptions| {
        sartor::train(
            &catalog,
            &Pairings::from_pairs(pairs.iter().copied()),
            options,
            &cpu(),
        )
    };
    assert_fails(train(&[("top-0", "hat-9")], &options), &["hat-9"]);
    assert_fails(train(&[("top-0", "bottom-0")], &options), &["too few"]);
    assert_fails(
        train(&[("bottom-0", "bottom-1")], &options),
        &["worn together"],
    );
    assert_fails(
        sartor::train(&Catalog::new(), &Pairings::default(), &options, &cpu()),
        &["not been described"],
    );
    let huge = Pairings::from_outfits([["top-0"; 201]]);
    assert_fails(
        sartor::train(&catalog, &huge, &options, &cpu()),
        &["outfit 1", "200"],
    );
    options.learning_rate = f32::NAN;
    assert_fails(train(&[], &options), &["learning_rate"]);
}

#[test]
fn rows_that_cannot_be_scored_are_counted() {
    let triplets = [
        ["top-0", "bottom-0", "bottom-1"],
        ["top-0", "gone", "bottom-1"],
        ["top-0", "top-1", "top-2"],
    ];
    let evaluation = sartor::evaluate(
        &MODELS[0],
        &planted::catalog(0),
        &Pairings::from_triplets(triplets),
    )
    .unwrap();
    assert_eq!(
        (
            evaluation.triplets,
            evaluation.skipped,
            evaluation.auc,
            evaluation.mrr
        ),
        (1, 2, 1.0, 1.0)
    );
}
