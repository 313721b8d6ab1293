//! What every transport must do. `tests/strange_peers.rs` checks the same of WebRTC.

use std::time::Duration;

use super::{Channel, Conditions, Impaired, Incoming, Loopback, Memory, PeerId, Transport};

const FIRST: PeerId = PeerId(0);
const SECOND: PeerId = PeerId(1);

fn drain(transport: &mut impl Transport) -> Vec<Incoming> {
    std::iter::from_fn(|| transport.poll(Duration::ZERO)).collect()
}

fn memory_pair() -> [Memory; 2] {
    let mut mesh = Memory::mesh(2);
    [mesh.remove(0), mesh.remove(0)]
}

fn assert_disconnect_closes_both_ways([mut first, mut second]: [impl Transport; 2]) {
    drain(&mut first);
    drain(&mut second);

    first.disconnect(SECOND);
    for channel in [Channel::Reliable, Channel::Unreliable] {
        first.send(SECOND, channel, b"too late".into());
        second.send(FIRST, channel, b"too late".into());
    }

    let at_first = drain(&mut first);
    assert!(at_first.is_empty(), "{at_first:?}");
    let at_second = drain(&mut second);
    assert!(
        matches!(at_second[..], [Incoming::Left(FIRST)]),
        "{at_second:?}"
    );
}

#[test]
fn disconnect_closes_a_memory_connection() {
    assert_disconnect_closes_both_ways(memory_pair());
}

#[test]
fn disconnect_closes_a_loopback_connection() {
    assert_disconnect_closes_both_ways(Loopback::pair().unwrap());
}

#[test]
fn disconnect_closes_an_impaired_connection() {
    let impair = |inner| Impaired::new(inner, Conditions::default(), 1);
    assert_disconnect_closes_both_ways(memory_pair().map(impair));
}

#[test]
fn loopback_drops_a_message_for_an_unknown_peer() {
    let [mut first, mut second] = Loopback::pair().unwrap();
    drain(&mut second);
    for channel in [Channel::Reliable, Channel::Unreliable] {
        first.send(PeerId(7), channel, b"misaddressed".into());
    }
    assert!(drain(&mut second).is_empty());
}
