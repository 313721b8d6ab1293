//! Gamepads through evdev, with the codes of the kernel's gamepad specification.

use std::{
    collections::HashSet,
    path::PathBuf,
    thread::{self, JoinHandle},
    time::Duration,
};

use evdev::{AbsoluteAxisCode as Axis, Device, EventSummary, KeyCode};
use twinwell_settings::PadButton;

use super::Pad;

const SCAN_INTERVAL: Duration = Duration::from_secs(1);
/// Keeps axis codes apart from key codes.
const AXES: u32 = 1 << 16;

pub(super) fn run(send: impl Fn(usize, PadButton, bool) + Clone + Send + 'static) {
    // A pad takes the lowest free number, so one that is plugged back in is the same player's.
    let mut readers: Vec<(PathBuf, JoinHandle<()>)> = Vec::new();
    let mut other_devices = HashSet::new();
    loop {
        let entries = std::fs::read_dir("/dev/input")
            .into_iter()
            .flatten()
            .flatten();
        let paths: Vec<_> = entries
            .filter(|it| it.file_name().as_encoded_bytes().starts_with(b"event"))
            .map(|it| it.path())
            .collect();
        other_devices.retain(|path| paths.contains(path));
        for path in paths {
            let is_read = readers
                .iter()
                .any(|(read, thread)| *read == path && !thread.is_finished());
            let Some(Ok(device)) =
                (!is_read && !other_devices.contains(&path)).then(|| Device::open(&path))
            else {
                continue;
            };
            if !device
                .supported_keys()
                .is_some_and(|keys| keys.contains(KeyCode::BTN_SOUTH))
            {
                other_devices.insert(path);
                continue;
            }
            let number = readers
                .iter()
                .position(|(_, thread)| thread.is_finished())
                .unwrap_or(readers.len());
            let send = send.clone();
            let reader = thread::spawn(move || {
                read(device, |button, is_down| send(number, button, is_down))
            });
            readers.splice(number..(number + 1).min(readers.len()), [(path, reader)]);
        }
        thread::sleep(SCAN_INTERVAL);
    }
}

fn read(mut device: Device, send: impl Fn(PadButton, bool)) {
    let ranges = device.get_absinfo().into_iter().flatten();
    let ranges: Vec<_> = ranges
        .map(|(axis, info)| (axis, info.minimum(), info.maximum()))
        .collect();
    let mut pad = Pad::default();
    while let Ok(events) = device.fetch_events() {
        for event in events {
            apply(&mut pad, event.destructure(), &ranges)
                .into_iter()
                .for_each(|(button, is_down)| send(button, is_down));
        }
    }
    pad.release_all()
        .into_iter()
        .for_each(|(button, is_down)| send(button, is_down));
}

/// Changes come out together, at the end of each of the device's reports.
fn apply(
    pad: &mut Pad,
    event: EventSummary,
    ranges: &[(Axis, i32, i32)],
) -> Vec<(PadButton, bool)> {
    match event {
        EventSummary::Synchronization(..) => return pad.changes(),
        EventSummary::Key(_, code, value) => {
            button(code)
                .into_iter()
                .for_each(|button| pad.key(code.0.into(), button, value != 0));
        }
        EventSummary::AbsoluteAxis(_, axis, value) => {
            let (_, least, most) = ranges
                .iter()
                .copied()
                .find(|range| range.0 == axis)
                .unwrap_or((axis, -1, 1));
            let value =
                2.0 * (value as f32 - least as f32) / (most as f32 - least as f32).max(1.0) - 1.0;
            let (negative, positive) = match axis {
                Axis::ABS_X | Axis::ABS_HAT0X => (Some(PadButton::Left), PadButton::Right),
                Axis::ABS_Y | Axis::ABS_HAT0Y => (Some(PadButton::Up), PadButton::Down),
                Axis::ABS_Z => (None, PadButton::TriggerLeft),
                Axis::ABS_RZ => (None, PadButton::TriggerRight),
                _ => return Vec::new(),
            };
            pad.axis(AXES + u32::from(axis.0), value, negative, positive);
        }
        _ => {}
    }
    Vec::new()
}

fn button(code: KeyCode) -> Option<PadButton> {
    Some(match code {
        KeyCode::BTN_DPAD_LEFT => PadButton::Left,
        KeyCode::BTN_DPAD_RIGHT => PadButton::Right,
        KeyCode::BTN_DPAD_UP => PadButton::Up,
        KeyCode::BTN_DPAD_DOWN => PadButton::Down,
        KeyCode::BTN_SOUTH => PadButton::South,
        KeyCode::BTN_EAST => PadButton::East,
        KeyCode::BTN_WEST => PadButton::West,
        KeyCode::BTN_NORTH => PadButton::North,
        KeyCode::BTN_TL => PadButton::ShoulderLeft,
        KeyCode::BTN_TR => PadButton::ShoulderRight,
        KeyCode::BTN_TL2 => PadButton::TriggerLeft,
        KeyCode::BTN_TR2 => PadButton::TriggerRight,
        KeyCode::BTN_SELECT => PadButton::Select,
        KeyCode::BTN_START => PadButton::Start,
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use evdev::{EventType, InputEvent};

    use super::*;

    #[test]
    fn a_report_of_hat_stick_and_key_events_becomes_buttons() {
        let (mut pad, ranges) = (Pad::default(), [(Axis::ABS_X, 0, 255)]);
        let mut feed = |kind: EventType, code, value| {
            apply(
                &mut pad,
                InputEvent::new(kind.0, code, value).destructure(),
                &ranges,
            )
        };
        assert!(feed(EventType::ABSOLUTE, Axis::ABS_HAT0Y.0, -1).is_empty());
        feed(EventType::ABSOLUTE, Axis::ABS_X.0, 10);
        feed(EventType::KEY, KeyCode::BTN_SOUTH.0, 1);
        let pressed =
            [PadButton::Left, PadButton::Up, PadButton::South].map(|button| (button, true));
        assert_eq!(feed(EventType::SYNCHRONIZATION, 0, 0), pressed);
        feed(EventType::ABSOLUTE, Axis::ABS_X.0, 128);
        assert_eq!(
            feed(EventType::SYNCHRONIZATION, 0, 0),
            [(PadButton::Left, false)]
        );
    }
}
