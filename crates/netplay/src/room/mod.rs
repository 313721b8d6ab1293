//! A room: the peers who have met, and the matches that they play or watch.
//!
//! `peers` keeps track of who is there, and turns the transport's bytes into messages. `role` passes
//! those to a `player` or a `spectator`. A player has a `lobby`, which starts each of its `matches`
//! by an `agreement`, and it sends each spectator a `feed`. A spectator builds a `broadcast` from those.
//! A player joins a running match by `applying` to its host, who does the `admitting`.

mod admitting;
mod agreement;
mod applying;
mod broadcast;
mod connection;
mod feed;
mod lobby;
mod mailbox;
mod matches;
mod meeting;
mod messaging;
mod peer;
mod peers;
mod player;
mod profile;
mod rejoining;
mod role;
mod setup;
mod spectator;
#[cfg(test)]
mod tests;

use std::time::Duration;

use tracing::debug;
use twinwell_core::Simulation;
use twinwell_replay::Replay;

pub use self::{
    broadcast::Broadcast,
    mailbox::GameMessage,
    meeting::{Queue, Stage},
    profile::{Member, MemberId, Profile},
};
use self::{
    connection::Connection,
    mailbox::Mailbox,
    peers::Peers,
    player::Player,
    role::{Role, Surroundings},
    spectator::Spectator,
};
use crate::{
    Effect, Error, Session, Ticket, Transport, Turn,
    effects::EffectTracker,
    outbox::Outbox,
    random::random_bytes,
    timer::{Timer, Waits},
    wire::{Greeting, Token},
};

/// One peer's place in a room, as a player or a spectator.
///
/// Call [`update`](Self::update) at least once a frame, with a clock that never goes back. Matches
/// start when enough seats are filled and all are [ready](Self::set_ready), and can follow one another.
///
/// A `Room<G>` hides its transport's type, and so is not `Send`. One from [`join_with`](Self::join_with)
/// or its like is `Send` if its transport is, and if the game's types are `Send` and `Sync`.
pub struct Room<G: Simulation, T: Transport = Box<dyn Transport>> {
    role: Role<G>,
    state: State<T>,
    mailbox: Mailbox,
    /// `None` until the game asks for effects.
    effects: Option<EffectTracker<G::Event>>,
    waits: Waits,
    now: Duration,
}

/// Once we have left the room, our last match can still be read.
enum State<T: Transport> {
    Open(Box<Connection<T>>),
    Failed(Error),
    SteppedAway,
}

impl<G: Simulation> Room<G> {
    /// Enters as a player, not yet ready.
    pub fn join(transport: impl Transport + 'static, profile: &Profile<G>) -> Result<Self, Error> {
        Self::join_with(Box::new(transport), profile)
    }

    /// Enters as a player who has crashed, and asks for the seat of this [ticket](Session::ticket).
    ///
    /// If the opponents still have the match, it becomes our [`session`](Self::session), and goes on
    /// after a countdown. It may have ended meanwhile. Their copy must agree with `saved`, which is
    /// the replay as far as it was stored here. If nobody has the match, this is like [`join`](Self::join).
    /// So it is in a game whose players may leave, where nobody's seat is kept, and if the match is
    /// signed but the profile has another key than it had.
    pub fn rejoin(
        transport: impl Transport + 'static,
        profile: &Profile<G>,
        ticket: Ticket,
        saved: Option<Replay<G>>,
    ) -> Result<Self, Error> {
        Self::rejoin_with(Box::new(transport), profile, ticket, saved)
    }

    /// Enters as a spectator, who takes no seat and cannot slow or end a match.
    pub fn spectate(transport: impl Transport + 'static) -> Self {
        Self::spectate_with(Box::new(transport))
    }
}

impl<G: Simulation, T: Transport> Room<G, T> {
    /// Like [`join`](Room::join), but keeps the transport's type.
    pub fn join_with(transport: T, profile: &Profile<G>) -> Result<Self, Error> {
        let token = Token::from_le_bytes(random_bytes());
        let player = Player::new(token, profile)?;
        Ok(Self::enter(
            transport,
            token,
            Role::Player(Box::new(player)),
        ))
    }

    /// Like [`rejoin`](Room::rejoin), but keeps the transport's type.
    pub fn rejoin_with(
        transport: T,
        profile: &Profile<G>,
        ticket: Ticket,
        saved: Option<Replay<G>>,
    ) -> Result<Self, Error> {
        let token = Token::from_le_bytes(random_bytes());
        let player = Player::new(token, profile)?.with_ticket(ticket, saved);
        Ok(Self::enter(
            transport,
            token,
            Role::Player(Box::new(player)),
        ))
    }

    /// Like [`spectate`](Room::spectate), but keeps the transport's type.
    pub fn spectate_with(transport: T) -> Self {
        let token = Token::from_le_bytes(random_bytes());
        Self::enter(
            transport,
            token,
            Role::Spectator(Box::new(Spectator::new())),
        )
    }

    fn enter(transport: T, token: Token, role: Role<G>) -> Self {
        let is_player = matches!(role, Role::Player(_));
        debug!(
            game = G::NAME,
            version = G::VERSION,
            is_player,
            "entering a room"
        );
        let peers = Peers::new(Greeting::new::<G>(token, is_player));
        Self {
            role,
            state: State::Open(Box::new(Connection { peers, transport })),
            mailbox: Mailbox::default(),
            effects: None,
            waits: Waits::default(),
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
        if let Some(session) = self.role.session_mut() {
            session.begin_update(self.now, self.waits);
        }
        let connection = match &mut self.state {
            State::Open(connection) => connection,
            State::Failed(error) => return Err(error.clone()),
            State::SteppedAway => return Ok(()),
        };
        let mut surroundings = Surroundings {
            peers: &mut connection.peers,
            transport: &mut connection.transport,
            mailbox: &mut self.mailbox,
            waits: self.waits,
            now: self.now,
        };
        let updated = self.role.update(&mut surroundings, &mut input);
        connection.flush(self.now);
        if let (Some(effects), Some(session)) = (&mut self.effects, self.role.session()) {
            effects.follow(session);
        }
        if let Err(error) = &updated {
            debug!(
                error = error.for_log(),
                "leaving the room, which has failed"
            );
            self.state = State::Failed(error.clone());
        }
        updated
    }

    /// Sets how long to wait for a connection, an opponent or the relay to come back. It is 18
    /// seconds at first, and never under 2, so that a healthy match is not taken for a lost one.
    pub fn set_wait(&mut self, wait: Duration) {
        self.waits.give_up = wait.max(Timer::ShortestWait.duration());
    }

    /// Sets how long a player may be silent before the rest play on without them, in a game whose
    /// [`seating`](Simulation::seating) allows that. The match stands still for this long after a crash.
    /// It is 3 seconds at first, and never under a half.
    pub fn set_drop_wait(&mut self, wait: Duration) {
        self.waits.drop = wait.max(Timer::ShortestDrop.duration());
    }

    /// What has become of the match's events since the last call. Call it once before the match, since
    /// a room follows effects only from the first call on.
    ///
    /// An event is reported as new as soon as any frame raises it, even one that is played again in a
    /// rollback. It is the same effect for as long as its frame raises an equal event. So leave out of
    /// the comparison whatever a correction may change a little, such as a position.
    pub fn take_effects(&mut self) -> Vec<Effect<G::Event>>
    where
        G::Event: PartialEq,
    {
        self.effects
            .get_or_insert_with(EffectTracker::new)
            .take_reports()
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
    /// If a [`DropIn`](twinwell_core::Seating::DropIn) match is running without us, this joins it.
    ///
    /// A guest stops being ready if the room's creator then changes their setup or seed. See
    /// [`take_readiness_lapse`](Self::take_readiness_lapse).
    pub fn set_ready(&mut self, ready: bool) {
        if let Role::Player(player) = &mut self.role {
            player.set_ready(ready);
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

    /// Forfeits the running match. Keep updating until [`can_leave`](Self::can_leave). If the game's
    /// [`seating`](Simulation::seating) lets players leave, only our own replay ends, and the rest play on.
    ///
    /// For a spectator, it ends the broadcast's replay as interrupted.
    pub fn resign(&mut self) {
        match &mut self.role {
            Role::Player(_) => self.tell_session(Session::resign),
            Role::Spectator(spectator) => spectator.stop_watching(),
        }
    }

    /// Ends a paused match as interrupted, if [`Session::can_stop_waiting`].
    pub fn stop_waiting(&mut self) {
        self.tell_session(Session::stop_waiting);
    }

    /// Leaves the room but keeps the seat, for a web page that may be closing or only reloading.
    ///
    /// Returns whether this player forfeits unless they [`rejoin`](Self::rejoin) within 15 seconds.
    /// They do not if no match is running, or if it was paused or ending already. In a game
    /// whose players may leave, this simply leaves.
    pub fn step_away(&mut self) -> bool {
        let State::Open(connection) = &mut self.state else {
            return false;
        };
        let peers = &mut connection.peers;
        let mut may_forfeit = false;
        if let Some(session) = self
            .role
            .session_mut()
            .filter(|session| !session.has_ended())
        {
            may_forfeit = session.step_away(peers.outbox());
            if session.has_fixed_seats() {
                peers.forget_all();
            }
        } else if matches!(&self.role, Role::Player(player) if player.is_rejoining()) {
            peers.forget_all();
        }
        debug!(may_forfeit, "stepping away from the room");
        self.state = State::SteppedAway;
        may_forfeit
    }

    /// The players in the room, the creator first.
    pub fn members(&self) -> Vec<Member<G>> {
        let mut members = Vec::new();
        if let Role::Player(player) = &self.role {
            members.push(Member::local(&player.lobby.status(), player.lobby.setup()));
        }
        for peer in self.peers().into_iter().flat_map(Peers::iter) {
            if let (Some(status), Some(setup)) = (peer.status(), peer.setup()) {
                members.push(Member::remote(
                    status,
                    setup,
                    peer.route,
                    peer.ping.round_trip(),
                ));
            }
        }
        members.sort_by_key(|member| !member.is_creator);
        members
    }

    /// The transport, until the room has been left.
    pub fn transport(&self) -> Option<&T> {
        match &self.state {
            State::Open(connection) => Some(&connection.transport),
            State::Failed(_) | State::SteppedAway => None,
        }
    }

    /// How many spectators are connected to this player.
    pub fn spectators(&self) -> usize {
        let peers = self.peers().into_iter().flat_map(Peers::iter);
        peers.filter(|peer| peer.is_spectator()).count()
    }

    /// How far we are in meeting the others.
    pub fn stage(&self) -> Stage {
        self.peers().map_or(Stage::Waiting, Peers::stage)
    }

    /// For a quick match: the queue, while we are in it. A player who is ready goes back into it
    /// whenever a pairing fails or the opponent leaves.
    pub fn queue(&self) -> Option<Queue> {
        self.peers()?.meeting.queue()
    }

    /// For a quick match: the code of the room that the pair has moved to. Use it to rejoin.
    pub fn paired_code(&self) -> Option<&str> {
        self.peers()?.meeting.paired_code()
    }

    /// Whether we are still asking for our seat back, after [`rejoin`](Self::rejoin).
    pub fn is_rejoining(&self) -> bool {
        self.peers().is_some()
            && matches!(&self.role, Role::Player(player) if player.is_rejoining())
    }

    /// For a spectator: whether the match is running, but no player can be heard. It goes on by
    /// itself if one can be again within the [wait](Self::set_wait).
    pub fn is_cut_off(&self) -> bool {
        matches!(&self.role, Role::Spectator(spectator) if spectator.is_cut_off(self.now))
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
        self.role.session()
    }

    /// For a spectator: the current match, or the last one.
    pub fn broadcast(&self) -> Option<&Broadcast<G>> {
        match &self.role {
            Role::Player(_) => None,
            Role::Spectator(spectator) => spectator.broadcast(),
        }
    }

    /// How many seats have signed the ending of the session's or the broadcast's replay. A player who
    /// was cut off as the match ended may do so later, so save the replay again if this grows.
    pub fn final_signatures(&self) -> usize {
        match self.session() {
            Some(session) => session.final_signatures(),
            None => self.broadcast().map_or(0, Broadcast::final_signatures),
        }
    }

    /// Why a newcomer could not join, if one has failed to since the last call. The room carries on.
    pub fn take_notice(&mut self) -> Option<Error> {
        match &mut self.state {
            State::Open(connection) => connection.peers.meeting.take_notice(),
            State::Failed(_) | State::SteppedAway => None,
        }
    }

    /// Whether leaving now would keep no one from the end of a match.
    pub fn can_leave(&self) -> bool {
        match (&self.role, self.peers()) {
            (Role::Player(player), Some(peers)) => player.can_leave(peers, self.now),
            (Role::Spectator(_), _) | (_, None) => true,
        }
    }

    /// Acts on the session between updates, and sends at once what that leads to.
    fn tell_session(&mut self, act: fn(&mut Session<G>, &mut Outbox)) {
        if let (Some(session), State::Open(connection)) = (self.role.session_mut(), &mut self.state)
        {
            act(session, connection.peers.outbox());
            connection.flush(self.now);
        }
    }

    fn peers(&self) -> Option<&Peers> {
        match &self.state {
            State::Open(connection) => Some(&connection.peers),
            State::Failed(_) | State::SteppedAway => None,
        }
    }
}

impl<G: Simulation, T: Transport> Drop for Room<G, T> {
    /// Leaving in mid-match forfeits it. A panic is a crash instead, after which the player may rejoin.
    fn drop(&mut self) {
        match &mut self.state {
            State::Open(connection) if std::thread::panicking() => connection.peers.forget_all(),
            _ => self.resign(),
        }
    }
}
