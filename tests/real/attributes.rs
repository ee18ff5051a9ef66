//! What the heads read from real photos.

use sartor::{
    AttributeClassifier, AttributeEvaluation, Catalog, Error, Item, Labels, SemanticRepresentation,
    evaluate_attributes,
};

use crate::{BARE_MANGO, CLASSIFIER, MANGO, at_least, data, described, mean};

/// The colours of `worn` are coarser than the built-in ones. Each of those counts as right for
/// the labels beside it.
const COARSER_COLOURS: [(&str, &str); 11] = [
    ("navy", "blue"),
    ("light blue", "blue"),
    ("turquoise", "blue"),
    ("cream", "white"),
    ("charcoal", "grey"),
    ("olive", "green"),
    ("burgundy", "red"),
    ("fuchsia", "pink"),
    ("camel", "brown"),
    ("camel", "beige"),
    ("cream", "beige"),
];

/// An item as its embedding alone says, unless that is refused.
fn without_labels(item: &Item) -> Option<SemanticRepresentation> {
    let garment = CLASSIFIER.describe_embedding(item.embedding()?, &Labels::new());
    garment.ok()
}

fn has_right_half(item: &Item) -> bool {
    let Some(garment) = without_labels(item) else {
        return false;
    };
    if item.representation().unwrap().role() == "bottom" {
        garment.role() == "bottom"
    } else {
        ["top", "outerwear"].contains(&garment.role())
    }
}

fn has_right_colour(item: &Item) -> bool {
    let Some(garment) = without_labels(item) else {
        return false;
    };
    let (found, _) = garment.most_likely("colour").unwrap();
    let (label, _) = item
        .representation()
        .unwrap()
        .most_likely("colour")
        .unwrap();
    found == label || COARSER_COLOURS.contains(&(found, label))
}

#[test]
#[ignore = "needs SARTOR_DATA"]
fn upper_is_told_from_lower_and_other_things_are_refused() {
    let home = described("home/items.csv");
    at_least(
        "upper or lower on home",
        mean(home.iter().map(has_right_half)),
        0.97,
    );
    let accepted = BARE_MANGO.len() as f64 / MANGO.len() as f64;
    at_least("Mango's garments accepted", accepted, 0.995);

    let others = Catalog::open(data("not-clothes")).unwrap();
    let photos = others.iter().filter_map(Item::photo);
    let mut refused = Vec::new();
    for result in CLASSIFIER.describe_batch(photos).unwrap() {
        refused.push(matches!(result, Err(Error::NotClothing { .. })));
    }
    at_least("other things refused", mean(refused), 0.9);
}

#[test]
#[ignore = "needs SARTOR_DATA"]
fn colours_are_read_from_another_shops_photos() {
    let worn = described("worn/items.csv");
    let encoder = CLASSIFIER.encoder().clone();
    let words = AttributeClassifier::from_words(encoder, &worn.infer_schema().unwrap()).unwrap();
    let accuracy = evaluate_attributes(&words, &worn).unwrap().mean_accuracy;
    at_least("colour on worn, from its own words", accuracy, 0.8);

    let accuracy = mean(worn.iter().map(has_right_colour));
    at_least("colour on worn, from the built-in heads", accuracy, 0.77);
}

/// One in every `step` of a table's items, described. Their embeddings are kept between runs.
fn described_part(name: &str, step: usize) -> Catalog {
    let whole = Catalog::open(data(name)).unwrap();
    let mut part = Catalog::from_items(whole.iter().step_by(step).cloned()).unwrap();
    let file = format!("part-{}.sartor", name.replace('/', "-"));
    let kept = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join(file);
    let options = sartor::DescribeOptions::new().save_to(kept);
    part.describe_with(&CLASSIFIER, &options).unwrap();
    part
}

/// Fits heads to about `count` of the training photos, and measures them.
fn fitted(
    heads: &AttributeClassifier,
    train: &Catalog,
    count: usize,
    valid: &Catalog,
) -> AttributeEvaluation {
    let mut examples = Vec::new();
    for item in train.iter().step_by(train.len().div_ceil(count)) {
        examples.push((item.embedding().unwrap(), item.labels(heads.schema())));
    }
    evaluate_attributes(&heads.fit(examples).unwrap(), valid).unwrap()
}

#[test]
#[ignore = "needs SARTOR_DATA"]
fn a_shops_own_attributes_are_read_from_words_and_better_when_fitted() {
    let train = described_part("hm/items-train.csv", 2);
    let valid = described_part("hm/items-valid.csv", 2);
    let both = Catalog::from_items(train.iter().chain(&valid).cloned()).unwrap();
    let encoder = CLASSIFIER.encoder().clone();
    let words = AttributeClassifier::from_words(encoder, &both.infer_schema().unwrap()).unwrap();

    let from_words = evaluate_attributes(&words, &valid).unwrap();
    let from_ten = fitted(&words, &train, 10, &valid);
    let from_all = fitted(&words, &train, train.len(), &valid);
    println!("{from_words}\n{from_all}");
    at_least("mean accuracy from words", from_words.mean_accuracy, 0.88);
    let no_worse = from_words.mean_accuracy - 0.005;
    at_least(
        "mean accuracy from ten photos",
        from_ten.mean_accuracy,
        no_worse,
    );
    at_least("mean accuracy fitted", from_all.mean_accuracy, 0.93);
    at_least("mean AUC fitted", from_all.mean_auc, 0.99);
}
