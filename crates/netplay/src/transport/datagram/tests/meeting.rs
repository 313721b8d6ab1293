//! How peers find each other, and agree on who came first.

use twinwell_core::Mulberry32;

use super::fixture::{Peers, bad_network};
use crate::{Conditions, Detail, Error, Incoming, PeerId, Transport};

/// Each has joined through the one before.
fn chain(count: u8, conditions: Conditions) -> Peers {
    let mut peers = Peers::new(conditions, 1);
    for address in 1..count {
        peers.join(address, &[address - 1]);
        peers.run(3.0);
    }
    peers
}

#[test]
fn peers_who_join_one_by_one_are_in_that_order() {
    assert_eq!(chain(5, bad_network()).assert_full_mesh(), [0, 1, 2, 3, 4]);
}

#[test]
fn peers_who_join_at_once_through_different_members_all_meet_and_agree() {
    for seed in 0..20 {
        let mut rng = Mulberry32::new(seed);
        let mut peers = Peers::new(bad_network(), seed);
        for address in 1..10 {
            peers.join(address, &[rng.below(address.into()) as u8]);
            peers.run(f64::from(rng.below(3)) / 10.0);
        }
        peers.run(8.0);
        assert_eq!(peers.assert_full_mesh()[0], 0, "seed {seed}");
    }
}

#[test]
fn a_joiner_finds_everyone_before_it_says_that_it_has_reached_the_room() {
    let mut peers = chain(4, bad_network());
    let events = &peers.get(3).events;
    assert!(matches!(events[0], Incoming::Detail(Detail::FindingRelays)));
    let is_reached = |event: &Incoming| matches!(event, Incoming::Detail(Detail::RelayReached));
    let before = &events[..events.iter().position(is_reached).unwrap()];
    let is_found = |event: &&Incoming| matches!(event, Incoming::Found { earlier: true, .. });
    assert_eq!(before.iter().filter(is_found).count(), 3);
}

#[test]
fn the_room_outlives_its_host_and_any_living_address_leads_to_it() {
    let mut peers = chain(3, bad_network());
    peers.at.remove(&0);
    peers.run(1.0);
    peers.join(3, &[0, 1, 2]);
    peers.run(15.0);
    assert_eq!(peers.assert_full_mesh(), [1, 2, 3]);
    assert_eq!(peers.get(3).error(), None);
}

#[test]
fn a_newcomer_is_not_told_of_a_silent_member_but_meets_it_if_it_comes_back() {
    let mut peers = chain(2, Conditions::default());
    let stalled = peers.at.remove(&1).unwrap();
    peers.run(3.0);
    peers.join(2, &[0]);
    peers.run(15.0);
    assert_eq!(peers.get(2).error(), None);

    peers.at.insert(1, stalled);
    peers.run(1.0);
    assert_eq!(peers.assert_full_mesh(), [0, 1, 2]);
}

#[test]
fn a_host_that_restarts_is_found_again_as_the_newest_member() {
    let mut peers = chain(4, bad_network());
    peers.crash(0);
    peers.run(1.0);
    peers.host(0);
    peers.run(6.0);
    assert_eq!(peers.assert_full_mesh(), [1, 2, 3, 0]);
    assert_eq!(peers.get(2).departures(), 1);
}

#[test]
fn a_host_that_restarts_at_any_point_of_a_guests_joining_leaves_it_in_or_out() {
    for seed in 0..150 {
        let mut peers = Peers::new(bad_network(), seed);
        peers.host(0);
        peers.join(1, &[0]);
        peers.run(0.1 + 0.01 * f64::from(seed % 30));
        peers.crash(0);
        peers.run(2.5);
        peers.host(0);
        peers.run(10.0);
        let guest = peers.get(1);
        assert!(
            guest.error().is_some() || guest.transport.peers().count() == 1,
            "seed {seed}"
        );
    }
}

#[test]
fn a_guest_that_restarts_takes_the_place_of_its_crashed_self() {
    let mut peers = chain(3, bad_network());
    peers.crash(1);
    peers.join(1, &[0]);
    peers.run(4.0);
    assert_eq!(peers.assert_full_mesh(), [0, 2, 1]);
    assert_eq!(peers.get(1).error(), None);
}

#[test]
fn another_room_at_a_crashed_members_address_is_left_alone() {
    let mut peers = chain(2, Conditions::default());
    peers.crash(0);
    peers.host(0);
    peers.join(2, &[0]);
    peers.run(5.0);
    assert_eq!(peers.get(1).transport.peers().count(), 0);
    peers.at.remove(&1);
    assert_eq!(peers.assert_full_mesh(), [0, 2]);
}

#[test]
fn two_who_have_parted_are_not_introduced_again() {
    let mut peers = chain(2, Conditions::default());
    peers.join(2, &[0]);
    peers.run(1.0);
    peers.get(2).transport.disconnect(PeerId(1));
    peers.get(2).events.clear();
    peers.join(3, &[0]);
    peers.run(1.0);
    let events = &peers.get(2).events;
    assert!(
        matches!(events[..], [Incoming::Found { .. }, Incoming::Connected(_)]),
        "{events:?}"
    );
}

#[test]
fn a_join_that_nobody_answers_fails_after_ten_seconds_and_names_the_address() {
    let mut peers = Peers::new(Conditions::default(), 1);
    peers.join(1, &[77]);
    peers.join(2, &[]);
    peers.run(9.9);
    assert_eq!(peers.get(1).error(), None);
    assert!(matches!(peers.get(2).error(), Some(Error::BadAddress(_))));
    peers.run(0.2);
    assert_eq!(peers.get(1).error(), Some(&Error::NoAnswer("77".into())));
}

#[test]
fn a_member_that_cannot_be_reached_is_named() {
    let mut peers = chain(2, Conditions::default());
    peers.wire.0.borrow_mut().blocked.insert((1, 2));
    peers.join(2, &[0]);
    peers.run(11.0);
    assert_eq!(peers.get(2).error(), Some(&Error::NoAnswer("1".into())));
    assert_eq!(peers.get(2).departures(), 1);
}

#[test]
fn a_room_holds_forty() {
    let mut peers = Peers::new(Conditions::default(), 1);
    for address in 1..=40 {
        peers.join(address, &[0]);
    }
    peers.run(0.3);
    assert_eq!(peers.get(40).error(), Some(&Error::TooManyPeers));
    peers.at.remove(&40);
    assert_eq!(peers.assert_full_mesh().len(), 40);
}
