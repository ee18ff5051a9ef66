//! Folders of photos, and catalogues that move with theirs.

use sartor::{Catalog, Item};

use super::Shop;
use crate::{Scratch, assert_fails, tiny};

#[test]
#[cfg(unix)]
fn linked_subfolders_are_read_once() {
    use std::os::unix::fs::symlink;

    let elsewhere = Scratch::new();
    elsewhere.write("coat.png", tiny::png(0));
    let folder = Scratch::new();
    std::fs::create_dir(folder.path("tops")).unwrap();
    folder.write("tops/tee.png", tiny::png(1));
    symlink(elsewhere.path(""), folder.path("winter")).unwrap();
    symlink(folder.path("tops"), folder.path("favourites")).unwrap();
    symlink(folder.path(""), folder.path("tops/back")).unwrap();
    symlink(folder.path("nothing"), folder.path("dangling")).unwrap();

    let catalog = Catalog::open(folder.path("")).unwrap();
    let ids: Vec<&str> = catalog.iter().map(Item::id).collect();
    assert_eq!(ids, ["tops/tee", "winter/coat"]);
}

#[test]
#[cfg(unix)]
fn no_id_has_a_control_character() {
    let folder = Scratch::new();
    folder.write("a\u{1b}[2J.png", tiny::png(0));
    let catalog = Catalog::open(folder.path("")).unwrap();
    assert_eq!(catalog.get("a\u{1b}[2J").unwrap().id(), r"a\u{1b}[2J");
    assert_fails(
        Catalog::from_items([Item::new("b\u{1b}[2J")]),
        &[r"b\u{1b}[2J"],
    );
}

#[test]
fn a_catalogue_that_moves_with_its_photos_finds_them() {
    let shop = Shop::with_photos(2);
    shop.update("id,image\na,0.png\nb,1.png\n");
    let new_home = Scratch::new();
    for name in ["saved", "0.png", "1.png"] {
        std::fs::rename(shop.folder.path(name), new_home.path(name)).unwrap();
    }
    let mut moved = Catalog::load(new_home.path("saved")).unwrap();
    let photo = moved.get("b").unwrap().photo().unwrap();
    assert_eq!(std::fs::read(photo).unwrap(), tiny::png(1));
    assert_eq!(moved.describe(&shop.classifier).unwrap().encoded, 0);

    // Other photos that only have the same names are not taken for them.
    new_home.write("0.png", tiny::png(7));
    new_home.write("1.png", tiny::png(8));
    let moved = Catalog::load(new_home.path("saved")).unwrap();
    assert!(!moved.get("b").unwrap().photo().unwrap().exists());
}

#[test]
#[cfg(unix)]
fn a_table_can_come_through_a_pipe() {
    let scratch = Scratch::new();
    let pipe = scratch.pipe("pipe");
    let catalog = std::thread::scope(|scope| {
        scope.spawn(|| scratch.write("pipe", "id,colour\na,red\nb,blue\n"));
        Catalog::open(&pipe).unwrap()
    });
    assert_eq!(catalog.get("a").unwrap().metadata("colour"), Some("red"));
}
