//! Auto-shift, soft drop, falling and the lock timer.

use serde_json::json;
use twinwell_sim::Piece;

use super::{Well, down, up};
use crate::{Action, Key::*};

#[test]
fn a_held_side_shifts_at_once_then_after_das_then_every_arr() {
    let mut well = Well::plain();
    assert_eq!(well.press(Right).wait(8).at().x, 4);
    assert_eq!(well.wait(1).at().x, 5);
    assert_eq!(well.wait(1).at().x, 5);
    assert_eq!(well.wait(1).at().x, 6);
}

#[test]
fn das_counts_from_the_subframe_and_arr_0_reaches_the_wall() {
    let mut well = Well::new(json!({"handling.arr": 0}));
    assert_eq!(well.frame(&[down(Right, 0.5)]).wait(9).at().x, 4);
    assert_eq!(well.frame(&[up(Right, 0.5)]).at().x, 7);
}

#[test]
fn a_hoisted_key_is_charged_but_for_dcd() {
    let mut well = Well::new(json!({"handling.dcd": 2}));
    let hoisted = Action::Press {
        key: Right,
        subframe: 0.0,
        is_hoisted: true,
    };
    assert_eq!(well.frame(&[hoisted]).at().x, 4);
    assert_eq!(well.wait(1).at().x, 5);
}

#[test]
fn the_other_side_keeps_its_charge_unless_cancel_is_on() {
    for (cancel, x) in [(false, 4), (true, 3)] {
        let mut well = Well::new(json!({"handling.cancel": cancel}));
        well.press(Right).wait(8).tap(Left);
        assert_eq!(well.at().x, x);
    }
}

#[test]
fn dcd_delays_a_new_piece_only_if_the_last_was_at_the_wall() {
    let options = json!({"handling.das": 3, "handling.arr": 0, "handling.dcd": 3});
    let mut well = Well::new(options);
    well.press(Right).wait(3).tap(HardDrop).wait(1);
    assert_eq!(well.at().x, 3);
    assert_eq!(well.wait(1).at().x, 7);

    let mut well = Well::new(json!({"handling.dcd": 5}));
    assert_eq!(well.press(Right).wait(10).tap(HardDrop).at().x, 4);
}

#[test]
fn dcd_delays_a_piece_that_turns_at_the_wall() {
    let mut well = Well::new(json!({"handling.das": 3, "handling.arr": 0, "handling.dcd": 3}));
    well.press(Left).wait(3).tap(Clockwise).wait(1);
    assert_eq!(well.at().x, 0);
    assert_eq!(well.wait(1).at().x, -1);
}

#[test]
fn each_engine_rounds_the_fall_in_its_own_way() {
    for (version, y) in [(19, 18.000001), (18, 18.00001), (15, 18.00001)] {
        let mut well = Well::new(json!({"version": version, "g": 0.04}));
        assert_eq!(well.wait(1).y(), y);
        assert_eq!(well.at().y, 19, "a whole number is in the lower row");
    }
    assert_eq!(Well::new(json!({"g": 0.0000014})).wait(1).y(), 17.960001);
}

#[test]
fn gravity_rises_each_frame_after_its_margin() {
    let mut well = Well::new(json!({"g": 0.02, "gincrease": 0.0035, "gmargin": 5}));
    assert_eq!(well.wait(5).player.gravity(), 0.02);
    assert_eq!(well.wait(1).player.gravity(), 0.02 + 0.0035 / 60.0);
}

#[test]
fn soft_drop_has_a_minimum_for_each_step_and_scores_a_point_a_row() {
    let mut well = Well::new(json!({"handling.sdf": 20}));
    assert_eq!(well.press(SoftDrop).at().y, 19);
    well.frame(&[Action::OtherKey { subframe: 0.1 }]);
    assert_eq!((well.at().y, well.player.stats().score), (17, 3));

    let mut well = Well::new(json!({"handling.sdf": 4, "g": 0.5}));
    assert_eq!(well.press(SoftDrop).at().y, 18);
}

#[test]
fn instant_soft_drop_reaches_the_floor_and_does_not_lock() {
    let mut well = Well::new(json!({"handling.sdf": 41}));
    well.frame(&[down(SoftDrop, 0.9)]);
    assert_eq!((well.at().y, well.pieces()), (-1, 0));
}

#[test]
fn preferring_soft_drop_falls_into_a_gap_between_two_shifts() {
    for (may20g, x) in [(false, 8), (true, 6)] {
        let options = json!({
            "handling.sdf": 41, "handling.das": 2, "handling.arr": 0, "handling.may20g": may20g,
        });
        let mut well = Well::new(options);
        well.stack(&["JJJJJJ..J."; 2]).give(Piece::O);
        assert_eq!(well.press(SoftDrop).press(Right).wait(1).at().x, x);
    }
}

#[test]
fn gravity_above_the_height_drops_a_piece_as_it_spawns() {
    for (options, is_on_stack) in [
        (json!({"g": 21}), true),
        (json!({"g": 20}), false),
        (json!({"g": 21, "gravitymay20g": false}), false),
    ] {
        let mut well = Well::new(options);
        well.frame(&[down(Hold, 1.0)]);
        assert_eq!(well.player.piece() == well.player.ghost(), is_on_stack);
    }
}

#[test]
fn a_hard_drop_scores_two_points_a_row() {
    let mut well = Well::plain();
    let ghost = well.player.ghost().unwrap();
    let lock = well.tap(HardDrop).last_lock();
    assert_eq!((lock.placement, lock.dropped_rows), (ghost, 21));
    assert_eq!(well.player.stats().score, 42);
    assert_eq!(well.player.grid().to_string(), "...J......\n...JJJ....\n");
}

fn resting(options: serde_json::Value) -> Well {
    let mut well = Well::new(options);
    well.put(Piece::O, 0, 4, 0);
    well
}

#[test]
fn a_resting_piece_locks_when_its_timer_passes_the_lock_time() {
    let mut well = resting(json!({"g": 0.02}));
    assert_eq!(well.wait(20).tap(Left).wait(29).pieces(), 0);
    assert_eq!(well.wait(1).pieces(), 1);
}

#[test]
fn the_last_reset_locks_a_resting_piece_at_once() {
    let mut well = resting(json!({"lockresets": 3}));
    assert_eq!(well.tap(Left).tap(Clockwise).pieces(), 0);
    assert_eq!(well.tap(Right).pieces(), 1);
}

#[test]
fn a_new_lowest_row_gives_the_resets_back() {
    let mut well = Well::new(json!({"lockresets": 3, "handling.sdf": 41}));
    well.tap(Left).tap(Right).tap(Left).press(SoftDrop);
    assert_eq!(well.tap(Right).tap(Left).pieces(), 0);
}

#[test]
fn safe_lock_ignores_hard_drop_for_seven_steps() {
    for (safelock, wait, pieces) in [(true, 6, 1), (true, 7, 2), (false, 0, 2)] {
        let mut well = resting(json!({"g": 0.02, "handling.safelock": safelock}));
        assert_eq!(well.wait(31 + wait).tap(HardDrop).pieces(), pieces);
    }
}

#[test]
fn turning_too_often_pulls_a_piece_down() {
    let mut well = Well::plain();
    for _ in 0..30 {
        well.tap(Clockwise);
    }
    assert_eq!(well.y(), 17.96);
    assert_eq!(well.tap(Clockwise).y(), 18.46);
}
