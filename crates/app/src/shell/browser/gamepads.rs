//! Gamepads, which a page can only poll.

use std::time::Duration;

use twinwell_settings::{PadButton, PadButton::*};
use wasm_bindgen::JsCast;
use web_sys::{Gamepad, GamepadButton};

use super::page;
use crate::shell::pad::Pad;

/// By their index in the standard layout.
const BUTTONS: [(u32, PadButton); 14] = [
    (0, South),
    (1, East),
    (2, West),
    (3, North),
    (4, ShoulderLeft),
    (5, ShoulderRight),
    (6, TriggerLeft),
    (7, TriggerRight),
    (8, Select),
    (9, Start),
    (12, Up),
    (13, Down),
    (14, Left),
    (15, Right),
];

#[derive(Default)]
pub(super) struct Gamepads([Pad; 4]);

impl Gamepads {
    /// Each with its pad's number, whether it is down, and when the browser saw it change.
    pub(super) fn changes(&mut self) -> Vec<(usize, PadButton, bool, Duration)> {
        let Ok(connected) = page::window().navigator().get_gamepads() else {
            return Vec::new();
        };
        let (now, mut all) = (page::now(), Vec::new());
        for (number, pad) in self.0.iter_mut().enumerate() {
            let device = connected.get(number as u32);
            let (changes, time) = match device.is_object().then(|| device.unchecked_into()) {
                Some(device) => (read(&device, pad), page::time(device.timestamp()).min(now)),
                None => (pad.release_all(), now),
            };
            all.extend(
                changes
                    .into_iter()
                    .map(|(button, is_down)| (number, button, is_down, time)),
            );
        }
        all
    }
}

fn read(device: &Gamepad, pad: &mut Pad) -> Vec<(PadButton, bool)> {
    let (buttons, axes) = (device.buttons(), device.axes());
    for (index, button) in BUTTONS {
        let state = buttons.get(index);
        pad.key(
            0,
            button,
            state.is_object() && state.unchecked_ref::<GamepadButton>().pressed(),
        );
    }
    let tilt = |axis| axes.get(axis).as_f64().unwrap_or(0.0) as f32;
    pad.axis(1, tilt(0), Some(Left), Right);
    pad.axis(2, tilt(1), Some(Up), Down);
    pad.changes()
}
