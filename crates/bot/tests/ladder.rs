//! Each level against the one below, at equal pace and on seeds that tuning never plays.

use twinwell_bot::{Bot, Cpu, arena};
use twinwell_core::Simulation;
use twinwell_sim::{Game, Mode, Setup};

fn assert_wins_three_in_four(bots: [Bot; 2], rounds: u32) {
    let mut series = arena::Series::new(bots);
    for _ in 0..rounds {
        assert_eq!(series.play_round(), None);
    }
    assert!(series.standing().win_rate >= 0.75, "{}", series.standing());
}

#[test]
fn the_lower_levels_are_in_order() {
    assert_wins_three_in_four([Bot::Medium, Bot::Easy], 12);
    assert_wins_three_in_four([Bot::Hard, Bot::Medium], 12);
}

#[test]
#[ignore = "expert thinks for some seconds"]
fn each_level_beats_the_one_below() {
    assert_wins_three_in_four([Bot::Medium, Bot::Easy], 40);
    assert_wins_three_in_four([Bot::Hard, Bot::Medium], 40);
    assert_wins_three_in_four([Bot::Expert, Bot::Hard], 16);
}

#[test]
fn easy_sends_little_and_does_not_top_out_by_itself() {
    let setup = Setup::new(Mode::Practice);
    for seed in 0..10 {
        let mut cpu = Cpu::new(Bot::Easy, Bot::Easy.usual_pps(), seed);
        let mut game = Game::start(&setup, seed);
        for _ in 0..3 * 60 * Game::FRAMES_PER_SECOND {
            game.step(&setup, &[cpu.input(&setup, &game, 0)], &mut |_| {});
        }
        let attack = game.player(0).stats().attack;
        assert!(
            !game.is_over() && attack <= 24,
            "seed {seed}: {attack} lines in three minutes"
        );
    }
}

#[test]
fn a_fast_medium_soon_knocks_out_a_slow_opponent() {
    for seed in 0..10 {
        let cpus = [
            Cpu::live(Bot::Medium, 20.0, seed),
            Cpu::live(Bot::Classic, 1.0, seed),
        ];
        let game = arena::play_round(cpus, seed, 20 * Game::FRAMES_PER_SECOND);
        assert_eq!(game.player(0).rounds(), 1, "seed {seed}");
    }
}
