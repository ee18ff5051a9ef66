//! The routes that only read.

use std::sync::Arc;

use axum::extract::{self, Request};
use sartor::{Embedding, Found, Item, Labels, Likeness, Query, SemanticRepresentation};
use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::failure::{Failure, Reply};
use crate::request::{self, Question, Upload};
use crate::state::{State, blocking};

type Shared = extract::State<Arc<State>>;

pub async fn health(extract::State(state): Shared) -> Reply {
    blocking(move || Ok(json!({ "items": state.shop().catalog().len() }))).await
}

pub async fn recommend(extract::State(state): Shared, request: Request) -> Reply {
    let upload = request::question(&state, request).await?;
    blocking(move || {
        let seen = one_garment(&state, &upload)?;
        let question = &upload.json;
        let query = match &seen {
            Some(seen) => Query::Garment(&seen.garment),
            None => Query::Id(&question.ids[0]),
        };
        let shop = state.shop();
        Ok(results(&shop.recommend(query, &question.search)?, question))
    })
    .await
}

pub async fn similar(extract::State(state): Shared, request: Request) -> Reply {
    let upload = request::question(&state, request).await?;
    blocking(move || {
        let seen = one_garment(&state, &upload)?;
        let question = &upload.json;
        let likeness = match &seen {
            Some(seen) => Likeness::Photo(&seen.embedding, &seen.garment),
            None => Likeness::Id(&question.ids[0]),
        };
        let shop = state.shop();
        Ok(results(
            &shop.similar(likeness, &question.search)?,
            question,
        ))
    })
    .await
}

pub async fn search(extract::State(state): Shared, request: Request) -> Reply {
    let Upload { json, photos, slot } = request::question(&state, request).await?;
    let is_alone = json.ids.is_empty() && photos.is_empty();
    let words = json
        .words
        .clone()
        .filter(|words| is_alone && !words.trim().is_empty());
    let words = words.ok_or_else(|| Failure::invalid("give `words`, and no id or photo"))?;
    let slot = match slot {
        Some(slot) => slot,
        None => state.encoder_slot()?,
    };
    blocking(move || {
        let embedding = state.classifier.encoder().embed_query(&words)?;
        drop(slot);
        let shop = state.shop();
        Ok(results(&shop.similar(&embedding, &json.search)?, &json))
    })
    .await
}

pub async fn complete(extract::State(state): Shared, request: Request) -> Reply {
    let upload = request::question(&state, request).await?;
    blocking(move || {
        let seen = all_garments(&state, &upload)?;
        let question = &upload.json;
        let ids = question.ids.iter().map(Query::from);
        let shop = state.shop();
        let mut looks = Vec::new();
        for look in shop.complete(ids.chain(seen.iter().map(Query::from)), &question.search)? {
            let mut object = json!(look.score);
            let items = look.items.iter();
            object["items"] = items
                .map(|item| describe(item, question, json!({})))
                .collect();
            looks.push(object);
        }
        Ok(json!({ "looks": looks }))
    })
    .await
}

/// Explains a pair, or an outfit of more garments.
pub async fn score(extract::State(state): Shared, request: Request) -> Reply {
    let upload = request::question(&state, request).await?;
    blocking(move || {
        let seen = all_garments(&state, &upload)?;
        let shop = state.shop();
        let mut garments = Vec::new();
        for id in &upload.json.ids {
            garments.push(shop.catalog().representation(id)?);
        }
        garments.extend(&seen);
        let mut object = match garments[..] {
            [first, second] => json!(shop.model().explain(first, second)?),
            _ => json!(shop.model().explain_outfit(garments.iter().copied())?),
        };
        let mut items = Vec::new();
        for garment in garments {
            items.push(json!({ "role": garment.role(), "description": garment.to_string() }));
        }
        object["items"] = items.into();
        Ok(object)
    })
    .await
}

/// The garment in a photo.
pub struct Seen {
    pub embedding: Embedding,
    pub garment: SemanticRepresentation,
}

pub fn look_at(state: &State, photo: &[u8], role: Option<&str>) -> sartor::Result<Seen> {
    let mut labels = Labels::new();
    if let Some(role) = role {
        labels = labels.role(role);
    }
    let embedding = state.classifier.embed_garment(photo, role)?;
    Ok(Seen {
        garment: state.classifier.describe_embedding(&embedding, &labels)?,
        embedding,
    })
}

/// The garment of a route that takes one. It is `None` if that is the question's one id.
fn one_garment(state: &State, upload: &Upload<Question>) -> Result<Option<Seen>, Failure> {
    let question = &upload.json;
    if question.ids.len() + upload.photos.len() != 1 || question.words.is_some() {
        return Err(Failure::invalid("give one `id` or one `photo`"));
    }
    let Some(photo) = upload.photos.first() else {
        return Ok(None);
    };
    Ok(Some(look_at(state, photo, question.photo_role.as_deref())?))
}

/// Every garment in the photos. A photo of a person stands for all that they wear.
fn all_garments(
    state: &State,
    upload: &Upload<Question>,
) -> Result<Vec<SemanticRepresentation>, Failure> {
    if upload.json.words.is_some() {
        return Err(Failure::invalid("only /search takes `words`"));
    }
    let mut garments = Vec::new();
    for photo in &upload.photos {
        if let Some(role) = &upload.json.photo_role {
            garments.push(look_at(state, photo, Some(role))?.garment);
            continue;
        }
        let outfit = state.classifier.describe_outfit(&photo[..])?;
        garments.extend(outfit.representations().cloned());
    }
    Ok(garments)
}

fn results<S: Serialize>(found: &[Found<S>], question: &Question) -> Value {
    let mut results = Vec::with_capacity(found.len());
    for found in found {
        results.push(describe(found.item, question, json!(found.score)));
    }
    json!({ "results": results })
}

/// Adds an item's id and role to an object, and the columns that were asked for.
fn describe(item: &Item, question: &Question, mut object: Value) -> Value {
    object["id"] = item.id().into();
    object["role"] = item.representation().map(|garment| garment.role()).into();
    if !question.columns.is_empty() {
        let mut columns = Map::new();
        for name in &question.columns {
            columns.insert(name.clone(), item.metadata(name).into());
        }
        object["columns"] = columns.into();
    }
    object
}
