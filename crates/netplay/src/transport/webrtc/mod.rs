//! WebRTC, with connections of its own for each other peer, so that one's failure ends no other.
//!
//! `matchbox` or `nostr` finds the peers and carries their signals, `mesh` starts a `link` to each,
//! and a link chooses between two lanes. Only lanes, websockets, timers and what runs the whole
//! differ between `native` and `browser`.

mod failover;
mod link;
mod matchbox;
mod mesh;
mod nostr;
#[cfg_attr(target_family = "wasm", path = "browser/mod.rs")]
#[cfg_attr(not(target_family = "wasm"), path = "native/mod.rs")]
mod platform;
mod signal;
mod websocket;

use std::time::Duration;

use futures::channel::mpsc::{UnboundedReceiver, UnboundedSender, unbounded};

use self::platform::Runner;
use super::{Address, Channel, Incoming, PeerId, Transport};
use crate::Error;

/// Direct connections to everyone in a room, on the desktop or in a browser.
///
/// In a browser it keeps time by the calls to [`poll`](Transport::poll), so it works in a hidden
/// tab for as long as those go on. It is `Send` only on the desktop.
pub struct WebRtc {
    commands: UnboundedSender<Command>,
    news: UnboundedReceiver<Incoming>,
    /// Dropped last: the end of `commands` is what stops it.
    runner: Runner,
}

enum Command {
    Send(PeerId, Channel, Vec<u8>),
    Disconnect(PeerId),
}

impl WebRtc {
    /// The name of the thread that runs the connections on the desktop. matchbox panics there when
    /// a peer's offer is malformed; that ends only that peer's connection, so a panic hook may keep
    /// quiet about it.
    #[doc(hidden)]
    pub const THREAD_NAME: &str = "twinwell-webrtc";

    /// Starts to join a room, in the background.
    pub fn join(address: &Address) -> Result<Self, Error> {
        let ((commands, commands_in), (news_out, news)) = (unbounded(), unbounded());
        let address = address.clone();
        let runner = Runner::start(move || mesh::run(address, commands_in, news_out))?;
        Ok(Self {
            commands,
            news,
            runner,
        })
    }

    fn command(&mut self, command: Command) {
        let _ = self.commands.unbounded_send(command);
        self.runner.nudge();
    }
}

impl Transport for WebRtc {
    fn poll(&mut self, _now: Duration) -> Option<Incoming> {
        self.runner.nudge();
        self.news.try_recv().ok()
    }

    fn send(&mut self, peer: PeerId, channel: Channel, bytes: Vec<u8>) {
        self.command(Command::Send(peer, channel, bytes));
    }

    fn disconnect(&mut self, peer: PeerId) {
        self.command(Command::Disconnect(peer));
    }
}
