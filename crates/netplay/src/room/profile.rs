//! What a player brings to a room, and how the others see it.

use std::time::Duration;

use twinwell_core::{Seating, Simulation};
use twinwell_replay::Header;
#[cfg(feature = "signing")]
use twinwell_replay::signing::{PublicKey, SecretKey};

use super::setup::EncodedSetup;
use crate::{
    Error, Pacing, Route,
    signing::Key,
    wire::{Activity, Entry, MAX_SEATS, Status, Token},
};

/// What a player brings to a room.
#[non_exhaustive]
pub struct Profile<G: Simulation> {
    /// The name that others see.
    pub name: String,
    /// The names of any more players on this machine. Each takes a seat, and all leave together.
    pub companions: Vec<String>,
    /// This player's proposal to [`Simulation::agree`], of up to 4 MiB in bincode.
    pub setup: G::Setup,
    /// The input delay and window to propose. `None` proposes the game's defaults.
    pub pacing: Option<Pacing>,
    /// A seed to play instead of a drawn one, if this player created the room. The others are told.
    pub seed: Option<u32>,
    /// The date, in seconds since 1970, at which the room's clock read zero. Replays carry the creator's.
    pub date: Option<u64>,
    /// For play with strangers: turns away a creator whose [rules](Simulation::shared_rules) are not
    /// this player's own, or who has chosen the seed. This player's own `seed` is then not used.
    pub own_rules_only: bool,
    /// What this player and their companions sign with. A match is signed if every peer has a key,
    /// and the game's [`seating`](Simulation::seating) is fixed. Its replay then proves who played it.
    #[cfg(feature = "signing")]
    pub key: Option<SecretKey>,
    /// Turns away players who have no key, rather than play them unsigned.
    pub signed_only: bool,
    /// Tells the others that a program plays for this player. A signed replay says so too.
    pub is_bot: bool,
}

impl<G: Simulation> Profile<G> {
    /// A profile for one player, with no chosen seed, no date and no key.
    pub fn new(name: impl Into<String>, setup: G::Setup) -> Self {
        Self {
            name: name.into(),
            companions: Vec::new(),
            setup,
            pacing: None,
            seed: None,
            date: None,
            own_rules_only: false,
            #[cfg(feature = "signing")]
            key: None,
            signed_only: false,
            is_bot: false,
        }
    }

    pub(super) fn signing_key(&self) -> Option<Key> {
        #[cfg(feature = "signing")]
        if let Some(key) = &self.key {
            return Some(Key(key.clone()));
        }
        None
    }

    /// The profile as it is sent, if the other players would accept it.
    pub(super) fn encode(&self, token: Token) -> Result<(Entry, EncodedSetup), Error> {
        let setup = EncodedSetup::of::<G>(&self.setup).map_err(Error::BadSetup)?;
        let mut names = vec![self.name.clone()];
        names.extend_from_slice(&self.companions);
        let entry = Entry {
            token,
            names,
            setup: setup.hash,
            pacing: self.pacing.unwrap_or(Pacing::default_of::<G>()),
            key: self.signing_key().as_ref().map(Key::public),
            is_bot: self.is_bot,
            signed_only: self.signed_only,
        };
        if self.signed_only && (entry.key.is_none() || G::seating(&self.setup) != Seating::Fixed) {
            return Err(Error::BadSetup(
                "a signed match needs a key, and seats that are fixed".into(),
            ));
        }
        check::<G>(&entry).map_err(|problem| Error::BadSetup(problem.into()))?;
        if !self.companions.is_empty() && entry.names.len() > G::players(&self.setup) {
            return Err(Error::BadSetup(
                "there are more local players than seats".into(),
            ));
        }
        Ok((entry, setup))
    }
}

/// Names one peer for as long as it is in the room. It is the same on every machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct MemberId(pub(super) Token);

/// A player in the room, as a lobby shows them.
#[non_exhaustive]
pub struct Member<G: Simulation> {
    /// What their [messages](crate::GameMessage) come from, and what to send them one by.
    pub id: MemberId,
    /// Their name: other people's text, to be escaped wherever it is shown.
    pub name: String,
    /// The names of the other players on their machine.
    pub companions: Vec<String>,
    /// The key that they say is theirs. Only their signature in a replay proves it.
    #[cfg(feature = "signing")]
    pub key: Option<PublicKey>,
    /// Whether they say that a program plays for them.
    pub is_bot: bool,
    /// Their proposed setup.
    pub setup: G::Setup,
    /// Their proposed input delay and window.
    pub pacing: Pacing,
    /// The seed that they chose, if any.
    pub seed: Option<u32>,
    /// Whether they are ready to start.
    pub ready: bool,
    /// Whether they are in a running match that players may leave.
    pub is_playing: bool,
    /// Whether they were the first to arrive, and so set the rules.
    pub is_creator: bool,
    /// Whether this is the local player.
    pub is_local: bool,
    /// The way that our packets take to them. `None` for the local player.
    pub route: Option<Route>,
    /// The round trip to them, as measured outside a match. `None` for the local player, and for the
    /// first half second or so.
    pub ping: Option<Duration>,
}

impl<G: Simulation> Member<G> {
    pub(super) fn local(status: &Status, setup: &EncodedSetup) -> Self {
        let names = &status.entry.names;
        Self {
            id: MemberId(status.entry.token),
            name: names[0].clone(),
            companions: names[1..].to_vec(),
            #[cfg(feature = "signing")]
            key: status.entry.key.map(PublicKey::from_bytes),
            is_bot: status.entry.is_bot,
            setup: setup.decode::<G>(),
            pacing: status.entry.pacing,
            seed: status.chosen_seed,
            ready: status.ready,
            is_playing: status.activity != Activity::None,
            is_creator: status.is_creator,
            is_local: true,
            route: None,
            ping: None,
        }
    }

    pub(super) fn remote(
        status: &Status,
        setup: &EncodedSetup,
        route: Route,
        ping: Option<Duration>,
    ) -> Self {
        Self {
            is_local: false,
            route: Some(route),
            ping,
            ..Self::local(status, setup)
        }
    }
}

/// Checks an entry as it is sent, whether ours or a peer's.
pub(super) fn check<G: Simulation>(entry: &Entry) -> Result<(), &'static str> {
    if !(1..=MAX_SEATS).contains(&entry.names.len()) {
        return Err("a game has 1 to 8 players");
    }
    if entry
        .names
        .iter()
        .any(|name| name.len() > Header::<G>::MAX_NAME_BYTES)
    {
        return Err("a name holds 128 bytes at most");
    }
    entry.pacing.check::<G>()
}
