//! Whole errands through the screens.

mod common;

use common::{Player, game, ms};
use egui::Key;
use twinwell_app::Start;
use twinwell_launch::{Plan, RoomPlan};
use twinwell_netplay::Loopback;
use twinwell_replay::{Ending, Origin};
use twinwell_settings::Settings;
use twinwell_sim::{Cell, Mode, Piece};
use twinwell_storage::Destination;
use winit::keyboard::KeyCode::{Backspace, KeyJ, KeyR, Space};

fn drop_pieces(player: &mut Player, count: usize) {
    (0..count).for_each(|_| player.tap(Space));
}

/// A sprint that one hard drop finishes.
fn one_line_sprint(seed: Option<u32>) -> Start {
    let mut plan = Plan {
        seed,
        ..Plan::new(Mode::Sprint)
    };
    plan.setup.rules.sprint_lines = 1;
    plan.setup.set_queue(&[Piece::I]).unwrap();
    [0, 1, 2, 7, 8, 9]
        .into_iter()
        .for_each(|x| plan.setup.board.fill(x, 0, Cell::Garbage));
    Start::Play(plan.into())
}

#[test]
fn only_a_faster_sprint_on_a_drawn_seed_is_a_personal_best() {
    let mut player = Player::new(one_line_sprint(None));
    let mut bests = Vec::new();
    for dawdle_ms in [900, 1500, 300] {
        player.wait(ms(3000 + dawdle_ms));
        drop_pieces(&mut player, 1);
        bests.push(
            player.records()["bests"]["sprint"]["result"]
                .as_u64()
                .unwrap(),
        );
        player.tap(KeyR);
    }
    assert!(bests[0] == bests[1] && bests[2] < bests[0], "{bests:?}");
    let linked = twinwell_play::Replay::open(
        player.records()["bests"]["sprint"]["replay"]
            .as_str()
            .unwrap(),
    );
    assert_eq!(
        linked.unwrap().verify().unwrap().player(0).finish_tick(),
        Some(bests[2] as u32)
    );

    player.quit();
    let mut player = Player::in_home(one_line_sprint(Some(5)), player.home);
    player.wait(ms(3020));
    drop_pieces(&mut player, 1);
    assert_eq!(player.app.title(), "Game over");
    assert_eq!(player.records()["bests"]["sprint"]["result"], bests[2]);
}

#[test]
fn undo_takes_back_a_piece_and_the_replay_still_verifies() {
    let mut player = Player::new(game(Mode::Practice, None));
    player.wait(ms(3100));
    drop_pieces(&mut player, 4);
    player.tap(Backspace);
    player.tap(Backspace);
    drop_pieces(&mut player, 1);
    player.quit();
    let [replay] = &player.saved_replays()[..] else {
        panic!("undo should reuse the game's file")
    };
    assert_eq!(
        (
            replay.verify().unwrap().player(0).stats().pieces,
            replay.header().origin
        ),
        (3, Origin::Takeover)
    );
}

#[test]
fn an_unfinished_game_resumes_with_the_same_coming_pieces_even_after_a_crash() {
    let mut player = Player::new(game(Mode::Marathon, None));
    player.wait(ms(3100));
    drop_pieces(&mut player, 3);
    player.wait(ms(1100));
    let crashed =
        twinwell_play::Replay::open(player.records()["unfinished"].as_str().unwrap()).unwrap();
    assert_eq!(crashed.ending(), None);

    let mut player = Player::in_home(Start::Title, player.home);
    player.choose(8);
    player.choose(0);
    drop_pieces(&mut player, 2);
    player.quit();
    let resumed =
        twinwell_play::Replay::open(player.records()["unfinished"].as_str().unwrap()).unwrap();
    assert_eq!(
        (
            resumed.header().seed,
            resumed.verify().unwrap().player(0).stats().pieces
        ),
        (crashed.header().seed, 5)
    );
}

#[test]
fn backing_out_of_a_game_keeps_the_one_to_resume_and_saves_nothing() {
    let mut player = Player::new(game(Mode::Marathon, None));
    player.wait(ms(3100));
    drop_pieces(&mut player, 2);
    player.menu(&[Key::Escape]);
    player.choose(3);
    let unfinished = player.records()["unfinished"].clone();
    // A sprint, left in its countdown; then the marathon resumed, and left again.
    [0, 0].into_iter().for_each(|rows| player.choose(rows));
    player.menu(&[Key::Escape, Key::ArrowUp, Key::Enter, Key::Escape]);
    [8, 3].into_iter().for_each(|rows| player.choose(rows));
    // Its replay, taken over and left.
    player.menu(&[
        Key::ArrowUp,
        Key::ArrowUp,
        Key::Enter,
        Key::Enter,
        Key::Num9,
        Key::Enter,
        Key::Enter,
    ]);
    assert_eq!(player.app.title(), "Paused");
    player.quit();
    assert!(unfinished.is_string() && player.records()["unfinished"] == unfinished);
    assert_eq!(player.saved_replays().len(), 1);
}

#[test]
fn undo_escapes_a_top_out() {
    let mut player = Player::new(game(Mode::Practice, Some(2_252_575_957)));
    player.wait(ms(3100));
    drop_pieces(&mut player, 20);
    for _ in 0..3 {
        player.tap(Backspace);
        player.wait(ms(1000));
        assert_eq!(player.app.title(), "Playing");
    }
}

#[test]
fn a_gamepad_types_a_seed_and_a_held_mouse_button_repeats() {
    use twinwell_settings::{
        Button,
        PadButton::{Down, East, Right, South, Up, West},
    };
    let mut player = Player::new(Start::Title);
    for button in [
        South, Down, South, Right, South, South, West, Right, South, East, Up, South,
    ] {
        for is_down in [true, false] {
            player
                .app
                .button(Button::Pad(button), 0, is_down, player.now);
            player.draw();
        }
    }
    player.wait(ms(3100));
    drop_pieces(&mut player, 1);
    player.menu(&[Key::Escape]);
    [2, 0].into_iter().for_each(|rows| player.choose(rows));
    player.draw();
    // The left arrow of the DAS row.
    let (pos, button, modifiers) = (
        egui::pos2(386.0, 190.0),
        egui::PointerButton::Primary,
        Default::default(),
    );
    player.app.menu_event(egui::Event::PointerMoved(pos));
    player.app.menu_event(egui::Event::PointerButton {
        pos,
        button,
        pressed: true,
        modifiers,
    });
    for _ in 0..50 {
        player.draw();
        player.wait(ms(40));
    }
    player.quit();
    assert_eq!(player.saved_replays()[0].header().seed, 23);
    let settings = std::fs::read_to_string(player.home.path().join("settings.toml")).unwrap();
    assert!(settings.contains("das = 5."), "{settings}");
}

#[test]
fn a_rebound_key_is_saved_and_works_in_the_next_game() {
    let mut player = Player::new(Start::Title);
    [7, 1, 4].into_iter().for_each(|rows| player.choose(rows));
    assert_eq!(player.app.title(), "Press a key");
    player.tap(KeyJ);
    player.quit();
    let settings = std::fs::read_to_string(player.home.path().join("settings.toml")).unwrap();
    assert!(
        settings.contains(r#"hard = ["Space", "PadUp", "KeyJ"]"#)
            && settings.starts_with("# Twinwell"),
        "{settings}"
    );

    let mut player = Player::in_home(game(Mode::Ultra, None), player.home);
    player.wait(ms(3100));
    player.tap(KeyJ);
    player.quit();
    assert_eq!(
        player.saved_replays()[0]
            .verify()
            .unwrap()
            .player(0)
            .stats()
            .pieces,
        1
    );
}

#[test]
fn racing_a_sprint_deals_its_pieces() {
    let mut player = Player::new(game(Mode::Sprint, None));
    player.wait(ms(3100));
    drop_pieces(&mut player, 20);
    player.wait(ms(1200));
    player.choose(1);
    player.choose(0);
    player.choose(1);
    player.wait(ms(3100));
    drop_pieces(&mut player, 1);
    player.quit();
    let [race, raced] = &player.saved_replays()[..] else {
        panic!("there should be two games")
    };
    assert_eq!(
        (race.header().seed, race.header().seed_chosen),
        (raced.header().seed, true)
    );
}

#[test]
fn an_online_match_runs_while_nothing_is_drawn_and_a_rematch_follows_a_forfeit() {
    let mut players = Loopback::pair().unwrap().map(|transport| {
        let (mut player, plan) = (
            Player::new(Start::Title),
            RoomPlan::new(&["localhost"], &[], Some("a")).unwrap(),
        );
        let saved = Destination::Folder(
            std::sync::Arc::new(twinwell_storage::Disk::in_folder(player.home.path())),
            player.home.path().join("replays"),
        );
        let online = plan
            .enter_by(transport, &Settings::default(), saved, player.now)
            .unwrap();
        player.app.show_room(plan, online);
        player
    });
    let wait = |players: &mut [Player; 2], time_ms: u64| {
        (0..time_ms / 10).for_each(|_| players.iter_mut().for_each(|player| player.wait(ms(10))));
        players.each_ref().map(|player| player.app.title())
    };
    players[0].choose(0);
    assert_eq!(wait(&mut players, 500), ["Lobby"; 2]);
    players[1].choose(0);
    players[1].app.lose_focus(ms(500));
    assert_eq!(wait(&mut players, 5000), ["Playing"; 2]);

    players[0].menu(&[Key::Escape]);
    players[0].choose(1);
    wait(&mut players, 1500);
    players.iter_mut().for_each(|player| player.choose(0));
    assert_eq!(wait(&mut players, 500), ["Get ready"; 2]);
    players[1].app.quit();
    wait(&mut players, 500);
    let [first, second] = players.each_ref().map(Player::saved_replays);
    assert_eq!(
        first.iter().map(|it| it.ending()).collect::<Vec<_>>(),
        [Some(Ending::Forfeit(1)), Some(Ending::Forfeit(0))]
    );
    assert!(
        first[1].frames() > 280 && first[1].to_bytes().unwrap() == second[1].to_bytes().unwrap()
    );
}
