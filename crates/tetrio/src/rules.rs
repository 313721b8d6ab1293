//! The options that a game is played under. `import/options.rs` has TETR.IO's names for them.

use serde::{Deserialize, Serialize};

use crate::AttackRules;

/// The rows above the well, in which pieces spawn.
pub(crate) const BUFFER_ROWS: u8 = 20;

/// The version of TETR.IO's engine that played a game.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Engine {
    /// 2022 and 2023.
    V15,
    /// 2024.
    V18,
    /// Since 2025.
    V19,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rules {
    pub engine: Engine,
    /// The visible rows.
    pub height: u8,
    pub previews: u8,
    /// Whether the first piece is never an S, a Z or an O.
    pub easy_first_piece: bool,
    /// In rows a frame.
    pub gravity: Rising,
    /// Whether gravity above the well's height drops a piece the moment it spawns or moves.
    pub instant_gravity: bool,
    /// If there are levels, they set the gravity.
    pub levels: Option<Levels>,
    pub lock_frames: u32,
    pub lock_resets: u32,
    pub half_turns: bool,
    /// Whether any piece that turns into a place where it cannot move makes a mini spin.
    pub all_spins: bool,
    /// Whether a clear saves a player who would otherwise top out.
    pub clutch: bool,
    /// Whether locking a piece wholly above the well loses the game.
    pub lock_out: bool,
    pub goal: Option<Goal>,
    pub attack: AttackRules,
    pub garbage: GarbageRules,
}

/// A number that rises once a round has gone on for some time.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rising {
    pub start: f64,
    pub per_second: f64,
    pub after_frames: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Levels {
    pub first: u32,
    /// Level `L` lasts `5 × L × speed` lines, unless every level has `fixed_lines`.
    pub speed: f64,
    pub fixed_lines: Option<u32>,
    pub gravity_base: f64,
    pub gravity_step: f64,
}

/// What finishes a solo game.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Goal {
    Lines(u32),
    Frames(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct GarbageRules {
    /// Without this, clears make no attacks.
    pub attacks: bool,
    pub multiplier: Rising,
    /// How long garbage waits after the server has confirmed it.
    pub delay_frames: u32,
    /// The most rows that one lock lets in.
    pub cap_rows: u8,
    /// For this many pieces, an attack cancels twice its rows.
    pub opener_pieces: u32,
    /// Whether cancelling a whole batch moves the next hole, as letting it rise does.
    pub cancelling_moves_hole: bool,
    /// `None` if a lock's rows all rise at once.
    pub continuous: Option<Continuous>,
}

/// Garbage that rises one row at a time, while the next piece is in play.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Continuous {
    pub frames_per_row: u32,
    /// How long a clear holds the next row back.
    pub frames_after_clear: u32,
}

/// One player's own settings. Times are in frames.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Handling {
    pub das: f64,
    pub arr: f64,
    pub dcd: f64,
    /// The factor by which soft drop speeds the fall; `None` is instant.
    pub sdf: Option<f64>,
    /// Whether hard drop is ignored for a moment after a piece locks by itself.
    pub safe_lock: bool,
    /// Whether releasing one side cancels the other side's charge.
    pub cancel_das: bool,
    /// Whether a fast enough soft drop acts between the shifts of one step.
    pub prefer_soft_drop: bool,
    /// Whether a turn key that is down at a spawn acts at once.
    pub irs: bool,
    /// The same for the hold key.
    pub ihs: bool,
}

impl Rising {
    /// What is added as this frame begins. It must be added frame by frame, since the sum's
    /// rounding errors are part of the game.
    pub(crate) fn increase_at(&self, frame: u32) -> f64 {
        if frame > self.after_frames {
            self.per_second / 60.0
        } else {
            0.0
        }
    }
}

impl Levels {
    pub(crate) fn gravity(&self, level: u32) -> f64 {
        let steps = f64::from(level) - 1.0;
        let base = (self.gravity_base - steps * self.gravity_step).max(0.0);
        // Late levels would make it infinite.
        (1.0 / 60.0 / libm::pow(base, steps)).min(f64::MAX)
    }

    pub(crate) fn lines(&self, level: u32) -> u32 {
        let growing = (f64::from(level) * self.speed * 5.0).ceil() as u32;
        self.fixed_lines.unwrap_or(growing).max(1)
    }
}

/// Far above any real setting, and low enough that sums stay finite. NaN is outside it.
fn are_moderate(numbers: &[f64]) -> bool {
    numbers.iter().all(|number| (0.0..=1e6).contains(number))
}

impl Rules {
    pub(crate) fn check(&self) -> Result<(), &'static str> {
        if !(1..=100).contains(&self.height) {
            return Err("boardheight must be 1 to 100");
        }
        if !are_moderate(&[self.gravity.start, self.gravity.per_second]) {
            return Err("g and gincrease must be 0 to 1,000,000");
        }
        let multiplier = self.garbage.multiplier;
        if !are_moderate(&[multiplier.start, multiplier.per_second]) {
            return Err("garbagemultiplier and garbageincrease must be 0 to 1,000,000");
        }
        if let Some(levels) = self.levels
            && !are_moderate(&[levels.speed, levels.gravity_base, levels.gravity_step])
        {
            return Err("levelspeed, levelgbase and levelgspeed must be 0 to 1,000,000");
        }
        Ok(())
    }
}

impl Handling {
    pub(crate) fn check(&self) -> Result<(), &'static str> {
        if !are_moderate(&[self.das, self.arr, self.dcd, self.sdf.unwrap_or(0.0)]) {
            return Err("das, arr, dcd and sdf must be 0 to 1,000,000");
        }
        if self.arr != 0.0 && self.arr < 0.001 {
            return Err("arr must be 0, or at least 0.001");
        }
        Ok(())
    }
}
