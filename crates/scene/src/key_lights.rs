//! The keys beside a well that show a viewer what the player is pressing.

use twinwell_input::Key;
use twinwell_render::KeyLight;
use twinwell_sim::Game;

use crate::Replay;

/// A press takes this long to fade, so that the eye catches it.
const FADE_FRAMES: u32 = 8;

/// A key is fully lit while it is held, and otherwise shows its last press fading.
pub(crate) fn key_lights(replay: &Replay, game: &Game, seat: usize) -> [KeyLight; 8] {
    let held = game.player(seat).keys();
    let mut lights = Key::ALL.map(|key| KeyLight {
        label: label(key),
        brightness: if key.is_down_in(held) { 1.0 } else { 0.0 },
    });

    for age in 0..FADE_FRAMES.min(game.frame()) {
        let brightness = 1.0 - age as f32 / FADE_FRAMES as f32;
        for edge in replay.input(seat, game.frame() - 1 - age).edges() {
            if edge.action().is_press()
                && let Some(key) = Key::of(edge.action())
            {
                let light = &mut lights[key as usize];
                light.brightness = light.brightness.max(brightness);
            }
        }
    }
    lights
}

fn label(key: Key) -> &'static str {
    match key {
        Key::Left => "LEFT",
        Key::Right => "RIGHT",
        Key::Soft => "SOFT",
        Key::Hard => "HARD",
        Key::Cw => "CW",
        Key::Ccw => "CCW",
        Key::Flip => "180",
        Key::Hold => "HOLD",
    }
}
