//! A bad link to a league, for testing. A websocket loses nothing and keeps its order, so a lost
//! packet shows as a message that is late and holds up those behind it.

use std::{collections::VecDeque, time::Duration};

use twinwell_core::Mulberry32;
use twinwell_league_client::live::{Connector, Socket, SocketEvent};
use twinwell_netplay::Conditions;
use twinwell_play::random;
use web_time::Instant;

/// The least that TCP waits before it sends a packet again, on Linux.
const RETRANSMISSION_TIME: Duration = Duration::from_millis(200);

/// Delays what is sent, by the conditions' delay, jitter and loss.
pub(crate) fn with_lag(inner: Box<dyn Connector>, conditions: &Conditions) -> Box<dyn Connector> {
    if conditions.delay.is_zero() && conditions.jitter.is_zero() && conditions.loss == 0.0 {
        return inner;
    }
    let conditions = conditions.clone();
    Box::new(LaggingConnector { inner, conditions })
}

struct LaggingConnector {
    inner: Box<dyn Connector>,
    conditions: Conditions,
}

impl Connector for LaggingConnector {
    fn connect(&mut self, url: &str) -> Box<dyn Socket> {
        Box::new(LaggingSocket {
            inner: self.inner.connect(url),
            conditions: self.conditions.clone(),
            rng: Mulberry32::new(random()),
            held: VecDeque::new(),
        })
    }
}

struct LaggingSocket {
    inner: Box<dyn Socket>,
    conditions: Conditions,
    rng: Mulberry32,
    /// Each message, with when it may leave.
    held: VecDeque<(Instant, Vec<u8>)>,
}

impl Socket for LaggingSocket {
    fn send(&mut self, message: Vec<u8>) {
        let mut share = || f64::from(self.rng.next_u32()) / f64::from(u32::MAX);
        let Conditions {
            delay,
            jitter,
            loss,
            ..
        } = self.conditions;
        let mut lag = (delay + jitter.mul_f64(2.0 * share())).saturating_sub(jitter);
        if share() < loss {
            lag += RETRANSMISSION_TIME;
        }
        self.held.push_back((Instant::now() + lag, message));
    }

    fn poll(&mut self) -> Option<SocketEvent> {
        let now = Instant::now();
        while let Some((_, message)) = self.held.pop_front_if(|(due, _)| *due <= now) {
            self.inner.send(message);
        }
        self.inner.poll()
    }
}
