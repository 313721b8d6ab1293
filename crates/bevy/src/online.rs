//! A room of online play, as a player or a spectator.

use std::{path::PathBuf, time::Duration};

use bevy_ecs::{resource::Resource, world::World};
use bevy_tasks::ConditionalSend;
use bevy_time::{Real, Time};
use twinwell_netplay::{Error, Profile, Room, Ticket, Transport};
use twinwell_replay::Replay;

use crate::{
    AnyTransport, Game, MatchStarted, PeerMessage, Problem, Turn, View, effects::Effects,
    input::InputSystem, mode::Mode, playing::Playing, replay_file::ReplayFile, room_cell::RoomCell,
    spectating::Spectating,
};

/// Insert this to enter a [`Room`], and remove it to leave. The plugin updates the room.
///
/// It follows Bevy's real time, since one player's pause must not stop the others.
#[derive(Resource)]
pub struct Online<G: Game> {
    room: RoomCell<G>,
    /// The room's clock. It starts at the first update.
    now: Option<Duration>,
    has_failed: bool,
    /// How many of the room's matches have been taken up. `showing` has the last.
    matches: u32,
    showing: Showing<G>,
    file: ReplayFile,
}

enum Showing<G: Game> {
    Nothing,
    Playing(Playing<G>),
    Spectating(Box<Spectating<G>>),
}

impl<G: Game> Online<G> {
    /// Enters as a player who is ready, and so starts or joins a match as soon as that is possible.
    /// To wait in a lobby first, call `room().set_ready(false)`.
    pub fn join(
        transport: impl Transport + ConditionalSend + 'static,
        profile: &Profile<G>,
    ) -> Result<Self, Error> {
        let mut room = Room::join_with(Box::new(transport) as AnyTransport, profile)?;
        room.set_ready(true);
        Ok(Self::new(room))
    }

    /// Asks for a seat back after a crash, as [`Room::rejoin`] does.
    pub fn rejoin(
        transport: impl Transport + ConditionalSend + 'static,
        profile: &Profile<G>,
        ticket: Ticket,
        saved: Option<Replay<G>>,
    ) -> Result<Self, Error> {
        let transport = Box::new(transport) as AnyTransport;
        Room::rejoin_with(transport, profile, ticket, saved).map(Self::new)
    }

    /// Enters as a spectator.
    pub fn spectate(transport: impl Transport + ConditionalSend + 'static) -> Self {
        Self::new(Room::spectate_with(Box::new(transport) as AnyTransport))
    }

    fn new(room: Room<G, AnyTransport>) -> Self {
        Self {
            room: RoomCell::new(room),
            now: None,
            has_failed: false,
            matches: 0,
            showing: Showing::Nothing,
            file: ReplayFile::default(),
        }
    }

    /// Writes each match to a new file in this folder as it goes. After a desync, the report for
    /// `diff` is written beside it. A browser has no files: take the replay from
    /// [`MatchEnded`](crate::MatchEnded).
    #[must_use]
    pub fn saving_in(mut self, folder: impl Into<PathBuf>) -> Self {
        self.file.set_folder(folder.into());
        self
    }

    /// The room: its members, readiness, the connection's statistics, resigning and sending messages.
    /// Leave [`Room::update`] and the methods that take effects, messages and notices to the plugin.
    pub fn room(&mut self) -> &mut Room<G, AnyTransport> {
        self.room.get()
    }

    fn update_room(&mut self, world: &mut World, now: Duration) {
        let room = self.room.get();
        let updated = room.update(now, |turn| {
            let turn = Turn {
                player: turn.player,
                seat: turn.seat,
                setup: turn.setup,
                state: turn.state,
            };
            InputSystem::ask(world, turn)
        });
        if let Err(error) = updated
            && !self.has_failed
        {
            self.has_failed = true;
            world.write_message(Problem::RoomFailed(error));
        }
        while let Some(notice) = room.take_notice() {
            world.write_message(Problem::Notice(notice));
        }
        while let Some(message) = room.take_message() {
            world.write_message(PeerMessage(message));
        }
        let effects = room.take_effects();
        // A spectator's are raised later, when their frames are shown.
        if room.session().is_some() {
            for effect in effects {
                Effects::<G>::report_online(world, effect);
            }
        }
    }

    fn take_up_new_match(&mut self, world: &mut World) {
        let room = self.room.get();
        if room.matches() == self.matches {
            return;
        }
        self.matches = room.matches();
        if let Showing::Spectating(spectating) = &self.showing
            && let Some(last_match) = spectating.ended_replay()
        {
            self.file.update(world, last_match, || None);
        }
        self.showing = match (room.session(), room.broadcast()) {
            (Some(session), _) => Showing::Playing(Playing::new(session)),
            (_, Some(broadcast)) => {
                Showing::Spectating(Box::new(Spectating::new(broadcast.replay())))
            }
            (None, None) => Showing::Nothing,
        };
        self.file.begin_next_match();
        world.write_message(MatchStarted);
    }
}

impl<G: Game> Mode<G> for Online<G> {
    fn is_new(&self) -> bool {
        self.now.is_none()
    }

    fn advance(&mut self, world: &mut World) -> Option<View<G>> {
        let elapsed = world.resource::<Time<Real>>().delta();
        let now = self.now.map_or(Duration::ZERO, |before| before + elapsed);
        self.now = Some(now);
        self.update_room(world, now);
        self.take_up_new_match(world);

        let room = self.room.get();
        match &mut self.showing {
            Showing::Nothing => None,
            Showing::Playing(playing) => {
                let session = room.session()?;
                self.file
                    .update(world, session.replay(), || session.desync_report());
                Some(playing.advance(world, session))
            }
            Showing::Spectating(spectating) => {
                let replay = room.broadcast()?.replay();
                let view = spectating.advance(world, replay, elapsed);
                // The ending is not given away before the picture reaches it.
                if replay.ending().is_none() || spectating.has_shown_all(replay) {
                    self.file.update(world, replay, || None);
                }
                Some(view)
            }
        }
    }
}

impl<G: Game> Drop for Online<G> {
    fn drop(&mut self) {
        let room = self.room.get();
        if let Some(session) = room.session() {
            self.file
                .abandon(session.replay(), session.confirmed_state());
        } else if let Some(broadcast) = room.broadcast() {
            self.file.abandon(broadcast.replay(), broadcast.state());
        }
    }
}

/// Compiles only if a browser's transport, which is not `Send`, can be given.
#[cfg(target_family = "wasm")]
#[expect(dead_code)]
fn takes_any_transport<G: Game>(transport: Box<dyn Transport>) -> Online<G> {
    Online::spectate(transport)
}
