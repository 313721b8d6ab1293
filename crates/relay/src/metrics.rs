//! The figures that `/metrics` gives to Prometheus.

use prometheus_client::{
    encoding::text,
    metrics::{counter::Counter, family::Family, gauge::Gauge},
    registry::Registry,
};

use crate::refusal::Refusal;

pub const METRICS_CONTENT_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

type CounterByReason = Family<[(&'static str, &'static str); 1], Counter>;

/// How full the relay is at one moment.
pub struct Census {
    pub connections: usize,
    pub rooms: usize,
    pub waiting: usize,
}

/// Why a packet was not passed on.
#[derive(Clone, Copy)]
pub(crate) enum Dropped {
    CarryingOff,
    NoReceiver,
    QueueFull,
}

#[derive(Default)]
pub(crate) struct Metrics {
    registry: Registry,
    connections: Gauge,
    rooms: Gauge,
    waiting: Gauge,
    carried_packets: Counter,
    carried_bytes: Counter,
    dropped_packets: CounterByReason,
    refusals: CounterByReason,
}

impl Metrics {
    pub(crate) fn new() -> Self {
        let mut metrics = Self::default();
        let registry = metrics.registry.sub_registry_with_prefix("twinwell_relay");
        registry.register(
            "connections",
            "Open connections",
            metrics.connections.clone(),
        );
        registry.register(
            "rooms",
            "Rooms that a newcomer can enter",
            metrics.rooms.clone(),
        );
        registry.register(
            "waiting",
            "Clients waiting for a quick match",
            metrics.waiting.clone(),
        );
        registry.register(
            "carried_packets",
            "Packets passed on",
            metrics.carried_packets.clone(),
        );
        registry.register(
            "carried_bytes",
            "Bytes of payload passed on",
            metrics.carried_bytes.clone(),
        );
        registry.register(
            "dropped_packets",
            "Packets not passed on",
            metrics.dropped_packets.clone(),
        );
        registry.register(
            "refusals",
            "Connections that the relay refused or closed",
            metrics.refusals.clone(),
        );
        metrics
    }

    pub(crate) fn count_carried(&self, payload_bytes: usize) {
        self.carried_packets.inc();
        self.carried_bytes.inc_by(payload_bytes as u64);
    }

    pub(crate) fn count_dropped(&self, why: Dropped) {
        let label = match why {
            Dropped::CarryingOff => "carrying_off",
            Dropped::NoReceiver => "no_receiver",
            Dropped::QueueFull => "queue_full",
        };
        let labels = [("reason", label)];
        self.dropped_packets.get_or_create(&labels).inc();
    }

    pub(crate) fn count_refusal(&self, refusal: Refusal) {
        let labels = [("reason", refusal.label())];
        self.refusals.get_or_create(&labels).inc();
    }

    pub(crate) fn encode(&self, census: Census) -> String {
        self.connections.set(census.connections as i64);
        self.rooms.set(census.rooms as i64);
        self.waiting.set(census.waiting as i64);
        let mut encoded = String::new();
        text::encode(&mut encoded, &self.registry).expect("writing to a string cannot fail");
        encoded
    }
}
