use serde::{Deserialize, Serialize};
use twinwell_sim::Action;

/// A control of the game, whatever is bound to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Key {
    Left,
    Right,
    Soft,
    Hard,
    Cw,
    Ccw,
    Flip,
    Hold,
}

impl Key {
    pub const ALL: [Self; 8] = [
        Self::Left,
        Self::Right,
        Self::Soft,
        Self::Hard,
        Self::Cw,
        Self::Ccw,
        Self::Flip,
        Self::Hold,
    ];

    /// `None` for the releases that don't matter.
    pub fn action(self, is_down: bool) -> Option<Action> {
        let (press, release) = match self {
            Self::Left => (Action::PressLeft, Some(Action::ReleaseLeft)),
            Self::Right => (Action::PressRight, Some(Action::ReleaseRight)),
            Self::Soft => (Action::PressSoftDrop, Some(Action::ReleaseSoftDrop)),
            Self::Hard => (Action::HardDrop, None),
            Self::Cw => (Action::Clockwise, None),
            Self::Ccw => (Action::CounterClockwise, None),
            Self::Flip => (Action::Flip, None),
            Self::Hold => (Action::Hold, None),
        };
        if is_down { Some(press) } else { release }
    }

    /// The key that an action presses or releases.
    pub fn of(action: Action) -> Option<Self> {
        Self::ALL
            .into_iter()
            .find(|key| key.action(action.is_press()) == Some(action))
    }
}
