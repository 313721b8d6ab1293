//! Real sockets, which send only to each other over loopback. The clock is still simulated.

use std::{
    net::{Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket},
    thread,
    time::Duration,
};

use super::{
    fixture::STEP,
    matches::{finish, play_until, player},
};
use crate::{Channel, Error, Incoming, PeerId, Room, Transport, Udp};

fn any_loopback_port() -> SocketAddr {
    (Ipv4Addr::LOCALHOST, 0).into()
}

fn clock() -> impl FnMut() -> Duration {
    let mut now = Duration::ZERO;
    move || {
        // Some systems deliver even a loopback datagram on another thread.
        thread::sleep(Duration::from_micros(200));
        now += STEP;
        now
    }
}

#[test]
fn eight_play_and_one_watches_after_the_host_has_left() {
    let mut clock = clock();
    let mut host = Udp::host_on(any_loopback_port()).unwrap();
    let mut first = Udp::join_from(any_loopback_port(), host.local_address()).unwrap();
    for _ in 0..50 {
        let now = clock();
        while host.poll(now).is_some() || first.poll(now).is_some() {}
    }
    assert!(host.peers().eq([(PeerId(0), first.local_address())]));
    drop(host);

    let mut address = first.local_address();
    let mut join_through_the_last = || {
        let transport = Udp::join_from(any_loopback_port(), address).unwrap();
        address = transport.local_address();
        transport
    };
    for _ in 0..50 {
        while first.poll(clock()).is_some() {}
    }
    let mut rooms = vec![player::<8>(first)];
    rooms.extend((1..8).map(|_| player(join_through_the_last())));
    play_until(&mut rooms, &mut clock, |replay| replay.frames() > 30);
    rooms.push(Room::spectate(join_through_the_last()));
    finish(&mut rooms, clock);
}

#[test]
fn players_who_join_by_ipv4_and_by_ipv6_meet() {
    let has_ipv6 = UdpSocket::bind((Ipv6Addr::LOCALHOST, 0)).is_ok();
    let host = Udp::host(0).unwrap();
    let port = host.local_address().port();
    // Without IPv6, this tests that IPv4 works alone.
    let second_address = if has_ipv6 { "::1" } else { "127.0.0.1" };
    let mut rooms = [
        player::<3>(host),
        player(Udp::join(("127.0.0.1", port)).unwrap()),
        player(Udp::join((second_address, port)).unwrap()),
    ];
    finish(&mut rooms, clock());
}

#[test]
fn the_longest_messages_cross_a_socket_on_both_channels() {
    let mut clock = clock();
    let mut host = Udp::host_on(any_loopback_port()).unwrap();
    let mut guest = Udp::join_from(any_loopback_port(), host.local_address()).unwrap();
    let message: Vec<u8> = (0..65_000).map(|index| (index % 251) as u8).collect();

    let mut received = 0;
    for _ in 0..300 {
        let now = clock();
        while let Some(event) = host.poll(now) {
            if let Incoming::Connected(peer) = event {
                host.send(peer, Channel::Unreliable, message.clone());
                for _ in 0..20 {
                    host.send(peer, Channel::Reliable, message.clone());
                }
            }
        }
        while let Some(event) = guest.poll(now) {
            received += u32::from(matches!(event, Incoming::Packet(.., bytes) if bytes == message));
        }
    }
    assert_eq!(received, 21);
}

#[test]
fn a_port_in_use_is_named() {
    let taken = UdpSocket::bind(any_loopback_port()).unwrap();
    let address = taken.local_addr().unwrap();
    assert_eq!(
        Udp::host_on(address).err(),
        Some(Error::PortInUse(address.port()))
    );
}

#[test]
fn an_address_where_nobody_answers_is_named() {
    let deaf = UdpSocket::bind(any_loopback_port()).unwrap();
    let address = deaf.local_addr().unwrap();
    let mut room = player::<2>(Udp::join_from(any_loopback_port(), address).unwrap());
    let error = (0..12).find_map(|second| room.update(Duration::from_secs(second), |_| 0).err());
    assert_eq!(error, Some(Error::NoAnswer(address.to_string())));
}
