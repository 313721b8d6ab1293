//! The thread that waits for the display. It asks for each picture only once it holds a texture to
//! draw on, so that the picture is as fresh as it can be.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
        mpsc::{self, Receiver, Sender, TryRecvError},
    },
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use anyhow::{Context, Result};
use twinwell_render::{Picture, Renderer};
use wgpu::CurrentSurfaceTexture;
use winit::{
    event_loop::{ActiveEventLoop, EventLoopProxy},
    window::Window,
};

use super::Wake;

const HIDDEN_INTERVAL: Duration = Duration::from_millis(50);
/// Drawing on the CPU any faster would starve the game.
const SOFTWARE_INTERVAL: Duration = Duration::from_millis(30);

pub(super) struct Painter {
    pub(super) started: Instant,
    pictures: Option<Sender<Picture>>,
    thread: Option<JoinHandle<()>>,
}

struct Easel {
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    renderer: Renderer,
    is_lost: Arc<AtomicBool>,
    /// Some systems offer no vertical sync to wait for.
    least_interval: Duration,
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
        let surface = instance.create_surface(window.clone()).ok();
        let renderer = pollster::block_on(Renderer::new(&instance, surface.as_ref()))?;
        let surface = surface.context("the graphics driver cannot draw on this display")?;
        let size = window.inner_size();
        let config =
            surface.get_default_config(&renderer.adapter, size.width.max(1), size.height.max(1));
        let mut config = config.context("the graphics adapter cannot draw on this display")?;
        (config.format, config.present_mode) = (renderer.format, wgpu::PresentMode::AutoVsync);
        config.desired_maximum_frame_latency = 1;

        let is_lost = Arc::new(AtomicBool::new(false));
        let flag = is_lost.clone();
        renderer.device.set_device_lost_callback(move |_, _| flag.store(true, Ordering::Relaxed));
        let fastest =
            event_loop.available_monitors().filter_map(|it| it.refresh_rate_millihertz()).max();
        let least_interval = match renderer.adapter.get_info().device_type {
            wgpu::DeviceType::Cpu => SOFTWARE_INTERVAL,
            _ => Duration::from_secs(500) / fastest.unwrap_or(0).max(120_000),
        };
        let (sender, pictures) = mpsc::channel();
        let mut easel = Easel { surface, config, renderer, is_lost, least_interval };
        easel.configure(size.into());
        let run = move || {
            // egui's renderer panics if the device is lost while it fills its buffers.
            let paint = AssertUnwindSafe(|| easel.paint_until_lost(&pictures, &proxy));
            if !matches!(catch_unwind(paint), Ok(None)) {
                let _ = proxy.send_event(Wake::GraphicsLost);
            }
        };
        let thread = thread::Builder::new().name("twinwell-painter".into()).spawn(run)?;
        Ok(Self { started: Instant::now(), pictures: Some(sender), thread: Some(thread) })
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

impl Easel {
    /// `None` if the window closed first.
    fn paint_until_lost(
        &mut self,
        pictures: &Receiver<Picture>,
        proxy: &EventLoopProxy<Wake>,
    ) -> Option<()> {
        while !self.is_lost.load(Ordering::Relaxed) {
            let began = Instant::now();
            let (texture, is_outdated) = match self.surface.get_current_texture() {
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
            let size_px = picture.size_px;
            let is_resized = size_px != [self.config.width, self.config.height];
            match texture {
                Some(texture) => {
                    // A texture that is taken must be shown, even if the window has just changed size.
                    let mut picture = picture;
                    picture.size_px = [texture.texture.width(), texture.texture.height()];
                    self.renderer
                        .render(picture, &texture.texture.create_view(&Default::default()));
                    self.renderer.queue.present(texture);
                }
                None => self.renderer.skip(picture),
            }
            if is_outdated || is_resized {
                self.configure(size_px);
            }
            let interval = if size_px == [1, 1] { HIDDEN_INTERVAL } else { self.least_interval };
            thread::sleep(interval.saturating_sub(began.elapsed()));
        }
        Some(())
    }

    fn configure(&mut self, size_px: [u32; 2]) {
        let largest = self.renderer.device.limits().max_texture_dimension_2d;
        [self.config.width, self.config.height] = size_px.map(|pixels| pixels.clamp(1, largest));
        self.surface.configure(&self.renderer.device, &self.config);
    }
}
