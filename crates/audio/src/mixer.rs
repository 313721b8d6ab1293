//! Mixes the effects and the music, adds the reverb, and limits the result.

use crate::{
    Sound,
    effects::{Cue, Effect, Effects},
    music::{Section, Sequencer},
    synth::{BLOCK_SAMPLES, BLOCK_SECONDS, Block, Bus, Limiter, Reverb, Stereo},
};

/// At equal volumes the music sits under the effects, which tell the player things.
const MUSIC_GAIN: f32 = 0.6;
/// A volume takes this long to cross its whole range.
const SLIDE_SECONDS: f32 = 0.05;
/// The music is turned down this long for a win or a loss, whose chords would clash with it.
const FANFARE_SECONDS: f32 = 2.0;

/// From 0 to 1.
#[derive(Clone, Copy)]
pub(crate) struct Volumes {
    pub(crate) effects: f32,
    pub(crate) music: f32,
}

impl Volumes {
    pub(crate) const FULL: Self = Self {
        effects: 1.0,
        music: 1.0,
    };
}

/// The whole synthesiser: cues and a section in, samples out. Only `new` allocates.
pub(crate) struct Mixer {
    pub(crate) volumes: Volumes,
    /// Follows `volumes`, from the first block on.
    sliding: Option<Volumes>,
    fanfare_seconds: f32,
    effects: Effects,
    sequencer: Sequencer,
    reverb: Reverb,
    limiter: Limiter,
    block: Block,
    used_samples: usize,
}

impl Mixer {
    pub(crate) fn new() -> Self {
        Self {
            volumes: Volumes::FULL,
            sliding: None,
            fanfare_seconds: 0.0,
            effects: Effects::new(),
            sequencer: Sequencer::new(),
            reverb: Reverb::new(),
            limiter: Limiter::new(),
            block: Block::default(),
            used_samples: BLOCK_SAMPLES,
        }
    }

    pub(crate) fn play(&mut self, cue: Cue) {
        if matches!(cue.effect, Effect::Sound(Sound::Win | Sound::Loss)) {
            self.fanfare_seconds = FANFARE_SECONDS;
        }
        self.effects.play(cue);
    }

    pub(crate) fn set_section(&mut self, section: Option<Section>) {
        self.sequencer.wanted = section;
    }

    /// Fills a buffer of any length with the samples that come next.
    pub(crate) fn render(&mut self, out: &mut [Stereo]) {
        for sample in out {
            if self.used_samples == BLOCK_SAMPLES {
                self.block = self.next_block();
                self.used_samples = 0;
            }
            *sample = self.block[self.used_samples];
            self.used_samples += 1;
        }
    }

    fn next_block(&mut self) -> Block {
        let Volumes { effects, music } = self.slide_volumes();
        let mut bus = Bus::default();
        // Volumes are squared, so that the middle of a slider sounds about half as loud.
        self.effects.mix(effects * effects, &mut bus);
        self.sequencer.mix(music * music * MUSIC_GAIN, &mut bus);
        self.reverb.mix(&mut bus);
        self.limiter.next(bus.dry)
    }

    fn slide_volumes(&mut self) -> Volumes {
        self.fanfare_seconds = (self.fanfare_seconds - BLOCK_SECONDS).max(0.0);
        let ducking = (2.0 * self.fanfare_seconds).min(1.0) * self.volumes.effects;
        let most = BLOCK_SECONDS / SLIDE_SECONDS;
        let sliding = self.sliding.get_or_insert(self.volumes);
        sliding.effects = self
            .volumes
            .effects
            .clamp(sliding.effects - most, sliding.effects + most);
        let music = self.volumes.music * (1.0 - ducking);
        sliding.music = music.clamp(sliding.music - most, sliding.music + most);
        *sliding
    }
}
