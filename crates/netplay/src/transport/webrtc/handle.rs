//! The game's end of the WebRTC transport.
//!
//! WebRTC is asynchronous and a [`Transport`] may not block, so the work is done by a background
//! task. This end only puts commands on one queue, and takes events from another.

use std::{collections::BTreeSet, time::Duration};

use futures::channel::mpsc::{TryRecvError, UnboundedReceiver, UnboundedSender, unbounded};

use super::{
    mesh::{self, Command},
    platform::{self, Runner},
    task::post,
};
use crate::{Address, Advice, Channel, Detail, Error, Incoming, PeerId, Transport, Via};

/// Connections to everyone in a room, on the desktop or in a browser.
///
/// A Twinwell relay carries the traffic until there is a direct connection, and whenever that fails.
/// With such a relay, only a peer that is [seated](Advice::Seated) is connected to directly.
///
/// In a browser it keeps time by the calls to [`poll`](Transport::poll), so it works in a hidden
/// tab for as long as those go on. It is `Send` only on the desktop.
///
/// If its thread panics, every peer is reported as [`Incoming::Left`], and then discovery ends with
/// [`Error::Internal`].
pub struct WebRtc {
    commands: UnboundedSender<Command>,
    events: UnboundedReceiver<Incoming>,
    /// The peers that were reported as found, and not yet as gone.
    peers: BTreeSet<PeerId>,
    /// Must be dropped after `commands`: it waits for the task, which stops when that queue ends.
    runner: Runner,
}

impl WebRtc {
    /// The name of the thread that runs the connections on the desktop. A panic hook may keep quiet
    /// about this thread. matchbox panics there when a peer's offer is malformed, which ends only
    /// that peer's connection. Any other panic is reported as [`Error::Internal`].
    #[doc(hidden)]
    pub const THREAD_NAME: &str = "twinwell-webrtc";

    /// Starts to join a room, in the background.
    pub fn join(address: &Address) -> Result<Self, Error> {
        let mut address = address.clone();
        let mut not_carried = Error::NotCarried;
        if let Err(error) = platform::check_webrtc_is_available() {
            // A relay that carries the match needs no WebRTC.
            address = match address.via {
                Via::Direct => return Err(error),
                Via::Auto | Via::Relay => address.with_via(Via::Relay).or(Err(error.clone()))?,
            };
            not_carried = error;
        }
        Self::start(move |commands, events| mesh::run(address, not_carried, commands, events))
    }

    fn start<F: Future<Output = ()> + 'static>(
        task: impl FnOnce(UnboundedReceiver<Command>, UnboundedSender<Incoming>) -> F + Send + 'static,
    ) -> Result<Self, Error> {
        let (commands, task_commands) = unbounded();
        let (task_events, events) = unbounded();
        // Said here, so that the room knows it from its first update.
        post(&task_events, Incoming::Detail(Detail::FindingRelays));
        let runner = Runner::start(Self::THREAD_NAME, move || task(task_commands, task_events))?;
        Ok(Self {
            commands,
            events,
            peers: BTreeSet::new(),
            runner,
        })
    }

    fn command(&mut self, command: Command) {
        post(&self.commands, command);
        self.runner.run_due_work();
    }

    fn track_peers(&mut self, event: &Incoming) {
        match event {
            Incoming::Found { peer, .. } => {
                let is_new = self.peers.insert(*peer);
                debug_assert!(is_new, "{peer:?} was found twice");
            }
            Incoming::Unreachable(peer) | Incoming::Left(peer) => {
                let was_known = self.peers.remove(peer);
                debug_assert!(was_known, "{peer:?} ended twice, or was never found");
            }
            _ => {}
        }
    }

    /// Reports what a task that has panicked cannot. Its connections went with it, and a room would
    /// wait for ever for a peer that was still connecting.
    fn poll_after_panic(&mut self) -> Option<Incoming> {
        if !self.runner.has_finished() {
            // The cause is not known yet, and the room should learn it together with the losses.
            return None;
        }
        match self.peers.pop_first() {
            Some(peer) => Some(Incoming::Left(peer)),
            None => self.runner.take_failure().map(Incoming::DiscoveryEnded),
        }
    }
}

impl Transport for WebRtc {
    fn poll(&mut self, _now: Duration) -> Option<Incoming> {
        self.runner.run_due_work();
        match self.events.try_recv() {
            Ok(event) => {
                self.track_peers(&event);
                Some(event)
            }
            Err(TryRecvError::Empty) => None,
            // The task never returns while `commands` exists.
            Err(TryRecvError::Closed) => self.poll_after_panic(),
        }
    }

    fn send(&mut self, peer: PeerId, channel: Channel, bytes: Vec<u8>) {
        self.command(Command::Send(peer, channel, bytes));
    }

    fn disconnect(&mut self, peer: PeerId) {
        self.command(Command::Disconnect(peer));
    }

    fn advise(&mut self, advice: Advice) {
        self.command(Command::Advise(advice));
    }
}

#[cfg(all(test, not(target_family = "wasm")))]
mod tests {

    use super::*;
    use crate::{Profile, Room, test_game::Tally};

    /// A transport whose thread has reported these events, and then panicked.
    fn panicked_after(reported: Vec<Incoming>) -> WebRtc {
        let transport = WebRtc::start(|_commands, events| async move {
            for event in reported {
                post(&events, event);
            }
            panic!("a bug");
        });
        let transport = transport.unwrap();
        while !transport.runner.has_finished() {
            std::thread::yield_now();
        }
        transport
    }

    fn found(id: u64, earlier: bool) -> Incoming {
        Incoming::Found {
            peer: PeerId(id),
            earlier,
        }
    }

    #[test]
    fn a_panic_ends_each_remaining_peer_and_then_discovery() {
        let reported = vec![
            found(1, false),
            found(2, false),
            Incoming::Unreachable(PeerId(1)),
        ];
        let mut transport = panicked_after(reported);

        let events: Vec<_> = std::iter::from_fn(|| transport.poll(Duration::ZERO)).collect();
        assert!(
            matches!(
                &events[4..],
                [Incoming::Left(PeerId(2)), Incoming::DiscoveryEnded(Error::Internal(cause))]
                    if cause == "a bug"
            ),
            "{events:?}"
        );
    }

    #[test]
    fn a_panic_fails_the_lobby_whoever_was_in_it() {
        for reported in [
            vec![],
            vec![found(1, false)],
            vec![found(1, true)],
            vec![found(1, true), Incoming::Connected(PeerId(1))],
        ] {
            let case = format!("{reported:?}");
            let profile = Profile::new("", 9);
            let mut room = Room::<Tally>::join(panicked_after(reported), &profile).unwrap();

            let mut times = (1..60).map(Duration::from_secs);
            let error = times.find_map(|now| room.update(now, |_| 0).err());
            assert_eq!(error, Some(Error::Internal("a bug".into())), "{case}");
        }
    }
}
