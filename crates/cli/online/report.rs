//! An online match's result, with how its connection behaved.

use std::fmt;

use serde::Serialize;
use twinwell_analysis::Summary;
use twinwell_netplay::Stats;
use twinwell_play::Online;

#[derive(Serialize)]
pub(crate) struct Report {
    #[serde(flatten)]
    summary: Summary,
    /// `None` for a spectator.
    #[serde(skip_serializing_if = "Option::is_none")]
    net: Option<NetReport>,
}

/// How one player's connection behaved.
#[derive(Serialize)]
pub(crate) struct NetReport {
    seat: usize,
    #[serde(flatten)]
    stats: Stats,
}

impl Report {
    /// `None` if no match has begun.
    pub(crate) fn of(online: &Online) -> Option<Self> {
        let (replay, _) = online.confirmed()?;
        Some(Self {
            summary: Summary::of(replay),
            net: NetReport::of(online),
        })
    }
}

impl NetReport {
    /// `None` for a spectator, or if no match has begun.
    pub(crate) fn of(online: &Online) -> Option<Self> {
        let session = online.room.session()?;
        Some(Self {
            seat: session.seat(),
            stats: session.stats(),
        })
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}", self.summary)?;
        if let Some(net) = &self.net {
            // The names in the summary may be equal.
            match self.summary.winner {
                Some(winner) if winner == net.seat => writeln!(out, "\nYou win")?,
                Some(_) => writeln!(out, "\nYou lose")?,
                None => writeln!(out)?,
            }
            write!(out, "{net}")?;
        }
        Ok(())
    }
}

impl fmt::Display for NetReport {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let stats = &self.stats;
        write!(out, "seat {}: ping {} ms, ", self.seat, stats.ping_ms)?;
        write!(out, "route {}, ", stats.route)?;
        write!(out, "{} rollbacks ", stats.rollbacks)?;
        write!(out, "(deepest {}), ", stats.deepest_rollback)?;
        write!(out, "{} stalled frames, ", stats.stalled_frames)?;
        write!(out, "{} own-well rewrites, ", stats.own_state_rewrites)?;
        write!(out, "{} desyncs", stats.desyncs)
    }
}
