//! The keys that carry out one choice.

use std::collections::VecDeque;

use twinwell_sim::{Action, Placement, Spin, TICKS_PER_FRAME};

use crate::{
    keys::Keys,
    landing::{Choice, Landing},
    moves::{Move, Mover},
};

/// The slowest that keys follow each other, so that a tuck finishes well within the lock delay.
const KEY_INTERVAL_TICKS: u32 = 50;
/// Once gravity has taken the piece down this far, the keys go at once, before the stack is in the way.
const HURRY_AFTER_FALLEN_ROWS: i8 = 2;

pub(crate) struct Plan {
    holds: bool,
    target: Landing,
    moves: VecDeque<Move>,
    /// Whether the stack is so near that falling a row could already bar the way.
    is_cramped: bool,
    has_sunk: bool,
    key_tick: u32,
    key_interval_ticks: u32,
}

impl Plan {
    /// Spreads the keys between `now` and `drop_tick`. `None` if no keys lead there.
    pub(crate) fn new(
        Choice {
            holds,
            landing: target,
        }: Choice,
        piece: Placement,
        mover: &Mover,
        now: u32,
        drop_tick: u32,
    ) -> Option<Self> {
        let start = if holds {
            Placement::spawn(target.at.piece)
        } else {
            piece
        };
        let moves: VecDeque<_> = mover.reach(start).path_to(target)?.into();
        let keys = moves.len() as u32 + u32::from(holds);
        let key_interval_ticks =
            (drop_tick.saturating_sub(now) / (keys + 2)).min(KEY_INTERVAL_TICKS);
        let key_tick = now + key_interval_ticks;
        let is_cramped = mover.board.height() as i8 + HURRY_AFTER_FALLEN_ROWS > start.y;
        Some(Self {
            holds,
            target,
            moves,
            is_cramped,
            has_sunk: false,
            key_tick,
            key_interval_ticks,
        })
    }

    /// Gravity may have moved the piece since the path was found; then another is looked for.
    pub(crate) fn still_works(&mut self, piece: Placement, mover: &Mover) -> bool {
        let start = if self.holds {
            Placement::spawn(self.target.at.piece)
        } else {
            piece
        };
        // With no moves left, the turn that made the spin is behind it.
        let spin = if self.moves.is_empty() {
            self.target.spin
        } else {
            Spin::None
        };
        let end = self
            .moves
            .iter()
            .try_fold((start, spin), |(at, _), &step| mover.apply(at, step));
        end.and_then(|end| mover.landing(end)) == Some(self.target)
            || mover
                .reach(start)
                .path_to(self.target)
                .map(|path| self.moves = path.into())
                .is_some()
    }

    /// Presses the keys that are due in the frame from `now`. Returns whether only the drop is left.
    pub(crate) fn press(
        &mut self,
        piece: Placement,
        now: u32,
        hurry: bool,
        keys: &mut Keys,
    ) -> bool {
        let fallen_rows = Placement::spawn(piece.piece).y - piece.y;
        let hurry = hurry || !self.has_sunk && fallen_rows >= HURRY_AFTER_FALLEN_ROWS;
        while (hurry || self.must_outrun_gravity() || self.key_tick < now + TICKS_PER_FRAME)
            && self.press_next(keys)
        {
            self.key_tick += self.key_interval_ticks;
        }
        !self.holds && self.moves.is_empty()
    }

    fn must_outrun_gravity(&self) -> bool {
        self.is_cramped && !self.has_sunk && (self.holds || self.moves.front() != Some(&Move::Sink))
    }

    fn press_next(&mut self, keys: &mut Keys) -> bool {
        if self.holds {
            self.holds = !keys.tap(&[Action::Hold]);
            return !self.holds;
        }
        let pressed = self.moves.front().is_some_and(|&step| keys.press(step));
        if pressed {
            self.has_sunk |= self.moves.pop_front() == Some(Move::Sink);
        }
        pressed
    }
}
