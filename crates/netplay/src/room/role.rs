//! One update of a room, in the order that is the same for a player and a spectator.

use std::time::Duration;

use twinwell_core::Simulation;

use super::{
    peers::{PeerEvent, Peers},
    player::Player,
    profile,
    spectator::Spectator,
};
use crate::{
    Error, PeerId, Session, Turn,
    wire::{Message, Status},
};

/// A flood leaves the rest for the next update, and so cannot hold up a frame for long.
const MAX_EVENTS_PER_UPDATE: usize = 2000;

pub(super) enum Role<G: Simulation> {
    Player(Box<Player<G>>),
    Spectator(Box<Spectator<G>>),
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
        peers: &mut Peers,
        wait: Duration,
        now: Duration,
        input: &mut dyn FnMut(Turn<G>) -> G::Input,
    ) -> Result<(), Error> {
        let was_in_match = self.is_in_match();
        if let Err(error) = self.receive_and_play(peers, wait, now, input) {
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
        if !was_in_match && self.is_waiting_for_players(peers, now) {
            peers.check_more_can_join(wait)?;
        }
        Ok(())
    }

    fn receive_and_play(
        &mut self,
        peers: &mut Peers,
        wait: Duration,
        now: Duration,
        input: &mut dyn FnMut(Turn<G>) -> G::Input,
    ) -> Result<(), Error> {
        peers.begin_update(now);
        if let Self::Spectator(spectator) = self {
            spectator.begin_update();
        }
        for _ in 0..MAX_EVENTS_PER_UPDATE {
            if !peers.receive() {
                break;
            }
            self.handle_events(peers, now)?;
        }
        let session = self.session().filter(|session| !session.is_settled());
        peers.handle_timers(
            |peer| session.is_some_and(|session| session.is_opponent(peer)),
            |peer| session.is_some_and(|session| session.is_playing_with(peer)),
        );
        self.handle_events(peers, now)?;

        match self {
            Self::Player(player) => player.update(peers, wait, now, input)?,
            Self::Spectator(spectator) => spectator.update(peers, wait, now),
        }
        Ok(())
    }

    fn handle_events(&mut self, peers: &mut Peers, now: Duration) -> Result<(), Error> {
        while let Some(event) = peers.poll_event() {
            match (&mut *self, event) {
                (_, PeerEvent::Message(peer, Message::Status(status))) => {
                    self.on_status(peers, peer, status)
                }
                (Self::Player(player), event) => player.on_event(peers, event, now)?,
                (Self::Spectator(spectator), event) => spectator.on_event(peers, event),
            }
        }
        Ok(())
    }

    fn on_status(&mut self, peers: &mut Peers, peer: PeerId, status: Status) {
        if let Err(problem) = profile::check::<G>(&status.entry) {
            let error = Error::BadSetup(format!("the other side's setup is invalid: {problem}"));
            peers.turn_away(peer, error);
            return;
        }
        peers.set_status(peer, status);
        if let Self::Player(player) = self {
            player.lobby.follow_creator(peers);
        }
    }

    fn has_met_enough_players(&self, peers: &Peers) -> bool {
        let met = peers.iter().filter(|peer| peer.status().is_some()).count();
        match self {
            Self::Player(player) => met >= player.lobby.guest_seats(),
            Self::Spectator(_) => met > 0,
        }
    }

    /// A player in a match is never short: it keeps the seats, and their players come to it.
    fn is_short_of_players(&self, peers: &Peers) -> bool {
        let players = peers.players().count();
        match self {
            Self::Player(player) => players < player.lobby.guest_seats() && !player.is_in_match(),
            Self::Spectator(_) => players == 0,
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

/// In a quick match, whatever a stranger does wrong only costs them the pairing.
fn abandon_pairing(peers: &mut Peers, error: Error) {
    let players: Vec<PeerId> = peers.players().map(|peer| peer.id).collect();
    for player in players {
        peers.dismiss(player, "the pairing has failed");
    }
    peers.meeting.on_notice(error);
}
