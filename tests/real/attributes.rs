//! What the heads read from real photos.

use sartor::{AttributeClassifier, Catalog, Error, Item, Labels, evaluate_attributes};

use crate::{BARE_MANGO, CLASSIFIER, MANGO, at_least, data, described, mean};

#[test]
#[ignore = "needs SARTOR_DATA"]
fn upper_is_told_from_lower_and_other_things_are_refused() {
    for name in ["home/items.csv", "worn/items.csv"] {
        let catalog = described(name);
        let lower = |item: &Item| {
            CLASSIFIER
                .describe_embedding(item.embedding()?, &Labels::new())
                .ok()
                .and_then(|garment| match garment.role() {
                    "top" | "outerwear" => Some(false),
                    role => (role == "bottom").then_some(true),
                })
        };
        let right =
            |item: &Item| lower(item) == Some(item.representation().unwrap().role() == "bottom");
        at_least(
            &format!("upper or lower on {name}"),
            mean(catalog.iter().map(right)),
            0.97,
        );
    }
    at_least(
        "Mango's garments accepted",
        BARE_MANGO.len() as f64 / MANGO.len() as f64,
        0.995,
    );
    let others = Catalog::open(data("not-clothes")).unwrap();
    let results = CLASSIFIER
        .describe_batch(others.iter().filter_map(Item::photo))
        .unwrap();
    at_least(
        "other things refused",
        mean(
            results
                .iter()
                .map(|result| matches!(result, Err(Error::NotClothing { .. }))),
        ),
        0.9,
    );
}

#[test]
#[ignore = "needs SARTOR_DATA"]
fn colours_are_read_from_another_shops_photos() {
    let worn = described("worn/items.csv");
    let words = AttributeClassifier::from_words(
        CLASSIFIER.encoder().clone(),
        &worn.infer_schema().unwrap(),
    )
    .unwrap();
    at_least(
        "colour on worn, from its own words",
        evaluate_attributes(&words, &worn).unwrap().mean_accuracy,
        0.8,
    );

    // Its labels are coarser than the built-in colours.
    let shades = [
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
    let right = |item: &Item| {
        let garment = CLASSIFIER
            .describe_embedding(item.embedding()?, &Labels::new())
            .ok()?;
        let (found, label) = (
            garment.most_likely("colour")?.0,
            item.representation()?.most_likely("colour")?.0,
        );
        Some(found == label || shades.contains(&(found, label)))
    };
    at_least(
        "colour on worn, from the built-in heads",
        mean(worn.iter().map(|item| right(item) == Some(true))),
        0.75,
    );
}

#[test]
#[ignore = "needs SARTOR_DATA"]
fn a_shops_own_attributes_are_read_from_words_and_better_when_fitted() {
    let [train, valid] = ["hm/items-train.csv", "hm/items-valid.csv"].map(described);
    let schema = Catalog::from_items(train.iter().chain(&valid).cloned())
        .unwrap()
        .infer_schema()
        .unwrap();
    let words = AttributeClassifier::from_words(CLASSIFIER.encoder().clone(), &schema).unwrap();
    let fitted = |step| {
        let examples = train
            .iter()
            .step_by(step)
            .map(|item| (item.embedding().unwrap(), item.labels(&schema)));
        evaluate_attributes(&words.fit(examples).unwrap(), &valid).unwrap()
    };
    let (from_words, all) = (evaluate_attributes(&words, &valid).unwrap(), fitted(1));
    println!("{from_words}\n{all}");
    at_least("mean accuracy from words", from_words.mean_accuracy, 0.88);
    at_least(
        "mean accuracy from ten photos",
        fitted(train.len().div_ceil(10)).mean_accuracy,
        from_words.mean_accuracy - 0.005,
    );
    at_least("mean accuracy fitted", all.mean_accuracy, 0.93);
    at_least("mean AUC fitted", all.mean_auc, 0.99);
}
