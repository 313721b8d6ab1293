//! The game's eight controls, and the simulation's actions that they stand for.

use serde::{Deserialize, Serialize};
use twinwell_sim::{Action, HeldKeys};

/// A control of the game, whatever is bound to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Key {
    Left,
    Right,
    /// Soft drop.
    Soft,
    /// Hard drop.
    Hard,
    /// A quarter turn clockwise.
    Cw,
    /// A quarter turn counter-clockwise.
    Ccw,
    /// A half turn.
    Flip,
    Hold,
}

impl Key {
    /// In the order of their declaration, so that `key as usize` is an index into it.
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

    /// `None` for the release of a key that acts only once, when it is pressed.
    pub fn action(self, is_down: bool) -> Option<Action> {
        if is_down {
            Some(self.press())
        } else {
            self.release()
        }
    }

    /// The key that an action presses or releases.
    pub fn of(action: Action) -> Option<Self> {
        Self::ALL
            .into_iter()
            .find(|key| key.press() == action || key.release() == Some(action))
    }

    /// Only left, right and soft drop can be held, so it is `false` for the others.
    pub fn is_down_in(self, held: HeldKeys) -> bool {
        match self {
            Self::Left => held.left.is_some(),
            Self::Right => held.right.is_some(),
            Self::Soft => held.soft,
            _ => false,
        }
    }

    fn press(self) -> Action {
        match self {
            Self::Left => Action::PressLeft,
            Self::Right => Action::PressRight,
            Self::Soft => Action::PressSoftDrop,
            Self::Hard => Action::HardDrop,
            Self::Cw => Action::Clockwise,
            Self::Ccw => Action::CounterClockwise,
            Self::Flip => Action::Flip,
            Self::Hold => Action::Hold,
        }
    }

    fn release(self) -> Option<Action> {
        match self {
            Self::Left => Some(Action::ReleaseLeft),
            Self::Right => Some(Action::ReleaseRight),
            Self::Soft => Some(Action::ReleaseSoftDrop),
            _ => None,
        }
    }
}
