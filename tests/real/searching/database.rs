//! PostgreSQL gives what memory gives. `.ci/postgres` starts the servers that these tests need.

use postgres::{Client, NoTls};
use rand::RngExt;
use sartor::{
    Audience, Catalog, Database, Facts, Item, Match, Price, Recommender, Search, Size, Stock,
};

use crate::{MODEL, support};

fn address(port: &str) -> String {
    let user = std::env::var("PGUSER").unwrap();
    format!("host=127.0.0.1 port={port} user={user} dbname=postgres")
}

fn main_server() -> String {
    address(&std::env::var("PGPORT").expect("run this under .ci/postgres"))
}

fn database(table: &str) -> Database {
    Database::connect(&main_server(), &MODEL)
        .unwrap()
        .table(table)
        .unwrap()
}

/// Random garments with sizes, prices, audiences, embeddings and some exact twins.
fn catalog() -> Catalog {
    let plain = support::wardrobe(MODEL.schema(), &["top", "bottom", "shoes"], 500, 0);
    let mut random = support::random(1);
    let mut items = Vec::new();
    for (number, item) in plain.iter().enumerate() {
        let audience = [
            Audience::WOMEN,
            Audience::MEN,
            Audience::UNISEX,
            Audience::GIRLS,
        ];
        let mut facts = Facts::new().audience(audience[number % 4]);
        for name in ["S", "M"] {
            let stock = [Stock::InStock, Stock::SoldOut][usize::from(random.random_bool(0.3))];
            let price = Price::new(f64::from(random.random_range(10..100)), "EUR");
            facts = facts.with_size(Size::new().name(name).price(price).stock(stock));
        }
        let mut values: Vec<f32> = (0..64).map(|_| random.random_range(-1.0..1.0)).collect();
        let length = values.iter().map(|value| value * value).sum::<f32>().sqrt();
        for value in &mut values {
            *value /= length;
        }
        let embedding = serde_json::json!({ "version": 1, "tower": 0, "values": values });
        let mut item = item
            .clone()
            .with_facts(facts)
            .with_metadata("brand", "O'Neill; --");
        if number % 7 != 0 {
            item = item.with_embedding(serde_json::from_value(embedding).unwrap());
        }
        if number % 50 == 0 {
            let garment = item.representation().unwrap();
            for twin in 0..30 {
                let twin = Item::new(format!("Twin {twin} of {number}"));
                items.push(twin.with_representation(garment.clone()));
            }
        }
        items.push(item);
    }
    Catalog::from_items(items).unwrap()
}

fn searches() -> Vec<Search> {
    let mut searches = vec![
        Search::best(10),
        Search::best(0),
        Search::best(400)
            .allow_any_audience(true)
            .allow_unavailable(true),
        Search::best(5).role("shoes").same("department"),
    ];
    for conditions in [
        &["colour=black|navy", "stock=yes"][..],
        &["size=M", "price<50"],
        &["brand=o'neill; --", "colour!=black"],
        &["bottom:price>=95"],
    ] {
        let mut search = Search::best(10);
        for condition in conditions {
            search = search.condition(condition.parse().unwrap());
        }
        searches.push(search);
    }
    searches
}

fn owned<S>(found: Vec<sartor::Found<S>>) -> Vec<Match<S>> {
    found.into_iter().map(Match::from).collect()
}

fn assert_answers_as_memory(database: &mut Database, catalog: &Catalog) {
    let shop = Recommender::new(&MODEL, catalog.clone()).unwrap();
    let mut results = 0;
    for id in ["top-0", "top-1", "top-3", "top-78", "bottom-50", "bottom-6"] {
        for search in searches() {
            let recommended = database.recommend(id, &search).unwrap();
            assert_eq!(
                recommended,
                owned(shop.recommend(id, &search).unwrap()),
                "{search:?}"
            );
            let similar = database.similar(id, &search).unwrap();
            assert_eq!(
                similar,
                owned(shop.similar(id, &search).unwrap()),
                "{search:?}"
            );
            results += recommended.len().min(similar.len());
        }
        let garment = catalog.representation(id).unwrap();
        let search = Search::best(600).variety(0.0).allow_clashes(true);
        let expected = owned(shop.recommend(garment, &search).unwrap());
        assert_eq!(database.recommend(garment, &search).unwrap(), expected);
    }
    assert!(results > 500, "only {results} results were compared");
}

/// Syncs, changes the catalogue, syncs again, and compares with memory each time.
fn exercise(database: &mut Database) {
    let mut catalog = catalog();
    assert_eq!(database.sync(&catalog).unwrap().inserted, catalog.len());
    assert_answers_as_memory(database, &catalog);
    assert_eq!(database.sync(&catalog).unwrap().unchanged, catalog.len());

    catalog.remove("bottom-7").unwrap();
    let changed = catalog.remove("bottom-8").unwrap();
    catalog
        .insert(changed.with_metadata("stock", "no"))
        .unwrap();
    let garment = catalog.representation("top-9").unwrap().clone();
    catalog
        .insert(Item::new("new").with_representation(garment))
        .unwrap();
    catalog.insert(Item::new("gift card")).unwrap();
    let synced = database.sync(&catalog).unwrap();
    assert_eq!(
        [
            synced.inserted,
            synced.updated,
            synced.deleted,
            synced.undescribed
        ],
        [1; 4]
    );
    assert_answers_as_memory(database, &catalog);
}

#[track_caller]
fn assert_fails<T>(result: sartor::Result<T>, part: &str) {
    let message = result.err().expect("it should have failed").to_string();
    assert!(message.contains(part), "{message:?} lacks {part:?}");
}

#[test]
#[ignore = "needs the servers of .ci/postgres"]
fn one_server_answers_as_memory_does() {
    let mut database = database("one_server");
    assert_fails(
        database.recommend("top-0", &Search::new()),
        "has been synced",
    );
    exercise(&mut database);
    assert_fails(database.recommend("hat", &Search::new()), "unknown item");
    assert_fails(
        database.recommend("top-0", &Search::new().having("stok", "yes")),
        "stok",
    );
    assert_fails(
        database.recommend("top-0", &Search::new().filter(|_| true)),
        "closure",
    );
    assert_fails(database.sync(&Catalog::new()), "no described items");

    // A sync that fails on its last row leaves the table as it was.
    let mut client = Client::connect(&main_server(), NoTls).unwrap();
    client
        .batch_execute("ALTER TABLE one_server ADD CHECK (id <> 'top-500')")
        .unwrap();
    let before = database.recommend("top-0", &Search::new()).unwrap();
    let other = support::wardrobe(MODEL.schema(), &["bottom", "top"], 501, 5);
    assert_fails(database.sync(&other), "check constraint");
    assert_eq!(database.recommend("top-0", &Search::new()).unwrap(), before);
}

/// Runs the SQL that the manual gives for this.
#[test]
#[ignore = "needs the servers of .ci/postgres"]
fn a_table_partitioned_over_two_servers_answers_as_memory_does() {
    let manual = include_str!("../../../docs/postgres.md");
    let (_, section) = manual.split_once("## Several servers").unwrap();
    let blocks = section.split("```sql").skip(1);
    let blocks: Vec<&str> = blocks
        .filter_map(|block| block.split("```").next())
        .collect();
    let ports = std::env::var("SARTOR_SHARD_PORTS").unwrap();
    let mut shards = Vec::new();
    let mut on_main_server = blocks[1].replace("'shop'", "'sartor'");
    for (port, host) in ports.split(' ').zip(["one.example.com", "two.example.com"]) {
        let mut shard = Client::connect(&address(port), NoTls).unwrap();
        shard.batch_execute(blocks[0]).unwrap();
        shards.push(shard);
        on_main_server =
            on_main_server.replace(&format!("'{host}'"), &format!("'127.0.0.1', port '{port}'"));
    }
    let mut client = Client::connect(&main_server(), NoTls).unwrap();
    client.batch_execute(&on_main_server).unwrap();

    exercise(&mut database("sartor_items"));
    for mut shard in shards {
        let rows: i64 = shard
            .query_one("SELECT count(*) FROM shard", &[])
            .unwrap()
            .get(0);
        assert!(rows > 1000, "a server holds only {rows} rows");
    }
}
