//! Leaderboards, and finished and live matches.

use axum::{
    Json,
    extract::{Path, State},
};
use twinwell_league_api::http::{LiveMatch, Match, Page, Standing};

use super::{
    error::{ApiError, ApiResult},
    extract::{PageQuery, Paged},
};
use crate::{league::League, store::Board};

/// A leaderboard
#[utoipa::path(get, path = "/api/leaderboards/{board}", tag = "results",
    params(("board" = String, Path, description = "`duel`, `sprint` or `ultra`"), PageQuery),
    responses((status = OK, description = "Best first", body = Page<Standing>)),
)]
pub(super) async fn get_leaderboard(
    State(league): State<League>,
    Path(board): Path<String>,
    Paged(paging): Paged,
) -> ApiResult<Json<Page<Standing>>> {
    let board = Board::named(&board).ok_or_else(|| ApiError::not_found("leaderboard"))?;
    Ok(Json(league.store.leaderboard(board, paging).await?))
}

/// The league's matches
#[utoipa::path(get, path = "/api/matches", tag = "results",
    params(PageQuery),
    responses((status = OK, description = "Newest first", body = Page<Match>)),
)]
pub(super) async fn list_matches(
    State(league): State<League>,
    Paged(paging): Paged,
) -> ApiResult<Json<Page<Match>>> {
    Ok(Json(league.store.recent_matches(paging).await?))
}

/// A match
#[utoipa::path(get, path = "/api/matches/{id}", tag = "results",
    params(("id" = String, Path)),
    responses((status = OK, description = "The match", body = Match)),
)]
pub(super) async fn get_match(
    State(league): State<League>,
    Path(id): Path<String>,
) -> ApiResult<Json<Match>> {
    let found = league.store.match_by_id(&id).await?;
    found.map(Json).ok_or_else(|| ApiError::not_found("match"))
}

/// The matches that are being played
#[utoipa::path(get, path = "/api/live", tag = "results",
    params(PageQuery),
    responses((status = OK, description = "The best players' first", body = Page<LiveMatch>)),
)]
pub(super) async fn list_live_matches(
    State(league): State<League>,
    Paged(paging): Paged,
) -> ApiResult<Json<Page<LiveMatch>>> {
    Ok(Json(league.store.live_matches(paging).await?))
}
