//! Errors as HTTP statuses.

use std::fmt::Display;

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use sartor::ErrorKind;
use serde_json::{Value, json};

pub type Reply = Result<Json<Value>, Failure>;

/// It is sent as its status and `{"error": message}`.
pub struct Failure {
    status: StatusCode,
    message: String,
}

impl Failure {
    pub fn new(status: StatusCode, message: impl Display) -> Self {
        Self {
            status,
            message: message.to_string(),
        }
    }

    pub fn invalid(message: impl Display) -> Self {
        Self::new(StatusCode::BAD_REQUEST, message)
    }

    /// The cause may name the server's files, so it is logged and not sent.
    pub fn internal(cause: impl Display) -> Self {
        eprintln!("error: {cause}");
        Self::new(
            StatusCode::INTERNAL_SERVER_ERROR,
            "the server failed; see its log",
        )
    }
}

impl From<sartor::Error> for Failure {
    fn from(error: sartor::Error) -> Self {
        match error.kind() {
            ErrorKind::NotFound => Self::new(StatusCode::NOT_FOUND, error),
            ErrorKind::Invalid => Self::invalid(error),
            ErrorKind::Unusable => Self::new(StatusCode::UNPROCESSABLE_ENTITY, error),
            ErrorKind::Unavailable => Self {
                status: StatusCode::SERVICE_UNAVAILABLE,
                ..Self::internal(error)
            },
            _ => Self::internal(error),
        }
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        (self.status, Json(json!({ "error": self.message }))).into_response()
    }
}
