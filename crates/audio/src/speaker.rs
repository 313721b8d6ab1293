//! What a live game plays its sound through.

use twinwell_sim::Event;

use crate::{
    Mood, Sound,
    effects::{Cue, Effect},
    feed::{self, Receiver, Sender},
    mixer::{Mixer, Volumes},
    synth::SAMPLES_PER_SECOND,
};

/// Plays the game's sound until it is dropped. No call blocks or fails.
pub struct Speaker {
    feed: Sender,
    /// Whether there are two wells to pan between, which an event alone does not tell.
    is_duel: bool,
    #[cfg(not(target_family = "wasm"))]
    _output: Option<crate::device::Output>,
}

/// Gives a [`Speaker`]'s samples to a caller that has its own device, as a browser has.
pub struct Tap {
    feed: Receiver,
    mixer: Mixer,
}

impl Tap {
    pub const SAMPLES_PER_SECOND: u32 = SAMPLES_PER_SECOND;

    /// The next samples, left and right.
    pub fn fill(&mut self, out: &mut [[f32; 2]]) {
        self.feed.fill(&mut self.mixer, out);
    }
}

impl Speaker {
    /// Opens the default device in the background, at full volume. With no device it is silent.
    #[cfg(not(target_family = "wasm"))]
    pub fn open() -> Self {
        let (speaker, receiver) = Self::unplugged();
        Self {
            _output: crate::device::Output::open(receiver),
            ..speaker
        }
    }

    /// A speaker whose samples the caller takes to a device.
    pub fn with_tap() -> (Self, Tap) {
        let (speaker, feed) = Self::unplugged();
        let mixer = Mixer::new();
        (speaker, Tap { feed, mixer })
    }

    /// A speaker that touches no device.
    pub fn silent() -> Self {
        Self::unplugged().0
    }

    pub(crate) fn unplugged() -> (Self, Receiver) {
        let (feed, receiver) = feed::open();
        let speaker = Self {
            feed,
            is_duel: false,
            #[cfg(not(target_family = "wasm"))]
            _output: None,
        };
        (speaker, receiver)
    }

    /// Sets both volumes, from 0 to 1, as sliders show them.
    pub fn set_volumes(&mut self, effects: f32, music: f32) {
        let in_range = |volume: f32| {
            if volume.is_nan() {
                0.0
            } else {
                volume.clamp(0.0, 1.0)
            }
        };
        self.feed.set_volumes(Volumes {
            effects: in_range(effects),
            music: in_range(music),
        });
    }

    /// Plays an event for the user in the `listener` seat. The other seat is quieter, off to its
    /// side (seat 0 is the left), and moves, turns and holds in silence. With no listener both
    /// seats are heard in full, each on its side.
    pub fn event(&mut self, event: &Event, listener: Option<usize>) {
        self.is_duel |= event.seat > 0;
        if let Some(cue) = Cue::of(event, listener, self.is_duel) {
            self.feed.play(cue);
        }
    }

    pub fn play(&mut self, sound: Sound) {
        self.feed.play(Cue::centred(Effect::Sound(sound)));
    }

    /// Steers the music; call it every frame. `None` fades it out.
    pub fn set_music(&mut self, mood: Option<Mood>) {
        if let Some(mood) = mood {
            self.is_duel = mood.is_duel;
        }
        self.feed.set_section(mood.map(|mood| mood.section));
    }
}
