//! The settings screens.

mod bindings;
mod handling;

use twinwell_settings::Name;

use crate::{
    menu::Menu,
    screen::{Go, Screen, View},
};

#[derive(Default)]
pub(super) struct Options {
    menu: Menu,
}

impl Screen for Options {
    fn title(&self) -> &'static str {
        "Settings"
    }

    fn draw(&mut self, view: &mut View) -> Option<Go> {
        let page = view.page("Settings", "Changes to handling apply from your next game");
        let (mut settings, mut go) = (view.services.settings.clone(), None);
        let mut rows = self.menu.show(view, page);
        if rows.entry("Handling", || {
            "DAS, ARR and soft drop, with a well to try them in".into()
        }) {
            go = Go::to(handling::HandlingScreen::default());
        }
        if rows.entry("Keys", || {
            "Keyboard and gamepad, for one player or two".into()
        }) {
            go = Go::to(bindings::BindingsScreen::default());
        }
        rows.field("Your name", &mut settings.name.0, "", Name::MAX_CHARACTERS);
        for (label, volume) in [
            ("Effects", &mut settings.sound.effects),
            ("Music", &mut settings.sound.music),
        ] {
            volume.step(5 * rows.stepper(label, &format!("{}%", volume.0)));
        }
        // A browser has its own key for this.
        if rows.view.services.page.is_none() {
            rows.toggle("Fullscreen", &mut settings.display.fullscreen);
        }
        rows.toggle("Colour-blind patterns", &mut settings.display.patterns);
        rows.toggle("Reduced motion", &mut settings.display.reduced_motion);
        if rows.button("Back") || rows.view.went_back() {
            go = Some(Go::Back);
        }
        rows.view.services.settings = settings;
        go
    }
}
