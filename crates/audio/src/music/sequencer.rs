//! Steps through the song.

use super::{
    Section,
    arrangement::{Step, beats_per_minute},
    score::{BAR_STEPS, SONG_BARS},
};
use crate::synth::{BLOCK_SECONDS, Bus, Voices};

const FADE_OUT_SECONDS: f32 = 0.6;
const FADE_IN_SECONDS: f32 = 0.01;
/// The most that the tempo moves in a step: two levels take a bar.
const GLIDE_BPM: f32 = 0.5;
/// How far the other parts dip under each kick, and how soon they are back.
const PUMP_DEPTH: f32 = 0.4;
const PUMP_SECONDS: f32 = 0.09;

/// Keeps time. It follows the wanted section by fading, and by changing level on bar lines.
pub(crate) struct Sequencer {
    pub(crate) wanted: Option<Section>,
    playing: Option<Section>,
    fade: f32,
    tempo_bpm: f32,
    next_step: u32,
    until_step_seconds: f32,
    since_kick_seconds: f32,
    drums: Voices,
    tones: Voices,
}

impl Sequencer {
    pub(crate) fn new() -> Self {
        Self {
            wanted: None,
            playing: None,
            fade: 0.0,
            tempo_bpm: 0.0,
            next_step: 0,
            until_step_seconds: 0.0,
            since_kick_seconds: f32::INFINITY,
            drums: Voices::new(1),
            tones: Voices::new(2),
        }
    }

    /// Adds the next block to the bus.
    pub(crate) fn mix(&mut self, gain: f32, bus: &mut Bus) {
        self.follow_section();
        if let Some(section) = self.playing {
            if self.until_step_seconds <= 0.0 {
                self.step(section);
            }
            self.until_step_seconds -= BLOCK_SECONDS;
        }
        self.since_kick_seconds += BLOCK_SECONDS;
        let pump = 1.0 - PUMP_DEPTH * (-self.since_kick_seconds / PUMP_SECONDS).exp();
        let gain = gain * self.fade * self.fade;
        self.drums.mix(gain, bus);
        self.tones.mix(gain * pump, bus);
    }

    fn follow_section(&mut self) {
        let Some(wanted) = self.wanted else {
            self.fade = (self.fade - BLOCK_SECONDS / FADE_OUT_SECONDS).max(0.0);
            if self.fade == 0.0 && self.playing.take().is_some() {
                self.tones.release();
            }
            return;
        };
        self.fade = (self.fade + BLOCK_SECONDS / FADE_IN_SECONDS).min(1.0);
        let is_same_section = |playing| match (playing, wanted) {
            (Section::Play(_), Section::Play(_)) => true,
            _ => playing == wanted,
        };
        // A new section starts the song over, so the first kick lands on the countdown's last beep.
        if !self.playing.is_some_and(is_same_section) {
            self.tones.release();
            self.playing = Some(wanted);
            self.tempo_bpm = beats_per_minute(wanted);
            self.next_step = 0;
            self.until_step_seconds = 0.0;
        }
    }

    fn step(&mut self, mut section: Section) {
        let bar = self.next_step / BAR_STEPS;
        let in_bar = self.next_step % BAR_STEPS;
        // Parts come and go on bar lines. Danger flickers with every clear, so the level sinks slowly.
        if in_bar == 0
            && let Section::Play(level) = section
            && let Some(Section::Play(wanted)) = self.wanted
        {
            section = Section::Play(wanted.max(level - 1));
            self.playing = Some(section);
        }
        self.tempo_bpm += (beats_per_minute(section) - self.tempo_bpm).clamp(-GLIDE_BPM, GLIDE_BPM);
        let seconds = 60.0 / self.tempo_bpm / 4.0;
        let step = Step {
            bar,
            in_bar,
            seconds,
        };
        step.play(section, &mut self.drums, &mut self.tones);
        if matches!(section, Section::Play(_)) && in_bar.is_multiple_of(4) {
            self.since_kick_seconds = 0.0;
        }
        self.next_step = (self.next_step + 1) % (SONG_BARS * BAR_STEPS);
        self.until_step_seconds += seconds;
    }
}
