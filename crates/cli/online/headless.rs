//! Playing or watching one online match with no window, and telling its course on the terminal.

use std::{
    thread,
    time::{Duration, Instant},
};

use twinwell_launch::RoomPlan;
use twinwell_netplay::Error;
use twinwell_play::{Header, Online};
use twinwell_replay::Ending;
use twinwell_settings::Settings;
use twinwell_storage::Destination;
use twinwell_text::{printable, printable_path};

use super::report::Report;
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
    plan: &RoomPlan,
    settings: &Settings,
    clock_rate: f64,
    format: OutputFormat,
) -> Result {
    interrupt::catch();
    let library = Destination::library(&user_storage());
    let mut online = plan.enter(settings, library, Duration::ZERO)?;
    match &plan.room {
        Some(room) => tracing::info!("Waiting in room {}", printable(&room.code)),
        None => tracing::info!("Waiting in quick match"),
    }

    let room_health = update_until_done(&mut online, plan, clock_rate);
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
    require_result(&online, plan)
}

/// Returns once a match has ended and nobody needs this peer. Before a match, it also returns at
/// Ctrl-C or if the room fails. The result is that of the room's last update.
fn update_until_done(online: &mut Online, plan: &RoomPlan, clock_rate: f64) -> Result<(), Error> {
    let started = Instant::now();
    let mut commentary = Commentary::Waiting;
    loop {
        if interrupt::is_requested() {
            online.room.resign();
        }
        let updated = online.update(started.elapsed().mul_f64(clock_rate));
        log_warnings(online);
        if online.room.take_readiness_lapse() {
            // Nobody is here to look at the new rules, and the match's start will print them.
            tracing::info!("The room's creator has changed the rules");
            online.room.set_ready(true);
        }

        if online.confirmed().is_none() {
            if interrupt::is_requested() || updated.is_err() {
                return updated;
            }
        } else if online.is_in_match() {
            commentary.update(online, plan);
        } else if online.room.can_leave() {
            return updated;
        }
        thread::sleep(UPDATE_INTERVAL);
    }
}

pub(crate) fn log_warnings(online: &mut Online) {
    for warning in online.take_warnings() {
        tracing::warn!("{warning}");
    }
}

fn require_result(online: &Online, plan: &RoomPlan) -> Result {
    let ending = online.confirmed().and_then(|(replay, _)| replay.ending());
    let problem = match ending {
        Some(Ending::Desync) => "the two games diverged, so the match was stopped",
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

/// What the user was last told about the match.
#[derive(Clone, Copy)]
enum Commentary {
    Waiting,
    Playing,
    /// The connection is cut, and the match stands at this frame.
    Paused {
        frame: u32,
    },
}

impl Commentary {
    /// Tells the user what has changed in a match that has not ended.
    fn update(&mut self, online: &Online, plan: &RoomPlan) {
        let Some((replay, _)) = online.confirmed() else {
            return;
        };
        let time_left = online.room.session().and_then(|session| session.paused());
        match (*self, time_left) {
            (Self::Waiting, _) => {
                announce_start(replay.header(), plan);
                *self = Self::Playing;
            }
            (Self::Playing, Some(time_left)) => {
                let seconds = time_left.as_secs();
                tracing::info!("The link is cut; waiting {seconds} more seconds");
                let frame = replay.frames();
                *self = Self::Paused { frame };
            }
            // Quitting ends the pause too, so only a new frame shows that play goes on.
            (Self::Paused { frame }, None) if replay.frames() > frame => {
                tracing::info!("The match resumes");
                *self = Self::Playing;
            }
            (Self::Playing | Self::Paused { .. }, _) => {}
        }
    }
}

fn announce_start(header: &Header, plan: &RoomPlan) {
    let names = printable(&header.names.join(" against "));
    let first_to = header.setup.first_to;
    let seed = header.seed;
    let seed_source = if header.seed_chosen {
        "chosen by the room's creator"
    } else {
        "drawn by both players"
    };
    tracing::info!("The match begins: {names}, first to {first_to}, seed {seed} ({seed_source})");

    let has_other_seed = plan.seed.is_some_and(|asked| asked != seed);
    let has_other_rounds = plan.first_to.is_some_and(|asked| asked != first_to);
    if has_other_seed || has_other_rounds {
        tracing::warn!("the other player arrived first, so their --seed and --first-to apply");
    }
}
