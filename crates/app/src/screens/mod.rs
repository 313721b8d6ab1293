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

use std::{fmt::Display, path::Path};

use twinwell_play::{Online, Replay, fumen, storage};
use twinwell_replay::internal::{label, linked_frame};

pub(crate) use self::{playing::Playing, title::Title, viewer::Viewer};
use crate::{Link, Plan, RoomPlan, screen::Go, services::Services};

/// Opens a replay in the viewer, a room or seed by its link, or a fumen as a practice game.
pub(crate) fn open(what: &Path, services: &mut Services) -> Option<Go> {
    let text = what.to_str().filter(|_| !what.exists()).unwrap_or_default();
    if let Some(link) = Link::find(text) {
        return follow(link.map_err(|error| services.warn(error)).ok()?, services);
    } else if fumen::is_fumen(text) {
        let setup = fumen::to_setup(text)
            .map_err(|error| services.warn(error))
            .ok()?;
        return Playing::start(
            Plan {
                setup: setup.clone(),
                ..Plan::new(setup.mode)
            },
            services,
        );
    }
    Go::to(Viewer::new(open_replay(what, services)?).paused_at(linked_frame(what)))
}

fn follow(link: Link, services: &mut Services) -> Option<Go> {
    match link {
        Link::Seed { seed, mode } => Playing::start(
            Plan {
                seed: Some(seed),
                ..Plan::new(mode)
            },
            services,
        ),
        Link::Room { room, spectates } => {
            let plan = RoomPlan::from_link(&room, spectates, &services.settings);
            enter_room(plan.map_err(|error| services.warn(error)).ok()?, services)
        }
    }
}

fn open_replay(path: &Path, services: &mut Services) -> Option<Replay> {
    // Reading a pipe, or standard input, would freeze the window.
    if path.as_os_str().len() < 2 && !path.is_file() || path.exists() && !path.is_file() {
        services.warn("Give a link, or the path of a .twr file");
        return None;
    }
    let name = path
        .file_name()
        .filter(|_| path.exists())
        .map_or(path, Path::new);
    or_warn(storage::open_replay(path), name, services)
}

pub(crate) fn or_warn(
    opened: Result<Replay, impl Display>,
    name: &Path,
    services: &mut Services,
) -> Option<Replay> {
    let name: String = label(name).chars().take(80).collect();
    opened
        .map_err(|error| services.warn(format!("Cannot open {name}: {error}")))
        .ok()
}

pub(crate) fn enter_room(plan: RoomPlan, services: &mut Services) -> Option<Go> {
    services.served_page.clone_from(&plan.served_page);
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
