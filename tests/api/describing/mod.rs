//! Describing a catalogue.

mod again;
mod corrections;
mod folders;
mod programs;
mod urls;

use std::assert_matches;
use std::path::PathBuf;

use sartor::{
    AttributeClassifier, Catalog, CompatibilityModel, DescribeOptions, Described, Error, Item,
    Labels, Schema, cpu,
};

use crate::stored::built_in;
use crate::{Scratch, assert_fails, tiny};

/// A folder of photos named `0.png`, `1.png` and so on, and a tiny classifier to read them.
struct Shop {
    folder: Scratch,
    weights: Scratch,
    classifier: AttributeClassifier,
}

impl Shop {
    fn with_photos(count: usize) -> Self {
        let folder = Scratch::new();
        for number in 0..count {
            folder.write(&format!("{number}.png"), tiny::png(number));
        }
        let (weights, classifier) = tiny::classifier(&cpu());
        Self {
            folder,
            weights,
            classifier,
        }
    }

    fn table(&self, rows: &str) -> Catalog {
        Catalog::open(self.folder.write("items.csv", rows)).unwrap()
    }

    fn saved_path(&self) -> PathBuf {
        self.folder.path("saved")
    }

    fn saving(&self) -> DescribeOptions {
        DescribeOptions::new().save_to(self.saved_path())
    }

    /// Describes a table into the saved file, as the `describe` program does.
    fn update(&self, rows: &str) -> Described {
        self.table(rows)
            .prepare(&self.classifier, None, &self.saving())
            .unwrap()
    }

    fn saved(&self) -> Catalog {
        Catalog::load(self.saved_path()).unwrap()
    }
}

/// An attribute's likeliest element.
fn likeliest<'a>(catalog: &'a Catalog, id: &str, attribute: &str) -> Option<&'a str> {
    let (element, _) = catalog.representation(id).unwrap().most_likely(attribute)?;
    Some(element)
}

#[test]
fn labels_win_and_what_is_unknown_or_broken_is_reported() {
    let shop = Shop::with_photos(3);
    shop.folder.write("bad.png", "junk");
    let mut catalog = shop.table(
        "id,role,image,colour\na,top,0.png,Blue\nb,top,1.png,Toasted Walnut\n\
         c,top,2.png,toasted walnut\nd,top,1.png,\ne,top,bad.png,red\nf,top,,red\n",
    );
    let described = catalog.describe(&shop.classifier).unwrap();
    assert_eq!(described.items, 5);
    assert_eq!(described.encoded, 3);
    let [(id, why)] = &described.skipped[..] else {
        panic!("{:?}", described.skipped);
    };
    assert_eq!(id, "e");
    assert!(why.to_string().contains("bad.png"));
    assert_eq!(described.unknown_labels.len(), 1);
    assert_eq!(described.unknown_labels[0].label, "Toasted Walnut");
    assert_eq!(described.unknown_labels[0].count, 2);

    assert_eq!(likeliest(&catalog, "a", "colour"), Some("blue"));
    assert_eq!(
        catalog.representation("b").unwrap(),
        catalog.representation("d").unwrap()
    );
    assert_eq!(likeliest(&catalog, "f", "pattern"), None);
}

#[test]
fn describing_nothing_is_an_error() {
    let shop = Shop::with_photos(0);
    shop.folder.write("bad.png", "junk");
    assert_fails(
        shop.table("id,image\ne,bad.png\n")
            .describe(&shop.classifier),
        &["none of the 1 photos", "bad.png"],
    );
    assert_fails(
        shop.table("id,image\ne,gone.png\n")
            .describe(&shop.classifier),
        &["none of the photos", "gone.png"],
    );
    assert_matches!(
        Catalog::new().describe(&shop.classifier),
        Err(Error::Empty(_))
    );
}

#[test]
fn an_embedding_made_elsewhere_stands_in_for_the_photo() {
    let shop = Shop::with_photos(2);
    let embedding = shop.classifier.encoder().embed(tiny::photo(0)).unwrap();
    let mut catalog = Catalog::from_items([
        Item::new("alone").with_embedding(embedding.clone()),
        Item::new("pictured")
            .with_embedding(embedding)
            .with_photo(shop.folder.path("1.png")),
    ])
    .unwrap();
    assert_eq!(catalog.describe(&shop.classifier).unwrap().encoded, 0);
    let expected = shop.classifier.describe(tiny::photo(0)).unwrap();
    for item in &catalog {
        assert_eq!(item.representation(), Some(&expected));
    }
}

#[test]
fn a_representation_made_elsewhere_is_not_replaced_by_its_labels() {
    let schema = Schema::builtin();
    let garment = crate::support::garment(&schema, "top", 0.0, &mut crate::support::random(0));
    let item = Item::new("a")
        .with_labels(Labels::new().category("shirt"))
        .with_representation(garment);
    let mut catalog = Catalog::from_items([item]).unwrap();
    catalog.describe_labels(&schema).unwrap();
    assert_eq!(likeliest(&catalog, "a", "category"), Some("shirt"));
    assert!(likeliest(&catalog, "a", "fabric").is_some());
}

#[test]
fn catalogues_described_apart_merge() {
    let shop = Shop::with_photos(3);
    shop.update("id,image\n0,0.png\n1,1.png\n");
    let mut whole = shop.saved();
    shop.update("id,image,brand\n1,1.png,Oak\n2,2.png,Elm\n");
    whole.merge(shop.saved()).unwrap();
    assert_eq!(whole.get("1").unwrap().metadata("brand"), Some("Oak"));

    let described = whole.describe(&shop.classifier).unwrap();
    assert_eq!(described.items, 3);
    assert_eq!(described.encoded, 0);
}

#[test]
fn preparing_does_only_what_the_model_needs() {
    let shop = Shop::with_photos(0);
    let model = CompatibilityModel::pretrained(&cpu()).unwrap();
    // These labels make a schema of their own, which the built-in model cannot read.
    shop.update("id,role,colour\na,top,red\nb,bottom,navy\n");
    assert_eq!(shop.saved().schema().unwrap().dimensions(), 2);

    let catalog = Catalog::open_described(shop.saved_path(), &model).unwrap();
    let top = catalog.representation("a").unwrap();
    assert!(
        model
            .score(top, catalog.representation("b").unwrap())
            .is_ok()
    );

    // It is ready now, so another classifier leaves it alone.
    let mut again = catalog.clone();
    again
        .prepare(&shop.classifier, Some(&model), &DescribeOptions::new())
        .unwrap();
    assert_eq!(again.representation("a").unwrap(), top);
}

/// Describes a table with the built-in heads, as if every item's photo were the red sweater's.
fn pictured_as_a_red_sweater(rows: &str) -> (Catalog, Described) {
    let sweater = built_in::catalogue().remove("red-sweater").unwrap();
    let mut catalog = Catalog::new();
    for item in &Catalog::open(Scratch::new().write("items.csv", rows)).unwrap() {
        catalog
            .insert(
                item.clone()
                    .with_embedding(sweater.embedding().unwrap().clone()),
            )
            .unwrap();
    }
    let described = catalog.describe(&built_in::built_in_heads()).unwrap();
    (catalog, described)
}

#[test]
fn a_column_beats_the_title_and_the_title_beats_the_photo() {
    let (catalog, described) = pictured_as_a_red_sweater(
        "id,title,category\ncolumn,Harbour jeans,skirt\ntitle,Harbour jeans,\nphoto,Harbour,\n\
         gloves,Harbour gloves,\n",
    );
    assert_eq!(likeliest(&catalog, "column", "category"), Some("skirt"));
    assert_eq!(likeliest(&catalog, "title", "category"), Some("jeans"));
    assert_eq!(likeliest(&catalog, "title", "colour"), Some("red"));
    assert_eq!(catalog.representation("photo").unwrap().role(), "top");

    assert!(catalog.representation("gloves").is_err());
    assert!(described.warnings()[0].contains("no role"));
}

#[test]
fn a_colourway_takes_no_colour_from_anothers_photo() {
    let (catalog, _) = pictured_as_a_red_sweater(
        "Handle,Type,Option1 Name,Option1 Value,Variant SKU,Image Src,Variant Image\n\
         knit,Sweater,Color,Red,K1,red.jpg,\nknit,,,Navy,K2,,\nknit,,,Qqq,K3,,\n",
    );
    assert!(likeliest(&catalog, "K1", "shade").is_some());
    assert_eq!(likeliest(&catalog, "K2", "colour"), Some("navy"));
    assert_eq!(likeliest(&catalog, "K2", "tone"), None);
    for attribute in ["colour", "shade", "tone"] {
        assert_eq!(likeliest(&catalog, "K3", attribute), None);
    }
    assert_eq!(
        likeliest(&catalog, "K3", "neckline"),
        likeliest(&catalog, "K1", "neckline")
    );
}
