//! What a player is told about their connection during a match.

use std::time::Duration;

use egui::vec2;
use twinwell_netplay::Session;
use twinwell_render::{Text, theme};
use twinwell_sim::Game;

use crate::ui::View;

/// From this mean depth of rollback, play is close to waiting for the opponent's inputs.
const SLOW_ROLLBACK_FRAMES: f32 = 17.0;

/// Draws two small lines under the wells, and a card over them while the connection is cut.
pub(super) fn draw(view: &mut View, session: &Session<Game>, spectators: usize) {
    let stats = session.stats();
    let bottom = view.area.center_bottom() - vec2(0.0, 18.0);

    let (quality, color) = if session.paused().is_some() {
        ("LINK CUT", theme::DANGER)
    } else if stats.mean_rollback > SLOW_ROLLBACK_FRAMES.into() {
        ("LINK SLOW", theme::EMBER)
    } else {
        ("LINK GOOD", theme::MUTED)
    };
    let headline = format!("{quality}  ·  {} MS", stats.ping_ms);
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

    if let Some(time_left) = session.paused() {
        draw_reconnecting(view, time_left);
    }
}

fn draw_reconnecting(view: &mut View, time_left: Duration) {
    let middle = view.card(520.0, 170.0).center();
    let style = Text::bold(36.0, theme::TEXT).centered();
    view.canvas
        .text(middle - vec2(0.0, 24.0), "Reconnecting", &style);
    let wait = format!("The match waits {} more seconds", time_left.as_secs());
    let style = Text::regular(20.0, theme::MUTED).centered();
    view.canvas.text(middle + vec2(0.0, 28.0), &wait, &style);
}
