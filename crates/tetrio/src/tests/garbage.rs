//! Receiving, cancelling and raising garbage.

use serde_json::json;
use twinwell_sim::Piece;

use super::{Well, incoming};
use crate::{Action, Happening, Incoming, Key::*};

#[test]
fn garbage_is_ripe_a_delay_after_it_is_confirmed() {
    for (wait, risen) in [(18, 0), (19, 2)] {
        let mut well = Well::plain();
        well.frame(&[Action::Garbage(incoming(1, 2))]).wait(60);
        assert_eq!(well.player.stats().received, 0);
        well.frame(&[Action::Confirm { id: 1 }]).wait(wait);
        assert_eq!(well.tap(HardDrop).holes().len(), risen);
        assert_eq!(well.player.stats().received, 2);
    }
}

#[test]
fn a_lock_lets_in_the_cap_and_a_clear_lets_in_nothing() {
    let mut well = Well::plain();
    well.attacked(1, 5).attacked(2, 5).wait(20);
    assert_eq!(well.clear(1).queue(), [5, 5]);
    assert_eq!(well.tap(HardDrop).queue(), [2]);
    assert!(well.happenings.contains(&Happening::GarbageRose(8)));
}

#[test]
fn an_attack_cancels_the_oldest_rows_and_sends_the_rest() {
    let mut well = Well::plain();
    well.attacked(1, 3)
        .frame(&[Action::Garbage(incoming(2, 3))]);
    assert_eq!(well.clear(4).queue(), [2]);
    well.frame(&[Action::Confirm { id: 2 }]).clear(4);
    let stats = well.player.stats();
    assert_eq!((stats.attack, stats.sent, stats.received), (10, 4, 5));
}

#[test]
fn the_opener_phase_cancels_twice_and_sends_nothing_extra() {
    let opener = |pieces| Well::new(json!({"openerphase": pieces}));
    assert_eq!(opener(1).attacked(1, 9).clear(4).queue(), [1]);
    assert_eq!(opener(1).tap(HardDrop).attacked(1, 9).clear(4).queue(), [5]);
    assert_eq!(opener(1).attacked(1, 1).clear(4).player.stats().sent, 3);
    // A player who has sent more than waits for them gets no help.
    assert_eq!(opener(9).clear(4).attacked(1, 3).clear(2).queue(), [2]);
    assert_eq!(opener(9).clear(4).attacked(1, 4).clear(2).queue(), [2]);
}

#[test]
fn attacks_that_cross_cancel_each_other_once() {
    let crossing = |id, rows, acknowledged| {
        Action::Garbage(Incoming {
            acknowledged,
            ..incoming(id, rows)
        })
    };
    let mut well = Well::plain();
    well.clear(4)
        .frame(&[crossing(1, 3, Some(0)), crossing(2, 3, Some(0))]);
    assert_eq!(well.queue(), [2]);
    for acknowledged in [Some(1), None] {
        let mut well = Well::plain();
        assert_eq!(
            well.clear(4).frame(&[crossing(1, 3, acknowledged)]).queue(),
            [3]
        );
    }
}

#[test]
fn a_batch_shares_one_hole_and_the_next_is_drawn_after_it() {
    let mut well = Well::plain();
    well.attacked(1, 2).attacked(2, 1).attacked(3, 1).wait(20);
    assert_eq!(well.tap(HardDrop).holes(), [1, 1, 4, 2]);
}

#[test]
fn cancelling_a_whole_batch_moves_the_hole_only_in_newer_games() {
    for (version, hole) in [(19, 4), (18, 1)] {
        let mut well = Well::new(json!({"version": version}));
        well.attacked(1, 1).clear(2).attacked(2, 1).wait(20);
        assert_eq!(well.tap(HardDrop).holes(), [hole]);
    }
}

#[test]
fn clearing_garbage_is_counted() {
    let mut well = Well::plain();
    well.stack(&["JJJJJJJJJ.", "GGGGGGGGG."])
        .put(Piece::I, 1, 7, 9);
    let stats = well.tap(HardDrop).player.stats();
    assert_eq!((stats.lines, stats.garbage_cleared), (2, 1));
}

fn entering(rows: u32) -> Well {
    let mut well = Well::new(json!({"garbageentry": "continuous"}));
    well.attacked(1, rows).wait(20).tap(HardDrop);
    well
}

#[test]
fn continuous_garbage_rises_a_row_at_a_time() {
    let mut well = entering(3);
    assert_eq!(
        (well.wait(3).holes().len(), well.player.entering_rows()),
        (0, 3)
    );
    assert_eq!(well.wait(1).holes().len(), 1);
    assert_eq!(well.wait(4).holes().len(), 1);
    assert_eq!(well.wait(1).holes().len(), 2);
}

#[test]
fn a_clear_cancels_entering_rows_first_and_holds_the_rest_back() {
    let mut well = entering(3);
    well.attacked(2, 4).clear(2);
    assert_eq!((well.player.entering_rows(), well.queue()), (2, vec![4]));
    assert_eq!(well.wait(10).holes().len(), 0);
    assert_eq!(well.wait(1).holes().len(), 1);
}

#[test]
fn a_rising_row_lifts_the_piece_that_rests_on_the_stack() {
    let mut well = entering(1);
    assert_eq!(well.put(Piece::O, 0, 8, 0).wait(4).at().y, 1);
}
