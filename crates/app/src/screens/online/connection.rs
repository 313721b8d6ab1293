//! What a player is told about their connection during a match.

use egui::vec2;
use twinwell_netplay::Session;
use twinwell_render::{Text, theme};
use twinwell_sim::Game;

use crate::ui::View;

/// From this mean depth of rollback, play is close to waiting for the opponent's inputs.
const SLOW_ROLLBACK_FRAMES: f32 = 17.0;

/// Draws two small lines under the wells.
pub(crate) fn draw(view: &mut View, session: &Session<Game>, spectators: usize) {
    let stats = session.stats();
    let bottom = view.area.center_bottom() - vec2(0.0, 18.0);

    let (quality, color) = if session.paused().is_some() {
        ("LINK CUT", theme::DANGER)
    } else if stats.mean_rollback > SLOW_ROLLBACK_FRAMES.into() {
        ("LINK SLOW", theme::EMBER)
    } else {
        ("LINK GOOD", theme::MUTED)
    };
    let route = stats.route.to_string().to_uppercase();
    let headline = format!("{quality}  ·  {} MS  ·  {route}", stats.ping_ms);
    let style = Text::caption(13.0, color).centered();
    view.canvas
        .text(bottom - vec2(0.0, 19.0), &headline, &style);

    let mut details = vec![format!("ROLLBACK {:.0}", stats.mean_rollback)];
    if spectators > 0 {
        details.push(format!("{spectators} WATCHING"));
    }
    if session.replay().header().seed_chosen {
        details.push("CHOSEN SEED".into());
    }
    let style = Text::caption(12.0, theme::MUTED).centered();
    view.canvas.text(bottom, &details.join("  ·  "), &style);
}
