//! A replay in memory, and recording into it. Only inputs that differ from their prediction are kept.

use std::{fmt, ops::Range};

use twinwell_codec::{InputBytes, MAX_SETUP_BYTES};
use twinwell_core::Simulation;

use crate::{
    Ending, Error, Header, Origin, SeatChange, encoding::encode_setup,
    seat_change::seat_changes_within, section::Section,
};

/// An input that differs from its prediction.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Change<I> {
    pub(crate) frame: u32,
    pub(crate) input: I,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct End {
    pub(crate) ending: Ending,
    /// Of the last state.
    pub(crate) checksum: u64,
}

pub(crate) const MAX_FRAMES: u32 = 8_000_000;
pub(crate) const MAX_UNPACKED_BYTES: usize = 32 << 20;
pub(crate) const INPUT_LIMIT: Error = Error::TooLarge("64 bytes an input");
pub(crate) const SETUP_LIMIT: Error = Error::TooLarge("4 MiB a setup");

/// A recorded game, finished or not.
///
/// To record, [`push`](Self::push) every frame and then [`finish`](Self::finish).
#[derive(Clone)]
pub struct Replay<G: Simulation> {
    pub(crate) header: Header<G>,
    pub(crate) frames: u32,
    /// For each seat, in frame order.
    pub(crate) changes: Vec<Vec<Change<G::Input>>>,
    /// In frame order. The last may be for the frame that has yet to be pushed.
    pub(crate) seat_changes: Vec<SeatChange>,
    /// The first frame, counting from 1, with an input that no file can store.
    pub(crate) first_oversize_frame: Option<u32>,
    pub(crate) checkpoint_frames: u32,
    /// The low half of the checksum after each multiple of `checkpoint_frames`.
    pub(crate) checkpoints: Vec<u32>,
    /// `None` while it is unfinished.
    pub(crate) end: Option<End>,
    pub(crate) sections: Vec<Section>,
}

impl<G: Simulation> Replay<G> {
    /// The most frames that a replay holds: 37 hours at 60 a second.
    pub const MAX_FRAMES: u32 = MAX_FRAMES;

    /// An empty replay that stores a checksum every ten seconds.
    pub fn new(header: Header<G>) -> Result<Self, Error> {
        Self::with_checkpoints(header, 10 * G::FRAMES_PER_SECOND)
    }

    /// An empty replay that stores a checksum every so many frames. With 1, a failed verification
    /// names the exact frame.
    pub fn with_checkpoints(header: Header<G>, every_frames: u32) -> Result<Self, Error> {
        header.check()?;
        if encode_setup::<G>(&header.setup)?.len() > MAX_SETUP_BYTES {
            return Err(SETUP_LIMIT);
        }
        Ok(Self {
            changes: vec![Vec::new(); header.names.len()],
            header,
            frames: 0,
            seat_changes: Vec::new(),
            first_oversize_frame: None,
            checkpoint_frames: every_frames.max(1),
            checkpoints: Vec::new(),
            end: None,
            sections: Vec::new(),
        })
    }

    /// The setup, seed and names.
    pub fn header(&self) -> &Header<G> {
        &self.header
    }

    /// How many frames it holds.
    pub fn frames(&self) -> u32 {
        self.frames
    }

    /// Why it stops; `None` if it is unfinished.
    pub fn ending(&self) -> Option<Ending> {
        self.end.map(|end| end.ending)
    }

    /// Appends a frame: each seat's input, and the state that they led to. A seat that is left
    /// out gets its prediction, and inputs past the last seat are ignored.
    ///
    /// A replay that reaches [`MAX_FRAMES`](Self::MAX_FRAMES), or 32 MiB in memory, finishes by
    /// itself, as [`Ending::FrameLimit`]. A finished replay ignores further frames. Inputs that
    /// hardly compress can pass a file's 16 MiB first; saving then fails, and a
    /// [`branch`](Self::branch) keeps what fits.
    ///
    /// An input of over 64 bytes cannot be saved. [`try_push`](Self::try_push) refuses it. After
    /// this method, it fails the next [`Journal::update`](crate::Journal::update), verification or save.
    pub fn push(&mut self, inputs: &[G::Input], after: &G) {
        if self.end.is_some() {
            return;
        }
        self.push_inputs(inputs);
        if self.frames.is_multiple_of(self.checkpoint_frames) {
            self.checkpoints.push(after.checksum() as u32);
        }
        // It stops while one more frame would still fit, whatever that held.
        let next_changes = self.changes.iter().map(|changes| changes.len() + 1).sum();
        if self.frames == MAX_FRAMES || !Self::fits(next_changes, self.checkpoints.len() + 1) {
            self.finish(Ending::FrameLimit, after);
        }
    }

    /// Appends a frame to a replay that stores no checksums.
    #[doc(hidden)]
    pub fn push_inputs(&mut self, inputs: &[G::Input]) {
        for (changes, &input) in self.changes.iter_mut().zip(inputs) {
            let last = changes
                .last()
                .map_or_else(G::Input::default, |change| change.input);
            let bytes = InputBytes::of(&input);
            if bytes.is_none() {
                self.first_oversize_frame.get_or_insert(self.frames + 1);
            }
            if bytes.is_none() || bytes != InputBytes::of(&G::PREDICTION.after(last)) {
                changes.push(Change {
                    frame: self.frames,
                    input,
                });
            }
        }
        self.frames += 1;
    }

    /// Like [`push`](Self::push), but refuses a frame with an input that could not be saved.
    pub fn try_push(&mut self, inputs: &[G::Input], after: &G) -> Result<(), Error> {
        if inputs.iter().any(|input| InputBytes::of(input).is_none()) {
            return Err(INPUT_LIMIT);
        }
        self.push(inputs, after);
        Ok(())
    }

    /// Closes the replay at its last state. If the game is over, the ending is
    /// [`Finished`](Ending::Finished) whatever is given. If it is not, that ending, or the forfeit
    /// of a seat that does not exist, becomes [`Interrupted`](Ending::Interrupted). Only the first
    /// call counts.
    pub fn finish(&mut self, ending: Ending, last: &G) {
        let ending = match ending {
            _ if last.is_over() => Ending::Finished,
            Ending::Finished => Ending::Interrupted,
            Ending::Forfeit(seat) if usize::from(seat) >= self.seats() => Ending::Interrupted,
            other => other,
        };
        if self.end.is_none() {
            self.drop_unplayed_seat_changes();
            self.end = Some(End {
                ending,
                checksum: last.checksum(),
            });
        }
    }

    /// One seat's input in one frame. Past the end it is the prediction.
    pub fn input(&self, seat: usize, frame: u32) -> G::Input {
        let Some(changes) = self.changes.get(seat) else {
            return G::Input::default();
        };
        let so_far = changes.partition_point(|change| change.frame <= frame);
        match changes[..so_far].last() {
            Some(change) if change.frame == frame => change.input,
            Some(earlier) => G::PREDICTION.after(earlier.input),
            None => G::Input::default(),
        }
    }

    /// The first `frames` frames, unfinished and with another origin, ready to be played on.
    #[must_use]
    pub fn branch(&self, frames: u32, origin: Origin) -> Self {
        let frames = frames.min(self.frames);
        let before = |seat| self.changes_within(seat, 0..frames).to_vec();
        Self {
            header: Header {
                origin,
                ..self.header.clone()
            },
            frames,
            changes: (0..self.seats()).map(before).collect(),
            seat_changes: seat_changes_within(&self.seat_changes, 0..frames).to_vec(),
            first_oversize_frame: self.first_oversize_frame.filter(|&frame| frame <= frames),
            checkpoint_frames: self.checkpoint_frames,
            checkpoints: self.checkpoints[..(frames / self.checkpoint_frames) as usize].to_vec(),
            end: None,
            sections: Vec::new(),
        }
    }

    pub(crate) fn seats(&self) -> usize {
        self.changes.len()
    }

    pub(crate) fn drop_unplayed_seat_changes(&mut self) {
        let played = seat_changes_within(&self.seat_changes, 0..self.frames).len();
        self.seat_changes.truncate(played);
    }

    pub(crate) fn check_inputs_fit(&self) -> Result<(), Error> {
        match self.first_oversize_frame {
            Some(_) => Err(INPUT_LIMIT),
            None => Ok(()),
        }
    }

    pub(crate) fn changes_within(&self, seat: usize, frames: Range<u32>) -> &[Change<G::Input>] {
        let changes = &self.changes[seat];
        let index = |frame| changes.partition_point(|change| change.frame < frame);
        &changes[index(frames.start)..index(frames.end)]
    }

    /// Whether so many changes and checkpoints are within the limit on memory.
    pub(crate) fn fits(changes: usize, checkpoints: usize) -> bool {
        let change_bytes = changes.saturating_mul(size_of::<Change<G::Input>>());
        change_bytes.saturating_add(checkpoints.saturating_mul(4)) <= MAX_UNPACKED_BYTES
    }
}

impl<G: Simulation> fmt::Debug for Replay<G> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Replay")
            .field("header", &self.header)
            .field("frames", &self.frames)
            .field("ending", &self.ending())
            .finish_non_exhaustive()
    }
}
