//! A note that this player is in a ranked match, so that after a crash the title screen can offer
//! it. It holds no secret: the player's key is all that they need to get their seat back.

use std::{path::PathBuf, time::Duration};

use twinwell_league_client::LeagueAddress;
use twinwell_storage::{HeldFile, Storage, now_date};

/// A league waits this long for a player, unless its operator says otherwise.
const OFFER_SECONDS: u64 = 60;
const RENEWAL_INTERVAL: Duration = Duration::from_secs(1);

/// Dropping it leaves the note behind, as a crash does.
pub struct RankedMarker {
    file: Box<dyn HeldFile>,
    /// The lines that follow the date.
    league_and_opponent: String,
    next_renewal: Duration,
}

impl RankedMarker {
    /// `None` if it cannot be stored, which costs only the offer.
    pub fn create(storage: &dyn Storage, league: &LeagueAddress, opponent: &str) -> Option<Self> {
        let path = path(storage);
        let file = storage.hold(&path).or_else(|_| storage.create_held(&path));
        Some(Self {
            file: file.ok()?,
            league_and_opponent: format!("{league}\n{opponent}"),
            next_renewal: Duration::ZERO,
        })
    }

    /// The opponent in a match in this league that may still be waiting, and that no running copy of
    /// the game is playing. It is other people's text.
    pub fn waiting_opponent(storage: &dyn Storage, league: &LeagueAddress) -> Option<String> {
        let bytes = storage.hold(&path(storage)).ok()?.read().ok()?;
        let text = String::from_utf8(bytes).ok()?;
        let mut lines = text.lines();
        let seconds_gone = now_date()?.saturating_sub(lines.next()?.parse().ok()?);
        let is_waiting = seconds_gone <= OFFER_SECONDS && lines.next()? == league.to_string();
        lines.next().filter(|_| is_waiting).map(String::from)
    }

    /// Call it at each update.
    pub fn renew(&mut self, now: Duration) {
        if now < self.next_renewal {
            return;
        }
        self.next_renewal = now + RENEWAL_INTERVAL;
        let text = format!("{}\n{}", now_date().unwrap_or(0), self.league_and_opponent);
        if let Err(error) = self.file.write(text.as_bytes()) {
            tracing::debug!(%error, "cannot note the ranked match");
        }
    }

    pub fn remove(self) {
        if let Err(error) = self.file.remove() {
            tracing::debug!(%error, "cannot remove the note of the ranked match");
        }
    }
}

fn path(storage: &dyn Storage) -> PathBuf {
    storage.data_folder().join("ranked-match.txt")
}
