//! Whether suggestions and recommendations on real garments are any good.

use std::collections::{BTreeSet, HashSet};
use std::sync::LazyLock;

use sartor::{
    Catalog, CompatibilityModel, DiscordantRule, Recipe, Recommender, Search,
    SemanticRepresentation, TrainOptions, cpu,
};

use crate::{BARE_MANGO, MODEL, at_least, data, mango, mean};

/// The items of the validation pairs.
static SHOP: LazyLock<Recommender> = LazyLock::new(|| {
    let pairs = mango("pairs-valid", &BARE_MANGO);
    let ids: HashSet<_> = pairs.iter().flatten().collect();
    Recommender::new(
        &MODEL,
        Catalog::from_items(
            BARE_MANGO
                .iter()
                .filter(|item| ids.contains(item.id()))
                .cloned(),
        )
        .unwrap(),
    )
    .unwrap()
});

/// A second opinion, from the other recipe.
static JUDGE: LazyLock<CompatibilityModel> = LazyLock::new(|| {
    sartor::train(
        &BARE_MANGO,
        &mango("outfits-train", &BARE_MANGO),
        &TrainOptions::new(Recipe::Paper),
        &cpu(),
    )
    .unwrap()
    .model
});

/// The negative pairs that the built-in model finds poor and the judge can score.
fn poor_pairs() -> Vec<[&'static SemanticRepresentation; 2]> {
    let rows = csv::Reader::from_path(data("mango/triplets-valid.csv"))
        .unwrap()
        .into_deserialize::<[String; 3]>();
    let ids: BTreeSet<_> = rows
        .map(Result::unwrap)
        .map(|[top, _, negative]| [top, negative])
        .collect();
    let pairs = ids.iter().filter_map(|[top, bottom]| {
        Some([
            BARE_MANGO.representation(top).ok()?,
            BARE_MANGO.representation(bottom).ok()?,
        ])
    });
    pairs
        .filter(|[top, bottom]| {
            MODEL
                .score(top, bottom)
                .is_ok_and(|score| score.probability < 0.5)
                && JUDGE.score(top, bottom).is_ok()
        })
        .collect()
}

fn judged_better(
    pair: [&SemanticRepresentation; 2],
    side: usize,
    instead: &SemanticRepresentation,
) -> bool {
    JUDGE.score(pair[1 - side], instead).unwrap().value
        > JUDGE.score(pair[0], pair[1]).unwrap().value
}

#[test]
#[ignore = "needs SARTOR_DATA"]
fn poor_pairs_get_close_suggestions_that_another_model_agrees_with() {
    let (pairs, mut kept, mut agreed) = (poor_pairs(), Vec::new(), Vec::new());
    for &pair in &pairs {
        let suggestions = SHOP.suggest(pair[0], pair[1], &Search::best(1)).unwrap();
        let Some((found, change)) = suggestions.alternatives.first().zip(suggestions.discordant)
        else {
            continue;
        };
        let (old, new) = (
            pair[change.cue.garment],
            found.item.representation().unwrap(),
        );
        let others = old
            .segments()
            .filter(|segment| segment.name() != change.cue.attribute);
        kept.push(mean(others.filter_map(|segment| {
            Some(segment.most_likely()?.0 == new.most_likely(segment.name())?.0)
        })));
        agreed.push(judged_better(pair, change.cue.garment, new));
    }
    at_least(
        &format!("of {} poor pairs, with a suggestion", pairs.len()),
        kept.len() as f64 / pairs.len() as f64,
        0.9,
    );
    at_least("other attributes kept", mean(kept), 0.5);
    at_least("the judge agrees", mean(agreed), 0.8);
}

#[test]
#[ignore = "needs SARTOR_DATA"]
fn the_rule_of_gain_beats_the_papers() {
    let agreement = |rule| {
        let (gains, agreed): (Vec<_>, Vec<_>) = (poor_pairs().into_iter())
            .filter_map(|pair| {
                let change = MODEL.discordant(pair[0], pair[1], rule).unwrap()?;
                let mut edited = pair[change.cue.garment].clone();
                edited
                    .set(&change.cue.attribute, &change.change_to)
                    .unwrap();
                Some((
                    change.gain,
                    judged_better(pair, change.cue.garment, &edited),
                ))
            })
            .unzip();
        println!(
            "{rule:?}: mean gain {:.3}, the judge agrees {:.4}",
            mean(gains),
            mean(agreed.clone())
        );
        mean(agreed)
    };
    assert!(agreement(DiscordantRule::Gain) > agreement(DiscordantRule::Prototype));
}

#[test]
#[ignore = "needs SARTOR_DATA"]
fn variety_covers_more_of_the_catalogue() {
    let (pairs, role) = (mango("pairs-valid", &BARE_MANGO), |id| {
        SHOP.catalog().representation(id).unwrap().role()
    });
    let pairs: Vec<_> = pairs
        .iter()
        .filter(|pair| ["top", "outerwear"].contains(&role(pair[0])) && role(pair[1]) == "bottom")
        .collect();
    let bottoms = SHOP
        .catalog()
        .iter()
        .filter(|item| role(item.id()) == "bottom")
        .count() as f64;
    let [exact, _, varied] = [0.0, 0.5, 1.0].map(|variety| {
        let lists = SHOP
            .recommend_batch(
                pairs.iter().map(|pair| pair[0]),
                &Search::best(10).variety(variety),
            )
            .unwrap();
        let recall = mean(
            lists
                .iter()
                .zip(&pairs)
                .map(|(list, pair)| list.iter().any(|found| found.item.id() == pair[1])),
        );
        let coverage =
            HashSet::<&str>::from_iter(lists.iter().flatten().map(|found| found.item.id())).len()
                as f64
                / bottoms;
        at_least(
            &format!("variety {variety}: coverage {coverage:.3} of {bottoms} bottoms, Recall@10"),
            recall,
            20.0 / bottoms,
        );
        coverage
    });
    assert!(varied > exact);
}
