//! From one piece to the next: lock, clear, attack, garbage, hold and spawn.

use crate::{
    AttackTable, Clear, Happening, Lock, Mode, Piece, Placement, Player, Spin,
    player::{Falling, Frame},
    scoring,
};

/// A duel piece is hard-dropped after 30 seconds, so that nobody can stall a round.
const DUEL_PIECE_TICKS: u32 = 18_000;

impl Player {
    /// `spawn_tick` is the first tick in which the next piece can move.
    pub(crate) fn drop_and_lock(&mut self, spawn_tick: u32, frame: &mut Frame) {
        let Some(falling) = self.falling.take() else {
            return;
        };
        let level = self.level(frame.setup.mode);
        let lock = self.lock(&falling, frame);
        self.stats.pieces += 1;
        self.stats.lines += lock.cleared_rows.count_ones();
        self.stats.attack += u32::from(lock.attack);
        self.stats.attacks += u32::from(lock.attack > 0);
        self.stats.score += scoring::score(&lock, level) + 2 * u64::from(lock.dropped_rows);
        let uncancelled = self.garbage.cancel(lock.attack);
        frame.outgoing_lines = frame.outgoing_lines.saturating_add(uncancelled);
        frame.emit(Happening::Locked(lock));
        if self.level(frame.setup.mode) > level {
            frame.gravity = scoring::gravity(frame.setup, self.stats.lines, frame.round_seconds);
            frame.emit(Happening::LevelUp(level + 1));
        }

        if frame.setup.mode == Mode::Sprint
            && self.stats.lines >= u32::from(frame.setup.rules.sprint_lines)
        {
            self.finish_tick = Some(frame.tick);
        } else if lock.cleared_rows == 0 && !self.raise_garbage(frame) {
            self.knock_out(frame);
        } else {
            self.hold_used = false;
            self.spawn_next(spawn_tick, frame);
        }
    }

    fn lock(&mut self, falling: &Falling, frame: &Frame) -> Lock {
        let placement = falling.ghost();
        let spin = if falling.clearance == 0 {
            falling.spin
        } else {
            Spin::None
        };
        let cleared = self.board.place_counting_garbage(placement);
        let lines = cleared.rows.count_ones();
        self.stats.garbage_cleared += cleared.garbage_row_count;
        if lines == 0 {
            self.combo = 0;
        } else {
            self.combo = self.combo.saturating_add(1);
            self.back_to_back = if Clear::is_difficult(lines, spin) {
                self.back_to_back.saturating_add(1)
            } else {
                0
            };
        }

        let clear = Clear {
            lines,
            spin,
            back_to_back: lines > 0 && self.back_to_back > 1,
            combo: self.combo,
            perfect_clear: lines > 0 && self.board.height() == 0,
        };
        Lock {
            placement,
            dropped_rows: falling.clearance,
            cleared_rows: cleared.rows,
            spin,
            back_to_back: clear.back_to_back,
            combo: clear.combo,
            perfect_clear: clear.perfect_clear,
            attack: AttackTable::new(frame.setup, frame.round_seconds).attack(clear),
        }
    }

    /// Returns whether the stack still fits.
    fn raise_garbage(&mut self, frame: &mut Frame) -> bool {
        let mut risen = 0;
        let mut fits = true;
        let cap = frame.setup.rules.garbage_cap_rows;
        while let Some(garbage) = self.garbage.take(cap - risen, frame.number) {
            fits &= self.board.raise(garbage.lines, garbage.hole);
            risen += garbage.lines;
        }
        if risen > 0 {
            frame.emit(Happening::GarbageRose(risen));
        }
        fits
    }

    pub(crate) fn swap_hold(&mut self, frame: &mut Frame) {
        let Some(falling) = self.falling else {
            return;
        };
        if self.hold_used {
            return;
        }
        self.hold_used = true;
        frame.emit(Happening::Held);
        match self.hold.replace(falling.at.piece) {
            Some(held) => self.spawn(held, frame.tick, frame),
            None => self.spawn_next(frame.tick, frame),
        }
    }

    pub(crate) fn spawn_next(&mut self, tick: u32, frame: &mut Frame) {
        let next = self.previews[0];
        self.previews.copy_within(1.., 0);
        self.previews[4] = self.dealer.deal(frame.queue, &mut self.rng);
        self.spawn(next, tick, frame);
    }

    fn spawn(&mut self, piece: Piece, tick: u32, frame: &mut Frame) {
        let at = Placement::spawn(piece);
        let Some(clearance) = self.board.drop_distance(at) else {
            self.knock_out(frame);
            return;
        };
        let is_duel = frame.setup.mode == Mode::Duel;
        self.repeat_paused_until_tick = tick + u32::from(frame.handling().dcd_ticks);
        self.falling = Some(Falling {
            at,
            clearance,
            spin: Spin::None,
            fall: 0,
            rest_ticks: 0,
            resets: 0,
            lowest_row: at.y,
            forced_drop_tick: if is_duel {
                tick + DUEL_PIECE_TICKS - 1
            } else {
                u32::MAX
            },
        });
    }

    fn knock_out(&mut self, frame: &mut Frame) {
        self.falling = None;
        self.out = true;
        frame.emit(Happening::KnockedOut);
    }
}
