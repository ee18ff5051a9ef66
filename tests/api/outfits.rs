//! Whole outfits: scored, completed, and made for every item.

mod completion;
mod looks;

use sartor::{Blanks, Catalog, Recommender, Search, SemanticRepresentation};

use crate::planted::{self, MODELS};
use crate::searching::model;
use crate::{Scratch, assert_fails, support};

const ROLES: [&str; 6] = ["top", "outerwear", "dress", "bottom", "shoes", "bag"];

/// A shop with `each` random garments of every role.
fn wardrobe(each: usize, seed: u64) -> Recommender {
    let model = model();
    Recommender::new(
        &model,
        support::wardrobe(model.schema(), &ROLES, each, seed),
    )
    .unwrap()
}

fn garments<'a>(catalog: &'a Catalog, ids: &[impl AsRef<str>]) -> Vec<&'a SemanticRepresentation> {
    let garments = ids.iter().map(|id| catalog.representation(id.as_ref()));
    garments.collect::<Result<_, _>>().unwrap()
}

#[test]
fn replacing_an_item_of_a_clashing_outfit_raises_its_score() {
    let model = &MODELS[0];
    let shop = Recommender::new(model, planted::catalog(1)).unwrap();
    for [top, _, bad] in planted::triplets(10, 1) {
        let outfit = [top, bad];
        let before = model
            .score_outfit(garments(shop.catalog(), &outfit))
            .unwrap();
        let suggestions = shop
            .suggest_outfit(&outfit, &Search::best(3).keep(0))
            .unwrap();
        assert_eq!(suggestions.alternatives.len(), 3);
        for found in suggestions.alternatives {
            let changed = [outfit[0].as_str(), found.item.id()];
            let after = model
                .score_outfit(garments(shop.catalog(), &changed))
                .unwrap();
            assert!(after.value > before.value);
            assert!((after.value - found.score.value).abs() < 1e-3);
        }
    }
}

#[test]
fn only_what_can_be_worn_is_scored() {
    let shop = wardrobe(2, 0);
    let model = shop.model();
    let catalog = shop.catalog();
    let dress_and_bottom = garments(catalog, &["dress-0", "bottom-0"]);
    assert_fails(model.score_outfit(dress_and_bottom), &["not worn together"]);
    let two_pairs_of_shoes = garments(catalog, &["top-0", "shoes-0", "shoes-1"]);
    assert_fails(
        model.score_outfit(two_pairs_of_shoes),
        &["shoes with shoes"],
    );
    assert_fails(
        model.score_outfit(garments(catalog, &["top-0"])),
        &["from 2"],
    );
    assert!(
        model
            .score_outfit(garments(catalog, &["dress-0", "top-0"]))
            .is_ok()
    );

    let pair = garments(catalog, &["top-0", "bottom-0"]);
    let as_a_pair = model.score(pair[0], pair[1]).unwrap();
    let as_an_outfit = model.score_outfit(pair).unwrap();
    assert!((as_a_pair.probability - as_an_outfit.probability).abs() < 1e-4);
}

#[test]
fn blanks_are_scored_and_the_rest_counted() {
    let rows = "outfit,answer,wrong1,wrong2\n\
                top-0,bottom-0,bottom-1,bottom-2\n\
                top-1,bottom-0,bottom-1,bottom-4\n\
                top-0 gone,bottom-0,bottom-1,bottom-2\n";
    let scratch = Scratch::new();
    let no_answer = scratch.write("bad.csv", format!("{rows}top-0,,bottom-1,bottom-2"));
    assert_fails(Blanks::read(no_answer), &["row 5", "answer is blank"]);

    let blanks = Blanks::read(scratch.write("blanks.csv", rows)).unwrap();
    let evaluation = sartor::evaluate_blanks(&MODELS[0], &planted::catalog(0), &blanks).unwrap();
    assert_eq!(evaluation.fill_in_the_blank, 0.5);
    assert_eq!(evaluation.outfit_auc, 0.5);
    assert_eq!(evaluation.questions, 2);
    assert_eq!(evaluation.skipped, 1);
}
