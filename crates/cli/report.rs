//! An online match's result, with how its connection behaved.

use std::fmt;

use serde::Serialize;
use twinwell_analysis::Summary;
use twinwell_netplay::Stats;
use twinwell_play::Online;

#[derive(Serialize)]
pub(crate) struct Report {
    #[serde(flatten)]
    pub(crate) summary: Summary,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) net: Option<Net>,
}

#[derive(Serialize)]
pub(crate) struct Net {
    seat: usize,
    #[serde(flatten)]
    stats: Stats,
}

impl Report {
    pub(crate) fn of(online: &Online) -> Option<Self> {
        let net = online.room.session().map(|session| Net {
            seat: session.seat(),
            stats: session.stats(),
        });
        Some(Self {
            summary: Summary::of(online.confirmed()?.0),
            net,
        })
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}", self.summary)?;
        self.net.iter().try_for_each(|net| write!(out, "\n{net}"))
    }
}

impl fmt::Display for Net {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Stats {
            ping_ms,
            rollbacks,
            deepest_rollback,
            stalled_frames,
            own_state_rewrites,
            desyncs,
            ..
        } = self.stats;
        write!(
            out,
            "seat {}: ping {ping_ms} ms, {rollbacks} rollbacks (deepest {deepest_rollback}), ",
            self.seat
        )?;
        write!(
            out,
            "{stalled_frames} stalled frames, {own_state_rewrites} own-well rewrites, {desyncs} desyncs"
        )
    }
}
