//! Holds the planned keys to what the simulation does with them.

use twinwell_core::Simulation;
use twinwell_sim::{Game, Happening, Piece, Placement, Setup, TICKS_PER_FRAME};

use super::{keys::Keys, plan::Plan};
use crate::{
    movegen::{Choice, Landing, Mover},
    test_setups::ragged_setup,
};

/// Plans the keys to a landing and plays them. Returns where the piece locked.
fn play_keys_to(landing: Landing, setup: &Setup) -> Landing {
    let mover = Mover::new(&setup.board, setup, 0);
    let choice = Choice {
        holds: false,
        landing,
    };
    let mut plan = Plan::new(choice, Placement::spawn(landing.at.piece), &mover, 0, 0).unwrap();

    let mut game = Game::start(setup, 0);
    let mut locked = None;
    while locked.is_none() {
        let player = game.player(0);
        let mut keys = Keys::releasing(player);
        plan.press(
            player.piece().unwrap(),
            game.frame() * TICKS_PER_FRAME,
            true,
            &mut keys,
        );
        if plan.only_the_drop_is_left() {
            keys.hard_drop(0);
        }
        game.step(setup, &[keys.input], &mut |event| {
            if let Happening::Locked(lock) = event.what {
                locked = Some(Landing::new(lock.placement, lock.spin));
            }
        });
    }
    locked.unwrap()
}

#[test]
fn the_keys_to_each_landing_lock_it_there_with_its_spin() {
    let mut count_by_spin = [0; 3];
    for (seed, piece) in (0..1400).zip(Piece::ALL.into_iter().cycle()) {
        let mut setup = ragged_setup(seed, 19);
        setup.set_queue(&[piece]).unwrap();
        let mover = Mover::new(&setup.board, &setup, 0);
        for landing in mover.reach(Placement::spawn(piece)).landings() {
            assert_eq!(play_keys_to(landing, &setup), landing, "{:?}", setup.board);
            count_by_spin[landing.spin as usize] += 1;
        }
    }
    assert!(
        count_by_spin.iter().all(|&count| count > 50),
        "too few tried: {count_by_spin:?}"
    );
}
