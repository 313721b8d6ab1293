//! The rules: shove the other pucks off the ice, and score a point for each.

use std::ops::RangeInclusive;

use rapier2d::prelude::*;
use serde::{Deserialize, Serialize};
use twinwell_core::{Checksum, Mulberry32, Seating, Simulation};

use crate::physics::Physics;

pub const SEATS: usize = 4;
/// Lengths are in metres, from the middle of the floe.
pub(crate) const FLOE_RADIUS: f32 = 9.0;
pub(crate) const PUCK_RADIUS: f32 = 0.7;
pub(crate) const BLOCK_SIDE: f32 = 1.6;

const BLOCKS: usize = 3;
const MATCH_SECONDS: RangeInclusive<u16> = 1..=3600;
/// What a held direction adds to a puck's speed in a frame, in metres a second.
const THRUST: f32 = 0.22;
const DASH_SPEED: f32 = 9.0;
const DASH_REST_FRAMES: u8 = 75;
const SWIM_FRAMES: u8 = 90;
/// For how long a bump earns the point if the bumped puck falls in.
const CREDIT_FRAMES: u8 = 150;
/// A gentler touch is not a bump.
const BUMP_IMPULSE: f32 = 1.5;
/// Far above what play can reach. A body that is faster shows a fault in the physics.
const IMPOSSIBLE_SPEED: f32 = 100.0;

#[derive(Clone, Serialize, Deserialize)]
pub struct Rules {
    pub seconds: u16,
}

/// The buttons that one player holds. Only the signs of `x` and `y` count.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Stick {
    pub x: i8,
    pub y: i8,
    pub dash: bool,
}

/// Events name seats, and hold no positions. A rollback often moves a bump by a hair, and an event
/// that said where would then be cancelled and raised again.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Event {
    Dash { seat: usize },
    Bump { seats: [usize; 2] },
    Splash { seat: usize, by: Option<usize> },
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Floe {
    frames_left: u32,
    rng: Mulberry32,
    /// `None` for an empty seat.
    players: [Option<Player>; SEATS],
    blocks: [Place; BLOCKS],
    physics: Physics,
}

#[derive(Clone, Serialize, Deserialize)]
struct Player {
    puck: Place,
    points: u32,
    frames_until_dash: u8,
    last_bump: Option<Bump>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Bump {
    by: usize,
    frames_ago: u8,
}

/// Where a puck or a block is.
#[derive(Clone, Copy, Serialize, Deserialize)]
enum Place {
    OnIce(RigidBodyHandle),
    InWater { at: Vector, frames_left: u8 },
}

impl Simulation for Floe {
    type Setup = Rules;
    type Input = Stick;
    type Event = Event;

    const NAME: &'static str = "floe";

    fn players(_: &Rules) -> usize {
        SEATS
    }

    fn seating(_: &Rules) -> Seating {
        Seating::DropIn { min_players: 2 }
    }

    fn check(rules: &Rules) -> Result<(), &'static str> {
        if !MATCH_SECONDS.contains(&rules.seconds) {
            return Err("a match lasts 1 to 3,600 seconds");
        }
        Ok(())
    }

    fn start(rules: &Rules, seed: u32) -> Self {
        Self {
            frames_left: u32::from(rules.seconds) * Self::FRAMES_PER_SECOND,
            rng: Mulberry32::new(seed),
            players: std::array::from_fn(|_| Some(Player::NEW)),
            blocks: [Place::ARRIVING; BLOCKS],
            physics: Physics::default(),
        }
    }

    fn on_join(&mut self, _: &Rules, seat: usize, _: &mut dyn FnMut(Event)) {
        self.players[seat] = Some(Player::NEW);
    }

    fn on_leave(&mut self, _: &Rules, seat: usize, _: &mut dyn FnMut(Event)) {
        if let Some(body) = self.puck_body(seat) {
            self.physics.remove(body);
        }
        self.players[seat] = None;
        // Whoever takes the seat next must not get this player's point.
        for player in self.players.iter_mut().flatten() {
            player.last_bump.take_if(|bump| bump.by == seat);
        }
    }

    fn step(&mut self, _: &Rules, sticks: &[Stick], events: &mut dyn FnMut(Event)) {
        for (seat, &stick) in sticks.iter().enumerate() {
            self.sink_or_land_puck(seat, events);
            self.steer(seat, stick, events);
        }
        for block in 0..BLOCKS {
            self.sink_or_land_block(block);
        }
        self.physics.step(1.0 / Self::FRAMES_PER_SECOND as f32);
        self.note_bumps(events);
        self.frames_left -= 1;
    }

    fn is_over(&self) -> bool {
        self.frames_left == 0
    }

    fn invariant(&self, _: &Rules) -> Result<(), &'static str> {
        let pucks = (0..SEATS).filter_map(|seat| self.puck_body(seat));
        let blocks = self.blocks.iter().filter_map(Place::body);
        if pucks.chain(blocks).count() != self.physics.bodies.len() {
            return Err("a body belongs to no puck or block");
        }
        for (_, body) in self.physics.bodies.iter() {
            if !(0.0..FLOE_RADIUS + 2.0).contains(&body.translation().length()) {
                return Err("a body is far out on the water");
            }
            if !(0.0..IMPOSSIBLE_SPEED).contains(&body.linvel().length()) {
                return Err("a body is impossibly fast");
            }
        }
        Ok(())
    }

    /// Leaves out rapier's caches. They are most of the state, and their layout changes between
    /// its releases. A difference in them that matters soon moves a body.
    fn checksum(&self) -> u64 {
        let mut motion = Vec::new();
        for (_, body) in self.physics.bodies.iter() {
            motion.push((body.position(), body.linvel(), body.angvel()));
        }
        let rules = (self.frames_left, self.rng, &self.players, &self.blocks);
        Checksum::of(&(rules, motion))
    }
}

/// The parts of a frame.
impl Floe {
    fn sink_or_land_puck(&mut self, seat: usize, events: &mut dyn FnMut(Event)) {
        let Some(player) = &mut self.players[seat] else {
            return;
        };
        if player.puck.sink(&mut self.physics) {
            let by = player.last_bump.take().map(|bump| bump.by);
            if let Some(scorer) = by.and_then(|seat| self.players[seat].as_mut()) {
                scorer.points += 1;
            }
            events(Event::Splash { seat, by });
        } else if player.puck.swim() {
            let corner = [(-1.0, 0.0), (1.0, 0.0), (0.0, 1.0), (0.0, -1.0)][seat];
            let body = RigidBodyBuilder::dynamic()
                .translation(0.6 * FLOE_RADIUS * Vector::from(corner))
                .linear_damping(1.1);
            let shape = ColliderBuilder::ball(PUCK_RADIUS).restitution(0.9);
            player.puck = Place::OnIce(self.physics.insert(body, shape));
        }
    }

    fn sink_or_land_block(&mut self, index: usize) {
        let block = &mut self.blocks[index];
        if block.sink(&mut self.physics) || !block.swim() {
            return;
        }
        let mut draw = || self.rng.between(-30, 30) as f32 / 10.0;
        let body = RigidBodyBuilder::dynamic()
            .translation(Vector::new(draw(), draw()))
            .rotation(draw())
            .linear_damping(0.8)
            .angular_damping(0.8);
        let shape = ColliderBuilder::cuboid(BLOCK_SIDE / 2.0, BLOCK_SIDE / 2.0).density(0.5);
        *block = Place::OnIce(self.physics.insert(body, shape));
    }

    fn steer(&mut self, seat: usize, stick: Stick, events: &mut dyn FnMut(Event)) {
        let (Some(handle), Some(player)) = (self.puck_body(seat), &mut self.players[seat]) else {
            return;
        };
        player.frames_until_dash = player.frames_until_dash.saturating_sub(1);
        let direction = Vector::new(stick.x.signum().into(), stick.y.signum().into());
        if direction == Vector::ZERO {
            return;
        }
        let mut speed = THRUST;
        if stick.dash && player.frames_until_dash == 0 {
            speed = DASH_SPEED;
            player.frames_until_dash = DASH_REST_FRAMES;
            events(Event::Dash { seat });
        }
        let body = &mut self.physics.bodies[handle];
        body.set_linvel(body.linvel() + speed * direction.normalize(), true);
    }

    fn note_bumps(&mut self, events: &mut dyn FnMut(Event)) {
        for player in self.players.iter_mut().flatten() {
            player.last_bump.take_if(|bump| {
                bump.frames_ago += 1;
                bump.frames_ago == CREDIT_FRAMES
            });
        }
        for first in 0..SEATS {
            for second in first + 1..SEATS {
                if self.impulse_between(first, second) < BUMP_IMPULSE {
                    continue;
                }
                for (seat, by) in [(first, second), (second, first)] {
                    if let Some(player) = &mut self.players[seat] {
                        player.last_bump = Some(Bump { by, frames_ago: 0 });
                    }
                }
                let seats = [first, second];
                events(Event::Bump { seats });
            }
        }
    }

    fn impulse_between(&self, first_seat: usize, second_seat: usize) -> f32 {
        match (self.puck_body(first_seat), self.puck_body(second_seat)) {
            (Some(first), Some(second)) => self.physics.impulse_between(first, second),
            _ => 0.0,
        }
    }

    fn puck_body(&self, seat: usize) -> Option<RigidBodyHandle> {
        self.players[seat].as_ref()?.puck.body()
    }
}

/// What the picture and the CPU players read.
impl Floe {
    pub fn seconds_left(&self) -> u32 {
        self.frames_left.div_ceil(Self::FRAMES_PER_SECOND)
    }

    /// `None` for an empty seat.
    pub fn points(&self, seat: usize) -> Option<u32> {
        Some(self.players[seat].as_ref()?.points)
    }

    pub fn can_dash(&self, seat: usize) -> bool {
        let player = self.players[seat].as_ref();
        player.is_some_and(|player| player.frames_until_dash == 0)
    }

    /// A seat's puck, while it is on the ice.
    pub fn puck(&self, seat: usize) -> Option<&RigidBody> {
        Some(&self.physics.bodies[self.puck_body(seat)?])
    }

    /// Where a seat's puck is, on the ice or in the water.
    pub fn puck_position(&self, seat: usize) -> Option<Vector> {
        match self.players[seat].as_ref()?.puck {
            Place::OnIce(body) => Some(self.physics.bodies[body].translation()),
            Place::InWater { at, .. } => Some(at),
        }
    }

    /// Each block, while it is on the ice.
    pub fn blocks(&self) -> [Option<&RigidBody>; BLOCKS] {
        self.blocks
            .map(|block| Some(&self.physics.bodies[block.body()?]))
    }
}

impl Player {
    const NEW: Self = Self {
        puck: Place::ARRIVING,
        points: 0,
        frames_until_dash: 0,
        last_bump: None,
    };
}

impl Place {
    /// It lands in the next frame.
    const ARRIVING: Self = Self::InWater {
        at: Vector::ZERO,
        frames_left: 1,
    };

    fn body(&self) -> Option<RigidBodyHandle> {
        match *self {
            Self::OnIce(body) => Some(body),
            Self::InWater { .. } => None,
        }
    }

    /// Takes the body out of the world if it has slid over the edge. Returns whether it has.
    fn sink(&mut self, physics: &mut Physics) -> bool {
        let Self::OnIce(body) = *self else {
            return false;
        };
        let at = physics.bodies[body].translation();
        if at.length() <= FLOE_RADIUS {
            return false;
        }
        physics.remove(body);
        let frames_left = SWIM_FRAMES;
        *self = Self::InWater { at, frames_left };
        true
    }

    /// Counts a frame in the water. Returns whether it is time to land.
    fn swim(&mut self) -> bool {
        let Self::InWater { frames_left, .. } = self else {
            return false;
        };
        *frames_left -= 1;
        *frames_left == 0
    }
}
