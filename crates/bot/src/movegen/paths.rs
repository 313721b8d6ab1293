//! Where keys can take a piece, and by which keys.

use std::iter::successors;

use twinwell_sim::{Board, Kicks, Placement, Setup, Spin, Turn};

use crate::landing::Landing;

/// One tap of a key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Move {
    Left,
    Right,
    Turn(Turn),
    /// A soft drop all the way down.
    Sink,
}

const MOVES: [Move; 6] = [
    Move::Turn(Turn::Clockwise),
    Move::Turn(Turn::CounterClockwise),
    Move::Turn(Turn::Half),
    Move::Left,
    Move::Right,
    Move::Sink,
];

/// A soft drop that takes time would make a tuck depend on the clock, so only an instant one is used.
pub(crate) fn can_sink(setup: &Setup, seat: usize) -> bool {
    setup.handling[seat].sdf_tenths.is_none()
}

/// What one seat's keys do on one board.
#[derive(Clone, Copy)]
pub(crate) struct Mover<'a> {
    pub(crate) board: &'a Board,
    pub(crate) kicks: Kicks,
    pub(crate) can_sink: bool,
}

impl<'a> Mover<'a> {
    pub(crate) fn new(board: &'a Board, setup: &Setup, seat: usize) -> Self {
        Self {
            board,
            kicks: setup.kicks,
            can_sink: can_sink(setup, seat),
        }
    }

    /// Where a move leads, and the spin that it makes. `None` if the piece would stay as it is.
    pub(crate) fn apply(&self, from: Placement, step: Move) -> Option<(Placement, Spin)> {
        let slid = |to| self.board.drop_distance(to).map(|_| (to, Spin::None));
        match step {
            Move::Left => slid(from.moved(-1, 0)),
            Move::Right => slid(from.moved(1, 0)),
            Move::Turn(turn) => self.board.turn(from, turn, self.kicks),
            Move::Sink => slid(self.ghost(from).filter(|&to| self.can_sink && to != from)?),
        }
    }

    /// What a hard drop makes of a piece whose last move made this spin.
    pub(crate) fn landing(&self, (from, spin): (Placement, Spin)) -> Option<Landing> {
        self.ghost(from)
            .map(|to| Landing::new(to, if to == from { spin } else { Spin::None }))
    }

    fn ghost(&self, from: Placement) -> Option<Placement> {
        Some(from.moved(0, -(self.board.drop_distance(from)? as i8)))
    }

    /// A breadth-first search, so every path is a shortest one.
    pub(crate) fn reach(&self, start: Placement) -> Reach {
        let mut reach = Reach {
            nodes: Vec::with_capacity(128),
            landings: Vec::with_capacity(64),
        };
        let (mut seen, mut landed) = (PlacementSet::default(), PlacementSet::default());
        if self.board.drop_distance(start).is_some() {
            seen.insert(start, Spin::None);
            reach.nodes.push(Node {
                state: (start, Spin::None),
                origin: None,
            });
        }
        let mut index = 0;
        while let Some(&Node { state, .. }) = reach.nodes.get(index) {
            if let Some(landing) = self
                .landing(state)
                .filter(|it| landed.insert(it.at, it.spin))
            {
                reach.landings.push((landing, index));
            }
            for step in MOVES {
                if let Some(to) = self
                    .apply(state.0, step)
                    .filter(|to| seen.insert(to.0, to.1))
                {
                    reach.nodes.push(Node {
                        state: to,
                        origin: Some((index, step)),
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
    /// Each resting place, with the node to hard-drop from.
    landings: Vec<(Landing, usize)>,
}

struct Node {
    state: (Placement, Spin),
    /// The node and move that first led here.
    origin: Option<(usize, Move)>,
}

impl Reach {
    /// Nearest first.
    pub(crate) fn landings(&self) -> impl Iterator<Item = Landing> {
        self.landings.iter().map(|&(landing, _)| landing)
    }

    /// The moves after which a hard drop lands on `target`.
    pub(crate) fn path_to(&self, target: Landing) -> Option<Vec<Move>> {
        let &(_, last) = self
            .landings
            .iter()
            .find(|&&(landing, _)| landing == target)?;
        let steps = successors(self.nodes[last].origin, |&(parent, _)| {
            self.nodes[parent].origin
        });
        let mut path: Vec<_> = steps.map(|(_, step)| step).collect();
        path.reverse();
        Some(path)
    }
}

/// By spin, rotation and column, a bit for each row. A box can start two squares outside the grid.
#[derive(Default)]
struct PlacementSet([[[u64; Board::WIDTH + 2]; 4]; 3]);

impl PlacementSet {
    fn insert(&mut self, at: Placement, spin: Spin) -> bool {
        let rows = &mut self.0[spin as usize][usize::from(at.rotation)][(at.x + 2) as usize];
        let bit = 1 << (at.y + 2);
        let is_new = *rows & bit == 0;
        *rows |= bit;
        is_new
    }
}
