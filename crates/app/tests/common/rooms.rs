//! Several whole apps in one room.

use std::{fs, path::PathBuf, rc::Rc, time::Duration};

use tempfile::TempDir;
use twinwell_app::{Page, Start};
use twinwell_launch::RoomPlan;
use twinwell_replay::signing::SecretKey;
use twinwell_storage::{Disk, PlayerKey};

use super::{hub::Hub, player::Player};

pub const PAGE: &str = "http://localhost:3536/";

pub fn room_plan() -> RoomPlan {
    RoomPlan::new(&["ws://localhost:3536"], &[], Some("lunch")).unwrap()
}

pub fn quick_plan() -> RoomPlan {
    let mut plan = RoomPlan::new(&["ws://localhost:3536"], &[], None).unwrap();
    plan.starts_ready = true;
    plan
}

/// The home of a player who has chosen this name.
pub fn home_of(name: &str) -> Rc<TempDir> {
    let home = tempfile::tempdir().unwrap();
    let settings = format!("name = '{name}'\nonline.relays = 'ws://localhost:3536'");
    fs::write(home.path().join("settings.toml"), settings).unwrap();

    // A key that follows from the name, so that pictures of its fingerprint repeat.
    let mut bytes = [0; 32];
    bytes[..name.len()].copy_from_slice(name.as_bytes());
    PlayerKey::replace(&Disk::in_folder(home.path()), &SecretKey::from_bytes(bytes)).unwrap();
    home.into()
}

pub fn window(hub: &Hub, home: Rc<TempDir>, start: Start) -> Player {
    Player::on_network(start, home, None, hub)
}

pub fn tab(hub: &Hub, home: Rc<TempDir>, start: Start) -> Player {
    let page = Page {
        address: PAGE.into(),
        server: twinwell_app::PageServer::Relay,
    };
    Player::on_network(start, home, Some(page), hub)
}

pub fn enter(hub: &Hub, name: &str, plan: RoomPlan) -> Player {
    window(hub, home_of(name), Start::Room(plan.into()))
}

/// Lets time pass for all of them, with nothing drawn.
pub fn wait(players: &mut [&mut Player], time_ms: u64) {
    for _ in 0..time_ms / 10 {
        for player in players.iter_mut() {
            player.wait(Duration::from_millis(10));
        }
    }
}

/// From a lobby with both in it, to a match in which each has placed a piece.
pub fn start_match(first: &mut Player, second: &mut Player) {
    wait(&mut [first, second], 300);
    first.choose("Ready");
    second.choose("Ready");
    wait(&mut [first, second], 4500);
    first.drop_pieces(1);
    second.drop_pieces(1);
    wait(&mut [first, second], 2000);
    assert_eq!([first.app.title(), second.app.title()], ["Playing"; 2]);
}

/// Ends a player's game as a kill would: nobody is told, and its files stay as they were.
pub fn crash(player: Player, hub: &Hub, peer: usize) -> Rc<TempDir> {
    hub.kill(peer);
    let home = player.home.clone();
    let mut files = Vec::new();
    for path in [files_in(&home, "tickets"), files_in(&home, "replays")].concat() {
        files.push((fs::read(&path).unwrap(), path));
    }
    drop(player);
    for (bytes, path) in files {
        fs::write(path, bytes).unwrap();
    }
    home
}

pub fn files_in(home: &TempDir, folder: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(home.path().join(folder)).into_iter().flatten();
    entries.map(|entry| entry.unwrap().path()).collect()
}
