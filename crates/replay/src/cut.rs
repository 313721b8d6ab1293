//! Cuts a replay at the frame where its game panics or breaks its invariant.

use twinwell_core::Simulation;

use crate::{
    Failure, Pass, Replay, mispredictions::Mispredictions, panics::catch_quietly, playhead::Cursor,
    seat_change::play_frame,
};

impl<G: Simulation> Replay<G> {
    /// An unfinished replay whose last frame is that of a [`Panic`](Failure::Panic) or an
    /// [`Invariant`](Failure::Invariant) that this replay gave. `None` for any other failure.
    ///
    /// If the failure came on wrongly predicted inputs, the new replay ends with those. So plain
    /// [`verify`](Self::verify) repeats it.
    pub fn cut_at(&self, failure: &Failure) -> Option<Self> {
        let (Failure::Panic { frame, pass, .. } | Failure::Invariant { frame, pass, .. }) =
            *failure
        else {
            return None;
        };
        if pass == Pass::Mispredicted {
            // A game that is not deterministic may now panic sooner.
            catch_quietly(|| self.with_wrong_inputs_until(frame)).ok()?
        } else {
            Some(self.branch(frame, self.header.origin))
        }
    }

    fn with_wrong_inputs_until(&self, last_frame: u32) -> Option<Self> {
        let mut wrong = Mispredictions::new(self);
        let mut window = wrong.next_window()?;
        while window.end < last_frame {
            window = wrong.next_window()?;
        }
        let mut cursor = Cursor::new(self);
        while cursor.frame < window.start {
            cursor.step(self, &mut |_| {});
        }

        let mut cut = self.branch(window.start, self.header.origin);
        let mut state = cursor.state;
        for frame in window.start..last_frame {
            let seat_changes = self.seat_changes_at(frame);
            for change in seat_changes {
                cut.add_seat_change(change.clone()).ok()?;
            }
            let inputs = wrong.inputs(frame);
            // A frame that panics has no state. If it needs a checksum, the one before it stands in.
            let _ = catch_quietly(|| {
                let mut next = state.clone();
                play_frame(
                    &mut next,
                    &self.header.setup,
                    seat_changes,
                    inputs,
                    &mut |_| {},
                );
                state = next;
            });
            cut.push(inputs, &state);
        }
        Some(cut)
    }
}
