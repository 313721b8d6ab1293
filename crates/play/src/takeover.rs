//! Playing on from any frame of a replay.

use std::collections::VecDeque;

use anyhow::{Result, ensure};
use twinwell_bot::{Cpu, PacedBot};
use twinwell_core::Simulation;
use twinwell_input::Keyboard;
use twinwell_replay::{Origin, Playhead};
use twinwell_sim::{Game, Happening, Input, Mode, Recorded};
use twinwell_storage::Destination;

use crate::{Holes, LocalMatch, Replay, Seat};

/// Who fills a duel's other seat.
pub enum Opponent {
    Cpu(PacedBot),
    /// It plays and attacks as it did, until that round of the recording ends.
    Recording,
}

impl LocalMatch {
    /// Starts from exactly the state after `frame` frames, with the keyboard in `seat`.
    pub fn take_over(
        source: &Replay,
        frame: u32,
        seat: usize,
        opponent: Opponent,
        destination: Destination,
    ) -> Result<Self> {
        let mut playhead = Playhead::new(source);
        playhead.seek(source, frame);
        let (frame, other) = (playhead.frame(), 1 - seat);
        ensure!(
            !playhead.state().is_over(),
            "the game is over here; step back to take over"
        );

        let mut header = source.header().clone();
        (header.origin, header.date) = (Origin::Takeover, twinwell_storage::now_date());
        let mut seats = vec![Seat::Keys(Keyboard::default())];
        if header.setup.mode == Mode::Duel {
            let earlier = header
                .setup
                .recorded
                .filter(|recorded| recorded.from_frame < frame);
            let (other_seat, recorded) = match opponent {
                Opponent::Cpu(PacedBot { bot, pps }) => {
                    (Seat::Cpu(Cpu::live(bot, pps, crate::random())), None)
                }
                Opponent::Recording => {
                    let from_frame = earlier.map_or(frame, |earlier| earlier.from_frame);
                    let inputs = rest_of_round(source, playhead, other);
                    ensure!(
                        !inputs.is_empty(),
                        "the recording ends here; step back to take over"
                    );
                    (
                        Seat::Recording(inputs),
                        Some(Recorded::new(other as u8, from_frame)),
                    )
                }
            };
            ensure!(
                earlier.is_none() || earlier == recorded,
                "one seat is already a recording here; take the other, against the recording"
            );
            header.setup.recorded = recorded;
            seats.insert(other, other_seat);
        }

        let (mut game, mut replay) = (header.start(), Replay::new(header)?);
        for frame in 0..frame {
            let inputs = [0, 1].map(|seat| source.input(seat, frame));
            game.step(&replay.header().setup, &inputs, &mut |_| {});
            replay.push(&inputs, &game);
        }
        Ok(Self::continuing(replay, seats, Holes::Secret, destination))
    }
}

/// A seat's inputs, each with the garbage that reached it in that frame.
fn rest_of_round(source: &Replay, mut playhead: Playhead<Game>, seat: usize) -> VecDeque<Input> {
    let (round, mut rest) = (playhead.state().round(), VecDeque::new());
    while playhead.state().round() == round {
        let mut received = (0, 0);
        let stepped = playhead.step(source, &mut |event| match event.what {
            Happening::Attacked { lines, hole, .. } if event.seat == seat => {
                received = (lines, hole)
            }
            _ => {}
        });
        let Some(mut input) = stepped.map(|inputs| inputs[seat]) else {
            break;
        };
        input.set_received(received.0, received.1);
        rest.push_back(input);
    }
    rest
}
