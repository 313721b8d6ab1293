//! The background task. It keeps a `link` to each peer that the relay names, and passes the relay's
//! events and the game's commands to it.

use std::{collections::BTreeMap, time::Duration};

use futures::{
    FutureExt, StreamExt,
    channel::mpsc::{UnboundedReceiver, UnboundedSender},
    future::FusedFuture,
    select,
};
use tracing::debug;
use web_time::Instant;

use super::{
    direct::{ConnectionFactory, Side},
    ended_links::EndedLinks,
    link::{Context, End, Flow, Link},
    platform::sleep,
    signal::{Control, RelayEvent, RelayRequest, Signal, SignallingId},
    signalling::Signalling,
    slots::ConnectionEvents,
    task::post,
};
use crate::{
    Address, Advice, Channel, Detail, Error, Incoming, PeerId,
    timer::{Deadline, Timer},
    transport::{
        failover::{Bye, Packet, Path},
        relays::Relays,
    },
    wire::{PROTOCOL_VERSION, another_version},
};

const MAX_PEERS: usize = 40;

/// What the game asks for.
pub(super) enum Command {
    Send(PeerId, Channel, Vec<u8>),
    Disconnect(PeerId),
    Advise(Advice),
}

struct Mesh {
    context: Context,
    started: Instant,
    tick: Box<dyn FusedFuture<Output = ()> + Unpin>,
    /// Whether the relay carries traffic.
    carries: bool,
    /// Ids count up from 1, and none is used twice.
    last_id: u64,
    links: BTreeMap<PeerId, Link>,
    /// Links that have ended, and stay open until their last packets are out.
    closing: Vec<(Deadline, Link)>,
    ended: EndedLinks,
}

/// Runs until `commands` ends. `not_carried` is the error if we need a relay that carries, and lack one.
pub(super) async fn run(
    address: Address,
    not_carried: Error,
    mut commands: UnboundedReceiver<Command>,
    to_game: UnboundedSender<Incoming>,
) {
    debug!(ice_servers = ?address.ice.urls, via = %address.via, "joining a room");
    let mut mesh = Mesh::new(address, not_carried, to_game);
    loop {
        select! {
            () = mesh.step().fuse() => {}
            command = commands.next() => match command {
                Some(command) => mesh.on_command(command),
                None => break,
            },
        }
    }

    debug!(peers = mesh.links.len(), "leaving the room");
    if mesh.links.is_empty() && mesh.closing.is_empty() {
        return;
    }
    mesh.with_each_link(|link, _| {
        link.prepare_to_leave();
        Flow::Continue(())
    });
    mesh.run_for(Timer::Flush).await;
    mesh.with_each_link(|_, _| Flow::Break(End::Left));
    mesh.run_for(Timer::LastBye).await;
}

impl Mesh {
    fn new(address: Address, not_carried: Error, to_game: UnboundedSender<Incoming>) -> Self {
        let factory = ConnectionFactory {
            ice: address.ice.clone(),
            events: ConnectionEvents::new(),
            answer_timer: match address.relays {
                Relays::Matchbox(_) => Timer::Answer,
                Relays::Nostr(_) => Timer::NostrAnswer,
            },
        };
        Self {
            context: Context {
                factory,
                via: address.via,
                signalling: Signalling::start(address, not_carried, to_game.clone()),
                own_id: None,
                to_game,
                now: Duration::ZERO,
            },
            started: Instant::now(),
            tick: Box::new(sleep(Timer::Probe.duration())),
            carries: false,
            last_id: 0,
            links: BTreeMap::new(),
            closing: Vec::new(),
            ended: EndedLinks::default(),
        }
    }

    async fn run_for(&mut self, timer: Timer) {
        let mut end = sleep(timer.duration());
        loop {
            select! {
                () = self.step().fuse() => {}
                () = end => return,
            }
        }
    }

    /// Handles one event. Nothing is lost if this is dropped unfinished.
    async fn step(&mut self) {
        select! {
            received = self.context.signalling.receive().fuse() => {
                self.context.now = self.started.elapsed();
                if let Some(event) = self.context.signalling.handle(received, self.context.now) {
                    self.on_relay_event(event);
                }
            }
            (peer, attempt, event) = self.context.factory.events.select_next_some() => {
                self.with_link(peer, |link, context| link.on_connection_event(attempt, event, context));
            }
            () = &mut self.tick => self.on_tick(),
        }
    }

    fn on_tick(&mut self) {
        self.tick = Box::new(sleep(Timer::Probe.duration()));
        let now = self.started.elapsed();
        self.closing
            .retain(|(deadline, _)| !deadline.has_passed(now));
        self.with_each_link(Link::on_tick);

        let has_pairing_failed = self.context.signalling.on_tick(self.links.len(), now);
        if has_pairing_failed {
            debug!("our group has not come to its room");
            self.queue_again();
        } else if self.ended.poll_entry(now) {
            debug!("entering the room afresh, to meet a lost peer again");
            self.forget_room();
            self.context.signalling.enter_afresh();
        }
    }

    fn on_command(&mut self, command: Command) {
        match command {
            Command::Send(peer, channel, bytes) => self.with_link(peer, |link, _| {
                link.send(channel, bytes);
                Flow::Continue(())
            }),
            Command::Disconnect(peer) => self.with_link(peer, |_, _| Flow::Break(End::Dropped)),
            Command::Advise(Advice::Seated(peer)) => {
                self.ended.miss_nobody();
                self.with_link(peer, Link::on_seated);
            }
            Command::Advise(Advice::Missing(peer)) => self.ended.set_missing(peer),
            Command::Advise(Advice::WantsOpponent) if self.context.signalling.is_paired() => {
                self.queue_again()
            }
            Command::Advise(Advice::WantsOpponent) => {}
        }
    }

    fn on_relay_event(&mut self, event: RelayEvent) {
        match event {
            RelayEvent::IdAssigned(id) => self.on_entered(id, false),
            RelayEvent::Welcome {
                id,
                carries,
                peers,
                later,
                ..
            } => {
                self.on_entered(id, carries);
                self.on_list(&peers, &later);
            }
            RelayEvent::NewPeer(id) => self.on_listed(id, Side::Offerer),
            RelayEvent::PeerLeft(id) => {
                self.ended.set_listed(id, None);
                self.with_link_to(id, |link, context| link.on_unlisted(context));
            }
            RelayEvent::Signal { sender, data } => self.on_signal(sender, data),
            RelayEvent::Packet { sender, bytes } => self.on_packet(sender, &bytes),
            RelayEvent::OlderPeer => {
                let error = another_version("protocol", 1, PROTOCOL_VERSION);
                post(
                    &self.context.to_game,
                    Incoming::Detail(Detail::Notice(error)),
                );
            }
            RelayEvent::Pong { .. } => {}
        }
    }

    fn on_entered(&mut self, own_id: SignallingId, carries: bool) {
        self.carries = carries;
        let previous_id = self.context.own_id.replace(own_id);
        if previous_id.is_some_and(|previous| previous != own_id) {
            self.ended.clear();
            self.with_each_link(|link, context| link.on_own_id_changed(context));
        }
    }

    fn on_list(&mut self, earlier: &[SignallingId], later: &[SignallingId]) {
        self.with_each_link(|link, context| match link.signalling_id() {
            Some(id) if !earlier.contains(&id) && !later.contains(&id) => link.on_unlisted(context),
            _ => Flow::Continue(()),
        });
        for &id in earlier {
            self.on_listed(id, Side::Answerer);
        }
        for &id in later {
            self.on_listed(id, Side::Offerer);
        }
    }

    fn on_listed(&mut self, id: SignallingId, our_side: Side) {
        self.ended.set_listed(id, Some(self.context.now));
        if self.find(id).is_none() {
            return self.add_link(id, our_side);
        }
        self.with_link_to(id, |link, context| {
            link.on_listed(context);
            Flow::Continue(())
        });
    }

    fn on_signal(&mut self, sender: SignallingId, signal: Signal) {
        let Some(control) = Control::read(signal) else {
            return;
        };
        // Only a Twinwell relay lists those who were here before us. Otherwise their offers do.
        if matches!(
            control,
            Control::Handshake {
                signal: Signal::Offer(_),
                ..
            }
        ) && self.find(sender).is_none()
        {
            self.add_link(sender, Side::Answerer);
        }
        self.with_link_to(sender, |link, context| link.on_control(control, context));
    }

    fn on_packet(&mut self, sender: SignallingId, bytes: &[u8]) {
        // A dropped peer that still sends probes has missed our bye.
        if self.ended.contains(sender)
            && matches!(
                Packet::read(Channel::Unreliable, bytes),
                Some(Packet::Probe(_))
            )
        {
            let bytes = Packet::Bye(Bye::Dropped).on(Path::Relay).bytes;
            self.context.signalling.send(RelayRequest::Packet {
                receiver: sender,
                bytes,
            });
        }
        self.with_link_to(sender, |link, context| {
            link.on_packet(Path::Relay, Channel::Unreliable, bytes, context)
        });
    }

    fn add_link(&mut self, id: SignallingId, our_side: Side) {
        if self.ended.contains(id) || Some(id) == self.context.own_id {
            return;
        }
        if self.links.len() == MAX_PEERS {
            debug!("ignoring a new peer, since there are {MAX_PEERS} already");
            return;
        }
        self.last_id += 1;
        let peer = PeerId(self.last_id);
        let earlier = our_side == Side::Answerer;
        debug!(peer = peer.0, earlier, "found a peer");
        post(&self.context.to_game, Incoming::Found { peer, earlier });
        let link = Link::new(peer, id, our_side, self.carries, &mut self.context);
        self.links.insert(peer, link);
    }

    fn end_link(&mut self, peer: PeerId, end: End) {
        let Some(mut link) = self.links.remove(&peer) else {
            return;
        };
        let has_left = matches!(end, End::Left);
        link.say_bye(if has_left { Bye::Leaving } else { Bye::Dropped });
        link.flush(&self.context);
        if !has_left && let Some(id) = link.signalling_id() {
            let listed_since = link.is_listed().then_some(self.context.now);
            self.ended.add(peer, id, link.side(), listed_since);
        }
        self.closing
            .push((Timer::Flush.start(self.context.now), link));

        let to_game = &self.context.to_game;
        match end {
            End::Unreachable => return post(to_game, Incoming::Unreachable(peer)),
            End::Refused(error) => post(to_game, Incoming::Detail(Detail::Refused(peer, error))),
            End::Dropped | End::Left => {}
        }
        post(to_game, Incoming::Left(peer));
    }

    fn queue_again(&mut self) {
        self.forget_room();
        self.context.signalling.queue_again(self.started.elapsed());
    }

    fn forget_room(&mut self) {
        self.with_each_link(|_, _| Flow::Break(End::Left));
        self.ended.clear();
    }

    fn find(&self, id: SignallingId) -> Option<PeerId> {
        let mut links = self.links.iter();
        Some(*links.find(|(_, link)| link.signalling_id() == Some(id))?.0)
    }

    /// The game may not know yet that a peer has gone, so an unknown one is no error.
    fn with_link(&mut self, peer: PeerId, action: impl FnOnce(&mut Link, &mut Context) -> Flow) {
        let Some(link) = self.links.get_mut(&peer) else {
            return;
        };
        self.context.now = self.started.elapsed();
        let flow = action(link, &mut self.context);
        link.flush(&self.context);
        if let Flow::Break(end) = flow {
            self.end_link(peer, end);
        }
    }

    fn with_link_to(
        &mut self,
        id: SignallingId,
        action: impl FnOnce(&mut Link, &mut Context) -> Flow,
    ) {
        if let Some(peer) = self.find(id) {
            self.with_link(peer, action);
        }
    }

    fn with_each_link(&mut self, mut action: impl FnMut(&mut Link, &mut Context) -> Flow) {
        let peers: Vec<PeerId> = self.links.keys().copied().collect();
        for peer in peers {
            self.with_link(peer, &mut action);
        }
    }
}
