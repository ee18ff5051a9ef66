//! Describing into a file that holds earlier work.

use std::assert_matches;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Barrier};

use sartor::schema::Attribute;
use sartor::{AttributeClassifier, Cancel, Catalog, Error, Item, Progress, cpu};

use super::Shop;
use crate::{assert_fails, tiny};

const ROWS: &str = "id,role,image\na,top,0.png\nb,top,1.png\nc,bottom,2.png\n";

/// The shop's classifier on one thread, with a progress callback.
fn watched(
    shop: &Shop,
    callback: impl Fn(Progress) + Send + Sync + 'static,
) -> AttributeClassifier {
    let heads = shop.weights.path("heads");
    shop.classifier.save(&heads).unwrap();
    let encoder = tiny::builder(&shop.weights, &cpu())
        .threads(1)
        .progress(callback);
    AttributeClassifier::load(heads, encoder.build().unwrap()).unwrap()
}

#[test]
fn only_new_and_changed_photos_are_encoded() {
    let shop = Shop::with_photos(3);
    assert_eq!(shop.update(ROWS).encoded, 3);
    assert_eq!(shop.update(ROWS).encoded, 0);
    shop.folder.write("1.png", tiny::png(10));
    std::fs::rename(shop.folder.path("2.png"), shop.folder.path("moved.png")).unwrap();
    assert_eq!(shop.update(&ROWS.replace("2.png", "moved.png")).encoded, 1);
}

#[test]
fn saved_embeddings_serve_new_heads_after_the_photos_have_gone() {
    let shop = Shop::with_photos(1);
    shop.update("id,image\na,0.png\n");
    let mut saved = shop.saved();
    drop(shop.folder);
    let occasion = Attribute::new("occasion", ["office", "gym"]);
    let wider = shop.classifier.with_attributes([occasion]).unwrap();
    assert_eq!(saved.describe(&wider).unwrap().items, 1);
    assert_eq!(
        *saved.representation("a").unwrap(),
        wider.describe(tiny::photo(0)).unwrap()
    );
}

#[test]
fn an_item_keeps_its_embedding_until_a_new_photo_of_it_is_read() {
    let shop = Shop::with_photos(4);
    shop.update(ROWS);
    let before = shop.saved();
    for number in 0..3 {
        std::fs::remove_file(shop.folder.path(&format!("{number}.png"))).unwrap();
    }
    shop.folder.write("broken.png", "junk");

    let photos_gone = ROWS;
    let column_not_recognised = "id,role,zzz\na,top,0.png\nb,top,1.png\nc,bottom,2.png\n";
    let photos_unreadable =
        "id,role,image\na,top,broken.png\nb,top,nowhere.png\nc,bottom,https://shop.example/2.png\n";
    for rows in [photos_gone, column_not_recognised, photos_unreadable] {
        let described = shop.update(rows);
        assert_eq!(described.items, 3, "{rows}");
        assert_eq!(
            described.kept.len(),
            if rows == photos_unreadable { 3 } else { 0 }
        );
        for (item, old) in shop.saved().iter().zip(&before) {
            assert_eq!(item.embedding(), old.embedding(), "{rows}");
            assert_eq!(item.representation(), old.representation(), "{rows}");
        }
    }

    // The photo that could not be read is still owed, and is read once it is there.
    std::fs::rename(shop.folder.path("3.png"), shop.folder.path("nowhere.png")).unwrap();
    assert_eq!(shop.update(photos_unreadable).encoded, 1);
    assert_ne!(
        shop.saved().get("b").unwrap().embedding(),
        before.get("b").unwrap().embedding()
    );
}

#[test]
fn a_new_photo_that_cannot_be_read_costs_an_item_nothing() {
    let shop = Shop::with_photos(3);
    shop.update(ROWS);
    let item: Item = shop.saved().remove("a").unwrap();
    let mut catalog = Catalog::from_items([item.with_photo(shop.folder.path("gone.png"))]).unwrap();
    let described = catalog.describe(&shop.classifier).unwrap();
    assert_eq!(described.items, 1);
    assert!(described.warnings()[0].contains("gone.png"));
}

#[test]
fn items_that_left_the_table_are_counted() {
    let shop = Shop::with_photos(3);
    shop.update(ROWS);
    let described = shop.update("id,role,image\nb,top,1.png\n");
    assert_eq!(described.removed, 2);
    assert_eq!(shop.saved().len(), 1);
}

#[test]
fn a_bad_output_path_is_found_before_any_photo_is_encoded() {
    let shop = Shop::with_photos(3);
    let classifier = watched(&shop, |_| panic!("a photo was encoded"));
    for name in ["items.csv", "0.png", "missing/saved", ""] {
        let options = shop.saving().save_to(shop.folder.path(name));
        assert_fails(
            shop.table(ROWS).describe_with(&classifier, &options),
            &[name],
        );
    }
    assert_eq!(
        std::fs::read(shop.folder.path("0.png")).unwrap(),
        tiny::png(0)
    );
}

#[test]
fn a_cancelled_run_is_resumed_even_if_its_journal_was_cut_short() {
    let shop = Shop::with_photos(60);
    let cancel = Cancel::new();
    let switch = cancel.clone();
    let classifier = watched(&shop, move |progress| {
        if progress.done >= 16 {
            switch.cancel();
        }
    });
    let catalog = Catalog::open(shop.folder.path("")).unwrap();
    let cancelled = catalog
        .clone()
        .describe_with(&classifier, &shop.saving().cancel(cancel));
    assert_matches!(cancelled, Err(Error::Cancelled));
    assert!(!shop.saved_path().exists());

    // This is what a kill in the middle of a write leaves.
    let journal = std::fs::read(shop.folder.path("saved.sartor-journal")).unwrap();
    shop.folder
        .write("saved.sartor-journal", &journal[..journal.len() - 9]);

    let described = catalog
        .clone()
        .describe_with(&shop.classifier, &shop.saving())
        .unwrap();
    assert_eq!(described.items, 60);
    assert!(
        (1..=45).contains(&described.encoded),
        "{}",
        described.encoded
    );
    assert!(!shop.folder.path("saved.sartor-journal").exists());
}

#[test]
#[cfg(unix)]
fn a_run_locks_its_file_with_a_journal_that_is_as_private() {
    use std::os::unix::fs::PermissionsExt;

    let shop = Shop::with_photos(3);
    shop.update("id,image\na,0.png\n");
    std::fs::set_permissions(shop.saved_path(), PermissionsExt::from_mode(0o600)).unwrap();

    // The run stops at its first report, until the test has had a look.
    let barrier = Arc::new(Barrier::new(2));
    let in_run = barrier.clone();
    let has_stopped = AtomicBool::new(false);
    let classifier = watched(&shop, move |_| {
        if !has_stopped.swap(true, Ordering::Relaxed) {
            in_run.wait();
            in_run.wait();
        }
    });
    let mut catalog = shop.table(ROWS);
    let mut labels_only = shop.table("id,role,colour\nz,top,red\n");
    std::thread::scope(|scope| {
        scope.spawn(|| catalog.describe_with(&classifier, &shop.saving()).unwrap());
        barrier.wait();
        let journal = shop.folder.path("saved.sartor-journal").metadata();
        let second_run = labels_only.prepare(&shop.classifier, None, &shop.saving());
        barrier.wait();
        assert_eq!(journal.unwrap().permissions().mode() & 0o777, 0o600);
        assert_fails(second_run, &["another run"]);
    });
    assert_eq!(shop.saved().len(), 3);
    assert_eq!(
        shop.saved_path().metadata().unwrap().permissions().mode() & 0o777,
        0o600
    );
}
