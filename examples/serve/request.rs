//! Reads a request from a query string, from JSON, or from a form with photos, within limits.

use std::time::Duration;

use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, FromRequest, Multipart, Query, Request};
use axum::http::{Method, StatusCode, header};
use sartor::Search;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use tokio::sync::OwnedSemaphorePermit;

use crate::failure::Failure;
use crate::state::State;

const MAX_JSON_BYTES: usize = 256 << 10;
const MAX_FORM_BYTES: usize = 20 << 20;
const MAX_PHOTOS: usize = 6;
const MAX_RESULTS: usize = 100;
/// A client that sends its body more slowly than this is cut off.
const BODY_TIMEOUT: Duration = Duration::from_secs(20);

/// A request's JSON and its photos.
pub struct Upload<T> {
    pub json: T,
    pub photos: Vec<Bytes>,
    /// The turn at the encoder, if there are photos. It ends when this is dropped.
    pub slot: Option<OwnedSemaphorePermit>,
}

/// What a query route is asked.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Question {
    /// An item of the catalogue.
    pub id: Option<String>,
    /// Several items, where an outfit is taken.
    pub ids: Vec<String>,
    pub words: Option<String>,
    /// The role of the garment that is meant, in a photo that shows several.
    pub photo_role: Option<String>,
    pub search: Search,
    /// The columns to add to each result.
    pub columns: Vec<String>,
}

impl Question {
    /// Reads `id=...&k=5&role=shoes&where=price<50&same=department&columns=title,link`.
    fn from_query_string(request: &Request) -> Result<Self, Failure> {
        let pairs = Query::<Vec<(String, String)>>::try_from_uri(request.uri());
        let mut question = Self::default();
        let mut search = Search::new();
        for (name, value) in pairs.map_err(Failure::invalid)?.0 {
            match name.as_str() {
                "id" => question.ids.push(value),
                "words" => question.words = Some(value),
                "columns" => question.columns.extend(value.split(',').map(String::from)),
                "k" => search = search.k(parse(&name, &value)?),
                "variety" => search = search.variety(parse(&name, &value)?),
                "budget" => search = search.budget(parse(&name, &value)?),
                "audience" => search = search.audience(value.parse()?),
                "where" => search = search.condition(value.parse()?),
                "role" => search = search.role(value),
                "same" => search = search.same(value),
                "require" => search = search.require(value),
                _ => return Err(Failure::invalid(format!("unknown parameter {name:?}"))),
            }
        }
        question.search = search;
        Ok(question)
    }
}

fn parse<T: std::str::FromStr>(name: &str, value: &str) -> Result<T, Failure> {
    let number = value.parse();
    number.map_err(|_| Failure::invalid(format!("{name}: {value:?} is not a number that fits")))
}

/// Reads and checks what a query route is asked. Every id ends up in `ids`.
pub async fn question(state: &State, request: Request) -> Result<Upload<Question>, Failure> {
    let mut upload = if request.method() == Method::POST {
        body::<Question>(state, request).await?
    } else {
        Upload {
            json: Question::from_query_string(&request)?,
            photos: Vec::new(),
            slot: None,
        }
    };
    let question = &mut upload.json;
    question.ids.extend(question.id.take());
    if question.search.limit() > MAX_RESULTS {
        return Err(Failure::invalid(format!("k can be at most {MAX_RESULTS}")));
    }
    for column in &question.columns {
        state.check_column(column)?;
    }
    Ok(upload)
}

/// Reads a body that is JSON, or a form with JSON in its part `request` and any parts `photo`.
pub async fn body<T: DeserializeOwned>(
    state: &State,
    request: Request,
) -> Result<Upload<T>, Failure> {
    if request.uri().query().is_some() {
        return Err(Failure::invalid("with a body, the options go in its JSON"));
    }
    let content_type = request.headers().get(header::CONTENT_TYPE);
    let is_form = content_type.is_some_and(|own| own.as_bytes().starts_with(b"multipart/"));
    let reading = async {
        if is_form {
            form(state, request).await
        } else {
            json(request).await
        }
    };
    let too_slow = Failure::new(StatusCode::REQUEST_TIMEOUT, "the body came too slowly");
    tokio::time::timeout(BODY_TIMEOUT, reading)
        .await
        .unwrap_or(Err(too_slow))
}

async fn json<T: DeserializeOwned>(mut request: Request) -> Result<Upload<T>, Failure> {
    DefaultBodyLimit::max(MAX_JSON_BYTES).apply(&mut request);
    let bytes = Bytes::from_request(request, &()).await;
    let bytes = bytes.map_err(|error| Failure::new(error.status(), error.body_text()))?;
    Ok(Upload {
        json: serde_json::from_slice(&bytes).map_err(Failure::invalid)?,
        photos: Vec::new(),
        slot: None,
    })
}

async fn form<T: DeserializeOwned>(
    state: &State,
    mut request: Request,
) -> Result<Upload<T>, Failure> {
    // The turn is taken before the body is read, which bounds the memory that uploads hold.
    let slot = state.encoder_slot()?;
    DefaultBodyLimit::max(MAX_FORM_BYTES).apply(&mut request);
    let mut form = Multipart::from_request(request, &())
        .await
        .map_err(Failure::invalid)?;
    let mut json = Bytes::from_static(b"{}");
    let mut photos = Vec::new();
    while let Some(part) = form.next_field().await.map_err(broken_form)? {
        match part.name() {
            Some("request") => json = part.bytes().await.map_err(broken_form)?,
            Some("photo") => photos.push(part.bytes().await.map_err(broken_form)?),
            _ => {
                return Err(Failure::invalid(
                    "a form's parts are named `request` and `photo`",
                ));
            }
        }
        if photos.len() > MAX_PHOTOS || json.len() > MAX_JSON_BYTES {
            let message = format!("a form holds at most {MAX_PHOTOS} photos and 256 KiB of JSON");
            return Err(Failure::new(StatusCode::PAYLOAD_TOO_LARGE, message));
        }
    }
    Ok(Upload {
        json: serde_json::from_slice(&json).map_err(Failure::invalid)?,
        photos,
        slot: Some(slot),
    })
}

fn broken_form(error: axum::extract::multipart::MultipartError) -> Failure {
    Failure::new(error.status(), error.body_text())
}
