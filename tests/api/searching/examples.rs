//! The output of the searching examples, on a table that needs no encoder.

use std::io::Write;
use std::path::PathBuf;

use serde_json::{Value, json};

use super::server::Server;
use crate::{Scratch, support};

const TABLE: &str = "\
id,title,price,availability,gender,cost
shirt/white,White cotton shirt,40 EUR,in stock,female,11
tee,Grey t-shirt,15 EUR,in stock,female,3
jeans,Blue jeans,60 EUR,in stock,female,17
trousers,Black trousers,45 EUR,in stock,female,12
chinos,Beige trousers,45 EUR,in stock,male,12
skirt,Navy skirt,30 EUR,out of stock,female,8
loafers,Black loafers,80 EUR,in stock,female,25
";

fn table(scratch: &Scratch) -> PathBuf {
    scratch.write("items.csv", TABLE)
}

fn run(example: &str, scratch: &Scratch, arguments: &[&str]) -> Result<Value, String> {
    let mut command = support::example(example);
    command
        .arg(table(scratch))
        .args(arguments)
        .args(["--json", "--offline"]);
    let output = command.current_dir(scratch.path("")).output().unwrap();
    if !output.status.success() {
        return Err(String::from_utf8(output.stderr).unwrap());
    }
    Ok(serde_json::from_slice(&output.stdout).unwrap())
}

fn ids(reply: &Value) -> Vec<&str> {
    let results = reply["results"].as_array().expect("there are results");
    let mut ids: Vec<_> = results
        .iter()
        .map(|own| own["id"].as_str().unwrap())
        .collect();
    ids.sort_unstable();
    ids
}

#[test]
fn recommend_and_similar_print_their_results() {
    let scratch = Scratch::new();
    let all = run("recommend", &scratch, &["shirt/white"]).unwrap();
    assert_eq!(ids(&all), ["jeans", "trousers"]);
    assert!(all["results"][0]["score"].as_f64() >= all["results"][1]["score"].as_f64());
    let cheap = run(
        "recommend",
        &scratch,
        &["shirt/white", "--where", "price<50"],
    )
    .unwrap();
    assert_eq!(ids(&cheap), ["trousers"]);
    assert_eq!(
        ids(&run("similar", &scratch, &["tee"]).unwrap()),
        ["shirt/white"]
    );

    let over_the_input = run("recommend", &scratch, &["tee", "--export", "items.csv"]);
    crate::assert_fails(over_the_input, &["items.csv"]);
    assert_eq!(
        std::fs::read_to_string(scratch.path("items.csv")).unwrap(),
        TABLE
    );
}

#[test]
fn looks_writes_a_line_for_each_item_and_a_page() {
    let scratch = Scratch::new();
    let summary = run(
        "looks",
        &scratch,
        &["--out", "looks.jsonl", "--html", "looks.html"],
    );
    assert_eq!(summary.unwrap()["items"], 7);
    let text = std::fs::read_to_string(scratch.path("looks.jsonl")).unwrap();
    assert_eq!(text.lines().count(), 7);
    let first: Value = text.lines().next().unwrap().parse().unwrap();
    assert_eq!(first["id"], "shirt/white");
    assert_eq!(first["looks"][0]["items"][1], "loafers");
    assert!(first["looks"][0]["score"].is_number());
    let page = std::fs::read_to_string(scratch.path("looks.html")).unwrap();
    assert!(page.contains("Black loafers"));
}

#[test]
fn the_server_answers_and_maps_errors_to_statuses() {
    let scratch = Scratch::new();
    let server = Server::start(&table(&scratch), &["--offline"], None);
    assert!(server.address.starts_with("127.0.0.1:"));
    let mut client = server.connect();
    assert_eq!(
        ids(&client.get("/recommend?id=shirt/white").json),
        ["jeans", "trousers"]
    );
    let cheap =
        r#"{"id": "shirt/white", "search": {"conditions": [{"name": "price", "below": 50}]}}"#;
    assert_eq!(
        ids(&client.json("POST", "/recommend", cheap).json),
        ["trousers"]
    );
    assert_eq!(ids(&client.get("/similar?id=tee").json), ["shirt/white"]);
    let looks = client.get("/complete?id=shirt/white&budget=170").json;
    assert_eq!(
        looks["looks"][0]["items"][0],
        json!({ "id": "trousers", "role": "bottom" })
    );
    assert!(client.get("/score?id=tee&id=jeans").json["verdict"].is_string());

    for (path, status) in [
        ("/recommend?id=hat", 404),
        ("/recommend", 400),
        ("/recommend?id=tee&k=101", 400),
        ("/recommend?id=tee&colour=red", 400),
        ("/recommend?id=tee&where=colour%3Dpuce", 400),
        ("/score?id=jeans&id=skirt", 422),
    ] {
        let response = client.get(path);
        assert_eq!(response.status, status, "{path}: {}", response.json);
        assert!(response.json["error"].is_string());
    }
    assert_eq!(client.json("POST", "/stock", "[]").status, 403);
    assert_eq!(
        server
            .connect()
            .json("POST", "/recommend", &" ".repeat(300_000))
            .status,
        413
    );
}

#[test]
fn the_server_gives_away_no_column_that_it_was_not_told_to_serve() {
    let scratch = Scratch::new();
    let server = Server::start(&table(&scratch), &["--offline", "--columns", "title"], None);
    let mut client = server.connect();
    assert!(
        client.get("/similar?id=tee").json["results"][0]
            .get("columns")
            .is_none()
    );
    let titled = client.get("/similar?id=tee&columns=title").json;
    assert_eq!(
        titled["results"][0]["columns"],
        json!({ "title": "White cotton shirt" })
    );
    assert_eq!(client.get("/similar?id=tee&columns=cost").status, 400);
    assert_eq!(client.get("/similar?id=tee&where=cost%3C12").status, 400);
    let misspelt = client.get("/similar?id=tee&where=x%3D1").json;
    assert!(!misspelt.to_string().contains("cost"));
}

#[test]
fn the_server_takes_updates_with_its_token() {
    let scratch = Scratch::new();
    let server = Server::start(&table(&scratch), &["--offline"], Some("secret"));
    assert_eq!(
        server.connect().json("DELETE", "/items/jeans", "").status,
        401
    );
    let mut client = server.connect();
    client.token = Some("wrong");
    assert_eq!(client.json("DELETE", "/items/jeans", "").status, 401);

    client.token = Some("secret");
    let changes = r#"[{"id": "jeans", "stock": "sold_out"}, {"id": "hat", "stock": "in_stock"}]"#;
    let reply = client.json("POST", "/stock", changes).json;
    assert_eq!(reply["updated"], 1);
    assert_eq!(reply["failed"][0]["id"], "hat");
    let new = r#"{"id": "new/navy", "words": "navy trousers"}"#;
    assert_eq!(client.json("PUT", "/items", new).json["role"], "bottom");
    assert_eq!(
        ids(&client.get("/recommend?id=shirt/white").json),
        ["new/navy", "trousers"]
    );
    assert_eq!(client.json("DELETE", "/items/new/navy", "").status, 200);
    assert_eq!(
        ids(&client.get("/recommend?id=shirt/white").json),
        ["trousers"]
    );
}

#[test]
fn the_server_refuses_photos_past_its_limit_and_goes_on_answering() {
    let scratch = Scratch::new();
    let server = Server::start(&table(&scratch), &["--offline", "--photos", "1"], None);
    // The server asks for the body only once this upload has its turn at the encoder.
    let mut slow = server.connect();
    let head = "POST /score HTTP/1.1\r\nHost: localhost\r\nExpect: 100-continue\r\n\
                Content-Type: multipart/form-data; boundary=part\r\nContent-Length: 100\r\n\r\n";
    slow.stream.get_mut().write_all(head.as_bytes()).unwrap();
    assert_eq!(slow.response().status, 100);

    assert_eq!(
        server
            .connect()
            .form("POST", "/score", "{}", &[b"photo"])
            .status,
        429
    );
    assert_eq!(server.connect().get("/recommend?id=tee").status, 200);
}
