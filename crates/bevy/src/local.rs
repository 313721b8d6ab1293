//! A match between players on this machine.

use std::path::PathBuf;

use bevy_ecs::{resource::Resource, world::World};
use twinwell_replay::{Ending, Error, Header, Replay};

use crate::{
    Game, MatchStarted, Problem, SeatChanged, Turn, View,
    clock::{Clock, virtual_seconds},
    effects::Effects,
    input::InputSystem,
    mode::Mode,
    replay_file::ReplayFile,
};

/// Insert this to play and record a match in which every player is on this machine.
///
/// It follows Bevy's virtual time, so pausing or slowing that does the same to the match.
#[derive(Resource)]
pub struct LocalMatch<G: Game> {
    replay: Replay<G>,
    view: View<G>,
    clock: Clock,
    file: ReplayFile,
    is_new: bool,
}

impl<G: Game> LocalMatch<G> {
    /// Fails if the game refuses the header's setup, or its empty seats.
    pub fn new(header: Header<G>) -> Result<Self, Error> {
        let replay = Replay::new(header)?;
        Ok(Self {
            view: View::new(&replay),
            replay,
            clock: Clock::CAUGHT_UP,
            file: ReplayFile::default(),
            is_new: true,
        })
    }

    /// Writes the replay to a new file in this folder as the match goes, so that a crash loses at
    /// most a second. A browser has no files: take the replay from [`MatchEnded`](crate::MatchEnded).
    #[must_use]
    pub fn saving_in(mut self, folder: impl Into<PathBuf>) -> Self {
        self.file.set_folder(folder.into());
        self
    }

    /// Puts a player in an empty seat from the next frame, if the game's `seating` allows it.
    pub fn join(&mut self, seat: usize, name: impl Into<String>) -> Result<(), Error> {
        self.replay.join(seat, name)
    }

    /// Empties a seat from the next frame, if the game's `seating` allows it.
    pub fn leave(&mut self, seat: usize) -> Result<(), Error> {
        self.replay.leave(seat)
    }

    /// Ends the match here, as interrupted.
    pub fn stop(&mut self) {
        self.replay.finish(Ending::Interrupted, self.view.state());
    }

    /// The match so far.
    pub fn replay(&self) -> &Replay<G> {
        &self.replay
    }

    fn play_frame(&mut self, world: &mut World) -> Result<(), Error> {
        let frame = self.replay.frames();
        let setup = self.view.setup();
        let changes = self.replay.seat_changes_at(frame).to_vec();
        let mut state = self.view.state().clone();
        let mut events = Vec::new();
        for change in &changes {
            change.apply(&mut state, setup, &mut |event| events.push(event));
        }

        let mut inputs = Vec::new();
        for (seat, occupant) in self.replay.occupants(frame + 1).iter().enumerate() {
            let turn = Turn {
                player: seat,
                seat,
                setup,
                state: &state,
            };
            inputs.push(match occupant {
                Some(_) => InputSystem::ask(world, turn),
                None => G::Input::default(),
            });
        }
        // A player's leaving may have ended the game.
        if !state.is_over() {
            state.step(setup, &inputs, &mut |event| events.push(event));
        }

        self.replay.try_push(&inputs, &state)?;
        self.view.push(state);
        SeatChanged::report(world, &changes);
        for event in events {
            Effects::<G>::report_certain(world, self.view.frame, event);
        }
        Ok(())
    }

    fn is_running(&mut self) -> bool {
        if self.view.state().is_over() {
            self.replay.finish(Ending::Finished, self.view.state());
        }
        self.replay.ending().is_none()
    }
}

impl<G: Game> Mode<G> for LocalMatch<G> {
    fn is_new(&self) -> bool {
        self.is_new
    }

    fn advance(&mut self, world: &mut World) -> Option<View<G>> {
        // The first update's time passed before there was a match.
        if std::mem::take(&mut self.is_new) {
            world.write_message(MatchStarted);
        } else {
            self.clock.advance::<G>(virtual_seconds(world));
        }
        while self.is_running() && self.clock.take_frame() {
            if let Err(error) = self.play_frame(world) {
                world.write_message(Problem::CannotRecord(error));
                self.stop();
            }
        }
        if self.replay.ending().is_some() {
            self.clock = Clock::CAUGHT_UP;
        }
        self.file.update(world, &self.replay, || None);

        self.view.fraction = self.clock.fraction();
        self.view.read_names(&self.replay);
        let seats = 0..G::players(self.view.setup());
        self.view.local_seats = seats
            .filter(|&seat| self.view.name(seat).is_some())
            .collect();
        Some(self.view.clone())
    }
}

impl<G: Game> Drop for LocalMatch<G> {
    fn drop(&mut self) {
        self.file.abandon(&self.replay, self.view.state());
    }
}
