//! A game with a state of 100 kB, which counts its steps and clones.

use std::cell::Cell;

use serde::{Deserialize, Serialize};
use twinwell_core::Simulation;

const BODIES: usize = 6250;

thread_local! {
    pub(crate) static STEPS: Cell<u32> = const { Cell::new(0) };
    pub(crate) static CLONES: Cell<u32> = const { Cell::new(0) };
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Swarm {
    pub(crate) frame: u32,
    bodies: Vec<Body>,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Body {
    position: [f32; 2],
    velocity: [f32; 2],
}

impl Clone for Swarm {
    fn clone(&self) -> Self {
        CLONES.set(CLONES.get() + 1);
        Self {
            frame: self.frame,
            bodies: self.bodies.clone(),
        }
    }
}

impl Simulation for Swarm {
    /// How many of the bodies a step moves.
    type Setup = usize;
    type Input = u8;
    type Event = ();
    const NAME: &'static str = "swarm";

    fn players(_: &usize) -> usize {
        2
    }

    fn start(_: &usize, _: u32) -> Self {
        Self {
            frame: 0,
            bodies: vec![Body::default(); BODIES],
        }
    }

    // Otherwise one side may get a copy of it that is compiled for its own call.
    #[inline(never)]
    fn step(&mut self, &moved: &usize, inputs: &[u8], _: &mut dyn FnMut(())) {
        STEPS.set(STEPS.get() + 1);
        self.frame += 1;
        for body in self.bodies.iter_mut().take(moved) {
            for (axis, &input) in inputs[..2].iter().enumerate() {
                body.velocity[axis] = 0.9 * body.velocity[axis] + f32::from(input);
                body.position[axis] += body.velocity[axis];
            }
        }
    }

    fn is_over(&self) -> bool {
        false
    }
}

/// An analogue stick, which no prediction gets right.
pub(crate) fn stick(frame: u32) -> u8 {
    (frame % 200) as u8
}
