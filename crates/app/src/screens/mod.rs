mod library;
mod lobby;
mod online_duel;
mod online_menu;
mod options;
mod playing;
mod prepare;
mod results;
mod spectating;
mod title;
mod viewer;

use std::path::Path;

use twinwell_play::{Online, Replay, fumen};
use twinwell_replay::internal::label;

pub(crate) use self::{playing::Playing, title::Title, viewer::Viewer};
use crate::{Plan, RoomPlan, screen::Go, services::Services};

/// Opens a replay file or link in the viewer, or a fumen as a practice game.
pub(crate) fn open(what: &Path, services: &mut Services) -> Option<Go> {
    match what.to_str().filter(|text| fumen::is_fumen(text) && !what.exists()).map(fumen::to_setup)
    {
        Some(Ok(setup)) => Playing::start(
            Plan { seed: None, setup: setup.clone(), ..Plan::new(setup.mode) },
            services,
        ),
        Some(Err(error)) => {
            services.warn(error);
            None
        }
        None => Go::to(Viewer::new(open_replay(what, services)?)),
    }
}

fn open_replay(path: &Path, services: &mut Services) -> Option<Replay> {
    // Reading a pipe, or standard input, would freeze the window.
    if path.as_os_str().len() < 2 && !path.is_file() || path.exists() && !path.is_file() {
        services.warn("Give a replay's link, or the path of its .twr file");
        return None;
    }
    let name: String = label(path.file_name().filter(|_| path.exists()).map_or(path, Path::new))
        .chars()
        .take(80)
        .collect();
    Replay::open(path).map_err(|error| services.warn(format!("Cannot open {name}: {error}"))).ok()
}

pub(crate) fn enter_room(plan: RoomPlan, services: &mut Services) -> Option<Go> {
    let entered = plan.enter(&services.settings, services.library(), services.now);
    show_room(plan, entered.map_err(|error| services.warn(error)).ok()?)
}

pub(crate) fn show_room(plan: RoomPlan, online: Online) -> Option<Go> {
    if plan.spectates {
        Go::to(spectating::Spectating::new(plan, online))
    } else {
        Go::to(online_duel::OnlineDuel::new(plan, online))
    }
}
