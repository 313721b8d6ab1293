//! Opening what the player brings: a replay, a link to a room, a seed or a league, or a fumen.

use std::{fmt::Display, path::Path};

use twinwell_formats::fumen;
use twinwell_launch::{Link, Plan, RoomPlan};
use twinwell_league_client::LeagueLink;
use twinwell_play::Replay;
use twinwell_replay::{Error, Opened, Source};
use twinwell_sim::Game;
use twinwell_storage::PlayerKey;
use twinwell_text::{printable, printable_path};

use crate::{
    route::{LeagueRoute, Route},
    services::Services,
};

/// A longer name is cut in messages, so that the cause still shows.
const MAX_NAME_CHARACTERS: usize = 80;
const NOT_A_FILE: &str = "Give a link, or the path of a .twr file";

/// Something that the player wants opened.
pub enum Openable {
    /// What was typed or pasted, or a page's address: any link, a fumen, or a file's path.
    Text(String),
    Replay(Source),
    /// A replay file that a browser has read.
    Bytes {
        name: String,
        bytes: Vec<u8>,
    },
}

/// The screen that shows it. `None` if there is none, and the player has then been told why.
pub(crate) fn route_to(what: Openable, services: &mut Services) -> Option<Route> {
    let opened = match what {
        Openable::Text(text) => return route_to_text(&text, services),
        Openable::Replay(source) => open_source(&source, services)?,
        Openable::Bytes { name, bytes } => or_warn(Opened::from_bytes(&bytes), &name, services)?,
    };
    Some(Route::watch(opened.replay, opened.frame))
}

/// Opens a replay that the game has saved, or tells the player why it cannot.
pub(crate) fn open_saved_replay(path: &Path, services: &mut Services) -> Option<Replay> {
    Some(open_file(path, services)?.replay)
}

pub(crate) fn warn_cannot_open(name: &str, cause: impl Display, services: &mut Services) {
    let name: String = printable(name).chars().take(MAX_NAME_CHARACTERS).collect();
    services.warn(format!("Cannot open {name}: {cause}"));
}

fn route_to_text(text: &str, services: &mut Services) -> Option<Route> {
    // Any other way, a warning would quote it, and warnings are logged.
    if PlayerKey::looks_like_code(text) {
        services.tell("That is a recovery code. To use its key, paste it under Import");
        return Some(Route::PlayerKey);
    }
    // A file's name may look like a link or a fumen.
    let names_a_file = Path::new(text).exists();
    if !names_a_file {
        if let Some(link) = Link::find(text) {
            let link = services.or_warn(link)?;
            return route_to_link(link, services);
        }
        if fumen::is_fumen(text) {
            return services.or_warn(Plan::from_fumen(text)).map(Route::play);
        }
        // Mail may have wrapped a long link in a plain address of its own.
        if !twinwell_replay::is_link(text)
            && let Some(link) = LeagueLink::find(text)
        {
            return Some(Route::League(route_into_league(link, services)));
        }
    }
    route_to(Openable::Replay(Source::of(text)), services)
}

fn route_to_link(link: Link, services: &mut Services) -> Option<Route> {
    match link {
        Link::Seed { seed, mode } => {
            let mut plan = Plan::new(mode);
            plan.seed = Some(seed);
            Some(Route::play(plan))
        }
        Link::Room { room, spectates } => {
            let plan = RoomPlan::from_link(&room, spectates, &services.settings);
            services.or_warn(plan).map(Route::room)
        }
    }
}

fn route_into_league(link: LeagueLink, services: &Services) -> LeagueRoute {
    match link {
        LeagueLink::Join(address) if services.joined_league().as_ref() == Some(&address) => {
            LeagueRoute::Home
        }
        LeagueLink::Join(address) => LeagueRoute::Join(Some(address)),
        LeagueLink::Replay(link) => LeagueRoute::Replay(link),
        LeagueLink::Live(link) => LeagueRoute::Live(link, None),
    }
}

fn open_source(source: &Source, services: &mut Services) -> Option<Opened<Game>> {
    match source {
        // `Source::open` could wait for a download, which would freeze the window.
        Source::Link(text) if !twinwell_replay::is_link(text) => {
            or_warn(Err(Error::BadLink), &source.to_string(), services)
        }
        Source::Link(_) => or_warn(source.open(), &source.to_string(), services),
        Source::File(path) => open_file(path, services),
        // Waiting for standard input would freeze the window.
        _ => {
            services.warn(NOT_A_FILE);
            None
        }
    }
}

fn open_file(path: &Path, services: &mut Services) -> Option<Opened<Game>> {
    // Reading a pipe or a device could freeze the window.
    let is_special = path.exists() && !path.is_file();
    let is_too_short = !path.exists() && path.as_os_str().len() <= 1;
    if is_special || is_too_short {
        services.warn(NOT_A_FILE);
        return None;
    }

    // The folder is worth naming only when the file is not in it.
    let name = match path.file_name() {
        Some(name) if path.exists() => Path::new(name),
        _ => path,
    };
    let opened = services.platform.storage.open_replay(path);
    or_warn(opened, &printable_path(name), services)
}

fn or_warn(
    opened: Result<Opened<Game>, Error>,
    name: &str,
    services: &mut Services,
) -> Option<Opened<Game>> {
    opened
        .inspect_err(|error| warn_cannot_open(name, error, services))
        .ok()
}
