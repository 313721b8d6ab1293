//! Reads as much of a fumen as a practice game needs: the first board, and the pieces to deal.

use std::iter::Peekable;

use anyhow::{Context, Result, anyhow};
use percent_encoding::percent_decode_str;
use twinwell_sim::{Board, Cell, Mode, Piece, Setup};

use super::code::{
    BITS_PER_DIGIT, DIGITS, EMPTY, Field, NO_CHANGE, OPERATION_DIGITS, Operation, ROWS, RUN_DIGITS,
    SQUARES, cell_of,
};

/// What comes before the pages. The letter in front of it only picks a mode of fumen's editor.
const VERSION_MARK: &str = "115@";
/// The most pieces that [`Setup::set_queue`] takes.
const MAX_QUEUE: usize = 4096;

/// Whether the text holds something that is meant as a fumen, alone or in a URL.
pub fn is_fumen(text: &str) -> bool {
    percent_decode_str(text)
        .decode_utf8_lossy()
        .contains(VERSION_MARK)
}

/// A practice game on the first page's board. It deals the quiz's pieces, or else the pages'.
///
/// A code of any length opens, since reading stops when the game's queue is full.
pub fn to_setup(code_or_url: &str) -> Result<Setup> {
    let text = percent_decode_str(code_or_url).decode_utf8_lossy();
    let (_, pages) = text
        .split_once(VERSION_MARK)
        .context("not a fumen: expected a code that starts v115@")?;

    // Fumen puts a question mark into a long code at intervals, and mail wraps it over lines.
    let letters = pages
        .chars()
        .filter(|&letter| letter != '?' && !letter.is_whitespace());
    let mut reader = Reader {
        digits: letters.map_while(digit_value).peekable(),
        unchanged_pages: 0,
    };
    let diagram = reader
        .diagram()
        .context("the fumen is cut short or mistyped; copy it again")?;

    let mut setup = Setup::new(Mode::Practice);
    setup.board = diagram.first_board;
    setup
        .set_queue(&diagram.queue)
        .map_err(|problem| anyhow!(problem))?;
    Ok(setup)
}

fn digit_value(letter: char) -> Option<usize> {
    DIGITS.iter().position(|&digit| char::from(digit) == letter)
}

struct Diagram {
    first_board: Board,
    queue: Vec<Piece>,
}

/// Each method gives `None` if the code is cut short or makes no sense.
struct Reader<I: Iterator<Item = usize>> {
    digits: Peekable<I>,
    /// How many of the coming pages leave out their field.
    unchanged_pages: usize,
}

impl<I: Iterator<Item = usize>> Reader<I> {
    fn diagram(&mut self) -> Option<Diagram> {
        let first_board = board_from(&self.field_changes()?)?;
        let mut quiz = None;
        let mut locked = Vec::new();
        loop {
            let operation = Operation::from_number(self.number(OPERATION_DIGITS)?);
            if let Some(Cell::Piece(piece)) = cell_of(operation.colour)
                && !operation.has(Operation::DOES_NOT_LOCK)
            {
                locked.push(piece);
            }
            if operation.has(Operation::HAS_COMMENT) {
                let comment = self.comment()?;
                quiz = quiz.or_else(|| quiz_pieces(&comment));
            }

            if locked.len() == MAX_QUEUE || self.digits.peek().is_none() {
                let queue = quiz.unwrap_or(locked);
                return Some(Diagram { first_board, queue });
            }
            // Later boards follow from playing the pieces, so their fields are skipped.
            self.field_changes()?;
        }
    }

    fn field_changes(&mut self) -> Option<Field> {
        let mut changes = [NO_CHANGE; SQUARES];
        if self.unchanged_pages > 0 {
            self.unchanged_pages -= 1;
            return Some(changes);
        }

        let mut start = 0;
        while start < SQUARES {
            let run = self.number(RUN_DIGITS)?;
            let end = start + run % SQUARES + 1;
            changes.get_mut(start..end)?.fill((run / SQUARES) as u8);
            start = end;
        }
        if changes == [NO_CHANGE; SQUARES] {
            self.unchanged_pages = self.number(1)?;
        }
        Some(changes)
    }

    /// A comment is its length, and then four printable ASCII characters in every five digits.
    fn comment(&mut self) -> Option<String> {
        const ALPHABET_SIZE: usize = 96;

        let length = self.number(2)?;
        let mut text = String::new();
        while text.len() < length {
            let mut group = self.number(5)?;
            for _ in 0..4 {
                text.push(char::from(b' ' + (group % ALPHABET_SIZE) as u8));
                group /= ALPHABET_SIZE;
            }
        }
        text.truncate(length);
        Some(text)
    }

    fn number(&mut self, digits: usize) -> Option<usize> {
        let mut number = 0;
        for place in 0..digits {
            number |= self.digits.next()? << (BITS_PER_DIGIT * place);
        }
        Some(number)
    }
}

/// The board that these changes make of an empty field.
///
/// Full rows are left out, as fumen itself clears them on the next page.
fn board_from(changes: &Field) -> Option<Board> {
    let rows_upwards = changes.chunks(Board::WIDTH).take(ROWS).rev();
    let open_rows = rows_upwards.filter(|row| row.iter().any(|&change| change <= NO_CHANGE));

    let mut board = Board::default();
    for (y, row) in open_rows.enumerate() {
        for (x, change) in row.iter().enumerate() {
            let colour = change.checked_sub(NO_CHANGE)?;
            if colour != EMPTY {
                board.fill(x, y, cell_of(colour)?);
            }
        }
    }
    Some(board)
}

/// A quiz is the comment `#Q=[hold](current)next`. The held piece is dealt first, ready to be held.
fn quiz_pieces(escaped_comment: &str) -> Option<Vec<Piece>> {
    let comment = percent_decode_str(escaped_comment).decode_utf8_lossy();
    let letters = comment
        .strip_prefix("#Q=")?
        .replace(['[', ']', '(', ')'], "");
    Some(letters.chars().map_while(Piece::from_letter).collect())
}

#[cfg(test)]
mod tests {
    use ::fumen::{CellColor, Fumen};
    use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
    use twinwell_core::{Mulberry32, Simulation};
    use twinwell_sim::Game;

    use super::*;

    fn quiz_code() -> String {
        let mut quiz = Fumen::default();
        let page = quiz.add_page();
        page.comment = Some("#Q=[](T)SZI".into());
        page.field[0][2] = CellColor::Grey;
        quiz.encode()
    }

    #[test]
    fn a_quiz_deals_its_pieces_on_its_board() {
        let setup = to_setup(&quiz_code()).unwrap();
        assert_eq!(setup.queue(), [Piece::T, Piece::S, Piece::Z, Piece::I]);
        assert_eq!(setup.board.to_string(), "..G.......\n");
    }

    #[test]
    fn a_code_means_the_same_in_a_url_however_much_of_it_is_escaped() {
        let mut all_codes = String::new();
        // One cell, in each place, brings out every letter of the code's alphabet.
        for cell in 0..230 {
            let mut fumen = Fumen::default();
            fumen.add_page().field[cell / 10][cell % 10] = CellColor::T;
            let code = fumen.encode();

            let escaped = utf8_percent_encode(&code, NON_ALPHANUMERIC).to_string();
            for query in [escaped, code.replace('@', "%40"), code.replace('/', "%2f")] {
                let url = format!("https://fumen.example/?{query}&x=1");
                assert!(is_fumen(&url));
                assert_eq!(to_setup(&url).unwrap(), to_setup(&code).unwrap(), "{url}");
            }
            all_codes += &code;
        }
        assert!(all_codes.contains('+') && all_codes.contains('/'));
    }

    #[test]
    fn other_text_is_not_a_fumen() {
        assert!(!is_fumen("https://example.org/#room=115"));
        let refusal = to_setup("hello").unwrap_err().to_string();
        assert!(refusal.starts_with("not a fumen"), "{refusal}");
    }

    #[test]
    fn a_damaged_code_is_refused_or_gives_a_playable_game() {
        let code = quiz_code();
        let mut rng = Mulberry32::new(1);
        let mut refused = 0;
        for _ in 0..3000 {
            let mut bytes = code.clone().into_bytes();
            let at = 5 + rng.below(bytes.len() as u32 - 5) as usize;
            bytes[at] = b"AZaz09+/?"[rng.below(9) as usize];
            bytes.truncate(bytes.len() - rng.below(2) as usize);

            match to_setup(std::str::from_utf8(&bytes).unwrap()) {
                Ok(setup) => assert_eq!(Game::check(&setup), Ok(())),
                Err(_) => refused += 1,
            }
        }
        assert!(refused > 1000);
    }
}
