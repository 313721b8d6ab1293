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

use twinwell_formats::fumen;
use twinwell_launch::{Link, Plan, RoomPlan};
use twinwell_play::{Online, Replay};
use twinwell_replay::{Opened, Source};
use twinwell_sim::Game;
use twinwell_text::{printable, printable_path};

pub(crate) use self::{playing::Playing, title::Title, viewer::Viewer};
use crate::{screen::Go, services::Services};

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
    let opened = open_source(&Source::of(what), services)?;
    Go::to(Viewer::new(opened.replay).paused_at(opened.frame))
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

/// Opens a replay that the game has saved, or warns of why it cannot.
fn open_replay(path: &Path, services: &mut Services) -> Option<Replay> {
    Some(open_source(&Source::File(path.into()), services)?.replay)
}

fn open_source(source: &Source, services: &mut Services) -> Option<Opened<Game>> {
    match source {
        Source::Link(_) => or_warn(source.open(), &source.to_string(), services),
        Source::File(path) if path.is_file() || !path.exists() && path.as_os_str().len() > 1 => {
            let name = match path.file_name() {
                Some(name) if path.exists() => Path::new(name),
                _ => path,
            };
            or_warn(
                services.storage.open_replay(path),
                &printable_path(name),
                services,
            )
        }
        // Reading a pipe, or standard input, would freeze the window.
        _ => {
            services.warn("Give a link, or the path of a .twr file");
            None
        }
    }
}

pub(crate) fn or_warn<T>(
    opened: Result<T, impl Display>,
    name: &str,
    services: &mut Services,
) -> Option<T> {
    let name: String = printable(name).chars().take(80).collect();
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
