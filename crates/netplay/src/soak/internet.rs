//! A simulated network on which peers come and go, and whose links choose among a relay and direct
//! paths by the real [`Failover`].
//!
//! A *machine* has an [`Access`] to the network, and runs one *process* after another.

use std::{
    cell::{RefCell, RefMut},
    collections::{BTreeMap, VecDeque},
    rc::Rc,
    time::Duration,
};

use twinwell_core::Mulberry32;

use crate::{
    Advice, Channel, Conditions, Detail, Incoming, PeerId, Route, Transport,
    timer::{Deadline, Timer},
    transport::failover::{Bye, Failover, Outgoing, Path, Received},
};

/// The longest that WebRTC takes to open a connection here.
const MAX_HANDSHAKE_MS: u32 = 4000;

/// How one machine reaches the network. Each time is when a fault ends.
#[derive(Clone, Default)]
pub(crate) struct Access {
    /// For what it sends. Their cuts are not used.
    pub(crate) conditions: Conditions,
    pub(crate) cannot_send_until: Duration,
    pub(crate) cannot_receive_until: Duration,
    pub(crate) no_udp_until: Duration,
    pub(crate) no_relay_until: Duration,
}

#[derive(Clone)]
pub(crate) struct Internet(Rc<RefCell<State>>);

struct State {
    now: Duration,
    rng: Mulberry32,
    machines: Vec<Access>,
    processes: Vec<Process>,
    /// A link's two ends are neighbours. An end's index is the `PeerId` by which its process knows it.
    ends: Vec<End>,
    /// By when it is due, and then in the order of sending. Each has the end that it is for.
    in_flight: BTreeMap<(Duration, u64), (usize, Delivery)>,
    deliveries: u64,
    next_probe: Deadline,
    route_changes: u32,
}

struct Process {
    machine: usize,
    is_alive: bool,
    inbox: VecDeque<Incoming>,
}

struct End {
    process: usize,
    /// `None` once the link has ended here.
    failover: Option<Failover>,
    route: Route,
    has_seated: bool,
    /// Whether either end closed the link by leaving the room. Nobody looks for such a peer again.
    is_closed_by_leaving: bool,
    /// For each path: nothing that must stay in order may be due before this.
    ordered_until: [Duration; 3],
}

enum Delivery {
    Packet(Outgoing),
    Opened(Path),
    Unlisted,
}

/// One process's transport. Dropping it tells nobody.
pub(crate) struct Socket {
    internet: Internet,
    process: usize,
}

impl Internet {
    pub(crate) fn new(machines: usize, seed: u32) -> Self {
        Self(Rc::new(RefCell::new(State {
            now: Duration::ZERO,
            rng: Mulberry32::new(seed),
            machines: vec![Access::default(); machines],
            processes: Vec::new(),
            ends: Vec::new(),
            in_flight: BTreeMap::new(),
            deliveries: 0,
            next_probe: Deadline::default(),
            route_changes: 0,
        })))
    }

    pub(crate) fn access(&self, machine: usize) -> RefMut<'_, Access> {
        RefMut::map(self.0.borrow_mut(), |state| &mut state.machines[machine])
    }

    pub(crate) fn route_changes(&self) -> u32 {
        self.0.borrow().route_changes
    }

    /// Starts a process, which enters the room.
    pub(crate) fn start(&self, machine: usize) -> Socket {
        let state = &mut *self.0.borrow_mut();
        let process = state.processes.len();
        state.processes.push(Process {
            machine,
            is_alive: true,
            inbox: VecDeque::new(),
        });
        state.enter_room(process);
        Socket {
            internet: self.clone(),
            process,
        }
    }

    /// Kills a machine's process. If the power failed, even what it has sent is lost.
    pub(crate) fn kill(&self, machine: usize, has_lost_power: bool) {
        let state = &mut *self.0.borrow_mut();
        for process in 0..state.processes.len() {
            if state.processes[process].machine != machine {
                continue;
            }
            if has_lost_power {
                let ends = &state.ends;
                state
                    .in_flight
                    .retain(|_, (to, _)| ends[*to ^ 1].process != process);
            }
            state.end_process(process, has_lost_power);
        }
    }

    pub(crate) fn advance_to(&self, now: Duration) {
        let state = &mut *self.0.borrow_mut();
        state.now = now;
        while let Some(entry) = state.in_flight.first_entry()
            && entry.key().0 <= now
        {
            let (end, delivery) = entry.remove();
            state.deliver(end, delivery);
        }
        if state.next_probe.has_passed(now) {
            state.next_probe = Timer::Probe.start(now);
            for end in 0..state.ends.len() {
                state.with_failover(end, Failover::probe);
            }
        }
    }
}

impl State {
    fn enter_room(&mut self, newcomer: usize) {
        for other in 0..self.processes.len() {
            if other == newcomer || !self.processes[other].is_alive {
                continue;
            }
            for process in [newcomer, other] {
                let end = self.ends.len();
                let peer = PeerId(end as u64);
                let mut failover = Failover::new(peer);
                failover.on_opened(Path::Relay);
                self.ends.push(End {
                    process,
                    failover: Some(failover),
                    route: Route::Relay,
                    has_seated: false,
                    is_closed_by_leaving: false,
                    ordered_until: Default::default(),
                });
                let earlier = process == newcomer;
                self.report(end, Incoming::Found { peer, earlier });
                self.report(end, Incoming::Detail(Detail::Routed(peer, Route::Relay)));
                self.report(end, Incoming::Connected(peer));
            }
        }
    }

    /// A relay notices a closed websocket at once, and a silent one much later.
    fn end_process(&mut self, process: usize, is_silent: bool) {
        self.processes[process].is_alive = false;
        let noticed = self.now
            + if is_silent {
                Duration::from_secs(20)
            } else {
                Duration::ZERO
            };
        for end in self.open_ends_of(process) {
            self.ends[end].failover = None;
            self.schedule(noticed, end ^ 1, Delivery::Unlisted);
        }
    }

    fn open_ends_of(&self, process: usize) -> Vec<usize> {
        let is_open =
            |&end: &usize| self.ends[end].process == process && self.ends[end].failover.is_some();
        (0..self.ends.len()).filter(is_open).collect()
    }

    fn on_advice(&mut self, process: usize, advice: Advice) {
        match advice {
            Advice::Seated(peer) => {
                let end = peer.0 as usize;
                self.ends[end].has_seated = true;
                if self.ends[end ^ 1].has_seated {
                    self.open_connections(end);
                }
            }
            Advice::Missing(peer) => {
                let end = peer.0 as usize;
                let is_still_there = self.processes[self.ends[end ^ 1].process].is_alive;
                if is_still_there && !self.ends[end].is_closed_by_leaving {
                    for end in self.open_ends_of(process) {
                        // As in the real mesh, nobody looks for a peer whom they left themselves.
                        self.ends[end].is_closed_by_leaving = true;
                        self.close(end, Some(Bye::Leaving));
                    }
                    self.enter_room(process);
                }
            }
            Advice::WantsOpponent => {}
        }
    }

    fn open_connections(&mut self, end: usize) {
        let mut due = self.now;
        for path in [Path::Main, Path::Spare] {
            due += Duration::from_millis(self.rng.below(MAX_HANDSHAKE_MS).into());
            self.schedule(due, end, Delivery::Opened(path));
            self.schedule(due, end ^ 1, Delivery::Opened(path));
        }
    }

    fn close(&mut self, end: usize, bye: Option<Bye>) {
        if let Some(bye) = bye {
            self.with_failover(end, |failover| failover.say_bye(bye));
        }
        if self.ends[end].failover.take().is_some() {
            self.report(end, Incoming::Left(PeerId(end as u64)));
        }
    }

    fn deliver(&mut self, end: usize, delivery: Delivery) {
        let peer = PeerId(end as u64);
        match delivery {
            Delivery::Opened(path) => {
                self.with_failover(end, |failover| failover.on_opened(path));
            }
            Delivery::Unlisted => self.report(end, Incoming::Unlisted(peer)),
            Delivery::Packet(packet) => {
                let receive = |failover: &mut Failover| {
                    failover.receive(packet.path, packet.channel, &packet.bytes)
                };
                match self.with_failover(end, receive).flatten() {
                    Some(Received::Message(channel, bytes)) => {
                        self.report(end, Incoming::Packet(peer, channel, bytes))
                    }
                    Some(Received::Bye(bye)) => {
                        self.ends[end].is_closed_by_leaving = bye == Bye::Leaving;
                        self.close(end, None);
                    }
                    None => {}
                }
            }
        }
    }

    /// Acts on an end that is open, and sends what that leaves to send.
    fn with_failover<T>(
        &mut self,
        end: usize,
        action: impl FnOnce(&mut Failover) -> T,
    ) -> Option<T> {
        let mut failover = self.ends[end].failover.take()?;
        let result = action(&mut failover);
        while let Some(packet) = failover.poll_outgoing() {
            self.transmit(end, packet);
        }
        let route = failover.route();
        self.ends[end].failover = Some(failover);
        if std::mem::replace(&mut self.ends[end].route, route) != route {
            self.route_changes += 1;
            self.report(
                end,
                Incoming::Detail(Detail::Routed(PeerId(end as u64), route)),
            );
        }
        Some(result)
    }

    fn transmit(&mut self, end: usize, packet: Outgoing) {
        let [from, to] = [end, end ^ 1]
            .map(|end| &self.machines[self.processes[self.ends[end].process].machine]);
        let mut blocked_until = from.cannot_send_until.max(to.cannot_receive_until);
        if packet.path == Path::Relay {
            // TCP holds packets up through a short cut. A long one breaks the websocket.
            let is_broken = from.no_relay_until.max(to.no_relay_until) > self.now
                || blocked_until > self.now + Timer::RelayPong.duration();
            if is_broken {
                return;
            }
        } else {
            blocked_until = blocked_until.max(from.no_udp_until.max(to.no_udp_until));
        }

        let conditions = &from.conditions;
        let is_lost = conditions.draw_loss(&mut self.rng, end as u32, self.now);
        let travel_time = conditions.draw_travel_time(&mut self.rng);
        if packet.path == Path::Relay || packet.channel == Channel::Reliable {
            let due = blocked_until.max(self.now) + Conditions::reliable_time(travel_time, is_lost);
            let ordered_until = &mut self.ends[end].ordered_until[packet.path as usize];
            *ordered_until = due.max(*ordered_until);
            let due = *ordered_until;
            self.schedule(due, end ^ 1, Delivery::Packet(packet));
        } else if !is_lost && blocked_until <= self.now {
            if self.rng.next_f64() < conditions.duplication {
                let due = self.now + 2 * travel_time;
                self.schedule(due, end ^ 1, Delivery::Packet(packet.clone()));
            }
            self.schedule(self.now + travel_time, end ^ 1, Delivery::Packet(packet));
        }
    }

    fn schedule(&mut self, due: Duration, end: usize, delivery: Delivery) {
        self.deliveries += 1;
        self.in_flight
            .insert((due, self.deliveries), (end, delivery));
    }

    fn report(&mut self, end: usize, incoming: Incoming) {
        self.processes[self.ends[end].process]
            .inbox
            .push_back(incoming);
    }
}

impl Transport for Socket {
    fn poll(&mut self, _now: Duration) -> Option<Incoming> {
        self.internet.0.borrow_mut().processes[self.process]
            .inbox
            .pop_front()
    }

    fn send(&mut self, peer: PeerId, channel: Channel, bytes: Vec<u8>) {
        let state = &mut *self.internet.0.borrow_mut();
        state.with_failover(peer.0 as usize, |failover| failover.send(channel, bytes));
    }

    fn disconnect(&mut self, peer: PeerId) {
        self.internet
            .0
            .borrow_mut()
            .close(peer.0 as usize, Some(Bye::Dropped));
    }

    fn advise(&mut self, advice: Advice) {
        self.internet.0.borrow_mut().on_advice(self.process, advice);
    }
}

impl Drop for Socket {
    fn drop(&mut self) {
        self.internet
            .0
            .borrow_mut()
            .end_process(self.process, false);
    }
}
