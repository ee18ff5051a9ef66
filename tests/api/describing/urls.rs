//! Photos that a table gives as URLs.

use sartor::DescribeOptions;

use super::{Shop, likeliest};
use crate::{assert_fails, tiny};

const ROWS: &str = "id,image\na,https://shop.example/0.png?v=1\nb,https://shop.example/1.png\n";

#[test]
fn urls_are_not_fetched_unless_that_is_asked_for() {
    let shop = Shop::with_photos(0);
    assert_fails(
        shop.table(ROWS).describe(&shop.classifier),
        &["URLs", "--download", "folder", "function"],
    );

    let mut catalog = shop.table("id,role,colour,image\na,top,red,https://shop.example/0.png\n");
    let described = catalog.describe(&shop.classifier).unwrap();
    assert_eq!(described.without_photo, 1);
    assert!(described.warnings()[0].contains("words alone"));
    assert_eq!(likeliest(&catalog, "a", "colour"), Some("red"));
}

#[test]
fn a_function_or_a_folder_supplies_the_photos_and_the_urls_stay() {
    let shop = Shop::with_photos(2);
    let fetch = DescribeOptions::new().fetch(|url| {
        if url.contains("0.png") {
            Ok(tiny::png(0))
        } else {
            Err("404".into())
        }
    });
    let mut fetched = shop.table(ROWS);
    let described = fetched.describe_with(&shop.classifier, &fetch).unwrap();
    assert_eq!(
        described.warnings(),
        ["skipped b: https://shop.example/1.png: 404"]
    );

    let options = shop.saving().image_folder(shop.folder.path(""));
    assert_eq!(
        shop.table(ROWS)
            .describe_with(&shop.classifier, &options)
            .unwrap()
            .items,
        2
    );
    let found = shop.saved();
    assert_eq!(
        fetched.representation("a").unwrap(),
        found.representation("a").unwrap()
    );
    let item = found.get("a").unwrap();
    assert_eq!(item.photo_url(), Some("https://shop.example/0.png?v=1"));
    assert_eq!(item.photo(), Some(&*shop.folder.path("0.png")));
}

#[test]
fn a_url_cannot_lead_out_of_the_image_folder_or_to_anothers_photo() {
    let shop = Shop::with_photos(1);
    std::fs::create_dir(shop.folder.path("images")).unwrap();
    let options = DescribeOptions::new().image_folder(shop.folder.path("images"));
    let mut catalog = shop.table("id,image\na,https://shop.example/..%2F0.png\n");
    assert_fails(
        catalog.describe_with(&shop.classifier, &options),
        &["none of the 1 photos"],
    );

    let options = DescribeOptions::new().image_folder(shop.folder.path(""));
    let mut catalog =
        shop.table("id,image\na,https://shop.example/a/0.png\nb,https://shop.example/b/0.png\n");
    assert_fails(
        catalog.describe_with(&shop.classifier, &options),
        &["same file name"],
    );
}

#[test]
fn a_fetch_that_fails_loses_no_embedding() {
    let shop = Shop::with_photos(0);
    let working = shop.saving().fetch(|url| Ok(tiny::png(url.len())));
    shop.table(ROWS)
        .describe_with(&shop.classifier, &working)
        .unwrap();

    let failing = shop.saving().fetch(|_| Err("no network".into()));
    let mut catalog = shop.table(&ROWS.replace("v=1", "v=2"));
    let described = catalog.describe_with(&shop.classifier, &failing).unwrap();
    assert_eq!(
        described.warnings(),
        ["a keeps its earlier photo: https://shop.example/0.png?v=2: no network"]
    );
    assert!(shop.saved().iter().all(|item| item.embedding().is_some()));
}

#[test]
fn each_of_many_urls_gives_its_own_item_its_photo() {
    let shop = Shop::with_photos(0);
    let mut rows = String::from("id,image\n");
    for number in 0..150 {
        rows += &format!("{number},https://shop.example/{number}\n");
    }
    let options = DescribeOptions::new().fetch(|url| {
        let number = url.rsplit('/').next().unwrap_or_default().parse()?;
        Ok(tiny::png(number))
    });
    let mut catalog = shop.table(&rows);
    assert_eq!(
        catalog
            .describe_with(&shop.classifier, &options)
            .unwrap()
            .encoded,
        150
    );
    for number in [0, 65, 149] {
        let expected = shop
            .classifier
            .encoder()
            .embed(tiny::photo(number))
            .unwrap();
        let found = catalog
            .get(&number.to_string())
            .unwrap()
            .embedding()
            .unwrap();
        assert!(found.cosine(&expected) > 0.9999);
    }
}
