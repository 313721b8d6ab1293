//! A game in which up to three thieves raid a vault. Its setup says which bug it has.

use std::{cell::Cell, collections::HashSet, f32::consts::TAU};

use serde::{Deserialize, Serialize};
use twinwell_core::{Mulberry32, Seating, Simulation};

pub(crate) const SEATS: usize = 3;
pub(crate) const UP: u8 = 1;
pub(crate) const DOWN: u8 = 2;
pub(crate) const LEFT: u8 = 4;
pub(crate) const RIGHT: u8 = 8;
pub(crate) const DRILL: u8 = 16;
const GRAB: u8 = 32;

/// Any other press starts it again.
pub(crate) const COMBINATION: [u8; 8] = [UP, DOWN, UP, LEFT, RIGHT, LEFT, DOWN, RIGHT];
pub(crate) const OVERHEAT_FRAMES: u32 = 500;
const COINS: u32 = 50;
const FRAMES: u32 = 2000;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Bug {
    None,
    /// Panics when a thief enters the combination.
    Combination,
    /// Panics when the drill is held for a long time.
    Overheat,
    /// A stick at NaN spoils a position.
    NanStick,
    /// Two thieves who grab at once both get one coin.
    Tie,
    /// A thief who leaves with the key passes it on to a newcomer in that seat, who then drops it.
    InheritedKey,
    /// Flares get their numbers from a static.
    Static,
    /// serde skips a cooldown.
    SkippedField,
    /// The alarm that rings depends on a `HashSet`'s order.
    HashOrder,
    /// Wrapping an infinite angle never ends.
    EndlessLoop,
    /// Both `Tie` and `NanStick`.
    Two,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Pad {
    pub(crate) buttons: u8,
    pub(crate) stick: [f32; 2],
    pub(crate) tool: Option<Tool>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Tool {
    Flare,
    Key { is_dropped: bool },
    Wire(u8),
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Vault {
    frame: u32,
    rng: Mulberry32,
    coins: u32,
    key_holder: Option<usize>,
    last_flare: u32,
    alarm: u8,
    thieves: [Thief; SEATS],
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Thief {
    position: f32,
    angle: f32,
    buttons: u8,
    digits: usize,
    heat: u32,
    coins: u32,
    has_key: bool,
    cut_wires: u8,
    #[serde(skip)]
    cooldown: u8,
}

thread_local!(static FLARES: Cell<u32> = const { Cell::new(0) });

impl Simulation for Vault {
    type Setup = Bug;
    type Input = Pad;
    type Event = ();
    const NAME: &'static str = "vault";

    fn players(_: &Bug) -> usize {
        SEATS
    }

    fn seating(_: &Bug) -> Seating {
        Seating::DropIn { min_players: 2 }
    }

    fn start(_: &Bug, seed: u32) -> Self {
        Self {
            frame: 0,
            rng: Mulberry32::new(seed),
            coins: COINS,
            key_holder: None,
            last_flare: 0,
            alarm: 0,
            thieves: Default::default(),
        }
    }

    fn step(&mut self, &bug: &Bug, pads: &[Pad], _: &mut dyn FnMut(())) {
        self.frame += 1;
        self.rng.next_u32();
        let mut grabs = 0;
        for (seat, pad) in pads.iter().enumerate() {
            let thief = &mut self.thieves[seat];
            if pad.buttons == GRAB && thief.buttons != GRAB && self.coins > grabs {
                thief.coins += 1;
                grabs += 1;
            }
            thief.press(pad.buttons, bug);
            thief.steer(pad.stick, bug);
            if let Some(tool) = pad.tool {
                self.use_tool(seat, tool, bug);
            }
        }
        self.coins -= if matches!(bug, Bug::Tie | Bug::Two) {
            grabs.min(1)
        } else {
            grabs
        };
    }

    fn on_join(&mut self, &bug: &Bug, seat: usize, _: &mut dyn FnMut(())) {
        let thief = &mut self.thieves[seat];
        thief.has_key &= bug == Bug::InheritedKey;
    }

    fn on_leave(&mut self, _: &Bug, seat: usize, _: &mut dyn FnMut(())) {
        self.key_holder.take_if(|holder| *holder == seat);
    }

    fn is_over(&self) -> bool {
        self.frame == FRAMES
    }

    fn invariant(&self, _: &Bug) -> Result<(), &'static str> {
        if self.thieves.iter().any(|thief| thief.position.is_nan()) {
            return Err("every thief is somewhere");
        }
        let stolen: u32 = self.thieves.iter().map(|thief| thief.coins).sum();
        if self.coins + stolen != COINS {
            return Err("no coin is made or lost");
        }
        Ok(())
    }
}

impl Vault {
    fn use_tool(&mut self, seat: usize, tool: Tool, bug: Bug) {
        let thief = &mut self.thieves[seat];
        match tool {
            Tool::Key { is_dropped: true } if thief.has_key => {
                thief.has_key = false;
                self.key_holder.take().expect("a dropped key has a holder");
            }
            Tool::Key { is_dropped: false } if self.key_holder.is_none() => {
                thief.has_key = true;
                self.key_holder = Some(seat);
            }
            Tool::Flare if bug == Bug::Static && thief.heat > 20 => {
                FLARES.set(FLARES.get() + 1);
                self.last_flare = FLARES.get();
            }
            Tool::Flare if bug == Bug::SkippedField && thief.position > 50.0 => {
                self.last_flare += u32::from(thief.cooldown == 0);
                thief.cooldown = 30;
            }
            Tool::Wire(wire @ ..8) => {
                thief.cut_wires |= 1 << wire;
                if bug == Bug::HashOrder && thief.cut_wires.count_ones() >= 5 {
                    let is_cut = |wire: &u8| thief.cut_wires >> wire & 1 == 1;
                    let wires: HashSet<u8> = (0..8).filter(is_cut).collect();
                    self.alarm = wires.into_iter().next().unwrap();
                }
            }
            _ => {}
        }
    }
}

impl Thief {
    fn press(&mut self, buttons: u8, bug: Bug) {
        if buttons != self.buttons && buttons != 0 {
            let is_right = buttons == COMBINATION[self.digits];
            self.digits = if is_right { self.digits + 1 } else { 0 };
            if self.digits == COMBINATION.len() {
                assert!(bug != Bug::Combination, "the vault opens onto nothing");
                self.digits = 0;
            }
        }
        self.buttons = buttons;
        self.cooldown = self.cooldown.saturating_sub(1);

        self.heat = if buttons == DRILL { self.heat + 1 } else { 0 };
        if bug == Bug::Overheat {
            assert!(
                self.heat < OVERHEAT_FRAMES,
                "the drill melts at {}",
                self.heat
            );
        }
    }

    fn steer(&mut self, [push, turn]: [f32; 2], bug: Bug) {
        if !push.is_nan() || matches!(bug, Bug::NanStick | Bug::Two) {
            self.position = (self.position + push.clamp(-1.0, 1.0)).clamp(-100.0, 100.0);
        }
        if turn == f32::INFINITY && bug == Bug::EndlessLoop {
            self.angle += turn;
            while std::hint::black_box(self.angle) > TAU {
                self.angle -= TAU;
            }
        }
    }
}
