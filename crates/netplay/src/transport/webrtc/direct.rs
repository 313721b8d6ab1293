//! Makes the direct connections to one peer, and makes them again when they die.
//!
//! Whoever was in the room first makes the offers, one at a time. The other end only answers. When
//! both connections are silent, only one is replaced, since the other works at once if this is a cut.

use std::time::Duration;

use tracing::debug;

use super::{
    attempts::Attempts,
    signal::{Control, Signal},
    slots::{ConnectionEvents, Slot, Slots},
};
use crate::{
    PeerId,
    timer::{Deadline, Timer},
    transport::{
        failover::{Failover, Outgoing, Path},
        ice::IceServers,
    },
};

/// A connection that leaves this many probes unanswered is taken to be dead.
const DEAD_AFTER_PROBES: u32 = 25;
/// A peer may make this many offers, and then one for each `Timer::SlowAnswer` that passes.
const FREE_OFFERS: u32 = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Side {
    Offerer,
    Answerer,
}

/// What making a connection needs from the mesh.
pub(super) struct ConnectionFactory {
    pub(super) ice: IceServers,
    pub(super) events: ConnectionEvents,
    /// How long this kind of relay may take to bring an answer.
    pub(super) answer_timer: Timer,
}

pub(super) struct Direct {
    peer: PeerId,
    slots: Slots,
    role: Role,
    has_ever_opened: bool,
}

enum Role {
    Offering(Attempts),
    Answering {
        since: Duration,
        offers: u32,
        /// The other end says when it gives up, but it may have frozen.
        give_up: Deadline,
    },
}

/// No connection has ever opened, and one is unlikely to.
pub(super) struct NoRoute;

impl Direct {
    pub(super) fn new(
        peer: PeerId,
        side: Side,
        factory: &ConnectionFactory,
        now: Duration,
    ) -> Self {
        let role = match side {
            Side::Offerer => Role::Offering(Attempts::new(factory.answer_timer)),
            Side::Answerer => Role::Answering {
                since: now,
                offers: 0,
                give_up: answerers_deadline(factory, now),
            },
        };
        Self {
            peer,
            slots: Slots::new(peer),
            role,
            has_ever_opened: false,
        }
    }

    pub(super) fn has_ever_opened(&self) -> bool {
        self.has_ever_opened
    }

    pub(super) fn send(&self, packet: Outgoing) {
        if let Some(slot) = self.slots.on_path(packet.path) {
            slot.connection.send(packet.channel, packet.bytes);
        }
    }

    pub(super) fn path_of(&mut self, attempt: u32) -> Option<Path> {
        Some(self.slots.of_attempt(attempt)?.path)
    }

    pub(super) fn check_timers(&mut self, now: Duration) -> Result<(), NoRoute> {
        match &self.role {
            Role::Offering(attempts) if attempts.has_timed_out(now) => self.fail_attempt(now),
            Role::Answering { give_up, .. } if !self.has_ever_opened && give_up.has_passed(now) => {
                Err(NoRoute)
            }
            Role::Offering(_) | Role::Answering { .. } => Ok(()),
        }
    }

    /// Call this only while signals can reach the peer.
    pub(super) fn offer_if_needed(
        &mut self,
        failover: &mut Failover,
        factory: &mut ConnectionFactory,
        now: Duration,
    ) {
        let Some(path) = self.path_to_mend(failover) else {
            return;
        };
        if let Role::Offering(attempts) = &mut self.role
            && attempts.may_offer(now)
        {
            attempts.on_offer(now);
            failover.on_closed(path);
            let attempt = self.slots.next_attempt();
            let slot = self
                .slots
                .replace(path, attempt, &factory.ice, &mut factory.events);
            slot.connection.make_offer();
        }
    }

    pub(super) fn on_network_change(&mut self) {
        if let Role::Offering(attempts) = &mut self.role {
            attempts.on_network_change();
        }
    }

    /// Takes a signal from the other end.
    pub(super) fn on_signal(
        &mut self,
        (attempt, path): (u32, Path),
        signal: Signal,
        failover: &mut Failover,
        factory: &mut ConnectionFactory,
        now: Duration,
    ) {
        match (&mut self.role, &signal) {
            (
                Role::Answering {
                    since,
                    offers,
                    give_up,
                },
                Signal::Offer(_),
            ) if attempt >= self.slots.next_attempt() => {
                let earned = (now - *since).div_duration_f32(Timer::SlowAnswer.duration()) as u32;
                if *offers >= FREE_OFFERS + earned {
                    debug!(peer = self.peer.0, "ignoring an offer that is one too many");
                    return;
                }
                *offers += 1;
                *give_up = answerers_deadline(factory, now);
                failover.on_closed(path);
                self.slots
                    .replace(path, attempt, &factory.ice, &mut factory.events);
            }
            (Role::Offering(attempts), Signal::Answer(_))
                if attempt.checked_add(1) == Some(self.slots.next_attempt()) =>
            {
                attempts.on_answer(now);
            }
            _ => {}
        }
        if let Some(slot) = self.slots.of_attempt(attempt) {
            slot.apply_signal(signal);
        }
    }

    /// Wraps a signal of our own for the other end.
    pub(super) fn wrap_signal(&mut self, attempt: u32, signal: Signal) -> Option<Control> {
        let is_spare = self.path_of(attempt)? == Path::Spare;
        Some(Control::Handshake {
            attempt,
            is_spare,
            signal,
        })
    }

    /// Tells a connection that it has opened here, or has heard the peer. Those together open its path.
    pub(super) fn on_progress(
        &mut self,
        attempt: u32,
        step: fn(&mut Slot),
        failover: &mut Failover,
    ) {
        let Some(slot) = self
            .slots
            .of_attempt(attempt)
            .filter(|slot| !slot.is_open())
        else {
            return;
        };
        step(slot);
        if !slot.is_open() {
            return;
        }
        debug!(peer = self.peer.0, ?slot.path, "a connection is open");
        failover.on_opened(slot.path);
        self.has_ever_opened = true;
        if let Role::Offering(attempts) = &mut self.role {
            attempts.on_opened();
        }
    }

    pub(super) fn on_closed(&mut self, attempt: u32, failover: &mut Failover, now: Duration) {
        let Some(slot) = self.slots.of_attempt(attempt) else {
            return;
        };
        let path = slot.path;
        debug!(
            peer = self.peer.0,
            ?path,
            was_open = slot.is_open(),
            "a connection has closed"
        );
        if let Role::Offering(attempts) = &mut self.role
            && !slot.is_open()
        {
            attempts.on_broken(now);
        }
        self.slots.close(path);
        failover.on_closed(path);
    }

    fn fail_attempt(&mut self, now: Duration) -> Result<(), NoRoute> {
        debug!(peer = self.peer.0, "an attempt to connect has failed");
        if let Some(path) = self.slots.opening() {
            self.slots.close(path);
        }
        let is_tried_again_at_once = match &mut self.role {
            Role::Offering(attempts) => attempts.on_failed(now),
            Role::Answering { .. } => false,
        };
        if self.has_ever_opened || is_tried_again_at_once {
            Ok(())
        } else {
            Err(NoRoute)
        }
    }

    /// An empty slot comes first. Of two dead connections, the busy one is the slower to recover.
    fn path_to_mend(&self, failover: &Failover) -> Option<Path> {
        let paths = match failover.active() {
            Path::Spare => [Path::Spare, Path::Main],
            Path::Main | Path::Relay => [Path::Main, Path::Spare],
        };
        let unanswered = |path| failover.unanswered_probes(path);
        let empty = paths.into_iter().find(|&path| unanswered(path).is_none());
        empty.or_else(|| {
            paths
                .into_iter()
                .find(|&path| unanswered(path) >= Some(DEAD_AFTER_PROBES))
        })
    }
}

/// Long enough for the other end to finish an attempt, and for its next offer to come.
fn answerers_deadline(factory: &ConnectionFactory, now: Duration) -> Deadline {
    Deadline::after(
        factory.answer_timer.duration() + Timer::Handshake.duration(),
        now,
    )
}
