//! Playing or watching one of a league's matches with no window.

use std::{
    path::PathBuf,
    thread,
    time::{Duration, Instant},
};

use tracing::{info, warn};
use twinwell_launch::{Admission, RankedPlan, remember_league_key};
use twinwell_league_api::http::{Ended, Match};
use twinwell_league_client::{
    Account, LiveLink,
    live::{DuelStage, Watching},
};
use twinwell_play::{FinalFile, Ranked, RankedSpectator};
use twinwell_settings::Settings;
use twinwell_storage::Destination;
use twinwell_text::{printable, printable_path};

use super::{headless::UPDATE_INTERVAL, report::Report};
use crate::{
    failure::{Result, bad_input, failed},
    interrupt, league,
    output::OutputFormat,
    paths::user_storage,
};

/// Only the league can end a match, but a script must not hang for ever on one that is gone.
const LONGEST_SILENCE: Duration = Duration::from_secs(300);

/// Plays one ranked duel and prints its report. It fails unless the match has a result.
pub(super) fn play(plan: &RankedPlan, settings: &Settings, format: OutputFormat) -> Result {
    let (account, admission) = sign_in(plan, settings)?;
    interrupt::catch();
    let mut ranked = plan.enter(&account, &admission, settings, &user_storage());
    let waited = wait_for_verdict(&mut ranked);
    ranked.save_unfinished();
    log_file(&mut ranked.file);
    waited?;

    let (record, replay) = ranked.duel.verdict().expect("the wait ends with a verdict");
    let link = account.league().short_link(&record.id, None);
    format.print(&Report::ranked(
        replay,
        ranked.duel.session(),
        record,
        &link,
    ))?;
    require_result(record)
}

/// Watches a match to its end and prints its report.
pub(super) fn watch(
    link: LiveLink,
    file: Option<PathBuf>,
    settings: &Settings,
    format: OutputFormat,
) -> Result {
    let league = league::at(link.league, settings)?;
    let watching = Watching::new(league.connector(), &league.address().to_string(), &link.id);
    let destination = match file {
        Some(file) => Destination::File(user_storage(), file),
        None => Destination::library(&user_storage()),
    };
    let mut spectator = RankedSpectator::new(watching, destination);

    interrupt::catch();
    let started = Instant::now();
    let mut updated = Ok(());
    let mut has_announced = false;
    while updated.is_ok() && spectator.watching.verdict().is_none() && !interrupt::is_requested() {
        thread::sleep(UPDATE_INTERVAL);
        updated = spectator.update(started.elapsed());
        if !has_announced && let Some((replay, _)) = spectator.watching.confirmed() {
            has_announced = true;
            info!(
                "Watching {}",
                printable(&replay.header().names.join(" against "))
            );
        }
    }
    spectator.save();
    log_file(&mut spectator.file);
    updated?;

    let watching = &spectator.watching;
    let (Some(record), Some((replay, _))) = (watching.verdict(), watching.confirmed()) else {
        return Err(failed("stopped watching before the match ended"));
    };
    let link = league.short_link(&record.id, None);
    format.print(&Report::ranked(replay, None, record, &link))?;
    require_result(record)
}

fn sign_in(plan: &RankedPlan, settings: &Settings) -> Result<(Account, Admission)> {
    let account = league::account(league::joined(settings)?, plan.name.as_deref(), settings)?;
    let admission = match Admission::ask(account.clone()).wait() {
        Err(error) if error.is_about_name() => {
            let problem = error.to_string();
            let problem = problem.trim_end_matches('.');
            return Err(bad_input(format!("{problem}; give another with --name")));
        }
        result => result?,
    };

    let address = account.league().address();
    if let Some(warning) = remember_league_key(&*user_storage(), address, admission.league.key) {
        warn!("{warning}");
    }
    let name = printable(&admission.player.name);
    if plan.name.as_ref().is_some_and(|asked| *asked != name) {
        warn!("--name is not used, since this league knows your key as {name}");
    }
    let rating = admission.player.rating;
    info!(
        "Signed in to {} as {name}, rated {rating:.0}",
        address.host()
    );
    Ok((account, admission))
}

fn wait_for_verdict(ranked: &mut Ranked) -> Result {
    let started = Instant::now();
    let mut last_heard = Duration::ZERO;
    let mut told = None;
    loop {
        let now = started.elapsed();
        ranked.update(now)?;
        if ranked.duel.verdict().is_some() {
            return Ok(());
        }
        let situation = Situation::of(ranked);
        if told.replace(situation) != Some(situation) {
            situation.announce(ranked);
        }

        if situation != Situation::CutOff {
            last_heard = now;
        } else if interrupt::is_requested() || now - last_heard > LONGEST_SILENCE {
            return Err(failed(
                "the league cannot be heard, so the result is not known; its pages will show it",
            ));
        }
        if interrupt::is_requested() {
            if ranked.duel.session().is_none() {
                return Err(failed("stopped before a match began"));
            }
            ranked.duel.resign();
        }
        thread::sleep(UPDATE_INTERVAL);
    }
}

/// What the user is told, each time that it changes.
#[derive(Clone, Copy, PartialEq)]
enum Situation {
    Connecting,
    Queued { players: u32 },
    Paired,
    Playing,
    WaitingFor { seat: usize },
    CutOff,
}

impl Situation {
    fn of(ranked: &Ranked) -> Self {
        match (ranked.duel.stage(), ranked.waiting_for()) {
            (DuelStage::Connecting, _) => Self::Connecting,
            (DuelStage::Queued(queue), _) => Self::Queued {
                players: queue.players,
            },
            (DuelStage::Paired, _) => Self::Paired,
            _ if ranked.duel.is_cut_off() => Self::CutOff,
            (_, Some((seat, _))) => Self::WaitingFor { seat },
            (_, None) => Self::Playing,
        }
    }

    fn announce(self, ranked: &Ranked) {
        let player = |seat: usize| {
            let player = &ranked.duel.players()[seat];
            let bot = if player.is_bot { ", a bot" } else { "" };
            format!("{} ({:.0}{bot})", printable(&player.name), player.rating)
        };
        match self {
            Self::Connecting => info!("Connecting"),
            Self::Queued { players } => {
                info!("Waiting for an opponent; in the queue, you included: {players}")
            }
            Self::Paired => info!("An opponent has been found"),
            Self::Playing => match ranked.duel.session().map_or(0, |it| it.replay().frames()) {
                0 => info!("The match begins: {} against {}", player(0), player(1)),
                frame => info!("The match resumes, at frame {frame}"),
            },
            Self::WaitingFor { seat } => {
                let (_, grace) = ranked.waiting_for().unwrap_or_default();
                let seconds = grace.as_secs_f64().round();
                info!(
                    "Waiting for {}, who forfeits in {seconds} seconds",
                    player(seat)
                );
            }
            Self::CutOff => info!("The league cannot be heard; reconnecting"),
        }
    }
}

fn log_file(file: &mut FinalFile) {
    for warning in file.take_warnings() {
        warn!("{warning}");
    }
    if let Some(path) = file.saver.path() {
        info!("Saved {}", printable_path(path));
    }
}

fn require_result(record: &Match) -> Result {
    match record.ended {
        Ended::Void => Err(failed(
            "the league has voided the match, so it counts for nobody",
        )),
        _ => Ok(()),
    }
}
