//! Turns a game into what the stage shows, alike for play, replays and exports.

use twinwell_core::Simulation;
use twinwell_render::{Banner, Scoreboard, Stage, WellView, theme};
use twinwell_sim::{Game, Stats};
use twinwell_text::printable;

use crate::figures::figures;
use crate::key_lights::key_lights;
use crate::{Replay, banners};

/// One frame of a game, and how to show it.
pub struct Scene<'a> {
    pub replay: &'a Replay,
    pub game: &'a Game,
    /// Knockouts come from here. Online it trails `game`, which is partly a prediction.
    pub confirmed: &'a Game,
    /// Both seats' totals when this round began.
    pub round_start: [Stats; 2],
    /// The seat on the left.
    pub first_seat: usize,
    /// The seat to mark as the viewer's own.
    pub own_seat: Option<usize>,
    pub shows_keys: bool,
}

impl<'a> Scene<'a> {
    pub fn new(replay: &'a Replay, game: &'a Game, round_start: [Stats; 2]) -> Self {
        Self {
            replay,
            game,
            confirmed: game,
            round_start,
            first_seat: 0,
            own_seat: None,
            shows_keys: false,
        }
    }

    pub fn stage(&self) -> Stage<'a> {
        let left = self.first_seat;
        if self.game.players().len() == 1 {
            return Stage {
                wells: vec![self.well(left)],
                scoreboard: None,
            };
        }
        let right = 1 - left;
        Stage {
            wells: vec![self.well(left), self.well(right)],
            scoreboard: Some(self.scoreboard(left, right)),
        }
    }

    pub fn well(&self, seat: usize) -> WellView<'a> {
        let header = self.replay.header();
        let is_same_round = self.confirmed.round() == self.game.round();
        let keys = if self.shows_keys {
            Some(key_lights(self.replay, self.game, seat))
        } else {
            None
        };
        WellView {
            setup: &header.setup,
            game: self.game,
            seat,
            name: printable(&header.names[seat]),
            is_own: self.own_seat == Some(seat),
            is_out: is_same_round && self.confirmed.player(seat).is_out(),
            hides_queue: false,
            figures: figures(&header.setup, self.game, seat, self.round_start[seat]),
            countdown_frames: self.game.countdown_frames(),
            banner: self.banner(seat),
            keys,
        }
    }

    fn scoreboard(&self, left_seat: usize, right_seat: usize) -> Scoreboard {
        let left_wins = self.game.player(left_seat).rounds();
        let right_wins = self.game.player(right_seat).rounds();
        let round = self.game.round();
        let first_to = self.replay.header().setup.first_to;
        let seconds = self.game.round_frames() / Game::FRAMES_PER_SECOND;
        let clock = format!("{}:{:02}", seconds / 60, seconds % 60);
        Scoreboard {
            headline: format!("{left_wins} – {right_wins}"),
            caption: format!("ROUND {round}  ·  FIRST TO {first_to}  ·  {clock}"),
        }
    }

    fn banner(&self, seat: usize) -> Option<Banner> {
        let side = usize::from(seat != self.first_seat);
        let accent = theme::SIDES[side];
        if self.replay.ending().is_some() && self.game.frame() >= self.replay.frames() {
            banners::for_game(self.replay, self.game, seat, accent)
        } else {
            banners::for_round(self.game, self.confirmed, seat, accent)
        }
    }
}

/// The window's title while this game is being played.
pub fn play_title(game: &Game) -> &'static str {
    if game.countdown_frames() > 0 {
        "Get ready"
    } else {
        "Playing"
    }
}
