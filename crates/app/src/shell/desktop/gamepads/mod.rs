//! Gamepads, read on threads of their own so that each press carries its true time.
//!
//! gilrs needs libudev's headers to build on Linux, so there the kernel's devices are read directly.

#[cfg(target_os = "linux")]
mod linux;
#[cfg(not(target_os = "linux"))]
mod portable;

use std::{thread, time::Instant};

use winit::event_loop::EventLoopProxy;

#[cfg(target_os = "linux")]
use self::linux::run;
#[cfg(not(target_os = "linux"))]
use self::portable::run;
use super::wake::Wake;

pub(super) fn watch(proxy: EventLoopProxy<Wake>) {
    let send = move |pad, change| {
        let time = Instant::now();
        // This fails only once the window has closed.
        let _ = proxy.send_event(Wake::Pad { pad, change, time });
    };
    let builder = thread::Builder::new().name("twinwell-gamepads".into());
    if let Err(error) = builder.spawn(move || run(send)) {
        tracing::warn!("gamepads are not available: {error}");
    }
}
