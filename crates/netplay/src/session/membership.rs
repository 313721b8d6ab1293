//! How the players of a running match agree on who leaves it and who joins it, and at which frame.
//!
//! A player who crashes may have sent its last inputs to only some of the rest, and another may crash
//! while they compare what they have. So each change is a *view change*, decided by a vote with no leader:
//!
//! 1. Whoever wants someone dropped stops listening to them, and sends everyone a vote. It names all
//!    whom the sender has dropped, and holds their last inputs.
//! 2. Whoever gets a vote drops those too, and takes the inputs that it lacks. It votes again
//!    whenever its list has grown.
//! 3. Whoever has the same list from everyone who is not on it decides. Each leaver goes after the last
//!    input that anybody had. All who decide have seen the same votes, and so the same inputs.
//! 4. The decision is sent to everyone, who pass it on, in case the decider crashes next.
//!
//! The host asks for a join in the same way. Each vote then names the voter's own frame, and the joiner
//! comes in a little after the latest of those. A drop cancels that vote, and the host asks again.
//!
//! Peers who cannot hear each other end up on two sides, and each side plays on. If the sides meet
//! again, the smaller one leaves.

use std::{cmp::Reverse, collections::BTreeMap};

use tracing::debug;
use twinwell_core::{Seating, Simulation};
use twinwell_replay::{Header, Replay, SeatChange};

use super::{
    opponent::Opponent,
    shared::{Shared, Stop},
    ticks,
};
use crate::{
    PeerId,
    outbox::Outbox,
    timer::{Deadline, Timer},
    wire::{
        Admission, Joiner, Leaver, MAX_SEATS, Message, Motion, Participant, Rank, Token, ViewChange,
    },
};

/// The input logs and the ticks are sized for this.
const MAX_JOIN_LEAD_FRAMES: u32 = 60;
/// Enough for everyone in the match to leave, and for peers' counts to differ by a few.
const SPARE_SEAT_CHANGES: usize = 4 * MAX_SEATS;

pub(super) struct Membership {
    /// How many changes have been decided.
    view: u32,
    /// The view in which we entered. Votes from before it do not list us.
    first_view: u32,
    next_rank: Rank,
    round: Round,
    /// Votes of a player whom the others have admitted, and we have yet to.
    early_votes: BTreeMap<PeerId, ViewChange>,
    /// The latest who were dropped. They may still be playing, on another side.
    parted: Vec<Parted>,
    /// For the host to send to the joiner.
    admission: Option<Admission>,
}

struct Parted {
    peer: PeerId,
    rank: Rank,
    /// Our side as it was then. Each side judges by what the other's vote says, so only one leaves.
    stayers: Vec<Rank>,
}

/// The vote that will end this view.
#[derive(Default)]
struct Round {
    /// Our vote to admit, if we have cast one. It binds us even after we have voted to drop someone,
    /// since another peer may have decided on it.
    own_admit: Option<Joiner>,
    /// The list in our latest vote to drop.
    own_drops: Vec<Rank>,
    must_repeat_vote: bool,
    /// Each opponent's latest.
    votes: BTreeMap<Rank, Vote>,
}

enum Vote {
    Drop(Vec<Rank>),
    /// With the voter's frame.
    Admit(u32),
}

impl Membership {
    pub(super) fn new<G: Simulation>(shared: &Shared<G>, view: u32) -> Self {
        let ranks = shared.opponents.iter().map(rank_of);
        Self {
            view,
            first_view: view,
            next_rank: ranks.fold(shared.own.rank, Rank::max).saturating_add(1),
            round: Round::default(),
            early_votes: BTreeMap::new(),
            parted: Vec::new(),
            admission: None,
        }
    }

    /// Gives the empty seats blank inputs for so many frames. It stops short of any frame at which a
    /// joiner may yet take one.
    pub(super) fn fill_vacant_seats<G: Simulation>(&self, shared: &mut Shared<G>, mut frames: u32) {
        if let Some(joiner) = &self.round.own_admit {
            frames = frames.min(seating_frame::<G>(joiner));
        }
        for seat in 0..shared.inputs.len() {
            if shared.is_vacant(seat) {
                shared.inputs[seat].fill_until(frames);
            }
        }
    }

    /// For the host: starts the vote on a joiner, unless another change is under way.
    pub(super) fn propose_joiner<G: Simulation>(
        &mut self,
        shared: &Shared<G>,
        token: Token,
        names: &[String],
        outbox: &mut Outbox,
    ) {
        // A joiner knows only of the seat changes that are in the replay.
        let is_quiet = self.round.own_admit.is_none()
            && dropped_ranks(shared).is_empty()
            && !shared.has_scheduled_changes();
        let vacant_seats = (0..shared.inputs.len()).filter(|&seat| shared.is_vacant(seat));
        let joiner = Joiner {
            participant: Participant {
                rank: self.next_rank,
                token,
                seats: vacant_seats.take(names.len()).collect(),
            },
            names: names.to_vec(),
            first_frame: shared.own_frames(),
        };
        if is_quiet && self.can_admit(shared, &joiner, 2 * SPARE_SEAT_CHANGES) {
            self.vote_to_admit(shared, joiner, outbox);
        }
    }

    pub(super) fn take_admission(&mut self) -> Option<Admission> {
        self.admission.take()
    }

    /// It has missed any vote that we have cast, so that is sent again.
    pub(super) fn on_joiner_connected(&mut self) {
        self.round.must_repeat_vote = true;
    }

    pub(super) fn on_view_change<G: Simulation>(
        &mut self,
        shared: &mut Shared<G>,
        peer: PeerId,
        change: ViewChange,
        outbox: &mut Outbox,
    ) -> Result<(), Stop> {
        let is_sender =
            |opponent: &Opponent| opponent.peer == Some(peer) && rank_of(opponent) == change.sender;
        let index = shared.opponents.iter().position(is_sender);
        let parted = self
            .parted
            .iter()
            .find(|parted| parted.peer == peer && parted.rank == change.sender);
        let is_known = index.is_some() || parted.is_some();
        let sender = index.filter(|&index| !shared.opponents[index].is_dropped);
        if is_known && change.view >= self.first_view && !change.stayers.contains(&shared.own.rank)
        {
            return self.on_dropped_by(shared, sender, parted, &change.stayers);
        }
        match sender {
            Some(sender) if change.view == self.view => {
                if let Err(problem) = self.on_motion(shared, sender, change, outbox) {
                    drop_opponent(shared, sender, problem);
                }
            }
            None if !is_known && change.view >= self.view && self.early_votes.len() < MAX_SEATS => {
                self.early_votes.insert(peer, change);
            }
            // Everyone passes a decision on, so most copies of it come late.
            Some(_) | None => {}
        }
        Ok(())
    }

    /// Drops the silent, votes if our list has grown, and decides if all have voted alike.
    pub(super) fn update<G: Simulation>(
        &mut self,
        shared: &mut Shared<G>,
        outbox: &mut Outbox,
    ) -> Result<(), Stop> {
        drop_silent(shared);
        self.early_votes
            .retain(|_, change| change.view >= self.view);
        for (peer, change) in std::mem::take(&mut self.early_votes) {
            self.on_view_change(shared, peer, change, outbox)?;
        }

        let dropped = dropped_ranks(shared);
        let has_list_grown = dropped != self.round.own_drops;
        let must_repeat = std::mem::take(&mut self.round.must_repeat_vote);
        self.round.own_drops = dropped;
        let Some(motion) = self.own_motion(shared) else {
            return Ok(());
        };
        if has_list_grown || must_repeat {
            debug!(self.view, drops = ?self.round.own_drops, "voting");
            shared.tell_opponents(&self.message(shared, motion.clone(), false), outbox);
        }
        if let Some(decision) = self.decision(shared, motion) {
            self.carry_out(shared, decision, outbox);
        }
        Ok(())
    }

    /// The error says what is wrong with the sender's message.
    fn on_motion<G: Simulation>(
        &mut self,
        shared: &mut Shared<G>,
        sender: usize,
        change: ViewChange,
        outbox: &mut Outbox,
    ) -> Result<(), &'static str> {
        if change.is_decided {
            self.accept_decision(shared, &change.motion)?;
            self.carry_out(shared, change.motion, outbox);
            return Ok(());
        }
        let vote = match change.motion {
            Motion::Drop(leavers) => {
                for leaver in &leavers {
                    let index = index_of(shared, leaver.rank)?;
                    drop_opponent(shared, index, "another player has dropped it");
                    take_last_inputs(shared, index, leaver)?;
                }
                Vote::Drop(leavers.iter().map(|leaver| leaver.rank).collect())
            }
            Motion::Admit(joiner) => {
                let frame = joiner.first_frame;
                self.on_vote_to_admit(shared, joiner, outbox)?;
                Vote::Admit(frame)
            }
        };
        self.round
            .votes
            .insert(rank_of(&shared.opponents[sender]), vote);
        Ok(())
    }

    fn on_vote_to_admit<G: Simulation>(
        &mut self,
        shared: &Shared<G>,
        joiner: Joiner,
        outbox: &mut Outbox,
    ) -> Result<(), &'static str> {
        let is_as_ours = |ours: &Joiner| is_same_joiner(ours, &joiner);
        if !self.can_admit(shared, &joiner, SPARE_SEAT_CHANGES)
            || !self.round.own_admit.as_ref().is_none_or(is_as_ours)
        {
            return Err("it voted for an impossible join");
        }
        if self.round.own_admit.is_none() && dropped_ranks(shared).is_empty() {
            self.vote_to_admit(shared, joiner, outbox);
        }
        Ok(())
    }

    fn vote_to_admit<G: Simulation>(
        &mut self,
        shared: &Shared<G>,
        mut joiner: Joiner,
        outbox: &mut Outbox,
    ) {
        let seats = joiner.participant.seats.iter();
        let filled_frames = seats.map(|&seat| shared.inputs[seat].frames());
        joiner.first_frame = filled_frames.fold(shared.own_frames(), u32::max);
        debug!(self.view, seats = ?joiner.participant.seats, joiner.first_frame, "voting to admit");
        self.round.own_admit = Some(joiner.clone());
        shared.tell_opponents(&self.message(shared, Motion::Admit(joiner), false), outbox);
    }

    fn can_admit<G: Simulation>(
        &self,
        shared: &Shared<G>,
        joiner: &Joiner,
        spare_changes: usize,
    ) -> bool {
        let Participant { rank, seats, .. } = &joiner.participant;
        let is_free = |&seat: &usize| seat < shared.inputs.len() && shared.is_vacant(seat);
        let furthest_frame =
            shared.own_frames() + 2 * shared.pacing.max_lead() + join_lead_frames::<G>();
        let recorded_changes = shared.record.replay().seat_changes().len();
        matches!(G::seating(shared.record.setup()), Seating::DropIn { .. })
            && *rank == self.next_rank
            && !seats.is_empty()
            && seats.len() == joiner.names.len()
            && seats.is_sorted_by(|earlier, later| earlier < later)
            && seats.iter().all(is_free)
            && joiner
                .names
                .iter()
                .all(|name| name.len() <= Header::<G>::MAX_NAME_BYTES)
            && joiner.first_frame <= furthest_frame
            && recorded_changes + spare_changes <= Replay::<G>::MAX_SEAT_CHANGES
    }

    /// Our vote as it stands, with all the inputs that we now have.
    fn own_motion<G: Simulation>(&self, shared: &Shared<G>) -> Option<Motion> {
        if self.round.own_drops.is_empty() {
            return self.round.own_admit.clone().map(Motion::Admit);
        }
        let mut leavers = Vec::new();
        for (index, opponent) in shared.opponents.iter().enumerate() {
            let rank = rank_of(opponent);
            if self.round.own_drops.contains(&rank) {
                let tick = ticks::last_inputs_of(shared, index);
                leavers.push(Leaver { rank, tick });
            }
        }
        Some(Motion::Drop(leavers))
    }

    /// `None` until everyone who stays has voted as we have.
    fn decision<G: Simulation>(&self, shared: &Shared<G>, mut motion: Motion) -> Option<Motion> {
        for opponent in shared
            .opponents
            .iter()
            .filter(|opponent| !opponent.is_dropped)
        {
            match (&mut motion, self.round.votes.get(&rank_of(opponent))?) {
                (Motion::Drop(_), Vote::Drop(ranks)) if *ranks == self.round.own_drops => {}
                (Motion::Admit(joiner), Vote::Admit(frame)) => {
                    joiner.first_frame = joiner.first_frame.max(*frame);
                }
                _ => return None,
            }
        }
        Some(motion)
    }

    /// Checks that another peer's decision could have had our vote, and takes the inputs in it.
    fn accept_decision<G: Simulation>(
        &self,
        shared: &mut Shared<G>,
        decision: &Motion,
    ) -> Result<(), &'static str> {
        const NOT_OUR_VOTE: &str = "it decided on what we did not vote for";
        match decision {
            Motion::Drop(leavers) => {
                for leaver in leavers {
                    let index = index_of(shared, leaver.rank)?;
                    if !self.round.own_drops.contains(&leaver.rank)
                        || take_last_inputs(shared, index, leaver)? != shared.frames_from(index)
                    {
                        return Err(NOT_OUR_VOTE);
                    }
                }
            }
            Motion::Admit(joiner) => {
                let ours = self.round.own_admit.as_ref().ok_or(NOT_OUR_VOTE)?;
                if !is_same_joiner(ours, joiner)
                    || joiner.first_frame < ours.first_frame
                    || !self.can_admit(shared, joiner, 0)
                {
                    return Err(NOT_OUR_VOTE);
                }
            }
        }
        Ok(())
    }

    /// Passes a decision on, and begins the next view.
    fn carry_out<G: Simulation>(
        &mut self,
        shared: &mut Shared<G>,
        decision: Motion,
        outbox: &mut Outbox,
    ) {
        shared.tell_opponents(&self.message(shared, decision.clone(), true), outbox);
        self.view += 1;
        self.round = Round::default();
        match decision {
            Motion::Drop(leavers) => self.remove(shared, &leavers),
            Motion::Admit(joiner) => self.admit(shared, joiner),
        }
    }

    fn remove<G: Simulation>(&mut self, shared: &mut Shared<G>, leavers: &[Leaver]) {
        let is_leaver = |opponent: &mut Opponent| {
            leavers
                .iter()
                .any(|leaver| leaver.rank == rank_of(opponent))
        };
        let gone: Vec<Opponent> = shared.opponents.extract_if(.., is_leaver).collect();
        for opponent in gone {
            for &seat in &opponent.participant.seats {
                let frame = shared.inputs[seat].frames();
                shared.schedule(SeatChange::new(frame, seat, None));
            }
            if let Some(peer) = opponent.peer {
                self.parted.truncate(MAX_SEATS - 1);
                self.parted.insert(
                    0,
                    Parted {
                        peer,
                        rank: rank_of(&opponent),
                        stayers: stayer_ranks(shared),
                    },
                );
            }
        }
    }

    fn admit<G: Simulation>(&mut self, shared: &mut Shared<G>, joiner: Joiner) {
        if is_host(shared) {
            let opponents = shared
                .opponents
                .iter()
                .map(|opponent| &opponent.participant);
            self.admission = Some(Admission {
                match_id: shared.id,
                view: self.view,
                pacing: shared.pacing,
                others: [&shared.own]
                    .into_iter()
                    .chain(opponents)
                    .cloned()
                    .collect(),
                joiner: joiner.clone(),
            });
        }
        self.next_rank = self.next_rank.saturating_add(1);
        let mut opponent = Opponent::new(joiner.participant.clone(), None, shared.now);
        opponent.start = Some(shared.now);
        opponent.acknowledged_frames = joiner.first_frame;
        opponent.agreed_frames = shared.record.frames();
        opponent.first_own_frame = seating_frame::<G>(&joiner) + 1;
        shared.opponents.push(opponent);
        schedule_join(shared, &joiner);
    }

    /// The sender plays on with `stayers` and without us, so we go on without them.
    fn on_dropped_by<G: Simulation>(
        &self,
        shared: &mut Shared<G>,
        sender: Option<usize>,
        parted: Option<&Parted>,
        stayers: &[Rank],
    ) -> Result<(), Stop> {
        if let Some(sender) = sender {
            for index in 0..shared.opponents.len() {
                if index == sender || stayers.contains(&rank_of(&shared.opponents[index])) {
                    drop_opponent(shared, index, "its side has dropped us");
                }
            }
        }

        // Only those whom we have parted from can be on the other side, whatever it claims.
        let mut their_side = dropped_ranks(shared);
        their_side.extend(self.parted.iter().map(|parted| parted.rank));
        their_side.retain(|rank| stayers.contains(rank));
        let weight = |side: Vec<Rank>| (side.len(), Reverse(side.into_iter().min()));
        let our_side = parted.map_or_else(|| stayer_ranks(shared), |parted| parted.stayers.clone());
        if weight(their_side) > weight(our_side) {
            return Err(Stop::Dropped);
        }
        Ok(())
    }

    fn message<G: Simulation>(
        &self,
        shared: &Shared<G>,
        motion: Motion,
        is_decided: bool,
    ) -> Message {
        Message::ViewChange(ViewChange {
            match_id: shared.id,
            sender: shared.own.rank,
            view: self.view,
            is_decided,
            stayers: stayer_ranks(shared),
            motion,
        })
    }
}

/// The host is whoever has been in the match the longest. It lets newcomers in.
pub(super) fn is_host<G: Simulation>(shared: &Shared<G>) -> bool {
    shared
        .opponents
        .iter()
        .all(|opponent| rank_of(opponent) > shared.own.rank)
}

pub(super) fn drop_opponent<G: Simulation>(shared: &mut Shared<G>, index: usize, why: &str) {
    let opponent = &mut shared.opponents[index];
    if !opponent.is_dropped {
        debug!(seat = opponent.seat(), "dropping a player: {why}");
        opponent.is_dropped = true;
    }
}

/// How many frames are played before a joiner takes its seats.
pub(super) fn seating_frame<G: Simulation>(joiner: &Joiner) -> u32 {
    joiner.first_frame.saturating_add(join_lead_frames::<G>())
}

pub(super) fn schedule_join<G: Simulation>(shared: &mut Shared<G>, joiner: &Joiner) {
    for (&seat, name) in joiner.participant.seats.iter().zip(&joiner.names) {
        shared.schedule(SeatChange::new(
            seating_frame::<G>(joiner),
            seat,
            Some(name.clone()),
        ));
    }
}

/// The time for a vote to end and the joiner to catch up, so that nobody has to wait for either.
fn join_lead_frames<G: Simulation>() -> u32 {
    let frames = Timer::JoinLead.duration().as_millis() as u32 * G::FRAMES_PER_SECOND / 1000;
    frames.min(MAX_JOIN_LEAD_FRAMES)
}

/// If it is our own link that has failed, all fall silent at about the same time. We must not ask
/// some of them to drop the rest, so all who are nearly out of time go together.
fn drop_silent<G: Simulation>(shared: &mut Shared<G>) {
    let earlier = shared
        .opponents
        .iter()
        .filter(|opponent| rank_of(opponent) < shared.own.rank);
    let limit = shared
        .waits
        .drop
        .saturating_add(Timer::DropStagger.duration() * earlier.count() as u32);
    let now = shared.now;
    let is_silent_for = |opponent: &Opponent, time| {
        !opponent.is_dropped && Deadline::after(time, opponent.last_heard).has_passed(now)
    };
    if !shared
        .opponents
        .iter()
        .any(|opponent| is_silent_for(opponent, limit))
    {
        return;
    }
    for index in 0..shared.opponents.len() {
        if is_silent_for(&shared.opponents[index], limit / 2) {
            drop_opponent(shared, index, "it has been silent for too long");
        }
    }
}

fn take_last_inputs<G: Simulation>(
    shared: &mut Shared<G>,
    index: usize,
    leaver: &Leaver,
) -> Result<u32, &'static str> {
    let taken = ticks::receive_last_inputs_of(shared, index, &leaver.tick);
    taken.map_err(|_| "it sent impossible inputs of a leaver's")
}

fn is_same_joiner(left: &Joiner, right: &Joiner) -> bool {
    left.participant == right.participant && left.names == right.names
}

fn rank_of(opponent: &Opponent) -> Rank {
    opponent.participant.rank
}

fn index_of<G: Simulation>(shared: &Shared<G>, rank: Rank) -> Result<usize, &'static str> {
    let index = shared
        .opponents
        .iter()
        .position(|opponent| rank_of(opponent) == rank);
    index.ok_or("it named a player who is not in the match")
}

fn dropped_ranks<G: Simulation>(shared: &Shared<G>) -> Vec<Rank> {
    let dropped = shared
        .opponents
        .iter()
        .filter(|opponent| opponent.is_dropped);
    dropped.map(rank_of).collect()
}

fn stayer_ranks<G: Simulation>(shared: &Shared<G>) -> Vec<Rank> {
    let staying = shared
        .opponents
        .iter()
        .filter(|opponent| !opponent.is_dropped);
    staying.map(rank_of).chain([shared.own.rank]).collect()
}
