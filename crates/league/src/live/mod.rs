//! Live play: the queue, ranked duels and runs, and spectators, all over one websocket.
//!
//! A `socket` serves each connection, and its `client` answers the requests. The `matchmaker` pairs the
//! queue by the rules in `pairing`, and starts a `duel` task for each match. A `run` is a sprint or an
//! ultra. `upkeep` does what lets several nodes share a database. They all share one `node`.

mod client;
mod dealing;
mod duel;
mod hearing;
mod matchmaker;
mod metrics;
mod node;
mod outbox;
mod pairing;
mod run;
mod socket;
mod upkeep;

use std::{sync::Arc, time::Duration};

use axum::{
    Extension, Router,
    extract::{State, WebSocketUpgrade},
    http::StatusCode,
    response::{IntoResponse, Response},
    routing::get,
};
use tokio::{task::JoinSet, time::sleep};
use tracing::warn;
use twinwell_league_api::live::{MAX_REQUEST_BYTES, SOCKET_PATH};
use twinwell_relay::Caller;

use self::node::Node;
use crate::{league::League, store::Result};

/// The default of 128 KiB would be nearly all that a player costs.
const READ_BUFFER_BYTES: usize = 2 << 10;

/// Starts this node's live play. Returns the route of its websocket.
pub(crate) async fn start(league: &League, tasks: &mut JoinSet<()>) -> Result<Router<League>> {
    let node = Arc::new(Node::new(league.clone()));
    // A match on a node that the database does not know would be taken for an orphan.
    league.store.heartbeat(&node.id, &node.url).await?;
    tasks.spawn(run_until_stopped(node.clone()));
    Ok(Router::new()
        .route(SOCKET_PATH, get(upgrade))
        .with_state(node))
}

/// When the node stops, each of its matches voids itself, keeps its replay, and tells its players.
async fn run_until_stopped(node: Arc<Node>) {
    tokio::join!(upkeep::run(&node), matchmaker::run(&node));
    while !node.tables().duels.is_empty() {
        sleep(Duration::from_millis(20)).await;
    }
    if let Err(error) = node.league.store.forget_node(&node.id).await {
        warn!("cannot tell the database that this node has stopped: {error}");
    }
}

async fn upgrade(
    State(node): State<Arc<Node>>,
    Extension(caller): Extension<Caller>,
    upgrade: WebSocketUpgrade,
) -> Response {
    let Some(permit) = caller.socket_permit() else {
        return StatusCode::TOO_MANY_REQUESTS.into_response();
    };
    upgrade
        .max_message_size(MAX_REQUEST_BYTES)
        .max_frame_size(MAX_REQUEST_BYTES)
        .read_buffer_size(READ_BUFFER_BYTES)
        .on_upgrade(async move |websocket| {
            socket::serve(websocket, node, caller.subscriber()).await;
            drop(permit);
        })
}
