//! Gamepads, read on threads of their own so that each press carries its true time.
//!
//! gilrs needs libudev's headers to build on Linux, so there the kernel's devices are read directly.

#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(not(target_os = "linux"), path = "portable.rs")]
mod backend;

use std::time::Instant;

use winit::event_loop::EventLoopProxy;

use super::Wake;
use crate::shell::pad::Pad;

pub(super) fn watch(proxy: EventLoopProxy<Wake>) {
    let send = move |pad, button, is_down| {
        let _ = proxy.send_event(Wake::Pad {
            pad,
            button,
            is_down,
            time: Instant::now(),
        });
    };
    let _ = std::thread::Builder::new()
        .name("twinwell-gamepads".into())
        .spawn(move || backend::run(send));
}
