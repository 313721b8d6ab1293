//! Topping out, and goals.

use serde_json::{Value, json};
use twinwell_sim::Piece;

use super::{Well, down};
use crate::{Happening, Key::*, Reason};

/// A well with a column of this height under the spawn.
fn with_tower(options: Value, height: usize) -> Well {
    let mut well = Well::new(options);
    well.stack(&vec!["....J....."; height])
        .put(Piece::O, 0, 0, 5);
    well
}

#[test]
fn a_spawn_with_no_room_tops_out() {
    assert_eq!(with_tower(json!({}), 21).tap(HardDrop).player.ended(), None);
    let mut well = with_tower(json!({}), 22);
    assert_eq!(well.tap(HardDrop).player.ended(), Some(Reason::ToppedOut));
    assert_eq!(
        well.happenings.last(),
        Some(&Happening::Ended(Reason::ToppedOut))
    );
    assert_eq!(
        (well.tap(HardDrop).pieces(), well.player.piece()),
        (1, None)
    );
    assert_eq!(well.attacked(1, 3).player.stats().received, 3);
}

#[test]
fn it_is_a_smash_if_garbage_has_just_risen() {
    let mut well = with_tower(json!({}), 21);
    well.attacked(1, 1).wait(20).tap(HardDrop);
    assert_eq!(well.player.ended(), Some(Reason::Smashed));

    let mut well = with_tower(json!({}), 19);
    well.attacked(1, 1).wait(20).tap(HardDrop).tap(HardDrop);
    assert_eq!(well.player.ended(), Some(Reason::ToppedOut));
}

#[test]
fn garbage_that_pushes_the_stack_off_the_grid_is_a_smash() {
    let mut well = Well::plain();
    well.stack(&["J........."; 38])
        .attacked(1, 3)
        .wait(20)
        .tap(HardDrop);
    assert_eq!(well.player.ended(), Some(Reason::Smashed));
}

#[test]
fn after_a_clear_clutch_spawns_the_piece_above_the_stack() {
    for (options, y) in [
        (json!({}), Some(22)),
        (json!({"clutch": false}), None),
        (json!({"version": 15}), None),
    ] {
        let mut rows = vec!["....J....."; 23];
        rows.push("..JJJJJJJJ");
        let mut well = Well::new(options);
        well.stack(&rows).put(Piece::O, 0, 0, 5).tap(HardDrop);
        assert_eq!(well.player.piece().map(|piece| piece.y), y);
    }
}

#[test]
fn locking_wholly_above_the_well_tops_out_unless_nolockout() {
    let lost = Some(Reason::ToppedOut);
    for (nolockout, height, ended) in [(false, 19, None), (false, 20, lost), (true, 20, None)] {
        let mut well = Well::new(json!({"nolockout": nolockout}));
        well.stack(&vec!["J........."; height])
            .put(Piece::O, 0, 0, 21);
        assert_eq!(well.tap(HardDrop).player.ended(), ended);
    }
}

#[test]
fn with_clutch_a_clear_above_the_well_is_no_lock_out() {
    for (clutch, ended) in [(true, None), (false, Some(Reason::ToppedOut))] {
        let mut rows = vec!["J........."; 21];
        rows[0] = "..JJJJJJJJ";
        let mut well = Well::new(json!({"clutch": clutch}));
        well.stack(&rows).put(Piece::O, 0, 0, 21).tap(HardDrop);
        assert_eq!(well.player.ended(), ended);
    }
}

#[test]
fn a_lines_goal_is_met_at_the_subframe_of_its_lock() {
    let mut well = Well::new(json!({"objective_type": "lines", "objective_count": 5}));
    assert_eq!(well.clear(4).player.ended(), None);
    well.stack(&["..JJJJJJJJ"]).put(Piece::O, 0, 0, 5);
    well.frame(&[down(HardDrop, 0.5)]).wait(9);
    assert_eq!(well.player.ended(), Some(Reason::Finished));
    assert_eq!(well.player.seconds(), 1.5 / 60.0);
}
