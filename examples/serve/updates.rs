//! The routes that change the catalogue. They need the token, and the changes last until the
//! server stops.

use std::collections::BTreeMap;
use std::sync::Arc;

use axum::extract::{self, Path, Request};
use axum::http::{HeaderMap, StatusCode, header};
use sartor::{Facts, Item, SemanticRepresentation, Stock};
use serde::Deserialize;
use serde_json::json;

use crate::failure::{Failure, Reply};
use crate::queries::look_at;
use crate::request;
use crate::state::{State, blocking};

type Shared = extract::State<Arc<State>>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct StockChange {
    /// An item's id, or the SKU of one of its sizes.
    id: String,
    size: Option<String>,
    stock: Stock,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct NewItem {
    id: String,
    /// What it is, such as "navy linen shirt", where no photo is sent.
    words: Option<String>,
    /// Which garment of the photo it is.
    photo_role: Option<String>,
    #[serde(default)]
    facts: Facts,
    #[serde(default)]
    columns: BTreeMap<String, String>,
}

fn authorise(state: &State, headers: &HeaderMap) -> Result<(), Failure> {
    let header = headers.get(header::AUTHORIZATION);
    state.authorise(header.and_then(|value| value.to_str().ok()))
}

/// Applies a list of changes. One that fails is reported, and the others still hold.
pub async fn set_stock(extract::State(state): Shared, request: Request) -> Reply {
    authorise(&state, request.headers())?;
    let changes = request::body::<Vec<StockChange>>(&state, request)
        .await?
        .json;
    blocking(move || {
        let mut shop = state.shop_mut();
        let mut failed = Vec::new();
        for change in &changes {
            if let Err(error) = shop.set_stock(&change.id, change.size.as_deref(), change.stock) {
                failed.push(json!({ "id": change.id, "error": error.to_string() }));
            }
        }
        Ok(json!({ "updated": changes.len() - failed.len(), "failed": failed }))
    })
    .await
}

/// Adds an item, or replaces the one that has its id.
pub async fn put_item(extract::State(state): Shared, request: Request) -> Reply {
    authorise(&state, request.headers())?;
    let upload = request::body::<NewItem>(&state, request).await?;
    blocking(move || {
        // The whole upload moves in here, so that its turn at the encoder lasts until the end.
        let upload = upload;
        let new = &upload.json;
        let mut item = Item::new(&new.id).with_facts(new.facts.clone());
        for (name, value) in &new.columns {
            state.check_column(name)?;
            item = item.with_metadata(name, value);
        }
        let garment = match (&upload.photos[..], &new.words) {
            ([photo], None) => {
                let seen = look_at(&state, photo, new.photo_role.as_deref())?;
                item = item.with_embedding(seen.embedding);
                seen.garment
            }
            ([], Some(words)) => {
                SemanticRepresentation::from_words(state.classifier.schema(), words)?
            }
            _ => return Err(Failure::invalid("give one `photo`, or else `words`")),
        };
        let role = garment.role().to_string();
        let old = state.shop_mut().upsert(item.with_representation(garment))?;
        Ok(json!({ "id": new.id, "role": role, "replaced": old.is_some() }))
    })
    .await
}

pub async fn delete_item(
    extract::State(state): Shared,
    Path(id): Path<String>,
    headers: HeaderMap,
) -> Reply {
    authorise(&state, &headers)?;
    blocking(move || match state.shop_mut().remove(&id) {
        Some(item) => Ok(json!({ "id": item.id() })),
        None => Err(Failure::new(
            StatusCode::NOT_FOUND,
            format!("unknown item {id:?}"),
        )),
    })
    .await
}
