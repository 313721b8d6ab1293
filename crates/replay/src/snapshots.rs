//! The states that a playhead keeps to seek from, within a budget of memory.
//!
//! Most are spread evenly over the replay, and their spacing doubles whenever they outgrow their
//! share. That alone would make each step back cost up to a whole spacing. So a seek backwards also
//! leaves a trail of snapshots, closer and closer together as it nears its frame. They are placed by
//! binomial checkpointing, which takes the fewest steps to play backwards with so many snapshots.

use std::mem::needs_drop;

use bincode::{config, enc::write::SizeWriter};
use serde::Serialize;

const CLOSEST_SPACING_FRAMES: u32 = 32;
/// More would save few steps, and each is a clone that a seek backwards must make.
const MAX_TRAIL_SNAPSHOTS: usize = 32;
/// An entry in a list that has room to grow, and the allocator's own records.
const OVERHEAD_BYTES: usize = 64;

#[derive(Clone)]
pub(crate) struct Snapshot<G> {
    pub(crate) frame: u32,
    pub(crate) state: Box<G>,
    bytes: usize,
}

/// Snapshots in frame order.
#[derive(Clone)]
struct List<G> {
    snapshots: Vec<Snapshot<G>>,
    budget_bytes: usize,
    free_bytes: usize,
}

impl<G: Clone> List<G> {
    fn new(budget_bytes: usize) -> Self {
        Self {
            snapshots: Vec::new(),
            budget_bytes,
            free_bytes: budget_bytes,
        }
    }

    fn push_if_it_fits(&mut self, frame: u32, state: &G, bytes: usize) {
        if bytes <= self.free_bytes {
            self.free_bytes -= bytes;
            self.snapshots.push(Snapshot {
                frame,
                state: Box::new(state.clone()),
                bytes,
            });
        }
    }

    fn retain(&mut self, is_kept: impl Fn(u32) -> bool) {
        self.snapshots.retain(|snapshot| is_kept(snapshot.frame));
        let used: usize = self.snapshots.iter().map(|snapshot| snapshot.bytes).sum();
        self.free_bytes = self.budget_bytes - used;
    }

    fn last_frame(&self) -> Option<u32> {
        self.snapshots.last().map(|snapshot| snapshot.frame)
    }

    fn nearest(&self, frame: u32) -> Option<&Snapshot<G>> {
        let count = self.snapshots.partition_point(|each| each.frame <= frame);
        self.snapshots[..count].last()
    }
}

#[derive(Clone)]
pub(crate) struct Snapshots<G> {
    /// At multiples of `spacing_frames`.
    spread: List<G>,
    spacing_frames: u32,
    /// Leads from one of those towards the frame of the last seek backwards.
    trail: List<G>,
    /// The size of the state that was measured last.
    state_bytes: usize,
}

impl<G: Clone + Serialize> Snapshots<G> {
    pub(crate) fn new(budget_bytes: usize) -> Self {
        let trail_bytes = budget_bytes / 4;
        Self {
            spread: List::new(budget_bytes - trail_bytes),
            spacing_frames: CLOSEST_SPACING_FRAMES,
            trail: List::new(trail_bytes),
            state_bytes: OVERHEAD_BYTES,
        }
    }

    /// The latest that is not past this frame.
    pub(crate) fn nearest(&self, frame: u32) -> Option<&Snapshot<G>> {
        let candidates = [self.spread.nearest(frame), self.trail.nearest(frame)];
        candidates
            .into_iter()
            .flatten()
            .max_by_key(|each| each.frame)
    }

    /// Sees each state that is played, and keeps a few.
    #[inline]
    pub(crate) fn on_frame(&mut self, frame: u32, state: &G) {
        if frame.is_multiple_of(self.spacing_frames) && Some(frame) > self.spread.last_frame() {
            self.add_to_spread(frame, state);
        }
    }

    fn add_to_spread(&mut self, frame: u32, state: &G) {
        self.state_bytes = size(state);
        if self.state_bytes > self.spread.budget_bytes {
            return;
        }
        while self.state_bytes > self.spread.free_bytes {
            self.spacing_frames *= 2;
            let spacing = self.spacing_frames;
            self.spread.retain(|kept| kept.is_multiple_of(spacing));
            if !frame.is_multiple_of(spacing) {
                return;
            }
        }
        self.spread.push_if_it_fits(frame, state, self.state_bytes);
    }

    /// Drops the part of the trail that is of no use for playing backwards from this frame.
    pub(crate) fn turn_back_at(&mut self, target: u32) {
        let start = self.spread.nearest(target).map_or(0, |each| each.frame);
        self.trail.retain(|kept| (start..=target).contains(&kept));

        // A trail towards an earlier frame may have left too little room for the rest of the way.
        let all_slots = MAX_TRAIL_SNAPSHOTS.min(self.trail.budget_bytes / self.state_bytes);
        let repeats = repeats_to_reverse(self.spacing_frames, all_slots);
        while let Some(last) = self.trail.last_frame()
            && reversible_states(self.free_slots(), repeats) <= u64::from(target - last)
        {
            self.trail.retain(|kept| kept != last);
        }
    }

    /// Where the trail's next snapshot belongs, on the way from one frame to another.
    pub(crate) fn next_trail_frame(&self, from: u32, target: u32) -> Option<u32> {
        let slots = self.free_slots();
        if slots == 0 || from == target {
            return None;
        }
        // The states before the snapshot have one repeat fewer left, and the rest have one slot fewer.
        let states = target - from + 1;
        let repeats = repeats_to_reverse(states, slots);
        let most_before = reversible_states(slots, repeats - 1);
        let fewest_after = reversible_states(slots - 1, repeats - 1);
        let frame = from + most_before.min(u64::from(states) - fewest_after) as u32;
        (frame < target).then_some(frame)
    }

    pub(crate) fn add_to_trail(&mut self, frame: u32, state: &G) {
        self.state_bytes = size(state);
        self.trail.push_if_it_fits(frame, state, self.state_bytes);
    }

    fn free_slots(&self) -> usize {
        let by_count = MAX_TRAIL_SNAPSHOTS - self.trail.snapshots.len();
        by_count.min(self.trail.free_bytes / self.state_bytes)
    }
}

/// How many states can be visited backwards, from a snapshot of the first and with `slots` more, if
/// no frame is played over `repeats` times. It is (slots + 1 + repeats) choose (slots + 1).
fn reversible_states(slots: usize, repeats: u32) -> u64 {
    let mut states: u64 = 1;
    for snapshots in 1..=slots as u64 + 1 {
        states = states.saturating_mul(u64::from(repeats) + snapshots) / snapshots;
    }
    states
}

/// The fewest repeats with which so many states can be visited backwards.
fn repeats_to_reverse(states: u32, slots: usize) -> u32 {
    let is_enough = |&repeats: &u32| reversible_states(slots, repeats) >= u64::from(states);
    match slots {
        0 => states,
        _ => (0..states).find(is_enough).unwrap_or(states),
    }
}

/// About how much memory a snapshot of this state takes.
fn size<G: Serialize>(state: &G) -> usize {
    let mut heap = SizeWriter::default();
    // What needs no dropping owns nothing on the heap.
    if needs_drop::<G>() {
        // Numbers count at their full width, as in memory. If encoding fails, what it saw counts.
        let config = config::standard().with_fixed_int_encoding();
        let _ = bincode::serde::encode_into_writer(state, &mut heap, config);
    }
    OVERHEAD_BYTES + size_of::<G>() + heap.bytes_written
}
