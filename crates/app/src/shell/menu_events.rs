//! From the window's events to the menus', through egui's own translator.

use std::{cell::RefCell, rc::Rc};

use egui::{Context, Event, ViewportId};
use twinwell_render::theme;
use winit::{event::WindowEvent, window::Window};

use super::surface::size_px;

/// Clones share one translator, which on the desktop also holds the system's clipboard.
#[derive(Clone)]
pub(super) struct MenuEvents(Rc<RefCell<egui_winit::State>>);

impl MenuEvents {
    pub(super) fn new(window: &Window) -> Self {
        let state = egui_winit::State::new(
            Context::default(),
            ViewportId::ROOT,
            window,
            None,
            None,
            None,
        );
        Self(Rc::new(RefCell::new(state)))
    }

    pub(super) fn translate(&self, window: &Window, event: &WindowEvent) -> Vec<Event> {
        let mut state = self.0.borrow_mut();
        // The answer says whether to redraw, and we always do.
        let _ = state.on_window_event(window, event);
        let mut events = std::mem::take(&mut state.egui_input_mut().events);

        // Our points follow the window's size, where egui's follow the monitor's density.
        let scale = window.scale_factor() as f32 / theme::pixels_per_point(size_px(window));
        let is_repeat = matches!(event, WindowEvent::KeyboardInput { event, .. } if event.repeat);
        for event in &mut events {
            match event {
                Event::PointerMoved(pos)
                | Event::PointerButton { pos, .. }
                | Event::Touch { pos, .. } => *pos *= scale,
                Event::Key { repeat, .. } => *repeat = is_repeat,
                _ => {}
            }
        }
        events
    }

    /// Sets the pointer's shape, and the place of the system's input method.
    #[cfg(not(target_family = "wasm"))]
    pub(super) fn apply(&self, window: &Window, output: egui::PlatformOutput) {
        self.0.borrow_mut().handle_platform_output(window, output);
    }
}

#[cfg(not(target_family = "wasm"))]
impl crate::platform::Clipboard for MenuEvents {
    fn copy(&mut self, text: String) {
        self.0.borrow_mut().set_clipboard_text(text);
    }
}
