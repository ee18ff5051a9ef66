//! Stored work and real pairings.

use sartor::{Catalog, Item, Pairings, Schema};

use crate::{CLASSIFIER, at_least, data, support};

#[test]
#[ignore = "needs the encoder's weights"]
fn photos_described_today_agree_with_those_that_the_first_release_stored() {
    let path = support::path("tests/fixtures/v1-built-in/catalogue.sartor");
    let mut stored = Catalog::load(path).unwrap();
    let mut fresh = Catalog::new();
    for item in &stored {
        let photo = support::path(&format!("assets/samples/{}.jpg", item.id()));
        fresh
            .insert(Item::new(format!("new {}", item.id())).with_photo(photo))
            .unwrap();
    }
    fresh.describe(&CLASSIFIER).unwrap();
    for (old, new) in stored.iter().zip(&fresh) {
        let cosine = old.embedding().unwrap().cosine(new.embedding().unwrap());
        at_least(old.id(), cosine.into(), 0.995);
    }
    stored.merge(fresh).unwrap();
    assert_eq!(stored.len(), 12);
}

#[test]
#[ignore = "needs the data"]
fn mangos_outfits_change_no_items_role() {
    let table = Catalog::open(data("mango/items.csv")).unwrap();
    let mut catalog = Catalog::new();
    let mut expected = Vec::new();
    for item in &table {
        let labels = sartor::Labels::new().category(item.metadata("category").unwrap_or_default());
        let Ok(garment) = sartor::SemanticRepresentation::from_labels(&Schema::builtin(), &labels)
        else {
            continue;
        };
        expected.push(garment.role().to_string());
        catalog
            .insert(Item::new(item.id()).with_labels(labels))
            .unwrap();
    }
    let options = sartor::PairingOptions::new().skip_unknown(true);
    for name in ["outfits-train", "pairs-train"] {
        let path = data(&format!("mango/{name}.csv"));
        Pairings::read_with(path, &catalog, &options)
            .unwrap()
            .assign_roles(&mut catalog);
    }
    catalog.describe_labels(&Schema::builtin()).unwrap();

    assert!(catalog.len() > 5000, "{}", catalog.len());
    for (item, role) in catalog.iter().zip(expected) {
        assert_eq!(item.representation().unwrap().role(), role, "{}", item.id());
    }
}
