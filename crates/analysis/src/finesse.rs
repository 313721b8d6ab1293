//! Finesse: placing a piece with no more presses than it needs.

use std::collections::{HashSet, VecDeque};

use twinwell_replay::Playhead;
use twinwell_sim::{Action, Board, Happening, Kicks, Placement, Turn};

use crate::Replay;

/// How many pieces took more moves and turns than the fewest that reach their columns on an empty
/// board. Soft-dropped pieces are not judged, since a tuck or spin needs more.
pub fn finesse_faults(replay: &Replay, seat: usize) -> u32 {
    let (mut playhead, kicks) = (Playhead::new(replay), replay.header().setup.kicks);
    let (mut faults, mut presses, mut soft_dropped) = (0, 0, false);
    while playhead.frame() < replay.frames() {
        let (before, mut locks) = (*playhead.state().player(seat), VecDeque::new());
        let input = replay.input(seat, playhead.frame());
        playhead.step(replay, &mut |event| match event.what {
            Happening::Locked(lock) if event.seat == seat => locks.push_back(lock.placement),
            _ => {}
        });
        soft_dropped |= before.keys().soft;
        // A last stand-in for hard drop accounts for a piece that locked by itself.
        for action in input
            .edges()
            .iter()
            .map(|edge| edge.action())
            .chain([Action::HardDrop])
        {
            match action {
                _ if before.piece().is_none() => (presses, soft_dropped) = (0, false),
                Action::HardDrop => {
                    if let Some(landed) = locks.pop_front() {
                        faults +=
                            u32::from(!soft_dropped && presses > fewest_presses(landed, kicks));
                        (presses, soft_dropped) = (0, false);
                    }
                }
                Action::Hold if before.can_hold() => presses = 0,
                Action::PressSoftDrop => soft_dropped = true,
                other => presses += u32::from(other.is_press() && other != Action::Hold),
            }
        }
    }
    faults
}

fn fewest_presses(landed: Placement, kicks: Kicks) -> u32 {
    let (board, start) = (Board::default(), Placement::spawn(landed.piece));
    let shifted =
        |at: Placement, dx| Some(at.moved(dx, 0)).filter(|&to| board.drop_distance(to).is_some());
    let (mut seen, mut frontier) = (HashSet::from([start]), VecDeque::from([(start, 0)]));
    while let Some((at, presses)) = frontier.pop_front() {
        if outline(at) == outline(landed) {
            return presses;
        }
        let to_wall = |dx| std::iter::successors(shifted(at, dx), |&at| shifted(at, dx)).last();
        let turned = [Turn::Clockwise, Turn::CounterClockwise, Turn::Half]
            .map(|turn| board.turn(at, turn, kicks).map(|(to, _)| to));
        let moves = [shifted(at, -1), shifted(at, 1), to_wall(-1), to_wall(1)]
            .into_iter()
            .chain(turned);
        frontier.extend(
            moves
                .flatten()
                .filter(|&to| seen.insert(to))
                .map(|to| (to, presses + 1)),
        );
    }
    u32::MAX
}

/// The cells that a placement covers, whatever its height.
fn outline(placement: Placement) -> [(i8, i8); 4] {
    let lowest = placement
        .cells()
        .into_iter()
        .map(|(_, y)| y)
        .min()
        .unwrap_or(0);
    let mut cells = placement.moved(0, -lowest).cells();
    cells.sort_unstable();
    cells
}
