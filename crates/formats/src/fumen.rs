//! Fumen, the diagram format that stacker players share.
//!
//! The `fumen` crate writes it. Its reader panics on damaged codes, so the little that a practice
//! game needs is read here.

use std::ops::Range;

use anyhow::{Context, Result, anyhow, ensure};
use fumen::{CellColor, Fumen, PieceType, RotationState};
use twinwell_core::Simulation;
use twinwell_replay::Playhead;
use twinwell_sim::{Board, Cell, Edge, Game, Happening, Input, Mode, Piece, Placement, Setup};

use crate::Replay;

const ROWS: usize = 23;
/// The field's rows and the garbage row below them.
const SQUARES: usize = (ROWS + 1) * Board::WIDTH;
const MAX_CODE_BYTES: usize = 1 << 20;
/// In fumen's order, which numbers them from 1.
const PIECES: [(Piece, PieceType); 7] = [
    (Piece::I, PieceType::I),
    (Piece::L, PieceType::L),
    (Piece::O, PieceType::O),
    (Piece::Z, PieceType::Z),
    (Piece::T, PieceType::T),
    (Piece::J, PieceType::J),
    (Piece::S, PieceType::S),
];

/// One page for each piece that a seat locks in these frames.
pub fn from_replay(replay: &Replay, seat: usize, frames: Range<u32>) -> String {
    let (mut playhead, mut fumen) = (Playhead::new(replay), Fumen::default());
    playhead.seek(replay, frames.start);
    while playhead.frame() < frames.end.min(replay.frames()) {
        let (before, mut locks) = (*playhead.state(), Vec::new());
        let input = replay.input(seat, playhead.frame());
        playhead.step(replay, &mut |event| match event.what {
            Happening::Locked(lock) if event.seat == seat => locks.push(lock.placement),
            _ => {}
        });
        for (earlier_locks, placement) in locks.into_iter().enumerate() {
            let board = board_after(
                earlier_locks,
                &before,
                &replay.header().setup,
                seat,
                input.edges(),
            );
            add_page(&mut fumen, &board, Some(placement));
        }
    }
    if fumen.pages.is_empty() {
        add_page(&mut fumen, playhead.state().player(seat).board(), None);
    }
    fumen.encode()
}

/// Several pieces can lock in one frame, with garbage rising between them. The board after the
/// first few is that of the shortest run of the frame's edges that locks so many.
fn board_after(locks: usize, before: &Game, setup: &Setup, seat: usize, edges: &[Edge]) -> Board {
    let (mut game, mut inputs) = (*before, [Input::default(); 2]);
    let wanted = before.player(seat).stats().pieces + locks as u32;
    for &edge in edges {
        if game.player(seat).stats().pieces >= wanted {
            break;
        }
        inputs[seat].push(edge);
        game = *before;
        game.step(setup, &inputs, &mut |_| {});
    }
    *game.player(seat).board()
}

fn add_page(fumen: &mut Fumen, board: &Board, placement: Option<Placement>) {
    let page = fumen.add_page();
    page.field = std::array::from_fn(|y| {
        std::array::from_fn(|x| match board.cell(x, y) {
            None => CellColor::Empty,
            Some(Cell::Garbage) => CellColor::Grey,
            Some(Cell::Piece(piece)) => piece_type(piece).into(),
        })
    });
    page.piece = placement.and_then(fumen_piece);
}

fn piece_type(piece: Piece) -> PieceType {
    PIECES
        .iter()
        .find(|(ours, _)| *ours == piece)
        .map_or(PieceType::I, |&(_, theirs)| theirs)
}

/// Fumen places a piece by its centre cell. `None` above the rows that fumen has.
fn fumen_piece(placement: Placement) -> Option<fumen::Piece> {
    use RotationState::{East, North, South, West};
    let rotation = [North, East, South, West][usize::from(placement.rotation)];
    let turns = usize::from(placement.rotation);
    let (dx, dy) = match placement.piece {
        Piece::I => [(1, 2), (2, 2), (2, 1), (1, 1)][turns],
        Piece::O => [(0, 0), (0, 1), (1, 1), (1, 0)][turns],
        _ => (1, 1),
    };
    let (x, y) = ((placement.x + dx) as u32, (placement.y + dy) as u32);
    let fits = placement.cells().iter().all(|&(_, y)| (y as usize) < ROWS);
    fits.then_some(fumen::Piece {
        kind: piece_type(placement.piece),
        rotation,
        x,
        y,
    })
}

pub fn is_fumen(text: &str) -> bool {
    text.contains("115@") || text.contains("115%40")
}

/// A practice game on the first page's board. It deals the quiz's pieces, or else the pages'.
pub fn to_setup(code_or_url: &str) -> Result<Setup> {
    ensure!(
        code_or_url.len() <= MAX_CODE_BYTES,
        "too large: the limit is 1 MiB a fumen"
    );
    let escapes = [("%40", "@"), ("%2B", "+"), ("%2F", "/"), ("%3F", "?")];
    let text = escapes
        .iter()
        .fold(code_or_url.to_owned(), |text, (escape, letter)| {
            text.replace(escape, letter)
                .replace(&escape.to_lowercase(), letter)
        });
    let (_, data) = text
        .split_once("115@")
        .context("not a fumen: expected a code that starts v115@")?;
    let letters = data
        .chars()
        .filter(|&letter| letter != '?' && !letter.is_whitespace());
    let mut digits = Digits(letters.map_while(digit).peekable());
    let (board, queue) = digits
        .pages()
        .context("the fumen is cut short or mistyped; copy it again")?;

    let mut setup = Setup::new(Mode::Practice);
    setup.board = board;
    setup
        .set_queue(&queue)
        .map_err(|problem| anyhow!(problem))?;
    Ok(setup)
}

fn digit(letter: char) -> Option<usize> {
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/".find(letter)
}

struct Digits<I: Iterator>(std::iter::Peekable<I>);

impl<I: Iterator<Item = usize>> Digits<I> {
    fn pages(&mut self) -> Option<(Board, Vec<Piece>)> {
        let (mut board, mut quiz, mut placed, mut unchanged_pages) = (None, None, Vec::new(), 0);
        while board.is_none() || self.0.peek().is_some() {
            if unchanged_pages > 0 {
                unchanged_pages -= 1;
            } else {
                let changes = self.field()?;
                if changes.iter().all(|&change| change == 8) {
                    unchanged_pages = self.number(1)?;
                }
                board = board.or_else(|| first_board(&changes)).map(Some)?;
            }
            let page = self.number(3)?;
            let flags = page / 32 / SQUARES;
            let (has_comment, locks) = (flags & 8 != 0, flags & 16 == 0);
            placed.extend(
                (page % 8)
                    .checked_sub(1)
                    .filter(|_| locks)
                    .map(|index| PIECES[index].0),
            );
            if has_comment {
                let comment = self.comment()?;
                quiz = quiz.or_else(|| quiz_pieces(&comment));
            }
        }
        Some((board?, quiz.unwrap_or(placed)))
    }

    /// Base 64, lowest digit first.
    fn number(&mut self, digits: usize) -> Option<usize> {
        (0..digits).try_fold(0, |sum, place| Some(sum | self.0.next()? << (6 * place)))
    }

    /// Each square's change of colour plus 8, from the top left, stored in runs.
    fn field(&mut self) -> Option<Vec<usize>> {
        let mut changes = Vec::new();
        while changes.len() < SQUARES {
            let run = self.number(2)?;
            changes.resize(changes.len() + run % SQUARES + 1, run / SQUARES);
        }
        (changes.len() == SQUARES).then_some(changes)
    }

    /// Four printable ASCII characters to every five digits.
    fn comment(&mut self) -> Option<String> {
        let (length, mut text) = (self.number(2)?, String::new());
        while text.len() < length {
            let group = self.number(5)?;
            text.extend(
                (0..4).map(|place| char::from((group / 96usize.pow(place) % 96) as u8 + 32)),
            );
        }
        text.truncate(length);
        Some(text)
    }
}

/// Full rows are left out, as fumen itself clears them on the next page.
fn first_board(changes: &[usize]) -> Option<Board> {
    let (mut board, rows) = (
        Board::default(),
        changes.chunks(Board::WIDTH).take(ROWS).rev(),
    );
    for (y, row) in rows
        .filter(|row| row.iter().any(|&change| change <= 8))
        .enumerate()
    {
        for (x, change) in row.iter().enumerate() {
            match change.checked_sub(8)? {
                0 => {}
                8 => board.fill(x, y, Cell::Garbage),
                colour => board.fill(x, y, Cell::Piece(PIECES.get(colour - 1)?.0)),
            }
        }
    }
    Some(board)
}

/// A quiz is `#Q=[hold](current)next`, escaped. The held piece is dealt first, ready to be held.
fn quiz_pieces(comment: &str) -> Option<Vec<Piece>> {
    let quiz = comment.strip_prefix("%23Q%3D")?;
    let letters = ["%5B", "%5D", "%28", "%29"]
        .iter()
        .fold(quiz.to_owned(), |text, bracket| text.replace(bracket, ""));
    Some(letters.chars().map_while(Piece::from_letter).collect())
}
