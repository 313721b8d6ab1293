//! Answers HTTP requests: a websocket upgrade enters a room, and anything else gets `/health`,
//! `/metrics` or a file.

use std::{path::Path, sync::Arc};

use axum::{
    Json,
    body::Body,
    extract::{FromRequestParts, Query, Request, WebSocketUpgrade},
    http::{StatusCode, header::CONTENT_TYPE},
    response::{IntoResponse, Response},
};
use tokio::sync::{Semaphore, watch};
use tower_http::services::ServeDir;

use crate::{
    caller::Caller,
    client::Client,
    limits::Limits,
    metrics::{Census, METRICS_CONTENT_TYPE, Metrics},
    options::Options,
    protocol::Identity,
    refusal::Refusal,
    rooms::{MAX_ROOM_SIZE, RoomKey, Rooms},
};

/// A room code of 64 characters from any script, percent-encoded, after a proxy's prefix.
const MAX_PATH_BYTES: usize = 1024;
/// The default of 128 KiB would be nearly all that a waiting player costs.
const READ_BUFFER_BYTES: usize = 2 << 10;
/// Messages that are ready together go out in one write, up to about this size.
const WRITE_BUFFER_BYTES: usize = 16 << 10;
/// The first tells the page that its own address is a relay's.
const FILE_HEADERS: [(&str, &str); 2] = [("twinwell-relay", "1"), ("cache-control", "no-cache")];
const HINT: &str = "This is a Twinwell relay. To play: twinwell duel ROOM --relay <this address>\n";

/// What all connections share.
#[derive(Clone)]
pub(crate) struct Shared {
    pub(crate) options: Arc<Options>,
    pub(crate) rooms: Rooms,
    pub(crate) metrics: Arc<Metrics>,
    pub(crate) free_connections: Arc<Semaphore>,
    pub(crate) stop: watch::Receiver<bool>,
}

impl Shared {
    pub(crate) fn census(&self) -> Census {
        let free = self.free_connections.available_permits();
        Census {
            connections: self.options.max_connections as usize - free,
            rooms: self.rooms.open_count(),
            waiting: self.rooms.waiting_count(),
        }
    }
}

#[derive(serde::Deserialize)]
struct RoomQuery {
    /// matchbox's name for the size of a quick-match group.
    next: Option<usize>,
    key: Option<String>,
}

pub(crate) async fn answer(shared: Shared, caller: Caller, request: Request) -> Response {
    let (mut parts, body) = request.into_parts();
    // An error if the request is plain HTTP.
    let upgrade = WebSocketUpgrade::from_request_parts(&mut parts, &()).await;
    let request = Request::from_parts(parts, body);

    let path = request.uri().path();
    // With an upgrade, these are rooms that players have named so.
    if upgrade.is_err() && ["/health", "/metrics"].contains(&path) {
        return report(&shared, &request);
    }

    if path.len() > MAX_PATH_BYTES {
        return StatusCode::URI_TOO_LONG.into_response();
    }
    let query = match Query::<RoomQuery>::try_from_uri(request.uri()) {
        Ok(Query(query)) => query,
        Err(rejection) => return rejection.into_response(),
    };
    if query
        .next
        .is_some_and(|size| !(1..=MAX_ROOM_SIZE).contains(&size))
    {
        return (StatusCode::BAD_REQUEST, "next must be 1 to 32\n").into_response();
    }
    let Some(identity) = Identity::from_key(query.key.as_deref()) else {
        return (StatusCode::BAD_REQUEST, "key must be 32 hex digits\n").into_response();
    };

    if let Ok(upgrade) = upgrade {
        let room = RoomKey {
            name: path.into(),
            group_size: query.next,
        };
        enter_room(shared, &caller, upgrade, room, identity)
    } else if let Some(folder) = &shared.options.web {
        serve_file(folder, request).await
    } else if path == "/" {
        HINT.into_response()
    } else {
        (StatusCode::NOT_FOUND, HINT).into_response()
    }
}

/// Answers `/health` or `/metrics`.
fn report(shared: &Shared, request: &Request) -> Response {
    if !["GET", "HEAD"].contains(&request.method().as_str()) {
        return (StatusCode::METHOD_NOT_ALLOWED, [("allow", "GET,HEAD")]).into_response();
    }
    let census = shared.census();
    if request.uri().path() == "/health" {
        let health = serde_json::json!({
            "status": "ok",
            "rooms": census.rooms,
            "connections": census.connections,
        });
        return Json(health).into_response();
    }
    let text = shared.metrics.encode(census);
    ([(CONTENT_TYPE, METRICS_CONTENT_TYPE)], text).into_response()
}

fn enter_room(
    shared: Shared,
    caller: &Caller,
    upgrade: WebSocketUpgrade,
    room: RoomKey,
    identity: Identity,
) -> Response {
    let Some(permit) = caller.socket_permit() else {
        let body = format!("{}\n", Refusal::AddressFull.reason());
        return (StatusCode::TOO_MANY_REQUESTS, body).into_response();
    };
    let client = Client {
        identity,
        limits: Limits::new(shared.options.max_bytes_per_second),
        metrics: shared.metrics,
        stop: shared.stop,
    };
    let rooms = shared.rooms;
    upgrade
        .max_message_size(identity.max_message_bytes())
        .max_frame_size(identity.max_message_bytes())
        .read_buffer_size(READ_BUFFER_BYTES)
        .write_buffer_size(WRITE_BUFFER_BYTES)
        .on_upgrade(async move |socket| {
            // A room's code lets anyone in, so it stays out of the log.
            tracing::info!("a peer joined");
            client.serve(socket, &rooms, room).await;
            tracing::info!("a peer left ({} open rooms)", rooms.open_count());
            drop(permit);
        })
}

/// Answers with the file that the request's path names in a folder.
pub async fn serve_file(folder: &Path, request: Request) -> Response {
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
