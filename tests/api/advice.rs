//! The built-in model's advice on garments that are named in words. None of these pairs is among
//! those that it was trained on.

use sartor::{
    Aspect, Catalog, CompatibilityModel, Explanation, Item, Recommender, Search,
    SemanticRepresentation, Verdict, cpu,
};

use crate::{Scratch, support};

fn model() -> CompatibilityModel {
    CompatibilityModel::pretrained(&cpu()).unwrap()
}

fn garment(words: &str) -> SemanticRepresentation {
    SemanticRepresentation::from_words(model().schema(), words).unwrap()
}

fn explain(first: &str, second: &str) -> Explanation {
    model().explain(&garment(first), &garment(second)).unwrap()
}

/// A shop whose ids are the words for its garments.
fn shop(garments: &[&str]) -> Recommender {
    let items = garments
        .iter()
        .map(|words| Item::new(words).with_representation(garment(words)));
    Recommender::new(&model(), Catalog::from_items(items).unwrap()).unwrap()
}

#[test]
fn basics_go_together_and_get_no_advice() {
    for [first, second] in [
        ["grey t-shirt", "black jeans"],
        ["black sweater", "grey trousers"],
        ["charcoal blazer", "charcoal trousers"],
        ["pink blouse", "blue jeans"],
        ["shirt", "trousers"],
    ] {
        let explanation = explain(first, second);
        assert_eq!(
            explanation.score.verdict,
            Verdict::Good,
            "{first} with {second}"
        );
        assert!(explanation.reason.is_none() && explanation.discordant.is_none());
        assert!(!explanation.remarks.is_empty() && !explanation.to_string().contains("clash"));
    }
}

#[test]
fn a_clash_is_blamed_on_what_is_wrong() {
    for (first, second, reason, sentence) in [
        (
            "floral shirt",
            "leopard trousers",
            Aspect::Pattern,
            "Two patterns compete: the floral shirt and the leopard trousers.",
        ),
        (
            "brown blazer",
            "green joggers",
            Aspect::Formality,
            "The blazer is too dressy for the joggers.",
        ),
        (
            "grey wool coat",
            "white sandals",
            Aspect::Season,
            "The wool coat is for cold weather, and the sandals for warm days.",
        ),
        (
            "purple t-shirt",
            "orange skirt",
            Aspect::Colour,
            "The colours fight: the purple t-shirt and the orange skirt.",
        ),
    ] {
        let explanation = explain(first, second);
        assert_eq!(explanation.reason, Some(reason), "{explanation}");
        assert_eq!(explanation.remarks[0].text, sentence);
        assert!(explanation.score.probability < 0.5);
        let advice = explanation.discordant.unwrap();
        assert!(
            reason.attributes().contains(&advice.cue.attribute.as_str()),
            "{advice}"
        );
    }
}

#[test]
fn one_clashing_pair_makes_an_outfit_a_clash() {
    let outfit = [
        "white t-shirt",
        "charcoal blazer",
        "grey track pants",
        "white trainers",
    ]
    .map(garment);
    let explanation = model().explain_outfit(&outfit).unwrap();
    assert_eq!(explanation.score.verdict, Verdict::Clash);
    assert_eq!(explanation.reason, Some(Aspect::Formality));
    assert!(explanation.score.probability < 0.5);
    assert!(explanation.weakest_pair == [1, 2] || explanation.weakest_pair == [2, 1]);

    let classic = ["white shirt", "navy blazer", "grey chinos", "black loafers"].map(garment);
    let explanation = model().explain_outfit(&classic).unwrap();
    assert_eq!(explanation.score.verdict, Verdict::Good);
    assert!(explanation.discordant.is_none());
}

#[test]
fn suggestions_follow_the_advice() {
    let shop = shop(&[
        "floral shirt",
        "leopard skirt",
        "striped skirt",
        "plain black skirt",
        "plain white shirt",
    ]);
    let suggestions = shop
        .suggest("floral shirt", "leopard skirt", &Search::best(3).keep(0))
        .unwrap();
    assert!(
        suggestions
            .explanation
            .to_string()
            .ends_with("Try a plain skirt.")
    );
    assert_eq!(suggestions.alternatives.len(), 1);
    assert_eq!(suggestions.alternatives[0].item.id(), "plain black skirt");
    assert_ne!(suggestions.alternatives[0].score.verdict, Verdict::Clash);

    let nothing = shop
        .suggest("plain white shirt", "plain black skirt", &Search::best(3))
        .unwrap();
    assert!(nothing.discordant.is_none() && nothing.alternatives.is_empty());
}

#[test]
fn advice_names_no_kind_of_garment_that_the_suggestions_are_not() {
    let shop = shop(&["floral shirt", "leopard skirt", "plain blue jeans"]);
    let suggestions = shop
        .suggest("floral shirt", "leopard skirt", &Search::best(3))
        .unwrap();
    assert_eq!(suggestions.alternatives[0].item.id(), "plain blue jeans");
    assert_eq!(
        suggestions.discordant.unwrap().advice,
        "Try something plain in place of the skirt."
    );
}

#[test]
fn a_replacement_mends_the_whole_outfit() {
    let shop = shop(&[
        "white shirt",
        "navy blazer",
        "grey joggers",
        "grey trousers",
        "red swim shorts",
    ]);
    let outfit = ["white shirt", "navy blazer", "grey joggers"];
    let suggestions = shop
        .suggest_outfit(outfit, &Search::best(3).keep(1))
        .unwrap();
    assert_eq!(suggestions.explanation.weakest, 2);
    assert_eq!(suggestions.alternatives.len(), 1);
    let found = &suggestions.alternatives[0];
    assert_eq!(found.item.id(), "grey trousers");
    let mended = ["white shirt", "navy blazer", "grey trousers"].map(garment);
    assert_eq!(found.score, model().score_outfit(&mended).unwrap());
    assert_eq!(found.score.verdict, Verdict::Good);
}

#[test]
fn of_two_garments_that_clash_the_one_that_can_mend_the_reason_is_changed() {
    let mut checked = 0;
    for top in ["floral blouse", "striped sweater", "checked shirt"] {
        for bottom in ["leopard skirt", "paisley trousers", "checked shorts"] {
            for shoes in ["red sandals", "black boots", "green trainers"] {
                let outfit = [top, bottom, shoes].map(garment);
                let explanation = model().explain_outfit(&outfit).unwrap();
                let Some(reason) = explanation.reason else {
                    continue;
                };
                let cue = explanation.discordant.unwrap().cue;
                assert_eq!(cue.garment, explanation.weakest);
                assert!(reason.attributes().contains(&cue.attribute.as_str()));
                checked += 1;
            }
        }
    }
    assert!(checked >= 20);
}

#[test]
fn a_clash_between_two_kept_garments_is_still_explained() {
    let outfit = ["white shirt", "navy blazer", "grey joggers"];
    let shop = shop(&outfit);
    let search = Search::best(3).keep(1).keep(2);
    let suggestions = shop.suggest_outfit(outfit, &search).unwrap();
    assert_eq!(suggestions.reason, Some(Aspect::Formality));
    assert!(suggestions.explanation.to_string().contains("not go with"));
    assert!(suggestions.discordant.is_none() && suggestions.alternatives.is_empty());
}

#[test]
fn an_explanation_has_the_keys_that_programs_read() {
    let json = serde_json::to_value(explain("floral shirt", "leopard trousers")).unwrap();
    assert_eq!(json["verdict"], "clash");
    assert_eq!(json["reason"], "pattern");
    assert_eq!(json["discordant"]["change_to"], "plain");
    assert!(json["aspects"]["pattern"].as_f64().unwrap() < 0.0 && json["score"].is_number());
}

#[test]
fn the_suggest_program_keeps_a_garment_and_columns_by_separate_flags() {
    let scratch = Scratch::new();
    let table = scratch.write(
        "items.csv",
        "id,title,cost\nshirt,Floral shirt,9\nleopard,Leopard skirt,8\nplain,Plain black skirt,7\n",
    );
    let output = support::example("suggest")
        .arg(table)
        .args([
            "shirt",
            "leopard",
            "--keep",
            "top",
            "--keep-columns",
            "cost",
        ])
        .args(["--json", "--offline"])
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
    let reply: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(reply["alternatives"][0]["id"], "plain");
}

#[test]
fn the_score_program_refuses_a_role_that_has_no_photo() {
    let output = support::example("score")
        .args(["--roles", "top,bottom,shoes", "--offline"])
        .output()
        .unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("--roles"));
}
