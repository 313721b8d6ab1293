//! A small window, which gives the app its keys and shows its canvas.

use bevy_app::App;
use floe::{Canvas, Keys};
use minifb::{Key, KeyRepeat, Window, WindowOptions};

const PICTURES_A_SECOND: usize = 120;

/// Runs the app until the window is closed.
pub(crate) fn show(mut app: App) -> Result<(), minifb::Error> {
    let mut window = Window::new("Floe", Canvas::SIDE, Canvas::SIDE, WindowOptions::default())?;
    window.set_target_fps(PICTURES_A_SECOND);
    app.init_resource::<Canvas>();
    app.finish();
    app.cleanup();
    while window.is_open() && !window.is_key_down(Key::Escape) {
        app.insert_resource(Keys {
            held: window.get_keys(),
            just_pressed: window.get_keys_pressed(KeyRepeat::No),
        });
        app.update();
        let canvas = app.world().resource::<Canvas>();
        window.update_with_buffer(canvas.pixels(), Canvas::SIDE, Canvas::SIDE)?;
    }
    Ok(())
}
