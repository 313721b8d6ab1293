//! The whole app with a league in memory: joining, short links, the ladder and ranked duels.

mod common;
mod fake_league;

use std::{fs, rc::Rc};

use common::{Player, rooms::home_of};
use egui::{Event, Key};
use fake_league::{ADDRESS, FakeLeague};
use serde_json::{from_value, json};
use twinwell_app::{Openable, Page, PageServer, Start};
use twinwell_launch::Link;
use twinwell_play::Replay;
use twinwell_replay::signing::Signatures;
use twinwell_settings::PadButton;
use twinwell_storage::PlayerKey;

const DUEL: &str = "../../replays/v1/duel.twr";

fn newcomer(league: &FakeLeague, start: Start) -> Player {
    league.window(Rc::new(tempfile::tempdir().unwrap()), start, None)
}

fn type_text(player: &mut Player, text: &str) {
    player.draw();
    player.app.menu_event(Event::Text(text.into()));
    player.draw();
    player.menu_key(Key::Enter);
}

fn paste(league: &FakeLeague, player: &mut Player, text: &str) {
    player.app.menu_event(Event::Paste(text.into()));
    player.draw();
    league.settle(player);
}

fn enter_queue(league: &FakeLeague, player: &mut Player) {
    league.choose(player, "Ranked");
    league.choose(player, "Ranked duel");
}

/// Ember and Tide, each with a piece placed.
fn ranked_match(league: &FakeLeague) -> [Player; 2] {
    let [mut ember, mut tide] = ["Ember", "Tide"].map(|name| league.member(name));
    enter_queue(league, &mut ember);
    ember.says("Looking for an opponent");
    ember.choose("Warm up");
    enter_queue(league, &mut tide);
    league.wait(&mut [&mut ember, &mut tide], 3600);
    ember.says("Your opponent is Tide, rated 1500");
    ember.drop_pieces(1);
    tide.drop_pieces(1);
    league.wait(&mut [&mut ember, &mut tide], 1000);
    assert_eq!([ember.app.title(), tide.app.title()], ["Playing"; 2]);
    [ember, tide]
}

#[test]
fn a_typed_address_is_checked_before_it_is_kept() {
    let league = FakeLeague::default();
    let mut player = newcomer(&league, Start::Title);
    player.choose("Ranked");
    type_text(&mut player, "league.tes");
    league.settle(&mut player);
    player.says("Cannot reach the league at league.tes: no answer");

    type_text(&mut player, "t/players/Ann");
    league.settle(&mut player);
    player.says("Ranked. Harbour League");
    assert!(
        player
            .saved_settings()
            .contains("league = \"https://league.test\"")
    );
    assert!(
        league.records().players.is_empty(),
        "looking registers nobody"
    );

    player.choose("Change league");
    player.choose("Leave your league");
    player.choose("Ranked");
    assert_eq!(player.app.title(), "Join a league");
}

#[test]
fn a_link_asks_before_anything_is_sent() {
    for link in [ADDRESS, "twinwell://league/#l=https%3A%2F%2Fleague.test"] {
        let league = FakeLeague::default();
        let mut player = newcomer(&league, Start::Title);
        paste(&league, &mut player, link);
        player.says("Join league.test?");
        assert!(league.records().requests.is_empty());
        league.choose(&mut player, "Join");
        player.says("You have joined Harbour League");
    }
}

#[test]
fn a_page_that_a_league_serves_has_joined_and_meets_on_the_relay_at_its_root() {
    let league = FakeLeague::default();
    let home = tempfile::tempdir().unwrap();
    fs::write(home.path().join("settings.toml"), "name = 'Ember'").unwrap();
    let page = Page {
        address: format!("{ADDRESS}/play/"),
        server: PageServer::League,
    };
    let mut player = league.window(home.into(), Start::Title, Some(page));
    league.choose(&mut player, "Ranked");
    player.says("Ember, rated 1500?");

    player.menu_key(Key::Escape);
    player.choose("Online");
    player.choose("Create a room");
    let Some(Ok(Link::Room { room, .. })) = Link::find(&player.app.room_link().unwrap()) else {
        panic!("the address bar has no room's link");
    };
    assert_eq!(room.relays, ["wss://league.test"]);
}

#[test]
fn a_taken_name_leads_to_choosing_another() {
    let league = FakeLeague::default();
    for name in ["Ember", "Emberly"] {
        league
            .records()
            .register(name, PlayerKey::generate().public());
    }
    let mut player = league.member("Ember");
    enter_queue(&league, &mut player);
    player.says("Choose a name. That name is taken");
    type_text(&mut player, "Emberly");
    league.settle(&mut player);
    assert_eq!(player.app.title(), "Choose a name");

    type_text(&mut player, "2");
    league.settle(&mut player);
    league.settle(&mut player);
    player.says("Looking for an opponent");
    assert_eq!(league.records().names(), ["Ember", "Emberly", "Emberly2"]);
    assert!(player.saved_settings().contains("Emberly2"));
}

#[test]
fn a_short_link_is_made_with_no_name_opens_at_its_frame_and_can_be_deleted() {
    let league = FakeLeague::default();
    let home = tempfile::tempdir().unwrap();
    fs::write(
        home.path().join("settings.toml"),
        "online.league = 'league.test'",
    )
    .unwrap();
    let start = Start::Watch(Replay::open(DUEL).unwrap().into(), Some(600));
    let mut owner = league.window(home.into(), start, None);
    owner.menu_key(Key::S);
    league.choose(&mut owner, "Share this moment");
    let link = owner.clipboard();
    assert_eq!(link, "https://league.test/r/k3x9q2m0?f=600");
    assert!(league.records().names()[0].starts_with("Player-"));

    let mut friend = newcomer(&league, Start::Title);
    paste(&league, &mut friend, &format!("look at {link}!"));
    friend.says("frame 600");
    friend.menu_key(Key::Escape);

    // The session has expired meanwhile.
    league.records().sessions.fill(None);
    league.choose(&mut owner, "Delete the link");
    assert_eq!(
        league.records().replays.len(),
        1,
        "the first press only asks"
    );
    league.choose(&mut owner, "Delete the link");
    owner.says("The link is deleted");
    friend.app.open(Openable::Text(link));
    league.settle(&mut friend);
    friend.says("Menu. Cannot open https://league.test/r/k3x9q2m0?f=600: no\u{FFFD}[2J");
}

#[test]
fn the_stand_in_name_gives_way_to_the_one_chosen_later() {
    let league = FakeLeague::default();
    let mut player = newcomer(&league, Start::Open(ADDRESS.into()));
    league.choose(&mut player, "Join");
    league.choose(&mut player, "Your short links");
    player.menu_key(Key::Escape);
    assert!(league.records().names()[0].starts_with("Player-"));

    league.choose(&mut player, "Ranked duel");
    type_text(&mut player, "Moss");
    league.settle(&mut player);
    assert_eq!(league.records().names(), ["Moss"]);
}

#[test]
fn a_key_from_another_machine_keeps_its_name_and_is_not_asked_for_one() {
    let league = FakeLeague::default();
    let mut player = league.member("Player");
    let key = PlayerKey::load(&twinwell_storage::Disk::in_folder(player.home.path()));
    league
        .records()
        .register("Ember", key.unwrap().unwrap().public());
    league.choose(&mut player, "Ranked");
    player.says("Ember, rated 1500?");
    league.choose(&mut player, "Ranked duel");
    player.says("Looking for an opponent");
}

#[test]
fn the_library_shares_a_short_link_with_a_league_and_a_long_one_without() {
    let league = FakeLeague::default();
    let players = [league.member("Ember"), newcomer(&league, Start::Title)];
    for (mut player, part) in players.into_iter().zip(["league.test/r/", "#r="]) {
        fs::create_dir(player.home.path().join("replays")).unwrap();
        fs::copy(DUEL, player.home.path().join("replays/duel.twr")).unwrap();
        player.choose("Replays");
        player.select("Duel");
        player.tap_pad(PadButton::North);
        league.settle(&mut player);
        assert!(player.clipboard().contains(part), "{}", player.clipboard());
    }
}

#[test]
fn the_ladder_pages_and_leads_to_profiles_blocks_and_replays() {
    let league = FakeLeague::default();
    let standing = |rank: u32, run| {
        let name = format!("P{rank}");
        from_value(
            json!({ "rank": rank, "name": name, "is_bot": false, "rating": 1900, "wins": 9, "losses": 1, "run": run }),
        )
    };
    let duels = (1..=60).map(|rank| standing(rank, json!(null)).unwrap());
    let run = json!({ "id": "fast", "time_ms": 31_000, "score": 1, "date": "" });
    let mut records = league.records();
    records.leaderboards.insert("duel", duels.collect());
    records
        .leaderboards
        .insert("sprint", vec![standing(1, run).unwrap()]);
    records
        .replays
        .insert("fast".into(), fs::read(DUEL).unwrap());
    records.register("P51", PlayerKey::generate().public());
    drop(records);

    let mut player = league.member("Ember");
    league.choose(&mut player, "Ranked");
    league.choose(&mut player, "Ladder");
    player.says("Duel. 50 listed");
    player.tap_pad(PadButton::Up);
    player.tap_pad(PadButton::Up);
    league.choose(&mut player, "Show more");
    player.says("Duel. 60 listed");
    league.choose(&mut player, "P51");
    player.says("Profile. P51, rated 1500?");
    league.choose(&mut player, "Block");
    assert_eq!(league.records().blocked, ["P51"]);
    player.menu_key(Key::Escape);
    league.choose(&mut player, "P51");
    league.choose(&mut player, "Unblock");
    assert!(league.records().blocked.is_empty());

    player.menu_key(Key::Escape);
    league.records().is_down = true;
    player.tap_pad(PadButton::ShoulderRight);
    player.says("Sprint. Cannot reach the league");
    league.records().is_down = false;
    league.choose(&mut player, "Try again");
    league.choose(&mut player, "P1");
    assert_eq!(player.app.title(), "Replay");
}

#[test]
fn a_league_that_has_changed_its_key_is_warned_of() {
    let league = FakeLeague::default();
    let mut player = league.member("Ember");
    league.choose(&mut player, "Ranked");
    assert!(!player.app.description().contains("changed its key"));
    player.menu_key(Key::Escape);
    league.records().key_byte = 1;
    league.choose(&mut player, "Ranked");
    player.says("has changed its key");
}

#[test]
fn a_forfeit_shows_both_their_new_ratings_and_saves_the_leagues_replay() {
    let league = FakeLeague::default();
    let [mut ember, mut tide] = ranked_match(&league);
    let live = Start::Open(format!("{ADDRESS}/live/m7h2d5rw"));
    let mut spectator = league.window(home_of("Moss"), live, None);
    league.wait(&mut [&mut ember, &mut tide, &mut spectator], 500);
    spectator.says("Watching the match");

    tide.menu_key(Key::Escape);
    tide.choose("Forfeit");
    league.wait(&mut [&mut ember, &mut tide, &mut spectator], 1500);
    ember.says("You win. Tide forfeited. Your rating is 1517 (+17)");
    ember.says("Save its recovery code");
    tide.says("You forfeited. Your rating is 1483 (–17)");
    for player in [&ember, &tide, &spectator] {
        let signatures = Signatures::read(&player.longest_replay()).unwrap().unwrap();
        assert_eq!(signatures.witness(), Some(league.records().key().public()));
    }
    let summary = twinwell_analysis::Summary::of(&ember.longest_replay());
    assert!(summary.players.iter().all(|player| player.pieces == 1));

    ember.choose("Share");
    assert_eq!(ember.clipboard(), "https://league.test/r/m7h2d5rw");
    league.choose(&mut ember, "Block");
    assert_eq!(league.records().blocked, ["Tide"]);
    league.choose(&mut ember, "Play again");
    ember.says("Looking for an opponent");
    league.choose(&mut ember, "Leave");
    ember.says("Ember, rated 1517?");
    league.choose(&mut ember, "Back");
    assert!(!ember.app.description().contains("rejoin"));
}

#[test]
fn closing_the_window_forfeits_at_once() {
    let league = FakeLeague::default();
    let [mut ember, mut tide] = ranked_match(&league);
    tide.app.quit();
    assert!(!tide.app.has_quit(), "it waits for the league's replay");
    league.wait(&mut [&mut ember, &mut tide], 100);
    assert!(tide.app.has_quit());
    ember.says("Tide forfeited");
    assert_eq!(
        tide.longest_replay().ending(),
        Some(twinwell_replay::Ending::Forfeit(1))
    );
}

#[test]
fn a_player_who_crashes_is_waited_for_and_can_come_back_until_their_time_is_up() {
    let league = FakeLeague::default();
    let [mut ember, tide] = ranked_match(&league);
    let home = tide.home.clone();
    drop(tide);
    league.wait(&mut [&mut ember], 4000);
    ember.says("Waiting for Tide. You win by forfeit");

    let mut tide = league.window(home, Start::Title, None);
    tide.draw();
    tide.says("You can rejoin your match against Ember");
    league.choose(&mut tide, "Rejoin");
    league.wait(&mut [&mut ember, &mut tide], 2000);
    assert_eq!(ember.app.description(), "Playing");
    assert_eq!(tide.app.title(), "Playing");

    drop(tide);
    league.wait(&mut [&mut ember], 20_000);
    ember.says("You win. Tide left, or held the match up");
}

#[test]
fn a_silent_league_is_waited_for_in_a_match_and_reported_before_one() {
    let league = FakeLeague::default();
    let [mut ember, _tide] = ranked_match(&league);
    league.records().is_down = true;
    league.wait(&mut [&mut ember], 30_000);
    ember.says("Reconnecting to the league");

    let mut moss = league.member("Moss");
    enter_queue(&league, &mut moss);
    moss.says("Cannot reach the league at league.test");
    moss.select("Try again");
}
