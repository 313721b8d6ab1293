//! The desktop window.
//!
//! winit's key events carry no time, so this thread never waits for the display: it stamps each key
//! as it arrives and keeps the game running, while the painter's thread does the waiting.

mod gamepads;
mod painter;

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, Instant},
};

use anyhow::{Context, Result, anyhow};
use twinwell_audio::Speaker;
use twinwell_settings::{Button, PadButton};
use winit::{
    application::ApplicationHandler,
    dpi::LogicalSize,
    event::WindowEvent,
    event_loop::{ActiveEventLoop, ControlFlow, EventLoop, EventLoopProxy},
    keyboard::PhysicalKey,
    window::{Fullscreen, Window, WindowId},
};

use self::painter::Painter;
use super::{
    easel::Recoveries,
    menu_events::{MenuEvents, size_px},
};
use crate::{App, Start};

const UPDATE_INTERVAL: Duration = Duration::from_millis(3);

/// There is no display, or nothing that can draw on it.
#[derive(Debug)]
pub struct NoWindow(String);

impl std::fmt::Display for NoWindow {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&self.0)
    }
}

impl std::error::Error for NoWindow {}

enum Wake {
    /// The painter has a texture to draw on.
    PictureWanted,
    GraphicsLost,
    Pad {
        pad: usize,
        button: PadButton,
        is_down: bool,
        time: Instant,
    },
}

struct Shell {
    start: Option<Start>,
    running: Option<Running>,
    proxy: EventLoopProxy<Wake>,
    interrupted: &'static AtomicBool,
    failure: Option<anyhow::Error>,
}

struct Running {
    app: App,
    origin: Instant,
    painter: Option<Painter>,
    recoveries: Recoveries,
    menu_events: MenuEvents,
    window: Arc<Window>,
    is_fullscreen: bool,
    has_focus: bool,
    title: &'static str,
}

/// Opens the game, and returns when its window closes or `interrupted` is set.
pub fn run(start: Start, interrupted: &'static AtomicBool) -> Result<()> {
    let event_loop = EventLoop::with_user_event().build().map_err(|error| {
        tracing::debug!("{error}");
        NoWindow("there is no display to open a window on".into())
    })?;
    let proxy = event_loop.create_proxy();
    let mut shell = Shell {
        start: Some(start),
        running: None,
        proxy,
        interrupted,
        failure: None,
    };
    event_loop
        .run_app(&mut shell)
        .context("the window system failed")?;
    shell.failure.map_or(Ok(()), Err)
}

impl Shell {
    fn open(&self, event_loop: &ActiveEventLoop, start: Start) -> Result<Running> {
        let attributes = Window::default_attributes()
            .with_title("Twinwell")
            .with_inner_size(LogicalSize::new(1280, 720))
            .with_min_inner_size(LogicalSize::new(480, 320));
        let window = Arc::new(
            event_loop
                .create_window(attributes)
                .context("cannot open a window")?,
        );
        let painter = Painter::start(event_loop, window.clone(), self.proxy.clone())?;
        gamepads::watch(self.proxy.clone());
        Ok(Running {
            app: App::new(
                start,
                Arc::new(twinwell_storage::Disk::for_user()),
                Speaker::open(),
            ),
            origin: Instant::now(),
            painter: Some(painter),
            recoveries: Recoveries::default(),
            menu_events: MenuEvents::new(&window),
            window,
            is_fullscreen: false,
            has_focus: false,
            title: "",
        })
    }
}

impl ApplicationHandler<Wake> for Shell {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        match self.start.take().map(|start| self.open(event_loop, start)) {
            Some(Ok(running)) => self.running = Some(running),
            Some(Err(error)) => {
                self.failure = Some(NoWindow(format!("{error:#}")).into());
                event_loop.exit();
            }
            None => {}
        }
    }

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(running) = &mut self.running else {
            return;
        };
        let (app, now) = (&mut running.app, running.origin.elapsed());
        match &event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => app.quit(),
            // Some systems report "not focused" as the window opens, which is no reason to pause.
            &WindowEvent::Focused(has_focus)
                if std::mem::replace(&mut running.has_focus, has_focus) && !has_focus =>
            {
                app.lose_focus(now);
            }
            WindowEvent::DroppedFile(path) => app.open(path),
            // Keys that were down as focus came belong to whatever had it before.
            WindowEvent::KeyboardInput {
                is_synthetic: true, ..
            } => return,
            WindowEvent::KeyboardInput { event, .. } => {
                if let PhysicalKey::Code(code) = event.physical_key
                    && app.button(Button::Key(code), 0, event.state.is_pressed(), now)
                {
                    return;
                }
            }
            _ => {}
        }
        let events = running.menu_events.translate(&running.window, &event);
        events
            .into_iter()
            .for_each(|event| running.app.menu_event(event));
    }

    fn user_event(&mut self, event_loop: &ActiveEventLoop, wake: Wake) {
        let Some(running) = &mut self.running else {
            return;
        };
        match wake {
            Wake::PictureWanted => running.draw(),
            Wake::Pad {
                pad,
                button,
                is_down,
                time,
            } if running.has_focus => {
                let time = time.saturating_duration_since(running.origin);
                running.app.button(Button::Pad(button), pad, is_down, time);
            }
            Wake::Pad { .. } => {}
            Wake::GraphicsLost => {
                if let Err(error) = running.recover(event_loop, self.proxy.clone()) {
                    self.failure = Some(error);
                    running.app.quit();
                }
            }
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        let Some(running) = &mut self.running else {
            return;
        };
        if self.interrupted.load(Ordering::Relaxed) {
            running.app.quit();
        }
        running.app.update(running.origin.elapsed());
        if running.app.has_quit() {
            event_loop.exit();
        } else if running.title != running.app.title() {
            running.title = running.app.title();
            running
                .window
                .set_title(&format!("Twinwell - {}", running.title));
        }
        event_loop.set_control_flow(ControlFlow::wait_duration(UPDATE_INTERVAL));
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The system can end the loop itself, as Quit on macOS does.
        if let Some(mut running) = self.running.take() {
            running.app.quit();
            while !running.app.has_quit() {
                std::thread::sleep(UPDATE_INTERVAL);
                running.app.update(running.origin.elapsed());
            }
        }
    }
}

impl Running {
    fn draw(&mut self) {
        self.app.update(self.origin.elapsed());
        let (picture, output) = self.app.draw(size_px(&self.window));
        if let Some(painter) = &self.painter {
            painter.paint(picture);
        }
        self.menu_events
            .0
            .handle_platform_output(&self.window, output);
        if self.is_fullscreen != self.app.wants_fullscreen() {
            self.is_fullscreen ^= true;
            self.window
                .set_fullscreen(self.is_fullscreen.then_some(Fullscreen::Borderless(None)));
        }
    }

    fn recover(&mut self, event_loop: &ActiveEventLoop, proxy: EventLoopProxy<Wake>) -> Result<()> {
        // The old surface must be gone before its window takes another.
        self.painter = None;
        if !self.recoveries.allow(self.origin.elapsed()) {
            return Err(anyhow!(
                "the graphics device keeps failing; try another with WGPU_BACKEND=gl"
            ));
        }
        self.app.forget_textures();
        self.painter = Some(Painter::start(event_loop, self.window.clone(), proxy)?);
        Ok(())
    }
}
