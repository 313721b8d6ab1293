//! A relay's resident memory with 5,000 waiting rooms, beside `$MATCHBOX_SERVER`'s if that is set.

use std::{
    env,
    error::Error,
    fs, io,
    net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream},
    process::{Child, Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use tungstenite::{Message, WebSocket, client::client_with_config, protocol::WebSocketConfig};
use twinwell_relay::{Options, Relay};

const ROOMS: usize = 5_000;
const TARGET_MB: f64 = 300.0;
const PATIENCE: Duration = Duration::from_secs(30);

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

fn main() -> Outcome {
    if !cfg!(target_os = "linux") {
        println!("This benchmark reads /proc, so it runs only on Linux.");
        return Ok(());
    }
    if let [_, flag, address] = &env::args().collect::<Vec<_>>()[..]
        && flag == "--serve"
    {
        return serve(address);
    }
    // The servers inherit this limit, and matchbox_server does not raise its own.
    let files = ROOMS as u64 + 256;
    if rlimit::increase_nofile_limit(files)? < files {
        return Err(format!("raise the hard limit on open files (ulimit -Hn) to {files}").into());
    }

    let ours = measure(
        "twinwell relay",
        Command::new(env::current_exe()?).arg("--serve"),
    )?;
    match env::var_os("MATCHBOX_SERVER") {
        Some(program) => {
            let theirs = measure("matchbox_server", &mut Command::new(program))?;
            println!("matchbox_server takes {:.1} times as much", theirs / ours);
        }
        None => println!("matchbox_server: not measured; set MATCHBOX_SERVER to its path"),
    }
    if ours >= TARGET_MB {
        return Err(format!("the relay is over its target of {TARGET_MB} MB").into());
    }
    Ok(())
}

/// The relay gets a process of its own, so that the clients' memory is not counted.
fn serve(address: &str) -> Outcome {
    let _relay = Relay::start(address, Options::default())?;
    // The input ends when the benchmark does, however it does.
    io::copy(&mut io::stdin(), &mut io::sink())?;
    Ok(())
}

/// Prints and returns a server's megabytes once every room has a player in it.
fn measure(name: &str, command: &mut Command) -> Outcome<f64> {
    let server = Server::start(command).map_err(|error| format!("cannot start {name}: {error}"))?;
    let empty = server.resident_mb()?;
    let players = (0..ROOMS)
        .map(|room| server.enter(room))
        .collect::<Outcome<Vec<_>>>()?;
    let full = server.resident_mb()?;
    // A server that had dropped players would look smaller than it is.
    if server.open_files()? < players.len() {
        return Err(format!("{name} did not keep every connection").into());
    }
    let each_kb = (full - empty) * 1000.0 / ROOMS as f64;
    println!(
        "{name}: {full:.1} MB with {ROOMS} rooms ({empty:.1} MB empty, {each_kb:.1} kB a room)"
    );
    Ok(full)
}

struct Server {
    process: Child,
    address: SocketAddr,
}

impl Server {
    /// `command` takes the address to listen on as its last argument.
    fn start(command: &mut Command) -> Outcome<Self> {
        let address = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?;
        command
            .arg(address.to_string())
            .stdin(Stdio::piped())
            .stdout(Stdio::null());
        let mut server = Self {
            process: command.spawn()?,
            address,
        };
        let started = Instant::now();
        while let Err(error) = TcpStream::connect(address) {
            if server.process.try_wait()?.is_some() || started.elapsed() > PATIENCE {
                return Err(error.into());
            }
            thread::sleep(Duration::from_millis(20));
        }
        Ok(server)
    }

    /// Does what a waiting player does: takes an id, and sends a keep-alive.
    fn enter(&self, room: usize) -> Outcome<WebSocket<TcpStream>> {
        let stream = TcpStream::connect(self.address)?;
        stream.set_read_timeout(Some(PATIENCE))?;
        let url = format!("ws://{}/room{room:08}", self.address);
        let config = WebSocketConfig::default().read_buffer_size(1 << 10);
        let (mut socket, _) = client_with_config(url, stream, Some(config))?;
        if !socket.read()?.to_text()?.contains("IdAssigned") {
            return Err(format!("room {room} gave its player no id").into());
        }
        socket.send(Message::text("\"KeepAlive\""))?;
        Ok(socket)
    }

    fn resident_mb(&self) -> Outcome<f64> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.process.id()))?;
        let field = status.lines().find_map(|line| line.strip_prefix("VmRSS:"));
        let kib: f64 = field
            .ok_or("the server has exited")?
            .replace("kB", "")
            .trim()
            .parse()?;
        Ok(kib * 1024.0 / 1e6)
    }

    fn open_files(&self) -> Outcome<usize> {
        Ok(fs::read_dir(format!("/proc/{}/fd", self.process.id()))?.count())
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
