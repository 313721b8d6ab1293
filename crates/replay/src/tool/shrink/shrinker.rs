//! Tries edits of a failing replay, and keeps each that makes it smaller and still fails.
//!
//! Each kind of edit is tried on large pieces first and then on smaller ones, as in delta debugging.
//! It ends when no one edit helps, so the result is a local minimum.

use std::{
    ops::Range,
    time::{Duration, Instant},
};

use twinwell_codec::encode;
use twinwell_core::Simulation;

use super::simpler::simpler_inputs;
use crate::{
    Replay, panics,
    seat_change::seat_changes_within,
    tool::{bug::Bug, describe::Size, script::Script},
};

/// How often a replay must fail to count. Otherwise a bug such as `HashMap` order would shrink
/// to a replay that seldom shows it.
const REPEATS: usize = 4;
/// Pieces up to this size are tried at every place.
const SMALL_PIECE: usize = 4;

pub(super) struct Shrinker<'a, G: Simulation> {
    /// The smallest so far, in two forms.
    replay: Replay<G>,
    script: Script<G>,
    cost: Cost,
    bug: Bug,
    deadline: Instant,
    on_shorter: &'a dyn Fn(&Replay<G>, &Bug),
}

/// Compared field by field. Less is better.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Cost {
    frames: usize,
    inputs_and_seat_changes: usize,
    /// Of the stored inputs.
    bytes: usize,
    set_bits: u32,
}

impl Cost {
    fn of<G: Simulation>(replay: &Replay<G>) -> Self {
        let size = Size::of(replay);
        let stored = replay.changes.iter().flatten();
        let inputs: Vec<_> = stored.map(|change| change.input).collect();
        let bytes = encode(&inputs).unwrap_or_default();
        Self {
            frames: size.frames,
            inputs_and_seat_changes: size.inputs + size.seat_changes,
            bytes: bytes.len(),
            set_bits: bytes.iter().map(|byte| byte.count_ones()).sum(),
        }
    }
}

impl<'a, G: Simulation> Shrinker<'a, G> {
    pub(super) fn new(
        mut replay: Replay<G>,
        mut bug: Bug,
        time: Duration,
        on_shorter: &'a dyn Fn(&Replay<G>, &Bug),
    ) -> Self {
        // If the failure came on wrongly predicted inputs, this makes them the replay's own.
        if let Some(cut) = replay.cut_at(&bug.failure)
            && let Some(found) = Bug::find(&cut).filter(|found| found.is_same_as(&bug))
        {
            replay = cut;
            bug = found;
        }
        Self {
            script: Script::of(&replay, u32::MAX),
            cost: Cost::of(&replay),
            replay,
            bug,
            deadline: Instant::now() + time,
            on_shorter,
        }
    }

    pub(super) fn replay(&self) -> &Replay<G> {
        &self.replay
    }

    pub(super) fn bug(&self) -> &Bug {
        &self.bug
    }

    pub(super) fn is_repeatable(&self) -> bool {
        (0..REPEATS).any(|_| self.bug.find_again(&self.replay).is_some())
    }

    pub(super) fn is_out_of_time(&self) -> bool {
        Instant::now() >= self.deadline
    }

    pub(super) fn run(&mut self) {
        self.cut_after_failure();
        loop {
            let before = self.cost;
            self.remove_seat_changes();
            self.remove_frames();
            for seat in 0..self.script.inputs.len() {
                self.remove_inputs(seat);
            }
            for seat in 0..self.script.inputs.len() {
                self.play_sooner(seat);
                self.simplify_inputs(seat);
            }
            if self.cost == before {
                return;
            }
        }
    }

    fn remove_frames(&mut self) {
        self.for_pieces(
            |shrinker| shrinker.script.frames(),
            |shrinker, frames| {
                let mut seats = 0..shrinker.script.inputs.len();
                !seats.all(|seat| shrinker.is_like_next_piece(seat, &frames))
                    && shrinker.try_edit(|script| script.remove(frames))
            },
        );
    }

    fn remove_seat_changes(&mut self) {
        self.for_pieces(
            |shrinker| shrinker.script.seat_changes.len(),
            |shrinker, piece| shrinker.try_edit(|script| drop(script.seat_changes.drain(piece))),
        );
        for seat in 0..self.script.inputs.len() {
            self.try_edit(|script| script.seat_changes.retain(|change| change.seat != seat));
            self.try_edit(|script| script.header.empty_seats.retain(|&empty| empty != seat));
        }
    }

    /// Replaces several stored inputs with none, or with just one of them.
    fn remove_inputs(&mut self, seat: usize) {
        self.for_pieces(
            |shrinker| shrinker.replay.changes[seat].len(),
            |shrinker, piece| {
                let changes = &shrinker.replay.changes[seat];
                let before = match piece.start.checked_sub(1) {
                    Some(index) => G::PREDICTION.after(changes[index].input),
                    None => G::Input::default(),
                };
                let last = changes[piece.end - 1].input;
                let frames = shrinker.frames_of(seat, piece);
                let mut replacements = [before, G::Input::default(), last].into_iter();
                replacements.any(|input| shrinker.try_input(seat, frames.clone(), input))
            },
        );
    }

    /// Removes frames from one seat's inputs alone, so that the seats wait less for each other.
    fn play_sooner(&mut self, seat: usize) {
        self.for_pieces(
            |shrinker| shrinker.script.frames(),
            |shrinker, frames| {
                if shrinker.is_like_next_piece(seat, &frames) {
                    return false;
                }
                let edit = |script: &mut Script<G>| {
                    let inputs = &mut script.inputs[seat];
                    let length = inputs.len();
                    let padding = G::PREDICTION.after(inputs[length - 1]);
                    inputs.drain(frames);
                    inputs.resize(length, padding);
                    // The edit is worth keeping only if the failure comes sooner.
                    script.truncate(length - 1);
                };
                shrinker.try_edit(edit)
            },
        );
    }

    fn simplify_inputs(&mut self, seat: usize) {
        let mut index = 0;
        while let Some(change) = self.replay.changes[seat].get(index)
            && !self.is_out_of_time()
        {
            let simpler = panics::catch_quietly(|| simpler_inputs(&change.input));
            let frames = self.frames_of(seat, index..index + 1);
            let mut simpler = simpler.unwrap_or_default().into_iter();
            if !simpler.any(|input| self.try_input(seat, frames.clone(), input)) {
                index += 1;
            }
        }
    }

    /// Whether a seat does nothing new from these frames to the end of the next piece, which has
    /// been tried already. Removing either then gives the same replay.
    fn is_like_next_piece(&self, seat: usize, frames: &Range<usize>) -> bool {
        let both = frames.start as u32..(frames.end + frames.len()) as u32;
        both.end <= self.replay.frames()
            && self.replay.changes_within(seat, both.clone()).is_empty()
            && seat_changes_within(self.replay.seat_changes(), both).is_empty()
    }

    /// The frames from the first of these stored inputs up to the one that follows them.
    fn frames_of(&self, seat: usize, piece: Range<usize>) -> Range<usize> {
        let changes = &self.replay.changes[seat];
        let end = changes.get(piece.end);
        let end = end.map_or(self.script.frames(), |change| change.frame as usize);
        changes[piece.start].frame as usize..end
    }

    /// Goes through a list in ever smaller pieces, from its end. An edit that is kept may shorten it.
    fn for_pieces(
        &mut self,
        length: impl Fn(&Self) -> usize,
        mut try_piece: impl FnMut(&mut Self, Range<usize>) -> bool,
    ) {
        let mut size = length(self).next_power_of_two();
        while size > 0 {
            let mut end = length(self);
            while end > 0 && !self.is_out_of_time() {
                let start = end.saturating_sub(size);
                try_piece(self, start..end);
                // Small pieces overlap, since a press and its release may lie anywhere.
                end = if size <= SMALL_PIECE { end - 1 } else { start }.min(length(self));
            }
            size = if size <= SMALL_PIECE {
                size - 1
            } else {
                size / 2
            };
        }
    }

    /// Gives an input at the first of these frames, and what is predicted from it in the others.
    fn try_input(&mut self, seat: usize, frames: Range<usize>, input: G::Input) -> bool {
        self.try_edit(|script| {
            script.inputs[seat][frames.clone()].fill(G::PREDICTION.after(input));
            script.inputs[seat][frames.start] = input;
        })
    }

    /// Returns whether the edit was kept.
    fn try_edit(&mut self, edit: impl FnOnce(&mut Script<G>)) -> bool {
        let mut script = self.script.clone();
        edit(&mut script);
        let is_kept = self.try_script(&script);
        if is_kept {
            self.cut_after_failure();
        }
        is_kept
    }

    /// Even this must be tried, since the rollback checks draw wrong inputs from the whole replay.
    fn cut_after_failure(&mut self) {
        let mut script = self.script.clone();
        script.truncate(self.bug.frame as usize);
        self.try_script(&script);
    }

    fn try_script(&mut self, script: &Script<G>) -> bool {
        let Ok(replay) = script.to_replay() else {
            return false;
        };
        let cost = Cost::of(&replay);
        if cost >= self.cost {
            return false;
        }
        for _ in 1..REPEATS {
            if self.bug.find_again(&replay).is_none() {
                return false;
            }
        }
        let Some(bug) = self.bug.find_again(&replay) else {
            return false;
        };
        (self.on_shorter)(&replay, &bug);
        self.script = Script::of(&replay, u32::MAX);
        self.replay = replay;
        self.cost = cost;
        self.bug = bug;
        true
    }
}
