//! The game in a page's canvas.
//!
//! A worker's timer runs the game, since a hidden tab gets no animation frames and its own timers
//! are slowed. Animation frames only draw.

mod files;
mod gamepads;
mod page;
mod sound;

use std::{sync::Arc, time::Duration};

use anyhow::{Context, Result};
use egui::{Event, OutputCommand};
use twinwell_audio::Speaker;
use twinwell_settings::Button;
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::spawn_local;
use web_sys::{HtmlCanvasElement, KeyboardEvent, Worker};
use wgpu::CurrentSurfaceTexture;
use winit::{
    application::ApplicationHandler,
    event::{KeyEvent, WindowEvent},
    event_loop::{ActiveEventLoop, EventLoop, EventLoopProxy},
    keyboard::{Key, KeyCode, NamedKey, PhysicalKey},
    platform::web::{EventLoopExtWebSys, WindowAttributesExtWebSys},
    window::{Window, WindowId},
};

use self::{gamepads::Gamepads, page::Status, sound::Sound};
use super::{
    easel::{Easel, Recoveries},
    menu_events::{MenuEvents, size_px},
};
use crate::{App, FileRequest, Page, Start};

const NO_GRAPHICS: &str = "Twinwell draws with WebGPU or WebGL2, and this browser offers neither. \
    Turn on hardware acceleration in its settings, or try a current Chrome, Firefox or Safari.";

enum Wake {
    Tick,
    Graphics(Result<Box<Easel>>),
    GraphicsLost,
    AddressChanged,
    Pasted(String),
    File {
        name: String,
        bytes: Result<Vec<u8>, &'static str>,
    },
    Leaving,
}

struct Shell {
    app: App,
    canvas: HtmlCanvasElement,
    ticker: Worker,
    proxy: EventLoopProxy<Wake>,
    window: Option<(Arc<Window>, MenuEvents)>,
    easel: Option<Box<Easel>>,
    recoveries: Recoveries,
    next_picture: Duration,
    sound: Sound,
    gamepads: Gamepads,
    status: Status,
    was_hidden: bool,
}

/// Starts the game on `canvas`. `ticker` answers each message a few milliseconds later.
pub fn run_in_page(canvas: HtmlCanvasElement, ticker: Worker, is_on_relay: bool) -> Result<()> {
    let event_loop = EventLoop::with_user_event()
        .build()
        .ok()
        .context("it is already running")?;
    let (proxy, (speaker, tap)) = (event_loop.create_proxy(), Speaker::with_tap());
    let mut app = App::new(
        Start::Title,
        std::sync::Arc::new(twinwell_storage::LocalStorage),
        speaker,
    );
    app.set_page(Page {
        address: page::address(),
        is_on_relay,
    });
    page::watch(&canvas, &ticker, &proxy);
    files::watch_drops(&proxy);
    let (window, easel, recoveries, next_picture, gamepads, status) = Default::default();
    event_loop.spawn_app(Shell {
        app,
        canvas,
        ticker,
        proxy,
        window,
        easel,
        recoveries,
        next_picture,
        sound: Sound::new(tap),
        gamepads,
        status,
        was_hidden: false,
    });
    Ok(())
}

impl ApplicationHandler<Wake> for Shell {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.window.is_some() {
            // The page was kept for the Back button, but its games were ended as it was left.
            return page::reload();
        }
        // Only the keys that the game uses are kept from the browser.
        let attributes = Window::default_attributes()
            .with_canvas(Some(self.canvas.clone()))
            .with_prevent_default(false);
        let Ok(window) = event_loop.create_window(attributes) else {
            return page::fail(NO_GRAPHICS);
        };
        let menu_events = MenuEvents::new(&window);
        self.window = Some((Arc::new(window), menu_events));
        self.start_graphics();
    }

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match &event {
            WindowEvent::RedrawRequested => return self.draw(),
            WindowEvent::Focused(false) => self.app.lose_focus(page::now()),
            WindowEvent::KeyboardInput { event, .. } if self.key(event) => return,
            _ => {}
        }
        let Some((window, menu_events)) = &mut self.window else {
            return;
        };
        for event in menu_events.translate(window, &event) {
            // The browser's own paste event brings the real clipboard.
            if !matches!(event, Event::Paste(_)) {
                self.app.menu_event(event);
            }
        }
    }

    fn user_event(&mut self, _: &ActiveEventLoop, wake: Wake) {
        match wake {
            Wake::Tick => self.tick(),
            Wake::Graphics(Ok(easel)) => {
                self.easel = Some(easel);
                self.window
                    .iter()
                    .for_each(|(window, _)| window.request_redraw());
                if self.status.start(&self.canvas) {
                    self.follow_address();
                    self.tick();
                }
            }
            Wake::Graphics(Err(error)) => {
                tracing::error!("{error:#}");
                page::fail(NO_GRAPHICS);
            }
            Wake::GraphicsLost => self.recover(),
            Wake::AddressChanged => self.follow_address(),
            Wake::Pasted(text) => self.app.menu_event(Event::Paste(text)),
            Wake::File { name, bytes } => self.app.open_bytes(&name, bytes),
            Wake::Leaving => {
                self.app.quit();
                self.app.update(page::now());
            }
        }
    }
}

impl Shell {
    fn start_graphics(&self) {
        let Some((window, _)) = &self.window else {
            return;
        };
        let (window, proxy) = (window.clone(), self.proxy.clone());
        spawn_local(async move {
            let backends = wgpu::InstanceDescriptor::new_without_display_handle();
            let instance = wgpu::util::new_instance_with_webgpu_detection(backends).await;
            let easel = Easel::new(&instance, window).await;
            let _ = proxy.send_event(Wake::Graphics(easel.map(Box::new)));
        });
    }

    fn recover(&mut self) {
        self.easel = None;
        if self.recoveries.allow(page::now()) {
            self.app.forget_textures();
            self.start_graphics();
        } else {
            page::fail("The graphics device keeps failing. Reload the page to try again.");
        }
    }

    fn follow_address(&mut self) {
        self.app.update(page::now());
        if let Some(link) = page::link() {
            self.app.open(link.as_ref());
        }
    }

    /// Returns whether the key is spent, so that menus must not see it.
    fn key(&mut self, key: &KeyEvent) -> bool {
        // winit passes no time on, but it calls from within the browser's own event.
        let event = page::window().event().dyn_into::<KeyboardEvent>().ok();
        let time = event
            .as_ref()
            .map_or_else(page::now, |it| page::time(it.time_stamp()));
        let PhysicalKey::Code(code) = key.physical_key else {
            return false;
        };
        if matches!(code, KeyCode::F5 | KeyCode::F11 | KeyCode::F12) {
            return true;
        }
        let is_taken = self
            .app
            .button(Button::Key(code), 0, key.state.is_pressed(), time);
        let Some(event) = event else { return is_taken };
        // AltGr reports both Ctrl and Alt, and only types.
        let is_shortcut = event.meta_key() || event.ctrl_key() != event.alt_key();
        // Shift-Tab still leads out of the page.
        let leaves = key.logical_key == Key::Named(NamedKey::Tab) && event.shift_key();
        if !event.meta_key() && (is_taken || !is_shortcut && !leaves) {
            event.prevent_default();
        }
        is_taken || event.meta_key() && key.state.is_pressed()
    }

    fn tick(&mut self) {
        let (now, is_hidden) = (page::now(), page::document().hidden());
        if !std::mem::replace(&mut self.was_hidden, is_hidden) && is_hidden {
            self.app.lose_focus(now);
        }
        if !is_hidden {
            for (pad, button, is_down, time) in self.gamepads.changes() {
                self.app.button(Button::Pad(button), pad, is_down, time);
            }
        }
        self.app.update(now);
        self.sound.top_up();
        self.status.show(&self.app);
        let _ = self.ticker.post_message(&0.into());
    }

    fn draw(&mut self) {
        let (Some((window, _)), Some(easel)) = (&self.window, &mut self.easel) else {
            return;
        };
        let (now, size_px) = (page::now(), size_px(window));
        if easel.is_lost() {
            return self.recover();
        }
        window.request_redraw();
        if now < self.next_picture {
            return;
        }
        self.next_picture = now + easel.software_interval().unwrap_or_default();
        // Resizing clears a canvas, so it cannot wait until after the picture.
        if !easel.has_size(size_px) {
            easel.configure(size_px);
        }
        let texture = match easel.surface.get_current_texture() {
            CurrentSurfaceTexture::Success(it) | CurrentSurfaceTexture::Suboptimal(it) => Some(it),
            _ => None,
        };
        self.app.update(now);
        let (picture, output) = self.app.draw(size_px);
        easel.show(picture, texture, false);
        for command in output.commands {
            if let OutputCommand::CopyText(text) = command {
                page::copy(&text, &self.canvas);
            }
        }
        match self.app.take_file_request() {
            Some(FileRequest::Download { name, bytes }) => files::download(&name, &bytes),
            Some(FileRequest::Pick) => files::pick(&self.proxy),
            None => {}
        }
    }
}
