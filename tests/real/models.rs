//! How well models rank real pairs and outfits.

use sartor::{
    Blanks, Catalog, CompatibilityModel, Pairings, Recipe, TrainOptions, cpu, evaluate,
    evaluate_blanks, train,
};

use crate::{BARE_MANGO, MANGO, MODEL, at_least, data, mango, mean};

#[test]
#[ignore = "needs SARTOR_DATA"]
fn the_built_in_model_ranks_pairs_and_outfits() {
    for (name, catalog) in [("bare photos", &*BARE_MANGO), ("categories given", &*MANGO)] {
        let pairs = evaluate(&MODEL, catalog, &mango("triplets-valid", catalog)).unwrap();
        let outfits = evaluate_blanks(
            &MODEL,
            catalog,
            &Blanks::read(data("mango/blanks-valid.csv")).unwrap(),
        )
        .unwrap();
        println!("{name}\n{pairs}\n{outfits}");
        assert!(pairs.auc >= 0.68 && pairs.calibration_error <= 0.05 && pairs.log_loss < 2f64.ln());
        assert!(
            outfits.fill_in_the_blank >= 0.49
                && outfits.weakest_found > outfits.chance["weakest_found"]
        );
    }
}

#[test]
#[ignore = "needs SARTOR_DATA"]
fn both_recipes_reach_the_papers_level() {
    let mut catalog = Catalog::open(data("fashionvc/items.csv")).unwrap();
    catalog
        .describe_labels(&catalog.infer_schema().unwrap())
        .unwrap();
    let [training, valid, test] = ["train", "valid", "test"].map(|part| {
        Pairings::read(data(&format!("fashionvc/triplets-{part}.csv")), &catalog).unwrap()
    });
    for (recipe, least) in [(Recipe::Default, 0.718), (Recipe::Paper, 0.70)] {
        let mut options = TrainOptions::new(recipe);
        options.validation = Some(valid.clone());
        let model = train(&catalog, &training, &options, &cpu()).unwrap().model;
        at_least(
            &format!("{recipe:?} on FashionVC"),
            evaluate(&model, &catalog, &test).unwrap().auc,
            least,
        );
    }
}

/// FashionVC, in the built-in schema's words, stands for a shop that the built-in model has not seen.
#[test]
#[ignore = "needs SARTOR_DATA"]
fn fine_tuning_is_no_worse_than_the_built_in_model() {
    let mut catalog = Catalog::open(data("fashionvc/items.csv")).unwrap();
    catalog.describe_labels(MODEL.schema()).unwrap();
    let [pairs, valid] = ["pairs-train", "triplets-valid"]
        .map(|name| Pairings::read(data(&format!("fashionvc/{name}.csv")), &catalog).unwrap());
    let auc = |model: &CompatibilityModel| evaluate(model, &catalog, &valid).unwrap().auc;
    println!("built-in: {:.4}", auc(&MODEL));
    for count in [100, 300, 1000, 3000] {
        let over_seeds = |mut options: TrainOptions| {
            mean((0..3).map(|seed| {
                options.seed = seed;
                let some = Pairings::from_outfits(
                    pairs
                        .iter()
                        .skip(seed as usize)
                        .step_by(pairs.len() / count)
                        .take(count),
                );
                auc(&train(&catalog, &some, &options, &cpu()).unwrap().model)
            }))
        };
        println!(
            "{count} pairs from scratch: {:.4}",
            over_seeds(TrainOptions::default())
        );
        at_least(
            &format!("{count} pairs fine-tuned"),
            over_seeds(TrainOptions::fine_tuning(&MODEL)),
            auc(&MODEL) - 0.002,
        );
    }
}
