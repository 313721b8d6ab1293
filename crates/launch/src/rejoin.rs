//! The title screen's offer of a seat that the player has lost.

use anyhow::Result;
use twinwell_play::{PlayedBy, TicketFile, Venue};
use twinwell_settings::Settings;
use twinwell_storage::SharedStorage;

use crate::RoomPlan;

/// A match that may still be waiting for this player. It holds no ticket, so another copy of the
/// game may yet take the seat first.
pub struct RejoinOffer {
    /// Other people's text.
    pub opponent: String,
    own_name: String,
    venue: Venue,
}

impl RejoinOffer {
    /// The match that a person left last, if any.
    pub fn find(storage: &SharedStorage) -> Option<Self> {
        TicketFile::discard_useless(storage);
        let ticket = TicketFile::find(storage, |ticket| {
            ticket.is_worth_offering() && ticket.venue().played_by != PlayedBy::Bot
        })?;
        Some(Self {
            opponent: ticket.opponent_name().into(),
            own_name: ticket.own_name().into(),
            venue: ticket.venue().clone(),
        })
    }

    /// For a host, this starts the relay again where the opponent is looking for it.
    pub fn plan(&self, settings: &Settings) -> Result<RoomPlan> {
        let venue = &self.venue;
        let mut plan = match venue.hosted_at {
            #[cfg(not(target_family = "wasm"))]
            Some(address) => crate::Hosting::start(address)?.room(&venue.ice, &venue.code)?,
            _ => RoomPlan::new(&venue.relays, &venue.ice, Some(&venue.code))?,
        };
        if venue.played_by == PlayedBy::NamedPerson || !settings.has_chosen_name() {
            plan.name = Some(self.own_name.clone());
        }
        Ok(plan)
    }
}
