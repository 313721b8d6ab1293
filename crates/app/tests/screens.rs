//! Every screen against a reference picture.
//!
//! `BLESS=1` rewrites the references. `SCREENS=3840x2160` draws at that size into the target
//! folder instead, to be looked at.

mod common;
mod fake_league;

use std::{
    env, fs,
    io::Cursor,
    path::{Path, PathBuf},
    time::UNIX_EPOCH,
};

use common::{
    Hub, Player, SignedDuel, game, ms,
    rooms::{crash, enter, home_of, quick_plan, wait, window},
};
use egui::{Event, Key};
use fake_league::{ADDRESS, FakeLeague};
use twinwell_app::Start;
use twinwell_bot::{Bot, PacedBot};
use twinwell_launch::{Plan, RoomPlan};
use twinwell_netplay::Detail;
use twinwell_play::Replay;
use twinwell_render::{Image, Offscreen};
use twinwell_replay::{Ending, Origin};
use twinwell_sim::Mode;
use twinwell_storage::{Disk, PlayerKey};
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
        self.film(Player::new(start))
    }

    fn film(&self, mut player: Player) -> Player {
        let size = match self.purpose {
            Purpose::LookAt { size } => size,
            Purpose::Compare | Purpose::RewriteReferences => REFERENCE_SIZE,
        };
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
    player.menu_key(Key::Escape);

    PlayerKey::replace(&Disk::in_folder(player.home.path()), &SignedDuel::key(0)).unwrap();
    player.choose("Your key");
    screenshots.take("your-key", &mut player);
    player.choose("Show the recovery code");
    screenshots.take("recovery-code", &mut player);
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

fn kinds_of_replay(screenshots: &mut Screenshots) {
    let honest = SignedDuel::default();
    let changed = |change: fn(&mut SignedDuel)| {
        let mut duel = honest.clone();
        change(&mut duel);
        duel
    };
    let from = |origin| {
        let played = honest.unsigned();
        let mut replay = played.branch(played.frames(), origin);
        replay.finish(Ending::Forfeit(1), &played.verify().unwrap());
        replay
    };
    let witnessed = changed(|duel| {
        duel.names[1] = "A rather long name for Tide";
        duel.is_bot[1] = true;
        duel.signed_frames[1] = Some(120);
        duel.is_witnessed = true;
    });
    let replays = [
        witnessed.replay(),
        honest.replay(),
        changed(|duel| duel.signed_frames[1] = Some(120)).replay(),
        changed(|duel| duel.names[1] = "Moss").with_signatures_of(&honest),
        from(Origin::Script),
        from(Origin::Takeover),
        honest.unsigned(),
    ];

    let mut player = screenshots.open(Start::Title);
    PlayerKey::replace(&Disk::in_folder(player.home.path()), &SignedDuel::key(0)).unwrap();
    let folder = player.home.path().join("replays");
    fs::create_dir(&folder).unwrap();
    for (age, replay) in (0..).zip(replays) {
        let path = folder.join(format!("{age}.twr"));
        replay.save(&path).unwrap();
        let file = fs::File::options().write(true).open(path).unwrap();
        file.set_modified(UNIX_EPOCH + ms(9000 - 1000 * age))
            .unwrap();
    }
    player.choose("Replays");
    screenshots.take("kinds-of-replay", &mut player);
    player.choose("Duel");
    player.menu_key(Key::Num1);
    screenshots.take("witnessed-replay", &mut player);
}

fn room_plan() -> RoomPlan {
    let mut plan = RoomPlan::new(&["localhost"], &[], Some("7F3K-Q9ZD-2MXA")).unwrap();
    plan.seed = Some(7);
    plan
}

fn wait_together(player: &mut Player, opponent: &mut Player, time_ms: u64) {
    wait(&mut [player, opponent], time_ms);
}

fn in_room(plan: RoomPlan) -> Start {
    Start::Room(plan.into())
}

fn online_duel(screenshots: &mut Screenshots) {
    let hub = Hub::default();
    let mut player = screenshots.film(window(&hub, home_of(""), in_room(room_plan())));
    player.draw();
    player.app.menu_event(Event::Text("Ember".into()));
    screenshots.take("name", &mut player);
    player.menu_key(Key::Enter);
    player.wait(ms(4000));
    screenshots.take("empty-room", &mut player);

    let mut opponent = screenshots.film(enter(&hub, "Tide", room_plan()));
    wait_together(&mut player, &mut opponent, 300);
    opponent.choose("Ready");
    wait_together(&mut player, &mut opponent, 300);
    screenshots.take("lobby", &mut player);
    player.choose("Ready");
    wait_together(&mut player, &mut opponent, 6000);
    screenshots.take("online-duel", &mut player);

    let mut visitor = screenshots.film(enter(&hub, "Moss", room_plan()));
    wait(&mut [&mut player, &mut opponent, &mut visitor], 1000);
    screenshots.take("room-full", &mut visitor);

    let home = crash(opponent, &hub, 1);
    player.wait(ms(3500));
    screenshots.take("reconnecting", &mut player);
    player.wait(ms(18_000));
    screenshots.take("stop-waiting", &mut player);
    let mut opponent = screenshots.film(window(&hub, home, Start::Title));
    screenshots.take("rejoin-offer", &mut opponent);
    opponent.choose("Rejoin");
    screenshots.take("rejoining", &mut opponent);
    wait_together(&mut player, &mut opponent, 1500);
    screenshots.take("resuming", &mut player);

    wait_together(&mut player, &mut opponent, 3000);
    opponent.menu_key(Key::Escape);
    opponent.choose("Forfeit");
    wait_together(&mut player, &mut opponent, 2000);
    screenshots.take("online-results", &mut player);
    player.choose("Rematch");
    player.select("First to");
    player.menu_key(Key::ArrowRight);
    wait_together(&mut player, &mut opponent, 300);
    screenshots.take("new-rules-offered", &mut opponent);
    opponent.choose("See the new rules");
    screenshots.take("new-rules", &mut opponent);
}

fn quick_match(screenshots: &mut Screenshots) {
    let hub = Hub::default();
    let mut player = screenshots.film(enter(&hub, "Ember", quick_plan()));
    hub.tell(0, Detail::Queued(Some(3)));
    player.wait(ms(100));
    screenshots.take("quick-match", &mut player);
    player.choose("Warm up");
    stack_some_pieces(&mut player);
    // Its pieces are drawn at random, so there is no reference for it.
    save(&player.photograph(), "warm-up");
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
        // The clock stands still, or the backdrop would depend on how long the test took.
        player.app.update(player.now);
    }
    screenshots.take("connection-test", &mut player);
}

fn spectating(screenshots: &mut Screenshots) {
    let hub = Hub::default();
    let [mut first, mut second] = ["Ember", "Tide"].map(|name| enter(&hub, name, room_plan()));
    let mut plan = room_plan();
    plan.spectates = true;
    let mut spectator = screenshots.film(enter(&hub, "Moss", plan));
    wait(&mut [&mut first, &mut second, &mut spectator], 300);
    screenshots.take("spectating", &mut spectator);

    first.choose("Ready");
    second.choose("Ready");
    wait(&mut [&mut first, &mut second, &mut spectator], 5000);
    first.app.quit();
    wait(&mut [&mut first, &mut second, &mut spectator], 2000);
    drop(second);
    spectator.wait(ms(2000));
    screenshots.take("players-left", &mut spectator);
}

fn ranked_run(screenshots: &mut Screenshots) {
    let league = FakeLeague::default();
    let home = league.member("Ember").home;
    let mut player = screenshots.film(league.window(home.clone(), game(Mode::Sprint, None), None));
    league.wait(&mut [&mut player], 1300);
    screenshots.take("ranked-sprint", &mut player);

    let mut plan = Plan::new(Mode::Sprint);
    plan.own_bot = Some(PacedBot::at_usual_pace(Bot::Classic));
    let mut player = screenshots.film(league.window_by_flag(home, Start::Play(plan.into())));
    league.play_out(&mut player);
    // A bot in real time plays differently each time, so there is no reference for it.
    save(&player.photograph(), "ranked-sprint-results");

    league.records().is_down = true;
    let mut player = screenshots.film(league.window(player.home, game(Mode::Ultra, None), None));
    league.wait(&mut [&mut player], 3100);
    player.menu_key(Key::Escape);
    save(&player.photograph(), "unranked-and-paused");
}

fn league_menus(screenshots: &mut Screenshots) {
    let league = FakeLeague::default();
    let mut guest = screenshots.film(league.window(home_of(""), Start::Open(ADDRESS.into()), None));
    screenshots.take("league-join", &mut guest);

    let mut player = screenshots.film(league.member("Ember"));
    league.choose(&mut player, "Ranked");
    fake_league::add_a_season(&mut league.records());
    league.choose(&mut player, "Ladder");
    screenshots.take("league-ladder", &mut player);
    player.menu_key(Key::ArrowRight);
    league.settle(&mut player);
    screenshots.take("league-sprints", &mut player);
    league.choose(&mut player, "Back");
    screenshots.take("league", &mut player);
    league.choose(&mut player, "Live matches");
    screenshots.take("league-live", &mut player);
    league.choose(&mut player, "Back");
    league.choose(&mut player, "Your profile");
    screenshots.take("league-profile", &mut player);
    player.choose("Change your name");
    player.draw();
    player.app.menu_event(Event::Text("Tide".into()));
    league.choose(&mut player, "Continue");
    screenshots.take("league-name", &mut player);

    let duel = Replay::open("../../replays/v1/duel.twr").unwrap();
    let start = Start::Watch(duel.into(), Some(600));
    let mut player = screenshots.film(league.window(player.home, start, None));
    player.menu_key(Key::S);
    league.choose(&mut player, "Share this moment");
    screenshots.take("share", &mut player);
}

fn ranked_duel(screenshots: &mut Screenshots) {
    let league = FakeLeague::default();
    let mut player = screenshots.film(league.member("Ember"));
    let mut opponent = league.member("Tide");
    league.choose(&mut player, "Ranked");
    league.choose(&mut player, "Ranked duel");
    screenshots.take("ranked-queue", &mut player);

    league.choose(&mut opponent, "Ranked");
    league.choose(&mut opponent, "Ranked duel");
    league.wait(&mut [&mut player, &mut opponent], 5000);
    screenshots.take("ranked-duel", &mut player);
    league.wait(&mut [&mut player], 5000);
    screenshots.take("ranked-waiting", &mut player);
    league.wait(&mut [&mut player], 25_000);
    screenshots.take("ranked-results", &mut player);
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
    kinds_of_replay(&mut screenshots);
    online_duel(&mut screenshots);
    quick_match(&mut screenshots);
    spectating(&mut screenshots);
    connection_test(&mut screenshots);
    league_menus(&mut screenshots);
    ranked_run(&mut screenshots);
    ranked_duel(&mut screenshots);
    assert!(
        screenshots.failures.is_empty(),
        "{}",
        screenshots.failures.join("\n")
    );
}
