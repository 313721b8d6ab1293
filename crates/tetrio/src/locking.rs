//! From one piece to the next: a lock, its score and attack, rising garbage, the spawn and hold.

use twinwell_sim::{Piece, Placement, Spin, Turn};

use crate::{
    Attack, Clear, Engine, Goal, Happening, Key, Lock, Player, Reason, Rules, Streaks,
    falling::Falling, player::Context, rules::BUFFER_ROWS,
};

impl Player {
    pub(crate) fn lock(&mut self, dropped_rows: u8, context: &mut Context) {
        let rules = context.rules;
        let placement = self.falling.at.placement(&self.grid);
        let removed = self.grid.place(placement);
        let clear = Clear {
            lines: removed.rows.count_ones() as u8,
            spin: self.falling.spin,
            garbage_rows: removed.garbage_rows,
            is_all_clear: self.grid.height() == 0,
        };
        let (mut attack, streaks) = rules.attack.attack(self.streaks, clear, self.multiplier);
        if !rules.garbage.attacks {
            attack = Attack::default();
        }
        self.streaks = streaks;
        (context.report)(Happening::Locked(Lock {
            placement,
            dropped_rows,
            cleared_rows: removed.rows,
            clear,
            streaks,
            attack,
        }));

        self.count(clear);
        self.advance_level(clear.lines, context);
        self.add_score(points(clear, streaks).saturating_mul(self.level.into()));
        for rows in attack.parts() {
            self.attack(rows, context);
        }
        if clear.lines == 0 {
            self.let_garbage_in(context);
        } else if let Some(continuous) = rules.garbage.continuous {
            self.garbage
                .hold_back(self.frame, continuous.frames_after_clear);
        }

        if matches!(rules.goal, Some(Goal::Lines(goal)) if self.stats.lines >= goal) {
            self.end(Reason::Finished, context);
        } else if is_locked_out(placement, clear, rules) {
            self.end(Reason::ToppedOut, context);
        }
        if self.ended.is_none() {
            self.has_held = false;
            let piece = self.dealer.deal();
            self.spawn(piece, context);
        }
    }

    fn count(&mut self, clear: Clear) {
        let stats = &mut self.stats;
        stats.pieces += 1;
        stats.lines += u32::from(clear.lines);
        stats.garbage_cleared += u32::from(clear.garbage_rows);
        stats.all_clears += u32::from(clear.is_all_clear);
        stats.top_combo = stats.top_combo.max(self.streaks.combo);
        stats.top_back_to_back = stats.top_back_to_back.max(self.streaks.back_to_back);
    }

    pub(crate) fn add_score(&mut self, points: u64) {
        self.stats.score = self.stats.score.saturating_add(points);
    }

    fn advance_level(&mut self, lines: u8, context: &mut Context) {
        let Some(levels) = context.rules.levels else {
            return;
        };
        self.lines_in_level += u32::from(lines);
        while self.lines_in_level >= levels.lines(self.level) {
            self.lines_in_level -= levels.lines(self.level);
            self.level = self.level.saturating_add(1);
            self.gravity = levels.gravity(self.level);
            (context.report)(Happening::LevelUp(self.level));
        }
    }

    fn attack(&mut self, rows: u32, context: &mut Context) {
        let rules = &context.rules.garbage;
        self.stats.attack = self.stats.attack.saturating_add(rows);
        // The opener phase protects a player who has sent no more than now waits for them. Its
        // extra rows only cancel, and are spent last.
        let is_protected = self.stats.pieces <= rules.opener_pieces
            && self.garbage.waiting_rows() >= self.stats.sent;
        let extra = if is_protected { rows } else { 0 };
        let cancelled = self.garbage.cancel(rows.saturating_add(extra), rules);
        if rows > cancelled {
            let sent = rows - cancelled;
            self.stats.sent = self.stats.sent.saturating_add(sent);
            self.garbage.send(sent);
            (context.report)(Happening::Sent(sent));
        }
    }

    fn let_garbage_in(&mut self, context: &mut Context) {
        let rules = &context.rules.garbage;
        if !self.garbage.let_in(self.frame, rules.cap_rows) {
            return;
        }
        if let Some(continuous) = rules.continuous {
            self.garbage
                .hold_back(self.frame, continuous.frames_per_row);
            return;
        }
        (context.report)(Happening::GarbageRose(self.garbage.entering.len() as u8));
        while let Some(hole) = self.garbage.entering.pop_front() {
            self.raise(hole, context);
        }
    }

    /// With continuous entry, lets one row rise under the falling piece.
    pub(crate) fn raise_due_row(&mut self, context: &mut Context) {
        if let Some(continuous) = context.rules.garbage.continuous
            && let Some(hole) = self.garbage.take_due_row(self.frame)
        {
            self.garbage
                .hold_back(self.frame, continuous.frames_per_row);
            (context.report)(Happening::GarbageRose(1));
            self.raise(hole, context);
            if !self.falling.lift_to_fit(1, &self.grid) {
                self.end(Reason::Smashed, context);
            }
        }
    }

    fn raise(&mut self, hole: u8, context: &mut Context) {
        self.has_garbage_risen = true;
        if !self.grid.raise(hole) {
            self.end(Reason::Smashed, context);
        }
    }

    pub(crate) fn swap_with_hold(&mut self, context: &mut Context) {
        if self.has_held {
            return;
        }
        self.has_held = true;
        self.stats.holds += 1;
        (context.report)(Happening::Held);
        let held = self.hold.replace(self.falling.at.piece);
        let piece = held.unwrap_or_else(|| self.dealer.deal());
        self.spawn(piece, context);
        self.is_lost_by_hold = self.ended.is_some();
    }

    fn spawn(&mut self, piece: Piece, context: &mut Context) {
        let (rules, handling) = (context.rules, context.handling);
        if self.falling.is_at_wall {
            self.keys.cut_das(handling);
        }
        self.falling = Falling::spawn(piece);

        // After a clear, clutch lets the piece spawn above the stack.
        let is_clutch = rules.clutch && rules.engine == Engine::V19 && self.streaks.combo > 0;
        let most_lift = if is_clutch { BUFFER_ROWS } else { 0 };
        if !self.falling.lift_to_fit(most_lift, &self.grid) {
            if self.has_garbage_risen {
                self.end(Reason::Smashed, context);
            } else {
                self.end(Reason::ToppedOut, context);
            }
            return;
        }
        self.has_garbage_risen = false;

        if handling.ihs && self.is_down(Key::Hold) && !self.has_held {
            self.swap_with_hold(context);
            return;
        }
        if handling.irs {
            match self.keys.held_quarter_turns(rules.half_turns) {
                1 => self.turn(Turn::Clockwise, context),
                2 => self.turn(Turn::Half, context),
                3 => self.turn(Turn::CounterClockwise, context),
                _ => {}
            }
        }
        self.drop_if_gravity_is_instant(context);
    }
}

fn is_locked_out(placement: Placement, clear: Clear, rules: &Rules) -> bool {
    let cells = placement.cells();
    let is_above_the_well = cells.iter().all(|&(_, y)| y as u8 >= rules.height);
    rules.lock_out && is_above_the_well && !(rules.clutch && clear.lines > 0)
}

/// A lock's score at level 1, given the streaks after it.
fn points(clear: Clear, streaks: Streaks) -> u64 {
    let table = match clear.spin {
        Spin::None => [0, 100, 300, 500, 800],
        Spin::Mini => [100, 200, 400, 800, 1600],
        Spin::Full => [400, 800, 1200, 1600, 2600],
    };
    let mut points = table[usize::from(clear.lines)];
    if clear.lines > 0 {
        if streaks.back_to_back > 1 {
            points += points / 2;
        }
        points += 50 * u64::from(streaks.combo - 1);
    }
    if clear.is_all_clear {
        points += 3500;
    }
    points
}
