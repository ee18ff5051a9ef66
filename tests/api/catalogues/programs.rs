//! Exports, as the example programs read them.

use std::fmt::Write as _;
use std::io::Write as _;
use std::process::{Output, Stdio};

use serde_json::Value;

use crate::Scratch;
use crate::support::example;

const EXPORT: &str = "Handle,Title,Type,Status,Variant SKU
reed,Reed,Women's Blouses,active,'0401
sedge,Sedge,Women's Jeans,active,'0402
rush,Rush,Women's Jeans,archived,'0403
moor,Moor,Women's Skirts,active,'0404,a cell too many
";

fn json(output: &Output) -> Value {
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    serde_json::from_slice(&output.stdout).unwrap()
}

#[test]
fn recommend_finds_a_sku_reports_a_bad_row_and_offers_nothing_archived() {
    let scratch = Scratch::new();
    let mut command = example("recommend");
    command.arg(scratch.write("export.csv", EXPORT));
    let output = command.args(["0401", "--json"]).output().unwrap();
    let results = json(&output).to_string();
    assert!(
        results.contains("sedge") && !results.contains("\"rush\""),
        "{results}"
    );
    assert!(String::from_utf8_lossy(&output.stderr).contains("row 5 was left out"));
}

#[cfg(unix)]
#[test]
fn a_table_may_come_through_a_pipe() {
    let mut command = example("recommend");
    command.args(["/dev/stdin", "reed", "--json"]);
    command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    child
        .stdin
        .take()
        .unwrap()
        .write_all(EXPORT.as_bytes())
        .unwrap();
    let results = json(&child.wait_with_output().unwrap()).to_string();
    assert!(results.contains("sedge"), "{results}");
}

#[test]
fn paper_learns_from_the_authors_kind_of_files() {
    // Each top goes with the bottoms of its own colour.
    let mut categories = String::new();
    let mut colours = String::new();
    let mut triplets = String::new();
    for number in 0..200 {
        let colour = ["red", "blue"][number % 2];
        let top = 1000 + number;
        let bottom = 2000 + number;
        let other = 2000 + (number + 1) % 200;
        writeln!(categories, "{top}\tsweaters\n{bottom}\tmini skirts").unwrap();
        writeln!(colours, "{top}\t{colour}\n{bottom}\t{colour}").unwrap();
        writeln!(triplets, "{top}.0\t{bottom}.0\t{other}.0").unwrap();
    }
    let scratch = Scratch::new();
    let triplets = scratch.write("triplets.txt", triplets);
    let mut command = example("paper");
    command.args([&triplets, &triplets, &triplets]);
    for (attribute, text) in [("category", categories), ("colour", colours)] {
        let path = scratch.write(attribute, text);
        command.args(["--labels", &format!("{attribute}={}", path.display())]);
    }
    command.args(["--recipes", "default", "--seeds", "1", "--json"]);
    let table = json(&command.output().unwrap());
    assert!(
        table["auc"]["default recipe"].as_f64().unwrap() > 0.95,
        "{table}"
    );
}
