//! A small game, with a choice of planted faults.

#![allow(
    dead_code,
    unreachable_pub,
    reason = "each test file uses its own part"
)]

use std::{cell::Cell, collections::HashMap, hash::BuildHasher};

use serde::{Deserialize, Serialize};
use twinwell_core::{Checksum, Mulberry32, Simulation};
use twinwell_replay::{Ending, Header, Replay};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Fault {
    None,
    OutsideTheSnapshot,
    SkippedBySerde,
    UnseededDraw,
    HashMapOrder,
}

/// Every fault sleeps until the step that leads to this frame.
pub const FAULT_FRAME: u32 = 37;

thread_local!(static STEPS_TAKEN: Cell<u32> = const { Cell::new(0) });

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Walk<const VERSION: u32 = 1> {
    pub frame: u32,
    pub positions: Vec<u32>,
    pub weather: u32,
    #[serde(skip)]
    stamina: u32,
}

impl<const V: u32> Simulation for Walk<V> {
    type Setup = Fault;
    type Input = u8;
    type Event = ();
    const NAME: &'static str = if V == 0 { "stroll" } else { "walk" };
    const VERSION: u32 = V;

    fn players(_: &Fault) -> usize {
        2
    }

    fn start(_: &Fault, seed: u32) -> Self {
        STEPS_TAKEN.set(0);
        Self {
            frame: 0,
            positions: vec![seed; 2],
            weather: 0,
            stamina: 5,
        }
    }

    fn step(&mut self, fault: &Fault, inputs: &[u8], _: &mut dyn FnMut(())) {
        self.frame += 1;
        for (position, &input) in self.positions.iter_mut().zip(inputs) {
            *position = position.wrapping_mul(31).wrapping_add(input.into());
        }
        self.weather = match fault {
            _ if self.frame < FAULT_FRAME => 0,
            Fault::None => 0,
            Fault::OutsideTheSnapshot => STEPS_TAKEN.replace(STEPS_TAKEN.get() + 1),
            Fault::SkippedBySerde => self.stamina,
            Fault::UnseededDraw => std::hash::RandomState::new().hash_one(0) as u32,
            Fault::HashMapOrder => {
                let winds: HashMap<u32, ()> = (0..50).map(|wind| (wind, ())).collect();
                Checksum::of(&winds.keys().collect::<Vec<_>>()) as u32
            }
        };
    }

    fn is_over(&self) -> bool {
        self.frame == 100_000
    }
}

/// Calls `after_frame` with the replay so far.
pub fn record_with(
    fault: Fault,
    seed: u32,
    frames: u32,
    mut after_frame: impl FnMut(&Replay<Walk>),
) -> (Replay<Walk>, Walk) {
    let mut replay = Replay::<Walk>::with_checkpoints(Header::new(fault, seed), 25).unwrap();
    let mut game = replay.header().start();
    let mut rng = Mulberry32::new(seed);
    let mut inputs = [0; 2];
    for _ in 0..frames {
        inputs = inputs.map(|held| {
            if rng.below(6) == 0 {
                rng.below(16) as u8
            } else {
                held
            }
        });
        game.step(&fault, &inputs, &mut |()| {});
        replay.push(&inputs, &game);
        after_frame(&replay);
    }
    replay.finish(Ending::FrameLimit, &game);
    (replay, game)
}

pub fn record(seed: u32, frames: u32) -> Replay<Walk> {
    record_with(Fault::None, seed, frames, |_| {}).0
}
