//! Where keys can take a piece, and by which keys.

use twinwell_sim::{Board, Kicks, Placement, Setup, Turn};

/// One tap of a key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Move {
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

/// What one seat's keys do on one board.
#[derive(Clone, Copy)]
pub struct Mover<'a> {
    board: &'a Board,
    kicks: Kicks,
    can_sink: bool,
}

impl<'a> Mover<'a> {
    pub fn new(board: &'a Board, setup: &Setup, seat: usize) -> Self {
        Self { board, kicks: setup.kicks, can_sink: setup.handling[seat].sdf_tenths.is_none() }
    }

    /// `None` if the move is blocked.
    pub fn apply(&self, from: Placement, step: Move) -> Option<Placement> {
        let shifted =
            |dx| Some(from.moved(dx, 0)).filter(|&to| self.board.drop_distance(to).is_some());
        match step {
            Move::Left => shifted(-1),
            Move::Right => shifted(1),
            Move::Turn(turn) => Some(self.board.turn(from, turn, self.kicks)?.0),
            Move::Sink => self.landing(from).filter(|_| self.can_sink),
        }
    }

    /// Where a hard drop puts the piece.
    pub fn landing(&self, from: Placement) -> Option<Placement> {
        Some(from.moved(0, -(self.board.drop_distance(from)? as i8)))
    }

    /// A breadth-first search, so every path is a shortest one.
    pub fn reach(&self, start: Placement) -> Reach {
        let mut reach = Reach { nodes: Vec::with_capacity(128), landings: Vec::with_capacity(64) };
        let (mut seen, mut landed) = (PlacementSet::default(), PlacementSet::default());
        seen.insert(start);
        reach.nodes.push((start, None));
        let mut index = 0;
        while let Some(&(at, _)) = reach.nodes.get(index) {
            if let Some(landing) = self.landing(at).filter(|&landing| landed.insert(landing)) {
                reach.landings.push((landing, index));
            }
            for step in MOVES {
                if let Some(to) = self.apply(at, step).filter(|&to| seen.insert(to)) {
                    reach.nodes.push((to, Some((index, step))));
                }
            }
            index += 1;
        }
        reach
    }
}

/// All that keys can reach from one position.
pub struct Reach {
    /// Each position, with the node and move that first led to it.
    nodes: Vec<(Placement, Option<(usize, Move)>)>,
    /// Each resting place, with the node to hard-drop from.
    landings: Vec<(Placement, usize)>,
}

impl Reach {
    /// Nearest first.
    pub fn landings(&self) -> impl Iterator<Item = Placement> {
        self.landings.iter().map(|&(landing, _)| landing)
    }

    /// The moves after which a hard drop lands on `target`.
    pub fn path_to(&self, target: Placement) -> Option<Vec<Move>> {
        let &(_, last) = self.landings.iter().find(|&&(landing, _)| landing == target)?;
        let steps = std::iter::successors(self.nodes[last].1, |&(parent, _)| self.nodes[parent].1);
        let mut path: Vec<_> = steps.map(|(_, step)| step).collect();
        path.reverse();
        Some(path)
    }
}

/// By rotation and column, a bit for each row. A box can start two squares outside the grid.
#[derive(Default)]
struct PlacementSet([[u64; Board::WIDTH + 2]; 4]);

impl PlacementSet {
    fn insert(&mut self, at: Placement) -> bool {
        let (rows, bit) =
            (&mut self.0[usize::from(at.rotation)][(at.x + 2) as usize], 1 << (at.y + 2));
        let is_new = *rows & bit == 0;
        *rows |= bit;
        is_new
    }
}
