//! A player's side of the room between matches: seats, readiness, and starting the next one.

use std::time::Duration;

use twinwell_codec::{decode, encode_setup};
use twinwell_core::Simulation;
use twinwell_replay::Header;

use super::{agreement::Agreement, peers::Peer};
use crate::{
    Error, Session, Transport,
    wire::{Entry, MAX_SETUP_BYTES, Message, Start, Status},
};

/// A seat is defended only while its player is heard, so that one who crashed can come back.
const RECENTLY: Duration = Duration::from_millis(1200);

/// What a player brings to a room.
#[non_exhaustive]
pub struct Profile<G: Simulation> {
    /// The name that others see.
    pub name: String,
    /// This player's proposal to [`Simulation::agree`].
    pub setup: G::Setup,
    /// A seed to play instead of a drawn one, if this player created the room. The others are told.
    pub seed: Option<u32>,
    /// The date, in seconds since 1970, at which the room's clock read zero. Replays carry the creator's.
    pub date: Option<u64>,
}

impl<G: Simulation> Profile<G> {
    /// A profile with no chosen seed and no date.
    pub fn new(name: impl Into<String>, setup: G::Setup) -> Self {
        Self {
            name: name.into(),
            setup,
            seed: None,
            date: None,
        }
    }
}

/// A player in the room, as a lobby shows them.
#[non_exhaustive]
pub struct Member<G: Simulation> {
    /// Their name: other people's text, to be escaped wherever it is shown.
    pub name: String,
    /// Their proposed setup.
    pub setup: G::Setup,
    /// The seed that they chose, if any.
    pub seed: Option<u32>,
    /// Whether they are ready to start.
    pub ready: bool,
    /// Whether they were the first to arrive, and so set the rules.
    pub is_creator: bool,
    /// Whether this is the local player.
    pub is_local: bool,
}

impl<G: Simulation> Member<G> {
    pub(super) fn of(status: &Status, is_local: bool) -> Option<Self> {
        Some(Self {
            name: status.entry.name.clone(),
            setup: decode(&status.entry.setup).filter(|setup| G::check(setup).is_ok())?,
            seed: status.chosen_seed,
            ready: status.ready,
            is_creator: status.is_creator,
            is_local,
        })
    }
}

pub(super) struct Lobby {
    pub(super) status: Status,
    pub(super) seats: usize,
    date: Option<u64>,
    announced: Option<Status>,
    /// What we last offered to play with. The creator may act on it just as we take it back.
    offered: Option<Entry>,
    agreement: Option<Agreement>,
}

impl Lobby {
    pub(super) fn new<G: Simulation>(token: u64, profile: &Profile<G>) -> Result<Self, Error> {
        let entry = Entry {
            token,
            name: String::new(),
            setup: Vec::new(),
        };
        let status = Status {
            entry,
            chosen_seed: None,
            ready: false,
            is_creator: false,
        };
        let mut lobby = Self {
            status,
            seats: 0,
            date: None,
            announced: None,
            offered: None,
            agreement: None,
        };
        lobby.set_profile(profile).map(|()| lobby)
    }

    pub(super) fn set_profile<G: Simulation>(&mut self, profile: &Profile<G>) -> Result<(), Error> {
        G::check(&profile.setup).map_err(|problem| Error::BadSetup(problem.into()))?;
        let setup = encode_setup(&profile.setup)
            .map_err(|error| Error::BadSetup(format!("cannot encode the game's data: {error}")))?;
        let entry = Entry {
            name: profile.name.clone(),
            setup,
            ..self.status.entry
        };
        if !fits::<G>(&entry) {
            return Err(Error::BadSetup(
                "a name holds 128 bytes at most, and a setup 7,500".into(),
            ));
        }
        (self.status.entry, self.status.chosen_seed) = (entry, profile.seed);
        (self.seats, self.date) = (G::players(&profile.setup), profile.date);
        Ok(())
    }

    pub(super) fn on_start(&mut self, start: Start, now: Duration) {
        let seat = start
            .seats
            .iter()
            .position(|entry| Some(entry) == self.offered.as_ref());
        if let Some(seat) = seat.filter(|_| start.seats.len() <= 8) {
            (self.status.ready, self.offered) = (false, None);
            self.agreement = Some(Agreement::new(start, seat, now));
        }
    }

    pub(super) fn on_peer_gone(&mut self, peer: &Peer) {
        if self
            .agreement
            .take_if(|agreement| agreement.seats(peer))
            .is_some()
        {
            self.status.ready = true;
        }
    }

    pub(super) fn is_starting(&self) -> bool {
        self.agreement.is_some()
    }

    pub(super) fn update<G: Simulation>(
        &mut self,
        peers: &mut [Peer],
        transport: &mut dyn Transport,
        now: Duration,
    ) -> Result<Option<Session<G>>, Error> {
        self.status.is_creator = !peers.iter().any(|peer| peer.earlier && peer.may_play());
        if self.status.is_creator {
            self.seat_guests(peers, transport, now);
        }
        if self.announced.as_ref() != Some(&self.status) {
            let message = Message::Status(self.status.clone());
            peers.iter().for_each(|peer| peer.tell(&message, transport));
            self.announced = Some(self.status.clone());
            if self.status.ready {
                self.offered = Some(self.status.entry.clone());
            }
        }
        let Some(agreement) = &mut self.agreement else {
            return Ok(None);
        };
        let session = agreement.advance(peers, transport, now)?;
        Ok(session.inspect(|_| self.agreement = None))
    }

    /// Seats go by order of arrival.
    fn seat_guests(&mut self, peers: &mut [Peer], transport: &mut dyn Transport, now: Duration) {
        let mut guests: Vec<_> = peers.iter_mut().filter(|peer| peer.may_play()).collect();
        let Some((seated, surplus)) = guests.split_at_mut_checked(self.seats.saturating_sub(1))
        else {
            return;
        };
        let statuses = seated.iter().map(|guest| {
            guest
                .status
                .as_ref()
                .filter(|_| guest.connected_at.is_some() && now < guest.last_heard + RECENTLY)
        });
        let Some(mut statuses) = statuses.collect::<Option<Vec<_>>>() else {
            return;
        };
        for guest in surplus
            .iter_mut()
            .filter(|guest| guest.status.is_some() && guest.connected_at.is_some())
        {
            guest.tell(&Message::Full, transport);
            guest.told_full = true;
        }
        statuses.insert(0, &self.status);
        if statuses.iter().all(|status| status.ready) {
            let start = Start {
                match_id: u32::from_le_bytes(crate::secret()),
                seats: statuses.iter().map(|status| status.entry.clone()).collect(),
                chosen_seed: self.status.chosen_seed,
                date: self.date.map(|date| date.saturating_add(now.as_secs())),
            };
            seated
                .iter()
                .for_each(|guest| guest.tell(&Message::Start(start.clone()), transport));
            self.offered = Some(self.status.entry.clone());
            self.on_start(start, now);
        }
    }
}

pub(super) fn fits<G: Simulation>(entry: &Entry) -> bool {
    entry.name.len() <= Header::<G>::MAX_NAME_BYTES && entry.setup.len() <= MAX_SETUP_BYTES
}
