//! From the window's events to the menus'.

use egui::Event;
use twinwell_render::theme;
use winit::{event::WindowEvent, window::Window};

pub(super) struct MenuEvents(pub(super) egui_winit::State);

pub(super) fn size_px(window: &Window) -> [u32; 2] {
    <[u32; 2]>::from(window.inner_size()).map(|pixels| pixels.max(1))
}

impl MenuEvents {
    pub(super) fn new(window: &Window) -> Self {
        let (context, viewport) = Default::default();
        Self(egui_winit::State::new(
            context, viewport, window, None, None, None,
        ))
    }

    pub(super) fn translate(&mut self, window: &Window, event: &WindowEvent) -> Vec<Event> {
        let _ = self.0.on_window_event(window, event);
        let is_repeat = matches!(event, WindowEvent::KeyboardInput { event, .. } if event.repeat);
        let mut events = std::mem::take(&mut self.0.egui_input_mut().events);
        for event in &mut events {
            match event {
                // Our points follow the window's size, where egui's follow the monitor's density.
                Event::PointerMoved(pos)
                | Event::PointerButton { pos, .. }
                | Event::Touch { pos, .. } => {
                    *pos *= window.scale_factor() as f32 / theme::pixels_per_point(size_px(window));
                }
                Event::Key { repeat, .. } => *repeat = is_repeat,
                _ => {}
            }
        }
        events
    }
}
