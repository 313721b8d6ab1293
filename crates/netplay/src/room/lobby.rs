//! Seats and readiness, and starting a match from them.
//!
//! The first player to arrive is the room's *creator*, and the others are *guests*. When every seat
//! is ready, the creator sends `Start`. A guest who has changed anything meanwhile answers `Cancel`,
//! and the creator tries again with the guest's new status.

use std::time::Duration;

use tracing::debug;
use twinwell_codec::decode;
use twinwell_core::Simulation;

use super::{agreement::Agreement, meeting::Stage, peer::Peer, peers::Peers, profile::Profile};
use crate::{
    Error, PeerId, Session,
    random::random_bytes,
    timer::Timer,
    wire::{Entry, MatchId, Message, Start, Status, Token, to_bytes},
};

pub(super) struct Lobby<G: Simulation> {
    proposal: Proposal,
    position: Position,
    readiness: Readiness<G>,
    /// The status that the other peers have from us.
    announced: Option<Status>,
    /// Whether new rules have undone our readiness, and the user has yet to be told.
    has_lapsed: bool,
    /// Whether we, as the creator, have had a guest or lost the relay. If we then have to enter the
    /// room again, another may be there first with other rules.
    may_be_overtaken: bool,
}

/// Our profile, checked and encoded.
struct Proposal {
    entry: Entry,
    chosen_seed: Option<u32>,
    date: Option<u64>,
    seats: usize,
    own_rules_only: bool,
}

enum Position {
    Creator,
    /// With the creator's rules, once we have seen them.
    Guest(Option<Rules>),
}

/// What the creator decides, and a guest consents to by being ready.
#[derive(PartialEq)]
struct Rules {
    setup: Vec<u8>,
    chosen_seed: Option<u32>,
}

enum Readiness<G: Simulation> {
    NotReady,
    Ready,
    Agreeing(Box<Agreement<G>>),
}

impl Proposal {
    fn new<G: Simulation>(token: Token, profile: &Profile<G>) -> Result<Self, Error> {
        Ok(Self {
            entry: profile.to_entry(token)?,
            chosen_seed: profile.seed.filter(|_| !profile.own_rules_only),
            date: profile.date,
            seats: G::players(&profile.setup),
            own_rules_only: profile.own_rules_only,
        })
    }

    fn accepts<G: Simulation>(&self, rules: &Rules) -> bool {
        !self.own_rules_only || *rules == Rules::of::<G>(&self.entry, None)
    }
}

impl Rules {
    fn of<G: Simulation>(creator: &Entry, chosen_seed: Option<u32>) -> Self {
        let proposal = decode(&creator.setup).expect("only a valid entry is kept");
        Self {
            setup: to_bytes(&G::shared_rules(&proposal)),
            chosen_seed,
        }
    }

    fn of_start<G: Simulation>(start: &Start) -> Self {
        Self::of::<G>(&start.seats[0], start.chosen_seed)
    }
}

impl<G: Simulation> Lobby<G> {
    pub(super) fn new(token: Token, profile: &Profile<G>) -> Result<Self, Error> {
        Ok(Self {
            proposal: Proposal::new(token, profile)?,
            position: Position::Guest(None),
            readiness: Readiness::NotReady,
            announced: None,
            has_lapsed: false,
            may_be_overtaken: false,
        })
    }

    pub(super) fn status(&self) -> Status {
        Status {
            entry: self.proposal.entry.clone(),
            chosen_seed: self.proposal.chosen_seed,
            ready: self.is_ready(),
            is_creator: matches!(self.position, Position::Creator),
        }
    }

    pub(super) fn guest_seats(&self) -> usize {
        self.proposal.seats.saturating_sub(1)
    }

    pub(super) fn set_profile(&mut self, profile: &Profile<G>) -> Result<(), Error> {
        self.proposal = Proposal::new(self.proposal.entry.token, profile)?;
        Ok(())
    }

    /// Once an agreement has begun, it is too late.
    pub(super) fn set_ready(&mut self, ready: bool) {
        match self.readiness {
            Readiness::NotReady if ready => self.readiness = Readiness::Ready,
            Readiness::Ready if !ready => self.readiness = Readiness::NotReady,
            _ => {}
        }
    }

    pub(super) fn take_lapse(&mut self) -> bool {
        std::mem::take(&mut self.has_lapsed)
    }

    /// Works out who the creator is now, and notices a change of its rules.
    pub(super) fn follow_creator(&mut self, peers: &mut Peers) {
        let earlier_players = || peers.players().filter(|peer| peer.is_earlier);
        if earlier_players().next().is_none() {
            self.position = Position::Creator;
            self.may_be_overtaken |=
                matches!(peers.stage(), Stage::Reconnecting | Stage::Connected);
            return;
        }
        if std::mem::take(&mut self.may_be_overtaken) {
            let ours = Rules::of::<G>(&self.proposal.entry, self.proposal.chosen_seed);
            self.position = Position::Guest(Some(ours));
        }
        let mut statuses = earlier_players().filter_map(|peer| Some((peer.id, peer.status()?)));
        let creator = statuses.find(|(_, status)| status.is_creator);
        drop(statuses);
        if let Some((id, status)) = creator {
            let rules = Rules::of::<G>(&status.entry, status.chosen_seed);
            self.see_rules(peers, id, rules);
        } else if matches!(self.position, Position::Creator) {
            self.position = Position::Guest(None);
        }
    }

    pub(super) fn on_start(
        &mut self,
        peers: &mut Peers,
        creator: PeerId,
        start: Start,
        now: Duration,
    ) -> Result<(), Error> {
        let match_id = start.match_id;
        let seat = start
            .seats
            .iter()
            .position(|entry| *entry == self.proposal.entry);
        let creators_token = peers.get(creator).and_then(Peer::token);
        if let Some(seat) = seat
            && self.is_ready()
            && Some(start.seats[0].token) == creators_token
        {
            let agreement = Agreement::new(start, seat, now)?;
            self.see_rules(peers, creator, Rules::of_start::<G>(agreement.start()));
            if self.is_ready() && peers.get(creator).is_some() {
                debug!(match_id, seat, "accepting a match");
                self.readiness = Readiness::Agreeing(Box::new(agreement));
                return Ok(());
            }
        }

        debug!(
            match_id,
            "declining a match, since our profile or readiness has changed"
        );
        // The status goes first, so that the creator's next try uses it.
        self.announce(peers);
        peers.tell(creator, &Message::Cancel { match_id });
        Ok(())
    }

    pub(super) fn on_cancel(&mut self, peers: &mut Peers, sender: PeerId, match_id: MatchId) {
        let token = peers.get(sender).and_then(Peer::token);
        if let Readiness::Agreeing(agreement) = &self.readiness
            && agreement.start().match_id == match_id
            && token.is_some_and(|token| agreement.includes(token))
            && agreement.can_be_cancelled()
        {
            self.abandon_agreement(peers, "a player cancelled it");
        }
    }

    pub(super) fn on_player_gone(&mut self, peers: &mut Peers, token: Token) {
        if let Readiness::Agreeing(agreement) = &self.readiness
            && agreement.includes(token)
        {
            self.abandon_agreement(peers, "a player left");
        }
    }

    /// Returns a match once it is agreed.
    pub(super) fn update(
        &mut self,
        peers: &mut Peers,
        has_free_seats: bool,
        now: Duration,
    ) -> Result<Option<Session<G>>, Error> {
        self.follow_creator(peers);
        if has_free_seats && matches!(self.position, Position::Creator) {
            self.seat_guests(peers, now)?;
        }
        self.announce(peers);

        let Readiness::Agreeing(agreement) = &mut self.readiness else {
            return Ok(None);
        };
        let agreed = agreement.update(peers, now);
        match agreed {
            Ok(None) => {}
            Ok(Some(_)) => self.readiness = Readiness::NotReady,
            Err(_) => self.abandon_agreement(peers, "it has failed"),
        }
        agreed
    }

    pub(super) fn is_ready(&self) -> bool {
        matches!(self.readiness, Readiness::Ready)
    }

    fn announce(&mut self, peers: &mut Peers) {
        let status = self.status();
        if self.announced.as_ref() != Some(&status) {
            debug!(status.ready, status.is_creator, "our status has changed");
            peers.tell_all(&Message::Status(status.clone()));
            self.announced = Some(status);
        }
    }

    fn see_rules(&mut self, peers: &mut Peers, creator: PeerId, rules: Rules) {
        if !self.proposal.accepts::<G>(&rules) {
            let problem = "asked for other rules, or chose the seed";
            peers.turn_away(creator, Error::Protocol(problem.into()));
            return;
        }
        if self.is_ready() && self.last_saw_other_rules_than(&rules) {
            self.lapse();
        }
        self.position = Position::Guest(Some(rules));
    }

    fn last_saw_other_rules_than(&self, rules: &Rules) -> bool {
        matches!(&self.position, Position::Guest(Some(seen)) if seen != rules)
    }

    fn lapse(&mut self) {
        debug!("we are no longer ready, since the creator has changed the rules");
        self.readiness = Readiness::NotReady;
        self.has_lapsed = true;
    }

    /// Goes back to being ready, as we were when the agreement began.
    fn abandon_agreement(&mut self, peers: &mut Peers, why: &str) {
        let Readiness::Agreeing(agreement) =
            std::mem::replace(&mut self.readiness, Readiness::Ready)
        else {
            unreachable!("there is an agreement to abandon");
        };
        let match_id = agreement.start().match_id;
        debug!(match_id, "abandoning a match before it began: {why}");
        if matches!(self.position, Position::Creator) {
            peers.tell_all(&Message::Cancel { match_id });
        } else if self.last_saw_other_rules_than(&Rules::of_start::<G>(agreement.start())) {
            self.lapse();
        }
    }

    /// Gives out the seats in order of arrival, and starts a match if all are ready.
    fn seat_guests(&mut self, peers: &mut Peers, now: Duration) -> Result<(), Error> {
        let guests = || peers.players();
        let seated = || guests().take(self.guest_seats());
        let holds_seat = |guest: &&Peer| {
            guest.is_connected()
                && guest.status().is_some()
                && !guest.has_been_silent_for(Timer::SeatHold, now)
        };
        if seated().filter(holds_seat).count() < self.guest_seats() {
            return Ok(());
        }

        let surplus = guests().skip(self.guest_seats());
        let surplus = surplus.filter(|guest| guest.is_connected() && guest.status().is_some());
        let surplus: Vec<PeerId> = surplus.map(|guest| guest.id).collect();

        let statuses = || seated().filter_map(Peer::status);
        if self.is_ready() && statuses().all(|status| status.ready) {
            let ids = seated().map(|guest| guest.id).collect();
            let entries = statuses().map(|status| status.entry.clone()).collect();
            self.propose_match(peers, ids, entries, now)?;
        }

        for guest in surplus {
            peers.refuse_as_full(guest);
        }
        Ok(())
    }

    fn propose_match(
        &mut self,
        peers: &mut Peers,
        guests: Vec<PeerId>,
        guest_entries: Vec<Entry>,
        now: Duration,
    ) -> Result<(), Error> {
        let mut seats = vec![self.proposal.entry.clone()];
        seats.extend(guest_entries);
        let start = Start {
            match_id: MatchId::from_le_bytes(random_bytes()),
            seats,
            chosen_seed: self.proposal.chosen_seed,
            date: self
                .proposal
                .date
                .map(|date| date.saturating_add(now.as_secs())),
        };
        debug!(start.match_id, "proposing a match, since everyone is ready");
        self.announce(peers);
        for guest in guests {
            peers.tell(guest, &Message::Start(start.clone()));
        }
        self.readiness = Readiness::Agreeing(Box::new(Agreement::new(start, 0, now)?));
        Ok(())
    }
}
