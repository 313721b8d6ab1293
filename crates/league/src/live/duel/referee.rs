//! A ranked duel while it is played: netplay's witness, with Twinwell's rules and the players' signatures.

use std::time::Duration;

use tracing::{debug, warn};
use twinwell_analysis::has_right_hole;
use twinwell_core::Simulation;
use twinwell_league_api::{
    http::{Ended, LivePlayer},
    live::{Entry, Hold, Reply, Seated},
    ranked::duel_setup,
};
use twinwell_netplay::{PlayedFrame, Verdict, Witness};
use twinwell_replay::{
    Error, Replay,
    signing::{Endorsement, Secret, SecretKey, Signatures},
};
use twinwell_sim::Game;

use crate::{
    clock,
    ids::random_bytes,
    live::{
        dealing::{Deal, deal, reveal, signed_file},
        node::Action,
        outbox::Outbox,
    },
    store::{Account, Candidate, FinishedDuel, Progress},
};

/// Time for the match to reach both players. The game's own countdown follows.
const TIME_TO_START: Duration = Duration::from_millis(600);
const SAVE_INTERVAL: Duration = Duration::from_secs(10);
/// Drawn rounds could go on for ever. A match of an hour is void.
const MAX_FRAMES: u32 = 60 * 60 * Game::FRAMES_PER_SECOND;
/// Checking a signature costs as much as a hundred ticks, and a player sends one a second.
const SIGNATURE_INTERVAL: Duration = Duration::from_millis(500);
/// A handover encodes the whole replay, while the opponent's ticks wait.
const HANDOVER_INTERVAL: Duration = Duration::from_secs(1);

type Connections = [Option<Outbox>; 2];

pub(super) struct Referee {
    witness: Witness<Game>,
    signatures: Signatures,
    secrets: Vec<Secret>,
    players: Vec<LivePlayer>,
    /// For each seat: when its next signature will be looked at.
    next_signature: [Duration; 2],
    next_handover: [Duration; 2],
    /// For each seat: whether it has had its one try at signing the ending.
    has_answered_ending: [bool; 2],
    was_held: bool,
    next_save: Duration,
}

pub(super) fn deal_duel(players: [(&Account, Entry); 2]) -> Result<Deal, Error> {
    deal(
        duel_setup(players.map(|(_, entry)| entry.handling)),
        &players,
    )
}

pub(super) fn no_progress(deal: &Deal) -> Result<Progress, Error> {
    Ok(Progress {
        replay: deal.replay.to_bytes()?,
        rounds: [0; 2],
    })
}

impl Referee {
    pub(super) fn new(
        deal: Deal,
        accounts: &[Account],
        pair: &[Candidate; 2],
        grace: Duration,
        now: Duration,
    ) -> Self {
        let players = accounts
            .iter()
            .zip(pair)
            .map(|(account, candidate)| LivePlayer {
                is_bot: candidate.entry.is_bot,
                name: account.name.clone(),
                rating: account.rating,
                rounds: 0,
            });
        // As they were at the pairing, which has checked that the window covers them.
        let round_trips = [0, 1].map(|seat| Duration::from_millis(pair[seat].ping_ms.into()));
        // Matches that start together must not all be saved at the same moment.
        let [share] = random_bytes();
        Self {
            witness: Witness::new(deal.replay, now, now + TIME_TO_START, grace, round_trips),
            signatures: deal.signatures,
            secrets: deal.secrets,
            players: players.collect(),
            next_signature: [now; 2],
            next_handover: [now; 2],
            has_answered_ending: [false; 2],
            was_held: false,
            next_save: now + SAVE_INTERVAL * u32::from(share) / 256,
        }
    }

    pub(super) fn replay(&self) -> &Replay<Game> {
        self.witness.replay()
    }

    pub(super) fn players(&self) -> &[LivePlayer] {
        &self.players
    }

    pub(super) fn verdict(&self) -> Option<Verdict> {
        self.witness.verdict()
    }

    pub(super) fn void(&mut self) {
        self.witness.decide(Verdict::Void);
    }

    /// In place of an update, while the wait is the league's fault.
    pub(super) fn excuse_wait(&mut self, now: Duration) {
        self.witness.excuse_wait(now);
    }

    pub(super) fn on_action(
        &mut self,
        seat: usize,
        action: Action,
        connections: &Connections,
        now: Duration,
    ) {
        match action {
            Action::Enter { has_match: false } => self.seat_player(seat, connections, now),
            Action::Enter { has_match: true } => self.send_tick(seat, connections, now),
            Action::Tick(tick) => {
                let seed = self.replay().header().seed;
                let check = |frame: PlayedFrame<Game>| check_frame(&frame, &self.secrets, seed);
                if self.witness.on_tick(seat, &tick, now, check) {
                    self.send_tick(1 - seat, connections, now);
                }
            }
            Action::Endorse(endorsement) => self.take_signature(seat, endorsement, now),
            Action::Resign => self.witness.decide(Verdict::Resigned(seat)),
        }
    }

    /// Call it ten times a second.
    pub(super) fn update(&mut self, connections: &Connections, now: Duration) {
        self.witness.update(now);
        if self.replay().frames() >= MAX_FRAMES {
            self.void();
        }

        let hold = self.witness.hold().map(|hold| Hold {
            seat: hold.seat,
            grace_left_ms: hold.grace_left.as_millis() as u64,
        });
        if hold.is_some() || self.was_held {
            for connection in connections.iter().flatten() {
                connection.send(&Reply::Hold(hold));
            }
        }
        self.was_held = hold.is_some();
    }

    /// The match so far, every few seconds.
    pub(super) fn due_progress(&mut self, now: Duration) -> Option<Progress> {
        if now < self.next_save || self.verdict().is_some() {
            return None;
        }
        self.next_save = now + SAVE_INTERVAL;
        Some(Progress {
            replay: self.file(),
            rounds: self.rounds(),
        })
    }

    /// The replay so far, with the signatures so far. It is empty if it cannot be written.
    pub(super) fn file(&self) -> Vec<u8> {
        signed_file(self.replay(), &self.signatures).unwrap_or_else(|error| {
            warn!("cannot write a match's replay: {error}");
            Vec::new()
        })
    }

    /// Call it once there is a verdict.
    pub(super) fn ask_for_signatures(&mut self, connections: &Connections) {
        reveal(&mut self.signatures, &self.secrets);
        let request = Reply::SignEnding(self.file());
        for connection in connections.iter().flatten() {
            connection.send(&request);
        }
    }

    pub(super) fn awaits_signature(&self, seat: usize) -> bool {
        let has_walked_out = matches!(
            self.verdict(),
            Some(Verdict::TimedOut(loser) | Verdict::Cheated(loser, _)) if loser == seat
        );
        !has_walked_out && !self.has_answered_ending[seat]
    }

    /// Countersigns the match, once its signatures have been asked for.
    pub(super) fn finish(
        mut self,
        id: &str,
        pair: &[Candidate; 2],
        key: &SecretKey,
    ) -> FinishedDuel {
        let countersigned = self.signatures.countersign(self.witness.replay(), key);
        countersigned.expect("the match has ended, and its secrets are revealed");
        let rounds = self.rounds();
        let (ended, winner) = match self.verdict() {
            Some(Verdict::Finished) => (Ended::Finished, Some(usize::from(rounds[1] > rounds[0]))),
            Some(Verdict::Resigned(loser)) => (Ended::Resigned, Some(1 - loser)),
            Some(Verdict::TimedOut(loser)) => (Ended::TimedOut, Some(1 - loser)),
            Some(Verdict::Cheated(loser, _)) => (Ended::Cheated, Some(1 - loser)),
            Some(Verdict::Void) | None => (Ended::Void, None),
        };
        FinishedDuel {
            id: id.into(),
            players: [pair[0].player, pair[1].player],
            is_bot: [pair[0].entry.is_bot, pair[1].entry.is_bot],
            ended,
            winner,
            rounds,
            frames: self.replay().frames(),
            date: clock::now(),
            replay: self.file(),
        }
    }

    fn seat_player(&mut self, seat: usize, connections: &Connections, now: Duration) {
        let Some(connection) = &connections[seat] else {
            return;
        };
        if now < self.next_handover[seat] {
            // The client will connect again after a pause.
            connection.close();
            return;
        }
        self.next_handover[seat] = now + HANDOVER_INTERVAL;
        match self.witness.hand_over(seat, now) {
            Ok(handover) => connection.send(&Reply::Seated(Seated {
                handover,
                secret: self.secrets[seat],
                players: self.players.clone(),
                round_trip_ms: connection.round_trip().unwrap_or_default().as_millis() as u32,
            })),
            Err(error) => {
                warn!("cannot hand a match to its player: {error}");
                self.void();
            }
        }
    }

    fn send_tick(&mut self, seat: usize, connections: &Connections, now: Duration) {
        if let Some(connection) = &connections[seat] {
            connection.send(&Reply::Tick(self.witness.tick_for(seat, now)));
        }
    }

    /// The league's own word is enough, so a wrong signature is only left out.
    fn take_signature(&mut self, seat: usize, endorsement: Endorsement, now: Duration) {
        if endorsement.has_ending && self.verdict().is_some() && !self.has_answered_ending[seat] {
            self.has_answered_ending[seat] = true;
        } else if now >= self.next_signature[seat] {
            self.next_signature[seat] = now + SIGNATURE_INTERVAL;
        } else {
            return;
        }
        if let Err(error) = self
            .signatures
            .accept(self.witness.replay(), seat, endorsement)
        {
            debug!("{error}");
        }
    }

    fn rounds(&self) -> [u8; 2] {
        [0, 1].map(|seat| self.witness.state().player(seat).rounds())
    }
}

fn check_frame(
    frame: &PlayedFrame<Game>,
    secrets: &[Secret],
    seed: u32,
) -> Result<(), (usize, &'static str)> {
    for (seat, &input) in frame.inputs.iter().enumerate() {
        if input.received().is_some() {
            return Err((seat, "its input has garbage that only a recording can have"));
        }
        if !has_right_hole(
            &secrets[seat],
            seed,
            [frame.before, frame.after],
            seat,
            input,
        ) {
            return Err((seat, "it chose a garbage hole"));
        }
    }
    Ok(())
}
