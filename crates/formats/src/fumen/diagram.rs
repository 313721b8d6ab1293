//! A diagram's pages, as fumen shows them.

use anyhow::Result;
use twinwell_sim::{Board, Cell, Placement};

use super::{
    code::{Field, Operation, ROWS, cell_of, square},
    pasted::{Code, End, MAX_PAGES},
    quiz::Quiz,
};

/// A fumen that makes sense. It keeps only its code, since pages take far more memory.
pub struct Diagram(Code);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Page {
    /// Without the page's piece. Full rows stay until the next page.
    pub board: Board,
    /// The row under the floor, which a page can raise into the board.
    pub garbage_row: [Option<Cell>; Board::WIDTH],
    pub piece: Option<Placement>,
    /// Whether the piece joins the board, and full rows clear, before the next page.
    pub locks: bool,
    pub comment: String,
}

impl Diagram {
    /// The first fumen in pasted text: a code or a link, with any words around it.
    pub fn find(text: &str) -> Result<Self> {
        Code::find(text).map(Self)
    }

    /// 110 or 115.
    pub fn version(&self) -> u16 {
        self.0.version as u16
    }

    pub fn page_count(&self) -> usize {
        self.0.reading.pages
    }

    /// Sentences that tell the user what of their text was left out.
    pub fn remarks(&self) -> Vec<String> {
        let mut remarks = Vec::new();
        if self.0.has_sibling {
            remarks.push("The text has several fumens, and this is the first.".into());
        }
        match self.0.reading.end {
            End::Clean => {}
            End::Doubtful => remarks.push(format!(
                "The fumen seems cut short after page {}.",
                self.page_count()
            )),
            End::Limit => remarks.push(format!(
                "Only the fumen's first {MAX_PAGES} pages are read."
            )),
        }
        remarks
    }

    pub fn pages(&self) -> impl Iterator<Item = Page> {
        let mut reader = self.0.reader();
        let mut comment = Comment::default();
        let pages = std::iter::from_fn(move || {
            let stored = reader.page()?;
            if let Some(text) = stored.comment {
                comment = Comment::new(text);
            }
            let floor = ROWS * Board::WIDTH;
            let page = Page {
                board: board_of(&stored.field),
                garbage_row: std::array::from_fn(|x| cell_of(stored.field[floor + x])),
                piece: stored.operation.placement(),
                locks: !stored.operation.has(Operation::DOES_NOT_LOCK),
                comment: comment.text.clone(),
            };
            comment.on_page_turned(&page);
            Some(page)
        });
        pages.take(self.page_count())
    }
}

/// A comment stays until a page has another, and a quiz changes meanwhile.
#[derive(Default)]
struct Comment {
    text: String,
    quiz: Option<Quiz>,
}

impl Comment {
    fn new(text: String) -> Self {
        let quiz = Quiz::parse(&text);
        Self { text, quiz }
    }

    fn on_page_turned(&mut self, page: &Page) {
        let Some(quiz) = &mut self.quiz else {
            return;
        };
        if let Some(placement) = page.piece
            && page.locks
        {
            quiz.lock(placement.piece);
        }
        match quiz.sequel() {
            Some(sequel) => *self = Self::new(sequel.into()),
            None => self.text = quiz.to_string(),
        }
    }
}

fn board_of(field: &Field) -> Board {
    let mut board = Board::default();
    for y in 0..ROWS {
        for x in 0..Board::WIDTH {
            if let Some(cell) = cell_of(field[square(x, y)]) {
                board.fill(x, y, cell);
            }
        }
    }
    board
}
