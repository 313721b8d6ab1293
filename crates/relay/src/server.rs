//! Starts and stops a relay, and accepts its connections.

use std::{
    io,
    net::{IpAddr, SocketAddr, ToSocketAddrs},
    sync::Arc,
    thread::{self, JoinHandle},
    time::Duration,
};

use axum::{Extension, Router, http::StatusCode};
use hyper::server::conn::http1;
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    service::TowerToHyperService,
};
use tokio::{
    io::AsyncWriteExt,
    net::{TcpListener, TcpStream},
    sync::{Semaphore, watch},
    time::timeout,
};
use tracing::{debug, warn};

use crate::{
    addresses::Addresses,
    metrics::Metrics,
    options::Options,
    refusal::Refusal,
    rooms::Rooms,
    routes::{self, Connection, Shared},
};

/// For everything but connections.
const SPARE_FILES: u64 = 256;
const MAX_HEADER_BYTES: usize = 32 << 10;
const HEADER_TIMEOUT: Duration = Duration::from_secs(10);
/// For a plain HTTP connection, however slowly it downloads.
const HTTP_TIMEOUT: Duration = Duration::from_secs(600);
/// Short, since no other connection is accepted meanwhile.
const REFUSAL_TIMEOUT: Duration = Duration::from_millis(10);
/// Accepting fails when there are no files left, and would fail again at once.
const PAUSE_AFTER_ACCEPT_ERROR: Duration = Duration::from_millis(200);
const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(1);

/// A relay on a thread of its own. Dropping it says goodbye to every client and stops it.
pub struct Relay {
    address: SocketAddr,
    stop: watch::Sender<bool>,
    /// `None` only while it is dropped.
    thread: Option<JoinHandle<()>>,
}

impl Relay {
    pub fn start(address: impl ToSocketAddrs, options: Options) -> io::Result<Self> {
        // The usual soft limit of 1,024 files would stop at as many players.
        if let Err(error) =
            rlimit::increase_nofile_limit(u64::from(options.max_connections) + SPARE_FILES)
        {
            warn!("cannot raise the limit on open files: {error}");
        }
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()?;
        let addresses: Vec<_> = address.to_socket_addrs()?.collect();
        let listener = runtime.block_on(TcpListener::bind(&addresses[..]))?;
        let address = listener.local_addr()?;

        let (stop, stopped) = watch::channel(false);
        let metrics = Arc::new(Metrics::new());
        let shared = Shared {
            free_connections: Arc::new(Semaphore::new(options.max_connections as usize)),
            addresses: Addresses::new(&options),
            rooms: Rooms::new(options.carry, metrics.clone()),
            options: Arc::new(options),
            metrics,
            stop: stopped,
        };
        let thread = thread::Builder::new()
            .name("twinwell-relay".into())
            .spawn(move || runtime.block_on(accept_until_stopped(listener, shared)))?;
        Ok(Self {
            address,
            stop,
            thread: Some(thread),
        })
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// How this machine reaches it.
    pub fn own_url(&self) -> String {
        if self.address.ip().is_unspecified() {
            format!("ws://127.0.0.1:{}", self.address.port())
        } else {
            format!("ws://{}", self.address)
        }
    }

    /// How other machines may reach it. The list is never empty. Home networks come first, since the
    /// rest are more often containers and VPNs.
    pub fn urls_for_others(&self) -> Vec<String> {
        let mut urls = Vec::new();
        if self.address.ip().is_unspecified() {
            for ip in outward_addresses() {
                urls.push(format!("ws://{ip}:{}", self.address.port()));
            }
        }
        urls.sort_by_key(|url| !url.starts_with("ws://192.168."));
        if urls.is_empty() {
            urls.push(self.own_url());
        }
        urls
    }
}

impl Drop for Relay {
    fn drop(&mut self) {
        self.stop.send_replace(true);
        if self
            .thread
            .take()
            .is_some_and(|thread| thread.join().is_err())
        {
            warn!("the relay's thread had panicked");
        }
    }
}

/// This machine's IPv4 addresses, other than loopback.
fn outward_addresses() -> Vec<IpAddr> {
    match if_addrs::get_if_addrs() {
        Ok(interfaces) => {
            let addresses = interfaces.iter().map(if_addrs::Interface::ip);
            addresses
                .filter(|ip| ip.is_ipv4() && !ip.is_loopback())
                .collect()
        }
        Err(error) => {
            warn!("cannot list this machine's addresses: {error}");
            Vec::new()
        }
    }
}

async fn accept_until_stopped(listener: TcpListener, mut shared: Shared) {
    let router = routes::router(shared.clone());
    loop {
        let accepted = tokio::select! {
            accepted = listener.accept() => accepted,
            _ = shared.stop.changed() => break,
        };
        match accepted {
            Ok((stream, address)) => match admit(&shared, address.ip()) {
                Ok(connection) => {
                    tokio::spawn(serve_http(stream, router.clone(), Arc::new(connection)));
                }
                Err((status, refusal)) => {
                    shared.metrics.count_refusal(refusal);
                    refuse(stream, status, refusal).await;
                }
            },
            Err(error) => {
                warn!("cannot accept a connection: {error}");
                tokio::time::sleep(PAUSE_AFTER_ACCEPT_ERROR).await;
            }
        }
    }

    let all_closed = shared
        .free_connections
        .acquire_many(shared.options.max_connections);
    if timeout(SHUTDOWN_TIMEOUT, all_closed).await.is_err() {
        debug!("stopping with some connections still open");
    }
}

fn admit(shared: &Shared, address: IpAddr) -> Result<Connection, (StatusCode, Refusal)> {
    let Ok(permit) = shared.free_connections.clone().try_acquire_owned() else {
        return Err((StatusCode::SERVICE_UNAVAILABLE, Refusal::RelayFull));
    };
    let Some(origin) = shared.addresses.admit(address) else {
        return Err((StatusCode::TOO_MANY_REQUESTS, Refusal::AddressFull));
    };
    Ok(Connection {
        origin,
        _permit: permit,
    })
}

async fn refuse(mut stream: TcpStream, status: StatusCode, refusal: Refusal) {
    let reason = refusal.reason();
    let length = reason.len() + 1;
    let response = format!(
        "HTTP/1.1 {status}\r\nconnection: close\r\ncontent-length: {length}\r\n\r\n{reason}\n"
    );
    let was_told = matches!(
        timeout(REFUSAL_TIMEOUT, stream.write_all(response.as_bytes())).await,
        Ok(Ok(()))
    );
    debug!(was_told, "refusing a connection: {reason}");
}

async fn serve_http(stream: TcpStream, router: Router, connection: Arc<Connection>) {
    if let Err(error) = stream.set_nodelay(true) {
        debug!("cannot set TCP_NODELAY: {error}");
    }
    let service = TowerToHyperService::new(router.layer(Extension(connection)));
    let connection = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(HEADER_TIMEOUT)
        .max_buf_size(MAX_HEADER_BYTES)
        .serve_connection(TokioIo::new(stream), service);
    match timeout(HTTP_TIMEOUT, connection.with_upgrades()).await {
        Ok(Ok(())) => {}
        Ok(Err(error)) => debug!("an HTTP connection failed: {error}"),
        Err(_elapsed) => debug!("closing an HTTP connection that took too long"),
    }
}
