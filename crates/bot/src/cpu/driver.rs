//! Turns a bot's choices into key presses, at a steady pace.

use std::time::Duration;

use twinwell_core::{Mulberry32, Simulation};
use twinwell_sim::{Game, Handling, Input, Setup, TICKS_PER_FRAME};

use crate::{
    Bot, Effort, Style,
    keys::Keys,
    landing::Choice,
    mind::Mind,
    moves::Mover,
    plan::Plan,
    tbp::{Allowance, Fault, Question},
    view::View,
};

const TICKS_PER_SECOND: u32 = TICKS_PER_FRAME * Game::FRAMES_PER_SECOND;
/// Past this much of the lock delay, thinking stops and the remaining keys go at once.
const HURRY_AFTER_REST_TICKS: u16 = 120;

/// A bot in a seat.
pub struct Cpu {
    mind: Mind,
    /// Varies the pace and close choices. Twins dealt the same pieces would otherwise mirror each
    /// other for ever.
    rng: Mulberry32,
    piece_ticks: u32,
    /// When the last piece was due to drop, in ticks since the match began.
    drop_tick: u32,
    /// The round and the count of locked pieces that the search or plan is for.
    turn: Option<(u32, u32)>,
    /// The first turn of the last round that it saw begin, from which a player can follow the bags.
    round_start: Option<(u32, u32)>,
    /// Whether gravity has already put a choice for this piece out of reach.
    was_thwarted: bool,
    plan: Option<Plan>,
}

impl Cpu {
    pub const DEFAULT_PPS: f64 = 2.5;

    /// A CPU that does all of a piece's thinking in one call of [`input`](Self::input). Its keys go
    /// as fast as `pieces_per_second` needs, up to the eight edges that a frame holds.
    pub fn new(bot: Bot, pieces_per_second: f64, seed: u32) -> Self {
        Self::with_mind(Mind::of(bot, false), pieces_per_second, seed)
    }

    /// A CPU that thinks a little in each frame, so that a long search delays only its own keys.
    pub fn live(bot: Bot, pieces_per_second: f64, seed: u32) -> Self {
        let cpu = Self::with_mind(Mind::of(bot, true), pieces_per_second, seed);
        // An outside bot thinks for a quarter of each piece's time, and while its keys are pressed.
        let think = Duration::from_secs(cpu.piece_ticks.into()) / TICKS_PER_SECOND / 4;
        cpu.allowed(Allowance {
            think,
            ..Allowance::default()
        })
    }

    /// A CPU that is none of the named bots, for tuning.
    pub fn with_style(style: Style, pieces_per_second: f64, seed: u32) -> Self {
        Self::with_mind(Mind::with_style(style, false), pieces_per_second, seed)
    }

    fn with_mind(mind: Mind, pieces_per_second: f64, seed: u32) -> Self {
        #[allow(
            clippy::float_arithmetic,
            reason = "one division rounds alike on every machine"
        )]
        let piece_ticks = (f64::from(TICKS_PER_SECOND) / pieces_per_second)
            .round()
            .clamp(1.0, 1e5);
        Self {
            mind,
            rng: Mulberry32::new(seed),
            piece_ticks: piece_ticks as u32,
            drop_tick: 0,
            turn: None,
            round_start: None,
            was_thwarted: false,
            plan: None,
        }
    }

    /// Sets an outside bot's time. The others count nodes instead.
    #[must_use]
    pub fn allowed(mut self, allowance: Allowance) -> Self {
        self.mind.allow(allowance);
        self
    }

    /// Tells an outside bot to stop thinking, until the next call of [`input`](Self::input).
    pub fn rest(&mut self) {
        self.mind.rest();
    }

    /// Why it has forfeited, if it has. It then presses no more keys.
    pub fn fault(&self) -> Option<&Fault> {
        if let Mind::Forfeited(fault) = &self.mind {
            Some(fault)
        } else {
            None
        }
    }

    /// Not for a browser, which has no processes to ask about.
    pub fn effort(&self) -> Effort {
        self.mind.effort()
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
            (self.turn, self.drop_tick) = (None, now + TICKS_PER_FRAME);
            self.rest();
            return keys.input;
        };
        let turn = Some((game.round(), player.stats().pieces));
        if self.turn != turn {
            (self.turn, self.plan, self.was_thwarted) = (turn, None, false);
            self.round_start = turn
                .filter(|_| game.round_frames() == 0)
                .or(self.round_start);
            self.schedule_drop(now, seat);
        }

        let mover = Mover::new(player.board(), setup, seat);
        let hurry = player.rest_ticks() > HURRY_AFTER_REST_TICKS;
        if self
            .plan
            .as_mut()
            .is_some_and(|plan| !plan.still_works(piece, &mover))
        {
            (self.plan, self.was_thwarted) = (None, true);
        }
        if self.plan.is_none()
            && let Some(choice) = self.think(setup, game, seat, hurry)
        {
            self.plan = Plan::new(choice, piece, &mover, now, self.drop_tick);
            self.was_thwarted |= self.plan.is_none();
        }

        let is_ready = self
            .plan
            .as_mut()
            .is_some_and(|it| it.press(piece, now, hurry, &mut keys));
        if is_ready && (hurry || self.drop_tick < now + TICKS_PER_FRAME) {
            keys.hard_drop(self.drop_tick.saturating_sub(now) % TICKS_PER_FRAME);
        }
        keys.input
    }

    fn schedule_drop(&mut self, now: u32, seat: usize) {
        // Even twins given one seed draw differently.
        self.rng.jump((seat as u64) << 16);
        // A piece that ran late or early is made up for, but only by the next.
        let last_tick = self
            .drop_tick
            .clamp(now.saturating_sub(self.piece_ticks), now + self.piece_ticks);
        let jitter = self.piece_ticks / 4;
        self.drop_tick = last_tick + self.piece_ticks - jitter + self.rng.below(2 * jitter + 1);
    }

    fn think(&mut self, setup: &Setup, game: &Game, seat: usize, hurry: bool) -> Option<Choice> {
        let view = View::new(
            setup,
            game.player(seat),
            seat,
            self.drop_tick / TICKS_PER_FRAME,
        )?;
        let (round, pieces) = self.turn?;
        let placed = self
            .round_start
            .filter(|start| start.0 == round)
            .map(|start| pieces - start.1);
        let in_view = view.queue.len() as u32 + u32::from(view.hold.is_some());
        let dealt = placed
            .filter(|_| setup.queue().is_empty())
            .map(|placed| placed + in_view);
        let question = Question {
            view: &view,
            turn: (round, pieces),
            dealt,
        };
        self.mind
            .think(&question, hurry, self.was_thwarted, &mut self.rng)
    }
}
