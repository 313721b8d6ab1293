//! One player's frame: their keys, auto-shift and falling.
//!
//! Key events divide a frame into *steps*. Some rules count steps, however short, so steps are
//! never split or merged. Nor is any sum reordered: real games depend on its rounding.

use twinwell_sim::Turn;

use crate::{Action, Goal, Happening, Key, Player, Reason, Seat, Stop, player::Context};

/// How many steps safe lock ignores hard drop for.
const SAFE_STEPS: u8 = 7;

impl Player {
    pub(crate) fn play_frame(
        &mut self,
        actions: impl Iterator<Item = Action>,
        context: &mut Context,
    ) {
        self.act(actions, context);
        self.finish_frame(context);
    }

    /// A recording stops in mid-frame, straight after its last event. The rest of that frame was
    /// played only if the game ended in it.
    pub(crate) fn play_last_frame(
        &mut self,
        actions: impl Iterator<Item = Action>,
        seat: &Seat,
        context: &mut Context,
    ) {
        self.act(actions, context);
        let is_time_up = match seat.rules.goal {
            Some(Goal::Frames(frames)) => self.frame + 1 >= frames,
            _ => false,
        };
        let reason = match seat.stop {
            Stop::Won => Reason::Won,
            Stop::Left => Reason::Left,
            Stop::ByTheRules if is_time_up => Reason::Finished,
            Stop::ByTheRules => {
                self.finish_frame(context);
                Reason::Unexplained
            }
        };
        self.end(reason, context);
    }

    fn act(&mut self, actions: impl Iterator<Item = Action>, context: &mut Context) {
        for action in actions {
            if let Action::Press { subframe, .. }
            | Action::Release { subframe, .. }
            | Action::OtherKey { subframe } = action
                && subframe > self.subframe
            {
                self.step_to(subframe.min(1.0), context);
            }
            match action {
                // Garbage is counted even after the fatal lock.
                Action::Garbage(incoming) => {
                    let rows = self.garbage.receive(incoming);
                    if rows > 0 {
                        (context.report)(Happening::Attacked(rows));
                    }
                }
                Action::Confirm { id } => {
                    let delay = context.rules.garbage.delay_frames;
                    let rows = self.garbage.confirm(id, self.frame.saturating_add(delay));
                    self.stats.received = self.stats.received.saturating_add(rows);
                }
                _ if self.ended.is_some() => {}
                Action::Press {
                    key, is_hoisted, ..
                } => self.press(key, is_hoisted, context),
                Action::Release { key, .. } => self.keys.release(key, context.handling),
                Action::OtherKey { .. } => {}
            }
        }
    }

    fn finish_frame(&mut self, context: &mut Context) {
        self.step_to(1.0, context);
        if self.ended.is_some() {
            return;
        }
        self.frame += 1;
        self.subframe = 0.0;
        self.raise_due_row(context);
        self.gravity += context.rules.gravity.increase_at(self.frame);
        self.multiplier += context.rules.garbage.multiplier.increase_at(self.frame);
    }

    fn step_to(&mut self, subframe: f64, context: &mut Context) {
        if self.ended.is_some() {
            return;
        }
        let frames = subframe - self.subframe;
        self.subframe = subframe;
        for _ in 0..self.keys.auto_shift(frames, context.handling) {
            if !self.shift(context) {
                break;
            }
        }
        self.fall(frames, context);
    }

    fn press(&mut self, key: Key, is_hoisted: bool, context: &mut Context) {
        self.stats.presses += 1;
        self.keys.press(key, is_hoisted, context.handling);
        match key {
            Key::Left | Key::Right => {
                self.shift(context);
            }
            Key::HardDrop if self.safe_steps == 0 => {
                let rows = self.drop_to_rest(context);
                self.add_score(2 * u64::from(rows));
                self.lock(rows, context);
            }
            Key::Clockwise => self.turn(Turn::Clockwise, context),
            Key::CounterClockwise => self.turn(Turn::CounterClockwise, context),
            Key::Flip if context.rules.half_turns => self.turn(Turn::Half, context),
            Key::Hold => self.swap_with_hold(context),
            Key::SoftDrop | Key::HardDrop | Key::Flip => {}
        }
    }

    fn shift(&mut self, context: &mut Context) -> bool {
        let direction = self.keys.direction();
        let has_moved = self.falling.shift(direction, &self.grid, context.rules);
        if has_moved {
            (context.report)(Happening::Shifted);
            self.drop_if_gravity_is_instant(context);
        }
        has_moved
    }

    pub(crate) fn turn(&mut self, turn: Turn, context: &mut Context) {
        if self.falling.turn(turn, &self.grid, context.rules) {
            if self.falling.is_at_wall {
                self.keys.cut_das(context.handling);
            }
            (context.report)(Happening::Turned(self.falling.spin));
            self.drop_if_gravity_is_instant(context);
        }
    }

    fn fall(&mut self, frames: f64, context: &mut Context) {
        let rules = context.rules;
        self.safe_steps = self.safe_steps.saturating_sub(1);
        let is_soft_dropping = self.is_down(Key::SoftDrop);
        let mut rows = self.gravity * frames;
        if is_soft_dropping {
            rows = match context.handling.sdf {
                // The minimum is for each step, so other keys speed a soft drop up.
                Some(factor) => (rows * factor).max(0.05 * factor),
                None => 400.0 * frames,
            };
        }
        let must_lock = self.falling.is_out_of_resets(rules) && self.falling.rests(&self.grid);
        if must_lock {
            rows = 20.0;
        }
        rows += 0.5 * frames * f64::from(self.falling.stalling_turns(rules));

        // However large `rows` is, the floor ends this.
        while rows > 0.0 {
            let part = rows.min(1.0);
            let row = self.falling.at.row();
            if !self.falling.descend(part, &self.grid, rules.engine) {
                self.rest(frames, must_lock, context);
                return;
            }
            if is_soft_dropping && self.falling.at.row() > row {
                self.add_score(1);
            }
            rows -= part;
        }
    }

    fn rest(&mut self, frames: f64, must_lock: bool, context: &mut Context) {
        self.falling.rest_frames += frames;
        if must_lock || self.falling.rest_frames > f64::from(context.rules.lock_frames) {
            if context.handling.safe_lock {
                self.safe_steps = SAFE_STEPS;
            }
            self.lock(0, context);
        }
    }

    /// Returns how many rows it fell.
    fn drop_to_rest(&mut self, context: &Context) -> u8 {
        let row = self.falling.at.row();
        while self.falling.descend(1.0, &self.grid, context.rules.engine) {}
        (self.falling.at.row() - row) as u8
    }

    pub(crate) fn drop_if_gravity_is_instant(&mut self, context: &Context) {
        let Context {
            rules, handling, ..
        } = context;
        let height = f64::from(rules.height);
        let is_soft_dropping = self.is_down(Key::SoftDrop);
        let is_soft_drop_instant = is_soft_dropping
            && handling.prefer_soft_drop
            && handling.sdf.is_none_or(|sdf| self.gravity * sdf > height);
        if is_soft_drop_instant || rules.instant_gravity && self.gravity > height {
            let rows = self.drop_to_rest(context);
            if is_soft_dropping {
                self.add_score(rows.into());
            }
        }
    }
}
