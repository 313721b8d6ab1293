//! From the creator's `Start` to a header that every player shares.
//!
//! Each player sends the hash of a secret share, which commits it to that share. It reveals the share
//! only once all have committed. The seed is the hash of the shares, so nobody can choose or foresee it.
//!
//! With its share, a player sends each opponent half of a key. The keys make up its ticket.
//!
//! For a signed match, a player commits to its secrets along with its share. So it cannot search for
//! a secret that suits the seed.

use std::time::Duration;

use sha2::{Digest, Sha256};
use tracing::debug;
use twinwell_core::{Seating, Simulation};
use twinwell_replay::{Header, Replay};

use super::{peer::RemotePlayer, peers::Peers, profile, setup::players_to_start};
use crate::{
    Error, Pacing, PeerId, Session, Ticket,
    random::random_bytes,
    signing::{Key, Pledge, Signing},
    timer::{Deadline, Timer},
    wire::{
        Commit, Entry, FRAGMENT_BYTES, MAX_SEATS, Message, Participant, Rank, Reveal, Start, Token,
        to_bytes,
    },
};

type Bytes32 = [u8; 32];

pub(super) struct Agreement<G: Simulation> {
    start: Start,
    /// Complete but for the seed. `None` while another guest's setup is still on its way.
    header: Option<Header<G>>,
    /// Where our entry is in `start`.
    rank: usize,
    share: Bytes32,
    /// Ours, for each opponent in seat order.
    key_halves: Vec<Bytes32>,
    /// `None` if we have no key.
    pledge: Option<Pledge>,
    deadline: Deadline,
    awaiting: Awaiting,
}

enum Awaiting {
    /// The creator can reach every guest, but we may still be connecting to another.
    Connections,
    Commitments,
    /// With each peer's commitment as it was when our share left. A later one could choose the seed.
    Shares(Vec<Commit>),
}

impl<G: Simulation> Agreement<G> {
    pub(super) fn new(
        start: Start,
        rank: usize,
        key: Option<&Key>,
        peers: &Peers,
        now: Duration,
    ) -> Result<Self, Error> {
        Ok(Self {
            header: header_without_seed(&start, peers)?,
            pledge: key.map(|key| Pledge::new(key, start.entries[rank].names.len())),
            key_halves: (1..start.entries.len()).map(|_| random_bytes()).collect(),
            start,
            rank,
            share: random_bytes(),
            deadline: Timer::Agreement.start(now),
            awaiting: Awaiting::Connections,
        })
    }

    pub(super) fn start(&self) -> &Start {
        &self.start
    }

    pub(super) fn includes(&self, token: Token) -> bool {
        self.start.entries.iter().any(|entry| entry.token == token)
    }

    /// Once our share has left, a player could cancel because it dislikes the seed.
    pub(super) fn can_be_cancelled(&self) -> bool {
        !matches!(self.awaiting, Awaiting::Shares(_))
    }

    /// Takes each step that the peers' messages allow. The last gives the match.
    pub(super) fn update(
        &mut self,
        peers: &mut Peers,
        now: Duration,
    ) -> Result<Option<Session<G>>, Error> {
        if self.header.is_none() {
            self.header = header_without_seed(&self.start, peers)?;
        }
        // A large setup may be on its way to us, or to another player.
        let is_large = |entry: &Entry| {
            peers
                .find_setup(entry.setup)
                .is_none_or(|setup| setup.bytes.len() >= FRAGMENT_BYTES)
        };
        let extension = if self.start.entries.iter().any(is_large) {
            Timer::LargeSetup.duration()
        } else {
            Duration::ZERO
        };
        if self.deadline.has_passed(now.saturating_sub(extension)) {
            return Err(Error::Protocol(
                "stopped answering as the match began".into(),
            ));
        }
        let (Some(header), Some(opponents)) = (&self.header, self.opponents(peers)) else {
            return Ok(None);
        };
        let match_id = self.start.match_id;
        let commit = Commit {
            match_id,
            hash: self.commitment(self.rank, &self.share),
            secrets: self.pledge.iter().flat_map(Pledge::commitments).collect(),
        };

        if let Awaiting::Connections = self.awaiting {
            debug!(match_id, "committing to our share of the seed");
            for &opponent in &opponents {
                peers.tell(opponent, &Message::Commit(commit.clone()));
            }
            self.awaiting = Awaiting::Commitments;
        }
        if let Awaiting::Commitments = self.awaiting
            && let Some(mut commitments) = collect(peers, &opponents, |player| {
                let commit = player.commitment.clone();
                commit.filter(|commit| commit.match_id == match_id)
            })
        {
            debug!(match_id, "revealing our share of the seed");
            self.reveal(peers, &opponents);
            commitments.insert(self.rank, commit);
            self.awaiting = Awaiting::Shares(commitments);
        }
        if let Awaiting::Shares(commitments) = &self.awaiting
            && let Some(reveals) = collect(peers, &opponents, |player| {
                player.reveal.filter(|reveal| reveal.match_id == match_id)
            })
        {
            let mut header = header.clone();
            let drawn_seed = self.draw_seed(commitments, &reveals)?;
            header.seed = self.start.chosen_seed.unwrap_or(drawn_seed);
            let replay = Replay::new(header).map_err(|error| Error::BadSetup(error.to_string()))?;
            let mut others = participants(&self.start);
            let mut ticket = self.ticket(&others, &reveals, G::seating(&replay.header().setup));
            let own = others.remove(self.rank);
            let signing = self.signing(replay.header(), &own, commitments)?;
            if let (Some(signing), Some(key)) = (&signing, self.start.entries[self.rank].key) {
                ticket.set_signing(key, signing.kept());
            }
            let mut session = Session::new(
                ticket,
                replay,
                own,
                others.into_iter().zip(opponents).collect(),
                now,
            );
            if let Some(signing) = signing {
                session.sign_with(signing);
            }
            return Ok(Some(session));
        }
        Ok(None)
    }

    /// `None` for a match that is not signed.
    fn signing(
        &self,
        header: &Header<G>,
        own: &Participant,
        commits: &[Commit],
    ) -> Result<Option<Signing>, Error> {
        let entries = &self.start.entries;
        let Some(pledge) = &self.pledge else {
            return Ok(None);
        };
        if !is_signed::<G>(entries, &header.setup) {
            return Ok(None);
        }
        let mut secrets = Vec::new();
        for (entry, commit) in entries.iter().zip(commits) {
            if commit.secrets.len() != entry.names.len() {
                return Err(Error::Protocol("did not commit to a secret".into()));
            }
            secrets.push(&commit.secrets[..]);
        }
        Signing::begin(pledge.clone(), &own.seats, header, entries, &secrets)
            .map(Some)
            .map_err(|error| Error::BadSetup(error.to_string()))
    }

    fn reveal(&self, peers: &mut Peers, opponents: &[PeerId]) {
        for (&opponent, &key_half) in opponents.iter().zip(&self.key_halves) {
            let reveal = Reveal {
                match_id: self.start.match_id,
                share: self.share,
                key_half,
            };
            peers.tell(opponent, &Message::Reveal(reveal));
        }
    }

    /// A key is the hash of its two halves, the lesser first.
    fn ticket(&self, participants: &[Participant], reveals: &[Reveal], seating: Seating) -> Ticket {
        let match_id = self.start.match_id;
        let seat = participants[self.rank].seats[0];
        let proposals = self.start.entries.iter().map(|entry| entry.pacing);
        let pacing = proposals.fold(self.start.entries[0].pacing, Pacing::agree);
        if seating != Seating::Fixed {
            return Ticket::without_keys(match_id, seat, pacing);
        }

        let mut keys = Vec::new();
        for (&ours, reveal) in self.key_halves.iter().zip(reveals) {
            let halves = [ours.min(reveal.key_half), ours.max(reveal.key_half)];
            keys.push(Sha256::digest(halves.as_flattened()).into());
        }
        keys.insert(self.rank, Bytes32::default());
        let seats = participants
            .iter()
            .map(|participant| &participant.seats[..]);
        Ticket::new(match_id, seat, pacing, &seats.zip(keys).collect::<Vec<_>>())
    }

    /// The peers in the other seats, in seat order. `None` until all are connected to us.
    fn opponents(&self, peers: &Peers) -> Option<Vec<PeerId>> {
        let mut opponents = Vec::new();
        for (rank, entry) in self.start.entries.iter().enumerate() {
            if rank != self.rank {
                opponents.push(peers.find_player(entry.token)?);
            }
        }
        Some(opponents)
    }

    fn draw_seed(&self, commitments: &[Commit], reveals: &[Reveal]) -> Result<u32, Error> {
        let mut shares: Vec<_> = reveals.iter().map(|reveal| reveal.share).collect();
        shares.insert(self.rank, self.share);
        for (rank, share) in shares.iter().enumerate() {
            if commitments[rank].hash != self.commitment(rank, share) {
                return Err(Error::Protocol(
                    "changed its share of the seed, or saw other rules".into(),
                ));
            }
        }
        let hash = Sha256::digest(shares.as_flattened());
        Ok(u32::from_be_bytes([hash[0], hash[1], hash[2], hash[3]]))
    }

    /// The hash covers the rank, so that a commitment cannot be copied. It covers the whole `Start`,
    /// so that the creator cannot tell players different things.
    fn commitment(&self, rank: usize, share: &Bytes32) -> Bytes32 {
        let mut hash = Sha256::new();
        hash.update(share);
        hash.update([rank as u8]);
        hash.update(to_bytes(&self.start));
        hash.finalize().into()
    }
}

/// What each opponent has sent. `None` while one's is missing.
fn collect<T>(
    peers: &Peers,
    opponents: &[PeerId],
    sent_by: impl Fn(&RemotePlayer) -> Option<T>,
) -> Option<Vec<T>> {
    let sent = opponents
        .iter()
        .map(|&id| sent_by(peers.get(id)?.player()?));
    sent.collect()
}

/// Each entry's players take the next seats.
fn participants(start: &Start) -> Vec<Participant> {
    let mut participants = Vec::new();
    let mut seats = 0..;
    for (rank, entry) in start.entries.iter().enumerate() {
        participants.push(Participant {
            rank: rank as Rank,
            token: entry.token,
            seats: seats.by_ref().take(entry.names.len()).collect(),
        });
    }
    participants
}

/// Where players come and go, no fixed set of signers could cover the match.
fn is_signed<G: Simulation>(entries: &[Entry], setup: &G::Setup) -> bool {
    G::seating(setup) == Seating::Fixed && entries.iter().all(|entry| entry.key.is_some())
}

/// `None` until we have every player's setup.
fn header_without_seed<G: Simulation>(
    start: &Start,
    peers: &Peers,
) -> Result<Option<Header<G>>, Error> {
    let bad_setup = |problem: &str| Error::BadSetup(problem.into());
    let mut names = Vec::new();
    let mut setups = Vec::new();
    for entry in &start.entries {
        profile::check::<G>(entry).map_err(bad_setup)?;
        for name in &entry.names {
            names.push(name.clone());
            setups.push(peers.find_setup(entry.setup));
        }
        if names.len() > MAX_SEATS {
            return Err(bad_setup("a game has 1 to 8 players"));
        }
    }
    if setups.iter().any(Option::is_none) {
        return Ok(None);
    }

    let proposals: Vec<_> = setups
        .iter()
        .flatten()
        .map(|setup| setup.decode::<G>())
        .collect();
    let mut header = Header::new(G::agree(&proposals).map_err(bad_setup)?, 0);
    let seats = header.names.len();
    if !(players_to_start::<G>(&header.setup)..=seats).contains(&names.len()) {
        return Err(bad_setup(
            "the agreed setup is for another number of players",
        ));
    }
    let must_be_signed = start.entries.iter().any(|entry| entry.signed_only);
    if must_be_signed && !is_signed::<G>(&start.entries, &header.setup) {
        return Err(Error::Unsigned);
    }
    header.empty_seats = (names.len()..seats).collect();
    names.resize(seats, String::new());
    header.names = names;
    header.date = start.date;
    header.seed_chosen = start.chosen_seed.is_some();
    Ok(Some(header))
}
