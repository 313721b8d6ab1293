//! Passing rooms, seeds and replays on to other people: by the clipboard, or as a download.

use std::rc::Rc;

use twinwell_launch::{CODE_BASE, Link, RoomLink};
use twinwell_play::Replay;
use twinwell_sim::Mode;
use twinwell_storage::file_stem;

use crate::{route::Route, services::Services};

const COPIED_A_CODE: &str = "Copied a code, to paste on Twinwell's title screen. For links that \
    open in a browser, set link_base in settings.toml to where the browser version is hosted";
const NEEDS_A_SECURE_RELAY: &str =
    "A browser needs a wss:// relay for this link, but the desktop game opens it";

/// What the person who follows a room's link will be.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Invitee {
    Opponent,
    Spectator,
}

pub(crate) fn copy_room_code(room: &RoomLink, services: &mut Services) {
    copy(room.code.clone(), "Room code", services);
}

pub(crate) fn copy_room_link(room: &RoomLink, invitee: Invitee, services: &mut Services) {
    let link = Link::Room {
        room: room.clone(),
        spectates: invitee == Invitee::Spectator,
    };
    let name = match invitee {
        Invitee::Opponent => "Room link",
        Invitee::Spectator => "Spectator link",
    };

    // A page from anywhere else could not reach the relay that this machine hosts.
    if let Some(page) = &services.served_page {
        copy(link.to_text(page), name, services);
        return;
    }

    copy_link(link.to_text(base(services)), name, services);
    if let Some(base) = services.link_base()
        && room.is_blocked_from(base)
    {
        services.tell(NEEDS_A_SECURE_RELAY);
    }
}

pub(crate) fn copy_seed_link(seed: u32, mode: Mode, services: &mut Services) {
    let link = Link::Seed { seed, mode };
    copy_link(link.to_text(base(services)), "Seed link", services);
}

/// The card that makes a short link. With no league, this copies a long link instead.
pub(crate) fn share(
    replay: Rc<Replay>,
    frame: Option<u32>,
    services: &mut Services,
) -> Option<Route> {
    if services.joined_league().is_some() {
        return Some(Route::share(replay, frame));
    }
    copy_replay_link(&replay, frame, services);
    None
}

/// With a frame, the link opens paused there.
pub(crate) fn copy_replay_link(replay: &Replay, frame: Option<u32>, services: &mut Services) {
    let link = match frame {
        Some(frame) => replay.to_link_at(base(services), frame),
        None => replay.to_link(base(services)),
    };
    if let Some(link) = services.or_warn(link) {
        copy_link(link, "Replay link", services);
    }
}

pub(crate) fn download_replay(replay: &Replay, services: &mut Services) {
    if let Some(bytes) = services.or_warn(replay.to_bytes()) {
        download(&format!("{}.twr", file_stem(replay)), &bytes, services);
    }
}

/// Returns whether the download began. On a platform with no file picker, it does nothing.
pub(crate) fn download(name: &str, bytes: &[u8], services: &mut Services) -> bool {
    let Some(picker) = &mut services.platform.file_picker else {
        return false;
    };
    let result = picker.download(name, bytes);
    let result = result.map_err(|problem| format!("Cannot download {name}: {problem}"));
    services.or_warn(result).is_some()
}

/// What links start with. With no web address, a link is a code that only the game opens.
fn base(services: &Services) -> &str {
    services.link_base().unwrap_or(CODE_BASE)
}

fn copy_link(link: String, name: &str, services: &mut Services) {
    if services.link_base().is_some() {
        copy(link, name, services);
    } else {
        services.platform.clipboard.copy(link);
        services.tell(COPIED_A_CODE);
    }
}

pub(crate) fn copy(text: String, name: &str, services: &mut Services) {
    services.platform.clipboard.copy(text);
    services.tell(format!("{name} copied"));
}
