//! Shows that this build's vector instructions give the same results as every other's.

use twinwell_core::Simulation;
use twinwell_sim::Piece::{I, J, L, O, S};

use crate::{Bot, Cpu, arena, perft};

/// Changes whenever the search or its weights do.
const ROUND_CHECKSUM: u64 = 1_076_058_922_086_268_738;

/// Whether perft's counts are the known ones, and a seed plays the round that it should.
pub fn self_check() -> Result<(), String> {
    let cpus = [Bot::Expert, Bot::Hard].map(|bot| Cpu::new(bot, Cpu::DEFAULT_PPS, 6));
    let found = [
        perft(&[I, O, L, J, S]),
        perft(&[I; 6]),
        arena::play_round(cpus, 6, 900).checksum(),
    ];
    let expected = [3_497_187, 33_325_433, ROUND_CHECKSUM];
    if found != expected {
        return Err(format!("found {found:?}, not {expected:?}"));
    }
    Ok(())
}
