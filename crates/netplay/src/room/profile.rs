//! What a player brings to a room, and how the others see it.

use twinwell_codec::{decode, encode_setup};
use twinwell_core::Simulation;
use twinwell_replay::Header;

use crate::{
    Error, Route,
    wire::{Entry, MAX_SETUP_BYTES, Status, Token},
};

/// What a player brings to a room.
#[non_exhaustive]
pub struct Profile<G: Simulation> {
    /// The name that others see.
    pub name: String,
    /// This player's proposal to [`Simulation::agree`].
    pub setup: G::Setup,
    /// A seed to play instead of a drawn one, if this player created the room. The others are told.
    pub seed: Option<u32>,
    /// The date, in seconds since 1970, at which the room's clock read zero. Replays carry the creator's.
    pub date: Option<u64>,
    /// For play with strangers: turns away a creator whose [rules](Simulation::shared_rules) are not
    /// this player's own, or who has chosen the seed. This player's own `seed` is then not used.
    pub own_rules_only: bool,
}

impl<G: Simulation> Profile<G> {
    /// A profile with no chosen seed and no date.
    pub fn new(name: impl Into<String>, setup: G::Setup) -> Self {
        Self {
            name: name.into(),
            setup,
            seed: None,
            date: None,
            own_rules_only: false,
        }
    }

    /// The profile as it is sent, if the other players would accept it.
    pub(super) fn to_entry(&self, token: Token) -> Result<Entry, Error> {
        G::check(&self.setup).map_err(|problem| Error::BadSetup(problem.into()))?;
        let setup = encode_setup(&self.setup)
            .map_err(|error| Error::BadSetup(format!("cannot encode the game's data: {error}")))?;
        let entry = Entry {
            token,
            name: self.name.clone(),
            setup,
        };
        check::<G>(&entry).map_err(|problem| Error::BadSetup(problem.into()))?;
        Ok(entry)
    }
}

/// A player in the room, as a lobby shows them.
#[non_exhaustive]
pub struct Member<G: Simulation> {
    /// Their name: other people's text, to be escaped wherever it is shown.
    pub name: String,
    /// Their proposed setup.
    pub setup: G::Setup,
    /// The seed that they chose, if any.
    pub seed: Option<u32>,
    /// Whether they are ready to start.
    pub ready: bool,
    /// Whether they were the first to arrive, and so set the rules.
    pub is_creator: bool,
    /// Whether this is the local player.
    pub is_local: bool,
    /// The way that our packets take to them. `None` for the local player.
    pub route: Option<Route>,
}

impl<G: Simulation> Member<G> {
    pub(super) fn of(status: &Status, route: Option<Route>) -> Self {
        Self {
            name: status.entry.name.clone(),
            setup: decode(&status.entry.setup).expect("only a valid status is kept"),
            seed: status.chosen_seed,
            ready: status.ready,
            is_creator: status.is_creator,
            is_local: route.is_none(),
            route,
        }
    }
}

/// Checks an entry as it is sent, whether ours or a peer's.
pub(super) fn check<G: Simulation>(entry: &Entry) -> Result<(), &'static str> {
    if entry.name.len() > Header::<G>::MAX_NAME_BYTES || entry.setup.len() > MAX_SETUP_BYTES {
        return Err("a name holds 128 bytes at most, and a setup 7,500");
    }
    let setup = decode(&entry.setup).ok_or("the setup cannot be decoded")?;
    G::check(&setup)
}
