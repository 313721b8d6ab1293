//! Peers that cannot be played with, and transports that fail.

use twinwell_replay::Ending;

use super::network::{Network, link, seconds};
use crate::{
    Conditions, Error, Impaired, Incoming, PeerId, Profile, Room, test_game::Tally, timer::Timer,
    transport::Memory,
};

/// In seconds.
const PAST_THE_GREETING: f64 = Timer::Greeting.duration().as_secs_f64() + 1.0;

fn report(network: &Network, index: usize, incoming: Incoming) {
    let mut tap = network.peers[index].tap.borrow_mut();
    tap.injected.push_back(incoming);
}

/// Does what a transport does when its thread has panicked, and returns its error.
fn break_transport(network: &Network, index: usize) -> Error {
    for peer in (0..10).map(PeerId) {
        report(network, index, Incoming::Left(peer));
    }
    let error = Error::Internal("it panicked".into());
    report(network, index, Incoming::DiscoveryEnded(error.clone()));
    network.peers[index].tap.borrow_mut().is_dead = true;
    error
}

#[test]
fn another_version_stops_the_newcomer_and_only_warns_the_creator() {
    let impaired = |memory, delay_ms| {
        let conditions = Conditions {
            loss: 0.0,
            ..link(delay_ms)
        };
        Impaired::new(memory, conditions, 1)
    };
    for [creator_delay_ms, newcomer_delay_ms] in [[0, 0], [500, 0], [0, 500]] {
        let mut mesh = Memory::mesh(2);
        let first = impaired(mesh.remove(0), creator_delay_ms);
        let second = impaired(mesh.remove(0), newcomer_delay_ms);
        let mut creator = Room::<Tally<1>>::join(first, &Profile::new("", 9)).unwrap();
        let mut newcomer = Room::<Tally<2>>::join(second, &Profile::new("", 9)).unwrap();

        let refusal = (0..100).map(|step| seconds(0.05) * step).find_map(|now| {
            assert_eq!(creator.update(now, |_| 0), Ok(()));
            newcomer.update(now, |_| 0).err()
        });
        let refusal = refusal.expect("the newcomer was never told").to_string();
        let expected = "another version (rules 1; this one has 2)";
        assert!(refusal.contains(expected), "{refusal}");
        let notice = creator.take_notice().unwrap().to_string();
        assert!(notice.contains("rules 2"), "{notice}");
    }
}

#[test]
fn a_peer_lost_before_its_greeting_is_reported_as_lost() {
    let mut network = Network::new("PP", 100, &[]);
    network.kill(1);
    network.run_until(PAST_THE_GREETING);
    let notice = network.room(0).take_notice().unwrap();
    assert!(notice.to_string().contains("stopped answering"), "{notice}");
    network.assert_no_errors();

    let mut network = Network::new("PP", 100, &[]);
    network.kill(0);
    network.run_until(PAST_THE_GREETING);
    assert_eq!(network.room(1).take_notice(), Some(notice));
    assert!(network.room(1).members()[0].is_creator);
}

#[test]
fn a_spectator_is_not_told_of_a_peer_lost_before_its_greeting() {
    let mut network = Network::new("SSS", 100, &[]);
    network.kill(0);
    network.kill(2);
    network.run_until(PAST_THE_GREETING);
    network.assert_no_errors();
    assert_eq!(network.room(1).take_notice(), None);
}

#[test]
fn an_earlier_peer_who_was_not_needed_is_a_notice_and_never_fails_the_room() {
    for roles in ["pp", "pS"] {
        let mut network = Network::new(roles, 100, &[]);
        network.step();
        let stranger = PeerId(7);
        let found = Incoming::Found {
            peer: stranger,
            earlier: true,
        };
        report(&network, 1, found);
        report(&network, 1, Incoming::Unreachable(stranger));
        network.run_until(1.0);
        assert_eq!(network.room(1).take_notice(), Some(Error::NoRoute));

        network.peers[0].room = None;
        network.run_until(2.0);
        network.assert_no_errors();
    }
}

#[test]
fn a_relay_that_stops_fails_the_room_only_once_a_seat_is_empty() {
    let mut network = Network::new("PP", 9000, &[]);
    network.run_until(1.0);
    let error = Error::RelayClosed("it stopped".into());
    report(&network, 0, Incoming::DiscoveryEnded(error.clone()));
    network.run_until(2.0);
    network.assert_no_errors();

    network.peers[1].room = None;
    while network.replay(0).ending().is_none() {
        network.step();
    }
    network.assert_ending(&[0], Ending::Forfeit(1));
    assert_eq!(network.peers[0].error, None, "the result comes first");
    network.step();
    assert_eq!(network.peers[0].error, Some(error));
}

#[test]
fn a_broken_transport_fails_the_room_at_once_in_every_state() {
    // From before the greetings, through the agreement and the match, to after its end.
    for roles in ["ppS", "PPS"] {
        for step in 0..50 {
            for index in 0..3 {
                let mut network = Network::new(roles, 30, &[]);
                network.run_until(0.03 * f64::from(step));
                let error = break_transport(&network, index);
                network.step();
                network.step();
                assert_eq!(network.peers[index].error, Some(error), "step {step}");
                assert!(network.room(index).can_leave());
            }
        }
    }
}

#[test]
fn a_broken_transport_fails_a_room_that_is_still_connecting_to_a_peer() {
    let mut network = Network::new("P", 30, &[]);
    let found = Incoming::Found {
        peer: PeerId(7),
        earlier: true,
    };
    report(&network, 0, found);
    let error = break_transport(&network, 0);
    network.run_until(0.1);
    assert_eq!(network.peers[0].error, Some(error));
}

#[test]
fn a_broken_transport_interrupts_the_match() {
    let mut network = Network::new("PPS", 9000, &[]);
    network.run_until(2.0);
    break_transport(&network, 0);
    break_transport(&network, 2);
    network.step();
    network.assert_ending(&[0, 2], Ending::Interrupted);
    network.assert_no_errors();
}
