//! What the deepest rollback costs, beside the same duels on plain ggrs.
//!
//! Two peers play over a wire that is as slow as the window allows. An update reads the packet that
//! came in, rolls back, plays one new frame and sends its packet. Ours also records the replay.

mod plain_ggrs;
mod rooms;
mod samples;

use twinwell_bot::{Bot, Cpu};
use twinwell_core::{Mulberry32, Simulation};
use twinwell_netplay::Profile;
use twinwell_play::{Entrant, Header, Holes, LocalMatch, Replay, Seat};
use twinwell_sim::Game;
use twinwell_storage::Destination;

use self::samples::Samples;

const DUELS: u32 = 20;
const DUEL_FRAMES: u32 = 3600;

fn main() {
    let mut ours = Samples::default();
    let mut plain = Samples::default();
    for seed in 0..DUELS {
        // Unsigned, as plain ggrs is.
        let mut profile = Profile::new("classic", Entrant::setup(Cpu::handling(), 99));
        profile.seed = Some(seed);
        let duel = play_beforehand(&profile, seed);
        rooms::play(&profile, &duel, &mut ours);
        plain_ggrs::play(&duel, &mut plain);
    }

    for depth in [0, ours.deepest().min(plain.deepest())] {
        let (our_time, our_count) = ours.median(depth);
        let (plain_time, plain_count) = plain.median(depth);
        println!(
            "{depth:>2} frames back: {our_time:.1?}, and plain ggrs {plain_time:.1?}, which is {:.2} \
             times as long (medians of {our_count} and {plain_count})",
            plain_time.div_duration_f64(our_time),
        );
    }
}

/// The bots play first, so that their thinking is not timed.
fn play_beforehand(profile: &Profile<Game>, seed: u32) -> Replay {
    let setup = Game::agree(&[profile.setup.clone(), profile.setup.clone()]).unwrap();
    let seats = [0, 1]
        .map(|seat| Seat::Cpu(Cpu::new(Bot::Classic, 2.5, 2 * seed + seat)))
        .into();
    let holes = Holes::Seeded(Mulberry32::new(seed));
    let mut game =
        LocalMatch::new(Header::new(setup, seed), seats, holes, Destination::Nowhere).unwrap();
    game.play_until(DUEL_FRAMES);
    game.replay().clone()
}
