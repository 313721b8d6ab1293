//! The settings that change how a game is drawn.

use twinwell_render::Look;
use twinwell_settings::Settings;

/// How the player wants games drawn.
pub fn look(settings: &Settings) -> Look {
    Look {
        patterns: settings.display.patterns,
        reduced_motion: settings.display.reduced_motion,
    }
}
