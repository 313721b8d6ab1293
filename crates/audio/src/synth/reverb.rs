//! The sound of a room.

use fft_convolver::FFTConvolver;
use twinwell_core::Mulberry32;

use super::{BLOCK_SAMPLES, Bus, Pass, SAMPLE_SECONDS, filter::Filter, noise};

/// Convolving in chunks is cheap, and the 21 ms that it costs serve as the room's first echo.
const CHUNK_SAMPLES: usize = 1024;
/// 1.5 seconds, in which the impulse falls by 60 dB.
const IMPULSE_SAMPLES: usize = 70 * CHUNK_SAMPLES;
const _: () = assert!(CHUNK_SAMPLES.is_multiple_of(BLOCK_SAMPLES));

/// Convolves the sound with decaying noise. Each ear has its own noise, which makes the room wide.
pub(crate) struct Reverb {
    convolvers: [FFTConvolver<f32>; 2],
    sent: [f32; CHUNK_SAMPLES],
    returning: [[f32; CHUNK_SAMPLES]; 2],
    position: usize,
}

impl Reverb {
    pub(crate) fn new() -> Self {
        let convolvers = [1, 2].map(|seed| {
            let mut convolver = FFTConvolver::default();
            convolver
                .init(CHUNK_SAMPLES, &impulse(seed))
                .expect("the chunk is not empty");
            convolver
        });
        let silence = [0.0; CHUNK_SAMPLES];
        Self {
            convolvers,
            sent: silence,
            returning: [silence; 2],
            position: 0,
        }
    }

    /// Takes the bus's send, and adds the room to its dry sound.
    pub(crate) fn mix(&mut self, bus: &mut Bus) {
        for ((dry, send), at) in bus.dry.iter_mut().zip(bus.send).zip(self.position..) {
            self.sent[at] = send;
            dry[0] += self.returning[0][at];
            dry[1] += self.returning[1][at];
        }
        self.position = (self.position + BLOCK_SAMPLES) % CHUNK_SAMPLES;
        if self.position == 0 {
            for (convolver, returning) in self.convolvers.iter_mut().zip(&mut self.returning) {
                let convolved = convolver.process(&self.sent, returning);
                debug_assert!(convolved.is_ok());
            }
        }
    }
}

/// It darkens as it fades, as a real room does, and has no bass to muddy the mix.
fn impulse(seed: u32) -> Vec<f32> {
    let mut rng = Mulberry32::new(seed);
    let mut darken = Filter::default();
    let mut thin = Filter::default();
    thin.tune(220.0);
    let mut samples: Vec<f32> = (0..IMPULSE_SAMPLES)
        .map(|at| {
            darken.tune(1500.0 + 6000.0 * (-2.5 * at as f32 * SAMPLE_SECONDS).exp());
            let coloured = thin.next(Pass::High, darken.next(Pass::Low, noise(&mut rng)));
            coloured * 0.001_f32.powf(at as f32 / IMPULSE_SAMPLES as f32)
        })
        .collect();
    // Its energy lies in a quarter of the spectrum, where this leaves a gain of about 1.
    let energy: f32 = samples.iter().map(|sample| sample * sample).sum();
    let scale = 0.5 / energy.sqrt();
    for sample in &mut samples {
        *sample *= scale;
    }
    samples
}
