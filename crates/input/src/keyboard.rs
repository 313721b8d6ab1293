//! From timed presses and releases to each frame's input.

use std::{collections::VecDeque, ops::Range, time::Duration};

use twinwell_sim::{Action, Edge, HeldKeys, Input, TICKS_PER_FRAME};

use crate::Key;

/// Far more than hands produce while the longest cut is waited out.
const MAX_QUEUED_EDGES: usize = 4096;

/// One player's keys. Edges wait here, in order, until a frame takes them.
#[derive(Clone, Default)]
pub struct Keyboard {
    queue: VecDeque<(Duration, Action)>,
    /// How the keys stand once the whole queue is played.
    held: HeldKeys,
}

impl Keyboard {
    pub fn key(&mut self, key: Key, is_down: bool, time: Duration) {
        let Some(action) = key.action(is_down) else {
            return;
        };
        self.held.apply(action);
        if self.queue.len() < MAX_QUEUED_EDGES {
            self.queue.push_back((time, action));
        }
    }

    /// Notes a key that changed while this keyboard was not listening. The game learns of it
    /// in the next frame that has no other edges.
    pub fn assume(&mut self, key: Key, is_down: bool) {
        let was_down = match key {
            Key::Left => self.held.left.is_some(),
            Key::Right => self.held.right.is_some(),
            _ => self.held.soft,
        };
        key.action(is_down)
            .filter(|_| is_down != was_down)
            .into_iter()
            .for_each(|it| self.held.apply(it));
    }

    pub fn has_presses(&self) -> bool {
        self.queue.iter().any(|(_, action)| action.is_press())
    }

    /// Forgets the edges that no frame has taken, as after a pause. Keys that are down stay down.
    pub fn discard_edges(&mut self) {
        self.queue.clear();
    }

    /// The input for the frame that covers `span`. Edges that missed their frame come first.
    pub fn take(&mut self, span: &Range<Duration>, in_game: HeldKeys) -> Input {
        let (input, taken) = self.input(span, in_game);
        self.queue.drain(..taken);
        input
    }

    /// What `take` would give so far, for drawing a press before its frame is played.
    pub fn peek(&self, span: &Range<Duration>, in_game: HeldKeys) -> Input {
        self.input(span, in_game).0
    }

    fn input(&self, span: &Range<Duration>, in_game: HeldKeys) -> (Input, usize) {
        let mut input = Input::default();
        if self.queue.is_empty() {
            // The game may not know of a key: it was down before a restart, or let go in a pause.
            for action in corrections(in_game, self.held) {
                input.push(Edge::new(0, action));
            }
        }
        let length = (span.end - span.start).as_nanos().max(1);
        let due = self.queue.iter().take_while(|(time, _)| *time < span.end);
        let fitting = due.take_while(|&&(time, action)| {
            let tick =
                time.saturating_sub(span.start).as_nanos() * u128::from(TICKS_PER_FRAME) / length;
            input.push(Edge::new(tick as u32, action))
        });
        let taken = fitting.count();
        (input, taken)
    }
}

fn corrections(in_game: HeldKeys, real: HeldKeys) -> impl Iterator<Item = Action> {
    let mut sides = [
        (Key::Left, in_game.left.is_some(), real.left.is_some()),
        (Key::Right, in_game.right.is_some(), real.right.is_some()),
    ];
    if !real.right_active {
        sides.reverse();
    }
    let keys = sides
        .into_iter()
        .chain([(Key::Soft, in_game.soft, real.soft)]);
    keys.filter(|(_, in_game, real)| in_game != real)
        .filter_map(|(key, _, real)| key.action(real))
}
