//! From physical buttons to the game's controls, by the player's bindings.

use std::time::Duration;

use twinwell_input::Key;
use twinwell_settings::{Bindings, Button, Control, PadButton, Settings};
use winit::keyboard::KeyCode;

/// A key or a gamepad's button went down or up.
#[derive(Clone, Copy)]
pub struct ButtonEvent {
    pub(crate) source: DeviceButton,
    pub(crate) is_down: bool,
    /// When it happened, on the clock that the app is updated with.
    pub(crate) time: Duration,
}

impl ButtonEvent {
    pub fn key(code: KeyCode, is_down: bool, time: Duration) -> Self {
        let source = DeviceButton::Key(code);
        Self {
            source,
            is_down,
            time,
        }
    }

    /// Gamepads are numbered from 0.
    pub fn pad(pad: usize, button: PadButton, is_down: bool, time: Duration) -> Self {
        let source = DeviceButton::Pad { pad, button };
        Self {
            source,
            is_down,
            time,
        }
    }
}

/// One button of one device.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum DeviceButton {
    Key(KeyCode),
    Pad { pad: usize, button: PadButton },
}

impl DeviceButton {
    /// The button as bindings name it, which is the same on every gamepad.
    pub(crate) fn button(self) -> Button {
        match self {
            Self::Key(code) => Button::Key(code),
            Self::Pad { button, .. } => Button::Pad(button),
        }
    }
}

/// What a button does, and for which of the local players.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Meaning {
    pub(crate) player: usize,
    pub(crate) control: Control,
}

/// The bindings that apply with so many players at this machine.
pub(crate) struct KeyMap<'a> {
    pub(crate) settings: &'a Settings,
    pub(crate) players: usize,
}

impl KeyMap<'_> {
    pub(crate) fn meaning(&self, source: DeviceButton) -> Option<Meaning> {
        let look_up = |player: usize, bindings: &Bindings| {
            let mut rows = bindings.iter();
            let (&control, _) = rows.find(|(_, buttons)| buttons.contains(&source.button()))?;
            Some(Meaning { player, control })
        };
        if self.players < 2 {
            return look_up(0, &self.settings.keys);
        }
        match source {
            // The first gamepad is the second player's, so a keyboard and one pad make a pair.
            DeviceButton::Pad { pad, .. } => look_up(1 - pad % 2, &self.settings.keys),
            DeviceButton::Key(_) => look_up(0, &self.settings.left_player)
                .or_else(|| look_up(1, &self.settings.right_player)),
        }
    }
}

/// The buttons that are down.
#[derive(Default)]
pub(crate) struct HeldButtons(Vec<DeviceButton>);

impl HeldButtons {
    /// Returns whether the event changes anything. The system's key repeat does not.
    pub(crate) fn apply(&mut self, event: ButtonEvent) -> bool {
        if event.is_down == self.0.contains(&event.source) {
            return false;
        }
        if event.is_down {
            self.0.push(event.source);
        } else {
            self.0.retain(|&held| held != event.source);
        }
        true
    }

    pub(crate) fn all(&self) -> Vec<DeviceButton> {
        self.0.clone()
    }

    /// Whether any button that is bound to this player's key is down.
    pub(crate) fn holds(&self, key_map: &KeyMap, player: usize, key: Key) -> bool {
        let control = Control::Play(key);
        let wanted = Some(Meaning { player, control });
        self.0.iter().any(|&held| key_map.meaning(held) == wanted)
    }

    /// Whether an event for this player's key should reach the game.
    pub(crate) fn lets_through(
        &self,
        event: ButtonEvent,
        key_map: &KeyMap,
        player: usize,
        key: Key,
    ) -> bool {
        if event.is_down {
            // A thumb that rolls onto a diagonal does not mean to drop the piece.
            !(key == Key::Hard && self.is_diagonal(event.source))
        } else {
            // With two buttons down for one key, letting go of one releases nothing.
            !self.holds(key_map, player, key)
        }
    }

    /// Whether this is up or down on a d-pad whose left or right is held.
    fn is_diagonal(&self, source: DeviceButton) -> bool {
        let DeviceButton::Pad { pad, button } = source else {
            return false;
        };
        let is_held = |button| self.0.contains(&DeviceButton::Pad { pad, button });
        matches!(button, PadButton::Up | PadButton::Down)
            && (is_held(PadButton::Left) || is_held(PadButton::Right))
    }
}
