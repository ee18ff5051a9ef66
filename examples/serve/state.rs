//! What all requests share.

use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use axum::Json;
use axum::http::StatusCode;
use sartor::{AttributeClassifier, Recommender};
use serde_json::Value;
use sha2::{Digest, Sha256};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::failure::{Failure, Reply};

pub struct State {
    shop: RwLock<Recommender>,
    pub classifier: AttributeClassifier,
    /// The columns that clients may see.
    columns: Vec<String>,
    token: Option<String>,
    encoder_slots: Arc<Semaphore>,
}

impl State {
    pub fn new(
        shop: Recommender,
        classifier: AttributeClassifier,
        columns: Vec<String>,
        token: Option<String>,
        encoder_slots: usize,
    ) -> Self {
        Self {
            shop: RwLock::new(shop),
            classifier,
            columns,
            token,
            encoder_slots: Arc::new(Semaphore::new(encoder_slots)),
        }
    }

    /// Encode photos before taking this, since updates wait for as long as it is held.
    pub fn shop(&self) -> RwLockReadGuard<'_, Recommender> {
        self.shop.read().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn shop_mut(&self) -> RwLockWriteGuard<'_, Recommender> {
        self.shop.write().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn check_column(&self, name: &str) -> Result<(), Failure> {
        if self
            .columns
            .iter()
            .any(|own| own.eq_ignore_ascii_case(name))
        {
            return Ok(());
        }
        Err(Failure::invalid(format!(
            "the column {name:?} is not served"
        )))
    }

    /// A turn at the encoder. It is refused at once if all are taken, so that photos cannot pile up.
    pub fn encoder_slot(&self) -> Result<OwnedSemaphorePermit, Failure> {
        let slot = self.encoder_slots.clone().try_acquire_owned();
        slot.map_err(|_| {
            let message = "too many photos and phrases at once; try again shortly";
            Failure::new(StatusCode::TOO_MANY_REQUESTS, message)
        })
    }

    /// Checks the `Authorization` header of an update.
    pub fn authorise(&self, header: Option<&str>) -> Result<(), Failure> {
        let Some(token) = &self.token else {
            let message = "updates are off; start the server with SARTOR_TOKEN set";
            return Err(Failure::new(StatusCode::FORBIDDEN, message));
        };
        let offered = header.and_then(|header| header.strip_prefix("Bearer "));
        // Digests are compared, so that the time it takes says nothing about the token.
        if Sha256::digest(offered.unwrap_or_default()) != Sha256::digest(token) {
            let message = "send the token as `Authorization: Bearer TOKEN`";
            return Err(Failure::new(StatusCode::UNAUTHORIZED, message));
        }
        Ok(())
    }
}

/// Runs the library's calls, which block, away from the threads that serve connections.
pub async fn blocking(work: impl FnOnce() -> Result<Value, Failure> + Send + 'static) -> Reply {
    let outcome = tokio::task::spawn_blocking(work).await;
    Ok(Json(outcome.map_err(Failure::internal)??))
}
