//! The faults that players report of other stackers.

mod common;

use std::time::Duration;

use common::{Player, game, ms};
use twinwell_app::Start;
use twinwell_core::Mulberry32;
use twinwell_launch::{Plan, Rival};
use twinwell_play::Replay;
use twinwell_settings::{Button, PadButton};
use twinwell_sim::{Action, Game, Mode};
use winit::keyboard::KeyCode::{
    self, ArrowDown, ArrowLeft, ArrowRight, ArrowUp, KeyC, KeyX, Space,
};

/// Just after the countdown, with an I in columns 3 to 6.
fn practice() -> Player {
    let mut plan = Plan {
        seed: Some(1),
        ..Plan::new(Mode::Practice)
    };
    plan.setup.set_queue(&[twinwell_sim::Piece::I; 9]).unwrap();
    Player::new(Start::Play(plan.into()))
}

fn finish(mut player: Player) -> (Replay, Game) {
    player.tap(Space);
    player.quit();
    let replay = player.saved_replays().pop().unwrap();
    let last = replay.verify().unwrap();
    (replay, last)
}

fn floor_after(play: impl FnOnce(&mut Player)) -> String {
    let mut player = practice();
    player.wait(ms(3100));
    play(&mut player);
    finish(player).1.player(0).board().to_string().trim().into()
}

fn actions(replay: &Replay, seat: usize) -> Vec<Action> {
    (0..replay.frames())
        .flat_map(|frame| replay.input(seat, frame).edges().to_vec())
        .map(|edge| edge.action())
        .collect()
}

#[test]
fn the_same_keys_give_the_same_game_at_any_refresh_rate() {
    let play_at = |hertz: u32| {
        let (mut player, mut rng) = (
            Player::new(game(Mode::Practice, Some(1))),
            Mulberry32::new(1),
        );
        let (keys, mut next_edge): ([KeyCode; 6], _) = (
            [ArrowLeft, ArrowRight, ArrowDown, ArrowUp, KeyC, Space],
            ms(2900),
        );
        for refresh in 1..=6 * hertz {
            player.now = Duration::from_secs(refresh.into()) / hertz;
            while next_edge < player.now {
                player.app.button(
                    Button::Key(keys[rng.below(6) as usize]),
                    0,
                    rng.below(2) == 0,
                    next_edge,
                );
                next_edge += Duration::from_micros(rng.below(40_000).into());
            }
            player.app.update(player.now);
            if refresh > 5 * hertz {
                player.draw();
            }
        }
        player.quit();
        let replay = player.saved_replays().pop().unwrap();
        (0..replay.frames())
            .map(|frame| replay.input(0, frame))
            .collect::<Vec<_>>()
    };
    let at_60 = play_at(60);
    assert!(at_60.iter().flat_map(|input| input.edges()).count() > 40);
    for hertz in [30, 144, 240] {
        assert_eq!(play_at(hertz), at_60, "{hertz} Hz");
    }
}

#[test]
fn a_short_tap_during_a_long_stall_moves_one_cell() {
    let floor = floor_after(|player| {
        player
            .app
            .button(Button::Key(ArrowLeft), 0, true, player.now + ms(10));
        player
            .app
            .button(Button::Key(ArrowLeft), 0, false, player.now + ms(50));
        player.now += ms(200);
        player.wait(ms(10));
    });
    assert_eq!(floor, "..IIII....");
}

#[test]
fn a_tap_shorter_than_a_frame_counts_once() {
    let floor = floor_after(|player| {
        [true, false]
            .into_iter()
            .for_each(|is_down| player.set(ArrowRight, is_down))
    });
    assert_eq!(floor, "....IIII..");
}

#[test]
fn key_repeat_is_ignored() {
    let floor = floor_after(|player| {
        (0..4).for_each(|_| player.set(ArrowLeft, true));
        player.set(ArrowLeft, false);
    });
    assert_eq!(floor, "..IIII....");
}

#[test]
fn losing_focus_releases_every_key_and_pauses() {
    let floor = floor_after(|player| {
        player.set(ArrowLeft, true);
        player.wait(ms(30));
        player.app.lose_focus(player.now);
        assert_eq!(player.app.title(), "Paused");
        player.wait(ms(5000));
        player.choose(0);
        player.wait(ms(1000));
    });
    assert_eq!(floor, "..IIII....");
}

#[test]
fn a_key_held_through_the_countdown_is_charged_even_across_a_restart() {
    let mut player = practice();
    player.set(ArrowRight, true);
    player.tap(KeyCode::KeyR);
    // Less than DAS after the spawn, but time for three repeats.
    player.wait(ms(3090));
    assert_eq!(
        finish(player).1.player(0).board().to_string().trim(),
        "......IIII"
    );
}

#[test]
fn two_keys_for_one_control_each_press_it() {
    let mut player = practice();
    player.wait(ms(3100));
    player.set(ArrowUp, true);
    player.tap(KeyX);
    assert_eq!(
        actions(&finish(player).0, 0),
        [Action::Clockwise, Action::Clockwise, Action::HardDrop]
    );
}

#[test]
fn a_gamepad_works_the_menus_and_a_diagonal_is_no_hard_drop() {
    let mut player = Player::new(Start::Title);
    let pad = |player: &mut Player, edges: &[(PadButton, bool)]| {
        for &(button, is_down) in edges {
            player.draw();
            player
                .app
                .button(Button::Pad(button), 0, is_down, player.now);
            player.wait(ms(20));
        }
    };
    use PadButton::{Down, Left, South, Up};
    pad(
        &mut player,
        &[
            (Down, true),
            (Down, false),
            (South, true),
            (South, false),
            (South, true),
            (South, false),
        ],
    );
    player.wait(ms(3100));
    pad(
        &mut player,
        &[
            (Left, true),
            (Up, true),
            (Up, false),
            (Left, false),
            (Up, true),
            (Up, false),
        ],
    );
    player.quit();
    let replay = player.saved_replays().pop().unwrap();
    assert_eq!(replay.header().setup.mode, Mode::Marathon);
    assert_eq!(
        actions(&replay, 0),
        [Action::PressLeft, Action::ReleaseLeft, Action::HardDrop]
    );
}

#[test]
fn two_players_share_a_keyboard_and_a_gamepad_takes_the_second_seat() {
    let mut player = Player::new(Start::Play(
        Plan {
            rival: Rival::SecondPlayer,
            ..Plan::new(Mode::Duel)
        }
        .into(),
    ));
    player.wait(ms(3100));
    [KeyCode::KeyG, ArrowUp, KeyCode::KeyW]
        .into_iter()
        .for_each(|key| player.tap(key));
    player
        .app
        .button(Button::Pad(PadButton::South), 0, true, player.now);
    let (replay, _) = finish(player);
    assert_eq!(actions(&replay, 0), [Action::Clockwise, Action::HardDrop]);
    assert_eq!(
        actions(&replay, 1),
        [Action::HardDrop, Action::CounterClockwise]
    );
}
