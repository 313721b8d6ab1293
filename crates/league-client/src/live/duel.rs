//! One ranked duel, from the queue to the league's verdict.
//!
//! Once the match has begun, only the league can end it. So this waits for the verdict however long
//! the connection is lost for, and never makes up a result of its own.

use std::{mem, time::Duration};

use tracing::debug;
use twinwell_core::Simulation;
use twinwell_league_api::{
    http::{LivePlayer, Match},
    live::{Entry, Hold, QueueStatus, Reply, Request, Seated},
};
use twinwell_netplay::{Session, Turn, Witnessed};
use twinwell_replay::{
    Replay,
    signing::{Secret, SecretKey, Signatures},
};
use twinwell_sim::{Game, Input};

use super::{
    error::LiveError,
    line::{Credentials, Event, Line},
    socket::Connector,
};

/// For another match, make another. A player who has a match already is taken back to it.
pub struct RankedDuel {
    line: Line,
    key: SecretKey,
    entry: Entry,
    phase: Phase,
    /// When we began to wait for an opponent.
    queued_at: Option<Duration>,
    /// It outlives `Phase::InMatch`, for the results.
    seat: Option<Seat>,
}

/// What to show the player.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DuelStage {
    Connecting,
    Queued(QueueStatus),
    /// An opponent has been found, and must now turn up. Leaving costs no rating yet.
    Paired,
    /// Leaving is losing.
    Playing,
    /// There is a [`verdict`](RankedDuel::verdict).
    Over,
}

enum Phase {
    Queueing(Option<QueueStatus>),
    /// With the match's id.
    InMatch(String),
    Over(Box<(Match, Replay<Game>)>),
    Failed(LiveError),
}

struct Seat {
    game: Witnessed<Game>,
    secret: Secret,
    signatures: Signatures,
    next_frame_to_sign: u32,
    players: Vec<LivePlayer>,
    hold: Option<Hold>,
    has_resigned: bool,
    /// The league's ticks since the last update.
    ticks: Vec<Vec<u8>>,
}

impl RankedDuel {
    pub fn new(connector: Box<dyn Connector>, credentials: Credentials, entry: Entry) -> Self {
        Self {
            line: Line::new(connector, &credentials.league, Some(credentials.token)),
            key: credentials.key,
            entry,
            phase: Phase::Queueing(None),
            queued_at: None,
            seat: None,
        }
    }

    /// Handles the network, and plays the frames that are due. `input` must give each attack the hole
    /// that follows from the secret. An error is final.
    pub fn update(
        &mut self,
        now: Duration,
        mut input: impl FnMut(Turn<Game>, &Secret) -> Input,
    ) -> Result<(), LiveError> {
        if let Phase::Failed(error) = &self.phase {
            return Err(error.clone());
        }
        let received = self.receive(now);
        if let Err(error) = &received {
            self.phase = Phase::Failed(error.clone());
            self.line.reset();
            return received;
        }

        if let Some(seat) = &mut self.seat {
            let received = mem::take(&mut seat.ticks);
            for tick in seat
                .game
                .update(now, &received, |turn| input(turn, &seat.secret))
            {
                self.line.send(&Request::Tick(tick));
            }
        }
        match &self.phase {
            // After the update, so that the events of the last frames are there to be shown.
            Phase::Over(verdict) => {
                if let Some(seat) = &mut self.seat
                    && seat.game.session().replay().ending().is_none()
                {
                    seat.game.conclude(verdict.1.clone());
                    seat.hold = None;
                }
            }
            _ => self.sign_if_due(),
        }
        Ok(())
    }

    pub fn stage(&self) -> DuelStage {
        match (&self.phase, &self.seat) {
            (Phase::Over(_), _) => DuelStage::Over,
            (_, Some(_)) => DuelStage::Playing,
            (Phase::InMatch(_), None) => DuelStage::Paired,
            (Phase::Queueing(Some(status)), None) => DuelStage::Queued(*status),
            (Phase::Queueing(None) | Phase::Failed(_), None) => DuelStage::Connecting,
        }
    }

    /// The match, once it has begun. With the verdict, its replay becomes the league's.
    pub fn session(&self) -> Option<&Session<Game>> {
        Some(self.seat.as_ref()?.game.session())
    }

    /// Each seat's name and rating, once the match has begun.
    pub fn players(&self) -> &[LivePlayer] {
        self.seat.as_ref().map_or(&[], |seat| &seat.players)
    }

    /// Whom the league is waiting for, as of when we last heard it.
    pub fn hold(&self) -> Option<Hold> {
        self.seat.as_ref()?.hold
    }

    /// Whether the league cannot be heard.
    pub fn is_cut_off(&self) -> bool {
        self.line.is_cut_off()
    }

    /// The stored result, and the countersigned replay. A match that was void from the start has no session.
    pub fn verdict(&self) -> Option<(&Match, &Replay<Game>)> {
        match &self.phase {
            Phase::Over(verdict) => Some((&verdict.0, &verdict.1)),
            _ => None,
        }
    }

    /// Forfeits a match that has begun. Keep updating until the verdict comes.
    pub fn resign(&mut self) {
        if let Some(seat) = &mut self.seat
            && !seat.has_resigned
        {
            seat.has_resigned = true;
            self.line.send(&Request::Resign);
        }
    }

    fn receive(&mut self, now: Duration) -> Result<(), LiveError> {
        while !matches!(self.phase, Phase::Over(_)) {
            match self.line.poll(now)? {
                Some(Event::Connected) => self.say_what_we_want(now),
                Some(Event::Reply(reply)) => self.on_reply(reply, now)?,
                None if self.seat.is_some() => break,
                None => return self.line.check_patience(),
            }
        }
        Ok(())
    }

    fn say_what_we_want(&mut self, now: Duration) {
        match &self.phase {
            Phase::Queueing(_) => {
                let waited = now.saturating_sub(*self.queued_at.get_or_insert(now));
                self.line.send(&Request::Queue {
                    entry: self.entry,
                    waited_seconds: waited.as_secs() as u32,
                });
            }
            Phase::InMatch(match_id) => {
                self.line.send(&Request::Enter {
                    match_id: match_id.clone(),
                    has_match: self.seat.is_some(),
                });
                if self.seat.as_ref().is_some_and(|seat| seat.has_resigned) {
                    self.line.send(&Request::Resign);
                }
            }
            Phase::Over(_) | Phase::Failed(_) => {}
        }
    }

    fn on_reply(&mut self, reply: Reply, now: Duration) -> Result<(), LiveError> {
        match (reply, &mut self.seat) {
            (Reply::Queued(status), None) => {
                if let Phase::Queueing(shown) = &mut self.phase {
                    *shown = Some(status);
                }
            }
            (Reply::GoTo { match_id, node }, _) => {
                debug!(match_id, "we have a ranked match");
                self.phase = Phase::InMatch(match_id);
                match node {
                    Some(node) => self.line.move_to(node),
                    None => self.say_what_we_want(now),
                }
            }
            (Reply::Cancelled, None) => {
                debug!("the match never began, so we queue again");
                self.phase = Phase::Queueing(None);
                self.say_what_we_want(now);
            }
            (Reply::Cancelled, Some(_)) => return Err(LiveError::Unsound("no verdict")),
            (Reply::Seated(seated), None) => self.seat = Some(Seat::new(seated, now)?),
            (Reply::Tick(tick), Some(seat)) => seat.ticks.push(tick),
            (Reply::Hold(hold), Some(seat)) => seat.hold = hold.filter(|hold| hold.seat < 2),
            (Reply::SignEnding(replay), Some(seat)) => {
                let replay = read_duel(&replay)?;
                if seat.game.agrees_with(&replay) {
                    let own_seat = seat.game.session().seat();
                    let signed =
                        seat.signatures
                            .sign(&replay, own_seat, replay.frames(), &self.key);
                    self.line.send(&Request::Endorse(signed));
                }
            }
            (Reply::Verdict { record, replay }, _) => {
                if record.players.len() != 2 || record.winner.is_some_and(|seat| seat > 1) {
                    return Err(LiveError::Unsound("a result that is not a duel's"));
                }
                debug!(ended = ?record.ended, "the league has given its verdict");
                self.phase = Phase::Over(Box::new((record, read_duel(&replay)?)));
                self.line.reset();
            }
            _ => debug!("ignoring a reply that does not fit"),
        }
        Ok(())
    }

    fn sign_if_due(&mut self) {
        let Some(seat) = &mut self.seat else {
            return;
        };
        let session = seat.game.session();
        let replay = session.replay();
        if replay.frames() >= seat.next_frame_to_sign {
            seat.next_frame_to_sign = replay.frames() + Game::FRAMES_PER_SECOND;
            let signed = seat
                .signatures
                .sign(replay, session.seat(), replay.frames(), &self.key);
            self.line.send(&Request::Endorse(signed));
        }
    }
}

impl Seat {
    fn new(seated: Seated, now: Duration) -> Result<Self, LiveError> {
        let unsound = || LiveError::Unsound("a match that cannot be played");
        let round_trip = Duration::from_millis(seated.round_trip_ms.into());
        let game = Witnessed::enter(&seated.handover, round_trip, now).ok_or_else(unsound)?;
        let signatures = Signatures::read(game.session().replay());
        if seated.players.len() != 2 {
            return Err(unsound());
        }
        Ok(Self {
            signatures: signatures.ok().flatten().ok_or_else(unsound)?,
            game,
            secret: seated.secret,
            next_frame_to_sign: 0,
            players: seated.players,
            hold: None,
            has_resigned: false,
            ticks: Vec::new(),
        })
    }
}

pub(super) fn read_duel(file: &[u8]) -> Result<Replay<Game>, LiveError> {
    match Replay::<Game>::from_bytes(file) {
        Ok(replay) if replay.header().names.len() == 2 => Ok(replay),
        _ => Err(LiveError::Unsound("a replay that cannot be read")),
    }
}
