//! Occasions and weather, asked of one outfit and of a week.

use std::collections::HashSet;

use sartor::schema::Attribute;
use sartor::{
    Day, Labels, Occasion, Plan, PlanOptions, Schema, Search, SemanticRepresentation, Suitability,
    Verdict, Weather,
};

use super::{EVERYDAY, ids, index, item, wardrobe};
use crate::assert_fails;

const NO_GARMENTS: [&str; 0] = [];

fn suitability(id: &str) -> Suitability {
    Suitability::of_item(&item(id)).unwrap()
}

#[test]
fn a_category_and_a_colour_are_enough() {
    assert!(suitability("navy_blazer").occasion(Occasion::Office) > 0.5);
    assert!(suitability("grey_hoodie").occasion(Occasion::Office) < 0.2);
    assert!(suitability("black_leggings").occasion(Occasion::Sport) > 0.4);
    assert!(suitability("black_court-shoes").occasion(Occasion::Evening) > 0.5);
    assert!(suitability("black_puffer").weather(Weather::Cold) > 0.8);
    assert!(suitability("black_puffer").weather(Weather::Hot) < 0.2);
    let shorts = suitability("beige_shorts");
    assert!(shorts.weather(Weather::Celsius(24.0)) > shorts.weather(Weather::Celsius(12.0)));
    assert!(shorts.weather(Weather::Cold) < 0.2);
}

#[test]
fn a_stored_garment_or_an_added_attribute_changes_nothing() {
    let blazer = item("navy_blazer").representation().unwrap().clone();
    let stored = serde_json::to_string(&blazer).unwrap();
    let stored: SemanticRepresentation = serde_json::from_str(&stored).unwrap();
    assert_eq!(Suitability::of(&stored), Suitability::of(&blazer));

    let own = Attribute::new("occasion", ["office", "wedding", "gym"]);
    let schema = Schema::builtin().extended([own]).unwrap();
    let labels = Labels::new()
        .category("blazer")
        .with("colour", "navy")
        .with("pattern", "plain")
        .with("occasion", "gym");
    let extended = SemanticRepresentation::from_labels(&schema, &labels).unwrap();
    assert_eq!(Suitability::of(&extended), Suitability::of(&blazer));
}

#[test]
fn an_items_own_columns_win() {
    let hoodie = item("grey_hoodie")
        .with_metadata("Occasion", "Work, party")
        .with_metadata("weather", "summer");
    let suits = Suitability::of_item(&hoodie).unwrap();
    assert_eq!(suits.to_string(), "office, evening, hot");
    let unknown = item("grey_hoodie").with_metadata("occasion", "graduation");
    assert_eq!(
        Suitability::of_item(&unknown),
        Some(suitability("grey_hoodie"))
    );
}

#[test]
fn weather_is_read_as_people_write_it() {
    for (text, weather) in [
        (" Cold ", Weather::Cold),
        ("12", Weather::Celsius(12.0)),
        ("−3,5 °C", Weather::Celsius(-3.5)),
        ("50F", Weather::Celsius(10.0)),
    ] {
        assert_eq!(text.parse::<Weather>().unwrap(), weather);
        let json = serde_json::to_string(&weather).unwrap();
        assert_eq!(serde_json::from_str::<Weather>(&json).unwrap(), weather);
    }
    assert_fails("75".parse::<Weather>(), &["75", "Fahrenheit"]);
    assert_fails("NaN".parse::<Weather>(), &["NaN", "mild"]);
    assert_fails("opera".parse::<Occasion>(), &["opera", "evening"]);
}

#[test]
fn a_cold_day_gets_warmth_a_coat_and_closed_shoes() {
    let wardrobe = wardrobe(EVERYDAY);
    let day = Day::new().weather(Weather::Cold);
    for outfit in wardrobe.dress(NO_GARMENTS, day, &Search::best(5)).unwrap() {
        let worn = ids(&outfit);
        assert!(outfit.missing.is_empty(), "{outfit}");
        assert!(worn.contains(&"camel_coat"), "{outfit}");
        assert!(!worn.contains(&"brown_sandals") && !worn.contains(&"beige_shorts"));
        assert!(outfit.items.iter().any(|item| item.role == "shoes"));
    }
    // A t-shirt is not ruled out. It gets a layer.
    let around = wardrobe.dress(["white_t-shirt"], day, &Search::best(1));
    let outfit = &around.unwrap()[0];
    assert!(outfit.missing.is_empty(), "{outfit}");
    assert!(outfit.items.iter().any(|item| item.role == "top"));
}

#[test]
fn a_hot_day_gets_nothing_warm_and_a_coat_can_be_required() {
    let wardrobe = wardrobe(EVERYDAY);
    let hot = Day::new().weather(Weather::Celsius(31.0));
    for outfit in wardrobe.dress(NO_GARMENTS, hot, &Search::best(3)).unwrap() {
        let roles: Vec<&str> = outfit.items.iter().map(|item| &*item.role).collect();
        assert_eq!(roles, ["top", "bottom", "shoes"]);
        assert!(!outfit.to_string().contains("sweater"));
    }
    let search = Search::best(3).require("outerwear");
    for outfit in wardrobe.dress(NO_GARMENTS, Day::new(), &search).unwrap() {
        assert!(outfit.items.iter().any(|item| item.role == "outerwear"));
    }
}

#[test]
fn the_nearest_outfit_says_what_is_missing() {
    let wardrobe = wardrobe("white_t-shirt grey_sweater blue_jeans beige_shorts black_sandals");
    let day = Day::new().weather(Weather::Cold);
    let outfit = &wardrobe.dress(NO_GARMENTS, day, &Search::best(1)).unwrap()[0];
    assert!(ids(outfit).contains(&"grey_sweater") && ids(outfit).contains(&"blue_jeans"));
    let note = outfit.missing_note().unwrap();
    assert!(
        note.contains("a warm coat") && note.contains("closed shoes"),
        "{note}"
    );
    assert_eq!(outfit.missing.len(), 2);
}

#[test]
fn someone_in_boots_is_not_told_that_closed_shoes_are_missing() {
    let wardrobe = wardrobe("grey_hoodie black_leggings black_boots black_puffer");
    let day = Day::new().occasion(Occasion::Sport).weather(Weather::Cold);
    let outfit = &wardrobe.dress(NO_GARMENTS, day, &Search::best(1)).unwrap()[0];
    let note = outfit.missing_note().unwrap();
    assert!(note.contains("closed shoes better suited to"), "{note}");
}

fn worn<'a>(plan: &'a Plan, role: &str) -> Vec<&'a str> {
    let mut worn = Vec::new();
    for day in &plan.days {
        let first = day.items.iter().find(|item| item.role == role);
        worn.extend(first.map(|item| item.id.as_str()));
    }
    worn
}

#[test]
fn a_week_uses_the_wardrobe_well() {
    let options = PlanOptions::new().days(7, Day::new());
    let plan = wardrobe(EVERYDAY).plan(&options, &Search::new()).unwrap();
    let tops: HashSet<_> = worn(&plan, "top").into_iter().collect();
    assert_eq!(tops.len(), 7, "{plan}");
    assert!(!tops.contains("beige_cardigan"));
    let bottoms: HashSet<_> = worn(&plan, "bottom").into_iter().collect();
    assert!(bottoms.len() >= 4, "{plan}");
    assert!(
        plan.days
            .iter()
            .all(|day| day.score.verdict != Verdict::Clash)
    );
    let json = serde_json::to_string(&plan).unwrap();
    assert_eq!(serde_json::from_str::<Plan>(&json).unwrap(), plan);
}

#[test]
fn the_wash_is_never_worn_and_lately_worn_tops_wait() {
    let wardrobe = wardrobe("white_shirt white_t-shirt grey_t-shirt blue_jeans black_trousers");
    let options = PlanOptions::new()
        .days(2, Day::new())
        .worn_lately(["white_t-shirt"])
        .in_the_wash(["blue_jeans"]);
    let plan = wardrobe.plan(&options, &Search::new()).unwrap();
    let mut items: Vec<&str> = plan.items.iter().map(|item| &*item.id).collect();
    items.sort_unstable();
    assert_eq!(
        items,
        ["black_trousers", "grey_t-shirt", "white_shirt"],
        "{plan}"
    );

    let long = PlanOptions::new().days(12, Day::new());
    let plan = wardrobe.plan(&long, &Search::new()).unwrap();
    for days in worn(&plan, "top").windows(3) {
        assert_eq!(days.iter().collect::<HashSet<_>>().len(), 3, "{plan}");
    }
}

#[test]
fn one_shirt_for_a_week_is_reported() {
    let wardrobe = wardrobe("white_shirt black_trousers black_loafers");
    let options = PlanOptions::new().days(2, Day::new());
    let plan = wardrobe.plan(&options, &Search::new()).unwrap();
    assert_eq!(plan.days[0].missing_note(), None);
    assert_eq!(plan.missing_note().unwrap(), "Missing: another top.");
}

#[test]
fn impossible_requests_are_refused() {
    let wardrobe = wardrobe(EVERYDAY);
    let search = Search::new();
    let day = PlanOptions::new().day(Day::new());
    assert_fails(wardrobe.plan(&PlanOptions::new(), &search), &["days"]);
    let endless = PlanOptions::new().days(usize::MAX, Day::new());
    assert_fails(wardrobe.pack(&endless, &search), &["366"]);
    assert_fails(
        wardrobe.plan(&day.clone().in_the_wash(["kilt"]), &search),
        &["kilt"],
    );
    assert_fails(
        wardrobe.pack(&day.clone().wears_per_top(0), &search),
        &["wears_per_top"],
    );
    let no_weather = Day::new().weather(Weather::Celsius(f32::NAN));
    assert_fails(
        wardrobe.dress(NO_GARMENTS, no_weather, &search),
        &["weather"],
    );
    let no_bottoms = index([item("white_shirt"), item("black_loafers")]);
    assert_fails(no_bottoms.plan(&day, &search), &["a top and a bottom"]);
}
