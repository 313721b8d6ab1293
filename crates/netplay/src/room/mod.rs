//! A room: its peers, its lobby, and the match that they are playing or watching.

mod agreement;
mod inbox;
mod lobby;
mod peers;
mod spectating;
#[cfg(test)]
mod tests;

use std::time::Duration;

use twinwell_core::Simulation;

use self::{lobby::Lobby, peers::Peer, spectating::Offer};
pub use self::{
    lobby::{Member, Profile},
    spectating::Broadcast,
};
use crate::{
    Channel, Error, PeerId, Session, Transport, Turn,
    wire::{Datagram, Message, Reason, to_bytes},
};

const HEARTBEAT: Duration = Duration::from_millis(250);
/// How long a player who wants to leave waits for spectators to catch up.
const SPECTATOR_GRACE: Duration = Duration::from_secs(3);
/// How long a peer of another version stays connected, so that our greeting tells it why.
const REFUSAL_GRACE: Duration = Duration::from_secs(2);
/// A flood leaves the rest for the next update, and so cannot hold up a frame for long.
const MAX_NEWS_AN_UPDATE: usize = 2000;

/// One peer's place in a room, as a player or a spectator.
///
/// Call [`update`](Self::update) at least once a frame, with a clock that never goes back. Matches
/// start when every seat is filled and [ready](Self::set_ready), and can follow one another.
pub struct Room<G: Simulation> {
    transport: Box<dyn Transport>,
    token: u64,
    /// In order of arrival.
    peers: Vec<Peer>,
    /// Peers whose greeting was refused, and when each is disconnected.
    refused: Vec<(PeerId, Duration)>,
    /// `None` for a spectator.
    lobby: Option<Lobby>,
    session: Option<Session<G>>,
    previous_session: Option<Session<G>>,
    broadcast: Option<Broadcast<G>>,
    matches: u32,
    now: Duration,
    next_heartbeat: Duration,
    last_running: Duration,
    /// Why nobody more will come. It fails the room once somebody is missing.
    dead_end: Option<Error>,
    notice: Option<Error>,
    failure: Option<Error>,
}

impl<G: Simulation> Room<G> {
    /// Enters as a player, not yet ready.
    pub fn join(transport: impl Transport + 'static, profile: &Profile<G>) -> Result<Self, Error> {
        let mut room = Self::spectate(transport);
        room.lobby = Some(Lobby::new(room.token, profile)?);
        Ok(room)
    }

    /// Enters as a spectator, who takes no seat and cannot slow or end a match.
    pub fn spectate(transport: impl Transport + 'static) -> Self {
        Self {
            transport: Box::new(transport),
            token: u64::from_le_bytes(crate::secret()),
            peers: Vec::new(),
            refused: Vec::new(),
            lobby: None,
            session: None,
            previous_session: None,
            broadcast: None,
            matches: 0,
            now: Duration::ZERO,
            next_heartbeat: Duration::ZERO,
            last_running: Duration::ZERO,
            dead_end: None,
            notice: None,
            failure: None,
        }
    }

    /// Handles the network, and plays the frames that are due, asking `input` for each.
    ///
    /// An error is final. A running match never gives one: it ends, as its replay then tells.
    pub fn update(
        &mut self,
        now: Duration,
        mut input: impl FnMut(Turn<G>) -> G::Input,
    ) -> Result<(), Error> {
        self.now = self.now.max(now);
        if let Some(session) = &mut self.session {
            session.begin_update(self.now);
        }
        for _ in 0..MAX_NEWS_AN_UPDATE {
            let Some(news) = self.transport.poll(self.now) else {
                break;
            };
            self.on_news(news);
        }
        self.keep_in_touch();
        if let Some(session) = &mut self.session {
            session.update(&mut *self.transport, &mut input);
        }
        if self.is_in_match() {
            self.last_running = self.now;
        }
        if self.failure.is_none() {
            self.update_lobby();
        }
        self.feed_spectators();
        self.failure.clone().map_or(Ok(()), Err)
    }

    /// Changes what the next match starts from.
    pub fn set_profile(&mut self, profile: &Profile<G>) -> Result<(), Error> {
        self.lobby
            .as_mut()
            .map_or(Ok(()), |lobby| lobby.set_profile(profile))
    }

    /// Says whether this player wants the next match to start. Ignored during a match.
    pub fn set_ready(&mut self, ready: bool) {
        let is_in_match = self.is_in_match();
        if let Some(lobby) = self
            .lobby
            .as_mut()
            .filter(|lobby| !is_in_match && !lobby.is_starting())
        {
            lobby.status.ready = ready;
        }
    }

    /// Forfeits the running match. Keep updating until [`can_leave`](Self::can_leave).
    ///
    /// For a spectator, it ends the broadcast's replay as interrupted.
    pub fn resign(&mut self) {
        if let Some(broadcast) = &mut self.broadcast {
            broadcast.finish(twinwell_replay::Ending::Interrupted);
        }
        if let Some(session) = &mut self.session {
            session.close(Reason::Resigning, &mut *self.transport);
        }
    }

    /// The players in the room, the creator first.
    pub fn members(&self) -> Vec<Member<G>> {
        let own = self.lobby.iter().map(|lobby| (&lobby.status, true));
        let players = self.peers.iter().filter(|peer| peer.may_play());
        let others = players.filter_map(|peer| Some((peer.status.as_ref()?, false)));
        let mut members: Vec<_> = own
            .chain(others)
            .filter_map(|(status, is_local)| Member::of(status, is_local))
            .collect();
        members.sort_by_key(|member| !member.is_creator);
        members
    }

    /// How many spectators are connected to this player.
    pub fn spectators(&self) -> usize {
        self.peers.iter().filter(|peer| peer.is_spectator()).count()
    }

    /// How many matches have begun here. It grows when the session or broadcast is replaced.
    pub fn matches(&self) -> u32 {
        self.matches
    }

    /// For a player: the current match, or the last one.
    pub fn session(&self) -> Option<&Session<G>> {
        self.session.as_ref()
    }

    /// For a spectator: the current match, or the last one.
    pub fn broadcast(&self) -> Option<&Broadcast<G>> {
        self.broadcast.as_ref()
    }

    /// Why a newcomer could not join, if one has failed to since the last call. The room carries on.
    pub fn take_notice(&mut self) -> Option<Error> {
        self.notice.take()
    }

    /// Whether leaving now would keep no one from the end of a match.
    pub fn can_leave(&self) -> bool {
        self.session.as_ref().is_none_or(|session| {
            let mut spectators = self.peers.iter().filter(|peer| peer.is_spectator());
            session.is_settled()
                && (self.now > self.last_running + SPECTATOR_GRACE
                    || spectators.all(|peer| peer.feed.has_all_of(session.id())))
        })
    }

    fn is_in_match(&self) -> bool {
        let played = self.session.as_ref().map(Session::replay);
        let watched = self.broadcast.as_ref().map(Broadcast::replay);
        played
            .or(watched)
            .is_some_and(|replay| replay.ending().is_none())
    }

    fn keep_in_touch(&mut self) {
        if self.now < self.next_heartbeat {
            return;
        }
        self.next_heartbeat = self.now + HEARTBEAT;
        for (id, _) in self.refused.extract_if(.., |(_, until)| *until <= self.now) {
            self.transport.disconnect(id);
        }
        for index in (0..self.peers.len()).rev() {
            let (peer, session) = (&self.peers[index], self.session.as_ref());
            let is_playing =
                session.is_some_and(|it| it.is_running() && it.seat_of(peer.id).is_some());
            if peer.is_lost(self.now, is_playing) {
                match peer.greeting {
                    None => self.turn_away(index, Error::Incompatible("another program".into())),
                    Some(_) => self.remove(index),
                }
            } else if peer.connected_at.is_some() && !is_playing {
                self.transport
                    .send(peer.id, Channel::Unreliable, to_bytes(&Datagram::Heartbeat));
            }
        }
    }

    fn update_lobby(&mut self) {
        let others_needed = self
            .lobby
            .as_ref()
            .map_or(1, |lobby| lobby.seats.saturating_sub(1));
        // The update in which a match ends still succeeds, so that its result is seen.
        let is_idle = !self.is_in_match() && self.now > self.last_running && self.can_leave();
        let is_short = self.peers.iter().filter(|peer| peer.may_play()).count() < others_needed;
        if is_idle && is_short && self.refused.is_empty() {
            self.failure = self.dead_end.clone();
        }
        let Some(lobby) = &mut self.lobby else { return };
        match lobby.update(&mut self.peers, &mut *self.transport, self.now) {
            Ok(Some(session)) => {
                self.previous_session = self.session.replace(session);
                self.matches += 1;
            }
            Ok(None) => {}
            Err(error) => self.failure = Some(error),
        }
    }

    fn feed_spectators(&mut self) {
        let [previous, current] = [&self.previous_session, &self.session].map(|session| {
            let session = session.as_ref()?;
            let (replay, last_state) = (session.replay(), session.confirmed_state());
            Some(Offer {
                match_id: session.id(),
                replay,
                last_state,
            })
        });
        let Some(current) = current else { return };
        for peer in self.peers.iter_mut().filter(|peer| peer.is_spectator()) {
            if let Some(part) = peer.feed.next_part(previous.as_ref(), &current, self.now) {
                peer.tell(&Message::Part(part), &mut *self.transport);
            }
        }
    }
}

impl<G: Simulation> Drop for Room<G> {
    /// Leaving in mid-match forfeits it.
    fn drop(&mut self) {
        self.resign();
        self.peers
            .iter()
            .for_each(|peer| peer.tell(&Message::Goodbye, &mut *self.transport));
    }
}
