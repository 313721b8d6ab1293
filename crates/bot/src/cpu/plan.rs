//! The keys that carry out one choice.

use std::collections::VecDeque;

use twinwell_sim::{Action, Placement, TICKS_PER_FRAME};

use super::keys::Keys;
use crate::movegen::{Choice, Landing, Move, Mover, PieceState};

/// The slowest that keys follow each other, so that a tuck finishes well within the lock delay.
const KEY_INTERVAL_TICKS: u32 = 50;
/// Once gravity has taken the piece down this far, the keys go at once, before the stack is in the
/// way.
const HURRY_AFTER_FALLEN_ROWS: i8 = 2;

pub(super) struct Plan {
    /// Whether hold is still to be pressed.
    must_hold: bool,
    target: Landing,
    /// Those still to be made, after any hold.
    moves: VecDeque<Move>,
    /// Whether the stack is so near that falling a row could already bar the way.
    is_cramped: bool,
    has_sonic_dropped: bool,
    next_key_tick: u32,
    key_interval_ticks: u32,
}

impl Plan {
    /// Spreads the keys between `now` and `drop_tick`. `None` if no keys lead there.
    pub(super) fn new(
        choice: Choice,
        piece: Placement,
        mover: &Mover,
        now: u32,
        drop_tick: u32,
    ) -> Option<Self> {
        let target = choice.landing;
        let start = start_of_moves(choice.holds, target, piece);
        let moves = mover.reach(start).path_to(target)?;
        let key_count = moves.len() as u32 + u32::from(choice.holds);
        let key_interval_ticks =
            (drop_tick.saturating_sub(now) / (key_count + 2)).min(KEY_INTERVAL_TICKS);
        Some(Self {
            must_hold: choice.holds,
            target,
            moves: moves.into(),
            is_cramped: mover.board.height() as i8 + HURRY_AFTER_FALLEN_ROWS > start.y,
            has_sonic_dropped: false,
            next_key_tick: now + key_interval_ticks,
            key_interval_ticks,
        })
    }

    /// Finds another path if gravity has spoilt this one. Returns whether the target is in reach.
    pub(super) fn adapt(&mut self, piece: Placement, mover: &Mover) -> bool {
        let start = start_of_moves(self.must_hold, self.target, piece);
        if self.landing_from(start, mover) == Some(self.target) {
            return true;
        }
        let Some(path) = mover.reach(start).path_to(self.target) else {
            return false;
        };
        self.moves = path.into();
        true
    }

    /// Where the remaining moves lead.
    fn landing_from(&self, start: Placement, mover: &Mover) -> Option<Landing> {
        let mut state = PieceState::without_spin(start);
        if self.moves.is_empty() {
            // The turn that made the spin has been pressed already.
            state.spin = self.target.spin;
        }
        for &step in &self.moves {
            state = mover.apply(state.at, step)?;
        }
        mover.landing(state)
    }

    /// Presses the keys that are due in the frame that starts at `now`.
    pub(super) fn press(&mut self, piece: Placement, now: u32, must_hurry: bool, keys: &mut Keys) {
        let fallen_rows = Placement::spawn(piece.piece).y - piece.y;
        let is_falling_fast = !self.has_sonic_dropped && fallen_rows >= HURRY_AFTER_FALLEN_ROWS;
        loop {
            let is_due = self.next_key_tick < now + TICKS_PER_FRAME;
            if !(is_due || must_hurry || is_falling_fast || self.must_outrun_gravity()) {
                return;
            }
            if !self.press_next(keys) {
                return;
            }
            self.next_key_tick += self.key_interval_ticks;
        }
    }

    pub(super) fn only_the_drop_is_left(&self) -> bool {
        !self.must_hold && self.moves.is_empty()
    }

    fn must_outrun_gravity(&self) -> bool {
        let drops_next = !self.must_hold && self.moves.front() == Some(&Move::SonicDrop);
        self.is_cramped && !self.has_sonic_dropped && !drops_next
    }

    /// Returns `false` if no key is left, or the frame has no room for it.
    fn press_next(&mut self, keys: &mut Keys) -> bool {
        if self.must_hold {
            if !keys.tap(&[Action::Hold]) {
                return false;
            }
            self.must_hold = false;
            return true;
        }
        let Some(&step) = self.moves.front() else {
            return false;
        };
        if !keys.press(step) {
            return false;
        }
        self.moves.pop_front();
        self.has_sonic_dropped |= step == Move::SonicDrop;
        true
    }
}

/// After a hold, the moves start from the spawn.
fn start_of_moves(holds: bool, target: Landing, piece: Placement) -> Placement {
    if holds {
        Placement::spawn(target.at.piece)
    } else {
        piece
    }
}
