//! What to show of one player. `twinwell-scene` fills it in, so drawing decides nothing.

use egui::Color32;
use twinwell_sim::{Game, Player, Setup};

/// One player's well, and what is shown around it.
pub struct WellView<'a> {
    pub setup: &'a Setup,
    pub game: &'a Game,
    pub seat: usize,
    pub name: String,
    /// Marks the well as that of whoever is at this machine.
    pub is_own: bool,
    /// Whether the player is knocked out. Online, this waits for the frame to be confirmed.
    pub is_out: bool,
    /// Leaves the box of next pieces empty.
    pub hides_queue: bool,
    /// From the top down.
    pub figures: Vec<Figure>,
    /// Until play starts or goes on. At 0 there is no countdown.
    pub countdown_frames: u16,
    pub banner: Option<Banner>,
    /// In rows of two, from the top left.
    pub keys: Option<[KeyLight; 8]>,
}

impl WellView<'_> {
    pub(super) fn player(&self) -> &Player {
        self.game.player(self.seat)
    }
}

/// A statistic beside the well, such as the score.
pub struct Figure {
    pub label: &'static str,
    pub value: String,
}

/// A verdict across the well, such as "WINNER".
pub struct Banner {
    pub text: &'static str,
    pub color: Color32,
}

/// A key that lights up when the player presses it.
pub struct KeyLight {
    pub label: &'static str,
    /// From 0 to 1.
    pub brightness: f32,
}
