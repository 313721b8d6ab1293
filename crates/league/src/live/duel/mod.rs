//! The task that runs one ranked duel, from the pairing to the stored result.
//!
//! It waits for both players to come, and only then deals. So a player who knows the seed or the
//! opponent can no longer leave without losing. The `referee` then runs the match, and the `audience`
//! is fed from its log. Nobody is told the result until it is stored.

mod audience;
mod referee;

use std::{sync::Arc, time::Duration};

use anyhow::Context;
use tokio::{
    sync::mpsc,
    time::{MissedTickBehavior, interval, sleep},
};
use tracing::{debug, info, warn};
use twinwell_league_api::{
    http::{Ended, Match},
    live::Reply,
};
use twinwell_netplay::Verdict;

use self::{audience::Audience, referee::Referee};
use super::{
    hearing::SeatedConnection,
    node::{Action, DuelEvent, DuelHandle, Node},
    outbox::{Encoded, Outbox},
};
use crate::store::{Candidate, FinishedDuel, Store};

const TIME_TO_COME: Duration = Duration::from_secs(10);
const UPDATE_INTERVAL: Duration = Duration::from_millis(100);
/// The result waits this long for the players' last signatures, and stands without them.
const TIME_TO_SIGN: Duration = Duration::from_secs(2);
const PAUSE_BEFORE_RETRY: Duration = Duration::from_secs(1);
const INBOX_EVENTS: usize = 64;

struct Duel {
    node: Arc<Node>,
    id: String,
    pair: [Candidate; 2],
    inbox: mpsc::Receiver<DuelEvent>,
    /// Each seat's latest connection.
    connections: [Option<Outbox>; 2],
    /// One for each of those that is open, while the match is played.
    counted: [Option<SeatedConnection>; 2],
    audience: Audience,
}

pub(super) fn spawn(node: &Arc<Node>, id: String, pair: [Candidate; 2]) {
    let (sender, inbox) = mpsc::channel(INBOX_EVENTS);
    let handle = DuelHandle {
        players: [pair[0].player, pair[1].player],
        token_hashes: [None; 2],
        inbox: sender,
    };
    node.tables().duels.insert(id.clone(), handle);
    node.metrics.matches.inc();
    let duel = Duel {
        node: node.clone(),
        id,
        pair,
        inbox,
        connections: [None, None],
        counted: [None, None],
        audience: Audience::default(),
    };
    tokio::spawn(duel.run());
}

impl Duel {
    async fn run(mut self) {
        let last_word = self.gather_and_play().await.unwrap_or_else(|error| {
            warn!(id = self.id, "cancelling a match: {error}");
            Reply::Cancelled
        });
        let (store, id) = (self.node.league.store.clone(), self.id.clone());
        self.meanwhile(retry(|| store.end_live_match(&id))).await;

        self.inbox.close();
        while let Some(event) = self.inbox.recv().await {
            self.on_event(event);
        }
        let last_word = Encoded::new(&last_word);
        for connection in self.connections.iter().flatten() {
            connection.send_encoded(&last_word);
        }
        self.audience.send(&last_word);
    }

    /// Returns the verdict, or that the match never began.
    async fn gather_and_play(&mut self) -> anyhow::Result<Reply> {
        if !self.gather().await {
            return Ok(Reply::Cancelled);
        }
        let mut referee = self.deal().await?;
        let verdict = self.play(&mut referee).await;
        self.counted = [None, None];
        self.collect_signatures(&mut referee).await;
        if let Verdict::TimedOut(seat) | Verdict::Cheated(seat, _) = verdict {
            self.add_walkout(seat).await;
        }

        let finished = referee.finish(&self.id, &self.pair, &self.node.league.key);
        let store = self.node.league.store.clone();
        let (record, replay) = self
            .meanwhile(retry(|| store_result(&store, &finished)))
            .await;
        info!(id = self.id, ?verdict, "a ranked duel has ended");
        let label = [("ended", label_of(record.ended))];
        self.node.metrics.duels_ended.get_or_create(&label).inc();
        Ok(Reply::Verdict { record, replay })
    }

    /// Returns whether both players have come.
    async fn gather(&mut self) -> bool {
        let mut deadline = std::pin::pin!(sleep(TIME_TO_COME));
        while !(self.is_connected(0) && self.is_connected(1)) {
            tokio::select! {
                Some(event) = self.inbox.recv() => drop(self.on_event(event)),
                () = self.node.league.stopping() => return false,
                () = &mut deadline => {
                    debug!(id = self.id, "a player never came");
                    // If neither came, the fault is more likely ours.
                    if self.is_connected(0) != self.is_connected(1) {
                        self.add_walkout(usize::from(self.is_connected(0))).await;
                    }
                    return false;
                }
            }
        }
        true
    }

    async fn deal(&mut self) -> anyhow::Result<Referee> {
        let store = &self.node.league.store;
        let mut accounts = Vec::new();
        for candidate in &self.pair {
            let account = store.account(candidate.player).await?;
            accounts.push(account.context("a player has been deleted")?);
        }
        let players = [0, 1].map(|seat| (&accounts[seat], self.pair[seat].entry));
        let dealt = referee::deal_duel(players)?;
        // From here on, a crash of this node leaves a void match and not a cancelled one.
        store
            .save_progress(&[(self.id.clone(), referee::no_progress(&dealt)?)])
            .await?;
        Ok(Referee::new(
            dealt,
            &accounts,
            &self.pair,
            self.node.league.options.grace(),
            self.node.now(),
        ))
    }

    async fn play(&mut self, referee: &mut Referee) -> Verdict {
        for seat in 0..2 {
            let enter = Action::Enter { has_match: false };
            referee.on_action(seat, enter, &self.connections, self.node.now());
        }
        let mut updates = interval(UPDATE_INTERVAL);
        updates.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            tokio::select! {
                Some(event) = self.inbox.recv() => {
                    if let Some((seat, action)) = self.on_event(event) {
                        referee.on_action(seat, action, &self.connections, self.node.now());
                    }
                }
                _ = updates.tick() => self.update(referee),
            }
            if let Some(verdict) = referee.verdict() {
                return verdict;
            }
        }
    }

    fn update(&mut self, referee: &mut Referee) {
        for seat in 0..2 {
            self.counted[seat] = self
                .is_connected(seat)
                .then(|| self.node.hearing.count_seated());
        }
        let now = self.node.now();
        match self.node.hearing.cut_off_for(now) {
            _ if self.node.league.is_stopping() => referee.void(),
            Some(time) if time > self.node.league.options.grace() => referee.void(),
            Some(_) => referee.excuse_wait(now),
            None => referee.update(&self.connections, now),
        }
        if let Some(progress) = referee.due_progress(now) {
            self.audience.on_progress(&progress, referee);
            self.node
                .tables()
                .progress
                .insert(self.id.clone(), progress);
        }
        self.audience.feed(referee);
    }

    async fn collect_signatures(&mut self, referee: &mut Referee) {
        referee.ask_for_signatures(&self.connections);
        let mut deadline = std::pin::pin!(sleep(TIME_TO_SIGN));
        while (0..2).any(|seat| self.is_connected(seat) && referee.awaits_signature(seat)) {
            tokio::select! {
                Some(event) = self.inbox.recv() => {
                    if let Some((seat, action @ Action::Endorse(_))) = self.on_event(event) {
                        referee.on_action(seat, action, &self.connections, self.node.now());
                    }
                }
                () = &mut deadline => return,
            }
        }
    }

    /// Keeps track of who is connected. Returns what a player does, if it is on their latest connection.
    fn on_event(&mut self, event: DuelEvent) -> Option<(usize, Action)> {
        let (seat, connection, action) = match event {
            DuelEvent::Watch(spectator) => {
                self.audience.admit(spectator);
                return None;
            }
            DuelEvent::FromPlayer {
                seat,
                connection,
                action,
            } => (seat, connection, action),
        };
        let latest = &mut self.connections[seat];
        if latest.as_ref().is_some_and(|latest| latest.is(&connection)) {
            return Some((seat, action));
        }
        if !matches!(action, Action::Enter { .. }) {
            return None;
        }
        if let Some(replaced) = latest.replace(connection) {
            replaced.refuse("replaced", "your match has been opened somewhere else");
        }
        Some((seat, action))
    }

    /// Waits for the database, while keeping the inbox from filling up.
    async fn meanwhile<T>(&mut self, work: impl Future<Output = T>) -> T {
        let mut work = std::pin::pin!(work);
        loop {
            tokio::select! {
                done = &mut work => return done,
                Some(event) = self.inbox.recv() => drop(self.on_event(event)),
            }
        }
    }

    fn is_connected(&self, seat: usize) -> bool {
        let connection = self.connections[seat].as_ref();
        connection.is_some_and(|connection| !connection.is_closed())
    }

    async fn add_walkout(&mut self, seat: usize) {
        let (store, player) = (self.node.league.store.clone(), self.pair[seat].player);
        if let Err(error) = self.meanwhile(store.add_walkout(player)).await {
            warn!("cannot note a walkout: {error}");
        }
    }
}

impl Drop for Duel {
    fn drop(&mut self) {
        let mut tables = self.node.tables();
        tables.duels.remove(&self.id);
        tables.progress.remove(&self.id);
        self.node.metrics.matches.dec();
    }
}

/// Returns what the database has, which differs if another node took this one for dead and voided the match.
async fn store_result(
    store: &Store,
    duel: &FinishedDuel,
) -> crate::store::Result<(Match, Vec<u8>)> {
    let record = store.finish_duel(duel.clone()).await?;
    let replay = store.replay_file(&duel.id).await?;
    Ok((record, replay.unwrap_or_else(|| duel.replay.clone())))
}

/// A result is never given up while this node runs.
async fn retry<T, F>(attempt: impl Fn() -> F) -> T
where
    F: Future<Output = crate::store::Result<T>>,
{
    loop {
        match attempt().await {
            Ok(done) => return done,
            Err(error) => warn!("cannot store the end of a match, and will try again: {error}"),
        }
        sleep(PAUSE_BEFORE_RETRY).await;
    }
}

fn label_of(ended: Ended) -> &'static str {
    match ended {
        Ended::Finished => "finished",
        Ended::Resigned => "resigned",
        Ended::TimedOut => "timed_out",
        Ended::Cheated => "cheated",
        Ended::Void => "void",
    }
}
