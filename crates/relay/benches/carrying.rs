//! How many matches a relay carries on one core, beside a plain TCP forwarder.
//!
//! The server has one core, and all the players share another. Each player sends packets at a
//! match's pace, and each packet holds the time at which it was due. The same load is first sent
//! straight between the players, and a server's delay is what it adds to that.
//!
//! Numbers on the command line replace the list of match counts.

mod server;

use std::{
    env, fs,
    io::{self, ErrorKind, Read, Write},
    net::{Ipv4Addr, TcpListener, TcpStream},
    process::{self, Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use mio::{Events, Interest, Poll, Token};
use serde_json::Value;
use tungstenite::{WebSocket, client::client_with_config, protocol::WebSocketConfig};
use uuid::Uuid;

use crate::server::{Outcome, PATIENCE, Server, serve_relay};

const MATCH_COUNTS: [usize; 7] = [100, 300, 400, 500, 600, 700, 800];
const TARGET_MATCHES: usize = 300;
const MAX_ADDED_MS: f64 = 5.0;
/// One for each frame, and a few about timing.
const PACKETS_PER_SECOND: u32 = 65;
const PAYLOAD_BYTES: usize = 25;
const WARM_UP: Duration = Duration::from_millis(200);
const MEASURED: Duration = Duration::from_secs(2);
/// Whatever else the machine does lands on the server's core, and only ever adds delay. So the best of
/// this many trials counts.
const TRIALS: usize = 3;
const SERVER_CORE: &str = "0";
const PLAYERS_CORE: &str = "1";

/// A websocket frame's header, with a mask of zeros. Writing it ourselves lets the same cheap
/// players load every server.
const FRAME_HEADER: [u8; 6] = [0x82, 0x80 | (16 + PAYLOAD_BYTES as u8), 0, 0, 0, 0];
const SENT_BYTES: usize = FRAME_HEADER.len() + 16 + PAYLOAD_BYTES;
/// A websocket server's frames have no mask.
const RELAYED_BYTES: usize = SENT_BYTES - 4;

#[derive(Clone, Copy)]
enum Kind {
    Forwarder,
    Relay,
}

fn main() -> Outcome {
    let arguments: Vec<_> = env::args().skip(1).collect();
    rlimit::increase_nofile_limit(u64::MAX)?;
    match &arguments[..] {
        [flag, address] if flag == "--relay" => return serve_relay(address),
        [flag, address] if flag == "--forward" => return serve_forwarder(address),
        _ => {}
    }
    if !cfg!(target_os = "linux") || thread::available_parallelism()?.get() < 2 {
        println!("This benchmark needs Linux, and two cores.");
        return Ok(());
    }
    let mut pin = Command::new("taskset");
    pin.args(["-cp", PLAYERS_CORE, &process::id().to_string()]);
    if !pin.stdout(Stdio::null()).status()?.success() {
        return Err("taskset cannot choose a core".into());
    }

    let mut counts: Vec<usize> = arguments.iter().flat_map(|word| word.parse()).collect();
    counts.retain(|&count| count > 0);
    if counts.is_empty() {
        counts = MATCH_COUNTS.into();
    }
    let mut most = [0, 0];
    for matches in counts {
        let direct_ms = play(&mut direct_players(matches)?, SENT_BYTES)?;
        println!("{matches} matches: {direct_ms:.2} ms at the 99th percentile with no server");
        if direct_ms >= MAX_ADDED_MS {
            println!("  skipped, since the players' own core cannot keep up");
            continue;
        }
        for kind in [Kind::Forwarder, Kind::Relay] {
            let (delays_ms, busy_percent) = measure(kind, matches)?;
            let added_ms = delays_ms[0] - direct_ms;
            let worst_ms = delays_ms[TRIALS - 1] - direct_ms;
            let name = kind.name();
            println!(
                "  {name} adds {added_ms:.2} ms ({worst_ms:.2} in the worst trial), and uses \
                 {busy_percent:.0}% of its core"
            );
            if added_ms < MAX_ADDED_MS {
                most[kind as usize] = matches.max(most[kind as usize]);
            }
        }
    }
    let [forwarder, relay] = most;
    println!(
        "Under {MAX_ADDED_MS} ms: the relay carries {relay} matches (the target is \
         {TARGET_MATCHES}), and the forwarder {forwarder}"
    );
    Ok(())
}

impl Kind {
    fn name(self) -> &'static str {
        match self {
            Self::Forwarder => "the TCP forwarder",
            Self::Relay => "the relay",
        }
    }
}

/// Returns each trial's 99th percentile of the delay, best first, and how busy the server was.
fn measure(kind: Kind, matches: usize) -> Outcome<(Vec<f64>, f64)> {
    let (flag, received_bytes) = match kind {
        Kind::Forwarder => ("--forward", SENT_BYTES),
        Kind::Relay => ("--relay", RELAYED_BYTES),
    };
    let mut command = Command::new("taskset");
    command.args(["-c", SERVER_CORE]).arg(env::current_exe()?);
    let server = Server::start(command.arg(flag))?;

    let mut players = Vec::new();
    for room in 0..matches {
        players.extend(match kind {
            Kind::Forwarder => forwarded_pair(&server)?,
            Kind::Relay => relayed_pair(&server, room)?,
        });
    }
    let (started, cpu_before) = (Instant::now(), cpu_seconds(&server)?);
    let mut delays_ms = Vec::new();
    for _ in 0..TRIALS {
        delays_ms.push(play(&mut players, received_bytes)?);
    }
    delays_ms.sort_by(f64::total_cmp);
    let busy = (cpu_seconds(&server)? - cpu_before) / started.elapsed().as_secs_f64();
    Ok((delays_ms, busy * 100.0))
}

fn cpu_seconds(server: &Server) -> Outcome<f64> {
    let mut nanoseconds = 0.0;
    for thread in fs::read_dir(format!("/proc/{}/task", server.process.id()))? {
        let fields = fs::read_to_string(thread?.path().join("schedstat"))?;
        let running = fields.split(' ').next().unwrap_or_default();
        nanoseconds += running.parse::<f64>()?;
    }
    Ok(nanoseconds / 1e9)
}

/// The least that a server can do: it copies bytes between each two connections, on the same
/// runtime as the relay's.
fn serve_forwarder(address: &str) -> Outcome {
    thread::spawn(|| {
        // The input ends when the benchmark does, however it does.
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
        process::exit(0);
    });
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_io()
        .build()?;
    runtime.block_on(async {
        let listener = tokio::net::TcpListener::bind(address).await?;
        // The first connection only checks that we listen.
        listener.accept().await?;
        loop {
            let (mut first, _) = listener.accept().await?;
            let (mut second, _) = listener.accept().await?;
            first.set_nodelay(true)?;
            second.set_nodelay(true)?;
            first.writable().await?;
            first.try_write(b"!")?;
            tokio::spawn(
                async move { tokio::io::copy_bidirectional(&mut first, &mut second).await },
            );
        }
    })
}

struct Player {
    stream: mio::net::TcpStream,
    /// Its last 8 bytes are for the time.
    packet: [u8; SENT_BYTES],
    /// What has come of the next packet.
    unread: Vec<u8>,
}

impl Player {
    fn new(stream: TcpStream, opponent: Uuid) -> Outcome<Self> {
        stream.set_nodelay(true)?;
        stream.set_nonblocking(true)?;
        let packet = [&FRAME_HEADER[..], opponent.as_bytes(), &[0; PAYLOAD_BYTES]].concat();
        Ok(Self {
            stream: mio::net::TcpStream::from_std(stream),
            packet: packet[..].try_into()?,
            unread: Vec::new(),
        })
    }

    fn send(&mut self, due: Duration) -> io::Result<()> {
        self.packet[SENT_BYTES - 8..].copy_from_slice(&(due.as_nanos() as u64).to_le_bytes());
        self.stream.write_all(&self.packet)
    }

    /// Adds all that has arrived to `unread`.
    fn receive(&mut self, buffer: &mut [u8]) -> Outcome {
        loop {
            let length = match self.stream.read(buffer) {
                Ok(0) => return Err("the server closed a connection".into()),
                Ok(length) => length,
                Err(error) if error.kind() == ErrorKind::WouldBlock => return Ok(()),
                Err(error) => return Err(error.into()),
            };
            self.unread.extend_from_slice(&buffer[..length]);
            if length < buffer.len() {
                return Ok(());
            }
        }
    }
}

fn direct_players(matches: usize) -> Outcome<Vec<Player>> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
    let mut players = Vec::new();
    for _ in 0..matches {
        let first = TcpStream::connect(listener.local_addr()?)?;
        players.push(Player::new(first, Uuid::nil())?);
        players.push(Player::new(listener.accept()?.0, Uuid::nil())?);
    }
    Ok(players)
}

fn forwarded_pair(server: &Server) -> Outcome<[Player; 2]> {
    let mut first = TcpStream::connect(server.address)?;
    let second = TcpStream::connect(server.address)?;
    // The forwarder says when it has paired them.
    first.set_read_timeout(Some(PATIENCE))?;
    first.read_exact(&mut [0])?;
    Ok([
        Player::new(first, Uuid::nil())?,
        Player::new(second, Uuid::nil())?,
    ])
}

fn relayed_pair(server: &Server, room: usize) -> Outcome<[Player; 2]> {
    let (mut first, first_id) = enter(server, room, 1)?;
    let (second, second_id) = enter(server, room, 2)?;
    let _new_peer = first.read()?;
    Ok([
        Player::new(first.into_inner(), second_id)?,
        Player::new(second.into_inner(), first_id)?,
    ])
}

fn enter(server: &Server, room: usize, key: u128) -> Outcome<(WebSocket<TcpStream>, Uuid)> {
    let stream = TcpStream::connect(server.address)?;
    stream.set_read_timeout(Some(PATIENCE))?;
    let url = format!("ws://{}/room{room}?key={key:032x}", server.address);
    let config = WebSocketConfig::default().read_buffer_size(1 << 10);
    let (mut socket, _) = client_with_config(url, stream, Some(config))?;
    let first: Value = serde_json::from_str(socket.read()?.to_text()?)?;
    let id = first["Welcome"]["id"].as_str().ok_or("no welcome")?;
    Ok((socket, id.parse()?))
}

/// The players take turns, evenly spread over time. Returns the 99th percentile of their packets'
/// delays in milliseconds, once every packet has arrived.
fn play(players: &mut [Player], received_bytes: usize) -> Outcome<f64> {
    let mut poll = Poll::new()?;
    for (index, player) in players.iter_mut().enumerate() {
        let registry = poll.registry();
        registry.register(&mut player.stream, Token(index), Interest::READABLE)?;
    }
    let count = players.len();
    let interval = Duration::from_secs(1) / PACKETS_PER_SECOND / count as u32;
    let total = (WARM_UP + MEASURED).div_duration_f64(interval) as usize;
    let mut events = Events::with_capacity(1024);
    let mut buffer = [0; 4096];
    let mut delays = Vec::with_capacity(total);
    let (mut sent, mut received) = (0, 0);

    let started = Instant::now();
    while received < total {
        let now = started.elapsed();
        if now > PATIENCE {
            return Err(format!("{} packets never arrived", total - received).into());
        }
        while sent < total && interval * sent as u32 <= now {
            players[sent % count].send(interval * sent as u32)?;
            sent += 1;
        }
        // Sleeping would add a delay of our own.
        poll.poll(&mut events, Some(Duration::ZERO))?;
        for event in &events {
            let player = &mut players[event.token().0];
            player.receive(&mut buffer)?;
            while player.unread.len() >= received_bytes {
                let time = player.unread[received_bytes - 8..received_bytes].try_into()?;
                let due = Duration::from_nanos(u64::from_le_bytes(time));
                if due >= WARM_UP {
                    delays.push(started.elapsed() - due);
                }
                player.unread.drain(..received_bytes);
                received += 1;
            }
        }
    }
    for player in players {
        poll.registry().deregister(&mut player.stream)?;
    }
    delays.sort_unstable();
    Ok(delays[delays.len() * 99 / 100].as_secs_f64() * 1000.0)
}
