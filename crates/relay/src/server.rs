//! Starts and stops a relay that has a port and a thread to itself.

use std::{
    io,
    net::{IpAddr, SocketAddr, ToSocketAddrs},
    thread::{self, JoinHandle},
};

use axum::{
    Extension, Router,
    extract::{Request, State},
    response::Response,
};
use tokio::net::TcpListener;
use tracing::warn;

use crate::{caller::Caller, options::Options, service::Service};

/// A relay on a thread of its own. Dropping it says goodbye to every client and stops it.
pub struct Relay {
    address: SocketAddr,
    service: Service,
    /// `None` only while it is dropped.
    thread: Option<JoinHandle<()>>,
}

impl Relay {
    pub fn start(address: impl ToSocketAddrs, options: Options) -> io::Result<Self> {
        let service = Service::new(options);
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()?;
        let addresses: Vec<_> = address.to_socket_addrs()?.collect();
        let listener = runtime.block_on(TcpListener::bind(&addresses[..]))?;
        let address = listener.local_addr()?;

        let router = Router::new().fallback(answer).with_state(service.clone());
        let serving = service.clone().serve(listener, router);
        let thread = thread::Builder::new()
            .name("twinwell-relay".into())
            .spawn(move || runtime.block_on(serving))?;
        Ok(Self {
            address,
            service,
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
            for ip in own_addresses() {
                if ip.is_ipv4() && !ip.is_loopback() {
                    urls.push(format!("ws://{ip}:{}", self.address.port()));
                }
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
        self.service.stop();
        if self
            .thread
            .take()
            .is_some_and(|thread| thread.join().is_err())
        {
            warn!("the relay's thread had panicked");
        }
    }
}

async fn answer(
    State(service): State<Service>,
    Extension(caller): Extension<Caller>,
    request: Request,
) -> Response {
    service.answer(caller, request).await
}

/// The addresses of this machine's network interfaces.
pub fn own_addresses() -> Vec<IpAddr> {
    match if_addrs::get_if_addrs() {
        Ok(interfaces) => interfaces.iter().map(if_addrs::Interface::ip).collect(),
        Err(error) => {
            warn!("cannot list this machine's addresses: {error}");
            Vec::new()
        }
    }
}
