//! How the API refuses a request: with a status and a `Problem`.

use axum::{
    Json,
    http::{
        HeaderValue, StatusCode,
        header::{RETRY_AFTER, WWW_AUTHENTICATE},
    },
    response::{IntoResponse, Response},
};
use twinwell_league_api::http::Problem;

use crate::{names::NameError, rate_limits::TooOften, store, uploads::UploadError};

pub(crate) type ApiResult<T> = Result<T, ApiError>;

#[derive(Debug)]
pub(crate) struct ApiError {
    status: StatusCode,
    problem: Problem,
    retry_after_seconds: Option<u64>,
}

impl ApiError {
    pub(crate) fn new(status: StatusCode, code: &str, message: impl ToString) -> Self {
        Self {
            status,
            problem: Problem {
                code: code.into(),
                message: message.to_string(),
            },
            retry_after_seconds: None,
        }
    }

    pub(crate) fn not_found(what: &str) -> Self {
        let message = format!("there is no such {what} in this league");
        Self::new(StatusCode::NOT_FOUND, "not_found", message)
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        let mut response = (self.status, Json(self.problem)).into_response();
        let headers = response.headers_mut();
        if let Some(seconds) = self.retry_after_seconds {
            headers.insert(RETRY_AFTER, seconds.into());
        }
        if self.status == StatusCode::UNAUTHORIZED {
            headers.insert(WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
        response
    }
}

impl From<store::Error> for ApiError {
    fn from(error: store::Error) -> Self {
        use store::Error;
        let (status, code) = match &error {
            Error::NameTaken => (StatusCode::CONFLICT, "name_taken"),
            Error::Banned => (StatusCode::FORBIDDEN, "banned"),
            Error::ChallengeUsed => (StatusCode::UNAUTHORIZED, "bad_challenge"),
            Error::RenamedRecently => (StatusCode::TOO_MANY_REQUESTS, "renamed_recently"),
            Error::TooManyBlocks(_) => (StatusCode::CONFLICT, "too_many_blocks"),
            Error::QuotaFull { .. } => (StatusCode::CONFLICT, "quota_full"),
            Error::Invalid(_) => (StatusCode::BAD_REQUEST, "bad_request"),
            Error::Database(cause) => {
                let cause = twinwell_text::printable(&cause.to_string());
                tracing::error!("the database failed: {cause}");
                let message = "the league's database failed; try again soon";
                return Self::new(StatusCode::SERVICE_UNAVAILABLE, "unavailable", message);
            }
        };
        Self::new(status, code, error)
    }
}

impl From<NameError> for ApiError {
    fn from(error: NameError) -> Self {
        Self::new(StatusCode::BAD_REQUEST, "bad_name", error)
    }
}

impl From<TooOften> for ApiError {
    fn from(error: TooOften) -> Self {
        Self {
            retry_after_seconds: Some(error.seconds),
            ..Self::new(StatusCode::TOO_MANY_REQUESTS, "rate_limited", error)
        }
    }
}

impl From<UploadError> for ApiError {
    fn from(error: UploadError) -> Self {
        let (status, code) = match error {
            UploadError::Busy => (StatusCode::SERVICE_UNAVAILABLE, "busy"),
            UploadError::TooLarge | UploadError::TooLong => {
                (StatusCode::PAYLOAD_TOO_LARGE, "too_large")
            }
            UploadError::TooSlow => (StatusCode::REQUEST_TIMEOUT, "too_slow"),
            UploadError::Bad(_) => (StatusCode::BAD_REQUEST, "bad_replay"),
        };
        Self::new(status, code, error)
    }
}
