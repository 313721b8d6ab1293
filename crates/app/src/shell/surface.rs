//! A window's surface, with the renderer that draws on it.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use anyhow::{Context, Result};
use twinwell_render::{Picture, Renderer};
use winit::window::Window;

/// Drawing on the CPU any faster would starve the game.
const SOFTWARE_INTERVAL: Duration = Duration::from_millis(30);
/// A device that keeps failing straight away is not coming back.
const MAX_RECOVERIES_IN_A_ROW: u32 = 5;

/// A device that lasted this long was working, so its loss starts a new count.
const WORKING_TIME: Duration = Duration::from_secs(5);

/// The window's size, with no side of 0, which a minimised window may report.
pub(super) fn size_px(window: &Window) -> [u32; 2] {
    <[u32; 2]>::from(window.inner_size()).map(|pixels| pixels.max(1))
}

pub(super) struct Surface {
    inner: wgpu::Surface<'static>,
    renderer: Renderer,
    config: wgpu::SurfaceConfiguration,
    is_lost: Arc<AtomicBool>,
}

impl Surface {
    pub(super) async fn new(instance: &wgpu::Instance, window: Arc<Window>) -> Result<Self> {
        // A missing adapter is the likelier cause of a missing surface, so it is reported first.
        let inner = instance.create_surface(window.clone());
        let renderer = Renderer::new(instance, inner.as_ref().ok()).await?;
        let inner = inner
            .ok()
            .context("the graphics driver cannot draw on this display")?;
        let mut config = inner
            .get_default_config(&renderer.adapter, 1, 1)
            .context("the graphics adapter cannot draw on this display")?;
        config.format = renderer.format;
        config.present_mode = wgpu::PresentMode::AutoVsync;
        config.desired_maximum_frame_latency = 1;

        let is_lost = Arc::new(AtomicBool::new(false));
        let flag = is_lost.clone();
        renderer
            .device
            .set_device_lost_callback(move |_, _| flag.store(true, Ordering::Relaxed));
        let mut surface = Self {
            inner,
            renderer,
            config,
            is_lost,
        };
        surface.configure(size_px(&window));
        Ok(surface)
    }

    /// Waits for the display, where that has a vertical sync.
    pub(super) fn current_texture(&self) -> wgpu::CurrentSurfaceTexture {
        self.inner.get_current_texture()
    }

    pub(super) fn is_lost(&self) -> bool {
        self.is_lost.load(Ordering::Relaxed)
    }

    /// The least time between pictures, if the adapter is the CPU.
    pub(super) fn software_interval(&self) -> Option<Duration> {
        let device_type = self.renderer.adapter.get_info().device_type;
        (device_type == wgpu::DeviceType::Cpu).then_some(SOFTWARE_INTERVAL)
    }

    /// Shows the picture on `texture`, and then makes the surface the picture's size.
    pub(super) fn show(
        &mut self,
        mut picture: Picture,
        texture: Option<wgpu::SurfaceTexture>,
        is_outdated: bool,
    ) {
        let size_px = picture.size_px;
        match texture {
            Some(texture) => {
                // A texture that is taken must be shown, even if the window has just changed size.
                picture.size_px = [texture.texture.width(), texture.texture.height()];
                self.renderer
                    .render(picture, &texture.texture.create_view(&Default::default()));
                self.renderer.queue.present(texture);
            }
            None => self.renderer.skip(picture),
        }
        if is_outdated || !self.has_size(size_px) {
            self.configure(size_px);
        }
    }

    pub(super) fn has_size(&self, size_px: [u32; 2]) -> bool {
        self.fitted(size_px) == [self.config.width, self.config.height]
    }

    pub(super) fn configure(&mut self, size_px: [u32; 2]) {
        let [width, height] = self.fitted(size_px);
        self.config.width = width;
        self.config.height = height;
        self.inner.configure(&self.renderer.device, &self.config);
    }

    fn fitted(&self, size_px: [u32; 2]) -> [u32; 2] {
        let largest = self.renderer.device.limits().max_texture_dimension_2d;
        size_px.map(|pixels| pixels.clamp(1, largest))
    }
}

/// Counts the times that the graphics device was lost soon after it started.
#[derive(Default)]
pub(super) struct Recoveries {
    in_a_row: u32,
    last: Duration,
}

impl Recoveries {
    /// Notes a loss, and returns whether to try again.
    pub(super) fn allow(&mut self, now: Duration) -> bool {
        tracing::warn!("the graphics device or surface was lost; starting them again");
        if now - self.last > WORKING_TIME {
            self.in_a_row = 0;
        }
        self.last = now;
        self.in_a_row += 1;
        self.in_a_row <= MAX_RECOVERIES_IN_A_ROW
    }
}
