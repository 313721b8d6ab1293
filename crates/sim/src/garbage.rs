//! The attacks that wait to rise in a well.

use serde::{Deserialize, Serialize};

/// One attack, waiting to rise.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Garbage {
    /// The first frame in which it can rise.
    pub ripe_frame: u32,
    /// The rows left in it.
    pub lines: u8,
    /// The column that they leave open.
    pub hole: u8,
}

/// Waiting attacks, oldest first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct GarbageQueue {
    entries: [Garbage; 16],
    count: u8,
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_queue_drops_new_attacks() {
        let mut queue = GarbageQueue::default();
        for ripe_frame in 0..20 {
            queue.push(Garbage {
                ripe_frame,
                lines: 1,
                hole: 0,
            });
        }
        assert_eq!(queue.entries().last().unwrap().ripe_frame, 15);
        assert_eq!(queue.cancel(20), 4);
        assert_eq!(queue, GarbageQueue::default());
    }
}
