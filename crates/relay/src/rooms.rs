//! Who is in which room, and what passes between them. A room exists only while someone is in it.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
};

use matchbox_protocol::PeerId;
use serde_json::Value;

use crate::{
    lock::lock,
    metrics::{Dropped, Metrics},
    outbox::Outbox,
    protocol::{Event, Identity, Packet},
    refusal::Refusal,
};

/// Eight players and two dozen spectators.
pub(crate) const MAX_ROOM_SIZE: usize = 32;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct RoomKey {
    pub(crate) name: String,
    /// For quick match: every so many arrivals get a room to themselves.
    pub(crate) group_size: Option<usize>,
}

impl RoomKey {
    /// The quick-match queue that this room belongs to. What follows a `~` names the rules, and
    /// those who wait under any rules are counted together.
    fn queue(&self) -> Option<&str> {
        self.group_size?;
        self.name.split('~').next()
    }
}

/// The members, in order of arrival.
type Room = Arc<Mutex<Vec<Member>>>;

struct Member {
    identity: Identity,
    outbox: Arc<Outbox>,
}

#[derive(Clone)]
pub(crate) struct Rooms {
    /// Locked before any room is.
    directory: Arc<Mutex<Directory>>,
    carries: bool,
    metrics: Arc<Metrics>,
}

#[derive(Default)]
struct Directory {
    /// The rooms that a newcomer can enter. A complete quick-match group is not among them.
    open: HashMap<RoomKey, Room>,
    /// For each quick-match queue, the members of its open rooms.
    waiting: HashMap<String, usize>,
}

/// A place in a room, which is given up when this is dropped.
pub(crate) struct Membership {
    id: PeerId,
    outbox: Arc<Outbox>,
    key: RoomKey,
    room: Room,
    rooms: Rooms,
}

impl Rooms {
    pub(crate) fn new(carries: bool, metrics: Arc<Metrics>) -> Self {
        Self {
            directory: Arc::default(),
            carries,
            metrics,
        }
    }

    pub(crate) fn open_count(&self) -> usize {
        lock(&self.directory).open.len()
    }

    /// In all quick-match queues together.
    pub(crate) fn waiting_count(&self) -> usize {
        lock(&self.directory).waiting.values().sum()
    }

    pub(crate) fn enter(&self, key: RoomKey, identity: Identity) -> Result<Membership, Refusal> {
        let mut directory = lock(&self.directory);
        let room = directory.open.entry(key.clone()).or_default().clone();
        let mut members = lock(&room);
        let outbox = Arc::new(Outbox::default());
        let newcomer = Member {
            identity,
            outbox: outbox.clone(),
        };
        let size_before = members.len();
        let admitted = self.admit(&mut members, newcomer);
        directory.on_resized(&key, size_before, members.len());
        admitted?;

        let id = identity.id;
        let mut peers = Vec::new();
        let mut later = Vec::new();
        let mut side = &mut peers;
        for member in members.iter() {
            if member.identity.id == id {
                side = &mut later;
            } else {
                member.outbox.push_event(&Event::NewPeer(id));
                side.push(member.identity.id);
            }
        }
        outbox.push_event(&if identity.is_keyed {
            Event::Welcome {
                id,
                carries: self.carries,
                peers,
                later,
                waiting: directory.waiting_with(&key),
            }
        } else {
            Event::IdAssigned(id)
        });
        Ok(Membership {
            id,
            outbox,
            key,
            room: room.clone(),
            rooms: self.clone(),
        })
    }

    fn admit(&self, members: &mut Vec<Member>, newcomer: Member) -> Result<(), Refusal> {
        let Identity { id, is_keyed } = newcomer.identity;
        // Where matches are carried, players show their address only to a seated opponent. A plain
        // client cannot ask for a seat without that address, so the two kinds cannot meet.
        let is_other_kind = |member: &Member| member.identity.is_keyed != is_keyed;
        if self.carries && members.first().is_some_and(is_other_kind) {
            return Err(refuse_other_version(members, is_keyed));
        }

        if let Some(former) = members.iter_mut().find(|member| member.identity.id == id) {
            former.outbox.close(Refusal::Replaced);
            *former = newcomer;
        } else if members.len() < MAX_ROOM_SIZE {
            members.push(newcomer);
        } else {
            return Err(Refusal::RoomFull);
        }
        Ok(())
    }
}

/// Lets the members know why a newcomer is turned away, and returns what to tell the newcomer.
fn refuse_other_version(members: &mut Vec<Member>, newcomer_is_keyed: bool) -> Refusal {
    if !newcomer_is_keyed {
        for member in members {
            member.outbox.push_event(&Event::OlderPeer);
        }
        return Refusal::ClientIsOlder;
    }
    // A plain client can be told only by closing it. Two or more may be in a match, so they stay.
    if let [alone] = &members[..] {
        alone.outbox.close(Refusal::ClientIsOlder);
        members.clear();
    }
    Refusal::RoomIsOlder
}

impl Directory {
    /// Follows a change to the size of an open room.
    fn on_resized(&mut self, key: &RoomKey, size_before: usize, size: usize) {
        let stays_open = size > 0 && key.group_size != Some(size);
        if !stays_open {
            self.open.remove(key);
        }
        let Some(queue) = key.queue() else {
            return;
        };
        let elsewhere = self.waiting_with(key) - size_before;
        let waiting = elsewhere + if stays_open { size } else { 0 };
        if waiting == 0 {
            self.waiting.remove(queue);
        } else {
            self.waiting.insert(queue.into(), waiting);
        }
    }

    fn waiting_with(&self, key: &RoomKey) -> usize {
        let waiting = key.queue().and_then(|queue| self.waiting.get(queue));
        waiting.copied().unwrap_or(0)
    }
}

impl Membership {
    pub(crate) fn outbox(&self) -> &Outbox {
        &self.outbox
    }

    pub(crate) fn answer_ping(&self) {
        let waiting = lock(&self.rooms.directory).waiting_with(&self.key);
        self.outbox.push_event(&Event::Pong { waiting });
    }

    /// A signal for someone who is not in this room is dropped.
    pub(crate) fn signal(&self, receiver: PeerId, data: Value) {
        if let Some(member) = self.find(&lock(&self.room), receiver) {
            member.outbox.push_event(&Event::Signal {
                sender: self.id,
                data,
            });
        }
    }

    /// Passes a packet on to its receiver. All game traffic that the relay carries comes this way.
    pub(crate) fn carry(&self, packet: &Packet) {
        let metrics = &self.rooms.metrics;
        if !self.rooms.carries {
            return metrics.count_dropped(Dropped::CarryingOff);
        }
        let members = lock(&self.room);
        let Some(receiver) = self.find(&members, packet.peer) else {
            return metrics.count_dropped(Dropped::NoReceiver);
        };
        debug_assert!(receiver.identity.is_keyed, "`admit` keeps the kinds apart");
        let forwarded = Packet {
            peer: self.id,
            payload: packet.payload,
        };
        if receiver.outbox.push_packet(forwarded.to_bytes()) {
            metrics.count_carried(packet.payload.len());
        } else {
            metrics.count_dropped(Dropped::QueueFull);
        }
    }

    /// A connection that has been replaced reaches nobody. Otherwise its last messages could arrive
    /// among the first of its successor.
    fn find<'a>(&self, members: &'a [Member], id: PeerId) -> Option<&'a Member> {
        if self.outbox.is_closed() {
            return None;
        }
        members.iter().find(|member| member.identity.id == id)
    }
}

impl Drop for Membership {
    fn drop(&mut self) {
        let mut directory = lock(&self.rooms.directory);
        let mut members = lock(&self.room);
        let is_this = |member: &Member| Arc::ptr_eq(&member.outbox, &self.outbox);
        let Some(index) = members.iter().position(is_this) else {
            // It was replaced, or put out.
            return;
        };
        members.remove(index);
        for member in members.iter() {
            member.outbox.push_event(&Event::PeerLeft(self.id));
        }

        // For quick match, the key may by now stand for the next group's room.
        let open_room = directory.open.get(&self.key);
        if open_room.is_some_and(|room| Arc::ptr_eq(room, &self.room)) {
            directory.on_resized(&self.key, members.len() + 1, members.len());
        }
    }
}
