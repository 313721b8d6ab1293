//! What one pass over a replay learns: its rounds, its highlights and its pace.

use serde::Serialize;
use twinwell_core::Simulation;
use twinwell_replay::{Ending, Error, Playhead};
use twinwell_sim::{Board, Game, Happening, Mode, Outcome, Spin, Stats};

use crate::Replay;

#[derive(Default)]
pub struct Analysis {
    pub rounds: Vec<Round>,
    pub marks: Vec<Mark>,
    /// For each seat, the frame count just after each of its locks.
    pub locks: [Vec<u32>; 2],
    /// Both seats' totals at each whole second of the replay, from 0.
    pub seconds: Vec<[Stats; 2]>,
}

pub struct Round {
    pub number: u32,
    /// Its countdown is included.
    pub frames: std::ops::Range<u32>,
    /// Since its first spawn.
    pub played_frames: u32,
    /// `None` if the replay stops first.
    pub outcome: Option<Outcome>,
    before: [Stats; 2],
    after: [Stats; 2],
}

#[derive(Clone, Copy)]
pub struct Mark {
    pub frame: u32,
    pub seat: usize,
    pub kind: MarkKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MarkKind {
    Attack(u8),
    Spin,
    Knockout,
}

/// Pieces a second, attack a minute, the versus score, and presses a piece.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Rates {
    pub pps: f64,
    pub apm: f64,
    pub vs: f64,
    pub kpp: f64,
}

impl Rates {
    pub fn between(before: Stats, after: Stats, frames: u32) -> Self {
        let gained =
            |total: fn(&Stats) -> u32| f64::from(total(&after).saturating_sub(total(&before)));
        let ratio = |amount: f64, per: f64| if per > 0.0 { amount / per } else { 0.0 };
        let seconds = f64::from(frames) / f64::from(Game::FRAMES_PER_SECOND);
        let (pieces, attack) = (gained(|it| it.pieces), gained(|it| it.attack));
        Self {
            pps: ratio(pieces, seconds),
            apm: 60.0 * ratio(attack, seconds),
            vs: 100.0 * ratio(attack + gained(|it| it.garbage_cleared), seconds),
            kpp: ratio(gained(|it| it.presses), pieces),
        }
    }
}

impl Round {
    pub fn rates(&self, seat: usize) -> Rates {
        Rates::between(self.before[seat], self.after[seat], self.played_frames)
    }

    /// Both seats' totals when it began.
    pub fn stats_before(&self) -> [Stats; 2] {
        self.before
    }

    fn opening(game: &Game) -> Self {
        let (frame, before) = (game.frame(), totals(game));
        Self {
            number: game.round(),
            frames: frame..frame,
            played_frames: 0,
            outcome: None,
            before,
            after: before,
        }
    }
}

impl Analysis {
    pub fn of(replay: &Replay) -> Self {
        Self::with_playhead(replay).0
    }

    /// Also returns the playhead that made the pass: at the end, and ready to seek anywhere.
    pub fn with_playhead(replay: &Replay) -> (Self, Playhead<Game>) {
        let (mut analysis, mut playhead) = (Self::default(), Playhead::new(replay));
        analysis.read(replay, &mut playhead);
        (analysis, playhead)
    }

    fn read(&mut self, replay: &Replay, playhead: &mut Playhead<Game>) {
        self.rounds.push(Round::opening(playhead.state()));
        self.seconds.push(totals(playhead.state()));
        while playhead.frame() < replay.frames() && !playhead.state().is_over() {
            let (frame, was_counting_down) = (
                playhead.frame() + 1,
                playhead.state().countdown_frames() > 0,
            );
            playhead.step(replay, &mut |event| {
                self.note(frame, event.seat, event.what)
            });
            let game = playhead.state();
            if frame.is_multiple_of(Game::FRAMES_PER_SECOND) {
                self.seconds.push(totals(game));
            }
            let Some(round) = self.rounds.last_mut() else {
                return;
            };
            (round.frames.end, round.after) = (frame, totals(game));
            round.played_frames += u32::from(!was_counting_down);
            if game.is_over() || game.round() != round.number {
                round.outcome = game.last_round();
                self.rounds
                    .extend((!game.is_over()).then(|| Round::opening(game)));
            }
        }
    }

    /// The round that is in play after this many frames.
    pub fn round_at(&self, frame: u32) -> &Round {
        let later = self
            .rounds
            .partition_point(|round| round.frames.start <= frame);
        &self.rounds[later.saturating_sub(1)]
    }

    /// One seat's rates over the whole replay.
    pub fn rates(&self, seat: usize) -> Rates {
        let after = self
            .rounds
            .last()
            .map(|round| round.after[seat])
            .unwrap_or_default();
        Rates::between(
            Stats::default(),
            after,
            self.rounds.iter().map(|it| it.played_frames).sum(),
        )
    }

    fn note(&mut self, frame: u32, seat: usize, what: Happening) {
        let mut mark = |kind| self.marks.push(Mark { frame, seat, kind });
        match what {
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

fn totals(game: &Game) -> [Stats; 2] {
    [0, 1].map(|seat| {
        game.players()
            .get(seat)
            .map(|player| player.stats())
            .unwrap_or_default()
    })
}

impl Round {
    /// This round as a replay of its own.
    pub fn extract(&self, replay: &Replay) -> Result<Replay, Error> {
        let mut playhead = Playhead::new(replay);
        playhead.seek(replay, self.frames.start);
        let (opening, mut header) = (playhead.state(), replay.header().clone());
        (header.seed, header.setup.first_to) = (opening.round_seed(), 1);
        if self.number > 1 && header.setup.mode == Mode::Duel {
            header.setup.board = Board::default();
            header.setup.set_queue(&[]).map_err(Error::BadSetup)?;
            header.setup.held = [0, 1].map(|seat| opening.player(seat).keys());
        }
        if let Some(recorded) = &mut header.setup.recorded {
            recorded.from_frame = recorded.from_frame.saturating_sub(self.frames.start);
        }
        let (mut game, mut cut) = (header.start(), Replay::new(header)?);
        for frame in self.frames.clone() {
            let inputs = [0, 1].map(|seat| replay.input(seat, frame));
            game.step(&cut.header().setup, &inputs, &mut |_| {});
            cut.push(&inputs, &game);
        }
        let ending = if self.outcome.is_some() {
            Some(Ending::FrameLimit)
        } else {
            replay.ending()
        };
        ending
            .into_iter()
            .for_each(|ending| cut.finish(ending, &game));
        Ok(cut)
    }
}
