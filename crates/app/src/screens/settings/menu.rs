//! The first page of the settings: the name, sound and display, and the way to the other pages.

use twinwell_settings::Within;

use crate::{
    route::{Navigation, Route},
    screen::Screen,
    ui::{Menu, NameField, Rows, View},
};

const VOLUME_STEP_PERCENT: i8 = 5;

#[derive(Default)]
pub(crate) struct SettingsMenu {
    menu: Menu,
    name: NameField,
}

impl Screen for SettingsMenu {
    fn title(&self) -> &'static str {
        "Settings"
    }

    fn draw(&mut self, view: &mut View) -> Option<Navigation> {
        let page = view.page("Settings", "Changes to handling apply from your next game");
        let mut settings = view.services.settings.clone();
        let mut rows = Rows::new(&mut self.menu, view, page);
        let mut navigation = None;

        if rows.button_with_note(
            "Handling",
            "DAS, ARR and soft drop, with a well to try them in",
        ) {
            navigation = Some(Navigation::Push(Route::Handling));
        }
        if rows.button_with_note("Keys", "Keyboard and gamepad, for one player or two") {
            navigation = Some(Navigation::Push(Route::Keys));
        }
        if let Some(name) = self.name.row(&mut rows, settings.name()) {
            settings.name.0 = name;
        }
        if rows.button_with_note("Your key", "Its fingerprint, and its recovery code") {
            navigation = Some(Navigation::Push(Route::PlayerKey));
        }
        volume_row(&mut rows, "Effects", &mut settings.sound.effects);
        volume_row(&mut rows, "Music", &mut settings.sound.music);
        // A browser has its own key for this.
        if !rows.view.services.is_in_browser() {
            rows.toggle("Fullscreen", &mut settings.display.fullscreen);
        }
        rows.toggle("Colour-blind patterns", &mut settings.display.patterns);
        rows.toggle("Reduced motion", &mut settings.display.reduced_motion);
        if rows.back_button("Back") {
            navigation = Some(Navigation::Back);
        }

        rows.view.services.settings = settings;
        navigation
    }
}

fn volume_row(rows: &mut Rows, label: &str, volume: &mut Within<0, 100>) {
    let step = rows.stepper(label, &format!("{}%", volume.0));
    volume.step(VOLUME_STEP_PERCENT * step);
}
