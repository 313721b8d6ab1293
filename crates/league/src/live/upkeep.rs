//! The task that shows that this node is alive, saves its matches as they go, and voids those of dead nodes.

use std::{mem, time::Duration};

use tokio::time::{MissedTickBehavior, interval};
use tracing::{info, warn};
use twinwell_league_api::http::Ended;
use twinwell_replay::{Ending, Playhead, Replay};
use twinwell_sim::Game;

use super::node::Node;
use crate::store::{FinishedDuel, NODE_LIFE_SECONDS, Orphan, Result};

const HEARTBEAT: Duration = Duration::from_secs(2);

pub(super) async fn run(node: &Node) {
    let mut beats = interval(HEARTBEAT);
    beats.set_missed_tick_behavior(MissedTickBehavior::Delay);
    let life = Duration::from_secs(NODE_LIFE_SECONDS as u64);
    let mut last_beat = node.now();
    let mut healthy_since = node.now();
    loop {
        tokio::select! {
            _ = beats.tick() => {}
            () = node.league.stopping() => return,
        }
        if let Err(error) = node.league.store.heartbeat(&node.id, &node.url).await {
            warn!("cannot tell the database that this node is alive: {error}");
            continue;
        }
        // While the database was out of reach, the other nodes could not beat either.
        if node.now() > last_beat + life / 2 {
            healthy_since = node.now();
        }
        last_beat = node.now();

        if node.now() > healthy_since + life / 2
            && let Err(error) = void_orphans(node).await
        {
            warn!("cannot void the matches of a dead node: {error}");
        }
        if let Err(error) = save_progress(node).await {
            warn!("cannot save the live matches: {error}");
        }
    }
}

async fn save_progress(node: &Node) -> Result<()> {
    let matches: Vec<_> = mem::take(&mut node.tables().progress).into_iter().collect();
    if matches.is_empty() {
        return Ok(());
    }
    node.league.store.save_progress(&matches).await
}

/// A result that was stored just before its node died stands, since a match is stored only once.
async fn void_orphans(node: &Node) -> Result<()> {
    node.league.store.forget_dead_nodes(&node.id).await?;
    for orphan in node.league.store.orphans().await? {
        let id = orphan.id.clone();
        if let Some(duel) = void_result(orphan) {
            let record = node.league.store.finish_duel(duel).await?;
            info!(id, ended = ?record.ended, "closed the match of a dead node");
        }
        node.league.store.end_live_match(&id).await?;
        // Many orphans must not make this node seem dead too.
        node.league.store.heartbeat(&node.id, &node.url).await?;
    }
    Ok(())
}

/// `None` for a match that never began.
fn void_result(orphan: Orphan) -> Option<FinishedDuel> {
    let (replay, frames) = interrupted(&orphan.replay?).unwrap_or_default();
    Some(FinishedDuel {
        id: orphan.id,
        players: orphan.players,
        is_bot: orphan.is_bot,
        ended: Ended::Void,
        winner: None,
        rounds: orphan.rounds,
        frames,
        date: orphan.date,
        replay,
    })
}

/// An unfinished replay's file with an ending, and its frames.
fn interrupted(file: &[u8]) -> Option<(Vec<u8>, u32)> {
    let mut replay = Replay::<Game>::from_bytes(file).ok()?;
    let mut playhead = Playhead::new(&replay);
    playhead.seek(&replay, replay.frames());
    replay.finish(Ending::Interrupted, playhead.state());
    Some((replay.to_bytes().ok()?, replay.frames()))
}
