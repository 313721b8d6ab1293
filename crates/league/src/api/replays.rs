//! Replay files: sharing one, fetching any, and deleting one's own.

use std::time::Duration;

use axum::{
    Extension, Json,
    body::{Body, HttpBody},
    extract::{Path, State},
    http::{
        StatusCode,
        header::{CONTENT_DISPOSITION, CONTENT_TYPE},
    },
    response::IntoResponse,
};
use futures_util::StreamExt;
use tokio::time::timeout;
use twinwell_league_api::http::{Page, Shared};
use twinwell_relay::Caller;

use super::{
    error::{ApiError, ApiResult},
    extract::{PageQuery, Paged, SignedIn},
};
use crate::{
    league::League,
    store::{Account, ReplayKind},
    uploads::{MAX_UPLOAD_BYTES, UploadError},
};

const DISCARD_TIMEOUT: Duration = Duration::from_secs(30);
/// As large as a replay file can be.
const MAX_DISCARDED_BYTES: usize = 16 << 20;

/// The bytes of a replay file.
#[derive(utoipa::ToSchema)]
#[schema(value_type = String, format = Binary)]
#[expect(dead_code, reason = "only the OpenAPI document uses it")]
struct ReplayFile(Vec<u8>);

/// Share a replay
///
/// The league plays it and checks its signatures. It can have up to 4 MiB and 12 hours. Sharing the
/// same file again gives the same id, and the file of a ranked match or run gives that one's id.
#[utoipa::path(post, path = "/api/replays", tag = "replays", security(("token" = [])),
    request_body(content = ReplayFile, content_type = "application/octet-stream"),
    responses((status = OK, description = "Its id", body = Shared)),
)]
pub(super) async fn share_replay(
    State(league): State<League>,
    Extension(caller): Extension<Caller>,
    signed_in: ApiResult<SignedIn>,
    body: Body,
) -> ApiResult<Json<Shared>> {
    let account = match admit_upload(&league, &caller, signed_in, body.size_hint().lower()).await {
        Ok(account) => account,
        Err(refusal) => {
            tokio::spawn(timeout(DISCARD_TIMEOUT, discard(body)));
            return Err(refusal);
        }
    };
    let file = league.uploads.receive(body, caller.subscriber()).await?;
    Ok(Json(league.store.share(account.id, &file).await?))
}

/// The replays that you have shared
#[utoipa::path(get, path = "/api/replays", tag = "replays", security(("token" = [])),
    params(PageQuery),
    responses((status = OK, description = "Newest first", body = Page<Shared>)),
)]
pub(super) async fn list_shares(
    State(league): State<League>,
    SignedIn(account): SignedIn,
    Paged(paging): Paged,
) -> ApiResult<Json<Page<Shared>>> {
    Ok(Json(league.store.shares_of(account.id, paging).await?))
}

/// The file of a match, a run or a share
#[utoipa::path(get, path = "/api/replays/{id}", tag = "replays",
    params(("id" = String, Path)),
    responses((status = OK, description = "The file", body = ReplayFile,
        content_type = "application/octet-stream")),
)]
pub(super) async fn get_replay(
    State(league): State<League>,
    Path(id): Path<String>,
) -> ApiResult<impl IntoResponse> {
    let Some(file) = league.store.replay_file(&id).await? else {
        return Err(ApiError::not_found("replay"));
    };
    let headers = [
        (CONTENT_TYPE, "application/octet-stream".to_owned()),
        (
            CONTENT_DISPOSITION,
            format!("attachment; filename={id}.twr"),
        ),
    ];
    Ok((headers, file))
}

/// Delete a replay that you have shared
#[utoipa::path(delete, path = "/api/replays/{id}", tag = "replays", security(("token" = [])),
    params(("id" = String, Path)),
    responses((status = NO_CONTENT, description = "It is gone")),
)]
pub(super) async fn delete_share(
    State(league): State<League>,
    SignedIn(account): SignedIn,
    Path(id): Path<String>,
) -> ApiResult<StatusCode> {
    league.rate_limits.changes_by_player.count(account.id)?;
    let Some(replay) = league.store.replay(&id).await? else {
        return Err(ApiError::not_found("replay"));
    };
    if replay.kind != ReplayKind::Share {
        let message = "a ranked replay is the proof of a result, and cannot be deleted";
        return Err(ApiError::new(StatusCode::FORBIDDEN, "ranked", message));
    }
    if replay.owner != Some(account.id) {
        let message = "only the player who shared a replay can delete it";
        return Err(ApiError::new(StatusCode::FORBIDDEN, "not_yours", message));
    }
    league.store.delete_share(&id).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Refuses what it can before any of the file is read.
async fn admit_upload(
    league: &League,
    caller: &Caller,
    signed_in: ApiResult<SignedIn>,
    declared_bytes: u64,
) -> ApiResult<Account> {
    let SignedIn(account) = signed_in?;
    league.rate_limits.uploads_by_player.count(account.id)?;
    league.rate_limits.uploads_by_address.count_caller(caller)?;
    if declared_bytes > MAX_UPLOAD_BYTES as u64 {
        return Err(UploadError::TooLarge.into());
    }
    // Keys are free, so a quota for each player would not keep the disk from filling.
    if league.store.shared_bytes().await? >= u64::from(league.options.max_shared_mib) << 20 {
        let message = "the league has no room for more shared replays; its operator can raise \
                       --max-shared-mib";
        return Err(ApiError::new(
            StatusCode::INSUFFICIENT_STORAGE,
            "league_full",
            message,
        ));
    }
    Ok(account)
}

/// Closing with bytes unread would reset the connection, and the client would never learn why.
async fn discard(body: Body) {
    let mut chunks = body.into_data_stream();
    let mut discarded = 0;
    while discarded <= MAX_DISCARDED_BYTES
        && let Some(Ok(chunk)) = chunks.next().await
    {
        discarded += chunk.len();
    }
}
