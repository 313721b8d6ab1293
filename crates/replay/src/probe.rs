//! Does to a state all that rollback does, and compares each frame with straight playback.

use twinwell_codec::{DOES_NOT_READ_BACK, decode};
use twinwell_core::{Mulberry32, Simulation};

use crate::{Failure, Replay, encoding::encode, fields, playhead::Cursor};

const RESTORED: &str = "when played again from a snapshot (an unseeded random draw, a clock, \
                        HashMap order, or state outside the snapshot?)";
const MISPREDICTED: &str = "after wrong predictions (state outside the snapshot?)";
const THROUGH_SERDE: &str =
    "after the state passes through serde (a skipped field, or HashMap or HashSet order?)";

pub(crate) struct Probe<'a, G: Simulation> {
    replay: &'a Replay<G>,
    rng: Mulberry32,
}

/// A frame of straight playback. Bytes, since a clone could share what a later step changes.
struct Truth<G: Simulation> {
    frame: u32,
    inputs: Vec<G::Input>,
    bytes: Vec<u8>,
    checksum: u64,
}

impl<'a, G: Simulation> Probe<'a, G> {
    pub(crate) fn new(replay: &'a Replay<G>) -> Self {
        Self {
            replay,
            rng: Mulberry32::new(replay.header.seed),
        }
    }

    pub(crate) fn run(mut self) -> Result<(), Failure> {
        let mut cursor = Cursor::new(self.replay);
        let mut through_serde = self.replay.header.start();
        Self::compare(&Self::truth(&cursor)?, &through_serde, RESTORED)?;
        while cursor.frame < self.replay.frames {
            let snapshot = cursor.state.clone();
            let mut window = Vec::new();
            let length = 1 + self.rng.below(G::WINDOW_FRAMES) as usize;
            while window.len() < length && cursor.step(self.replay, &mut |_| {}) {
                window.push(Self::truth(&cursor)?);
            }

            self.follow(&window, snapshot.clone(), RESTORED)?;
            let mut guess = snapshot.clone();
            for _ in &window {
                let inputs = self.wrong_inputs();
                self.step(&mut guess, &inputs);
            }
            self.follow(&window, snapshot, MISPREDICTED)?;
            for truth in &window {
                let bytes = Self::bytes(&through_serde, truth.frame)?;
                through_serde = decode(&bytes).ok_or_else(|| Self::unreadable(truth.frame))?;
                self.step(&mut through_serde, &truth.inputs);
                Self::compare(truth, &through_serde, THROUGH_SERDE)?;
            }
        }
        Ok(())
    }

    /// Inputs that the seats really played, at other moments.
    fn wrong_inputs(&mut self) -> Vec<G::Input> {
        let pick = |changes: &Vec<(u32, G::Input)>| {
            let index = self.rng.below(2 * changes.len() as u32) as usize;
            changes
                .get(index)
                .map(|&(_, input)| input)
                .unwrap_or_default()
        };
        self.replay.changes.iter().map(pick).collect()
    }

    fn step(&self, state: &mut G, inputs: &[G::Input]) {
        if !state.is_over() {
            state.step(&self.replay.header.setup, inputs, &mut |_| {});
        }
    }

    fn follow(&self, window: &[Truth<G>], mut state: G, when: &'static str) -> Result<(), Failure> {
        window.iter().try_for_each(|truth| {
            self.step(&mut state, &truth.inputs);
            Self::compare(truth, &state, when)
        })
    }

    fn truth(cursor: &Cursor<G>) -> Result<Truth<G>, Failure> {
        Ok(Truth {
            frame: cursor.frame,
            inputs: cursor.inputs.clone(),
            bytes: Self::bytes(&cursor.state, cursor.frame)?,
            checksum: cursor.state.checksum(),
        })
    }

    fn compare(truth: &Truth<G>, state: &G, when: &'static str) -> Result<(), Failure> {
        let same_checksum = state.checksum() == truth.checksum;
        if same_checksum && Self::bytes(state, truth.frame)? == truth.bytes {
            return Ok(());
        }
        let expected: G = decode(&truth.bytes).ok_or_else(|| Self::unreadable(truth.frame))?;
        let found = fields::differences(&fields::of(&expected), &fields::of(state));
        let fields = match (found.is_empty(), same_checksum) {
            // A map in another order is harmless while the game's checksum does not depend on it.
            (true, true) => return Ok(()),
            (true, false) => fields::reordered(&fields::of(&expected), &fields::of(state)),
            _ => fields::summary(&found),
        };
        Err(Failure::NotDeterministic {
            frame: truth.frame,
            when,
            fields,
        })
    }

    fn bytes(state: &G, frame: u32) -> Result<Vec<u8>, Failure> {
        let fail = |fields| Failure::NotDeterministic {
            frame,
            when: THROUGH_SERDE,
            fields,
        };
        encode(state).map_err(|error| fail(error.to_string()))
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
