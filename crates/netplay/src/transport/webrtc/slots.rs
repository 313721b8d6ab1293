//! The two WebRTC connections to one peer. Each is replaced by a later attempt, when it has died.

use futures::{
    StreamExt,
    stream::{AbortHandle, LocalBoxStream, SelectAll, abortable},
};
use tracing::debug;

use super::{event::ConnectionEvent, platform::Connection, signal::Signal};
use crate::{
    Channel, PeerId,
    transport::{failover::Path, ice::IceServers},
};

/// One connection's offer and candidates are a few dozen signals.
const MAX_SIGNALS: u32 = 100;

/// Too short to be a reliable message, so a peer of any version skips it.
const HELLO: &[u8] = &[0];

/// The events of every connection to every peer, each with its peer and attempt.
pub(super) type ConnectionEvents =
    SelectAll<LocalBoxStream<'static, (PeerId, u32, ConnectionEvent)>>;

pub(super) struct Slots {
    peer: PeerId,
    /// At most one for each of `Path::Main` and `Path::Spare`.
    slots: Vec<Slot>,
    next_attempt: u32,
}

pub(super) struct Slot {
    pub(super) path: Path,
    pub(super) attempt: u32,
    has_opened_here: bool,
    has_heard_peer: bool,
    pub(super) connection: Connection,
    signals_received: u32,
    events: AbortHandle,
}

impl Slots {
    pub(super) fn new(peer: PeerId) -> Self {
        Self {
            peer,
            slots: Vec::new(),
            next_attempt: 0,
        }
    }

    pub(super) fn next_attempt(&self) -> u32 {
        self.next_attempt
    }

    pub(super) fn on_path(&self, path: Path) -> Option<&Slot> {
        self.slots.iter().find(|slot| slot.path == path)
    }

    pub(super) fn of_attempt(&mut self, attempt: u32) -> Option<&mut Slot> {
        self.slots.iter_mut().find(|slot| slot.attempt == attempt)
    }

    /// The path of the connection that has yet to open, if there is one.
    pub(super) fn opening(&self) -> Option<Path> {
        Some(self.slots.iter().find(|slot| !slot.is_open())?.path)
    }

    pub(super) fn close(&mut self, path: Path) {
        self.slots.retain(|slot| slot.path != path);
    }

    /// Puts a new connection on this path. Its events go to `all_events`.
    pub(super) fn replace(
        &mut self,
        path: Path,
        attempt: u32,
        ice: &IceServers,
        all_events: &mut ConnectionEvents,
    ) -> &Slot {
        debug!(
            peer = self.peer.0,
            ?path,
            attempt,
            "trying for a connection"
        );
        self.close(path);
        self.next_attempt = attempt.saturating_add(1);

        let (connection, events) = Connection::new(ice);
        let (events, abort) = abortable(events);
        let peer = self.peer;
        all_events.push(
            events
                .map(move |event| (peer, attempt, event))
                .boxed_local(),
        );
        self.slots.push_mut(Slot {
            path,
            attempt,
            has_opened_here: false,
            has_heard_peer: false,
            connection,
            signals_received: 0,
            events: abort,
        })
    }
}

impl Slot {
    /// Whether both ends have opened it.
    ///
    /// If a packet reaches the desktop's WebRTC library before that has opened the channel, the
    /// channel becomes ordered and reliable for good. Under loss, a match then stalls all the time. So
    /// each end first says hello on the channel that is reliable anyway, and waits for the other's.
    pub(super) fn is_open(&self) -> bool {
        self.has_opened_here && self.has_heard_peer
    }

    pub(super) fn on_opened_here(&mut self) {
        if !std::mem::replace(&mut self.has_opened_here, true) {
            self.connection.send(Channel::Reliable, HELLO.into());
        }
    }

    pub(super) fn on_packet(&mut self) {
        self.has_heard_peer = true;
    }

    /// A signal's text holds addresses and keys, so only its kind is logged.
    pub(super) fn apply_signal(&mut self, signal: Signal) {
        self.signals_received += 1;
        if self.signals_received > MAX_SIGNALS {
            self.signals_received = MAX_SIGNALS;
            return;
        }
        let kind = match signal {
            Signal::IceCandidate(_) => "a candidate",
            Signal::Offer(_) => "an offer",
            Signal::Answer(_) => "an answer",
        };
        debug!(self.attempt, "received {kind}");
        self.connection.apply_signal(signal);
    }
}

impl Drop for Slot {
    /// On the desktop, a connection lives for as long as its events do.
    fn drop(&mut self) {
        self.events.abort();
    }
}
