//! The runs that are worth playing on from: for each feature, the one that reached it soonest.

use std::{
    collections::{BTreeMap, HashSet},
    sync::Arc,
};

use serde::Serialize;
use twinwell_codec::{decode, encode};
use twinwell_core::Simulation;

use super::features::Feature;
use crate::{Error, Header, Origin, Replay, SeatChange, replay::Change, tool::generate::Dice};

/// Roughly what a run costs beyond the frames that it plays again.
const RUN_COST_FRAMES: f64 = 30.0;

/// A replay's inputs as bytes, so that threads can share a game's types whether or not they are `Send`.
#[derive(Clone)]
pub(super) struct Packed {
    /// Apart, since it may be large, and many runs have the same.
    setup: Arc<[u8]>,
    seed: u32,
    empty_seats: Vec<usize>,
    frames: u32,
    changes: Vec<u8>,
    seat_changes: Vec<SeatChange>,
    /// The inputs of one more frame.
    last_inputs: Option<Vec<u8>>,
}

/// For each seat, its stored inputs with their frames.
type Changes<I> = Vec<Vec<(u32, I)>>;

impl Packed {
    pub(super) fn of<G: Simulation>(replay: &Replay<G>) -> Result<Self, Error> {
        let pair = |change: &Change<G::Input>| (change.frame, change.input);
        let seats = replay.changes.iter();
        let changes: Changes<_> = seats.map(|seat| seat.iter().map(pair).collect()).collect();
        let header = replay.header();
        let unencodable = |error: twinwell_codec::EncodeError| Error::Encoding(error.to_string());
        Ok(Self {
            setup: encode(&header.setup).map_err(unencodable)?.into(),
            seed: header.seed,
            empty_seats: header.empty_seats.clone(),
            frames: replay.frames(),
            changes: encode(&changes).map_err(unencodable)?,
            seat_changes: replay.seat_changes().to_vec(),
            last_inputs: None,
        })
    }

    /// Sets a frame to follow the replay's own, in place of any that was set before.
    pub(super) fn end_with(&mut self, inputs: &[impl Serialize]) {
        self.last_inputs = encode(&inputs).ok();
    }

    pub(super) fn frames(&self) -> u32 {
        self.frames
    }

    pub(super) fn unpack<G: Simulation>(&self) -> Result<Replay<G>, Error> {
        let unreadable = || Error::Encoding(format!("it {}", twinwell_codec::DOES_NOT_READ_BACK));
        let mut header = Header::new(decode(&self.setup).ok_or_else(unreadable)?, self.seed);
        header.empty_seats.clone_from(&self.empty_seats);
        header.origin = Origin::Script;

        let mut replay = Replay::unchecked(header)?;
        let changes: Changes<_> = decode(&self.changes).ok_or_else(unreadable)?;
        for (stored, pairs) in replay.changes.iter_mut().zip(changes) {
            stored.extend(
                pairs
                    .into_iter()
                    .map(|(frame, input)| Change { frame, input }),
            );
        }
        replay.frames = self.frames;
        replay.seat_changes.clone_from(&self.seat_changes);
        if let Some(bytes) = &self.last_inputs {
            replay.push_inputs(&decode::<Vec<_>>(bytes).ok_or_else(unreadable)?);
        }
        Ok(replay)
    }
}

/// A moment of an earlier run.
#[derive(Clone)]
pub(super) struct Moment {
    pub(super) run: Arc<Packed>,
    pub(super) frame: u32,
}

#[derive(Clone)]
struct Entry {
    soonest: Moment,
    /// How many runs have reached the feature.
    arrivals: u64,
    /// How many have set out from it.
    departures: u64,
}

impl Entry {
    /// A feature that few runs reach is picked the most, since the states beyond it are the least
    /// explored. So is an early one, which is quick to play up to. Each pick lessens its weight.
    fn weight(&self) -> f64 {
        let cost = f64::from(self.soonest.frame) + RUN_COST_FRAMES;
        let visits = self.arrivals as f64 + self.departures as f64 / 4.0 + 4.0;
        1.0 / (visits * visits * cost)
    }
}

#[derive(Clone, Default)]
pub(super) struct Corpus {
    entries: BTreeMap<Feature, Entry>,
    setups: HashSet<Arc<[u8]>>,
    /// Each feature, and the sum of the weights up to it.
    weights: Vec<(Feature, f64)>,
}

impl Corpus {
    pub(super) fn features(&self) -> usize {
        self.entries.len()
    }

    pub(super) fn has(&self, feature: Feature) -> bool {
        self.entries.contains_key(&feature)
    }

    /// A moment to set out from, and the feature that it is kept for.
    pub(super) fn pick(&self, dice: &mut Dice) -> Option<(Feature, &Moment)> {
        let &(_, total) = self.weights.last()?;
        let target = dice.fraction() * total;
        let index = self.weights.partition_point(|&(_, sum)| sum < target);
        let &(feature, _) = self.weights.get(index)?;
        Some((feature, &self.entries[&feature].soonest))
    }

    /// Takes in a run that has been played. `origin` is the feature that it set out from.
    pub(super) fn add(
        &mut self,
        mut run: Packed,
        origin: Option<Feature>,
        seen: &[(Feature, u32)],
    ) {
        if let Some(known) = self.setups.get(&run.setup) {
            run.setup = known.clone();
        } else {
            self.setups.insert(run.setup.clone());
        }
        if let Some(entry) = origin.and_then(|feature| self.entries.get_mut(&feature)) {
            entry.departures += 1;
        }

        let run = Arc::new(run);
        for &(feature, frame) in seen {
            let moment = || Moment {
                run: run.clone(),
                frame,
            };
            let entry = self.entries.entry(feature).or_insert_with(|| Entry {
                soonest: moment(),
                arrivals: 0,
                departures: 0,
            });
            entry.arrivals += 1;
            if frame < entry.soonest.frame {
                entry.soonest = moment();
            }
        }
    }

    /// Call after a round of runs has been added, before the next is picked.
    pub(super) fn end_round(&mut self) {
        self.setups.retain(|setup| Arc::strong_count(setup) > 1);
        self.weights.clear();
        let mut sum = 0.0;
        for (&feature, entry) in &self.entries {
            sum += entry.weight();
            self.weights.push((feature, sum));
        }
    }
}
