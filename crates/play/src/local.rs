//! The match loop for a game whose seats are all on this machine.

use std::{mem, ops::Range, time::Duration};

use twinwell_analysis::{Analysis, declare_bots};
use twinwell_core::Simulation;
use twinwell_replay::{Ending, Error, Origin, Playhead, signing::Signatures};
use twinwell_sim::{Event, Game, Input, Setup};
use twinwell_storage::{Destination, Saver};

use crate::clock::FrameClock;
use crate::holes::Holes;
use crate::preview::preview;
use crate::seat::Seat;
use crate::starting_hold;
use crate::{Header, Replay};

/// A solo game or a duel on this machine. It has ended once its replay has an ending.
pub struct LocalMatch {
    replay: Replay,
    /// The state after the replay's last frame.
    game: Game,
    pub seats: Vec<Seat>,
    holes: Holes,
    pub saver: Saver,
    clock: FrameClock,
    first_pause: Option<Pause>,
    /// Whether the first piece of a solo game's queue goes into hold, as `starting_hold.rs` describes.
    pub starts_with_hold: bool,
}

/// A way in which a game's clock stood still while its player could look at the well.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pause {
    /// By the menu, or because the window lost the focus.
    Paused,
    /// It was left, and played on from its file.
    Resumed,
    /// The program did not run for over a second.
    Stalled,
}

impl LocalMatch {
    pub fn new(
        header: Header,
        seats: Vec<Seat>,
        holes: Holes,
        destination: Destination,
    ) -> Result<Self, Error> {
        let replay = Replay::new(header)?;
        Ok(Self::continuing(replay, seats, holes, destination))
    }

    /// Plays on from the end of an unfinished replay.
    pub fn continuing(
        mut replay: Replay,
        seats: Vec<Seat>,
        holes: Holes,
        destination: Destination,
    ) -> Self {
        let is_bot: Vec<bool> = seats.iter().map(|it| matches!(it, Seat::Cpu(_))).collect();
        declare_bots(&mut replay, &is_bot);
        let first_pause = (replay.frames() > 0).then_some(Pause::Resumed);

        let mut playhead = Playhead::new(&replay);
        playhead.seek(&replay, replay.frames());
        let game = *playhead.state();
        let saver = Saver::start(destination, &replay).inheriting(&game);
        Self {
            replay,
            game,
            seats,
            holes,
            saver,
            clock: FrameClock::Stopped,
            first_pause,
            starts_with_hold: false,
        }
    }

    pub fn replay(&self) -> &Replay {
        &self.replay
    }

    pub fn setup(&self) -> &Setup {
        &self.replay.header().setup
    }

    pub fn game(&self) -> &Game {
        &self.game
    }

    pub fn has_ended(&self) -> bool {
        self.replay.ending().is_some()
    }

    pub fn has_bot(&self) -> bool {
        self.seats.iter().any(|seat| matches!(seat, Seat::Cpu(_)))
    }

    /// `None` if the game has run in real time from its first frame.
    pub fn first_pause(&self) -> Option<Pause> {
        self.first_pause
    }

    /// Which outside bot forfeited the match, and why, if one did.
    pub fn forfeit(&self) -> Option<String> {
        let Some(Ending::Forfeit(seat)) = self.replay.ending() else {
            return None;
        };
        let seat = usize::from(seat);
        let name = &self.replay.header().names[seat];
        let fault = self.seats[seat].fault()?;
        Some(format!("{name} {fault}"))
    }

    /// The state to draw.
    pub fn preview(&self) -> Game {
        if self.has_ended() {
            return self.game;
        }
        let Some(span) = self.next_frame() else {
            return self.game;
        };
        let mut pending = [Input::default(); 2];
        for (index, seat) in self.seats.iter().enumerate() {
            pending[index] = seat.pending(&self.game, index, &span);
        }
        preview(self.setup(), &self.game, &pending)
    }

    /// The time that the coming frame covers; `None` while the clock is stopped.
    pub fn next_frame(&self) -> Option<Range<Duration>> {
        self.clock.span(self.replay.frames())
    }

    /// Plays the frames that have passed by `now`, starting the clock if it is stopped.
    pub fn update(&mut self, now: Duration, events: &mut dyn FnMut(Event)) {
        let has_skipped = self.clock.keep_running(now, self.replay.frames());
        // A slow machine may stall as it draws its first picture, which is in the countdown.
        if has_skipped && self.game.countdown_frames() == 0 {
            self.first_pause.get_or_insert(Pause::Stalled);
        }
        while !self.has_ended()
            && let Some(span) = self.next_frame()
            && span.end <= now
        {
            self.step(&span, events);
        }
    }

    /// Stops the clock until the next update.
    pub fn pause(&mut self) {
        self.first_pause.get_or_insert(Pause::Paused);
        self.clock = FrameClock::Stopped;
        self.rest_seats();
    }

    /// Plays at full speed until the game ends, or has lasted this many frames.
    pub fn play_until(&mut self, frames: u32) {
        let no_time = Duration::ZERO..Duration::ZERO;
        while !self.has_ended() && self.replay.frames() < frames {
            self.step(&no_time, &mut |_| {});
        }
    }

    /// Takes back the last piece of a solo game, even one that ended it. Returns whether there was
    /// one.
    pub fn undo(&mut self) -> bool {
        let (analysis, mut playhead) = Analysis::with_playhead(&self.replay);
        let locks = &analysis.locks[0];
        let Some(&last_lock) = locks.last() else {
            return false;
        };
        let first_frame = u32::from(self.setup().countdown_frames);
        // Pieces that locked in one frame can only be taken back together.
        let spawn_frame = match locks.iter().rfind(|&&lock| lock < last_lock) {
            Some(&previous_lock) => previous_lock,
            // The hold is not the player's move, so it stays, unless the lock shares its frame.
            None if self.starts_with_hold => (first_frame + 1).min(last_lock - 1),
            None => first_frame,
        };
        playhead.seek(&self.replay, spawn_frame);

        self.game = *playhead.state();
        self.replay = self.replay.branch(playhead.frame(), Origin::Takeover);
        self.saver.restart(&self.replay);
        self.pause();
        true
    }

    /// Gives a game that is still in its countdown another seed and name. The clock runs on, and
    /// keys that are down stay down.
    pub fn deal_again(&mut self, header: Header, destination: Destination) -> Result<(), Error> {
        let is_counting_down = self.replay.frames() < self.setup().countdown_frames.into();
        if !is_counting_down || header.setup != *self.setup() {
            return Err(Error::BadSetup("only a countdown's seed can be changed"));
        }
        let replay = copy_frames(&self.replay, self.replay.frames(), header)?;
        // With no piece placed, this removes its file.
        self.stop(Ending::Interrupted);

        let seats = mem::take(&mut self.seats);
        let holes = mem::replace(&mut self.holes, Holes::Secret);
        *self = Self {
            clock: self.clock,
            first_pause: self.first_pause,
            ..Self::continuing(replay, seats, holes, destination)
        };
        Ok(())
    }

    /// Takes the signatures from another copy of this game, which has ended, and saves it again.
    /// Returns whether they hold for it. If not, it stays as it was.
    pub fn take_signatures(&mut self, signed: &Replay) -> bool {
        let mut replay = self.replay.clone();
        replay.copy_sections_from(signed);
        if !matches!(Signatures::read(&replay), Ok(Some(_))) {
            return false;
        }
        self.replay = replay;
        self.saver.save_again(&self.replay);
        true
    }

    /// Ends the match where it stands, and saves it.
    pub fn stop(&mut self, ending: Ending) {
        self.replay.finish(ending, &self.game);
        self.saver.update(&self.replay, &self.game);
    }

    /// Plays the one frame that covers `span`.
    fn step(&mut self, span: &Range<Duration>, events: &mut dyn FnMut(Event)) {
        let mut inputs = self.inputs(span);
        if self.starts_with_hold
            && let Some(input) = starting_hold::after_refused_hold(&self.game, &inputs[0])
        {
            self.swap_starting_hold(span.start);
            inputs[0] = input;
        }
        self.game.step(&self.replay.header().setup, &inputs, events);
        self.replay.push(&inputs, &self.game);

        if let Some(ending) = self.due_ending() {
            self.replay.finish(ending, &self.game);
        }
        // A replay that is full ends by itself.
        if self.has_ended() {
            self.rest_seats();
        }
        self.saver.update(&self.replay, &self.game);
    }

    fn inputs(&mut self, span: &Range<Duration>) -> [Input; 2] {
        let setup = &self.replay.header().setup;
        let mut inputs = [Input::default(); 2];
        if self.starts_with_hold && self.game.frame() == u32::from(setup.countdown_frames) {
            // The seat's own presses wait for the next frame.
            inputs[0] = starting_hold::first_input();
            return inputs;
        }
        for (index, seat) in self.seats.iter_mut().enumerate() {
            inputs[index] = seat.input(setup, &self.game, index, span, &mut self.holes);
        }
        inputs
    }

    /// Goes back to the first frame, which begins at `now`, with the other piece going into hold.
    fn swap_starting_hold(&mut self, now: Duration) {
        (self.replay, self.game) = starting_hold::swapped_start(self.replay.header());
        self.saver.restart(&self.replay);
        self.clock = FrameClock::Running {
            start: now,
            first_frame: self.replay.frames(),
        };
    }

    /// Why the match cannot go on, if it cannot.
    fn due_ending(&self) -> Option<Ending> {
        if self.game.is_over() {
            return Some(Ending::Finished);
        }
        if self.seats.iter().any(|seat| seat.is_spent(&self.game)) {
            return Some(Ending::FrameLimit);
        }
        let faulty_seat = self.seats.iter().position(|seat| seat.fault().is_some())?;
        Some(Ending::Forfeit(faulty_seat as u8))
    }

    fn rest_seats(&mut self) {
        for seat in &mut self.seats {
            seat.rest();
        }
    }
}

/// The first `frames` of `source`, played again under another header.
pub(crate) fn copy_frames(source: &Replay, frames: u32, header: Header) -> Result<Replay, Error> {
    let mut game = header.start();
    let mut copy = Replay::new(header)?;
    for frame in 0..frames {
        let inputs = [source.input(0, frame), source.input(1, frame)];
        game.step(&copy.header().setup, &inputs, &mut |_| {});
        copy.push(&inputs, &game);
    }
    Ok(copy)
}
