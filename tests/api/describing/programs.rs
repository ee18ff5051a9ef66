//! The `describe` program.

use serde_json::{Value, json};

use crate::{Scratch, support};

#[test]
fn describe_reports_an_export_whose_photos_it_was_not_asked_to_fetch() {
    let scratch = Scratch::new();
    let table = scratch.write(
        "items.csv",
        "id,category,colour,image\na,shirt,white,https://shop.example/a.jpg\n\
         b,jeans,qqq,https://shop.example/b.jpg\nc,,,https://shop.example/c.jpg\n",
    );
    let output = support::example("describe")
        .arg(table)
        .arg("--out")
        .arg(scratch.path("saved"))
        .args(["--json", "--offline"])
        .output()
        .unwrap();
    let warnings = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{warnings}");
    assert!(warnings.contains("--download"), "{warnings}");

    let object: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(object["roles"], json!({"a": "top", "b": "bottom"}));
    assert_eq!(object["items"], 2);
    assert_eq!(object["without_photo"], 2);
    assert_eq!(object["encoded"], 0);
    assert_eq!(object["skipped"][0]["id"], "c");
    assert_eq!(object["unknown_labels"][0]["label"], "qqq");
}
