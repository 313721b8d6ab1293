//! From timed presses and releases to each frame's input.
//!
//! An *edge* is a press or a release. Each lands on the tick of its frame at which it really
//! happened, so handling is finer than a frame and does not depend on when the game is updated.

use std::{collections::VecDeque, ops::Range, time::Duration};

use twinwell_sim::{Action, Edge, HeldKeys, Input, TICKS_PER_FRAME};

use crate::key::Key;

/// Far more than hands produce while an online match waits out its longest loss of connection.
const MAX_QUEUED_EDGES: usize = 4096;

/// One player's keys. Edges wait here, in order, until a frame takes them.
#[derive(Clone, Default)]
pub struct Keyboard {
    queue: VecDeque<TimedAction>,
    /// How the keys stand once the whole queue is played.
    held: HeldKeys,
}

#[derive(Clone, Copy)]
struct TimedAction {
    time: Duration,
    action: Action,
}

impl Keyboard {
    /// Notes a press or a release. `time` is on the clock that the match is updated with.
    pub fn key(&mut self, key: Key, is_down: bool, time: Duration) {
        let Some(action) = key.action(is_down) else {
            return;
        };
        self.held.apply(action);
        if self.queue.len() < MAX_QUEUED_EDGES {
            self.queue.push_back(TimedAction { time, action });
        }
    }

    /// Notes a key that changed while this keyboard was not listening. The game learns of it
    /// in the next frame that has no other edges.
    pub fn assume(&mut self, key: Key, is_down: bool) {
        if is_down != key.is_down_in(self.held)
            && let Some(action) = key.action(is_down)
        {
            self.held.apply(action);
        }
    }

    pub fn has_presses(&self) -> bool {
        self.queue.iter().any(|queued| queued.action.is_press())
    }

    /// Forgets the edges that no frame has taken, as after a pause. Keys that are down stay down.
    pub fn discard_edges(&mut self) {
        self.queue.clear();
    }

    /// The input for the frame that covers `span`. Edges that missed their frame come first.
    /// `in_game` is how the game believes the keys to stand.
    pub fn take(&mut self, span: &Range<Duration>, in_game: HeldKeys) -> Input {
        let input = self.peek(span, in_game);
        // With an empty queue the edges are corrections, which were never queued.
        if !self.queue.is_empty() {
            self.queue.drain(..input.edges().len());
        }
        input
    }

    /// What `take` would give so far, for drawing a press before its frame is played.
    pub fn peek(&self, span: &Range<Duration>, in_game: HeldKeys) -> Input {
        if self.queue.is_empty() {
            return self.corrections(in_game);
        }
        let mut input = Input::default();
        for queued in &self.queue {
            if queued.time >= span.end {
                break;
            }
            let has_fitted = input.push(Edge::new(tick_in(span, queued.time), queued.action));
            if !has_fitted {
                break;
            }
        }
        input
    }

    /// Tells the game of keys that it has wrong: one was down before a restart, or was let go in
    /// a pause.
    fn corrections(&self, in_game: HeldKeys) -> Input {
        // Of two directions that are held, the later press wins.
        let keys = if self.held.right_active {
            [Key::Left, Key::Right, Key::Soft]
        } else {
            [Key::Right, Key::Left, Key::Soft]
        };
        let mut input = Input::default();
        for key in keys {
            let is_down = key.is_down_in(self.held);
            if is_down != key.is_down_in(in_game)
                && let Some(action) = key.action(is_down)
            {
                input.push(Edge::new(0, action));
            }
        }
        input
    }
}

/// Which tick of the frame that covers `span` a moment falls in. An earlier moment gives 0.
fn tick_in(span: &Range<Duration>, time: Duration) -> u32 {
    let frame_nanos = (span.end - span.start).as_nanos().max(1);
    let elapsed_nanos = time.saturating_sub(span.start).as_nanos();
    (elapsed_nanos * u128::from(TICKS_PER_FRAME) / frame_nanos) as u32
}
