//! Output on the desktop, through miniaudio.

use std::{env, fs, sync::mpsc, thread};

use maudio::{
    MaResult,
    audio::sample_rate::SampleRate,
    backend::Backend,
    context::ContextBuilder,
    device::{
        Device,
        device_builder::{DeviceBuilder, DeviceBuilderOps},
    },
};

use crate::{feed::Receiver, mixer::Mixer, synth::SAMPLES_PER_SECOND};

/// PulseAudio takes a period as its whole buffer, and PipeWire is known to crackle under 20 ms.
const PERIOD_MILLIS: u32 = if cfg!(any(windows, target_os = "macos")) {
    10
} else {
    20
};

/// Keeps the device open until it is dropped.
pub(crate) struct Output {
    _hang_up: mpsc::Sender<()>,
}

impl Output {
    /// A thread of its own opens and closes the device, since a stuck sound server can hold up
    /// either for a long time.
    pub(crate) fn open(feed: Receiver) -> Option<Self> {
        let (hang_up, hung_up) = mpsc::channel();
        let spawned =
            thread::Builder::new()
                .name("sound".into())
                .spawn(move || match start(feed) {
                    Ok(_device) => {
                        tracing::debug!("sound is on");
                        let _ = hung_up.recv();
                    }
                    Err(error) => {
                        tracing::debug!("no sound device, so playing in silence: {error}")
                    }
                });
        spawned
            .inspect_err(|error| tracing::debug!("no thread for sound: {error}"))
            .ok()?;
        Some(Self { _hang_up: hang_up })
    }
}

fn start(mut feed: Receiver) -> MaResult<Device<f32>> {
    let context = ContextBuilder::new()
        .preferred_backends(backends())
        .build()?;
    let mut mixer = Mixer::new();
    let mut device = DeviceBuilder::playback()
        .f32()
        .context(&context)
        .playback_channels(2)
        .sample_rate(SampleRate::Custom(SAMPLES_PER_SECOND))
        .period_size_millis(PERIOD_MILLIS)
        // Despite its name this lets the size vary, which saves a period of buffering.
        .fixed_callback_size(true)
        .with_callback(move |_, out| feed.fill(&mut mixer, out.as_chunks_mut().0))?;
    device.device_start()?;
    Ok(device)
}

/// In order of preference. Left to itself, miniaudio would end on a device that plays to nowhere.
fn backends() -> Vec<Backend> {
    let mut backends = vec![Backend::Wasapi, Backend::CoreAudio, Backend::PulseAudio];
    // Whoever names a server wants the sound there, or nowhere.
    if env::var_os("PULSE_SERVER").is_none() {
        backends.extend(has_sound_card().then_some(Backend::Alsa));
        backends.extend([Backend::Sndio, Backend::Oss]);
    }
    backends
}

/// Without a card, ALSA's library fills stderr with complaints before it fails.
fn has_sound_card() -> bool {
    fs::read_dir("/dev/snd")
        .into_iter()
        .flatten()
        .flatten()
        .any(|entry| {
            let is_control = entry
                .file_name()
                .as_encoded_bytes()
                .starts_with(b"controlC");
            is_control && fs::File::open(entry.path()).is_ok()
        })
}
