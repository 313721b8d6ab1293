//! A player who has crashed asks for their seat back.
//!
//! We send our claim to each player whom we meet. An opponent answers with its own claim, and then
//! hands the match over. A player whose status comes with no claim before it is a stranger.

use std::time::Duration;

use tracing::debug;
use twinwell_core::Simulation;
use twinwell_replay::Replay;

use super::{peer::Peer, peers::Peers};
use crate::{
    Error, PeerId, Session, Ticket,
    session::HandedOver,
    signing::Key,
    timer::{Deadline, Timer},
    wire::{Claim, Handover},
};

pub(super) struct Rejoining<G: Simulation> {
    pub(super) ticket: Ticket,
    /// We cannot be ready for a new match until we know that the old one is gone.
    pub(super) is_ready_otherwise: bool,
    key: Option<Key>,
    saved: Option<Replay<G>>,
    /// The time of the first update.
    since: Option<Duration>,
    /// In seat order.
    opponents: Vec<Opponent<G>>,
    has_met_opponent: bool,
}

struct Opponent<G: Simulation> {
    seat: u8,
    peer: PeerId,
    transfer: Transfer<G>,
}

enum Transfer<G: Simulation> {
    Awaited,
    Complete(Box<HandedOver<G>>),
    Unsound,
}

pub(super) enum Progress<G: Simulation> {
    Waiting,
    Rejoined(Box<Session<G>>),
    MatchIsGone,
}

impl<G: Simulation> Rejoining<G> {
    pub(super) fn new(ticket: Ticket, key: Option<Key>, saved: Option<Replay<G>>) -> Self {
        Self {
            ticket,
            is_ready_otherwise: false,
            key,
            saved,
            since: None,
            opponents: Vec::new(),
            has_met_opponent: false,
        }
    }

    pub(super) fn has_met_opponent(&self) -> bool {
        self.has_met_opponent
    }

    /// The claim has been checked.
    pub(super) fn on_claim(&mut self, peer: PeerId, claim: &Claim) {
        if !claim.has_match {
            debug!(claim.seat, "an opponent has lost the match too");
            return;
        }
        self.has_met_opponent = true;
        self.opponents
            .retain(|opponent| opponent.seat != claim.seat);
        self.opponents.push(Opponent {
            seat: claim.seat,
            peer,
            transfer: Transfer::Awaited,
        });
        self.opponents.sort_by_key(|opponent| opponent.seat);
    }

    pub(super) fn on_handover(&mut self, peer: PeerId, handover: &Handover) {
        if let Some(opponent) = self
            .opponents
            .iter_mut()
            .find(|opponent| opponent.peer == peer)
            && let Transfer::Awaited = opponent.transfer
        {
            let copy = HandedOver::read(
                peer,
                opponent.seat.into(),
                handover,
                &self.ticket,
                self.saved.as_ref(),
            );
            opponent.transfer = match copy {
                Some(copy) => Transfer::Complete(Box::new(copy)),
                None => Transfer::Unsound,
            };
        }
    }

    pub(super) fn on_peer_gone(&mut self, peer: PeerId) {
        self.opponents.retain(|opponent| opponent.peer != peer);
    }

    pub(super) fn update(
        &mut self,
        peers: &mut Peers,
        wait: Duration,
        now: Duration,
    ) -> Progress<G> {
        let since = *self.since.get_or_insert(now);
        let mut copies = Vec::new();
        for opponent in &self.opponents {
            match &opponent.transfer {
                Transfer::Awaited => {}
                Transfer::Complete(copy) => copies.push(&**copy),
                Transfer::Unsound => return refuse_copy(peers),
            }
        }
        if !copies.is_empty() && copies.len() == self.ticket.opponents() {
            let ticket = self.ticket.clone();
            return match Session::rejoined(ticket, self.key.as_ref(), &copies, now, peers.outbox())
            {
                Some(session) => Progress::Rejoined(Box::new(session)),
                None => refuse_copy(peers),
            };
        }

        if !self.has_met_opponent && has_met_only_strangers(peers) {
            debug!("no player in the room has our match");
            return Progress::MatchIsGone;
        }
        // The opponents may wait for us longer than we would for them.
        let mut wait = wait.max(Timer::GiveUp.duration());
        if peers.players().next().is_some() {
            wait = wait.saturating_add(Timer::SlowRejoin.duration());
        }
        if Deadline::after(wait, since).has_passed(now) {
            debug!("no opponent has handed our match over in time");
            return Progress::MatchIsGone;
        }
        Progress::Waiting
    }
}

fn has_met_only_strangers(peers: &Peers) -> bool {
    let mut players = peers.players().map(Peer::status).peekable();
    players.peek().is_some() && players.all(|status| status.is_some())
}

fn refuse_copy<G: Simulation>(peers: &mut Peers) -> Progress<G> {
    let problem = "sent back another match than the one that was played";
    debug!("an opponent {problem}");
    peers.meeting.on_notice(Error::Protocol(problem.into()));
    Progress::MatchIsGone
}
