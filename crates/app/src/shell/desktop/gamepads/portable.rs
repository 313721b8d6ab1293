//! Gamepads through gilrs.

use std::collections::HashMap;

use gilrs::{Axis, Button, EventType, Gilrs};
use twinwell_settings::PadButton;

use super::Pad;

pub(super) fn run(send: impl Fn(usize, PadButton, bool)) {
    let Ok(mut gilrs) = Gilrs::new() else {
        return tracing::debug!("gamepads are not available");
    };
    let mut pads: HashMap<usize, Pad> = HashMap::new();
    loop {
        let Some(event) = gilrs.next_event_blocking(None) else {
            continue;
        };
        let (number, pad) = (event.id.into(), pads.entry(event.id.into()).or_default());
        match event.event {
            EventType::ButtonPressed(key, _) => {
                button(key).into_iter().for_each(|it| pad.key(0, it, true))
            }
            EventType::ButtonReleased(key, _) => {
                button(key).into_iter().for_each(|it| pad.key(0, it, false))
            }
            EventType::AxisChanged(Axis::LeftStickX, value, _) => {
                pad.axis(1, value, Some(PadButton::Left), PadButton::Right)
            }
            EventType::AxisChanged(Axis::LeftStickY, value, _) => {
                pad.axis(2, value, Some(PadButton::Down), PadButton::Up)
            }
            _ => {}
        }
        let changes = if event.event == EventType::Disconnected {
            pad.release_all()
        } else {
            pad.changes()
        };
        changes
            .into_iter()
            .for_each(|(button, is_down)| send(number, button, is_down));
    }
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
