//! Who is in which room. Rooms share nothing, and exist only while someone is in them.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use axum::extract::ws::Utf8Bytes;
use matchbox_protocol::{PeerEvent, PeerId};
use serde_json::Value;
use tokio::sync::mpsc;

/// Eight players and two dozen spectators.
pub(crate) const MAX_ROOM_SIZE: usize = 32;
/// A full room's offers and candidates fit. A client that reads nothing loses the rest.
const OUTBOX_MESSAGES: usize = 512;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct RoomKey {
    pub(crate) name: String,
    /// For quick match: every so many arrivals get a room to themselves.
    pub(crate) group_size: Option<usize>,
}

type Room = Arc<Mutex<Vec<Member>>>;

struct Member {
    id: PeerId,
    outbox: mpsc::Sender<Utf8Bytes>,
}

/// The rooms that a newcomer can enter. A complete quick-match group is not among them.
#[derive(Clone, Default)]
pub(crate) struct Rooms(Arc<Mutex<HashMap<RoomKey, Room>>>);

/// A place in a room, which is given up when this is dropped.
pub(crate) struct Membership {
    id: PeerId,
    key: RoomKey,
    room: Room,
    rooms: Rooms,
}

impl Rooms {
    pub(crate) fn open_count(&self) -> usize {
        lock(&self.0).len()
    }

    /// Returns the place, and the messages for its client. `None` if the room is full.
    pub(crate) fn enter(&self, key: RoomKey) -> Option<(Membership, mpsc::Receiver<Utf8Bytes>)> {
        let mut open = lock(&self.0);
        let room = open.entry(key.clone()).or_default().clone();
        let mut members = lock(&room);
        if members.len() >= MAX_ROOM_SIZE {
            return None;
        }

        let id = PeerId(uuid::Uuid::new_v4());
        let (outbox, messages) = mpsc::channel(OUTBOX_MESSAGES);
        let newcomer = Member { id, outbox };
        newcomer.send(&PeerEvent::IdAssigned(id));
        for member in members.iter() {
            member.send(&PeerEvent::NewPeer(id));
        }
        members.push(newcomer);

        if key.group_size == Some(members.len()) {
            open.remove(&key);
        }
        let membership = Membership {
            id,
            key,
            room: room.clone(),
            rooms: self.clone(),
        };
        Some((membership, messages))
    }
}

impl Membership {
    /// A signal for someone who is not in this room is dropped.
    pub(crate) fn signal(&self, receiver: PeerId, data: Value) {
        let members = lock(&self.room);
        if let Some(member) = members.iter().find(|member| member.id == receiver) {
            member.send(&PeerEvent::Signal {
                sender: self.id,
                data,
            });
        }
    }
}

impl Drop for Membership {
    fn drop(&mut self) {
        // In the same order as `enter` locks them.
        let mut open = lock(&self.rooms.0);
        let mut members = lock(&self.room);
        members.retain(|member| member.id != self.id);
        for member in members.iter() {
            member.send(&PeerEvent::PeerLeft(self.id));
        }

        // For quick match, the key may by now stand for the next group's room.
        let is_open = open
            .get(&self.key)
            .is_some_and(|room| Arc::ptr_eq(room, &self.room));
        if is_open && members.is_empty() {
            open.remove(&self.key);
        }
    }
}

impl Member {
    fn send(&self, event: &PeerEvent<Value>) {
        let text = serde_json::to_string(event).expect("an event is ids and JSON");
        if let Err(error) = self.outbox.try_send(text.into()) {
            tracing::trace!("dropping a message for a client: {error}");
        }
    }
}

/// One client's panic must not take its room with it.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
