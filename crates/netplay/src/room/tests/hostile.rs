//! A peer whose packets are tampered with. Nothing that it sends may panic or hang the other.

use std::time::Duration;

use twinwell_codec::decode;
use twinwell_core::Mulberry32;
use twinwell_replay::Ending;

use super::{Network, Tally};
use crate::{
    Channel, Error, Incoming, PeerId, Profile, Room, Transport,
    transport::Memory,
    wire::{Datagram, Message, Tick, to_bytes},
};

/// Sends whatever `tamper` makes of each packet.
struct Tampered<F>(Memory, F);

impl<F: FnMut(Channel, Vec<u8>) -> Vec<Vec<u8>>> Transport for Tampered<F> {
    fn poll(&mut self, now: Duration) -> Option<Incoming> {
        self.0.poll(now)
    }

    fn send(&mut self, peer: PeerId, channel: Channel, bytes: Vec<u8>) {
        (self.1)(channel, bytes)
            .into_iter()
            .for_each(|bytes| self.0.send(peer, channel, bytes));
    }

    fn disconnect(&mut self, peer: PeerId) {
        self.0.disconnect(peer);
    }
}

/// Two players and a spectator, of whom the player at `hostile` tampers.
fn against(
    hostile: usize,
    tamper: impl FnMut(Channel, Vec<u8>) -> Vec<Vec<u8>> + 'static,
) -> Network {
    let (mut network, mut tamper) = (Network::new("PPS", 1, &[]), Some(tamper));
    for (index, memory) in Memory::mesh(3).into_iter().enumerate() {
        let profile = Profile::<Tally>::new("", 90);
        let mut room = match tamper.take_if(|_| index == hostile) {
            Some(tamper) => Room::join(Tampered(memory, tamper), &profile).unwrap(),
            None if index == 2 => Room::spectate(memory),
            None => Room::join(memory, &profile).unwrap(),
        };
        room.set_ready(true);
        network.peers[index].room = Some(room);
    }
    network
}

fn rewriting(
    mut rewrite: impl FnMut(&mut Message),
) -> impl FnMut(Channel, Vec<u8>) -> Vec<Vec<u8>> {
    move |channel, bytes| match decode(&bytes).filter(|_| channel == Channel::Reliable) {
        Some(mut message) => {
            rewrite(&mut message);
            vec![to_bytes(&message)]
        }
        None => vec![bytes],
    }
}

fn mangle(mut bytes: Vec<u8>, rng: &mut Mulberry32) -> Vec<u8> {
    let at = rng.below(bytes.len() as u32) as usize;
    match rng.below(6) {
        0 => bytes.truncate(at),
        1 => drop(bytes.splice(at..at, [253, 255, 255, 255, 255, 255, 255, 255, 127])),
        2 => bytes.resize(70_000, 255),
        _ => bytes
            .iter_mut()
            .skip(at)
            .take(2)
            .for_each(|byte| *byte = rng.below(256) as u8),
    }
    bytes
}

/// Well formed on the outside, and aimed at what ggrs takes on trust.
fn forge(mut tick: Tick, rng: &mut Mulberry32) -> Tick {
    let mut number = |near: u32| match rng.below(4) {
        0 => [0, 129, i32::MAX as u32, u32::MAX][rng.below(4) as usize],
        1 => near,
        _ => near.saturating_add_signed(rng.between(-30, 30)),
    };
    (tick.first_frame, tick.received_frames) =
        (number(tick.first_frame), number(tick.received_frames));
    tick.checksum =
        Some((number(tick.first_frame), 0)).filter(|&(frame, _)| frame % 20 != 0 || frame > 1000);
    let count = 1 + rng.below(200) as usize / (1 + 20 * rng.below(2) as usize);
    let blanks = bitfield_rle::encode([vec![2], vec![0; 4 * count - 1]].concat());
    let cut_varint = vec![0x80];
    let endless_run = vec![0xFD, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0x7F];
    let empty_inputs = vec![0xA1, 0x06];
    tick.inputs =
        [blanks, cut_varint, endless_run, empty_inputs, tick.inputs][rng.below(5) as usize].clone();
    tick
}

#[test]
fn fuzzed_packets_never_panic_or_hang_a_match() {
    let mut endings = Vec::new();
    for seed in 0..90 {
        let (mut rng, hostile) = (Mulberry32::new(seed), seed as usize % 2);
        let mut network = against(hostile, move |channel, bytes| {
            match (channel, decode(&bytes)) {
                (Channel::Unreliable, Some(Datagram::Tick(tick))) if seed % 3 == 0 => (0..3)
                    .map(|_| to_bytes(&Datagram::Tick(forge(tick.clone(), &mut rng))))
                    .chain([bytes])
                    .collect(),
                (Channel::Unreliable, _) if seed % 3 == 1 => {
                    vec![mangle(bytes.clone(), &mut rng), bytes]
                }
                (Channel::Reliable, _) if seed % 3 == 2 && rng.below(8) == 0 => {
                    vec![mangle(bytes.clone(), &mut rng), bytes]
                }
                _ => vec![bytes],
            }
        });
        let mut time = 3.0;
        network.run_until(time);
        while time < 25.0 && !network.room(1 - hostile).can_leave() {
            time += 1.0;
            network.run_until(time);
        }
        assert!(network.room(1 - hostile).can_leave(), "seed {seed} hangs");
        endings.extend(
            network
                .room(1 - hostile)
                .session()
                .and_then(|session| session.replay().ending()),
        );
    }
    // Some forgeries were believed, so they did reach ggrs; and junk alone stops nothing.
    assert!(
        endings.contains(&Ending::Desync) && endings.contains(&Ending::Finished),
        "{endings:?}"
    );
}

#[test]
fn a_peer_that_plays_on_without_acknowledging_is_timed_out() {
    let mut network = against(1, |_, bytes| match decode(&bytes) {
        Some(Datagram::Tick(tick)) => {
            vec![to_bytes(&Datagram::Tick(Tick {
                received_frames: 0,
                ..tick
            }))]
        }
        _ => vec![bytes],
    });
    network.run_until(20.0);
    assert_eq!(network.replay(0).ending(), Some(Ending::Interrupted));
}

#[test]
fn a_flood_of_junk_changes_nothing() {
    let mut network = against(1, |channel, bytes| {
        let junk = if channel == Channel::Unreliable {
            3000
        } else {
            0
        };
        std::iter::repeat_n(vec![1, 2, 3], junk)
            .chain([bytes])
            .collect()
    });
    network.run_until(4.0);
    network.assert_same_replay(&[0, 1, 2], Ending::Finished);
}

#[test]
fn a_share_that_does_not_match_its_commitment_is_refused() {
    let mut network = against(
        1,
        rewriting(|message| {
            if let Message::Reveal { share, .. } = message {
                share[0] ^= 1;
            }
        }),
    );
    network.run_until(1.0);
    assert!(
        matches!(network.peers[0].error, Some(Error::Protocol(_)))
            && network.room(0).session().is_none()
    );
}

#[test]
fn a_nonsense_setup_is_refused_by_name() {
    let mut network = against(
        0,
        rewriting(|message| {
            if let Message::Start(start) = message {
                start.seats[0].setup = to_bytes(&0u32);
            }
        }),
    );
    network.run_until(1.0);
    assert_eq!(
        network.peers[1].error,
        Some(Error::BadSetup("no frames".into()))
    );
}
