//! Plays the load, first through the relay and then as ranked matches, and prints what it measures.

use std::{
    fs,
    process::{self, Command, Stdio},
    time::{Duration, Instant},
};

use sha2::{Digest, Sha256};
use twinwell_league_api::live::{Reply, ReplyReader};

use crate::{
    common::{Database, Process},
    network::Network,
    players::Players,
};

const FRAME: Duration = Duration::from_nanos(1_000_000_000 / 60);
/// Past the first countdown.
const WARM_UP: Duration = Duration::from_secs(5);
/// Every match is saved twice in this time.
const MEASURED: Duration = Duration::from_secs(20);
const RELAYED_BYTES: usize = 12;

struct Figures {
    median_ms: f64,
    p99_ms: f64,
    packets_per_second: f64,
    busy_percent: f64,
}

pub(crate) fn run(matches: usize) {
    rlimit::increase_nofile_limit(u64::MAX).unwrap();
    let database = Database::new();
    // The server inherits the core, and so starts one worker thread.
    pin_to_core("0");
    let server = Process::of(
        crate::common::command(&database).stderr(Stdio::null()),
        &database,
    );
    pin_to_core("1");

    let relayed = relay_packets(&server, 2 * matches);
    relayed.print("The relay");
    let ranked = play_ranked(&server, 2 * matches);
    ranked.print(&format!("{matches} ranked matches"));
    println!(
        "Against the relay: {:.2} times the delay at the 99th percentile, and {:.2} times the CPU",
        ranked.p99_ms / relayed.p99_ms,
        ranked.busy_percent / relayed.busy_percent
    );
    println!("The server's peak memory: {} MB", peak_megabytes(&server));
}

fn relay_packets(server: &Process, players: usize) -> Figures {
    let mut network = Network::new(|_| true);
    let mut packets = Vec::new();
    for index in 0..players {
        let opponent = index ^ 1;
        network.open(&server.socket_url(&format!("/room{}?key={index:032x}", index / 2)));
        network.ends[index].opponent = Some(opponent);
        let opponents_id = Sha256::digest((opponent as u128).to_be_bytes());
        packets.push([&opponents_id[..16], &[0; RELAYED_BYTES]].concat());
    }
    measure(
        server,
        &mut network,
        &mut Turns::new(players),
        |index, network| {
            network.ends[index].unread.clear();
            network.send_timed(index, packets[index].clone());
        },
    )
}

fn play_ranked(server: &Process, count: usize) -> Figures {
    let mut network = Network::new(|message| {
        matches!(ReplyReader::default().read(message), Some(Reply::Tick(_)))
    });
    let accounts: Vec<_> = (0..count)
        .map(|index| server.sign_in(&format!("Load {index}")))
        .collect();
    let mut players = Players::queue(&accounts, &mut network);
    let mut turns = Turns::new(count);
    while !players.are_all_playing() {
        turns.take_due(&mut network, |index, network| {
            players.take_turn(index, network)
        });
    }
    let figures = measure(server, &mut network, &mut turns, |index, network| {
        players.take_turn(index, network);
    });
    println!("Stalled frames, of all players: {}", players.stalled_frames);
    figures
}

/// Gives each player one turn a frame, evenly spread over the frame.
struct Turns {
    players: u32,
    taken: u32,
    started: Instant,
}

impl Turns {
    fn new(players: usize) -> Self {
        Self {
            players: players as u32,
            taken: 0,
            started: Instant::now(),
        }
    }

    /// Takes a few of the turns that are due, and then reads the network.
    fn take_due(&mut self, network: &mut Network, mut take_turn: impl FnMut(usize, &mut Network)) {
        for _ in 0..2 {
            if self.started.elapsed() >= FRAME * self.taken / self.players {
                take_turn((self.taken % self.players) as usize, network);
                self.taken += 1;
            }
        }
        network.receive();
    }
}

fn measure(
    server: &Process,
    network: &mut Network,
    turns: &mut Turns,
    mut take_turn: impl FnMut(usize, &mut Network),
) -> Figures {
    let mut run_for = |time: Duration| {
        network.delays.clear();
        let started = Instant::now();
        while started.elapsed() < time {
            turns.take_due(network, &mut take_turn);
        }
    };
    run_for(WARM_UP);
    let cpu_before = cpu_seconds(server);
    run_for(MEASURED);
    let busy = (cpu_seconds(server) - cpu_before) / MEASURED.as_secs_f64();

    let delays = &mut network.delays;
    delays.sort_unstable();
    let percentile_ms =
        |percent: usize| delays[delays.len() * percent / 100].as_secs_f64() * 1000.0;
    Figures {
        median_ms: percentile_ms(50),
        p99_ms: percentile_ms(99),
        packets_per_second: delays.len() as f64 / MEASURED.as_secs_f64(),
        busy_percent: busy * 100.0,
    }
}

impl Figures {
    fn print(&self, name: &str) {
        println!(
            "{name}: {:.0} packets a second take {:.2} ms at the median and {:.2} ms at the 99th \
             percentile, on {:.0}% of the server's core",
            self.packets_per_second, self.median_ms, self.p99_ms, self.busy_percent
        );
    }
}

fn pin_to_core(core: &str) {
    let mut pin = Command::new("taskset");
    pin.args(["-cp", core, &process::id().to_string()]);
    assert!(pin.stdout(Stdio::null()).status().unwrap().success());
}

/// Its threads' that have ended included.
fn cpu_seconds(server: &Process) -> f64 {
    const TICKS_PER_SECOND: f64 = 100.0;
    let stat = fs::read_to_string(format!("/proc/{}/stat", server.child.id())).unwrap();
    let user_and_system = stat.split(' ').skip(13).take(2);
    user_and_system
        .map(|ticks| ticks.parse::<f64>().unwrap())
        .sum::<f64>()
        / TICKS_PER_SECOND
}

fn peak_megabytes(server: &Process) -> u64 {
    let status = fs::read_to_string(format!("/proc/{}/status", server.child.id())).unwrap();
    let line = status
        .lines()
        .find(|line| line.starts_with("VmHWM"))
        .unwrap();
    line.split_whitespace()
        .nth(1)
        .unwrap()
        .parse::<u64>()
        .unwrap()
        * 1024
        / 1_000_000
}
