use proptest::{prelude::*, test_runner::RngSeed};
use twinwell_core::{Mulberry32, Simulation};
use twinwell_sim::{
    Board, Cell, Game, Happening, Kicks, Mode, Piece, Placement, Setup, Spin, TICKS_PER_FRAME,
};

use crate::{
    flood::{self, Descent},
    grid::Grid,
    keys::Keys,
    kicks,
    landing::{Choice, Landing},
    moves::{self, Mover},
    plan::Plan,
};

/// A stack of scattered cells, which has far more tucks and kicks than a played one.
fn ragged_setup(seed: u32, most_rows: u32) -> Setup {
    let (mut rng, mut setup) = (Mulberry32::new(seed), super::setup(Mode::Practice));
    let (rows, percent) = (rng.below(most_rows + 1), 10 + rng.below(50));
    for y in 0..rows as usize {
        let gap = rng.below(10) as usize;
        for x in (0..Board::WIDTH).filter(|&x| x != gap && rng.below(100) < percent) {
            setup.board.fill(x, y, Cell::Garbage);
        }
    }
    setup.kicks = [Kicks::SrsPlus, Kicks::Srs][rng.below(2) as usize];
    setup.handling[0].sdf_tenths = (rng.below(5) == 0).then_some(60);
    setup
}

fn flooded(setup: &Setup, start: Placement) -> Vec<Landing> {
    flooded_with(setup, start, Descent::by_keys(moves::can_sink(setup, 0)))
}

fn flooded_with(setup: &Setup, start: Placement, descent: Descent) -> Vec<Landing> {
    let (grid, mut landings) = (Grid(*setup.board.columns()), Vec::new());
    flood::find_landings(&grid, start, kicks::table(setup.kicks), descent, &mut landings);
    landings
}

fn footprint(at: Placement, spin: Spin) -> ([(i8, i8); 4], u8) {
    let mut cells = at.cells();
    cells.sort_unstable();
    (cells, spin as u8)
}

fn sorted(landings: impl IntoIterator<Item = Landing>) -> Vec<([(i8, i8); 4], u8)> {
    let mut all: Vec<_> = landings.into_iter().map(|it| footprint(it.at, it.spin)).collect();
    all.sort_unstable();
    all
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1500,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_flood_finds_what_the_key_search_finds(
        seed: u32,
        rotation in 0..4_u8,
        x in -2..9_i8,
        y in -2..39_i8,
    ) {
        let setup = ragged_setup(seed, 40);
        for piece in Piece::ALL {
            for start in [Placement::spawn(piece), Placement { piece, rotation, x, y }] {
                let naive = Mover::new(&setup.board, &setup, 0).reach(start);
                let (found, expected) = (sorted(flooded(&setup, start)), sorted(naive.landings()));
                prop_assert_eq!(found, expected, "from {:?} on {:?}", start, setup.board);
            }
        }
    }
}

#[test]
fn the_keys_to_each_landing_lock_it_there_with_its_spin() {
    let mut count_by_spin = [0; 3];
    for (seed, piece) in (0..1400).zip(Piece::ALL.into_iter().cycle()) {
        let mut setup = ragged_setup(seed, 19);
        setup.set_queue(&[piece]).unwrap();
        for landing in flooded(&setup, Placement::spawn(piece)) {
            let expected = footprint(landing.at, landing.spin);
            assert_eq!(play_keys(&setup, landing), expected, "{:?}", setup.board);
            count_by_spin[landing.spin as usize] += 1;
        }
    }
    assert!(count_by_spin.iter().all(|&count| count > 50), "too few tried: {count_by_spin:?}");
}

fn play_keys(setup: &Setup, landing: Landing) -> ([(i8, i8); 4], u8) {
    let (mut game, mover) = (Game::start(setup, 0), Mover::new(&setup.board, setup, 0));
    let start = Placement::spawn(landing.at.piece);
    let mut plan = Plan::new(Choice { holds: false, landing }, start, &mover, 0, 0).unwrap();
    let mut locked = None;
    while locked.is_none() {
        let (player, now) = (game.player(0), game.frame() * TICKS_PER_FRAME);
        let mut keys = Keys::releasing(player);
        if plan.press(player.piece().unwrap(), now, true, &mut keys) {
            keys.hard_drop(0);
        }
        game.step(setup, &[keys.input], &mut |event| {
            if let Happening::Locked(lock) = event.what {
                locked = Some(footprint(lock.placement, lock.spin));
            }
        });
    }
    locked.unwrap()
}

#[test]
fn under_forced_descent_a_piece_cannot_cross_a_wall() {
    let mut setup = super::setup(Mode::Practice);
    setup.board = super::board(&[".......#.."; 6]);
    let rightmost = |descent| {
        flooded_with(&setup, Placement::spawn(Piece::O), descent).iter().map(|it| it.at.x).max()
    };
    assert_eq!([Descent::AtWill, Descent::Forced].map(rightmost), [Some(8), Some(5)]);
}

#[test]
fn an_empty_well_has_the_known_number_of_landings() {
    let setup = super::setup(Mode::Practice);
    let counts = Piece::ALL.map(|piece| flooded(&setup, Placement::spawn(piece)).len());
    assert_eq!(counts, [17, 9, 34, 17, 17, 34, 34]);
}
