//! A game that panics, or breaks its invariant, where its setup says.

#![allow(
    dead_code,
    unreachable_pub,
    reason = "each test file uses its own part"
)]

use serde::{Deserialize, Serialize};
use twinwell_core::{Checksum, Seating, Simulation};
use twinwell_replay::{Ending, Header, Replay};

pub const FRAMES: u32 = 100;
/// Players only ever give this input in the first frame.
const OPENING: u8 = 9;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Bug {
    None,
    PanicsInStart,
    Panics {
        frame: u32,
        message: String,
    },
    PanicsInChecksum {
        frame: u32,
    },
    PanicsAfterSerde {
        frame: u32,
    },
    /// Only a wrong prediction gives the opening input after frame 30.
    PanicsOnLateOpening,
    BreaksOnLateOpening,
    /// The invariant is broken from one frame up to another.
    Breaks {
        from: u32,
        until: u32,
    },
    /// Two fields depend on one that serde skips.
    Forgets {
        frame: u32,
        key: String,
    },
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Fragile {
    frame: u32,
    total: u32,
    is_broken: bool,
    is_checksum_broken: bool,
    empty_seat: Option<usize>,
    scores: std::collections::BTreeMap<String, u32>,
    #[serde(skip)]
    bonus: u32,
}

impl Simulation for Fragile {
    type Setup = Bug;
    type Input = u8;
    type Event = ();
    const NAME: &'static str = "fragile";

    fn players(_: &Bug) -> usize {
        2
    }

    fn seating(_: &Bug) -> Seating {
        Seating::DropIn { min_players: 1 }
    }

    fn start(bug: &Bug, _: u32) -> Self {
        assert!(*bug != Bug::PanicsInStart, "no start");
        Self {
            bonus: 5,
            ..Self::default()
        }
    }

    fn on_join(&mut self, _: &Bug, _: usize, _: &mut dyn FnMut(())) {
        self.empty_seat = None;
    }

    fn on_leave(&mut self, _: &Bug, seat: usize, _: &mut dyn FnMut(())) {
        self.empty_seat = Some(seat);
    }

    fn step(&mut self, bug: &Bug, inputs: &[u8], _: &mut dyn FnMut(())) {
        assert!(self.empty_seat.is_none_or(|seat| inputs[seat] == 0));
        self.frame += 1;
        self.total += u32::from(inputs[0] + inputs[1]);
        let is_late_opening = self.frame > 30 && inputs.contains(&OPENING);
        match bug {
            Bug::Panics { frame, message } if self.frame == *frame => panic!("{message}"),
            Bug::PanicsInChecksum { frame } => self.is_checksum_broken = self.frame == *frame,
            Bug::PanicsAfterSerde { frame } if self.frame == *frame => assert!(self.bonus > 0),
            Bug::PanicsOnLateOpening => assert!(!is_late_opening, "too late"),
            Bug::BreaksOnLateOpening => self.is_broken = is_late_opening,
            Bug::Breaks { from, until } => self.is_broken = (*from..*until).contains(&self.frame),
            Bug::Forgets { frame, key } if self.frame == *frame => {
                self.total += self.bonus;
                self.scores.insert(key.clone(), self.bonus);
            }
            _ => {}
        }
    }

    fn is_over(&self) -> bool {
        false
    }

    fn invariant(&self, _: &Bug) -> Result<(), &'static str> {
        if self.is_broken {
            return Err("a ship is inside a wall");
        }
        Ok(())
    }

    fn checksum(&self) -> u64 {
        assert!(!self.is_checksum_broken, "no checksum");
        Checksum::of(&(self.frame, self.total, self.empty_seat))
    }
}

/// A game as a build without the bug recorded it. The second seat is often empty.
pub fn record(bug: Bug, checkpoint_frames: u32) -> Replay<Fragile> {
    let mut replay = Replay::with_checkpoints(Header::new(bug, 1), checkpoint_frames).unwrap();
    let mut game = Fragile::start(&Bug::None, 1);
    for frame in 0..FRAMES {
        match frame % 4 {
            1 => replay.leave(1).unwrap(),
            3 => replay.join(1, "Ember").unwrap(),
            _ => {}
        }
        for change in replay.seat_changes_at(frame) {
            change.apply(&mut game, &Bug::None, &mut |()| {});
        }
        let inputs = match frame {
            0 => [OPENING; 2],
            _ => [1, 0],
        };
        game.step(&Bug::None, &inputs, &mut |()| {});
        replay.push(&inputs, &game);
    }
    replay.finish(Ending::FrameLimit, &game);
    replay
}

pub fn panicking_at(frame: u32, message: &str) -> Replay<Fragile> {
    let message = message.into();
    record(Bug::Panics { frame, message }, 25)
}
