//! What a player brings to an online room.

use std::time::Duration;

use twinwell_netplay::Profile;
use twinwell_sim::{Game, Handling, Mode, Setup};

/// What a player asks for on entering a room. The seed and rounds count only from its creator.
#[derive(Clone)]
pub struct Entrant {
    pub name: String,
    pub handling: Handling,
    pub first_to: u8,
    pub seed: Option<u32>,
}

impl Entrant {
    /// `now` is on the clock that the room is updated with.
    pub fn profile(&self, now: Duration) -> Profile<Game> {
        let mut setup = Setup::new(Mode::Duel);
        setup.countdown_frames = Setup::LIVE_COUNTDOWN_FRAMES;
        setup.first_to = self.first_to;
        setup.handling[0] = self.handling;

        let mut profile = Profile::new(&self.name, setup);
        profile.seed = self.seed;
        // The room wants the date at which its clock read zero.
        profile.date = twinwell_storage::now_date().map(|date| date.saturating_sub(now.as_secs()));
        profile
    }
}
