//! Where keys can take a piece, and by which keys.

use twinwell_sim::{Board, Kicks, Placement, Setup, Spin, Turn};

use super::landing::Landing;

/// One tap of a key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Move {
    Left,
    Right,
    Turn(Turn),
    /// A soft drop all the way down, which does not lock the piece.
    SonicDrop,
}

const MOVES: [Move; 6] = [
    Move::Turn(Turn::Clockwise),
    Move::Turn(Turn::CounterClockwise),
    Move::Turn(Turn::Half),
    Move::Left,
    Move::Right,
    Move::SonicDrop,
];

/// A slower soft drop would make a tuck depend on the clock, so bots use only an instant one.
pub(crate) fn can_sonic_drop(setup: &Setup, seat: usize) -> bool {
    setup.handling[seat].sdf_tenths.is_none()
}

/// A piece in play, and the spin that its last move made.
#[derive(Clone, Copy)]
pub(crate) struct PieceState {
    pub(crate) at: Placement,
    pub(crate) spin: Spin,
}

impl PieceState {
    pub(crate) fn without_spin(at: Placement) -> Self {
        Self {
            at,
            spin: Spin::None,
        }
    }
}

/// What one seat's keys do on one board.
#[derive(Clone, Copy)]
pub(crate) struct Mover<'a> {
    pub(crate) board: &'a Board,
    pub(crate) kicks: Kicks,
    pub(crate) can_sonic_drop: bool,
}

impl<'a> Mover<'a> {
    pub(crate) fn new(board: &'a Board, setup: &Setup, seat: usize) -> Self {
        Self {
            board,
            kicks: setup.kicks,
            can_sonic_drop: can_sonic_drop(setup, seat),
        }
    }

    /// Where a move leads. `None` if the piece would stay as it is.
    pub(crate) fn apply(&self, from: Placement, step: Move) -> Option<PieceState> {
        let to = match step {
            Move::Turn(turn) => {
                let (at, spin) = self.board.turn(from, turn, self.kicks)?;
                return Some(PieceState { at, spin });
            }
            Move::Left => from.moved(-1, 0),
            Move::Right => from.moved(1, 0),
            Move::SonicDrop if self.can_sonic_drop => self.ghost(from)?,
            Move::SonicDrop => return None,
        };
        if to == from || !self.fits(to) {
            return None;
        }
        Some(PieceState::without_spin(to))
    }

    /// Where a hard drop locks the piece. A spin counts only if the piece does not fall.
    pub(crate) fn landing(&self, from: PieceState) -> Option<Landing> {
        let to = self.ghost(from.at)?;
        let spin = if to == from.at { from.spin } else { Spin::None };
        Some(Landing::new(to, spin))
    }

    fn fits(&self, at: Placement) -> bool {
        self.board.drop_distance(at).is_some()
    }

    fn ghost(&self, from: Placement) -> Option<Placement> {
        let rows = self.board.drop_distance(from)?;
        Some(from.moved(0, -(rows as i8)))
    }

    /// A breadth-first search, so every path is a shortest one.
    pub(crate) fn reach(&self, start: Placement) -> Reach {
        let mut reach = Reach {
            nodes: Vec::with_capacity(128),
            landings: Vec::with_capacity(64),
        };
        if !self.fits(start) {
            return reach;
        }
        let mut seen = PlacementSet::default();
        let mut landed = PlacementSet::default();
        seen.insert(start, Spin::None);
        reach.nodes.push(Node {
            state: PieceState::without_spin(start),
            origin: None,
        });

        let mut index = 0;
        while let Some(&Node { state, .. }) = reach.nodes.get(index) {
            if let Some(landing) = self.landing(state)
                && landed.insert(landing.at, landing.spin)
            {
                reach.landings.push(Found {
                    landing,
                    node: index,
                });
            }
            for step in MOVES {
                if let Some(next) = self.apply(state.at, step)
                    && seen.insert(next.at, next.spin)
                {
                    let origin = Some(Origin { node: index, step });
                    reach.nodes.push(Node {
                        state: next,
                        origin,
                    });
                }
            }
            index += 1;
        }
        reach
    }
}

/// All that keys can reach from one position.
pub(crate) struct Reach {
    nodes: Vec<Node>,
    landings: Vec<Found>,
}

struct Node {
    state: PieceState,
    /// `None` for the start.
    origin: Option<Origin>,
}

/// How a node was first reached.
#[derive(Clone, Copy)]
struct Origin {
    node: usize,
    step: Move,
}

struct Found {
    landing: Landing,
    /// The node to hard-drop from.
    node: usize,
}

impl Reach {
    /// Nearest first.
    pub(crate) fn landings(&self) -> impl Iterator<Item = Landing> {
        self.landings.iter().map(|found| found.landing)
    }

    /// The moves after which a hard drop lands on `target`.
    pub(crate) fn path_to(&self, target: Landing) -> Option<Vec<Move>> {
        let found = self.landings.iter().find(|found| found.landing == target)?;
        let mut node = found.node;
        let mut path = Vec::new();
        while let Some(origin) = self.nodes[node].origin {
            path.push(origin.step);
            node = origin.node;
        }
        path.reverse();
        Some(path)
    }
}

/// By spin, rotation and column, a bit for each row. A box can start two squares outside the grid.
#[derive(Default)]
struct PlacementSet([[[u64; Board::WIDTH + 2]; 4]; 3]);

impl PlacementSet {
    /// Returns whether it is new.
    fn insert(&mut self, at: Placement, spin: Spin) -> bool {
        let rows = &mut self.0[spin as usize][usize::from(at.rotation)][(at.x + 2) as usize];
        let bit = 1 << (at.y + 2);
        let is_new = *rows & bit == 0;
        *rows |= bit;
        is_new
    }
}
