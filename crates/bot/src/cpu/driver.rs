//! Turns a bot's choices into key presses, at a steady pace.

use std::time::Duration;

use twinwell_core::{Mulberry32, Simulation};
use twinwell_sim::{Game, Handling, Input, Setup, TICKS_PER_FRAME};

use super::{
    engine::{Engine, Urgency},
    keys::Keys,
    plan::Plan,
};
use crate::{
    Bot, Effort, Style,
    movegen::Mover,
    tbp::{Allowance, Fault, Timing},
    view::{PieceId, Question, View},
};

const TICKS_PER_SECOND: u32 = TICKS_PER_FRAME * Game::FRAMES_PER_SECOND;
/// Past this much of the lock delay, thinking stops and the remaining keys go at once.
const HURRY_AFTER_REST_TICKS: u16 = 120;

/// A bot in a seat.
pub struct Cpu {
    engine: Engine,
    /// Varies the pace and close choices. Two identical bots that are dealt the same pieces would
    /// otherwise mirror each other for ever.
    rng: Mulberry32,
    /// The time that a piece takes, on average.
    piece_ticks: u32,
    /// When the newest piece is due to drop, in ticks since the match began.
    drop_tick: u32,
    /// The first piece of the last round that it saw begin. From there a player can count the bags.
    round_start: Option<PieceId>,
    in_play: Option<InPlay>,
}

/// The piece that it is working on.
struct InPlay {
    id: PieceId,
    /// `None` while it thinks.
    plan: Option<Plan>,
    /// Whether gravity has already put a choice for this piece out of reach.
    has_lost_a_choice: bool,
}

impl Cpu {
    pub const DEFAULT_PPS: f64 = 2.5;

    /// A CPU that does all of a piece's thinking in one call of [`input`](Self::input). Its keys go
    /// as fast as `pieces_per_second` needs, up to the eight edges that a frame holds.
    pub fn new(bot: Bot, pieces_per_second: f64, seed: u32) -> Self {
        Self::with_engine(Engine::of(bot, Timing::GameWaits), pieces_per_second, seed)
    }

    /// A CPU that thinks a little in each frame, so that a long search delays only its own keys.
    pub fn live(bot: Bot, pieces_per_second: f64, seed: u32) -> Self {
        let cpu = Self::with_engine(Engine::of(bot, Timing::Live), pieces_per_second, seed);
        // An outside bot thinks for a quarter of each piece's time, and while its keys are pressed.
        let think = Duration::from_secs(cpu.piece_ticks.into()) / TICKS_PER_SECOND / 4;
        cpu.allowed(Allowance {
            think,
            ..Allowance::default()
        })
    }

    /// A CPU that is none of the named bots, for tuning.
    pub fn with_style(style: Style, pieces_per_second: f64, seed: u32) -> Self {
        Self::with_engine(
            Engine::with_style(style, Timing::GameWaits),
            pieces_per_second,
            seed,
        )
    }

    fn with_engine(engine: Engine, pieces_per_second: f64, seed: u32) -> Self {
        #[allow(
            clippy::float_arithmetic,
            reason = "one division rounds alike on every machine"
        )]
        let piece_ticks = f64::from(TICKS_PER_SECOND) / pieces_per_second;
        Self {
            engine,
            rng: Mulberry32::new(seed),
            piece_ticks: piece_ticks.round().clamp(1.0, 1e5) as u32,
            drop_tick: 0,
            round_start: None,
            in_play: None,
        }
    }

    /// Sets an outside bot's time. The others count nodes instead.
    #[must_use]
    pub fn allowed(mut self, allowance: Allowance) -> Self {
        self.engine.allow(allowance);
        self
    }

    /// Tells an outside bot to stop thinking, until the next call of [`input`](Self::input).
    pub fn rest(&mut self) {
        self.engine.rest();
    }

    /// Why it has forfeited, if it has. It then presses no more keys.
    pub fn fault(&self) -> Option<&Fault> {
        match &self.engine {
            Engine::Forfeited(fault) => Some(fault),
            _ => None,
        }
    }

    /// Not for a browser, which has no processes to ask about.
    pub fn effort(&self) -> Effort {
        self.engine.effort()
    }

    /// The handling that it plays best with: an instant soft drop lets it tuck.
    pub fn handling() -> Handling {
        let mut handling = Handling::default();
        handling.sdf_tenths = None;
        handling
    }

    /// Its keys for the coming frame.
    pub fn input(&mut self, setup: &Setup, game: &Game, seat: usize) -> Input {
        let player = game.player(seat);
        let now = game.frame() * TICKS_PER_FRAME;
        let mut keys = Keys::releasing(player);
        let Some(piece) = player.piece() else {
            self.in_play = None;
            self.drop_tick = now + TICKS_PER_FRAME;
            self.rest();
            return keys.input;
        };

        let id = PieceId {
            round: game.round(),
            number: player.stats().pieces,
        };
        let mut in_play = match self.in_play.take() {
            Some(in_play) if in_play.id == id => in_play,
            _ => self.begin_piece(id, game, seat),
        };

        let mover = Mover::new(player.board(), setup, seat);
        if let Some(plan) = &mut in_play.plan
            && !plan.adapt(piece, &mover)
        {
            in_play.plan = None;
            in_play.has_lost_a_choice = true;
        }

        let must_hurry = player.rest_ticks() > HURRY_AFTER_REST_TICKS;
        if in_play.plan.is_none()
            && let Some(question) = self.question(id, setup, game, seat)
            && let Some(choice) =
                self.engine
                    .think(&question, in_play.urgency(must_hurry), &mut self.rng)
        {
            in_play.plan = Plan::new(choice, piece, &mover, now, self.drop_tick);
            in_play.has_lost_a_choice |= in_play.plan.is_none();
        }

        if let Some(plan) = &mut in_play.plan {
            plan.press(piece, now, must_hurry, &mut keys);
            let is_time = must_hurry || self.drop_tick < now + TICKS_PER_FRAME;
            if plan.only_the_drop_is_left() && is_time {
                keys.hard_drop(self.drop_tick.saturating_sub(now) % TICKS_PER_FRAME);
            }
        }
        self.in_play = Some(in_play);
        keys.input
    }

    fn begin_piece(&mut self, id: PieceId, game: &Game, seat: usize) -> InPlay {
        if game.round_frames() == 0 {
            self.round_start = Some(id);
        }
        self.schedule_drop(game.frame() * TICKS_PER_FRAME, seat);
        InPlay {
            id,
            plan: None,
            has_lost_a_choice: false,
        }
    }

    fn schedule_drop(&mut self, now: u32, seat: usize) {
        // The two seats draw different numbers, even from one seed.
        self.rng.jump((seat as u64) << 16);
        // A piece that ran late or early is made up for, but only by the next.
        let earliest = now.saturating_sub(self.piece_ticks);
        let last_tick = self.drop_tick.clamp(earliest, now + self.piece_ticks);
        let jitter = self.piece_ticks / 4;
        self.drop_tick = last_tick + self.piece_ticks - jitter + self.rng.below(2 * jitter + 1);
    }

    fn question(
        &self,
        piece_id: PieceId,
        setup: &Setup,
        game: &Game,
        seat: usize,
    ) -> Option<Question> {
        let view = View::new(setup, game, seat, self.drop_tick / TICKS_PER_FRAME)?;
        let mut dealt = None;
        if let Some(start) = self.round_start
            && start.round == piece_id.round
            && setup.queue().is_empty()
        {
            let in_view = view.queue.len() as u32 + u32::from(view.hold.is_some());
            dealt = Some(piece_id.number - start.number + in_view);
        }
        Some(Question {
            view,
            piece_id,
            dealt,
        })
    }
}

impl InPlay {
    fn urgency(&self, is_about_to_lock: bool) -> Urgency {
        if self.has_lost_a_choice {
            Urgency::ChoiceLost
        } else if is_about_to_lock {
            Urgency::AboutToLock
        } else {
            Urgency::None
        }
    }
}
