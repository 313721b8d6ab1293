//! The listener: HTTP, the upgrade to a websocket, and shutting down.

use std::{
    io,
    net::{SocketAddr, ToSocketAddrs},
    path::PathBuf,
    sync::Arc,
    thread::{self, JoinHandle},
    time::Duration,
};

use axum::{
    Extension, Json, Router,
    body::Body,
    extract::{Query, Request, State, WebSocketUpgrade, ws::rejection::WebSocketUpgradeRejection},
    http::StatusCode,
    response::{IntoResponse, Response},
    routing::get,
};
use hyper::server::conn::http1;
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    service::TowerToHyperService,
};
use tokio::{
    io::AsyncWriteExt,
    net::{TcpListener, TcpStream},
    sync::{OwnedSemaphorePermit, Semaphore, watch},
    time::timeout,
};
use tower_http::services::ServeDir;

use crate::{
    client::{self, MAX_MESSAGE_BYTES},
    rooms::{MAX_ROOM_SIZE, Rooms},
};

pub const DEFAULT_PORT: u16 = 3536;
pub const DEFAULT_MAX_CONNECTIONS: u32 = 20_000;
/// A room code of 64 characters from any script, percent-encoded, after a proxy's prefix.
const MAX_PATH_BYTES: usize = 1024;
const HEADER_TIMEOUT: Duration = Duration::from_secs(10);
/// For a plain HTTP connection, however slowly it downloads.
const HTTP_TIMEOUT: Duration = Duration::from_secs(600);
const BUSY: &[u8] =
    b"HTTP/1.1 503 Service Unavailable\r\nconnection: close\r\ncontent-length: 0\r\n\r\n";

#[derive(Clone)]
pub struct Options {
    pub max_connections: u32,
    /// A folder of static files to serve beside the rooms.
    pub web: Option<PathBuf>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            max_connections: DEFAULT_MAX_CONNECTIONS,
            web: None,
        }
    }
}

/// A relay on a thread of its own. Dropping it says goodbye to every client and stops it.
pub struct Relay {
    address: SocketAddr,
    stop: watch::Sender<bool>,
    thread: Option<JoinHandle<()>>,
}

#[derive(Clone)]
struct Shared {
    options: Options,
    rooms: Rooms,
    free_connections: Arc<Semaphore>,
    stop: watch::Receiver<bool>,
}

/// Held by a connection for as long as it lives, as HTTP or as a websocket.
type Permit = Arc<OwnedSemaphorePermit>;

impl Relay {
    pub fn start(address: impl ToSocketAddrs, options: Options) -> io::Result<Self> {
        // The usual soft limit of 1,024 files would stop at as many players.
        let _ = rlimit::increase_nofile_limit(u64::from(options.max_connections) + 256);
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()?;
        let addresses: Vec<_> = address.to_socket_addrs()?.collect();
        let listener = runtime.block_on(TcpListener::bind(&addresses[..]))?;
        let address = listener.local_addr()?;
        let (stop, stopped) = watch::channel(false);
        let free_connections = Arc::new(Semaphore::new(options.max_connections as usize));
        let shared = Shared {
            options,
            rooms: Rooms::default(),
            free_connections,
            stop: stopped,
        };
        let run = move || runtime.block_on(accept(listener, shared));
        let thread = thread::Builder::new()
            .name("twinwell-relay".into())
            .spawn(run)?;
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
        match self.address.ip().is_unspecified() {
            true => format!("ws://127.0.0.1:{}", self.address.port()),
            false => format!("ws://{}", self.address),
        }
    }

    /// How other machines may reach it: never empty, and home networks first, since the rest are
    /// more often containers and VPNs.
    pub fn urls_for_others(&self) -> Vec<String> {
        let interfaces = if_addrs::get_if_addrs().unwrap_or_default();
        let addresses = interfaces.iter().map(if_addrs::Interface::ip);
        let outward = addresses
            .filter(|ip| self.address.ip().is_unspecified() && ip.is_ipv4() && !ip.is_loopback());
        let mut urls: Vec<_> = outward
            .map(|ip| format!("ws://{ip}:{}", self.address.port()))
            .collect();
        urls.sort_by_key(|url| !url.starts_with("ws://192.168."));
        if urls.is_empty() {
            vec![self.own_url()]
        } else {
            urls
        }
    }
}

impl Drop for Relay {
    fn drop(&mut self) {
        let _ = self.stop.send(true);
        if let Some(thread) = self.thread.take() {
            let _ = thread.join();
        }
    }
}

async fn accept(listener: TcpListener, shared: Shared) {
    let router = Router::new()
        .route("/health", get(health))
        .fallback(room_or_file);
    let (router, mut stop) = (router.with_state(shared.clone()), shared.stop.clone());
    loop {
        let accepted = tokio::select! {
            accepted = listener.accept() => accepted,
            _ = stop.changed() => break,
        };
        match (
            accepted,
            shared.free_connections.clone().try_acquire_owned(),
        ) {
            (Ok((stream, _)), Ok(permit)) => {
                tokio::spawn(serve_http(stream, router.clone(), Arc::new(permit)));
            }
            (Ok((mut stream, _)), Err(_)) => {
                tracing::debug!("refusing a connection: all are in use");
                let _ = timeout(Duration::from_millis(10), stream.write_all(BUSY)).await;
            }
            (Err(error), _) => {
                tracing::warn!("cannot accept a connection: {error}");
                tokio::time::sleep(Duration::from_millis(200)).await;
            }
        }
    }
    let all_closed = shared
        .free_connections
        .acquire_many(shared.options.max_connections);
    let _ = timeout(Duration::from_secs(1), all_closed).await;
}

async fn serve_http(stream: TcpStream, router: Router, permit: Permit) {
    let _ = stream.set_nodelay(true);
    let service = TowerToHyperService::new(router.layer(Extension(permit)));
    let connection = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(HEADER_TIMEOUT)
        .max_buf_size(32 << 10)
        .serve_connection(TokioIo::new(stream), service);
    let _ = timeout(HTTP_TIMEOUT, connection.with_upgrades()).await;
}

#[derive(serde::Deserialize)]
struct Grouping {
    /// matchbox's quick match: every so many arrivals get a room to themselves.
    next: Option<usize>,
}

/// The first tells the page that its own address is a relay's.
const FILE_HEADERS: [(&str, &str); 2] = [("twinwell-relay", "1"), ("cache-control", "no-cache")];

type Upgrade = Result<WebSocketUpgrade, WebSocketUpgradeRejection>;

async fn health(
    state: State<Shared>,
    permit: Extension<Permit>,
    upgrade: Upgrade,
    request: Request,
) -> Response {
    if upgrade.is_ok() {
        // Players who named their room "health".
        return room_or_file(
            state,
            permit,
            Query(Grouping { next: None }),
            upgrade,
            request,
        )
        .await;
    }
    let free = state.free_connections.available_permits();
    let connections = state.options.max_connections as usize - free;
    let rooms = state.rooms.open_count();
    Json(serde_json::json!({ "status": "ok", "rooms": rooms, "connections": connections }))
        .into_response()
}

async fn room_or_file(
    State(shared): State<Shared>,
    Extension(permit): Extension<Permit>,
    Query(Grouping { next }): Query<Grouping>,
    upgrade: Upgrade,
    request: Request,
) -> Response {
    let path = request.uri().path().to_owned();
    match (upgrade, &shared.options.web) {
        _ if path.len() > MAX_PATH_BYTES => StatusCode::URI_TOO_LONG.into_response(),
        _ if next.is_some_and(|size| !(1..=MAX_ROOM_SIZE).contains(&size)) => {
            (StatusCode::BAD_REQUEST, "next must be 1 to 32\n").into_response()
        }
        (Ok(upgrade), _) => upgrade
            .max_message_size(MAX_MESSAGE_BYTES)
            .max_frame_size(MAX_MESSAGE_BYTES)
            // The default of 128 KiB would be nearly all that a waiting player costs.
            .read_buffer_size(2 << 10)
            .on_upgrade(async move |socket| {
                // A room's code lets anyone in, so it stays out of the log.
                tracing::info!("a peer joined");
                client::serve(socket, shared.rooms.clone(), (path, next), shared.stop).await;
                tracing::info!("a peer left ({} open rooms)", shared.rooms.open_count());
                drop(permit);
            }),
        (Err(_), Some(folder)) => {
            match ServeDir::new(folder)
                .precompressed_gzip()
                .try_call(request)
                .await
            {
                Ok(response) => (FILE_HEADERS, response.map(Body::new)).into_response(),
                Err(_) => StatusCode::NOT_FOUND.into_response(),
            }
        }
        (Err(_), None) => {
            let hint =
                "This is a Twinwell relay. To play: twinwell duel ROOM --relay <this address>\n";
            (
                if path == "/" {
                    StatusCode::OK
                } else {
                    StatusCode::NOT_FOUND
                },
                hint,
            )
                .into_response()
        }
    }
}
