//! Serves one websocket: reads its requests within the limits, writes its replies, and measures its ping.

use std::{collections::VecDeque, net::IpAddr, num::NonZeroU32, sync::Arc, time::Duration};

use axum::extract::ws::{Message, WebSocket};
use governor::{DefaultDirectRateLimiter, Quota, RateLimiter};
use tokio::{
    sync::mpsc,
    time::{MissedTickBehavior, interval, timeout},
};
use tracing::debug;
use twinwell_league_api::live::{Reply, Request};

use super::{
    client::Client,
    node::Node,
    outbox::{Outbox, Outgoing},
};
use crate::ids::random_bytes;

const PING_INTERVAL: Duration = Duration::from_secs(1);
/// A client that leaves a ping unanswered for this long is gone.
const SILENCE: Duration = Duration::from_secs(15);
const WRITE_TIMEOUT: Duration = Duration::from_secs(10);
/// A player sends 62 requests a second.
const REQUESTS_PER_SECOND: NonZeroU32 = NonZeroU32::new(200).unwrap();
/// A connection that was stalled delivers all that it held at once.
const BURST: NonZeroU32 = NonZeroU32::new(1500).unwrap();
/// A request that reads the database counts as this many.
const DATABASE_COST: NonZeroU32 = NonZeroU32::new(40).unwrap();

struct Connection {
    socket: WebSocket,
    node: Arc<Node>,
    outbox: Outbox,
    outgoing: mpsc::Receiver<Outgoing>,
    rate: DefaultDirectRateLimiter,
    /// What the client's requests are counted under, unless it is on this machine.
    subscriber: Option<IpAddr>,
    /// Each has a random number, so that it cannot be answered early, and when it was sent.
    unanswered_pings: VecDeque<(u64, Duration)>,
}

enum End {
    /// The outbox has its last messages, and then a close.
    AfterOutbox,
    Now(&'static str),
}

pub(super) async fn serve(socket: WebSocket, node: Arc<Node>, subscriber: Option<IpAddr>) {
    node.metrics.sockets.inc();
    let (outbox, outgoing) = Outbox::new();
    let mut client = Client::new(node.clone(), outbox.clone());
    let mut connection = Connection {
        socket,
        outbox,
        outgoing,
        rate: RateLimiter::direct(Quota::per_second(REQUESTS_PER_SECOND).allow_burst(BURST)),
        subscriber,
        unanswered_pings: VecDeque::new(),
        node: node.clone(),
    };

    let end = connection.run(&mut client).await;
    drop(client);
    match end {
        End::AfterOutbox => connection.write_the_rest().await,
        End::Now(reason) => debug!(reason, "ending a live connection"),
    }
    node.metrics.sockets.dec();
}

impl Connection {
    async fn run(&mut self, client: &mut Client) -> End {
        let mut pings = interval(PING_INTERVAL);
        pings.set_missed_tick_behavior(MissedTickBehavior::Delay);
        let outbox = self.outbox.clone();
        let mut overflowed = std::pin::pin!(outbox.overflowed());
        loop {
            let step = tokio::select! {
                biased;
                Some(outgoing) = self.outgoing.recv() => self.write(outgoing).await,
                _ = pings.tick() => self.ping(),
                () = &mut overflowed => Err(End::Now("it reads too slowly")),
                message = self.socket.recv() => match message {
                    Some(Ok(message)) => self.read(message, client).await,
                    Some(Err(_)) | None => Err(End::Now("it broke")),
                },
            };
            if let Err(end) = step {
                return end;
            }
        }
    }

    async fn read(&mut self, message: Message, client: &mut Client) -> Result<(), End> {
        let now = self.node.now();
        self.node.hearing.on_heard(now);

        let request = match &message {
            Message::Binary(bytes) => Request::from_bytes(bytes),
            Message::Close(_) => return Err(End::Now("the client has closed it")),
            _ => None,
        };
        let reads_database = matches!(
            request,
            Some(
                Request::Queue { .. }
                    | Request::Enter { .. }
                    | Request::StartRun { .. }
                    | Request::Watch { .. }
            )
        );
        self.count_request(reads_database)?;

        // A later version's request is skipped.
        let Some(request) = request else {
            return Ok(());
        };
        if let Request::Pong(number) = request
            && let Some((_, sent_at)) = self
                .unanswered_pings
                .pop_front_if(|(sent, _)| *sent == number)
        {
            self.outbox.note_round_trip(now - sent_at);
        }
        if client.on_request(request).await {
            Ok(())
        } else {
            Err(End::AfterOutbox)
        }
    }

    fn count_request(&self, reads_database: bool) -> Result<(), End> {
        let cost = if reads_database {
            DATABASE_COST
        } else {
            NonZeroU32::MIN
        };
        if !matches!(self.rate.check_n(cost), Ok(Ok(()))) {
            return Err(End::Now("it sends too much"));
        }
        if reads_database
            && let Some(subscriber) = self.subscriber
            && self
                .node
                .league
                .rate_limits
                .requests
                .count(subscriber)
                .is_err()
        {
            return Err(End::Now("its address asks too often"));
        }
        Ok(())
    }

    fn ping(&mut self) -> Result<(), End> {
        let now = self.node.now();
        let oldest_ping = self.unanswered_pings.front();
        if oldest_ping.is_some_and(|&(_, sent_at)| now > sent_at + SILENCE) {
            return Err(End::Now("it answers no pings"));
        }
        let number = u64::from_le_bytes(random_bytes());
        self.unanswered_pings.push_back((number, now));
        self.outbox.send(&Reply::Ping(number));
        Ok(())
    }

    async fn write(&mut self, outgoing: Outgoing) -> Result<(), End> {
        let (message, then) = match outgoing {
            Outgoing::Message(bytes) => (Message::Binary(bytes), Ok(())),
            Outgoing::Close => (Message::Close(None), Err(End::Now("we have closed it"))),
        };
        match timeout(WRITE_TIMEOUT, self.socket.send(message)).await {
            Ok(Ok(())) => then,
            Ok(Err(_)) | Err(_) => Err(End::Now("it cannot be written to")),
        }
    }

    /// Closing with requests unread would reset the connection, and could lose the refusal.
    async fn write_the_rest(&mut self) {
        while let Ok(outgoing) = self.outgoing.try_recv()
            && self.write(outgoing).await.is_ok()
        {}
        let drained = async { while let Some(Ok(_)) = self.socket.recv().await {} };
        if timeout(PING_INTERVAL, drained).await.is_err() {
            debug!("a refused client did not close its connection");
        }
    }
}
