//! The time and memory that a state of 100 kB costs, beside the same match on plain ggrs.
//!
//! Two peers play, and nearly every frame rolls back. Ours also compare checksums, and record the replay.

mod game;
mod plain_ggrs;

use std::time::{Duration, Instant};

use twinwell_core::Simulation;
use twinwell_netplay::{Conditions, Impaired, Memory, Profile, Room};

use self::game::{CLONES, STEPS, Swarm, stick};

const FRAMES: u32 = 1200;
const RUNS: usize = 25;
const ONE_WAY_FRAMES: u32 = 4;
const FRAME: Duration = Duration::from_nanos(1_000_000_000 / Swarm::FRAMES_PER_SECOND as u64);

/// For one peer.
#[derive(Clone, Copy)]
struct Cost {
    frame_time: Duration,
    peak_bytes: u64,
    steps_a_frame: f64,
    clones_a_frame: f64,
}

fn main() {
    for (name, moved) in [
        ("A step that moves two bodies", 2),
        ("A step that moves all", usize::MAX),
    ] {
        let runs: Vec<_> = (0..RUNS)
            .map(|_| [measure(play, moved), measure(plain_ggrs::play, moved)])
            .collect();
        let [ours, plain] = [0, 1].map(|side| {
            let costs = runs.iter().map(|run| run[side]);
            costs.min_by_key(|cost| cost.frame_time).unwrap()
        });

        println!("{name}, best of {RUNS}:");
        for (name, cost) in [("Twinwell", ours), ("plain ggrs", plain)] {
            println!(
                "  {name:<10} {:>8.1?} a frame, {:.2} MB, {:.1} steps and {:.1} clones a frame",
                cost.frame_time,
                cost.peak_bytes as f64 / 1e6,
                cost.steps_a_frame,
                cost.clones_a_frame,
            );
        }
        println!(
            "  {:.2} times the time, and {:.2} times the memory",
            ours.frame_time.div_duration_f64(plain.frame_time),
            ours.peak_bytes as f64 / plain.peak_bytes as f64,
        );
    }
}

fn measure(play: fn(usize, u32), moved: usize) -> Cost {
    STEPS.set(0);
    CLONES.set(0);
    let started = Instant::now();
    let allocations = allocation_counter::measure(|| play(moved, FRAMES));
    let peer_frames = 2 * FRAMES;
    Cost {
        frame_time: started.elapsed() / peer_frames,
        peak_bytes: allocations.bytes_max / 2,
        steps_a_frame: f64::from(STEPS.get()) / f64::from(peer_frames),
        clones_a_frame: f64::from(CLONES.get()) / f64::from(peer_frames),
    }
}

fn play(moved: usize, frames: u32) {
    // A packet leaves in its sender's update. That is before the second peer's, and after the first's.
    let delays = [ONE_WAY_FRAMES, ONE_WAY_FRAMES - 1];
    let mut rooms = Vec::new();
    for (memory, delay_frames) in Memory::mesh(2).into_iter().zip(delays) {
        let mut conditions = Conditions::default();
        conditions.delay = FRAME * delay_frames;
        let transport = Impaired::new(memory, conditions, 0);
        let mut room = Room::join(transport, &Profile::<Swarm>::new("", moved)).unwrap();
        room.set_ready(true);
        rooms.push(room);
    }

    let mut now = Duration::ZERO;
    while rooms[0]
        .session()
        .is_none_or(|session| session.frame() < frames)
    {
        now += FRAME;
        for room in &mut rooms {
            room.update(now, |turn| stick(turn.state.frame)).unwrap();
        }
    }
    assert_eq!(rooms[0].session().unwrap().replay().ending(), None);
}
