//! Times the move generator and the search, beside the peers that the environment names.
//!
//! `cargo bench -p twinwell-bot [-- perft|search]`. Times are processor time where the system tells.

use std::{
    env, fs,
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
        .find(|it| !it.starts_with('-'))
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
    let (began, before) = (Instant::now(), clock());
    work();
    clock()
        .zip(before)
        .map_or(began.elapsed(), |(after, before)| after - before)
        .as_secs_f64()
}

/// The processor time of the programs that this one has waited for.
fn children_time() -> Option<Duration> {
    let stat = fs::read_to_string("/proc/self/stat").ok()?;
    let ticks = stat
        .rsplit_once(") ")?
        .1
        .split(' ')
        .skip(13)
        .take(2)
        .map(|it| it.parse::<u64>().ok());
    Some(Duration::from_millis(10 * ticks.sum::<Option<u64>>()?))
}

fn perft() {
    println!("perft {QUEUE}, one thread, best of {RUNS}");
    let queue: Vec<_> = QUEUE.chars().filter_map(Piece::from_letter).collect();
    let named = PERFT_PEERS
        .into_iter()
        .filter_map(|name| Some((name, peer(name)?, f64::MAX)));
    let (mut peers, mut ours): (Vec<_>, _) = (named.collect(), f64::MAX);
    for _ in 0..RUNS {
        ours = ours.min(seconds(thread_time, || {
            assert_eq!(twinwell_bot::perft(&queue), NODES)
        }));
        for (name, program, best) in &mut peers {
            *best = best.min(seconds(children_time, || {
                let output = Command::new(&program).arg(QUEUE).output().expect(name);
                let printed = String::from_utf8_lossy(&output.stdout);
                assert!(
                    printed.contains(&NODES.to_string()),
                    "{name} printed {printed}"
                );
            }));
        }
    }
    println!("  {:18} {ours:5.2} s", "Twinwell");
    for (name, _, best) in peers {
        println!("  {name:18} {best:5.2} s, {:.2} times ours", best / ours);
    }
}

fn search() {
    println!("search, one thread, in a solo game");
    let ours = play(Bot::Expert, Duration::ZERO, 1000);
    println!("  {:28} {}", "Twinwell expert", ours.1);
    let Some(program) = peer(SEARCH_PEER) else {
        return;
    };
    let bot = Bot::Outside(shlex::try_quote(&program).expect(SEARCH_PEER).into());
    // Its rate depends on the size of its tree.
    for (milliseconds, pieces) in [(5, 300), (50, 60), (400, 12)] {
        let (rate, text) = play(bot.clone(), Duration::from_millis(milliseconds), pieces);
        let name = format!("{SEARCH_PEER}, {milliseconds} ms a move");
        println!(
            "  {name:28} {text}; ours is {:.1} times as fast",
            ours.0 / rate
        );
    }
}

/// The placements that it scores in a second, and that with its peak memory in words.
fn play(bot: Bot, think: Duration, pieces: u32) -> (f64, String) {
    let mut setup = Setup::new(Mode::Practice);
    (setup.kicks, setup.handling) = (Kicks::Srs, [Cpu::handling(); 2]);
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
    let rate = effort.nodes as f64 / seconds;
    let memory = effort
        .peak_memory_kb
        .map(|it| format!(", {:.0} MB at most", it as f64 / 1024.0));
    (
        rate,
        format!(
            "{:5.2} million placements a second{}",
            rate / 1e6,
            memory.unwrap_or_default()
        ),
    )
}
