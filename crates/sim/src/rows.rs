//! A board row by row, as serde, checksums and the invariant take it.
//!
//! The rollback check does this several times for every frame, so it works on whole rows, and never
//! on single cells.

use core::fmt;

use serde::{
    Deserialize, Deserializer, Serialize, Serializer,
    de::{Error, SeqAccess, Visitor},
    ser::SerializeSeq,
};

use crate::Board;

/// By a cell's code.
const LETTERS: [u8; 8] = *b"IOTSZJLG";
const EMPTY: u8 = b'.';
/// The lowest bit of each byte.
const LOW_BITS: u64 = 0x0101_0101_0101_0101;

/// The letters of three cells, as bytes from the lowest, by their nine bits of `kinds`.
static LETTER_TRIPLES: [u32; 512] = {
    let mut triples = [0; 512];
    let mut kinds = 0;
    while kinds < triples.len() {
        let letters = [
            LETTERS[kinds & 7],
            LETTERS[kinds >> 3 & 7],
            LETTERS[kinds >> 6],
            0,
        ];
        triples[kinds] = u32::from_le_bytes(letters);
        kinds += 1;
    }
    triples
};

/// It is above the bits of `kinds`, and stays in a word however far a column shifts it.
const NO_LETTER: u64 = 1 << 32;

/// For each byte, its cell's code if it is a dot or a letter in either case.
static CODES: [u64; 256] = {
    let mut codes = [NO_LETTER; 256];
    codes[EMPTY as usize] = 0;
    let mut code = 0;
    while code < LETTERS.len() {
        codes[LETTERS[code] as usize] = code as u64;
        codes[LETTERS[code].to_ascii_lowercase() as usize] = code as u64;
        code += 1;
    }
    codes
};

/// For each set of filled columns, their bits of `kinds`.
static KIND_MASKS: [u32; 1 << Board::WIDTH] = {
    let mut masks = [0; 1 << Board::WIDTH];
    let mut filled = 1;
    while filled < masks.len() {
        masks[filled] = masks[filled / 2] << 3 | (7 * (filled as u32 % 2));
        filled += 1;
    }
    masks
};

/// One row of a board.
#[derive(Clone, Copy)]
pub(crate) struct Row {
    /// A byte for each of the first eight columns: 1 if it is filled, or else 0.
    filled_left: u64,
    /// The same for the last two.
    filled_right: u64,
    kinds: u32,
}

impl Board {
    pub(crate) fn has_kinds_only_where_filled(&self) -> bool {
        let height = self.height().min(Self::HEIGHT);
        let mut stray_bits = self.kinds[height..]
            .iter()
            .fold(0, |bits, kinds| bits | kinds);
        for band in self.bands(height) {
            for row in band {
                stray_bits |= row.kinds & !KIND_MASKS[row.filled()];
            }
        }
        stray_bits == 0
    }

    /// So many rows from the floor up, in bands of eight.
    #[inline(always)]
    pub(crate) fn bands(&self, height: usize) -> impl Iterator<Item = impl Iterator<Item = Row>> {
        let bands = self.kinds[..height].chunks(8).enumerate();
        bands.map(|(band, kinds)| {
            // Byte x holds these eight rows of column x.
            let gather = |columns: &[u64]| {
                let byte = |column: &u64| column >> (8 * band) & 0xFF;
                let columns = columns.iter().rev();
                columns.fold(0, |bytes, column| bytes << 8 | byte(column))
            };
            let left = gather(&self.columns[..8]);
            let right = gather(&self.columns[8..]);
            kinds.iter().enumerate().map(move |(y, &kinds)| Row {
                filled_left: left >> y & LOW_BITS,
                filled_right: right >> y & LOW_BITS,
                kinds,
            })
        })
    }
}

impl Row {
    #[inline(always)]
    fn from_letters(letters: [u8; Board::WIDTH]) -> Option<Self> {
        let mut kinds = 0;
        for (x, letter) in letters.into_iter().enumerate() {
            kinds |= CODES[usize::from(letter)] << (3 * x);
        }
        // Letters have bit 6 set, and a dot does not.
        let filled = |letters: u64| letters >> 6 & LOW_BITS;
        let [left @ .., ninth, tenth] = letters;
        Some(Self {
            filled_left: filled(u64::from_le_bytes(left)),
            filled_right: filled(u16::from_le_bytes([ninth, tenth]).into()),
            kinds: kinds.try_into().ok()?,
        })
    }

    /// Bit x says that column x is filled, and bits 10 + 3x hold its kind.
    #[inline(always)]
    pub(crate) fn canonical(self) -> u64 {
        self.filled() as u64 | u64::from(self.kinds) << Board::WIDTH
    }

    /// Bit x says that column x is filled.
    #[inline(always)]
    fn filled(self) -> usize {
        // The multiplication moves each byte's lowest bit into the top byte.
        let bits = |bytes: u64| bytes.wrapping_mul(0x0102_0408_1020_4080) >> 56;
        (bits(self.filled_left) | (bits(self.filled_right) & 3) << 8) as usize
    }

    #[inline(always)]
    fn letters(self) -> heapless::String<{ Board::WIDTH }> {
        let triple = |x: u32| u64::from(LETTER_TRIPLES[(self.kinds >> (3 * x) & 511) as usize]);
        // An empty cell has the first letter's code.
        let dots = |filled: u64| (filled ^ LOW_BITS) * u64::from(LETTERS[0] ^ EMPTY);
        let left = (triple(0) | triple(3) << 24 | triple(6) << 48) ^ dots(self.filled_left);
        let right = triple(8) ^ dots(self.filled_right);
        let bytes = (u128::from(left) | u128::from(right) << 64).to_le_bytes();
        let mut text = heapless::String::new();
        for byte in &bytes[..Board::WIDTH] {
            // The mask shows the compiler that each is ASCII, and takes one byte.
            let _ = text.push(char::from(byte & 0x7F));
        }
        text
    }
}

/// Rows of letters from the floor up, so that a state diff reads `board[3]: "GG.." != "G..."`.
impl Serialize for Board {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let height = self.height();
        let mut list = serializer.serialize_seq(Some(height))?;
        for band in self.bands(height) {
            for row in band {
                list.serialize_element(row.letters().as_str())?;
            }
        }
        list.end()
    }
}

impl<'de> Deserialize<'de> for Board {
    #[inline]
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(BoardVisitor)
    }
}

struct BoardVisitor;

impl<'de> Visitor<'de> for BoardVisitor {
    type Value = Board;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a list of at most 40 rows")
    }

    #[inline]
    fn visit_seq<A: SeqAccess<'de>>(self, mut rows: A) -> Result<Board, A::Error> {
        let mut board = Board::default();
        for band in 0..Board::HEIGHT / 8 {
            let (mut left, mut right) = (0, 0);
            let mut has_ended = false;
            for y in 0..8 {
                let Some(row) = rows.next_element::<Row>()? else {
                    has_ended = true;
                    break;
                };
                left |= row.filled_left << y;
                right |= row.filled_right << y;
                board.kinds[8 * band + y] = row.kinds;
            }
            let bytes = (u128::from(left) | u128::from(right) << 64).to_le_bytes();
            for (column, byte) in board.columns.iter_mut().zip(bytes) {
                *column |= u64::from(byte) << (8 * band);
            }
            if has_ended {
                return Ok(board);
            }
        }
        match rows.next_element::<Row>()? {
            None => Ok(board),
            Some(_) => Err(A::Error::invalid_length(Board::HEIGHT + 1, &self)),
        }
    }
}

impl<'de> Deserialize<'de> for Row {
    #[inline(always)]
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_str(RowVisitor)
    }
}

struct RowVisitor;

impl Visitor<'_> for RowVisitor {
    type Value = Row;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a row of at most 10 letters and dots")
    }

    #[inline(always)]
    fn visit_str<E: Error>(self, text: &str) -> Result<Row, E> {
        self.visit_bytes(text.as_bytes())
    }

    #[inline(always)]
    fn visit_borrowed_str<E: Error>(self, text: &str) -> Result<Row, E> {
        self.visit_bytes(text.as_bytes())
    }

    #[inline(always)]
    fn visit_bytes<E: Error>(self, letters: &[u8]) -> Result<Row, E> {
        let row = match letters.try_into() {
            Ok(whole_row) => Row::from_letters(whole_row),
            Err(_) if letters.len() < Board::WIDTH => {
                let mut padded = [EMPTY; Board::WIDTH];
                padded[..letters.len()].copy_from_slice(letters);
                Row::from_letters(padded)
            }
            Err(_) => return Err(E::invalid_length(letters.len(), &self)),
        };
        row.ok_or_else(|| E::custom("bad cell"))
    }
}

#[cfg(test)]
mod tests {
    extern crate std;

    use std::{string::ToString, vec::Vec};

    use serde::de::value::{Error, SeqDeserializer};
    use twinwell_core::{Checksum, Mulberry32};

    use super::*;
    use crate::Cell;

    fn read<'a>(rows: impl IntoIterator<Item = &'a str>) -> Option<Board> {
        Board::deserialize(SeqDeserializer::<_, Error>::new(rows.into_iter())).ok()
    }

    #[test]
    fn rows_agree_with_single_cells_on_boards_of_every_height() {
        let mut rng = Mulberry32::new(1);
        for height in 0..=Board::HEIGHT {
            let mut board = Board::default();
            let mut canonical = [0; Board::HEIGHT];
            for (y, row) in canonical.iter_mut().enumerate().take(height) {
                for x in (0..Board::WIDTH).filter(|&x| x == y % 10 || rng.below(2) == 0) {
                    let code = (x + 3 * y + height) % LETTERS.len();
                    board.fill(x, y, Cell::from_letter(LETTERS[code].into()).unwrap());
                    *row |= 1 << x | (code as u64) << (10 + 3 * x);
                }
            }
            let rows = board.bands(height).flatten();
            assert!(
                rows.map(Row::canonical)
                    .eq(canonical.into_iter().take(height))
            );

            let text = board.to_string();
            let lines: Vec<&str> = text.lines().rev().collect();
            assert_eq!(Checksum::of(&board), Checksum::of(&lines.as_slice()));
            assert_eq!(read(lines), Some(board));
        }
    }

    #[test]
    fn a_kind_in_any_empty_square_is_found() {
        let board = read(["GGGG.GGGGG", "L........J", "", "IIII"]).unwrap();
        assert!(board.has_kinds_only_where_filled());
        for y in 0..Board::HEIGHT {
            for bit in 0..3 * Board::WIDTH {
                let mut marked = board;
                marked.kinds[y] |= 1 << bit;
                let is_filled = board.cell(bit / 3, y).is_some();
                assert_eq!(marked.has_kinds_only_where_filled(), is_filled);
            }
        }
    }

    #[test]
    fn rows_may_be_short_or_in_lower_case_but_not_too_large_or_of_other_letters() {
        assert_eq!(read(["", "ig"]), read(["..........", "IG........"]));
        assert!(read(["I"; 40]).is_some() && read([""; 41]).is_none());
        for row in ["...........", "X", ".........X", "é", " "] {
            assert_eq!(read([row]), None, "{row}");
        }
    }
}
