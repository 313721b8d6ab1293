//! The desktop's event loop.
//!
//! winit's key events carry no time, so this thread never waits for the display. It stamps each key
//! as it arrives and keeps the game running, while the render thread does the waiting.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, Instant, SystemTime},
};

use anyhow::{Context, Result, bail};
use twinwell_audio::Speaker;
use twinwell_launch::{Entry, league_network};
use twinwell_league_client::LeagueAddress;
use twinwell_replay::Source;
use twinwell_storage::Disk;
use winit::{
    application::ApplicationHandler,
    dpi::LogicalSize,
    event::WindowEvent,
    event_loop::{ActiveEventLoop, ControlFlow, EventLoop, EventLoopProxy},
    keyboard::PhysicalKey,
    window::{Fullscreen, Window, WindowId},
};

use super::{gamepads, render_thread::RenderThread, wake::Wake};
use crate::{
    app::{App, Start},
    controls::ButtonEvent,
    opening::Openable,
    platform::Platform,
    shell::{
        menu_events::MenuEvents,
        surface::{Recoveries, size_px},
    },
};

const UPDATE_INTERVAL: Duration = Duration::from_millis(3);
/// If the calendar gains this much on the app's clock, the machine has slept.
const SHORTEST_SLEEP: Duration = Duration::from_secs(2);

/// There is no display, or nothing that can draw on it.
#[derive(Debug)]
pub struct NoWindow(String);

impl std::fmt::Display for NoWindow {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&self.0)
    }
}

impl std::error::Error for NoWindow {}

struct Shell {
    state: State,
    proxy: EventLoopProxy<Wake>,
    league: Option<LeagueAddress>,
    interrupted: &'static AtomicBool,
    failure: Option<anyhow::Error>,
}

enum State {
    /// winit allows no window until it calls `resumed`.
    Starting(Start),
    Running(Box<Running>),
    Closed,
}

struct Running {
    app: App,
    /// When the app's clock read zero.
    origin: Instant,
    /// When the app was last updated, on its own clock and on the calendar's.
    last_update: (Duration, SystemTime),
    /// `None` after the graphics have failed for good.
    render_thread: Option<RenderThread>,
    recoveries: Recoveries,
    menu_events: MenuEvents,
    window: Arc<Window>,
    is_fullscreen: bool,
    has_focus: bool,
    title: &'static str,
}

/// Opens the game, and returns when its window closes or `interrupted` is set. `league` stands in for
/// the one in the settings.
pub fn run(
    start: Start,
    league: Option<LeagueAddress>,
    interrupted: &'static AtomicBool,
) -> Result<()> {
    let event_loop = EventLoop::with_user_event().build().map_err(|error| {
        tracing::debug!("{error}");
        NoWindow("there is no display to open a window on".into())
    })?;
    let proxy = event_loop.create_proxy();
    let mut shell = Shell {
        state: State::Starting(start),
        proxy,
        league,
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
        let render_thread = RenderThread::start(event_loop, window.clone(), self.proxy.clone())?;
        gamepads::watch(self.proxy.clone());
        let menu_events = MenuEvents::new(&window);
        let platform = Platform {
            storage: Arc::new(Disk::for_user()),
            connect: Box::new(Entry::connect),
            league_network: Box::new(league_network),
            league: self.league.clone(),
            speaker: Speaker::open(),
            clipboard: Box::new(menu_events.clone()),
            file_picker: None,
            page: None,
        };
        Ok(Running {
            app: App::new(start, platform),
            origin: Instant::now(),
            last_update: (Duration::ZERO, SystemTime::now()),
            render_thread: Some(render_thread),
            recoveries: Recoveries::default(),
            menu_events,
            window,
            is_fullscreen: false,
            has_focus: false,
            title: "",
        })
    }
}

impl ApplicationHandler<Wake> for Shell {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        self.state = match std::mem::replace(&mut self.state, State::Closed) {
            State::Starting(start) => match self.open(event_loop, start) {
                Ok(running) => State::Running(Box::new(running)),
                Err(error) => {
                    self.failure = Some(NoWindow(format!("{error:#}")).into());
                    event_loop.exit();
                    State::Closed
                }
            },
            unchanged => unchanged,
        };
    }

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        if let State::Running(running) = &mut self.state {
            running.on_window_event(&event);
        }
    }

    fn user_event(&mut self, event_loop: &ActiveEventLoop, wake: Wake) {
        let State::Running(running) = &mut self.state else {
            return;
        };
        match wake {
            Wake::PictureWanted => running.draw(),
            // A gamepad is heard whichever window has the focus.
            Wake::Pad { .. } if !running.has_focus => {}
            Wake::Pad { pad, change, time } => {
                let time = time.saturating_duration_since(running.origin);
                running
                    .app
                    .button(ButtonEvent::pad(pad, change.button, change.is_down, time));
            }
            Wake::GraphicsLost => {
                if let Err(error) = running.recover(event_loop, self.proxy.clone()) {
                    self.failure = Some(error);
                    running.app.quit();
                }
            }
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        let State::Running(running) = &mut self.state else {
            return;
        };
        if self.interrupted.load(Ordering::Relaxed) {
            running.app.quit();
        }
        running.update();
        if running.app.has_quit() {
            event_loop.exit();
        } else {
            running.show_title();
        }
        event_loop.set_control_flow(ControlFlow::wait_duration(UPDATE_INTERVAL));
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The system can end the loop itself, as Quit on macOS does.
        if let State::Running(running) = &mut self.state {
            running.app.quit();
            while !running.app.has_quit() {
                std::thread::sleep(UPDATE_INTERVAL);
                running.update();
            }
        }
        self.state = State::Closed;
    }
}

impl Running {
    fn on_window_event(&mut self, event: &WindowEvent) {
        let now = self.origin.elapsed();
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => self.app.quit(),
            &WindowEvent::Focused(has_focus) => {
                // Some systems report "not focused" as the window opens, which is no reason to pause.
                if self.has_focus && !has_focus {
                    self.app.lose_focus(now);
                }
                self.has_focus = has_focus;
            }
            WindowEvent::DroppedFile(path) => {
                self.app.open(Openable::Replay(Source::File(path.clone())))
            }
            // Keys that were down as the focus came belong to whatever had it before.
            WindowEvent::KeyboardInput {
                is_synthetic: true, ..
            } => return,
            WindowEvent::KeyboardInput { event, .. } => {
                if let PhysicalKey::Code(code) = event.physical_key {
                    let is_taken =
                        self.app
                            .button(ButtonEvent::key(code, event.state.is_pressed(), now));
                    if is_taken {
                        return;
                    }
                }
            }
            _ => {}
        }
        for event in self.menu_events.translate(&self.window, event) {
            self.app.menu_event(event);
        }
    }

    fn update(&mut self) {
        let now = self.origin.elapsed();
        let (app_time, calendar_time) = self.last_update;
        // On Linux and macOS the app's clock stops while the machine sleeps. That is a pause too.
        if calendar_time.elapsed().unwrap_or_default() > now - app_time + SHORTEST_SLEEP {
            self.app.lose_focus(now);
        }
        self.last_update = (now, SystemTime::now());
        self.app.update(now);
    }

    fn show_title(&mut self) {
        if self.title != self.app.title() {
            self.title = self.app.title();
            self.window.set_title(&format!("Twinwell - {}", self.title));
        }
    }

    fn draw(&mut self) {
        self.update();
        let (picture, output) = self.app.draw(size_px(&self.window));
        if let Some(render_thread) = &self.render_thread {
            render_thread.show(picture);
        }
        self.menu_events.apply(&self.window, output);

        if self.is_fullscreen != self.app.wants_fullscreen() {
            self.is_fullscreen = self.app.wants_fullscreen();
            let mode = self.is_fullscreen.then_some(Fullscreen::Borderless(None));
            self.window.set_fullscreen(mode);
        }
    }

    fn recover(&mut self, event_loop: &ActiveEventLoop, proxy: EventLoopProxy<Wake>) -> Result<()> {
        // The old surface must be gone before its window takes another.
        self.render_thread = None;
        if !self.recoveries.allow(self.origin.elapsed()) {
            bail!("the graphics device keeps failing; try another with WGPU_BACKEND=gl");
        }
        self.app.forget_textures();
        self.render_thread = Some(RenderThread::start(event_loop, self.window.clone(), proxy)?);
        Ok(())
    }
}
