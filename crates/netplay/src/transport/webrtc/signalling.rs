//! Keeps us on the relay: it connects again when the relay is lost, and takes a quick match from its
//! queue to its room.

use std::time::Duration;

use futures::{
    FutureExt, StreamExt,
    channel::mpsc::{UnboundedReceiver, UnboundedSender, unbounded},
    future::{Fuse, LocalBoxFuture, pending},
    select_biased,
};
use tracing::debug;

use super::{
    matchbox::{self, Key},
    nostr,
    pairing::{Pairing, Step},
    platform::sleep,
    signal::{RelayEvent, RelayRequest},
    task::post,
};
use crate::{
    Address, Detail, Error, Incoming, Via,
    random::random_bytes,
    timer::{Deadline, Timer},
    transport::relays::Relays,
};

/// After this many quick tries, a relay that stays down is tried less often.
const QUICK_RETRIES: u32 = 30;
const MAX_REQUEUE_FACTOR: u32 = 10;

pub(super) struct Signalling {
    /// As the player gave it. For a quick match it is the queue.
    address: Address,
    /// What to say if `Via::Relay` meets a relay that does not carry.
    not_carried: Error,
    place: Place,
    key: Key,
    /// `None` once we have given up.
    connection: Option<Connection>,
    /// Until the relay has let us in once, a failure is more likely a wrong address than an outage.
    has_ever_entered: bool,
    /// Since the relay last let us in.
    failures: u32,
    recent_requeues: u32,
    last_requeue: Duration,
    to_game: UnboundedSender<Incoming>,
}

enum Place {
    Queue(Pairing),
    /// The room of a quick match. The group must be there by the deadline, which starts as we enter.
    Gathering(Box<Address>, Option<Deadline>),
    Room(Box<Address>),
}

struct Connection {
    task: Fuse<LocalBoxFuture<'static, Error>>,
    requests: UnboundedSender<RelayRequest>,
    events: UnboundedReceiver<RelayEvent>,
    has_entered: bool,
}

impl Signalling {
    pub(super) fn start(
        address: Address,
        not_carried: Error,
        to_game: UnboundedSender<Incoming>,
    ) -> Self {
        let mut signalling = Self {
            place: Place::Room(Box::new(address.clone())),
            address,
            not_carried,
            key: random_bytes(),
            connection: None,
            has_ever_entered: false,
            failures: 0,
            recent_requeues: 0,
            last_requeue: Duration::ZERO,
            to_game,
        };
        if signalling.address.group_size.is_some() {
            signalling.queue(Duration::ZERO);
        } else {
            signalling.connect(Duration::ZERO);
        }
        signalling
    }

    pub(super) fn is_in_room(&self) -> bool {
        let has_entered = self
            .connection
            .as_ref()
            .is_some_and(|connection| connection.has_entered);
        has_entered && !matches!(self.place, Place::Queue(_))
    }

    /// Whether a queue has put us in this room.
    pub(super) fn is_paired(&self) -> bool {
        self.address.group_size.is_some() && !matches!(self.place, Place::Queue(_))
    }

    /// Dropped while we are not in the room, as on any lossy path.
    pub(super) fn send(&self, request: RelayRequest) {
        if let Some(connection) = self
            .connection
            .as_ref()
            .filter(|connection| connection.has_entered)
        {
            post(&connection.requests, request);
        }
    }

    /// Pass the result to [`handle`](Self::handle). Nothing is lost if this is dropped unfinished.
    pub(super) async fn receive(&mut self) -> Result<RelayEvent, Error> {
        let Some(connection) = &mut self.connection else {
            return pending().await;
        };
        select_biased! {
            event = connection.events.select_next_some() => Ok(event),
            error = &mut connection.task => Err(error),
        }
    }

    /// Returns the event, if it is about the room.
    pub(super) fn handle(
        &mut self,
        received: Result<RelayEvent, Error>,
        now: Duration,
    ) -> Option<RelayEvent> {
        let event = match received {
            Ok(event) => event,
            Err(error) => {
                self.on_lost(error);
                return None;
            }
        };
        match event {
            RelayEvent::IdAssigned(_) => self.on_entered(false, now),
            RelayEvent::Welcome { carries, .. } => self.on_entered(carries, now),
            _ => {}
        }
        self.connection.as_ref()?;

        let Place::Queue(pairing) = &mut self.place else {
            return Some(event);
        };
        if let RelayEvent::Welcome { waiting, .. } | RelayEvent::Pong { waiting } = event {
            let waiting = Some(waiting.max(1));
            post(&self.to_game, Incoming::Detail(Detail::Queued(waiting)));
        }
        let step = pairing.on_event(event, now);
        self.take_step(step, now);
        None
    }

    /// Returns whether a quick match's group has failed to gather in its room.
    pub(super) fn on_tick(&mut self, peers: usize, now: Duration) -> bool {
        match &self.place {
            Place::Queue(pairing) => self.take_step(pairing.on_tick(now), now),
            Place::Gathering(room, _) if Some(peers + 1) >= self.address.group_size => {
                self.place = Place::Room(room.clone());
            }
            Place::Gathering(_, deadline) => {
                return deadline.is_some_and(|deadline| deadline.has_passed(now));
            }
            Place::Room(_) => {}
        }
        false
    }

    /// Enters the same room as a newcomer.
    pub(super) fn enter_afresh(&mut self) {
        self.key = random_bytes();
        self.connect(Duration::ZERO);
    }

    /// After a random pause, which grows while pairings keep failing. So two who cannot play each
    /// other leave room for a third, and do not keep the relay busy.
    pub(super) fn queue_again(&mut self, now: Duration) {
        if Timer::RequeueCalm.start(self.last_requeue).has_passed(now) {
            self.recent_requeues = 0;
        }
        self.last_requeue = now;
        self.recent_requeues = (self.recent_requeues + 1).min(MAX_REQUEUE_FACTOR);

        let longest = Timer::Requeue.duration() * self.recent_requeues;
        let [share] = random_bytes();
        self.queue(longest * u32::from(share) / u32::from(u8::MAX));
    }

    fn queue(&mut self, delay: Duration) {
        debug!("entering the queue");
        self.report(Detail::Queued(None));
        self.place = Place::Queue(Pairing::new(self.address.group_size.unwrap_or(1)));
        self.key = random_bytes();
        self.connect(delay);
    }

    fn take_step(&mut self, step: Step, now: Duration) {
        match step {
            Step::Stay => {}
            Step::Send(requests) => {
                for request in requests {
                    self.send(request);
                }
            }
            Step::MoveTo(code) => match self.address.with_code(&code) {
                Ok(room) => {
                    debug!("paired; moving to a room");
                    self.report(Detail::Paired(code));
                    self.place = Place::Gathering(Box::new(room), None);
                    self.connect(Duration::ZERO);
                }
                Err(_malformed) => self.queue_again(now),
            },
            Step::QueueAgain => self.queue_again(now),
        }
    }

    fn on_entered(&mut self, carries: bool, now: Duration) {
        debug!(carries, "the relay has let us in");
        if self.address.via == Via::Relay && !carries {
            return self.give_up(self.not_carried.clone());
        }
        if let Some(connection) = &mut self.connection {
            connection.has_entered = true;
        }
        if let Place::Gathering(_, deadline) = &mut self.place {
            *deadline = Some(Timer::Pairing.start(now));
        }
        self.has_ever_entered = true;
        self.failures = 0;
        self.report(Detail::RelayReached);
    }

    fn on_lost(&mut self, error: Error) {
        if !self.has_ever_entered {
            return self.give_up(error);
        }
        self.report(Detail::RelayLost(error));
        self.failures += 1;
        // Nostr's relays have been tried again already, each at its own pace.
        let is_quick =
            self.failures <= QUICK_RETRIES && matches!(self.address.relays, Relays::Matchbox(_));
        let timer = if is_quick {
            Timer::RelayFirstRetry
        } else {
            Timer::RelayLaterRetry
        };
        match self.place {
            Place::Queue(_) => self.queue(timer.duration()),
            Place::Gathering(..) | Place::Room(_) => self.connect(timer.duration()),
        }
    }

    fn give_up(&mut self, error: Error) {
        self.connection = None;
        post(&self.to_game, Incoming::DiscoveryEnded(error));
    }

    fn connect(&mut self, delay: Duration) {
        let address = match &self.place {
            Place::Queue(_) => self.address.clone(),
            Place::Gathering(room, _) | Place::Room(room) => Address::clone(room),
        };
        let key = self.key;
        let (requests, to_send) = unbounded();
        let (received, events) = unbounded();
        let task = async move {
            if !delay.is_zero() {
                sleep(delay).await;
            }
            match &address.relays {
                Relays::Matchbox(relay) => {
                    matchbox::run(relay, &address, key, to_send, received).await
                }
                Relays::Nostr(relays) => nostr::run(relays, &address, to_send, received).await,
            }
        };
        self.connection = Some(Connection {
            task: task.boxed_local().fuse(),
            requests,
            events,
            has_entered: false,
        });
    }

    fn report(&self, detail: Detail) {
        post(&self.to_game, Incoming::Detail(detail));
    }
}
