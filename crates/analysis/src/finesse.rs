//! Finesse: placing a piece with no more presses than it needs.

use std::collections::{HashSet, VecDeque};

use twinwell_replay::Playhead;
use twinwell_sim::{Action, Board, Happening, Input, Kicks, Placement, Player, Turn};

use crate::Replay;

/// How many pieces took more moves and turns than the fewest that reach their columns on an empty
/// board. Soft-dropped pieces are not judged, since a tuck or spin needs more.
pub fn finesse_faults(replay: &Replay, seat: usize) -> u32 {
    let mut judge = Judge {
        kicks: replay.header().setup.kicks,
        piece: Effort::default(),
        faults: 0,
    };
    let mut playhead = Playhead::new(replay);
    while playhead.frame() < replay.frames() {
        let before = *playhead.state().player(seat);
        let input = replay.input(seat, playhead.frame());
        let mut locks = Vec::new();
        playhead.step(replay, &mut |event| {
            if event.seat == seat
                && let Happening::Locked(lock) = event.what
            {
                locks.push(lock.placement);
            }
        });
        judge.on_frame(&before, input, locks);
    }
    judge.faults
}

struct Judge {
    kicks: Kicks,
    piece: Effort,
    faults: u32,
}

/// What the player has spent on the piece in play.
#[derive(Default)]
struct Effort {
    /// Moves and turns.
    presses: u32,
    is_soft_dropped: bool,
}

impl Judge {
    /// `before` is the player as the frame began, and `locks` are the pieces that locked in it.
    fn on_frame(&mut self, before: &Player, input: Input, locks: Vec<Placement>) {
        if before.piece().is_none() {
            self.piece = Effort::default();
            return;
        }
        if before.keys().soft {
            self.piece.is_soft_dropped = true;
        }

        let mut locks = locks.into_iter();
        for edge in input.edges() {
            match edge.action() {
                Action::HardDrop => {
                    if let Some(landed) = locks.next() {
                        self.on_lock(landed);
                    }
                }
                Action::Hold if before.can_hold() => self.piece.presses = 0,
                Action::Hold => {}
                Action::PressSoftDrop => self.piece.is_soft_dropped = true,
                action if action.is_press() => self.piece.presses += 1,
                _ => {}
            }
        }
        // A piece that locked by itself, with no hard drop.
        if let Some(landed) = locks.next() {
            self.on_lock(landed);
        }
    }

    fn on_lock(&mut self, landed: Placement) {
        let effort = std::mem::take(&mut self.piece);
        if !effort.is_soft_dropped
            && let Some(fewest) = fewest_presses(landed, self.kicks)
            && effort.presses > fewest
        {
            self.faults += 1;
        }
    }
}

/// A breadth-first search from the spawn, over an empty board.
fn fewest_presses(landed: Placement, kicks: Kicks) -> Option<u32> {
    let board = Board::default();
    let goal = footprint(landed);
    let start = Placement::spawn(landed.piece);
    let mut seen = HashSet::from([start]);
    let mut frontier = VecDeque::from([(start, 0)]);
    while let Some((placement, presses)) = frontier.pop_front() {
        if footprint(placement) == goal {
            return Some(presses);
        }
        for next in one_press_away(&board, placement, kicks) {
            if seen.insert(next) {
                frontier.push_back((next, presses + 1));
            }
        }
    }
    None
}

/// One press is a tap to either side, a key held until the wall, or a turn.
fn one_press_away(board: &Board, from: Placement, kicks: Kicks) -> Vec<Placement> {
    let fits = |placement| board.drop_distance(placement).is_some();
    let mut reached = Vec::new();
    for direction in [-1, 1] {
        let tapped = from.moved(direction, 0);
        if !fits(tapped) {
            continue;
        }
        let mut at_wall = tapped;
        while fits(at_wall.moved(direction, 0)) {
            at_wall = at_wall.moved(direction, 0);
        }
        reached.extend([tapped, at_wall]);
    }
    for turn in [Turn::Clockwise, Turn::CounterClockwise, Turn::Half] {
        if let Some((turned, _)) = board.turn(from, turn, kicks) {
            reached.push(turned);
        }
    }
    reached
}

/// The cells that a placement covers, whatever its height.
fn footprint(placement: Placement) -> [(i8, i8); 4] {
    let rows = placement.cells().map(|(_, y)| y);
    let lowest = rows.into_iter().min().unwrap_or(0);
    let mut cells = placement.moved(0, -lowest).cells();
    cells.sort_unstable();
    cells
}
