//! A room's transport, and the peers that it leads to.

use std::time::Duration;

use super::peers::Peers;
use crate::Transport;

pub(super) struct Connection<T: Transport> {
    pub(super) peers: Peers,
    pub(super) transport: T,
}

impl<T: Transport> Connection<T> {
    pub(super) fn flush(&mut self, now: Duration) {
        self.peers.outbox().flush(&mut self.transport, now);
    }
}

impl<T: Transport> Drop for Connection<T> {
    fn drop(&mut self) {
        self.peers.say_goodbye(&mut self.transport);
    }
}
