//! Opening the window. Nothing else in this program uses the `app` crate.

use twinwell_app::{NoWindow, Start};
use twinwell_launch::{Plan, RoomPlan};
use twinwell_play::Replay;

use crate::{
    failure::{Result, failed},
    interrupt,
};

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

pub(crate) fn show_title() -> Result<Window> {
    open(Start::Title)
}

pub(crate) fn play(plan: Plan) -> Result {
    open(Start::Play(plan.into()))?.required("`twinwell match` plays without one")
}

/// With a `frame`, the viewer opens paused there.
pub(crate) fn watch(replay: Replay, frame: Option<u32>) -> Result {
    open(Start::Watch(replay.into(), frame))?
        .required("`twinwell info` and `twinwell export` work without one")
}

pub(crate) fn enter_room(plan: RoomPlan) -> Result {
    open(Start::Room(plan.into()))?.required("add --headless to do without one")
}

fn open(start: Start) -> Result<Window> {
    interrupt::catch();
    match twinwell_app::run(start, &interrupt::REQUESTED) {
        Ok(()) => Ok(Window::Closed),
        Err(error) if error.is::<NoWindow>() => Ok(Window::Unavailable(error.to_string())),
        Err(error) => Err(error.into()),
    }
}
