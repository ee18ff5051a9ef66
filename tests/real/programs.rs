//! The crate's output in other programs: a browser and a vector database.

use std::os::unix::fs::MetadataExt;
use std::path::Path;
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

/// Replaces the page's text with what a reader would see of it.
const PROBE: &str = "<script>onload = () => {
    const all = selector => [...document.querySelectorAll(selector)];
    const loaded = all('img').map(image => image.naturalWidth > 0);
    document.body.textContent = [loaded, all('td[title]').length, all('h3')[0].firstChild.length].join(' ');
}</script>";

#[test]
#[ignore = "needs chromium on the PATH"]
fn the_page_shows_its_photos_and_runs_no_name() {
    let catalog = support::wardrobe(MODEL.schema(), &["top", "bottom"], 1, 0);
    let top = catalog.representation("top-0").unwrap();
    let bottom = catalog.representation("bottom-0").unwrap();
    let name = "\"><img src=x onerror=alert(1)>";
    let photo = Some(support::path("assets/samples/white-shirt.jpg").into());
    let explanation = MODEL.explain(top, bottom).unwrap();
    let page = Report::new("Page")
        .garments([(name, photo.clone(), top), ("Jeans", photo, bottom)])
        .explanation(&explanation)
        .to_html();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("page.html");
    std::fs::write(&path, page + PROBE).unwrap();

    let mut browser = Command::new("chromium");
    browser.args([
        "--headless",
        "--disable-gpu",
        "--no-first-run",
        "--dump-dom",
    ]);
    browser.args([
        "--disable-background-networking",
        "--disable-component-update",
    ]);
    browser.arg(format!("--user-data-dir={}", folder.path().display()));
    // Chromium's sandbox does not start as root.
    if path.metadata().unwrap().uid() == 0 {
        browser.arg("--no-sandbox");
    }
    let seen = output(browser.arg(path));
    let cells = explanation.contributions.len();
    let expected = format!("<body>true,true {cells} {}</body>", name.len() + 1);
    assert!(seen.contains(&expected), "{seen}");
}

fn psql(folder: &Path, sql: &str, id: &str) -> String {
    std::fs::write(folder.join("run.sql"), sql).unwrap();
    let mut psql = Command::new("psql");
    psql.args(["-qAtX", "-v", "ON_ERROR_STOP=1", "-f", "run.sql"]);
    output(psql.current_dir(folder).args(["-v", &format!("id={id}")]))
}

/// Runs the SQL that the manual gives.
#[test]
#[ignore = "needs the servers of .ci/postgres"]
fn pgvector_finds_the_same_top_ten() {
    let catalog = support::wardrobe(MODEL.schema(), &["top", "bottom"], 1000, 0);
    let shop = Recommender::new(&MODEL, catalog).unwrap();
    let folder = tempfile::tempdir().unwrap();
    shop.export_vectors(folder.path().join("vectors.jsonl"))
        .unwrap();

    let manual = include_str!("../../docs/postgres.md");
    let (_, section) = manual.split_once("## Your own SQL").unwrap();
    let blocks = section.split("```sql").skip(1);
    let blocks: Vec<&str> = blocks
        .filter_map(|block| block.split("```").next())
        .collect();
    psql(folder.path(), blocks[0], "");
    for id in ["top-0", "top-77", "top-999"] {
        let rows = psql(folder.path(), blocks[1], id);
        let theirs: Vec<_> = rows
            .lines()
            .filter_map(|row| row.split('|').next())
            .collect();
        let ours = shop
            .recommend(
                id,
                &Search::best(10)
                    .variety(0.0)
                    .allow_lone_layers(true)
                    .allow_any_audience(true)
                    .allow_unavailable(true),
            )
            .unwrap();
        let ours: Vec<_> = ours.iter().map(|found| found.item.id()).collect();
        assert_eq!(theirs.len(), 10);
        assert_eq!(theirs, ours);
    }
}
