//! Everything that joins us to one peer: the relay's path, the direct connections, and a limit on
//! what the peer may send.
//!
//! Where the relay carries traffic, a link is connected at once. Our address stays hidden until each
//! side has given the other a seat, and has said by which route it would play. Otherwise the link is
//! connected once a direct connection opens.

use std::{ops::ControlFlow, time::Duration};

use futures::channel::mpsc::UnboundedSender;
use tracing::debug;

use super::{
    direct::{ConnectionFactory, Direct, NoRoute, Side},
    event::ConnectionEvent,
    signal::{Control, RelayRequest, SignallingId},
    signalling::Signalling,
    slots::Slot,
    task::post,
};
use crate::{
    Channel, Detail, Error, Incoming, PeerId, Route, Via,
    transport::failover::{Bye, Failover, Path, Received},
};

/// What a peer may send in one `Timer::Probe`.
const BYTES_PER_INTERVAL: usize = 4 << 20;
/// A small packet counts as this many bytes, which limits the number of packets too.
const MIN_PACKET_COST: usize = 2 << 10;

/// What all links share.
pub(super) struct Context {
    pub(super) signalling: Signalling,
    pub(super) factory: ConnectionFactory,
    pub(super) via: Via,
    /// `None` until the relay has said.
    pub(super) own_id: Option<SignallingId>,
    pub(super) to_game: UnboundedSender<Incoming>,
    pub(super) now: Duration,
}

/// How our dealings with a peer ended.
#[derive(Debug)]
pub(super) enum End {
    Unreachable,
    Refused(Error),
    /// One of us dropped the other, who may still be in the room.
    Dropped,
    Left,
}

pub(super) type Flow = ControlFlow<End>;

pub(super) struct Link {
    peer: PeerId,
    /// `None` once our own id has changed, since the peer then takes us for a newcomer.
    signalling_id: Option<SignallingId>,
    side: Side,
    plan: Plan,
    failover: Failover,
    is_listed: bool,
    is_connected: bool,
    /// As the room last heard it.
    route: Route,
    /// What is left of `BYTES_PER_INTERVAL`.
    allowance: usize,
}

enum Plan {
    /// The relay carries everything, until both have a seat and allow a direct connection.
    Hidden {
        has_seat: bool,
        their_via: Option<Via>,
    },
    Either(Direct),
    DirectOnly(Direct),
}

impl Link {
    pub(super) fn new(
        peer: PeerId,
        id: SignallingId,
        side: Side,
        is_carried: bool,
        context: &mut Context,
    ) -> Self {
        let plan = if is_carried {
            Plan::Hidden {
                has_seat: false,
                their_via: None,
            }
        } else {
            Plan::DirectOnly(Direct::new(peer, side, &context.factory, context.now))
        };
        let mut link = Self {
            peer,
            signalling_id: Some(id),
            side,
            plan,
            failover: Failover::new(peer),
            is_listed: true,
            is_connected: false,
            route: Route::Direct,
            allowance: BYTES_PER_INTERVAL,
        };
        if is_carried {
            link.failover.on_opened(Path::Relay);
            link.flush(context);
            link.report_connected(context);
        }
        link.offer_if_needed(context);
        link
    }

    pub(super) fn signalling_id(&self) -> Option<SignallingId> {
        self.signalling_id
    }

    pub(super) fn side(&self) -> Side {
        self.side
    }

    pub(super) fn is_listed(&self) -> bool {
        self.is_listed
    }

    /// Sends what the last call has left to send. The mesh calls this after every other method.
    pub(super) fn flush(&mut self, context: &Context) {
        while let Some(packet) = self.failover.poll_outgoing() {
            match (packet.path, &self.plan) {
                (Path::Relay, _) => {
                    if self.is_listed
                        && let Some(receiver) = self.signalling_id
                    {
                        let bytes = packet.bytes;
                        context
                            .signalling
                            .send(RelayRequest::Packet { receiver, bytes });
                    }
                }
                (_, Plan::Either(direct) | Plan::DirectOnly(direct)) => direct.send(packet),
                (_, Plan::Hidden { .. }) => {}
            }
        }
        if self.route != self.failover.route() {
            self.route = self.failover.route();
            post(
                &context.to_game,
                Incoming::Detail(Detail::Routed(self.peer, self.route)),
            );
        }
    }

    pub(super) fn send(&mut self, channel: Channel, message: Vec<u8>) {
        self.failover.send(channel, message);
    }

    pub(super) fn prepare_to_leave(&mut self) {
        self.failover.resend_on_idle_paths();
    }

    pub(super) fn say_bye(&mut self, bye: Bye) {
        self.failover.say_bye(bye);
    }

    /// Call this every `Timer::Probe`.
    pub(super) fn on_tick(&mut self, context: &mut Context) -> Flow {
        self.allowance = BYTES_PER_INTERVAL;
        self.failover.probe();
        if self.failover.has_too_much_unacknowledged() {
            return self.end(End::Dropped, "it is not reading our reliable messages");
        }
        if let Plan::Either(direct) | Plan::DirectOnly(direct) = &mut self.plan
            && let Err(NoRoute) = direct.check_timers(context.now)
        {
            self.on_no_route(context)?;
        }
        self.offer_if_needed(context);
        Flow::Continue(())
    }

    /// The peer or we have entered the room again. What either sent meanwhile was lost.
    pub(super) fn on_listed(&mut self, context: &Context) {
        self.is_listed = true;
        post(
            &context.to_game,
            Incoming::Detail(Detail::Listed(self.peer)),
        );
        match &mut self.plan {
            Plan::Hidden {
                has_seat: false, ..
            } => return,
            Plan::Hidden { .. } => {}
            Plan::Either(direct) | Plan::DirectOnly(direct) => direct.on_network_change(),
        }
        self.tell(Control::Via(context.via), context);
    }

    /// A handshake cannot finish without the relay. A link that is connected is kept.
    pub(super) fn on_unlisted(&mut self, context: &Context) -> Flow {
        if !self.is_connected {
            return self.end(End::Left, "it left the relay during the handshake");
        }
        debug!(peer = self.peer.0, "the relay no longer lists a peer");
        self.is_listed = false;
        post(&context.to_game, Incoming::Unlisted(self.peer));
        Flow::Continue(())
    }

    pub(super) fn on_own_id_changed(&mut self, context: &Context) -> Flow {
        self.signalling_id = None;
        self.on_unlisted(context)
    }

    /// The relay's path stays open until the peer has answered, since it may still need our status.
    pub(super) fn on_seated(&mut self, context: &mut Context) -> Flow {
        if let Plan::Hidden { has_seat, .. } = &mut self.plan {
            *has_seat = true;
            self.tell(Control::Via(context.via), context);
        }
        self.choose_plan(context)
    }

    pub(super) fn on_control(&mut self, control: Control, context: &mut Context) -> Flow {
        match (control, &mut self.plan) {
            (Control::Via(via), Plan::Hidden { their_via, .. }) => {
                *their_via = Some(via);
                return self.choose_plan(context);
            }
            (
                Control::Handshake {
                    attempt,
                    is_spare,
                    signal,
                },
                Plan::Either(direct) | Plan::DirectOnly(direct),
            ) => {
                let path = if is_spare { Path::Spare } else { Path::Main };
                direct.on_signal(
                    (attempt, path),
                    signal,
                    &mut self.failover,
                    &mut context.factory,
                    context.now,
                );
            }
            (Control::GiveUp, Plan::DirectOnly(direct)) if !direct.has_ever_opened() => {
                return self.end(End::Unreachable, "it found no route to us");
            }
            _ => {}
        }
        Flow::Continue(())
    }

    pub(super) fn on_connection_event(
        &mut self,
        attempt: u32,
        event: ConnectionEvent,
        context: &mut Context,
    ) -> Flow {
        let (Plan::Either(direct) | Plan::DirectOnly(direct)) = &mut self.plan else {
            return Flow::Continue(());
        };
        match event {
            ConnectionEvent::Signal(signal) => {
                if let Some(control) = direct.wrap_signal(attempt, signal) {
                    self.tell(control, context);
                }
            }
            ConnectionEvent::Opened => {
                direct.on_progress(attempt, Slot::on_opened_here, &mut self.failover);
                self.report_first_connection(context);
            }
            ConnectionEvent::Packet(channel, packet) => {
                direct.on_progress(attempt, Slot::on_packet, &mut self.failover);
                if let Some(path) = direct.path_of(attempt) {
                    self.report_first_connection(context);
                    return self.on_packet(path, channel, &packet, context);
                }
            }
            ConnectionEvent::Closed => direct.on_closed(attempt, &mut self.failover, context.now),
        }
        Flow::Continue(())
    }

    pub(super) fn on_packet(
        &mut self,
        path: Path,
        channel: Channel,
        packet: &[u8],
        context: &Context,
    ) -> Flow {
        let cost = packet.len().max(MIN_PACKET_COST);
        if cost > self.allowance {
            // Only a connection's reliable channel would not send a dropped packet again.
            return match channel {
                Channel::Unreliable => Flow::Continue(()),
                Channel::Reliable => self.end(End::Dropped, "it is flooding us"),
            };
        }
        self.allowance -= cost;

        match self.failover.receive(path, channel, packet) {
            None => {}
            Some(Received::Message(channel, message)) => {
                post(
                    &context.to_game,
                    Incoming::Packet(self.peer, channel, message),
                );
            }
            Some(Received::Bye(Bye::Dropped)) => {
                return self.end(End::Dropped, "it has dropped us");
            }
            Some(Received::Bye(Bye::Leaving)) => return self.end(End::Left, "it is leaving"),
        }
        Flow::Continue(())
    }

    fn choose_plan(&mut self, context: &mut Context) -> Flow {
        let Plan::Hidden {
            has_seat: true,
            their_via: Some(theirs),
        } = self.plan
        else {
            return Flow::Continue(());
        };
        debug!(peer = self.peer.0, ours = %context.via, %theirs, "choosing a route");
        let direct = Direct::new(self.peer, self.side, &context.factory, context.now);
        match context.via.combine(theirs) {
            None => return self.end(End::Refused(Error::RoutesDiffer), "our routes differ"),
            Some(Via::Relay) => {}
            Some(Via::Auto) => self.plan = Plan::Either(direct),
            Some(Via::Direct) => {
                self.plan = Plan::DirectOnly(direct);
                self.failover.on_closed(Path::Relay);
            }
        }
        self.offer_if_needed(context);
        Flow::Continue(())
    }

    fn offer_if_needed(&mut self, context: &mut Context) {
        if let Plan::Either(direct) | Plan::DirectOnly(direct) = &mut self.plan
            && self.is_listed
            && context.signalling.is_in_room()
        {
            direct.offer_if_needed(&mut self.failover, &mut context.factory, context.now);
        }
    }

    fn on_no_route(&self, context: &Context) -> Flow {
        if !matches!(self.plan, Plan::DirectOnly(_)) {
            return Flow::Continue(());
        }
        self.tell(Control::GiveUp, context);
        self.end(End::Unreachable, "no route was found")
    }

    fn report_first_connection(&mut self, context: &Context) {
        if !self.is_connected
            && matches!(&self.plan, Plan::DirectOnly(direct) if direct.has_ever_opened())
        {
            self.report_connected(context);
        }
    }

    fn report_connected(&mut self, context: &Context) {
        self.is_connected = true;
        if let (Some(ours), Some(theirs)) = (context.own_id, self.signalling_id) {
            let ids = [ours.0.min(theirs.0), ours.0.max(theirs.0)].map(uuid::Uuid::into_bytes);
            let binding = ids.as_flattened().try_into().expect("two ids are 32 bytes");
            post(
                &context.to_game,
                Incoming::Detail(Detail::Bound(self.peer, binding)),
            );
        }
        post(&context.to_game, Incoming::Connected(self.peer));
    }

    fn tell(&self, control: Control, context: &Context) {
        if let Some(id) = self.signalling_id {
            context.signalling.send(control.to(id));
        }
    }

    fn end(&self, end: End, why: &str) -> Flow {
        debug!(peer = self.peer.0, "dropping a peer: {why}");
        Flow::Break(end)
    }
}
