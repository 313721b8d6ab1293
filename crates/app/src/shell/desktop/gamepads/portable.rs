//! Gamepads through gilrs.

use std::collections::HashMap;

use gilrs::{Axis, Button, EventType, Gilrs};
use twinwell_settings::PadButton;

use crate::shell::pad::{Pad, PadChange};

/// Never returns, unless gamepads are not available. `send` takes a pad's number and its change.
pub(super) fn run(send: impl Fn(usize, PadChange)) {
    let mut gilrs = match Gilrs::new() {
        Ok(gilrs) => gilrs,
        Err(error) => {
            tracing::debug!("gamepads are not available: {error}");
            return;
        }
    };
    let mut pads: HashMap<usize, Pad> = HashMap::new();
    loop {
        let Some(event) = gilrs.next_event_blocking(None) else {
            continue;
        };
        let number = usize::from(event.id);
        for change in apply(pads.entry(number).or_default(), event.event) {
            send(number, change);
        }
    }
}

fn apply(pad: &mut Pad, event: EventType) -> Vec<PadChange> {
    match event {
        EventType::Disconnected => return pad.release_all(),
        EventType::ButtonPressed(key, _) | EventType::ButtonReleased(key, _) => {
            if let Some(button) = button(key) {
                pad.key(button, matches!(event, EventType::ButtonPressed(..)));
            }
        }
        EventType::AxisChanged(Axis::LeftStickX, value, _) => {
            pad.stick(0, value, PadButton::Left, PadButton::Right)
        }
        EventType::AxisChanged(Axis::LeftStickY, value, _) => {
            pad.stick(1, value, PadButton::Down, PadButton::Up)
        }
        _ => {}
    }
    pad.changes()
}

fn button(button: Button) -> Option<PadButton> {
    Some(match button {
        Button::DPadLeft => PadButton::Left,
        Button::DPadRight => PadButton::Right,
        Button::DPadUp => PadButton::Up,
        Button::DPadDown => PadButton::Down,
        Button::South => PadButton::South,
        Button::East => PadButton::East,
        Button::West => PadButton::West,
        Button::North => PadButton::North,
        Button::LeftTrigger => PadButton::ShoulderLeft,
        Button::RightTrigger => PadButton::ShoulderRight,
        Button::LeftTrigger2 => PadButton::TriggerLeft,
        Button::RightTrigger2 => PadButton::TriggerRight,
        Button::Select => PadButton::Select,
        Button::Start => PadButton::Start,
        _ => return None,
    })
}
