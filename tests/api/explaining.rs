//! Scores and explanations, for any model.

use proptest::prelude::*;
use sartor::{
    Aspect, CompatibilityModel, DiscordantRule, Item, Labels, Report, SemanticRepresentation,
    State, Verdict, cpu,
};

use crate::assert_fails;
use crate::planted::{self, MODELS};
use crate::support::{garment, random};

/// A random top and bottom, each of whose attributes is unknown with the chance `unknown`.
fn pair(model: &CompatibilityModel, seed: u64, unknown: f64) -> [SemanticRepresentation; 2] {
    let mut random = random(seed);
    ["top", "bottom"].map(|role| garment(model.schema(), role, unknown, &mut random))
}

fn builtin() -> CompatibilityModel {
    CompatibilityModel::pretrained(&cpu()).unwrap()
}

fn models() -> [CompatibilityModel; 3] {
    [MODELS[0].clone(), MODELS[1].clone(), builtin()]
}

fn check_sums(model: &CompatibilityModel, seed: u64, unknown: f64) {
    let garments = pair(model, seed, unknown);
    let explanation = model.explain(&garments[0], &garments[1]).unwrap();
    let score = f64::from(explanation.score.value);
    let contributions: f64 = explanation
        .contributions
        .iter()
        .map(|term| f64::from(term.value))
        .sum();
    assert!((f64::from(explanation.base) + contributions - score).abs() < 1e-4);
    let aspects: f64 = explanation
        .aspects
        .values()
        .map(|&value| f64::from(value))
        .sum();
    assert!((aspects - score).abs() < 1e-4);

    let [blank_top, blank_bottom] = pair(model, 0, 1.0);
    assert_eq!(
        explanation.base,
        model.score(&blank_top, &blank_bottom).unwrap().value
    );
    assert_eq!(
        explanation.score,
        model.score(&garments[1], &garments[0]).unwrap()
    );
    for term in &explanation.contributions {
        for cue in term.first.iter().chain(&term.second) {
            let segment = garments[cue.garment].segment(&cue.attribute).unwrap();
            assert_eq!(segment.state(), State::Known);
            assert!(
                cue.probability >= 0.7 || cue.phrase.contains("(p"),
                "{} is not hedged",
                cue.phrase
            );
        }
    }
}

fn check_matrix(model: &CompatibilityModel, seed: u64, rows: u64, columns: u64) {
    let tops: Vec<_> = (0..rows)
        .map(|row| pair(model, seed ^ row, 0.2)[0].clone())
        .collect();
    let mut others = Vec::new();
    for column in 0..columns {
        // The built-in model also scores shoes, so its columns are of two roles.
        let role = if model.has_aspects() && column % 2 == 1 {
            "shoes"
        } else {
            "bottom"
        };
        others.push(garment(
            model.schema(),
            role,
            0.2,
            &mut random(!seed ^ column),
        ));
    }
    let matrix = model.score_matrix(&tops, &others).unwrap();
    assert_eq!(matrix.len(), tops.len());
    for (top, scores) in tops.iter().zip(matrix) {
        assert_eq!(scores.len(), others.len());
        for (other, found) in others.iter().zip(scores) {
            let expected = model.score(top, other).unwrap();
            assert!((found.value - expected.value).abs() < 1e-4);
            assert!((found.probability - expected.probability).abs() < 1e-4);
        }
    }
}

/// Changes one attribute of a top, and checks that only the aspects that read it move.
fn check_aspects_read_their_own(seed: u64, changed: usize) {
    let model = builtin();
    let [mut top, bottom] = pair(&model, seed, 0.0);
    let before = model.explain(&top, &bottom).unwrap().aspects;
    let attributes = model.schema().attributes();
    let name = attributes[changed % attributes.len()].name.as_str();
    let mut values = Vec::new();
    for segment in top.segments() {
        for &value in segment.as_slice() {
            values.push(if segment.name() == name { 0.0 } else { value });
        }
    }
    top = SemanticRepresentation::from_values(model.schema(), "top", values).unwrap();
    let after = model.explain(&top, &bottom).unwrap().aspects;
    for aspect in Aspect::ALL {
        if !aspect.attributes().contains(&name) {
            assert_eq!(
                before[aspect.name()],
                after[aspect.name()],
                "{aspect} reads {name}"
            );
        }
    }
}

proptest! {
    #![proptest_config(crate::cases(64))]

    #[test]
    fn aspects_and_contributions_each_add_up_to_the_score(seed: u64, unknown in 0.0..1.0) {
        for model in models() {
            check_sums(&model, seed, unknown);
        }
    }

    #[test]
    fn the_matrix_on_tensors_equals_the_plain_scores(seed: u64, rows in 0..6u64, columns in 0..6u64) {
        for model in models() {
            check_matrix(&model, seed, rows, columns);
        }
    }

    #[test]
    fn each_aspect_reads_only_its_own_attributes(seed: u64, changed: usize) {
        check_aspects_read_their_own(seed, changed);
    }
}

#[test]
fn only_a_clash_has_advice_and_following_it_gives_its_gain() {
    for model in models() {
        let mut advised = 0;
        for seed in 0..400 {
            let mut garments = pair(&model, seed, 0.1);
            let explanation = model.explain(&garments[0], &garments[1]).unwrap();
            let is_clash = explanation.score.verdict == Verdict::Clash;
            assert_eq!(
                explanation.reason.is_some(),
                is_clash && model.has_aspects()
            );
            assert!(
                explanation
                    .remarks
                    .iter()
                    .all(|remark| remark.helps != is_clash)
            );
            let Some(advice) = explanation.discordant else {
                continue;
            };
            garments[advice.cue.garment]
                .set(&advice.cue.attribute, &advice.change_to)
                .unwrap();
            let gain =
                model.score(&garments[0], &garments[1]).unwrap().value - explanation.score.value;
            assert!(is_clash && gain > 0.0 && (gain - advice.gain).abs() < 1e-4);
            advised += 1;
        }
        assert!(advised >= 10, "{model:?} advised on {advised} pairs");
    }
}

#[test]
fn the_planted_clash_is_named_and_a_good_pair_has_none() {
    let catalog = planted::catalog(1);
    for model in &*MODELS {
        let mut named = 0;
        let mut spared = 0;
        for triplet in planted::triplets(200, 1) {
            let [top, good, bad] = triplet.map(|id| catalog.representation(&id).unwrap());
            let advice = model.explain(top, bad).unwrap().discordant;
            if advice.is_some_and(|advice| advice.cue.attribute == "season") {
                named += 1;
            }
            if model
                .discordant(top, good, DiscordantRule::Gain)
                .unwrap()
                .is_none()
            {
                spared += 1;
            }
        }
        assert!(
            named >= 190 && spared >= 190,
            "{model:?}: {named} named, {spared} spared"
        );
    }
}

#[test]
fn a_model_without_aspects_explains_in_words_too() {
    let [top, bottom] = [("top", "winter"), ("bottom", "summer")].map(|(role, season)| {
        let labels = Labels::new().role(role).with("season", season);
        SemanticRepresentation::from_labels(MODELS[0].schema(), &labels).unwrap()
    });
    let text = MODELS[0].explain(&top, &bottom).unwrap().to_string();
    assert!(text.starts_with("A clash"), "{text}");
    assert!(
        text.contains("The winter top and the summer bottom are seldom worn together."),
        "{text}"
    );
    assert!(
        text.ends_with("Try a lighter top.") || text.ends_with("Try a warmer bottom."),
        "{text}"
    );
}

#[test]
fn what_cannot_be_scored_says_why() {
    let model = &MODELS[0];
    let [top, bottom] = pair(model, 0, 0.0);
    let shoes = garment(model.schema(), "shoes", 0.0, &mut random(0));
    assert_fails(
        model.score(&bottom, &bottom),
        &["bottom with bottom", "not worn together"],
    );
    assert_fails(
        model.score(&top, &shoes),
        &["top with shoes", "not trained"],
    );
    assert_fails(
        model.score_matrix(vec![&top; 20_000], vec![&bottom; 20_000]),
        &["limit"],
    );
    assert_fails(
        builtin().score(&top, &bottom),
        &["not made for", "category"],
    );
}

#[test]
fn names_stay_text_on_a_page() {
    let name = "<script>\"&'";
    let [top, _] = pair(&MODELS[0], 0, 0.0);
    let item = Item::new(name);
    let page = Report::new(name)
        .garments([(name, Some(crate::tiny::photo(0).into()), &top)])
        .note(name)
        .items(name, [(&item, name)])
        .to_html();
    assert!(!page.contains("<script"));
    assert_eq!(page.matches("&lt;script&gt;&quot;&amp;&#39;").count(), 8);
}
