//! One seat's state. `control` moves its piece, and `locking` goes from one piece to the next.

use serde::{Deserialize, Serialize};
use twinwell_core::Mulberry32;

use crate::{
    Board, Garbage, Happening, HeldKeys, Mode, Piece, Placement, Setup, Spin, dealer::Dealer,
    garbage::GarbageQueue, scoring,
};

/// One seat: its well, its pieces and its totals.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Player {
    pub(crate) board: Board,
    pub(crate) falling: Option<Falling>,
    pub(crate) hold: Option<Piece>,
    pub(crate) hold_used: bool,
    pub(crate) previews: [Piece; 5],
    pub(crate) rng: Mulberry32,
    pub(crate) dealer: Dealer,
    pub(crate) garbage: GarbageQueue,
    pub(crate) combo: u8,
    pub(crate) back_to_back: u8,
    pub(crate) out: bool,
    pub(crate) rounds: u8,
    pub(crate) stats: Stats,
    pub(crate) keys: HeldKeys,
    /// Auto-shift waits until then (DCD).
    pub(crate) repeat_paused_until_tick: u32,
    /// Hard drop is ignored until then, after a piece has locked by itself.
    pub(crate) guarded_until_tick: u32,
    pub(crate) finish_tick: Option<u32>,
}

/// A player's totals over all rounds so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Stats {
    /// Pieces locked.
    pub pieces: u32,
    /// Rows cleared.
    pub lines: u32,
    /// Lines of attack, cancelled ones included.
    pub attack: u32,
    /// Locks that attacked, cancelled ones included.
    #[serde(default)]
    pub attacks: u32,
    /// Cleared rows that held garbage.
    pub garbage_cleared: u32,
    /// Keys pressed with a piece in play.
    pub presses: u32,
    /// Points.
    pub score: u64,
}

/// The piece in play, and its timers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Falling {
    pub(crate) at: Placement,
    /// Rows between the piece and its ghost, kept so that an idle frame never reads the board.
    pub(crate) clearance: u8,
    pub(crate) spin: Spin,
    /// How far it has fallen towards the next row, in millionths of a row.
    pub(crate) fall: u32,
    /// How much of the lock delay has passed.
    pub(crate) rest_ticks: u16,
    /// How often a move has restarted the lock delay.
    pub(crate) resets: u8,
    pub(crate) lowest_row: i8,
    pub(crate) forced_drop_tick: u32,
}

/// What a player's frame reads from the match, and what it hands back.
pub(crate) struct Frame<'a> {
    pub(crate) setup: &'a Setup,
    pub(crate) seat: usize,
    pub(crate) queue: &'a [Piece],
    pub(crate) number: u32,
    pub(crate) round_seconds: u32,
    /// Millionths of a row a tick, without soft drop.
    pub(crate) gravity: u32,
    /// Ticks since the round's first spawn.
    pub(crate) tick: u32,
    pub(crate) outgoing_lines: u8,
    pub(crate) events: &'a mut dyn FnMut(crate::Event),
}

impl Frame<'_> {
    #[inline]
    pub(crate) fn handling(&self) -> &crate::Handling {
        &self.setup.handling[self.seat & 1]
    }

    #[inline]
    pub(crate) fn emit(&mut self, what: Happening) {
        (self.events)(crate::Event {
            seat: self.seat,
            what,
        });
    }
}

impl Player {
    pub(crate) fn new(board: Board, queue: &[Piece], seed: u32, keys: HeldKeys) -> Self {
        let mut rng = Mulberry32::new(seed);
        let mut dealer = Dealer::default();
        let previews = core::array::from_fn(|_| dealer.deal(queue, &mut rng));
        Self {
            board,
            falling: None,
            hold: None,
            hold_used: false,
            previews,
            rng,
            dealer,
            garbage: GarbageQueue::default(),
            combo: 0,
            back_to_back: 0,
            out: false,
            rounds: 0,
            stats: Stats::default(),
            keys,
            repeat_paused_until_tick: 0,
            guarded_until_tick: 0,
            finish_tick: None,
        }
    }

    /// The locked cells.
    pub fn board(&self) -> &Board {
        &self.board
    }

    /// The piece in play.
    pub fn piece(&self) -> Option<Placement> {
        self.falling.map(|falling| falling.at)
    }

    /// Where a hard drop would put the piece.
    pub fn ghost(&self) -> Option<Placement> {
        self.falling.map(|falling| falling.ghost())
    }

    /// How long the piece has rested towards its lock.
    pub fn rest_ticks(&self) -> u16 {
        self.falling.map_or(0, |falling| falling.rest_ticks)
    }

    /// The piece in hold.
    pub fn hold(&self) -> Option<Piece> {
        self.hold
    }

    /// Whether hold is still allowed for this piece.
    pub fn can_hold(&self) -> bool {
        !self.hold_used
    }

    /// The coming pieces, next first.
    pub fn previews(&self) -> &[Piece] {
        &self.previews
    }

    /// The attacks that wait to rise, oldest first.
    pub fn garbage(&self) -> &[Garbage] {
        self.garbage.entries()
    }

    /// How many pieces in a row have cleared.
    pub fn combo(&self) -> u8 {
        self.combo
    }

    /// How many clears in a row were four lines or spins.
    pub fn back_to_back(&self) -> u8 {
        self.back_to_back
    }

    /// Whether the player has topped out in this round.
    pub fn is_out(&self) -> bool {
        self.out
    }

    /// Rounds won.
    pub fn rounds(&self) -> u8 {
        self.rounds
    }

    /// Totals over all rounds.
    pub fn stats(&self) -> Stats {
        self.stats
    }

    /// The level: always 1 outside marathon.
    pub fn level(&self, mode: Mode) -> u32 {
        scoring::level(mode, self.stats.lines)
    }

    /// The keys that are down.
    pub fn keys(&self) -> HeldKeys {
        self.keys
    }

    /// A finished sprint's time, in ticks from the first spawn.
    pub fn finish_tick(&self) -> Option<u32> {
        self.finish_tick
    }
}

impl Falling {
    #[inline]
    pub(crate) fn ghost(&self) -> Placement {
        self.at.moved(0, -(self.clearance as i8))
    }
}
