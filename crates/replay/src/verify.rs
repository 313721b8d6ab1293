//! Plays a replay again, and checks it against its stored checksums and ending.

use std::ops::Range;

use twinwell_core::{Prediction, Simulation};

use crate::{Ending, Failure, Replay, rollback_check::RollbackCheck, seat_change::play_frame};

/// A replay that has been read and played.
#[cfg(feature = "tool")]
#[derive(Debug)]
pub(crate) struct Played<G> {
    pub(crate) frames: u32,
    /// What [`Replay::verify`] gives.
    pub(crate) result: Result<G, Failure>,
}

impl<G: Simulation> Replay<G> {
    /// Plays the replay, checking every checksum and the result. Returns the last state.
    pub fn verify(&self) -> Result<G, Failure> {
        if let Some(frame) = self.first_oversize_frame {
            return Err(Failure::InputTooLarge(frame));
        }
        let mut check = Check::new(self);
        check.play(self)?;
        check.finish(self)
    }

    /// Like [`verify`](Self::verify), but first does all that rollback does to a state: restores
    /// snapshots, plays wrong predictions before the right inputs, and takes it through serde.
    /// That finds state outside the snapshot, and names the first field that it affects.
    pub fn verify_with_rollback(&self) -> Result<G, Failure> {
        RollbackCheck::new(self).run()?;
        self.verify()
    }

    /// Verifies a file a record at a time, so that memory does not grow with its length.
    #[cfg(feature = "tool")]
    pub(crate) fn verify_stream(source: impl std::io::Read) -> Result<Played<G>, crate::Error> {
        let mut reader = crate::container::Reader::new(source)?;
        let mut replay = Self::read_header(&mut reader)?;
        let mut check = Check::new(&replay);
        let mut so_far = Ok(());
        // Reading goes on after a failure, since damage further on is the better explanation.
        replay.read_records(&mut reader, |replay| {
            if so_far.is_ok() {
                so_far = check.play(replay);
            }
            replay.checkpoints.clear();
            for changes in &mut replay.changes {
                changes.clear();
            }
        })?;
        if replay.end.is_some() {
            reader.expect_end()?;
        }
        Ok(Played {
            frames: replay.frames,
            result: so_far.and_then(|()| check.finish(&replay)),
        })
    }
}

/// Inputs are laid out this many frames at a time, which is faster than a `Cursor` finding each.
const BLOCK_FRAMES: u32 = 1024;

/// A verification under way.
struct Check<G: Simulation> {
    frame: u32,
    state: G,
    /// The frame of the last checkpoint that matched.
    last_good: u32,
    /// Each seat's input in the next frame, unless the replay has a change there.
    predicted: Vec<G::Input>,
    /// Every seat's input for each frame in turn.
    block: Vec<G::Input>,
}

impl<G: Simulation> Check<G> {
    fn new(replay: &Replay<G>) -> Self {
        let predicted = vec![G::Input::default(); replay.seats()];
        Self {
            frame: 0,
            state: replay.header.start(),
            last_good: 0,
            predicted,
            block: Vec::new(),
        }
    }

    /// Plays to the replay's end. Before a second call, its checkpoints so far must be cleared.
    fn play(&mut self, replay: &Replay<G>) -> Result<(), Failure> {
        for &checksum in &replay.checkpoints {
            let frame = self.last_good + replay.checkpoint_frames;
            self.play_until(frame, replay)?;
            if self.state.checksum() as u32 != checksum {
                return Err(Failure::Checkpoint {
                    frame,
                    last_good: self.last_good,
                });
            }
            self.last_good = frame;
        }
        self.play_until(replay.frames, replay)
    }

    fn play_until(&mut self, frame: u32, replay: &Replay<G>) -> Result<(), Failure> {
        while self.frame < frame {
            self.lay_out(frame.min(self.frame + BLOCK_FRAMES), replay);
            for inputs in self.block.chunks_exact(self.predicted.len()) {
                if self.state.is_over() {
                    return Err(Failure::EndsEarly(self.frame));
                }
                let seat_changes = replay.seat_changes_at(self.frame);
                play_frame(
                    &mut self.state,
                    &replay.header.setup,
                    seat_changes,
                    inputs,
                    &mut |_| {},
                );
                self.frame += 1;
            }
        }
        Ok(())
    }

    /// Fills the block with the inputs from this frame up to `end_frame`.
    fn lay_out(&mut self, end_frame: u32, replay: &Replay<G>) {
        let seats = self.predicted.len();
        self.block.clear();
        self.block.resize(
            (end_frame - self.frame) as usize * seats,
            G::Input::default(),
        );
        for (seat, predicted) in self.predicted.iter_mut().enumerate() {
            let slot = |frame: u32| (frame - self.frame) as usize * seats + seat;
            let mut unfilled = self.frame;
            let fill = |block: &mut [G::Input], frames: Range<u32>, predicted: G::Input| {
                // The block already holds default inputs.
                if G::PREDICTION != Prediction::Nothing {
                    for frame in frames {
                        block[slot(frame)] = predicted;
                    }
                }
            };
            for change in replay.changes_within(seat, self.frame..end_frame) {
                fill(&mut self.block, unfilled..change.frame, *predicted);
                self.block[slot(change.frame)] = change.input;
                unfilled = change.frame + 1;
                *predicted = G::PREDICTION.after(change.input);
            }
            fill(&mut self.block, unfilled..end_frame, *predicted);
        }
    }

    fn finish(self, replay: &Replay<G>) -> Result<G, Failure> {
        let end = replay.end.ok_or(Failure::Unfinished(replay.frames))?;
        let last = self.state;
        if last.checksum() != end.checksum {
            Err(Failure::Checkpoint {
                frame: replay.frames,
                last_good: self.last_good,
            })
        } else if last.is_over() != (end.ending == Ending::Finished) {
            Err(Failure::WrongEnding)
        } else {
            Ok(last)
        }
    }
}

#[cfg(all(test, feature = "tool"))]
mod tests {
    use serde::{Deserialize, Serialize};
    use twinwell_core::Mulberry32;

    use super::*;
    use crate::Header;

    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    struct Sum(u32);

    impl Simulation for Sum {
        type Setup = ();
        type Input = u8;
        type Event = ();
        const NAME: &'static str = "sum";

        fn players(_: &()) -> usize {
            1
        }

        fn start(_: &(), seed: u32) -> Self {
            Self(seed)
        }

        fn step(&mut self, _: &(), inputs: &[u8], _: &mut dyn FnMut(())) {
            self.0 += u32::from(inputs[0]);
        }

        fn is_over(&self) -> bool {
            false
        }
    }

    /// The state is nudged at `wrong_frame`, which playback cannot repeat.
    fn file(frames: u32, wrong_frame: u32) -> Vec<u8> {
        let mut replay = Replay::with_checkpoints(Header::new((), 1), 7000).unwrap();
        let mut game = Sum(1);
        let mut rng = Mulberry32::new(1);
        let mut held = 0;
        for frame in 0..frames {
            if rng.below(50) == 0 {
                held = rng.below(9) as u8;
            }
            game.0 += u32::from(held) + u32::from(frame == wrong_frame);
            replay.push(&[held], &game);
        }
        replay.finish(Ending::FrameLimit, &game);
        replay.to_bytes().unwrap()
    }

    #[test]
    fn streaming_gives_the_verdict_that_the_whole_file_does() {
        let mut rng = Mulberry32::new(1);
        for wrong_frame in [u32::MAX, 100, 19_000, 39_999] {
            let file = file(40_000, wrong_frame);
            let mut variants = vec![file.clone(), [&file[..], b"x"].concat()];
            for _ in 0..8 {
                let at = 5 + rng.below(file.len() as u32 - 5);
                let mut flipped = file.clone();
                flipped[at as usize] ^= 4;
                variants.extend([flipped, file[..at as usize].to_vec()]);
            }
            for bytes in variants {
                let whole = Replay::<Sum>::from_bytes(&bytes).map(|replay| Played {
                    frames: replay.frames,
                    result: replay.verify(),
                });
                let streamed = Replay::<Sum>::verify_stream(&bytes[..]);
                assert_eq!(format!("{streamed:?}"), format!("{whole:?}"));
            }
        }
    }

    #[test]
    fn streaming_holds_no_more_of_a_longer_file() {
        let [short, long] = [40_000, 400_000].map(|frames| {
            let file = file(frames, u32::MAX);
            let verify = || {
                assert!(
                    Replay::<Sum>::verify_stream(&file[..])
                        .unwrap()
                        .result
                        .is_ok()
                )
            };
            allocation_counter::measure(verify).bytes_max
        });
        assert!(long < 2 * short, "{short} bytes, and then {long}");
    }
}
