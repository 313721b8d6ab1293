//! A player's side of a room: it passes each message to the lobby, the match, or our way into one.

use std::time::Duration;

use tracing::debug;
use twinwell_core::Simulation;
use twinwell_replay::Replay;

use super::{
    applying::Application,
    lobby::Lobby,
    matches::Matches,
    peer::Peer,
    peers::{Departure, PeerEvent, Peers},
    profile::Profile,
    rejoining::{Progress, Rejoining},
};
use crate::{
    Advice, Error, PeerId, Session, Ticket, Turn,
    signing::Key,
    timer::{Timer, Waits},
    wire::{Activity, Claim, Message, Token},
};

pub(super) struct Player<G: Simulation> {
    pub(super) lobby: Lobby<G>,
    match_state: MatchState<G>,
    /// While we ask to join a running match. Our last match can still be read meanwhile.
    application: Option<Box<Application<G>>>,
}

enum MatchState<G: Simulation> {
    NoMatchYet,
    Rejoining(Box<Rejoining<G>>),
    Played(Box<Matches<G>>),
}

impl<G: Simulation> Player<G> {
    pub(super) fn new(token: Token, profile: &Profile<G>) -> Result<Self, Error> {
        Ok(Self {
            lobby: Lobby::new(token, profile)?,
            match_state: MatchState::NoMatchYet,
            application: None,
        })
    }

    pub(super) fn with_ticket(mut self, ticket: Ticket, saved: Option<Replay<G>>) -> Self {
        let key = self.lobby.key().cloned();
        let can_sign = ticket
            .signing()
            .is_none_or(|signing| key.as_ref().map(Key::public) == Some(signing.key));
        if ticket.has_keys() && ticket.pacing().check::<G>().is_ok() && can_sign {
            let rejoining = Rejoining::new(ticket, key, saved);
            self.match_state = MatchState::Rejoining(Box::new(rejoining));
        }
        self
    }

    pub(super) fn session(&self) -> Option<&Session<G>> {
        match &self.match_state {
            MatchState::Played(matches) => Some(&matches.latest),
            MatchState::NoMatchYet | MatchState::Rejoining(_) => None,
        }
    }

    pub(super) fn session_mut(&mut self) -> Option<&mut Session<G>> {
        match &mut self.match_state {
            MatchState::Played(matches) => Some(&mut matches.latest),
            MatchState::NoMatchYet | MatchState::Rejoining(_) => None,
        }
    }

    pub(super) fn matches(&self) -> u32 {
        match &self.match_state {
            MatchState::Played(matches) => matches.count,
            MatchState::NoMatchYet | MatchState::Rejoining(_) => 0,
        }
    }

    pub(super) fn is_in_match(&self) -> bool {
        self.session().is_some_and(|session| !session.has_ended())
    }

    pub(super) fn is_rejoining(&self) -> bool {
        matches!(self.match_state, MatchState::Rejoining(_))
    }

    pub(super) fn can_leave(&self, peers: &Peers, now: Duration) -> bool {
        match &self.match_state {
            MatchState::Played(matches) => matches.can_leave(peers, now),
            MatchState::NoMatchYet | MatchState::Rejoining(_) => true,
        }
    }

    /// Whether nothing can happen until another player joins.
    pub(super) fn is_waiting_for_players(&self, peers: &Peers, now: Duration) -> bool {
        peers.seats() < self.lobby.awaited_seats()
            && !peers.is_match_running()
            && self.can_leave(peers, now)
    }

    pub(super) fn set_ready(&mut self, ready: bool) {
        if self
            .application
            .as_ref()
            .is_some_and(|application| application.is_binding())
        {
            return;
        }
        match &mut self.match_state {
            MatchState::Rejoining(rejoining) => rejoining.is_ready_otherwise = ready,
            MatchState::Played(matches) if !matches.latest.has_ended() => {}
            MatchState::NoMatchYet | MatchState::Played(_) => self.lobby.set_ready(ready),
        }
    }

    pub(super) fn on_event(
        &mut self,
        peers: &mut Peers,
        event: PeerEvent,
        now: Duration,
    ) -> Result<(), Error> {
        match event {
            PeerEvent::Greeted(peer) => {
                self.send_claim(peers, peer);
                peers.send_status(peer, &self.lobby.status(), self.lobby.setup());
            }
            PeerEvent::Tick(peer, bytes) => {
                if let Some(session) = self.session_mut() {
                    session.on_tick(peer, &bytes);
                }
            }
            PeerEvent::Datagram(peer, datagram) => {
                if let Some(session) = self.session_mut() {
                    session.on_datagram(peer, datagram);
                }
            }
            PeerEvent::Message(peer, message) => self.on_message(peers, peer, message, now)?,
            // The role has taken it.
            PeerEvent::GameMessage(..) => {}
            PeerEvent::Gone {
                peer,
                token,
                departure,
            } => {
                if let Some(token) = token {
                    self.lobby.on_player_gone(peers, token);
                }
                match &mut self.match_state {
                    MatchState::NoMatchYet => {}
                    MatchState::Rejoining(rejoining) => rejoining.on_peer_gone(peer),
                    MatchState::Played(matches) => {
                        let is_for_good = departure != Departure::Lost;
                        matches
                            .latest
                            .on_peer_gone(peer, is_for_good, peers.outbox());
                    }
                }
            }
        }
        Ok(())
    }

    pub(super) fn update(
        &mut self,
        peers: &mut Peers,
        waits: Waits,
        now: Duration,
        input: &mut dyn FnMut(Turn<G>) -> G::Input,
    ) -> Result<(), Error> {
        // Heartbeats are rarer than ticks, so a very short drop wait will not do for them.
        let absence = waits.drop.max(Timer::SeatHold.duration());
        peers.set_absence((!self.lobby.has_fixed_seats()).then_some(absence));
        match &mut self.match_state {
            MatchState::NoMatchYet => {}
            MatchState::Rejoining(rejoining) => match rejoining.update(peers, waits.give_up, now) {
                Progress::Waiting => {}
                Progress::Rejoined(session) => self.begin_match(*session),
                Progress::MatchIsGone => {
                    self.lobby.set_ready(rejoining.is_ready_otherwise);
                    self.match_state = MatchState::NoMatchYet;
                }
            },
            MatchState::Played(matches) => matches.update(peers, waits, now, input),
        }
        self.update_application(peers, now)?;

        self.advise_of_seats(peers);
        self.lobby
            .set_activity(self.session().map_or(Activity::None, Session::activity));
        let has_free_seats =
            !self.is_in_match() && !self.is_rejoining() && !peers.is_match_running();
        if let Some(session) = self.lobby.update(peers, has_free_seats, now)? {
            self.begin_match(session);
        }
        if let MatchState::Played(matches) = &mut self.match_state {
            matches.follow_route(peers);
        }

        if self.lobby.is_ready()
            && self.is_waiting_for_players(peers, now)
            && peers.meeting.take_broken_pairing()
        {
            debug!("going back into the queue");
            peers.outbox().advise(Advice::WantsOpponent);
        }
        Ok(())
    }

    /// A ready player who is outside a running match joins it, if the game allows that.
    fn update_application(&mut self, peers: &mut Peers, now: Duration) -> Result<(), Error> {
        let is_host = |peer: &&Peer| {
            peer.is_connected()
                && peer
                    .status()
                    .is_some_and(|status| status.activity == Activity::Hosting)
        };
        let wants_to_join = self.lobby.is_ready() && !self.is_in_match();
        let is_void = |application: &mut Box<Application<G>>| {
            !wants_to_join
                || application.is_overtaken()
                || !peers
                    .players()
                    .filter(is_host)
                    .any(|host| host.id == application.host)
        };
        if self.application.take_if(is_void).is_some() {
            debug!("our application to join has lapsed");
        }

        match &mut self.application {
            Some(application) => {
                if application.update(peers, now)?
                    && let Some(application) = self.application.take()
                {
                    self.lobby.set_ready(false);
                    self.begin_match(application.enter(peers, now)?);
                }
            }
            None if wants_to_join => {
                let host = peers.players().find(is_host).map(|host| host.id);
                if let Some(host) = host {
                    // The host must know that we are ready.
                    self.lobby.announce(peers);
                    self.application = Some(Box::new(Application::send(host, peers)));
                }
            }
            None => {}
        }
        Ok(())
    }

    /// Only a player who has a seat beside us may learn our address.
    ///
    /// This comes before we propose or accept a match. The transport then settles the route first, so
    /// players who insist on a direct one cannot agree on a match through the relay.
    fn advise_of_seats(&self, peers: &mut Peers) {
        let running = self.session().filter(|session| !session.has_ended());
        let mut free_seats = match running {
            Some(session) => session.seats_for_newcomers(),
            None => self.lobby.guest_seats(),
        };
        peers.seat(|peer: &Peer| match running {
            _ if self.is_rejoining() => false,
            Some(session) if session.is_opponent(peer.id) => true,
            None if self.application.is_some() => peer.is_playing(),
            Some(_) if !peer.status().is_some_and(|status| status.ready) => false,
            Some(_) | None => {
                let has_seat = peer.seats() <= free_seats;
                if has_seat {
                    free_seats -= peer.seats();
                }
                has_seat
            }
        });
    }

    fn on_message(
        &mut self,
        peers: &mut Peers,
        peer: PeerId,
        message: Message,
        now: Duration,
    ) -> Result<(), Error> {
        if let Some(application) = &mut self.application
            && !matches!(message, Message::Start(_) | Message::Decided { .. })
        {
            return application.on_message(peer, message, now);
        }
        // The creator is the first player to have arrived, so nobody later can speak as one.
        let may_be_creator = peers.get(peer).is_some_and(|peer| peer.is_earlier);
        let has_seat = match &self.match_state {
            MatchState::Rejoining(rejoining) => rejoining.has_met_opponent(),
            MatchState::NoMatchYet | MatchState::Played(_) => self.is_in_match(),
        };
        let is_accepted = may_be_creator && !has_seat;
        match (message, &mut self.match_state) {
            (Message::Full, _) if is_accepted => return Err(Error::RoomFull),
            (Message::Start(start), _) if is_accepted => {
                self.advise_of_seats(peers);
                self.lobby.on_start(peers, peer, start, now)?
            }
            (Message::Cancel { match_id }, _) => self.lobby.on_cancel(peers, peer, match_id),
            (Message::Claim(claim), _) => self.on_claim(peers, peer, &claim),
            (Message::Handover(handover), MatchState::Rejoining(rejoining)) => {
                rejoining.on_handover(peer, &handover)
            }
            (Message::Apply, MatchState::Played(matches)) => matches.applicants.on_apply(peer, now),
            (Message::CanReach { match_id, tokens }, MatchState::Played(matches))
                if match_id == matches.latest.id() =>
            {
                matches.applicants.on_can_reach(peer, tokens)
            }
            (message, MatchState::Played(matches)) => {
                matches.latest.on_message(peer, message, peers.outbox())
            }
            _ => debug!(peer = peer.0, "ignoring a message that is out of turn"),
        }
        Ok(())
    }

    fn ticket(&self) -> Option<Ticket> {
        match &self.match_state {
            MatchState::NoMatchYet => None,
            MatchState::Rejoining(rejoining) => Some(rejoining.ticket.clone()),
            MatchState::Played(matches) => Some(matches.latest.ticket()).filter(Ticket::has_keys),
        }
    }

    fn send_claim(&self, peers: &mut Peers, peer: PeerId) {
        if let Some(ticket) = self.ticket()
            && let Some(ends) = peers.ends_towards(peer)
        {
            let claim = ticket.claim(ends, !self.is_rejoining());
            peers.tell(peer, &Message::Claim(claim));
        }
    }

    fn on_claim(&mut self, peers: &mut Peers, peer: PeerId, claim: &Claim) {
        let is_proven = match (self.ticket(), peers.ends_towards(peer)) {
            (Some(ticket), Some(ends)) => ticket.accepts(claim, ends.reversed()),
            _ => false,
        };
        if !is_proven {
            debug!(
                peer = peer.0,
                "ignoring a claim that is not to a seat in our match"
            );
            return;
        }
        match &mut self.match_state {
            MatchState::NoMatchYet => {}
            MatchState::Rejoining(rejoining) => rejoining.on_claim(peer, claim),
            // Each claim costs us a copy of the replay, so a connection gets one.
            MatchState::Played(matches) if matches.latest.is_opponent(peer) => {}
            MatchState::Played(matches) => {
                let seat = claim.seat.into();
                let session = &mut matches.latest;
                let previous =
                    session.on_opponent_back(seat, peer, claim.has_match, peers.outbox());
                if let Some(previous) = previous {
                    peers.dismiss(previous, "its player is back on a new connection");
                }
            }
        }
    }

    fn begin_match(&mut self, session: Session<G>) {
        match &mut self.match_state {
            MatchState::Played(matches) => matches.begin_next(session),
            MatchState::NoMatchYet | MatchState::Rejoining(_) => {
                self.match_state = MatchState::Played(Box::new(Matches::first(session)))
            }
        }
    }
}
