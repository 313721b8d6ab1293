//! The two tests that any game on the platform should have.

use std::time::Duration;

use scramble::{Rules, Scramble};
use twinwell_netplay::{Conditions, soak};

#[test]
fn golden_replays_verify() {
    twinwell_replay::tool::assert_replays_verify::<Scramble>("replays");
}

#[test]
fn three_players_agree_over_a_bad_network() {
    let mut conditions = Conditions::default();
    conditions.delay = Duration::from_millis(120);
    conditions.jitter = Duration::from_millis(40);
    conditions.loss = 0.2;
    conditions.duplication = 0.1;
    for seed in 0..4 {
        let trial = soak::Trial::<Scramble>::new(Rules { seconds: 10 }, seed, &conditions);
        let outcomes = trial.play(|turn| turn.state.chase(turn.seat)).unwrap();
        assert_eq!(soak::fault(&outcomes), None, "seed {seed}");
        for outcome in outcomes {
            assert_eq!(outcome.replay.frames(), 500);
            assert!(outcome.stats.rollbacks > 0);
        }
    }
}
