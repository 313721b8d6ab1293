//! Keeps the mix from clipping.

use super::{BLOCK_SECONDS, Block, ramp};

/// About -1 dB, which leaves room for the peaks that resampling and AAC add.
const CEILING: f32 = 0.89;
const RECOVERY_SECONDS: f32 = 0.15;

/// Keeps every sample under the ceiling. It looks one block ahead, so the gain is already down
/// when a peak arrives, and no wave is squared off.
pub(crate) struct Limiter {
    waiting: Block,
    gain: f32,
}

impl Limiter {
    pub(crate) fn new() -> Self {
        Self {
            waiting: Block::default(),
            gain: 1.0,
        }
    }

    /// Takes a block, and returns the one before it.
    pub(crate) fn next(&mut self, coming: Block) -> Block {
        let mut block = std::mem::replace(&mut self.waiting, coming);
        let samples = block.as_flattened().iter().chain(coming.as_flattened());
        let peak = samples.fold(CEILING, |peak, sample| peak.max(sample.abs()));
        let recovered = self.gain + (1.0 - self.gain) * BLOCK_SECONDS / RECOVERY_SECONDS;
        let target = recovered.min(CEILING / peak);
        for (sample, gain) in block.iter_mut().zip(ramp(self.gain, target)) {
            *sample = sample.map(|side| side * gain);
        }
        self.gain = target;
        block
    }
}
