//! The relay as a part of any HTTP server: it accepts connections under its limits, and passes
//! their requests to a router.

use std::{net::IpAddr, sync::Arc, time::Duration};

use axum::{Router, extract::Request, http::StatusCode, response::Response};
use hyper::{
    server::conn::http1,
    service::{Service as _, service_fn},
};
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
    caller::{Caller, Connection},
    metrics::{Census, Metrics},
    options::Options,
    refusal::Refusal,
    rooms::Rooms,
    routes::{self, Shared},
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

/// The rooms, the limits and the loop that accepts connections. A clone is the same relay.
#[derive(Clone)]
pub struct Service {
    shared: Shared,
    addresses: Addresses,
    stop: watch::Sender<bool>,
}

impl Service {
    pub fn new(options: Options) -> Self {
        // The usual soft limit of 1,024 files would stop at as many players.
        if let Err(error) =
            rlimit::increase_nofile_limit(u64::from(options.max_connections) + SPARE_FILES)
        {
            warn!("cannot raise the limit on open files: {error}");
        }
        let (stop, stopped) = watch::channel(false);
        let metrics = Arc::new(Metrics::new());
        Self {
            addresses: Addresses::new(&options),
            shared: Shared {
                free_connections: Arc::new(Semaphore::new(options.max_connections as usize)),
                rooms: Rooms::new(options.carry, metrics.clone()),
                options: Arc::new(options),
                metrics,
                stop: stopped,
            },
            stop,
        }
    }

    /// Answers as a relay does. A websocket upgrade enters the room that its path names.
    pub async fn answer(&self, caller: Caller, request: Request) -> Response {
        routes::answer(self.shared.clone(), caller, request).await
    }

    pub fn census(&self) -> Census {
        self.shared.census()
    }

    /// Its figures for Prometheus, as OpenMetrics text.
    pub fn metrics(&self) -> String {
        self.shared.metrics.encode(self.census())
    }

    /// Says goodbye to every client in a room, and ends [`serve`](Self::serve).
    pub fn stop(&self) {
        self.stop.send_replace(true);
    }

    /// Accepts connections until it is stopped. Each request gets a [`Caller`] as an extension.
    pub async fn serve(self, listener: TcpListener, router: Router) {
        let shared = &self.shared;
        let mut stop = shared.stop.clone();
        loop {
            let accepted = tokio::select! {
                accepted = listener.accept() => accepted,
                _ = stop.changed() => break,
            };
            match accepted {
                Ok((stream, address)) => match self.admit(address.ip()) {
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

        drop(listener);
        let all_closed = shared
            .free_connections
            .acquire_many(shared.options.max_connections);
        if timeout(SHUTDOWN_TIMEOUT, all_closed).await.is_err() {
            debug!("stopping with some connections still open");
        }
    }

    fn admit(&self, peer: IpAddr) -> Result<Connection, (StatusCode, Refusal)> {
        let Ok(permit) = self.shared.free_connections.clone().try_acquire_owned() else {
            return Err((StatusCode::SERVICE_UNAVAILABLE, Refusal::RelayFull));
        };
        let Some(place) = self.addresses.admit(peer) else {
            return Err((StatusCode::TOO_MANY_REQUESTS, Refusal::AddressFull));
        };
        Ok(Connection {
            peer,
            addresses: self.addresses.clone(),
            metrics: self.shared.metrics.clone(),
            _place: place,
            _permit: permit,
        })
    }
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
    let router = TowerToHyperService::new(router);
    let service = service_fn(move |mut request: Request<hyper::body::Incoming>| {
        let caller = Caller::new(connection.clone(), request.headers());
        request.extensions_mut().insert(caller);
        router.call(request)
    });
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
