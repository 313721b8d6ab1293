//! Playing on from any frame of a replay.

use anyhow::{Result, ensure};
use twinwell_bot::{Cpu, PacedBot};
use twinwell_core::Simulation;
use twinwell_input::Keyboard;
use twinwell_replay::{Origin, Playhead};
use twinwell_sim::{Game, Mode, Recorded};
use twinwell_storage::Destination;

use crate::Replay;
use crate::holes::Holes;
use crate::local::{LocalMatch, copy_frames};
use crate::recording::Recording;
use crate::seat::Seat;

const ALREADY_RECORDED: &str =
    "one seat is already a recording here; take the other, against the recording";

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
        // A frame past the end has become the end.
        let frame = playhead.frame();
        ensure!(
            !playhead.state().is_over(),
            "the game is over here; step back to take over"
        );

        let mut header = source.header().clone();
        header.origin = Origin::Takeover;
        header.date = twinwell_storage::now_date();

        let mut seats = vec![Seat::Keys(Keyboard::default())];
        if header.setup.mode == Mode::Duel {
            let other = 1 - seat;
            let rival = Rival::new(opponent, source, playhead, other)?;
            header.setup.recorded = rival.recorded;
            seats.insert(other, rival.seat);
        }

        let replay = copy_frames(source, frame, header)?;
        Ok(Self::continuing(replay, seats, Holes::Secret, destination))
    }
}

/// The other seat of a duel that is taken over.
struct Rival {
    seat: Seat,
    /// What the new game's setup must say of it.
    recorded: Option<Recorded>,
}

impl Rival {
    fn new(
        opponent: Opponent,
        source: &Replay,
        playhead: Playhead<Game>,
        seat: usize,
    ) -> Result<Self> {
        // The source may itself be a takeover against a recording. A setup can name only one
        // recorded seat, so one that has begun by now must stay as it is.
        let frame = playhead.frame();
        let inherited = source.header().setup.recorded;
        let inherited = inherited.filter(|recorded| recorded.from_frame < frame);

        match opponent {
            Opponent::Cpu(PacedBot { bot, pps }) => {
                ensure!(inherited.is_none(), ALREADY_RECORDED);
                let cpu = Cpu::live(bot, pps, crate::random());
                Ok(Self {
                    seat: Seat::Cpu(cpu),
                    recorded: None,
                })
            }
            Opponent::Recording => {
                ensure!(
                    frame < source.frames(),
                    "the recording ends here; step back to take over"
                );
                let recorded = inherited.unwrap_or(Recorded::new(seat as u8, frame));
                ensure!(usize::from(recorded.seat) == seat, ALREADY_RECORDED);
                let recording = Recording::rest_of_round(source, playhead, seat);
                Ok(Self {
                    seat: Seat::Recording(recording),
                    recorded: Some(recorded),
                })
            }
        }
    }
}
