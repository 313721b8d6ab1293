//! All that connects us to one peer: a main connection, a spare, and limits on what it sends.

use std::time::Duration;

use futures::{
    StreamExt,
    channel::mpsc::{UnboundedReceiver, UnboundedSender},
    select, stream,
};

use super::{
    failover::{Failover, Outgoing, PROBE_INTERVAL},
    platform::{Lane, sleep},
    signal::{RelayId, Request, Signal},
};
use crate::{Address, Channel, Incoming, PeerId};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);
/// What a peer may send between two probes. Small packets count as 2 kB, so also 2,000 of those.
const BYTES_AN_INTERVAL: usize = 4 << 20;
const LEAST_PACKET_COST: usize = 2 << 10;
const MAIN: usize = 0;
const SPARE: usize = 1;
/// The spare's signals travel inside candidates, which any matchbox relay passes on unread.
const SPARE_PREFIX: &str = "spare ";

pub(super) struct Link {
    pub(super) peer: PeerId,
    pub(super) relay_id: RelayId,
    pub(super) makes_offer: bool,
    pub(super) address: Address,
    pub(super) requests: UnboundedSender<Request>,
    pub(super) news: UnboundedSender<Incoming>,
}

pub(super) enum Order {
    Signal(Signal),
    Send(Channel, Vec<u8>),
    Close,
    CloseIfConnecting,
}

/// What a lane reports.
pub(super) enum News {
    Signal(Signal),
    Connected,
    Packet(Channel, Vec<u8>),
    Ended,
}

pub(super) enum End {
    Unreachable,
    Closed,
}

struct Running {
    link: Link,
    lanes: [Lane; 2],
    is_connected: [bool; 2],
    failover: Failover,
    allowance: usize,
}

impl Link {
    pub(super) async fn run(self, mut orders: UnboundedReceiver<Order>) -> End {
        let [(main, main_news), (spare, spare_news)] = [(); 2].map(|()| Lane::open(&self.address));
        let mut news = stream::select(
            main_news.map(|it| (MAIN, it)),
            spare_news.map(|it| (SPARE, it)),
        );
        if self.makes_offer {
            main.offer();
        }
        let (lanes, failover) = ([main, spare], Failover::default());
        let mut running = Running {
            link: self,
            lanes,
            is_connected: [false; 2],
            failover,
            allowance: BYTES_AN_INTERVAL,
        };
        let (mut timeout, mut probe) = (sleep(CONNECT_TIMEOUT), sleep(PROBE_INTERVAL));
        loop {
            let end = select! {
                () = timeout => (!running.is_connected[MAIN]).then_some(End::Unreachable),
                () = probe => {
                    probe = sleep(PROBE_INTERVAL);
                    running.on_interval()
                }
                (lane, news) = news.select_next_some() => running.on_news(lane, news),
                order = orders.next() => running.on_order(order.unwrap_or(Order::Close)),
            };
            if let Some(end) = end {
                return end;
            }
        }
    }
}

impl Running {
    fn on_interval(&mut self) -> Option<End> {
        self.allowance = BYTES_AN_INTERVAL;
        if self.is_connected[MAIN] {
            self.failover
                .probe()
                .into_iter()
                .for_each(|probe| self.transmit(probe));
        }
        self.failover.is_overwhelmed().then_some(End::Closed)
    }

    fn on_news(&mut self, lane: usize, news: News) -> Option<End> {
        match news {
            News::Signal(signal) => {
                let wrapped = || {
                    format!(
                        "{SPARE_PREFIX}{}",
                        serde_json::to_string(&signal).unwrap_or_default()
                    )
                };
                let data = if lane == SPARE {
                    Signal::IceCandidate(wrapped())
                } else {
                    signal
                };
                let _ = self.link.requests.unbounded_send(Request::Signal {
                    receiver: self.link.relay_id,
                    data,
                });
            }
            News::Connected if self.is_connected[lane] => {}
            News::Connected => {
                self.is_connected[lane] = true;
                if lane == MAIN {
                    let _ = self
                        .link
                        .news
                        .unbounded_send(Incoming::Connected(self.link.peer));
                    self.lanes[SPARE..]
                        .iter()
                        .filter(|_| self.link.makes_offer)
                        .for_each(Lane::offer);
                }
            }
            News::Packet(channel, packet) => {
                match self
                    .allowance
                    .checked_sub(packet.len().max(LEAST_PACKET_COST))
                {
                    Some(left) => {
                        self.allowance = left;
                        self.on_packet(lane, channel, &packet);
                    }
                    None => return (channel == Channel::Reliable).then_some(End::Closed),
                }
            }
            News::Ended if lane == SPARE => self.is_connected[SPARE] = false,
            News::Ended => {
                return Some(if self.is_connected[MAIN] {
                    End::Closed
                } else {
                    End::Unreachable
                });
            }
        }
        None
    }

    fn on_packet(&mut self, lane: usize, channel: Channel, packet: &[u8]) {
        let mut resend = Vec::new();
        if let Some(message) = self.failover.receive(lane, channel, packet, &mut resend) {
            let _ =
                self.link
                    .news
                    .unbounded_send(Incoming::Packet(self.link.peer, channel, message));
        }
        resend.into_iter().for_each(|packet| self.transmit(packet));
    }

    fn on_order(&mut self, order: Order) -> Option<End> {
        match order {
            Order::Signal(Signal::IceCandidate(text)) if text.starts_with(SPARE_PREFIX) => {
                let signal = serde_json::from_str(&text[SPARE_PREFIX.len()..]);
                signal
                    .into_iter()
                    .for_each(|signal| self.lanes[SPARE].signal(signal));
            }
            Order::Signal(signal) => self.lanes[MAIN].signal(signal),
            Order::Send(channel, bytes) => self
                .failover
                .send(channel, &bytes)
                .into_iter()
                .for_each(|it| self.transmit(it)),
            Order::CloseIfConnecting if self.is_connected[MAIN] => {}
            Order::Close | Order::CloseIfConnecting => return Some(End::Closed),
        }
        None
    }

    fn transmit(&self, (lane, channel, packet): Outgoing) {
        if self.is_connected[lane] {
            self.lanes[lane].send(channel, packet);
        }
    }
}
