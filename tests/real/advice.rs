//! Whether the built-in model's verdicts, reasons and suggestions are any good on real garments.

use std::sync::LazyLock;

use sartor::{
    Catalog, Item, Pairings, Ratings, Recommender, Search, Verdict, evaluate, evaluate_ratings,
};

use crate::{BARE_MANGO, MODEL, at_least, at_most, data, described, mango, mean};

static JUDGED: LazyLock<Catalog> = LazyLock::new(|| described("judged/items.csv"));

fn validation_ratings() -> Ratings {
    Ratings::read(data("judged/ratings-valid.csv")).unwrap()
}

#[test]
#[ignore = "needs SARTOR_DATA"]
fn verdicts_and_reasons_agree_with_the_ratings() {
    let ratings = validation_ratings();
    let figures = evaluate_ratings(&MODEL, &JUDGED, &ratings).unwrap();
    println!("{figures}");
    at_least("AUC of good against clash", figures.auc.unwrap(), 0.96);
    at_most("good pairs flagged", figures.good_flagged.unwrap(), 0.03);
    at_least("clashes caught", figures.clashes_caught.unwrap(), 0.75);
    at_least("a right reason", figures.right_reason.unwrap(), 0.85);

    for audience in ["women", "men"] {
        let own = ratings.iter().filter(|rated| {
            JUDGED.get(&rated.first).unwrap().metadata("audience") == Some(audience)
        });
        let figures =
            evaluate_ratings(&MODEL, &JUDGED, &Ratings::new(own.cloned()).unwrap()).unwrap();
        at_least(&format!("AUC for {audience}"), figures.auc.unwrap(), 0.96);
    }
}

#[test]
#[ignore = "needs SARTOR_DATA"]
fn few_real_pairs_are_called_a_clash() {
    for name in ["pairs-valid", "outfits-valid"] {
        let figures = evaluate(&MODEL, &BARE_MANGO, &mango(name, &BARE_MANGO)).unwrap();
        at_most(
            &format!("Mango's {name} flagged, from photos"),
            figures.flagged,
            0.05,
        );
    }
    let mut fashionvc = Catalog::open(data("fashionvc/items.csv")).unwrap();
    fashionvc.describe_labels(MODEL.schema()).unwrap();
    let pairs = Pairings::read(data("fashionvc/triplets-valid.csv"), &fashionvc).unwrap();
    let figures = evaluate(&MODEL, &fashionvc, &pairs).unwrap();
    at_most(
        "FashionVC's pairs flagged, from labels",
        figures.flagged,
        0.05,
    );
}

#[test]
#[ignore = "needs SARTOR_DATA"]
fn clashes_get_suggestions_that_mend_them() {
    let shop = Recommender::new(&MODEL, JUDGED.clone()).unwrap();
    let mut mended = Vec::new();
    let mut addresses_the_reason = Vec::new();
    for rated in validation_ratings().iter() {
        let suggestions = shop
            .suggest(&rated.first, &rated.second, &Search::best(1))
            .unwrap();
        let Some(reason) = suggestions.reason else {
            continue;
        };
        let first = suggestions.alternatives.first();
        mended.push(first.is_some_and(|found| found.score.verdict == Verdict::Good));
        let advice = suggestions.discordant.unwrap();
        addresses_the_reason.push(reason.attributes().contains(&advice.cue.attribute.as_str()));
    }
    at_least(
        &format!("of {} clashes, made good", mended.len()),
        mean(mended),
        0.9,
    );
    at_least(
        "the advice addresses the reason",
        mean(addresses_the_reason),
        0.9,
    );
}

/// A model that had seen only a shop's photos called half of these a clash.
#[test]
#[ignore = "needs SARTOR_DATA"]
fn phone_photos_are_not_held_against_a_garment() {
    let home = described("home/items.csv");
    let mut tops = Vec::new();
    let mut bottoms = Vec::new();
    // Training measured what phone photos look like on the other half.
    for garment in home
        .iter()
        .skip(1)
        .step_by(2)
        .filter_map(Item::representation)
    {
        match garment.role() {
            "bottom" => bottoms.push(garment),
            _ => tops.push(garment),
        }
    }
    let scores = MODEL.score_matrix(tops, bottoms).unwrap().concat();
    let flagged = mean(scores.iter().map(|score| score.verdict == Verdict::Clash));
    at_most("random pairs of phone photos flagged", flagged, 0.35);
}
