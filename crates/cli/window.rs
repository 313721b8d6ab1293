//! Opening the window. Nothing else in this program uses the `app` crate.

use std::path::PathBuf;

use twinwell_app::{NoWindow, Start};
use twinwell_launch::{Plan, RankedPlan, RoomPlan};
use twinwell_league_client::LiveLink;
use twinwell_play::Replay;

use crate::{
    failure::{Result, failed},
    interrupt,
    league::LeagueFlag,
};

const VIEWER_ADVICE: &str = "`twinwell info` and `twinwell export` work without one";
const ONLINE_ADVICE: &str = "add --headless to do without one";

/// What came of opening the window.
pub(crate) enum Window {
    /// It opened, and the user has closed it.
    Closed,
    /// This machine cannot open one, for this reason.
    Unavailable(String),
}

impl Window {
    /// Fails if there was no window. `advice` says what to do without one.
    fn required(self, advice: &str) -> Result {
        match self {
            Self::Closed => Ok(()),
            Self::Unavailable(reason) => Err(failed(format!("{reason}; {advice}"))),
        }
    }
}

pub(crate) fn show_title(league: &LeagueFlag) -> Result<Window> {
    open(Start::Title, league)
}

/// Opens any link, or a replay file.
pub(crate) fn open_link(text: String, league: &LeagueFlag) -> Result {
    open(Start::Open(text), league)?.required(VIEWER_ADVICE)
}

pub(crate) fn play(plan: Plan, league: &LeagueFlag) -> Result {
    open(Start::Play(plan.into()), league)?.required("`twinwell match` plays without one")
}

/// With a `frame`, the viewer opens paused there.
pub(crate) fn watch(replay: Replay, frame: Option<u32>) -> Result {
    open(Start::Watch(replay.into(), frame), &LeagueFlag::default())?.required(VIEWER_ADVICE)
}

pub(crate) fn enter_room(plan: RoomPlan, league: &LeagueFlag) -> Result {
    open(Start::Room(plan.into()), league)?.required(ONLINE_ADVICE)
}

pub(crate) fn enter_ranked(plan: RankedPlan, league: &LeagueFlag) -> Result {
    open(Start::Ranked(plan.into()), league)?.required(ONLINE_ADVICE)
}

pub(crate) fn watch_live(link: LiveLink, file: Option<PathBuf>, league: &LeagueFlag) -> Result {
    open(Start::Live(link, file), league)?.required(ONLINE_ADVICE)
}

fn open(start: Start, league: &LeagueFlag) -> Result<Window> {
    interrupt::catch();
    match twinwell_app::run(start, league.address.clone(), &interrupt::REQUESTED) {
        Ok(()) => Ok(Window::Closed),
        Err(error) if error.is::<NoWindow>() => Ok(Window::Unavailable(error.to_string())),
        Err(error) => Err(error.into()),
    }
}
