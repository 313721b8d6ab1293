//! A peer whose packets are tampered with. Nothing that it sends may panic or hang the other.

use std::time::Duration;

use twinwell_codec::decode;
use twinwell_core::Mulberry32;
use twinwell_replay::Ending;

use super::network::Network;
use crate::{
    Channel, Error, Incoming, PeerId, Profile, Room, Transport,
    test_game::Tally,
    transport::Memory,
    wire::{FrameChecksum, MAX_TICK_FRAMES, Message, Tick, to_bytes},
};

/// Turns one outgoing packet into any number of them.
type Tamper = Box<dyn FnMut(Channel, Vec<u8>) -> Vec<Vec<u8>>>;

struct Tampered {
    inner: Memory,
    tamper: Tamper,
}

impl Transport for Tampered {
    fn poll(&mut self, now: Duration) -> Option<Incoming> {
        self.inner.poll(now)
    }

    fn send(&mut self, peer: PeerId, channel: Channel, bytes: Vec<u8>) {
        for bytes in (self.tamper)(channel, bytes) {
            self.inner.send(peer, channel, bytes);
        }
    }

    fn disconnect(&mut self, peer: PeerId) {
        self.inner.disconnect(peer);
    }
}

/// Two players and a spectator on a perfect network. The player at `hostile` tampers.
fn against(hostile: usize, tamper: Tamper) -> Network {
    let mut mesh = Memory::mesh(3);
    let spectator = mesh.remove(2);
    let inner = mesh.remove(hostile);
    let honest = mesh.remove(0);

    let profile = Profile::<Tally>::new("", 90);
    let mut network = Network::new("PPS", 1, &[]);
    network.peers[hostile].room = Some(Room::join(Tampered { inner, tamper }, &profile).unwrap());
    network.peers[1 - hostile].room = Some(Room::join(honest, &profile).unwrap());
    network.peers[2].room = Some(Room::spectate(spectator));
    network.room(0).set_ready(true);
    network.room(1).set_ready(true);
    network
}

fn rewriting_messages(rewrite: fn(&mut Message)) -> Tamper {
    Box::new(move |channel, bytes| match (channel, decode(&bytes)) {
        (Channel::Reliable, Some(mut message)) => {
            rewrite(&mut message);
            vec![to_bytes(&message)]
        }
        _ => vec![bytes],
    })
}

fn mangle(mut bytes: Vec<u8>, rng: &mut Mulberry32) -> Vec<u8> {
    const HUGE_VARINT: [u8; 9] = [253, 255, 255, 255, 255, 255, 255, 255, 127];
    let at = rng.below(bytes.len() as u32) as usize;
    match rng.below(6) {
        0 => bytes.truncate(at),
        1 => drop(bytes.splice(at..at, HUGE_VARINT)),
        2 => bytes.resize(70_000, 255),
        _ => {
            for byte in bytes.iter_mut().skip(at).take(2) {
                *byte = rng.below(256) as u8;
            }
        }
    }
    bytes
}

fn forge_frame(near: u32, rng: &mut Mulberry32) -> u32 {
    match rng.below(4) {
        0 => [0, 129, i32::MAX as u32, u32::MAX][rng.below(4) as usize],
        1 => near,
        _ => near.saturating_add_signed(rng.between(-30, 30)),
    }
}

/// Changes a packet, if it is a tick. Its first byte holds all of the match's id that a tick has.
fn rewrite_tick(bytes: &[u8], rewrite: impl FnOnce(&mut Tick<u16>)) -> Option<Vec<u8>> {
    let match_id = bytes[0].into();
    let mut tick = Tick::decode(bytes, match_id, 1, 0)?;
    rewrite(&mut tick);
    Some(tick.encode(match_id))
}

/// Well formed on the outside, and aimed at what ggrs takes on trust.
fn forge_tick(tick: &mut Tick<u16>, rng: &mut Mulberry32) {
    tick.first_frame = forge_frame(tick.first_frame, rng);
    tick.received_frames = forge_frame(tick.received_frames, rng);

    // A wrong checksum for a frame that is compared would only end the match early.
    let frame = forge_frame(tick.first_frame, rng);
    let is_compared = (frame as u16).is_multiple_of(20);
    tick.checksum = if is_compared {
        None
    } else {
        Some(FrameChecksum { frame, checksum: 0 })
    };

    let count = rng.below(MAX_TICK_FRAMES as u32 + 1) / (1 + 20 * rng.below(2));
    match rng.below(3) {
        0 => tick.inputs[0] = vec![None; count as usize],
        1 => tick.inputs[0] = vec![Some(0); count as usize],
        _ => {}
    }
}

#[derive(Clone, Copy)]
enum Fuzz {
    ForgeTicks,
    MangleDatagrams,
    MangleMessages,
}

/// Sends bad packets ahead of each real one.
fn fuzzing(fuzz: Fuzz, seed: u32) -> Tamper {
    let mut rng = Mulberry32::new(seed);
    Box::new(move |channel, bytes| {
        let mut packets = Vec::new();
        match (fuzz, channel) {
            (Fuzz::ForgeTicks, Channel::Unreliable) => {
                for _ in 0..3 {
                    packets.extend(rewrite_tick(&bytes, |tick| forge_tick(tick, &mut rng)));
                }
            }
            (Fuzz::MangleDatagrams, Channel::Unreliable) => {
                packets.push(mangle(bytes.clone(), &mut rng));
            }
            (Fuzz::MangleMessages, Channel::Reliable) if rng.below(8) == 0 => {
                packets.push(mangle(bytes.clone(), &mut rng));
            }
            _ => {}
        }
        packets.push(bytes);
        packets
    })
}

#[test]
fn fuzzed_packets_never_panic_or_hang_a_match() {
    let fuzzes = [
        Fuzz::ForgeTicks,
        Fuzz::MangleDatagrams,
        Fuzz::MangleMessages,
    ];
    let mut endings = Vec::new();
    for seed in 0..90 {
        let hostile = seed as usize % 2;
        let honest = 1 - hostile;
        let mut network = against(hostile, fuzzing(fuzzes[seed as usize % 3], seed));

        let mut time = 3.0;
        network.run_until(time);
        while time < 45.0 && !network.room(honest).can_leave() {
            time += 1.0;
            network.run_until(time);
        }
        assert!(network.room(honest).can_leave(), "seed {seed} hangs");
        if let Some(session) = network.room(honest).session() {
            endings.extend(session.replay().ending());
        }
    }
    // Some forgeries were believed, so they did reach ggrs. Junk alone stops nothing.
    assert!(endings.contains(&Ending::Desync), "{endings:?}");
    assert!(endings.contains(&Ending::Finished), "{endings:?}");
}

#[test]
fn a_peer_that_plays_on_without_acknowledging_is_timed_out() {
    let tamper: Tamper = Box::new(|_, bytes| {
        let rewritten = rewrite_tick(&bytes, |tick| tick.received_frames = 0);
        vec![rewritten.unwrap_or(bytes)]
    });
    let mut network = against(1, tamper);
    network.run_until(20.0);
    network.assert_ending(&[0], Ending::Interrupted);
}

#[test]
fn a_flood_of_junk_changes_nothing() {
    let tamper: Tamper = Box::new(|channel, bytes| {
        let mut packets = match channel {
            Channel::Unreliable => vec![vec![1, 2, 3]; 3000],
            Channel::Reliable => Vec::new(),
        };
        packets.push(bytes);
        packets
    });
    let mut network = against(1, tamper);
    network.run_until(4.0);
    network.assert_same_replay(&[0, 1, 2], Ending::Finished);
}

#[test]
fn a_share_that_does_not_match_its_commitment_is_refused() {
    let tamper = rewriting_messages(|message| {
        if let Message::Reveal(reveal) = message {
            reveal.share[0] ^= 1;
        }
    });
    let mut network = against(1, tamper);
    network.run_until(1.0);
    assert!(matches!(network.peers[0].error, Some(Error::Protocol(_))));
    assert!(network.room(0).session().is_none());
}

#[test]
fn a_start_that_seats_nobody_as_its_creator_binds_no_guest() {
    let tamper = rewriting_messages(|message| {
        if let Message::Start(start) = message {
            start.entries[0].token ^= 1;
        }
    });
    let mut network = against(0, tamper);
    network.run_until(16.0);
    assert_eq!(network.peers[1].error, None);
    assert!(
        network
            .room(1)
            .members()
            .iter()
            .any(|member| member.is_local && member.ready)
    );
}

#[test]
fn a_nonsense_setup_is_refused_by_name() {
    let tamper = rewriting_messages(|message| {
        if let Message::Setup(setup) = message {
            *setup = to_bytes(&0u32);
        }
    });
    let mut network = against(0, tamper);
    network.run_until(1.0);
    let expected = Error::BadSetup("the other side's setup is invalid: no frames".into());
    assert_eq!(network.peers[1].error, Some(expected));
}
