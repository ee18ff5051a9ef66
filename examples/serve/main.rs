//! An HTTP server that a shop could start from. `docs/serving.md` lists its routes.

#[path = "../common/mod.rs"]
mod common;
mod failure;
mod queries;
mod request;
mod state;
mod updates;

use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;

use axum::Router;
use axum::routing::{delete, get, post, put};
use common::{Common, Reading, Result, sample};
use sartor::Recommender;
use serde_json::json;
use state::State;

/// Serves recommendations, looks, similar items and scores over HTTP.
///
/// Stock and items can be updated only if the environment variable SARTOR_TOKEN is set.
#[derive(clap::Parser)]
struct Arguments {
    /// A shop's export, a folder of photos or a saved catalogue [default: the samples]
    items: Option<String>,
    /// The port to listen on; 0 takes any that is free
    #[arg(long, value_name = "N", default_value_t = 3000)]
    port: u16,
    /// The address to listen on; 0.0.0.0 is reachable from other machines
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1")]
    host: IpAddr,
    /// The columns that clients may ask for and filter on [default: none]
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',')]
    columns: Vec<String>,
    /// How many requests with photos or words are worked on at once; more are refused
    #[arg(long, value_name = "N", default_value_t = 4)]
    #[arg(value_parser = clap::value_parser!(u16).range(1..))]
    photos: u16,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    common: Common,
}

fn routes(state: Arc<State>) -> Router {
    Router::new()
        .route("/health", get(queries::health))
        .route(
            "/recommend",
            get(queries::recommend).post(queries::recommend),
        )
        .route("/complete", get(queries::complete).post(queries::complete))
        .route("/similar", get(queries::similar).post(queries::similar))
        .route("/search", get(queries::search).post(queries::search))
        .route("/score", get(queries::score).post(queries::score))
        .route("/stock", post(updates::set_stock))
        .route("/items", put(updates::put_item))
        .route("/items/{*id}", delete(updates::delete_item))
        .with_state(state)
}

fn open(arguments: &Arguments) -> Result<State> {
    let common = &arguments.common;
    let classifier = common.classifier()?;
    let model = common.model()?;
    let items = arguments.items.clone().unwrap_or(sample(""));
    let mut catalog = arguments.reading.open(items)?;
    arguments
        .reading
        .describe(&mut catalog, common, &classifier, Some(&model))?;
    for column in &arguments.columns {
        if catalog.iter().all(|item| item.metadata(column).is_none()) {
            return Err(format!("--columns: the catalogue has no column {column:?}").into());
        }
    }
    // A filter would give a hidden column away as surely as a reply, so the rest are dropped.
    catalog.keep_columns(&arguments.columns);
    let token = std::env::var("SARTOR_TOKEN").ok();
    Ok(State::new(
        Recommender::new(&model, catalog)?,
        classifier,
        arguments.columns.clone(),
        token.filter(|token| !token.trim().is_empty()),
        arguments.photos.into(),
    ))
}

fn serve(arguments: Arguments) -> Result {
    // The port is taken first, so that one in use is found before any photo is encoded.
    let address = SocketAddr::new(arguments.host, arguments.port);
    let listener = std::net::TcpListener::bind(address)
        .map_err(|error| format!("cannot listen on {address}: {error}"))?;
    listener.set_nonblocking(true)?;
    let state = Arc::new(open(&arguments)?);

    let url = format!("http://{}", listener.local_addr()?);
    let text = format!("Listening on {url}");
    arguments.common.print(text, json!({ "url": url }))?;

    // Searches keep a core busy, so more threads than this would only queue behind each other.
    let cores = std::thread::available_parallelism()?.get();
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .max_blocking_threads(cores + usize::from(arguments.photos))
        .enable_all()
        .build()?;
    runtime.block_on(async {
        let listener = tokio::net::TcpListener::from_std(listener)?;
        let interrupted = async { tokio::signal::ctrl_c().await.unwrap_or_default() };
        let server = axum::serve(listener, routes(state));
        server.with_graceful_shutdown(interrupted).await
    })?;
    Ok(())
}

fn main() -> std::process::ExitCode {
    common::run(serve)
}
