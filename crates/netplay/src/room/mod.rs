//! A room: the peers who have met, and the matches that they play or watch.
//!
//! `peers` keeps track of who is there, and turns the transport's bytes into messages. This file
//! passes those to our [`Role`]. A `player` has a `lobby`, which starts each match by an
//! `agreement`, and sends each spectator a `feed`. A `spectator` builds a `broadcast` from the feeds.

mod agreement;
mod broadcast;
mod feed;
mod lobby;
mod peer;
mod peers;
mod player;
mod profile;
mod spectator;
#[cfg(test)]
mod tests;

use std::time::Duration;

use tracing::debug;
use twinwell_core::Simulation;

pub use self::{
    broadcast::Broadcast,
    profile::{Member, Profile},
};
use self::{
    peers::{PeerEvent, Peers},
    player::Player,
    spectator::Spectator,
};
use crate::{
    Error, PeerId, Session, Transport, Turn,
    random::random_bytes,
    wire::{Greeting, Message, Status, Token},
};

/// A flood leaves the rest for the next update, and so cannot hold up a frame for long.
const MAX_EVENTS_PER_UPDATE: usize = 2000;

/// One peer's place in a room, as a player or a spectator.
///
/// Call [`update`](Self::update) at least once a frame, with a clock that never goes back. Matches
/// start when every seat is filled and [ready](Self::set_ready), and can follow one another.
pub struct Room<G: Simulation> {
    role: Role<G>,
    state: State,
    now: Duration,
}

enum Role<G: Simulation> {
    Player(Box<Player<G>>),
    Spectator(Box<Spectator<G>>),
}

enum State {
    Open(Box<Peers>),
    /// We have left the room because of this. Our last match can still be read.
    Failed(Error),
}

impl<G: Simulation> Room<G> {
    /// Enters as a player, not yet ready.
    pub fn join(transport: impl Transport + 'static, profile: &Profile<G>) -> Result<Self, Error> {
        let token = Token::from_le_bytes(random_bytes());
        let player = Player::new(token, profile)?;
        Ok(Self::enter(
            Box::new(transport),
            token,
            Role::Player(Box::new(player)),
        ))
    }

    /// Enters as a spectator, who takes no seat and cannot slow or end a match.
    pub fn spectate(transport: impl Transport + 'static) -> Self {
        let token = Token::from_le_bytes(random_bytes());
        Self::enter(
            Box::new(transport),
            token,
            Role::Spectator(Box::new(Spectator::new())),
        )
    }

    fn enter(transport: Box<dyn Transport>, token: Token, role: Role<G>) -> Self {
        let is_player = matches!(role, Role::Player(_));
        debug!(
            game = G::NAME,
            version = G::VERSION,
            is_player,
            "entering a room"
        );
        let peers = Peers::new(transport, Greeting::new::<G>(token, is_player));
        Self {
            role,
            state: State::Open(Box::new(peers)),
            now: Duration::ZERO,
        }
    }

    /// Handles the network, and plays the frames that are due, asking `input` for each.
    ///
    /// An error is final: the room has then been left. A running match never gives one. It ends
    /// first, and its replay says how.
    pub fn update(
        &mut self,
        now: Duration,
        mut input: impl FnMut(Turn<G>) -> G::Input,
    ) -> Result<(), Error> {
        self.now = self.now.max(now);
        if let Role::Player(player) = &mut self.role {
            player.begin_update(self.now);
        }
        let updated = match &mut self.state {
            State::Open(peers) => self.role.update(peers, self.now, &mut input),
            State::Failed(error) => return Err(error.clone()),
        };
        if let Err(error) = &updated {
            debug!(
                error = error.for_log(),
                "leaving the room, which has failed"
            );
            self.state = State::Failed(error.clone());
        }
        updated
    }

    /// Changes what the next match starts from.
    pub fn set_profile(&mut self, profile: &Profile<G>) -> Result<(), Error> {
        match &mut self.role {
            Role::Player(player) => player.lobby.set_profile(profile),
            Role::Spectator(_) => Ok(()),
        }
    }

    /// Says whether this player wants the next match to start. Ignored during a match.
    ///
    /// A guest stops being ready if the room's creator then changes their setup or seed. See
    /// [`take_readiness_lapse`](Self::take_readiness_lapse).
    pub fn set_ready(&mut self, ready: bool) {
        if let Role::Player(player) = &mut self.role
            && !player.is_in_match()
        {
            player.lobby.set_ready(ready);
        }
    }

    /// Whether this player has stopped being ready since the last call, because the room's creator
    /// changed their setup or seed.
    pub fn take_readiness_lapse(&mut self) -> bool {
        match &mut self.role {
            Role::Player(player) => player.lobby.take_lapse(),
            Role::Spectator(_) => false,
        }
    }

    /// Forfeits the running match. Keep updating until [`can_leave`](Self::can_leave).
    ///
    /// For a spectator, it ends the broadcast's replay as interrupted.
    pub fn resign(&mut self) {
        match (&mut self.role, &mut self.state) {
            (Role::Player(player), State::Open(peers)) => player.resign(peers),
            (Role::Spectator(spectator), State::Open(_)) => spectator.stop_watching(),
            (_, State::Failed(_)) => {}
        }
    }

    /// The players in the room, the creator first.
    pub fn members(&self) -> Vec<Member<G>> {
        let mut members = Vec::new();
        if let Role::Player(player) = &self.role {
            members.push(Member::of(&player.lobby.status(), true));
        }
        if let State::Open(peers) = &self.state {
            for status in peers.iter().filter_map(|peer| peer.status()) {
                members.push(Member::of(status, false));
            }
        }
        members.sort_by_key(|member| !member.is_creator);
        members
    }

    /// How many spectators are connected to this player.
    pub fn spectators(&self) -> usize {
        match &self.state {
            State::Open(peers) => peers.iter().filter(|peer| peer.is_spectator()).count(),
            State::Failed(_) => 0,
        }
    }

    /// How many matches have begun here. It grows when the session or broadcast is replaced.
    pub fn matches(&self) -> u32 {
        match &self.role {
            Role::Player(player) => player.matches(),
            Role::Spectator(spectator) => spectator.matches(),
        }
    }

    /// For a player: the current match, or the last one.
    pub fn session(&self) -> Option<&Session<G>> {
        match &self.role {
            Role::Player(player) => player.session(),
            Role::Spectator(_) => None,
        }
    }

    /// For a spectator: the current match, or the last one.
    pub fn broadcast(&self) -> Option<&Broadcast<G>> {
        match &self.role {
            Role::Player(_) => None,
            Role::Spectator(spectator) => spectator.broadcast(),
        }
    }

    /// Why a newcomer could not join, if one has failed to since the last call. The room carries on.
    pub fn take_notice(&mut self) -> Option<Error> {
        match &mut self.state {
            State::Open(peers) => peers.take_notice(),
            State::Failed(_) => None,
        }
    }

    /// Whether leaving now would keep no one from the end of a match.
    pub fn can_leave(&self) -> bool {
        match (&self.role, &self.state) {
            (Role::Player(player), State::Open(peers)) => player.can_leave(peers, self.now),
            (Role::Spectator(_), _) | (_, State::Failed(_)) => true,
        }
    }
}

impl<G: Simulation> Drop for Room<G> {
    /// Leaving in mid-match forfeits it.
    fn drop(&mut self) {
        self.resign();
    }
}

impl<G: Simulation> Role<G> {
    fn update(
        &mut self,
        peers: &mut Peers,
        now: Duration,
        input: &mut dyn FnMut(Turn<G>) -> G::Input,
    ) -> Result<(), Error> {
        let was_in_match = self.is_in_match();
        peers.begin_update(now);
        for _ in 0..MAX_EVENTS_PER_UPDATE {
            if !peers.receive() {
                break;
            }
            self.handle_events(peers, now)?;
        }
        peers.handle_timers(|peer| self.is_playing_with(peer));
        self.handle_events(peers, now)?;

        if let Self::Player(player) = self {
            player.update(peers, now, input)?;
        }

        if self.has_met_enough_players(peers) {
            peers.demote_meeting_error();
        }
        // The update in which a match ends still succeeds, so that the caller sees the result.
        if !was_in_match && self.is_waiting_for_players(peers, now) {
            peers.check_more_can_join()?;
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

    fn is_in_match(&self) -> bool {
        match self {
            Self::Player(player) => player.is_in_match(),
            Self::Spectator(spectator) => spectator.is_in_match(),
        }
    }

    fn is_playing_with(&self, peer: PeerId) -> bool {
        match self {
            Self::Player(player) => player
                .session()
                .is_some_and(|session| session.is_playing_with(peer)),
            Self::Spectator(_) => false,
        }
    }

    fn has_met_enough_players(&self, peers: &Peers) -> bool {
        let met = peers.iter().filter(|peer| peer.status().is_some()).count();
        match self {
            Self::Player(player) => met >= player.lobby.guest_seats(),
            Self::Spectator(_) => met > 0,
        }
    }

    /// Whether nothing can happen until another player joins.
    fn is_waiting_for_players(&self, peers: &Peers, now: Duration) -> bool {
        let others = peers.iter().filter(|peer| peer.may_play()).count();
        match self {
            Self::Player(player) => {
                others < player.lobby.guest_seats() && player.can_leave(peers, now)
            }
            Self::Spectator(spectator) => others == 0 && !spectator.is_in_match(),
        }
    }
}
