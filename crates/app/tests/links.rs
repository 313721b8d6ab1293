//! Passing games on by links and files, and opening them.

mod common;

use std::fs;

use common::{COUNTDOWN, Player, UNTIL_RESULTS, game, ms};
use egui::{Event, Key};
use twinwell_app::{Openable, Page, Start};
use twinwell_launch::{Link, RoomLink, RoomPlan};
use twinwell_netplay::MemoryNetwork;
use twinwell_play::Replay;
use twinwell_replay::Source;
use twinwell_settings::Settings;
use twinwell_sim::{Board, Mode, Piece};
use winit::keyboard::KeyCode;

const DUEL: &[u8] = include_bytes!("../../../replays/v1/duel.twr");

fn page() -> Option<Page> {
    Some(Page {
        address: "http://page.example/a/".into(),
        server: twinwell_app::PageServer::Other,
    })
}

/// Watching a duel, paused at frame 777.
fn viewer(settings: &str, page: Option<Page>) -> Player {
    let duel = Replay::from_bytes(DUEL).unwrap();
    let home = tempfile::tempdir().unwrap();
    fs::write(home.path().join("settings.toml"), settings).unwrap();
    Player::on_platform(Start::Watch(duel.into(), Some(777)), home, page)
}

fn paste_on_the_title(text: &str) -> Player {
    let mut friend = Player::new(Start::Title);
    friend
        .app
        .menu_event(Event::Paste(format!("look at {text} now")));
    friend.draw();
    friend
}

/// Copies a link to the moment, and opens it as pasted text and from a file.
fn check_link_to_the_moment(mut player: Player, base: &str) {
    let moment = player.app.description();
    assert!(moment.contains("frame 777"), "{moment}");
    player.menu_key(Key::S);
    player.choose("Copy a link to this moment");
    let link = player.clipboard();
    assert!(link.starts_with(&format!("{base}#r=")), "{link}");
    let is_code = base == "twinwell:";
    assert_eq!(player.app.description().contains("set link_base"), is_code);

    assert_eq!(paste_on_the_title(&link).app.description(), moment);

    let file = player.home.path().join("link.txt");
    fs::write(&file, link).unwrap();
    let mut friend = Player::new(Start::Title);
    friend.app.open(Openable::Replay(Source::File(file)));
    assert_eq!(friend.app.description(), moment);
}

#[test]
fn a_link_to_a_moment_starts_with_the_setting_or_the_page_or_is_a_code() {
    let setting = "online.link_base = 'https://mine.example/'";
    check_link_to_the_moment(viewer(setting, page()), "https://mine.example/");
    check_link_to_the_moment(viewer("", page()), "http://page.example/a/");
    let built_in = option_env!("TWINWELL_LINK_BASE").unwrap_or("twinwell:");
    check_link_to_the_moment(viewer("", None), built_in);
}

fn board_after_topping_out(player: &mut Player) -> Board {
    player.wait(COUNTDOWN);
    player.drop_pieces(20);
    player.wait(UNTIL_RESULTS);
    *player.longest_replay().verify().unwrap().player(0).board()
}

#[test]
fn a_seed_link_from_the_results_deals_the_same_game() {
    let mut player = Player::new(game(Mode::Ultra, None));
    let board = board_after_topping_out(&mut player);
    player.choose("Copy a seed link");
    let link = player.clipboard();
    assert!(link.ends_with("&mode=ultra"), "{link}");
    assert_eq!(
        board_after_topping_out(&mut paste_on_the_title(&link)),
        board
    );
}

/// Its second page has a full row, and the quiz `#Q=[S](O)T`.
const QUIZ: &str = "v115@bhC8DeC8JeAgWEAMn7/DRhJ8AeBADeCAJeAAtWAFLD?mClcJSAVjrSAVG88A4W88AZOBAA";

#[test]
fn a_pasted_quiz_starts_on_its_own_page_with_its_piece_in_hold_even_after_a_resume() {
    let mut player = paste_on_the_title(&format!("{QUIZ}\nv110@7eAA4G"));
    for remark in ["is the first", "page 2", "S starts in hold", "full row"] {
        player.says(remark);
    }
    player.wait(COUNTDOWN);
    player.drop_pieces(1);
    player.quit();
    let game = player.longest_replay().verify().unwrap();
    assert_eq!(game.player(0).hold(), Some(Piece::S));
    let board = game.player(0).board().to_string();
    assert_eq!(board, "....OO....\nG...OO....\n");

    let mut player = Player::in_home(Start::Title, player.home);
    player.choose("Resume");
    player.choose("Restart");
    player.wait(COUNTDOWN);
    player.tap(KeyCode::KeyC);
    player.drop_pieces(2);
    player.quit();
    let replays = player.saved_replays();
    let mut games = replays.iter().map(|replay| replay.verify().unwrap());
    let game = games
        .find(|game| game.player(0).stats().pieces == 2)
        .unwrap();
    assert_eq!(game.player(0).hold(), Some(Piece::O));
    let board = game.player(0).board().to_string();
    assert_eq!(board, "....T.....\n...TTT....\n....SS....\nG..SS.....\n");
}

#[test]
fn the_practice_menu_takes_a_fumen_with_words_and_lines_after_it() {
    let mut player = Player::new(Start::Title);
    player.choose("Practice");
    player.select("Fumen");
    let message = format!("{QUIZ} try it\nor v110@7eAA4G");
    player.app.menu_event(Event::Paste(message));
    player.draw();
    player.menu_key(Key::Enter);
    player.says("quiz on page 2");
}

#[test]
fn the_lobbys_links_carry_its_relays_and_ice_servers() {
    let room = RoomLink {
        code: "7F3K".into(),
        relays: vec![
            "nostr+ws://127.0.0.1:1".into(),
            "nostr+ws://127.0.0.1:2".into(),
        ],
        ice: vec!["turn:ann:secret@127.0.0.1:3".into()],
        first_to: None,
    };
    let network = MemoryNetwork::new();
    let [transport, _other] = [network.enter(), network.enter()];
    let plan = RoomPlan::from_link(&room, false, &Settings::default()).unwrap();
    let mut player = Player::new(Start::Title);
    player.enter(plan, transport);

    for (label, spectates) in [("Copy the link", false), ("Copy a link to watch", true)] {
        player.choose(label);
        let expected = Link::Room {
            room: room.clone(),
            spectates,
        };
        assert_eq!(Link::find(&player.clipboard()), Some(Ok(expected)));
    }
    player.app.open(Openable::Text("#seed=1".into()));
    assert!(player.app.description().contains("Leave this game first"));
}

#[test]
fn in_a_browser_a_replay_is_downloaded_and_picked_again() {
    let mut player = viewer("", page());
    player.menu_key(Key::S);
    player.choose("Download the replay");
    player.menu_key(Key::Escape);
    player.menu_key(Key::Escape);
    player.choose("Replays");
    player.choose("Open a file");

    let outbox = player.outbox.contents();
    assert_eq!(outbox.times_asked_for_a_file, 1);
    let [download] = &outbox.downloads[..] else {
        panic!("there should be one download")
    };
    assert!(download.name.ends_with(".twr"), "{}", download.name);
    assert_eq!(download.bytes, DUEL);

    player.app.open(Openable::Bytes {
        name: download.name.clone(),
        bytes: download.bytes.clone(),
    });
    assert_eq!(player.app.title(), "Replay");
}

#[test]
fn a_saved_round_is_deleted_only_by_two_presses_on_its_row() {
    let mut player = viewer("", None);
    player.menu_key(Key::S);
    player.choose("Save this round as a replay");
    assert_eq!(player.saved_replays().len(), 1);
    player.menu_key(Key::Escape);
    player.menu_key(Key::Escape);
    player.choose("Replays");

    player.select("Duel");
    player.menu_key(Key::Delete);
    player.select("Back");
    player.select("Duel");
    player.menu_key(Key::Delete);
    assert_eq!(
        player.saved_replays().len(),
        1,
        "leaving the row takes the first press back"
    );

    player.app.menu_event(Event::Key {
        key: Key::Delete,
        physical_key: None,
        pressed: true,
        repeat: true,
        modifiers: Default::default(),
    });
    player.draw();
    assert_eq!(
        player.saved_replays().len(),
        1,
        "holding the key is one press"
    );

    player.menu_key(Key::Delete);
    assert_eq!(player.saved_replays().len(), 0);
}

#[test]
fn a_warning_at_the_start_waits_for_the_first_picture() {
    let mut player = viewer("[sound", None);
    player.wait(ms(11_000));
    player.draw();
    assert!(player.app.description().contains("line 1"));
    player.wait(ms(11_000));
    assert!(!player.app.description().contains("line 1"));
}
