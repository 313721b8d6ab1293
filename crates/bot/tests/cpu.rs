//! A CPU in a seat: its pace, and the conditions that it must cope with.

use twinwell_bot::{Bot, Cpu, arena};
use twinwell_core::{Mulberry32, Simulation};
use twinwell_sim::{Action, Edge, Game, Happening, Input, Kicks, Mode, Piece, Setup};

fn setup(mode: Mode) -> Setup {
    let mut setup = Setup::new(mode);
    setup.handling = [Cpu::handling(); 2];
    setup
}

fn play_alone(setup: &Setup, mut game: Game, mut cpu: Cpu, frames: u32) -> Game {
    for _ in 0..frames {
        game.step(setup, &[cpu.input(setup, &game, 0)], &mut |_| {});
    }
    game
}

#[test]
fn names_round_trip_and_a_wrong_one_lists_them() {
    for bot in Bot::ALL {
        assert_eq!(bot.to_string().to_uppercase().parse(), Ok(bot));
    }
    let listed = "the bots are: classic, easy, medium, hard, expert, and tbp:COMMAND";
    assert_eq!("harder".parse::<Bot>(), Err(listed.into()));
}

#[test]
fn the_pace_is_the_one_asked_for() {
    let setup = setup(Mode::Practice);
    let pieces = 150.0;
    let paces = [
        (Bot::Easy, 0.7),
        (Bot::Classic, 2.5),
        (Bot::Hard, 1.0),
        (Bot::Medium, 20.0),
    ];
    for (bot, pps) in paces
        .into_iter()
        .chain([(Bot::Expert, Bot::Expert.usual_pps())])
    {
        let frames = (pieces / pps * 60.0) as u32;
        let game = play_alone(
            &setup,
            Game::start(&setup, 1),
            Cpu::live(bot.clone(), pps, 1),
            frames,
        );
        let played = f64::from(game.player(0).stats().pieces);
        assert!(
            (played / pieces - 1.0).abs() < 0.04,
            "{bot} at {pps} played {played}"
        );
    }
}

#[test]
fn a_live_search_is_spread_over_frames() {
    let setup = setup(Mode::Practice);
    let game = Game::start(&setup, 1);
    let waited_frames =
        |mut cpu: Cpu| (0..60).position(|_| cpu.input(&setup, &game, 0) != Input::default());
    assert_eq!(waited_frames(Cpu::new(Bot::Expert, 60.0, 1)), Some(0));
    assert_eq!(waited_frames(Cpu::live(Bot::Medium, 60.0, 1)), Some(0));
    assert!(matches!(
        waited_frames(Cpu::live(Bot::Expert, 60.0, 1)),
        Some(2..=6)
    ));
}

#[test]
fn cpus_at_different_speeds_are_dealt_the_same_pieces() {
    let setup = setup(Mode::Duel);
    let mut cpus = [
        Cpu::new(Bot::Classic, 1.5, 1),
        Cpu::new(Bot::Classic, 4.0, 2),
    ];
    let mut game = Game::start(&setup, 9);
    let mut dealt = [Vec::<Piece>::new(), Vec::new()];
    for _ in 0..2400 {
        let before = game;
        let inputs = [0, 1].map(|seat| cpus[seat].input(&setup, &game, seat));
        let mut taken = [0; 2];
        game.step(&setup, &inputs, &mut |event| match event.what {
            Happening::Locked(_) => taken[event.seat] += 1,
            Happening::Held if before.player(event.seat).hold().is_none() => taken[event.seat] += 1,
            _ => {}
        });
        for seat in 0..2 {
            dealt[seat].extend(&before.player(seat).previews()[..taken[seat]]);
        }
    }
    let [slow, fast] = dealt;
    assert!(
        slow.len() > 50 && fast.len() > 2 * slow.len(),
        "{} and {}",
        slow.len(),
        fast.len()
    );
    assert_eq!(slow, fast[..slow.len()]);
}

#[test]
fn twins_on_one_seed_part_ways_and_do_so_again_exactly() {
    for bot in [Bot::Easy, Bot::Medium, Bot::Hard] {
        let play = || arena::play_round([0, 1].map(|_| Cpu::new(bot.clone(), 2.5, 5)), 5, 1200);
        let game = play();
        assert_ne!(game.player(0).stats(), game.player(1).stats(), "{bot}");
        assert_eq!(game, play(), "{bot}");
    }
}

#[test]
fn a_seed_plays_the_same_round_on_every_machine() {
    twinwell_bot::self_check().unwrap();
}

#[test]
fn it_takes_over_in_mid_piece_under_any_handling_gravity_and_kicks() {
    for seed in 0..120 {
        let mut rng = Mulberry32::new(seed);
        let mut setup = Setup::new(Mode::Practice);
        let mut pick = |values: &[u32]| values[rng.below(values.len() as u32) as usize];
        setup.kicks = [Kicks::SrsPlus, Kicks::Srs][pick(&[0, 1]) as usize];
        setup.rules.gravity = pick(&[0, 2000, 100_000, 40_000_000]);
        let handling = &mut setup.handling[0];
        handling.das_ticks = pick(&[0, 100]) as u16;
        handling.arr_ticks = pick(&[0, 20]) as u16;
        handling.dcd_ticks = pick(&[0, 60]) as u16;
        handling.guard_ticks = pick(&[0, 90]) as u16;
        handling.sdf_tenths = [None, None, Some(10), Some(400)][pick(&[0, 1, 2, 3]) as usize];

        let mut game = Game::start(&setup, seed);
        let mut fumbled = Input::default();
        for tick in 0..6 {
            fumbled.push(Edge::new(tick, Action::ALL[rng.below(11) as usize]));
        }
        game.step(&setup, &[fumbled], &mut |_| {});
        let bot = if seed < 6 {
            Bot::Expert
        } else {
            Bot::ALL[seed as usize % 4].clone()
        };
        let player = *play_alone(&setup, game, Cpu::live(bot.clone(), 4.0, seed), 600).player(0);
        let pieces = player.stats().pieces;
        let lines = player.stats().lines;
        assert!(
            !player.is_out() && pieces >= 35 && lines >= 4,
            "{bot}, seed {seed}: {player:?}"
        );
    }
}

#[test]
#[ignore = "plays a quarter of a million pieces"]
fn classic_survives_100_000_lines() {
    let setup = setup(Mode::Practice);
    let mut game = Game::start(&setup, 1);
    let mut cpu = Cpu::new(Bot::Classic, 30.0, 1);
    while game.player(0).stats().lines < 100_000 {
        game.step(&setup, &[cpu.input(&setup, &game, 0)], &mut |_| {});
        assert!(
            !game.is_over(),
            "out after {} lines",
            game.player(0).stats().lines
        );
    }
}
