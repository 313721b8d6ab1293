use std::ops::Range;

use twinwell_core::{Prediction, Simulation};

use crate::{Ending, Replay, probe::Probe};

/// Why a replay failed verification. A frame number counts the frames played.
#[derive(Clone, Debug, thiserror::Error, PartialEq, Eq)]
#[non_exhaustive]
pub enum Failure {
    /// It has no ending, though all that it holds is consistent.
    #[error(
        "unfinished: it stops after frame {0} with no ending, so the game was killed or the file cut short"
    )]
    Unfinished(u32),
    /// The simulation no longer gives a stored checksum.
    #[error(
        "the checkpoint at frame {frame} does not match; the last good one is at frame {last_good}"
    )]
    #[non_exhaustive]
    Checkpoint {
        /// The first bad checkpoint.
        frame: u32,
        /// The one before it.
        last_good: u32,
    },
    /// The game ends before the replay does.
    #[error("the game ends at frame {0}, but the replay goes on")]
    EndsEarly(u32),
    /// The stored ending is not how the game stands.
    #[error("the stored result is not how the game stands after its last frame")]
    WrongEnding,
    /// The same inputs gave another state.
    #[error("frame {frame} differs {when}: {fields}")]
    #[non_exhaustive]
    NotDeterministic {
        /// The first frame that differs.
        frame: u32,
        /// What was done to the state, and what to suspect.
        when: &'static str,
        /// The fields that differ, with both values.
        fields: String,
    },
}

impl<G: Simulation> Replay<G> {
    /// Plays the replay, checking every checksum and the result. Returns the last state.
    pub fn verify(&self) -> Result<G, Failure> {
        let mut check = Check::new(self);
        check.play(self)?;
        check.finish(self)
    }

    /// Like [`verify`](Self::verify), but first does all that rollback does to a state: restores
    /// snapshots, plays wrong predictions before the right inputs, and takes it through serde.
    /// That finds state outside the snapshot, and names the first field that it affects.
    pub fn verify_with_rollback(&self) -> Result<G, Failure> {
        Probe::new(self).run()?;
        self.verify()
    }

    /// Verifies a file a record at a time, so that memory does not grow with its length. Gives its
    /// frames, and what [`verify`](Self::verify) would.
    #[cfg(feature = "tool")]
    pub(crate) fn verify_stream(
        source: impl std::io::Read,
    ) -> Result<(u32, Result<G, Failure>), crate::Error> {
        let mut reader = crate::container::Reader::new(source)?;
        let mut window = Self::read_header(&mut reader)?;
        let (mut check, mut so_far) = (Check::new(&window), Ok(()));
        // Reading goes on after a failure, since damage further on is the better explanation.
        window.read_records(&mut reader, |window| {
            if so_far.is_ok() {
                so_far = check.play(window);
            }
            window.checkpoints.clear();
            window.changes.iter_mut().for_each(Vec::clear);
        })?;
        if window.end.is_some() {
            reader.expect_end()?;
        }
        Ok((window.frames, so_far.and_then(|()| check.finish(&window))))
    }
}

/// Inputs are laid out this many frames at a time, which is faster than a `Cursor` finding each.
const BLOCK_FRAMES: u32 = 1024;

/// A verification under way.
struct Check<G: Simulation> {
    frame: u32,
    state: G,
    last_good: u32,
    /// Each seat's input, should its next frame not change it.
    predicted: Vec<G::Input>,
    /// Every seat's input for each frame in turn.
    block: Vec<G::Input>,
}

impl<G: Simulation> Check<G> {
    fn new(replay: &Replay<G>) -> Self {
        let predicted = vec![G::Input::default(); replay.changes.len()];
        Self {
            frame: 0,
            state: replay.header.start(),
            last_good: 0,
            predicted,
            block: Vec::new(),
        }
    }

    /// Plays to the end of a replay that holds only the checkpoints not yet reached.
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
                self.state.step(&replay.header.setup, inputs, &mut |_| {});
                self.frame += 1;
            }
        }
        Ok(())
    }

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
                if G::PREDICTION != Prediction::Nothing {
                    frames.for_each(|frame| block[slot(frame)] = predicted);
                }
            };
            for (at, input) in replay.changes_within(seat, self.frame..end_frame) {
                fill(&mut self.block, unfilled..*at, *predicted);
                self.block[slot(*at)] = *input;
                (unfilled, *predicted) = (at + 1, G::PREDICTION.after(*input));
            }
            fill(&mut self.block, unfilled..end_frame, *predicted);
        }
    }

    fn finish(self, replay: &Replay<G>) -> Result<G, Failure> {
        let (ending, checksum) = replay.end.ok_or(Failure::Unfinished(replay.frames))?;
        let last = self.state;
        if last.checksum() != checksum {
            Err(Failure::Checkpoint {
                frame: replay.frames,
                last_good: self.last_good,
            })
        } else if last.is_over() != (ending == Ending::Finished) {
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
        let (mut game, mut rng, mut held) = (Sum(1), Mulberry32::new(1), 0);
        for frame in 0..frames {
            held = if rng.below(50) == 0 {
                rng.below(9) as u8
            } else {
                held
            };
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
                let (mut flipped, at) = (file.clone(), 5 + rng.below(file.len() as u32 - 5));
                flipped[at as usize] ^= 4;
                variants.extend([flipped, file[..at as usize].to_vec()]);
            }
            for bytes in variants {
                let whole = Replay::<Sum>::from_bytes(&bytes).map(|it| (it.frames, it.verify()));
                let streamed = Replay::<Sum>::verify_stream(&bytes[..]);
                assert_eq!(format!("{streamed:?}"), format!("{whole:?}"));
            }
        }
    }

    #[test]
    fn streaming_holds_no_more_of_a_longer_file() {
        let [short, long] = [40_000, 400_000].map(|frames| {
            let file = file(frames, u32::MAX);
            let verify = || assert!(Replay::<Sum>::verify_stream(&file[..]).unwrap().1.is_ok());
            allocation_counter::measure(verify).bytes_max
        });
        assert!(long < 2 * short, "{short} bytes, and then {long}");
    }
}
