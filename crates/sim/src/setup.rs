use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

use crate::{Board, HeldKeys, Kicks, Piece};

const MAX_QUEUE: usize = 4096;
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

/// How one player's keys move the piece.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Handling {
    /// How long a side is held before it repeats.
    pub das_ticks: u16,
    /// The time between repeats; 0 slides to the wall.
    pub arr_ticks: u16,
    /// How long repeats pause after a spawn or a turn.
    pub dcd_ticks: u16,
    /// Ten times the factor by which soft drop speeds the fall; `None` drops to the floor.
    pub sdf_tenths: Option<u16>,
    /// How long hard drop is ignored after a piece locks by itself.
    pub guard_ticks: u16,
}

impl Handling {
    /// The largest value of any field: 600 frames, or a factor of 600.
    pub const MAX: u16 = 6000;
}

impl Default for Handling {
    fn default() -> Self {
        Self {
            das_ticks: 100,
            arr_ticks: 20,
            dcd_ticks: 0,
            sdf_tenths: Some(60),
            guard_ticks: 0,
        }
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

/// All that never changes during a match, but for its seed.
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
        let require = |holds: bool, problem| if holds { Ok(()) } else { Err(problem) };
        require(
            (1..=MAX_FIRST_TO).contains(&self.first_to),
            "first_to must be 1 to 99",
        )?;
        require(
            self.countdown_frames <= 3600,
            "a countdown lasts at most 3600 frames",
        )?;
        require(
            self.board.full_rows() == 0,
            "the board has a full row; leave a gap in it",
        )?;
        for handling in &self.handling {
            let times = [
                handling.das_ticks,
                handling.arr_ticks,
                handling.dcd_ticks,
                handling.guard_ticks,
            ];
            require(
                times.iter().all(|&ticks| ticks <= Handling::MAX),
                "das, arr, dcd and guard must be 0 to 600 frames",
            )?;
            require(
                handling
                    .sdf_tenths
                    .is_none_or(|tenths| (10..=Handling::MAX).contains(&tenths)),
                "sdf must be 1 to 600, or instant",
            )?;
        }
        let mut charges = self
            .held
            .iter()
            .flat_map(|held| [held.left, held.right])
            .flatten();
        require(
            charges.all(|ticks| ticks <= 2 * Handling::MAX),
            "a held key's charge is at most 1200 frames",
        )?;
        let rules = &self.rules;
        require(
            rules.gravity <= 40_000_000,
            "gravity must be at most 40000000",
        )?;
        require(
            rules.lock_delay_ticks > 0,
            "lock_delay_ticks must be at least 1",
        )?;
        require(
            rules.garbage_delay_frames > 0,
            "garbage_delay_frames must be at least 1",
        )?;
        require(rules.sprint_lines > 0, "sprint_lines must be at least 1")?;
        require(rules.ultra_seconds > 0, "ultra_seconds must be at least 1")?;
        require(
            self.recorded
                .is_none_or(|recorded| self.mode == Mode::Duel && recorded.seat < 2),
            "only a duel has a recorded seat",
        )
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

#[derive(Clone, Debug, Default, PartialEq, Eq)]
struct Queue(heapless::Vec<Piece, MAX_QUEUE>);

/// Two pieces a byte, the first in the low nibble; 15 pads an odd count.
type PackedQueue = heapless::Vec<u8, { MAX_QUEUE / 2 }>;

impl Serialize for Queue {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let pack = |pair: &[Piece]| pair[0] as u8 | pair.get(1).map_or(15, |&p| p as u8) << 4;
        self.0
            .chunks(2)
            .map(pack)
            .collect::<PackedQueue>()
            .serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Queue {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let packed = PackedQueue::deserialize(deserializer)?;
        let codes = packed
            .iter()
            .flat_map(|byte| [byte & 15, byte >> 4])
            .filter(|&code| code != 15);
        let pieces = codes.map(|code| Piece::ALL.get(usize::from(code)).copied());
        pieces
            .collect::<Option<_>>()
            .map(Self)
            .ok_or_else(|| D::Error::custom("bad piece"))
    }
}
