//! Scramble: three pucks skid about a rink after coins, and each coin leaves a peg to bounce off.
//!
//! It is unlike Twinwell on purpose: held buttons, `f32` physics, a growing `Vec`, 50 frames a
//! second and three players. All that the platform needs is the one `impl Simulation`.

use std::fmt;

use serde::{Deserialize, Serialize};
use twinwell_core::{Mulberry32, Simulation};

const RINK: [f32; 2] = [60.0, 20.0];
const THRUST: f32 = 0.06;
const FRICTION: f32 = 0.95;
const REACH: f32 = 1.6;

#[derive(Clone, Serialize, Deserialize)]
pub struct Rules {
    pub seconds: u16,
}

/// Each axis is -1, 0 or 1, for as long as a button is held.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Buttons(pub [i8; 2]);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scramble {
    frames_left: u32,
    rng: Mulberry32,
    pucks: [Puck; 3],
    coin: [f32; 2],
    pegs: Vec<[f32; 2]>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Puck {
    position: [f32; 2],
    velocity: [f32; 2],
    coins: u32,
}

impl Simulation for Scramble {
    type Setup = Rules;
    type Input = Buttons;
    type Event = ();

    const NAME: &'static str = "scramble";
    const FRAMES_PER_SECOND: u32 = 50;
    const WINDOW_FRAMES: u32 = 12;
    const INPUT_DELAY_FRAMES: u32 = 2;

    fn players(_: &Rules) -> usize {
        3
    }

    fn start(rules: &Rules, seed: u32) -> Self {
        let mut rng = Mulberry32::new(seed);
        let puck = |_| Puck {
            position: anywhere(&mut rng),
            velocity: [0.0; 2],
            coins: 0,
        };
        let pucks = [0, 1, 2].map(puck);
        let coin = anywhere(&mut rng);
        let frames_left = u32::from(rules.seconds) * Self::FRAMES_PER_SECOND;
        Self {
            frames_left,
            rng,
            pucks,
            coin,
            pegs: Vec::new(),
        }
    }

    fn step(&mut self, _: &Rules, inputs: &[Buttons], _: &mut dyn FnMut(())) {
        for (puck, buttons) in self.pucks.iter_mut().zip(inputs) {
            puck.skid(*buttons, &self.pegs);
            if distance(puck.position, self.coin) < REACH {
                puck.coins += 1;
                self.pegs.push(self.coin);
                self.coin = anywhere(&mut self.rng);
            }
        }
        self.frames_left -= 1;
    }

    fn is_over(&self) -> bool {
        self.frames_left == 0
    }

    /// `fuzz` looks for inputs that break this.
    fn invariant(&self, _: &Rules) -> Result<(), &'static str> {
        for puck in &self.pucks {
            if !(0..2).all(|axis| (0.0..RINK[axis]).contains(&puck.position[axis])) {
                return Err("every puck stays on the rink");
            }
        }
        Ok(())
    }
}

impl Puck {
    fn skid(&mut self, buttons: Buttons, pegs: &[[f32; 2]]) {
        let touched = pegs
            .iter()
            .find(|&&peg| distance(self.position, peg) < 1.0)
            .copied();
        for axis in 0..2 {
            let bounce = touched.map_or(0.0, |peg| 0.5 * (self.position[axis] - peg[axis]));
            // `signum`, because an input from a stranger can hold anything.
            let push = THRUST * f32::from(buttons.0[axis].signum());
            self.velocity[axis] = self.velocity[axis] * FRICTION + push + bounce;
            self.position[axis] += self.velocity[axis];
            if !(0.0..RINK[axis]).contains(&self.position[axis]) {
                self.position[axis] = self.position[axis].clamp(0.0, RINK[axis] - 0.01);
                self.velocity[axis] = -self.velocity[axis];
            }
        }
    }
}

impl Scramble {
    /// A player who heads for the coin.
    pub fn chase(&self, seat: usize) -> Buttons {
        let Puck {
            position, velocity, ..
        } = &self.pucks[seat];
        Buttons([0, 1].map(|axis| {
            (self.coin[axis] - position[axis] - 6.0 * velocity[axis]).clamp(-1.0, 1.0) as i8
        }))
    }
}

fn anywhere(rng: &mut Mulberry32) -> [f32; 2] {
    RINK.map(|side| (side - 1.0) * rng.next_f64() as f32)
}

/// `+ - * /` and `sqrt` give the same bits on every machine. `hypot`, `sin` and `powf` do not.
fn distance(a: [f32; 2], b: [f32; 2]) -> f32 {
    let x = a[0] - b[0];
    let y = a[1] - b[1];
    (x * x + y * y).sqrt()
}

impl fmt::Display for Scramble {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let mut rows = [['.'; RINK[0] as usize]; RINK[1] as usize];
        let mut draw = |[x, y]: [f32; 2], letter| rows[y as usize][x as usize] = letter;
        for &peg in &self.pegs {
            draw(peg, 'o');
        }
        draw(self.coin, '$');
        for (puck, letter) in self.pucks.iter().zip('A'..) {
            draw(puck.position, letter);
        }
        for row in rows {
            writeln!(out, "{}", String::from_iter(row))?;
        }
        write!(
            out,
            "coins: {:?}",
            self.pucks.each_ref().map(|puck| puck.coins)
        )
    }
}
