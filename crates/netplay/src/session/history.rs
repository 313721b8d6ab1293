//! Recent confirmed states, to compare with an opponent's and to put in a desync report.
//!
//! A light game keeps every one. A heavy game keeps only those whose checksums the players have yet
//! to agree on, and plays the frames between them again when it needs those.

use std::{collections::VecDeque, sync::Arc};

use twinwell_core::Simulation;
use twinwell_replay::{Moment, play_frame};

use crate::record::Record;

/// The players compare their states after every so many frames.
pub(super) const CHECKSUM_INTERVAL_FRAMES: u32 = 20;
/// A heavy state takes as long to hash as several frames take to play, so it is compared less often.
const HEAVY_INTERVAL_FRAMES: u32 = 3 * CHECKSUM_INTERVAL_FRAMES;
/// How far back a desync report goes. Lost checksums can hide a desync for an interval or two.
const REPORTED_INTERVALS: u32 = 3;
pub(super) const MAX_MOMENTS: usize = (REPORTED_INTERVALS * HEAVY_INTERVAL_FRAMES) as usize + 1;
/// More than a peer can be behind by, when it tells us of a desync.
const MAX_LAG_FRAMES: u32 = 100;
/// A state is heavy if it is larger than this, in memory or encoded.
const MAX_LIGHT_BYTES: usize = 2048;

/// Frames count from 1 here: frame `n` leads to the state after `n` frames.
pub(super) struct History<G: Simulation> {
    /// In frame order. The last is the record's latest.
    kept: VecDeque<Kept<G>>,
    /// The state one frame before that.
    previous: Arc<G>,
    is_heavy: bool,
}

struct Kept<G> {
    frame: u32,
    state: Arc<G>,
    /// If the players compare this frame. A heavy state takes long to hash, so it is hashed once.
    checksum: Option<u64>,
}

impl<G: Simulation> History<G> {
    pub(super) fn new(record: &Record<G>) -> Self {
        let state = record.latest_state();
        let first = Kept {
            frame: record.frames(),
            state: Arc::clone(state),
            checksum: None,
        };
        Self {
            kept: [first].into(),
            previous: Arc::clone(state),
            is_heavy: is_heavy(&**state),
        }
    }

    /// Call this after each frame that is pushed to the record.
    pub(super) fn follow(&mut self, record: &Record<G>) {
        let frame = record.frames();
        let state = Arc::clone(record.latest_state());
        let last = self.kept.back().expect("the latest state is always kept");
        self.previous = Arc::clone(&last.state);

        if !self.is_heavy && frame.is_multiple_of(CHECKSUM_INTERVAL_FRAMES) {
            self.is_heavy = is_heavy(&*state);
        }
        if self.is_heavy {
            let oldest_frame = self.kept[0].frame;
            self.kept
                .retain(|kept| kept.frame == oldest_frame || kept.checksum.is_some());
        }
        let is_compared = frame.is_multiple_of(self.interval_frames());
        let checksum = is_compared.then(|| state.checksum());
        self.kept.push_back(Kept {
            frame,
            state,
            checksum,
        });
        let kept_frames = REPORTED_INTERVALS * self.interval_frames() + MAX_LAG_FRAMES;
        self.forget_before(frame.saturating_sub(kept_frames));
    }

    /// Every opponent's game was the same as ours after this many frames.
    pub(super) fn on_agreed(&mut self, frames: u32) {
        if self.is_heavy {
            self.forget_before(frames);
        }
    }

    /// The state one frame before the record's latest.
    pub(super) fn previous(&self) -> &G {
        &self.previous
    }

    /// `None` unless this is a recent frame that the players compare.
    pub(super) fn checksum_after(&self, frame: u32) -> Option<u64> {
        self.kept.iter().rfind(|kept| kept.frame == frame)?.checksum
    }

    /// `None` if that frame is too old, or yet to come.
    pub(super) fn state_after(&self, frame: u32, record: &Record<G>) -> Option<Arc<G>> {
        if frame > record.frames() {
            return None;
        }
        let nearest = self.kept.iter().rfind(|kept| kept.frame <= frame)?;
        let mut state = Arc::clone(&nearest.state);
        for played in nearest.frame..frame {
            play_again(Arc::make_mut(&mut state), played, record);
        }
        Some(state)
    }

    /// What a desync report shows of the frames up to this one. A heavy state is left out of its moment.
    pub(super) fn moments(&self, last_frame: u32, record: &Record<G>) -> Vec<Moment> {
        let frames =
            last_frame.saturating_sub(REPORTED_INTERVALS * self.interval_frames())..=last_frame;
        let mut moments = Vec::new();
        for (index, kept) in self.kept.iter().enumerate() {
            if kept.frame > 0 && frames.contains(&kept.frame) {
                moments.push(self.moment(kept.frame, &kept.state, record));
            }
            if let Some(next) = self.kept.get(index + 1) {
                moments.extend(self.moments_between(kept, next, record));
            }
        }
        moments.retain(|moment| frames.contains(&moment.frame));
        moments
    }

    /// If playing these frames again does not lead where it did before, they are not the states that
    /// we had, and are left out.
    fn moments_between(&self, from: &Kept<G>, to: &Kept<G>, record: &Record<G>) -> Vec<Moment> {
        let mut moments = Vec::new();
        if to.frame == from.frame + 1 {
            return moments;
        }
        let mut state = G::clone(&from.state);
        for played in from.frame..to.frame {
            play_again(&mut state, played, record);
            moments.push(self.moment(played + 1, &state, record));
        }
        moments.pop();
        if state.checksum() != to.state.checksum() {
            moments.clear();
        }
        moments
    }

    fn moment(&self, frame: u32, state: &G, record: &Record<G>) -> Moment {
        let inputs = record.inputs(frame - 1);
        if self.is_heavy {
            Moment::without_state(frame, &inputs, state)
        } else {
            Moment::new(frame, &inputs, state)
        }
    }

    fn interval_frames(&self) -> u32 {
        if self.is_heavy {
            HEAVY_INTERVAL_FRAMES
        } else {
            CHECKSUM_INTERVAL_FRAMES
        }
    }

    /// Keeps the last state up to that frame too, so that every later one can be played again.
    fn forget_before(&mut self, frame: u32) {
        while self.kept.get(1).is_some_and(|next| next.frame <= frame) {
            self.kept.pop_front();
        }
    }
}

fn is_heavy<G: Simulation>(state: &G) -> bool {
    let is_long = |bytes: Vec<u8>| bytes.len() > MAX_LIGHT_BYTES;
    size_of::<G>() > MAX_LIGHT_BYTES || twinwell_codec::encode(state).is_ok_and(is_long)
}

fn play_again<G: Simulation>(state: &mut G, played_frames: u32, record: &Record<G>) {
    let seat_changes = record.replay().seat_changes_at(played_frames);
    let inputs = record.inputs(played_frames);
    play_frame(state, record.setup(), seat_changes, &inputs, &mut |_| {});
}
