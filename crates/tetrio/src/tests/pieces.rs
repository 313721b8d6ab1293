//! The bag, hold, turns, spins and levels.

use serde_json::json;
use twinwell_sim::{Piece, Spin, Turn};

use super::Well;
use crate::{Happening, Key::*, dealer::MODULUS};

fn dealt(well: &Well, count: usize) -> String {
    let pieces = [well.at().piece].into_iter().chain(well.player.upcoming());
    pieces.take(count).map(Piece::letter).collect()
}

#[test]
fn a_seed_deals_its_known_bag() {
    assert_eq!(dealt(&Well::plain(), 7), "JZSITOL");
    let seeded = |seed: u64| dealt(&Well::new(json!({"seed": seed})), 21);
    assert_eq!(seeded(u64::from(MODULUS) * 3 + 5), seeded(5));
    assert_eq!(seeded(0), seeded(u64::from(MODULUS) - 1));
}

#[test]
fn no_szo_moves_awkward_pieces_to_the_end_of_the_first_bag() {
    for seed in (1..50).map(|step| step * 40_000_003) {
        let plain = dealt(&Well::new(json!({"seed": seed})), 14);
        let easy = dealt(&Well::new(json!({"seed": seed, "no_szo": true})), 14);
        let first = plain.find(['I', 'J', 'L', 'T']).unwrap();
        assert_eq!(
            easy,
            [&plain[first..7], &plain[..first], &plain[7..]].concat()
        );
    }
}

#[test]
fn pieces_spawn_a_row_higher_than_in_twinwell() {
    for piece in Piece::ALL {
        let ours = twinwell_sim::Placement::spawn(piece);
        assert_eq!(Well::plain().give(piece).at(), ours.moved(0, 1));
        let mut tall = Well::new(json!({"boardheight": 50}));
        assert_eq!(tall.give(piece).at(), ours.moved(0, 31));
    }
}

#[test]
fn hold_works_once_between_locks() {
    let mut well = Well::plain();
    well.tap(Hold).tap(Hold);
    assert_eq!(
        (well.player.hold(), well.at().piece),
        (Some(Piece::J), Piece::Z)
    );
    assert!(!well.player.can_hold());
    well.tap(HardDrop).tap(Hold);
    assert_eq!(
        (well.player.hold(), well.at().piece),
        (Some(Piece::S), Piece::J)
    );
    assert_eq!(well.player.stats().holds, 2);
}

#[test]
fn keys_held_through_a_spawn_act_at_once_with_irs_and_ihs() {
    for (mode, piece, rotation) in [("hold", Piece::J, 3), ("tap", Piece::S, 0)] {
        let options = json!({"handling.irs": mode, "handling.ihs": mode, "allow180": true});
        let mut well = Well::new(options);
        well.press(Hold).press(Clockwise).press(Flip).tap(HardDrop);
        assert_eq!((well.at().piece, well.at().rotation), (piece, rotation));
    }
}

#[test]
fn half_turns_need_their_option() {
    assert_eq!(Well::plain().tap(Flip).at().rotation, 0);
    assert_eq!(
        Well::new(json!({"allow180": true})).tap(Flip).at().rotation,
        2
    );
}

#[test]
fn only_a_kick_returns_a_piece_to_the_top_of_its_row() {
    let mut well = Well::plain();
    assert_eq!(well.tap(Clockwise).y(), 17.96);
    well.put(Piece::T, 1, -1, 20).tap(Clockwise);
    assert_eq!((well.at().x, well.y()), (0, 17.1));
}

fn spin_after(well: &mut Well, key: crate::Key) -> (Spin, u8) {
    let clear = well.tap(key).tap(HardDrop).last_lock().clear;
    (clear.spin, clear.lines)
}

const T_SLOT: [&str; 3] = ["JJJJ......", "JJJ...JJJJ", "JJJJ.JJJJJ"];

#[test]
fn a_t_between_both_front_corners_is_a_full_spin() {
    let mut well = Well::plain();
    well.stack(&T_SLOT).put(Piece::T, 1, 3, 0);
    assert_eq!(spin_after(&mut well, Clockwise), (Spin::Full, 2));
    assert!(well.happenings.contains(&Happening::Turned(Spin::Full)));
    assert_eq!(well.last_lock().cleared_rows, 0b11);
    assert_eq!(well.player.stats().score, 1200);
}

#[test]
fn a_t_with_one_front_corner_is_a_mini() {
    let mut well = Well::plain();
    well.stack(&T_SLOT).put(Piece::T, 1, 3, 0);
    assert_eq!(spin_after(&mut well, CounterClockwise), (Spin::Mini, 1));
    assert_eq!(well.player.stats().score, 200);
}

#[test]
fn a_kick_one_across_and_two_down_makes_a_mini_full() {
    let mut well = Well::plain();
    let rows = [
        "JJ........",
        "J.........",
        "J.JJJJJJJJ",
        "J..JJJJJJJ",
        "J..JJJJJJJ",
    ];
    well.stack(&rows).put(Piece::T, 0, 1, 2);
    assert_eq!(spin_after(&mut well, Clockwise), (Spin::Full, 2));
}

#[test]
fn a_shift_undoes_a_spin() {
    let mut well = Well::plain();
    well.put(Piece::T, 1, 0, 0);
    well.stack(&["J.........", "..........", "J.JJ......"])
        .tap(CounterClockwise);
    assert_eq!(well.player.falling.spin, Spin::Mini);
    assert_eq!(spin_after(&mut well, Right), (Spin::None, 0));
}

#[test]
fn a_piece_that_cannot_move_is_a_mini_only_with_all_spins() {
    for (bonuses, spin) in [("T-spins", Spin::None), ("all-mini+", Spin::Mini)] {
        let mut well = Well::new(json!({"spinbonuses": bonuses}));
        well.stack(&["JJJ..J....", "JJJ...JJJJ", "JJJ..JJJJJ"]);
        well.put(Piece::S, 3, 3, 0);
        assert_eq!(spin_after(&mut well, CounterClockwise), (spin, 1));
    }
}

#[test]
fn a_clear_scores_its_back_to_back_combo_and_all_clear() {
    let mut well = Well::plain();
    // Each I falls 10 rows.
    assert_eq!(well.clear(4).player.stats().score, 20 + 800);
    assert_eq!(well.clear(4).player.stats().score, 820 + 20 + 1200 + 50);
    well.stack(&["JJJ....JJJ"])
        .put(Piece::I, 0, 3, -2)
        .tap(HardDrop);
    let stats = well.player.stats();
    assert_eq!(stats.score, 2090 + 100 + 100 + 3500);
    assert_eq!(
        (stats.top_combo, stats.top_back_to_back, stats.all_clears),
        (3, 2, 1)
    );
}

#[test]
fn levels_carry_spare_lines_and_multiply_the_lock_that_reaches_them() {
    let mut well = Well::new(json!({"levels": true, "levelspeed": 0.42, "levelgbase": 0.65}));
    assert_eq!(well.player.gravity(), 1.0 / 60.0);
    assert_eq!(well.clear(4).player.stats().score, 20 + 2 * 800);
    assert_eq!(well.player.gravity(), 1.0 / 60.0 / (0.65 - 0.007));
    assert_eq!(well.clear(3).player.level(), 2);
    assert_eq!(well.clear(1).player.level(), 3);

    let options = json!({"levels": true, "startinglevel": 9, "gbase": 0.65});
    assert_eq!(Well::new(options).player.gravity(), 1.0753682001828349);
    let mut well = Well::new(json!({"levels": true, "levelstatic": true, "levelstaticspeed": 2}));
    assert_eq!(well.clear(4).player.level(), 3);
}

#[test]
fn after_too_many_turns_a_kick_no_longer_lifts_the_piece() {
    let Well { player, seat, .. } = &mut Well::plain();
    let (falling, grid) = (&mut player.falling, &player.grid);
    for _ in 0..33 {
        falling.turn(Turn::Clockwise, grid, &seat.rules);
    }
    while falling.shift(-1, grid, &seat.rules) {}
    falling.turn(Turn::Clockwise, grid, &seat.rules);
    assert_eq!((falling.at.x, falling.at.y), (1, 17.96));
}

#[test]
fn a_piece_that_does_not_rest_makes_no_spin() {
    let mut well = Well::plain();
    well.stack(&["J.J.......", "..........", "J.........", ".........."]);
    well.put(Piece::T, 0, 0, 1);
    assert_eq!(spin_after(&mut well, Clockwise), (Spin::None, 0));
}
