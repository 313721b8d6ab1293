//! What a lobby tells its players and spectators, and what it never does behind their backs.

mod common;

use std::fs;

use common::{
    Hub, Player,
    rooms::{
        PAGE, enter, files_in, home_of, quick_plan, room_plan, start_match, tab, wait, window,
    },
};
use egui::{Event, Key};
use twinwell_app::{Openable, Start};
use twinwell_netplay::{Address, Detail, Error, PeerId, Route, Via};
use twinwell_settings::PadButton;

fn type_text(player: &mut Player, text: &str) {
    player.draw();
    player.app.menu_event(Event::Text(text.into()));
    player.draw();
}

fn forfeit(loser: &mut Player, winner: &mut Player) {
    loser.menu_key(Key::Escape);
    loser.choose("Forfeit");
    wait(&mut [loser, winner], 1500);
}

fn spectator(hub: &Hub) -> Player {
    let mut plan = room_plan();
    plan.spectates = true;
    window(hub, home_of("Player"), Start::Room(plan.into()))
}

#[test]
fn a_name_is_asked_for_once_before_any_connection_and_cannot_be_empty() {
    let hub = Hub::default();
    let mut player = enter(&hub, "Player", room_plan());
    type_text(&mut player, "  ");
    player.menu_key(Key::Enter);
    player.says("Choose a name. A name cannot be empty");
    assert!(hub.addresses().is_empty());

    type_text(&mut player, "Zoë");
    player.choose("Continue");
    player.says("Lobby. Here: Zoë.");

    player.select("Your name");
    for _ in 0..3 {
        player.menu_key(Key::Backspace);
    }
    player.choose("Leave");
    let again = window(&hub, player.home.clone(), Start::Room(room_plan().into()));
    again.says("Lobby. Here: Zoë.");
}

#[test]
fn a_gamepad_can_give_a_name() {
    let mut player = enter(&Hub::default(), "", room_plan());
    player.draw();
    // The first press opens the on-screen keyboard, the second types, and Start closes it.
    for button in [PadButton::South, PadButton::South, PadButton::Start] {
        player.tap_pad(button);
    }
    player.select_by_pad("Continue");
    player.tap_pad(PadButton::South);
    assert_eq!(player.app.title(), "Lobby");
}

#[test]
fn the_lobby_says_each_stage_and_the_route() {
    let hub = Hub::default();
    let mut ann = window(&hub, home_of("Ann"), Start::Title);
    ann.choose("Online");
    ann.choose("Create a room");
    for (news, words) in [
        (Detail::FindingRelays, "Finding relays"),
        (Detail::RelayReached, "Waiting for an opponent"),
        (Detail::RelayLost(Error::NoNetwork), "stopped answering"),
        (Detail::RelayReached, "Waiting for an opponent"),
    ] {
        hub.tell(0, news);
        wait(&mut [&mut ann], 5000);
        ann.says(words);
    }

    let mut bob = enter(&hub, "Bob", room_plan());
    wait(&mut [&mut ann], 100);
    ann.says("Connecting");
    wait(&mut [&mut ann, &mut bob], 100);
    ann.says("Connected directly");
    hub.tell(0, Detail::Routed(PeerId(1), Route::Relay));
    wait(&mut [&mut ann, &mut bob], 100);
    ann.says("Connected through the relay");
    drop(bob);
    wait(&mut [&mut ann], 100);
    ann.says("Your opponent has left");
}

#[test]
fn the_menus_route_is_saved_and_used_and_an_empty_room_says_so() {
    let hub = Hub::default();
    let mut ann = window(&hub, home_of("Ann"), Start::Title);
    ann.choose("Online");
    ann.select("Route");
    ann.menu_key(Key::ArrowLeft);
    ann.select("Room code");
    type_text(&mut ann, "lunch");
    ann.menu_key(Key::Enter);
    wait(&mut [&mut ann], 4000);
    ann.says("Nobody else is in this room");

    assert!(ann.saved_settings().contains(r#"via = "relay""#));
    let room = Address::room(&["localhost"], "lunch").unwrap();
    assert_eq!(hub.addresses(), [room.with_via(Via::Relay).unwrap()]);
}

#[test]
fn a_visitor_to_a_full_room_takes_no_seat_later_and_can_watch() {
    let hub = Hub::default();
    let [mut ann, mut bob, mut carl] =
        ["Ann", "Bob", "Carl"].map(|name| enter(&hub, name, room_plan()));
    wait(&mut [&mut ann, &mut bob, &mut carl], 1000);
    carl.says("the room is full");

    let home = ann.home.clone();
    drop(ann);
    wait(&mut [&mut bob, &mut carl], 1000);
    let mut ann = window(&hub, home, Start::Room(room_plan().into()));
    start_match(&mut ann, &mut bob);

    carl.choose("Watch as a spectator");
    wait(&mut [&mut ann, &mut bob, &mut carl], 1000);
    carl.says("Watching the match");
}

#[test]
fn no_press_that_was_meant_for_the_old_rules_accepts_a_rematch_under_new_ones() {
    let hub = Hub::default();
    let [mut ann, mut bob] = ["Ann", "Bob"].map(|name| enter(&hub, name, room_plan()));
    start_match(&mut ann, &mut bob);
    forfeit(&mut ann, &mut bob);
    ann.choose("Rematch");
    wait(&mut [&mut ann, &mut bob], 100);
    bob.select("Accept the rematch");

    ann.select("First to");
    ann.menu_key(Key::ArrowRight);
    ann.select("Seed");
    type_text(&mut ann, "5");
    wait(&mut [&mut ann, &mut bob], 2000);
    bob.draw();
    bob.says("New rules: first to 3 (was 2), chosen seed 5");
    bob.menu_key(Key::Enter);
    bob.menu_key(Key::Enter);
    wait(&mut [&mut ann, &mut bob], 1000);
    bob.says("Lobby");
    bob.says("New rules: first to 3 (was 2), chosen seed 5");

    bob.choose("Ready");
    wait(&mut [&mut ann, &mut bob], 500);
    assert_eq!(bob.app.title(), "Get ready");
}

#[test]
fn a_creator_who_reloads_keeps_the_room_and_its_rounds_with_or_without_a_guest() {
    for has_guest in [false, true] {
        let hub = Hub::default();
        let mut ann = tab(&hub, home_of("Ann"), Start::Room(room_plan().into()));
        wait(&mut [&mut ann], 100);
        ann.select("First to");
        ann.menu_key(Key::ArrowRight);
        let mut guest = has_guest.then(|| enter(&hub, "Bob", room_plan()));
        if let Some(bob) = &mut guest {
            wait(&mut [&mut ann, bob], 300);
        }
        let link = ann.app.room_link().unwrap();
        assert_eq!(link, format!("{PAGE}#room=lunch&here&first_to=3"));
        ann.app.leave_page();

        let mut ann = tab(&hub, ann.home.clone(), Start::Title);
        ann.app.open(Openable::Text(link));
        let mut bob = guest.unwrap_or_else(|| enter(&hub, "Bob", room_plan()));
        start_match(&mut ann, &mut bob);
        forfeit(&mut ann, &mut bob);
        assert_eq!(bob.longest_replay().header().setup.first_to, 3);
    }
}

#[test]
fn a_spectator_is_told_when_the_relay_stops_and_when_the_players_leave() {
    let hub = Hub::default();
    let [mut ann, mut bob] = ["Ann", "Bob"].map(|name| enter(&hub, name, room_plan()));
    start_match(&mut ann, &mut bob);
    let mut watcher = spectator(&hub);
    wait(&mut [&mut ann, &mut bob, &mut watcher], 1000);

    hub.tell(2, Detail::RelayLost(Error::NoNetwork));
    wait(&mut [&mut watcher], 6000);
    watcher.says("The relay has stopped");
    hub.tell(2, Detail::RelayReached);
    wait(&mut [&mut ann, &mut bob, &mut watcher], 1000);
    watcher.says("Watching the match");

    ann.app.quit();
    wait(&mut [&mut ann, &mut bob, &mut watcher], 2000);
    bob.app.quit();
    wait(&mut [&mut ann, &mut bob, &mut watcher], 2000);
    watcher.says("The players have left");
}

#[test]
fn a_quick_match_counts_the_queue_and_its_warm_up_gives_way_and_leaves_no_trace() {
    let hub = Hub::default();
    // She is there first, and would choose the seed in any other room.
    let mut plan = quick_plan();
    plan.seed = Some(5);
    let mut ann = enter(&hub, "Ann", plan);
    hub.tell(0, Detail::Queued(Some(3)));
    wait(&mut [&mut ann], 100);
    ann.says("3 players are waiting");
    ann.choose("Warm up");
    // More than the well holds, so that it starts again.
    ann.drop_pieces(30);
    assert!(files_in(&ann.home, "replays").is_empty());
    assert!(!fs::exists(ann.home.path().join("records.json")).unwrap());
    // In a menu, this button would leave.
    ann.tap_pad(PadButton::East);

    let mut bob = enter(&hub, "Bob", quick_plan());
    wait(&mut [&mut ann, &mut bob], 500);
    ann.says("Get ready. Your opponent is Bob");
    wait(&mut [&mut ann, &mut bob], 4000);
    forfeit(&mut ann, &mut bob);
    let replay = ann.longest_replay();
    assert!(!replay.header().seed_chosen);
    assert_eq!(replay.verify().unwrap().player(0).stats().pieces, 0);
}

#[test]
fn in_a_quick_match_a_player_who_is_not_ready_stays_so_when_the_opponent_leaves() {
    let hub = Hub::default();
    let mut ann = enter(&hub, "Ann", quick_plan());
    let mut bob = enter(&hub, "Bob", quick_plan());
    wait(&mut [&mut ann, &mut bob], 500);
    forfeit(&mut ann, &mut bob);
    ann.choose("Rematch");
    ann.choose("Cancel ready");
    drop(bob);
    wait(&mut [&mut ann], 500);
    ann.draw();
    ann.says("You are not ready");

    let mut carl = enter(&hub, "Carl", quick_plan());
    wait(&mut [&mut ann, &mut carl], 1000);
    assert_eq!(ann.app.title(), "Lobby");
    ann.choose("Ready");
    wait(&mut [&mut ann, &mut carl], 500);
    assert_eq!(ann.app.title(), "Get ready");
}

#[test]
fn a_named_file_keeps_the_first_match_when_the_player_finds_another_opponent() {
    let hub = Hub::default();
    let home = home_of("Ann");
    let file = home.path().join("first.twr");
    let mut plan = quick_plan();
    plan.file = Some(file.clone());
    let mut ann = window(&hub, home, Start::Room(plan.into()));
    let mut bob = enter(&hub, "Bob", quick_plan());
    wait(&mut [&mut ann, &mut bob], 500);
    forfeit(&mut bob, &mut ann);
    let first = fs::read(&file).unwrap();

    drop(bob);
    ann.choose("Rematch");
    wait(&mut [&mut ann], 500);
    let mut plan = quick_plan();
    plan.starts_ready = false;
    let mut carl = enter(&hub, "Carl", plan);
    wait(&mut [&mut ann, &mut carl], 500);
    ann.choose("Find another opponent");
    wait(&mut [&mut ann, &mut carl], 500);
    carl.choose("Ready");
    wait(&mut [&mut ann, &mut carl], 500);
    assert_eq!(ann.app.title(), "Get ready");
    assert_eq!(fs::read(file).unwrap(), first);
}

#[test]
fn a_second_press_on_look_for_an_opponent_does_not_leave_the_queue() {
    let mut plan = quick_plan();
    plan.starts_ready = false;
    let mut ann = enter(&Hub::default(), "Ann", plan);
    ann.choose("Look for an opponent");
    ann.draw();
    ann.menu_key(Key::Enter);
    wait(&mut [&mut ann], 100);
    ann.says("Looking for an opponent");
}

#[test]
fn unreadable_settings_that_ask_to_hide_the_address_open_no_room_unless_a_route_is_given() {
    for (written, given, rooms) in [
        ("relay", None, 0),
        ("relay", Some(Via::Auto), 1),
        ("auto", None, 1),
    ] {
        let hub = Hub::default();
        let home = home_of("Ann");
        let settings = format!("nme = 'Ann'\nonline.via = '{written}'");
        fs::write(home.path().join("settings.toml"), settings).unwrap();
        let mut plan = room_plan();
        plan.name = Some("Ann".into());
        plan.via = given;
        window(&hub, home, Start::Room(plan.into()));
        assert_eq!(hub.addresses().len(), rooms, "{written}, {given:?}");
    }
}
