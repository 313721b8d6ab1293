//! The whole app on a simulated clock, with no window.

#![allow(
    dead_code,
    unreachable_pub,
    reason = "each test file uses its own part"
)]

use std::{path::PathBuf, time::Duration};

use egui::{Event, Key};
use twinwell_app::{App, Start};
use twinwell_audio::Speaker;
use twinwell_launch::Plan;
use twinwell_play::Replay;
use twinwell_render::{Image, Offscreen};
use twinwell_settings::Button;
use twinwell_sim::Mode;
use winit::keyboard::KeyCode;

pub struct Player {
    pub app: App,
    pub home: tempfile::TempDir,
    pub now: Duration,
    /// Where pictures go, in the tests that look at them.
    pub screen: Option<Offscreen>,
    pub clipboard: String,
}

pub fn ms(count: u64) -> Duration {
    Duration::from_millis(count)
}

pub fn game(mode: Mode, seed: Option<u32>) -> Start {
    Start::Play(
        Plan {
            seed,
            ..Plan::new(mode)
        }
        .into(),
    )
}

impl Player {
    pub fn new(start: Start) -> Self {
        Self::in_home(start, tempfile::tempdir().unwrap())
    }

    pub fn in_home(start: Start, home: tempfile::TempDir) -> Self {
        let mut app = App::new(
            start,
            std::sync::Arc::new(twinwell_storage::Disk::in_folder(home.path())),
            Speaker::silent(),
        );
        app.update(Duration::ZERO);
        Self {
            app,
            home,
            now: Duration::ZERO,
            screen: None,
            clipboard: String::new(),
        }
    }

    pub fn draw(&mut self) {
        let size = self.screen.as_ref().map_or([640, 360], Offscreen::size_px);
        let (picture, output) = self.app.draw(size);
        for command in output.commands {
            if let egui::OutputCommand::CopyText(text) = command {
                self.clipboard = text;
            }
        }
        if let Some(screen) = &mut self.screen {
            screen.renderer.skip(picture);
        }
    }

    pub fn photograph(&mut self) -> Image {
        self.draw();
        let screen = self.screen.as_mut().expect("this test has no screen");
        screen.capture(self.app.draw(screen.size_px()).0).unwrap()
    }

    pub fn wait(&mut self, time: Duration) {
        let until = self.now + time;
        while self.now < until {
            self.now = until.min(self.now + ms(10));
            self.app.update(self.now);
        }
    }

    pub fn set(&mut self, code: KeyCode, is_down: bool) {
        self.app.button(Button::Key(code), 0, is_down, self.now);
    }

    pub fn tap(&mut self, code: KeyCode) {
        for is_down in [true, false] {
            self.set(code, is_down);
            self.wait(ms(20));
        }
    }

    pub fn menu(&mut self, keys: &[Key]) {
        for &key in keys {
            let modifiers = Default::default();
            self.app.menu_event(Event::Key {
                key,
                physical_key: None,
                pressed: true,
                repeat: false,
                modifiers,
            });
            self.draw();
        }
    }

    /// Moves down so many rows, and chooses that one.
    pub fn choose(&mut self, rows_down: usize) {
        self.menu(&[vec![Key::ArrowDown; rows_down], vec![Key::Enter]].concat());
    }

    pub fn quit(&mut self) {
        self.app.quit();
        self.app.update(self.now);
        assert!(self.app.has_quit());
    }

    /// Longest last. Each has been verified.
    pub fn saved_replays(&self) -> Vec<Replay> {
        let paths = std::fs::read_dir(self.home.path().join("replays"))
            .unwrap()
            .map(|it| it.unwrap().path());
        let mut replays: Vec<_> = paths
            .map(|path: PathBuf| Replay::open(path).unwrap())
            .collect();
        assert!(replays.iter().all(|replay| replay.verify().is_ok()));
        replays.sort_by_key(Replay::frames);
        replays
    }

    pub fn records(&self) -> serde_json::Value {
        serde_json::from_slice(&std::fs::read(self.home.path().join("records.json")).unwrap())
            .unwrap()
    }
}
