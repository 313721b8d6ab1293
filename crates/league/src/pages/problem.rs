//! Why a page cannot be shown, in words for its reader.

use axum::{
    Extension,
    http::StatusCode,
    response::{IntoResponse, Response},
};

use crate::store;

pub(super) type Result<T, E = Problem> = std::result::Result<T, E>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Problem {
    BadAddress,
    NoPage,
    NoPlayer,
    NoMatch,
    NoReplay,
    TooManyRequests,
    Busy,
    Failed,
}

impl Problem {
    pub(super) fn status(self) -> StatusCode {
        match self {
            Self::BadAddress => StatusCode::BAD_REQUEST,
            Self::NoPage | Self::NoPlayer | Self::NoMatch | Self::NoReplay => StatusCode::NOT_FOUND,
            Self::TooManyRequests => StatusCode::TOO_MANY_REQUESTS,
            Self::Busy => StatusCode::SERVICE_UNAVAILABLE,
            Self::Failed => StatusCode::INTERNAL_SERVER_ERROR,
        }
    }

    pub(super) fn heading(self) -> &'static str {
        match self {
            Self::BadAddress => "That address has a mistake",
            Self::NoPage => "No such page",
            Self::NoPlayer => "No such player",
            Self::NoMatch => "No such match",
            Self::NoReplay => "No such replay",
            Self::TooManyRequests => "Not so fast",
            Self::Busy => "The league is busy",
            Self::Failed => "Something went wrong",
        }
    }

    pub(super) fn advice(self) -> &'static str {
        match self {
            Self::BadAddress => "A frame or a page number in it may not be a whole number.",
            Self::NoPage | Self::NoMatch => "Check that you have the whole link.",
            Self::NoPlayer => "Nobody in this league has that name. They may have changed it.",
            Self::NoReplay => "Its owner may have deleted it, or the link may be cut short.",
            Self::TooManyRequests => "You have opened many replays. Try again in a minute.",
            Self::Busy => "It has many replays to draw. Try again in a moment.",
            Self::Failed => "The fault is the league's, and its log has the cause.",
        }
    }

    /// Logs the cause, which is not for the reader.
    pub(super) fn failed(error: impl std::fmt::Display) -> Self {
        tracing::error!(%error, "could not make a page");
        Self::Failed
    }
}

impl From<store::Error> for Problem {
    fn from(error: store::Error) -> Self {
        Self::failed(error)
    }
}

/// It has no body yet. `response::finish` gives it one, since that knows the site.
impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        (self.status(), Extension(self)).into_response()
    }
}
