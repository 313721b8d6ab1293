//! What one pass over a replay learns: its rounds, its highlights and its pace.

use twinwell_core::Simulation;
use twinwell_replay::Playhead;
use twinwell_sim::{Event, Game, Happening, Spin, Stats};

use crate::Replay;
use crate::rates::Rates;
use crate::round::{Round, totals};

#[derive(Default)]
pub struct Analysis {
    /// A replay has at least one.
    pub rounds: Vec<Round>,
    pub marks: Vec<Mark>,
    /// For each seat, the frame count just after each of its locks.
    pub locks: [Vec<u32>; 2],
    /// Both seats' totals at each whole second of the replay, from 0.
    pub seconds: Vec<[Stats; 2]>,
}

/// A highlight, which the viewer shows on its timeline.
#[derive(Clone, Copy)]
pub struct Mark {
    /// The frame count just after it.
    pub frame: u32,
    pub seat: usize,
    pub kind: MarkKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MarkKind {
    /// Of this many lines.
    Attack(u8),
    Spin,
    Knockout,
}

impl Analysis {
    pub fn of(replay: &Replay) -> Self {
        let (analysis, _) = Self::with_playhead(replay);
        analysis
    }

    /// Also returns the playhead that made the pass: at the end, and ready to seek anywhere.
    pub fn with_playhead(replay: &Replay) -> (Self, Playhead<Game>) {
        let mut playhead = Playhead::new(replay);
        let mut analysis = Self::default();
        analysis.rounds.push(Round::opening(playhead.state()));
        analysis.seconds.push(totals(playhead.state()));
        while playhead.frame() < replay.frames() && !playhead.state().is_over() {
            analysis.step(replay, &mut playhead);
        }
        (analysis, playhead)
    }

    /// The round that is in play after this many frames.
    pub fn round_at(&self, frame: u32) -> &Round {
        let begun = self
            .rounds
            .partition_point(|round| round.frames.start <= frame);
        &self.rounds[begun.saturating_sub(1)]
    }

    /// One seat's rates over the whole replay.
    pub fn rates(&self, seat: usize) -> Rates {
        let Some(last_round) = self.rounds.last() else {
            return Rates::default();
        };
        let played_frames = self.rounds.iter().map(|round| round.played_frames).sum();
        Rates::between(Stats::default(), last_round.after[seat], played_frames)
    }

    /// Plays one frame, and notes what it brought.
    fn step(&mut self, replay: &Replay, playhead: &mut Playhead<Game>) {
        let frame = playhead.frame() + 1;
        let was_counting_down = playhead.state().countdown_frames() > 0;
        playhead.step(replay, &mut |event| self.note(frame, event));

        let game = playhead.state();
        if frame.is_multiple_of(Game::FRAMES_PER_SECOND) {
            self.seconds.push(totals(game));
        }

        let round = self
            .rounds
            .last_mut()
            .expect("the pass opens a round first");
        round.frames.end = frame;
        round.after = totals(game);
        if !was_counting_down {
            round.played_frames += 1;
        }
        if game.is_over() {
            round.outcome = game.last_round();
        } else if game.round() != round.number {
            round.outcome = game.last_round();
            self.rounds.push(Round::opening(game));
        }
    }

    fn note(&mut self, frame: u32, event: Event) {
        let seat = event.seat;
        let mut mark = |kind| self.marks.push(Mark { frame, seat, kind });
        match event.what {
            Happening::Locked(lock) => {
                self.locks[seat].push(frame);
                if lock.attack > 0 {
                    mark(MarkKind::Attack(lock.attack));
                }
                if lock.spin != Spin::None && lock.cleared_rows != 0 {
                    mark(MarkKind::Spin);
                }
            }
            Happening::KnockedOut => mark(MarkKind::Knockout),
            _ => {}
        }
    }
}
