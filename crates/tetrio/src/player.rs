//! One player's state in a round, and what can be read from it. `control.rs` and `locking.rs`
//! change it.

use std::iter;

use serde::{Deserialize, Serialize};
use twinwell_sim::{Piece, Placement};

use crate::{
    Batch, Grid, Handling, Happening, Key, Reason, Rules, Seat, Streaks, dealer::Dealer,
    falling::Falling, garbage::Garbage, keys::Keys, rules::BUFFER_ROWS,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Player {
    pub(crate) frame: u32,
    /// How much of that frame has been played.
    pub(crate) subframe: f64,
    pub(crate) grid: Grid,
    pub(crate) falling: Falling,
    pub(crate) dealer: Dealer,
    pub(crate) hold: Option<Piece>,
    pub(crate) has_held: bool,
    pub(crate) keys: Keys,
    /// For how many more steps hard drop is ignored.
    pub(crate) safe_steps: u8,
    pub(crate) gravity: f64,
    pub(crate) multiplier: f64,
    pub(crate) level: u32,
    pub(crate) lines_in_level: u32,
    pub(crate) streaks: Streaks,
    pub(crate) garbage: Garbage,
    /// Whether garbage has risen since the last spawn.
    pub(crate) has_garbage_risen: bool,
    pub(crate) stats: Stats,
    pub(crate) ended: Option<Reason>,
    /// Whether the piece that a hold brought in had no room.
    pub(crate) is_lost_by_hold: bool,
}

/// A player's figures in one round.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stats {
    pub pieces: u32,
    pub lines: u32,
    pub score: u64,
    pub presses: u32,
    pub holds: u32,
    pub top_combo: u32,
    pub top_back_to_back: u32,
    pub all_clears: u32,
    /// Rows of attack, before any cancelling.
    pub attack: u32,
    /// Those that were left after cancelling.
    pub sent: u32,
    /// Rows that were still in the queue when the server confirmed them.
    pub received: u32,
    pub garbage_cleared: u32,
}

/// What a player's methods need besides their state.
pub(crate) struct Context<'a> {
    pub(crate) rules: &'a Rules,
    pub(crate) handling: &'a Handling,
    pub(crate) report: &'a mut dyn FnMut(Happening),
}

impl Player {
    pub(crate) fn new(seat: &Seat) -> Self {
        let rules = &seat.rules;
        let mut dealer = Dealer::new(seat.seed, rules.easy_first_piece);
        let (level, gravity) = match rules.levels {
            Some(levels) => (levels.first, levels.gravity(levels.first)),
            None => (1, rules.gravity.start),
        };
        Self {
            frame: 0,
            subframe: 0.0,
            grid: Grid::new(rules.height + BUFFER_ROWS),
            falling: Falling::spawn(dealer.deal()),
            dealer,
            hold: None,
            has_held: false,
            keys: Keys::default(),
            safe_steps: 0,
            gravity,
            multiplier: rules.garbage.multiplier.start,
            level,
            lines_in_level: 0,
            streaks: Streaks::default(),
            garbage: Garbage::new(seat.seed),
            has_garbage_risen: false,
            stats: Stats::default(),
            ended: None,
            is_lost_by_hold: false,
        }
    }

    /// The frames that this player has played in the round. It stops when their part ends.
    pub fn frame(&self) -> u32 {
        self.frame
    }

    /// The same time exactly, which for a sprint is its result.
    pub fn seconds(&self) -> f64 {
        (f64::from(self.frame) + self.subframe) / 60.0
    }

    pub fn grid(&self) -> &Grid {
        &self.grid
    }

    /// The falling piece. There is none once the rules have ended the game.
    pub fn piece(&self) -> Option<Placement> {
        match self.ended {
            Some(Reason::Finished | Reason::ToppedOut | Reason::Smashed) => None,
            _ => Some(self.falling.at.placement(&self.grid)),
        }
    }

    /// Where a hard drop would put it.
    pub fn ghost(&self) -> Option<Placement> {
        let mut ghost = self.piece()?;
        while self.grid.fits(ghost.moved(0, -1)) {
            ghost = ghost.moved(0, -1);
        }
        Some(ghost)
    }

    /// The lock timer. The piece locks when it passes [`Rules::lock_frames`].
    pub fn rest_frames(&self) -> f64 {
        self.falling.rest_frames
    }

    pub fn hold(&self) -> Option<Piece> {
        self.hold
    }

    pub fn can_hold(&self) -> bool {
        !self.has_held
    }

    /// The pieces to come, without end. The player saw the first [`Rules::previews`].
    pub fn upcoming(&self) -> impl Iterator<Item = Piece> + use<> {
        let mut dealer = self.dealer.clone();
        iter::repeat_with(move || dealer.deal())
    }

    /// The garbage queue, oldest first.
    pub fn garbage(&self) -> &[Batch] {
        &self.garbage.queue
    }

    /// With continuous entry, the rows that have left the queue and are about to rise.
    pub fn entering_rows(&self) -> usize {
        self.garbage.entering.len()
    }

    pub fn streaks(&self) -> Streaks {
        self.streaks
    }

    /// In rows a frame.
    pub fn gravity(&self) -> f64 {
        self.gravity
    }

    /// What attacks are multiplied by.
    pub fn multiplier(&self) -> f64 {
        self.multiplier
    }

    /// 1 in a game without levels.
    pub fn level(&self) -> u32 {
        self.level
    }

    pub fn is_down(&self, key: Key) -> bool {
        self.keys.is_down(key)
    }

    pub fn stats(&self) -> Stats {
        self.stats
    }

    /// Why their part of the round is over, if it is.
    pub fn ended(&self) -> Option<Reason> {
        self.ended
    }

    /// Only the first reason counts.
    pub(crate) fn end(&mut self, reason: Reason, context: &mut Context) {
        if self.ended.is_none() {
            self.ended = Some(reason);
            (context.report)(Happening::Ended(reason));
        }
    }

    pub(crate) fn invariant(&self) -> Result<(), &'static str> {
        if self.piece().is_some_and(|piece| !self.grid.fits(piece)) {
            return Err("the falling piece overlaps nothing");
        }
        if self.grid.has_full_row() || self.grid.height() > self.grid.rows() {
            return Err("the stack is within the grid, and has no full row");
        }
        if self.garbage.queue.iter().any(|batch| batch.rows == 0) {
            return Err("every batch of garbage has rows");
        }
        if self.stats.sent > self.stats.attack || self.stats.garbage_cleared > self.stats.lines {
            return Err("a statistic is no more than the one that it is part of");
        }
        let numbers = [self.gravity, self.multiplier, self.falling.rest_frames];
        if !numbers.iter().all(|number| number.is_finite()) {
            return Err("gravity, the multiplier and the lock timer are finite");
        }
        Ok(())
    }
}
