//! Reads a code's pages as they are stored, one at a time.

use super::{
    code::{
        EMPTY, Field, NO_CHANGE, OPERATION_DIGITS, Operation, RUN_DIGITS, SQUARES, Version, cell_of,
    },
    digits::Digits,
};

pub(super) struct StoredPage {
    /// Before the page's piece locks, so it may have full rows.
    pub(super) field: Field,
    pub(super) operation: Operation,
    /// `None` if the comment of the page before goes on.
    pub(super) comment: Option<String>,
}

/// Each method gives `None` if the code has ended, is cut short or makes no sense.
pub(super) struct Reader<'a> {
    pub(super) digits: Digits<'a>,
    version: Version,
    field: Field,
    /// How many of the coming pages leave out their field.
    unchanged_pages: usize,
}

impl<'a> Reader<'a> {
    pub(super) fn new(digits: Digits<'a>, version: Version) -> Self {
        Self {
            digits,
            version,
            field: [EMPTY; SQUARES],
            unchanged_pages: 0,
        }
    }

    /// Whether the code has announced pages that have not been read yet.
    pub(super) fn expects_more(&self) -> bool {
        self.unchanged_pages > 0
    }

    pub(super) fn page(&mut self) -> Option<StoredPage> {
        if self.expects_more() {
            self.unchanged_pages -= 1;
        } else {
            self.change_field()?;
        }
        let number = self.digits.number(OPERATION_DIGITS)?;
        let mut page = StoredPage {
            field: self.field,
            operation: Operation::from_number(number, self.version)?,
            comment: None,
        };
        if page.operation.has(Operation::HAS_COMMENT) {
            page.comment = Some(self.comment()?);
        }
        page.operation.apply_to(&mut self.field);
        Some(page)
    }

    fn change_field(&mut self) -> Option<()> {
        let squares = self.version.squares();
        let mut start = SQUARES - squares;
        while start < SQUARES {
            let run = self.digits.number(RUN_DIGITS)?;
            let change = (run / squares) as u8;
            let length = run % squares + 1;
            for colour in self.field.get_mut(start..start + length)? {
                *colour = (*colour + change).checked_sub(NO_CHANGE)?;
                if *colour != EMPTY {
                    cell_of(*colour)?;
                }
            }
            if change == NO_CHANGE && length == squares {
                self.unchanged_pages = self.digits.number(1)?;
            }
            start += length;
        }
        Some(())
    }

    /// A comment is its length, and then four printable ASCII characters in every five digits.
    fn comment(&mut self) -> Option<String> {
        const ALPHABET_SIZE: usize = 96;

        let length = self.digits.number(2)?;
        let mut text = String::new();
        while text.len() < length {
            let mut group = self.digits.number(5)?;
            for _ in 0..4 {
                text.push(char::from(b' ' + (group % ALPHABET_SIZE) as u8));
                group /= ALPHABET_SIZE;
            }
            if group != 0 {
                return None;
            }
        }
        text.truncate(length);
        Some(unescape(&text))
    }
}

/// Undoes JavaScript's `escape`, which writes a unit of UTF-16 as `%XX` or `%uXXXX`.
fn unescape(mut ascii: &str) -> String {
    let mut units = Vec::new();
    while let Some(first) = ascii.bytes().next() {
        let escaped = |prefix: &str, digits: usize| {
            let (hex, rest) = ascii.strip_prefix(prefix)?.split_at_checked(digits)?;
            Some((u16::from_str_radix(hex, 16).ok()?, rest))
        };
        let (unit, rest) = escaped("%u", 4)
            .or(escaped("%", 2))
            .unwrap_or((first.into(), &ascii[1..]));
        units.push(unit);
        ascii = rest;
    }
    String::from_utf16_lossy(&units)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_are_units_of_utf_16_and_a_broken_one_stays_as_it_is() {
        assert_eq!(unescape("caf%E9%20%u958B%uD83D%uDE00"), "café 開😀");
        assert_eq!(unescape("5%zz %u12 100%"), "5%zz %u12 100%");
    }
}
