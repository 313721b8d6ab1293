//! What all of a node's handlers and tasks share.

use std::{net::SocketAddr, ops::Deref, sync::Arc};

use tokio::sync::watch;
use twinwell_replay::signing::SecretKey;
use url::Url;

use crate::{
    challenges::Challenges, metrics::Metrics, options::Options, rate_limits::RateLimits,
    store::Store, uploads::UploadChecker,
};

/// The state of every router. It is cheap to clone.
#[derive(Clone)]
pub struct League(Arc<Shared>);

pub struct Shared {
    pub store: Store,
    /// What it countersigns replays with. All nodes have the same.
    pub key: SecretKey,
    pub options: Options,
    /// Where this node listens, with the port that it got.
    pub address: SocketAddr,
    pub(crate) relay: twinwell_relay::Service,
    pub(crate) metrics: Metrics,
    pub(crate) rate_limits: RateLimits,
    pub(crate) challenges: Challenges,
    pub(crate) uploads: UploadChecker,
    stop: watch::Sender<bool>,
}

impl Deref for League {
    type Target = Shared;

    fn deref(&self) -> &Shared {
        &self.0
    }
}

impl League {
    pub(crate) async fn new(
        store: Store,
        options: Options,
        address: SocketAddr,
    ) -> anyhow::Result<Self> {
        Ok(Self(Arc::new(Shared {
            key: store.league_key().await?,
            challenges: Challenges::new(store.secret("challenges").await?),
            relay: twinwell_relay::Service::new(options.for_relay()),
            metrics: Metrics::new(),
            rate_limits: RateLimits::new(),
            uploads: UploadChecker::new(),
            stop: watch::Sender::new(false),
            store,
            options,
            address,
        })))
    }

    /// The league's public address, such as `https://league.example`, if `--url` gave one.
    pub fn public_url(&self) -> Option<String> {
        self.options.urls.first().map(without_slash)
    }

    /// How this machine reaches this node.
    pub fn own_url(&self) -> String {
        if self.address.ip().is_unspecified() {
            format!("http://127.0.0.1:{}", self.address.port())
        } else {
            format!("http://{}", self.address)
        }
    }

    /// Where players reach this node.
    pub fn node_url(&self) -> String {
        match &self.options.node_url {
            Some(url) => without_slash(url),
            None => self.public_url().unwrap_or_else(|| self.own_url()),
        }
    }

    /// Waits until the node has been told to stop.
    pub async fn stopping(&self) {
        let mut stop = self.stop.subscribe();
        // It fails only if the sender is gone, and we hold that.
        let _ = stop.wait_for(|is_stopping| *is_stopping).await;
    }

    pub(crate) fn is_stopping(&self) -> bool {
        *self.stop.borrow()
    }

    pub(crate) fn begin_stopping(&self) {
        self.stop.send_replace(true);
    }
}

fn without_slash(url: &Url) -> String {
    url.origin().ascii_serialization()
}
