//! Times the move generator and the search, beside the peers that the environment names.
//!
//! `cargo bench -p twinwell-bot [-- perft|search]`. Times are processor time where the system tells.

use std::{
    env, fmt, fs,
    process::Command,
    time::{Duration, Instant},
};

use twinwell_bot::{
    Bot, Cpu,
    tbp::{Allowance, thread_time},
};
use twinwell_core::Simulation;
use twinwell_sim::{Game, Kicks, Mode, Piece, Setup};

const QUEUE: &str = "IOLJSZT";
const NODES: u64 = 2_647_076_135;
const RUNS: usize = 3;
/// Each names a program that takes a queue and prints its count.
const PERFT_PEERS: [&str; 2] = ["FAST_REACHABILITY", "COBRA"];
const SEARCH_PEER: &str = "COLD_CLEAR_2";

fn main() {
    let filter = env::args()
        .skip(1)
        .find(|word| !word.starts_with('-'))
        .unwrap_or_default();
    for (name, bench) in [("perft", perft as fn()), ("search", search)] {
        if name.contains(&filter) {
            bench();
        }
    }
}

fn peer(variable: &str) -> Option<String> {
    let program = env::var(variable).ok();
    if program.is_none() {
        println!("  {variable} is not set, so that peer is not run");
    }
    program
}

/// By `clock`, or else by the wall.
fn seconds(clock: fn() -> Option<Duration>, work: impl FnOnce()) -> f64 {
    let began = Instant::now();
    let before = clock();
    work();
    match (before, clock()) {
        (Some(before), Some(after)) => (after - before).as_secs_f64(),
        _ => began.elapsed().as_secs_f64(),
    }
}

/// The processor time of the programs that this one has waited for.
fn children_time() -> Option<Duration> {
    let stat = fs::read_to_string("/proc/self/stat").ok()?;
    let (_, after_name) = stat.rsplit_once(") ")?;
    let fields: Vec<_> = after_name.split(' ').collect();
    // The children's user and system time, in hundredths of a second.
    let user: u64 = fields.get(13)?.parse().ok()?;
    let system: u64 = fields.get(14)?.parse().ok()?;
    Some(Duration::from_millis(10 * (user + system)))
}

fn perft() {
    println!("perft {QUEUE}, one thread, best of {RUNS}");
    let queue: Vec<_> = QUEUE.chars().filter_map(Piece::from_letter).collect();
    let mut peers = Vec::new();
    for name in PERFT_PEERS {
        if let Some(program) = peer(name) {
            peers.push(PerftPeer {
                name,
                program,
                best_seconds: f64::MAX,
            });
        }
    }

    let mut ours = f64::MAX;
    for _ in 0..RUNS {
        ours = ours.min(seconds(thread_time, || {
            assert_eq!(twinwell_bot::perft(&queue), NODES)
        }));
        for peer in &mut peers {
            peer.best_seconds = peer.best_seconds.min(seconds(children_time, || peer.run()));
        }
    }
    println!("  {:18} {ours:5.2} s", "Twinwell");
    for peer in peers {
        let theirs = peer.best_seconds;
        println!(
            "  {:18} {theirs:5.2} s, {:.2} times ours",
            peer.name,
            theirs / ours
        );
    }
}

struct PerftPeer {
    name: &'static str,
    program: String,
    best_seconds: f64,
}

impl PerftPeer {
    fn run(&self) {
        let output = Command::new(&self.program)
            .arg(QUEUE)
            .output()
            .expect(self.name);
        let printed = String::from_utf8_lossy(&output.stdout);
        assert!(
            printed.contains(&NODES.to_string()),
            "{} printed {printed}",
            self.name
        );
    }
}

fn search() {
    println!("search, one thread, in a solo game");
    let ours = play(Bot::Expert, Duration::ZERO, 1000);
    println!("  {:28} {}", "Twinwell expert", ours);
    let Some(program) = peer(SEARCH_PEER) else {
        return;
    };
    let bot = Bot::Outside(shlex::try_quote(&program).expect(SEARCH_PEER).into());
    // Its rate depends on the size of its tree.
    for (milliseconds, pieces) in [(5, 300), (50, 60), (400, 12)] {
        let theirs = play(bot.clone(), Duration::from_millis(milliseconds), pieces);
        let name = format!("{SEARCH_PEER}, {milliseconds} ms a move");
        println!(
            "  {name:28} {theirs}; ours is {:.1} times as fast",
            ours.nodes_per_second / theirs.nodes_per_second
        );
    }
}

struct SearchCost {
    nodes_per_second: f64,
    peak_memory_kb: Option<u64>,
}

impl fmt::Display for SearchCost {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(
            out,
            "{:5.2} million placements a second",
            self.nodes_per_second / 1e6
        )?;
        if let Some(kilobytes) = self.peak_memory_kb {
            write!(out, ", {:.0} MB at most", kilobytes as f64 / 1024.0)?;
        }
        Ok(())
    }
}

fn play(bot: Bot, think: Duration, pieces: u32) -> SearchCost {
    let mut setup = Setup::new(Mode::Practice);
    setup.kicks = Kicks::Srs;
    setup.handling = [Cpu::handling(); 2];
    let mut game = Game::start(&setup, 1);
    let mut cpu = Cpu::new(bot.clone(), Cpu::DEFAULT_PPS, 1).allowed(Allowance {
        think,
        ..Allowance::default()
    });
    let own_seconds = seconds(thread_time, || {
        while game.player(0).stats().pieces < pieces {
            game.step(&setup, &[cpu.input(&setup, &game, 0)], &mut |_| {});
            assert!(
                cpu.fault().is_none() && !game.is_over(),
                "{bot} stopped: {:?}",
                cpu.fault()
            );
        }
    });
    let effort = cpu.effort();
    let seconds = match bot {
        Bot::Outside(_) => effort.process_time.unwrap_or(think * pieces).as_secs_f64(),
        _ => own_seconds,
    };
    SearchCost {
        nodes_per_second: effort.nodes as f64 / seconds,
        peak_memory_kb: effort.peak_memory_kb,
    }
}
