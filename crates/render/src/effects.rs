//! Short-lived decoration. Each effect is a pure function of its event and its age, so a replay
//! looks the same at any frame rate, and none of it touches the game.

use egui::{Color32, Rect, Vec2};
use twinwell_core::Mulberry32;
use twinwell_sim::{Happening, Lock, Spin};

use crate::{Canvas, Text, stage::Frame, theme};

const LONGEST_SECONDS: f64 = 1.6;
/// Only a bot at full tilt, or a replay at 16x, makes more.
const MAX_EFFECTS: usize = 96;

#[derive(Clone, Default)]
pub struct Effects {
    recent: Vec<Effect>,
}

#[derive(Clone)]
struct Effect {
    side: usize,
    born: f64,
    what: Happening,
}

impl Effect {
    /// From 0 to 1 over its first `seconds`; `None` outside them.
    fn progress(&self, now: f64, seconds: f64) -> Option<f32> {
        Some(((now - self.born) / seconds) as f32).filter(|progress| (0.0..1.0).contains(progress))
    }
}

impl Effects {
    /// Notes an event in the well on this side of the stage.
    pub fn add(&mut self, side: usize, what: Happening, seconds: f64) {
        if matches!(
            what,
            Happening::Shifted | Happening::Turned(_) | Happening::Held
        ) {
            return;
        }
        self.recent
            .retain(|effect| seconds - effect.born < LONGEST_SECONDS);
        if self.recent.len() == MAX_EFFECTS {
            self.recent.remove(0);
        }
        self.recent.push(Effect {
            side,
            born: seconds,
            what,
        });
    }

    pub fn clear(&mut self) {
        self.recent.clear();
    }

    /// How far down a well has been knocked, in cells.
    pub(crate) fn nudge(&self, side: usize, now: f64) -> f32 {
        let nudges = self.on(side).filter_map(|effect| {
            let strength = match effect.what {
                Happening::Locked(lock) if lock.dropped_rows > 0 => {
                    0.09 + 0.025 * f32::from(lock.attack.min(6))
                }
                Happening::GarbageRose(rows) => -0.1 - 0.03 * f32::from(rows),
                _ => return None,
            };
            Some(strength * (1.0 - effect.progress(now, 0.18)?).powi(2))
        });
        nudges.sum::<f32>().clamp(-0.35, 0.3)
    }

    /// What goes under the stack, and so can never hide it.
    pub(crate) fn draw_behind(&self, canvas: &mut Canvas, frames: &[Frame], now: f64) {
        if canvas.look.reduced_motion {
            return;
        }
        for effect in &self.recent {
            match (
                &effect.what,
                frames.get(effect.side),
                frames.get(effect.side ^ 1),
            ) {
                (Happening::Locked(lock), Some(frame), _) => {
                    if let Some(progress) = effect.progress(now, 0.22) {
                        draw_trail(canvas, frame, lock, progress);
                    }
                    if let Some(progress) = effect.progress(now, 0.75) {
                        draw_shards(canvas, frame, lock, progress, (effect.born * 1000.0) as u32);
                    }
                }
                (&Happening::Attacked { lines, .. }, Some(to), Some(from)) => {
                    if let Some(progress) = effect.progress(now, 0.36) {
                        draw_comet(canvas, from, to, lines, progress);
                    }
                }
                _ => {}
            }
        }
    }

    pub(crate) fn draw_in_front(&self, canvas: &mut Canvas, frames: &[Frame], now: f64) {
        for (side, frame) in frames.iter().enumerate() {
            for effect in self.on(side) {
                draw_light(canvas, frame, effect, now);
            }
            // Each call-out replaces the last, beside the well.
            let newest = self
                .on(side)
                .rev()
                .find_map(|effect| Some((effect, call_out(&effect.what)?)));
            if let Some((effect, lines)) = newest
                && let Some(progress) = effect.progress(now, LONGEST_SECONDS)
            {
                let slide = if canvas.look.reduced_motion {
                    0.0
                } else {
                    (1.0 - progress).powi(16)
                };
                let (mut row, opacity) = (15.2, (4.0 - 4.0 * progress).min(1.0));
                for (text, size, color) in lines {
                    let style =
                        Text::bold(size * frame.cell, color.gamma_multiply(opacity)).right();
                    canvas.text(frame.at(-1.2 - 0.7 * slide, row), &text, &style);
                    row -= size * 0.5 + 0.55;
                }
            }
        }
    }

    fn on(&self, side: usize) -> impl DoubleEndedIterator<Item = &Effect> {
        self.recent.iter().filter(move |effect| effect.side == side)
    }
}

fn cleared_rows(lock: &Lock) -> impl Iterator<Item = u8> {
    (0..23).filter(|row| lock.cleared_rows >> row & 1 == 1)
}

fn draw_trail(canvas: &mut Canvas, frame: &Frame, lock: &Lock, progress: f32) {
    let cells = lock.placement.cells();
    let color = theme::piece(lock.placement.piece).gamma_multiply(0.42 * (1.0 - progress));
    for (x, y) in cells
        .into_iter()
        .filter(|&(x, y)| !cells.contains(&(x, y + 1)))
    {
        let length = f32::from(lock.dropped_rows).min(19.0 - f32::from(y)) * (1.0 - 0.6 * progress);
        canvas.fade(
            frame.rect(x.into(), f32::from(y) + 1.0, 1.0, length.max(0.0)),
            color,
        );
    }
}

fn draw_shards(canvas: &mut Canvas, frame: &Frame, lock: &Lock, progress: f32, seed: u32) {
    let mut rng = Mulberry32::new(seed);
    let mut spread = || rng.next_f64() as f32;
    let color = theme::piece(lock.placement.piece);
    for row in cleared_rows(lock) {
        for _ in 0..20 {
            let x = 10.0 * spread();
            let (across, up) = ((x - 5.0) * (0.3 + spread()), 3.0 + 13.0 * spread());
            let height = up * progress - 8.0 * progress * progress;
            let at = frame.at(x + across * progress, f32::from(row) + 0.5 + height);
            let tint = color
                .lerp_to_gamma(Color32::WHITE, spread())
                .gamma_multiply(1.0 - progress * progress);
            canvas.shard(
                at,
                (0.14 + 0.26 * spread()) * frame.cell,
                9.0 * spread() * progress,
                tint,
            );
        }
    }
}

/// Light only adds to what is under it.
fn draw_light(canvas: &mut Canvas, frame: &Frame, effect: &Effect, now: f64) {
    let left = |seconds| effect.progress(now, seconds).map(|progress| 1.0 - progress);
    let (cell, is_calm) = (frame.cell, canvas.look.reduced_motion);
    match effect.what {
        Happening::Locked(lock) if lock.cleared_rows == 0 => {
            for ((x, y), left) in lock
                .placement
                .cells()
                .into_iter()
                .zip(left(0.14).into_iter().cycle())
            {
                let light = Color32::WHITE.gamma_multiply(0.26 * left);
                canvas.glow(frame.square(x, y).shrink(0.1 * cell), 0.25 * cell, light);
            }
        }
        Happening::Locked(lock) => {
            for (row, left) in cleared_rows(&lock).zip(left(0.24).into_iter().cycle()) {
                let band = frame.rect(0.0, f32::from(row) + 0.5 - 0.4 * left, 10.0, 0.8 * left);
                canvas.glow(
                    band,
                    0.6 * cell,
                    Color32::WHITE.gamma_multiply(if is_calm { 0.15 } else { 0.3 } * left),
                );
            }
        }
        Happening::GarbageRose(rows) => left(0.3).into_iter().for_each(|left| {
            let risen = frame.rect(0.0, 0.0, 10.0, f32::from(rows).min(20.0));
            canvas.glow(risen, 0.8 * cell, theme::DANGER.gamma_multiply(0.3 * left));
        }),
        Happening::KnockedOut if !is_calm => left(0.6).into_iter().for_each(|left| {
            canvas.glow(
                frame.rect(0.0, 0.0, 10.0, 20.0),
                3.0 * cell,
                theme::DANGER.gamma_multiply(0.4 * left * left),
            );
        }),
        _ => {}
    }
}

/// An attack, arcing from its sender's well to the foot of the other's meter.
fn draw_comet(canvas: &mut Canvas, from: &Frame, to: &Frame, lines: u8, progress: f32) {
    let (start, end) = (from.at(5.0, 7.0), to.at(-0.4, 0.8));
    let apex = start.lerp(end, 0.5) - Vec2::DOWN * 13.0 * to.cell;
    for link in 0..14u8 {
        let (along, fade) = (
            progress - 0.016 * f32::from(link),
            1.0 - f32::from(link) / 14.0,
        );
        if along >= 0.0 {
            let at = start.lerp(apex, along).lerp(apex.lerp(end, along), along);
            let size = (0.3 + 0.07 * f32::from(lines.min(8))) * fade * to.cell;
            let light = from.accent.gamma_multiply(0.75 * fade);
            canvas.glow(
                Rect::from_center_size(at, Vec2::splat(size)),
                size + 0.4 * to.cell,
                light,
            );
        }
    }
}

/// Lines of text, each with its size in cells.
fn call_out(what: &Happening) -> Option<Vec<(String, f32, Color32)>> {
    let lock = match what {
        Happening::Locked(lock) => lock,
        Happening::LevelUp(level) => {
            return Some(vec![(format!("LEVEL {level}"), 0.9, theme::GOOD)]);
        }
        _ => return None,
    };
    let cleared = lock.cleared_rows.count_ones() as usize;
    let spin = if lock.spin == Spin::Mini {
        "MINI SPIN"
    } else {
        "T-SPIN"
    };
    let name = ["", "SINGLE", "DOUBLE", "TRIPLE", "QUAD"][cleared.min(4)];
    let lines = [
        (
            lock.spin != Spin::None,
            spin.into(),
            0.8,
            theme::piece(lock.placement.piece),
        ),
        (cleared > 0, name.into(), 1.0, theme::TEXT),
        (lock.back_to_back, "BACK-TO-BACK".into(), 0.58, theme::EMBER),
        (
            lock.combo > 1,
            format!("{} COMBO", lock.combo.saturating_sub(1)),
            0.75,
            theme::TIDE,
        ),
        (lock.perfect_clear, "ALL CLEAR".into(), 0.8, theme::GOOD),
    ];
    let shown = lines
        .into_iter()
        .filter(|line| line.0)
        .map(|(_, text, size, color)| (text, size, color));
    Some(shown.collect::<Vec<_>>()).filter(|lines| !lines.is_empty())
}
