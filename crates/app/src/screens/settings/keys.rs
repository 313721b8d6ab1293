//! The page where keys and gamepad buttons are bound to controls.

use egui::Key;
use twinwell_settings::{Bindings, Button, Control, PadButton, Settings};
use winit::keyboard::KeyCode;

use crate::{
    route::Navigation,
    screen::Screen,
    services::Services,
    ui::{Menu, Rows, View},
};

const SUBTITLE: &str = "Choose a control and press a key to add it; the same key again removes it. Delete clears the row";
/// One more takes the place of the oldest.
const MAX_BUTTONS_A_CONTROL: usize = 6;

#[derive(Default)]
pub(crate) struct KeysScreen {
    menu: Menu,
    layout: Layout,
    state: State,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    #[default]
    Browsing,
    /// The next press is bound to this control.
    Listening(Control),
}

/// Whose bindings are shown.
#[derive(Clone, Copy, Default, PartialEq)]
enum Layout {
    #[default]
    OnePlayer,
    LeftOfTwo,
    RightOfTwo,
}

impl Layout {
    const ALL: [Self; 3] = [Self::OnePlayer, Self::LeftOfTwo, Self::RightOfTwo];

    fn name(self) -> &'static str {
        match self {
            Self::OnePlayer => "One player",
            Self::LeftOfTwo => "Left of two",
            Self::RightOfTwo => "Right of two",
        }
    }

    fn bindings(self, settings: &mut Settings) -> &mut Bindings {
        match self {
            Self::OnePlayer => &mut settings.keys,
            Self::LeftOfTwo => &mut settings.left_player,
            Self::RightOfTwo => &mut settings.right_player,
        }
    }

    /// The layouts that are in use together with this one, itself included.
    fn used_together(self) -> &'static [Self] {
        match self {
            Self::OnePlayer => &[Self::OnePlayer],
            Self::LeftOfTwo | Self::RightOfTwo => &[Self::LeftOfTwo, Self::RightOfTwo],
        }
    }
}

impl Screen for KeysScreen {
    fn title(&self) -> &'static str {
        match self.state {
            State::Browsing => "Keys",
            State::Listening(_) => "Press a key",
        }
    }

    fn draw(&mut self, view: &mut View) -> Option<Navigation> {
        let page = view.page("Keys", SUBTITLE);
        let mut settings = view.services.settings.clone();
        let mut rows = Rows::new(&mut self.menu, view, page.with_max_y(page.bottom() + 20.0));

        rows.choice(
            "Keys for",
            self.layout.name(),
            &mut self.layout,
            &Layout::ALL,
        );
        let bindings = self.layout.bindings(&mut settings);
        for (&control, buttons) in bindings.iter_mut() {
            if rows.next_is_selected() && rows.view.take_key(Key::Delete) {
                buttons.clear();
            }
            let note = if self.state == State::Listening(control) {
                "Press a key or a button, or Esc".into()
            } else {
                button_names(buttons)
            };
            if rows.button_with_note(control.label(), &note) {
                self.state = State::Listening(control);
            }
        }
        if rows.button("Restore the defaults") {
            *bindings = self.layout.bindings(&mut Settings::default()).clone();
        }

        rows.view.services.settings = settings;
        rows.back_button("Back").then_some(Navigation::Back)
    }

    fn capture(&mut self, button: Button, services: &mut Services) -> bool {
        let State::Listening(control) = self.state else {
            return false;
        };
        self.state = State::Browsing;
        match button {
            // These have jobs of their own, so they only cancel.
            Button::Key(KeyCode::Escape | KeyCode::F11) | Button::Pad(PadButton::Start) => {}
            // Gamepads have one layout, however many play.
            Button::Pad(_) => toggle_binding(Layout::OnePlayer, control, button, services),
            Button::Key(_) => toggle_binding(self.layout, control, button, services),
        }
        true
    }
}

fn button_names(buttons: &[Button]) -> String {
    if buttons.is_empty() {
        return "Nothing".into();
    }
    let names: Vec<_> = buttons.iter().map(Button::to_string).collect();
    names.join("   ·   ")
}

/// Binds the button to the control, or unbinds it if it was bound there already.
fn toggle_binding(layout: Layout, control: Control, button: Button, services: &mut Services) {
    let bindings = layout.bindings(&mut services.settings);
    let was_bound_here = bindings
        .get(&control)
        .is_some_and(|buttons| buttons.contains(&button));
    let taken_from = unbind(layout, button, &mut services.settings);

    if !was_bound_here {
        let buttons = layout
            .bindings(&mut services.settings)
            .entry(control)
            .or_default();
        buttons.push(button);
        buttons.drain(..buttons.len().saturating_sub(MAX_BUTTONS_A_CONTROL));
        if let Some(other) = taken_from {
            services.tell(format!("{button} was taken from {}", other.label()));
        }
    }
    services.save_settings();
}

/// A button means one thing, even to two who share a keyboard. Returns the control that had it.
fn unbind(layout: Layout, button: Button, settings: &mut Settings) -> Option<Control> {
    let mut taken_from = None;
    for layout in layout.used_together() {
        for (&control, buttons) in layout.bindings(settings) {
            if buttons.contains(&button) {
                buttons.retain(|&bound| bound != button);
                taken_from = Some(control);
            }
        }
    }
    taken_from
}
