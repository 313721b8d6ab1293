//! The league's figures for Prometheus.

use std::{
    sync::{Mutex, PoisonError},
    time::Duration,
};

use axum::http::StatusCode;
use prometheus_client::{
    encoding::text,
    metrics::{counter::Counter, family::Family, histogram::Histogram},
    registry::{Metric, Registry},
};

/// In seconds.
const DURATION_BUCKETS: [f64; 7] = [0.001, 0.005, 0.02, 0.1, 0.5, 2.0, 10.0];

pub(crate) struct Metrics {
    registry: Mutex<Registry>,
    requests: Family<[(&'static str, String); 2], Counter>,
    durations: Histogram,
    pub(crate) sign_ins: Counter,
}

impl Metrics {
    pub(crate) fn new() -> Self {
        let metrics = Self {
            registry: Mutex::new(Registry::with_prefix("twinwell_league")),
            requests: Family::default(),
            durations: Histogram::new(DURATION_BUCKETS),
            sign_ins: Counter::default(),
        };
        metrics.register("requests", "HTTP requests", &metrics.requests);
        metrics.register("request_seconds", "Time to answer", &metrics.durations);
        metrics.register("sign_ins", "Sessions started", &metrics.sign_ins);
        metrics
    }

    /// Shows a figure in `/metrics`, as `twinwell_league_NAME`.
    pub(crate) fn register(&self, name: &str, help: &str, metric: &(impl Metric + Clone)) {
        let mut registry = self.registry.lock().unwrap_or_else(PoisonError::into_inner);
        registry.register(name, help, metric.clone());
    }

    /// `route` is a pattern such as `/api/players/{name}`, so that there are few of them.
    pub(crate) fn count_request(&self, route: String, status: StatusCode, duration: Duration) {
        let labels = [("route", route), ("status", status.as_str().into())];
        self.requests.get_or_create(&labels).inc();
        self.durations.observe(duration.as_secs_f64());
    }

    /// OpenMetrics text without its last line, so that the relay's can follow.
    pub(crate) fn encode(&self) -> String {
        let registry = self.registry.lock().unwrap_or_else(PoisonError::into_inner);
        let mut encoded = String::new();
        text::encode_registry(&mut encoded, &registry).expect("writing to a string cannot fail");
        encoded
    }
}
