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
use wgpu::CurrentSurfaceTexture;
use winit::{
    event_loop::{ActiveEventLoop, EventLoopProxy},
    window::Window,
};

use super::Wake;
use crate::shell::easel::Easel;

const HIDDEN_INTERVAL: Duration = Duration::from_millis(50);

pub(super) struct Painter {
    pictures: Option<Sender<Picture>>,
    thread: Option<JoinHandle<()>>,
}

impl Painter {
    pub(super) fn start(
        event_loop: &ActiveEventLoop,
        window: Arc<Window>,
        proxy: EventLoopProxy<Wake>,
    ) -> Result<Self> {
        let display = Box::new(event_loop.owned_display_handle());
        let instance = wgpu::Instance::new(
            wgpu::InstanceDescriptor::new_with_display_handle_from_env(display),
        );
        let mut easel = pollster::block_on(Easel::new(&instance, window))?;
        let fastest = event_loop
            .available_monitors()
            .filter_map(|it| it.refresh_rate_millihertz())
            .max();
        // Some systems offer no vertical sync to wait for.
        let half_a_refresh = Duration::from_secs(500) / fastest.unwrap_or(0).max(120_000);
        let interval = easel.software_interval().unwrap_or(half_a_refresh);
        let (sender, pictures) = mpsc::channel();
        let run = move || {
            // egui's renderer panics if the device is lost while it fills its buffers.
            let paint =
                AssertUnwindSafe(|| paint_until_lost(&mut easel, interval, &pictures, &proxy));
            if !matches!(catch_unwind(paint), Ok(None)) {
                let _ = proxy.send_event(Wake::GraphicsLost);
            }
        };
        let thread = thread::Builder::new()
            .name("twinwell-painter".into())
            .spawn(run)?;
        Ok(Self {
            pictures: Some(sender),
            thread: Some(thread),
        })
    }

    pub(super) fn paint(&self, picture: Picture) {
        if let Some(pictures) = &self.pictures {
            let _ = pictures.send(picture);
        }
    }
}

impl Drop for Painter {
    fn drop(&mut self) {
        self.pictures = None;
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

/// `None` if the window closed first.
fn paint_until_lost(
    easel: &mut Easel,
    least_interval: Duration,
    pictures: &Receiver<Picture>,
    proxy: &EventLoopProxy<Wake>,
) -> Option<()> {
    while !easel.is_lost() {
        let began = Instant::now();
        let (texture, is_outdated) = match easel.surface.get_current_texture() {
            CurrentSurfaceTexture::Success(texture) => (Some(texture), false),
            CurrentSurfaceTexture::Suboptimal(texture) => (Some(texture), true),
            CurrentSurfaceTexture::Outdated => (None, true),
            CurrentSurfaceTexture::Timeout | CurrentSurfaceTexture::Occluded => {
                thread::sleep(HIDDEN_INTERVAL);
                match pictures.try_recv() {
                    Err(TryRecvError::Disconnected) => return None,
                    _ => continue,
                }
            }
            CurrentSurfaceTexture::Lost | CurrentSurfaceTexture::Validation => break,
        };
        proxy.send_event(Wake::PictureWanted).ok()?;
        let picture = pictures.recv().ok()?;
        let interval = if picture.size_px == [1, 1] {
            HIDDEN_INTERVAL
        } else {
            least_interval
        };
        easel.show(picture, texture, is_outdated);
        thread::sleep(interval.saturating_sub(began.elapsed()));
    }
    Some(())
}
