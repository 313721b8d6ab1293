//! Gamepads, which a page can only poll.

use twinwell_settings::{PadButton, PadButton::*};
use wasm_bindgen::JsCast;
use web_sys::{Gamepad, GamepadButton};

use super::page;
use crate::{
    controls::ButtonEvent,
    shell::pad::{Pad, PadChange},
};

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
    /// What has changed since the last call, stamped with the time that the browser saw it.
    pub(super) fn poll(&mut self) -> Vec<ButtonEvent> {
        let Ok(connected) = page::window().navigator().get_gamepads() else {
            return Vec::new();
        };
        let mut events = Vec::new();
        for (number, pad) in self.0.iter_mut().enumerate() {
            let device = connected.get(number as u32);
            let mut time = page::now();
            let changes = if device.is_object() {
                let device: Gamepad = device.unchecked_into();
                time = time.min(page::time(device.timestamp()));
                read(&device, pad)
            } else {
                pad.release_all()
            };
            for change in changes {
                events.push(ButtonEvent::pad(
                    number,
                    change.button,
                    change.is_down,
                    time,
                ));
            }
        }
        events
    }
}

fn read(device: &Gamepad, pad: &mut Pad) -> Vec<PadChange> {
    let buttons = device.buttons();
    for (index, button) in BUTTONS {
        let state = buttons.get(index);
        pad.key(
            button,
            state.is_object() && state.unchecked_ref::<GamepadButton>().pressed(),
        );
    }
    let axes = device.axes();
    let tilt = |axis| axes.get(axis).as_f64().unwrap_or(0.0) as f32;
    pad.stick(0, tilt(0), Left, Right);
    pad.stick(1, tilt(1), Up, Down);
    pad.changes()
}
