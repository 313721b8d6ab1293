//! What the app's tests share.

#![allow(
    dead_code,
    unreachable_pub,
    reason = "each test file uses its own part"
)]

mod hub;
mod outbox;
mod player;
pub mod rooms;
#[path = "../../../../tests/common/signed_duel.rs"]
mod signed_duel;

use std::time::Duration;

use twinwell_app::Start;
use twinwell_launch::Plan;
use twinwell_sim::Mode;

#[allow(unused_imports, reason = "only the tests of rooms use it")]
pub use hub::Hub;
pub use player::Player;
#[allow(unused_imports, reason = "only the tests of signatures use it")]
pub use signed_duel::SignedDuel;

/// Long enough for a live game's countdown to end.
pub const COUNTDOWN: Duration = ms(3100);
/// Long enough for the results to appear after a game's end.
pub const UNTIL_RESULTS: Duration = ms(1200);

pub const fn ms(count: u64) -> Duration {
    Duration::from_millis(count)
}

pub fn game(mode: Mode, seed: Option<u32>) -> Start {
    let mut plan = Plan::new(mode);
    plan.seed = seed;
    Start::Play(plan.into())
}
