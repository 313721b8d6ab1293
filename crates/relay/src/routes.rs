//! Answers HTTP requests: a websocket upgrade enters a room, and anything else gets `/health` or a file.

use std::{path::Path, sync::Arc};

use axum::{
    Extension, Json, Router,
    body::Body,
    extract::{Query, Request, State, WebSocketUpgrade, ws::rejection::WebSocketUpgradeRejection},
    http::StatusCode,
    response::{IntoResponse, Response},
    routing::get,
};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, watch};
use tower_http::services::ServeDir;

use crate::{
    client::{self, MAX_MESSAGE_BYTES},
    options::Options,
    rooms::{MAX_ROOM_SIZE, RoomKey, Rooms},
};

/// A room code of 64 characters from any script, percent-encoded, after a proxy's prefix.
const MAX_PATH_BYTES: usize = 1024;
/// The default of 128 KiB would be nearly all that a waiting player costs.
const READ_BUFFER_BYTES: usize = 2 << 10;
/// The first tells the page that its own address is a relay's.
const FILE_HEADERS: [(&str, &str); 2] = [("twinwell-relay", "1"), ("cache-control", "no-cache")];
const HINT: &str = "This is a Twinwell relay. To play: twinwell duel ROOM --relay <this address>\n";

/// What all connections share.
#[derive(Clone)]
pub(crate) struct Shared {
    pub(crate) options: Options,
    pub(crate) rooms: Rooms,
    pub(crate) free_connections: Arc<Semaphore>,
    pub(crate) stop: watch::Receiver<bool>,
}

/// Held by a connection for as long as it lives, as HTTP or as a websocket.
pub(crate) type Permit = Arc<OwnedSemaphorePermit>;

/// An error if the request is plain HTTP.
type Upgrade = Result<WebSocketUpgrade, WebSocketUpgradeRejection>;

#[derive(serde::Deserialize)]
struct RoomQuery {
    /// matchbox's name for the size of a quick-match group.
    next: Option<usize>,
}

/// Each request must carry its connection's [`Permit`] as an extension.
pub(crate) fn router(shared: Shared) -> Router {
    Router::new()
        .route("/health", get(health))
        .fallback(room_or_file)
        .with_state(shared)
}

async fn health(
    State(shared): State<Shared>,
    Extension(permit): Extension<Permit>,
    upgrade: Upgrade,
) -> Response {
    // Players may have named their room "health".
    if let Ok(upgrade) = upgrade {
        let key = RoomKey {
            name: "/health".into(),
            group_size: None,
        };
        return enter_room(shared, permit, upgrade, key);
    }
    let connections =
        shared.options.max_connections as usize - shared.free_connections.available_permits();
    let rooms = shared.rooms.open_count();
    Json(serde_json::json!({ "status": "ok", "rooms": rooms, "connections": connections }))
        .into_response()
}

async fn room_or_file(
    State(shared): State<Shared>,
    Extension(permit): Extension<Permit>,
    Query(query): Query<RoomQuery>,
    upgrade: Upgrade,
    request: Request,
) -> Response {
    let path = request.uri().path();
    if path.len() > MAX_PATH_BYTES {
        return StatusCode::URI_TOO_LONG.into_response();
    }
    if query
        .next
        .is_some_and(|size| !(1..=MAX_ROOM_SIZE).contains(&size))
    {
        return (StatusCode::BAD_REQUEST, "next must be 1 to 32\n").into_response();
    }

    if let Ok(upgrade) = upgrade {
        let key = RoomKey {
            name: path.into(),
            group_size: query.next,
        };
        enter_room(shared, permit, upgrade, key)
    } else if let Some(folder) = &shared.options.web {
        serve_file(folder, request).await
    } else if path == "/" {
        HINT.into_response()
    } else {
        (StatusCode::NOT_FOUND, HINT).into_response()
    }
}

fn enter_room(shared: Shared, permit: Permit, upgrade: WebSocketUpgrade, key: RoomKey) -> Response {
    upgrade
        .max_message_size(MAX_MESSAGE_BYTES)
        .max_frame_size(MAX_MESSAGE_BYTES)
        .read_buffer_size(READ_BUFFER_BYTES)
        .on_upgrade(async move |socket| {
            // A room's code lets anyone in, so it stays out of the log.
            tracing::info!("a peer joined");
            client::serve(socket, shared.rooms.clone(), key, shared.stop).await;
            tracing::info!("a peer left ({} open rooms)", shared.rooms.open_count());
            drop(permit);
        })
}

async fn serve_file(folder: &Path, request: Request) -> Response {
    match ServeDir::new(folder)
        .precompressed_gzip()
        .try_call(request)
        .await
    {
        Ok(response) => (FILE_HEADERS, response.map(Body::new)).into_response(),
        Err(error) => {
            tracing::debug!("cannot serve a file: {error}");
            StatusCode::NOT_FOUND.into_response()
        }
    }
}
