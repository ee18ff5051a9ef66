//! The output of the `plan`, `buy` and `outfit` examples.

use serde_json::Value;

use super::{EVERYDAY, wardrobe};
use crate::Scratch;
use crate::support::example;

/// Runs an example in a folder that holds a wardrobe, a shop and some feedback.
fn run(scratch: &Scratch, name: &str, arguments: &str) -> Value {
    let shop = wardrobe("black_t-shirt white_shirt navy_trousers");
    shop.catalog().save(scratch.path("shop.sartor")).unwrap();
    let owned = wardrobe(EVERYDAY);
    owned.catalog().save(scratch.path("mine.sartor")).unwrap();
    scratch.write("likes.csv", "item,like\nwhite_shirt,no\nnavy_sweater,yes\n");
    let output = example(name)
        .current_dir(scratch.path(""))
        .args(arguments.split(' '))
        .args(["--json", "--offline", "--html", "page.html"])
        .output()
        .unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    serde_json::from_slice(&output.stdout).unwrap()
}

fn page(scratch: &Scratch) -> String {
    std::fs::read_to_string(scratch.path("page.html")).unwrap()
}

fn values<'a>(list: &'a Value, key: &str) -> Vec<&'a str> {
    let entries = list.as_array().unwrap().iter();
    entries.map(|entry| entry[key].as_str().unwrap()).collect()
}

#[test]
fn plan_prints_its_days_and_its_suitcase() {
    let scratch = Scratch::new();
    let arguments =
        "mine.sartor --days 3 --occasion office,office,casual --weather -2 --feedback likes.csv";
    let plan = run(&scratch, "plan", arguments);
    assert_eq!(
        values(&plan["days"], "occasion"),
        ["office", "office", "casual"]
    );
    for day in plan["days"].as_array().unwrap() {
        assert!(day["score"].is_number());
        assert!(values(&day["items"], "role").contains(&"outerwear"));
        assert!(!values(&day["items"], "id").contains(&"white_shirt"));
    }
    assert!(page(&scratch).contains("Day 3: casual, -2 °C"));

    let packed = run(&scratch, "plan", "mine.sartor --days 4 --pack");
    let roles = values(&packed["items"], "role");
    assert_eq!(roles, ["top", "top", "bottom", "bottom", "shoes"]);
    assert!(page(&scratch).contains("Pack these 5 garments"));
}

#[test]
fn buy_prints_what_adds_outfits() {
    let scratch = Scratch::new();
    let found = run(&scratch, "buy", "mine.sartor shop.sartor");
    assert_eq!(
        values(&found["results"], "id"),
        ["navy_trousers", "black_t-shirt"]
    );
    assert!(found["results"][0]["new_outfits"].as_u64() > Some(2));
    assert!(page(&scratch).contains("new outfits"));
}

#[test]
fn outfit_dresses_for_a_day_and_shows_the_taste() {
    let scratch = Scratch::new();
    let dressed = run(&scratch, "outfit", "mine.sartor blue_jeans --weather cold");
    let ids = values(&dressed["items"], "id");
    assert!(ids.contains(&"blue_jeans") && ids.contains(&"camel_coat"));
    assert_eq!(dressed["outfits"].as_array().unwrap().len(), 3);

    let completed = run(
        &scratch,
        "outfit",
        "mine.sartor blue_jeans --feedback likes.csv",
    );
    assert!(!values(&completed["items"], "id").contains(&"white_shirt"));

    let arguments = "mine.sartor white_shirt blue_jeans --feedback likes.csv";
    let scored = run(&scratch, "outfit", arguments);
    assert!(scored["taste"].as_f64() < Some(0.0) && scored["weakest"].is_string());
    assert!(page(&scratch).contains("Your taste"));
}
