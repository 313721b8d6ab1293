//! The way from the game's thread to the audio callback, on which neither waits for the other.

use std::sync::{
    Arc,
    atomic::{AtomicU8, AtomicU32, Ordering::Relaxed},
};

use crate::{
    effects::Cue,
    mixer::{Mixer, Volumes},
    music::Section,
    synth::Stereo,
};

const MAX_WAITING_CUES: usize = 64;

// A section as one byte. The bytes between these are levels.
const NO_MUSIC: u8 = 0;
const COUNTDOWN: u8 = 254;
const MENU: u8 = 255;

/// Only the latest value of these matters, and a full queue must not lose it.
#[derive(Default)]
struct Settings {
    effects_volume_bits: AtomicU32,
    music_volume_bits: AtomicU32,
    section: AtomicU8,
}

pub(crate) fn open() -> (Sender, Receiver) {
    let (producer, consumer) = rtrb::RingBuffer::new(MAX_WAITING_CUES);
    let sender = Sender {
        cues: producer,
        settings: Arc::default(),
    };
    sender.set_volumes(Volumes::FULL);
    let receiver = Receiver {
        cues: consumer,
        settings: sender.settings.clone(),
        is_new: true,
    };
    (sender, receiver)
}

/// The game's end.
pub(crate) struct Sender {
    cues: rtrb::Producer<Cue>,
    settings: Arc<Settings>,
}

impl Sender {
    pub(crate) fn play(&mut self, cue: Cue) {
        // The queue is full only if there is no device, or so much sounds that one more is lost in it.
        let _ = self.cues.push(cue);
    }

    pub(crate) fn set_volumes(&self, volumes: Volumes) {
        self.settings
            .effects_volume_bits
            .store(volumes.effects.to_bits(), Relaxed);
        self.settings
            .music_volume_bits
            .store(volumes.music.to_bits(), Relaxed);
    }

    pub(crate) fn set_section(&self, section: Option<Section>) {
        let byte = match section {
            None => NO_MUSIC,
            Some(Section::Countdown) => COUNTDOWN,
            Some(Section::Menu) => MENU,
            Some(Section::Play(level)) => level,
        };
        self.settings.section.store(byte, Relaxed);
    }
}

/// The device's end.
pub(crate) struct Receiver {
    cues: rtrb::Consumer<Cue>,
    settings: Arc<Settings>,
    /// Whether it has yet to fill its first buffer.
    is_new: bool,
}

impl Receiver {
    /// All that an audio callback does. It neither allocates nor locks.
    pub(crate) fn fill(&mut self, mixer: &mut Mixer, out: &mut [Stereo]) {
        mixer.volumes = Volumes {
            effects: f32::from_bits(self.settings.effects_volume_bits.load(Relaxed)),
            music: f32::from_bits(self.settings.music_volume_bits.load(Relaxed)),
        };
        mixer.set_section(match self.settings.section.load(Relaxed) {
            NO_MUSIC => None,
            COUNTDOWN => Some(Section::Countdown),
            MENU => Some(Section::Menu),
            level => Some(Section::Play(level)),
        });
        // What piled up while the device opened would all sound at once, so only the last plays.
        let waiting = self.cues.slots();
        let stale = if self.is_new {
            waiting.saturating_sub(1)
        } else {
            0
        };
        self.is_new = false;
        for index in 0..waiting {
            if let Ok(cue) = self.cues.pop()
                && index >= stale
            {
                mixer.play(cue);
            }
        }
        mixer.render(out);
    }
}
