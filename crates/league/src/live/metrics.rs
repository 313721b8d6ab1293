//! What `/metrics` says of live play.

use prometheus_client::metrics::{counter::Counter, family::Family, gauge::Gauge};

use crate::metrics::Metrics;

#[derive(Default)]
pub(super) struct LiveMetrics {
    pub(super) sockets: Gauge,
    pub(super) queued: Gauge,
    pub(super) matches: Gauge,
    pub(super) duels_ended: Family<[(&'static str, &'static str); 1], Counter>,
    pub(super) runs_stored: Counter,
}

impl LiveMetrics {
    pub(super) fn register(registry: &Metrics) -> Self {
        let metrics = Self::default();
        registry.register("sockets", "Open websockets of the league", &metrics.sockets);
        registry.register(
            "queued_players",
            "Players waiting on this node",
            &metrics.queued,
        );
        registry.register("live_matches", "Matches on this node", &metrics.matches);
        registry.register(
            "duels_ended",
            "Ranked duels, by how they ended",
            &metrics.duels_ended,
        );
        registry.register(
            "runs_stored",
            "Ranked sprints and ultras",
            &metrics.runs_stored,
        );
        metrics
    }
}
