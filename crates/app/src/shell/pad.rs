//! From a gamepad's keys and axes to presses and releases.

use twinwell_settings::PadButton;

/// A stick engages further out than it lets go, so that it cannot chatter at the threshold.
const ENGAGE: f32 = 0.6;
const RELEASE: f32 = 0.4;

/// The part of a gamepad that holds a button down. A stick and a d-pad can both hold Left.
#[derive(Clone, Copy, PartialEq)]
enum Source {
    Key,
    /// By a number that tells it from the pad's other axes.
    Axis(u16),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct PadChange {
    pub(super) button: PadButton,
    pub(super) is_down: bool,
}

/// One gamepad's buttons, as both its keys and its axes hold them.
#[derive(Default)]
pub(super) struct Pad {
    held: Vec<(Source, PadButton)>,
    /// The buttons that were down at the last call of `changes`.
    reported: Vec<PadButton>,
}

impl Pad {
    pub(super) fn key(&mut self, button: PadButton, is_down: bool) {
        self.set(Source::Key, button, is_down);
    }

    /// An axis with a button at each end. `value` runs from -1 to 1.
    pub(super) fn stick(
        &mut self,
        axis: u16,
        value: f32,
        negative: PadButton,
        positive: PadButton,
    ) {
        self.half_axis(axis, -value, negative);
        self.half_axis(axis, value, positive);
    }

    /// An axis with a button at its positive end, such as a trigger.
    pub(super) fn half_axis(&mut self, axis: u16, value: f32, button: PadButton) {
        let source = Source::Axis(axis);
        let threshold = if self.held.contains(&(source, button)) {
            RELEASE
        } else {
            ENGAGE
        };
        self.set(source, button, value > threshold);
    }

    fn set(&mut self, source: Source, button: PadButton, is_down: bool) {
        self.held.retain(|&held| held != (source, button));
        if is_down {
            self.held.push((source, button));
        }
    }

    /// What has changed since the last call. Left and Right come before Up and Down, so that the
    /// game can tell a diagonal from a plain Up.
    pub(super) fn changes(&mut self) -> Vec<PadChange> {
        let mut down: Vec<_> = self.held.iter().map(|&(_, button)| button).collect();
        down.sort_by_key(|&button| button as u8);
        down.dedup();

        let mut changes = Vec::new();
        for &button in &self.reported {
            if !down.contains(&button) {
                changes.push(PadChange {
                    button,
                    is_down: false,
                });
            }
        }
        for &button in &down {
            if !self.reported.contains(&button) {
                changes.push(PadChange {
                    button,
                    is_down: true,
                });
            }
        }
        self.reported = down;
        changes
    }

    /// For a pad that has been unplugged.
    pub(super) fn release_all(&mut self) -> Vec<PadChange> {
        self.held.clear();
        self.changes()
    }
}

#[cfg(test)]
pub(super) mod tests {
    use super::{PadButton::*, *};

    pub(in crate::shell) fn pressed(button: PadButton) -> PadChange {
        PadChange {
            button,
            is_down: true,
        }
    }

    pub(in crate::shell) fn released(button: PadButton) -> PadChange {
        PadChange {
            button,
            is_down: false,
        }
    }

    #[test]
    fn a_stick_does_not_chatter_and_unplugging_lets_go() {
        let mut pad = Pad::default();
        let mut tilt = |value| {
            pad.stick(0, value, Left, Right);
            pad.changes()
        };
        assert_eq!(tilt(0.5), []);
        assert_eq!(tilt(0.7), [pressed(Right)]);
        assert_eq!(tilt(0.5), []);
        assert_eq!(tilt(0.65), []);
        assert_eq!(tilt(-1.0), [released(Right), pressed(Left)]);
        assert_eq!(pad.release_all(), [released(Left)]);
    }

    #[test]
    fn a_diagonal_reports_its_side_first() {
        let mut pad = Pad::default();
        pad.key(Up, true);
        pad.key(Right, true);
        assert_eq!(pad.changes(), [pressed(Right), pressed(Up)]);
    }
}
