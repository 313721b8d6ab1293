//! The setups that generated games are played under: the user's, or else made-up ones.

use std::path::Path;

use twinwell_codec::{decode, encode};
use twinwell_core::Simulation;
use twinwell_files::read_file_at_most;
use twinwell_text::{decode_lossy, printable_start};

use super::{
    dice::{Dice, Numbers},
    values::{fresh, varied},
};
use crate::{Header, Replay, panics};

const MAX_JSON_BYTES: usize = 64 << 20;
/// For a first setup that the game accepts.
const MAX_TRIES: usize = 20_000;
/// From that setup to the one of a game.
const MAX_STEPS: usize = 128;

/// The flags that name setups.
#[derive(clap::Args, Default)]
pub struct SetupFlags {
    /// Play under this setup: JSON, or a file that holds it. Repeat it for several [default: generated ones]
    #[arg(long = "setup", value_name = "JSON", allow_negative_numbers = true)]
    setups: Vec<String>,
}

impl SetupFlags {
    /// The setups that were given, once the game has accepted each.
    pub fn read<G: Simulation>(&self) -> Result<Vec<G::Setup>, String> {
        let mut setups = Vec::new();
        for argument in &self.setups {
            let setup = read_setup::<G>(argument)
                .map_err(|problem| format!("--setup {}: {problem}", printable_start(argument)))?;
            setups.push(setup);
        }
        Ok(setups)
    }
}

fn read_setup<G: Simulation>(argument: &str) -> Result<G::Setup, String> {
    let path = Path::new(argument);
    let setup = if path.exists() {
        let bytes = read_file_at_most(path, MAX_JSON_BYTES).map_err(|error| error.to_string())?;
        let bytes = bytes.ok_or("too large: the limit is 64 MiB")?;
        serde_json::from_str(&decode_lossy(&bytes)).map_err(|error| error.to_string())?
    } else {
        serde_json::from_str(argument).map_err(|error| {
            format!(
                "neither a file nor a setup ({error}); or give a replay, to play under its setup"
            )
        })?
    };
    check::<G>(&setup)?;
    Ok(setup)
}

/// Why a setup does not suit a command, beyond the game's own `check`.
type Requirement<G> = fn(&<G as Simulation>::Setup) -> Result<(), String>;

/// Draws setups. They are held as bytes, since a setup need not be `Send`.
pub struct Setups<G: Simulation> {
    bases: Vec<Vec<u8>>,
    /// How many of the draws are a variation of a base, from 0 to 1.
    varied_share: f64,
    requirement: Requirement<G>,
}

impl<G: Simulation> Setups<G> {
    /// Draws from `given`. If there are none, it generates setups that meet the requirement.
    pub fn new(given: &[G::Setup], requirement: Requirement<G>) -> Result<Self, String> {
        let mut setups = Self {
            bases: Vec::new(),
            varied_share: 0.0,
            requirement,
        };
        for setup in given {
            setups.add_base(setup)?;
        }
        if given.is_empty() {
            let found = panics::catch_quietly(|| setups.search())
                .map_err(|panic| format!("while it checked a setup, the game {panic}"))?
                .map_err(|refusal| {
                    format!("found no setup that will do ({refusal}); give one with --setup")
                })?;
            setups.add_base(&found)?;
            setups.varied_share = 1.0;
        }
        Ok(setups)
    }

    /// From now on, at least half of the draws are variations.
    pub(in crate::tool) fn vary(&mut self) {
        self.varied_share = self.varied_share.max(0.5);
    }

    fn add_base(&mut self, setup: &G::Setup) -> Result<(), String> {
        self.accept(setup)?;
        self.bases
            .push(encode(setup).map_err(|error| error.to_string())?);
        Ok(())
    }

    /// The setup for a seed.
    pub fn draw(&self, seed: u32) -> G::Setup {
        let mut dice = Dice::new(seed, u64::MAX);
        let read = |bytes| decode(bytes).expect("an accepted setup reads back");
        let setup = read(dice.pick::<Vec<u8>>(&self.bases));
        if dice.fraction() < self.varied_share {
            self.wander(setup, &mut dice)
        } else {
            setup
        }
    }

    /// A random setup seldom passes every test at once. But a new reason for refusal means that
    /// it has passed the tests before that one, so the search goes on from there.
    fn search(&self) -> Result<G::Setup, String> {
        let mut dice = Dice::new(0, 0);
        let mut refused: Vec<(G::Setup, String)> = Vec::new();
        let mut unreadable = String::new();
        for attempt in 0..MAX_TRIES {
            let candidate = if attempt == 0 {
                fresh(0.0, &mut dice)
            } else if refused.is_empty() || dice.one_in(8) {
                fresh(1.0, &mut dice)
            } else {
                let (old, _) = &refused[refused.len() - dice.length(refused.len())];
                let fields = dice.length(3);
                varied(old, fields, Numbers::Small, &mut dice).ok_or_else(|| unreadable.clone())
            };
            match candidate.map(|setup| (self.accept(&setup), setup)) {
                Err(problem) => unreadable = problem,
                Ok((Ok(()), setup)) => return Ok(setup),
                Ok((Err(reason), setup)) => {
                    if refused.iter().all(|(_, known)| *known != reason) {
                        refused.push((setup, reason));
                    }
                }
            }
        }
        Err(refused.pop().map_or(unreadable, |(_, reason)| reason))
    }

    /// Changes a few fields at a time, and keeps each change that is accepted.
    fn wander(&self, mut setup: G::Setup, dice: &mut Dice) -> G::Setup {
        for _ in 0..=dice.below(MAX_STEPS) {
            if let Some(next) = varied(&setup, 2, Numbers::Small, dice)
                && self.accept(&next).is_ok()
            {
                setup = next;
            }
        }
        setup
    }

    fn accept(&self, setup: &G::Setup) -> Result<(), String> {
        check::<G>(setup)?;
        (self.requirement)(setup)
    }
}

fn check<G: Simulation>(setup: &G::Setup) -> Result<(), String> {
    // First, since `players` may count on it.
    G::check(setup).map_err(|reason| format!("invalid setup: {reason}"))?;
    match Replay::<G>::new(Header::new(setup.clone(), 0)) {
        Ok(_) => Ok(()),
        Err(error) => Err(error.to_string()),
    }
}
