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

mod joins;

use std::{cmp::Reverse, collections::BTreeMap};

use tracing::debug;
use twinwell_core::Simulation;
use twinwell_replay::SeatChange;

use super::{
    opponent::Opponent,
    roster::{drop_opponent, drop_silent, dropped_ranks, index_of, rank_of, stayer_ranks},
    shared::{Shared, Stop},
    ticks,
};
use crate::{
    PeerId,
    outbox::Outbox,
    wire::{Admission, Joiner, Leaver, MAX_SEATS, Message, Motion, Rank, ViewChange},
};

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
                if !ours.is_same_as(joiner)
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

fn take_last_inputs<G: Simulation>(
    shared: &mut Shared<G>,
    index: usize,
    leaver: &Leaver,
) -> Result<u32, &'static str> {
    let taken = ticks::receive_last_inputs_of(shared, index, &leaver.tick);
    taken.map_err(|_| "it sent impossible inputs of a leaver's")
}
