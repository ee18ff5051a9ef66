//! Describing a catalogue once.

use sartor::{Catalog, DescribeOptions, Error, Item, cpu};

use crate::{Scratch, assert_fails, tiny};

/// A folder of `count` photos.
fn photos(count: usize) -> Scratch {
    let scratch = Scratch::new();
    (0..count).for_each(|number| _ = scratch.write(&format!("{number}.png"), tiny::png(number)));
    scratch
}

#[test]
fn labels_win_and_what_is_unknown_or_broken_is_reported() {
    let ((_weights, classifier), shop) = (tiny::classifier(&cpu()), photos(3));
    shop.write("bad.png", "junk");
    let rows = "id,role,image,colour\na,top,0.png,Blue\nb,top,1.png,Toasted Walnut\nc,top,2.png,toasted walnut\nd,top,1.png,\ne,top,bad.png,red\nf,top,,red\n";
    let mut catalog = Catalog::open(shop.write("items.csv", rows)).unwrap();
    let described = catalog.describe(&classifier).unwrap();
    assert_eq!(
        (described.items, described.encoded, described.skipped.len()),
        (5, 3, 1)
    );
    assert!(
        described.skipped[0].0 == "e" && described.skipped[0].1.to_string().contains("bad.png")
    );
    assert_eq!(
        Vec::from_iter(
            described
                .unknown_labels
                .iter()
                .map(|unknown| (&*unknown.label, unknown.count))
        ),
        [("Toasted Walnut", 2)]
    );
    assert_eq!(
        catalog.representation("a").unwrap().most_likely("colour"),
        Some(("blue", 1.0))
    );
    assert_eq!(
        catalog.representation("b").unwrap(),
        catalog.representation("d").unwrap()
    );
    assert_eq!(
        catalog.representation("f").unwrap().most_likely("pattern"),
        None
    );

    assert_fails(
        Catalog::from_items([Item::new("e").with_photo(shop.path("bad.png"))])
            .unwrap()
            .describe(&classifier),
        &["none of the 1 photos", "bad.png"],
    );
    assert!(matches!(
        Catalog::new().describe(&classifier),
        Err(Error::Empty(_))
    ));
}

#[test]
fn only_new_and_changed_photos_are_encoded() {
    let ((_weights, classifier), shop) = (tiny::classifier(&cpu()), photos(4));
    let describe = || {
        Catalog::open(shop.path(""))
            .unwrap()
            .describe_with(
                &classifier,
                &DescribeOptions::new().save_to(shop.path("saved")),
            )
            .unwrap()
            .encoded
    };
    assert_eq!([describe(), describe()], [4, 0]);
    shop.write("1.png", tiny::png(10));
    shop.write("new.png", tiny::png(11));
    assert_eq!(describe(), 2);

    // The saved embeddings serve new heads after the photos have gone.
    let mut saved = Catalog::open(shop.path("saved")).unwrap();
    drop(shop);
    let wider = classifier
        .with_attributes([sartor::schema::Attribute::new(
            "occasion",
            ["office", "gym"],
        )])
        .unwrap();
    assert_eq!(saved.describe(&wider).unwrap().items, 5);
    assert_eq!(
        *saved.representation("1").unwrap(),
        wider.describe(tiny::photo(10)).unwrap()
    );
}

#[test]
fn a_run_that_dies_is_resumed() {
    let ((weights, classifier), shop) = (tiny::classifier(&cpu()), photos(60));
    let (options, mut catalog) = (
        DescribeOptions::new().save_to(shop.path("saved")),
        Catalog::open(shop.path("")).unwrap(),
    );
    classifier.save(weights.path("heads")).unwrap();
    let dying = tiny::builder(&weights, &cpu())
        .threads(1)
        .progress(|report| assert!(report.done < 32))
        .build()
        .unwrap();
    let dying = sartor::AttributeClassifier::load(weights.path("heads"), dying).unwrap();
    std::thread::scope(|scope| {
        scope
            .spawn(|| catalog.clone().describe_with(&dying, &options))
            .join()
    })
    .unwrap_err();
    // As a kill in the middle of a write leaves it.
    let journal = std::fs::read(shop.path("saved.sartor-journal")).unwrap();
    shop.write("saved.sartor-journal", &journal[..journal.len() - 9]);

    let described = catalog.describe_with(&classifier, &options).unwrap();
    assert_eq!((described.items, described.encoded), (60, 60 - 31));
    assert!(!shop.path("saved.sartor-journal").exists());
}

#[test]
fn urls_need_a_function_or_a_folder() {
    let ((_weights, classifier), shop) = (tiny::classifier(&cpu()), photos(2));
    let catalog = Catalog::open(shop.write(
        "items.csv",
        "id,image\na,https://shop.example/0.png?v=1\nb,https://shop.example/1.png\n",
    ))
    .unwrap();
    assert_fails(
        catalog.clone().describe(&classifier),
        &["URLs", "folder", "function"],
    );
    let (mut fetched, mut found) = (catalog.clone(), catalog);
    let fetch = DescribeOptions::new().fetch(|url| {
        if url.contains("0.png") {
            Ok(tiny::png(0))
        } else {
            Err("404".into())
        }
    });
    assert_eq!(
        fetched.describe_with(&classifier, &fetch).unwrap().skipped[0]
            .1
            .to_string(),
        "https://shop.example/1.png: 404"
    );
    assert_eq!(
        found
            .describe_with(
                &classifier,
                &DescribeOptions::new().image_folder(shop.path(""))
            )
            .unwrap()
            .items,
        2
    );
    assert_eq!(
        fetched.representation("a").unwrap(),
        found.representation("a").unwrap()
    );
}

#[test]
fn catalogues_described_apart_merge() {
    let ((_weights, classifier), shop) = (tiny::classifier(&cpu()), photos(3));
    let part = |numbers: [usize; 2]| {
        let mut part = Catalog::from_items(numbers.map(|number| {
            Item::new(number.to_string()).with_photo(shop.path(&format!("{number}.png")))
        }))
        .unwrap();
        part.describe_with(
            &classifier,
            &DescribeOptions::new().save_to(shop.path("part")),
        )
        .unwrap();
        Catalog::load(shop.path("part")).unwrap()
    };
    let mut whole = part([0, 1]);
    whole.merge(part([1, 2])).unwrap();
    let described = whole.describe(&classifier).unwrap();
    assert_eq!((described.items, described.encoded), (3, 0));
}
