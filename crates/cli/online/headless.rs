//! Playing or watching one online match with no window.

use std::{
    thread,
    time::{Duration, Instant},
};

use twinwell_launch::RoomPlan;
use twinwell_netplay::Error;
use twinwell_play::Online;
use twinwell_replay::Ending;
use twinwell_settings::Settings;
use twinwell_text::printable_path;

use super::{commentary::Commentary, report::Report};
use crate::{
    failure::{Result, failed},
    interrupt,
    output::OutputFormat,
    paths::user_storage,
};

/// A small part of a frame, so that a packet waits little for the next update.
pub(crate) const UPDATE_INTERVAL: Duration = Duration::from_millis(2);

/// Stays in the room for one match and prints its report. It fails unless the match has a result.
pub(super) fn run(
    mut plan: RoomPlan,
    settings: &Settings,
    clock_rate: f64,
    format: OutputFormat,
) -> Result {
    interrupt::catch();
    let (online, commentary, room_health) = loop {
        let entry = plan.entry(settings, &user_storage(), Duration::ZERO)?;
        let mut online = entry.connect()?;
        let mut commentary = Commentary::begin(&online, &plan, settings);
        match update_until_done(&mut online, &mut commentary, &plan, clock_rate) {
            Ok(Stay::Over) => break (online, commentary, Ok(())),
            Ok(Stay::BackToTheQueue) => {}
            Err(error) => break (online, commentary, Err(error)),
        }
    };
    let Some(report) = Report::of(&online) else {
        room_health?;
        return Err(failed("stopped before a match began"));
    };

    if let Some(path) = online.saver.path() {
        tracing::info!("Saved {}", printable_path(path));
    }
    format.print(&report)?;

    // After a match the room's errors concern only the next one. A bug must still be reported.
    if let Err(error @ Error::Internal(_)) = room_health {
        return Err(failed(error));
    }
    require_result(&online, &plan, &commentary)
}

enum Stay {
    Over,
    /// A quick match could not be rejoined, and nobody else will come to its room.
    BackToTheQueue,
}

/// Returns once a match has ended and nobody needs this peer. Before a match, it also returns at
/// Ctrl-C or if the room fails. An error is that of the room's last update.
fn update_until_done(
    online: &mut Online,
    commentary: &mut Commentary,
    plan: &RoomPlan,
    clock_rate: f64,
) -> Result<Stay, Error> {
    let started = Instant::now();
    let is_in_old_quick_match = plan.is_quick_match() && online.room.is_rejoining();
    loop {
        if interrupt::is_requested() {
            online.room.resign();
        }
        let now = started.elapsed().mul_f64(clock_rate);
        let updated = online.update(now);
        log_warnings(online);
        if online.room.take_readiness_lapse() {
            // Nobody is here to look at the new rules, and the match's start will print them.
            tracing::info!("The room's creator has changed the rules");
            online.room.set_ready(true);
        }
        if updated.is_ok() {
            commentary.update(online, plan, now);
        }

        if online.confirmed().is_none() {
            if interrupt::is_requested() || updated.is_err() {
                return updated.map(|()| Stay::Over);
            }
            if is_in_old_quick_match && !online.room.is_rejoining() {
                return Ok(Stay::BackToTheQueue);
            }
        } else if !online.is_in_match() && online.room.can_leave() {
            return updated.map(|()| Stay::Over);
        }
        thread::sleep(UPDATE_INTERVAL);
    }
}

pub(crate) fn log_warnings(online: &mut Online) {
    for warning in online.take_warnings() {
        tracing::warn!("{warning}");
    }
}

fn require_result(online: &Online, plan: &RoomPlan, commentary: &Commentary) -> Result {
    let ending = online.confirmed().and_then(|(replay, _)| replay.ending());
    let problem = match ending {
        Some(Ending::Desync) => "the two games diverged, so the match was stopped",
        Some(Ending::Interrupted) if !interrupt::is_requested() && commentary.heard_the_end() => {
            "the players both quit or lost each other, so the match was interrupted with no winner"
        }
        Some(Ending::Interrupted) if !interrupt::is_requested() => {
            "the connection was lost, so the match was interrupted with no winner"
        }
        Some(Ending::Interrupted) if plan.spectates => {
            "stopped watching before the match ended, so the replay ends as interrupted"
        }
        Some(Ending::Interrupted) => {
            "the other player quit too or did not answer, so the match was interrupted with no winner"
        }
        _ => return Ok(()),
    };
    Err(failed(problem))
}
