//! What `twinwell info` prints for a fumen. Pages are printed as they are read, since a short code
//! can have very many.

use std::io::{self, Write};

use serde::{Serialize, Serializer};
use twinwell_formats::fumen::{Diagram, Page};
use twinwell_sim::{Board, Cell, Piece};
use twinwell_text::printable;

use crate::{
    failure::{Result, bad_input},
    output::{OutputFormat, print_json, write_stdout},
};

#[derive(Serialize)]
struct DiagramJson<'a> {
    version: u16,
    #[serde(serialize_with = "serialize_pages")]
    pages: &'a Diagram,
}

#[derive(Serialize)]
struct PageJson {
    page: usize,
    /// Its rows, from the top down.
    board: Vec<String>,
    garbage_row: Option<String>,
    piece: Option<Piece>,
    cells: Option<[(i8, i8); 4]>,
    locks: bool,
    comment: String,
}

pub(crate) fn print(pasted: &str, format: OutputFormat) -> Result {
    let diagram = Diagram::find(pasted).map_err(bad_input)?;
    for remark in diagram.remarks() {
        tracing::info!("{remark}");
    }
    if format.json {
        return print_json(&DiagramJson {
            version: diagram.version(),
            pages: &diagram,
        });
    }
    write_stdout(|out| {
        let count = diagram.page_count();
        let noun = if count == 1 { "page" } else { "pages" };
        writeln!(out, "fumen, version {}, {count} {noun}", diagram.version())?;
        for (number, page) in (1..).zip(diagram.pages()) {
            write_page(out, number, &page)?;
        }
        Ok(())
    })
}

fn serialize_pages<S: Serializer>(diagram: &Diagram, out: S) -> Result<S::Ok, S::Error> {
    out.collect_seq((1..).zip(diagram.pages()).map(|(number, page)| PageJson {
        page: number,
        board: page.board.to_string().lines().map(String::from).collect(),
        garbage_row: garbage_row(&page),
        piece: page.piece.map(|placement| placement.piece),
        cells: page.piece.map(|placement| placement.cells()),
        locks: page.locks,
        comment: page.comment,
    }))
}

fn write_page(out: &mut dyn Write, number: usize, page: &Page) -> io::Result<()> {
    write!(out, "\npage {number}")?;
    if let Some(placement) = page.piece {
        let verb = if page.locks { "locks" } else { "shows" };
        write!(out, " {verb} {}", placement.piece.letter())?;
    }
    if !page.comment.is_empty() {
        write!(out, ": {}", printable(&page.comment))?;
    }
    writeln!(out)?;

    let piece_cells = page.piece.iter().flat_map(|placement| placement.cells());
    let piece_top = piece_cells.map(|(_, y)| y).max().unwrap_or(0).max(0);
    let height = page.board.height().max(piece_top as usize + 1);
    for y in (0..height).rev() {
        let row: String = (0..Board::WIDTH).map(|x| letter_at(page, x, y)).collect();
        writeln!(out, "  {row}")?;
    }
    if let Some(row) = garbage_row(page) {
        writeln!(out, "  {row}  (under the floor)")?;
    }
    Ok(())
}

/// The page's own piece is in lower case.
fn letter_at(page: &Page, x: usize, y: usize) -> char {
    match page.piece {
        Some(placement) if placement.cells().contains(&(x as i8, y as i8)) => {
            placement.piece.letter().to_ascii_lowercase()
        }
        _ => page.board.cell(x, y).map_or('.', Cell::letter),
    }
}

/// `None` if it is empty.
fn garbage_row(page: &Page) -> Option<String> {
    let letters = page.garbage_row.map(|cell| cell.map_or('.', Cell::letter));
    let is_empty = letters == ['.'; Board::WIDTH];
    (!is_empty).then(|| String::from_iter(letters))
}
