//! The practice game that a diagram stands for.

use anyhow::{Context, Result, anyhow};
use twinwell_sim::{Board, Mode, Piece, Placement, Setup};

use super::{
    diagram::{Diagram, Page},
    quiz::Quiz,
};

/// The most pieces that [`Setup::set_queue`] takes.
const MAX_QUEUE: usize = 4096;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Practice {
    pub setup: Setup,
    /// Whether the first piece of the queue belongs in hold. A setup cannot say so itself.
    pub starts_with_hold: bool,
    /// Sentences that tell the player how the game differs from the diagram's first page.
    pub remarks: Vec<String>,
}

impl Practice {
    /// The first quiz, on the board of its own page. With no quiz, the first page's board and the
    /// pieces that the pages lock.
    pub fn from_text(pasted: &str) -> Result<Self> {
        let diagram = Diagram::find(pasted)?;
        let mut remarks = diagram.remarks();

        let (page, hold, queue) = match first_quiz(&diagram) {
            Some((number, page, quiz)) => {
                if number > 1 {
                    remarks.push(format!("The game starts at the quiz on page {number}."));
                }
                if let Some(letter) = quiz.hold.map(Piece::letter) {
                    remarks.push(format!("{letter} starts in hold, ready to swap in."));
                }
                let queue = quiz.hold.into_iter().chain(quiz.queue).collect();
                (page, quiz.hold, queue)
            }
            None => {
                let page = diagram.pages().next().context("the fumen has no page")?;
                (page, None, locked_pieces(&diagram))
            }
        };

        let mut setup = Setup::new(Mode::Practice);
        setup
            .set_queue(&queue)
            .map_err(|problem| anyhow!(problem))?;
        // The rules refuse a board with a full row.
        setup.board = without_full_rows(&page.board);
        match full_rows(&page.board).count_ones() {
            0 => {}
            1 => remarks.push("The fumen's full row was cleared to start the game.".into()),
            rows => remarks.push(format!(
                "The fumen's {rows} full rows were cleared to start the game."
            )),
        }
        let is_blocked = |&piece| setup.board.drop_distance(Placement::spawn(piece)).is_none();
        if queue
            .first()
            .map_or(Piece::ALL.iter().any(is_blocked), is_blocked)
        {
            remarks.push("The fumen's stack reaches the place where pieces enter.".into());
        }

        Ok(Self {
            setup,
            starts_with_hold: hold.is_some(),
            remarks,
        })
    }
}

/// The first quiz that has a piece, with its page and that page's number.
fn first_quiz(diagram: &Diagram) -> Option<(usize, Page, Quiz)> {
    (1..).zip(diagram.pages()).find_map(|(number, page)| {
        let quiz = Quiz::parse(&page.comment).filter(|quiz| !quiz.queue.is_empty())?;
        Some((number, page, quiz))
    })
}

fn locked_pieces(diagram: &Diagram) -> Vec<Piece> {
    let locking_pages = diagram.pages().filter(|page| page.locks);
    let pieces = locking_pages.filter_map(|page| Some(page.piece?.piece));
    pieces.take(MAX_QUEUE).collect()
}

/// Bit y is set if row y is full.
fn full_rows(board: &Board) -> u64 {
    let columns = board.columns().iter();
    columns.fold(u64::MAX, |rows, column| rows & column)
}

fn without_full_rows(board: &Board) -> Board {
    let open_rows = (0..board.height()).filter(|y| full_rows(board) >> y & 1 == 0);
    let mut cleared = Board::default();
    for (new_y, y) in open_rows.enumerate() {
        for x in 0..Board::WIDTH {
            if let Some(cell) = board.cell(x, y) {
                cleared.fill(x, new_y, cell);
            }
        }
    }
    cleared
}
