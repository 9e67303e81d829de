//! The answer to a request, or why there is none.

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use blondie_runs::NetworkError;
use blondie_store::{QueryError, StoreError};
use serde_json::{Value, json};

pub(crate) type Answer = Result<Json<Value>, Refusal>;

/// Why a request gets no answer.
pub(crate) struct Refusal(pub StatusCode, pub String);

impl Refusal {
    pub fn busy() -> Self {
        Self(StatusCode::TOO_MANY_REQUESTS, "the server is busy; try again in a moment".into())
    }

    pub fn wrong(problem: impl ToString) -> Self {
        Self(StatusCode::BAD_REQUEST, problem.to_string())
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        (self.0, Json(json!({ "error": self.1 }))).into_response()
    }
}

impl From<StoreError> for Refusal {
    fn from(error: StoreError) -> Self {
        match error {
            StoreError::NoSuchRun(name) => Self(StatusCode::NOT_FOUND, format!("there is no run named {name:?}")),
            StoreError::Missing(_) => Self(
                StatusCode::SERVICE_UNAVAILABLE,
                format!("{error}; `blondie evolve` makes one, and --database names another"),
            ),
            StoreError::Name => Self::wrong(error),
            _ => Self(StatusCode::SERVICE_UNAVAILABLE, error.to_string()),
        }
    }
}

impl From<QueryError> for Refusal {
    fn from(error: QueryError) -> Self {
        Self(StatusCode::SERVICE_UNAVAILABLE, error.to_string())
    }
}

impl From<NetworkError> for Refusal {
    fn from(error: NetworkError) -> Self {
        match error {
            NetworkError::Store(error) => error.into(),
            _ => Self(StatusCode::NOT_FOUND, error.to_string()),
        }
    }
}
