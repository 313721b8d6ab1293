//! The matches that a player has played in a room: the latest, and what its spectators still need.

use std::time::Duration;

use twinwell_core::Simulation;

use super::{admitting::Applicants, feed::Uplink, peer::Identity, peers::Peers};
use crate::{
    PeerId, Route, Session, Turn,
    timer::{Deadline, Timer, Waits},
    wire::Message,
};

pub(super) struct Matches<G: Simulation> {
    pub(super) count: u32,
    /// Running or ended.
    pub(super) latest: Session<G>,
    /// Kept for spectators who have yet to receive its end.
    previous: Option<Session<G>>,
    /// Starts again on each update of a match, so it runs out that long after the match's end.
    spectator_grace: Deadline,
    uplink: Uplink,
    pub(super) applicants: Applicants,
}

impl<G: Simulation> Matches<G> {
    pub(super) fn first(session: Session<G>) -> Self {
        Self {
            count: 1,
            latest: session,
            previous: None,
            spectator_grace: Deadline::default(),
            uplink: Uplink::default(),
            applicants: Applicants::default(),
        }
    }

    pub(super) fn begin_next(&mut self, session: Session<G>) {
        debug_assert!(self.latest.has_ended(), "nobody is ready during a match");
        self.count += 1;
        self.previous = Some(std::mem::replace(&mut self.latest, session));
    }

    pub(super) fn can_leave(&self, peers: &Peers, now: Duration) -> bool {
        let spectators_have_it = peers.iter().all(|peer| match &peer.identity {
            Identity::Spectator { feed, .. } => feed.has_all_of(&self.latest),
            Identity::Unknown | Identity::Player(_) => true,
        });
        let owes_spectators =
            !spectators_have_it && !self.latest.has_left() && !self.spectator_grace.has_passed(now);
        self.latest.is_settled() && !owes_spectators
    }

    pub(super) fn update(
        &mut self,
        peers: &mut Peers,
        waits: Waits,
        now: Duration,
        input: &mut dyn FnMut(Turn<G>) -> G::Input,
    ) {
        if peers.meeting.has_ended() {
            self.latest.on_room_closed(peers.outbox());
        }
        for peer in peers.players().filter(|peer| peer.is_connected()) {
            if let Some(token) = peer.token() {
                self.latest.connect_joiner(token, peer.id);
            }
        }
        self.latest.update(peers.outbox(), input);
        self.applicants
            .update(&mut self.latest, peers, waits.drop, now);
        if !self.latest.has_ended() {
            self.spectator_grace = Timer::SpectatorGrace.start(now);
        }
        if !self.latest.has_ended() && self.latest.has_fixed_seats() {
            self.refuse_other_players(peers);
        }

        peers.feed_spectators(|feed| {
            let part = feed.next_part(self.previous.as_ref(), &self.latest, &mut self.uplink, now);
            part.map(Message::Part)
        });
    }

    pub(super) fn follow_route(&mut self, peers: &Peers) {
        let opponents = peers.iter().filter(|peer| self.latest.is_opponent(peer.id));
        let routes = opponents.map(|peer| peer.route);
        if let Some(route) = routes.max_by_key(|&route| route == Route::Relay) {
            self.latest.set_route(route);
        }
    }

    /// Every seat is taken, even one whose player is gone. That player's claim comes before its status.
    fn refuse_other_players(&self, peers: &mut Peers) {
        let others = peers.iter().filter(|peer| peer.status().is_some());
        let others = others.filter(|peer| !self.latest.is_opponent(peer.id));
        let others: Vec<PeerId> = others.map(|peer| peer.id).collect();
        for other in others {
            peers.refuse_as_full(other);
        }
    }
}
