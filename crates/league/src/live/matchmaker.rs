//! The task that puts this node's waiting players in the shared queue, pairs them, and tells them where to go.
//!
//! It alone writes this node's rows of the queue, from the table of who is connected. So a row cannot
//! outlive its player's connection by more than one round.

use std::{sync::Arc, time::Duration};

use tokio::time::{MissedTickBehavior, interval};
use tracing::warn;
use twinwell_league_api::live::{QueueStatus, Reply};

use super::{duel, node::Node, pairing};
use crate::{
    clock, ids,
    store::{Candidate, Result},
};

const ROUND: Duration = Duration::from_millis(250);
const ROUNDS_PER_STATUS: u64 = 4;

pub(super) async fn run(node: &Arc<Node>) {
    let mut rounds = interval(ROUND);
    rounds.set_missed_tick_behavior(MissedTickBehavior::Delay);
    let mut may_have_rows = false;
    for round in 0_u64.. {
        tokio::select! {
            _ = rounds.tick() => {}
            () = node.league.stopping() => return,
        }
        let is_anyone_waiting = !node.tables().waiting.is_empty();
        if !is_anyone_waiting && !may_have_rows {
            continue;
        }
        match play_round(node, round.is_multiple_of(ROUNDS_PER_STATUS)).await {
            Ok(has_rows) => may_have_rows = has_rows,
            Err(error) => {
                warn!("cannot pair the queue: {error}");
                may_have_rows = true;
            }
        }
    }
}

/// Returns whether this node may still have rows in the queue.
async fn play_round(node: &Arc<Node>, is_status_due: bool) -> Result<bool> {
    // Some may have been paired by another node, or have come back to a match after a crash.
    send_to_their_matches(node).await?;
    let candidates = candidates(node);
    let players = node
        .league
        .store
        .set_queue_of(&node.id, &candidates)
        .await?;
    if players >= 2 && !candidates.is_empty() && start_matches(node).await? {
        send_to_their_matches(node).await?;
    }

    let tables = node.tables();
    node.metrics.queued.set(tables.waiting.len() as i64);
    if is_status_due {
        for waiter in tables.waiting.values() {
            let range = pairing::rating_range(&waiter.candidate, clock::now());
            waiter.outbox.send(&Reply::Queued(QueueStatus {
                players: players.max(1),
                rating_range: range.map(|range| range as u32),
                ping_ms: waiter.candidate.ping_ms,
            }));
        }
    }
    Ok(!candidates.is_empty())
}

/// Those who are connected, and whose ping is known.
fn candidates(node: &Node) -> Vec<Candidate> {
    let mut tables = node.tables();
    tables
        .waiting
        .retain(|_, waiter| !waiter.outbox.is_closed());
    let mut candidates = Vec::new();
    for waiter in tables.waiting.values_mut() {
        if let Some(round_trip) = waiter.outbox.round_trip() {
            waiter.candidate.ping_ms = round_trip.as_millis() as u32;
            candidates.push(waiter.candidate.clone());
        }
    }
    candidates
}

/// Returns whether it started any.
async fn start_matches(node: &Arc<Node>) -> Result<bool> {
    let mut queue = node.league.store.lock_queue().await?;
    let pairs = pairing::pair(&queue.candidates, &queue.blocks, &node.id, clock::now());
    let mut matches = Vec::new();
    for pair in pairs {
        let id = ids::new_id();
        queue.seat(&id, &node.id, &pair).await?;
        matches.push((id, pair));
    }
    let has_started_any = !matches.is_empty();
    // Before the commit, since another node may send us a player at any moment after it. If the commit
    // fails, nobody comes, and the match is cancelled.
    for (id, pair) in matches {
        duel::spawn(node, id, pair);
    }
    queue.commit().await?;
    Ok(has_started_any)
}

async fn send_to_their_matches(node: &Node) -> Result<()> {
    let seated = node.league.store.seated_players().await?;
    let mut tables = node.tables();
    for (player, venue) in seated {
        if tables.waiting.contains_key(&player)
            && let Some(directions) = node.directions_to(venue)
            && let Some(waiter) = tables.waiting.remove(&player)
        {
            waiter.outbox.send(&directions);
        }
    }
    Ok(())
}
