//! The kick tables, found by trying turns in the simulation so that they are written only there.

use twinwell_sim::{Board, Cell, Kicks, Piece, Placement, Turn};

pub(crate) const TURNS: [Turn; 3] = [Turn::Clockwise, Turn::CounterClockwise, Turn::Half];
/// No kick moves a piece further than this along either axis.
const FURTHEST_KICK: i8 = 2;

type Offset = (i8, i8);

/// The offsets that a turn tries, in order.
pub(crate) fn offsets(piece: Piece, rotation: u8, turn: Turn, kicks: Kicks) -> Vec<Offset> {
    let from = Placement {
        piece,
        rotation,
        x: 3,
        y: 2,
    };
    let turned = Placement {
        rotation: (from.rotation + turn as u8) % 4,
        ..from
    };
    let taken_among = |open: &[Offset]| {
        let board = solid_around(open.iter().map(|&(dx, dy)| turned.moved(dx, dy)));
        board
            .turn(from, turn, kicks)
            .map(|(to, _)| (to.x - from.x, to.y - from.y))
    };
    let span = -FURTHEST_KICK..=FURTHEST_KICK;
    let all = span
        .clone()
        .flat_map(|dx| span.clone().map(move |dy| (dx, dy)));
    let mut unranked: Vec<_> = all.filter(|&it| taken_among(&[it]) == Some(it)).collect();
    let mut ranked = Vec::new();
    // Opening two offsets may open an earlier third as well; then their order never matters.
    while let Some(next) = unranked.iter().position(|&offset| {
        let mut winners = unranked
            .iter()
            .filter_map(|&rival| taken_among(&[offset, rival]));
        winners.all(|winner| winner == offset || ranked.contains(&winner))
    }) {
        ranked.push(unranked.remove(next));
    }
    ranked
}

/// Eight full rows, which cover a box and its kicks, with room for just these placements.
fn solid_around(placements: impl Iterator<Item = Placement>) -> Board {
    let (mut open, mut board) = ([0_u8; Board::WIDTH], Board::default());
    for (x, y) in placements.flat_map(Placement::cells) {
        open[x as usize] |= 1 << y;
    }
    for (x, rows) in open.into_iter().enumerate() {
        (0..8)
            .filter(|y| rows >> y & 1 == 0)
            .for_each(|y| board.fill(x, y, Cell::Garbage));
    }
    board
}
