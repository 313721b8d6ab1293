use egui::Key;
use twinwell_settings::{Bindings, Button, Control, PadButton, Settings};
use winit::keyboard::KeyCode;

use crate::{
    menu::Menu,
    screen::{Go, Screen, View},
    services::Services,
};

const SETS: [&str; 3] = ["One player", "Left of two", "Right of two"];
const MAX_BUTTONS_A_CONTROL: usize = 6;

#[derive(Default)]
pub(super) struct BindingsScreen {
    menu: Menu,
    set: usize,
    waiting_for: Option<Control>,
}

fn bindings(settings: &mut Settings, set: usize) -> &mut Bindings {
    match set {
        0 => &mut settings.keys,
        1 => &mut settings.left_player,
        _ => &mut settings.right_player,
    }
}

impl Screen for BindingsScreen {
    fn title(&self) -> &'static str {
        if self.waiting_for.is_some() {
            "Press a key"
        } else {
            "Keys"
        }
    }

    fn draw(&mut self, view: &mut View) -> Option<Go> {
        let page = view.page("Keys", "Choose a control and press a key to add it; the same key again removes it. Delete clears the row");
        let mut settings = view.services.settings.clone();
        let mut rows = self.menu.show(view, page.with_max_y(page.bottom() + 20.0));
        rows.choice("Keys for", SETS[self.set], &mut self.set, SETS.len());
        for (&control, buttons) in bindings(&mut settings, self.set) {
            if rows.next_is_selected() && rows.view.took(Key::Delete) {
                buttons.clear();
            }
            let note = || match self.waiting_for {
                Some(waiting) if waiting == control => "Press a key or a button, or Esc".into(),
                _ if buttons.is_empty() => "Nothing".into(),
                _ => buttons
                    .iter()
                    .map(ToString::to_string)
                    .collect::<Vec<_>>()
                    .join("   ·   "),
            };
            if rows.entry(control.label(), note) {
                self.waiting_for = Some(control);
            }
        }
        if rows.button("Restore the defaults") {
            *bindings(&mut settings, self.set) =
                bindings(&mut Settings::default(), self.set).clone();
        }
        rows.view.services.settings = settings;
        (rows.button("Back") || rows.view.went_back()).then_some(Go::Back)
    }

    fn capture(&mut self, button: Button, services: &mut Services) -> bool {
        let Some(control) = self.waiting_for.take() else {
            return false;
        };
        let is_reserved = matches!(
            button,
            Button::Key(KeyCode::Escape | KeyCode::F11) | Button::Pad(PadButton::Start)
        );
        if is_reserved {
            return true;
        }
        // Gamepads have one layout, however many play.
        let set = if matches!(button, Button::Pad(_)) {
            0
        } else {
            self.set
        };
        let had_it = bindings(&mut services.settings, set)
            .get(&control)
            .is_some_and(|it| it.contains(&button));
        // A button means one thing, also across the two who share a keyboard.
        let mut loser = None;
        for sharing in if set == 0 { 0..1 } else { 1..3 } {
            for (&other, buttons) in bindings(&mut services.settings, sharing) {
                if buttons.extract_if(.., |bound| *bound == button).count() > 0 && !had_it {
                    loser = Some(other);
                }
            }
        }
        if let Some(loser) = loser {
            services.tell(format!("{button} was taken from {}", loser.label()));
        }
        let buttons = bindings(&mut services.settings, set)
            .entry(control)
            .or_default();
        buttons.extend((!had_it).then_some(button));
        buttons.drain(..buttons.len().saturating_sub(MAX_BUTTONS_A_CONTROL));
        services.save_settings();
        true
    }
}
