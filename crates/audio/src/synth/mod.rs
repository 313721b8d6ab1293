//! Signal processing that knows nothing of the game. It allocates only in constructors.

mod filter;
mod limiter;
mod oscillator;
mod patch;
mod reverb;
mod voice;

pub(crate) use filter::Pass;
pub(crate) use limiter::Limiter;
pub(crate) use oscillator::Wave;
pub(crate) use patch::{Note, Patch};
pub(crate) use reverb::Reverb;
pub(crate) use voice::Voices;

pub(crate) const SAMPLES_PER_SECOND: u32 = 48_000;
pub(crate) const SAMPLE_SECONDS: f32 = 1.0 / SAMPLES_PER_SECOND as f32;
/// Envelopes and sweeps move, and notes start, once in this many samples.
pub(crate) const BLOCK_SAMPLES: usize = 32;
pub(crate) const BLOCK_SECONDS: f32 = BLOCK_SAMPLES as f32 * SAMPLE_SECONDS;

/// Left and right.
pub(crate) type Stereo = [f32; 2];
pub(crate) type Block = [Stereo; BLOCK_SAMPLES];

/// A block of sound, and what it sends to the reverb.
#[derive(Default)]
pub(crate) struct Bus {
    pub(crate) dry: Block,
    pub(crate) send: [f32; BLOCK_SAMPLES],
}

/// A straight line across one block, which ends at `to`. A gain that jumped instead would click.
fn ramp(from: f32, to: f32) -> [f32; BLOCK_SAMPLES] {
    std::array::from_fn(|at| from + (to - from) * (at + 1) as f32 / BLOCK_SAMPLES as f32)
}

/// White noise, from -1 to 1.
pub(crate) fn noise(rng: &mut twinwell_core::Mulberry32) -> f32 {
    rng.next_f64() as f32 * 2.0 - 1.0
}
