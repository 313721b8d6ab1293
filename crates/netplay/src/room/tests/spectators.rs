//! Spectators who come late, die or leave.

use twinwell_replay::Ending;

use super::network::{Network, cut_link, usual_link};

#[test]
fn a_late_spectator_catches_up_and_a_dead_one_costs_nothing() {
    let links = [usual_link(), usual_link(), cut_link(0.0..8.0)];
    let mut network = Network::new("PPSS", 9000, &links);
    network.run_until(3.0);
    network.kill(3);
    network.run_until(7.9);
    assert!(network.room(2).broadcast().is_none());
    network.run_until(30.0);
    assert!(network.replay(2).frames() + 30 > network.replay(0).frames());
    assert_eq!(network.session(0).stats().stalled_frames, 0);
    assert_eq!(network.room(0).spectators(), 1);

    network.room(0).resign();
    network.run_until(31.0);
    network.assert_same_replay(&[0, 1, 2], Ending::Forfeit(0));

    network.room(0).set_ready(true);
    network.room(1).set_ready(true);
    network.run_until(33.0);
    assert_eq!(network.room(2).matches(), 2);
    let seed = network.replay(0).header().seed;
    assert_eq!(network.replay(2).header().seed, seed);
}

#[test]
fn a_spectator_who_leaves_ends_its_replay_as_interrupted() {
    let mut network = Network::new("PPS", 200, &[]);
    network.run_until(2.0);
    network.room(2).resign();
    network.assert_ending(&[2], Ending::Interrupted);
    assert!(network.room(2).can_leave() && network.replay(2).verify().is_ok());

    network.run_until(6.0);
    network.assert_same_replay(&[0, 1], Ending::Finished);
    network.assert_ending(&[2], Ending::Interrupted);
}
