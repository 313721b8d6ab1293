//! One round of a replay, and cutting it out as a replay of its own. A solo game is one round.

use std::ops::Range;

use twinwell_core::Simulation;
use twinwell_replay::{Ending, Error, Header, Playhead};
use twinwell_sim::{Board, Game, Mode, Outcome, Stats};

use crate::Replay;
use crate::bots::{bots, declare_bots};
use crate::rates::Rates;

pub struct Round {
    /// The first is 1.
    pub number: u32,
    /// Its countdown is included.
    pub frames: Range<u32>,
    /// Its countdown is left out.
    pub played_frames: u32,
    /// `None` if the replay stops first.
    pub outcome: Option<Outcome>,
    before: [Stats; 2],
    pub(crate) after: [Stats; 2],
}

impl Round {
    /// The round that begins in this state, with no frames yet.
    pub(crate) fn opening(game: &Game) -> Self {
        Self {
            number: game.round(),
            frames: game.frame()..game.frame(),
            played_frames: 0,
            outcome: None,
            before: totals(game),
            after: totals(game),
        }
    }

    pub fn rates(&self, seat: usize) -> Rates {
        Rates::between(self.before[seat], self.after[seat], self.played_frames)
    }

    /// Both seats' totals when it began.
    pub fn stats_before(&self) -> [Stats; 2] {
        self.before
    }

    /// This round as a replay of its own, which is unsigned.
    pub fn extract(&self, replay: &Replay) -> Result<Replay, Error> {
        let header = self.own_header(replay)?;
        let mut game = header.start();
        let mut extracted = Replay::new(header)?;
        declare_bots(&mut extracted, &bots(replay));
        for frame in self.frames.clone() {
            let inputs = [replay.input(0, frame), replay.input(1, frame)];
            game.step(&extracted.header().setup, &inputs, &mut |_| {});
            extracted.push(&inputs, &game);
        }

        if self.outcome.is_some() {
            // It becomes `Finished` unless the round was a draw, which does not end a duel.
            extracted.finish(Ending::FrameLimit, &game);
        } else if let Some(ending) = replay.ending() {
            extracted.finish(ending, &game);
        }
        Ok(extracted)
    }

    /// The header of a one-round game that starts just as this round did.
    fn own_header(&self, replay: &Replay) -> Result<Header<Game>, Error> {
        let mut playhead = Playhead::new(replay);
        playhead.seek(replay, self.frames.start);
        let opening = playhead.state();

        let mut header = replay.header().clone();
        header.seed = opening.round_seed();
        let setup = &mut header.setup;
        setup.first_to = 1;
        // A prepared board and queue are for the first round only, and keys stay down between rounds.
        if self.number > 1 && setup.mode == Mode::Duel {
            setup.board = Board::default();
            setup.set_queue(&[]).map_err(Error::BadSetup)?;
            setup.held = [opening.player(0).keys(), opening.player(1).keys()];
        }
        if let Some(recorded) = &mut setup.recorded {
            recorded.from_frame = recorded.from_frame.saturating_sub(self.frames.start);
        }
        Ok(header)
    }
}

/// Both seats' totals since the game began. A solo game's second seat has zeros.
pub(crate) fn totals(game: &Game) -> [Stats; 2] {
    let mut totals = [Stats::default(); 2];
    for (total, player) in totals.iter_mut().zip(game.players()) {
        *total = player.stats();
    }
    totals
}
