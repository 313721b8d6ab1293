//! Holds the search's model of the rules to the simulation itself, and checks how it plays.

use fearless_simd::{Level, Simd};
use twinwell_core::Simulation;
use twinwell_sim::{Action, Edge, Game, Happening, Input, Kicks, Lock, Mode, Piece, Setup, Spin};

use super::{
    beam_search::Search,
    position::{Placed, Position, Wells},
};
use crate::{
    Bot, Cpu,
    movegen::{
        grid::{self, row_bit},
        lanes::{Lanes, Tall, with_vectors},
        shapes::Shapes,
        spins::Spins,
    },
    test_setups::{board, setup},
    view::View,
};

fn view(setup: &Setup, game: &Game) -> View {
    View::new(setup, game, 0, 0).unwrap()
}

/// Moves `position` on as the search would for this lock. Returns the attack that it expects.
fn imagine<S: Simd>(simd: S, position: &mut Position, lock: &Lock, view: &View) -> i32 {
    let at = lock.placement;
    let shapes = &Shapes::of(at.piece, Kicks::Srs).all;
    let shape = &shapes[usize::from(at.rotation) % shapes.len()];
    let left = at.cells().map(|(x, _)| x).into_iter().min().unwrap();
    let bottom = at.cells().map(|(_, y)| y).into_iter().min().unwrap();

    let mut wells = Wells::solid(simd);
    wells.set_lane(0, position);
    let mut row = Tall::all(simd, 0);
    row[0] = row_bit(bottom) as i32;
    let placed = Placed {
        full_rows: grid::place(&mut wells.columns, shape, left as usize, row),
        spins: Spins {
            any: Tall::all(simd, (lock.spin != Spin::None).into()),
            full: Tall::all(simd, (lock.spin == Spin::Full).into()),
        },
    };
    let earnings = wells.lock(&placed, 0, view.attack_table);
    *position = wells.position(0, position);
    earnings.map_or(0, |earnings| earnings.attack[0])
}

/// Plays the first seat alone, and checks each lock against what the search would have expected.
fn checked_locks(setup: &Setup, mut game: Game, bot: Bot, count: usize) -> Vec<Lock> {
    let mut cpu = Cpu::new(bot, 10.0, 1);
    let mut locks = Vec::new();
    while locks.len() < count && !game.is_over() {
        let before = view(setup, &game);
        let mut expected = Position::of(&before);
        game.step(setup, &[cpu.input(setup, &game, 0)], &mut |event| {
            if let Happening::Locked(lock) = event.what
                && event.seat == 0
            {
                let attack = with_vectors!(Level::new(), simd => imagine(simd, &mut expected, &lock, &before));
                assert_eq!(attack, i32::from(lock.attack), "{lock:?}");
                locks.push(lock);
            }
        });
        let actual = Position::of(&view(setup, &game));
        expected.hold = actual.hold;
        assert_eq!(expected, actual);
    }
    locks
}

/// Each O clears two rows, for a long combo that ends in a perfect clear.
fn combo_setup(mode: Mode, rows: usize) -> Setup {
    let mut setup = setup(mode);
    setup.board = board(&vec!["########.."; rows]);
    setup.set_queue(&[Piece::O; 20]).unwrap();
    setup
}

#[test]
fn the_search_knows_that_attack_grows_late_in_a_round() {
    let setup = combo_setup(Mode::Duel, 8);
    let mut late = serde_json::to_value(Game::start(&setup, 1)).unwrap();
    // At 305 seconds attack has doubled.
    late["round_frames"] = (305 * Game::FRAMES_PER_SECOND).into();
    late["players"][0]["falling"]["forced_drop_tick"] = u32::MAX.into();

    let attacks = |game| {
        let locks = checked_locks(&setup, game, Bot::Hard, 4);
        locks.iter().map(|lock| lock.attack).collect::<Vec<_>>()
    };
    assert_eq!(attacks(Game::start(&setup, 1)), [1, 1, 2, 12]);
    assert_eq!(
        attacks(serde_json::from_value(late).unwrap()),
        [2, 2, 4, 24]
    );
}

#[test]
fn the_search_values_attacks_as_the_simulation_does() {
    let plain = setup(Mode::Practice);
    let mut locks = checked_locks(&plain, Game::start(&plain, 1), Bot::Medium, 3000);
    let combo = combo_setup(Mode::Practice, 20);
    locks.extend(checked_locks(&combo, Game::start(&combo, 1), Bot::Hard, 10));
    let was_seen = |kind: fn(&Lock) -> bool| locks.iter().any(kind);
    assert!(was_seen(
        |lock| lock.spin == Spin::Mini && lock.cleared_rows != 0
    ));
    assert!(was_seen(|lock| lock.spin == Spin::Full && lock.back_to_back));
    assert!(was_seen(|lock| lock.cleared_rows.count_ones() == 4));
    assert!(was_seen(|lock| lock.combo >= 8));
    assert!(was_seen(|lock| lock.perfect_clear));
}

#[test]
fn expert_builds_spins_and_keeps_back_to_back() {
    let setup = setup(Mode::Practice);
    let locks = checked_locks(&setup, Game::start(&setup, 2), Bot::Expert, 210);
    let count = |kind: fn(&&Lock) -> bool| locks.iter().filter(kind).count();
    let counts = [
        count(|lock| lock.spin == Spin::Full && lock.attack >= 4),
        count(|lock| lock.back_to_back),
    ];
    assert!(
        counts.iter().all(|&count| count >= 10),
        "{counts:?} from 30 Ts"
    );
    // Four-line clears alone, all back-to-back, would give 105.
    let attack: u32 = locks.iter().map(|it| u32::from(it.attack)).sum();
    assert!(attack > 125, "{attack} lines from 210 pieces");
}

#[test]
fn expert_digs_through_messy_garbage() {
    let mut setup = setup(Mode::Practice);
    let rows = ["#.########", "######.###", "###.######", "########.#"];
    setup.board = board(&rows.repeat(3));
    let mut game = Game::start(&setup, 3);
    let mut cpu = Cpu::new(Bot::Expert, 10.0, 3);
    while game.player(0).stats().garbage_cleared < 10 {
        game.step(&setup, &[cpu.input(&setup, &game, 0)], &mut |_| {});
        assert!(
            game.player(0).stats().pieces < 80 && !game.is_over(),
            "{:?}",
            game.player(0).board()
        );
    }
}

/// A duel in which the second seat has just sent a perfect clear's worth with its first piece.
fn under_attack() -> (Setup, Game) {
    let mut setup = setup(Mode::Duel);
    setup.board = board(&["###....###"]);
    setup.set_queue(&[Piece::I]).unwrap();
    let mut game = Game::start(&setup, 4);
    let mut inputs = [Input::default(); 2];
    inputs[1].push(Edge::new(0, Action::HardDrop));
    game.step(&setup, &inputs, &mut |_| {});
    assert_eq!(view(&setup, &game).garbage.lines, 10);
    (setup, game)
}

#[test]
fn expert_cancels_waiting_garbage() {
    let (setup, mut game) = under_attack();
    let mut cpu = Cpu::new(Bot::Expert, 1.0, 1);
    while game.player(0).stats().pieces == 0 {
        game.step(&setup, &[cpu.input(&setup, &game, 0)], &mut |_| {});
    }
    assert_eq!(game.player(0).garbage().len(), 0);
    assert_eq!(game.player(0).board().height(), 0);
}

#[test]
fn a_search_in_slices_on_narrower_vectors_chooses_the_same() {
    let setup = setup(Mode::Practice);
    let style = Bot::Expert.style().unwrap();
    for seed in 0..5 {
        let game = Game::start(&setup, seed);
        let search = |level| Search::on(level, view(&setup, &game), style, seed);
        let mut whole = search(Level::new());
        let mut sliced = search(Level::baseline());
        assert!(whole.advance(u32::MAX));
        let slices = (1..)
            .find(|_| sliced.advance(style.budget_nodes / 10))
            .unwrap();
        assert!((6..=11).contains(&slices), "{slices} slices");
        assert_eq!(sliced.best(), whole.best());
        assert_eq!(sliced.spent_nodes(), whole.spent_nodes());
    }
}
