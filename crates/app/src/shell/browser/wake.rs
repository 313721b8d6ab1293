//! What the page's own events and finished promises send to the event loop.

use winit::event_loop::EventLoopProxy;

use crate::shell::surface::Surface;

pub(super) enum Wake {
    /// The worker's timer has fired.
    Tick,
    GraphicsStarted(anyhow::Result<Box<Surface>>),
    GraphicsLost,
    AddressChanged,
    Pasted(String),
    File {
        name: String,
        bytes: Result<Vec<u8>, &'static str>,
    },
    Leaving,
}

impl Wake {
    pub(super) fn send(self, proxy: &EventLoopProxy<Self>) {
        if proxy.send_event(self).is_err() {
            tracing::debug!("an event came after the event loop had ended");
        }
    }
}
