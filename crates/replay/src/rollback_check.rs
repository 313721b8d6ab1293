//! Does to a state all that rollback does, and compares each frame with straight playback.

use twinwell_codec::{DOES_NOT_READ_BACK, decode};
use twinwell_core::{Mulberry32, Simulation};

use crate::{Failure, Replay, encoding::encode, fields, playhead::Cursor, seat_change::play_frame};

const RESTORED: &str = "when played again from a snapshot (an unseeded random draw, a clock, \
                        HashMap order, or state outside the snapshot?)";
const MISPREDICTED: &str = "after wrong predictions (state outside the snapshot?)";
const THROUGH_SERDE: &str =
    "after the state passes through serde (a skipped field, or HashMap or HashSet order?)";

pub(crate) struct RollbackCheck<'a, G: Simulation> {
    replay: &'a Replay<G>,
    rng: Mulberry32,
}

/// A frame of straight playback. Its state is kept as bytes, since a clone could share memory that
/// a later step changes.
struct Expected<G: Simulation> {
    frame: u32,
    inputs: Vec<G::Input>,
    bytes: Vec<u8>,
    checksum: u64,
}

impl<'a, G: Simulation> RollbackCheck<'a, G> {
    pub(crate) fn new(replay: &'a Replay<G>) -> Self {
        Self {
            replay,
            rng: Mulberry32::new(replay.header.seed),
        }
    }

    pub(crate) fn run(mut self) -> Result<(), Failure> {
        let mut cursor = Cursor::new(self.replay);
        let mut through_serde = self.replay.header.start();
        Self::compare(&Self::expected_at(&cursor)?, &through_serde, RESTORED)?;
        while cursor.frame < self.replay.frames {
            let snapshot = cursor.state.clone();
            let mut window = Vec::new();
            let length = 1 + self.rng.below(G::WINDOW_FRAMES) as usize;
            while window.len() < length && cursor.step(self.replay, &mut |_| {}) {
                window.push(Self::expected_at(&cursor)?);
            }

            self.follow(&window, snapshot.clone(), RESTORED)?;

            // The result is thrown away. What matters is whatever these steps leave outside it.
            let mut guess = snapshot.clone();
            for expected in &window {
                let inputs = self.wrong_inputs();
                self.step(&mut guess, expected.frame, &inputs);
            }
            self.follow(&window, snapshot, MISPREDICTED)?;

            for expected in &window {
                let bytes = Self::bytes(&through_serde, expected.frame)?;
                through_serde = decode(&bytes).ok_or_else(|| Self::unreadable(expected.frame))?;
                self.step(&mut through_serde, expected.frame, &expected.inputs);
                Self::compare(expected, &through_serde, THROUGH_SERDE)?;
            }
        }
        Ok(())
    }

    /// For each seat, either the default input or one that it played at some other moment.
    fn wrong_inputs(&mut self) -> Vec<G::Input> {
        let mut inputs = Vec::new();
        for changes in &self.replay.changes {
            let index = self.rng.below(2 * changes.len() as u32) as usize;
            inputs.push(match changes.get(index) {
                Some(change) => change.input,
                None => G::Input::default(),
            });
        }
        inputs
    }

    /// Plays the frame that has this number, counting from 1.
    fn step(&self, state: &mut G, frame: u32, inputs: &[G::Input]) {
        let seat_changes = self.replay.seat_changes_at(frame - 1);
        play_frame(
            state,
            &self.replay.header.setup,
            seat_changes,
            inputs,
            &mut |_| {},
        );
    }

    fn follow(
        &self,
        window: &[Expected<G>],
        mut state: G,
        when: &'static str,
    ) -> Result<(), Failure> {
        for expected in window {
            self.step(&mut state, expected.frame, &expected.inputs);
            Self::compare(expected, &state, when)?;
        }
        Ok(())
    }

    fn expected_at(cursor: &Cursor<G>) -> Result<Expected<G>, Failure> {
        Ok(Expected {
            frame: cursor.frame,
            inputs: cursor.inputs.clone(),
            bytes: Self::bytes(&cursor.state, cursor.frame)?,
            checksum: cursor.state.checksum(),
        })
    }

    fn compare(expected: &Expected<G>, state: &G, when: &'static str) -> Result<(), Failure> {
        let same_checksum = state.checksum() == expected.checksum;
        if same_checksum && Self::bytes(state, expected.frame)? == expected.bytes {
            return Ok(());
        }
        let decoded: G = decode(&expected.bytes).ok_or_else(|| Self::unreadable(expected.frame))?;
        let wanted = fields::of(&decoded);
        let actual = fields::of(state);
        let found = fields::differences(&wanted, &actual);
        let fields = if !found.is_empty() {
            fields::summary(&found)
        } else if !same_checksum {
            fields::explain_checksum(&wanted, &actual)
        } else {
            // A map in another order is harmless while the game's checksum does not depend on it.
            return Ok(());
        };
        Err(Failure::NotDeterministic {
            frame: expected.frame,
            when,
            fields,
        })
    }

    fn bytes(state: &G, frame: u32) -> Result<Vec<u8>, Failure> {
        encode(state).map_err(|error| Failure::NotDeterministic {
            frame,
            when: THROUGH_SERDE,
            fields: error.to_string(),
        })
    }

    fn unreadable(frame: u32) -> Failure {
        let fields = format!("it {DOES_NOT_READ_BACK}");
        Failure::NotDeterministic {
            frame,
            when: "when the state is saved",
            fields,
        }
    }
}
