//! The browser's event loop.
//!
//! A worker's timer runs the game, since a hidden tab gets no animation frames and its own timers
//! are slowed. Animation frames only draw.

use std::{sync::Arc, time::Duration};

use anyhow::{Context, Result};
use egui::Event;
use twinwell_audio::Speaker;
use twinwell_launch::{Entry, league_network};
use twinwell_storage::LocalStorage;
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

use super::{
    clipboard::PageClipboard,
    files::{self, PageFilePicker},
    gamepads::Gamepads,
    page,
    sound::Sound,
    status::Status,
    wake::Wake,
};
use crate::{
    app::{App, Start},
    controls::ButtonEvent,
    opening::Openable,
    platform::{Page, PageServer, Platform},
    shell::{
        menu_events::MenuEvents,
        surface::{Recoveries, Surface, size_px},
    },
};

const NO_GRAPHICS: &str = "Twinwell draws with WebGPU or WebGL2, and this browser offers neither. \
    Turn on hardware acceleration in its settings, or try a current Chrome, Firefox or Safari.";

struct Shell {
    app: App,
    canvas: HtmlCanvasElement,
    ticker: Worker,
    proxy: EventLoopProxy<Wake>,
    /// `None` until winit calls `resumed`.
    window: Option<(Arc<Window>, MenuEvents)>,
    /// `None` while the graphics start, or start again.
    surface: Option<Box<Surface>>,
    /// Whether the graphics have ever started. The game's clock starts with them.
    has_started: bool,
    recoveries: Recoveries,
    next_picture: Duration,
    sound: Sound,
    gamepads: Gamepads,
    status: Status,
    was_hidden: bool,
}

/// Starts the game on `canvas`. `ticker` answers each message a few milliseconds later.
pub fn run_in_page(canvas: HtmlCanvasElement, ticker: Worker, server: PageServer) -> Result<()> {
    let event_loop = EventLoop::with_user_event()
        .build()
        .ok()
        .context("it is already running")?;
    let proxy = event_loop.create_proxy();
    let (speaker, tap) = Speaker::with_tap();
    let platform = Platform {
        storage: Arc::new(LocalStorage),
        connect: Box::new(Entry::connect),
        league_network: Box::new(league_network),
        league: None,
        speaker,
        clipboard: Box::new(PageClipboard {
            canvas: canvas.clone(),
        }),
        file_picker: Some(Box::new(PageFilePicker {
            proxy: proxy.clone(),
        })),
        page: Some(Page {
            address: page::address(),
            server,
        }),
    };
    page::watch(&canvas, &ticker, &proxy);
    files::watch_drops(proxy.clone());
    event_loop.spawn_app(Shell {
        app: App::new(Start::Title, platform),
        canvas,
        ticker,
        proxy,
        window: None,
        surface: None,
        has_started: false,
        recoveries: Recoveries::default(),
        next_picture: Duration::ZERO,
        sound: Sound::new(tap),
        gamepads: Gamepads::default(),
        status: Status::default(),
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
            Wake::GraphicsStarted(Ok(surface)) => self.on_graphics_started(surface),
            Wake::GraphicsStarted(Err(error)) => {
                tracing::error!("{error:#}");
                page::fail(NO_GRAPHICS);
            }
            Wake::GraphicsLost => self.recover(),
            Wake::AddressChanged => {
                self.follow_address();
                self.status.on_address_changed();
            }
            Wake::Pasted(text) => self.app.menu_event(Event::Paste(text)),
            Wake::File { name, bytes } => match bytes {
                Ok(bytes) => self.app.open(Openable::Bytes { name, bytes }),
                Err(cause) => self.app.report_unreadable(&name, cause),
            },
            Wake::Leaving => {
                self.app.leave_page();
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
        let window = window.clone();
        let proxy = self.proxy.clone();
        spawn_local(async move {
            let backends = wgpu::InstanceDescriptor::new_without_display_handle();
            let instance = wgpu::util::new_instance_with_webgpu_detection(backends).await;
            let surface = Surface::new(&instance, window).await;
            Wake::GraphicsStarted(surface.map(Box::new)).send(&proxy);
        });
    }

    fn on_graphics_started(&mut self, surface: Box<Surface>) {
        self.surface = Some(surface);
        if let Some((window, _)) = &self.window {
            window.request_redraw();
        }
        page::show_game(&self.canvas);
        if !self.has_started {
            self.has_started = true;
            self.follow_address();
            self.tick();
        }
    }

    fn recover(&mut self) {
        self.surface = None;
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
            self.app.open(Openable::Text(link));
        }
    }

    /// Returns whether the key has been dealt with, so that menus must not see it.
    fn key(&mut self, key: &KeyEvent) -> bool {
        let PhysicalKey::Code(code) = key.physical_key else {
            return false;
        };
        // Reload, fullscreen and the developer tools stay the browser's.
        if matches!(code, KeyCode::F5 | KeyCode::F11 | KeyCode::F12) {
            return true;
        }
        let is_down = key.state.is_pressed();
        // winit passes no time on, but it calls from within the browser's own event.
        let Ok(event) = page::window().event().dyn_into::<KeyboardEvent>() else {
            return self
                .app
                .button(ButtonEvent::key(code, is_down, page::now()));
        };
        let is_taken = self.app.button(ButtonEvent::key(
            code,
            is_down,
            page::time(event.time_stamp()),
        ));
        if event.meta_key() {
            return is_taken || is_down;
        }

        // AltGr reports both Ctrl and Alt, and only types.
        let is_shortcut = event.ctrl_key() != event.alt_key();
        let leaves_page = key.logical_key == Key::Named(NamedKey::Tab) && event.shift_key();
        if is_taken || !(is_shortcut || leaves_page) {
            event.prevent_default();
        }
        is_taken
    }

    fn tick(&mut self) {
        let now = page::now();
        let is_hidden = page::document().hidden();
        if is_hidden && !self.was_hidden {
            self.app.lose_focus(now);
        }
        self.was_hidden = is_hidden;
        if !is_hidden {
            for event in self.gamepads.poll() {
                self.app.button(event);
            }
        }
        self.app.update(now);
        self.sound.top_up();
        self.status.show(&self.app);
        page::log_failure("set the timer", self.ticker.post_message(&0.into()));
    }

    fn draw(&mut self) {
        let (Some((window, _)), Some(surface)) = (&self.window, &mut self.surface) else {
            return;
        };
        let now = page::now();
        let size_px = size_px(window);
        if surface.is_lost() {
            return self.recover();
        }
        window.request_redraw();
        if now < self.next_picture {
            return;
        }
        self.next_picture = now + surface.software_interval().unwrap_or_default();
        // Resizing clears a canvas, so it cannot wait until after the picture.
        if !surface.has_size(size_px) {
            surface.configure(size_px);
        }
        let texture = match surface.current_texture() {
            CurrentSurfaceTexture::Success(texture)
            | CurrentSurfaceTexture::Suboptimal(texture) => Some(texture),
            _ => None,
        };
        self.app.update(now);
        let (picture, _) = self.app.draw(size_px);
        surface.show(picture, texture, false);
    }
}
