//! Reaching the league that the settings name, and noticing if it has changed its key.

use std::rc::Rc;

use twinwell_league_client::{BadAddress, Internet, LeagueAddress, network::Network};
use twinwell_netplay::Error;
use twinwell_replay::signing::PublicKey;
use twinwell_settings::Settings;
use twinwell_storage::Storage;

use crate::authority::own_authority;

/// Each line is a league's address and its key, as in SSH's `known_hosts`.
const KNOWN_LEAGUES: &str = "leagues.txt";
const MAX_KNOWN_LEAGUES_BYTES: usize = 1 << 20;

/// The league that the player has joined, if any. `serves` is the one that serves this page.
pub fn joined_league(
    settings: &Settings,
    serves: Option<&str>,
) -> Result<Option<LeagueAddress>, BadAddress> {
    settings.league(serves).map(str::parse).transpose()
}

/// The real network, trusting whom the settings do.
pub fn league_network(settings: &Settings) -> Result<Rc<dyn Network>, Error> {
    Ok(Rc::new(Internet::new(own_authority(settings)?)))
}

/// The settings' relays, or else the joined league's. Empty for the public ones.
pub fn usual_relays(settings: &Settings) -> Vec<String> {
    match (settings.relays(), joined_league(settings, None)) {
        ([], Ok(Some(league))) => vec![league.relay()],
        (chosen, _) => chosen.into(),
    }
}

/// Keeps a league's key for next time. Returns a warning if it had another last time.
pub fn remember_league_key(
    storage: &dyn Storage,
    league: &LeagueAddress,
    key: PublicKey,
) -> Option<String> {
    let path = storage.data_folder().join(KNOWN_LEAGUES);
    let mut text = known_leagues(storage);

    // Older keys stay in the file, since the replays that they signed are checked with them.
    let start = format!("{league} ");
    let mut newest_first = text.lines().rev();
    let known: Option<PublicKey> =
        newest_first.find_map(|line| line.strip_prefix(&start)?.parse().ok());
    if known == Some(key) {
        return None;
    }
    text += &format!("{league} {key}\n");
    if let Err(error) = storage.write(&path, text.as_bytes()) {
        tracing::debug!(%error, "cannot keep the league's key");
    }
    Some(format!(
        "the league at {} has changed its key from {} to {}: it has been set up afresh, \
         or another server is at its address",
        league.host(),
        known?.fingerprint(),
        key.fingerprint()
    ))
}

/// The league at which the player has met this key, if any.
pub fn league_with_key(storage: &dyn Storage, key: PublicKey) -> Option<LeagueAddress> {
    // Any server can claim a key that it does not hold, so the first that was seen with it counts.
    let end = format!(" {key}");
    let text = known_leagues(storage);
    text.lines()
        .find_map(|line| line.strip_suffix(&end)?.parse().ok())
}

fn known_leagues(storage: &dyn Storage) -> String {
    let path = storage.data_folder().join(KNOWN_LEAGUES);
    let bytes = storage.read(&path, MAX_KNOWN_LEAGUES_BYTES).ok().flatten();
    String::from_utf8_lossy(&bytes.unwrap_or_default()).into_owned()
}

#[cfg(test)]
mod tests {
    use twinwell_storage::{Memory, PlayerKey};

    use super::*;

    #[test]
    fn a_changed_key_is_reported_once_and_only_for_its_own_league() {
        let storage = Memory::default();
        let [old, new] = [(); 2].map(|()| PlayerKey::generate().public());
        let remember =
            |league: &str, key| remember_league_key(&storage, &league.parse().unwrap(), key);

        assert_eq!(remember("a.org", old), None);
        assert_eq!(remember("a.org:8443", new), None);
        assert_eq!(remember("a.org", old), None);
        let warning = remember("a.org", new).unwrap();
        assert!(warning.contains(&old.fingerprint()), "{warning}");
        assert_eq!(remember("a.org", new), None);
    }

    #[test]
    fn the_leagues_relay_stands_in_for_the_public_ones() {
        let mut settings = Settings::default();
        settings.online.league = "a.org".into();
        assert_eq!(usual_relays(&settings), ["wss://a.org"]);
        settings.online.league = "None".into();
        assert!(usual_relays(&settings).is_empty());

        settings.online.league = "a.org".into();
        settings.online.relays.0 = vec!["ws://b".into()];
        assert_eq!(usual_relays(&settings), ["ws://b"]);
    }
}
