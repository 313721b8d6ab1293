//! Datagrams from outside the room.

use twinwell_core::Mulberry32;

use super::{
    super::packet::{self, Body, Hello, Parsed, Proof, Request},
    fixture::{Peers, STRANGER},
};
use crate::{Channel, Conditions, DatagramTransport, Datagrams, Error, Transport};

const TOKEN: [u8; 8] = [1; 8];
const NAME: [u8; 8] = [2; 8];

fn hello(cookie: Option<[u8; 8]>) -> Vec<u8> {
    let link_token = [3; 8];
    let hello = Hello {
        name: NAME,
        request: Request::Join,
        proof: cookie.map(|cookie| Proof { cookie, link_token }),
    };
    packet::encode(TOKEN, Body::Hello(hello), &[])
}

/// All that the host sends back in a second.
fn answers(peers: &mut Peers, from: u8, datagram: &[u8]) -> Vec<Vec<u8>> {
    let mut port = peers.wire.port(from);
    port.send(&0, datagram);
    peers.run(1.0);
    std::iter::from_fn(|| port.receive())
        .map(|(_, bytes)| bytes)
        .collect()
}

#[test]
fn a_hello_has_the_bytes_that_the_docs_give() {
    let mut expected = [
        &b"TWD\x01"[..],
        &TOKEN,
        &[0],
        &NAME,
        &[0, 1],
        &[9; 8],
        &[3; 8],
    ]
    .concat();
    expected.resize(64, 0);
    assert_eq!(hello(Some([9; 8])), expected);
}

#[test]
fn only_a_cookie_from_the_same_address_gets_more_than_one_short_answer() {
    let mut peers = Peers::new(Conditions::default(), 1);
    let [challenge] = &answers(&mut peers, STRANGER, &hello(None))[..] else {
        panic!("there must be one answer");
    };
    assert!(challenge.len() < hello(None).len());
    let Some(Parsed::Packet(TOKEN, Body::Challenge { cookie, .. }, _)) = packet::parse(challenge)
    else {
        panic!("{challenge:?}");
    };

    assert!(answers(&mut peers, STRANGER, &hello(None)[..63]).is_empty());
    assert!(answers(&mut peers, STRANGER, &hello(Some([0; 8]))).is_empty());
    assert!(answers(&mut peers, STRANGER + 1, &hello(Some(cookie))).is_empty());
    assert!(peers.get(0).events.is_empty());

    assert!(answers(&mut peers, STRANGER, &hello(Some(cookie))).len() > 1);
    assert_eq!(peers.get(0).transport.peers().count(), 1);
}

#[test]
fn stray_datagrams_get_no_answer_and_disturb_no_link() {
    let mut peers = Peers::pair(Conditions::default());
    let mut stranger = peers.wire.port(STRANGER);
    let mut rng = Mulberry32::new(1);
    for index in 0..2000 {
        let length = rng.below(if index % 50 == 0 { 1500 } else { 60 });
        let mut datagram: Vec<u8> = (0..length).map(|_| rng.below(10) as u8).collect();
        if index % 4 != 0 {
            datagram.splice(..0, *b"TWD\x01");
            datagram.truncate(packet::HELLO_BYTES - 1);
        }
        stranger.send(&0, &datagram);
    }
    peers.get(1).send(Channel::Reliable, b"still here".into());
    peers.run(1.0);

    assert!(stranger.receive().is_none());
    assert_eq!(peers.get(0).events.len(), 1);
    assert_eq!(peers.get(0).received(Channel::Reliable), [b"still here"]);
}

#[test]
fn two_versions_tell_each_other_so() {
    let mut peers = Peers::new(Conditions::default(), 1);
    let mut newer_hello = hello(None);
    newer_hello[3] = 2;
    let refusal = [&b"TWD\x01"[..], &TOKEN, &[1, 0]].concat();
    assert_eq!(answers(&mut peers, STRANGER, &newer_hello), [refusal]);

    let mut newer_host = peers.wire.port(STRANGER);
    peers.join(1, &[STRANGER]);
    peers.run(0.1);
    let (_, our_hello) = newer_host.receive().unwrap();
    newer_host.send(&1, &[b"TWD\x02", &our_hello[4..12], &[1, 0]].concat());
    peers.run(0.1);
    assert!(matches!(peers.get(1).error(), Some(Error::Incompatible(_))));
}

#[test]
fn an_endless_flood_does_not_keep_poll_from_returning() {
    struct Flood(u32);

    impl Datagrams for Flood {
        type Address = u8;

        fn send(&mut self, _: &u8, _: &[u8]) {}

        fn receive(&mut self) -> Option<(u8, Vec<u8>)> {
            self.0 += 1;
            assert!(self.0 < 10_000, "poll has not returned");
            Some((1, vec![0]))
        }
    }

    let mut transport = DatagramTransport::host(Flood(0));
    assert!(transport.poll(Default::default()).is_none());
}
