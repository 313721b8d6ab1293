//! What a player needs to get their seat back after a crash, kept in `tickets/` in the data folder.
//!
//! Several copies of the game may share that folder. Each holds its own file for as long as it plays,
//! so a file that nobody holds belongs to a player who is gone.

use std::{
    io,
    net::SocketAddr,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use twinwell_netplay::{Ticket, Via};
use twinwell_replay::{Ending, Playhead};
use twinwell_storage::{HeldFile, SharedStorage, now_date};

use crate::{Header, Replay, random};

/// Counted from the last second in which the player was there.
const LIFETIME_SECONDS: u64 = 10 * 60;
/// How long netplay's opponent waits for a player who has left the page.
const AWAY_SECONDS: u64 = 15;

/// Where a match is played, and how this player got there.
#[derive(Clone, Serialize, Deserialize)]
pub struct Venue {
    /// For a quick match, the room that the pair moved to.
    pub code: String,
    pub relays: Vec<String>,
    pub ice: Vec<String>,
    pub via: Via,
    pub is_quick_match: bool,
    /// Where this player's own relay listened, if they were the host.
    pub hosted_at: Option<SocketAddr>,
}

#[derive(Serialize, Deserialize)]
struct Contents {
    /// Secret: whoever has it can take the seat.
    ticket: Vec<u8>,
    venue: Venue,
    seat: usize,
    identity: MatchIdentity,
    replay: Option<PathBuf>,
    /// In seconds since 1970.
    last_seen: u64,
    /// Whether the player left a page, and so forfeits unless they are back soon.
    is_away: bool,
}

/// Enough of a header to tell whether a file still holds this match.
#[derive(PartialEq, Serialize, Deserialize)]
struct MatchIdentity {
    names: [String; 2],
    first_to: u8,
    seed: u32,
    date: Option<u64>,
}

impl MatchIdentity {
    fn of(header: &Header) -> Self {
        Self {
            names: [0, 1].map(|seat| header.names.get(seat).cloned().unwrap_or_default()),
            first_to: header.setup.first_to,
            seed: header.seed,
            date: header.date,
        }
    }
}

/// A stored ticket, which this copy of the game holds until it is dropped.
pub struct TicketFile {
    storage: SharedStorage,
    file: Box<dyn HeldFile>,
    contents: Contents,
}

impl TicketFile {
    /// The tickets that no running game holds, the newest first.
    pub fn unheld(storage: &SharedStorage) -> Vec<Self> {
        let mut tickets = Vec::new();
        for path in storage.list(&folder(storage)) {
            match Self::open(storage, &path) {
                Ok(ticket) => tickets.push(ticket),
                Err(error) => tracing::trace!(kind = %error.kind(), "skipping a ticket"),
            }
        }
        tickets.sort_by_key(|ticket| std::cmp::Reverse(ticket.contents.last_seen));
        tickets
    }

    /// Deletes the tickets that have expired, and gives their replays an ending.
    pub fn discard_expired(storage: &SharedStorage) {
        for ticket in Self::unheld(storage) {
            if ticket.has_expired() {
                ticket.end_replay();
                ticket.discard();
            }
        }
    }

    pub fn venue(&self) -> &Venue {
        &self.contents.venue
    }

    pub fn own_name(&self) -> &str {
        &self.contents.identity.names[self.contents.seat]
    }

    pub fn opponent_name(&self) -> &str {
        &self.contents.identity.names[1 - self.contents.seat]
    }

    pub fn first_to(&self) -> u8 {
        self.contents.identity.first_to
    }

    pub fn has_expired(&self) -> bool {
        self.seconds_since_last_seen() > LIFETIME_SECONDS
    }

    /// Whether the opponent may still be waiting. After that, a ticket can only fetch the verdict.
    pub fn may_play_on(&self) -> bool {
        let has_forfeited = self.contents.is_away && self.seconds_since_last_seen() > AWAY_SECONDS;
        !has_forfeited && !self.has_expired()
    }

    pub(crate) fn create(
        storage: &SharedStorage,
        ticket: &Ticket,
        venue: Venue,
        seat: usize,
        header: &Header,
        replay: Option<&Path>,
    ) -> io::Result<Self> {
        let path = folder(storage).join(format!("{:08x}{:08x}.json", random(), random()));
        let mut created = Self {
            storage: storage.clone(),
            file: storage.create_held(&path)?,
            contents: Contents {
                ticket: ticket.to_bytes(),
                venue,
                seat,
                identity: MatchIdentity::of(header),
                replay: replay.and_then(|path| lasting_path(storage, path)),
                last_seen: now_date().unwrap_or_default(),
                is_away: false,
            },
        };
        if let Err(error) = created.write() {
            created.discard();
            return Err(error);
        }
        Ok(created)
    }

    /// `None` if the file is damaged.
    pub(crate) fn ticket(&self) -> Option<Ticket> {
        Ticket::from_bytes(&self.contents.ticket)
    }

    /// The match as far as it was saved, and its file. `None` if that is gone, or now holds
    /// another game.
    pub(crate) fn saved_replay(&self) -> Option<(Replay, &Path)> {
        let path = self.contents.replay.as_deref()?;
        self.storage.lasting_path(path)?;
        let replay = self.storage.open_replay(path).ok()?.replay;
        self.is_for(replay.header()).then_some((replay, path))
    }

    pub(crate) fn is_for(&self, header: &Header) -> bool {
        MatchIdentity::of(header) == self.contents.identity
    }

    /// Notes that the player is still in the match. Call it once a second.
    pub(crate) fn renew(&mut self) {
        self.contents.last_seen = now_date().unwrap_or_default();
        self.keep_holding();
    }

    /// Like [`renew`](Self::renew), for a player who has yet to get back into the match.
    pub(crate) fn keep_holding(&mut self) {
        if let Err(error) = self.write() {
            tracing::trace!(%error, "cannot renew the ticket");
        }
    }

    pub(crate) fn mark_away(&mut self) {
        self.contents.is_away = true;
        self.renew();
    }

    /// Ends the saved replay as interrupted, unless it has an ending.
    pub(crate) fn end_replay(&self) {
        let Some((mut replay, path)) = self.saved_replay() else {
            return;
        };
        if replay.ending().is_some() {
            return;
        }
        let mut playhead = Playhead::new(&replay);
        playhead.seek(&replay, replay.frames());
        replay.finish(Ending::Interrupted, playhead.state());

        let written = match replay.to_bytes() {
            Ok(bytes) => self.storage.write(path, &bytes),
            Err(error) => Err(io::Error::other(error)),
        };
        if let Err(error) = written {
            tracing::warn!("cannot save the ending of an interrupted match: {error}");
        }
    }

    pub(crate) fn discard(self) {
        if let Err(error) = self.file.remove() {
            tracing::debug!(%error, "cannot delete the ticket");
        }
    }

    fn open(storage: &SharedStorage, path: &Path) -> io::Result<Self> {
        let mut file = storage.hold(path)?;
        let contents: Contents = serde_json::from_slice(&file.read()?)?;
        if contents.seat >= contents.identity.names.len() {
            return Err(io::ErrorKind::InvalidData.into());
        }
        Ok(Self {
            storage: storage.clone(),
            file,
            contents,
        })
    }

    fn write(&mut self) -> io::Result<()> {
        self.file.write(&serde_json::to_vec(&self.contents)?)
    }

    /// A clock that was set back must not keep a ticket for ever.
    fn seconds_since_last_seen(&self) -> u64 {
        let now = now_date().unwrap_or_default();
        now.abs_diff(self.contents.last_seen)
    }
}

fn folder(storage: &SharedStorage) -> PathBuf {
    storage.data_folder().join("tickets")
}

/// JSON holds only paths that are Unicode.
fn lasting_path(storage: &SharedStorage, path: &Path) -> Option<PathBuf> {
    let path = storage.lasting_path(path)?;
    path.to_str().is_some().then_some(path)
}
