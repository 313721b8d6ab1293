//! What a player does in one frame, and its form in replays and packets.

use core::fmt;

use serde::{
    Deserialize, Deserializer, Serialize, Serializer,
    de::{Error, SeqAccess, Visitor},
};

/// A frame is a sixtieth of a second, and has this many ticks.
pub const TICKS_PER_FRAME: u32 = 10;

/// A key press, or one of the three releases that matter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Action {
    /// Moves one cell left, and starts auto-shift.
    PressLeft,
    /// Ends auto-shift to the left.
    ReleaseLeft,
    /// Moves one cell right, and starts auto-shift.
    PressRight,
    /// Ends auto-shift to the right.
    ReleaseRight,
    /// Speeds the fall.
    PressSoftDrop,
    /// Ends the soft drop.
    ReleaseSoftDrop,
    /// Drops the piece and locks it.
    HardDrop,
    /// A quarter turn clockwise.
    Clockwise,
    /// A quarter turn counter-clockwise.
    CounterClockwise,
    /// A half turn.
    Flip,
    /// Swaps the piece with the one in hold.
    Hold,
}

impl Action {
    /// Every action.
    pub const ALL: &[Self] = &[
        Self::PressLeft,
        Self::ReleaseLeft,
        Self::PressRight,
        Self::ReleaseRight,
        Self::PressSoftDrop,
        Self::ReleaseSoftDrop,
        Self::HardDrop,
        Self::Clockwise,
        Self::CounterClockwise,
        Self::Flip,
        Self::Hold,
    ];

    /// Whether a key goes down rather than up.
    pub const fn is_press(self) -> bool {
        !matches!(
            self,
            Self::ReleaseLeft | Self::ReleaseRight | Self::ReleaseSoftDrop
        )
    }
}

/// An action at a tick of a frame.
// The action is the high nibble, and the tick the low one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Edge(u8);

impl Edge {
    /// An action at a tick from 0 to 9. Later ticks count as 9.
    pub fn new(tick: u32, action: Action) -> Self {
        Self((action as u8) << 4 | tick.min(TICKS_PER_FRAME - 1) as u8)
    }

    /// When in the frame, from 0 to 9.
    #[inline]
    pub const fn tick(self) -> u32 {
        (self.0 & 15) as u32
    }

    /// What the player did.
    #[inline]
    pub const fn action(self) -> Action {
        Action::ALL[(self.0 >> 4) as usize]
    }
}

/// All that one player does in one frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Input {
    edges: [Edge; Self::MAX_EDGES],
    count: u8,
    hole: u8,
    /// Lines and hole; no lines if nothing was received.
    received: (u8, u8),
}

const HOLE_CODE: u8 = 11;
const RECEIVED_CODE: u8 = 12;
const LAST_COLUMN: u8 = 9;

impl Input {
    /// How many edges fit in one frame.
    pub const MAX_EDGES: usize = 8;
    pub(crate) const IDLE: Self = Self {
        edges: [Edge(0); Self::MAX_EDGES],
        count: 0,
        hole: 0,
        received: (0, 0),
    };

    /// Appends an edge, no earlier than the one before it. Returns `false` if the input is full:
    /// keep the edge for the next frame.
    #[inline]
    pub fn push(&mut self, edge: Edge) -> bool {
        if usize::from(self.count) == Self::MAX_EDGES {
            return false;
        }
        // The edges are handled as one word, which stays in a register. Replays unpack faster so.
        let word = u64::from_le_bytes(self.edges.map(|edge| edge.0));
        let shift = 8 * self.count;
        let previous_tick = (word << 8 >> shift) as u8 & 15;
        let edge = edge.0.max(edge.0 & !15 | previous_tick);
        self.edges = (word | u64::from(edge) << shift).to_le_bytes().map(Edge);
        self.count += 1;
        true
    }

    /// The frame's edges, in order.
    #[inline]
    pub fn edges(&self) -> &[Edge] {
        &self.edges[..usize::from(self.count)]
    }

    #[inline]
    pub(crate) fn has_no_edges(&self) -> bool {
        self.count == 0
    }

    /// The column left open in the garbage that this frame sends.
    pub const fn hole(&self) -> u8 {
        self.hole
    }

    /// Sets the [`hole`](Self::hole), from 0 to 9. Later columns count as 9.
    #[inline]
    pub fn set_hole(&mut self, column: u8) {
        self.hole = column.min(LAST_COLUMN);
    }

    /// For a [`Recorded`](crate::Recorded) seat only: the lines and hole of the garbage that
    /// joined its queue in this frame of the recording.
    pub const fn received(&self) -> Option<(u8, u8)> {
        if self.received.0 == 0 {
            None
        } else {
            Some(self.received)
        }
    }

    /// Sets what is [`received`](Self::received).
    #[inline]
    pub fn set_received(&mut self, lines: u8, hole: u8) {
        let hole = if lines == 0 { 0 } else { hole.min(LAST_COLUMN) };
        self.received = (lines, hole);
    }
}

/// An input is stored as a list of bytes, each with a code in its high nibble and a tick or column
/// in its low one: the edges, then any hole, then any received garbage and its count of lines.
type Codes = heapless::Vec<u8, MAX_CODES>;
const MAX_CODES: usize = Input::MAX_EDGES + 3;

impl Serialize for Input {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut codes: Codes = self.edges().iter().map(|edge| edge.0).collect();
        if self.hole != 0 {
            codes.extend([HOLE_CODE << 4 | self.hole]);
        }
        if let Some((lines, hole)) = self.received() {
            codes.extend([RECEIVED_CODE << 4 | hole, lines]);
        }
        codes.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Input {
    #[inline]
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(CodesVisitor)
    }
}

struct CodesVisitor;

impl<'de> Visitor<'de> for CodesVisitor {
    type Value = Input;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a list of key codes")
    }

    #[inline]
    fn visit_seq<A: SeqAccess<'de>>(self, mut codes: A) -> Result<Input, A::Error> {
        let mut input = Input::IDLE;
        let mut count = 0;
        // Set when the next byte is a count of received lines.
        let mut received_hole = None;
        while let Some(byte) = codes.next_element::<u8>()? {
            count += 1;
            if count > MAX_CODES {
                return Err(A::Error::custom("an input is too long"));
            }
            if let Some(hole) = received_hole.take() {
                input.set_received(byte, hole);
                continue;
            }
            match (byte >> 4, byte & 15) {
                (..HOLE_CODE, ..=9) if input.push(Edge(byte)) => {}
                (HOLE_CODE, column @ ..=LAST_COLUMN) => input.set_hole(column),
                (RECEIVED_CODE, column @ ..=LAST_COLUMN) => received_hole = Some(column),
                _ => return Err(A::Error::custom("an input is out of range")),
            }
        }
        Ok(input)
    }
}
