//! A game for the tests: three seats at a shooting range.

use serde::{Deserialize, Serialize};
use twinwell_core::{Seating, Simulation};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Range {
    pub(crate) frame: u32,
    last_frame: u32,
    /// `None` for an empty seat.
    pub(crate) shots: [Option<u32>; 3],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Event {
    Came(usize),
    Went(usize),
    Shot(usize),
}

impl Simulation for Range {
    /// How many frames the match lasts.
    type Setup = u32;
    /// Whether the trigger is held. It fires in every such frame.
    type Input = bool;
    type Event = Event;

    const NAME: &'static str = "shooting/range";
    const FRAMES_PER_SECOND: u32 = 50;

    fn players(_: &u32) -> usize {
        3
    }

    fn seating(_: &u32) -> Seating {
        Seating::DropIn { min_players: 2 }
    }

    fn start(&last_frame: &u32, _: u32) -> Self {
        Self {
            frame: 0,
            last_frame,
            shots: [Some(0); 3],
        }
    }

    fn on_join(&mut self, _: &u32, seat: usize, events: &mut dyn FnMut(Event)) {
        self.shots[seat] = Some(0);
        events(Event::Came(seat));
    }

    fn on_leave(&mut self, _: &u32, seat: usize, events: &mut dyn FnMut(Event)) {
        self.shots[seat] = None;
        events(Event::Went(seat));
    }

    fn step(&mut self, _: &u32, triggers: &[bool], events: &mut dyn FnMut(Event)) {
        self.frame += 1;
        for (seat, shots) in self.shots.iter_mut().enumerate() {
            if triggers[seat]
                && let Some(shots) = shots
            {
                *shots += 1;
                events(Event::Shot(seat));
            }
        }
    }

    fn is_over(&self) -> bool {
        self.frame >= self.last_frame
    }
}
