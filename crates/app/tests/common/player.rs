//! The whole app on a simulated clock, with no window.

use std::{fs, rc::Rc, sync::Arc, time::Duration};

use egui::{Event, Key};
use tempfile::TempDir;
use twinwell_app::{App, ButtonEvent, Page, Platform, Start};
use twinwell_audio::Speaker;
use twinwell_launch::RoomPlan;
use twinwell_league_client::network::Network;
use twinwell_netplay::Transport;
use twinwell_play::Replay;
use twinwell_render::{Image, Offscreen};
use twinwell_settings::{PadButton, Settings};
use twinwell_storage::{Destination, Disk, SharedStorage};
use winit::keyboard::KeyCode;

use super::{hub::Hub, ms, outbox::Outbox};

/// More than any menu in these tests has.
const MAX_ROWS: usize = 30;

pub struct Player {
    pub app: App,
    pub home: Rc<TempDir>,
    pub now: Duration,
    /// Where pictures go, in the tests that look at them.
    pub screen: Option<Offscreen>,
    pub outbox: Outbox,
}

impl Player {
    pub fn new(start: Start) -> Self {
        Self::in_home(start, tempfile::tempdir().unwrap())
    }

    pub fn in_home(start: Start, home: impl Into<Rc<TempDir>>) -> Self {
        Self::on_platform(start, home, None)
    }

    /// With a page, the platform is a browser's, so it has a file picker too.
    pub fn on_platform(start: Start, home: impl Into<Rc<TempDir>>, page: Option<Page>) -> Self {
        Self::on_network(start, home.into(), page, &Hub::default())
    }

    /// Every room that it enters is the hub's.
    pub fn on_network(start: Start, home: Rc<TempDir>, page: Option<Page>, hub: &Hub) -> Self {
        Self::on_networks(start, home, page, hub, None, None)
    }

    /// With no `league`, any attempt to reach one fails the test. `league_flag` is `--league`.
    pub fn on_networks(
        start: Start,
        home: Rc<TempDir>,
        page: Option<Page>,
        hub: &Hub,
        league: Option<Rc<dyn Network>>,
        league_flag: Option<&str>,
    ) -> Self {
        let hub = hub.clone();
        let outbox = Outbox::default();
        let mut platform = Platform {
            storage: storage_in(&home),
            connect: Box::new(move |entry| hub.connect(entry)),
            league_network: Box::new(move |_| Ok(league.clone().expect("this test has no league"))),
            league: league_flag.map(|address| address.parse().unwrap()),
            speaker: Speaker::silent(),
            clipboard: Box::new(outbox.clone()),
            file_picker: None,
            page,
        };
        if platform.page.is_some() {
            platform.file_picker = Some(Box::new(outbox.clone()));
        }

        let mut app = App::new(start, platform);
        app.update(Duration::ZERO);
        Self {
            app,
            home,
            now: Duration::ZERO,
            screen: None,
            outbox,
        }
    }

    /// Enters a room over a transport of the test's own.
    pub fn enter(&mut self, mut plan: RoomPlan, transport: impl Transport + 'static) {
        let storage = storage_in(&self.home);
        plan.load_key(&storage).unwrap();
        let library = Destination::library(&storage);
        let online = plan.enter_by(transport, &Settings::default(), library, self.now);
        self.app.show_room(plan, online.unwrap());
    }

    pub fn draw(&mut self) {
        let size = self.screen.as_ref().map_or([640, 360], Offscreen::size_px);
        let (picture, _) = self.app.draw(size);
        if let Some(screen) = &mut self.screen {
            screen.renderer.skip(picture);
        }
    }

    pub fn photograph(&mut self) -> Image {
        self.draw();
        let screen = self.screen.as_mut().expect("this test has no screen");
        let (picture, _) = self.app.draw(screen.size_px());
        screen.capture(picture).unwrap()
    }

    pub fn wait(&mut self, time: Duration) {
        let until = self.now + time;
        while self.now < until {
            self.now = until.min(self.now + ms(10));
            self.app.update(self.now);
        }
    }

    pub fn press(&mut self, code: KeyCode) {
        self.app.button(ButtonEvent::key(code, true, self.now));
    }

    pub fn release(&mut self, code: KeyCode) {
        self.app.button(ButtonEvent::key(code, false, self.now));
    }

    pub fn tap(&mut self, code: KeyCode) {
        self.press(code);
        self.wait(ms(20));
        self.release(code);
        self.wait(ms(20));
    }

    pub fn drop_pieces(&mut self, count: usize) {
        for _ in 0..count {
            self.tap(KeyCode::Space);
        }
    }

    pub fn press_pad(&mut self, button: PadButton) {
        self.set_pad(button, true);
    }

    pub fn release_pad(&mut self, button: PadButton) {
        self.set_pad(button, false);
    }

    pub fn tap_pad(&mut self, button: PadButton) {
        self.press_pad(button);
        self.release_pad(button);
    }

    fn set_pad(&mut self, button: PadButton, is_down: bool) {
        self.app
            .button(ButtonEvent::pad(0, button, is_down, self.now));
        self.draw();
        self.wait(ms(20));
    }

    pub fn menu_key(&mut self, key: Key) {
        self.app.menu_event(Event::Key {
            key,
            physical_key: None,
            pressed: true,
            repeat: false,
            modifiers: Default::default(),
        });
        self.draw();
    }

    /// Moves down the menu to the first row whose label starts with this.
    pub fn select(&mut self, label: &str) {
        self.select_by(label, |player| player.menu_key(Key::ArrowDown));
    }

    pub fn select_by_pad(&mut self, label: &str) {
        self.select_by(label, |player| player.tap_pad(PadButton::Down));
    }

    pub fn choose(&mut self, label: &str) {
        self.select(label);
        self.menu_key(Key::Enter);
    }

    fn select_by(&mut self, label: &str, move_down: impl Fn(&mut Self)) {
        let mut seen = Vec::new();
        for _ in 0..MAX_ROWS {
            self.draw();
            let Some(row) = self.app.selected_row() else {
                panic!("there is no menu on \"{}\"", self.app.description());
            };
            if row.label.starts_with(label) {
                return;
            }
            seen.push(row.label.clone());
            move_down(self);
        }
        panic!("there is no \"{label}\" among {seen:?}");
    }

    /// Checks what a screen reader would say.
    #[track_caller]
    pub fn says(&self, part: &str) {
        let description = self.app.description();
        assert!(description.contains(part), "no {part:?} in {description:?}");
    }

    pub fn quit(&mut self) {
        self.app.quit();
        self.app.update(self.now);
        assert!(self.app.has_quit());
    }

    pub fn clipboard(&self) -> String {
        self.outbox.contents().clipboard.clone()
    }

    /// Longest last. Each has been verified.
    pub fn saved_replays(&self) -> Vec<Replay> {
        let mut replays = Vec::new();
        for entry in fs::read_dir(self.home.path().join("replays")).unwrap() {
            let replay = Replay::open(entry.unwrap().path()).unwrap();
            replay.verify().unwrap();
            replays.push(replay);
        }
        replays.sort_by_key(Replay::frames);
        replays
    }

    pub fn longest_replay(&self) -> Replay {
        self.saved_replays().pop().expect("nothing was saved")
    }

    pub fn records(&self) -> serde_json::Value {
        let bytes = fs::read(self.home.path().join("records.json")).unwrap();
        serde_json::from_slice(&bytes).unwrap()
    }

    pub fn saved_settings(&self) -> String {
        fs::read_to_string(self.home.path().join("settings.toml")).unwrap()
    }
}

fn storage_in(home: &TempDir) -> SharedStorage {
    Arc::new(Disk::in_folder(home.path()))
}
