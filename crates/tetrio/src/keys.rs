//! Which keys are down, and the timers of auto-shift.

use serde::{Deserialize, Serialize};

use crate::{Handling, Key};

/// Enough to cross the well and touch the wall.
const MAX_SHIFTS: u32 = 10;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Timers {
    /// Counts up to DAS.
    charge: f64,
    /// Counts up to ARR, once the charge is full.
    repeat: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Keys {
    down: [bool; Key::ALL.len()],
    /// Left, then right.
    timers: [Timers; 2],
    is_right_active: bool,
}

impl Keys {
    pub(crate) fn is_down(&self, key: Key) -> bool {
        self.down[key as usize]
    }

    /// The way that the active side shifts a piece.
    pub(crate) fn direction(&self) -> i8 {
        if self.is_right_active { 1 } else { -1 }
    }

    pub(crate) fn press(&mut self, key: Key, is_hoisted: bool, handling: &Handling) {
        self.down[key as usize] = true;
        if let Key::Left | Key::Right = key {
            self.is_right_active = key == Key::Right;
            let timers = &mut self.timers[key as usize];
            timers.repeat = handling.arr;
            timers.charge = 0.0;
            if is_hoisted {
                timers.charge = handling.das - handling.dcd;
            }
        }
    }

    pub(crate) fn release(&mut self, key: Key, handling: &Handling) {
        self.down[key as usize] = false;
        let other = match key {
            Key::Left => Key::Right,
            Key::Right => Key::Left,
            _ => return,
        };
        self.timers[key as usize].charge = 0.0;
        if self.is_down(other) {
            self.is_right_active = other == Key::Right;
        }
        if handling.cancel_das {
            self.timers[other as usize] = Timers {
                charge: 0.0,
                repeat: handling.arr,
            };
        }
    }

    /// Runs the active side's timers for part of a frame. Returns how many shifts are due.
    pub(crate) fn auto_shift(&mut self, frames: f64, handling: &Handling) -> u32 {
        let side = usize::from(self.is_right_active);
        if !self.down[side] {
            return 0;
        }
        let timers = &mut self.timers[side];
        let spare = (frames - (handling.das - timers.charge).max(0.0)).max(0.0);
        timers.charge = (timers.charge + frames).min(handling.das);
        if timers.charge < handling.das {
            return 0;
        }
        timers.repeat += spare;
        if timers.repeat < handling.arr {
            return 0;
        }
        if handling.arr == 0.0 {
            return MAX_SHIFTS;
        }
        let shifts = (timers.repeat / handling.arr).floor();
        timers.repeat -= handling.arr * shifts;
        MAX_SHIFTS.min(shifts as u32)
    }

    /// DCD: pauses auto-shift, so that a new or turned piece does not fly to the wall at once.
    pub(crate) fn cut_das(&mut self, handling: &Handling) {
        if handling.dcd == 0.0 {
            return;
        }
        for timers in &mut self.timers {
            timers.charge = timers.charge.min(handling.das - handling.dcd);
            timers.repeat = handling.arr;
        }
    }

    /// The sum of the turn keys that are down, in quarter turns clockwise from 0 to 3.
    pub(crate) fn held_quarter_turns(&self, half_turns: bool) -> u8 {
        let clockwise = u8::from(self.is_down(Key::Clockwise));
        let half = u8::from(self.is_down(Key::Flip) && half_turns);
        let counter_clockwise = u8::from(self.is_down(Key::CounterClockwise));
        (clockwise + 2 * half + 3 * counter_clockwise) % 4
    }
}
