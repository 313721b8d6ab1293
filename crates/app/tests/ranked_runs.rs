//! Sprints and ultras in a league that is in memory.

mod common;
mod fake_league;

use common::{Player, game, rooms::home_of};
use egui::Key;
use fake_league::{ADDRESS, FakeLeague, RUN_SEED};
use twinwell_analysis::Provenance;
use twinwell_app::Start;
use twinwell_bot::{Bot, PacedBot};
use twinwell_launch::Plan;
use twinwell_sim::Mode;
use winit::keyboard::KeyCode::{ArrowLeft, KeyR};

fn runner(league: &FakeLeague, start: Start) -> Player {
    league.window(league.member("Ember").home, start, None)
}

fn sprint_by_a_bot() -> Start {
    let mut plan = Plan::new(Mode::Sprint);
    plan.own_bot = Some(PacedBot {
        bot: Bot::Classic,
        pps: 10.0,
    });
    Start::Play(plan.into())
}

#[test]
fn a_finished_sprint_shows_its_place_and_is_saved_as_the_league_signed_it() {
    let league = FakeLeague::default();
    let mut player = league.window_by_flag(home_of("Ember"), sprint_by_a_bot());
    league.play_out(&mut player);
    player.says("Your place in the league is #3 (New best)");
    player.says("Witness league.test");
    player.choose("Share");
    assert_eq!(player.clipboard(), format!("{ADDRESS}/r/r4n8d2qw"));

    let [replay] = &player.saved_replays()[..] else {
        panic!("the game's own seed should leave no file")
    };
    assert_eq!(replay.header().seed, RUN_SEED);
    let proof = Provenance::of(replay).proof;
    assert!(proof.is_signed_to_end() && proof.players[0].bot);
    assert_eq!(proof.witness, Some(league.records().key().public()));
    assert!(player.records()["bests"]["sprint"].is_null());
}

#[test]
fn the_ticket_keeps_the_countdown_and_a_key_that_is_held_in_it() {
    let league = FakeLeague::default();
    let mut player = runner(&league, game(Mode::Ultra, None));
    player.press(ArrowLeft);
    player.wait(common::ms(1000));
    league.wait(&mut [&mut player], 2100);
    player.says("Playing. Ranked");

    for _ in 0..30 {
        player.drop_pieces(1);
        league.settle(&mut player);
    }
    player.says("Unranked: it topped out");
    let replay = player.longest_replay();
    assert_eq!(replay.header().seed, RUN_SEED);
    assert_eq!(replay.input(0, 0).edges().len(), 1);
    // It is still a personal best, and Resume does not offer the file that was replaced.
    assert!(player.records()["bests"]["ultra"].is_object());
    assert!(player.records()["unfinished"].is_null());
}

#[test]
fn with_no_league_in_reach_the_game_starts_on_time_and_the_next_may_be_ranked() {
    let league = FakeLeague::default();
    league.records().is_down = true;
    let mut player = runner(&league, game(Mode::Sprint, None));
    league.wait(&mut [&mut player], 3050);
    player.says("Playing. Unranked: cannot reach the league");

    league.records().is_down = false;
    player.tap(KeyR);
    league.wait(&mut [&mut player], 100);
    player.says("Get ready. Ranked");
}

#[test]
fn a_ticket_that_comes_late_leaves_the_pieces_alone() {
    let league = FakeLeague::default();
    let mut player = runner(&league, game(Mode::Sprint, None));
    player.wait(common::ms(2500));
    league.wait(&mut [&mut player], 600);
    player.says("Playing. Unranked: the league did not answer in time");
    player.drop_pieces(1);
    player.quit();
    assert_ne!(player.longest_replay().header().seed, RUN_SEED);
}

#[test]
fn a_pause_makes_a_run_unranked() {
    let league = FakeLeague::default();
    let mut player = league.window_by_flag(home_of("Ember"), sprint_by_a_bot());
    league.wait(&mut [&mut player], 4000);
    player.menu_key(Key::Escape);
    player.choose("Play");
    league.play_out(&mut player);
    player.says("Unranked: the game was paused");
    assert!(league.records().replays.is_empty());
}

#[test]
fn an_expired_session_is_renewed_within_the_countdown() {
    let league = FakeLeague::default();
    let mut player = runner(&league, game(Mode::Sprint, None));
    league.records().sessions.fill(None);
    league.wait(&mut [&mut player], 200);
    player.says("Get ready. Ranked");
    assert_eq!(league.records().sessions.len(), 2);
}

#[test]
fn a_chosen_seed_another_mode_or_a_bot_that_is_only_watched_never_reaches_the_league() {
    let league = FakeLeague::default();
    for start in [
        game(Mode::Sprint, Some(1)),
        game(Mode::Marathon, None),
        sprint_by_a_bot(),
    ] {
        let mut player = runner(&league, start);
        league.wait(&mut [&mut player], 100);
        assert_eq!(player.app.description(), "Get ready");
    }
    assert!(league.records().requests.is_empty());
}
