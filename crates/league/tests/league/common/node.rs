//! A league inside the test's own process. Tests are not async: `block_on` reaches its store.

use std::ops::Deref;

use tokio::runtime::Runtime;
use twinwell_league::{
    League, Options, Server,
    names::Name,
    store::{Account, Store},
};

use super::{
    database::Database,
    http::{Client, new_key},
};

/// It has the methods of a [`Client`] that is not signed in.
pub(crate) struct Node {
    client: Client,
    /// `None` only while it is dropped.
    server: Option<Server>,
    runtime: Runtime,
    pub(crate) database: Database,
}

impl Node {
    pub(crate) fn start() -> Self {
        Self::with(Options::default())
    }

    pub(crate) fn with(options: Options) -> Self {
        Self::on(&Database::new(), options)
    }

    /// A league behind a proxy, so that `X-Forwarded-For` can say whose request it is.
    pub(crate) fn behind_proxy() -> Self {
        Self::with(Options {
            trusted_proxies: vec!["127.0.0.1".parse().unwrap()],
            ..Options::default()
        })
    }

    /// It listens on a free loopback port, whatever the options say.
    pub(crate) fn on(database: &Database, mut options: Options) -> Self {
        options.listen = "127.0.0.1:0".parse().unwrap();
        let mut builder = tokio::runtime::Builder::new_multi_thread();
        let runtime = builder.worker_threads(2).enable_all().build().unwrap();
        let server = runtime.block_on(Server::start(&database.location(), options));
        let server = server.unwrap();
        Self {
            client: Client::new(&server.league().own_url()),
            server: Some(server),
            runtime,
            database: database.clone(),
        }
    }

    pub(crate) fn league(&self) -> &League {
        self.server.as_ref().unwrap().league()
    }

    pub(crate) fn store(&self) -> &Store {
        &self.league().store
    }

    pub(crate) fn block_on<T>(&self, future: impl Future<Output = T>) -> T {
        self.runtime.block_on(future)
    }

    /// Runs a statement, to make a state that would take long to reach.
    pub(crate) fn execute(&self, statement: &'static str) {
        let query = sqlx::query(statement).execute(self.store().pool());
        self.block_on(query).unwrap();
    }

    pub(crate) fn count(&self, statement: &'static str) -> i64 {
        let query = sqlx::query_scalar(statement).fetch_one(self.store().pool());
        self.block_on(query).unwrap()
    }

    /// Adds a player straight to the store.
    pub(crate) fn register(&self, name: &str) -> Account {
        let name = Name::new(name).unwrap();
        let account = self.block_on(self.store().register(&new_key().public(), &name));
        account.unwrap()
    }

    pub(crate) fn account(&self, name: &str) -> Account {
        let account = self.block_on(self.store().account_by_name(name));
        account.unwrap().unwrap()
    }
}

impl Deref for Node {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.client
    }
}

impl Drop for Node {
    fn drop(&mut self) {
        if let Some(server) = self.server.take() {
            self.runtime.block_on(server.stop());
        }
    }
}
