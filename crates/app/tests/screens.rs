//! Every screen against a reference picture.
//!
//! `BLESS=1` rewrites the references. `SCREENS=3840x2160` draws at that size into the target
//! folder instead, to be looked at.

mod common;

use std::{
    env, fs,
    io::Cursor,
    path::{Path, PathBuf},
    time::UNIX_EPOCH,
};

use common::{Player, game, ms};
use egui::{Event, Key};
use twinwell_app::Start;
use twinwell_launch::RoomPlan;
use twinwell_netplay::Loopback;
use twinwell_play::{Online, Replay};
use twinwell_render::{Image, Offscreen};
use twinwell_settings::Settings;
use twinwell_sim::Mode;
use twinwell_storage::Destination;
use winit::keyboard::KeyCode::{self, ArrowLeft, ArrowRight, ArrowUp, KeyC};

const REFERENCE_SIZE: [u32; 2] = [480, 270];
/// Adapters round and filter differently. A missing label changes some hundred pixels.
const CHANNEL_TOLERANCE: u8 = 24;
const MAX_DIFFERING_PIXELS: usize = 40;

enum Purpose {
    Compare,
    RewriteReferences,
    LookAt { size: [u32; 2] },
}

impl Purpose {
    fn from_environment() -> Self {
        if let Ok(size) = env::var("SCREENS") {
            let (width, height) = size.split_once('x').expect("SCREENS is WIDTHxHEIGHT");
            let size = [width.parse().unwrap(), height.parse().unwrap()];
            Self::LookAt { size }
        } else if env::var_os("BLESS").is_some() {
            Self::RewriteReferences
        } else {
            Self::Compare
        }
    }
}

struct Screenshots {
    purpose: Purpose,
    failures: Vec<String>,
}

impl Screenshots {
    fn open(&self, start: Start) -> Player {
        let size = match self.purpose {
            Purpose::LookAt { size } => size,
            Purpose::Compare | Purpose::RewriteReferences => REFERENCE_SIZE,
        };
        let mut player = Player::new(start);
        player.screen = Some(Offscreen::new(size).unwrap());
        player
    }

    fn take(&mut self, name: &str, player: &mut Player) {
        let mut image = player.photograph();
        save(&image, name);
        let reference = Path::new("tests/screens").join(format!("{name}.png"));
        match self.purpose {
            Purpose::LookAt { .. } => {}
            Purpose::RewriteReferences => {
                // The low bits are the backdrop's dither, which would triple the file.
                for channel in &mut image.rgba {
                    *channel |= 7;
                }
                fs::write(reference, image.to_png().unwrap()).unwrap();
            }
            Purpose::Compare => self.compare(name, image, &reference),
        }
    }

    fn compare(&mut self, name: &str, mut image: Image, reference: &Path) {
        let decoder = png::Decoder::new(Cursor::new(fs::read(reference).unwrap()));
        let mut expected = vec![0; image.rgba.len()];
        decoder
            .read_info()
            .unwrap()
            .next_frame(&mut expected)
            .unwrap();

        // The image becomes a map of the differences, in red on black.
        let mut count = 0;
        for (pixel, expected) in image.rgba.chunks_mut(4).zip(expected.chunks(4)) {
            let mut channels = pixel.iter().zip(expected);
            if channels.any(|(ours, theirs)| ours.abs_diff(*theirs) > CHANNEL_TOLERANCE) {
                count += 1;
                pixel.copy_from_slice(&[255, 0, 0, 255]);
            } else {
                pixel.copy_from_slice(&[0, 0, 0, 255]);
            }
        }
        if count > MAX_DIFFERING_PIXELS {
            let path = save(&image, &format!("{name}-difference"));
            self.failures.push(format!(
                "{name}: {count} pixels differ; see {}",
                path.display()
            ));
        }
    }
}

fn save(image: &Image, name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("screens");
    fs::create_dir_all(&folder).unwrap();
    let path = folder.join(format!("{name}.png"));
    fs::write(&path, image.to_png().unwrap()).unwrap();
    path
}

fn stack_some_pieces(player: &mut Player) {
    let moves: [&[KeyCode]; 5] = [
        &[ArrowLeft; 4],
        &[ArrowRight; 4],
        &[KeyC],
        &[ArrowUp, ArrowLeft, ArrowLeft],
        &[ArrowRight, ArrowRight],
    ];
    for keys in moves {
        for &key in keys {
            player.tap(key);
        }
        player.drop_pieces(1);
        player.wait(ms(300));
    }
}

fn menus(screenshots: &mut Screenshots) {
    let mut player = screenshots.open(Start::Title);
    for _ in 0..12 {
        player.wait(ms(500));
        player.draw();
    }
    screenshots.take("title", &mut player);

    player.choose("Duel");
    player.select("Seed");
    player.app.menu_event(Event::Text("2026".into()));
    screenshots.take("new-game", &mut player);
    player.menu_key(Key::Escape);

    player.choose("Online");
    screenshots.take("online", &mut player);
    player.menu_key(Key::Escape);

    player.choose("Settings");
    screenshots.take("settings", &mut player);
    player.choose("Handling");
    player.select("DAS");
    player.wait(ms(100));
    screenshots.take("handling", &mut player);
    player.menu_key(Key::Escape);
    player.choose("Keys");
    screenshots.take("keys", &mut player);
}

fn solo(screenshots: &mut Screenshots) {
    let mut player = screenshots.open(game(Mode::Sprint, Some(7)));
    player.wait(ms(1300));
    screenshots.take("countdown", &mut player);
    player.wait(ms(1800));
    stack_some_pieces(&mut player);
    screenshots.take("sprint", &mut player);
    player.menu_key(Key::Escape);
    screenshots.take("paused", &mut player);

    player.choose("Settings");
    player.choose("Colour-blind patterns");
    player.menu_key(Key::Escape);
    player.menu_key(Key::Escape);
    player.drop_pieces(7);
    screenshots.take("patterns-in-danger", &mut player);
    player.drop_pieces(9);
    player.wait(ms(2000));
    screenshots.take("results", &mut player);
}

fn replays(screenshots: &mut Screenshots) {
    let golden = Path::new("../../replays/v1");
    let mut player = screenshots.open(Start::Title);
    let folder = player.home.path().join("replays");
    fs::create_dir(&folder).unwrap();
    for (name, saved_at_ms) in [
        ("duel.twr", 3000),
        ("sprint.twr", 2000),
        ("ultra.twr", 1000),
    ] {
        fs::copy(golden.join(name), folder.join(name)).unwrap();
        let file = fs::File::options().write(true).open(folder.join(name));
        file.unwrap()
            .set_modified(UNIX_EPOCH + ms(saved_at_ms))
            .unwrap();
    }
    player.choose("Replays");
    screenshots.take("replays", &mut player);
    player.choose("Duel");
    player.menu_key(Key::Num3);
    player.menu_key(Key::ArrowRight);
    screenshots.take("viewer", &mut player);
    player.menu_key(Key::Enter);
    screenshots.take("take-over", &mut player);

    let sprint = Replay::open(golden.join("sprint.twr")).unwrap();
    let mut player = screenshots.open(Start::Watch(sprint.into(), None));
    player.menu_key(Key::Enter);
    player.choose("Race this sprint");
    player.wait(ms(9000));
    stack_some_pieces(&mut player);
    screenshots.take("race", &mut player);
}

fn room_plan() -> RoomPlan {
    let mut plan = RoomPlan::new(&["localhost"], &[], Some("7F3K-Q9ZD-2MXA")).unwrap();
    plan.seed = Some(7);
    plan
}

fn wait_together(player: &mut Player, opponent: &mut Online, time_ms: u64) {
    for _ in 0..time_ms / 10 {
        player.wait(ms(10));
        opponent.update(player.now).unwrap();
    }
}

fn online_duel(screenshots: &mut Screenshots) {
    let [own_end, other_end] = Loopback::pair().unwrap();
    let mut player = screenshots.open(Start::Title);
    player.enter(room_plan(), own_end);
    let mut plan = room_plan();
    plan.name = Some("Tide".into());
    plan.starts_ready = true;
    let entered = plan.enter_by(other_end, &Settings::default(), Destination::Nowhere, ms(0));
    let mut opponent = entered.unwrap();

    wait_together(&mut player, &mut opponent, 300);
    screenshots.take("lobby", &mut player);
    player.choose("Ready");
    wait_together(&mut player, &mut opponent, 6000);
    screenshots.take("online-duel", &mut player);
    player.wait(ms(3000));
    screenshots.take("reconnecting", &mut player);
    opponent.room.resign();
    wait_together(&mut player, &mut opponent, 2000);
    screenshots.take("online-results", &mut player);
}

fn connection_test(screenshots: &mut Screenshots) {
    let home = tempfile::tempdir().unwrap();
    let dead_relays = "online.relays = 'nostr+ws://127.0.0.1:1/a nostr+ws://127.0.0.1:1/b'";
    fs::write(home.path().join("settings.toml"), dead_relays).unwrap();
    let mut player = Player::in_home(Start::Title, home);
    player.screen = screenshots.open(Start::Title).screen;
    player.choose("Online");
    player.choose("Test my connection");
    while player.app.description().ends_with("Testing") {
        player.wait(ms(10));
    }
    screenshots.take("connection-test", &mut player);
}

fn spectating(screenshots: &mut Screenshots) {
    let [transport, _] = Loopback::pair().unwrap();
    let mut player = screenshots.open(Start::Title);
    let mut plan = room_plan();
    plan.spectates = true;
    player.enter(plan, transport);
    screenshots.take("spectating", &mut player);
}

#[test]
#[ignore = "needs a graphics adapter; a software one will do"]
fn every_screen_looks_as_it_should() {
    let mut screenshots = Screenshots {
        purpose: Purpose::from_environment(),
        failures: Vec::new(),
    };
    menus(&mut screenshots);
    solo(&mut screenshots);
    replays(&mut screenshots);
    online_duel(&mut screenshots);
    spectating(&mut screenshots);
    connection_test(&mut screenshots);
    assert!(
        screenshots.failures.is_empty(),
        "{}",
        screenshots.failures.join("\n")
    );
}
