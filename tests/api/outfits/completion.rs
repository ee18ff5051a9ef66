//! Outfits around some garments.

use proptest::prelude::*;
use sartor::{Completion, Item, Recommender, Search, Verdict};

use super::{ROLES, garments, wardrobe};
use crate::assert_fails;
use crate::searching::{priced, shop_of};

/// Every outfit with these roles that three items of each role make.
fn outfits_of(roles: &[&str]) -> Vec<Vec<String>> {
    let mut outfits = vec![Vec::new()];
    for role in roles {
        let mut longer = Vec::new();
        for outfit in &outfits {
            for number in 0..3 {
                longer.push([outfit.clone(), vec![format!("{role}-{number}")]].concat());
            }
        }
        outfits = longer;
    }
    outfits
}

/// The ids of a whole outfit, in the order of the roles.
fn whole(start: &[&str], completion: &Completion) -> Vec<String> {
    let added = completion.items.iter().map(|item| item.id());
    let mut ids: Vec<String> = added
        .chain(start.iter().copied())
        .map(String::from)
        .collect();
    ids.sort_by_key(|id| ROLES.iter().position(|role| id.starts_with(role)));
    ids
}

fn has_clash(shop: &Recommender, outfit: &[String]) -> bool {
    let score = shop.model().score_outfit(garments(shop.catalog(), outfit));
    score.unwrap().verdict == Verdict::Clash
}

fn roles_of(completion: &Completion) -> Vec<String> {
    let items = completion.items.iter();
    items
        .map(|item| item.representation().unwrap().role().into())
        .collect()
}

proptest! {
    #![proptest_config(crate::cases(24))]

    #[test]
    fn a_whole_outfit_without_a_clash_is_found_whenever_there_is_one(
        seed: u64,
        start in prop::sample::select(vec!["bottom-1", "dress-2"]),
    ) {
        let shop = wardrobe(3, seed);
        let body: &[&str] = if start == "dress-2" { &["dress"] } else { &["top", "bottom"] };
        let mut possible = outfits_of(&[body, &["shoes", "bag"]].concat());
        possible.retain(|outfit| outfit.iter().any(|id| id == start) && !has_clash(&shop, outfit));

        let found = shop.complete([start], &Search::best(3).allow_lone_layers(true).allow_any_audience(true).allow_unavailable(true)).unwrap();
        let mut seen = Vec::new();
        for completion in &found {
            let mut ids = whole(&[start], completion);
            let score = shop.model().score_outfit(garments(shop.catalog(), &ids)).unwrap();
            prop_assert!((score.value - completion.score.compatibility).abs() < 1e-3);
            prop_assert!(score.verdict != Verdict::Clash && !seen.contains(&ids));
            seen.push(ids.clone());
            ids.retain(|id| !id.starts_with("outerwear"));
            prop_assert!(possible.is_empty() || possible.contains(&ids), "{ids:?}");
        }
        prop_assert!(possible.is_empty() || !found.is_empty());
        prop_assert!(found.is_sorted_by(|a, b| a.score.value >= b.score.value));
    }
}

#[test]
fn outfits_from_nothing_can_be_worn_and_differ() {
    let shop = wardrobe(40, 0);
    let found = shop.complete([""; 0], &Search::best(6)).unwrap();
    assert_eq!(found.len(), 6);
    for (number, completion) in found.iter().enumerate() {
        let mut roles = roles_of(completion);
        roles.retain(|role| role != "outerwear");
        assert!(roles == ["top", "bottom", "shoes", "bag"] || roles == ["dress", "shoes", "bag"]);
        let ids = whole(&[], completion);
        assert!(!has_clash(&shop, &ids));
        for other in &found[..number] {
            let other = whole(&[], other);
            let shared = ids.iter().filter(|id| other.contains(id)).count();
            assert!(2 * shared <= ids.len().max(other.len()));
        }
    }
}

#[test]
fn completion_follows_the_filters_and_the_required_roles() {
    let shop = wardrobe(120, 0);
    let search = Search::best(5)
        .having("stock", "yes")
        .condition("shoes:department=women".parse().unwrap())
        .require("outerwear")
        .allow_any_audience(true)
        .allow_clashes(true);
    let found = shop.complete(["bottom-1"], &search).unwrap();
    assert_eq!(found.len(), 5);
    for completion in &found {
        assert_eq!(roles_of(completion), ["top", "outerwear", "shoes", "bag"]);
        assert!(
            completion
                .items
                .iter()
                .all(|item| item.metadata("stock") == Some("yes"))
        );
        assert_eq!(completion.items[2].metadata("department"), Some("women"));
    }
    assert_fails(
        shop.complete(["bottom-1"], &Search::new().require("dress")),
        &["dress"],
    );
    assert_fails(
        shop.complete(["bottom-1"], &Search::new().require("hat")),
        &["hat"],
    );
    assert_fails(
        shop.complete(["bottom-1"], &Search::new().budget(9.0)),
        &["price"],
    );
}

fn price(item: &Item) -> f64 {
    item.facts().price().unwrap().amount
}

#[test]
fn a_look_stays_within_its_budget() {
    // The items of each role cost 10, 11, 12 and so on, so few looks fit a tight budget.
    let random = wardrobe(200, 0);
    let items = random.catalog().iter().enumerate();
    let shop =
        shop_of(items.map(|(number, item)| priced(item.clone(), (10 + number % 200) as f64)));
    for (budget, least_items) in [(300.0, 3), (60.0, 3), (40.0, 3), (30.0, 2), (20.0, 1)] {
        let search = Search::best(2)
            .budget(budget)
            .allow_clashes(true)
            .allow_lone_layers(true);
        let found = shop.complete(["bottom-0"], &search).unwrap();
        assert!(!found.is_empty(), "{budget}");
        for completion in found {
            let added: f64 = completion.items.iter().map(|item| price(item)).sum();
            assert!(10.0 + added <= budget);
            assert!(completion.items.len() >= least_items, "{budget}");
        }
    }
    assert!(
        shop.complete(["bottom-0"], &Search::new().budget(19.0))
            .unwrap()
            .is_empty()
    );
}
