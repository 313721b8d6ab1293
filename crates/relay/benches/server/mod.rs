//! A server in a process of its own, so that its clients' memory and time are not counted.

use std::{
    error::Error,
    io,
    net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream},
    process::{Child, Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use twinwell_relay::{Options, Relay};

pub(crate) const PATIENCE: Duration = Duration::from_secs(30);

pub(crate) type Outcome<T = ()> = Result<T, Box<dyn Error>>;

/// What that process does, if the server is our relay.
pub(crate) fn serve_relay(address: &str) -> Outcome {
    let _relay = Relay::start(address, Options::default())?;
    // The input ends when the benchmark does, however it does.
    io::copy(&mut io::stdin(), &mut io::sink())?;
    Ok(())
}

pub(crate) struct Server {
    pub(crate) process: Child,
    pub(crate) address: SocketAddr,
}

impl Server {
    /// `command` takes the address to listen on as its last argument.
    pub(crate) fn start(command: &mut Command) -> Outcome<Self> {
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
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
