//! Moves as key presses.

use twinwell_sim::{Action, Edge, Input, Player, Turn};

use crate::movegen::Move;

/// A frame's input in the making.
pub(super) struct Keys {
    pub(super) input: Input,
    tick: u32,
}

impl Keys {
    /// Lets go of whatever a player was holding when the CPU took the seat.
    pub(super) fn releasing(player: &Player) -> Self {
        let mut keys = Self {
            input: Input::default(),
            tick: 0,
        };
        let held = player.keys();
        if held.left.is_some() {
            keys.tap(&[Action::ReleaseLeft]);
        }
        if held.right.is_some() {
            keys.tap(&[Action::ReleaseRight]);
        }
        if held.soft {
            keys.tap(&[Action::ReleaseSoftDrop]);
        }
        keys
    }

    /// Returns whether the frame had room for it.
    pub(super) fn press(&mut self, step: Move) -> bool {
        self.tap(match step {
            Move::Left => &[Action::PressLeft, Action::ReleaseLeft],
            Move::Right => &[Action::PressRight, Action::ReleaseRight],
            Move::Turn(Turn::Clockwise) => &[Action::Clockwise],
            Move::Turn(Turn::CounterClockwise) => &[Action::CounterClockwise],
            Move::Turn(Turn::Half) => &[Action::Flip],
            Move::SonicDrop => &[Action::PressSoftDrop, Action::ReleaseSoftDrop],
        })
    }

    /// Drops at this tick of the frame, or after the keys before it.
    pub(super) fn hard_drop(&mut self, tick: u32) {
        self.tick = self.tick.max(tick);
        self.tap(&[Action::HardDrop]);
    }

    /// Adds all of these edges, or none if the frame has no room.
    pub(super) fn tap(&mut self, actions: &[Action]) -> bool {
        if self.input.edges().len() + actions.len() > Input::MAX_EDGES {
            return false;
        }
        for &action in actions {
            // Soft drop acts only once a tick has passed.
            self.tick += u32::from(action == Action::ReleaseSoftDrop);
            self.input.push(Edge::new(self.tick, action));
        }
        true
    }
}
