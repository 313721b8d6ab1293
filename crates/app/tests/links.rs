//! Making links, and following them.

mod common;

use std::fs;

use common::{Player, game, ms};
use egui::{Event, Key};
use twinwell_app::{Page, Start};
use twinwell_launch::{Link, RoomLink, RoomPlan};
use twinwell_netplay::Loopback;
use twinwell_play::Replay;
use twinwell_settings::Settings;
use twinwell_sim::Mode;
use twinwell_storage::Destination;
use winit::keyboard::KeyCode::Space;

fn viewer(settings: &str) -> Player {
    let duel = Replay::from_bytes(include_bytes!("../../../replays/v1/duel.twr")).unwrap();
    let home = tempfile::tempdir().unwrap();
    fs::write(home.path().join("settings.toml"), settings).unwrap();
    Player::in_home(Start::Watch(duel.into(), Some(777)), home)
}

fn pasted_on_the_title(text: &str) -> Player {
    let mut friend = Player::new(Start::Title);
    friend
        .app
        .menu_event(Event::Paste(format!("look at {text} now")));
    friend.draw();
    friend
}

#[test]
fn a_link_to_a_moment_starts_with_the_setting_or_the_page_or_is_a_code() {
    let page = || Page {
        address: "http://page.example/a/".into(),
        is_on_relay: false,
    };
    let built_in = option_env!("TWINWELL_LINK_BASE").unwrap_or("twinwell:");
    for (settings, page, start) in [
        (
            "online.link_base = 'https://mine.example/'",
            Some(page()),
            "https://mine.example/",
        ),
        ("", Some(page()), "http://page.example/a/"),
        ("", None, built_in),
    ] {
        let mut player = viewer(settings);
        page.into_iter().for_each(|page| player.app.set_page(page));
        let moment = player.app.description();
        player.menu(&[Key::S, Key::ArrowDown, Key::Enter]);
        assert!(
            player.clipboard.starts_with(&format!("{start}#r=")),
            "{}",
            player.clipboard
        );
        assert_eq!(
            player.app.description().contains("set link_base"),
            start == "twinwell:"
        );
        assert!(moment.contains("frame 777"), "{moment}");
        assert_eq!(
            pasted_on_the_title(&player.clipboard).app.description(),
            moment
        );

        let (file, mut friend) = (
            player.home.path().join("link.txt"),
            Player::new(Start::Title),
        );
        fs::write(&file, &player.clipboard).unwrap();
        friend.app.open(&file);
        assert_eq!(friend.app.description(), moment);
    }
}

#[test]
fn a_seed_link_from_the_results_deals_the_same_game() {
    let top_out = |player: &mut Player| {
        player.wait(ms(3100));
        (0..20).for_each(|_| player.tap(Space));
        player.wait(ms(1200));
        *player
            .saved_replays()
            .pop()
            .unwrap()
            .verify()
            .unwrap()
            .player(0)
            .board()
    };
    let mut player = Player::new(game(Mode::Ultra, None));
    let board = top_out(&mut player);
    player.choose(3);
    assert!(
        player.clipboard.ends_with("&mode=ultra"),
        "{}",
        player.clipboard
    );
    assert_eq!(top_out(&mut pasted_on_the_title(&player.clipboard)), board);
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
    };
    let ([transport, _other], plan) = (
        Loopback::pair().unwrap(),
        RoomPlan::from_link(&room, false, &Settings::default()).unwrap(),
    );
    let mut player = Player::new(Start::Title);
    let online = plan.enter_by(
        transport,
        &Settings::default(),
        Destination::Nowhere,
        player.now,
    );
    player.app.show_room(plan, online.unwrap());
    for spectates in [false, true] {
        player.choose(1);
        assert_eq!(
            Link::find(&player.clipboard),
            Some(Ok(Link::Room {
                room: room.clone(),
                spectates
            }))
        );
    }
    player.app.open("#seed=1".as_ref());
    assert!(player.app.description().contains("Leave this game first"));
}

#[test]
fn a_saved_round_is_deleted_only_by_two_presses_on_its_row() {
    let mut player = viewer("");
    player.menu(&[Key::S]);
    player.choose(3);
    assert_eq!(player.saved_replays().len(), 1);
    player.menu(&[Key::Escape, Key::Escape]);
    player.choose(6);
    player.menu(&[Key::Delete, Key::ArrowDown, Key::ArrowUp, Key::Delete]);
    assert_eq!(player.saved_replays().len(), 1);
    let (key, modifiers) = (Key::Delete, Default::default());
    let held = Event::Key {
        key,
        physical_key: None,
        pressed: true,
        repeat: true,
        modifiers,
    };
    player.app.menu_event(held);
    player.draw();
    assert_eq!(
        player.saved_replays().len(),
        1,
        "holding the key is one press"
    );
    player.menu(&[Key::Delete]);
    assert_eq!(player.saved_replays().len(), 0);
}

#[test]
fn a_warning_at_the_start_waits_for_the_first_picture() {
    let mut player = viewer("[sound");
    player.wait(ms(11_000));
    player.draw();
    assert!(player.app.description().contains("line 1"));
    player.wait(ms(11_000));
    assert!(!player.app.description().contains("line 1"));
}
