//! What many handlers take from a request: who is signed in, which page, and which player.

use axum::{
    extract::{FromRequestParts, Query},
    http::{StatusCode, header::AUTHORIZATION, request::Parts},
};
use serde::Deserialize;
use utoipa::IntoParams;

use super::error::{ApiError, ApiResult};
use crate::{
    league::League,
    store::{self, Account, Paging},
};

const DEFAULT_PAGE_SIZE: u32 = 50;
const MAX_PAGE_SIZE: u32 = 100;

/// The player whose token the request has. They are not banned.
pub(super) struct SignedIn(pub(super) Account);

impl FromRequestParts<League> for SignedIn {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, league: &League) -> ApiResult<Self> {
        let signed_out = |message| ApiError::new(StatusCode::UNAUTHORIZED, "signed_out", message);
        let Some(token) = bearer_token(parts) else {
            return Err(signed_out(
                "sign in, and send `Authorization: Bearer TOKEN`",
            ));
        };
        match league.store.account_by_token(token).await? {
            None => Err(signed_out("the session has ended; sign in again")),
            Some(account) if account.is_banned => Err(store::Error::Banned.into()),
            Some(account) => Ok(Self(account)),
        }
    }
}

fn bearer_token(parts: &Parts) -> Option<&str> {
    let header = parts.headers.get(AUTHORIZATION)?.to_str().ok()?;
    let (scheme, token) = header.split_once(' ')?;
    scheme
        .eq_ignore_ascii_case("bearer")
        .then_some(token.trim())
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct PageQuery {
    /// The `next` of the page before.
    after: Option<String>,
    /// How many items to give, at most. More than 100 counts as 100.
    #[param(minimum = 1, default = 50)]
    limit: Option<u32>,
}

/// The page that the request's [`PageQuery`] asks for.
pub(super) struct Paged(pub(super) Paging);

impl FromRequestParts<League> for Paged {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, _: &League) -> ApiResult<Self> {
        let bad = |message: &str| ApiError::new(StatusCode::BAD_REQUEST, "bad_request", message);
        let Query(query) = Query::<PageQuery>::try_from_uri(&parts.uri)
            .map_err(|rejection| bad(&rejection.body_text()))?;
        let after = match query.after.map(|text| text.parse::<u32>()) {
            Some(Ok(number)) => Some(number.into()),
            Some(Err(_)) => return Err(bad("`after` must be the `next` of a page")),
            None => None,
        };
        match query.limit.unwrap_or(DEFAULT_PAGE_SIZE) {
            0 => Err(bad("`limit` must be at least 1")),
            limit => Ok(Self(Paging {
                after,
                limit: limit.min(MAX_PAGE_SIZE),
            })),
        }
    }
}

pub(super) async fn player_named(league: &League, name: &str) -> ApiResult<Account> {
    let account = league.store.account_by_name(name).await?;
    account.ok_or_else(|| ApiError::not_found("player"))
}
