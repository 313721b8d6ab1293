//! The ticket of the match that a player is in: stored as it starts, renewed while it runs, and
//! deleted at its verdict.

use std::{io, path::Path, time::Duration};

use twinwell_netplay::Room;
use twinwell_sim::Game;
use twinwell_storage::SharedStorage;

use crate::ticket_file::{TicketFile, Venue};

const RENEWAL_INTERVAL: Duration = Duration::from_secs(1);

/// Dropping it leaves the ticket stored, as a crash would.
#[derive(Default)]
pub(crate) struct TicketKeeper {
    /// What a ticket says of this room. With `None`, no ticket is stored.
    pub(crate) venue: Option<Venue>,
    /// For the match that is being played or rejoined.
    held: Option<TicketFile>,
    next_renewal: Duration,
}

impl TicketKeeper {
    /// Holds the ticket of a match that is being rejoined.
    pub(crate) fn hold(&mut self, mut ticket: TicketFile) {
        ticket.keep_holding();
        self.held = Some(ticket);
    }

    pub(crate) fn held(&self) -> Option<&TicketFile> {
        self.held.as_ref()
    }

    /// Stores a ticket for the room's new match, and only then deletes the one before it.
    pub(crate) fn on_new_match(
        &mut self,
        room: &Room<Game>,
        storage: Option<&SharedStorage>,
        replay: Option<&Path>,
    ) -> io::Result<()> {
        let created = match (room.session(), self.venue.clone(), storage) {
            (Some(session), Some(mut venue), Some(storage)) => {
                if let Some(code) = room.paired_code() {
                    venue.code = code.into();
                }
                TicketFile::create(storage, session, venue, replay).map(Some)
            }
            _ => Ok(None),
        };
        self.discard();
        self.held = created?;
        Ok(())
    }

    /// A ticket ages from the last second in which its player was seated.
    pub(crate) fn renew(&mut self, now: Duration, is_seated: bool) {
        let Some(ticket) = &mut self.held else {
            return;
        };
        if now < self.next_renewal {
            return;
        }
        self.next_renewal = now + RENEWAL_INTERVAL;
        if is_seated {
            ticket.renew();
        } else {
            ticket.keep_holding();
        }
    }

    /// Ends the replay that a crash cut short.
    pub(crate) fn end_replay(&self) {
        if let Some(ticket) = &self.held {
            ticket.end_replay();
        }
    }

    pub(crate) fn mark_away(&mut self) {
        if let Some(ticket) = &mut self.held {
            ticket.mark_away();
        }
    }

    /// Lets go of the ticket, which stays stored for another try.
    pub(crate) fn release(&mut self) {
        self.held = None;
    }

    pub(crate) fn discard(&mut self) {
        if let Some(ticket) = self.held.take() {
            ticket.discard();
        }
    }
}
