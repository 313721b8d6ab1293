//! One peer's game diverges, at any point of a match.

use serde_json::Value;
use twinwell_core::Simulation;
use twinwell_replay::Ending;

use super::network::{Network, TestGame, link};
use crate::test_game::{Bug, Tally};

/// Checks that this player's report holds every seat's view, its own first, and shows this frame
/// as the first on which two differ.
#[track_caller]
fn assert_reported<G: TestGame>(network: &Network<G>, index: usize, frame: u32) {
    let session = network.session(index);
    assert_eq!(session.stats().desyncs, 1);
    assert!(!session.confirmed_state().is_over(), "nobody has won");

    let report: Value = serde_json::from_str(&session.desync_report().unwrap()).unwrap();
    let views = report["peers"].as_array().unwrap();
    assert_eq!(views.len(), session.replay().header().names.len());
    assert_eq!(views[0]["seat"], index);

    let moments = |view: &Value| view["moments"].as_array().unwrap().clone();
    let others: Vec<_> = views[1..].iter().flat_map(moments).collect();
    let first_difference = moments(&views[0]).into_iter().find(|own| {
        let differs = |other: &Value| other["frame"] == own["frame"] && other != own;
        others.iter().any(differs)
    });
    assert_eq!(first_difference.unwrap()["frame"], frame);
}

#[test]
fn a_desync_stops_the_match_and_both_reports_hold_both_views() {
    let mut network = Network::new("PP", 900, &[]);
    network.peers[1].bug = Some(Bug::WrongTotalAt(123));
    network.run_until(5.0);
    network.assert_ending(&[0, 1], Ending::Desync);
    assert_reported(&network, 0, 123);
    assert_reported(&network, 1, 123);
}

#[test]
fn a_divergence_in_the_last_frames_is_a_desync_for_players_and_spectators() {
    for delay_ms in [0, 40, 200] {
        for frame in [561, 580, 581, 599, 600] {
            let mut network = Network::new("PPS", 600, &[link(delay_ms), link(delay_ms)]);
            network.peers[1].bug = Some(Bug::WrongTotalAt(frame));
            network.run_until(16.0);
            network.assert_ending(&[0, 1, 2], Ending::Desync);
            assert_reported(&network, 0, frame);
            assert_reported(&network, 1, frame);
            assert!(network.replay(0).verify().is_ok() && network.replay(2).verify().is_ok());
        }
    }
}

#[test]
fn a_game_that_ends_on_one_peer_alone_is_a_desync() {
    for spectator_bug in [None, Some(Bug::EndsAt(90))] {
        let mut network = Network::new("PPS", 600, &[link(100), link(100)]);
        network.peers[1].bug = Some(Bug::EndsAt(90));
        network.peers[2].bug = spectator_bug;
        network.run_until(6.0);
        network.assert_ending(&[0, 1, 2], Ending::Desync);
        assert_reported(&network, 0, 90);
        assert_reported(&network, 1, 90);
    }
}

#[test]
fn a_late_divergence_among_three_players_is_a_desync_for_all() {
    let mut network = Network::<Tally<1, 3>>::of_game("PPP", 100, &[]);
    network.peers[2].bug = Some(Bug::WrongTotalAt(99));
    network.run_until(5.0);
    network.assert_ending(&[0, 1, 2], Ending::Desync);
    for index in 0..3 {
        assert_reported(&network, index, 99);
    }
}

/// A match whose second player has just confirmed a frame on which it diverged.
fn just_diverged() -> Network {
    let mut network = Network::new("PP", 900, &[]);
    network.peers[1].bug = Some(Bug::WrongTotalAt(102));
    network.run_until(1.0);
    while network.replay(1).frames() < 103 {
        network.step();
    }
    network
}

#[test]
fn a_forfeit_or_two_just_after_a_divergence_is_a_desync() {
    for resigners in [&[0][..], &[1], &[0, 1]] {
        let mut network = just_diverged();
        for &index in resigners {
            network.room(index).resign();
        }
        network.run_until(5.0);
        network.assert_ending(&[0, 1], Ending::Desync);
        assert_reported(&network, 0, 102);
        assert_reported(&network, 1, 102);
    }
}

#[test]
fn a_player_who_leaves_just_after_a_divergence_is_still_compared() {
    let mut network = just_diverged();
    network.peers[1].room = None;
    network.run_until(5.0);
    network.assert_ending(&[0], Ending::Desync);
    assert!(network.session(0).desync_report().is_some());
}

#[test]
fn a_spectator_whose_own_game_diverges_names_no_winner() {
    for bug in [Bug::WrongTotalAt(99), Bug::EndsAt(50)] {
        let mut network = Network::new("PPS", 100, &[]);
        network.peers[2].bug = Some(bug);
        network.run_until(5.0);
        network.assert_same_replay(&[0, 1], Ending::Finished);
        network.assert_ending(&[2], Ending::Desync);
        assert!(!network.room(2).broadcast().unwrap().state().is_over());
    }
}
