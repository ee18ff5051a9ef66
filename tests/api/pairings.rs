//! Reading pairs, triplets, outfits and orders.

use proptest::prelude::*;
use sartor::{Catalog, PairingOptions, Pairings};

use crate::{Scratch, assert_fails};

fn read(text: &str, skip_unknown: bool) -> sartor::Result<Pairings> {
    let (scratch, mut options) = (Scratch::new(), PairingOptions::default());
    let catalog =
        Catalog::open(scratch.write("items.csv", "id,sku\n01,T-1\n2,B-2\n3,B-3\n4,T-4\n"))?;
    options.skip_unknown = skip_unknown;
    Pairings::read_with(scratch.write("pairs.csv", text), &catalog, &options)
}

#[test]
fn every_layout_gives_the_same_pairs() {
    for text in [
        "top,bottom\n01,2\n4,3\n",
        "Looks for spring\n\nNote;Bottom;TOP\nnice;B-2;T-1\n;3.0;4\n",
        "top,bottom,negative\n01,2,3\n4,3,2\n",
        "01\t2.0\t3.0\n4.0\t3.0\t2.0\n",
        "shirt,trousers\n01,2\n4,3\n",
        "outfit,item\na,01\nb,4\na,2\nb,3\n",
        "ticket,thing\nx,T-1\nx,B-2\ny,T-4\ny,B-3\n",
        "Name,Email,Lineitem sku\n#1,,T-1\n#1,,B-2\n#2,,T-4\n#2,,B-3\n",
    ] {
        assert_eq!(
            Vec::from_iter(read(text, false).unwrap().iter()),
            [["01", "2"], ["4", "3"]],
            "{text:?}"
        );
    }
}

#[test]
fn an_unknown_id_is_an_error_unless_it_is_skipped_and_counted() {
    let orders = "order,sku\n1,T-1\n1,GIFT-CARD\n1,B-2\n";
    assert_fails(read(orders, false), &["pairs.csv", "row 3", "GIFT-CARD"]);
    assert_eq!(
        read(orders, true)
            .map(|orders| (orders.len(), orders.skipped()))
            .unwrap(),
        (1, 1)
    );
    // A spreadsheet has dropped the leading zero.
    assert_fails(
        read("top,bottom\n1,2\n", false),
        &["row 2", "expected one of: 01"],
    );
}

#[test]
fn the_papers_files_load_as_they_are_distributed() {
    let scratch = Scratch::new();
    let files = [
        (
            "category",
            scratch.write("c.txt", "11\tTank Tops\n22\tSkirts\n33\tJeans\n"),
        ),
        ("colour", scratch.write("k.txt", "11\tBlack\n33\tBlue\n")),
    ];
    let mut catalog =
        Catalog::from_label_files(&files.each_ref().map(|(name, path)| (*name, path.as_path())))
            .unwrap();
    Pairings::read(scratch.write("train.txt", "11.0\t22.0\t33.0\n"), &catalog)
        .unwrap()
        .assign_roles(&mut catalog);
    catalog
        .describe_labels(&catalog.infer_schema().unwrap())
        .unwrap();
    let line = |id| {
        catalog
            .representation(id)
            .map(|garment| format!("{}: {garment}", garment.role()))
            .unwrap()
    };
    assert_eq!(
        ["11", "22", "33"].map(line),
        [
            "top: tank tops, black",
            "bottom: skirts",
            "bottom: jeans, blue"
        ]
    );
}

proptest! {
    #![proptest_config(crate::cases(300))]

    #[test]
    fn any_text_gives_known_ids_or_an_error_that_names_the_file(text in r#"(top|bottom|negative|order|sku|01|2|3|x|[,;\t"]|,|\n){0,30}"#, skip: bool) {
        match read(&text, skip) {
            Ok(pairings) => prop_assert!(pairings.iter().flatten().all(|id| ["01", "2", "3", "4"].contains(&id))),
            Err(error) => prop_assert!(error.to_string().contains("pairs.csv"), "{}", error),
        }
    }
}
