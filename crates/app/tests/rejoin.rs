//! Getting a seat back after a crash or a reload, with a whole app at each end.

mod common;

use std::{fs, rc::Rc};

use common::{
    Hub, Player,
    rooms::{
        crash, enter, files_in, home_of, quick_plan, room_plan, start_match, tab, wait, window,
    },
};
use egui::Key;
use tempfile::TempDir;
use twinwell_app::{Openable, Start};
use twinwell_launch::RoomPlan;
use twinwell_netplay::{Address, Detail, Via};
use twinwell_replay::Ending;
use twinwell_settings::{PadButton, Settings};

fn in_room() -> Start {
    Start::Room(room_plan().into())
}

/// Ann plays on. Bob, whose home this returns, has crashed.
fn after_a_crash(hub: &Hub) -> (Player, Rc<TempDir>) {
    let mut ann = enter(hub, "Ann", room_plan());
    let mut bob = enter(hub, "Bob", room_plan());
    start_match(&mut ann, &mut bob);
    let home = crash(bob, hub, 1);
    wait(&mut [&mut ann], 3000);
    ann.says("Waiting for Bob");
    (ann, home)
}

/// Bob, in a tab, has left it. Returns Ann, Bob's home and his address bar.
fn after_leaving_a_page(hub: &Hub) -> (Player, Rc<TempDir>, String) {
    let mut ann = enter(hub, "Ann", room_plan());
    let mut bob = tab(hub, home_of("Bob"), in_room());
    start_match(&mut ann, &mut bob);
    let link = bob.app.room_link().unwrap();
    bob.app.leave_page();
    wait(&mut [&mut ann], 1000);
    ann.says("Bob has left the page");
    (ann, bob.home.clone(), link)
}

/// Ann's quick match under this plan, out of which she has crashed. Bob has left since.
fn after_a_quick_crash(hub: &Hub, plan: RoomPlan) -> Rc<TempDir> {
    let mut ann = enter(hub, "Ann", plan.clone());
    let mut bob = enter(hub, "Bob", plan);
    let code = Address::new_code();
    for peer in [0, 1] {
        hub.tell(peer, Detail::Paired(code.clone()));
    }
    wait(&mut [&mut ann, &mut bob], 4500);
    crash(ann, hub, 0)
}

fn edit_tickets(home: &TempDir, edit: impl Fn(String) -> String) {
    for path in files_in(home, "tickets") {
        fs::write(&path, edit(fs::read_to_string(&path).unwrap())).unwrap();
    }
}

fn is_offered_a_match(hub: &Hub, home: &Rc<TempDir>) -> bool {
    let mut player = window(hub, home.clone(), Start::Title);
    player.draw();
    player.app.description().contains("rejoin")
}

/// Moves the tickets' last sign of life into the past.
fn age_tickets(home: &TempDir, seconds: u64) {
    for path in files_in(home, "tickets") {
        let mut ticket: serde_json::Value =
            serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
        ticket["last_seen"] = (ticket["last_seen"].as_u64().unwrap() - seconds).into();
        fs::write(path, ticket.to_string()).unwrap();
    }
}

/// Plays on, ends the match by Ann's forfeit, and checks what both have kept.
fn finish_together(ann: &mut Player, bob: &mut Player) {
    wait(&mut [ann, bob], 1000);
    assert_eq!([ann.app.title(), bob.app.title()], ["Get ready"; 2]);
    wait(&mut [ann, bob], 3500);
    assert_eq!([ann.app.title(), bob.app.title()], ["Playing"; 2]);
    bob.drop_pieces(1);
    wait(&mut [ann, bob], 500);
    ann.menu_key(Key::Escape);
    ann.choose("Forfeit");
    wait(&mut [ann, bob], 1500);

    let [replay] = &bob.saved_replays()[..] else {
        panic!("the match should have one entry")
    };
    assert_eq!(replay.ending(), Some(Ending::Forfeit(0)));
    assert_eq!(replay.verify().unwrap().player(1).stats().pieces, 2);
    let theirs = ann.longest_replay().to_bytes().unwrap();
    assert_eq!(replay.to_bytes().unwrap(), theirs);
    assert!(files_in(&ann.home, "tickets").is_empty());
    assert!(files_in(&bob.home, "tickets").is_empty());
}

#[test]
fn the_title_offers_a_crashed_match_and_it_goes_on_in_the_same_file() {
    let hub = Hub::default();
    let (mut ann, home) = after_a_crash(&hub);
    // Longer than a headless player would wait.
    wait(&mut [&mut ann], 40_000);
    let mut bob = window(&hub, home, Start::Title);
    bob.draw();
    bob.says("rejoin your match against Ann");
    bob.choose("Rejoin");
    finish_together(&mut ann, &mut bob);
}

#[test]
fn entering_the_same_room_rejoins_and_keys_pressed_while_waiting_do_nothing() {
    let hub = Hub::default();
    let (mut ann, home) = after_a_crash(&hub);
    ann.drop_pieces(3);
    let mut bob = window(&hub, home, in_room());
    finish_together(&mut ann, &mut bob);
    let game = ann.longest_replay().verify().unwrap();
    assert_eq!(game.player(0).stats().pieces, 1);
}

#[cfg(unix)]
#[test]
fn only_the_user_can_read_a_ticket() {
    use std::os::unix::fs::PermissionsExt;

    let (ann, _) = after_a_crash(&Hub::default());
    let [ticket] = &files_in(&ann.home, "tickets")[..] else {
        panic!("there should be one ticket")
    };
    assert_eq!(ticket.metadata().unwrap().permissions().mode() & 0o077, 0);
}

#[test]
fn the_one_who_waits_can_stop_by_gamepad_after_18_seconds_and_not_before() {
    let (mut ann, _) = after_a_crash(&Hub::default());
    ann.tap_pad(PadButton::South);
    wait(&mut [&mut ann], 13_000);
    ann.tap_pad(PadButton::South);
    assert_eq!(ann.app.title(), "Waiting");

    wait(&mut [&mut ann], 3000);
    ann.select_by_pad("Stop waiting");
    ann.tap_pad(PadButton::South);
    wait(&mut [&mut ann], 5000);
    ann.says("No winner");
    assert_eq!(ann.longest_replay().ending(), Some(Ending::Interrupted));
}

#[test]
fn a_stranger_is_told_that_the_room_is_full_and_the_seat_stays_free() {
    let hub = Hub::default();
    let (mut ann, home) = after_a_crash(&hub);
    let mut stranger = enter(&hub, "Bob", room_plan());
    wait(&mut [&mut ann, &mut stranger], 2000);
    stranger.says("the room is full");
    finish_together(&mut ann, &mut window(&hub, home, in_room()));
}

#[test]
fn a_game_that_starts_before_the_crashed_one_lets_go_of_its_ticket_still_rejoins() {
    let hub = Hub::default();
    let mut ann = enter(&hub, "Ann", room_plan());
    let mut crashed = enter(&hub, "Bob", room_plan());
    start_match(&mut ann, &mut crashed);
    let mut bob = window(&hub, crashed.home.clone(), in_room());
    wait(&mut [&mut ann, &mut bob], 2000);
    bob.draw();
    bob.says("the room is full");

    crash(crashed, &hub, 1);
    bob.draw();
    finish_together(&mut ann, &mut bob);
}

#[test]
fn two_games_in_one_folder_leave_each_others_tickets_alone() {
    let hub = Hub::default();
    let home = home_of("Ann");
    let mut first = window(&hub, home.clone(), in_room());
    let mut second = window(&hub, home.clone(), in_room());
    start_match(&mut first, &mut second);

    let mut third = window(&hub, home.clone(), Start::Title);
    third.draw();
    assert_eq!(third.app.description(), "Menu");
    assert_eq!(files_in(&home, "tickets").len(), 2);

    crash(first, &hub, 0);
    wait(&mut [&mut second, &mut third], 2000);
    third.choose("Rejoin");
    wait(&mut [&mut second, &mut third], 5000);
    third.menu_key(Key::Escape);
    third.choose("Forfeit");
    wait(&mut [&mut second, &mut third], 1500);
    let endings: Vec<_> = third.saved_replays().iter().map(|it| it.ending()).collect();
    assert_eq!(endings, [Some(Ending::Forfeit(0)); 2]);
    third.says("You lose");
    second.says("You win");
}

#[test]
fn when_nobody_has_the_match_its_replay_is_ended_and_the_lobby_goes_on() {
    let hub = Hub::default();
    let (ann, home) = after_a_crash(&hub);
    drop(ann);
    let mut carl = enter(&hub, "Carl", room_plan());
    let mut bob = window(&hub, home, in_room());
    wait(&mut [&mut carl, &mut bob], 1000);
    bob.says("cannot be rejoined");
    assert_eq!(bob.longest_replay().ending(), Some(Ending::Interrupted));
    assert!(files_in(&bob.home, "tickets").is_empty());

    start_match(&mut carl, &mut bob);
    assert_eq!(files_in(&bob.home, "replays").len(), 2);
}

#[test]
fn a_player_need_not_wait_for_an_opponent_who_is_gone_too() {
    let hub = Hub::default();
    let (ann, home) = after_a_crash(&hub);
    drop(ann);
    let mut bob = window(&hub, home, in_room());
    wait(&mut [&mut bob], 1000);
    bob.says("Rejoining");
    bob.choose("Give up");
    assert_eq!(bob.app.title(), "Lobby");
    assert_eq!(bob.longest_replay().ending(), Some(Ending::Interrupted));
}

#[test]
fn an_expired_ticket_ends_its_own_replay_and_touches_no_other() {
    const OTHER_GAME: &[u8] = include_bytes!("../../../replays/v1/duel.twr");
    for is_replaced in [false, true] {
        let hub = Hub::default();
        let (_ann, home) = after_a_crash(&hub);
        let file = files_in(&home, "replays").remove(0);
        let cut_short = &OTHER_GAME[..OTHER_GAME.len() - 8];
        if is_replaced {
            fs::write(&file, cut_short).unwrap();
        }
        age_tickets(&home, 3600);
        fs::write(home.path().join("tickets/damaged.json"), "{").unwrap();

        let mut bob = window(&hub, home, Start::Title);
        bob.draw();
        assert_eq!(bob.app.description(), "Menu");
        assert_eq!(files_in(&bob.home, "tickets").len(), 0);
        if is_replaced {
            assert_eq!(fs::read(file).unwrap(), cut_short);
        } else {
            assert_eq!(bob.longest_replay().ending(), Some(Ending::Interrupted));
        }
    }
}

#[test]
fn a_reloaded_page_rejoins_by_its_address() {
    let hub = Hub::default();
    let (mut ann, home, link) = after_leaving_a_page(&hub);
    let mut bob = tab(&hub, home, Start::Title);
    bob.app.open(Openable::Text(link));
    finish_together(&mut ann, &mut bob);
}

#[test]
fn a_closed_page_forfeits_after_15_seconds_and_its_list_says_so() {
    let hub = Hub::default();
    let (mut ann, home, _) = after_leaving_a_page(&hub);
    wait(&mut [&mut ann], 13_000);
    assert_eq!(ann.app.title(), "Waiting");
    wait(&mut [&mut ann], 3000);
    ann.says("You win");

    age_tickets(&home, 17);
    let mut bob = tab(&hub, home, Start::Title);
    bob.draw();
    assert_eq!(bob.app.description(), "Menu");
    bob.choose("Replays");
    bob.select("Duel");
    bob.draw();
    bob.says("Unsigned forfeit by Bob");
}

#[test]
fn a_quick_match_is_rejoined_in_its_pairs_room_and_the_next_one_is_found_in_the_queue() {
    let hub = Hub::default();
    let code = Address::new_code();
    let mut ann = enter(&hub, "Ann", quick_plan());
    let mut bob = enter(&hub, "Bob", quick_plan());
    for peer in [0, 1] {
        hub.tell(peer, Detail::Paired(code.clone()));
    }
    wait(&mut [&mut ann, &mut bob], 4500);
    ann.drop_pieces(1);
    bob.drop_pieces(1);
    wait(&mut [&mut ann, &mut bob], 2000);
    let home = crash(bob, &hub, 1);
    wait(&mut [&mut ann], 3000);

    let mut bob = window(&hub, home, Start::Room(quick_plan().into()));
    let pairs_room = Address::room(&["localhost"], &code).unwrap();
    assert_eq!(hub.addresses()[2], pairs_room);
    finish_together(&mut ann, &mut bob);

    drop(ann);
    wait(&mut [&mut bob], 2000);
    bob.choose("Find another opponent");
    bob.draw();
    assert_eq!(hub.addresses()[3], hub.addresses()[0]);
}

#[test]
fn the_queue_after_a_lost_match_has_the_players_own_rounds_and_route() {
    let hub = Hub::default();
    let mut earlier = quick_plan();
    earlier.first_to = Some(9);
    earlier.via = Some(Via::Direct);
    let home = after_a_quick_crash(&hub, earlier);

    let mut ann = window(&hub, home, Start::Room(quick_plan().into()));
    ann.choose("Give up");
    let own_queue = quick_plan().address(&Settings::default()).unwrap();
    assert_eq!(hub.addresses()[3], own_queue);
}

#[test]
fn a_person_takes_no_ticket_of_a_bot_or_of_another_name() {
    for (played_by, is_offered) in [("Bot", false), ("NamedPerson", true)] {
        let hub = Hub::default();
        let (_ann, home) = after_a_crash(&hub);
        edit_tickets(&home, |text| {
            text.replace("User", played_by).replace("Bob", "Carl")
        });
        assert_eq!(is_offered_a_match(&hub, &home), is_offered);
        assert_eq!(window(&hub, home, in_room()).app.title(), "Lobby");
    }
}

#[test]
fn the_title_offers_a_match_for_two_minutes_and_its_room_tries_for_longer() {
    let hub = Hub::default();
    let (_ann, home) = after_a_crash(&hub);
    age_tickets(&home, 61);
    assert!(is_offered_a_match(&hub, &home));
    age_tickets(&home, 61);
    assert!(!is_offered_a_match(&hub, &home));
    assert_eq!(window(&hub, home, in_room()).app.title(), "Rejoining");
}

#[test]
fn a_ticket_outlives_a_kill_between_its_rewrite_and_its_trimming() {
    let hub = Hub::default();
    let (mut ann, home) = after_a_crash(&hub);
    edit_tickets(&home, |text| text + "}");
    finish_together(&mut ann, &mut window(&hub, home, in_room()));
}

#[test]
fn giving_up_a_match_leaves_it_in_the_named_file() {
    let hub = Hub::default();
    let (ann, home) = after_a_crash(&hub);
    drop(ann);
    let file = files_in(&home, "replays").remove(0);
    let mut plan = room_plan();
    plan.file = Some(file.clone());
    let mut bob = window(&hub, home, Start::Room(plan.into()));
    bob.choose("Give up");
    let given_up = fs::read(&file).unwrap();

    start_match(&mut bob, &mut enter(&hub, "Carl", room_plan()));
    assert_eq!(fs::read(file).unwrap(), given_up);
}

#[test]
fn the_address_bar_holds_no_turn_password_and_a_reload_still_has_the_server() {
    let hub = Hub::default();
    let ice = ["turn:bob:sesame@localhost".to_owned()];
    let plan = RoomPlan::new(&["ws://localhost:3536"], &ice, Some("lunch")).unwrap();
    let mut ann = enter(&hub, "Ann", room_plan());
    let mut bob = tab(&hub, home_of("Bob"), Start::Room(plan.into()));
    start_match(&mut ann, &mut bob);
    let link = bob.app.room_link().unwrap();
    assert!(!link.contains("sesame"), "{link}");

    bob.app.leave_page();
    let mut bob = tab(&hub, bob.home.clone(), Start::Title);
    bob.app.open(Openable::Text(link));
    assert_eq!(hub.addresses()[2], hub.addresses()[1]);
}
