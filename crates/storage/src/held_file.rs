//! Small secret files, each of which belongs to one running copy of the game at a time.

use std::io;

/// No held file is read past this.
pub(crate) const MAX_HELD_BYTES: usize = 64 << 10;

/// A file that only this user can read, and that no other copy of the game can hold meanwhile.
///
/// The hold ends when this is dropped, or when the program dies. The file stays.
pub trait HeldFile {
    fn read(&mut self) -> io::Result<Vec<u8>>;

    /// Replaces the contents. Call it at least once a second: a browser has no locks that every
    /// page may use, so there a hold lapses a few seconds after the last write.
    fn write(&mut self, bytes: &[u8]) -> io::Result<()>;

    fn remove(self: Box<Self>) -> io::Result<()>;
}
