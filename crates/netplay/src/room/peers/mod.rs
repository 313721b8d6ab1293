//! Who else is in the room. This greets each peer, drops those that are
//! incompatible or silent, and turns the bytes of the rest into [`PeerEvent`]s.

mod dropping;
mod receiving;
mod statuses;

use std::{collections::VecDeque, time::Duration};

use super::{
    feed::Feed,
    meeting::{Meeting, Stage},
    peer::{Identity, Peer},
    setup::EncodedSetup,
};
use crate::{
    Advice, Channel, Error, PeerId, Transport,
    outbox::Outbox,
    session::Ends,
    timer::{Deadline, Timer},
    wire::{Datagram, Greeting, Message, Token, to_bytes},
};

pub(super) enum PeerEvent {
    /// We and this peer have greeted each other, so we can send it messages.
    Greeted(PeerId),
    /// Only the match can decode it.
    Tick(PeerId, Vec<u8>),
    Datagram(PeerId, Datagram),
    /// Only a player's messages are passed on.
    Message(PeerId, Message),
    /// From a player or a spectator.
    GameMessage(PeerId, Vec<u8>),
    Gone {
        peer: PeerId,
        token: Option<Token>,
        departure: Departure,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Departure {
    SaidGoodbye,
    /// It fell silent or its connection ended, so it may come back.
    Lost,
    /// We would not, or could not, have it here.
    Dismissed,
}

pub(super) struct Peers {
    pub(super) meeting: Meeting,
    outbox: Outbox,
    greeting: Greeting,
    /// The one that our last status named.
    own_setup: Option<EncodedSetup>,
    /// In the order in which we found them.
    present: Vec<Peer>,
    refused: Vec<Refused>,
    /// The players who went with no goodbye, the latest first.
    lost: VecDeque<PeerId>,
    events: VecDeque<PeerEvent>,
    next_heartbeat: Deadline,
    absence: Option<Duration>,
    now: Duration,
}

/// A peer who is no longer in the room, but stays connected while it reads why.
struct Refused {
    peer: PeerId,
    disconnect_at: Deadline,
}

impl Peers {
    pub(super) fn new(greeting: Greeting) -> Self {
        Self {
            meeting: Meeting::default(),
            outbox: Outbox::default(),
            greeting,
            own_setup: None,
            present: Vec::new(),
            refused: Vec::new(),
            lost: VecDeque::new(),
            events: VecDeque::new(),
            next_heartbeat: Deadline::default(),
            absence: None,
            now: Duration::ZERO,
        }
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &Peer> {
        self.present.iter()
    }

    /// A peer may be a player until it says otherwise. Those who are [absent](Self::set_absence) are left out.
    pub(super) fn players(&self) -> impl Iterator<Item = &Peer> {
        self.iter()
            .filter(|peer| !peer.is_spectator() && !self.is_absent(peer))
    }

    /// Where a match would go on without a player who is silent for this long, so does the room. The
    /// peer stays connected, in case it was only cut off.
    pub(super) fn set_absence(&mut self, silence: Option<Duration>) {
        self.absence = silence;
    }

    fn is_absent(&self, peer: &Peer) -> bool {
        let has_lasted = |silence| Deadline::after(silence, peer.last_heard).has_passed(self.now);
        peer.is_connected() && self.absence.is_some_and(has_lasted)
    }

    pub(super) fn get(&self, id: PeerId) -> Option<&Peer> {
        self.iter().find(|peer| peer.id == id)
    }

    /// The connected player who has this token.
    pub(super) fn find_player(&self, token: Token) -> Option<PeerId> {
        let mut connected = self.players().filter(|peer| peer.is_connected());
        connected
            .find(|peer| peer.token() == Some(token))
            .map(|peer| peer.id)
    }

    /// Whether others are in a match whose players may change. No other match starts until it is over.
    pub(super) fn is_match_running(&self) -> bool {
        self.players().any(Peer::is_playing)
    }

    /// How many seats the players need between them.
    pub(super) fn seats(&self) -> usize {
        self.players().map(Peer::seats).sum()
    }

    pub(super) fn outbox(&mut self) -> &mut Outbox {
        &mut self.outbox
    }

    pub(super) fn stage(&self) -> Stage {
        let is_met = |peer: &&Peer| peer.status().is_some();
        let is_heard = |peer: &Peer| !peer.has_been_silent_for(Timer::SeatHold, self.now);
        match self.meeting.relay_stage() {
            _ if self.players().filter(is_met).any(is_heard) => Stage::Connected,
            Stage::Waiting if self.players().next().is_some() => Stage::Connecting,
            stage => stage,
        }
    }

    /// The connection from us to a player.
    pub(super) fn ends_towards(&self, id: PeerId) -> Option<Ends> {
        let peer = self.get(id)?;
        Some(Ends {
            sender: self.greeting.token,
            receiver: peer.player()?.token,
            binding: peer.binding,
        })
    }

    /// Fails if waiting is of no use. A peer whom we refused gets time to read our greeting first.
    pub(super) fn check_more_can_join(&self, wait: Duration) -> Result<(), Error> {
        match self.meeting.dead_end(wait, self.now) {
            Some(error) if self.refused.is_empty() => Err(error.clone()),
            _ => Ok(()),
        }
    }

    /// A peer that is not connected yet gets nothing.
    pub(super) fn tell(&mut self, id: PeerId, message: &Message) {
        if self.get(id).is_some_and(Peer::is_connected) {
            self.outbox.tell(id, message);
        }
    }

    pub(super) fn tell_all(&mut self, message: &Message) {
        for peer in self.present.iter().filter(|peer| peer.is_greeted()) {
            self.outbox.tell(peer.id, message);
        }
    }

    /// Sends each spectator the message that `next` takes from its feed, if there is one.
    pub(super) fn feed_spectators(&mut self, mut next: impl FnMut(&mut Feed) -> Option<Message>) {
        for peer in self.present.iter_mut().filter(|peer| peer.is_connected()) {
            if let Identity::Spectator { feed, .. } = &mut peer.identity
                && let Some(message) = next(feed)
            {
                self.outbox.tell(peer.id, &message);
            }
        }
    }

    /// Asks `has_seat` about each player in order of arrival, and tells the transport of new ones.
    pub(super) fn seat(&mut self, mut has_seat: impl FnMut(&Peer) -> bool) {
        for peer in self.present.iter_mut().filter(|peer| !peer.is_spectator()) {
            if has_seat(peer) && peer.status().is_some() && !peer.is_seated {
                peer.is_seated = true;
                self.outbox.advise(Advice::Seated(peer.id));
            }
        }
    }

    /// The goodbye overtakes any message that still waits, since we will not be here to send that.
    pub(super) fn say_goodbye(&mut self, transport: &mut dyn Transport) {
        self.outbox.flush(transport, self.now);
        for peer in self.present.iter().filter(|peer| peer.is_connected()) {
            transport.send(peer.id, Channel::Reliable, to_bytes(&Message::Goodbye));
        }
    }

    fn get_mut(&mut self, id: PeerId) -> Option<&mut Peer> {
        self.present.iter_mut().find(|peer| peer.id == id)
    }
}
