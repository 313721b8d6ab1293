//! The trait that a game implements.

use core::ops::RangeInclusive;

use serde::{Deserializer, Serialize, de::DeserializeOwned};

use crate::Checksum;

/// A game's whole changing state, and the pure function that advances it.
///
/// The same setup, seed and inputs must give the same state on every machine. A clone is a
/// snapshot, so nothing that [`step`](Self::step) changes may live outside `Self`.
pub trait Simulation: Clone + Serialize + DeserializeOwned + 'static {
    /// What never changes during a match: rules, level, each player's options.
    type Setup: Clone + Serialize + DeserializeOwned;
    /// What one player does in one frame, in at most 64 bytes of bincode. The default means
    /// "nothing". Two inputs count as the same only if their bytes are.
    type Input: Copy + Default + PartialEq + Serialize + DeserializeOwned;
    /// Something worth drawing or playing a sound for. Use `()` if there is none.
    type Event: Clone;

    /// Tells this game's replays and peers from another game's.
    const NAME: &'static str;
    /// Raise it whenever the same inputs would give another result, or the setup changes shape.
    /// Peers must have the same version; [`upgrade`](Self::upgrade) keeps older replays playing.
    const VERSION: u32 = 1;
    /// How many times a second [`step`](Self::step) runs.
    const FRAMES_PER_SECOND: u32 = 60;
    /// The guess for an input that has not arrived. Replays store only the inputs that differ from
    /// it, so keep it as it is once you have stored any.
    const PREDICTION: Prediction = Prediction::RepeatLast;
    /// How far online play may run ahead of confirmed inputs before it waits: 2 to 32.
    const WINDOW_FRAMES: u32 = 8;
    /// How many frames after it is given an online input takes effect: 0 to 8. It is sent at once,
    /// so each frame of delay saves one of rollback.
    const INPUT_DELAY_FRAMES: u32 = 0;
    /// The windows that players may choose for a match, in place of the one above.
    const WINDOW_LIMITS: RangeInclusive<u32> = 2..=32;
    /// The input delays that players may choose for a match. `0..=0` forbids any.
    const INPUT_DELAY_LIMITS: RangeInclusive<u32> = 0..=8;

    /// Not public API. A state that is plain data, with no float and no pointer, can give its `==`
    /// here. The rollback check then compares copies, which is stricter and quicker than encoding.
    #[doc(hidden)]
    const IS_IDENTICAL: Option<fn(&Self, &Self) -> bool> = None;

    /// How many players this setup seats: 1 to 8.
    fn players(setup: &Self::Setup) -> usize;

    /// The state before the first frame.
    fn start(setup: &Self::Setup, seed: u32) -> Self;

    /// Plays one frame, with one input for each seat. Inputs come from files and strangers, so
    /// none may cause a panic.
    fn step(
        &mut self,
        setup: &Self::Setup,
        inputs: &[Self::Input],
        events: &mut dyn FnMut(Self::Event),
    );

    /// Whether the match has ended. No further frames are played or recorded.
    fn is_over(&self) -> bool;

    /// Whether players may leave and join a running match. By default they may not.
    fn seating(_setup: &Self::Setup) -> Seating {
        Seating::Fixed
    }

    /// A player has taken this seat. It is called just before a frame's [`step`](Self::step), on the
    /// same frame for everyone, and is rolled back and replayed like any step.
    fn on_join(
        &mut self,
        _setup: &Self::Setup,
        _seat: usize,
        _events: &mut dyn FnMut(Self::Event),
    ) {
    }

    /// The player in this seat has gone, and its input is now the default. It is called as
    /// [`on_join`](Self::on_join) is. A seat that starts empty is left straight after
    /// [`start`](Self::start), and the events of that are dropped.
    fn on_leave(
        &mut self,
        _setup: &Self::Setup,
        _seat: usize,
        _events: &mut dyn FnMut(Self::Event),
    ) {
    }

    /// Says which rule this state breaks, if it breaks one that should always hold. `fuzz` and
    /// `verify` ask. Play never does, so it may be slow.
    fn invariant(&self, _setup: &Self::Setup) -> Result<(), &'static str> {
        Ok(())
    }

    /// Refuses a setup that [`start`](Self::start) or [`step`](Self::step) could not cope with.
    /// Every setup from a file or a peer passes through here first.
    fn check(_setup: &Self::Setup) -> Result<(), &'static str> {
        Ok(())
    }

    /// Reads the setup of a replay from an older [`VERSION`](Self::VERSION), and returns one
    /// under which its inputs give the same checksums as they did then. `None`, the default,
    /// refuses the replay by its version.
    fn upgrade<'de>(_version: u32, _stored: impl Deserializer<'de>) -> Option<Self::Setup> {
        None
    }

    /// Makes an online match's setup from those that its players proposed, in seat order. Seats
    /// that start empty propose nothing. By default the room's creator decides everything.
    fn agree(proposals: &[Self::Setup]) -> Result<Self::Setup, &'static str> {
        proposals.first().cloned().ok_or("nobody proposed a setup")
    }

    /// The part of the room creator's proposal that binds the other players. When it changes, they
    /// must say again that they are ready. By default it is all of it. If [`agree`](Self::agree)
    /// gives each player options of their own, reset those here.
    fn shared_rules(proposal: &Self::Setup) -> Self::Setup {
        proposal.clone()
    }

    /// The number that replays store and peers compare. By default it covers all that serde sees;
    /// write your own to keep old replays valid when you add caches or reorder fields.
    fn checksum(&self) -> u64 {
        Checksum::of(self)
    }

    /// A checksum of whatever the game promises that a rollback never changes for this seat.
    /// Online play counts the frames on which the promise broke. By default there is no promise.
    fn own_checksum(&self, _seat: usize) -> u64 {
        0
    }
}

/// Whether a match's players may change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Seating {
    /// Every seat is filled from start to end. One player's leaving ends the match for all.
    Fixed,
    /// Every seat is filled at the start. When a player leaves or crashes, the rest play on.
    DropOut,
    /// The rest play on too, and a newcomer can take any empty seat.
    DropIn {
        /// How many players a match needs to start. It goes on with fewer, until the game is over.
        min_players: usize,
    },
}

/// How to guess a player's next input from their last.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Prediction {
    /// The same again. Suits inputs that say which buttons are held.
    RepeatLast,
    /// The default input. Suits inputs that list presses and releases.
    Nothing,
}

impl Prediction {
    /// The guess for the input that follows `last`.
    pub fn after<I: Default>(self, last: I) -> I {
        match self {
            Self::RepeatLast => last,
            Self::Nothing => I::default(),
        }
    }
}
