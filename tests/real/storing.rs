//! Stored work and real pairings.

use sartor::{
    Catalog, DescribeOptions, Item, Labels, PairingOptions, Pairings, Schema,
    SemanticRepresentation,
};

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
        let labels = Labels::new().category(item.metadata("category").unwrap_or_default());
        let Ok(garment) = SemanticRepresentation::from_labels(&Schema::builtin(), &labels) else {
            continue;
        };
        expected.push(garment.role().to_string());
        catalog
            .insert(Item::new(item.id()).with_labels(labels))
            .unwrap();
    }
    let options = PairingOptions::new().skip_unknown(true);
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

fn wears_top_and_shoes(person: &Item) -> bool {
    let outfit = CLASSIFIER.describe_outfit(person.photo().unwrap()).unwrap();
    let roles: Vec<&str> = outfit
        .garments
        .iter()
        .map(|garment| garment.role())
        .collect();
    roles.contains(&"top") && roles.contains(&"shoes")
}

#[test]
#[ignore = "needs the encoder's weights and the data"]
fn two_items_in_one_photo_of_a_person_keep_their_own_embeddings() {
    let street = Catalog::open(data("street/photos-valid.csv")).unwrap();
    let mut table = Catalog::new();
    // Some people wear a dress, and asking for their top would rightly be an error.
    let people = street.iter().filter(|person| wears_top_and_shoes(person));
    for person in people.take(4) {
        for role in ["top", "shoes"] {
            let item = Item::new(format!("{} {role}", person.id()))
                .with_photo(person.photo().unwrap())
                .with_labels(Labels::new().role(role));
            table.insert(item).unwrap();
        }
    }
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("saved");
    let options = DescribeOptions::new().save_to(&path);
    let mut first = table.clone();
    assert_eq!(
        first.describe_with(&CLASSIFIER, &options).unwrap().encoded,
        8
    );
    assert_eq!(
        table.describe_with(&CLASSIFIER, &options).unwrap().encoded,
        0
    );

    let saved = Catalog::load(path).unwrap();
    for (item, stored) in first.iter().zip(&saved) {
        assert_eq!(item.embedding(), stored.embedding());
        assert_eq!(item.representation(), stored.representation());
    }
    let embeddings: Vec<_> = saved.iter().filter_map(Item::embedding).collect();
    for person in embeddings.chunks(2) {
        assert!(person[0].cosine(person[1]) < 0.95);
    }
}
