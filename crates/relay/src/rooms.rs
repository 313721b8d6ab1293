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

/// A room's name, and for quick match the size of its groups.
pub(crate) type Key = (String, Option<usize>);
type Members = Arc<Mutex<Vec<(PeerId, mpsc::Sender<Utf8Bytes>)>>>;

/// The rooms that a newcomer can enter. A complete quick-match group is in none.
#[derive(Clone, Default)]
pub(crate) struct Rooms(Arc<Mutex<HashMap<Key, Members>>>);

/// A place in a room, given up on drop.
pub(crate) struct Membership {
    id: PeerId,
    key: Key,
    members: Members,
    rooms: Rooms,
}

impl Rooms {
    pub(crate) fn open_count(&self) -> usize {
        lock(&self.0).len()
    }

    /// `None` if the room is full.
    pub(crate) fn enter(&self, key: Key) -> Option<(Membership, mpsc::Receiver<Utf8Bytes>)> {
        let mut open = lock(&self.0);
        let members = open.entry(key.clone()).or_default().clone();
        let mut present = lock(&members);
        if present.len() >= MAX_ROOM_SIZE {
            return None;
        }
        let (id, (outbox, inbox)) = (PeerId(uuid::Uuid::new_v4()), mpsc::channel(OUTBOX_MESSAGES));
        send(&outbox, &PeerEvent::IdAssigned(id));
        present
            .iter()
            .for_each(|(_, outbox)| send(outbox, &PeerEvent::NewPeer(id)));
        present.push((id, outbox));
        if key.1 == Some(present.len()) {
            open.remove(&key);
        }
        drop(present);
        Some((
            Membership {
                id,
                key,
                members,
                rooms: self.clone(),
            },
            inbox,
        ))
    }
}

impl Membership {
    pub(crate) fn signal(&self, receiver: PeerId, data: Value) {
        if let Some((_, outbox)) = lock(&self.members).iter().find(|(id, _)| *id == receiver) {
            send(
                outbox,
                &PeerEvent::Signal {
                    sender: self.id,
                    data,
                },
            );
        }
    }
}

impl Drop for Membership {
    fn drop(&mut self) {
        let mut open = lock(&self.rooms.0);
        let mut present = lock(&self.members);
        present.retain(|(id, _)| *id != self.id);
        present
            .iter()
            .for_each(|(_, outbox)| send(outbox, &PeerEvent::PeerLeft(self.id)));
        if present.is_empty()
            && open
                .get(&self.key)
                .is_some_and(|it| Arc::ptr_eq(it, &self.members))
        {
            open.remove(&self.key);
        }
    }
}

fn send(outbox: &mpsc::Sender<Utf8Bytes>, event: &PeerEvent<Value>) {
    if let Ok(text) = serde_json::to_string(event) {
        let _ = outbox.try_send(text.into());
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
