//! What a player brings to an online room.

use std::time::Duration;

use twinwell_netplay::Profile;
use twinwell_replay::signing::SecretKey;
use twinwell_sim::{Game, Handling, Mode, Setup};

/// What a player asks for on entering a room. The seed and rounds count only from its creator.
#[derive(Clone)]
pub struct Entrant {
    pub name: String,
    pub key: SecretKey,
    /// Whether a bot plays, our own or an outside one.
    pub is_bot: bool,
    pub handling: Handling,
    pub first_to: u8,
    pub seed: Option<u32>,
}

impl Entrant {
    /// The setup that a player proposes for an online duel.
    pub fn setup(handling: Handling, first_to: u8) -> Setup {
        let mut setup = Setup::new(Mode::Duel);
        setup.countdown_frames = Setup::LIVE_COUNTDOWN_FRAMES;
        setup.first_to = first_to;
        setup.handling[0] = handling;
        setup
    }

    /// `now` is on the clock that the room is updated with.
    pub fn profile(&self, now: Duration) -> Profile<Game> {
        let mut profile = Profile::new(&self.name, Self::setup(self.handling, self.first_to));
        profile.key = Some(self.key.clone());
        profile.is_bot = self.is_bot;
        profile.seed = self.seed;
        // The room wants the date at which its clock read zero.
        profile.date = twinwell_storage::now_date().map(|date| date.saturating_sub(now.as_secs()));
        profile
    }
}
