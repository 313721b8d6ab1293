//! These tests listen: they measure the samples, and not the notes behind them.

mod effects;
mod live;
mod music;
mod wav;

use std::f32::consts::TAU;

use crate::{
    mixer::Mixer,
    synth::{SAMPLE_SECONDS, SAMPLES_PER_SECOND, Stereo},
};

fn samples(seconds: f32) -> usize {
    (seconds * SAMPLES_PER_SECOND as f32) as usize
}

fn record(mixer: &mut Mixer, seconds: f32) -> Vec<Stereo> {
    let mut sound = vec![Stereo::default(); samples(seconds)];
    mixer.render(&mut sound);
    sound
}

fn peak(sound: &[Stereo]) -> f32 {
    assert!(sound.as_flattened().iter().all(|sample| sample.is_finite()));
    sound
        .as_flattened()
        .iter()
        .fold(0.0, |peak, sample| sample.abs().max(peak))
}

/// The amplitude at one frequency, through a Hann window.
fn amplitude(sound: &[Stereo], hz: f32) -> f32 {
    let mut real = 0.0;
    let mut imaginary = 0.0;
    for (at, [left, right]) in sound.iter().enumerate() {
        let windowed = (left + right) * (1.0 - (TAU * at as f32 / sound.len() as f32).cos());
        let (sin, cos) = (TAU * hz * at as f32 * SAMPLE_SECONDS).sin_cos();
        real += windowed * cos;
        imaginary += windowed * sin;
    }
    f32::hypot(real, imaginary) / sound.len() as f32
}

/// The mean amplitude across a band.
fn band(sound: &[Stereo], low_hz: u16, high_hz: u16) -> f32 {
    let step_hz = f32::from(high_hz - low_hz) / 40.0;
    (0..40)
        .map(|at| amplitude(sound, f32::from(low_hz) + at as f32 * step_hz))
        .sum::<f32>()
        / 40.0
}

fn hz(key: i32) -> f32 {
    440.0 * ((key - 69) as f32 / 12.0).exp2()
}
