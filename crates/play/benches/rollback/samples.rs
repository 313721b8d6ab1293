//! The times of updates that played one new frame, by how far they rolled back.

use std::{collections::BTreeMap, time::Duration};

/// A depth that is met less often than this has no median worth showing.
const MIN_SAMPLES: usize = 100;

#[derive(Default)]
pub(crate) struct Samples(BTreeMap<u32, Vec<Duration>>);

impl Samples {
    pub(crate) fn add(&mut self, depth: u32, time: Duration) {
        self.0.entry(depth).or_default().push(time);
    }

    pub(crate) fn deepest(&self) -> u32 {
        let mut depths = self.0.iter();
        *depths
            .rfind(|(_, times)| times.len() >= MIN_SAMPLES)
            .unwrap()
            .0
    }

    /// With the number of samples.
    pub(crate) fn median(&mut self, depth: u32) -> (Duration, usize) {
        let times = self.0.get_mut(&depth).unwrap();
        times.sort();
        (times[times.len() / 2], times.len())
    }
}
