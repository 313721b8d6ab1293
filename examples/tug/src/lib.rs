use serde::{Deserialize, Serialize};
use twinwell_core::{Mulberry32, Prediction, Simulation};

/// All that changes during a match, the random generator too.
#[derive(Clone, Serialize, Deserialize)]
pub struct Tug {
    pub rope: i32,
    strength: [u8; 2],
    rng: Mulberry32,
}

impl Simulation for Tug {
    type Setup = (); // Rules and levels would go here.
    type Input = bool; // Whether the player pulls in this frame.
    type Event = usize; // The seat that heaved, for a sound.

    const NAME: &'static str = "tug";
    // A pull is a tap. For buttons that are held, leave this line out.
    const PREDICTION: Prediction = Prediction::Nothing;

    fn players(_: &()) -> usize {
        2
    }

    fn start(_: &(), seed: u32) -> Self {
        Self {
            rope: 0,
            strength: [100; 2],
            rng: Mulberry32::new(seed),
        }
    }

    fn step(&mut self, _: &(), pulls: &[bool], events: &mut dyn FnMut(usize)) {
        for (seat, strength) in self.strength.iter_mut().enumerate() {
            if pulls[seat] && *strength >= 30 {
                *strength -= 30;
                self.rope += [-1, 1][seat] * self.rng.between(1, 3);
                events(seat);
            } else if *strength < 100 {
                *strength += 1;
            }
        }
    }

    fn is_over(&self) -> bool {
        self.rope.abs() >= 20
    }

    fn invariant(&self, _: &()) -> Result<(), &'static str> {
        if self.strength.iter().any(|&strength| strength > 100) {
            return Err("a player has more than full strength");
        }
        Ok(())
    }
}
