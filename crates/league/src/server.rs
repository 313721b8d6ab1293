//! Starts and stops one node of a league, and puts its routes and tasks together.

use std::time::{Duration, Instant};

use anyhow::Context;
use axum::{
    Extension, Router,
    extract::{MatchedPath, Request, State},
    http::header::{UPGRADE, X_CONTENT_TYPE_OPTIONS},
    middleware::{self, Next},
    response::{IntoResponse, Response},
};
use tokio::{
    net::TcpListener,
    task::{JoinHandle, JoinSet},
    time::{sleep, timeout},
};
use tracing::warn;
use twinwell_relay::Caller;

use crate::{
    api::{self, ApiError},
    league::League,
    live,
    options::Options,
    pages, status,
    store::{Location, Store},
    web,
};

/// How long the tasks have to store what they hold, and then the database to close.
const STOP_TIMEOUT: Duration = Duration::from_secs(5);
const FORGET_INTERVAL: Duration = Duration::from_secs(60);

/// A running node. It needs a Tokio runtime.
pub struct Server {
    league: League,
    tasks: JoinSet<()>,
    accepting: JoinHandle<()>,
}

impl Server {
    pub async fn start(database: &Location, options: Options) -> anyhow::Result<Self> {
        let listener = TcpListener::bind(options.listen)
            .await
            .with_context(|| format!("cannot listen on {}", options.listen))?;
        let store = Store::open(database).await?;
        let league = League::new(store, options, listener.local_addr()?).await?;

        // Add routes and tasks here. A task ends soon after `League::stopping` does.
        let mut tasks = JoinSet::new();
        tasks.spawn(forget_idle_callers(league.clone()));
        let router = Router::new()
            .merge(api::router(api::routes()))
            .merge(live::start(&league, &mut tasks).await?)
            .merge(pages::router(&league))
            .merge(status::router())
            .merge(web::router());

        let router = router
            .layer(middleware::from_fn_with_state(league.clone(), on_request))
            .with_state(league.clone());
        let accepting = tokio::spawn(league.relay.clone().serve(listener, router));
        Ok(Self {
            league,
            tasks,
            accepting,
        })
    }

    pub fn league(&self) -> &League {
        &self.league
    }

    /// Lets the tasks finish, says goodbye to every client, and closes the database.
    pub async fn stop(self) {
        self.league.begin_stopping();
        if timeout(STOP_TIMEOUT, self.tasks.join_all()).await.is_err() {
            warn!("stopping with some tasks unfinished");
        }
        self.league.relay.stop();
        if let Err(error) = self.accepting.await {
            warn!("accepting connections had failed: {error}");
        }
        let closing = self.league.store.close();
        if timeout(STOP_TIMEOUT, closing).await.is_err() {
            warn!("stopping with some queries unfinished");
        }
    }
}

/// Every request passes through here before its handler.
async fn on_request(
    State(league): State<League>,
    Extension(caller): Extension<Caller>,
    request: Request,
    next: Next,
) -> Response {
    // Players may name a room anything, even after a page.
    if is_for_relay(&request) {
        return league.relay.answer(caller, request).await;
    }

    let started = Instant::now();
    let route = request.extensions().get::<MatchedPath>();
    let route = route.map_or("other", MatchedPath::as_str).to_owned();
    let response = match league.rate_limits.requests.count_caller(&caller) {
        Ok(()) => next.run(request).await,
        // This answer does not pass through the API's CORS layer.
        Err(refusal) => {
            let cors = [("access-control-allow-origin", "*")];
            (cors, ApiError::from(refusal)).into_response()
        }
    };
    let metrics = &league.metrics;
    metrics.count_request(route, response.status(), started.elapsed());
    ([(X_CONTENT_TYPE_OPTIONS, "nosniff")], response).into_response()
}

fn is_for_relay(request: &Request) -> bool {
    let protocol = request.headers().get(UPGRADE);
    let is_websocket = protocol.is_some_and(|it| it.as_bytes().eq_ignore_ascii_case(b"websocket"));
    is_websocket && !request.uri().path().starts_with("/api/")
}

async fn forget_idle_callers(league: League) {
    loop {
        tokio::select! {
            () = sleep(FORGET_INTERVAL) => league.rate_limits.forget_idle(),
            () = league.stopping() => return,
        }
    }
}
