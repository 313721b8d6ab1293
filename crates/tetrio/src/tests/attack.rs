//! The attack table.

use serde_json::json;
use twinwell_sim::Spin;

use super::Well;
use crate::{Attack, AttackRules, Clear, Streaks};

const LEAGUE: AttackRules = AttackRules::LEAGUE;

fn clear(lines: u8, spin: Spin) -> Clear {
    Clear {
        lines,
        spin,
        ..Clear::default()
    }
}

fn streaks(combo: u32, back_to_back: u32) -> Streaks {
    Streaks {
        combo,
        back_to_back,
    }
}

fn rows(rules: AttackRules, before: Streaks, clear: Clear) -> u32 {
    rules.attack(before, clear, 1.0).0.total()
}

#[test]
fn the_league_constant_is_what_a_league_file_asks_for() {
    let well = Well::new(json!({
        "b2bcharging": true, "b2bcharge_base": 3, "garbagespecialbonus": true,
        "allclear_garbage": 5, "allclear_b2b": 1,
    }));
    assert_eq!(well.seat.rules.attack, LEAGUE);
}

#[test]
fn a_lone_clear_attacks_by_the_table() {
    let alone = |lines, spin| rows(LEAGUE, Streaks::default(), clear(lines, spin));
    assert_eq!(
        [1, 2, 3, 4].map(|lines| alone(lines, Spin::None)),
        [0, 1, 2, 4]
    );
    assert_eq!(
        [0, 1, 2, 3].map(|lines| alone(lines, Spin::Mini)),
        [0, 0, 1, 2]
    );
    assert_eq!(
        [0, 1, 2, 3].map(|lines| alone(lines, Spin::Full)),
        [0, 2, 4, 6]
    );
}

#[test]
fn a_combo_multiplies_and_has_a_floor_for_singles() {
    let after = |combo, lines| rows(LEAGUE, streaks(combo, 0), clear(lines, Spin::None));
    assert_eq!([0, 1, 2, 4].map(|combo| after(combo, 4)), [4, 5, 6, 8]);
    assert_eq!(
        [1, 2, 5, 6, 15, 16].map(|combo| after(combo, 1)),
        [0, 1, 1, 2, 2, 3]
    );
}

#[test]
fn a_lock_with_no_clear_ends_the_combo_and_keeps_back_to_back() {
    let result = LEAGUE.attack(streaks(3, 7), clear(0, Spin::Full), 1.0);
    assert_eq!(result, (Attack::default(), streaks(0, 7)));
}

#[test]
fn back_to_back_adds_a_row_or_grows_with_chaining() {
    let chaining = Well::new(json!({"b2bchaining": true})).seat.rules.attack;
    let quad = |rules, streak| rows(rules, streaks(0, streak), clear(4, Spin::None));
    assert_eq!([0, 1, 30].map(|streak| quad(LEAGUE, streak)), [4, 5, 5]);
    let lengths = [1, 2, 3, 7, 8, 23, 24];
    assert_eq!(
        lengths.map(|streak| quad(chaining, streak)),
        [5, 5, 6, 6, 7, 7, 8]
    );
    // The bonus has a fraction, which a combo can make whole: (4 + 1.65) × 2.
    assert_eq!(rows(chaining, streaks(4, 2), clear(4, Spin::None)), 11);
    assert_eq!(rows(chaining, streaks(4, 1), clear(4, Spin::None)), 10);
}

#[test]
fn breaking_a_long_streak_surges_in_three_parts_before_the_clear() {
    let parts = |streak, multiplier| {
        let (attack, after) = LEAGUE.attack(streaks(0, streak), clear(2, Spin::None), multiplier);
        assert_eq!(after, streaks(1, 0));
        attack.parts().collect::<Vec<_>>()
    };
    assert_eq!(parts(4, 1.0), [1]);
    assert_eq!(parts(5, 1.0), [1, 1, 2, 1]);
    assert_eq!(parts(6, 1.0), [2, 2, 1, 1]);
    assert_eq!(parts(6, 2.5), [4, 4, 4, 2]);
}

#[test]
fn an_all_clear_is_a_second_attack_and_can_keep_the_streak() {
    let single = Clear {
        is_all_clear: true,
        ..clear(1, Spin::None)
    };
    let (attack, after) = LEAGUE.attack(streaks(0, 6), single, 1.0);
    assert_eq!(
        (attack.parts().collect(), after),
        (vec![1, 5], streaks(1, 7))
    );
    let (attack, after) = Well::plain()
        .seat
        .rules
        .attack
        .attack(streaks(0, 6), single, 1.0);
    assert_eq!((attack.parts().collect(), after), (vec![10], streaks(1, 0)));
}

#[test]
fn a_difficult_clear_of_garbage_gets_a_row_that_is_not_multiplied() {
    let of_garbage = |lines| Clear {
        garbage_rows: 1,
        ..clear(lines, Spin::None)
    };
    assert_eq!(
        LEAGUE
            .attack(Streaks::default(), of_garbage(4), 2.0)
            .0
            .clear,
        9
    );
    assert_eq!(rows(LEAGUE, Streaks::default(), of_garbage(3)), 2);
    assert_eq!(
        rows(
            Well::plain().seat.rules.attack,
            Streaks::default(),
            of_garbage(4)
        ),
        4
    );
}

#[test]
fn the_multiplier_rises_after_its_margin() {
    let mut well = Well::new(json!({"garbageincrease": 15, "garbagemargin": 10}));
    assert_eq!(well.wait(12).clear(4).player.stats().attack, 6);
}

#[test]
fn without_hasgarbage_nothing_attacks() {
    let mut well = Well::new(json!({"hasgarbage": null}));
    assert_eq!(well.clear(4).player.stats().attack, 0);
}
