//! An online match's result, with how its connection behaved.

use std::fmt;

use serde::Serialize;
use twinwell_analysis::Summary;
use twinwell_league_api::http::{Ended, Match};
use twinwell_league_client::ShortLink;
use twinwell_netplay::{Session, Stats};
use twinwell_play::{Online, Replay};
use twinwell_sim::Game;
use twinwell_text::printable;

#[derive(Serialize)]
pub(crate) struct Report {
    #[serde(flatten)]
    summary: Summary,
    /// `None` for a spectator.
    #[serde(skip_serializing_if = "Option::is_none")]
    net: Option<NetReport>,
    #[serde(skip_serializing_if = "Option::is_none")]
    ranked: Option<RankedReport>,
}

/// What a league has stored of its match.
#[derive(Serialize)]
struct RankedReport {
    link: String,
    /// The player's own. A spectator has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    rating_before: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rating_after: Option<f64>,
    #[serde(flatten)]
    record: Match,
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
            ranked: None,
        })
    }

    /// `session` is the player's, and `replay` the league's.
    pub(crate) fn ranked(
        replay: &Replay,
        session: Option<&Session<Game>>,
        record: &Match,
        link: &ShortLink,
    ) -> Self {
        let own = session.map(|session| &record.players[session.seat()]);
        Self {
            summary: Summary::of(replay),
            net: session.map(NetReport::of_session),
            ranked: Some(RankedReport {
                link: link.to_string(),
                rating_before: own.map(|own| own.rating_before),
                rating_after: own.map(|own| own.rating_after),
                record: record.clone(),
            }),
        }
    }
}

impl NetReport {
    /// `None` for a spectator, or if no match has begun.
    pub(crate) fn of(online: &Online) -> Option<Self> {
        online.room.session().map(Self::of_session)
    }

    fn of_session(session: &Session<Game>) -> Self {
        Self {
            seat: session.seat(),
            stats: session.stats(),
        }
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
        if let Some(ranked) = &self.ranked {
            write!(out, "\n{ranked}")?;
        }
        Ok(())
    }
}

impl fmt::Display for RankedReport {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.record.ended {
            Ended::TimedOut => writeln!(out, "The loser left, or held the match up for too long")?,
            Ended::Cheated => writeln!(out, "The loser sent what no honest game could")?,
            Ended::Finished | Ended::Resigned | Ended::Void => {}
        }
        for player in &self.record.players {
            let (before, after) = (player.rating_before.round(), player.rating_after.round());
            let name = printable(&player.name);
            writeln!(
                out,
                "{name}: rating {before} to {after} ({:+})",
                after - before
            )?;
        }
        out.write_str(&self.link)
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
