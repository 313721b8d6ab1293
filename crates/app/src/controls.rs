//! From physical buttons to the game's controls.

use twinwell_input::Key;
use twinwell_settings::{Bindings, Button, Control, PadButton, Settings};

/// Which buttons are down, each with the number of its gamepad (0 for keys).
#[derive(Default)]
pub(crate) struct Controls {
    down: Vec<(Button, usize)>,
}

impl Controls {
    /// Returns whether that changes anything, which the OS's key repeat does not.
    pub(crate) fn set(&mut self, button: Button, pad: usize, is_down: bool) -> bool {
        let was_down = self.down.contains(&(button, pad));
        if is_down != was_down {
            self.down.retain(|&held| held != (button, pad));
            self.down.extend(is_down.then_some((button, pad)));
        }
        is_down != was_down
    }

    pub(crate) fn down(&self) -> &[(Button, usize)] {
        &self.down
    }

    /// The player and control that a press means. A thumb that rolls onto a diagonal means no hard drop.
    pub(crate) fn pressed(
        &self,
        settings: &Settings,
        players: usize,
        button: Button,
        pad: usize,
    ) -> Option<(usize, Control)> {
        let is_sideways = [PadButton::Left, PadButton::Right]
            .iter()
            .any(|&side| self.down.contains(&(Button::Pad(side), pad)));
        let is_diagonal =
            is_sideways && matches!(button, Button::Pad(PadButton::Up | PadButton::Down));
        meaning(settings, players, button, pad)
            .filter(|&(_, control)| !(is_diagonal && control == Control::Play(Key::Hard)))
    }

    pub(crate) fn is_held(
        &self,
        settings: &Settings,
        players: usize,
        player: usize,
        key: Key,
    ) -> bool {
        let meanings = self
            .down
            .iter()
            .filter_map(|&(button, pad)| meaning(settings, players, button, pad));
        meanings
            .into_iter()
            .any(|(who, control)| who == player && control.key() == Some(key))
    }
}

/// With two players, the first gamepad is the right-hand one's, so one pad and a keyboard make a pair.
pub(crate) fn meaning(
    settings: &Settings,
    players: usize,
    button: Button,
    pad: usize,
) -> Option<(usize, Control)> {
    let control = |bindings: &Bindings| {
        bindings
            .iter()
            .find(|(_, it)| it.contains(&button))
            .map(|(&it, _)| it)
    };
    match button {
        _ if players < 2 => Some((0, control(&settings.keys)?)),
        Button::Pad(_) => Some((1 - pad % 2, control(&settings.keys)?)),
        Button::Key(_) => {
            let sides = [&settings.left_player, &settings.right_player]
                .into_iter()
                .enumerate();
            sides
                .into_iter()
                .find_map(|(player, bindings)| Some((player, control(bindings)?)))
        }
    }
}
