//! Blocking a player, so as never to be paired with them.

use axum::{
    Json,
    extract::{Path, State},
    http::StatusCode,
};
use twinwell_league_api::http::{Blocked, Page};

use super::{
    error::ApiResult,
    extract::{PageQuery, Paged, SignedIn, player_named},
};
use crate::league::League;

/// Whom you have blocked
#[utoipa::path(get, path = "/api/blocks", tag = "blocks", security(("token" = [])),
    params(PageQuery),
    responses((status = OK, description = "Your blocks", body = Page<Blocked>)),
)]
pub(super) async fn list_blocks(
    State(league): State<League>,
    SignedIn(account): SignedIn,
    Paged(paging): Paged,
) -> ApiResult<Json<Page<Blocked>>> {
    Ok(Json(league.store.blocks(account.id, paging).await?))
}

/// Block a player
///
/// You are then never paired with them, and they are not told. You can block 20.
#[utoipa::path(put, path = "/api/blocks/{name}", tag = "blocks", security(("token" = [])),
    params(("name" = String, Path)),
    responses((status = NO_CONTENT, description = "They are blocked")),
)]
pub(super) async fn block(
    State(league): State<League>,
    SignedIn(account): SignedIn,
    Path(name): Path<String>,
) -> ApiResult<StatusCode> {
    league.rate_limits.changes_by_player.count(account.id)?;
    let other = player_named(&league, &name).await?;
    league.store.block(account.id, other.id).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Unblock a player
#[utoipa::path(delete, path = "/api/blocks/{name}", tag = "blocks", security(("token" = [])),
    params(("name" = String, Path)),
    responses((status = NO_CONTENT, description = "They are not blocked")),
)]
pub(super) async fn unblock(
    State(league): State<League>,
    SignedIn(account): SignedIn,
    Path(name): Path<String>,
) -> ApiResult<StatusCode> {
    league.rate_limits.changes_by_player.count(account.id)?;
    let other = player_named(&league, &name).await?;
    league.store.unblock(account.id, other.id).await?;
    Ok(StatusCode::NO_CONTENT)
}
