use std::collections::HashSet;

use fearless_simd::{Level, Simd};
use proptest::{prelude::*, sample::select, test_runner::RngSeed};
use twinwell_core::{Mulberry32, Simulation};
use twinwell_sim::{
    Board, Cell, Game, Happening, Kicks, Mode, Piece, Placement, Setup, Spin, TICKS_PER_FRAME,
};

use crate::{
    descent::{Descent, Start},
    flood::Flood,
    grid::{self, Grid, row_of},
    keys::Keys,
    kicks::TURNS,
    landing::{Choice, Landing},
    lanes::{each_bit, with_vectors},
    moves::{self, Mover},
    perft::{perft, perft_from},
    plan::Plan,
    shapes::Shapes,
    spins::Corners,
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
    flooded_with(
        Level::new(),
        setup,
        start,
        Descent::by_keys(moves::can_sink(setup, 0)),
    )
}

fn flooded_with(level: Level, setup: &Setup, start: Placement, descent: Descent) -> Vec<Landing> {
    with_vectors!(level, simd => flooded_on(simd, setup, start, descent))
}

/// Among other boards, which must make no difference.
fn flooded_on<S: Simd>(simd: S, setup: &Setup, start: Placement, descent: Descent) -> Vec<Landing> {
    let (shapes, mut columns) = (
        &Shapes::table(setup.kicks)[start.piece as usize],
        grid::solid(simd),
    );
    let lane = setup.board.height() % 8;
    Grid::of(&ragged_setup(lane as u32, 9).board).put_in_lane(&mut columns, lane ^ 1);
    Grid::of(&setup.board).put_in_lane(&mut columns, lane);
    let (mut flood, mut landings) = (Flood::new(simd, shapes), Vec::new());
    flood.begin(&columns, &Start::new(simd, start), descent);
    let corners = Corners::of_t(&columns, shapes, &flood);
    flood.spread(corners.is_some());
    for (rotation, x) in (0..shapes.distinct).flat_map(|it| (0..Board::WIDTH).map(move |x| (it, x)))
    {
        let spins = corners.as_ref().map_or([0; 2], |it| {
            it.spins(&flood, rotation, x).map(|it| it[lane])
        });
        for bit in each_bit(flood.landings(rotation, x)[lane] as u64) {
            let spin = [Spin::None, Spin::Mini, Spin::Full]
                [spins.iter().filter(|&it| it >> bit & 1 == 1).count()];
            landings.push(Landing::new(
                shapes.placement(rotation, x, row_of(1 << bit)),
                spin,
            ));
        }
    }
    landings
}

/// One position at a time, by the simulation's own moves.
fn naive(setup: &Setup, start: Placement, descent: Descent) -> Vec<Landing> {
    let (board, mut seen, mut landings) = (&setup.board, HashSet::new(), Vec::new());
    let mut open = vec![(start, Spin::None)];
    while let Some((at, spin)) = open.pop() {
        let Some(rows) = board
            .drop_distance(at)
            .filter(|_| seen.insert((at, spin as u8)))
        else {
            continue;
        };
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
    landings.sort_by_key(|it| (footprint(it.at, Spin::None), 2 - it.spin as u8));
    landings.dedup_by_key(|it| it.at);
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

fn footprint(at: Placement, spin: Spin) -> ([(i8, i8); 4], u8) {
    let mut cells = at.cells();
    cells.sort_unstable();
    (cells, spin as u8)
}

fn sorted(landings: impl IntoIterator<Item = Landing>) -> Vec<([(i8, i8); 4], u8)> {
    let mut all: Vec<_> = landings
        .into_iter()
        .map(|it| footprint(it.at, it.spin))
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
            let anywhere = Some(Placement { piece, rotation, x, y });
            let fitting = anywhere.filter(|&at| setup.board.drop_distance(at).is_some());
            for start in fitting.into_iter().chain([Placement::spawn(piece)]) {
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
        let queue = [seed % 7, seed / 7 % 7].map(|it| Piece::ALL[it as usize]);
        let counts =
            [Level::new(), Level::baseline()].map(|it| perft_from(it, &setup.board, &queue));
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
fn the_compiled_kicks_are_the_simulations() {
    let turns = Shapes::table(Kicks::Srs)[Piece::T as usize]
        .all
        .iter()
        .flat_map(|it| &it.turns);
    assert_eq!(turns.filter(|it| it.is_usual).count(), 8);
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
    assert!(
        count_by_spin.iter().all(|&count| count > 50),
        "too few tried: {count_by_spin:?}"
    );
}

fn play_keys(setup: &Setup, landing: Landing) -> ([(i8, i8); 4], u8) {
    let (mut game, mover) = (Game::start(setup, 0), Mover::new(&setup.board, setup, 0));
    let start = Placement::spawn(landing.at.piece);
    let mut plan = Plan::new(
        Choice {
            holds: false,
            landing,
        },
        start,
        &mover,
        0,
        0,
    )
    .unwrap();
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
        flooded_with(Level::new(), &setup, Placement::spawn(Piece::O), descent)
            .iter()
            .map(|it| it.at.x)
            .max()
    };
    assert_eq!(
        [Descent::Instant, Descent::Forced].map(rightmost),
        [Some(8), Some(5)]
    );
}
