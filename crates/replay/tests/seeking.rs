//! What seeking costs, in steps, clones and memory.

use std::cell::Cell;

use serde::{Deserialize, Serialize, Serializer};
use twinwell_core::{Mulberry32, Simulation};
use twinwell_replay::{Header, Playhead, Replay};

const KB: usize = 1000;
const MB: usize = 1000 * KB;
const HOUR_FRAMES: u32 = 216_000;

#[derive(Clone, Copy, Default)]
struct Counts {
    steps: u32,
    clones: u32,
    live_bytes: usize,
    peak_bytes: usize,
}

thread_local!(static COUNTS: Cell<Counts> = Cell::default());

fn count(change: impl FnOnce(&mut Counts)) {
    let mut counts = COUNTS.get();
    change(&mut counts);
    counts.peak_bytes = counts.peak_bytes.max(counts.live_bytes);
    COUNTS.set(counts);
}

/// Counts as so many bytes of heap, and encodes as that many, but takes no time to clone.
#[derive(Deserialize)]
struct Ballast(usize);

impl Ballast {
    fn new(bytes: usize) -> Self {
        count(|counts| counts.live_bytes += bytes);
        Self(bytes)
    }
}

impl Clone for Ballast {
    fn clone(&self) -> Self {
        count(|counts| counts.clones += 1);
        Self::new(self.0)
    }
}

impl Drop for Ballast {
    fn drop(&mut self) {
        count(|counts| counts.live_bytes -= self.0);
    }
}

impl Serialize for Ballast {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        static ZEROS: [u8; 2 * MB] = [0; 2 * MB];
        serializer.serialize_bytes(&ZEROS[..self.0])
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct Counter {
    total: u32,
    ballast: Ballast,
    /// Real memory, which bincode would store in an eighth of the space.
    zeros: Vec<u64>,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Sizes {
    ballast_bytes: usize,
    growth_bytes: usize,
    zeros: usize,
}

impl Simulation for Counter {
    type Setup = Sizes;
    type Input = u8;
    type Event = ();
    const NAME: &'static str = "counter";

    fn players(_: &Sizes) -> usize {
        1
    }

    fn start(sizes: &Sizes, _: u32) -> Self {
        Self {
            total: 0,
            ballast: Ballast::new(sizes.ballast_bytes),
            zeros: vec![0; sizes.zeros],
        }
    }

    fn step(&mut self, sizes: &Sizes, inputs: &[u8], _: &mut dyn FnMut(())) {
        self.total += u32::from(inputs[0]);
        self.ballast.0 += sizes.growth_bytes;
        count(|counts| {
            counts.steps += 1;
            counts.live_bytes += sizes.growth_bytes;
        });
    }

    fn is_over(&self) -> bool {
        false
    }

    fn checksum(&self) -> u64 {
        0
    }
}

/// Its inputs are 0, 1, 0, 1 and so on.
fn record(sizes: Sizes, frames: u32) -> Replay<Counter> {
    let mut replay = Replay::new(Header::new(sizes, 0)).unwrap();
    let state = Counter::start(&Sizes::default(), 0);
    for frame in 0..frames {
        replay.push(&[(frame % 2) as u8], &state);
    }
    replay
}

fn of_size(ballast_bytes: usize) -> Sizes {
    Sizes {
        ballast_bytes,
        ..Sizes::default()
    }
}

/// Returns the steps and clones that it took.
#[track_caller]
fn seek(playhead: &mut Playhead<Counter>, replay: &Replay<Counter>, frame: u32) -> (u32, u32) {
    let before = COUNTS.get();
    playhead.seek(replay, frame);
    assert_eq!(
        (playhead.frame(), playhead.state().total),
        (frame, frame / 2)
    );
    let after = COUNTS.get();
    (after.steps - before.steps, after.clones - before.clones)
}

/// Returns the average steps and clones for each frame.
fn play_backwards(
    playhead: &mut Playhead<Counter>,
    replay: &Replay<Counter>,
    frames: u32,
) -> (f64, f64) {
    let start = playhead.frame();
    let (mut steps, mut clones) = (0.0, 0.0);
    for frame in (start - frames..start).rev() {
        let cost = seek(playhead, replay, frame);
        steps += f64::from(cost.0);
        clones += f64::from(cost.1);
    }
    (steps / f64::from(frames), clones / f64::from(frames))
}

#[test]
fn any_seek_in_an_hour_of_a_small_state_takes_under_32_steps() {
    let replay = record(of_size(KB), HOUR_FRAMES);
    let mut playhead = Playhead::new(&replay);
    seek(&mut playhead, &replay, HOUR_FRAMES);
    let mut rng = Mulberry32::new(1);
    for _ in 0..500 {
        let (steps, clones) = seek(&mut playhead, &replay, rng.below(HOUR_FRAMES));
        assert!(steps < 32 && clones <= 32, "{steps} steps, {clones} clones");
    }
}

#[test]
fn playing_backwards_takes_a_few_steps_a_frame_and_stays_within_the_budget() {
    for (bytes, most_steps) in [(KB, 1.0), (100 * KB, 2.0), (MB, 5.0)] {
        COUNTS.take();
        let replay = record(of_size(bytes), HOUR_FRAMES);
        let mut playhead = Playhead::new(&replay);
        seek(&mut playhead, &replay, HOUR_FRAMES);
        let (steps, clones) = play_backwards(&mut playhead, &replay, 20_000);
        assert!(
            steps <= most_steps && clones <= 2.0,
            "{bytes}: {steps} steps, {clones} clones"
        );

        // Beside the snapshots there is the playhead's state, and for a moment the one before it.
        let budget = Playhead::<Counter>::DEFAULT_BUDGET_BYTES;
        assert!(COUNTS.get().peak_bytes <= budget + 2 * bytes);
    }
}

#[test]
fn playing_backwards_stays_cheap_after_playing_on_from_an_earlier_seek() {
    let replay = record(of_size(MB), HOUR_FRAMES);
    let mut playhead = Playhead::new(&replay);
    for frame in [HOUR_FRAMES, 3000, 8000] {
        seek(&mut playhead, &replay, frame);
    }
    let (steps, _) = play_backwards(&mut playhead, &replay, 5000);
    assert!(steps < 6.0, "{steps} steps");
}

#[test]
fn any_budget_holds_through_any_seeks_while_the_state_grows() {
    const FRAMES: u32 = 2000;
    for seed in 0..60 {
        let mut rng = Mulberry32::new(seed);
        let sizes = Sizes {
            ballast_bytes: rng.below(20_000) as usize,
            growth_bytes: (rng.below(2) * rng.below(100)) as usize,
            zeros: 0,
        };
        let budget = (seed as usize % 15).pow(5);
        let replay = record(sizes, FRAMES);
        let mut playhead = Playhead::with_budget(&replay, budget);
        for _ in 0..100 {
            let frame = match rng.below(3) {
                0 => rng.below(FRAMES + 1),
                _ => playhead.frame().saturating_sub(rng.below(4)),
            };
            seek(&mut playhead, &replay, frame);
            let kept = COUNTS.get().live_bytes - playhead.state().ballast.0;
            assert!(kept <= budget, "seed {seed}: {kept} bytes");
        }
    }
}

#[test]
fn the_budget_holds_for_real_memory_that_encodes_small() {
    let sizes = Sizes {
        zeros: 100 * KB / 8,
        ..Sizes::default()
    };
    let replay = record(sizes, 5000);
    let allocated = allocation_counter::measure(|| {
        let mut playhead = Playhead::with_budget(&replay, 2 * MB);
        seek(&mut playhead, &replay, 5000);
        play_backwards(&mut playhead, &replay, 100);
    });
    let peak = allocated.bytes_max as usize;
    assert!((MB..2 * MB + 200 * KB).contains(&peak), "{peak} bytes");
}
