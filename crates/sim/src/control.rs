//! Keys, auto-shift, gravity and lock delay: all that moves the piece in play.

use core::ops::Range;

use crate::{
    Action, Happening, Input, Placement, Player, Setup, Spin, TICKS_PER_FRAME, Turn,
    keys::ticks_to_repeat,
    player::{Falling, Frame},
    scoring::{FASTEST_FALL, ROW},
};

/// Soft drop multiplies at least this fall a tick.
const SOFT_DROP_BASE: u32 = 5000;

impl Player {
    /// Plays one frame, jumping from edge to edge.
    #[inline]
    pub(crate) fn play(&mut self, input: &Input, frame: &mut Frame) {
        let first_tick = frame.tick;
        for edge in input.edges() {
            self.run_until(first_tick + edge.tick(), frame);
            self.act(edge.action(), frame);
        }
        self.run_until(first_tick + TICKS_PER_FRAME, frame);
    }

    /// A fast path for ticks in which the piece only falls or rests, and no key repeats. If
    /// anything else would happen in them, it does nothing and returns `false`.
    #[inline(always)]
    pub(crate) fn coast(
        &mut self,
        ticks: Range<u32>,
        gravity: u32,
        setup: &Setup,
        seat: usize,
    ) -> bool {
        #[cfg(test)]
        if tests::STEP_EVERY_TICK.get() {
            return false;
        }
        let Some(falling) = &mut self.falling else {
            return false;
        };
        let count = ticks.end - ticks.start;
        let fall = falling.fall + count * gravity;
        let stays_aloft = fall < u32::from(falling.clearance) * ROW;
        let rest_ticks = u32::from(falling.rest_ticks) + count;
        let keeps_resting =
            falling.clearance == 0 && rest_ticks < setup.rules.lock_delay_ticks.into();
        if !(stays_aloft || keeps_resting) || self.keys.soft || ticks.end > falling.forced_drop_tick
        {
            return false;
        }
        if !self
            .keys
            .charge_short_of_das(count, &setup.handling[seat & 1])
        {
            return false;
        }

        if stays_aloft {
            falling.fall_to(fall);
        } else {
            falling.rest(count);
        }
        true
    }

    #[inline(always)]
    fn act(&mut self, action: Action, frame: &mut Frame) {
        self.keys.apply(action);
        if self.falling.is_none() {
            return;
        }
        self.stats.presses += u32::from(action.is_press());
        match action {
            Action::PressLeft => self.shift(-1, 1, frame),
            Action::PressRight => self.shift(1, 1, frame),
            Action::Clockwise => self.turn(Turn::Clockwise, frame),
            Action::CounterClockwise => self.turn(Turn::CounterClockwise, frame),
            Action::Flip => self.turn(Turn::Half, frame),
            Action::Hold => self.swap_hold(frame),
            Action::HardDrop if frame.tick >= self.guarded_until_tick => {
                self.drop_and_lock(frame.tick, frame);
            }
            _ => {}
        }
    }

    /// Runs ticks that have no edges.
    #[inline(always)]
    fn run_until(&mut self, end_tick: u32, frame: &mut Frame) {
        if self.coast(frame.tick..end_tick, frame.gravity, frame.setup, frame.seat) {
            frame.tick = end_tick;
        } else {
            self.run_eventfully(end_tick, frame);
        }
    }

    /// Ticks that only advance timers are skipped in one jump.
    #[inline(never)]
    fn run_eventfully(&mut self, end_tick: u32, frame: &mut Frame) {
        while frame.tick < end_tick {
            let rate = self.fall_rate(frame);
            let quiet = self.quiet_ticks(end_tick - frame.tick, rate, frame);
            self.keys.charge(quiet, frame.handling());
            match &mut self.falling {
                Some(falling) if falling.clearance > 0 => falling.fall += quiet * rate,
                Some(falling) => falling.rest(quiet),
                None => {}
            }
            frame.tick += quiet;
            if frame.tick < end_tick {
                self.eventful_tick(rate, frame);
                frame.tick += 1;
            }
        }
    }

    /// How many of the next `most` ticks neither move nor lock the piece.
    #[inline]
    fn quiet_ticks(&self, most: u32, rate: u32, frame: &Frame) -> u32 {
        let Some(falling) = &self.falling else {
            return most;
        };
        #[cfg(test)]
        if tests::STEP_EVERY_TICK.get() {
            return 0;
        }
        let mut quiet = most.min(falling.forced_drop_tick.saturating_sub(frame.tick));
        if falling.clearance == 0 {
            let rest_left = frame
                .setup
                .rules
                .lock_delay_ticks
                .saturating_sub(falling.rest_ticks);
            quiet = quiet.min(u32::from(rest_left).saturating_sub(1));
        } else if falling.fall + quiet * rate >= ROW {
            quiet = (ROW - 1).saturating_sub(falling.fall) / rate.max(1);
        }
        if let Some((dx, charge)) = self.keys.active() {
            let paused = self.repeat_paused_until_tick.saturating_sub(frame.tick);
            let wait = (ticks_to_repeat(charge, frame.handling()) - 1).max(paused);
            if wait < quiet && self.board.drop_distance(falling.at.moved(dx, 0)).is_some() {
                quiet = wait;
            }
        }
        quiet
    }

    fn eventful_tick(&mut self, rate: u32, frame: &mut Frame) {
        let handling = *frame.handling();
        self.keys.charge(1, &handling);
        if let Some((dx, charge)) = self.keys.active()
            && charge == handling.das_ticks
            && frame.tick >= self.repeat_paused_until_tick
        {
            let most_cells = if handling.arr_ticks == 0 { u8::MAX } else { 1 };
            self.shift(dx, most_cells, frame);
        }

        let Some(falling) = &mut self.falling else {
            return;
        };
        let rows = falling.fall_to(falling.fall + rate);
        if self.keys.soft {
            self.stats.score += u64::from(rows);
        }
        if falling.clearance == 0 {
            falling.rest(1);
        }
        if falling.rest_ticks >= frame.setup.rules.lock_delay_ticks
            || frame.tick >= falling.forced_drop_tick
        {
            // This tick's auto-shift is past, so the next piece's timers start with the next tick.
            self.guarded_until_tick = frame.tick + 1 + u32::from(handling.guard_ticks);
            self.drop_and_lock(frame.tick + 1, frame);
        }
    }

    /// Millionths of a row a tick.
    #[inline]
    fn fall_rate(&self, frame: &Frame) -> u32 {
        if !self.keys.soft {
            return frame.gravity;
        }
        let Some(tenths) = frame.handling().sdf_tenths else {
            return FASTEST_FALL;
        };
        let rate = u64::from(frame.gravity.max(SOFT_DROP_BASE)) * u64::from(tenths) / 10;
        rate.min(u64::from(FASTEST_FALL)) as u32
    }

    #[inline(always)]
    fn shift(&mut self, dx: i8, most_cells: u8, frame: &mut Frame) {
        let Some(falling) = &mut self.falling else {
            return;
        };
        let start = falling.at.x;
        for _ in 0..most_cells {
            let to = falling.at.moved(dx, 0);
            let Some(clearance) = self.board.drop_distance(to) else {
                break;
            };
            falling.move_to(to, clearance, Spin::None, frame);
        }
        if falling.at.x != start {
            frame.emit(Happening::Shifted);
        }
    }

    fn turn(&mut self, turn: Turn, frame: &mut Frame) {
        if let Some(falling) = &mut self.falling
            && let Some(turned) = self.board.kick(falling.at, turn, frame.setup.kicks)
        {
            falling.move_to(turned.at, turned.clearance, turned.spin, frame);
            self.repeat_paused_until_tick = frame.tick + u32::from(frame.handling().dcd_ticks);
            frame.emit(Happening::Turned(turned.spin));
        }
    }
}

impl Falling {
    /// Moves down by the whole rows in `fall`, as far as there is room. Returns how many.
    #[inline(always)]
    fn fall_to(&mut self, fall: u32) -> u8 {
        self.fall = fall;
        if fall < ROW {
            return 0;
        }
        let rows = (fall / ROW).min(self.clearance.into()) as u8;
        self.fall %= ROW;
        if rows > 0 {
            self.at.y -= rows as i8;
            self.clearance -= rows;
            self.spin = Spin::None;
            self.note_depth();
        }
        rows
    }

    #[inline(always)]
    fn rest(&mut self, ticks: u32) {
        if ticks > 0 {
            self.fall = 0;
        }
        self.rest_ticks += ticks as u16;
    }

    #[inline]
    fn move_to(&mut self, at: Placement, clearance: u8, spin: Spin, frame: &Frame) {
        self.at = at;
        self.clearance = clearance;
        self.spin = spin;
        self.note_depth();
        if self.rest_ticks > 0 && self.resets < frame.setup.rules.lock_resets {
            self.rest_ticks = 0;
            self.resets += 1;
        }
    }

    /// A new lowest row gives the piece its whole lock delay back, and all its resets.
    #[inline]
    fn note_depth(&mut self) {
        if self.at.y < self.lowest_row {
            self.lowest_row = self.at.y;
            self.rest_ticks = 0;
            self.resets = 0;
        }
    }
}

#[cfg(test)]
mod tests {
    extern crate std;

    use twinwell_core::{Mulberry32, Simulation};

    use crate::{Action, Edge, Game, Input, Mode, Setup};

    std::thread_local!(pub(super) static STEP_EVERY_TICK: core::cell::Cell<bool> = const {
        core::cell::Cell::new(false)
    });

    #[test]
    fn jumping_between_events_equals_stepping_every_tick() {
        let mut pieces = 0;
        for seed in 0..300 {
            let mut rng = Mulberry32::new(seed);
            let mut setup = Setup::new(Mode::ALL[seed as usize % Mode::ALL.len()]);
            setup.rules.gravity = [0, 2000, 70_000, 3_000_000][rng.below(4) as usize];
            setup.countdown_frames = rng.below(20) as u16;
            for handling in &mut setup.handling {
                handling.das_ticks = (rng.below(3) * rng.below(60)) as u16;
                handling.arr_ticks = (rng.below(3) * rng.below(20)) as u16;
                handling.dcd_ticks = (rng.below(2) * rng.below(40)) as u16;
                handling.sdf_tenths = match rng.below(3) {
                    0 => None,
                    _ => Some(10 + rng.below(400) as u16),
                };
            }
            let calm = 2 + rng.below(40);
            let mut jumped = Game::start(&setup, seed);
            while !jumped.is_over() && jumped.frame() < 2500 {
                let mut inputs = [Input::default(); 2];
                for input in &mut inputs {
                    while rng.below(calm) == 0 {
                        input.push(Edge::new(
                            rng.below(10),
                            Action::ALL[rng.below(11) as usize],
                        ));
                    }
                }
                let mut stepped = jumped;
                for (game, every_tick) in [(&mut stepped, true), (&mut jumped, false)] {
                    STEP_EVERY_TICK.set(every_tick);
                    game.step(&setup, &inputs, &mut |_| {});
                }
                assert_eq!(jumped, stepped, "seed {seed}");
            }
            pieces += jumped.player(0).stats().pieces;
        }
        assert!(pieces > 2000, "only {pieces} pieces were played");
    }
}
