//! A relay's resident memory with 5,000 waiting rooms, beside `$MATCHBOX_SERVER`'s if that is set.

mod server;

use std::{env, fs, net::TcpStream, process::Command};

use tungstenite::{Message, WebSocket, client::client_with_config, protocol::WebSocketConfig};

use crate::server::{Outcome, PATIENCE, Server, serve_relay};

const ROOMS: usize = 5_000;
const TARGET_MB: f64 = 300.0;

fn main() -> Outcome {
    if !cfg!(target_os = "linux") {
        println!("This benchmark reads /proc, so it runs only on Linux.");
        return Ok(());
    }
    if let [_, flag, address] = &env::args().collect::<Vec<_>>()[..]
        && flag == "--serve"
    {
        return serve_relay(address);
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

impl Server {
    /// Does what a waiting player does: gives a key, takes an id, and sends a keep-alive.
    fn enter(&self, room: usize) -> Outcome<WebSocket<TcpStream>> {
        let stream = TcpStream::connect(self.address)?;
        stream.set_read_timeout(Some(PATIENCE))?;
        let url = format!("ws://{}/room{room:08}?key={room:032x}", self.address);
        let config = WebSocketConfig::default().read_buffer_size(1 << 10);
        let (mut socket, _) = client_with_config(url, stream, Some(config))?;
        let first = socket.read()?.into_text()?;
        if !first.contains("Welcome") && !first.contains("IdAssigned") {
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
