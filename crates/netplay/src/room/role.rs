//! One update of a room, in the order that is the same for a player and a spectator.

use std::time::Duration;

use twinwell_core::Simulation;

use super::{
    mailbox::{GameMessage, Mailbox},
    peers::{PeerEvent, Peers},
    player::Player,
    profile::{self, MemberId},
    setup::EncodedSetup,
    spectator::Spectator,
};
use crate::{
    Error, PeerId, Session, Transport, Turn,
    timer::Waits,
    wire::{Message, Status},
};

/// A flood leaves the rest for the next update, and so cannot hold up a frame for long.
const MAX_EVENTS_PER_UPDATE: usize = 2000;

pub(super) enum Role<G: Simulation> {
    Player(Box<Player<G>>),
    Spectator(Box<Spectator<G>>),
}

/// What an update works with, besides the role.
pub(super) struct Surroundings<'a> {
    pub(super) peers: &'a mut Peers,
    pub(super) transport: &'a mut dyn Transport,
    pub(super) mailbox: &'a mut Mailbox,
    pub(super) waits: Waits,
    pub(super) now: Duration,
}

impl<G: Simulation> Role<G> {
    pub(super) fn session(&self) -> Option<&Session<G>> {
        match self {
            Self::Player(player) => player.session(),
            Self::Spectator(_) => None,
        }
    }

    pub(super) fn session_mut(&mut self) -> Option<&mut Session<G>> {
        match self {
            Self::Player(player) => player.session_mut(),
            Self::Spectator(_) => None,
        }
    }

    pub(super) fn is_in_match(&self) -> bool {
        match self {
            Self::Player(player) => player.is_in_match(),
            Self::Spectator(spectator) => spectator.is_in_match(),
        }
    }

    pub(super) fn update(
        &mut self,
        room: &mut Surroundings,
        input: &mut dyn FnMut(Turn<G>) -> G::Input,
    ) -> Result<(), Error> {
        let was_in_match = self.is_in_match();
        let played = self.receive_and_play(room, input);
        let peers = &mut *room.peers;
        if let Some(session) = self.session()
            && let Some(error) = session.failure()
            && session.is_settled()
        {
            return Err(error);
        }
        if let Err(error) = played {
            if !peers.meeting.is_quick_match() {
                return Err(error);
            }
            abandon_pairing(peers, error);
        }

        if self.has_met_enough_players(peers) {
            peers.meeting.on_enough_players_met();
        }
        if self.is_short_of_players(peers) {
            peers.look_for_lost_peers();
        }
        // The update in which a match ends still succeeds, so that the caller sees the result.
        if !was_in_match && self.is_waiting_for_players(peers, room.now) {
            peers.check_more_can_join(room.waits.give_up)?;
        }
        Ok(())
    }

    fn receive_and_play(
        &mut self,
        room: &mut Surroundings,
        input: &mut dyn FnMut(Turn<G>) -> G::Input,
    ) -> Result<(), Error> {
        room.peers.begin_update(room.now);
        if let Self::Spectator(spectator) = self {
            spectator.begin_update();
        }
        for _ in 0..MAX_EVENTS_PER_UPDATE {
            if !room.peers.receive(room.transport) {
                break;
            }
            self.handle_events(room)?;
        }
        let session = self.session().filter(|session| !session.is_settled());
        room.peers.handle_timers(
            |peer| session.is_some_and(|session| session.is_opponent(peer)),
            |peer| session.is_some_and(|session| session.is_playing_with(peer)),
        );
        self.handle_events(room)?;

        match self {
            Self::Player(player) => player.update(room.peers, room.waits, room.now, input)?,
            Self::Spectator(spectator) => {
                spectator.update(room.peers, room.waits.give_up, room.now)
            }
        }
        Ok(())
    }

    fn handle_events(&mut self, room: &mut Surroundings) -> Result<(), Error> {
        let peers = &mut *room.peers;
        while let Some(event) = peers.poll_event() {
            match (&mut *self, event) {
                (_, PeerEvent::Message(peer, Message::Status(status))) => {
                    self.on_status(peers, peer, status)
                }
                (_, PeerEvent::Message(peer, Message::Setup(bytes))) => {
                    self.on_setup(peers, peer, bytes)
                }
                (_, PeerEvent::GameMessage(peer, bytes)) => {
                    self.on_game_message(peers, room.mailbox, peer, bytes)
                }
                (Self::Player(player), event) => player.on_event(peers, event, room.now)?,
                (Self::Spectator(spectator), event) => spectator.on_event(peers, event),
            }
        }
        Ok(())
    }

    fn on_status(&mut self, peers: &mut Peers, peer: PeerId, status: Status) {
        match profile::check::<G>(&status.entry) {
            Ok(()) => peers.on_status(peer, status),
            Err(problem) => refuse_setup(peers, peer, problem),
        }
        self.follow_creator(peers);
    }

    fn on_setup(&mut self, peers: &mut Peers, peer: PeerId, bytes: Vec<u8>) {
        match EncodedSetup::read::<G>(bytes) {
            Ok(setup) => peers.on_setup(peer, setup),
            Err(problem) => refuse_setup(peers, peer, problem),
        }
        self.follow_creator(peers);
    }

    fn follow_creator(&mut self, peers: &mut Peers) {
        if let Self::Player(player) = self {
            player.lobby.follow_creator(peers);
        }
    }

    fn on_game_message(
        &self,
        peers: &mut Peers,
        mailbox: &mut Mailbox,
        id: PeerId,
        bytes: Vec<u8>,
    ) {
        let Some(peer) = peers.get(id) else {
            return;
        };
        let message = GameMessage {
            sender: MemberId(peer.token().expect("a message comes after a greeting")),
            name: peer
                .latest_status()
                .map(|status| status.entry.names[0].clone()),
            seat: self
                .session()
                .and_then(|session| session.seats_of(id).first().copied()),
            bytes,
        };
        if let Err(problem) = mailbox.push(message) {
            peers.meeting.on_notice(Error::Protocol(problem.into()));
        }
    }

    fn has_met_enough_players(&self, peers: &Peers) -> bool {
        let met = peers.iter().filter(|peer| peer.status().is_some());
        let met_seats: usize = met.map(|peer| peer.seats()).sum();
        match self {
            Self::Player(player) => met_seats >= player.lobby.awaited_seats(),
            Self::Spectator(_) => met_seats > 0,
        }
    }

    /// A player in a match is never short: it keeps the seats, and their players come to it.
    fn is_short_of_players(&self, peers: &Peers) -> bool {
        match self {
            Self::Player(player) => {
                peers.seats() < player.lobby.guest_seats() && !player.is_in_match()
            }
            Self::Spectator(_) => peers.seats() == 0,
        }
    }

    /// Whether nothing can happen until another player joins.
    fn is_waiting_for_players(&self, peers: &Peers, now: Duration) -> bool {
        match self {
            Self::Player(player) => player.is_waiting_for_players(peers, now),
            Self::Spectator(spectator) => {
                peers.players().next().is_none() && !spectator.is_in_match()
            }
        }
    }
}

fn refuse_setup(peers: &mut Peers, peer: PeerId, problem: &str) {
    let error = Error::BadSetup(format!("the other side's setup is invalid: {problem}"));
    peers.turn_away(peer, error);
}

/// In a quick match, whatever a stranger does wrong only costs them the pairing.
fn abandon_pairing(peers: &mut Peers, error: Error) {
    let players: Vec<PeerId> = peers.players().map(|peer| peer.id).collect();
    for player in players {
        peers.dismiss(player, "the pairing has failed");
    }
    peers.meeting.on_notice(error);
}
