//! Remembers the last moments' events, and hands each to the effects that show it.

use twinwell_sim::Happening;

use super::effect::{Effect, LONGEST_SECONDS};
use super::{callout, flashes, particles};
use crate::canvas::Canvas;
use crate::well_grid::WellGrid;

/// Only a bot at full speed, or a replay at 16x, makes more.
const MAX_EFFECTS: usize = 96;

const SHAKE_SECONDS: f64 = 0.18;
// A hard drop knocks its well down, and rising garbage knocks it up.
const DROP_SHAKE: f32 = 0.09;
const DROP_SHAKE_PER_ATTACK_LINE: f32 = 0.025;
const MAX_SHAKING_ATTACK_LINES: u8 = 6;
const GARBAGE_SHAKE: f32 = 0.1;
const GARBAGE_SHAKE_PER_ROW: f32 = 0.03;
const MAX_SHAKE_UP: f32 = 0.35;
const MAX_SHAKE_DOWN: f32 = 0.3;

/// The effects that are showing on a stage. Times are in seconds, on any one clock.
#[derive(Clone, Default)]
pub struct Effects {
    /// Oldest first.
    recent: Vec<Effect>,
}

impl Effects {
    /// Notes an event in the well on this side of the stage.
    pub fn add(&mut self, side: usize, what: Happening, seconds: f64) {
        // These show nothing, and are so common that they would crowd out the rest.
        if matches!(
            what,
            Happening::Shifted | Happening::Turned(_) | Happening::Held
        ) {
            return;
        }
        self.recent
            .retain(|effect| seconds - effect.start_seconds < LONGEST_SECONDS);
        if self.recent.len() == MAX_EFFECTS {
            self.recent.remove(0);
        }
        self.recent.push(Effect {
            side,
            start_seconds: seconds,
            what,
        });
    }

    pub fn clear(&mut self) {
        self.recent.clear();
    }

    /// The wells, each moved by the knocks that it has just taken.
    pub(crate) fn shake(&self, canvas: &Canvas, grids: &[WellGrid], now: f64) -> Vec<WellGrid> {
        let mut shaken = grids.to_vec();
        if canvas.look.reduced_motion {
            return shaken;
        }
        for (side, grid) in shaken.iter_mut().enumerate() {
            let down: f32 = self.on(side).filter_map(|effect| knock(effect, now)).sum();
            let down = down.clamp(-MAX_SHAKE_UP, MAX_SHAKE_DOWN);
            *grid = grid.lowered(canvas.snap(grid.points(down)));
        }
        shaken
    }

    /// Draws what is solid, which goes under the stack so that it can never hide it.
    pub(crate) fn draw_behind(&self, canvas: &mut Canvas, grids: &[WellGrid], now: f64) {
        if canvas.look.reduced_motion {
            return;
        }
        for effect in &self.recent {
            particles::draw(canvas, grids, effect, now);
        }
    }

    pub(crate) fn draw_in_front(&self, canvas: &mut Canvas, grids: &[WellGrid], now: f64) {
        for (side, grid) in grids.iter().enumerate() {
            for effect in self.on(side) {
                flashes::draw(canvas, grid, effect, now);
            }
            callout::draw_newest(canvas, grid, self.on(side), now);
        }
    }

    fn on(&self, side: usize) -> impl DoubleEndedIterator<Item = &Effect> {
        self.recent.iter().filter(move |effect| effect.side == side)
    }
}

/// How far down this effect has its well.
fn knock(effect: &Effect, now: f64) -> Option<f32> {
    let strength = match effect.what {
        Happening::Locked(lock) if lock.dropped_rows > 0 => {
            let lines = lock.attack.min(MAX_SHAKING_ATTACK_LINES);
            DROP_SHAKE + DROP_SHAKE_PER_ATTACK_LINE * f32::from(lines)
        }
        Happening::GarbageRose(rows) => -(GARBAGE_SHAKE + GARBAGE_SHAKE_PER_ROW * f32::from(rows)),
        _ => return None,
    };
    Some(strength * effect.remaining(now, SHAKE_SECONDS)?.powi(2))
}
