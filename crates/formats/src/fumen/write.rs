//! Writes one player's game as a fumen, a page at a time.

use std::{
    io::{self, BufWriter, Write},
    ops::Range,
};

use twinwell_core::Simulation;
use twinwell_replay::{Playhead, Replay};
use twinwell_sim::{Board, Game, Happening, Input, Placement};

use super::code::{
    BITS_PER_DIGIT, DIGITS, EMPTY, Field, NO_CHANGE, OPERATION_DIGITS, Operation, ROWS, RUN_DIGITS,
    SQUARES, colour_of, square,
};

/// One digit counts the unchanged pages that follow the first.
const MAX_UNCHANGED_PAGES: usize = DIGITS.len();

/// Writes a line with a page for each piece that a seat locks in these frames.
///
/// If it locks none, the one page shows its board at the end of them.
pub fn write(
    replay: &Replay<Game>,
    seat: usize,
    frames: Range<u32>,
    out: impl Write,
) -> io::Result<()> {
    let mut writer = Writer::start(BufWriter::new(out))?;
    let mut playhead = Playhead::new(replay);
    playhead.seek(replay, frames.start);

    let mut locked = Vec::new();
    while playhead.frame() < frames.end.min(replay.frames()) {
        let before = *playhead.state();
        playhead.step(replay, &mut |event| {
            if let Happening::Locked(lock) = event.what
                && event.seat == seat
            {
                locked.push(lock.placement);
            }
        });
        for (earlier_locks, placement) in locked.drain(..).enumerate() {
            let board = board_within_frame(replay, &before, seat, earlier_locks as u32);
            writer.add_page(&board, Some(placement))?;
        }
    }

    if !writer.has_pages {
        writer.add_page(playhead.state().player(seat).board(), None)?;
    }
    writer.finish()
}

/// A seat's board once so many pieces have locked in the frame that follows `before`.
///
/// Several pieces can lock in one frame, with garbage rising between them, and the game shows only
/// whole frames. So this plays the frame with more and more of its edges, until enough have locked.
fn board_within_frame(replay: &Replay<Game>, before: &Game, seat: usize, locks: u32) -> Board {
    let wanted_pieces = before.player(seat).stats().pieces + locks;
    let mut game = *before;
    let mut inputs = [Input::default(); 2];
    for &edge in replay.input(seat, before.frame()).edges() {
        if game.player(seat).stats().pieces >= wanted_pieces {
            break;
        }
        inputs[seat].push(edge);
        game = *before;
        game.step(&replay.header().setup, &inputs, &mut |_| {});
    }
    *game.player(seat).board()
}

struct Writer<W> {
    out: W,
    has_pages: bool,
    /// What the last page left, once its piece had locked and full rows had cleared.
    field: Field,
    /// Pages with an unchanged field. They wait here, since their count is written before them.
    unchanged_pages: Vec<Operation>,
}

impl<W: Write> Writer<W> {
    fn start(mut out: W) -> io::Result<Self> {
        out.write_all(b"v115@")?;
        Ok(Self {
            out,
            has_pages: false,
            field: [EMPTY; SQUARES],
            unchanged_pages: Vec::new(),
        })
    }

    fn add_page(&mut self, board: &Board, placement: Option<Placement>) -> io::Result<()> {
        let placement = placement.filter(is_within_field);
        let mut operation = placement.map(Operation::locking).unwrap_or_default();
        if !self.has_pages {
            operation.flags |= Operation::GUIDELINE_COLOURS;
            self.has_pages = true;
        }

        let field = field_of(board);
        if field == self.field {
            self.unchanged_pages.push(operation);
            if self.unchanged_pages.len() == MAX_UNCHANGED_PAGES {
                self.write_unchanged_pages()?;
            }
        } else {
            self.write_unchanged_pages()?;
            self.write_changes(&std::array::from_fn(|at| {
                NO_CHANGE + field[at] - self.field[at]
            }))?;
            self.write_number(operation.to_number(), OPERATION_DIGITS)?;
        }

        self.field = field;
        operation.apply_to(&mut self.field);
        Ok(())
    }

    fn finish(mut self) -> io::Result<()> {
        self.write_unchanged_pages()?;
        writeln!(self.out)?;
        self.out.flush()
    }

    fn write_unchanged_pages(&mut self) -> io::Result<()> {
        let pages = std::mem::take(&mut self.unchanged_pages);
        if pages.is_empty() {
            return Ok(());
        }
        self.write_changes(&[NO_CHANGE; SQUARES])?;
        self.write_number(pages.len() - 1, 1)?;
        for operation in pages {
            self.write_number(operation.to_number(), OPERATION_DIGITS)?;
        }
        Ok(())
    }

    fn write_changes(&mut self, changes: &Field) -> io::Result<()> {
        for run in changes.chunk_by(u8::eq) {
            self.write_number(usize::from(run[0]) * SQUARES + run.len() - 1, RUN_DIGITS)?;
        }
        Ok(())
    }

    fn write_number(&mut self, number: usize, digits: usize) -> io::Result<()> {
        for place in 0..digits {
            let digit = (number >> (BITS_PER_DIGIT * place)) % DIGITS.len();
            self.out.write_all(&[DIGITS[digit]])?;
        }
        Ok(())
    }
}

fn field_of(board: &Board) -> Field {
    let mut field = [EMPTY; SQUARES];
    for y in 0..ROWS {
        for x in 0..Board::WIDTH {
            field[square(x, y)] = board.cell(x, y).map_or(EMPTY, colour_of);
        }
    }
    field
}

/// Our wells are taller than fumen's field.
fn is_within_field(placement: &Placement) -> bool {
    placement.cells().iter().all(|&(_, y)| (y as usize) < ROWS)
}

#[cfg(test)]
mod tests {
    use ::fumen::{Fumen, Page};
    use twinwell_sim::Piece;

    use super::*;

    fn decode(pages: &[(Board, Option<Placement>)]) -> Vec<Page> {
        let mut bytes = Vec::new();
        let mut writer = Writer::start(&mut bytes).unwrap();
        for (board, placement) in pages {
            writer.add_page(board, *placement).unwrap();
        }
        writer.finish().unwrap();

        let code = std::str::from_utf8(&bytes).unwrap().trim_end();
        let fumen = Fumen::decode(code).unwrap();
        assert_eq!(fumen.encode(), code);
        fumen.pages
    }

    #[test]
    fn every_piece_covers_its_own_cells_in_every_rotation() {
        for piece in Piece::ALL {
            for rotation in 0..4 {
                let placement = Placement {
                    piece,
                    rotation,
                    x: 3,
                    y: 5,
                };
                let field = decode(&[(Board::default(), Some(placement))])[0]
                    .next_page()
                    .field;
                for (x, y) in placement.cells() {
                    let colour = format!("{:?}", field[y as usize][x as usize]);
                    assert_eq!(colour, piece.letter().to_string(), "{placement:?}");
                }
            }
        }
    }

    #[test]
    fn any_number_of_unchanged_pages_is_counted() {
        for count in [1, 63, 64, 65, 128, 200] {
            assert_eq!(decode(&vec![(Board::default(), None); count]).len(), count);
        }
    }

    #[test]
    fn a_piece_above_the_field_is_left_out() {
        let too_high = Placement {
            piece: Piece::T,
            rotation: 0,
            x: 3,
            y: 21,
        };
        assert_eq!(decode(&[(Board::default(), Some(too_high))])[0].piece, None);
    }
}
