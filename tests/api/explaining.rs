//! Scores and explanations.

use proptest::prelude::*;
use sartor::{
    CompatibilityModel, DiscordantRule, Labels, Report, SemanticRepresentation, State, cpu,
};

use crate::assert_fails;
use crate::planted::{self, MODELS};
use crate::support::{garment, random};

fn pair(model: &CompatibilityModel, seed: u64, unknown: f64) -> [SemanticRepresentation; 2] {
    let mut random = random(seed);
    ["top", "bottom"].map(|role| garment(model.schema(), role, unknown, &mut random))
}

fn models() -> [CompatibilityModel; 3] {
    [
        MODELS[0].clone(),
        MODELS[1].clone(),
        CompatibilityModel::pretrained(&cpu()).unwrap(),
    ]
}

proptest! {
    #![proptest_config(crate::cases(64))]

    #[test]
    fn contributions_of_known_attributes_add_up_to_the_score(seed: u64, unknown in 0.0..1.0) {
        for model in models() {
            let (garments, [blank_top, blank_bottom]) = (pair(&model, seed, unknown), pair(&model, 0, 1.0));
            let explanation = model.explain(&garments[0], &garments[1]).unwrap();
            let sum: f64 = explanation.contributions.iter().map(|term| f64::from(term.value)).sum();
            prop_assert!((f64::from(explanation.base) + sum - f64::from(explanation.score.value)).abs() < 1e-4);
            prop_assert_eq!(explanation.base, model.score(&blank_top, &blank_bottom).unwrap().value);
            prop_assert_eq!(explanation.score, model.score(&garments[1], &garments[0]).unwrap());
            for cue in explanation.contributions.iter().flat_map(|term| term.first.iter().chain(&term.second)) {
                prop_assert_eq!(garments[cue.garment].segment(&cue.attribute).unwrap().state(), State::Known);
                prop_assert!(cue.probability >= 0.7 || cue.phrase.contains("(p"), "{} is not hedged", cue.phrase);
            }
        }
    }

    #[test]
    fn making_the_discordant_change_gives_its_gain(seed: u64) {
        for model in models() {
            let mut garments = pair(&model, seed, 0.1);
            let explanation = model.explain(&garments[0], &garments[1]).unwrap();
            if let Some(discordant) = explanation.discordant {
                garments[discordant.cue.garment].set(&discordant.cue.attribute, &discordant.change_to).unwrap();
                let gain = model.score(&garments[0], &garments[1]).unwrap().value - explanation.score.value;
                prop_assert!(explanation.score.probability < 0.5 && gain > 0.0 && (gain - discordant.gain).abs() < 1e-4);
            }
        }
    }

    #[test]
    fn the_matrix_on_tensors_equals_the_plain_scores(seed: u64, rows in 0..6u64, columns in 0..6u64) {
        for model in models() {
            let side = |count, side: usize| Vec::from_iter((0..count).map(|number| pair(&model, seed ^ number, 0.2)[side].clone()));
            let (tops, bottoms) = (side(rows, 0), side(columns, 1));
            let matrix = model.score_matrix(&tops, &bottoms).unwrap().concat();
            prop_assert_eq!(matrix.len() as u64, rows * columns);
            for (found, (top, bottom)) in matrix.iter().zip(tops.iter().flat_map(|top| bottoms.iter().map(move |bottom| (top, bottom)))) {
                let expected = model.score(top, bottom).unwrap();
                prop_assert!((found.value - expected.value).abs() < 1e-4 && (found.probability - expected.probability).abs() < 1e-4);
            }
        }
    }
}

#[test]
fn the_planted_clash_is_named_and_a_good_pair_has_none() {
    let catalog = planted::catalog(1);
    for model in &*MODELS {
        let (mut named, mut spared) = (0, 0);
        for triplet in planted::triplets(200, 1) {
            let [top, good, bad] = triplet.map(|id| catalog.representation(&id).unwrap());
            named += usize::from(
                model
                    .explain(top, bad)
                    .unwrap()
                    .discordant
                    .is_some_and(|found| found.cue.attribute == "season"),
            );
            spared += usize::from(
                model
                    .discordant(top, good, DiscordantRule::Gain)
                    .unwrap()
                    .is_none(),
            );
        }
        assert!(
            named >= 190 && spared >= 190,
            "{:?}: {named} named, {spared} spared",
            model.recipe()
        );
    }
}

#[test]
fn an_explanation_reads_as_a_shopper_would_say_it() {
    let garment = |role, season| {
        SemanticRepresentation::from_labels(
            MODELS[0].schema(),
            &Labels::new().role(role).with("season", season),
        )
        .unwrap()
    };
    let text = MODELS[0]
        .explain(&garment("top", "winter"), &garment("bottom", "summer"))
        .unwrap()
        .to_string();
    assert!(
        text.starts_with("A poor match")
            && text.contains("Clashes: the winter top against the summer bottom")
            && text.contains("season from "),
        "{text}"
    );
}

#[test]
fn what_cannot_be_scored_says_why() {
    let ([top, bottom], builtin) = (
        pair(&MODELS[0], 0, 0.0),
        CompatibilityModel::pretrained(&cpu()).unwrap(),
    );
    assert_fails(
        MODELS[0].score(&bottom, &bottom),
        &["bottom with bottom", "not worn together"],
    );
    assert_fails(
        MODELS[0].score(
            &top,
            &garment(MODELS[0].schema(), "shoes", 0.0, &mut random(0)),
        ),
        &["top with shoes", "not trained"],
    );
    assert_fails(
        MODELS[0].score_matrix(vec![&top; 20_000], vec![&bottom; 20_000]),
        &["limit"],
    );
    assert_fails(builtin.score(&top, &bottom), &["not made for", "category"]);
}

#[test]
fn names_stay_text_on_a_page() {
    let (name, [top, _]) = ("<script>\"&'", pair(&MODELS[0], 0, 0.0));
    let item = sartor::Item::new(name);
    let page = Report::new(name)
        .garments([(name, Some(crate::tiny::photo(0).into()), &top)])
        .note(name)
        .items(name, [(&item, name)])
        .to_html();
    assert!(!page.contains("<script"));
    assert_eq!(page.matches("&lt;script&gt;&quot;&amp;&#39;").count(), 8);
}
