//! Seats, readiness and starting a match.

use twinwell_replay::Ending;

use super::network::{Network, TestGame, link};
use crate::{Conditions, Error, PeerId, Profile, test_game::Tally};

fn seeded<G: TestGame>(frames: u32, seed: u32) -> Profile<G> {
    Profile {
        seed: Some(seed),
        ..Profile::new("", frames)
    }
}

fn is_ready<G: TestGame>(network: &mut Network<G>, index: usize) -> bool {
    let members = network.room(index).members();
    members.iter().any(|member| member.is_local && member.ready)
}

#[test]
fn the_first_to_arrive_sets_the_rules_and_each_match_draws_a_new_seed() {
    let mut network = Network::new("PP", 100, &[]);
    network.run_until(4.0);
    network.assert_same_replay(&[0, 1], Ending::Finished);
    let first = network.replay(1).header().clone();
    assert_eq!(first.setup, 100);
    assert_eq!(first.names, ["p0", "p1"]);
    assert!(!first.seed_chosen);

    network.room(0).set_ready(true);
    network.run_until(5.0);
    assert_eq!(network.room(0).matches(), 1, "a rematch needs both");
    network.room(1).set_ready(true);
    network.run_until(9.0);
    network.assert_same_replay(&[0, 1], Ending::Finished);
    assert_ne!(network.replay(0).header().seed, first.seed);
}

#[test]
fn only_the_creators_chosen_seed_counts_and_the_guest_is_told() {
    let mut network = Network::new("PP", 100, &[]);
    network.room(0).set_profile(&seeded(50, 7)).unwrap();
    network.room(1).set_profile(&seeded(50, 8)).unwrap();
    network.run_until(1.0);
    assert_eq!(network.replay(1).header().seed, 7);
    assert!(network.replay(1).header().seed_chosen);
}

#[test]
fn a_third_player_is_turned_away_and_spectators_take_no_seat() {
    let mut network = Network::new("SPSPP", 200, &[]);
    network.run_until(6.0);
    assert_eq!(network.peers[4].error, Some(Error::RoomFull));
    network.assert_same_replay(&[1, 3, 0, 2], Ending::Finished);
}

#[test]
fn a_refused_third_player_leaves_everyone() {
    let mut network = Network::new("ppPS", 200, &[]);
    network.run_until(4.0);
    assert_eq!(network.peers[2].error, Some(Error::RoomFull));
    assert!(network.peers[2].tap.borrow().is_dropped);
    for index in [0, 1, 3] {
        assert_eq!(network.peers[index].tap.borrow().disconnected, [PeerId(2)]);
        assert_eq!(network.room(index).members().len(), 2, "peer {index}");
    }
}

#[test]
fn the_creator_disconnects_a_third_player_who_does_not_leave() {
    let mut network = Network::new("ppP", 200, &[link(40), link(40), Conditions::default()]);
    network.run_until(0.06);
    network.kill(2);
    network.run_until(4.0);
    assert_eq!(network.peers[0].tap.borrow().disconnected, [PeerId(2)]);
}

#[test]
fn a_guest_who_changes_their_profile_while_start_is_in_flight_still_plays() {
    for profile in [Profile::new("renamed", 61), Profile::new("p1", 77)] {
        let mut network = Network::new("pP", 60, &[link(100), link(100)]);
        network.run_until(1.0);
        network.room(0).set_ready(true);
        network.run_until(1.02);
        network.room(1).set_profile(&profile).unwrap();
        network.run_until(20.0);
        network.assert_no_errors();
        network.assert_same_replay(&[0, 1], Ending::Finished);
        assert_eq!(network.replay(0).header().names[1], profile.name);
    }
}

#[test]
fn one_guests_change_of_name_strands_no_other_guest() {
    let links = [link(100), link(100), link(100)];
    let mut network = Network::<Tally<1, 3>>::of_game("pPP", 60, &links);
    network.run_until(1.0);
    network.room(0).set_ready(true);
    network.run_until(1.02);
    let renamed = Profile::new("renamed", 62);
    network.room(2).set_profile(&renamed).unwrap();
    network.run_until(20.0);
    network.assert_no_errors();
    network.assert_same_replay(&[0, 1, 2], Ending::Finished);
}

#[test]
fn a_guests_readiness_lapses_when_the_creator_changes_the_rules_or_seed() {
    for profile in [Profile::new("p0", 70), seeded(60, 5)] {
        let mut network = Network::new("pP", 60, &[]);
        network.run_until(1.0);
        network.room(0).set_profile(&profile).unwrap();
        network.run_until(2.0);
        assert!(!is_ready(&mut network, 1));
        assert!(network.room(1).take_readiness_lapse());
        assert!(!network.room(1).take_readiness_lapse(), "it is told once");

        network.room(0).set_ready(true);
        network.run_until(3.0);
        assert_eq!(network.room(0).matches(), 0);
        network.room(1).set_ready(true);
        network.run_until(7.0);
        network.assert_same_replay(&[0, 1], Ending::Finished);
    }
}

#[test]
fn readiness_outlasts_the_creators_new_name_and_a_guests_new_setup() {
    let mut network = Network::new("pP", 60, &[]);
    network.run_until(1.0);
    network.room(0).set_profile(&Profile::new("x", 60)).unwrap();
    network.room(1).set_profile(&seeded(99, 1)).unwrap();
    network.run_until(2.0);
    assert!(is_ready(&mut network, 1));
    assert!(!network.room(1).take_readiness_lapse());
}

#[test]
fn new_rules_cannot_start_a_match_before_the_guest_has_seen_them() {
    let mut network = Network::new("pP", 60, &[]);
    network.run_until(1.0);
    network.room(0).set_profile(&seeded(70, 5)).unwrap();
    network.room(0).set_ready(true);
    network.run_until(20.0);
    network.assert_no_errors();
    assert_eq!(network.room(1).matches(), 0);
    assert!(is_ready(&mut network, 0) && !is_ready(&mut network, 1));

    network.room(1).set_ready(true);
    network.run_until(24.0);
    network.assert_same_replay(&[0, 1], Ending::Finished);
    assert_eq!(network.replay(1).header().setup, 70);
}
