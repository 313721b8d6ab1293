//! Answers one client's requests: the queue, its seat in a match, its runs, or watching.

use std::sync::Arc;

use sha2::{Digest, Sha256};
use tracing::warn;
use twinwell_core::Simulation;
use twinwell_league_api::{
    PROTOCOL_VERSION,
    live::{Entry, MAX_RUN_INPUTS, Reply, Request, RunResult},
    ranked::duel_setup,
};
use twinwell_replay::signing::Endorsement;
use twinwell_sim::{Game, Input, Mode};

use super::{
    node::{Action, DuelEvent, DuelHandle, Node, Waiter},
    outbox::Outbox,
    pairing::time_out_seconds,
    run::Run,
};
use crate::{
    clock,
    store::{self, Account, Candidate, PlayerId},
};

/// A client says how long it has waited already, as for an opponent who never came. More would let it
/// widen its range at will.
const LONGEST_EARLIER_WAIT_SECONDS: u32 = 12;

pub(super) struct Client {
    node: Arc<Node>,
    outbox: Outbox,
    /// `None` until its hello. Then it has a token, unless it only watches.
    token: Option<Option<String>>,
    activity: Activity,
}

enum Activity {
    Idle,
    Queued(PlayerId),
    Seated {
        duel: DuelHandle,
        seat: usize,
    },
    /// With the client's number for the run.
    Running(u32, Box<Run>),
    /// It stays so, or one connection could fill every match's audience.
    Watching,
}

/// Why a connection ends.
enum Failure {
    Refused(&'static str, String),
    Database(store::Error),
}

impl From<store::Error> for Failure {
    fn from(error: store::Error) -> Self {
        Self::Database(error)
    }
}

fn refused(code: &'static str, message: impl Into<String>) -> Failure {
    Failure::Refused(code, message.into())
}

impl Client {
    pub(super) fn new(node: Arc<Node>, outbox: Outbox) -> Self {
        Self {
            node,
            outbox,
            token: None,
            activity: Activity::Idle,
        }
    }

    /// Returns whether the connection goes on. If not, the outbox has been closed.
    pub(super) async fn on_request(&mut self, request: Request) -> bool {
        match self.answer(request).await {
            Ok(()) => return true,
            Err(Failure::Refused(code, message)) => self.outbox.refuse(code, message),
            // No refusal, since the client should try again.
            Err(Failure::Database(error)) => {
                warn!("cannot answer a live client: {error}");
                self.outbox.close();
            }
        }
        false
    }

    async fn answer(&mut self, request: Request) -> Result<(), Failure> {
        match request {
            Request::Hello {
                protocol,
                rules_version,
                token,
            } => self.greet(protocol, rules_version, token)?,
            _ if self.token.is_none() => return Err(refused("bad_request", "say hello first")),
            Request::Pong(_) => {}
            _ if matches!(self.activity, Activity::Watching) => {
                return Err(refused(
                    "bad_request",
                    "a spectator's connection is for one match",
                ));
            }
            Request::Queue {
                entry,
                waited_seconds,
            } => self.queue(entry, waited_seconds).await?,
            Request::Enter {
                match_id,
                has_match,
            } => self.enter(&match_id, has_match).await?,
            Request::Tick(tick) => self.act(Action::Tick(tick)).await,
            Request::Endorse(endorsement) => self.act(Action::Endorse(endorsement)).await,
            Request::Resign => self.act(Action::Resign).await,
            Request::StartRun {
                number,
                mode,
                entry,
            } => self.start_run(number, mode, entry).await?,
            Request::RunInputs {
                inputs,
                endorsement,
            } => self.play_run(&inputs, endorsement).await?,
            Request::Watch { match_id } => self.watch(&match_id).await?,
        }
        Ok(())
    }

    fn greet(
        &mut self,
        protocol: u32,
        rules_version: u32,
        token: Option<String>,
    ) -> Result<(), Failure> {
        if self.token.is_some() {
            return Err(refused("bad_request", "say hello only once"));
        }
        let (theirs, ours) = ((protocol, rules_version), (PROTOCOL_VERSION, Game::VERSION));
        if theirs < ours {
            return Err(refused(
                "other_version",
                "this league needs a newer game; update yours",
            ));
        }
        if theirs > ours {
            return Err(refused(
                "other_version",
                "this league runs an older version than your game",
            ));
        }
        self.token = Some(token);
        Ok(())
    }

    fn token(&self) -> Option<&str> {
        self.token.as_ref()?.as_deref()
    }

    /// It is read again each time, since a rating changes and a key can be banned.
    async fn account(&self) -> Result<Account, Failure> {
        let account = match self.token() {
            Some(token) => self.node.league.store.account_by_token(token).await?,
            None => None,
        };
        match account {
            None => Err(refused("signed_out", "you are not signed in")),
            Some(account) if account.is_banned => {
                Err(refused("banned", store::Error::Banned.to_string()))
            }
            Some(account) => Ok(account),
        }
    }

    fn check_entry(&self, entry: Entry) -> Result<(), Failure> {
        if entry.is_bot && !self.node.league.options.allow_bots {
            return Err(refused("no_bots", "this league does not let bots play"));
        }
        Game::check(&duel_setup([entry.handling; 2]))
            .map_err(|problem| refused("bad_request", problem))
    }

    async fn queue(&mut self, entry: Entry, waited_seconds: u32) -> Result<(), Failure> {
        let account = self.account().await?;
        self.check_entry(entry)?;
        let store = &self.node.league.store;
        if let Some(seconds) = time_out_seconds(&store.walkouts(account.id).await?, clock::now())
            && !store.is_seated(account.id).await?
        {
            let minutes = (seconds + 59) / 60;
            let message =
                format!("you have left several matches; you can queue again in {minutes} min");
            return Err(refused("timed_out", message));
        }

        self.set_activity(Activity::Queued(account.id));
        let waiter = Waiter {
            candidate: Candidate {
                player: account.id,
                node: self.node.id.clone(),
                since: clock::now() - i64::from(waited_seconds.min(LONGEST_EARLIER_WAIT_SECONDS)),
                rating: account.rating,
                deviation: account.deviation,
                ping_ms: 0,
                entry,
            },
            outbox: self.outbox.clone(),
        };
        if let Some(replaced) = self.node.tables().waiting.insert(account.id, waiter) {
            replaced
                .outbox
                .refuse("replaced", "you have joined the queue somewhere else");
        }
        Ok(())
    }

    async fn enter(&mut self, match_id: &str, has_match: bool) -> Result<(), Failure> {
        let Some(duel) = self.node.duel(match_id) else {
            self.account().await?;
            if !self.say_where_it_is(match_id).await? {
                self.outbox.send(&Reply::Cancelled);
            }
            return Ok(());
        };
        let seat = self.seat_in(match_id, &duel).await?;
        self.set_activity(Activity::Seated { duel, seat });
        if !self.try_to_act(Action::Enter { has_match }).await {
            // It has only just ended. The client will ask again, and be told how.
            self.outbox.close();
        }
        Ok(())
    }

    /// Coming back needs no database, so that a player cannot time out because that is down.
    async fn seat_in(&self, match_id: &str, duel: &DuelHandle) -> Result<usize, Failure> {
        let token_hash = self.token().map(|token| Sha256::digest(token).into());
        if token_hash.is_some()
            && let Some(seat) = duel
                .token_hashes
                .iter()
                .position(|known| *known == token_hash)
        {
            return Ok(seat);
        }
        let account = self.account().await?;
        let seat = duel.players.iter().position(|&player| player == account.id);
        let seat =
            seat.ok_or_else(|| refused("not_yours", "you are not a player of that match"))?;
        if let Some(duel) = self.node.tables().duels.get_mut(match_id) {
            duel.token_hashes[seat] = token_hash;
        }
        Ok(seat)
    }

    async fn watch(&mut self, match_id: &str) -> Result<(), Failure> {
        self.set_activity(Activity::Watching);
        if let Some(duel) = self.node.duel(match_id)
            && duel
                .inbox
                .send(DuelEvent::Watch(self.outbox.clone()))
                .await
                .is_ok()
        {
            return Ok(());
        }
        if !self.say_where_it_is(match_id).await? {
            return Err(refused("not_found", "this league has no such match"));
        }
        Ok(())
    }

    /// For a match that is not being played here. Returns whether the league knows of it.
    async fn say_where_it_is(&self, match_id: &str) -> Result<bool, Failure> {
        let store = &self.node.league.store;
        // In this order, since a match's result is stored before it stops being live.
        let venue = store.venue_of_match(match_id).await?;
        if let Some(record) = store.match_by_id(match_id).await? {
            let replay = store.replay_file(match_id).await?.unwrap_or_default();
            self.outbox.send(&Reply::Verdict { record, replay });
            return Ok(true);
        }
        let Some(venue) = venue else {
            return Ok(false);
        };
        match self.node.directions_to(venue) {
            Some(elsewhere @ Reply::GoTo { node: Some(_), .. }) => self.outbox.send(&elsewhere),
            // It is about to be closed. The client will ask again after a pause.
            _ => self.outbox.close(),
        }
        Ok(true)
    }

    /// What comes after a match has ended is dropped.
    async fn act(&mut self, action: Action) {
        if !self.try_to_act(action).await && matches!(self.activity, Activity::Seated { .. }) {
            self.set_activity(Activity::Idle);
        }
    }

    async fn try_to_act(&self, action: Action) -> bool {
        let Activity::Seated { duel, seat } = &self.activity else {
            return false;
        };
        let event = DuelEvent::FromPlayer {
            seat: *seat,
            connection: self.outbox.clone(),
            action,
        };
        duel.inbox.send(event).await.is_ok()
    }

    async fn start_run(&mut self, number: u32, mode: Mode, entry: Entry) -> Result<(), Failure> {
        let account = self.account().await?;
        self.check_entry(entry)?;
        if let Err(too_often) = self.node.league.rate_limits.tickets.count(account.id) {
            self.set_activity(Activity::Idle);
            let verdict = Err(too_often.to_string());
            self.outbox.send(&Reply::RunVerdict { number, verdict });
            return Ok(());
        }
        let issued = Run::issue(&account, mode, entry, self.node.now());
        let (run, replay) = issued.map_err(|problem| refused("bad_request", problem))?;
        let id = run.id.clone();
        self.set_activity(Activity::Running(number, Box::new(run)));
        self.node.tables().runs.insert(account.id, id);
        self.outbox.send(&Reply::RunTicket { number, replay });
        Ok(())
    }

    async fn play_run(
        &mut self,
        inputs: &[Input],
        endorsement: Option<Endorsement>,
    ) -> Result<(), Failure> {
        if inputs.len() > MAX_RUN_INPUTS {
            return Err(refused("bad_request", "a request holds 600 inputs at most"));
        }
        let Activity::Running(_, run) = &mut self.activity else {
            return Ok(());
        };
        let played = match run.play(inputs, self.node.now()) {
            _ if self.node.tables().runs.get(&run.player) != Some(&run.id) => {
                Err("you have started another run since")
            }
            Ok(false) if endorsement.is_none() => return Ok(()),
            Ok(false) => Err("it was not played to its end"),
            Ok(true) => Ok(()),
            Err(reason) => Err(reason),
        };

        let Activity::Running(number, run) = self.set_activity(Activity::Idle) else {
            return Ok(());
        };
        let verdict = match played {
            Err(reason) => Err(reason.into()),
            Ok(()) => self.store_run(*run, endorsement).await.map_err(|error| {
                warn!("cannot store a run: {error}");
                "the league could not store it".into()
            }),
        };
        self.outbox.send(&Reply::RunVerdict { number, verdict });
        Ok(())
    }

    async fn store_run(
        &self,
        run: Run,
        endorsement: Option<Endorsement>,
    ) -> anyhow::Result<RunResult> {
        let finished = run.finish(endorsement, &self.node.league.key)?;
        let replay = finished.replay.clone();
        let record = self.node.league.store.finish_run(finished).await?;
        self.node.metrics.runs_stored.inc();
        Ok(RunResult {
            run: record.run,
            is_personal_best: record.is_personal_best,
            rank: record.rank,
            replay,
        })
    }

    /// Ends the present activity, and returns it.
    fn set_activity(&mut self, next: Activity) -> Activity {
        let previous = std::mem::replace(&mut self.activity, next);
        let mut tables = self.node.tables();
        match &previous {
            Activity::Queued(player) => {
                if tables
                    .waiting
                    .get(player)
                    .is_some_and(|it| it.outbox.is(&self.outbox))
                {
                    tables.waiting.remove(player);
                }
            }
            Activity::Running(_, run) => {
                if tables.runs.get(&run.player) == Some(&run.id) {
                    tables.runs.remove(&run.player);
                }
            }
            Activity::Idle | Activity::Seated { .. } | Activity::Watching => {}
        }
        previous
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        self.set_activity(Activity::Idle);
    }
}
