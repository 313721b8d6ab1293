//! From a gamepad's keys and axes to presses and releases.

use twinwell_settings::PadButton;

/// A stick engages further out than it lets go, so that it cannot chatter at the threshold.
const ENGAGE: f32 = 0.6;
const RELEASE: f32 = 0.4;

/// One gamepad's buttons, as both its keys and its axes hold them.
#[derive(Default)]
pub(super) struct Pad {
    /// Each with the code of the key or axis that holds it.
    held: Vec<(u32, PadButton)>,
    reported: Vec<PadButton>,
}

impl Pad {
    pub(super) fn key(&mut self, source: u32, button: PadButton, is_down: bool) {
        self.held.retain(|&held| held != (source, button));
        self.held.extend(is_down.then_some((source, button)));
    }

    /// `value` runs from -1 to 1.
    pub(super) fn axis(
        &mut self,
        source: u32,
        value: f32,
        negative: Option<PadButton>,
        positive: PadButton,
    ) {
        for (button, reach) in negative
            .map(|it| (it, -value))
            .into_iter()
            .chain([(positive, value)])
        {
            let threshold = if self.held.contains(&(source, button)) {
                RELEASE
            } else {
                ENGAGE
            };
            self.key(source, button, reach > threshold);
        }
    }

    /// What has changed. Sides come before up and down, so that a diagonal is known for one.
    pub(super) fn changes(&mut self) -> Vec<(PadButton, bool)> {
        let mut down: Vec<_> = self.held.iter().map(|&(_, button)| button).collect();
        down.sort_by_key(|&button| button as u8);
        down.dedup();
        let released = self
            .reported
            .iter()
            .filter(|it| !down.contains(it))
            .map(|&it| (it, false));
        let pressed = down
            .iter()
            .filter(|it| !self.reported.contains(it))
            .map(|&it| (it, true));
        let changes = released.chain(pressed).collect();
        self.reported = down;
        changes
    }

    /// For a pad that has been unplugged.
    pub(super) fn release_all(&mut self) -> Vec<(PadButton, bool)> {
        self.held.clear();
        self.changes()
    }
}

#[cfg(test)]
mod tests {
    use super::{PadButton::*, *};

    #[test]
    fn a_stick_does_not_chatter_and_unplugging_lets_go() {
        let mut pad = Pad::default();
        let mut tilt = |value| {
            pad.axis(0, value, Some(Left), Right);
            pad.changes()
        };
        assert_eq!(
            [0.5, 0.7, 0.5, 0.65].map(&mut tilt),
            [vec![], vec![(Right, true)], vec![], vec![]]
        );
        assert_eq!(tilt(-1.0), [(Right, false), (Left, true)]);
        assert_eq!(pad.release_all(), [(Left, false)]);
    }

    #[test]
    fn a_diagonal_reports_its_side_first() {
        let mut pad = Pad::default();
        pad.key(1, Up, true);
        pad.key(2, Right, true);
        assert_eq!(pad.changes(), [(Right, true), (Up, true)]);
    }
}
