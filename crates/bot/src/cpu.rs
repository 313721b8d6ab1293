//! Turns a bot's choices into key presses, at a steady pace.

use twinwell_core::{Mulberry32, Simulation};
use twinwell_sim::{Game, Handling, Input, Player, Setup, TICKS_PER_FRAME};

use crate::{
    Bot, Style, classic,
    keys::Keys,
    landing::Choice,
    moves::Mover,
    plan::Plan,
    search::{Search, View},
};

const TICKS_PER_SECOND: u32 = TICKS_PER_FRAME * Game::FRAMES_PER_SECOND;
/// Past this much of the lock delay, thinking stops and the remaining keys go at once.
const HURRY_AFTER_REST_TICKS: u16 = 120;
/// What a live CPU searches in one frame: about a millisecond's worth.
const LIVE_SLICE_NODES: u32 = 4_000;

/// A bot in a seat.
pub struct Cpu {
    /// `None` plays as `classic`.
    style: Option<Style>,
    slice_nodes: u32,
    /// Varies the pace and close choices. Twins dealt the same pieces would otherwise mirror each
    /// other for ever.
    rng: Mulberry32,
    piece_ticks: u32,
    /// When the last piece was due to drop, in ticks since the match began.
    drop_tick: u32,
    /// The round and the count of locked pieces that the search or plan is for.
    turn: Option<(u32, u32)>,
    /// Whether gravity has already put a choice for this piece out of reach.
    was_thwarted: bool,
    search: Option<Box<Search>>,
    plan: Option<Plan>,
}

impl Cpu {
    pub const DEFAULT_PPS: f64 = 2.5;

    /// A CPU that does all of a piece's thinking in one call of [`input`](Self::input). Its keys go
    /// as fast as `pieces_per_second` needs, up to the eight edges that a frame holds.
    pub fn new(bot: Bot, pieces_per_second: f64, seed: u32) -> Self {
        #[allow(clippy::float_arithmetic, reason = "one division rounds alike on every machine")]
        let piece_ticks = (f64::from(TICKS_PER_SECOND) / pieces_per_second).round().clamp(1.0, 1e5);
        Self {
            style: bot.style(),
            slice_nodes: u32::MAX,
            rng: Mulberry32::new(seed),
            piece_ticks: piece_ticks as u32,
            drop_tick: 0,
            turn: None,
            was_thwarted: false,
            search: None,
            plan: None,
        }
    }

    /// A CPU that thinks a little in each frame, so that a long search delays only its own keys.
    pub fn live(bot: Bot, pieces_per_second: f64, seed: u32) -> Self {
        Self { slice_nodes: LIVE_SLICE_NODES, ..Self::new(bot, pieces_per_second, seed) }
    }

    /// A CPU that is none of the named bots, for tuning.
    pub fn with_style(style: Style, pieces_per_second: f64, seed: u32) -> Self {
        Self { style: Some(style), ..Self::new(Bot::Classic, pieces_per_second, seed) }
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
            return keys.input;
        };
        let turn = Some((game.round(), player.stats().pieces));
        if self.turn != turn {
            (self.turn, self.search, self.plan, self.was_thwarted) = (turn, None, None, false);
            self.schedule_drop(now, seat);
        }

        let mover = Mover::new(player.board(), setup, seat);
        let hurry = player.rest_ticks() > HURRY_AFTER_REST_TICKS;
        if self.plan.as_mut().is_some_and(|plan| !plan.still_works(piece, &mover)) {
            (self.plan, self.was_thwarted) = (None, true);
        }
        if self.plan.is_none()
            && let Some(choice) = self.think(setup, player, seat, hurry || self.was_thwarted)
        {
            self.plan = Plan::new(choice, piece, &mover, now, self.drop_tick);
            self.was_thwarted |= self.plan.is_none();
        }

        let is_ready = self.plan.as_mut().is_some_and(|it| it.press(piece, now, hurry, &mut keys));
        if is_ready && (hurry || self.drop_tick < now + TICKS_PER_FRAME) {
            keys.hard_drop(self.drop_tick.saturating_sub(now) % TICKS_PER_FRAME);
        }
        keys.input
    }

    fn schedule_drop(&mut self, now: u32, seat: usize) {
        // Even twins given one seed draw differently.
        self.rng.jump((seat as u64) << 16);
        // A piece that ran late or early is made up for, but only by the next.
        let last_tick =
            self.drop_tick.clamp(now.saturating_sub(self.piece_ticks), now + self.piece_ticks);
        let jitter = self.piece_ticks / 4;
        self.drop_tick = last_tick + self.piece_ticks - jitter + self.rng.below(2 * jitter + 1);
    }

    /// One frame's thinking. If `is_urgent`, the best choice so far is taken.
    fn think(
        &mut self,
        setup: &Setup,
        player: &Player,
        seat: usize,
        is_urgent: bool,
    ) -> Option<Choice> {
        let Some(style) = &self.style else {
            return classic::choose(player, &Mover::new(player.board(), setup, seat));
        };
        let mut search = match self.search.take() {
            Some(search) => search,
            None => {
                let view = View::new(setup, player, seat, self.drop_tick / TICKS_PER_FRAME)?;
                Box::new(Search::new(view, *style, self.rng.next_u32()))
            }
        };
        if search.advance(self.slice_nodes) || is_urgent {
            return search.best();
        }
        self.search = Some(search);
        None
    }
}
