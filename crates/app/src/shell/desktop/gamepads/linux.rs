//! Gamepads through evdev, with the codes of the kernel's gamepad specification.

use std::{
    collections::{HashMap, HashSet},
    fs,
    ops::RangeInclusive,
    path::PathBuf,
    thread::{self, JoinHandle},
    time::Duration,
};

use evdev::{AbsoluteAxisCode as Axis, Device, EventSummary, KeyCode};
use twinwell_settings::PadButton;

use crate::shell::pad::{Pad, PadChange};

const SCAN_INTERVAL: Duration = Duration::from_secs(1);

/// The values that each axis can take, by its code.
type AxisRanges = HashMap<u16, RangeInclusive<i32>>;

/// The thread that reads one gamepad, until that is unplugged.
struct Reader {
    path: PathBuf,
    thread: JoinHandle<()>,
}

/// Never returns. `send` takes a pad's number and its change.
pub(super) fn run(send: impl Fn(usize, PadChange) + Clone + Send + 'static) {
    // Indexed by the pad's number.
    let mut readers: Vec<Reader> = Vec::new();
    let mut other_devices = HashSet::new();
    loop {
        let paths = device_paths();
        other_devices.retain(|path| paths.contains(path));
        for path in paths {
            let is_read = |reader: &Reader| reader.path == path && !reader.thread.is_finished();
            if other_devices.contains(&path) || readers.iter().any(is_read) {
                continue;
            }
            // Most devices are not ours to open. A new gamepad may become so by the next scan.
            let Ok(device) = Device::open(&path) else {
                continue;
            };
            if is_gamepad(&device) {
                start_reader(&mut readers, path, device, send.clone());
            } else {
                other_devices.insert(path);
            }
        }
        thread::sleep(SCAN_INTERVAL);
    }
}

fn device_paths() -> Vec<PathBuf> {
    let Ok(entries) = fs::read_dir("/dev/input") else {
        return Vec::new();
    };
    entries
        .flatten()
        .filter(|entry| entry.file_name().as_encoded_bytes().starts_with(b"event"))
        .map(|entry| entry.path())
        .collect()
}

fn is_gamepad(device: &Device) -> bool {
    device
        .supported_keys()
        .is_some_and(|keys| keys.contains(KeyCode::BTN_SOUTH))
}

/// A pad takes the lowest free number, so one that is plugged back in is the same player's.
fn start_reader(
    readers: &mut Vec<Reader>,
    path: PathBuf,
    device: Device,
    send: impl Fn(usize, PadChange) + Send + 'static,
) {
    let free = readers
        .iter()
        .position(|reader| reader.thread.is_finished());
    let number = free.unwrap_or(readers.len());
    let thread = thread::spawn(move || read(device, |change| send(number, change)));
    let reader = Reader { path, thread };
    match free {
        Some(number) => readers[number] = reader,
        None => readers.push(reader),
    }
}

fn read(mut device: Device, send: impl Fn(PadChange)) {
    let mut ranges = AxisRanges::new();
    for (axis, info) in device.get_absinfo().into_iter().flatten() {
        ranges.insert(axis.0, info.minimum()..=info.maximum());
    }

    let mut pad = Pad::default();
    while let Ok(events) = device.fetch_events() {
        for event in events {
            for change in apply(&mut pad, event.destructure(), &ranges) {
                send(change);
            }
        }
    }
    for change in pad.release_all() {
        send(change);
    }
}

/// Changes come out together, at the end of each of the device's reports.
fn apply(pad: &mut Pad, event: EventSummary, ranges: &AxisRanges) -> Vec<PadChange> {
    match event {
        EventSummary::Synchronization(..) => return pad.changes(),
        EventSummary::Key(_, code, value) => {
            if let Some(button) = button(code) {
                pad.key(button, value != 0);
            }
        }
        EventSummary::AbsoluteAxis(_, axis, value) => {
            let range = ranges.get(&axis.0).unwrap_or(&(-1..=1));
            apply_axis(pad, axis, normalized(value, range));
        }
        _ => {}
    }
    Vec::new()
}

fn apply_axis(pad: &mut Pad, axis: Axis, value: f32) {
    match axis {
        Axis::ABS_X | Axis::ABS_HAT0X => {
            pad.stick(axis.0, value, PadButton::Left, PadButton::Right)
        }
        Axis::ABS_Y | Axis::ABS_HAT0Y => pad.stick(axis.0, value, PadButton::Up, PadButton::Down),
        Axis::ABS_Z => pad.half_axis(axis.0, value, PadButton::TriggerLeft),
        Axis::ABS_RZ => pad.half_axis(axis.0, value, PadButton::TriggerRight),
        _ => {}
    }
}

/// From -1 at the start of the range to 1 at its end.
fn normalized(value: i32, range: &RangeInclusive<i32>) -> f32 {
    let start = *range.start() as f32;
    let width = (*range.end() as f32 - start).max(1.0);
    2.0 * (value as f32 - start) / width - 1.0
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
    use crate::shell::pad::tests::{pressed, released};

    #[test]
    fn a_report_of_hat_stick_and_key_events_becomes_buttons() {
        let mut pad = Pad::default();
        let ranges = AxisRanges::from([(Axis::ABS_X.0, 0..=255)]);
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
        let expected = [PadButton::Left, PadButton::Up, PadButton::South].map(pressed);
        assert_eq!(feed(EventType::SYNCHRONIZATION, 0, 0), expected);
        feed(EventType::ABSOLUTE, Axis::ABS_X.0, 128);
        assert_eq!(
            feed(EventType::SYNCHRONIZATION, 0, 0),
            [released(PadButton::Left)]
        );
    }
}
