//! The match loop in a league. The league's client decides when frames are played, and this gives
//! it the local seat's inputs.
//!
//! The league's log is the match, and outlasts a crash here. So nothing is saved until the league
//! sends the replay that it has countersigned.

use std::{mem, time::Duration};

use twinwell_league_client::live::{DuelStage, LiveError, RankedDuel, Watching};
use twinwell_replay::Ending;
use twinwell_sim::{Event, Game};
use twinwell_storage::{Destination, Saver};

use crate::Replay;
use crate::holes::Holes;
use crate::seat::Seat;
use crate::session::{certain_events, preview_of};

/// A shorter wait is over before anybody could read of it.
const NOTICEABLE_WAIT: Duration = Duration::from_secs(1);

/// A player in a league's queue, and then in its match.
pub struct Ranked {
    pub duel: RankedDuel,
    pub seat: Seat,
    pub file: FinalFile,
    /// Since when the league has been waiting for somebody.
    held_since: Option<Duration>,
    now: Duration,
    has_bot_failed: bool,
}

/// A spectator of a league's match.
pub struct RankedSpectator {
    pub watching: Watching,
    pub file: FinalFile,
}

/// Saves a replay once, at its end.
pub struct FinalFile {
    /// `None` once it is saved.
    destination: Option<Destination>,
    pub saver: Saver,
    warnings: Vec<String>,
}

impl Ranked {
    pub fn new(duel: RankedDuel, seat: Seat, destination: Destination) -> Self {
        Self {
            duel,
            seat,
            file: FinalFile::new(destination),
            held_since: None,
            now: Duration::ZERO,
            has_bot_failed: false,
        }
    }

    /// Handles the network, and plays the frames that are due. An error is final.
    pub fn update(&mut self, now: Duration) -> Result<(), LiveError> {
        if self.duel.stage() != DuelStage::Playing {
            self.seat.rest();
        }
        self.duel.update(now, |turn, &secret| {
            let seed = turn.seed;
            let holes = &mut Holes::Committed { secret, seed };
            (self.seat).input(turn.setup, turn.state, turn.seat, &turn.span, holes)
        })?;

        self.now = now;
        self.held_since = self.duel.hold().map(|_| self.held_since.unwrap_or(now));
        self.resign_if_bot_failed();
        if let (Some(session), Some((_, replay))) = (self.duel.session(), self.duel.verdict()) {
            self.file.save(replay, session.confirmed_state());
        }
        Ok(())
    }

    /// The seat that the match is waiting for, and how long its player has before they forfeit.
    pub fn waiting_for(&self) -> Option<(usize, Duration)> {
        let hold = self.duel.hold()?;
        let is_noticeable = self.now >= self.held_since? + NOTICEABLE_WAIT;
        is_noticeable.then_some((hold.seat, Duration::from_millis(hold.grace_left_ms)))
    }

    /// The state to draw.
    pub fn preview(&self) -> Option<Game> {
        Some(preview_of(self.duel.session()?, Some(&self.seat)))
    }

    /// The events of the last update. Each of them happened, and none will come again.
    pub fn events(&self) -> impl Iterator<Item = Event> {
        self.duel.session().into_iter().flat_map(certain_events)
    }

    /// For a player who goes before the verdict. It keeps what they have of the match.
    pub fn save_unfinished(&mut self) {
        if let Some(session) = self.duel.session() {
            self.file.save(session.replay(), session.confirmed_state());
        }
    }

    fn resign_if_bot_failed(&mut self) {
        if let Some(fault) = self.seat.fault()
            && self.duel.stage() == DuelStage::Playing
            && !mem::replace(&mut self.has_bot_failed, true)
        {
            self.file.warnings.push(format!("the bot {fault}"));
            self.duel.resign();
        }
    }
}

impl RankedSpectator {
    pub fn new(watching: Watching, destination: Destination) -> Self {
        Self {
            watching,
            file: FinalFile::new(destination),
        }
    }

    /// An error is final.
    pub fn update(&mut self, now: Duration) -> Result<(), LiveError> {
        self.watching.update(now)?;
        if self.watching.verdict().is_some() {
            self.save();
        }
        Ok(())
    }

    /// Keeps the match as far as it has come.
    pub fn save(&mut self) {
        if let Some((replay, game)) = self.watching.confirmed() {
            self.file.save(replay, game);
        }
    }
}

impl FinalFile {
    fn new(destination: Destination) -> Self {
        Self {
            destination: Some(destination),
            saver: Saver::default(),
            warnings: Vec::new(),
        }
    }

    pub fn take_warnings(&mut self) -> Vec<String> {
        mem::take(&mut self.warnings)
    }

    /// A replay with no ending is saved as interrupted.
    fn save(&mut self, replay: &Replay, game: &Game) {
        let Some(destination) = self.destination.take() else {
            return;
        };
        let mut replay = replay.clone();
        self.saver = Saver::start(destination, &replay);
        if replay.ending().is_none() {
            replay.finish(Ending::Interrupted, game);
        }
        self.saver.update(&replay, game);
        self.warnings.extend(self.saver.take_warnings());
    }
}
