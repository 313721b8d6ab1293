//! One event that is being shown, and its age.

use twinwell_sim::{Happening, Lock};

use crate::well_grid::SHOWN_ROWS;

/// No effect lasts longer.
pub(super) const LONGEST_SECONDS: f64 = 1.6;

#[derive(Clone)]
pub(super) struct Effect {
    /// The index of its well, from the left.
    pub(super) side: usize,
    pub(super) start_seconds: f64,
    pub(super) what: Happening,
}

impl Effect {
    /// Rises from 0 to 1 over its first `seconds`. It is `None` before and after them.
    pub(super) fn progress(&self, now: f64, seconds: f64) -> Option<f32> {
        let progress = ((now - self.start_seconds) / seconds) as f32;
        (0.0..1.0).contains(&progress).then_some(progress)
    }

    /// As `progress`, but falls from 1 to 0.
    pub(super) fn remaining(&self, now: f64, seconds: f64) -> Option<f32> {
        Some(1.0 - self.progress(now, seconds)?)
    }
}

/// The middle of each row that a lock cleared and that is in view.
pub(super) fn cleared_row_middles(lock: &Lock) -> impl Iterator<Item = f32> {
    (0..SHOWN_ROWS)
        .filter(|row| lock.cleared_rows & (1 << row) != 0)
        .map(|row| f32::from(row) + 0.5)
}
