//! Reading catalogues.

mod facts;
mod platforms;
mod programs;
mod tables;
mod variants;

use sartor::{Catalog, Item, Labels, Schema};

use crate::{Scratch, assert_fails};

fn read(text: impl AsRef<[u8]>) -> sartor::Result<Catalog> {
    Catalog::open(Scratch::new().write("items.csv", text))
}

/// A table's catalogue, described from its words.
pub fn described(text: impl AsRef<[u8]>) -> Catalog {
    let mut catalog = read(text).unwrap();
    catalog.describe_labels(&Schema::builtin()).unwrap();
    catalog
}

fn ids(catalog: &Catalog) -> Vec<&str> {
    catalog.iter().map(Item::id).collect()
}

/// The elements that an item has of one attribute, as `a|b`. It is `-` if it has none.
pub fn label(item: &Item, attribute: &str) -> String {
    let mut names = Vec::new();
    if let Some(garment) = item.representation() {
        for (name, probability) in garment.segment(attribute).unwrap().elements() {
            if probability > 0.0 {
                names.push(name);
            }
        }
    }
    if names.is_empty() {
        "-".into()
    } else {
        names.join("|")
    }
}

/// A line for each item, with its id, role, category and colour.
fn summary(catalog: &Catalog) -> Vec<String> {
    let mut lines = Vec::new();
    for item in catalog {
        let role = item.representation().map_or("-", |garment| garment.role());
        let category = label(item, "category");
        let colour = label(item, "colour");
        lines.push(format!("{}: {role}, {category}, {colour}", item.id()));
    }
    lines
}

/// A line for each size of an item, with its name, price and stock.
fn sizes(catalog: &Catalog, id: &str) -> Vec<String> {
    let mut lines = Vec::new();
    for size in &catalog.get(id).unwrap().facts().sizes {
        let name = size.name.as_deref().unwrap_or("-");
        let price = size.price.as_ref().map_or("-".into(), ToString::to_string);
        lines.push(format!("{name} {price} {:?}", size.stock));
    }
    lines
}

fn problems(catalog: &Catalog) -> Vec<String> {
    catalog.import_report().unwrap().problems()
}

#[track_caller]
fn assert_one_problem(catalog: &Catalog, parts: &[&str]) {
    let problems = problems(catalog);
    assert_eq!(problems.len(), 1, "{problems:?}");
    assert_fails(Err::<(), _>(&problems[0]), parts);
}

#[test]
fn a_folder_gives_its_photos_and_nothing_else() {
    let scratch = Scratch::new();
    assert_fails(Catalog::open(scratch.path("")), &["no photos"]);
    std::fs::create_dir(scratch.path("winter")).unwrap();
    for name in [
        "a.JPG",
        "b.png",
        "b.jpg",
        "winter/a.webp",
        "notes.txt",
        "._a.JPG",
    ] {
        scratch.write(name, "x");
    }
    let catalog = Catalog::open(scratch.path("")).unwrap();
    assert_eq!(ids(&catalog), ["a", "b.jpg", "b.png", "winter/a"]);
}

fn shirt(id: &str, colour: &str) -> Item {
    Item::new(id).with_labels(Labels::new().category("shirt").with("colour", colour))
}

#[test]
fn a_failed_merge_changes_nothing() {
    let mut catalog = Catalog::from_items([shirt("a", "red")]).unwrap();
    let conflicting = Catalog::from_items([shirt("b", "red"), shirt("a", "blue")]).unwrap();
    assert_fails(catalog.merge(conflicting), &["a: ", "another item"]);
    assert_eq!(catalog.len(), 1);

    let agreeing = Catalog::from_items([shirt("b", "red"), shirt("a", "red")]).unwrap();
    catalog.merge(agreeing).unwrap();
    assert_eq!(catalog.len(), 2);
}
