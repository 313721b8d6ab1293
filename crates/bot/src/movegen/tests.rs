//! Holds the flood to a naive search by the simulation's own moves.

use std::collections::HashSet;

use fearless_simd::{Level, Simd};
use proptest::{prelude::*, sample::select, test_runner::RngSeed};
use twinwell_sim::{Board, Kicks, Mode, Piece, Placement, Setup, Spin};

use super::{
    descent::{Descent, Start},
    flood::Flood,
    grid::{self, Grid, row_of},
    kicks::TURNS,
    landing::Landing,
    lanes::{Lanes, Tall, each_bit, with_vectors},
    paths::{Mover, can_sonic_drop},
    perft::{perft, perft_from},
    shapes::Shapes,
    spins::{Corners, Spins},
};
use crate::test_setups::{board, ragged_setup, setup};

fn flooded_with(level: Level, setup: &Setup, start: Placement, descent: Descent) -> Vec<Landing> {
    with_vectors!(level, simd => flooded_on(simd, setup, start, descent))
}

/// Floods the board in one lane, beside another board that must make no difference.
fn flooded_on<S: Simd>(simd: S, setup: &Setup, start: Placement, descent: Descent) -> Vec<Landing> {
    let shapes = Shapes::of(start.piece, setup.kicks);
    let lane = setup.board.height() % 8;
    let mut columns = grid::solid(simd);
    Grid::of(&ragged_setup(lane as u32, 9).board).put_in_lane(&mut columns, lane ^ 1);
    Grid::of(&setup.board).put_in_lane(&mut columns, lane);

    let mut flood = Flood::new(simd, shapes);
    flood.begin(&columns, &Start::new(simd, start), descent);
    let corners = Corners::of_t(&columns, shapes, &flood);
    flood.spread(corners.is_some());

    let mut landings = Vec::new();
    for rotation in 0..shapes.distinct {
        for x in 0..Board::WIDTH {
            let spins = match &corners {
                Some(corners) => corners.spins(&flood, rotation, x),
                None => Spins::none(simd),
            };
            for bit in each_bit(flood.landings(rotation, x)[lane] as u64) {
                let at = shapes.placement(rotation, x, row_of(1 << bit));
                let spin = spins.in_rows(Tall::all(simd, 1 << bit)).in_lane(lane);
                landings.push(Landing::new(at, spin));
            }
        }
    }
    landings
}

/// One position at a time, by the simulation's own moves.
fn naive(setup: &Setup, start: Placement, descent: Descent) -> Vec<Landing> {
    let board = &setup.board;
    let mut seen = HashSet::new();
    let mut landings = Vec::new();
    let mut open = vec![(start, Spin::None)];
    while let Some((at, spin)) = open.pop() {
        let Some(rows) = board.drop_distance(at) else {
            continue;
        };
        if !seen.insert((at, spin as u8)) {
            continue;
        }
        let ghost = at.moved(0, -(rows as i8));
        landings.push(Landing::new(
            ghost,
            if rows == 0 { spin } else { Spin::None },
        ));
        let mut slid = match descent {
            Descent::Never => vec![],
            Descent::Stepwise => vec![at.moved(0, -1)],
            Descent::Instant | Descent::Forced => vec![ghost],
        };
        if rows == 0 || descent != Descent::Forced {
            slid.extend([at.moved(-1, 0), at.moved(1, 0)]);
            open.extend(
                TURNS
                    .into_iter()
                    .filter_map(|turn| board.turn(at, turn, setup.kicks)),
            );
        }
        open.extend(slid.into_iter().map(|to| (to, Spin::None)));
    }
    // The flood gives each place once, with its best spin.
    landings.sort_by_key(|landing| (footprint(landing.at, Spin::None), 2 - landing.spin as u8));
    landings.dedup_by_key(|landing| landing.at);
    landings
}

fn naive_perft(setup: &Setup, queue: &[Piece]) -> u64 {
    let Some((&piece, rest)) = queue.split_first() else {
        return 1;
    };
    let after = |landing: &Landing| {
        let mut setup = setup.clone();
        setup.board.place(landing.at);
        naive_perft(&setup, rest)
    };
    naive(setup, Placement::spawn(piece), Descent::Stepwise)
        .iter()
        .map(after)
        .sum()
}

/// A landing, whatever rotation names it.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Footprint {
    cells: [(i8, i8); 4],
    spin: u8,
}

fn footprint(at: Placement, spin: Spin) -> Footprint {
    let mut cells = at.cells();
    cells.sort_unstable();
    Footprint {
        cells,
        spin: spin as u8,
    }
}

fn sorted(landings: impl IntoIterator<Item = Landing>) -> Vec<Footprint> {
    let mut all: Vec<_> = landings
        .into_iter()
        .map(|landing| footprint(landing.at, landing.spin))
        .collect();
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
    fn the_flood_finds_what_a_naive_search_finds(
        seed: u32,
        rotation in 0..4_u8,
        x in -2..9_i8,
        y in -2..24_i8,
        descent in select(&[Descent::Never, Descent::Instant, Descent::Stepwise, Descent::Forced]),
    ) {
        let setup = ragged_setup(seed, 26);
        for piece in Piece::ALL {
            let mut starts = vec![Placement::spawn(piece)];
            let anywhere = Placement { piece, rotation, x, y };
            if setup.board.drop_distance(anywhere).is_some() {
                starts.push(anywhere);
            }
            for start in starts {
                let expected = sorted(naive(&setup, start, descent));
                for level in [Level::new(), Level::baseline()] {
                    let found = sorted(flooded_with(level, &setup, start, descent));
                    prop_assert_eq!(&found, &expected, "from {:?} on {:?}", start, setup.board);
                }
            }
        }
    }
}

#[test]
fn perft_counts_what_a_naive_search_counts() {
    for seed in 0..98 {
        // Around the height at which boards no longer fit the narrow lanes.
        let mut setup = ragged_setup(seed, 18);
        setup.kicks = Kicks::Srs;
        let queue = [seed % 7, seed / 7 % 7].map(|index| Piece::ALL[index as usize]);
        let counts =
            [Level::new(), Level::baseline()].map(|level| perft_from(level, &setup.board, &queue));
        assert_eq!(
            counts,
            [naive_perft(&setup, &queue); 2],
            "{queue:?} on {:?}",
            setup.board
        );
    }
}

#[test]
fn perft_gives_the_published_counts() {
    let queue = [Piece::I, Piece::O, Piece::L, Piece::J, Piece::S, Piece::Z];
    let counts: Vec<_> = (1..=6).map(|pieces| perft(&queue[..pieces])).collect();
    assert_eq!(counts, [17, 153, 5_266, 188_374, 3_497_187, 67_002_200]);
}

#[test]
fn five_pieces_use_the_compiled_kicks_for_every_quarter_turn() {
    for piece in [Piece::T, Piece::S, Piece::Z, Piece::J, Piece::L] {
        let shapes = &Shapes::of(piece, Kicks::SrsPlus).all;
        let turns = shapes.iter().flat_map(|shape| &shape.turns);
        assert_eq!(
            turns.filter(|turning| turning.is_usual).count(),
            8,
            "{piece:?}"
        );
    }
}

#[test]
fn keys_lead_to_every_landing_that_the_flood_finds() {
    for (seed, piece) in (0..1400).zip(Piece::ALL.into_iter().cycle()) {
        let setup = ragged_setup(seed, 19);
        let start = Placement::spawn(piece);
        let reach = Mover::new(&setup.board, &setup, 0).reach(start);
        let descent = Descent::by_keys(can_sonic_drop(&setup, 0));
        for landing in flooded_with(Level::new(), &setup, start, descent) {
            assert!(
                reach.path_to(landing).is_some(),
                "{landing:?} on {:?}",
                setup.board
            );
        }
    }
}

#[test]
fn under_forced_descent_a_piece_cannot_cross_a_wall() {
    let mut setup = setup(Mode::Practice);
    setup.board = board(&[".......#.."; 6]);
    let rightmost = |descent| {
        flooded_with(Level::new(), &setup, Placement::spawn(Piece::O), descent)
            .iter()
            .map(|landing| landing.at.x)
            .max()
    };
    assert_eq!(
        [Descent::Instant, Descent::Forced].map(rightmost),
        [Some(8), Some(5)]
    );
}
