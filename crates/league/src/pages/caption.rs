//! What a replay is and how it ended, in the words that its page, its tags and its picture share.
//!
//! An upload's names can be any text, such as "Ranked match". So our own words always come first.

use twinwell_analysis::{Ended, ReplayKind, Summary};
use twinwell_league_api::http::{self, Match};
use twinwell_replay::{Origin, signing::PublicKey};
use twinwell_sim::Mode;
use twinwell_text::{capitalized, printable};

use super::{
    format::{self, RatingChange},
    record::Record,
};
use crate::store::StoredRun;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Status {
    Ranked,
    Void,
    Upload,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Caption {
    pub(super) status: Status,
    /// Such as `Ranked match`.
    pub(super) badge: String,
    /// Such as `scripted`, `unsigned` and `bot`.
    pub(super) labels: Vec<&'static str>,
    /// The rounds won, a sprint's time, or the points.
    pub(super) figure: String,
    /// The seat whose name goes before `outcome`.
    pub(super) subject: Option<usize>,
    pub(super) outcome: String,
    /// How it ended.
    pub(super) ending: String,
    pub(super) seats: Vec<Seat>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Seat {
    pub(super) name: String,
    /// Whether the name is known to be that of a player of this league.
    pub(super) has_page: bool,
    pub(super) is_bot: bool,
    pub(super) rating: Option<RatingChange>,
    /// What stands under the name: the rating and its change, or whose key signed.
    pub(super) note: String,
}

impl Caption {
    /// Only a match can do without its replay's summary.
    pub(super) fn of(
        record: &Record,
        summary: Option<&Summary>,
        league: PublicKey,
    ) -> Option<Self> {
        Some(match record {
            Record::Match(game) => Self::of_match(game),
            Record::Run { run, player } => Self::of_run(run, player, summary?),
            Record::Upload { .. } => Self::of_upload(summary?, league),
        })
    }

    fn of_match(game: &Match) -> Self {
        let mut seats = Vec::new();
        for player in &game.players {
            let rating = game.winner.map(|_| RatingChange::of(player));
            let mut notes =
                Vec::from_iter(rating.map(|it| format!("{} ({})", it.after, it.text())));
            notes.extend(player.is_bot.then(|| "bot".into()));
            seats.push(Seat {
                name: player.name.clone(),
                has_page: !player.is_deleted,
                rating,
                is_bot: player.is_bot,
                note: notes.join(", "),
            });
        }
        let (status, badge, outcome) = match game.winner {
            Some(_) => (Status::Ranked, "Ranked match", "wins"),
            None => (Status::Void, "Void match", "No result"),
        };
        let ending = match game.ended {
            http::Ended::Finished => "By knockout",
            http::Ended::Resigned => "By resignation",
            http::Ended::TimedOut => "By forfeit: the opponent left or stalled",
            http::Ended::Cheated => "By forfeit: the opponent broke the rules",
            http::Ended::Void => "It counts for nobody",
        };
        Self {
            status,
            badge: badge.into(),
            labels: Vec::new(),
            figure: format!("{} – {}", game.players[0].rounds, game.players[1].rounds),
            subject: game.winner,
            outcome: outcome.into(),
            ending: ending.into(),
            seats,
        }
    }

    fn of_run(run: &StoredRun, player: &str, summary: &Summary) -> Self {
        let (status, word, ending) = if run.is_void {
            (Status::Void, "Void", "It counts for nobody".into())
        } else {
            (Status::Ranked, "Ranked", solo_ending(summary))
        };
        Self {
            status,
            badge: format!("{word} {}", run.mode.name()),
            labels: bot_label(run.is_bot),
            figure: solo_figure(summary),
            subject: Some(0),
            outcome: String::new(),
            ending,
            seats: vec![Seat {
                name: player.into(),
                has_page: true,
                is_bot: run.is_bot,
                rating: None,
                note: String::new(),
            }],
        }
    }

    fn of_upload(summary: &Summary, league: PublicKey) -> Self {
        let mut seats = Vec::new();
        for player in &summary.players {
            let note = match player.proof.id {
                None => "no key".into(),
                Some(id) if player.proof.signed_to_end => format!("key {}", id.fingerprint()),
                Some(id) => format!("key {}, not to the end", id.fingerprint()),
            };
            seats.push(Seat {
                name: printable(&player.name),
                has_page: false,
                is_bot: player.proof.bot,
                rating: None,
                note,
            });
        }
        let (figure, ending) = match &summary.players[..] {
            [left, right] => (
                format!("{} – {}", left.rounds, right.rounds),
                duel_ending(summary.ended).into(),
            ),
            _ => (solo_figure(summary), solo_ending(summary)),
        };
        let provenance = &summary.provenance;
        // Nobody wins a game that was not played as its file says.
        let (subject, outcome) = match (provenance.kind(), summary.winner) {
            (ReplayKind::Broken, _) => (None, "It fails its checks"),
            (ReplayKind::Scripted, _) => (None, "Written as a script"),
            (ReplayKind::Takeover, _) => (None, "Taken over midway"),
            _ if seats.len() == 1 => (Some(0), ""),
            (_, Some(seat)) => (Some(seat), "wins"),
            (_, None) => (None, "No winner"),
        };
        let kind = if provenance.proof.witness == Some(league) {
            provenance.kind()
        } else {
            provenance.kind_without_witness()
        };
        let mut labels = vec![kind.label()];
        labels.extend(bot_label(
            provenance.has_bot() || summary.origin == Origin::Cpu,
        ));
        if summary.seed_chosen {
            labels.push("chosen seed");
        }
        Self {
            status: Status::Upload,
            badge: "Unranked upload".into(),
            labels,
            figure,
            subject,
            outcome: outcome.into(),
            ending,
            seats,
        }
    }

    /// Such as `Ranked match: Ember 3 – 1 Tide`.
    pub(super) fn title(&self) -> String {
        let mut title = self.badge.clone();
        if !self.labels.is_empty() {
            title += &format!(" ({})", self.labels.join(", "));
        }
        let figure = &self.figure;
        match &self.seats[..] {
            [left, right] => format!("{title}: {} {figure} {}", left.name, right.name),
            seats => format!("{title}: {figure} by {}", seats[0].name),
        }
    }

    pub(super) fn description(&self) -> String {
        let mut sentences = Vec::new();
        if self.status == Status::Upload {
            sentences.push("Not a ranked result: anybody can upload a file".into());
        }
        match self.subject {
            None => sentences.push(self.outcome.clone()),
            Some(_) if self.outcome.is_empty() => {}
            Some(seat) => sentences.push(format!("{} {}", self.seats[seat].name, self.outcome)),
        }
        sentences.push(self.ending.clone());
        for seat in self.seats.iter().filter(|seat| !seat.note.is_empty()) {
            sentences.push(format!("{}: {}", seat.name, seat.note));
        }
        sentences.join(". ") + "."
    }
}

fn bot_label(has_bot: bool) -> Vec<&'static str> {
    if has_bot { vec!["bot"] } else { Vec::new() }
}

fn duel_ending(ended: Ended) -> &'static str {
    match ended {
        Ended::Knockout => "By knockout",
        Ended::Forfeit => "By forfeit",
        Ended::Draw => "A draw",
        Ended::Desync => "The players' games went out of step",
        _ => "It stops before the end",
    }
}

fn solo_figure(summary: &Summary) -> String {
    let player = &summary.players[0];
    match summary.time() {
        Some(time) => time,
        None if summary.mode == Mode::Sprint => format!("{} lines", player.lines),
        None => format::grouped(player.score),
    }
}

fn solo_ending(summary: &Summary) -> String {
    let mode = capitalized(summary.mode.name());
    let lines = summary.players[0].lines;
    match summary.ended {
        Ended::Finished => format!("{mode}, finished with {lines} lines"),
        Ended::TopOut => format!("{mode}, topped out after {lines} lines"),
        _ => format!("{mode}, stopped after {lines} lines"),
    }
}
