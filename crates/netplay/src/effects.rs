//! Follows each event from the moment that it is first predicted until it is confirmed or cancelled.
//!
//! A rollback plays frames again, and they raise their events again. Those that equal the events
//! that the frame raised before are the same effects. The rest are new, or have been cancelled.

use std::collections::BTreeMap;

use twinwell_core::Simulation;

use crate::Session;

/// News of one event: something to start, stop or keep. See [`Room::take_effects`](crate::Room::take_effects).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Effect<E> {
    /// The same in each report of this effect, and in no other effect's from this room.
    pub id: u64,
    /// How many frames had been played once the event was raised. A late effect is as old as
    /// [`Session::frame`] minus this, so its sound or animation can begin that far in.
    pub frame: u32,
    /// What happened.
    pub event: E,
    /// What is now known of it.
    pub status: EffectStatus,
}

/// Each effect is reported as new, and later as either cancelled or confirmed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EffectStatus {
    /// It has happened, as far as we know. Start it.
    New,
    /// A rollback has undone it, or the match ended before it. Stop it.
    Cancelled,
    /// It really happened.
    Confirmed,
}

pub(crate) struct EffectTracker<E> {
    /// `PartialEq`, which only a game that asks for effects needs.
    are_equal: fn(&E, &E) -> bool,
    next_id: u64,
    /// By frame: the effects that are neither confirmed nor cancelled yet.
    predicted: BTreeMap<u32, Vec<Effect<E>>>,
    reports: Vec<Effect<E>>,
}

impl<E: Clone> EffectTracker<E> {
    pub(crate) fn new() -> Self
    where
        E: PartialEq,
    {
        Self {
            are_equal: E::eq,
            next_id: 0,
            predicted: BTreeMap::new(),
            reports: Vec::new(),
        }
    }

    pub(crate) fn take_reports(&mut self) -> Vec<Effect<E>> {
        std::mem::take(&mut self.reports)
    }

    /// Call this once after each update of the session.
    pub(crate) fn follow<G: Simulation<Event = E>>(&mut self, session: &Session<G>) {
        for (frame, events) in session.newly_confirmed_events() {
            self.on_frame_played(frame, events);
            self.settle_up_to(frame - 1, EffectStatus::Cancelled);
            self.settle_up_to(frame, EffectStatus::Confirmed);
        }
        // Confirmed frames with no events are not listed above.
        self.settle_up_to(session.replay().frames(), EffectStatus::Cancelled);
        if session.has_ended() {
            self.settle_up_to(u32::MAX, EffectStatus::Cancelled);
            return;
        }
        for (frame, events) in session.predicted_events() {
            self.on_frame_played(frame, events);
        }
    }

    fn on_frame_played(&mut self, frame: u32, events: &[E]) {
        let mut unmatched = self.predicted.remove(&frame).unwrap_or_default();
        let mut standing = Vec::new();
        let mut new_events = Vec::new();
        for event in events {
            match unmatched
                .iter()
                .position(|effect| self.is_same(&effect.event, event))
            {
                Some(index) => standing.push(unmatched.remove(index)),
                None => new_events.push(event),
            }
        }

        self.report(unmatched, EffectStatus::Cancelled);
        for event in new_events {
            let effect = Effect {
                id: self.next_id,
                frame,
                event: event.clone(),
                status: EffectStatus::New,
            };
            self.next_id += 1;
            self.reports.push(effect.clone());
            standing.push(effect);
        }
        if !standing.is_empty() {
            self.predicted.insert(frame, standing);
        }
    }

    /// An event that holds a NaN equals nothing, not even itself. Two such count as the same.
    fn is_same(&self, left: &E, right: &E) -> bool {
        let are_equal = self.are_equal;
        are_equal(left, right) || (!are_equal(left, left) && !are_equal(right, right))
    }

    fn settle_up_to(&mut self, frame: u32, status: EffectStatus) {
        while let Some(entry) = self.predicted.first_entry()
            && *entry.key() <= frame
        {
            let effects = entry.remove();
            self.report(effects, status);
        }
    }

    fn report(&mut self, effects: Vec<Effect<E>>, status: EffectStatus) {
        for effect in effects {
            self.reports.push(Effect { status, ..effect });
        }
    }
}
