//! `twinwell` with no command: the title screen, or the demo where no window can open.

use super::demo::Demo;
use crate::{
    failure::Result,
    league::LeagueFlag,
    window::{self, Window},
};

pub(crate) fn run(to_open: Option<String>, league: &LeagueFlag) -> Result {
    if let Some(text) = to_open {
        return window::open_link(text, league);
    }
    match window::show_title(league)? {
        Window::Closed => Ok(()),
        Window::Unavailable(reason) => {
            tracing::info!("Cannot open the game: {reason}. Running `twinwell demo` instead.");
            Demo::default().run()
        }
    }
}
