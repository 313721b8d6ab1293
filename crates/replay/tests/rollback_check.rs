//! Each kind of fault that `verify --rollback` finds, at the frame where it finds it.
//!
//! Most of these faults last for one frame, so a check that left out any frame would miss them.

use std::{
    cell::Cell,
    collections::{BTreeMap, HashMap},
    rc::Rc,
};

use serde::{Deserialize, Serialize};
use twinwell_core::{Checksum, Simulation};
use twinwell_replay::{Ending, Failure, Header, Replay};

const FRAMES: u32 = 60;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
enum Fault {
    /// Differs only on the nth time that the frame is played.
    OnPlaying(u32),
    /// The same, in a field that the checksum leaves out.
    OutsideTheChecksum(u32),
    /// The same, in a field that only the checksum sees.
    OutsideSerde(u32),
    SharedBetweenClones,
    LostByClone,
    LostBySerde,
    DoesNotReadBack,
    DoesNotEncode,
    OrderInTheChecksum,
    OrderOutsideTheChecksum,
}

thread_local!(static TIMES_PLAYED: Cell<u32> = const { Cell::new(0) });

#[derive(Default, Serialize, Deserialize)]
struct Faulty<const IS_PLAIN_DATA: bool> {
    frame: u32,
    value: u32,
    unhashed: u32,
    #[serde(skip)]
    unserialised: u32,
    #[serde(skip)]
    shared: Rc<Cell<u32>>,
    #[serde(skip)]
    is_clone: bool,
    /// The frame last played, unless serde has lost it.
    #[serde(skip)]
    cached_frame: u32,
    awkward: Option<Awkward>,
    hashed_map: HashMap<u32, ()>,
    unhashed_map: HashMap<u32, ()>,
}

#[derive(Clone, Serialize, Deserialize)]
enum Awkward {
    Skipping(#[serde(skip_deserializing)] u32, u8),
    Flattened {
        #[serde(flatten)]
        map: BTreeMap<String, u8>,
    },
}

impl<const IS_PLAIN_DATA: bool> Clone for Faulty<IS_PLAIN_DATA> {
    fn clone(&self) -> Self {
        Self {
            is_clone: true,
            shared: self.shared.clone(),
            awkward: self.awkward.clone(),
            hashed_map: self.hashed_map.clone(),
            unhashed_map: self.unhashed_map.clone(),
            ..*self
        }
    }
}

impl<const IS_PLAIN_DATA: bool> Simulation for Faulty<IS_PLAIN_DATA> {
    /// The fault, and its frame.
    type Setup = (Fault, u32);
    type Input = u8;
    type Event = ();
    const NAME: &'static str = "faulty";
    const IS_IDENTICAL: Option<fn(&Self, &Self) -> bool> = if IS_PLAIN_DATA {
        Some(|left, right| {
            let numbers =
                |state: &Self| [state.frame, state.value, state.unhashed, state.unserialised];
            numbers(left) == numbers(right)
        })
    } else {
        None
    };

    fn players(_: &(Fault, u32)) -> usize {
        1
    }

    fn start(_: &(Fault, u32), _: u32) -> Self {
        TIMES_PLAYED.set(0);
        Self::default()
    }

    fn step(&mut self, &(fault, frame): &(Fault, u32), _: &[u8], _: &mut dyn FnMut(())) {
        let has_lost_cache = self.cached_frame != self.frame;
        *self = Self {
            frame: self.frame + 1,
            cached_frame: self.frame + 1,
            shared: self.shared.clone(),
            is_clone: self.is_clone,
            ..Self::default()
        };
        if self.frame != frame {
            return;
        }
        TIMES_PLAYED.set(TIMES_PLAYED.get() + 1);
        let is_time = |time| u32::from(TIMES_PLAYED.get() == time);
        let map = || (0..50).map(|key| (key, ())).collect();
        match fault {
            Fault::OnPlaying(time) => self.value = is_time(time),
            Fault::OutsideTheChecksum(time) => self.unhashed = is_time(time),
            Fault::OutsideSerde(time) => self.unserialised = is_time(time),
            Fault::SharedBetweenClones => self.value = self.shared.replace(1),
            Fault::LostByClone => self.value = self.is_clone.into(),
            Fault::LostBySerde => self.value = has_lost_cache.into(),
            Fault::DoesNotReadBack => self.awkward = Some(Awkward::Skipping(9, 9)),
            Fault::DoesNotEncode => self.awkward = Some(Awkward::Flattened { map: [].into() }),
            Fault::OrderInTheChecksum => self.hashed_map = map(),
            Fault::OrderOutsideTheChecksum => self.unhashed_map = map(),
        }
    }

    fn is_over(&self) -> bool {
        false
    }

    fn checksum(&self) -> u64 {
        Checksum::of(&(self.frame, self.value, self.unserialised, &self.hashed_map))
    }
}

fn verify<const IS_PLAIN_DATA: bool>(fault: Fault, frame: u32) -> Result<(), Failure> {
    let mut replay = Replay::<Faulty<IS_PLAIN_DATA>>::new(Header::new((fault, frame), 3)).unwrap();
    let mut game = replay.header().start();
    for _ in 0..FRAMES {
        game.step(&(fault, frame), &[0], &mut |()| {});
        replay.push(&[0], &game);
    }
    replay.finish(Ending::FrameLimit, &game);
    replay.verify_with_rollback().map(drop)
}

/// Plants the fault at each frame in turn. It must be found `delay` frames later.
#[track_caller]
fn assert_found(fault: Fault, delay: u32, pass: &str, fields: &str) {
    for frame in 2..FRAMES {
        let failure = verify::<false>(fault, frame).unwrap_err();
        // Comparing copies must find the same. Plain data has no `HashMap`.
        if fault != Fault::OrderInTheChecksum {
            assert_eq!(verify::<true>(fault, frame).unwrap_err(), failure);
        }
        let report = failure.to_string();
        let start = format!("frame {} differs {pass}", frame + delay);
        assert!(
            report.starts_with(&start) && report.contains(fields),
            "{fault:?} at frame {frame}: {report}"
        );
    }
}

const RESTORED: &str = "when played again from a snapshot";
const CORRECTED: &str = "after wrong predictions";
const THROUGH_SERDE: &str = "after the state passes through serde";

#[test]
fn every_pass_compares_both_the_fields_and_the_checksum_of_every_frame() {
    // The first playing is the straight one, and the third is the wrong prediction.
    for (time, pass) in [(2, RESTORED), (4, CORRECTED), (5, THROUGH_SERDE)] {
        assert_found(Fault::OnPlaying(time), 0, pass, ": value: 0 != 1");
        assert_found(Fault::OutsideTheChecksum(time), 0, pass, "unhashed: 0 != 1");
        assert_found(Fault::OutsideSerde(time), 0, pass, "the checksum, though");
    }
}

#[test]
fn a_clone_that_is_no_true_snapshot_is_found() {
    assert_found(Fault::SharedBetweenClones, 0, RESTORED, "value: 0 != 1");
    assert_found(Fault::LostByClone, 0, RESTORED, "value: 0 != 1");
}

#[test]
fn the_state_passes_through_serde_before_every_frame() {
    assert_found(Fault::LostBySerde, 0, THROUGH_SERDE, "value: 0 != 1");
    assert_found(Fault::DoesNotReadBack, 1, "when the state is saved", "read");
    assert_found(Fault::DoesNotEncode, 0, THROUGH_SERDE, "MustHaveLength");
}

#[test]
fn a_maps_order_matters_only_if_the_checksum_sees_it() {
    assert_found(Fault::OrderInTheChecksum, 0, RESTORED, "another order");
    assert_eq!(verify::<false>(Fault::OrderOutsideTheChecksum, 10), Ok(()));
}
