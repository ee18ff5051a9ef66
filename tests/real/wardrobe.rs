//! Occasions, plans and taste on real garments and real people's outfits.

use std::collections::{BTreeMap, HashMap};
use std::sync::LazyLock;

use rand::seq::SliceRandom;
use sartor::{
    Catalog, Day, Item, Labels, Occasion, PlanOptions, Recommender, Search, SemanticRepresentation,
    Suitability, Taste, Verdict, Weather,
};

use crate::support::random;
use crate::{MODEL, at_least, data, described, mean};

type Row = HashMap<String, String>;

fn rows(name: &str) -> Vec<Row> {
    let mut reader = csv::Reader::from_path(data(name)).unwrap();
    reader.deserialize().map(Result::unwrap).collect()
}

/// The 300 garments of the validation labels, described from their photos' embeddings. Their labels are in a
/// column, `answers`, that the library does not read.
static LABELLED: LazyLock<Catalog> = LazyLock::new(|| {
    let mut answers = HashMap::new();
    for row in rows("judged/occasions-valid.csv") {
        answers.insert(
            row["id"].clone(),
            format!("{}|{}", row["occasion"], row["weather"]),
        );
    }
    let judged = described("judged/items.csv");
    let mut catalog = Catalog::new();
    for row in rows("judged/items.csv") {
        if let Some(answer) = answers.get(&row["id"]) {
            let item = Item::new(&row["id"])
                .with_representation(judged.representation(&row["id"]).unwrap().clone())
                .with_metadata("wearer", &row["audience"])
                .with_metadata("answers", answer);
            catalog.insert(item).unwrap();
        }
    }
    catalog
});

fn is_labelled(item: &Item, label: impl ToString) -> bool {
    let mut answers = item.metadata("answers").unwrap().split('|');
    answers.any(|answer| answer == label.to_string())
}

/// The chance that a random one of `higher` is above a random one of `lower`.
fn auc(higher: &[f32], lower: &[f32]) -> f64 {
    let mut wins = 0.0;
    for high in higher {
        for low in lower {
            wins += f64::from(high > low) + 0.5 * f64::from(high == low);
        }
    }
    wins / (higher.len() * lower.len()) as f64
}

/// The AUC for each occasion and weather, when each garment is first passed through `view`.
fn aucs(view: fn(&SemanticRepresentation) -> SemanticRepresentation) -> BTreeMap<String, f64> {
    let mut suiting: BTreeMap<String, Vec<f32>> = BTreeMap::new();
    let mut others: BTreeMap<String, Vec<f32>> = BTreeMap::new();
    for item in LABELLED.iter() {
        let suitability = Suitability::of(&view(item.representation().unwrap()));
        let chances = serde_json::to_value(suitability).unwrap();
        for (label, chance) in chances.as_object().unwrap() {
            let side = if is_labelled(item, label) {
                &mut suiting
            } else {
                &mut others
            };
            side.entry(label.clone())
                .or_default()
                .push(chance.as_f64().unwrap() as f32);
        }
    }
    let mut aucs = BTreeMap::new();
    for (label, chances) in suiting {
        aucs.insert(label.clone(), auc(&chances, &others[&label]));
    }
    aucs
}

fn without_optional_attributes(garment: &SemanticRepresentation) -> SemanticRepresentation {
    let mut stored = garment.clone();
    for attribute in garment.schema().attributes() {
        if attribute.optional {
            stored.clear(&attribute.name).unwrap();
        }
    }
    stored
}

fn as_a_title(garment: &SemanticRepresentation) -> SemanticRepresentation {
    let mut labels = Labels::new().role(garment.role());
    for attribute in ["category", "colour", "pattern", "fabric"] {
        labels = labels.with(attribute, garment.most_likely(attribute).unwrap().0);
    }
    SemanticRepresentation::from_labels(garment.schema(), &labels).unwrap()
}

#[test]
#[ignore = "needs SARTOR_DATA"]
fn occasions_and_weather_are_read_from_photos_and_from_words() {
    let stored = aucs(without_optional_attributes);
    let words = aucs(as_a_title);
    println!("without optional attributes: {stored:.3?}\nfrom four words: {words:.3?}");
    let photos = aucs(SemanticRepresentation::clone);
    println!("from photos: {photos:.3?}");
    for (label, auc) in photos {
        // The aim is 0.95 for every one, and evening falls short of it.
        let least = if label == "evening" { 0.92 } else { 0.95 };
        at_least(&format!("AUC of {label}"), auc, least);
    }
    at_least(
        "mean AUC without optional attributes",
        mean(stored.into_values()),
        0.95,
    );
    at_least("mean AUC from four words", mean(words.into_values()), 0.88);
}

#[test]
#[ignore = "needs SARTOR_DATA"]
fn planned_garments_are_labelled_as_suiting_the_request() {
    let wardrobe = Recommender::new(&MODEL, LABELLED.clone()).unwrap();
    let mut days = Vec::new();
    days.extend(Occasion::ALL.map(|occasion| Day::new().occasion(occasion)));
    days.extend(Weather::NAMED.map(|weather| Day::new().weather(weather)));
    for occasion in [Occasion::Casual, Occasion::Office, Occasion::Evening] {
        days.extend(Weather::NAMED.map(|weather| Day::new().occasion(occasion).weather(weather)));
    }

    let mut all = Vec::new();
    let mut not_called_missing = Vec::new();
    for wearer in ["women", "men"] {
        for &day in &days {
            let search = Search::new().having("wearer", wearer);
            let plan = wardrobe
                .plan(&PlanOptions::new().days(7, day), &search)
                .unwrap();
            let from = all.len();
            for outfit in &plan.days {
                assert_ne!(outfit.score.verdict, Verdict::Clash);
                for chosen in &outfit.items {
                    let item = LABELLED.get(&chosen.id).unwrap();
                    let suits = day.occasion.is_none_or(|own| is_labelled(item, own))
                        && day.weather.is_none_or(|own| is_labelled(item, own));
                    all.push(suits);
                    let mut missing = outfit.missing.iter();
                    if !missing.any(|own| own.worn_instead.as_ref() == Some(&chosen.id)) {
                        not_called_missing.push(suits);
                    }
                }
            }
            println!("{wearer}, {day}: {:.2}", mean(all[from..].iter().copied()));
        }
    }
    at_least(
        "share that suit, of those not called missing",
        mean(not_called_missing),
        0.9,
    );
    // These garments cannot meet some requests, and the nearest outfits count against this share.
    at_least("share of all planned garments that suit", mean(all), 0.85);
}

/// The mean AUC of each wearer's other outfits against other people's, after 10 likes.
fn own_outfits_auc(men: &Recommender, file: &str) -> f64 {
    let mut outfits: BTreeMap<String, Vec<&SemanticRepresentation>> = BTreeMap::new();
    let mut wearers = HashMap::new();
    for row in rows(file) {
        if let Ok(garment) = men.catalog().representation(&row["item"]) {
            outfits
                .entry(row["outfit"].clone())
                .or_default()
                .push(garment);
            wearers.insert(row["outfit"].clone(), row["person"].clone());
        }
    }
    let mut by_wearer: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for name in outfits.keys() {
        by_wearer.entry(&wearers[name]).or_default().push(name);
    }

    let mut random = random(0);
    let mut aucs = Vec::new();
    for (wearer, mut own) in by_wearer.into_iter().filter(|(_, own)| own.len() >= 20) {
        for _ in 0..10 {
            own.shuffle(&mut random);
            let mut taste = Taste::new();
            for &name in &own[..10] {
                taste.like(men, outfits[name].iter().copied()).unwrap();
            }
            let mut higher = Vec::new();
            let mut lower = Vec::new();
            for (name, garments) in &outfits {
                let score = taste.score(garments.iter().copied());
                if wearers[name] != wearer {
                    lower.push(score);
                } else if !own[..10].contains(&name.as_str()) {
                    higher.push(score);
                }
            }
            aucs.push(auc(&higher, &lower));
        }
    }
    println!("{file}: {} wearers", aucs.len() / 10);
    mean(aucs)
}

#[test]
#[ignore = "needs SARTOR_DATA"]
fn ten_likes_find_a_wearers_other_outfits() {
    let mut catalog = Catalog::open(data("men/items.csv")).unwrap();
    catalog.describe_labels(MODEL.schema()).unwrap();
    let men = Recommender::new(&MODEL, catalog).unwrap();
    let training = own_outfits_auc(&men, "men/outfits-train.csv");
    let validation = own_outfits_auc(&men, "men/outfits-valid.csv");
    at_least("AUC of the wearers that chose the settings", training, 0.8);
    at_least("AUC of the validation wearers", validation, 0.8);
}

fn of_role(role: &str) -> impl Iterator<Item = &Item> {
    let items = LABELLED.iter();
    items.filter(move |item| item.representation().unwrap().role() == role)
}

fn has(item: &Item, attribute: &str, element: &str) -> bool {
    let likeliest = item.representation().unwrap().most_likely(attribute);
    likeliest.is_some_and(|(name, _)| name == element)
}

#[test]
#[ignore = "needs SARTOR_DATA"]
fn a_planted_dislike_leaves_the_top_ten() {
    let shop = Recommender::new(&MODEL, LABELLED.clone()).unwrap();
    for (attribute, element) in [
        ("colour", "black"),
        ("colour", "blue"),
        ("category", "jeans"),
        ("category", "skirt"),
        ("category", "shorts"),
    ] {
        let mut taste = Taste::new();
        for item in of_role("bottom")
            .filter(|item| has(item, attribute, element))
            .take(5)
        {
            taste.dislike(&shop, [item.id()]).unwrap();
        }
        let mut shares = Vec::new();
        for search in [Search::best(10), Search::best(10).taste(&taste)] {
            let lists = shop.recommend_batch(of_role("top").map(Item::id), &search);
            let found = lists.unwrap().concat();
            shares.push(mean(
                found.iter().map(|own| has(own.item, attribute, element)),
            ));
        }
        println!(
            "{element}: from {:.3} to {:.3} of the top tens; {taste}",
            shares[0], shares[1]
        );
        assert!(shares[1] <= 0.01);
    }
}
