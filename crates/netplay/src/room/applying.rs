//! A ready player who finds a match running asks its host for a seat.
//!
//! The host sends a snapshot, and then each frame as it is confirmed. So we follow the match as a
//! spectator would, for as long as our download takes, and nobody waits for us. Once we can reach every
//! player, they vote us in. We begin to play from the frame that they name.

use std::time::Duration;

use tracing::debug;
use twinwell_codec::{DOES_NOT_READ_BACK, decode};
use twinwell_core::Simulation;
use twinwell_replay::Replay;
use twinwell_text::printable_start;

use super::{broadcast::Broadcast, peers::Peers};
use crate::{
    Error, PeerId, Session,
    record::Record,
    timer::{Deadline, Timer},
    wire::{Admission, MAX_SEATS, Message, Snapshot, Token},
};

/// A few from each player.
const MAX_EARLY_MESSAGES: usize = 16 * MAX_SEATS;

pub(super) struct Application<G: Simulation> {
    pub(super) host: PeerId,
    /// `None` until the snapshot has come.
    following: Option<Following<G>>,
}

struct Following<G: Simulation> {
    broadcast: Broadcast<G>,
    deadline: Deadline,
    /// The players whom we last told the host that we can reach.
    reached: Vec<Token>,
    admission: Option<Admission>,
    /// The others count us in from their vote on. What they send before we begin waits here.
    early_messages: Vec<(PeerId, Message)>,
}

impl<G: Simulation> Application<G> {
    pub(super) fn send(host: PeerId, peers: &mut Peers) -> Self {
        debug!(host = host.0, "asking to join a running match");
        peers.tell(host, &Message::Apply);
        Self {
            host,
            following: None,
        }
    }

    /// From then on the players may vote at any moment, and would wait for us if we did not come.
    pub(super) fn is_binding(&self) -> bool {
        self.following.is_some()
    }

    /// Whether we were admitted, but took so long to catch up that the others have gone on without us.
    pub(super) fn is_overtaken(&self) -> bool {
        let Some(Following {
            admission: Some(admission),
            broadcast,
            early_messages,
            ..
        }) = &self.following
        else {
            return false;
        };
        let rank = admission.joiner.participant.rank;
        let drops_us = |(_, message): &(PeerId, Message)| match message {
            Message::ViewChange(change) => {
                change.view >= admission.view && !change.stayers.contains(&rank)
            }
            _ => false,
        };
        // No leave is decided without our vote, unless we have been dropped too.
        let occupants = broadcast.replay().occupants(u32::MAX);
        let has_left = |&seat: &usize| occupants.get(seat) == Some(&None);
        let mut their_seats = admission.others.iter().flat_map(|other| &other.seats);
        let has_caught_up = broadcast.replay().frames() >= admission.joiner.first_frame;
        early_messages.iter().any(drops_us) || (has_caught_up && their_seats.any(has_left))
    }

    pub(super) fn on_message(
        &mut self,
        peer: PeerId,
        message: Message,
        now: Duration,
    ) -> Result<(), Error> {
        let is_from_host = peer == self.host;
        match (message, &mut self.following) {
            (Message::Full, _) if is_from_host => return Err(Error::RoomFull),
            // The first to come may be the answer to an application that we have withdrawn.
            (
                Message::Snapshot(snapshot),
                None
                | Some(Following {
                    admission: None, ..
                }),
            ) if is_from_host => {
                let snapshot =
                    snapshot.map_err(|problem| Error::BadSnapshot(printable_start(&problem)))?;
                let record = read_snapshot(&snapshot).map_err(Error::BadSnapshot)?;
                debug!(
                    snapshot.match_id,
                    frames = record.frames(),
                    "we have the snapshot"
                );
                self.following = Some(Following {
                    broadcast: Broadcast::from_record(snapshot.match_id, record),
                    deadline: Timer::Application.start(now),
                    reached: Vec::new(),
                    admission: None,
                    early_messages: Vec::new(),
                });
            }
            (Message::Part(part), Some(following))
                if is_from_host && part.match_id == following.broadcast.id() =>
            {
                following.broadcast.extend(&part);
            }
            (Message::Admit(admission), Some(following)) if is_from_host => {
                following.admission = Some(admission);
            }
            (
                message @ (Message::ViewChange(_) | Message::Leave { .. } | Message::Close(_)),
                Some(following),
            ) if following.early_messages.len() < MAX_EARLY_MESSAGES => {
                following.early_messages.push((peer, message));
            }
            _ => {}
        }
        Ok(())
    }

    /// Returns whether we have been admitted, and have every frame that we need to [`enter`](Self::enter).
    pub(super) fn update(&mut self, peers: &mut Peers, now: Duration) -> Result<bool, Error> {
        let Some(following) = &mut self.following else {
            return Ok(false);
        };
        if following.deadline.has_passed(now) {
            return Err(Error::NotAdmitted);
        }
        let met = peers.iter().filter(|peer| peer.is_connected());
        let tokens: Vec<Token> = met
            .filter_map(|peer| Some(peer.status()?.entry.token))
            .collect();
        if tokens != following.reached {
            following.reached.clone_from(&tokens);
            let match_id = following.broadcast.id();
            peers.tell(self.host, &Message::CanReach { match_id, tokens });
        }

        let broadcast = &following.broadcast;
        let has_reached =
            |admission: &Admission| broadcast.replay().frames() >= admission.joiner.first_frame;
        Ok(!broadcast.is_complete() && following.admission.as_ref().is_some_and(has_reached))
    }

    pub(super) fn enter(self, peers: &mut Peers, now: Duration) -> Result<Session<G>, Error> {
        let following = self.following.expect("`update` has said that we may enter");
        let admission = following
            .admission
            .expect("`update` has said that we are admitted");
        let ping = peers.get(self.host).and_then(|host| host.ping.round_trip());
        let record = following.broadcast.into_record();
        let find_peer = |token| peers.find_player(token);
        let session = Session::joined(&admission, record, find_peer, ping.unwrap_or_default(), now);
        let mut session = session.ok_or(Error::Protocol("gave us an impossible seat".into()))?;
        for (peer, message) in following.early_messages {
            session.on_message(peer, message, peers.outbox());
        }
        Ok(session)
    }
}

fn read_snapshot<G: Simulation>(snapshot: &Snapshot) -> Result<Record<G>, String> {
    let replay = Replay::from_bytes(&snapshot.replay)
        .map_err(|error| format!("its replay is unreadable: {error}"))?;
    let state: G =
        decode(&snapshot.state).ok_or_else(|| format!("the state {DOES_NOT_READ_BACK}"))?;
    if state.checksum() != snapshot.checksum {
        return Err(
            "the state changes as it passes through serde; `verify --rollback` says where".into(),
        );
    }
    Ok(Record::from_snapshot(replay, state))
}
