//! What the plugin asks of a game.

use twinwell_core::Simulation;

/// A [`Simulation`] that Bevy can share between threads, and whose events can be compared.
/// Every such simulation implements this by itself.
pub trait Game:
    Simulation<Setup: Send + Sync, Input: Send + Sync, Event: PartialEq + Send + Sync> + Send + Sync
{
}

impl<G> Game for G where
    G: Simulation<Setup: Send + Sync, Input: Send + Sync, Event: PartialEq + Send + Sync>
        + Send
        + Sync
{
}
