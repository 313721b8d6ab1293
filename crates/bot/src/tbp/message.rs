//! The protocol's messages, with its `randomizer` and `move_info` extensions.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use twinwell_sim::{Piece, Placement, Spin};

use crate::movegen::Landing;

#[derive(Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub(super) enum ToBot {
    Rules {
        #[serde(skip_deserializing)]
        randomizer: &'static str,
    },
    Start(Start),
    Stop,
    Suggest,
    Play {
        r#move: Move,
    },
    NewPiece {
        piece: Piece,
    },
    Quit,
    #[serde(other)]
    Unknown,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub(super) enum FromBot {
    Info {
        #[serde(skip_deserializing)]
        name: String,
        #[serde(skip_deserializing)]
        version: &'static str,
        #[serde(skip_deserializing)]
        author: &'static str,
        #[serde(skip_deserializing)]
        features: [&'static str; 0],
    },
    Ready,
    Error {
        reason: String,
    },
    Suggestion {
        moves: Vec<Move>,
        #[serde(default)]
        move_info: Value,
    },
    #[serde(other)]
    Unknown,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Start {
    pub(super) hold: Option<Piece>,
    pub(super) queue: Vec<Piece>,
    pub(super) combo: u32,
    pub(super) back_to_back: bool,
    /// Rows from the floor up.
    pub(super) board: Vec<[Option<char>; 10]>,
    #[serde(skip_deserializing)]
    pub(super) randomizer: Randomizer,
}

#[derive(Clone, Default, Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub(super) enum Randomizer {
    /// With what is left in the bag after the queue.
    SevenBag { bag_state: Vec<Piece> },
    #[default]
    Unknown,
}

impl Randomizer {
    /// The state of the bag after `dealt` pieces, the last of which are in `queue`.
    pub(super) fn seven_bag(queue: &[Piece], dealt: u32) -> Self {
        let dealt_from_this_bag = dealt as usize % Piece::ALL.len();
        let gone = &queue[queue.len().saturating_sub(dealt_from_this_bag)..];
        let mut bag_state = Piece::ALL.to_vec();
        bag_state.retain(|piece| !gone.contains(piece));
        Self::SevenBag { bag_state }
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Move {
    location: Location,
    #[serde(with = "SpinName")]
    spin: Spin,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Spin", rename_all = "snake_case")]
enum SpinName {
    None,
    Mini,
    Full,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Location {
    r#type: Piece,
    orientation: Orientation,
    x: i8,
    y: i8,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Orientation {
    North,
    East,
    South,
    West,
}

/// The cell of a piece's box that the protocol calls its centre.
fn centre(piece: Piece, rotation: u8) -> (i8, i8) {
    let by_rotation = match piece {
        Piece::I => [(1, 2), (2, 2), (2, 1), (1, 1)],
        Piece::O => [(0, 0), (0, 1), (1, 1), (1, 0)],
        _ => [(1, 1); 4],
    };
    by_rotation[usize::from(rotation)]
}

impl From<Move> for Landing {
    fn from(Move { location, spin }: Move) -> Self {
        let piece = location.r#type;
        let rotation = location.orientation as u8;
        let (dx, dy) = centre(piece, rotation);
        let at = Placement {
            piece,
            rotation,
            x: location.x,
            y: location.y,
        };
        Self::new(at.moved(-dx, -dy), spin)
    }
}

impl From<Landing> for Move {
    fn from(Landing { at, spin }: Landing) -> Self {
        use Orientation::{East, North, South, West};
        let orientation = [North, East, South, West][usize::from(at.rotation)];
        let (dx, dy) = centre(at.piece, at.rotation);
        Self {
            location: Location {
                r#type: at.piece,
                orientation,
                x: at.x + dx,
                y: at.y + dy,
            },
            spin,
        }
    }
}
