//! What a player needs to get their seat back after a crash, kept in `tickets/` in the data folder.
//!
//! Several copies of the game may share that folder. Each holds its own file for as long as it plays,
//! so a file that nobody holds belongs to a player who is gone.

use std::{
    io,
    net::SocketAddr,
    path::{Path, PathBuf},
    thread,
    time::Duration,
};

use serde::{Deserialize, Serialize};
use twinwell_netplay::{Session, Ticket, Via};
use twinwell_replay::{Ending, Playhead};
use twinwell_sim::Game;
use twinwell_storage::{HeldFile, SharedStorage, now_date};

use crate::{Header, Replay, random};

/// Counted from the last second in which the player was there.
const LIFETIME_SECONDS: u64 = 10 * 60;
/// How long netplay's opponent waits for a player who has left the page.
const AWAY_SECONDS: u64 = 15;
/// Twice as long as an opponent in a window waits.
const OFFER_SECONDS: u64 = 2 * 60;

/// Another copy of the game locks each ticket for a moment as it looks through them.
const LOCK_RETRIES: u32 = 20;
const LOCK_RETRY_INTERVAL: Duration = Duration::from_millis(10);

/// Who sits in a ticket's seat.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum PlayedBy {
    /// A person under the name in the settings.
    User,
    /// A person under a name that they gave for this match.
    NamedPerson,
    Bot,
}

/// Where a match is played, and how this player got there.
#[derive(Clone, Serialize, Deserialize)]
pub struct Venue {
    /// For a quick match, the room that the pair moved to.
    pub code: String,
    pub relays: Vec<String>,
    pub ice: Vec<String>,
    pub via: Via,
    pub is_quick_match: bool,
    pub played_by: PlayedBy,
    /// Where this player's own relay listened, if they were the host.
    pub hosted_at: Option<SocketAddr>,
}

/// The file is rewritten in place. Only the last two fields ever change, so a rewrite that a kill
/// cuts short leaves the others whole.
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

enum Opened {
    Whole(Box<TicketFile>),
    Damaged(Box<dyn HeldFile>),
}

#[derive(Default)]
struct Search {
    newest: Option<TicketFile>,
    met_a_lock: bool,
}

impl TicketFile {
    /// The newest ticket that is wanted, among those that no running game holds.
    pub fn find(storage: &SharedStorage, is_wanted: impl Fn(&Self) -> bool) -> Option<Self> {
        Self::search(storage, &is_wanted).newest
    }

    /// Like [`find`](Self::find), for a player who looks only once. If a ticket is locked and none
    /// is found, this tries again for a fifth of a second.
    pub fn find_patiently(
        storage: &SharedStorage,
        is_wanted: impl Fn(&Self) -> bool,
    ) -> Option<Self> {
        let mut search = Self::search(storage, &is_wanted);
        for _ in 0..LOCK_RETRIES {
            // A page's look locks nothing, and a page cannot sleep.
            if search.newest.is_some() || !search.met_a_lock || cfg!(target_family = "wasm") {
                break;
            }
            thread::sleep(LOCK_RETRY_INTERVAL);
            search = Self::search(storage, &is_wanted);
        }
        search.newest
    }

    /// Deletes the tickets that are damaged or have expired, and gives the latter's replays an ending.
    pub fn discard_useless(storage: &SharedStorage) {
        for path in paths(storage) {
            match Self::open(storage, &path) {
                Ok(Opened::Whole(ticket)) if ticket.has_expired() => {
                    ticket.end_replay();
                    ticket.discard();
                }
                Ok(Opened::Damaged(file)) if !is_just_made(&path) => remove(file),
                _ => {}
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

    /// Whether the opponent is likely to be waiting.
    pub fn is_worth_offering(&self) -> bool {
        self.may_play_on() && self.seconds_since_last_seen() <= OFFER_SECONDS
    }

    pub(crate) fn create(
        storage: &SharedStorage,
        session: &Session<Game>,
        venue: Venue,
        replay: Option<&Path>,
    ) -> io::Result<Self> {
        let file = match storage.create_held(&new_path(storage)) {
            // Another copy of the game looked at the new file before we could lock it.
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => {
                storage.create_held(&new_path(storage))?
            }
            created => created?,
        };
        let mut created = Self {
            storage: storage.clone(),
            file,
            contents: Contents {
                ticket: session.ticket().to_bytes(),
                venue,
                seat: session.seat(),
                identity: MatchIdentity::of(session.replay().header()),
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

    pub(crate) fn is_saved_in(&self, file: &Path) -> bool {
        let file = self.storage.lasting_path(file);
        self.saved_replay()
            .is_some_and(|(_, path)| Some(path) == file.as_deref())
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
        remove(self.file);
    }

    /// Lets go of each ticket at once, unless it is the best so far.
    fn search(storage: &SharedStorage, is_wanted: &impl Fn(&Self) -> bool) -> Search {
        let mut search = Search::default();
        for path in paths(storage) {
            match Self::open(storage, &path) {
                Ok(Opened::Whole(ticket)) if is_wanted(&ticket) => {
                    let is_older =
                        |best: &Self| best.contents.last_seen < ticket.contents.last_seen;
                    if search.newest.as_ref().is_none_or(is_older) {
                        search.newest = Some(*ticket);
                    }
                }
                Ok(_) => {}
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => search.met_a_lock = true,
                Err(error) => tracing::trace!(kind = %error.kind(), "skipping a ticket"),
            }
        }
        search
    }

    fn open(storage: &SharedStorage, path: &Path) -> io::Result<Opened> {
        let mut file = storage.hold(path)?;
        let bytes = file.read()?;
        // This ignores what follows the JSON. A kill between a rewrite and the trimming of the file
        // leaves the old end there.
        let contents = Contents::deserialize(&mut serde_json::Deserializer::from_slice(&bytes));
        Ok(match contents {
            Ok(contents) if contents.seat < contents.identity.names.len() => {
                Opened::Whole(Box::new(Self {
                    storage: storage.clone(),
                    file,
                    contents,
                }))
            }
            _ => Opened::Damaged(file),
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

fn paths(storage: &SharedStorage) -> Vec<PathBuf> {
    let mut paths = storage.list(&folder(storage));
    paths.retain(|path| path.extension().is_some_and(|it| it == "json"));
    paths
}

/// The name starts with the time, for [`is_just_made`].
fn new_path(storage: &SharedStorage) -> PathBuf {
    let now = now_date().unwrap_or_default();
    folder(storage).join(format!("{now}-{:08x}.json", random()))
}

/// A new file is empty and unlocked for a moment, and must not be taken for a damaged one.
fn is_just_made(path: &Path) -> bool {
    const MARGIN_SECONDS: u64 = 10;
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let made = name.split('-').next().and_then(|time| time.parse().ok());
    made.is_some_and(|made| now_date().unwrap_or_default().abs_diff(made) <= MARGIN_SECONDS)
}

fn remove(file: Box<dyn HeldFile>) {
    if let Err(error) = file.remove() {
        tracing::debug!(%error, "cannot delete the ticket");
    }
}

/// JSON holds only paths that are Unicode.
fn lasting_path(storage: &SharedStorage, path: &Path) -> Option<PathBuf> {
    let path = storage.lasting_path(path)?;
    path.to_str().is_some().then_some(path)
}
