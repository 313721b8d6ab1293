//! Plays a replay again, and checks it against its stored checksums and ending.

use std::ops::Range;

use twinwell_core::{Prediction, Simulation};

use crate::{
    Ending, Failure, Pass, Replay,
    failure::check_invariant,
    panics,
    playhead::Cursor,
    rollback_check::check_rollback,
    seat_change::{play_frame, seat_changes_within},
};

/// A replay that has been read and played.
#[cfg(feature = "tool")]
#[derive(Debug)]
pub(crate) struct Played<G> {
    pub(crate) frames: u32,
    /// They are not checked, since that needs inputs that a stream has not kept.
    pub(crate) has_signatures: bool,
    /// What [`Replay::verify`] gives, except that a broken invariant has its checkpoint's frame.
    pub(crate) result: Result<G, Failure>,
}

impl<G: Simulation> Replay<G> {
    /// Plays the replay, checking every checksum and the result. Returns the last state.
    ///
    /// The game's [`invariant`](Simulation::invariant) is checked with each checksum and at the end.
    /// If it is broken there, the replay is played again to find the first frame that breaks it.
    ///
    /// A panic in the game is returned as [`Failure::Panic`]. The program's panic hook still sees
    /// it, and so do its log and crash reporter. To learn the panic's location, the first call puts
    /// a hook in front of that one.
    pub fn verify(&self) -> Result<G, Failure> {
        if let Some(frame) = self.first_oversize_frame {
            return Err(Failure::InputTooLarge(frame));
        }
        let mut check = Check::start(self)?;
        let result = check.play(self).and_then(|()| check.finish(self));
        result.map_err(|failure| self.at_first_broken_frame(failure))
    }

    /// Like [`verify`](Self::verify), but first does all that rollback does to a state: restores
    /// snapshots, plays wrong predictions before the right inputs, and takes it through serde.
    /// That finds state outside the snapshot, and names the first field that it affects. The
    /// invariant is checked on every frame, with the right inputs and with the wrong ones.
    pub fn verify_with_rollback(&self) -> Result<G, Failure> {
        check_rollback(self)?;
        self.verify()
    }

    /// Moves a broken invariant back from its checkpoint to the first frame that breaks it.
    pub(crate) fn at_first_broken_frame(&self, failure: Failure) -> Failure {
        let Failure::Invariant { frame: latest, .. } = failure else {
            return failure;
        };
        let search = || {
            let mut cursor = Cursor::new(self);
            while cursor.frame < latest {
                check_invariant(
                    &cursor.state,
                    &self.header.setup,
                    cursor.frame,
                    Pass::Straight,
                )?;
                cursor.step(self, &mut |_| {});
            }
            Ok(())
        };
        match panics::catch(search) {
            Ok(Err(earlier)) => earlier,
            Ok(Ok(())) | Err(_) => failure,
        }
    }

    /// Verifies a file a record at a time, so that memory does not grow with its length.
    #[cfg(feature = "tool")]
    pub(crate) fn verify_stream(source: impl std::io::Read) -> Result<Played<G>, crate::Error> {
        let mut reader = crate::container::Reader::new(source)?;
        let mut replay = Self::read_header(&mut reader)?;
        let mut so_far = Check::start(&replay);
        // Reading goes on after a failure, since damage further on is the better explanation.
        replay.read_records(&mut reader, |replay| {
            if let Ok(check) = &mut so_far
                && let Err(failure) = check.play(replay)
            {
                so_far = Err(failure);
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
            has_signatures: !matches!(crate::signing::Signatures::read(&replay), Ok(None)),
            result: so_far.and_then(|check| check.finish(&replay)),
        })
    }
}

/// Inputs are laid out this many frames at a time, which is faster than a `Cursor` finding each.
const BLOCK_FRAMES: u32 = 1024;

/// A verification under way.
struct Check<G: Simulation> {
    /// How many frames have been played, counting one that is being played.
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
    fn start(replay: &Replay<G>) -> Result<Self, Failure> {
        let state = panics::catch(|| replay.header.start())
            .map_err(|panic| Failure::panic(0, Pass::Straight, panic))?;
        Ok(Self {
            frame: 0,
            state,
            last_good: 0,
            predicted: vec![G::Input::default(); replay.seats()],
            block: Vec::new(),
        })
    }

    /// Plays to the replay's end. Before a second call, its checkpoints so far must be cleared.
    fn play(&mut self, replay: &Replay<G>) -> Result<(), Failure> {
        self.catching_panics(|check| {
            for &checksum in &replay.checkpoints {
                check.play_until(check.last_good + replay.checkpoint_frames, replay)?;
                check.check_invariant(replay)?;
                if check.state.checksum() as u32 != checksum {
                    return Err(check.wrong_checksum());
                }
                check.last_good = check.frame;
            }
            check.play_until(replay.frames, replay)
        })
    }

    fn catching_panics(
        &mut self,
        work: impl FnOnce(&mut Self) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        match panics::catch(|| work(self)) {
            Ok(result) => result,
            Err(panic) => Err(Failure::panic(self.frame, Pass::Straight, panic)),
        }
    }

    fn play_until(&mut self, frame: u32, replay: &Replay<G>) -> Result<(), Failure> {
        let setup = &replay.header.setup;
        while self.frame < frame {
            // A frame with seat changes is a block by itself, so that no other need look for any.
            let mut end_frame = frame.min(self.frame + BLOCK_FRAMES);
            if let [next, ..] = seat_changes_within(&replay.seat_changes, self.frame..end_frame) {
                end_frame = next.frame.max(self.frame + 1);
            }
            let seat_changes = replay.seat_changes_at(self.frame);
            self.lay_out(end_frame, replay);
            for inputs in self.block.chunks_exact(self.predicted.len()) {
                if self.state.is_over() {
                    return Err(Failure::EndsEarly(self.frame));
                }
                self.frame += 1;
                play_frame(&mut self.state, setup, seat_changes, inputs, &mut |_| {});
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

    fn finish(mut self, replay: &Replay<G>) -> Result<G, Failure> {
        self.catching_panics(|check| {
            // These come first, so that a replay that is cut at a failure repeats it.
            check.check_invariant(replay)?;
            let checksum = check.state.checksum();
            let is_over = check.state.is_over();

            let end = replay.end.ok_or(Failure::Unfinished(replay.frames))?;
            if checksum != end.checksum {
                Err(check.wrong_checksum())
            } else if is_over != (end.ending == Ending::Finished) {
                Err(Failure::WrongEnding)
            } else {
                Ok(())
            }
        })?;
        Ok(self.state)
    }

    fn check_invariant(&self, replay: &Replay<G>) -> Result<(), Failure> {
        let setup = &replay.header.setup;
        check_invariant(&self.state, setup, self.frame, Pass::Straight)
    }

    fn wrong_checksum(&self) -> Failure {
        Failure::Checkpoint {
            frame: self.frame,
            last_good: self.last_good,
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
                    has_signatures: false,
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
