//! Plans, packing and purchases on small wardrobes, against trying every possibility.
//!
//! Each garment states its occasions, so these tests need only the model's public verdicts.

use std::collections::{HashMap, HashSet};

use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, rngs::ChaCha8Rng};
use sartor::{Day, Item, Occasion, Plan, PlanOptions, Recommender, Search, Verdict};

use super::{MODEL, ids, index, item, wardrobe};
use crate::support::random;

const COLOURS: [&str; 9] = [
    "black", "white", "navy", "grey", "red", "orange", "green", "fuchsia", "brown",
];
const PATTERNS: [&str; 5] = ["plain", "plain", "floral", "checked", "striped"];
const TOPS: [&str; 4] = ["shirt", "t-shirt", "blouse", "polo-shirt"];
const BOTTOMS: [&str; 4] = ["jeans", "trousers", "skirt", "shorts"];
const SHOES: [&str; 3] = ["trainers", "loafers", "ankle-boots"];

/// `count` garments of these categories, no two of one colour.
fn garments(categories: &[&str], count: usize, random: &mut ChaCha8Rng) -> Vec<Item> {
    let mut colours = COLOURS;
    colours.shuffle(random);
    let mut items = Vec::new();
    for colour in &colours[..count] {
        let pattern = PATTERNS.choose(random).unwrap();
        let category = categories.choose(random).unwrap();
        let occasions = ["casual", "office", "casual|office", "casual|office"];
        let garment = item(&format!("{colour}_{pattern}_{category}"));
        items.push(garment.with_metadata("occasion", *occasions.choose(random).unwrap()));
    }
    items
}

fn small_wardrobe(random: &mut ChaCha8Rng) -> Recommender {
    let mut items = garments(&TOPS, 4, random);
    items.extend(garments(&BOTTOMS, 3, random));
    items.extend(garments(&SHOES, 2, random));
    index(items)
}

fn some_days(random: &mut ChaCha8Rng) -> Vec<Occasion> {
    let mut days = Vec::new();
    for _ in 0..random.random_range(2..=4) {
        days.push(*[Occasion::Casual, Occasion::Office].choose(random).unwrap());
    }
    days
}

fn options(days: &[Occasion]) -> PlanOptions {
    let mut options = PlanOptions::new();
    for &occasion in days {
        options = options.day(Day::new().occasion(occasion));
    }
    options
}

#[derive(Clone)]
struct Outfit<'a> {
    top: &'a Item,
    bottom: &'a Item,
    shoes: &'a Item,
    verdict: Verdict,
}

fn verdict(items: &[&Item]) -> Verdict {
    let garments = items.iter().filter_map(|item| item.representation());
    MODEL.score_outfit(garments).unwrap().verdict
}

fn suiting<'a>(items: &[&'a Item], role: &str, occasion: Occasion) -> Vec<&'a Item> {
    let mut found = items.to_vec();
    found.retain(|item| item.representation().unwrap().role() == role);
    found.retain(|item| item.metadata("occasion").unwrap().contains(occasion.name()));
    found
}

/// Every outfit of these items that suits an occasion and does not clash.
fn all_outfits<'a>(items: &[&'a Item], occasion: Occasion) -> Vec<Outfit<'a>> {
    let mut outfits = Vec::new();
    for top in suiting(items, "top", occasion) {
        for bottom in suiting(items, "bottom", occasion) {
            for shoes in suiting(items, "shoes", occasion) {
                outfits.push(Outfit {
                    top,
                    bottom,
                    shoes,
                    verdict: verdict(&[top, bottom, shoes]),
                });
            }
        }
    }
    outfits.retain(|outfit| outfit.verdict != Verdict::Clash);
    outfits
}

/// Every way to give each day an outfit that meets its request.
fn all_plans<'a>(wardrobe: &'a Recommender, days: &[Occasion]) -> Vec<Vec<Outfit<'a>>> {
    let items: Vec<&Item> = wardrobe.catalog().iter().collect();
    let mut plans = vec![Vec::new()];
    for &occasion in days {
        let outfits = all_outfits(&items, occasion);
        let mut longer = Vec::new();
        for plan in &plans {
            for outfit in &outfits {
                longer.push([&plan[..], std::slice::from_ref(outfit)].concat());
            }
        }
        plans = longer;
    }
    plans
}

/// A plan's outfits, each of which must be one that the exhaustive search also allows.
fn checked<'a>(plan: &Plan, wardrobe: &'a Recommender, days: &[Occasion]) -> Vec<Outfit<'a>> {
    for missing in &plan.missing {
        assert!(missing.need.starts_with("another top"), "{plan}");
    }
    let mut outfits = Vec::new();
    for (day, &occasion) in plan.days.iter().zip(days) {
        let worn = ids(day);
        let items: Vec<&Item> = worn
            .iter()
            .filter_map(|id| wardrobe.catalog().get(id))
            .collect();
        let same = all_outfits(&items, occasion);
        assert_eq!((items.len(), same.len()), (3, 1), "{plan}");
        outfits.extend(same);
    }
    outfits
}

fn different_tops(plan: &[Outfit]) -> usize {
    let tops: HashSet<&str> = plan.iter().map(|outfit| outfit.top.id()).collect();
    tops.len()
}

#[test]
fn a_plan_meets_its_days_with_as_many_different_tops_as_any_could() {
    let mut compared = 0;
    for seed in 0..60 {
        let mut random = random(seed);
        let wardrobe = small_wardrobe(&mut random);
        let days = some_days(&mut random);
        let plan = wardrobe.plan(&options(&days), &Search::new()).unwrap();
        let plans = all_plans(&wardrobe, &days);
        let Some(most) = plans.iter().map(|plan| different_tops(plan)).max() else {
            assert!(!plan.missing.is_empty(), "seed {seed}: {plan}");
            continue;
        };
        let found = different_tops(&checked(&plan, &wardrobe, &days));
        assert_eq!(found, most, "seed {seed}: {plan}");
        compared += 1;
    }
    assert!(
        compared >= 25,
        "only {compared} wardrobes could meet their days"
    );
}

/// What makes a suitcase worse, in order of importance.
#[derive(Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Suitcase {
    repeats: usize,
    not_good: usize,
    garments: usize,
}

fn suitcase(plan: &[Outfit]) -> Suitcase {
    let mut suitcase = Suitcase::default();
    let mut wears: HashMap<&str, usize> = HashMap::new();
    for (day, outfit) in plan.iter().enumerate() {
        for item in [outfit.top, outfit.bottom, outfit.shoes] {
            *wears.entry(item.id()).or_default() += 1;
        }
        suitcase.repeats += wears[outfit.top.id()].saturating_sub(2);
        for earlier in &plan[..day] {
            let is_same =
                earlier.top.id() == outfit.top.id() && earlier.bottom.id() == outfit.bottom.id();
            suitcase.repeats += usize::from(is_same);
        }
        suitcase.not_good += usize::from(outfit.verdict != Verdict::Good);
    }
    suitcase.garments = wears.len();
    suitcase
}

#[test]
fn packing_finds_the_smallest_suitcase() {
    let mut compared = 0;
    for seed in 100..160 {
        let mut random = random(seed);
        let wardrobe = small_wardrobe(&mut random);
        let days = some_days(&mut random);
        let plans = all_plans(&wardrobe, &days);
        let Some(best) = plans.iter().map(|plan| suitcase(plan)).min() else {
            continue;
        };
        let plan = wardrobe.pack(&options(&days), &Search::new()).unwrap();
        assert_eq!(
            suitcase(&checked(&plan, &wardrobe, &days)),
            best,
            "seed {seed}: {plan}"
        );
        assert_eq!(plan.items.len(), best.garments);
        compared += 1;
    }
    assert!(
        compared >= 25,
        "only {compared} wardrobes could meet their days"
    );
}

/// How many tops with bottoms can be finished with shoes so that every pair is good.
fn good_outfits(items: &[&Item]) -> usize {
    let mut cores = HashSet::new();
    for Outfit {
        top, bottom, shoes, ..
    } in all_outfits(items, Occasion::Casual)
    {
        let pairs = [[top, bottom], [top, shoes], [bottom, shoes]];
        let is_good = pairs.iter().all(|[first, second]| {
            let score = MODEL.score(
                first.representation().unwrap(),
                second.representation().unwrap(),
            );
            score.unwrap().verdict == Verdict::Good
        });
        if is_good {
            cores.insert([top.id(), bottom.id()]);
        }
    }
    cores.len()
}

#[test]
fn a_purchase_adds_exactly_the_outfits_that_it_says() {
    let mut added_in_all = 0;
    for seed in 200..230 {
        let mut random = random(seed);
        let wardrobe = small_wardrobe(&mut random);
        let owned: Vec<&Item> = wardrobe.catalog().iter().collect();
        if suiting(&owned, "shoes", Occasion::Casual).is_empty() {
            continue;
        }
        let mut for_sale = garments(&TOPS, 8, &mut random);
        for_sale.extend(garments(&BOTTOMS, 8, &mut random));
        for_sale.extend(garments(&SHOES, 8, &mut random));

        let before = good_outfits(&owned);
        let mut expected = HashMap::new();
        for item in &for_sale {
            let added = good_outfits(&[&owned[..], &[item]].concat()) - before;
            if added > 0 && wardrobe.catalog().get(item.id()).is_none() {
                expected.insert(item.id().to_string(), added);
            }
        }
        let day = Day::new().occasion(Occasion::Casual);
        let purchases = wardrobe
            .buy(&index(for_sale), day, &Search::best(24))
            .unwrap();
        assert!(purchases.is_sorted_by(|a, b| a.new_outfits >= b.new_outfits));
        let mut found = HashMap::new();
        for purchase in purchases {
            assert_eq!(purchase.outfits.len(), purchase.new_outfits);
            added_in_all += purchase.new_outfits;
            found.insert(purchase.item.id, purchase.new_outfits);
        }
        assert_eq!(found, expected, "seed {seed}");
    }
    assert!(added_in_all >= 50, "only {added_in_all} outfits were added");
}

#[test]
fn a_twin_adds_nothing_and_a_man_is_offered_no_skirt() {
    let wardrobe = wardrobe(super::EVERYDAY);
    let twin = item("white_shirt").representation().unwrap().clone();
    let shop = index([
        Item::new("another").with_representation(twin),
        item("black_t-shirt"),
        item("black_skirt"),
    ]);
    let purchases = wardrobe.buy(&shop, Day::new(), &Search::best(5)).unwrap();
    let ids: Vec<&str> = purchases.iter().map(|own| &*own.item.id).collect();
    assert_eq!(ids, ["black_t-shirt"]);
}
