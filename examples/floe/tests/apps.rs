//! The whole app without its window, on a manual clock and a simulated network.

use std::{path::Path, time::Duration};

use bevy_app::App;
use bevy_time::TimeUpdateStrategy;
use floe::{Canvas, Floe, Humans, Keys, Notice, Rules};
use minifb::Key;
use twinwell_bevy::{LocalMatch, Online, Playback, View};
use twinwell_core::Simulation;
use twinwell_netplay::{Conditions, Impaired, MemoryNetwork, PeerId, Profile};
use twinwell_replay::{Ending, Failure, Header, Playhead, Replay};

const RULES: Rules = Rules { seconds: 12 };

fn app() -> App {
    let mut app = floe::app();
    let update = Duration::from_secs(1) / Floe::FRAMES_PER_SECOND;
    app.insert_resource(TimeUpdateStrategy::ManualDuration(update));
    app
}

fn view(app: &App) -> Option<&View<Floe>> {
    app.world().get_resource()
}

fn press(app: &mut App, key: Key) {
    app.world_mut().resource_mut::<Keys>().just_pressed = vec![key];
    app.update();
    app.insert_resource(Keys::default());
    app.update();
}

/// CPU players, each on a machine of their own, with a round trip of 60 ms and some loss.
struct Table<'a> {
    network: MemoryNetwork,
    machines: Vec<(PeerId, App)>,
    folder: &'a Path,
}

impl Table<'_> {
    fn enter(&mut self, name: &str) {
        let mut conditions = Conditions::default();
        conditions.delay = Duration::from_millis(30);
        conditions.loss = 0.05;
        let memory = self.network.enter();
        let id = memory.id();
        let mut profile = Profile::<Floe>::new(name, RULES);
        profile.seed = Some(3);
        let link = Impaired::new(memory, conditions, id.0 as u32);
        let mut online = Online::join(link, &profile).unwrap();
        online.room().set_wait(Duration::from_secs(2));

        let mut app = app();
        app.insert_resource(online.saving_in(self.folder.join(name)));
        self.machines.push((id, app));
    }

    fn run_until(&mut self, is_done: impl Fn(&App) -> bool) {
        for _ in 0..60 * Floe::FRAMES_PER_SECOND {
            if self.machines.iter().all(|(_, app)| is_done(app)) {
                return;
            }
            for (_, app) in &mut self.machines {
                app.update();
            }
        }
        panic!("it did not happen in a minute");
    }

    fn run_to_frame(&mut self, frame: u32) {
        self.run_until(|app| view(app).is_some_and(|view| view.frame() >= frame));
    }

    fn replay(&self, name: &str) -> Replay<Floe> {
        Replay::open(self.folder.join(name).join("floe.twr")).unwrap()
    }
}

#[test]
fn players_join_leave_and_crash_and_every_replay_verifies() {
    let folder = tempfile::tempdir().unwrap();
    let mut table = Table {
        network: MemoryNetwork::new(),
        machines: Vec::new(),
        folder: folder.path(),
    };
    table.enter("Red");
    table.enter("Blue");
    table.run_to_frame(60);
    table.enter("Green");
    table.run_to_frame(180);
    table.enter("Gold");
    table.run_to_frame(300);

    // The room's creator closes the game, and then Blue's machine dies.
    drop(table.machines.remove(0));
    table.run_to_frame(380);
    let (blue, blues_app) = table.machines.remove(0);
    table.network.crash(blue);
    std::mem::forget(blues_app);
    table.run_to_frame(460);
    table.enter("Grey");
    table.run_until(|app| app.world().resource::<Notice>().0.contains("is over"));

    let replay = table.replay("Green");
    assert_eq!(replay.ending(), Some(Ending::Finished));
    let changes = replay.seat_changes().iter();
    let changes: Vec<_> = changes
        .map(|change| (change.seat, change.joiner.as_deref()))
        .collect();
    let expected = [
        (2, Some("Green")),
        (3, Some("Gold")),
        (0, None),
        (1, None),
        (0, Some("Grey")),
    ];
    assert_eq!(changes, expected);
    replay.verify_with_rollback().unwrap();
    for name in ["Gold", "Grey"] {
        let theirs = table.replay(name);
        assert_eq!(theirs.to_bytes().unwrap(), replay.to_bytes().unwrap());
    }

    let reds = table.replay("Red");
    assert_eq!(reds.ending(), Some(Ending::Interrupted));
    reds.verify().unwrap();
    // The crash left a file with no ending, which has all but the last second.
    let blues = table.replay("Blue");
    assert!(matches!(blues.verify(), Err(Failure::Unfinished(320..))));
    let checksum = |replay: &Replay<Floe>| {
        let mut playhead = Playhead::new(replay);
        playhead.seek(replay, 290);
        (playhead.frame(), playhead.state().checksum())
    };
    assert_eq!([&reds, &blues].map(checksum), [checksum(&replay); 2]);
}

#[test]
fn keys_steer_a_puck_and_empty_a_seat() {
    let mut app = app();
    app.insert_resource(LocalMatch::<Floe>::new(Header::new(RULES, 1)).unwrap())
        .insert_resource(Humans(2));
    app.world_mut().resource_mut::<Keys>().held = vec![Key::W, Key::Down];
    for _ in 0..20 {
        app.update();
    }
    let height = |seat| view(&app).unwrap().state().puck_position(seat).unwrap().y;
    assert!(height(0) > 0.3 && height(1) < -0.3);

    press(&mut app, Key::Key3);
    assert_eq!(view(&app).unwrap().state().points(2), None);
    assert_eq!(app.world().resource::<Notice>().0, "Seat 3 is free");
}

#[test]
fn a_replay_is_drawn_and_can_be_sought() {
    let mut app = app();
    let replay = Replay::<Floe>::open("replays/come-and-go.twr").unwrap();
    app.insert_resource(Playback::new(replay))
        .init_resource::<Canvas>();
    let picture = |app: &App| app.world().resource::<Canvas>().pixels().to_vec();
    press(&mut app, Key::Space);
    let at_start = picture(&app);

    press(&mut app, Key::Right);
    assert_eq!(view(&app).unwrap().frame(), 300);
    assert!(picture(&app) != at_start);
    press(&mut app, Key::Left);
    assert!(picture(&app) == at_start);
}
