//! A takeover: playing on from a frame of a replay. The viewer describes one, and the game screen
//! starts it, again at each restart.

use std::rc::Rc;

use twinwell_bot::{Bot, PacedBot};
use twinwell_play::{LocalMatch, Opponent, Replay};
use twinwell_storage::Destination;

pub(crate) struct Takeover {
    pub(crate) replay: Rc<Replay>,
    pub(crate) frame: u32,
    /// The seat that the player takes.
    pub(crate) seat: usize,
    /// Matters only in a duel.
    pub(crate) against: Against,
    /// Pieces a second, if the CPU plays.
    pub(crate) cpu_pps: f64,
}

/// Who fills the other seat.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Against {
    #[default]
    Cpu,
    Recording,
}

impl Takeover {
    pub(crate) fn start(&self, destination: Destination) -> anyhow::Result<LocalMatch> {
        let opponent = match self.against {
            Against::Recording => Opponent::Recording,
            Against::Cpu => Opponent::Cpu(PacedBot {
                bot: Bot::Medium,
                pps: self.cpu_pps,
            }),
        };
        let game =
            LocalMatch::take_over(&self.replay, self.frame, self.seat, opponent, destination);
        game.map_err(anyhow::Error::msg)
    }
}
