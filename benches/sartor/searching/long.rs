//! Runs that are timed once: `looks/100000`, `serve/100000` and `postgres/1000000`. Any other
//! number of items can be named too.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use sartor::{CompatibilityModel, LooksOptions, Recommender};

use super::server::Server;
use super::{ROLES, range};

const CLIENTS: usize = 8;
const LOAD_TIME: Duration = Duration::from_secs(8);

pub fn run(model: &CompatibilityModel) {
    for argument in std::env::args() {
        let Some((name, items)) = argument.split_once('/') else {
            continue;
        };
        match (name, items.parse()) {
            ("looks", Ok(items)) => looks(model, items),
            ("serve", Ok(items)) => serve(model, items),
            #[cfg(feature = "postgres")]
            ("postgres", Ok(items)) => postgres(model, items),
            _ => {}
        }
    }
}

fn looks(model: &CompatibilityModel, items: usize) {
    let shop = Recommender::new(model, range(model, items)).unwrap();
    let start = Instant::now();
    let looks = shop.looks(&LooksOptions::new()).unwrap();
    println!("looks/{items}: {:.1?}", start.elapsed());
    println!("{}", looks.coverage(shop.catalog()));
}

/// The example must have been built. Its clients run on the same machine, and share its cores.
fn serve(model: &CompatibilityModel, items: usize) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("items.sartor");
    range(model, items).save(&path).unwrap();
    let server = Server::start(&path, &[], Some("secret"));
    let each = items / ROLES.len();
    let is_over = AtomicBool::new(false);
    let mut times = Vec::new();
    let updates = std::thread::scope(|scope| {
        let updater = scope.spawn(|| update_stock(&server, each, &is_over));
        let mut clients = Vec::new();
        for client in 0..CLIENTS {
            let server = &server;
            clients.push(scope.spawn(move || ask(server, client, each)));
        }
        for client in clients {
            times.extend(client.join().unwrap());
        }
        is_over.store(true, Ordering::Relaxed);
        updater.join().unwrap()
    });
    times.sort_unstable();
    let seconds = LOAD_TIME.as_secs() as usize;
    println!(
        "serve/{items}: {} recommendations and {} stock updates a second; median {:.1?}, 99th \
         percentile {:.1?}",
        times.len() / seconds,
        updates / seconds,
        times[times.len() / 2],
        times[times.len() * 99 / 100],
    );
}

/// Asks for one recommendation after another, and returns how long each took.
fn ask(server: &Server, client_number: usize, tops: usize) -> Vec<Duration> {
    let mut client = server.connect();
    let mut times = Vec::new();
    let end = Instant::now() + LOAD_TIME;
    while Instant::now() < end {
        let top = (times.len() * CLIENTS + client_number) % tops;
        let start = Instant::now();
        assert_eq!(client.get(&format!("/recommend?id=top-{top}")).status, 200);
        times.push(start.elapsed());
    }
    times
}

/// Sells out and restocks bottoms until it is told to stop, and returns how many updates it sent.
fn update_stock(server: &Server, bottoms: usize, is_over: &AtomicBool) -> usize {
    let mut client = server.connect();
    client.token = Some("secret");
    let mut updates = 0;
    while !is_over.load(Ordering::Relaxed) {
        let stock = ["sold_out", "in_stock"][updates % 2];
        let bottom = updates / 2 % bottoms;
        let change = format!(r#"[{{"id": "bottom-{bottom}", "stock": "{stock}"}}]"#);
        assert_eq!(client.json("POST", "/stock", &change).json["updated"], 1);
        updates += 1;
        std::thread::sleep(Duration::from_millis(5));
    }
    updates
}

/// It needs the server of `.ci/postgres`.
#[cfg(feature = "postgres")]
fn postgres(model: &CompatibilityModel, items: usize) {
    use sartor::{Database, Search};

    let port = std::env::var("PGPORT").expect("run this under .ci/postgres");
    let address = format!("host=127.0.0.1 port={port} user=sartor dbname=postgres");
    let mut database = Database::connect(&address, model).unwrap();
    let catalog = range(model, items);
    let start = Instant::now();
    database.sync(&catalog).unwrap();
    println!("postgres/{items}: first sync {:.1?}", start.elapsed());

    let searches = [
        ("no filter", Search::best(10)),
        ("one brand", Search::best(10).having("brand", "brand 7")),
    ];
    for (name, search) in &searches {
        let time = median_time(items, |id| _ = database.recommend(id, search).unwrap());
        println!("postgres/{items}: recommend with {name} {time:.1?}");
    }
    let start = Instant::now();
    database.sync(&catalog).unwrap();
    println!(
        "postgres/{items}: a sync with no change {:.1?}",
        start.elapsed()
    );

    let shop = Recommender::new(model, catalog).unwrap();
    for (name, search) in &searches {
        let time = median_time(items, |id| _ = shop.recommend(id, search).unwrap());
        println!("postgres/{items}: in memory, recommend with {name} {time:.1?}");
    }
}

#[cfg(feature = "postgres")]
fn median_time(items: usize, mut query: impl FnMut(&str)) -> Duration {
    let mut times = Vec::new();
    for id in super::top_ids(items).take(7) {
        let start = Instant::now();
        query(&id);
        times.push(start.elapsed());
    }
    times.sort_unstable();
    times[times.len() / 2]
}
