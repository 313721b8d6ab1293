use std::{ops::Range, time::Duration};

use twinwell_analysis::Analysis;
use twinwell_core::Simulation;
use twinwell_replay::{Ending, Error, Origin, Playhead};
use twinwell_sim::{Event, Game, Input, Setup};
use twinwell_storage::{Destination, Saver};

use crate::{Header, Holes, Replay, Seat, seat::preview};

/// A longer gap between updates is a suspended machine, and is skipped rather than played.
const LONGEST_CATCH_UP: Duration = Duration::from_secs(1);

/// A match whose seats are all on this machine.
pub struct LocalMatch {
    replay: Replay,
    game: Game,
    pub seats: Vec<Seat>,
    holes: Holes,
    pub saver: Saver,
    /// A moment on the caller's clock, and the frame that began then.
    anchor: Option<(Duration, u32)>,
    /// The round that a recorded opponent's inputs belong to.
    recorded_round: Option<u32>,
}

impl LocalMatch {
    pub fn new(
        header: Header,
        seats: Vec<Seat>,
        holes: Holes,
        destination: Destination,
    ) -> Result<Self, Error> {
        Ok(Self::continuing(
            Replay::new(header)?,
            seats,
            holes,
            destination,
        ))
    }

    /// Plays on from the end of an unfinished replay.
    pub fn continuing(
        replay: Replay,
        seats: Vec<Seat>,
        holes: Holes,
        destination: Destination,
    ) -> Self {
        let mut playhead = Playhead::new(&replay);
        playhead.seek(&replay, replay.frames());
        let game = *playhead.state();
        let is_recorded = seats.iter().any(|seat| matches!(seat, Seat::Recording(_)));
        let (saver, recorded_round) = (
            Saver::start(destination, &replay).inheriting(&game),
            is_recorded.then(|| game.round()),
        );
        Self {
            replay,
            game,
            seats,
            holes,
            saver,
            anchor: None,
            recorded_round,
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

    /// Which outside bot forfeited the match, and why, if one did.
    pub fn forfeit(&self) -> Option<String> {
        let Some(Ending::Forfeit(seat)) = self.replay.ending() else {
            return None;
        };
        let seat = usize::from(seat);
        Some(format!(
            "{} {}",
            self.replay.header().names[seat],
            self.seats[seat].fault()?
        ))
    }

    /// The state to draw.
    pub fn preview(&self) -> Game {
        let Some(span) = self.next_frame().filter(|_| !self.has_ended()) else {
            return self.game;
        };
        let pending = self
            .seats
            .iter()
            .enumerate()
            .map(|(index, seat)| seat.pending(&self.game, index, &span));
        preview(self.setup(), &self.game, &pending.collect::<Vec<_>>())
    }

    /// The time that the coming frame covers; `None` while the clock is stopped.
    pub fn next_frame(&self) -> Option<Range<Duration>> {
        let (time, frame) = self.anchor?;
        let after =
            |frames: u32| time + Duration::from_secs(frames.into()) / Game::FRAMES_PER_SECOND;
        let played = self.replay.frames() - frame;
        Some(after(played)..after(played + 1))
    }

    /// Plays the frames that have passed by `now`, starting the clock if it is stopped.
    pub fn update(&mut self, now: Duration, events: &mut dyn FnMut(Event)) {
        if self
            .next_frame()
            .is_none_or(|span| span.end + LONGEST_CATCH_UP < now)
        {
            self.anchor = Some((now, self.replay.frames()));
        }
        while let Some(span) = self
            .next_frame()
            .filter(|span| span.end <= now && !self.has_ended())
        {
            self.step(&span, events);
        }
    }

    /// Stops the clock until the next update.
    pub fn pause(&mut self) {
        self.anchor = None;
        self.seats.iter_mut().for_each(Seat::rest);
    }

    /// Plays at full speed until the game ends, or has lasted this many frames.
    pub fn play_until(&mut self, frames: u32) {
        while !self.has_ended() && self.replay.frames() < frames {
            self.step(&(Duration::ZERO..Duration::ZERO), &mut |_| {});
        }
    }

    /// Takes back the last piece of a solo game, even one that ended it. Returns whether there was one.
    pub fn undo(&mut self) -> bool {
        let (analysis, mut playhead) = Analysis::with_playhead(&self.replay);
        let Some((&last, earlier)) = analysis.locks[0].split_last() else {
            return false;
        };
        let first_spawn = self.setup().countdown_frames.into();
        playhead.seek(
            &self.replay,
            earlier
                .iter()
                .copied()
                .rfind(|&it| it < last)
                .unwrap_or(first_spawn),
        );
        self.game = *playhead.state();
        self.replay = self.replay.branch(playhead.frame(), Origin::Takeover);
        self.saver.restart(&self.replay);
        self.pause();
        true
    }

    pub fn stop(&mut self, ending: Ending) {
        self.replay.finish(ending, &self.game);
        self.saver.update(&self.replay, &self.game);
    }

    fn step(&mut self, span: &Range<Duration>, events: &mut dyn FnMut(Event)) {
        let (setup, mut inputs) = (&self.replay.header().setup, [Input::default(); 2]);
        for (index, seat) in self.seats.iter_mut().enumerate() {
            inputs[index] = seat.input(setup, &self.game, index, span, &mut self.holes);
        }
        self.game.step(setup, &inputs, events);
        self.replay.push(&inputs, &self.game);
        let is_spent = |seat: &Seat| matches!(seat, Seat::Recording(inputs) if inputs.is_empty());
        if self.game.is_over()
            || self
                .recorded_round
                .is_some_and(|round| round != self.game.round())
            || self.seats.iter().any(is_spent)
        {
            self.replay.finish(Ending::FrameLimit, &self.game);
        } else if let Some(seat) = self.seats.iter().position(|seat| seat.fault().is_some()) {
            self.replay.finish(Ending::Forfeit(seat as u8), &self.game);
        }
        if self.has_ended() {
            self.seats.iter_mut().for_each(Seat::rest);
        }
        self.saver.update(&self.replay, &self.game);
    }
}
