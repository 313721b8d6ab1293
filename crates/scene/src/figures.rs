//! The statistics beside a well. Each mode shows the four that matter most in it.

use twinwell_analysis::{Rates, clock_time};
use twinwell_core::Simulation;
use twinwell_render::Figure;
use twinwell_sim::{Game, Mode, Setup, Stats, TICKS_PER_FRAME};

/// From the top down. Rates count from `round_start`, the seat's totals when this round began.
pub(crate) fn figures(setup: &Setup, game: &Game, seat: usize, round_start: Stats) -> Vec<Figure> {
    let player = game.player(seat);
    let stats = player.stats();
    let frames = game.round_frames();
    let ticks = player.finish_tick().unwrap_or(frames * TICKS_PER_FRAME);
    // Over less than a second, a single piece would make the rates leap.
    let rates = Rates::between(round_start, stats, frames.max(Game::FRAMES_PER_SECOND));

    let pps = figure("PPS", format!("{:.2}", rates.pps));
    let kpp = figure("KPP", format!("{:.2}", rates.kpp));
    let apm = figure("APM", format!("{:.1}", rates.apm));
    let time = figure("TIME", clock_time(ticks));
    let score = figure("SCORE", stats.score.to_string());
    let lines = figure("LINES", stats.lines.to_string());

    match setup.mode {
        Mode::Duel => vec![pps, apm, figure("VS", format!("{:.1}", rates.vs)), kpp],
        Mode::Sprint => {
            let left = u32::from(setup.rules.sprint_lines).saturating_sub(stats.lines);
            vec![kpp, pps, figure("LINES LEFT", left.to_string()), time]
        }
        Mode::Marathon => {
            let level = player.level(setup.mode);
            vec![figure("LEVEL", level.to_string()), lines, score, time]
        }
        Mode::Ultra => {
            let limit_frames = u32::from(setup.rules.ultra_seconds) * Game::FRAMES_PER_SECOND;
            let ticks_left = (limit_frames * TICKS_PER_FRAME).saturating_sub(ticks);
            vec![
                pps,
                lines,
                score,
                figure("TIME LEFT", clock_time(ticks_left)),
            ]
        }
        _ => vec![kpp, pps, apm, lines],
    }
}

fn figure(label: &'static str, value: String) -> Figure {
    Figure { label, value }
}
