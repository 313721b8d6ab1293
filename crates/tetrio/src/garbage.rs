//! One player's garbage: what waits to rise, what their attacks cancel, and where the holes are.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use crate::{GarbageRules, Incoming, dealer::Generator};

/// The length of each list here. It is far above real play, and keeps a step short.
const MAX_ENTRIES: usize = 256;

/// An attack that waits in the queue.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Batch {
    pub rows: u32,
    /// The player's frame from which it can rise; `None` until the server confirms it.
    pub ripe_frame: Option<u32>,
    id: u32,
    hole: Option<u8>,
}

impl Batch {
    pub fn is_ripe(&self, frame: u32) -> bool {
        self.ripe_frame.is_some_and(|ripe| frame >= ripe)
    }
}

/// An attack of this player's that the opponent is not yet known to have received.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct InFlight {
    number: u32,
    rows: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Garbage {
    /// Oldest first.
    pub(crate) queue: Vec<Batch>,
    /// The holes of rows that have left the queue, and have yet to rise.
    pub(crate) entering: VecDeque<u8>,
    /// With continuous entry, the frame from which the next of those can rise.
    due_frame: u32,
    in_flight: VecDeque<InFlight>,
    attacks_sent: u32,
    generator: Generator,
    hole: Option<u8>,
}

impl Garbage {
    pub(crate) fn new(seed: u32) -> Self {
        Self {
            queue: Vec::new(),
            entering: VecDeque::new(),
            due_frame: 0,
            in_flight: VecDeque::new(),
            attacks_sent: 0,
            generator: Generator::new(seed),
            hole: None,
        }
    }

    pub(crate) fn waiting_rows(&self) -> u32 {
        let queued = self.queue.iter().map(|batch| batch.rows);
        queued.fold(self.entering.len() as u32, u32::saturating_add)
    }

    /// Returns how many rows join the queue. Attacks that crossed on the network cancel each other,
    /// and the opponent's client takes the same rows from its side.
    pub(crate) fn receive(&mut self, incoming: Incoming) -> u32 {
        let mut rows = incoming.rows;
        if let Some(acknowledged) = incoming.acknowledged {
            self.in_flight.retain_mut(|attack| {
                if attack.number <= acknowledged {
                    return false;
                }
                let cancelled = attack.rows.min(rows);
                attack.rows -= cancelled;
                rows -= cancelled;
                attack.rows > 0
            });
        }
        if rows == 0 || self.queue.len() >= MAX_ENTRIES {
            return 0;
        }
        self.queue.push(Batch {
            rows,
            ripe_frame: None,
            id: incoming.id,
            hole: incoming.hole,
        });
        rows
    }

    /// Starts a batch's delay. Returns how many of its rows are left.
    pub(crate) fn confirm(&mut self, id: u32, ripe_frame: u32) -> u32 {
        let is_meant = |batch: &&mut Batch| batch.id == id && batch.ripe_frame.is_none();
        let Some(batch) = self.queue.iter_mut().find(is_meant) else {
            return 0;
        };
        batch.ripe_frame = Some(ripe_frame);
        batch.rows
    }

    /// Removes up to so many waiting rows, ripe or not. Returns how many it removed.
    pub(crate) fn cancel(&mut self, most: u32, rules: &GarbageRules) -> u32 {
        let mut cancelled = most.min(self.entering.len() as u32);
        self.entering.drain(..cancelled as usize);
        while cancelled < most
            && let Some(batch) = self.queue.first_mut()
        {
            let rows = batch.rows.min(most - cancelled);
            batch.rows -= rows;
            cancelled += rows;
            if batch.rows == 0 {
                self.queue.remove(0);
                if rules.cancelling_moves_hole {
                    self.move_hole();
                }
            }
        }
        cancelled
    }

    pub(crate) fn send(&mut self, rows: u32) {
        // In 2022 nothing was acknowledged, so the list would only grow.
        if self.in_flight.len() >= MAX_ENTRIES {
            self.in_flight.pop_front();
        }
        self.attacks_sent = self.attacks_sent.saturating_add(1);
        let number = self.attacks_sent;
        self.in_flight.push_back(InFlight { number, rows });
    }

    /// Moves ripe rows from the queue to [`entering`](Self::entering). Returns whether there were any.
    pub(crate) fn let_in(&mut self, frame: u32, cap_rows: u8) -> bool {
        let before = self.entering.len();
        let limit = MAX_ENTRIES.min(before + usize::from(cap_rows));
        while self.entering.len() < limit
            && let Some(index) = self.queue.iter().position(|batch| batch.is_ripe(frame))
        {
            // Every row takes a draw, though only a game's first row uses it.
            let drawn = self.generator.below(10);
            let current = *self.hole.get_or_insert(drawn);
            let batch = &mut self.queue[index];
            self.entering.push_back(batch.hole.unwrap_or(current));
            batch.rows -= 1;
            if batch.rows == 0 {
                self.queue.remove(index);
                self.move_hole();
            }
        }
        self.entering.len() > before
    }

    fn move_hole(&mut self) {
        // The first draw is for the chance that the hole moves, and we simulate only a chance of 1.
        self.generator.below(1);
        self.hole = Some(self.generator.below(10));
    }

    /// Lets no entering row rise for so many frames.
    pub(crate) fn hold_back(&mut self, frame: u32, frames: u32) {
        self.due_frame = self.due_frame.max(frame.saturating_add(frames));
    }

    /// The hole of the next entering row, if it is time for one.
    pub(crate) fn take_due_row(&mut self, frame: u32) -> Option<u8> {
        self.entering.pop_front_if(|_| frame >= self.due_frame)
    }
}
