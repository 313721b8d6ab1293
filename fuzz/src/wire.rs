//! Packets from another peer.
//!
//! Random bytes would never get past the greeting. So two players and a spectator play a short,
//! real, signed match, and the fuzzer's bytes say how one player's packets are tampered with on their way.

use std::{cell::RefCell, collections::VecDeque, rc::Rc, time::Duration};

use serde::{Deserialize, Serialize};
use twinwell_core::Simulation;
use twinwell_netplay::{Channel, Incoming, PeerId, Profile, Room, Transport};
use twinwell_replay::{
    Ending,
    signing::{SecretKey, Signatures},
};

const PEERS: usize = 3;
const SPECTATOR: usize = 2;
const FRAME: Duration = Duration::from_millis(17);
/// Enough for the match, if nothing holds it up.
const FRAMES_AT_FULL_RATE: u32 = 150;
/// After that, time jumps by a second, until every time-out has had its turn.
const SECONDS_OF_WAITING: u32 = 60;

/// Returns whether the honest player's match was played to its end.
pub fn check(bytes: &[u8]) -> bool {
    let Some((first, edits)) = bytes.split_first() else {
        return false;
    };
    // The room's creator and its guest send different messages.
    let tamperer = usize::from(first % 2);
    let honest = 1 - tamperer;
    let mut rooms = enter_rooms(tamperer, Edit::list(edits));

    let mut now = Duration::ZERO;
    for update in 0..FRAMES_AT_FULL_RATE + SECONDS_OF_WAITING {
        if update < FRAMES_AT_FULL_RATE {
            now += FRAME;
        } else {
            now += Duration::from_secs(1);
        }
        for room in &mut rooms {
            // A refusal is a fine answer to tampering.
            let _refusal = room.update(now, |turn| turn.state.frame * 40);
        }
        let session = rooms[honest].session();
        if session.is_some() && rooms.iter().all(Room::can_leave) {
            break;
        }
    }

    if let Some(broadcast) = rooms[SPECTATOR].broadcast() {
        Signatures::read(broadcast.replay()).expect("a spectator keeps no wrong signature");
    }
    let Some(session) = rooms[honest].session() else {
        return false;
    };
    let replay = session.replay();
    Signatures::read(replay).expect("an honest peer keeps no wrong signature");
    if replay.ending().is_some() {
        replay.verify().expect("an honest peer's replay verifies");
    }
    replay.ending() == Some(Ending::Finished)
}

fn enter_rooms(tamperer: usize, edits: Vec<Edit>) -> Vec<Room<Sum>> {
    let inboxes = Rc::new(RefCell::new(std::array::from_fn(introductions)));
    let mut rooms = Vec::new();
    for index in 0..PEERS {
        let mut wire = Wire {
            index,
            inboxes: inboxes.clone(),
            edits: Vec::new(),
            sent_packets: 0,
        };
        if index == tamperer {
            wire.edits.clone_from(&edits);
        }
        let mut room = if index == SPECTATOR {
            Room::spectate(wire)
        } else {
            let mut profile = Profile::new("Player", 45);
            profile.key = Some(SecretKey::from_bytes([index as u8; 32]));
            Room::join(wire, &profile).expect("the profile is valid")
        };
        room.set_ready(true);
        rooms.push(room);
    }
    rooms
}

/// What a transport tells a peer of the others.
fn introductions(index: usize) -> VecDeque<Incoming> {
    let mut inbox = VecDeque::new();
    for other in (0..PEERS).filter(|&other| other != index) {
        let peer = PeerId(other as u64);
        let earlier = other < index;
        inbox.push_back(Incoming::Found { peer, earlier });
        inbox.push_back(Incoming::Connected(peer));
    }
    inbox
}

/// A change to one packet: some bytes give way to others.
#[derive(Clone)]
struct Edit {
    /// Counts the packets that the peer has sent.
    packet: usize,
    offset: usize,
    removed_bytes: usize,
    inserted: Vec<u8>,
}

impl Edit {
    fn list(mut bytes: &[u8]) -> Vec<Self> {
        let mut edits = Vec::new();
        while let [packet, offset, removed, inserted, rest @ ..] = bytes {
            let (inserted, rest) = rest.split_at(rest.len().min(usize::from(*inserted)));
            edits.push(Self {
                packet: usize::from(*packet),
                offset: usize::from(*offset),
                removed_bytes: usize::from(*removed),
                inserted: inserted.into(),
            });
            bytes = rest;
        }
        edits
    }

    fn apply(&self, packet: &mut Vec<u8>) {
        let start = self.offset.min(packet.len());
        let end = (start + self.removed_bytes).min(packet.len());
        packet.splice(start..end, self.inserted.iter().copied());
    }
}

/// A transport with no delay or loss.
struct Wire {
    index: usize,
    inboxes: Rc<RefCell<[VecDeque<Incoming>; PEERS]>>,
    edits: Vec<Edit>,
    sent_packets: usize,
}

impl Wire {
    fn deliver(&self, to: PeerId, incoming: Incoming) {
        self.inboxes.borrow_mut()[to.0 as usize].push_back(incoming);
    }

    fn own_id(&self) -> PeerId {
        PeerId(self.index as u64)
    }
}

impl Transport for Wire {
    fn poll(&mut self, _now: Duration) -> Option<Incoming> {
        self.inboxes.borrow_mut()[self.index].pop_front()
    }

    fn send(&mut self, peer: PeerId, channel: Channel, mut bytes: Vec<u8>) {
        for edit in &self.edits {
            if edit.packet == self.sent_packets {
                edit.apply(&mut bytes);
            }
        }
        self.sent_packets += 1;
        self.deliver(peer, Incoming::Packet(self.own_id(), channel, bytes));
    }

    fn disconnect(&mut self, peer: PeerId) {
        self.deliver(peer, Incoming::Left(self.own_id()));
    }
}

/// A game that adds up its inputs, for as many frames as its setup says.
#[derive(Clone, Serialize, Deserialize)]
struct Sum {
    frame: u32,
    last_frame: u32,
    total: u32,
}

impl Simulation for Sum {
    type Setup = u8;
    type Input = u32;
    type Event = ();

    const NAME: &'static str = "sum";

    fn players(_: &u8) -> usize {
        2
    }

    fn start(frames: &u8, seed: u32) -> Self {
        Self {
            frame: 0,
            last_frame: u32::from(*frames),
            total: seed,
        }
    }

    fn step(&mut self, _: &u8, inputs: &[u32], _: &mut dyn FnMut(())) {
        self.frame += 1;
        for &input in inputs {
            self.total = self.total.wrapping_mul(31).wrapping_add(input);
        }
    }

    fn is_over(&self) -> bool {
        self.frame >= self.last_frame
    }
}

#[test]
fn the_match_is_played_to_its_end_unless_a_packet_is_ruined() {
    for tamperer in [0, 1] {
        assert!(check(&[tamperer]));
        let empty_the_greetings = [tamperer, 0, 0, 255, 0, 1, 0, 255, 0];
        assert!(!check(&empty_the_greetings));
    }
}
