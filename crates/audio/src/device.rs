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
    /// Nothing is sent. Dropping it wakes the thread, which then closes the device.
    _keep_open: mpsc::Sender<()>,
}

impl Output {
    /// A thread of its own opens and closes the device, since a stuck sound server can hold up
    /// either for a long time.
    pub(crate) fn open(feed: Receiver) -> Option<Self> {
        let (keep_open, closed) = mpsc::channel();
        let builder = thread::Builder::new().name("sound".into());
        if let Err(error) = builder.spawn(move || play_until(&closed, feed)) {
            tracing::debug!("no thread for sound: {error}");
            return None;
        }
        Some(Self {
            _keep_open: keep_open,
        })
    }
}

fn play_until(closed: &mpsc::Receiver<()>, feed: Receiver) {
    match start(feed) {
        Ok(_device) => {
            tracing::debug!("sound is on");
            // This returns, with an error, when the `Output` is dropped.
            let _ = closed.recv();
        }
        Err(error) => tracing::debug!("no sound device, so playing in silence: {error}"),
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

/// In order of preference. miniaudio's own list ends with a null device, which would waste work.
fn backends() -> Vec<Backend> {
    let mut backends = vec![Backend::Wasapi, Backend::CoreAudio, Backend::PulseAudio];
    // If the user has named a server, sound must not go anywhere else.
    if env::var_os("PULSE_SERVER").is_none() {
        if has_sound_card() {
            backends.push(Backend::Alsa);
        }
        backends.extend([Backend::Sndio, Backend::Oss]);
    }
    backends
}

/// Without a card, ALSA's library fills stderr with complaints before it fails.
fn has_sound_card() -> bool {
    let Ok(entries) = fs::read_dir("/dev/snd") else {
        return false;
    };
    entries.flatten().any(|entry| {
        let is_control = entry
            .file_name()
            .as_encoded_bytes()
            .starts_with(b"controlC");
        is_control && fs::File::open(entry.path()).is_ok()
    })
}
