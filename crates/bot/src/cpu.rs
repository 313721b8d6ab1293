//! Turns a bot's choices into key presses, at a steady pace.

use std::{collections::VecDeque, fmt, str::FromStr};

use twinwell_core::{Mulberry32, Simulation};
use twinwell_sim::{
    Action, Edge, Game, Handling, Input, Placement, Player, Setup, TICKS_PER_FRAME, Turn,
};

use crate::{Move, Mover, classic};

const TICKS_PER_SECOND: u32 = TICKS_PER_FRAME * Game::FRAMES_PER_SECOND;
/// The slowest that keys follow each other, so that a tuck finishes well within the lock delay.
const KEY_INTERVAL_TICKS: u32 = 50;
/// Past this much of the lock delay, the remaining keys go at once.
const HURRY_AFTER_REST_TICKS: u16 = 120;

/// A way of choosing placements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bot {
    Classic,
}

impl FromStr for Bot {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        match &name.to_ascii_lowercase()[..] {
            "classic" => Ok(Self::Classic),
            _ => Err("the bots are: classic".into()),
        }
    }
}

impl fmt::Display for Bot {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::Classic => "classic",
        })
    }
}

/// A bot in a seat.
pub struct Cpu {
    bot: Bot,
    /// Varies the pace. Twins dealt the same pieces would otherwise mirror each other for ever.
    rng: Mulberry32,
    piece_ticks: u32,
    /// When the last piece was due to drop, in ticks since the match began.
    drop_tick: u32,
    plan: Option<Plan>,
}

struct Plan {
    /// The round and the count of locked pieces that it was made for.
    turn: (u32, u32),
    holds: bool,
    target: Placement,
    moves: VecDeque<Move>,
    key_tick: u32,
    key_interval_ticks: u32,
}

impl Cpu {
    pub const DEFAULT_PPS: f64 = 2.5;

    /// Its keys go as fast as `pieces_per_second` needs, up to the eight edges that a frame holds.
    pub fn new(bot: Bot, pieces_per_second: f64, seed: u32) -> Self {
        let piece_ticks = (f64::from(TICKS_PER_SECOND) / pieces_per_second).round().clamp(1.0, 1e5);
        Self {
            bot,
            rng: Mulberry32::new(seed),
            piece_ticks: piece_ticks as u32,
            drop_tick: 0,
            plan: None,
        }
    }

    /// The handling that it plays best with: an instant soft drop lets it tuck.
    pub fn handling() -> Handling {
        let mut handling = Handling::default();
        handling.sdf_tenths = None;
        handling
    }

    /// Its keys for the coming frame.
    pub fn input(&mut self, setup: &Setup, game: &Game, seat: usize) -> Input {
        let (player, now) = (game.player(seat), game.frame() * TICKS_PER_FRAME);
        let mut keys = Keys::releasing(player);
        let Some(piece) = player.piece() else {
            (self.plan, self.drop_tick) = (None, now + TICKS_PER_FRAME);
            return keys.input;
        };
        let mover = Mover::new(player.board(), setup, seat);
        let turn = (game.round(), player.stats().pieces);
        if self.plan.as_ref().is_none_or(|plan| plan.turn != turn) {
            // A piece that ran late is made up for, but only by the next.
            let jitter = self.piece_ticks / 4;
            self.drop_tick = self.drop_tick.max(now.saturating_sub(self.piece_ticks))
                + (self.piece_ticks - jitter + self.rng.below(2 * jitter + 1));
            self.plan = self.make_plan(player, &mover, turn, now);
        }
        if !self.plan.as_mut().is_some_and(|plan| plan.still_works(piece, &mover)) {
            self.plan = self.make_plan(player, &mover, turn, now);
        }
        let Some(plan) = &mut self.plan else { return keys.input };

        let hurry = player.rest_ticks() > HURRY_AFTER_REST_TICKS;
        let is_due = |tick: u32| hurry || tick < now + TICKS_PER_FRAME;
        while is_due(plan.key_tick) && plan.press_next(&mut keys) {
            plan.key_tick += plan.key_interval_ticks;
        }
        if !plan.holds && plan.moves.is_empty() && is_due(self.drop_tick) {
            keys.tick = keys.tick.max(self.drop_tick.saturating_sub(now) % TICKS_PER_FRAME);
            keys.tap(&[Action::HardDrop]);
        }
        keys.input
    }

    fn make_plan(
        &self,
        player: &Player,
        mover: &Mover,
        turn: (u32, u32),
        now: u32,
    ) -> Option<Plan> {
        let (target, holds) = match self.bot {
            Bot::Classic => classic::choose(player, mover)?,
        };
        let start = if holds { Placement::spawn(target.piece) } else { player.piece()? };
        let moves: VecDeque<_> = mover.reach(start).path_to(target)?.into();
        let keys = moves.len() as u32 + u32::from(holds);
        let key_interval_ticks =
            (self.drop_tick.saturating_sub(now) / (keys + 2)).min(KEY_INTERVAL_TICKS);
        Some(Plan {
            turn,
            holds,
            target,
            moves,
            key_tick: now + key_interval_ticks,
            key_interval_ticks,
        })
    }
}

impl Plan {
    /// Gravity may have moved the piece since the path was found; then another is looked for.
    fn still_works(&mut self, piece: Placement, mover: &Mover) -> bool {
        let start = if self.holds { Placement::spawn(self.target.piece) } else { piece };
        let end = self.moves.iter().try_fold(start, |at, &step| mover.apply(at, step));
        end.and_then(|end| mover.landing(end)) == Some(self.target)
            || mover
                .reach(start)
                .path_to(self.target)
                .map(|path| self.moves = path.into())
                .is_some()
    }

    fn press_next(&mut self, keys: &mut Keys) -> bool {
        if self.holds {
            self.holds = !keys.tap(&[Action::Hold]);
            return !self.holds;
        }
        let pressed = self.moves.front().is_some_and(|&step| keys.press(step));
        pressed && self.moves.pop_front().is_some()
    }
}

/// A frame's input in the making.
struct Keys {
    input: Input,
    tick: u32,
}

impl Keys {
    /// Lets go of whatever a player was holding when the CPU took the seat.
    fn releasing(player: &Player) -> Self {
        let (held, mut keys) = (player.keys(), Self { input: Input::default(), tick: 0 });
        for (is_down, release) in [
            (held.left.is_some(), Action::ReleaseLeft),
            (held.right.is_some(), Action::ReleaseRight),
            (held.soft, Action::ReleaseSoftDrop),
        ] {
            if is_down {
                keys.tap(&[release]);
            }
        }
        keys
    }

    fn press(&mut self, step: Move) -> bool {
        self.tap(match step {
            Move::Left => &[Action::PressLeft, Action::ReleaseLeft],
            Move::Right => &[Action::PressRight, Action::ReleaseRight],
            Move::Turn(Turn::Clockwise) => &[Action::Clockwise],
            Move::Turn(Turn::CounterClockwise) => &[Action::CounterClockwise],
            Move::Turn(Turn::Half) => &[Action::Flip],
            Move::Sink => &[Action::PressSoftDrop, Action::ReleaseSoftDrop],
        })
    }

    /// Adds all of these edges, or none if the frame has no room.
    fn tap(&mut self, actions: &[Action]) -> bool {
        if self.input.edges().len() + actions.len() > Input::MAX_EDGES {
            return false;
        }
        for &action in actions {
            // Soft drop acts only once a tick has passed.
            self.tick += u32::from(action == Action::ReleaseSoftDrop);
            self.input.push(Edge::new(self.tick, action));
        }
        true
    }
}
