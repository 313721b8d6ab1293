//! `twinwell` with no command: the title screen, or the demo where no window can open.

use super::demo::Demo;
use crate::{
    failure::Result,
    window::{self, Window},
};

pub(crate) fn run() -> Result {
    match window::show_title()? {
        Window::Closed => Ok(()),
        Window::Unavailable(reason) => {
            tracing::info!("Cannot open the game: {reason}. Running `twinwell demo` instead.");
            Demo::default().run()
        }
    }
}
