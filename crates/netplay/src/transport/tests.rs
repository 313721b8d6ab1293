//! The in-memory network, and what every transport must do. `datagram`'s tests check the same of it,
//! and `tests/strange_peers.rs` of WebRTC.

use std::time::Duration;

use super::{Channel, Conditions, Impaired, Incoming, Memory, MemoryNetwork, PeerId, Transport};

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
fn disconnect_closes_an_impaired_connection() {
    let impair = |inner| Impaired::new(inner, Conditions::default(), 1);
    assert_disconnect_closes_both_ways(memory_pair().map(impair));
}

#[test]
fn a_late_peer_meets_only_those_who_are_still_there() {
    let network = MemoryNetwork::new();
    let [mut stayer, leaver, crasher, dropped] = [(); 4].map(|()| network.enter());
    network.leave(leaver.id());
    network.crash(crasher.id());
    drop(dropped);
    drain(&mut stayer);

    let mut late = network.enter();
    let at_late = drain(&mut late);
    assert!(
        matches!(
            at_late[..],
            [
                Incoming::Found {
                    peer: FIRST,
                    earlier: true
                },
                Incoming::Connected(FIRST)
            ]
        ),
        "{at_late:?}"
    );
    let at_stayer = drain(&mut stayer);
    assert!(
        matches!(
            at_stayer[..],
            [
                Incoming::Found {
                    peer: PeerId(4),
                    earlier: false
                },
                Incoming::Connected(PeerId(4))
            ]
        ),
        "{at_stayer:?}"
    );
}

#[test]
fn a_leaver_is_reported_after_its_last_message() {
    let network = MemoryNetwork::new();
    let [mut first, mut second] = [(); 2].map(|()| network.enter());
    drain(&mut first);
    second.send(FIRST, Channel::Reliable, b"last".into());
    network.leave(SECOND);
    network.leave(SECOND);

    let events = drain(&mut first);
    assert!(
        matches!(
            events[..],
            [Incoming::Packet(SECOND, ..), Incoming::Left(SECOND)]
        ),
        "{events:?}"
    );
}

#[test]
fn a_crashed_peer_sends_and_receives_nothing() {
    let network = MemoryNetwork::new();
    let [mut first, mut second] = [(); 2].map(|()| network.enter());
    drain(&mut first);
    network.crash(SECOND);
    first.send(SECOND, Channel::Reliable, b"hello?".into());
    second.send(FIRST, Channel::Reliable, b"goodbye".into());
    second.disconnect(FIRST);

    assert!(drain(&mut first).is_empty());
    assert!(drain(&mut second).is_empty());
}

/// It fails by not compiling.
#[test]
fn every_transport_can_move_to_another_thread() {
    fn assert_send<T: Transport + Send>() {}
    fn assert_send_with_its_wrapper<T: Transport + Send>() {
        assert_send::<Impaired<T>>();
    }
    assert_send_with_its_wrapper::<Memory>();
    // It holds a `DatagramTransport`.
    assert_send_with_its_wrapper::<crate::Udp>();
    #[cfg(feature = "webrtc")]
    assert_send_with_its_wrapper::<crate::WebRtc>();
}
