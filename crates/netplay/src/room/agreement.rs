//! From the creator's `Start` to a header that every player shares.
//!
//! Each player sends the hash of a secret share, which commits it to that share. It reveals the share
//! only once all have committed. The seed is the hash of the shares, so nobody can choose or foresee it.
//!
//! With its share, a player sends each opponent half of a key. The keys make up its ticket.

use std::time::Duration;

use sha2::{Digest, Sha256};
use tracing::debug;
use twinwell_codec::decode;
use twinwell_core::Simulation;
use twinwell_replay::{Header, Replay};

use super::{peer::RemotePlayer, peers::Peers};
use crate::{
    Error, PeerId, Session, Ticket,
    random::random_bytes,
    timer::{Deadline, Timer},
    wire::{MAX_SEATS, Message, Reveal, Start, Token, to_bytes},
};

type Bytes32 = [u8; 32];

pub(super) struct Agreement<G: Simulation> {
    start: Start,
    /// Complete but for the seed.
    header: Header<G>,
    seat: usize,
    share: Bytes32,
    /// Ours, for each opponent in seat order.
    key_halves: Vec<Bytes32>,
    deadline: Deadline,
    awaiting: Awaiting,
}

enum Awaiting {
    /// The creator can reach every guest, but we may still be connecting to another.
    Connections,
    Commitments,
    /// With each seat's commitment as it was when our share left. A later one could choose the seed.
    Shares(Vec<Bytes32>),
}

impl<G: Simulation> Agreement<G> {
    pub(super) fn new(start: Start, seat: usize, now: Duration) -> Result<Self, Error> {
        Ok(Self {
            header: header_without_seed(&start)
                .map_err(|problem| Error::BadSetup(problem.into()))?,
            key_halves: (1..start.seats.len()).map(|_| random_bytes()).collect(),
            start,
            seat,
            share: random_bytes(),
            deadline: Timer::Agreement.start(now),
            awaiting: Awaiting::Connections,
        })
    }

    pub(super) fn start(&self) -> &Start {
        &self.start
    }

    pub(super) fn includes(&self, token: Token) -> bool {
        self.start.seats.iter().any(|entry| entry.token == token)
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
        if self.deadline.has_passed(now) {
            return Err(Error::Protocol(
                "stopped answering as the match began".into(),
            ));
        }
        let Some(opponents) = self.opponents(peers) else {
            return Ok(None);
        };
        let match_id = self.start.match_id;
        let hash = self.commitment(self.seat, &self.share);

        if let Awaiting::Connections = self.awaiting {
            debug!(match_id, "committing to our share of the seed");
            for &opponent in &opponents {
                peers.tell(opponent, &Message::Commit { match_id, hash });
            }
            self.awaiting = Awaiting::Commitments;
        }
        if let Awaiting::Commitments = self.awaiting
            && let Some(mut commitments) = collect(peers, &opponents, |player| {
                let commitment = player.commitment?;
                (commitment.match_id == match_id).then_some(commitment.hash)
            })
        {
            debug!(match_id, "revealing our share of the seed");
            self.reveal(peers, &opponents);
            commitments.insert(self.seat, hash);
            self.awaiting = Awaiting::Shares(commitments);
        }
        if let Awaiting::Shares(commitments) = &self.awaiting
            && let Some(reveals) = collect(peers, &opponents, |player| {
                player.reveal.filter(|reveal| reveal.match_id == match_id)
            })
        {
            let mut header = self.header.clone();
            let drawn_seed = self.draw_seed(commitments, &reveals)?;
            header.seed = self.start.chosen_seed.unwrap_or(drawn_seed);
            let replay = Replay::new(header).map_err(|error| Error::BadSetup(error.to_string()))?;
            let session = Session::new(self.ticket(&reveals), replay, &opponents, now);
            return Ok(Some(session));
        }
        Ok(None)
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
    fn ticket(&self, reveals: &[Reveal]) -> Ticket {
        let mut keys = Vec::new();
        for (&ours, reveal) in self.key_halves.iter().zip(reveals) {
            let halves = [ours.min(reveal.key_half), ours.max(reveal.key_half)];
            keys.push(Sha256::digest(halves.as_flattened()).into());
        }
        keys.insert(self.seat, Bytes32::default());
        Ticket::new(self.start.match_id, self.seat, keys)
    }

    /// The peers in the other seats, in seat order. `None` until all are connected to us.
    fn opponents(&self, peers: &Peers) -> Option<Vec<PeerId>> {
        let mut opponents = Vec::new();
        for (seat, entry) in self.start.seats.iter().enumerate() {
            if seat != self.seat {
                let mut connected = peers.iter().filter(|peer| peer.is_connected());
                opponents.push(connected.find(|peer| peer.token() == Some(entry.token))?.id);
            }
        }
        Some(opponents)
    }

    fn draw_seed(&self, commitments: &[Bytes32], reveals: &[Reveal]) -> Result<u32, Error> {
        let mut shares: Vec<_> = reveals.iter().map(|reveal| reveal.share).collect();
        shares.insert(self.seat, self.share);
        for (seat, share) in shares.iter().enumerate() {
            if commitments[seat] != self.commitment(seat, share) {
                return Err(Error::Protocol(
                    "changed its share of the seed, or saw other rules".into(),
                ));
            }
        }
        let hash = Sha256::digest(shares.as_flattened());
        Ok(u32::from_be_bytes([hash[0], hash[1], hash[2], hash[3]]))
    }

    /// The hash covers the seat, so that a commitment cannot be copied. It covers the whole `Start`,
    /// so that the creator cannot tell players different things.
    fn commitment(&self, seat: usize, share: &Bytes32) -> Bytes32 {
        let mut hash = Sha256::new();
        hash.update(share);
        hash.update([seat as u8]);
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

fn header_without_seed<G: Simulation>(start: &Start) -> Result<Header<G>, &'static str> {
    if start.seats.len() > MAX_SEATS {
        return Err("a game has 1 to 8 players");
    }
    let mut proposals = Vec::new();
    for entry in &start.seats {
        let setup = decode(&entry.setup).ok_or("a setup is unreadable")?;
        G::check(&setup)?;
        proposals.push(setup);
    }

    let mut header = Header::new(G::agree(&proposals)?, 0);
    header.names = start.seats.iter().map(|entry| entry.name.clone()).collect();
    header.date = start.date;
    header.seed_chosen = start.chosen_seed.is_some();
    Ok(header)
}
