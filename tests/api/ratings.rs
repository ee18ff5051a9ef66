//! Reading ratings, and training on them.

use std::sync::LazyLock;

use sartor::{
    Aspect, Catalog, CompatibilityModel, Pairings, Rating, Ratings, Recipe, TrainOptions, cpu,
};

use crate::planted;
use crate::{Scratch, assert_fails};

fn read(text: &str) -> sartor::Result<Ratings> {
    Ratings::read(Scratch::new().write("ratings.csv", text))
}

fn numbers(text: &str) -> Vec<u8> {
    read(text)
        .unwrap()
        .iter()
        .map(|rated| rated.rating)
        .collect()
}

#[test]
fn ratings_are_read_as_people_write_them() {
    let ratings =
        read("Our ratings\n\nTop;Bottom;Stars;Why\n07;b;2,0;Color and Pattern\n").unwrap();
    let expected = Rating::new("07", "b", 2)
        .reason(Aspect::Colour)
        .reason(Aspect::Pattern);
    assert_eq!(ratings, Ratings::new([expected]).unwrap());
    assert_eq!(numbers("first,second,rating\na,b,1\na,c,4.6\n"), [1, 5]);
    assert_eq!(numbers("first,second,rating\na,b,1\na,c,0\n"), [4, 2]);
    assert_eq!(numbers("first,second,label\na,b,1\n"), [4]);
    assert_eq!(
        numbers("first,second,rating\na,b,Yes\na,c,no\na,d,passable\n"),
        [4, 2, 3]
    );
}

#[test]
fn unclear_ratings_are_refused_with_their_row() {
    assert_fails(
        read("first,second,rating\na,b,4\na,c,8\n"),
        &["row 3", "\"8\""],
    );
    assert_fails(
        read("first,second,rating\na,b,4\na,c,0\n"),
        &["row 3", "scale"],
    );
    assert_fails(
        read("first,second,rating\na,b,1\n"),
        &["row 2", "yes or no"],
    );
    assert_fails(
        read("first,second,rating,reason\na,b,2,ugly\n"),
        &["row 2", "ugly", "formality"],
    );
    assert_fails(read("first,second,note\na,b,2\n"), &["rating"]);
    assert_fails(Ratings::new([Rating::new("a", "b", 6)]), &["from 1 to 5"]);
}

/// The planted shop's pairs, rated by two rules: seasons must agree, and two florals clash.
fn rated(catalog: &Catalog, seed: u64, with_reasons: bool) -> Ratings {
    let mut ratings = Vec::new();
    for [top, good, bad] in planted::triplets(400, seed) {
        for (bottom, same_season) in [(good, true), (bad, false)] {
            let pair = [&top, &bottom].map(|id| catalog.representation(id).unwrap());
            let both_floral = pair
                .iter()
                .all(|garment| garment.most_likely("pattern").unwrap().0 == "floral");
            let mut rating = Rating::yes_or_no(&top, &bottom, same_season && !both_floral);
            if with_reasons && !same_season {
                rating = rating.reason(Aspect::Season);
            }
            if with_reasons && both_floral {
                rating = rating.reason(Aspect::Pattern);
            }
            ratings.push(rating);
        }
    }
    Ratings::new(ratings).unwrap()
}

fn train(options: TrainOptions, with_reasons: bool) -> CompatibilityModel {
    let catalog = planted::catalog(0);
    let options = options.ratings(rated(&catalog, 0, with_reasons));
    sartor::train(&catalog, &Pairings::default(), &options, &cpu())
        .unwrap()
        .model
}

static MODEL: LazyLock<CompatibilityModel> =
    LazyLock::new(|| train(planted::options(Recipe::Default), true));

fn assert_has_learned_the_rules(model: &CompatibilityModel) {
    let catalog = planted::catalog(1);
    let figures = sartor::evaluate_ratings(model, &catalog, &rated(&catalog, 1, true)).unwrap();
    assert!(figures.good_flagged.unwrap() < 0.03, "{figures}");
    assert!(figures.clashes_caught.unwrap() > 0.95, "{figures}");
    assert!(figures.right_reason.unwrap() > 0.95, "{figures}");
}

#[test]
fn ratings_alone_teach_what_clashes_and_why() {
    assert_has_learned_the_rules(&MODEL);
}

#[test]
fn a_yes_or_no_without_reasons_is_enough() {
    assert_has_learned_the_rules(&train(planted::options(Recipe::Default), false));
}

#[test]
fn ratings_give_aspects_to_a_model_that_had_none() {
    assert_has_learned_the_rules(&train(TrainOptions::fine_tuning(&planted::MODELS[0]), true));
}

#[test]
fn a_model_with_aspects_is_the_same_when_it_is_loaded() {
    let scratch = Scratch::new();
    MODEL.save(scratch.path("model")).unwrap();
    let loaded = CompatibilityModel::load(scratch.path("model"), &cpu()).unwrap();
    let catalog = planted::catalog(1);
    let [top, bottom] = ["top-0", "bottom-1"].map(|id| catalog.representation(id).unwrap());
    assert_eq!(loaded.latent(top).unwrap(), MODEL.latent(top).unwrap());
    assert_eq!(
        loaded.score(top, bottom).unwrap(),
        MODEL.score(top, bottom).unwrap()
    );
}

#[test]
fn too_few_ratings_or_the_papers_recipe_are_refused() {
    let catalog = planted::catalog(0);
    let few = Ratings::new([
        Rating::new("top-0", "bottom-0", 5),
        Rating::new("top-0", "bottom-1", 1),
    ])
    .unwrap();
    for (recipe, message) in [
        (Recipe::Default, "1 good pairs and 1 clashes"),
        (Recipe::Paper, "paper"),
    ] {
        let options = planted::options(recipe).ratings(few.clone());
        assert_fails(
            sartor::train(&catalog, &planted::pairs(300, 0), &options, &cpu()),
            &[message],
        );
    }
}
