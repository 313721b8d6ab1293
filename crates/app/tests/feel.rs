//! The faults that players report of other falling-block games.

mod common;

use std::time::Duration;

use common::{COUNTDOWN, Player, game, ms};
use twinwell_app::{ButtonEvent, Start};
use twinwell_core::Mulberry32;
use twinwell_launch::{Plan, Rival};
use twinwell_play::Replay;
use twinwell_settings::PadButton;
use twinwell_sim::{Action, Input, Mode, Piece};
use winit::keyboard::KeyCode::{
    self, ArrowDown, ArrowLeft, ArrowRight, ArrowUp, KeyC, KeyX, Space,
};

/// A game of nothing but I pieces, which appear in columns 3 to 6.
fn practice() -> Player {
    let mut plan = Plan::new(Mode::Practice);
    plan.seed = Some(1);
    plan.setup.set_queue(&[Piece::I; 9]).unwrap();
    Player::new(Start::Play(plan.into()))
}

fn practice_after_countdown() -> Player {
    let mut player = practice();
    player.wait(COUNTDOWN);
    player
}

fn drop_and_quit(mut player: Player) -> Replay {
    player.drop_pieces(1);
    player.quit();
    player.longest_replay()
}

fn floor_after_drop(player: Player) -> String {
    let game = drop_and_quit(player).verify().unwrap();
    game.player(0).board().to_string().trim().into()
}

fn actions(replay: &Replay, seat: usize) -> Vec<Action> {
    let mut actions = Vec::new();
    for frame in 0..replay.frames() {
        let input = replay.input(seat, frame);
        actions.extend(input.edges().iter().map(|edge| edge.action()));
    }
    actions
}

/// Plays the same random keys, at the same times, on a display with this refresh rate.
fn inputs_at(hertz: u32) -> Vec<Input> {
    const KEYS: [KeyCode; 6] = [ArrowLeft, ArrowRight, ArrowDown, ArrowUp, KeyC, Space];
    let mut player = Player::new(game(Mode::Practice, Some(1)));
    let mut rng = Mulberry32::new(1);
    let mut next_event = ms(2900);
    for refresh in 1..=6 * hertz {
        player.now = Duration::from_secs(refresh.into()) / hertz;
        while next_event < player.now {
            let key = KEYS[rng.below(6) as usize];
            let is_down = rng.below(2) == 0;
            player
                .app
                .button(ButtonEvent::key(key, is_down, next_event));
            next_event += Duration::from_micros(rng.below(40_000).into());
        }
        player.app.update(player.now);
        // Drawing is slow, and one second of it shows that it changes nothing.
        if refresh > 5 * hertz {
            player.draw();
        }
    }
    player.quit();
    let replay = player.longest_replay();
    (0..replay.frames())
        .map(|frame| replay.input(0, frame))
        .collect()
}

#[test]
fn the_same_keys_give_the_same_game_at_any_refresh_rate() {
    let at_60 = inputs_at(60);
    assert!(at_60.iter().flat_map(|input| input.edges()).count() > 40);
    for hertz in [30, 144, 240] {
        assert_eq!(inputs_at(hertz), at_60, "{hertz} Hz");
    }
}

#[test]
fn a_short_tap_during_a_long_stall_moves_one_cell() {
    let mut player = practice_after_countdown();
    let stall_began = player.now;
    player
        .app
        .button(ButtonEvent::key(ArrowLeft, true, stall_began + ms(10)));
    player
        .app
        .button(ButtonEvent::key(ArrowLeft, false, stall_began + ms(50)));
    player.now += ms(200);
    player.wait(ms(10));
    assert_eq!(floor_after_drop(player), "..IIII....");
}

#[test]
fn a_tap_shorter_than_a_frame_counts_once() {
    let mut player = practice_after_countdown();
    player.press(ArrowRight);
    player.release(ArrowRight);
    assert_eq!(floor_after_drop(player), "....IIII..");
}

#[test]
fn key_repeat_is_ignored() {
    let mut player = practice_after_countdown();
    for _ in 0..4 {
        player.press(ArrowLeft);
    }
    player.release(ArrowLeft);
    assert_eq!(floor_after_drop(player), "..IIII....");
}

#[test]
fn losing_focus_releases_every_key_and_pauses() {
    let mut player = practice_after_countdown();
    player.press(ArrowLeft);
    player.wait(ms(30));
    player.app.lose_focus(player.now);
    assert_eq!(player.app.title(), "Paused");

    player.wait(ms(5000));
    player.choose("Play");
    player.wait(ms(1000));
    assert_eq!(floor_after_drop(player), "..IIII....");
}

#[test]
fn a_key_held_through_the_countdown_is_charged_even_across_a_restart() {
    let mut player = practice();
    player.press(ArrowRight);
    player.tap(KeyCode::KeyR);
    // Less than DAS after the spawn, but time for three repeats.
    player.wait(ms(3090));
    assert_eq!(floor_after_drop(player), "......IIII");
}

#[test]
fn two_keys_for_one_control_each_press_it() {
    let mut player = practice_after_countdown();
    player.press(ArrowUp);
    player.tap(KeyX);
    assert_eq!(
        actions(&drop_and_quit(player), 0),
        [Action::Clockwise, Action::Clockwise, Action::HardDrop]
    );
}

#[test]
fn a_gamepad_works_the_menus_and_a_diagonal_is_no_hard_drop() {
    let mut player = Player::new(Start::Title);
    for label in ["Marathon", "Start"] {
        player.select_by_pad(label);
        player.tap_pad(PadButton::South);
    }
    player.wait(COUNTDOWN);
    player.press_pad(PadButton::Left);
    player.tap_pad(PadButton::Up);
    player.release_pad(PadButton::Left);
    player.tap_pad(PadButton::Up);
    player.quit();

    let replay = player.longest_replay();
    assert_eq!(replay.header().setup.mode, Mode::Marathon);
    assert_eq!(
        actions(&replay, 0),
        [Action::PressLeft, Action::ReleaseLeft, Action::HardDrop]
    );
}

#[test]
fn two_players_share_a_keyboard_and_a_gamepad_takes_the_second_seat() {
    let mut plan = Plan::new(Mode::Duel);
    plan.rival = Rival::SecondPlayer;
    let mut player = Player::new(Start::Play(plan.into()));
    player.wait(COUNTDOWN);
    for key in [KeyCode::KeyG, ArrowUp, KeyCode::KeyW] {
        player.tap(key);
    }
    player.press_pad(PadButton::South);

    let replay = drop_and_quit(player);
    assert_eq!(actions(&replay, 0), [Action::Clockwise, Action::HardDrop]);
    assert_eq!(
        actions(&replay, 1),
        [Action::HardDrop, Action::CounterClockwise]
    );
}
