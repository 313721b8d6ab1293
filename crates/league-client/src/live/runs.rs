//! Ranked sprints and ultras, one after another on one connection.
//!
//! The league deals the seed, is sent the inputs as they are played, and believes only its own result.
//! Nothing here ever holds the game up: if anything goes wrong, the run is simply unranked.

use std::time::Duration;

use twinwell_league_api::live::{Entry, MAX_RUN_INPUTS, Reply, Request, RunResult};
use twinwell_replay::{
    Header, Replay,
    signing::{SecretKey, Signatures},
};
use twinwell_sim::{Game, Mode};
use twinwell_text::printable;

use super::{
    error::LiveError,
    line::{Credentials, Event, Line},
    socket::Connector,
};

/// Inputs go in batches of a tenth of a second.
const FRAMES_PER_BATCH: u32 = 6;
const CONNECTION_LOST: &str = "the connection to the league was lost";

pub struct RankedRuns {
    line: Line,
    key: SecretKey,
    /// Counts the runs, so that a late reply about an earlier one is told apart.
    number: u32,
    phase: Phase,
    /// A league that has refused us, or is out of reach, is tried again only for a new run.
    wants_connection: bool,
    is_signed_out: bool,
}

/// What has become of the latest run.
pub enum RunStage<'a> {
    /// None has been asked for.
    Idle,
    AwaitingTicket,
    /// Play a game with exactly this header, in real time from now. Its countdown may be partly over.
    Running(&'a Header<Game>),
    AwaitingVerdict,
    Ranked(&'a RunResult),
    /// With the reason.
    Unranked(&'a str),
}

enum Phase {
    Idle,
    AwaitingTicket(Mode, Entry),
    Running(Box<Ticket>),
    AwaitingVerdict,
    Ranked(RunResult),
    Unranked(String),
}

struct Ticket {
    header: Header<Game>,
    signatures: Signatures,
    sent_frames: u32,
}

impl RankedRuns {
    pub fn new(connector: Box<dyn Connector>, credentials: Credentials) -> Self {
        Self {
            line: Line::new(connector, &credentials.league, Some(credentials.token)),
            key: credentials.key,
            number: 0,
            phase: Phase::Idle,
            wants_connection: true,
            is_signed_out: false,
        }
    }

    /// Asks for a ticket, and gives up any earlier run.
    pub fn start(&mut self, mode: Mode, entry: Entry) {
        self.number += 1;
        self.wants_connection = true;
        self.phase = Phase::AwaitingTicket(mode, entry);
        self.ask_for_ticket();
    }

    /// Makes the run unranked, as when the player pauses or its ticket comes too late.
    pub fn give_up(&mut self, reason: &str) {
        if matches!(self.phase, Phase::AwaitingTicket(..) | Phase::Running(_)) {
            self.phase = Phase::Unranked(reason.into());
        }
    }

    pub fn stage(&self) -> RunStage<'_> {
        match &self.phase {
            Phase::Idle => RunStage::Idle,
            Phase::AwaitingTicket(..) => RunStage::AwaitingTicket,
            Phase::Running(ticket) => RunStage::Running(&ticket.header),
            Phase::AwaitingVerdict => RunStage::AwaitingVerdict,
            Phase::Ranked(result) => RunStage::Ranked(result),
            Phase::Unranked(reason) => RunStage::Unranked(reason),
        }
    }

    /// Whether the league has refused the token. Sign in again, and start afresh.
    pub fn is_signed_out(&self) -> bool {
        self.is_signed_out
    }

    /// Handles the network. Call it between runs too, to keep the connection.
    pub fn update(&mut self, now: Duration) {
        while self.wants_connection {
            match self.line.poll(now) {
                Ok(None) => break,
                Ok(Some(Event::Connected)) => match self.phase {
                    Phase::Running(_) | Phase::AwaitingVerdict => self.fail(CONNECTION_LOST),
                    _ => self.ask_for_ticket(),
                },
                Ok(Some(Event::Reply(reply))) => self.on_reply(reply),
                Err(refusal) => self.disconnect(&refusal),
            }
        }
        if self.wants_connection
            && let Err(error) = self.line.check_patience()
        {
            self.disconnect(&error);
        }
    }

    /// Sends the league the new frames of the game that has the ticket's header. Call it after each update
    /// of that game, up to and including its end.
    pub fn follow(&mut self, replay: &Replay<Game>) {
        let Phase::Running(ticket) = &mut self.phase else {
            return;
        };
        let has_ended = replay.ending().is_some();
        if !has_ended && replay.frames() < ticket.sent_frames + FRAMES_PER_BATCH {
            return;
        }
        loop {
            let end = replay
                .frames()
                .min(ticket.sent_frames + MAX_RUN_INPUTS as u32);
            let inputs = (ticket.sent_frames..end).map(|frame| replay.input(0, frame));
            let is_last_batch = end == replay.frames();
            let endorsement = (has_ended && is_last_batch)
                .then(|| ticket.signatures.sign(replay, 0, end, &self.key));
            self.line.send(&Request::RunInputs {
                inputs: inputs.collect(),
                endorsement,
            });
            ticket.sent_frames = end;
            if is_last_batch {
                break;
            }
        }
        if has_ended {
            self.phase = Phase::AwaitingVerdict;
        }
    }

    fn disconnect(&mut self, error: &LiveError) {
        self.wants_connection = false;
        self.is_signed_out =
            matches!(error, LiveError::Refused { code, .. } if code == "signed_out");
        self.line.reset();
        if self.is_under_way() {
            self.fail(&error.to_string());
        }
    }

    fn is_under_way(&self) -> bool {
        matches!(
            self.phase,
            Phase::AwaitingTicket(..) | Phase::Running(_) | Phase::AwaitingVerdict
        )
    }

    fn ask_for_ticket(&mut self) {
        if let Phase::AwaitingTicket(mode, entry) = self.phase {
            self.line.send(&Request::StartRun {
                number: self.number,
                mode,
                entry,
            });
        }
    }

    fn on_reply(&mut self, reply: Reply) {
        match reply {
            Reply::RunTicket { number, replay }
                if number == self.number && matches!(self.phase, Phase::AwaitingTicket(..)) =>
            {
                match Ticket::read(&replay) {
                    Some(ticket) => self.phase = Phase::Running(Box::new(ticket)),
                    None => self.fail("the league sent a ticket that cannot be read"),
                }
            }
            Reply::RunVerdict { number, verdict }
                if number == self.number && self.is_under_way() =>
            {
                match verdict {
                    Ok(result) => self.phase = Phase::Ranked(result),
                    Err(reason) => self.fail(&printable(&reason)),
                }
            }
            _ => {}
        }
    }

    fn fail(&mut self, reason: &str) {
        tracing::debug!(reason, "the run is unranked");
        self.phase = Phase::Unranked(reason.into());
    }
}

impl Ticket {
    fn read(file: &[u8]) -> Option<Self> {
        let replay = Replay::<Game>::from_bytes(file).ok()?;
        let header = replay.header().clone();
        if header.names.len() != 1 {
            return None;
        }
        Some(Self {
            signatures: Signatures::read(&replay).ok()??,
            header,
            sent_frames: 0,
        })
    }
}
