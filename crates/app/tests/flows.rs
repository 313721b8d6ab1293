//! Whole errands through the screens, by one player.

mod common;

use common::{COUNTDOWN, Player, UNTIL_RESULTS, game, ms};
use egui::{Event, Key, PointerButton, vec2};
use twinwell_app::Start;
use twinwell_launch::Plan;
use twinwell_play::Replay;
use twinwell_replay::Origin;
use twinwell_settings::PadButton;
use twinwell_sim::{Cell, Mode, Piece};
use winit::keyboard::KeyCode::{Backspace, KeyJ, KeyR};

/// A sprint that one hard drop finishes.
fn one_line_sprint(seed: Option<u32>) -> Start {
    let mut plan = Plan::new(Mode::Sprint);
    plan.seed = seed;
    plan.setup.rules.sprint_lines = 1;
    plan.setup.set_queue(&[Piece::I]).unwrap();
    for x in [0, 1, 2, 7, 8, 9] {
        plan.setup.board.fill(x, 0, Cell::Garbage);
    }
    Start::Play(plan.into())
}

fn best_sprint_ticks(player: &Player) -> u32 {
    let ticks = player.records()["bests"]["sprint"]["result"].as_u64();
    ticks.unwrap() as u32
}

fn open_recorded(path: &serde_json::Value) -> Replay {
    Replay::open(path.as_str().unwrap()).unwrap()
}

fn pieces_placed(replay: &Replay) -> u32 {
    replay.verify().unwrap().player(0).stats().pieces
}

#[test]
fn only_a_faster_sprint_on_a_drawn_seed_is_a_personal_best() {
    let mut player = Player::new(one_line_sprint(None));
    let mut bests = Vec::new();
    for wait_ms in [3900, 4500, 3300] {
        player.wait(ms(wait_ms));
        player.drop_pieces(1);
        bests.push(best_sprint_ticks(&player));
        player.tap(KeyR);
    }
    assert!(bests[0] == bests[1] && bests[2] < bests[0], "{bests:?}");
    let best = open_recorded(&player.records()["bests"]["sprint"]["replay"]);
    assert_eq!(
        best.verify().unwrap().player(0).finish_tick(),
        Some(bests[2])
    );
    player.quit();

    let mut player = Player::in_home(one_line_sprint(Some(5)), player.home);
    player.wait(ms(3020));
    player.drop_pieces(1);
    assert_eq!(player.app.title(), "Game over");
    assert_eq!(best_sprint_ticks(&player), bests[2]);
}

#[test]
fn a_sprint_that_stood_still_sets_no_record_and_says_why() {
    let by_menu = |player: &mut Player| {
        player.menu_key(Key::Escape);
        player.says("Paused. A paused game sets no record");
        player.wait(ms(8000));
        player.choose("Play");
    };
    let by_focus = |player: &mut Player| {
        player.app.lose_focus(player.now);
        player.choose("Play");
    };
    let by_stall = |player: &mut Player| player.now += ms(8000);
    let pauses = [
        (by_menu as fn(&mut Player), "A paused game sets no record"),
        (by_focus, "A paused game sets no record"),
        (by_stall, "The game stood still"),
    ];
    for (pause, reason) in pauses {
        let mut player = Player::new(one_line_sprint(None));
        player.wait(COUNTDOWN);
        pause(&mut player);
        player.wait(ms(100));
        player.drop_pieces(1);
        player.says(reason);
        assert!(player.records()["bests"]["sprint"].is_null());

        // The next game starts clean, and a hitch that is caught up is no pause.
        player.tap(KeyR);
        player.wait(COUNTDOWN);
        player.now += ms(500);
        player.wait(ms(100));
        player.drop_pieces(1);
        player.says("New personal best");
    }
}

#[test]
fn a_resumed_ultra_sets_no_record_but_a_resumed_marathon_does() {
    for (mode, sets_record) in [(Mode::Ultra, false), (Mode::Marathon, true)] {
        let mut player = Player::new(game(mode, None));
        player.wait(COUNTDOWN);
        player.drop_pieces(2);
        player.quit();

        let mut player = Player::in_home(Start::Title, player.home);
        player.choose("Resume");
        player.choose("Play");
        player.drop_pieces(20);
        let best = &player.records()["bests"][mode.name()];
        assert_eq!(best.is_object(), sets_record);
        player.says(if sets_record {
            "New personal best"
        } else {
            "A resumed game sets no record"
        });
    }
}

#[test]
fn undo_takes_back_a_piece_and_the_replay_still_verifies() {
    let mut player = Player::new(game(Mode::Practice, None));
    player.wait(COUNTDOWN);
    player.drop_pieces(4);
    player.tap(Backspace);
    player.tap(Backspace);
    player.drop_pieces(1);
    player.quit();

    let [replay] = &player.saved_replays()[..] else {
        panic!("undo should reuse the game's file")
    };
    assert_eq!(pieces_placed(replay), 3);
    assert_eq!(replay.header().origin, Origin::Takeover);
}

#[test]
fn an_unfinished_game_resumes_with_the_same_coming_pieces_even_after_a_crash() {
    let mut player = Player::new(game(Mode::Marathon, None));
    player.wait(COUNTDOWN);
    player.drop_pieces(3);
    player.wait(ms(1100));
    let crashed = open_recorded(&player.records()["unfinished"]);
    assert_eq!(crashed.ending(), None);

    let mut player = Player::in_home(Start::Title, player.home);
    player.choose("Resume");
    player.choose("Play");
    player.drop_pieces(2);
    player.quit();
    let resumed = open_recorded(&player.records()["unfinished"]);
    assert_eq!(resumed.header().seed, crashed.header().seed);
    assert_eq!(pieces_placed(&resumed), 5);
}

#[test]
fn backing_out_of_a_game_keeps_the_one_to_resume_and_saves_nothing() {
    let mut player = Player::new(game(Mode::Marathon, None));
    player.wait(COUNTDOWN);
    player.drop_pieces(2);
    player.menu_key(Key::Escape);
    player.choose("Leave");
    let unfinished = player.records()["unfinished"].clone();
    assert!(unfinished.is_string());

    // A sprint, left in its countdown.
    player.choose("Sprint");
    player.choose("Start");
    player.menu_key(Key::Escape);
    player.choose("Leave");
    player.menu_key(Key::Escape);

    // The marathon, resumed and left again.
    player.choose("Resume");
    player.choose("Leave");

    // Its replay, taken over and left.
    player.choose("Replays");
    player.choose("Marathon");
    player.menu_key(Key::Num9);
    player.menu_key(Key::Enter);
    player.choose("Take over");
    assert_eq!(player.app.title(), "Paused");
    player.quit();

    assert_eq!(player.records()["unfinished"], unfinished);
    assert_eq!(player.saved_replays().len(), 1);
}

#[test]
fn undo_escapes_a_top_out() {
    let mut player = Player::new(game(Mode::Practice, Some(2_252_575_957)));
    player.wait(COUNTDOWN);
    player.drop_pieces(20);
    for _ in 0..3 {
        player.tap(Backspace);
        player.wait(ms(1000));
        assert_eq!(player.app.title(), "Playing");
    }
}

#[test]
fn a_gamepad_types_a_seed() {
    use PadButton::{East, Right, South, West};
    let mut player = Player::new(Start::Title);
    player.select_by_pad("Sprint");
    player.tap_pad(South);
    player.select_by_pad("Seed");
    player.tap_pad(South);

    // The on-screen keyboard opens at its 1. This types 22, erases one, types 3 and closes it.
    for button in [Right, South, South, West, Right, South, East] {
        player.tap_pad(button);
    }
    player.select_by_pad("Start");
    player.tap_pad(South);
    player.wait(COUNTDOWN);
    player.drop_pieces(1);
    player.quit();
    assert_eq!(player.longest_replay().header().seed, 23);
}

#[test]
fn a_mouse_button_held_on_an_arrow_repeats() {
    let mut player = Player::new(Start::Title);
    player.choose("Settings");
    player.choose("Handling");
    player.select("DAS");

    let row = player.app.selected_row().unwrap().rect;
    let left_arrow = row.right_center() - vec2(220.0, 0.0);
    player.app.menu_event(Event::PointerMoved(left_arrow));
    player.app.menu_event(Event::PointerButton {
        pos: left_arrow,
        button: PointerButton::Primary,
        pressed: true,
        modifiers: Default::default(),
    });
    for _ in 0..50 {
        player.draw();
        player.wait(ms(40));
    }
    player.quit();

    let settings = player.saved_settings();
    assert!(settings.contains("das = 5."), "{settings}");
}

#[test]
fn a_rebound_key_is_saved_and_works_in_the_next_game() {
    let mut player = Player::new(Start::Title);
    player.choose("Settings");
    player.choose("Keys");
    player.choose("Hard drop");
    assert_eq!(player.app.title(), "Press a key");
    player.tap(KeyJ);
    player.quit();
    let settings = player.saved_settings();
    assert!(settings.starts_with("# Twinwell"), "{settings}");
    assert!(
        settings.contains(r#"hard = ["Space", "PadUp", "KeyJ"]"#),
        "{settings}"
    );

    let mut player = Player::in_home(game(Mode::Ultra, None), player.home);
    player.wait(COUNTDOWN);
    player.tap(KeyJ);
    player.quit();
    assert_eq!(pieces_placed(&player.longest_replay()), 1);
}

#[test]
fn racing_a_sprint_deals_its_pieces() {
    let mut player = Player::new(game(Mode::Sprint, None));
    player.wait(COUNTDOWN);
    player.drop_pieces(20);
    player.wait(UNTIL_RESULTS);
    player.choose("Watch the replay");
    player.menu_key(Key::Enter);
    player.choose("Race this sprint");
    player.wait(COUNTDOWN);
    player.drop_pieces(1);
    player.quit();

    let [race, raced] = &player.saved_replays()[..] else {
        panic!("there should be two games")
    };
    assert_eq!(race.header().seed, raced.header().seed);
    assert!(race.header().seed_chosen);
}
