//! Every screen against a reference picture.
//!
//! `BLESS=1` rewrites the references. `SCREENS=3840x2160` draws at that size into the target
//! folder instead, to be looked at.

mod common;

use std::{fs, path::Path};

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
use winit::keyboard::KeyCode::{ArrowLeft, ArrowRight, ArrowUp, KeyC, Space};

const REFERENCE_SIZE: [u32; 2] = [480, 270];
/// Adapters round and filter differently. A missing label changes some hundred pixels.
const CHANNEL_TOLERANCE: u8 = 24;
const MAX_DIFFERING_PIXELS: usize = 40;

struct Album {
    size: Option<[u32; 2]>,
    failures: Vec<String>,
}

impl Album {
    fn open(&self, start: Start) -> Player {
        Player {
            screen: Some(Offscreen::new(self.size.unwrap_or(REFERENCE_SIZE)).unwrap()),
            ..Player::new(start)
        }
    }

    fn check(&mut self, name: &str, player: &mut Player) {
        let (mut image, out) = (
            player.photograph(),
            Path::new(env!("CARGO_TARGET_TMPDIR")).join("screens"),
        );
        fs::create_dir_all(&out).unwrap();
        fs::write(out.join(format!("{name}.png")), image.to_png().unwrap()).unwrap();
        let path = Path::new("tests/screens").join(format!("{name}.png"));
        if self.size.is_some() {
            return;
        } else if std::env::var_os("BLESS").is_some() {
            // The low bits are the backdrop's dither, which would triple the file.
            image.rgba.iter_mut().for_each(|channel| *channel |= 7);
            return fs::write(path, image.to_png().unwrap()).unwrap();
        }
        let mut reader = png::Decoder::new(std::io::Cursor::new(fs::read(path).unwrap()))
            .read_info()
            .unwrap();
        let mut expected = vec![0; image.rgba.len()];
        reader.next_frame(&mut expected).unwrap();
        let pairs = image.rgba.chunks(4).zip(expected.chunks(4));
        let differs: Vec<_> = pairs
            .map(|(a, b)| {
                a.iter()
                    .zip(b)
                    .any(|(a, b)| a.abs_diff(*b) > CHANNEL_TOLERANCE)
            })
            .collect();
        let count = differs.iter().filter(|&&differs| differs).count();
        if count > MAX_DIFFERING_PIXELS {
            let rgba = differs
                .iter()
                .flat_map(|&differs| [255 * u8::from(differs), 0, 0, 255])
                .collect();
            let picture = out.join(format!("{name}-difference.png"));
            fs::write(&picture, Image { rgba, ..image }.to_png().unwrap()).unwrap();
            self.failures.push(format!(
                "{name}: {count} pixels differ; see {}",
                picture.display()
            ));
        }
    }
}

fn stack_some_pieces(player: &mut Player) {
    for keys in [
        &[ArrowLeft; 4][..],
        &[ArrowRight; 4],
        &[KeyC],
        &[ArrowUp, ArrowLeft, ArrowLeft],
        &[ArrowRight, ArrowRight],
    ] {
        keys.iter().chain(&[Space]).for_each(|&key| player.tap(key));
        player.wait(ms(300));
    }
}

fn menus(album: &mut Album) {
    let mut player = album.open(Start::Title);
    for _ in 0..12 {
        player.wait(ms(500));
        player.draw();
    }
    album.check("title", &mut player);
    player.choose(4);
    player.menu(&[Key::ArrowDown; 4]);
    player.app.menu_event(Event::Text("2026".into()));
    album.check("new-game", &mut player);
    player.menu(&[Key::Escape]);
    player.choose(1);
    album.check("online", &mut player);
    player.menu(&[Key::Escape]);
    player.choose(2);
    album.check("settings", &mut player);
    player.choose(0);
    player.menu(&[Key::ArrowDown]);
    player.wait(ms(100));
    album.check("handling", &mut player);
    player.menu(&[Key::Escape]);
    player.choose(1);
    album.check("keys", &mut player);
}

fn solo(album: &mut Album) {
    let mut player = album.open(game(Mode::Sprint, Some(7)));
    player.wait(ms(1300));
    album.check("countdown", &mut player);
    player.wait(ms(1800));
    stack_some_pieces(&mut player);
    album.check("sprint", &mut player);
    player.menu(&[Key::Escape]);
    album.check("paused", &mut player);
    player.choose(2);
    player.choose(6);
    player.menu(&[Key::Escape, Key::Escape]);
    (0..7).for_each(|_| player.tap(Space));
    album.check("patterns-in-danger", &mut player);
    (0..9).for_each(|_| player.tap(Space));
    player.wait(ms(2000));
    album.check("results", &mut player);
}

fn replays(album: &mut Album) {
    let golden = |name: &str| Path::new("../../replays/v1").join(name);
    let mut player = album.open(Start::Title);
    let folder = player.home.path().join("replays");
    fs::create_dir(&folder).unwrap();
    for (name, age) in [("duel.twr", 3), ("sprint.twr", 2), ("ultra.twr", 1)] {
        fs::copy(golden(name), folder.join(name)).unwrap();
        fs::File::options()
            .write(true)
            .open(folder.join(name))
            .unwrap()
            .set_modified(std::time::UNIX_EPOCH + ms(1000 * age))
            .unwrap();
    }
    player.choose(6);
    album.check("replays", &mut player);
    player.choose(0);
    player.menu(&[Key::Num3, Key::ArrowRight]);
    album.check("viewer", &mut player);
    player.choose(0);
    album.check("take-over", &mut player);

    let mut player = album.open(Start::Watch(
        Replay::open(golden("sprint.twr")).unwrap().into(),
        None,
    ));
    player.choose(0);
    player.choose(1);
    player.wait(ms(9000));
    stack_some_pieces(&mut player);
    album.check("race", &mut player);
}

fn online(album: &mut Album) {
    let ([own, other], mut player) = (Loopback::pair().unwrap(), album.open(Start::Title));
    let plan = RoomPlan {
        seed: Some(7),
        ..RoomPlan::new(&["localhost"], &[], Some("7F3K-Q9ZD-2MXA")).unwrap()
    };
    let idle = RoomPlan {
        name: Some("Tide".into()),
        starts_ready: true,
        ..plan.clone()
    };
    let enter = |plan: &RoomPlan, transport| {
        plan.enter_by(transport, &Settings::default(), Destination::Nowhere, ms(0))
            .unwrap()
    };
    let (own, mut other) = (enter(&plan, own), enter(&idle, other));
    player.app.show_room(plan, own);
    let wait = |player: &mut Player, other: &mut Online, time_ms: u64| {
        for _ in 0..time_ms / 10 {
            player.wait(ms(10));
            other.update(player.now).unwrap();
        }
    };
    wait(&mut player, &mut other, 300);
    album.check("lobby", &mut player);
    player.choose(0);
    wait(&mut player, &mut other, 6000);
    album.check("online-duel", &mut player);
    player.wait(ms(3000));
    album.check("reconnecting", &mut player);
    other.room.resign();
    wait(&mut player, &mut other, 2000);
    album.check("online-results", &mut player);

    let ([own, _], mut player) = (Loopback::pair().unwrap(), album.open(Start::Title));
    let plan = RoomPlan {
        spectates: true,
        ..idle
    };
    player.app.show_room(plan.clone(), enter(&plan, own));
    album.check("spectating", &mut player);
}

#[test]
#[ignore = "needs a graphics adapter; a software one will do"]
fn every_screen_looks_as_it_should() {
    let size = std::env::var("SCREENS").ok().map(|size| {
        let (width, height) = size.split_once('x').expect("SCREENS is WIDTHxHEIGHT");
        [width, height].map(|side| side.parse().unwrap())
    });
    let mut album = Album {
        size,
        failures: Vec::new(),
    };
    [menus, solo, replays, online]
        .into_iter()
        .for_each(|chapter| chapter(&mut album));
    assert!(album.failures.is_empty(), "{}", album.failures.join("\n"));
}
