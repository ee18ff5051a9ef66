//! Whole outfits.

use proptest::prelude::*;
use sartor::{
    Blanks, Catalog, CompatibilityModel, Item, Recommender, Search, SemanticRepresentation, cpu,
};

use crate::planted::{self, MODELS};
use crate::{Scratch, assert_fails, support};

const ROLES: [&str; 6] = ["top", "outerwear", "dress", "bottom", "shoes", "bag"];

fn wardrobe(each: usize, seed: u64) -> (CompatibilityModel, Recommender) {
    let model = CompatibilityModel::pretrained(&cpu()).unwrap();
    let shop = Recommender::new(
        &model,
        support::wardrobe(model.schema(), &ROLES, each, seed),
    )
    .unwrap();
    (model, shop)
}

fn garments<'a>(catalog: &'a Catalog, ids: &[impl AsRef<str>]) -> Vec<&'a SemanticRepresentation> {
    ids.iter()
        .map(|id| catalog.representation(id.as_ref()).unwrap())
        .collect()
}

/// Every outfit that can be worn from three items of each role.
fn all_outfits() -> Vec<Vec<String>> {
    let bodies: [&[&str]; 4] = [
        &["top", "bottom"],
        &["top", "outerwear", "bottom"],
        &["dress"],
        &["outerwear", "dress"],
    ];
    let of_roles = |roles: Vec<&'static str>| {
        (0..3usize.pow(roles.len() as u32)).map(move |code| {
            roles
                .iter()
                .zip(0..)
                .map(|(role, place)| format!("{role}-{}", code / 3usize.pow(place) % 3))
                .collect()
        })
    };
    bodies
        .into_iter()
        .flat_map(|body| of_roles([body, &["shoes", "bag"]].concat()))
        .collect()
}

proptest! {
    #![proptest_config(crate::cases(12))]

    #[test]
    fn completion_equals_exhaustive_search(seed: u64, start in prop::sample::select(vec![&[][..], &["top-1"], &["shoes-0"], &["dress-2", "bag-0"]])) {
        let ((model, shop), outfits) = (wardrobe(3, seed), all_outfits());
        let around = outfits.iter().filter(|outfit| start.iter().all(|id| outfit.contains(&id.to_string())));
        let best = around.map(|outfit| model.score_outfit(garments(shop.catalog(), outfit)).unwrap().value).fold(f32::MIN, f32::max);
        let found = shop.complete(start.iter().copied(), &Search::best(3)).unwrap();
        prop_assert!(found.len() == 3 && (found[0].score.value - best).abs() < 1e-4);
        let mut seen = Vec::new();
        for completion in found {
            let mut ids: Vec<_> = completion.items.into_iter().map(Item::id).chain(start.iter().copied()).map(String::from).collect();
            ids.sort_by_key(|id| ROLES.iter().position(|role| id.starts_with(role)));
            prop_assert!((model.score_outfit(garments(shop.catalog(), &ids)).unwrap().value - completion.score.value).abs() < 1e-4);
            prop_assert!(outfits.contains(&ids) && !seen.contains(&ids), "{:?}", ids);
            seen.push(ids);
        }
    }

    #[test]
    fn replacing_the_weakest_item_raises_the_score(seed: u64) {
        let ((model, shop), mut ids) = (wardrobe(40, seed), ["top-0", "bottom-0", "shoes-0", "bag-0"]);
        let explanation = model.explain_outfit(garments(shop.catalog(), &ids)).unwrap();
        prop_assert!(explanation.fits.iter().all(|&fit| fit >= explanation.fits[explanation.weakest]));
        for found in shop.suggest_outfit(ids, &Search::best(3)).unwrap().alternatives {
            ids[explanation.weakest] = found.item.id();
            let score = model.score_outfit(garments(shop.catalog(), &ids)).unwrap();
            prop_assert!(score.value > explanation.score.value && (score.value - found.score.value).abs() < 1e-4);
        }
    }
}

#[test]
fn completion_follows_the_filters() {
    let (_, shop) = wardrobe(30, 0);
    let found = shop
        .complete(
            ["top-1"],
            &Search::best(5).having("stock", "yes").same("department"),
        )
        .unwrap();
    assert_eq!(found.len(), 5);
    assert!(found.iter().flat_map(|outfit| &outfit.items).all(|item| [
        item.metadata("stock"),
        item.metadata("department")
    ] == [
        Some("yes"),
        Some("men")
    ]));
}

#[test]
fn only_what_can_be_worn_is_scored() {
    let (model, shop) = wardrobe(2, 0);
    let score = |ids: &[&str]| model.score_outfit(garments(shop.catalog(), ids));
    assert_fails(score(&["dress-0", "bottom-0"]), &["not worn together"]);
    assert_fails(
        score(&["top-0", "shoes-0", "shoes-1"]),
        &["shoes with shoes"],
    );
    assert_fails(score(&["top-0"]), &["from 2"]);
    assert!(score(&["dress-0", "top-0"]).is_ok());
    let pair = garments(shop.catalog(), &["top-0", "bottom-0"]);
    assert_eq!(
        score(&["top-0", "bottom-0"]).unwrap().probability,
        model.score(pair[0], pair[1]).unwrap().probability
    );
}

#[test]
fn blanks_are_scored_and_the_rest_counted() {
    let rows = "outfit,answer,wrong1,wrong2\ntop-0,bottom-0,bottom-1,bottom-2\ntop-1,bottom-0,bottom-1,bottom-4\ntop-0 gone,bottom-0,bottom-1,bottom-2\n";
    assert_fails(
        Blanks::read(Scratch::new().write("blanks.csv", format!("{rows}top-0,,bottom-1,bottom-2"))),
        &["row 5", "answer is blank"],
    );
    let blanks = Blanks::read(Scratch::new().write("blanks.csv", rows)).unwrap();
    let evaluation = sartor::evaluate_blanks(&MODELS[0], &planted::catalog(0), &blanks).unwrap();
    assert_eq!(
        (
            evaluation.fill_in_the_blank,
            evaluation.outfit_auc,
            evaluation.questions,
            evaluation.skipped
        ),
        (0.5, 0.5, 2, 1)
    );
}
