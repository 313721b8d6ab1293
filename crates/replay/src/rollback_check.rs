//! Does to a state all that rollback does, and compares each frame with straight playback.
//!
//! The replay is taken a rollback window at a time, and each window is played once for each [`Pass`].

use std::{mem, ops::Range};

use twinwell_codec::{DOES_NOT_READ_BACK, Encoded, decode};
use twinwell_core::Simulation;

use crate::{
    Difference, Failure, Pass, Replay, failure::check_invariant, fields,
    mispredictions::Mispredictions, panics, playhead::Cursor, seat_change::play_frame,
};

pub(crate) fn check_rollback<G: Simulation>(replay: &Replay<G>) -> Result<(), Failure> {
    let mut check = RollbackCheck {
        replay,
        frame: 0,
        pass: Pass::Straight,
        window: Vec::new(),
        compared: Encoded::default(),
    };
    match panics::catch(|| check.run()) {
        Ok(result) => result,
        Err(panic) => Err(Failure::panic(check.frame, check.pass, panic)),
    }
}

struct RollbackCheck<'a, G: Simulation> {
    replay: &'a Replay<G>,
    /// The frame that is being played or checked, counting from 1.
    frame: u32,
    pass: Pass,
    /// Starts with the current window's frames. It never shrinks, so that its memory is used again.
    window: Vec<Expected<G>>,
    /// The state that was last compared.
    compared: Encoded,
}

/// A frame of straight playback.
struct Expected<G: Simulation> {
    inputs: Vec<G::Input>,
    /// The state is kept as bytes, since a clone could share memory that a later step changes.
    encoded: Encoded,
    /// In place of the bytes, for a game whose state is plain data.
    copy: Option<G>,
    checksum: u64,
}

impl<G: Simulation> RollbackCheck<'_, G> {
    fn run(&mut self) -> Result<(), Failure> {
        let mut straight = Cursor::new(self.replay);
        let start = self.replay.header.start();
        self.expect(0, &straight)?;
        self.pass = Pass::Restored;
        self.compare(0, &start)?;
        let mut through_serde = Encoded::default();
        Self::encode(&start, &mut through_serde, 0)?;

        let mut wrong = Mispredictions::new(self.replay);
        while let Some(frames) = wrong.next_window() {
            self.begin(Pass::Straight, &frames);
            let snapshot = straight.state.clone();
            for index in 0..frames.len() {
                self.frame += 1;
                straight.step(self.replay, &mut |_| {});
                self.expect(index, &straight)?;
            }

            self.begin(Pass::Restored, &frames);
            self.follow(snapshot.clone(), frames.len())?;

            // The result is thrown away. What matters is whatever these steps leave outside it.
            self.begin(Pass::Mispredicted, &frames);
            let mut guess = snapshot.clone();
            for frame in frames.clone() {
                self.frame += 1;
                self.play(&mut guess, wrong.inputs(frame));
                self.check_invariant(&guess)?;
            }

            self.begin(Pass::Corrected, &frames);
            self.follow(snapshot, frames.len())?;

            self.begin(Pass::ThroughSerde, &frames);
            self.follow_through_serde(&mut through_serde, frames.len())?;
        }
        Ok(())
    }

    fn begin(&mut self, pass: Pass, frames: &Range<u32>) {
        self.pass = pass;
        self.frame = frames.start;
    }

    /// Keeps a state of straight playback at this index of the window.
    fn expect(&mut self, index: usize, straight: &Cursor<G>) -> Result<(), Failure> {
        self.check_invariant(&straight.state)?;
        if index == self.window.len() {
            self.window.push(Expected {
                inputs: Vec::new(),
                encoded: Encoded::default(),
                copy: None,
                checksum: 0,
            });
        }
        let expected = &mut self.window[index];
        expected.inputs.clone_from(&straight.inputs);
        if G::IS_IDENTICAL.is_some() {
            match &mut expected.copy {
                Some(copy) => copy.clone_from(&straight.state),
                None => expected.copy = Some(straight.state.clone()),
            }
        } else {
            Self::encode(&straight.state, &mut expected.encoded, self.frame)?;
        }
        expected.checksum = straight.state.checksum();
        Ok(())
    }

    fn follow(&mut self, mut state: G, length: usize) -> Result<(), Failure> {
        for index in 0..length {
            self.frame += 1;
            self.play(&mut state, &self.window[index].inputs);
            self.compare(index, &state)?;
        }
        Ok(())
    }

    /// Between frames, this pass's state exists only as the bytes in `saved`.
    fn follow_through_serde(&mut self, saved: &mut Encoded, length: usize) -> Result<(), Failure> {
        for index in 0..length {
            self.frame += 1;
            let compared = saved.with_decoded(|state| {
                self.play(state, &self.window[index].inputs);
                self.compare(index, state)
            });
            compared.ok_or_else(|| self.unreadable())??;
            // The comparison has just encoded it.
            mem::swap(saved, &mut self.compared);
        }
        Ok(())
    }

    fn play(&self, state: &mut G, inputs: &[G::Input]) {
        let seat_changes = self.replay.seat_changes_at(self.frame - 1);
        let setup = &self.replay.header.setup;
        play_frame(state, setup, seat_changes, inputs, &mut |_| {});
    }

    fn check_invariant(&self, state: &G) -> Result<(), Failure> {
        check_invariant(state, &self.replay.header.setup, self.frame, self.pass)
    }

    /// Compares a state with the one at this index of the window.
    fn compare(&mut self, index: usize, state: &G) -> Result<(), Failure> {
        let expected = &self.window[index];
        let is_identical = match (G::IS_IDENTICAL, &expected.copy) {
            (Some(is_identical), Some(copy)) => is_identical(state, copy),
            _ => false,
        };
        // Identical states have the same checksum and bytes, unless the code that gives those is at
        // fault. One pass is enough to try that code on every frame.
        if is_identical && self.pass != Pass::ThroughSerde {
            return Ok(());
        }
        let same_checksum = state.checksum() == expected.checksum;
        if same_checksum {
            Self::encode(state, &mut self.compared, self.frame)?;
            if is_identical || self.compared.bytes() == expected.encoded.bytes() {
                return Ok(());
            }
        }
        self.compare_fields(expected, state, same_checksum)
    }

    #[cold]
    fn compare_fields(
        &self,
        expected: &Expected<G>,
        state: &G,
        same_checksum: bool,
    ) -> Result<(), Failure> {
        let wanted = match &expected.copy {
            Some(copy) => fields::of(copy),
            None => {
                fields::of(&decode::<G>(expected.encoded.bytes()).ok_or_else(|| self.unreadable())?)
            }
        };
        let actual = fields::of(state);
        let mut differences = fields::list_differences(&wanted, &actual);
        let fields = if !differences.is_empty() {
            fields::summary(&fields::differences(&wanted, &actual))
        } else if !same_checksum {
            fields::explain_checksum(&wanted, &actual)
        } else {
            // A map in another order is harmless while the game's checksum does not depend on it.
            return Ok(());
        };
        differences.truncate(Difference::MAX_LISTED);
        Err(Failure::NotDeterministic {
            frame: self.frame,
            when: self.pass.with_suspects(),
            fields,
            differences,
        })
    }

    fn encode(state: &G, encoded: &mut Encoded, frame: u32) -> Result<(), Failure> {
        encoded
            .set(state)
            .map_err(|error| Failure::NotDeterministic {
                frame,
                when: Pass::ThroughSerde.with_suspects(),
                fields: error.to_string(),
                differences: Vec::new(),
            })
    }

    fn unreadable(&self) -> Failure {
        Failure::NotDeterministic {
            frame: self.frame,
            when: "when the state is saved",
            fields: format!("it {DOES_NOT_READ_BACK}"),
            differences: Vec::new(),
        }
    }
}
