//! A match under conditions that the caller chooses.

use std::{path::PathBuf, time::Duration};

use twinwell_core::Simulation;

use super::{guard::guarded, outcome::Outcome, table::Table};
use crate::{Conditions, Error, Turn};

/// Fine enough that a packet waits little for the next update.
const UPDATES_A_FRAME: u32 = 4;

/// One match to simulate.
#[non_exhaustive]
pub struct Trial<G: Simulation> {
    /// What every player proposes.
    pub setup: G::Setup,
    /// Seeds the game, the network's faults and the clocks' skew.
    pub seed: u32,
    /// What happens to each seat's outgoing packets.
    pub conditions: Vec<Conditions>,
    /// The first seat resigns after this many frames, in case the game never ends. Where the rest
    /// play on, they then resign one by one.
    pub frame_limit: u32,
    /// Whether players leave, crash and join, as far as the game's
    /// [`seating`](Simulation::seating) allows. At first they do not.
    pub players_come_and_go: bool,
    /// The folder that a panic's replay is saved in. At first it is `soak-failures`.
    pub out: Option<PathBuf>,
}

impl<G: Simulation> Trial<G> {
    /// The same conditions in every direction, and a limit of one hour.
    pub fn new(setup: G::Setup, seed: u32, conditions: &Conditions) -> Self {
        let conditions = vec![conditions.clone(); G::players(&setup)];
        Self {
            setup,
            seed,
            conditions,
            frame_limit: 3600 * G::FRAMES_PER_SECOND,
            players_come_and_go: false,
            out: Some("soak-failures".into()),
        }
    }

    /// Plays the match, asking `input` for every seat's. Returns each player's outcome, unless
    /// they crashed. Those who left early come first, and otherwise they are in seat order.
    ///
    /// A panic becomes [`Error::Panicked`], which names its frame and holds a replay of it.
    pub fn play(
        &self,
        mut input: impl FnMut(Turn<G>) -> G::Input,
    ) -> Result<Vec<Outcome<G>>, Error> {
        let step = Duration::from_secs(1) / (G::FRAMES_PER_SECOND * UPDATES_A_FRAME);
        let table = Table::new(&self.setup, self.seed, &self.conditions);
        let mut played = guarded(table, &self.setup, self.seed, |table| {
            table.enter_founders(self.players_come_and_go)?;
            while !table.is_done() {
                table.update(step, &mut input)?;
                table.resign_after(self.frame_limit);
                if self.players_come_and_go {
                    table.change_players(self.frame_limit)?;
                }
            }
            Ok(())
        });
        if let (Err(Error::Panicked(panicked)), Some(folder)) = (&mut played, &self.out) {
            panicked.save_in(folder, self.seed);
        }
        let (table, ()) = played?;
        Ok(table.into_outcomes())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_game::Tally;

    #[test]
    fn a_network_too_poor_to_start_on_is_blamed_by_name() {
        let slow = Conditions {
            delay: Duration::from_secs(5),
            loss: 0.3,
            ..Conditions::default()
        };
        let mut cut = Conditions::default();
        cut.cuts.push(Duration::ZERO..Duration::from_secs(999));
        for conditions in [slow, cut] {
            for seed in 0..10 {
                let played = Trial::<Tally>::new(60, seed, &conditions).play(|_| 0);
                assert_eq!(played.err(), Some(Error::SimulatedNetworkTooPoor));
            }
        }
    }
}
