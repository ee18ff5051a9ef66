//! Corrections last, and take what depended on the old value with them.

use sartor::{Item, Labels};

use super::{Shop, likeliest};
use crate::assert_fails;
use crate::stored::built_in::{self, built_in_heads};

fn through_with_labels(item: Item) -> Item {
    item.with_labels(Labels::new().with("color", "navy"))
}

fn through_set(item: Item) -> Item {
    let mut garment = item.representation().unwrap().clone();
    garment.set("colour", "navy").unwrap();
    item.with_representation(garment)
}

#[test]
fn a_corrected_colour_lasts_and_leaves_no_old_shade() {
    for correct in [through_with_labels, through_set] {
        let mut catalog = built_in::catalogue();
        assert!(likeliest(&catalog, "red-sweater", "shade").is_some());
        let item = catalog.remove("red-sweater").unwrap();
        catalog.insert(correct(item)).unwrap();
        for _ in ["as inserted", "described again"] {
            assert_eq!(likeliest(&catalog, "red-sweater", "colour"), Some("navy"));
            assert_eq!(likeliest(&catalog, "red-sweater", "shade"), None);
            assert_eq!(
                likeliest(&catalog, "red-sweater", "category"),
                Some("sweater")
            );
            catalog.describe(&built_in_heads()).unwrap();
        }
    }
}

#[test]
fn a_corrected_category_brings_its_role() {
    let mut catalog = built_in::catalogue();
    catalog
        .correct("floral-skirt", &Labels::new().role("top"))
        .unwrap();
    catalog
        .correct("floral-skirt", &Labels::new().category("dress"))
        .unwrap();
    for _ in ["as corrected", "described again"] {
        assert_eq!(
            catalog.representation("floral-skirt").unwrap().role(),
            "dress"
        );
        assert_eq!(
            likeliest(&catalog, "floral-skirt", "pattern"),
            Some("floral")
        );
        assert_eq!(likeliest(&catalog, "floral-skirt", "waist"), None);
        catalog.describe(&built_in_heads()).unwrap();
    }
    let typo = Labels::new().with("colour", "nvay");
    assert_fails(catalog.correct("floral-skirt", &typo), &["nvay"]);
}

#[test]
fn a_label_that_the_photo_contradicts_leaves_no_old_shade() {
    let sweater = built_in::catalogue().remove("red-sweater").unwrap();
    for (colour, keeps_its_shade) in [("red", true), ("navy", false)] {
        let labels = Labels::new().with("colour", colour);
        let garment = built_in_heads().describe_embedding(sweater.embedding().unwrap(), &labels);
        assert_eq!(
            garment.unwrap().most_likely("shade").is_some(),
            keeps_its_shade
        );
    }
}

#[test]
fn a_correction_outlasts_the_table_that_it_contradicts() {
    let shop = Shop::with_photos(1);
    let rows = "id,role,image,colour\na,top,0.png,red\n";
    shop.update(rows);
    let mut saved = shop.saved();
    saved
        .correct("a", &Labels::new().with("colour", "blue"))
        .unwrap();
    saved.save(shop.saved_path()).unwrap();

    shop.update(rows);
    assert_eq!(likeliest(&shop.saved(), "a", "colour"), Some("blue"));
}
