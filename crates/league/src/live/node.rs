//! What all of one node's live tasks share: who is waiting here, and which matches are played here.

use std::{
    collections::HashMap,
    sync::{Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use tokio::sync::mpsc;
use twinwell_league_api::live::Reply;
use twinwell_replay::signing::Endorsement;

use super::{hearing::Hearing, metrics::LiveMetrics, outbox::Outbox};
use crate::{
    ids,
    league::League,
    store::{Candidate, PlayerId, Progress, Venue},
};

pub(super) struct Node {
    /// New at each start, so that the matches of a node that was killed are seen to be orphans.
    pub(super) id: String,
    /// Where players reach it.
    pub(super) url: String,
    pub(super) league: League,
    pub(super) metrics: LiveMetrics,
    pub(super) hearing: Hearing,
    started: Instant,
    tables: Mutex<Tables>,
}

#[derive(Default)]
pub(super) struct Tables {
    pub(super) waiting: HashMap<PlayerId, Waiter>,
    pub(super) duels: HashMap<String, DuelHandle>,
    /// By match: what has yet to be saved.
    pub(super) progress: HashMap<String, Progress>,
    /// The id of each player's one run that may still count.
    pub(super) runs: HashMap<PlayerId, String>,
}

pub(super) struct Waiter {
    pub(super) candidate: Candidate,
    pub(super) outbox: Outbox,
}

/// The way to a match's task.
#[derive(Clone)]
pub(super) struct DuelHandle {
    pub(super) players: [PlayerId; 2],
    /// Of the token with which each seat was last entered.
    pub(super) token_hashes: [Option<[u8; 32]>; 2],
    pub(super) inbox: mpsc::Sender<DuelEvent>,
}

pub(super) enum DuelEvent {
    Watch(Outbox),
    FromPlayer {
        seat: usize,
        connection: Outbox,
        action: Action,
    },
}

pub(super) enum Action {
    Enter { has_match: bool },
    Tick(Vec<u8>),
    Endorse(Endorsement),
    Resign,
}

impl Node {
    pub(super) fn new(league: League) -> Self {
        Self {
            id: ids::new_id(),
            url: league.node_url(),
            metrics: LiveMetrics::register(&league.metrics),
            league,
            hearing: Hearing::default(),
            started: Instant::now(),
            tables: Mutex::default(),
        }
    }

    /// A clock that never goes back.
    pub(super) fn now(&self) -> Duration {
        self.started.elapsed()
    }

    pub(super) fn tables(&self) -> MutexGuard<'_, Tables> {
        self.tables.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn duel(&self, match_id: &str) -> Option<DuelHandle> {
        self.tables().duels.get(match_id).cloned()
    }

    /// How a client gets to a match. `None` if its node is dead: the match will be void in a moment.
    pub(super) fn directions_to(&self, venue: Venue) -> Option<Reply> {
        let node = if venue.node == self.id {
            None
        } else {
            // Another node with our address is the one that ran here before a restart.
            Some(venue.url.filter(|url| *url != self.url)?)
        };
        Some(Reply::GoTo {
            match_id: venue.match_id,
            node,
        })
    }
}
