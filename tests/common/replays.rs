//! Finding the golden replays, and reading what a player pressed.

use twinwell_input::Key;
use twinwell_play::Replay;

/// The path of a golden replay.
pub fn golden(name: &str) -> String {
    format!("{}/replays/v1/{name}.twr", env!("CARGO_MANIFEST_DIR"))
}

/// The keys that a seat pressed, in order.
pub fn presses(replay: &Replay, seat: usize) -> Vec<Key> {
    let mut keys = Vec::new();
    for frame in 0..replay.frames() {
        for edge in replay.input(seat, frame).edges() {
            if edge.action().is_press() {
                keys.extend(Key::of(edge.action()));
            }
        }
    }
    keys
}
