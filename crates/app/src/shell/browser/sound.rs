//! Sound as short buffers, queued end to end. An audio worklet would need https, which a page on a
//! home network does not have.

use std::{cell::OnceCell, rc::Rc};

use twinwell_audio::Tap;
use wasm_bindgen::JsValue;
use web_sys::{AudioContext, AudioContextOptions, AudioContextState};

use super::page;

const BUFFER_SAMPLES: usize = 512;
const RATE: f64 = Tap::SAMPLES_PER_SECOND as f64;
/// How far ahead to queue. It grows with each gap, and slowly shrinks back.
const LEAST_LEAD_SECONDS: f64 = 0.03;
const MOST_LEAD_SECONDS: f64 = 0.15;
const LEAD_GROWTH_SECONDS: f64 = 0.01;
const LEAD_SHRINKAGE_SECONDS: f64 = 0.000_02;
/// After a gap, sound starts again this much later.
const RESTART_SECONDS: f64 = 0.01;

pub(super) struct Sound {
    tap: Tap,
    /// Browsers allow sound only once the player has pressed something.
    context: Rc<OnceCell<AudioContext>>,
    queued_until_sample: f64,
    lead_seconds: f64,
}

impl Sound {
    pub(super) fn new(tap: Tap) -> Self {
        let context: Rc<OnceCell<AudioContext>> = Rc::default();
        for gesture in ["keydown", "pointerup"] {
            let context = context.clone();
            page::listen(&page::window(), gesture, move |_| {
                page::log_failure("start the sound", start(&context));
            });
        }
        Self {
            tap,
            context,
            queued_until_sample: 0.0,
            lead_seconds: LEAST_LEAD_SECONDS,
        }
    }

    pub(super) fn top_up(&mut self) {
        let Some(context) = self.context.get().cloned() else {
            return;
        };
        if context.state() != AudioContextState::Running {
            return;
        }
        let now = context.current_time();
        if self.queued_until_sample < now * RATE {
            self.lead_seconds = MOST_LEAD_SECONDS.min(self.lead_seconds + LEAD_GROWTH_SECONDS);
            self.queued_until_sample = ((now + RESTART_SECONDS) * RATE).round();
        }
        while self.queued_until_sample < (now + self.lead_seconds) * RATE {
            page::log_failure("queue sound", self.queue(&context));
            self.queued_until_sample += BUFFER_SAMPLES as f64;
            self.lead_seconds = LEAST_LEAD_SECONDS.max(self.lead_seconds - LEAD_SHRINKAGE_SECONDS);
        }
    }

    fn queue(&mut self, context: &AudioContext) -> Result<(), JsValue> {
        let mut samples = [[0.0; 2]; BUFFER_SAMPLES];
        self.tap.fill(&mut samples);
        let buffer = context.create_buffer(2, BUFFER_SAMPLES as u32, RATE as f32)?;
        for side in 0..2 {
            buffer.copy_to_channel(&samples.map(|sample| sample[side]), side as i32)?;
        }
        let source = context.create_buffer_source()?;
        source.set_buffer(Some(&buffer));
        source.connect_with_audio_node(&context.destination())?;
        source.start_with_when(self.queued_until_sample / RATE)
    }
}

/// Opens the context, or resumes one that the browser has suspended.
fn start(context: &OnceCell<AudioContext>) -> Result<(), JsValue> {
    match context.get() {
        Some(open) if open.state() == AudioContextState::Running => {}
        Some(suspended) => drop(suspended.resume()?),
        None => {
            let options = AudioContextOptions::new();
            options.set_sample_rate(RATE as f32);
            let opened = AudioContext::new_with_context_options(&options)?;
            context.get_or_init(|| opened);
        }
    }
    Ok(())
}
