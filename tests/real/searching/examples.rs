//! The searching examples, on the sample photos.

use serde_json::Value;

use super::server::Server;
use crate::support;

fn run(example: &str, arguments: &[&str]) -> Value {
    let mut command = support::example(example);
    command.arg(support::path("assets/samples")).args(arguments);
    let output = command.arg("--json").output().unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    serde_json::from_slice(&output.stdout).unwrap()
}

#[test]
#[ignore = "needs the encoder"]
fn similar_takes_a_photo_or_words() {
    let photo = support::path("assets/samples/blue-jeans.jpg");
    let by_photo = run("similar", &[photo.to_str().unwrap()]);
    assert_eq!(by_photo["results"][0]["id"], "blue-jeans");
    let by_words = run("similar", &["--text", "a green dress"]);
    assert_eq!(by_words["results"][0]["id"], "green-dress");
}

#[test]
#[ignore = "needs the encoder"]
fn the_server_takes_photos_and_words() {
    let server = Server::start(&support::path("assets/samples"), &[], Some("secret"));
    let mut client = server.connect();
    let shirt = std::fs::read(support::path("assets/samples/white-shirt.jpg")).unwrap();
    let jeans = std::fs::read(support::path("assets/samples/blue-jeans.jpg")).unwrap();

    let score = client.form("POST", "/score", "{}", &[&shirt, &jeans]);
    assert_eq!(score.status, 200, "{}", score.json);
    assert_eq!(score.json["items"][1]["role"], "bottom");
    assert!(score.json["verdict"].is_string());
    let similar = client.form("POST", "/similar", r#"{"search": {"k": 1}}"#, &[&jeans]);
    assert_eq!(similar.json["results"][0]["id"], "blue-jeans");
    let recommended = client.form("POST", "/recommend", "{}", &[&shirt]);
    assert_eq!(recommended.json["results"][0]["role"], "bottom");
    assert_eq!(
        client.get("/search?words=green+dress").json["results"][0]["id"],
        "green-dress"
    );
    assert_eq!(
        client
            .form("POST", "/score", "{}", &[b"not a photo", &jeans])
            .status,
        422
    );

    client.token = Some("secret");
    let added = client.form("PUT", "/items", r#"{"id": "twin"}"#, &[&jeans]);
    assert_eq!(added.json["role"], "bottom");
    assert_eq!(
        client.get("/similar?id=blue-jeans").json["results"][0]["id"],
        "twin"
    );
}
