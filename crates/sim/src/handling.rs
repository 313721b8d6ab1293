//! A player's own timing settings.

use serde::{Deserialize, Serialize};

/// How one player's keys move the piece.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Handling {
    /// How long a side is held before it repeats.
    pub das_ticks: u16,
    /// The time between repeats; 0 slides to the wall.
    pub arr_ticks: u16,
    /// How long repeats pause after a spawn or a turn.
    pub dcd_ticks: u16,
    /// Ten times the factor by which soft drop speeds the fall; `None` drops to the floor.
    pub sdf_tenths: Option<u16>,
    /// How long hard drop is ignored after a piece locks by itself.
    pub guard_ticks: u16,
}

impl Handling {
    /// The largest value of any field: 600 frames, or a factor of 600.
    pub const MAX: u16 = 6000;

    pub(crate) fn check(&self) -> Result<(), &'static str> {
        let times = [
            self.das_ticks,
            self.arr_ticks,
            self.dcd_ticks,
            self.guard_ticks,
        ];
        if times.iter().any(|&ticks| ticks > Self::MAX) {
            return Err("das, arr, dcd and guard must be 0 to 600 frames");
        }
        if let Some(tenths) = self.sdf_tenths
            && !(10..=Self::MAX).contains(&tenths)
        {
            return Err("sdf must be 1 to 600, or instant");
        }
        Ok(())
    }
}

impl Default for Handling {
    fn default() -> Self {
        Self {
            das_ticks: 100,
            arr_ticks: 20,
            dcd_ticks: 0,
            sdf_tenths: Some(60),
            guard_ticks: 0,
        }
    }
}
