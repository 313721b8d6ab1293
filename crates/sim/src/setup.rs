//! What is fixed before a match starts, and its limits.

use serde::{Deserialize, Serialize};

use crate::{Board, Handling, HeldKeys, Kicks, Piece, queue::Queue};
const MAX_FIRST_TO: u8 = 99;

/// What is played, and what ends it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Mode {
    /// Two players; the first to win enough rounds.
    Duel,
    /// Forty lines, timed to the tick.
    Sprint,
    /// Ever faster, until the stack tops out.
    Marathon,
    /// Two minutes, for score.
    Ultra,
    /// Constant gravity, until the stack tops out.
    Practice,
}

impl Mode {
    /// Every mode.
    pub const ALL: &[Self] = &[
        Self::Duel,
        Self::Sprint,
        Self::Marathon,
        Self::Ultra,
        Self::Practice,
    ];

    /// Its name in scripts and on the command line.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Duel => "duel",
            Self::Sprint => "sprint",
            Self::Marathon => "marathon",
            Self::Ultra => "ultra",
            Self::Practice => "practice",
        }
    }

    /// How many play it.
    pub const fn players(self) -> usize {
        if matches!(self, Self::Duel) { 2 } else { 1 }
    }
}

/// The numbers in the rules. Replays store them, so that tuning the defaults changes no old game.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Rules {
    /// Millionths of a row that a piece falls each tick, outside marathon.
    pub gravity: u32,
    /// How long a piece rests before it locks.
    pub lock_delay_ticks: u16,
    /// How many shifts and turns may restart that wait.
    pub lock_resets: u8,
    /// How long garbage takes to ripen, and a round's survivor plays on.
    pub garbage_delay_frames: u8,
    /// The most garbage that rises at one lock.
    pub garbage_cap_rows: u8,
    /// The lines that end a sprint.
    pub sprint_lines: u16,
    /// The length of an ultra game.
    pub ultra_seconds: u16,
}

impl Rules {
    pub(crate) const STANDARD: Self = Self {
        gravity: 2000,
        lock_delay_ticks: 300,
        lock_resets: 15,
        garbage_delay_frames: 20,
        garbage_cap_rows: 8,
        sprint_lines: 40,
        ultra_seconds: 120,
    };

    fn check(&self) -> Result<(), &'static str> {
        if self.gravity > 40_000_000 {
            return Err("gravity must be at most 40000000");
        }
        if self.lock_delay_ticks == 0 {
            return Err("lock_delay_ticks must be at least 1");
        }
        if self.garbage_delay_frames == 0 {
            return Err("garbage_delay_frames must be at least 1");
        }
        if self.sprint_lines == 0 {
            return Err("sprint_lines must be at least 1");
        }
        if self.ultra_seconds == 0 {
            return Err("ultra_seconds must be at least 1");
        }
        Ok(())
    }
}

impl Default for Rules {
    fn default() -> Self {
        Self::STANDARD
    }
}

/// A duel seat that repeats a recording. From the given frame its garbage comes from
/// [`Input::received`](crate::Input::received) instead of its opponent, so it plays and attacks
/// exactly as it once did.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Recorded {
    /// Which seat.
    pub seat: u8,
    /// The first frame in which it ignores its opponent.
    pub from_frame: u32,
}

impl Recorded {
    /// This seat repeats its recording from this frame on.
    pub const fn new(seat: u8, from_frame: u32) -> Self {
        Self { seat, from_frame }
    }
}

/// Everything that is fixed for a whole match, except its seed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Setup {
    /// What is played.
    pub mode: Mode,
    /// How blocked turns kick.
    pub kicks: Kicks,
    /// The wait before each round.
    pub countdown_frames: u16,
    /// The rounds that win a duel: 1 to 99.
    pub first_to: u8,
    /// The numbers in the rules.
    pub rules: Rules,
    /// Each seat's handling. Solo modes use the first.
    pub handling: [Handling; 2],
    /// Keys already down at the start, as when a round is cut out of a longer duel.
    pub held: [HeldKeys; 2],
    /// The stack that the first round starts from.
    pub board: Board,
    /// A seat that repeats a recording.
    pub recorded: Option<Recorded>,
    queue: Queue,
}

impl Setup {
    /// The countdown of a live game: three seconds.
    pub const LIVE_COUNTDOWN_FRAMES: u16 = 180;

    /// One round under the standard rules, with default handling and no countdown.
    pub fn new(mode: Mode) -> Self {
        Self {
            mode,
            kicks: Kicks::default(),
            countdown_frames: 0,
            first_to: 1,
            rules: Rules::default(),
            handling: Default::default(),
            held: Default::default(),
            board: Board::default(),
            recorded: None,
            queue: Queue::default(),
        }
    }

    /// The pieces that the first round deals before those of the seed.
    pub fn queue(&self) -> &[Piece] {
        &self.queue.0
    }

    /// Sets the [`queue`](Self::queue), of at most 4,096 pieces.
    pub fn set_queue(&mut self, pieces: &[Piece]) -> Result<(), &'static str> {
        self.queue.0 = pieces
            .try_into()
            .map_err(|_| "a queue holds at most 4096 pieces")?;
        Ok(())
    }

    pub(crate) fn check(&self) -> Result<(), &'static str> {
        if !(1..=MAX_FIRST_TO).contains(&self.first_to) {
            return Err("first_to must be 1 to 99");
        }
        if self.countdown_frames > 3600 {
            return Err("a countdown lasts at most 3600 frames");
        }
        if self.board.full_rows() != 0 {
            return Err("the board has a full row; leave a gap in it");
        }
        for handling in &self.handling {
            handling.check()?;
        }
        for held in &self.held {
            if held.left.max(held.right) > Some(2 * Handling::MAX) {
                return Err("a held key's charge is at most 1200 frames");
            }
        }
        self.rules.check()?;
        if let Some(recorded) = self.recorded
            && (self.mode != Mode::Duel || recorded.seat >= 2)
        {
            return Err("only a duel has a recorded seat");
        }
        Ok(())
    }

    /// The first proposal's rules, with each seat's own handling.
    pub(crate) fn agree(proposals: &[Self]) -> Result<Self, &'static str> {
        let [creator, guest] = proposals else {
            return Err("an online duel has two players");
        };
        // Anything else could favour the creator, or let a rollback rewrite a player's own well.
        let standard = Self {
            kicks: creator.kicks,
            countdown_frames: Self::LIVE_COUNTDOWN_FRAMES,
            first_to: creator.first_to,
            handling: creator.handling,
            ..Self::new(Mode::Duel)
        };
        if *creator != standard {
            return Err("an online duel uses the standard rules and countdown");
        }
        Ok(Self {
            handling: [creator.handling[0], guest.handling[0]],
            ..standard
        })
    }
}
