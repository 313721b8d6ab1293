//! A league's numbers and dates, as its screens write them.

use egui::Color32;
use twinwell_analysis::format_ms;
use twinwell_league_api::http::{Player, Run};
use twinwell_render::theme;
use twinwell_text::printable;

/// As on Lichess, a question mark follows a rating that is provisional.
pub(super) fn rating(player: &Player) -> String {
    let mark = if player.is_provisional { "?" } else { "" };
    format!("{:.0}{mark}", player.rating)
}

/// The difference between the two as they are shown, so that the three numbers add up.
pub(super) fn rating_change(before: f64, after: f64) -> (String, Color32) {
    let change = after.round() - before.round();
    if change > 0.0 {
        (format!("+{change:.0}"), theme::GOOD)
    } else if change < 0.0 {
        (format!("–{:.0}", -change), theme::DANGER)
    } else {
        ("±0".into(), theme::MUTED)
    }
}

/// A sprint's time, or an ultra's score.
pub(super) fn run_result(run: &Run) -> String {
    match run.time_ms {
        Some(ms) => format_ms(ms),
        None => run.score.to_string(),
    }
}

/// The day of a date such as `2026-01-31T12:00:00Z`.
pub(super) fn day(date: &str) -> String {
    printable(date.split('T').next().unwrap_or_default())
}
