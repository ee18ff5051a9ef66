//! What a write may replace.

use sartor::{Catalog, Item, Output};

use super::bytes;
use crate::{Scratch, assert_fails, tiny};

fn catalogue() -> Catalog {
    Catalog::from_items([Item::new("a")]).unwrap()
}

#[test]
fn each_kind_replaces_only_its_own() {
    let scratch = Scratch::new();
    let files = [
        (Some(Output::Catalog), bytes("catalogue")),
        (Some(Output::Catalog), bytes("catalogue")[..1000].to_vec()),
        (Some(Output::Model), bytes("model")),
        (Some(Output::Classifier), bytes("classifier")),
        (
            Some(Output::Page),
            b"<!DOCTYPE html><title>Old</title>".to_vec(),
        ),
        (
            Some(Output::Vectors),
            b"{\"id\":\"a\",\"vector\":[1]}\n{}".to_vec(),
        ),
        (
            Some(Output::Looks),
            b"{\"id\":\"a\",\"looks\":[]}\n{}".to_vec(),
        ),
        (None, b"{\"products\":[]}".to_vec()),
        (None, b"<?xml version=\"1.0\"?><rss/>".to_vec()),
        (None, b"id,image\n".to_vec()),
        (None, tiny::png(0)),
    ];
    for (kind, contents) in &files {
        let path = scratch.write("precious", contents);
        for output in files.iter().filter_map(|(output, _)| *output) {
            assert_eq!(
                output.check(&path).is_ok(),
                Some(output) == *kind,
                "{output:?} over {kind:?}"
            );
        }
        if *kind != Some(Output::Catalog) {
            assert_fails(catalogue().save(&path), &["precious", "not replaced"]);
            assert_eq!(std::fs::read(&path).unwrap(), *contents);
        }
    }
}

#[test]
fn checking_a_path_finds_its_fault_and_leaves_nothing_behind() {
    let scratch = Scratch::new();
    Output::Page.check(scratch.path("new.html")).unwrap();
    assert_fails(
        Output::Page.check(scratch.path("missing/new.html")),
        &["missing"],
    );
    assert_fails(Output::Page.check(scratch.path("")), &["folder"]);
    assert_eq!(std::fs::read_dir(scratch.path("")).unwrap().count(), 0);
}

#[test]
#[cfg(unix)]
fn a_pipe_is_written_through() {
    use std::os::unix::fs::FileTypeExt;

    let scratch = Scratch::new();
    let pipe = scratch.pipe("pipe");
    let received = std::thread::scope(|scope| {
        scope.spawn(|| catalogue().save(&pipe).unwrap());
        std::fs::read(&pipe).unwrap()
    });
    assert!(pipe.metadata().unwrap().file_type().is_fifo());
    assert_eq!(
        Catalog::load(scratch.write("copy", received))
            .unwrap()
            .len(),
        1
    );
}

#[test]
#[cfg(unix)]
fn a_link_stays_a_link_even_if_it_dangles() {
    let scratch = Scratch::new();
    let link = scratch.path("link");
    std::os::unix::fs::symlink("target", &link).unwrap();
    for _ in ["dangling", "leading to a catalogue"] {
        catalogue().save(&link).unwrap();
        assert!(link.is_symlink());
        assert_eq!(Catalog::load(scratch.path("target")).unwrap().len(), 1);
    }
}
