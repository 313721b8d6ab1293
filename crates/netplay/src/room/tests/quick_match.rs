//! A room that a queue has filled, and a relay that comes and goes.

use super::network::{Network, seconds};
use crate::{Advice, Detail, Error, Incoming, PeerId, Profile, Stage};

fn report(network: &Network, index: usize, detail: Detail) {
    let mut tap = network.peers[index].tap.borrow_mut();
    tap.injected.push_back(Incoming::Detail(detail));
}

fn paired(roles: &str) -> Network {
    let network = Network::new(roles, 60, &[]);
    for index in 0..roles.len() {
        report(&network, index, Detail::Paired("code".into()));
    }
    network
}

fn requeues(network: &Network, index: usize) -> usize {
    let tap = network.peers[index].tap.borrow();
    tap.advice
        .iter()
        .filter(|&&advice| advice == Advice::WantsOpponent)
        .count()
}

#[test]
fn a_stranger_cannot_impose_other_rules_or_a_seed() {
    let seeded = Profile {
        seed: Some(5),
        ..Profile::new("", 61)
    };
    for theirs in [Profile::new("", 99), seeded] {
        let mut network = paired("PP");
        network.room(0).set_profile(&theirs).unwrap();
        let ours = Profile {
            own_rules_only: true,
            ..Profile::new("", 61)
        };
        network.room(1).set_profile(&ours).unwrap();
        network.run_until(3.0);
        network.assert_no_errors();
        assert_eq!(network.room(1).matches(), 0);
        assert_eq!(requeues(&network, 1), 1);
    }
}

#[test]
fn a_creator_who_plays_strangers_chooses_no_seed() {
    let mut network = paired("PP");
    let profile = Profile {
        seed: Some(5),
        own_rules_only: true,
        ..Profile::new("", 60)
    };
    for index in 0..2 {
        network.room(index).set_profile(&profile).unwrap();
    }
    network.run_until(1.0);
    assert!(!network.replay(1).header().seed_chosen);
}

#[test]
fn a_pairing_that_cannot_connect_or_freezes_goes_back_into_the_queue() {
    let mut unreachable = paired("PP");
    let event = Incoming::Unreachable(PeerId(0));
    unreachable.step();
    unreachable.peers[1]
        .tap
        .borrow_mut()
        .injected
        .push_back(event);
    unreachable.run_until(1.0);
    assert_eq!(unreachable.room(1).take_notice(), Some(Error::NoRoute));

    let mut frozen = paired("pP");
    frozen.run_until(1.0);
    frozen.kill(0);
    frozen.run_until(16.0);
    for network in [unreachable, frozen] {
        network.assert_no_errors();
        assert_eq!(requeues(&network, 1), 1);
    }
}

#[test]
fn a_player_who_is_not_ready_stays_out_of_the_queue() {
    let mut network = paired("pp");
    network.run_until(1.0);
    network.peers[0].room = None;
    network.run_until(2.0);
    assert!(!network.room(1).members()[0].ready);
    assert_eq!(requeues(&network, 1), 0);
    network.room(1).set_ready(true);
    network.step();
    assert_eq!(requeues(&network, 1), 1);
}

#[test]
fn a_lost_relay_is_shown_and_fails_a_lobby_only_after_the_wait() {
    let mut network = Network::new("P", 60, &[]);
    let error = Error::RelayClosed("it stopped".into());
    network.room(0).set_wait(seconds(10.0));
    for (detail, stage) in [
        (Detail::FindingRelays, Stage::FindingRelays),
        (Detail::RelayLost(error.clone()), Stage::Reconnecting),
        (Detail::RelayReached, Stage::Waiting),
        (Detail::RelayLost(error.clone()), Stage::Reconnecting),
    ] {
        report(&network, 0, detail);
        network.run_until(network.now.as_secs_f64() + 9.0);
        assert_eq!(network.room(0).stage(), stage);
        network.assert_no_errors();
    }
    network.run_until(38.0);
    assert_eq!(network.peers[0].error, Some(error));
}

#[test]
fn a_creator_who_is_overtaken_as_the_relay_restarts_is_not_ready_for_other_rules() {
    let mut network = Network::new("PP", 60, &[]);
    // The second has been alone in the room, and comes back to find the first there.
    let hidden = network.peers[0].room.take();
    network.peers[1].tap.borrow_mut().is_dead = true;
    report(
        &network,
        1,
        Detail::RelayLost(Error::RelayClosed(String::new())),
    );
    network.step();
    network.peers[0].room = hidden;
    network.peers[1].tap.borrow_mut().is_dead = false;
    network.run_until(2.0);
    assert!(network.room(1).take_readiness_lapse());
    assert_eq!(network.room(1).matches(), 0);
}

#[test]
fn two_who_each_think_that_the_other_came_first_still_play() {
    let mut network = Network::new("PP", 60, &[]);
    let found = Incoming::Found {
        peer: PeerId(1),
        earlier: true,
    };
    network.peers[0].tap.borrow_mut().injected.push_back(found);
    network.run_until(1.0);
    assert_eq!(network.room(0).matches(), 1);
}
