//! The link that a browser's address bar holds in a room, so that a reload leads back there.

use twinwell_launch::{Link, RoomLink, RoomPlan};
use twinwell_play::Venue;

use crate::services::Services;

/// `None` for a quick match.
pub(super) fn of_plan(plan: &RoomPlan, first_to: Option<u8>, services: &Services) -> Option<Link> {
    let mut room = plan.room.clone()?;
    room.first_to = first_to;
    Some(link(room, plan.spectates, services))
}

/// The room of a quick match that has begun.
pub(super) fn of_venue(venue: &Venue, services: &Services) -> Link {
    let room = RoomLink {
        code: venue.code.clone(),
        relays: venue.relays.clone(),
        ice: venue.ice.clone(),
        first_to: None,
    };
    link(room, false, services)
}

fn link(mut room: RoomLink, spectates: bool, services: &Services) -> Link {
    // The player's own servers apply anyway.
    if room.ice == services.settings.ice() {
        room.ice.clear();
    }
    // A password should not be on show, or in the browser's history.
    room.ice = RoomLink::ice_without_passwords(&room.ice);
    Link::Room { room, spectates }
}
