//! What a replay knows besides its frames: how it starts, and why it stops.

use std::fmt;

use serde::{Deserialize, Serialize};
use twinwell_core::{Seating, Simulation};

use crate::Error;

pub(crate) const MAX_PLAYERS: usize = 8;
pub(crate) const NAME_LIMIT: Error = Error::TooLarge("128 bytes a name");

/// All that is known before the first frame. It holds nothing local to one peer.
#[non_exhaustive]
pub struct Header<G: Simulation> {
    /// The game's own setup.
    pub setup: G::Setup,
    /// The match's seed.
    pub seed: u32,
    /// Whether somebody picked the seed, and so could have rehearsed it.
    pub seed_chosen: bool,
    /// One name for each seat, of at most [`MAX_NAME_BYTES`](Self::MAX_NAME_BYTES). They are other
    /// people's text: escape them wherever they are shown.
    pub names: Vec<String>,
    /// When it began, in seconds since 1970 UTC. A game that should give the same file on every run
    /// has none.
    pub date: Option<u64>,
    /// Where the inputs came from.
    pub origin: Origin,
    /// The seats that start with no player, in order. Their names are not used. Only a
    /// [`DropIn`](Seating::DropIn) game may have any.
    pub empty_seats: Vec<usize>,
}

/// Where a replay's inputs came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Origin {
    /// Played in real time.
    Live,
    /// Computed by bots at full speed.
    Cpu,
    /// Written out in advance.
    Script,
    /// Played on from a moment of an earlier game, as an undo also is.
    Takeover,
}

/// Why a replay stops.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Ending {
    /// The game ended by its rules.
    Finished,
    /// It played as many frames as it was asked to, or as a replay can hold.
    FrameLimit,
    /// The player in this seat gave up.
    Forfeit(u8),
    /// It stopped with no result: the connection was lost, or a solo player left.
    Interrupted,
    /// The peers' states diverged.
    Desync,
}

impl<G: Simulation> Header<G> {
    /// The longest name, in UTF-8.
    pub const MAX_NAME_BYTES: usize = 128;

    /// A live game with no date, whose players are named `Player 1` and so on.
    pub fn new(setup: G::Setup, seed: u32) -> Self {
        let seats = 1..=G::players(&setup).min(MAX_PLAYERS);
        let names = seats.map(|number| format!("Player {number}")).collect();
        Self {
            setup,
            seed,
            seed_chosen: false,
            names,
            date: None,
            origin: Origin::Live,
            empty_seats: Vec::new(),
        }
    }

    /// The state before the first frame.
    pub fn start(&self) -> G {
        let mut state = G::start(&self.setup, self.seed);
        for &seat in &self.empty_seats {
            state.on_leave(&self.setup, seat, &mut |_| {});
        }
        state
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        G::check(&self.setup).map_err(Error::BadSetup)?;
        let players = G::players(&self.setup);
        if !(1..=MAX_PLAYERS).contains(&players) {
            return Err(Error::BadSetup("a game has 1 to 8 players"));
        }
        if self.names.len() != players {
            return Err(Error::BadSetup("each player needs one name"));
        }
        if self
            .names
            .iter()
            .any(|name| name.len() > Self::MAX_NAME_BYTES)
        {
            return Err(NAME_LIMIT);
        }
        if !self.empty_seats.is_empty()
            && !matches!(G::seating(&self.setup), Seating::DropIn { .. })
        {
            return Err(Error::BadSetup("this game cannot start with an empty seat"));
        }
        let are_in_order = self
            .empty_seats
            .is_sorted_by(|earlier, later| earlier < later);
        if !are_in_order || self.empty_seats.iter().any(|&seat| seat >= players) {
            return Err(Error::BadSetup(
                "the empty seats must exist, and be listed in order",
            ));
        }
        Ok(())
    }
}

impl<G: Simulation> Clone for Header<G> {
    fn clone(&self) -> Self {
        Self {
            setup: self.setup.clone(),
            names: self.names.clone(),
            empty_seats: self.empty_seats.clone(),
            ..*self
        }
    }
}

/// Leaves out the setup, which need not be `Debug`.
impl<G: Simulation> fmt::Debug for Header<G> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Header")
            .field("seed", &self.seed)
            .field("names", &self.names)
            .field("date", &self.date)
            .field("origin", &self.origin)
            .finish_non_exhaustive()
    }
}
