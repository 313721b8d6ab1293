//! The thread that waits for the display. It asks for each picture only once it holds a texture to
//! draw on, so that the picture is as fresh as it can be.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{
        Arc,
        mpsc::{self, Receiver, Sender, TryRecvError},
    },
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use anyhow::Result;
use twinwell_render::Picture;
use wgpu::{CurrentSurfaceTexture, Instance, InstanceDescriptor};
use winit::{
    event_loop::{ActiveEventLoop, EventLoopProxy},
    window::Window,
};

use super::wake::Wake;
use crate::shell::surface::Surface;

/// The time between looks at a window that is hidden or minimised.
const HIDDEN_INTERVAL: Duration = Duration::from_millis(50);
/// Assumed of a monitor that is slower, or does not say.
const LEAST_REFRESH_MILLIHERTZ: u32 = 120_000;

/// Dropping it ends the thread, and waits for that.
pub(super) struct RenderThread {
    pictures: Option<Sender<Picture>>,
    thread: Option<JoinHandle<()>>,
}

/// Why the thread's loop ended.
#[derive(PartialEq)]
enum Stop {
    WindowClosed,
    GraphicsLost,
}

impl RenderThread {
    pub(super) fn start(
        event_loop: &ActiveEventLoop,
        window: Arc<Window>,
        proxy: EventLoopProxy<Wake>,
    ) -> Result<Self> {
        let display = Box::new(event_loop.owned_display_handle());
        let instance = Instance::new(InstanceDescriptor::new_with_display_handle_from_env(
            display,
        ));
        let mut surface = pollster::block_on(Surface::new(&instance, window))?;
        let interval = surface
            .software_interval()
            .unwrap_or_else(|| half_a_refresh(event_loop));

        let (sender, pictures) = mpsc::channel();
        let run = move || {
            // egui's renderer panics if the device is lost while it fills its buffers.
            let render = AssertUnwindSafe(|| render(&mut surface, interval, &pictures, &proxy));
            if catch_unwind(render).unwrap_or(Stop::GraphicsLost) == Stop::GraphicsLost {
                // This fails only once the window has closed.
                let _ = proxy.send_event(Wake::GraphicsLost);
            }
        };
        let thread = thread::Builder::new()
            .name("twinwell-render".into())
            .spawn(run)?;
        Ok(Self {
            pictures: Some(sender),
            thread: Some(thread),
        })
    }

    pub(super) fn show(&self, picture: Picture) {
        if let Some(pictures) = &self.pictures {
            // If the thread has ended, it has already reported the graphics lost.
            let _ = pictures.send(picture);
        }
    }
}

impl Drop for RenderThread {
    fn drop(&mut self) {
        self.pictures = None;
        if let Some(thread) = self.thread.take()
            && thread.join().is_err()
        {
            tracing::debug!("the render thread panicked as it ended");
        }
    }
}

/// The least time between pictures. It matters on systems that offer no vertical sync to wait for.
fn half_a_refresh(event_loop: &ActiveEventLoop) -> Duration {
    let rates = event_loop
        .available_monitors()
        .filter_map(|monitor| monitor.refresh_rate_millihertz());
    let fastest_millihertz = rates.fold(LEAST_REFRESH_MILLIHERTZ, u32::max);
    Duration::from_secs(1000) / fastest_millihertz / 2
}

fn render(
    surface: &mut Surface,
    least_interval: Duration,
    pictures: &Receiver<Picture>,
    proxy: &EventLoopProxy<Wake>,
) -> Stop {
    while !surface.is_lost() {
        let began = Instant::now();
        let current = surface.current_texture();
        let is_outdated = matches!(
            current,
            CurrentSurfaceTexture::Suboptimal(_) | CurrentSurfaceTexture::Outdated
        );
        let texture = match current {
            CurrentSurfaceTexture::Success(texture)
            | CurrentSurfaceTexture::Suboptimal(texture) => Some(texture),
            CurrentSurfaceTexture::Outdated => None,
            CurrentSurfaceTexture::Timeout | CurrentSurfaceTexture::Occluded => {
                thread::sleep(HIDDEN_INTERVAL);
                match pictures.try_recv() {
                    Err(TryRecvError::Disconnected) => return Stop::WindowClosed,
                    _ => continue,
                }
            }
            CurrentSurfaceTexture::Lost | CurrentSurfaceTexture::Validation => break,
        };

        if proxy.send_event(Wake::PictureWanted).is_err() {
            return Stop::WindowClosed;
        }
        let Ok(picture) = pictures.recv() else {
            return Stop::WindowClosed;
        };
        let is_minimised = picture.size_px == [1, 1];
        surface.show(picture, texture, is_outdated);

        let interval = if is_minimised {
            HIDDEN_INTERVAL
        } else {
            least_interval
        };
        thread::sleep(interval.saturating_sub(began.elapsed()));
    }
    Stop::GraphicsLost
}
