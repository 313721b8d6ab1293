//! The attacks that wait to rise in a well.

use core::fmt;

use serde::{
    Deserialize, Deserializer, Serialize,
    de::{Error, SeqAccess, Visitor},
};

const MAX_ENTRIES: usize = 16;

/// One attack, waiting to rise.
#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
#[repr(C)]
pub struct Garbage {
    /// The first frame in which it can rise.
    pub ripe_frame: u32,
    /// The rows left in it.
    pub lines: u8,
    /// The column that they leave open.
    pub hole: u8,
    /// Always 0. With no padding, entries are read, copied and compared as whole words.
    #[serde(skip)]
    unused: u16,
}

impl core::fmt::Debug for Garbage {
    fn fmt(&self, out: &mut core::fmt::Formatter) -> core::fmt::Result {
        out.debug_struct("Garbage")
            .field("ripe_frame", &self.ripe_frame)
            .field("lines", &self.lines)
            .field("hole", &self.hole)
            .finish()
    }
}

impl Garbage {
    pub(crate) fn new(ripe_frame: u32, lines: u8, hole: u8) -> Self {
        Self {
            ripe_frame,
            lines,
            hole,
            unused: 0,
        }
    }

    #[inline]
    fn words(self) -> [u32; 2] {
        let Self {
            ripe_frame,
            lines,
            hole,
            unused,
        } = self;
        [
            ripe_frame,
            u32::from(lines) | u32::from(hole) << 8 | u32::from(unused) << 16,
        ]
    }
}

/// Waiting attacks, oldest first.
#[derive(Clone, Copy, Debug, Default, Eq, Serialize, Deserialize)]
pub(crate) struct GarbageQueue {
    #[serde(deserialize_with = "read_entries")]
    entries: [Garbage; MAX_ENTRIES],
    count: u8,
}

/// Compares all that the derived code would, but as one run of memory.
impl PartialEq for GarbageQueue {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.entries.map(Garbage::words) == other.entries.map(Garbage::words)
            && self.count == other.count
    }
}

impl GarbageQueue {
    #[inline]
    pub(crate) fn entries(&self) -> &[Garbage] {
        &self.entries[..usize::from(self.count).min(self.entries.len())]
    }

    /// A full queue drops the attack: merging would let a late arrival change what is already ripe.
    pub(crate) fn push(&mut self, garbage: Garbage) {
        if let Some(slot) = self.entries.get_mut(usize::from(self.count)) {
            *slot = garbage;
            self.count += 1;
        }
    }

    /// Takes up to `most` lines from the oldest entry, if it is ripe by `frame`.
    #[inline]
    pub(crate) fn take(&mut self, most: u8, frame: u32) -> Option<Garbage> {
        let oldest = *self.entries().first()?;
        if most == 0 || oldest.ripe_frame > frame {
            return None;
        }
        let lines = oldest.lines.min(most);
        self.entries[0].lines -= lines;
        if self.entries[0].lines == 0 {
            self.entries[0] = Garbage::default();
            self.entries.rotate_left(1);
            self.count -= 1;
        }
        Some(Garbage { lines, ..oldest })
    }

    /// Cancels waiting lines, ripe or not. Returns what is left of the attack.
    #[inline]
    pub(crate) fn cancel(&mut self, mut attack: u8) -> u8 {
        while let Some(cancelled) = self.take(attack, u32::MAX) {
            attack -= cancelled.lines;
        }
        attack
    }
}

/// Reads what serde's own code for arrays does. A loop is several times quicker than its 16 calls.
fn read_entries<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<[Garbage; MAX_ENTRIES], D::Error> {
    deserializer.deserialize_tuple(MAX_ENTRIES, EntriesVisitor)
}

struct EntriesVisitor;

impl<'de> Visitor<'de> for EntriesVisitor {
    type Value = [Garbage; MAX_ENTRIES];

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "a list of {MAX_ENTRIES} attacks")
    }

    #[inline]
    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Self::Value, A::Error> {
        let mut entries = [Garbage::default(); MAX_ENTRIES];
        for (index, entry) in entries.iter_mut().enumerate() {
            *entry = list
                .next_element()?
                .ok_or_else(|| A::Error::invalid_length(index, &self))?;
        }
        Ok(entries)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn queues_differ_if_any_field_of_any_entry_does() {
        for index in 0..MAX_ENTRIES {
            for entry in [(1 << 31, 0, 0), (0, 1, 0), (0, 0, 1)] {
                let mut queue = GarbageQueue::default();
                queue.entries[index] = Garbage::new(entry.0, entry.1, entry.2);
                assert_ne!(queue, GarbageQueue::default());
            }
        }
        let mut queue = GarbageQueue::default();
        queue.push(Garbage::default());
        assert_ne!(queue, GarbageQueue::default());
    }

    #[test]
    fn a_full_queue_drops_new_attacks() {
        let mut queue = GarbageQueue::default();
        for ripe_frame in 0..20 {
            queue.push(Garbage::new(ripe_frame, 1, 0));
        }
        assert_eq!(queue.entries().last().unwrap().ripe_frame, 15);
        assert_eq!(queue.cancel(20), 4);
        assert_eq!(queue, GarbageQueue::default());
    }
}
