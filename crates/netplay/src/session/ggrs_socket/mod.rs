//! The socket that ggrs talks to. This module is all that knows ggrs's private messages.
//!
//! ggrs trusts its peers: many a packet can make it panic or exhaust its memory. Its packets are
//! also large. So none crosses the network. The session exchanges inputs in its own ticks, and this
//! socket plays each opponent's part towards ggrs.
//!
//! ggrs needs to know only when an input has come, and whether it was predicted. So its input is a
//! [`ChangeCount`]. It predicts that the count stays the same, and rolls back when it does not.
//!
//! ggrs is pinned to one version. `tests.rs` fails if another lays out its messages differently.

mod message;
#[cfg(test)]
mod tests;

use std::sync::{Arc, Mutex, MutexGuard};

use self::message::{Body, ConnectionStatus};

/// How many of a seat's inputs have differed from their prediction. It wraps.
pub(super) type ChangeCount = u8;

/// ggrs owns one clone, and the session another. An address is a seat.
#[derive(Clone)]
pub(super) struct GgrsSocket(Arc<Mutex<State>>);

struct State {
    /// One for each seat. Ours is unused.
    remotes: Vec<Remote>,
    /// What ggrs has yet to read, and from which seat.
    inbox: Vec<(usize, ggrs::Message)>,
    is_synchronising: bool,
}

/// What ggrs has been given of one seat's inputs.
#[derive(Clone, Default)]
struct Remote {
    frames: u32,
    changes: ChangeCount,
}

impl GgrsSocket {
    pub(super) fn new(seats: usize) -> Self {
        Self(Arc::new(Mutex::new(State {
            remotes: vec![Remote::default(); seats],
            inbox: Vec::new(),
            is_synchronising: true,
        })))
    }

    /// From now on, nothing that ggrs sends needs an answer.
    pub(super) fn end_synchronisation(&self) {
        self.state().is_synchronising = false;
    }

    pub(super) fn delivered_frames(&self, seat: usize) -> u32 {
        self.state().remotes[seat].frames
    }

    /// Gives ggrs a seat's next inputs: for each, whether it differs from its prediction.
    pub(super) fn deliver(&self, seat: usize, are_changes: impl Iterator<Item = bool>) {
        let state = &mut *self.state();
        let seats = state.remotes.len();
        let remote = &mut state.remotes[seat];
        let start_frame = remote.frames as i32;

        // ggrs writes each input as its length (`u16`), and then its bytes XORed with those before.
        let mut deltas = Vec::new();
        for is_change in are_changes {
            let changes = remote.changes.wrapping_add(is_change.into());
            deltas.extend([1, 0, changes ^ remote.changes]);
            remote.changes = changes;
            remote.frames += 1;
        }
        if deltas.is_empty() {
            return;
        }

        // ggrs's handling of disconnects can panic, so it is told that everyone is connected.
        let connected = ConnectionStatus {
            disconnected: false,
            last_frame: ggrs::NULL_FRAME,
        };
        let input = Body::Input {
            peer_connect_status: vec![connected; seats],
            disconnect_requested: false,
            start_frame,
            // This acknowledges all of ggrs's own inputs, so that it never packs many.
            ack_frame: i32::MAX,
            bytes: bitfield_rle::encode(deltas),
        };
        state.inbox.push((seat, input.into_ggrs()));
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().expect("no code panics with this lock")
    }
}

impl ggrs::NonBlockingSocket<usize> for GgrsSocket {
    fn send_to(&mut self, message: &ggrs::Message, &seat: &usize) {
        let mut state = self.state();
        if state.is_synchronising
            && let Body::SyncRequest { random_request } = Body::from_ggrs(message)
        {
            let reply = Body::SyncReply {
                random_reply: random_request,
            };
            state.inbox.push((seat, reply.into_ggrs()));
        }
    }

    fn receive_all_messages(&mut self) -> Vec<(usize, ggrs::Message)> {
        std::mem::take(&mut self.state().inbox)
    }
}
