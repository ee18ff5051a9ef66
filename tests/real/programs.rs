//! The crate's output in other programs: a browser and a vector database.

use std::os::unix::fs::MetadataExt;
use std::process::Command;

use sartor::{Recommender, Report, Search};

use crate::{MODEL, support};

fn output(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8(output.stdout).unwrap()
}

#[test]
#[ignore = "needs chromium on the PATH"]
fn the_page_shows_its_photos_and_runs_no_name() {
    let (folder, catalog) = (
        tempfile::tempdir().unwrap(),
        support::wardrobe(MODEL.schema(), &["top", "bottom"], 1, 0),
    );
    let (name, [top, bottom]) = (
        "\"><img src=x onerror=alert(1)>",
        ["top-0", "bottom-0"].map(|id| catalog.representation(id).unwrap()),
    );
    let (explanation, photo) = (MODEL.explain(top, bottom).unwrap(), || {
        Some(support::path("assets/samples/white-shirt.jpg").into())
    });
    let page = Report::new("Page")
        .garments([(name, photo(), top), ("Jeans", photo(), bottom)])
        .explanation(&explanation)
        .to_html();
    let probe = "<script>onload = () => { const all = s => [...document.querySelectorAll(s)];
        document.body.textContent = [all('img').map(i => i.naturalWidth > 0), all('td[title]').length, all('h3')[0].firstChild.length].join(' ') }</script>";
    let path = folder.path().join("page.html");
    std::fs::write(&path, page + probe).unwrap();

    let mut browser = Command::new("chromium");
    browser.args(
        "--headless --disable-gpu --no-first-run --disable-background-networking --disable-component-update --dump-dom"
            .split(' '),
    );
    browser
        .args((path.metadata().unwrap().uid() == 0).then_some("--no-sandbox"))
        .arg(format!("--user-data-dir={}", folder.path().display()));
    let (seen, expected) = (
        output(browser.arg(path)),
        format!(
            "<body>true,true {} {}</body>",
            explanation.contributions.len(),
            name.len() + 1
        ),
    );
    assert!(seen.contains(&expected), "{seen}");
}

/// Runs the SQL that the docs give.
#[test]
#[ignore = "needs psql, and the PG variables of a scratch server with pgvector"]
fn pgvector_finds_the_same_top_ten() {
    let shop = Recommender::new(
        &MODEL,
        support::wardrobe(MODEL.schema(), &["top", "bottom"], 2000, 0),
    )
    .unwrap();
    let (folder, docs) = (
        tempfile::tempdir().unwrap(),
        include_str!("../../docs/search.md"),
    );
    shop.export_vectors(folder.path().join("vectors.jsonl"))
        .unwrap();
    let blocks: Vec<_> = docs
        .split("```sql")
        .skip(1)
        .filter_map(|block| block.split("```").next())
        .collect();
    let psql = |sql: &str, id: &str| {
        std::fs::write(folder.path().join("run.sql"), sql).unwrap();
        output(Command::new("psql").current_dir(folder.path()).args([
            "-qAtX",
            "-v",
            "ON_ERROR_STOP=1",
            "-v",
            &format!("id={id}"),
            "-f",
            "run.sql",
        ]))
    };
    psql(blocks[0], "");
    for id in ["top-0", "top-77", "top-1999"] {
        let (theirs, ours) = (
            psql(blocks[1], id),
            shop.recommend(id, &Search::best(10)).unwrap(),
        );
        let theirs: Vec<_> = theirs
            .lines()
            .filter_map(|line| line.split('|').next())
            .collect();
        assert_eq!(
            theirs,
            Vec::from_iter(ours.iter().map(|found| found.item.id()))
        );
    }
}
