//! Messages between two peers.

use super::fixture::{Peers, bad_network};
use crate::{
    Channel::{Reliable, Unreliable},
    Conditions, Incoming, PeerId, Transport,
};

/// Its bytes depend on its number and on their position.
fn message(number: usize, length: usize) -> Vec<u8> {
    (0..length)
        .map(|index| ((index + number) % 251) as u8)
        .collect()
}

/// Around the sizes at which a message is split.
const LENGTHS: [usize; 9] = [0, 1, 1162, 1163, 1187, 1188, 2326, 30_000, 65_000];

#[test]
fn reliable_messages_of_any_length_arrive_once_and_in_order_both_ways() {
    let mut peers = Peers::pair(bad_network());
    let sent: Vec<_> = (0..45)
        .map(|number| message(number, LENGTHS[number % 9]))
        .collect();
    for bytes in &sent {
        peers.get(0).send(Reliable, bytes.clone());
        peers.get(1).send(Reliable, bytes.clone());
    }
    peers.run(10.0);
    for address in [0, 1] {
        assert!(peers.get(address).received(Reliable).into_iter().eq(&sent));
    }
}

#[test]
fn unreliable_messages_of_any_length_arrive_whole() {
    let mut peers = Peers::pair(Conditions::default());
    let sent = LENGTHS.map(|length| message(1, length));
    for bytes in &sent {
        peers.get(0).send(Unreliable, bytes.clone());
        peers.run(0.1);
    }
    assert!(peers.get(1).received(Unreliable).into_iter().eq(&sent));
}

#[test]
fn four_megabytes_cross_a_bad_network_with_little_waste_and_hold_up_no_input() {
    let mut peers = Peers::pair(bad_network());
    let sent: Vec<_> = (0..64).map(|number| message(number, 65_000)).collect();
    for bytes in &sent {
        peers.get(0).send(Reliable, bytes.clone());
    }
    for _ in 0..10 {
        peers.get(0).send(Unreliable, message(0, 20));
    }
    peers.run(0.07);
    assert!(peers.get(1).received(Unreliable).len() >= 7);

    peers.run(25.0);
    assert!(peers.get(1).received(Reliable).into_iter().eq(&sent));
    let bytes_sent = peers.wire.0.borrow().bytes_sent;
    assert!(bytes_sent < 64 * 65_000 * 13 / 10, "{bytes_sent}");
}

#[test]
fn messages_go_on_soon_after_a_long_cut_in_either_direction_or_both() {
    for cut in [&[0][..], &[1], &[0, 1]] {
        let mut peers = Peers::pair(bad_network());
        peers.wire.0.borrow_mut().muted.extend(cut);
        for number in 0..3 {
            peers.get(0).send(Reliable, message(number, 65_000));
        }
        peers.run(40.0);
        peers.wire.0.borrow_mut().muted.clear();
        peers.run(5.0);
        assert_eq!(peers.get(1).received(Reliable).len(), 3, "{cut:?}");
        assert_eq!(peers.get(0).departures() + peers.get(1).departures(), 0);
    }
}

#[test]
fn a_backlog_drops_long_unreliable_messages() {
    let mut peers = Peers::pair(Conditions::default());
    for number in 0..10 {
        peers.get(0).send(Unreliable, message(number, 65_000));
    }
    peers.run(1.0);
    assert_eq!(peers.get(1).received(Unreliable).len(), 2);
}

#[test]
fn a_peer_that_falls_too_far_behind_is_disconnected() {
    let mut peers = Peers::pair(Conditions::default());
    for _ in 0..8192 {
        peers.get(0).send(Reliable, vec![1]);
    }
    peers.run(2.0);
    assert_eq!(peers.get(1).received(Reliable).len(), 8192);

    for _ in 0..8193 {
        peers.get(0).send(Reliable, vec![1]);
    }
    peers.run(1.0);
    assert_eq!(
        [peers.get(0).departures(), peers.get(1).departures()],
        [1, 1]
    );
}

#[test]
fn a_message_that_is_too_long_or_for_an_unknown_peer_is_dropped() {
    let mut peers = Peers::pair(Conditions::default());
    for channel in [Reliable, Unreliable] {
        peers.get(0).send(channel, vec![0; 200_000]);
        peers.get(0).transport.send(PeerId(7), channel, vec![1]);
    }
    peers.run(1.0);
    assert!(peers.get(1).events.is_empty());
}

#[test]
fn disconnect_closes_both_ways_even_if_the_bye_is_lost() {
    for is_bye_lost in [false, true] {
        let mut peers = Peers::pair(Conditions::default());
        if is_bye_lost {
            peers.wire.0.borrow_mut().muted.insert(0);
        }
        peers.get(0).transport.disconnect(PeerId(0));
        peers.wire.0.borrow_mut().muted.clear();
        for channel in [Reliable, Unreliable] {
            peers.get(0).send(channel, b"too late".into());
            peers.get(1).send(channel, b"too late".into());
        }

        peers.run(if is_bye_lost { 3.0 } else { 0.2 });
        assert!(peers.get(0).events.is_empty());
        assert!(matches!(
            peers.get(1).events[..],
            [Incoming::Left(PeerId(0))]
        ));
    }
}

#[test]
fn a_leavers_last_message_arrives_even_if_its_bye_overtakes_it() {
    for seed in 0..20 {
        let reordering = Conditions {
            loss: 0.0,
            ..bad_network()
        };
        let mut peers = Peers::new(reordering, seed);
        peers.join(1, &[0]);
        peers.run(1.0);
        peers.get(1).send(Reliable, b"goodbye".into());
        peers.at.remove(&1);
        peers.run(0.5);
        let events = &peers.get(0).events;
        assert!(
            matches!(events[..], [.., Incoming::Packet(..), Incoming::Left(_)]),
            "{events:?}"
        );
    }
}

#[test]
fn a_crashed_peer_is_given_up_after_a_minute_and_then_left_in_peace() {
    let mut peers = Peers::pair(Conditions::default());
    peers.crash(1);
    peers.run(59.0);
    assert_eq!(peers.get(0).departures(), 0);
    peers.run(4.0);
    assert_eq!(peers.get(0).departures(), 1);

    peers.wire.0.borrow_mut().bytes_sent = 0;
    peers.run(5.0);
    assert_eq!(peers.wire.0.borrow().bytes_sent, 0);
}
