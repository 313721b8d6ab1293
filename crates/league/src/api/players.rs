//! Players, and oneself.

use axum::{
    Json,
    extract::{Path, State},
};
use twinwell_league_api::http::{HeadToHead, Match, Page, Player, RatingPoint, Rename};

use super::{
    error::ApiResult,
    extract::{PageQuery, Paged, SignedIn, player_named},
};
use crate::{league::League, names::Name};

/// Yourself
#[utoipa::path(get, path = "/api/me", tag = "players", security(("token" = [])), responses(
    (status = OK, description = "The player who is signed in", body = Player),
))]
pub(super) async fn get_me(
    State(league): State<League>,
    SignedIn(account): SignedIn,
) -> ApiResult<Json<Player>> {
    Ok(Json(league.store.profile(&account).await?))
}

/// Change your name
///
/// You can do so once a day.
#[utoipa::path(patch, path = "/api/me", tag = "players", security(("token" = [])),
    request_body = Rename,
    responses((status = OK, description = "You, with the new name", body = Player)),
)]
pub(super) async fn rename_me(
    State(league): State<League>,
    SignedIn(mut account): SignedIn,
    Json(rename): Json<Rename>,
) -> ApiResult<Json<Player>> {
    league.rate_limits.changes_by_player.count(account.id)?;
    let name = Name::new(&rename.name)?;
    if name.as_str() != account.name {
        league.store.rename_self(account.id, &name).await?;
        account.name = name.as_str().into();
    }
    Ok(Json(league.store.profile(&account).await?))
}

/// A player
#[utoipa::path(get, path = "/api/players/{name}", tag = "players",
    params(("name" = String, Path, description = "In upper or lower case")),
    responses((status = OK, description = "The player", body = Player)),
)]
pub(super) async fn get_player(
    State(league): State<League>,
    Path(name): Path<String>,
) -> ApiResult<Json<Player>> {
    let account = player_named(&league, &name).await?;
    Ok(Json(league.store.profile(&account).await?))
}

/// A player's matches
#[utoipa::path(get, path = "/api/players/{name}/matches", tag = "players",
    params(("name" = String, Path), PageQuery),
    responses((status = OK, description = "Newest first", body = Page<Match>)),
)]
pub(super) async fn list_player_matches(
    State(league): State<League>,
    Path(name): Path<String>,
    Paged(paging): Paged,
) -> ApiResult<Json<Page<Match>>> {
    let account = player_named(&league, &name).await?;
    Ok(Json(league.store.matches_of(account.id, paging).await?))
}

/// A player's rating after each match
#[utoipa::path(get, path = "/api/players/{name}/ratings", tag = "players",
    params(("name" = String, Path), PageQuery),
    responses((status = OK, description = "Newest first", body = Page<RatingPoint>)),
)]
pub(super) async fn list_ratings(
    State(league): State<League>,
    Path(name): Path<String>,
    Paged(paging): Paged,
) -> ApiResult<Json<Page<RatingPoint>>> {
    let account = player_named(&league, &name).await?;
    Ok(Json(league.store.ratings_of(account.id, paging).await?))
}

/// A player's record against each opponent
#[utoipa::path(get, path = "/api/players/{name}/opponents", tag = "players",
    params(("name" = String, Path), PageQuery),
    responses((status = OK, description = "Most played first", body = Page<HeadToHead>)),
)]
pub(super) async fn list_opponents(
    State(league): State<League>,
    Path(name): Path<String>,
    Paged(paging): Paged,
) -> ApiResult<Json<Page<HeadToHead>>> {
    let account = player_named(&league, &name).await?;
    Ok(Json(league.store.opponents_of(account.id, paging).await?))
}

/// Head to head
#[utoipa::path(get, path = "/api/players/{name}/opponents/{opponent}", tag = "players",
    params(("name" = String, Path), ("opponent" = String, Path)),
    responses((status = OK, description = "From the first player's side", body = HeadToHead)),
)]
pub(super) async fn get_head_to_head(
    State(league): State<League>,
    Path((name, opponent)): Path<(String, String)>,
) -> ApiResult<Json<HeadToHead>> {
    let player = player_named(&league, &name).await?;
    let opponent = player_named(&league, &opponent).await?;
    Ok(Json(league.store.head_to_head(player.id, &opponent).await?))
}
