use fearless_simd::{Level, Simd};
use twinwell_core::Simulation;
use twinwell_sim::{Action, Edge, Game, Happening, Input, Kicks, Lock, Mode, Piece, Setup, Spin};

use crate::{
    Bot, Cpu,
    grid::{self, row_bit},
    lanes::{Lanes, Tall, with_vectors},
    position::{Placed, Position, Wells},
    search::Search,
    shapes::{Shapes, corner},
    view::View,
};

fn view(setup: &Setup, game: &Game) -> View {
    View::new(setup, game.player(0), 0, 0).unwrap()
}

/// The position and the attack that the search expects of a lock.
fn imagine<S: Simd>(simd: S, before: &Position, lock: &Lock) -> (Position, i32) {
    let (at, mut wells) = (lock.placement, Wells::solid(simd));
    let shapes = &Shapes::table(Kicks::Srs)[at.piece as usize].all;
    let (shape, (x, y)) = (&shapes[usize::from(at.rotation) % shapes.len()], corner(at));
    wells.set_lane(0, before);
    let placed = Placed {
        full_rows: grid::place(
            &mut wells.columns,
            shape,
            x as usize,
            Tall::all(simd, row_bit(y)),
        ),
        any_spin: Tall::all(simd, (lock.spin != Spin::None).into()),
        full_spin: Tall::all(simd, (lock.spin == Spin::Full).into()),
    };
    let attack = wells.lock(&placed, 0).map_or(0, |clear| clear.attack[0]);
    (wells.position(0, before), attack)
}

/// Plays the first seat alone, and checks each lock against what the search would have expected.
fn checked_locks(setup: &Setup, bot: Bot, seed: u32, count: usize) -> Vec<Lock> {
    let (mut game, mut cpu, mut locks) = (Game::start(setup, seed), Cpu::new(bot, 10.0, 1), vec![]);
    while locks.len() < count && !game.is_over() {
        let mut position = view(setup, &game).position();
        game.step(setup, &[cpu.input(setup, &game, 0)], &mut |event| {
            if let Happening::Locked(lock) = event.what {
                let (after, attack) =
                    with_vectors!(Level::new(), simd => imagine(simd, &position, &lock));
                assert_eq!(attack, i32::from(lock.attack), "{lock:?}");
                position = after;
                locks.push(lock);
            }
        });
        let actual = view(setup, &game).position();
        assert_eq!(
            Position {
                hold: actual.hold,
                ..position
            },
            actual
        );
    }
    locks
}

#[test]
fn the_search_values_attacks_as_the_simulation_does() {
    let mut setup = super::setup(Mode::Practice);
    let mut locks = checked_locks(&setup, Bot::Medium, 1, 3000);
    // Each O clears two rows, for a long combo that ends in a perfect clear.
    setup.board = super::board(&["########.."; 20]);
    setup.set_queue(&[Piece::O; 20]).unwrap();
    locks.extend(checked_locks(&setup, Bot::Hard, 1, 10));
    let was_seen = |kind: fn(&Lock) -> bool| locks.iter().any(kind);
    assert!(was_seen(|it| it.spin == Spin::Mini && it.cleared_rows != 0));
    assert!(was_seen(|it| it.spin == Spin::Full && it.back_to_back));
    assert!(was_seen(|it| it.cleared_rows.count_ones() == 4));
    assert!(was_seen(|it| it.combo >= 8));
    assert!(was_seen(|it| it.perfect_clear));
}

#[test]
fn expert_builds_spins_and_keeps_back_to_back() {
    let locks = checked_locks(&super::setup(Mode::Practice), Bot::Expert, 2, 210);
    let count = |kind: fn(&&Lock) -> bool| locks.iter().filter(kind).count();
    let counts = [
        count(|it| it.spin == Spin::Full && it.attack >= 4),
        count(|it| it.back_to_back),
    ];
    assert!(counts.iter().all(|&it| it >= 10), "{counts:?} from 30 Ts");
    // Four-line clears alone, all back-to-back, would give 105.
    let attack: u32 = locks.iter().map(|it| u32::from(it.attack)).sum();
    assert!(attack > 125, "{attack} lines from 210 pieces");
}

#[test]
fn expert_digs_through_messy_garbage() {
    let mut setup = super::setup(Mode::Practice);
    let rows = ["#.########", "######.###", "###.######", "########.#"];
    setup.board = super::board(&rows.repeat(3));
    let (mut game, mut cpu) = (Game::start(&setup, 3), Cpu::new(Bot::Expert, 10.0, 3));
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
    let mut setup = super::setup(Mode::Duel);
    setup.board = super::board(&["###....###"]);
    setup.set_queue(&[Piece::I]).unwrap();
    let (mut game, mut inputs) = (Game::start(&setup, 4), [Input::default(); 2]);
    inputs[1].push(Edge::new(0, Action::HardDrop));
    game.step(&setup, &inputs, &mut |_| {});
    assert_eq!(view(&setup, &game).meter.lines, 10);
    (setup, game)
}

#[test]
fn expert_cancels_waiting_garbage() {
    let (setup, mut game) = under_attack();
    let mut cpu = Cpu::new(Bot::Expert, 1.0, 1);
    while game.player(0).stats().pieces == 0 {
        game.step(&setup, &[cpu.input(&setup, &game, 0)], &mut |_| {});
    }
    assert_eq!(
        (
            game.player(0).garbage().len(),
            game.player(0).board().height()
        ),
        (0, 0)
    );
}

#[test]
fn a_search_in_slices_on_narrower_vectors_chooses_the_same() {
    let (setup, style) = (super::setup(Mode::Practice), Bot::Expert.style().unwrap());
    for seed in 0..5 {
        let game = Game::start(&setup, seed);
        let search = |level| Search::on(level, view(&setup, &game), style, seed);
        let (mut whole, mut sliced) = (search(Level::new()), search(Level::baseline()));
        assert!(whole.advance(u32::MAX));
        let slices = (1..)
            .find(|_| sliced.advance(style.budget_nodes / 10))
            .unwrap();
        assert!((6..=11).contains(&slices), "{slices} slices");
        assert_eq!(
            (sliced.best(), sliced.spent_nodes()),
            (whole.best(), whole.spent_nodes())
        );
    }
}
