//! Plays the load, first through the relay and then as ranked matches, and prints what it measures.

use std::{
    cell::RefCell,
    fs,
    process::{self, Command, Stdio},
    rc::Rc,
    time::{Duration, Instant},
};

use sha2::{Digest, Sha256};
use twinwell_analysis::next_hole;
use twinwell_bot::{Bot, Cpu};
use twinwell_league_api::live::{Reply, ReplyReader, SOCKET_PATH};
use twinwell_league_client::live::{DuelStage, RankedDuel};

use crate::{
    common::{Database, Process, duelist::entry},
    network::{Network, Plug},
};

const FRAME: Duration = Duration::from_nanos(1_000_000_000 / 60);
/// Past the first countdown.
const WARM_UP: Duration = Duration::from_secs(5);
/// Every match is saved twice in this time.
const MEASURED: Duration = Duration::from_secs(20);
const PIECES_PER_SECOND: f64 = 2.5;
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
    let network = RefCell::new(Network::new(|_| true));
    let mut packets = Vec::new();
    for index in 0..players {
        let opponent = index ^ 1;
        let url = server.socket_url(&format!("/room{}?key={index:032x}", index / 2));
        let mut network = network.borrow_mut();
        network.open(&url);
        network.ends[index].opponent = Some(opponent);
        let opponents_id = Sha256::digest((opponent as u128).to_be_bytes());
        packets.push([&opponents_id[..16], &[0; RELAYED_BYTES]].concat());
    }

    let mut turns = Turns::new(players);
    measure(server, &network, || {
        if let Some((index, _)) = turns.next_due() {
            let mut network = network.borrow_mut();
            network.ends[index].unread.clear();
            network.ends[index].on_the_way.push_back(Instant::now());
            network.send(index, packets[index].clone());
        }
    })
}

fn play_ranked(server: &Process, players: usize) -> Figures {
    let is_tick =
        |message: &[u8]| matches!(ReplyReader::default().read(message), Some(Reply::Tick(_)));
    let network = Rc::new(RefCell::new(Network::new(is_tick)));
    let accounts: Vec<_> = (0..players)
        .map(|index| server.sign_in(&name_of(index)))
        .collect();
    let mut bots = Vec::new();
    for account in &accounts {
        let index = network.borrow_mut().open(&server.socket_url(SOCKET_PATH));
        let plug = Box::new(Plug(network.clone(), index));
        let cpu = Cpu::new(Bot::Classic, PIECES_PER_SECOND, index as u32);
        bots.push((RankedDuel::new(plug, account.credentials(), entry()), cpu));
    }

    let mut turns = Turns::new(players);
    let mut take_turn = |bots: &mut Vec<(RankedDuel, Cpu)>| {
        if let Some((index, now)) = turns.next_due() {
            let (duel, cpu) = &mut bots[index];
            play(duel, cpu, &Plug(network.clone(), index), now);
        }
    };
    while bots
        .iter()
        .any(|(duel, _)| duel.stage() != DuelStage::Playing)
    {
        take_turn(&mut bots);
        network.borrow_mut().receive();
    }
    let figures = measure(server, &network, || take_turn(&mut bots));

    let mut stalled_frames = 0;
    for (duel, _) in &bots {
        assert_eq!(duel.stage(), DuelStage::Playing, "a match has ended early");
        stalled_frames += duel.session().unwrap().stats().stalled_frames;
    }
    println!("Stalled frames, of all players: {stalled_frames}");
    figures
}

fn play(duel: &mut RankedDuel, cpu: &mut Cpu, Plug(network, index): &Plug, now: Duration) {
    let began = Instant::now();
    let updated = duel.update(now, |turn, secret| {
        // Each new input leads to one tick for the opponent.
        network.borrow_mut().ends[*index]
            .on_the_way
            .push_back(began);
        let mut input = cpu.input(turn.setup, turn.state, turn.seat);
        if !input.edges().is_empty() {
            input.set_hole(next_hole(secret, turn.seed, turn.state, turn.seat));
        }
        input
    });
    updated.unwrap();

    let end = &mut network.borrow_mut().ends[*index];
    if let (None, Some(session)) = (end.opponent, duel.session()) {
        end.opponent = Some(index_of(&duel.players()[1 - session.seat()].name));
    }
}

fn name_of(index: usize) -> String {
    format!("Load {index}")
}

fn index_of(name: &str) -> usize {
    name["Load ".len()..].parse().unwrap()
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

    /// A player, and the time on its clock.
    fn next_due(&mut self) -> Option<(usize, Duration)> {
        let due = FRAME * self.taken / self.players;
        if self.started.elapsed() < due {
            return None;
        }
        let index = self.taken % self.players;
        self.taken += 1;
        Some((index as usize, due))
    }
}

fn measure(server: &Process, network: &RefCell<Network>, mut take_turn: impl FnMut()) -> Figures {
    let mut run_for = |time: Duration| {
        network.borrow_mut().delays.clear();
        let started = Instant::now();
        while started.elapsed() < time {
            // A few at a time, so that the players catch up after a hiccup.
            for _ in 0..4 {
                take_turn();
            }
            network.borrow_mut().receive();
        }
    };
    run_for(WARM_UP);
    let cpu_before = cpu_seconds(server);
    run_for(MEASURED);
    let busy = (cpu_seconds(server) - cpu_before) / MEASURED.as_secs_f64();

    let delays = &mut network.borrow_mut().delays;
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
