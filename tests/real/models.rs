//! How well models rank real pairs and outfits.

use sartor::{
    Blanks, Catalog, CompatibilityModel, Pairings, Recipe, TrainOptions, cpu, evaluate,
    evaluate_blanks, train,
};

use crate::{BARE_MANGO, MANGO, MODEL, at_least, at_most, data, mango, mean};

#[test]
#[ignore = "needs SARTOR_DATA"]
fn the_built_in_model_ranks_pairs_and_outfits() {
    let blanks = Blanks::read(data("mango/blanks-valid.csv")).unwrap();
    for (name, catalog) in [("bare photos", &*BARE_MANGO), ("categories given", &*MANGO)] {
        let pairs = evaluate(&MODEL, catalog, &mango("triplets-valid", catalog)).unwrap();
        let outfits = evaluate_blanks(&MODEL, catalog, &blanks).unwrap();
        println!("{name}\n{pairs}\n{outfits}");
        at_least("AUC", pairs.auc, 0.675);
        at_most("calibration error", pairs.calibration_error, 0.05);
        at_most("log loss", pairs.log_loss, 2f64.ln());
        at_least("fill in the blank", outfits.fill_in_the_blank, 0.49);
        at_least(
            "the weakest item found",
            outfits.weakest_found,
            outfits.chance["weakest_found"] + 0.1,
        );
    }
}

fn fashionvc(name: &str, catalog: &Catalog) -> Pairings {
    Pairings::read(data(&format!("fashionvc/{name}.csv")), catalog).unwrap()
}

#[test]
#[ignore = "needs SARTOR_DATA"]
fn both_recipes_reach_the_papers_level() {
    let mut catalog = Catalog::open(data("fashionvc/items.csv")).unwrap();
    catalog
        .describe_labels(&catalog.infer_schema().unwrap())
        .unwrap();
    let training = fashionvc("triplets-train", &catalog);
    let test = fashionvc("triplets-test", &catalog);
    for (recipe, least) in [(Recipe::Default, 0.718), (Recipe::Paper, 0.705)] {
        let options = TrainOptions::new(recipe).validation(fashionvc("triplets-valid", &catalog));
        let model = train(&catalog, &training, &options, &cpu()).unwrap().model;
        let figures = evaluate(&model, &catalog, &test).unwrap();
        at_least(&format!("{recipe:?} on FashionVC"), figures.auc, least);
        at_least(
            "its lead over the table of counts",
            figures.auc - figures.baselines["count_table"],
            0.0,
        );
        // The line is drawn at 5% of other pairs, so this is 5% give or take the sampling noise.
        at_most("real pairs flagged", figures.flagged, 0.065);
    }
}

fn validation_auc(model: &CompatibilityModel, catalog: &Catalog) -> f64 {
    evaluate(model, catalog, &fashionvc("triplets-valid", catalog))
        .unwrap()
        .auc
}

/// The mean over three seeds, each of which trains on another `count` of the pairs.
fn auc_after_training(catalog: &Catalog, count: usize, options: &TrainOptions) -> f64 {
    let pairs = fashionvc("pairs-train", catalog);
    let mut aucs = Vec::new();
    for seed in 0..3 {
        let some = pairs
            .iter()
            .skip(seed)
            .step_by(pairs.len() / count)
            .take(count);
        let options = options.clone().seed(seed as u64);
        let trained = train(catalog, &Pairings::from_outfits(some), &options, &cpu()).unwrap();
        aucs.push(validation_auc(&trained.model, catalog));
    }
    mean(aucs)
}

/// FashionVC, in the built-in schema's words, stands for a shop that the built-in model has not seen.
#[test]
#[ignore = "needs SARTOR_DATA"]
fn fine_tuning_is_no_worse_than_the_built_in_model() {
    let mut catalog = Catalog::open(data("fashionvc/items.csv")).unwrap();
    catalog.describe_labels(MODEL.schema()).unwrap();
    let untuned = validation_auc(&MODEL, &catalog);
    println!("built-in: {untuned:.4}");
    for count in [100, 300, 1000, 3000] {
        let from_scratch = auc_after_training(&catalog, count, &TrainOptions::default());
        println!("{count} pairs from scratch: {from_scratch:.4}");
        let tuned = auc_after_training(&catalog, count, &TrainOptions::fine_tuning(&MODEL));
        at_least(&format!("{count} pairs fine-tuned"), tuned, untuned - 0.002);
    }
}
