//! Seats and readiness, and starting a match from them.
//!
//! The first player to arrive is the room's *creator*, and the others are *guests*. When enough seats
//! are filled and all are ready, the creator sends `Start`. A guest who has changed anything meanwhile answers `Cancel`,
//! and the creator tries again with the guest's new status.

use std::time::Duration;

use tracing::debug;
use twinwell_core::{Seating, Simulation};

use super::{
    agreement::Agreement,
    meeting::Stage,
    peer::Peer,
    peers::Peers,
    profile::Profile,
    setup::{EncodedSetup, players_to_start},
};
use crate::{
    Error, PeerId, Session,
    random::random_bytes,
    signing::Key,
    timer::{Deadline, Timer},
    wire::{Activity, Entry, MatchId, Message, SetupHash, Start, Status, Token},
};

pub(super) struct Lobby<G: Simulation> {
    proposal: Proposal,
    position: Position,
    readiness: Readiness<G>,
    activity: Activity,
    /// When we may start a match alone, if we have been alone in the room since the relay let us in.
    alone_deadline: Option<Deadline>,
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
    setup: EncodedSetup,
    key: Option<Key>,
    chosen_seed: Option<u32>,
    date: Option<u64>,
    seats: usize,
    players_to_start: usize,
    has_fixed_seats: bool,
    own_rules_only: bool,
}

enum Position {
    Creator,
    /// With the creator's rules, once we have seen them.
    Guest(Option<Rules>),
}

/// What the creator decides, and a guest consents to by being ready.
#[derive(Clone, Copy, PartialEq)]
struct Rules {
    hash: SetupHash,
    chosen_seed: Option<u32>,
}

enum Readiness<G: Simulation> {
    NotReady,
    Ready,
    /// With the rules that it is for.
    Agreeing(Box<Agreement<G>>, Rules),
}

impl Proposal {
    fn new<G: Simulation>(token: Token, profile: &Profile<G>) -> Result<Self, Error> {
        let (entry, setup) = profile.encode(token)?;
        Ok(Self {
            entry,
            setup,
            key: profile.signing_key(),
            chosen_seed: if profile.own_rules_only {
                None
            } else {
                profile.seed
            },
            date: profile.date,
            seats: G::players(&profile.setup),
            players_to_start: players_to_start::<G>(&profile.setup),
            has_fixed_seats: G::seating(&profile.setup) == Seating::Fixed,
            own_rules_only: profile.own_rules_only,
        })
    }

    fn rules(&self) -> Rules {
        Rules::of(&self.setup, self.chosen_seed)
    }

    fn accepts(&self, rules: &Rules) -> bool {
        !self.own_rules_only || *rules == self.rules()
    }
}

impl Rules {
    fn of(setup: &EncodedSetup, chosen_seed: Option<u32>) -> Self {
        Self {
            hash: setup.rules_hash,
            chosen_seed,
        }
    }

    /// `None` if we lack the creator's setup.
    fn of_start(start: &Start, peers: &Peers) -> Option<Self> {
        let setup = peers.find_setup(start.entries.first()?.setup)?;
        Some(Self::of(setup, start.chosen_seed))
    }
}

impl<G: Simulation> Lobby<G> {
    pub(super) fn new(token: Token, profile: &Profile<G>) -> Result<Self, Error> {
        Ok(Self {
            proposal: Proposal::new(token, profile)?,
            position: Position::Guest(None),
            readiness: Readiness::NotReady,
            activity: Activity::None,
            alone_deadline: None,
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
            activity: self.activity,
        }
    }

    pub(super) fn setup(&self) -> &EncodedSetup {
        &self.proposal.setup
    }

    pub(super) fn key(&self) -> Option<&Key> {
        self.proposal.key.as_ref()
    }

    pub(super) fn has_fixed_seats(&self) -> bool {
        self.proposal.has_fixed_seats
    }

    pub(super) fn set_activity(&mut self, activity: Activity) {
        self.activity = activity;
    }

    /// How many seats our own players leave.
    pub(super) fn guest_seats(&self) -> usize {
        self.proposal
            .seats
            .saturating_sub(self.proposal.entry.names.len())
    }

    /// How many seats others must fill before we stop looking for players. Even where we could start
    /// alone, a room that nobody can enter has failed.
    pub(super) fn awaited_seats(&self) -> usize {
        self.needed_seats().max(1).min(self.guest_seats())
    }

    /// How many seats others must fill for a match to start.
    fn needed_seats(&self) -> usize {
        self.proposal
            .players_to_start
            .saturating_sub(self.proposal.entry.names.len())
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
            self.position = Position::Guest(Some(self.proposal.rules()));
        }
        let creator = earlier_players().find_map(|peer| {
            let status = peer.status().filter(|status| status.is_creator)?;
            Some((peer.id, Rules::of(peer.setup()?, status.chosen_seed)))
        });
        if let Some((id, rules)) = creator {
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
        let rank = start
            .entries
            .iter()
            .position(|entry| *entry == self.proposal.entry);
        // It must sign with the key that the lobby has shown.
        let shown = peers.get(creator).and_then(Peer::latest_status);
        let identity = |entry: &Entry| (entry.token, entry.key, entry.is_bot);
        if let Some(rank) = rank
            && self.is_ready()
            && shown.is_some_and(|shown| identity(&shown.entry) == identity(&start.entries[0]))
            && let Some(rules) = Rules::of_start(&start, peers)
        {
            let agreement = Agreement::new(start, rank, self.key(), peers, now)?;
            self.see_rules(peers, creator, rules);
            if self.is_ready() && peers.get(creator).is_some() {
                debug!(match_id, rank, "accepting a match");
                self.readiness = Readiness::Agreeing(Box::new(agreement), rules);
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
        if let Readiness::Agreeing(agreement, _) = &self.readiness
            && agreement.start().match_id == match_id
            && token.is_some_and(|token| agreement.includes(token))
            && agreement.can_be_cancelled()
        {
            self.abandon_agreement(peers, "a player cancelled it");
        }
    }

    pub(super) fn on_player_gone(&mut self, peers: &mut Peers, token: Token) {
        if let Readiness::Agreeing(agreement, _) = &self.readiness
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
        if has_free_seats {
            self.turn_away_those_we_cannot_sign_with(peers);
        }
        self.follow_creator(peers);
        if peers.stage() == Stage::Waiting {
            self.alone_deadline.get_or_insert(Timer::Alone.start(now));
        } else {
            self.alone_deadline = None;
        }
        if has_free_seats && matches!(self.position, Position::Creator) {
            self.seat_guests(peers, now)?;
        }
        self.announce(peers);

        let Readiness::Agreeing(agreement, _) = &mut self.readiness else {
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

    pub(super) fn announce(&mut self, peers: &mut Peers) {
        if !self
            .announced
            .as_ref()
            .is_some_and(|announced| self.is_own_status(announced))
        {
            let status = self.status();
            debug!(status.ready, status.is_creator, "our status has changed");
            peers.send_status_to_all(&status, &self.proposal.setup);
            self.announced = Some(status);
        }
    }

    /// This is asked on every update, so it copies nothing.
    fn is_own_status(&self, status: &Status) -> bool {
        let Status {
            entry,
            chosen_seed,
            ready,
            is_creator,
            activity,
        } = status;
        *entry == self.proposal.entry
            && *chosen_seed == self.proposal.chosen_seed
            && *ready == self.is_ready()
            && *is_creator == matches!(self.position, Position::Creator)
            && *activity == self.activity
    }

    /// Each side does this, so that both can say why.
    fn turn_away_those_we_cannot_sign_with(&self, peers: &mut Peers) {
        let is_unfit = |peer: &&Peer| {
            peer.status()
                .is_some_and(|status| status.entry.cannot_sign_with(&self.proposal.entry))
        };
        let unfit: Vec<PeerId> = peers.iter().filter(is_unfit).map(|peer| peer.id).collect();
        for peer in unfit {
            peers.turn_away_politely(peer, Error::Unsigned);
        }
    }

    fn see_rules(&mut self, peers: &mut Peers, creator: PeerId, rules: Rules) {
        if !self.proposal.accepts(&rules) {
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
        let Readiness::Agreeing(agreement, rules) =
            std::mem::replace(&mut self.readiness, Readiness::Ready)
        else {
            unreachable!("there is an agreement to abandon");
        };
        let match_id = agreement.start().match_id;
        debug!(match_id, "abandoning a match before it began: {why}");
        if matches!(self.position, Position::Creator) {
            peers.tell_all(&Message::Cancel { match_id });
        } else if self.last_saw_other_rules_than(&rules) {
            self.lapse();
        }
    }

    /// Gives out the seats in order of arrival, and starts a match if all are ready.
    fn seat_guests(&mut self, peers: &mut Peers, now: Duration) -> Result<(), Error> {
        let mut free_seats = self.guest_seats();
        let mut seated = Vec::new();
        let mut surplus = Vec::new();
        for guest in peers.players() {
            let is_met = guest.is_connected() && guest.status().is_some();
            if guest.seats() > free_seats {
                if is_met {
                    surplus.push(guest.id);
                }
            } else if let Some(status) = guest.status()
                && is_met
                && !guest.has_been_silent_for(Timer::SeatHold, now)
            {
                free_seats -= guest.seats();
                seated.push((guest.id, status));
            } else {
                // Until we know whether this guest stays, no seat after it can be given or refused.
                return Ok(());
            }
        }

        // Some relays tell of those who came before us only a little later.
        let may_have_missed_others = seated.is_empty()
            && free_seats > 0
            && !self
                .alone_deadline
                .is_some_and(|deadline| deadline.has_passed(now));
        let has_enough_players = self.guest_seats() - free_seats >= self.needed_seats();
        let are_all_ready = self.is_ready() && seated.iter().all(|(_, status)| status.ready);
        if has_enough_players && are_all_ready && !may_have_missed_others {
            let ids = seated.iter().map(|&(id, _)| id).collect();
            let entries = seated
                .iter()
                .map(|(_, status)| status.entry.clone())
                .collect();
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
        let mut entries = vec![self.proposal.entry.clone()];
        entries.extend(guest_entries);
        let start = Start {
            match_id: MatchId::from_le_bytes(random_bytes()),
            entries,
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
        let agreement = Agreement::new(start, 0, self.key(), peers, now)?;
        self.readiness = Readiness::Agreeing(Box::new(agreement), self.proposal.rules());
        Ok(())
    }
}
