//! How the search for other players is going: the relay, the quick match queue, and what has failed.

use std::time::Duration;

use tracing::debug;

use crate::{Error, timer::Deadline};

/// What a room is doing, for its lobby to show.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stage {
    /// No relay has answered yet or, with a transport that has none, no member of the room.
    FindingRelays,
    /// We are in the room, and no other player is.
    Waiting,
    /// Someone has been found, and a connection to them is being made.
    Connecting,
    /// Another player is here.
    Connected,
    /// The relay has stopped answering, and is being tried again.
    Reconnecting,
}

/// The queue of a quick match.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Queue {
    /// How many players wait on this relay, for any rules, this one included. `None` if the relay
    /// does not say.
    pub waiting: Option<u32>,
}

#[derive(Default)]
pub(super) struct Meeting {
    relay: Relay,
    quick_match: QuickMatch,
    /// Why we could not meet someone who was here first. It becomes the room's error if we do not
    /// meet enough players without them.
    missed_earlier_peer: Option<Error>,
    /// Why the latest newcomer could not join.
    notice: Option<Error>,
}

#[derive(Default)]
enum Relay {
    Finding,
    /// Also for a transport that has no relay.
    #[default]
    Reached,
    Lost {
        since: Duration,
        error: Error,
    },
    /// No peer can join any more.
    Ended(Error),
}

#[derive(Default)]
enum QuickMatch {
    #[default]
    No,
    Queued(Queue),
    Paired {
        code: String,
        has_lost_anyone: bool,
    },
}

impl Meeting {
    /// The stage, as far as the relay decides it.
    pub(super) fn relay_stage(&self) -> Stage {
        match self.relay {
            Relay::Finding => Stage::FindingRelays,
            Relay::Reached | Relay::Ended(_) => Stage::Waiting,
            Relay::Lost { .. } => Stage::Reconnecting,
        }
    }

    pub(super) fn has_ended(&self) -> bool {
        matches!(self.relay, Relay::Ended(_))
    }

    pub(super) fn is_quick_match(&self) -> bool {
        !matches!(self.quick_match, QuickMatch::No)
    }

    pub(super) fn queue(&self) -> Option<Queue> {
        match self.quick_match {
            QuickMatch::Queued(queue) => Some(queue),
            QuickMatch::No | QuickMatch::Paired { .. } => None,
        }
    }

    pub(super) fn paired_code(&self) -> Option<&str> {
        match &self.quick_match {
            QuickMatch::Paired { code, .. } => Some(code),
            QuickMatch::No | QuickMatch::Queued(_) => None,
        }
    }

    /// Whether a quick match has lost one of its group since the last call.
    pub(super) fn take_broken_pairing(&mut self) -> bool {
        match &mut self.quick_match {
            QuickMatch::Paired {
                has_lost_anyone, ..
            } => std::mem::take(has_lost_anyone),
            QuickMatch::No | QuickMatch::Queued(_) => false,
        }
    }

    pub(super) fn take_notice(&mut self) -> Option<Error> {
        self.notice.take()
    }

    /// Why it is of no use to wait for more players, if it is not.
    pub(super) fn dead_end(&self, wait: Duration, now: Duration) -> Option<&Error> {
        let relay_error = match &self.relay {
            Relay::Ended(error) => Some(error),
            Relay::Lost { since, error } if Deadline::after(wait, *since).has_passed(now) => {
                Some(error)
            }
            Relay::Finding | Relay::Reached | Relay::Lost { .. } => None,
        };
        self.missed_earlier_peer.as_ref().or(relay_error)
    }

    pub(super) fn on_finding_relays(&mut self) {
        self.relay = Relay::Finding;
    }

    pub(super) fn on_relay_reached(&mut self) {
        self.relay = Relay::Reached;
    }

    pub(super) fn on_relay_lost(&mut self, error: Error, now: Duration) {
        if !matches!(self.relay, Relay::Lost { .. }) {
            self.relay = Relay::Lost { since: now, error };
        }
    }

    pub(super) fn on_discovery_ended(&mut self, error: Error) {
        debug!(error = error.for_log(), "no more peers can join");
        self.relay = Relay::Ended(error);
    }

    pub(super) fn on_queued(&mut self, waiting: Option<u32>) {
        self.quick_match = QuickMatch::Queued(Queue { waiting });
    }

    pub(super) fn on_paired(&mut self, code: String) {
        self.quick_match = QuickMatch::Paired {
            code,
            has_lost_anyone: false,
        };
    }

    pub(super) fn on_peer_gone(&mut self) {
        if let QuickMatch::Paired {
            has_lost_anyone, ..
        } = &mut self.quick_match
        {
            *has_lost_anyone = true;
        }
    }

    pub(super) fn on_notice(&mut self, error: Error) {
        self.notice = Some(error);
    }

    /// Those already in a room carry on without a newcomer, but the newcomer has nobody to meet.
    /// A quick match always carries on, with someone else.
    pub(super) fn on_peer_missed(&mut self, was_earlier: bool, error: Error) {
        if was_earlier && !self.is_quick_match() {
            self.missed_earlier_peer = Some(error);
        } else {
            self.on_notice(error);
        }
    }

    /// Whoever we could not meet was not needed, and must not fail the room when a player leaves.
    pub(super) fn on_enough_players_met(&mut self) {
        if let Some(error) = self.missed_earlier_peer.take() {
            debug!(%error, "carrying on without a peer who was here first");
            self.on_notice(error);
        }
    }
}
