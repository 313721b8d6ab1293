//! From the creator's `Start` to a header that every player shares.
//!
//! Each player commits to a secret share, and reveals it only once all have committed. The seed
//! is the hash of the shares, so nobody can choose or foresee it.

use std::time::Duration;

use sha2::{Digest, Sha256};
use twinwell_codec::decode;
use twinwell_core::Simulation;
use twinwell_replay::Header;

use super::peers::Peer;
use crate::{
    Error, PeerId, Session, Transport,
    wire::{Message, Start, to_bytes},
};

const TIMEOUT: Duration = Duration::from_secs(15);

pub(super) struct Agreement {
    start: Start,
    seat: usize,
    share: [u8; 32],
    began: Duration,
    has_committed: bool,
    /// Each seat's commitment as our share left: a later one could choose the seed.
    revealed: Option<Vec<[u8; 32]>>,
}

impl Agreement {
    pub(super) fn new(start: Start, seat: usize, now: Duration) -> Self {
        Self {
            start,
            seat,
            share: crate::secret(),
            began: now,
            has_committed: false,
            revealed: None,
        }
    }

    pub(super) fn seats(&self, peer: &Peer) -> bool {
        let token = peer.greeting.as_ref().map(|greeting| greeting.token);
        self.start
            .seats
            .iter()
            .any(|entry| Some(entry.token) == token)
    }

    /// Takes the next steps that the peers' messages allow. The last gives the session.
    pub(super) fn advance<G: Simulation>(
        &mut self,
        peers: &[Peer],
        transport: &mut dyn Transport,
        now: Duration,
    ) -> Result<Option<Session<G>>, Error> {
        if now > self.began + TIMEOUT {
            return Err(Error::Protocol(
                "stopped answering as the match began".into(),
            ));
        }
        let mut header = self.header::<G>()?;
        let Some(seated) = self.seated(peers) else {
            return Ok(None);
        };
        let match_id = self.start.match_id;
        let current =
            |part: Option<(u32, [u8; 32])>| part.filter(|it| it.0 == match_id).map(|it| it.1);
        let mut tell_all = |message| {
            seated
                .iter()
                .flatten()
                .for_each(|it| it.tell(&message, transport))
        };

        let hash = self.commitment(self.seat, &self.share);
        if !std::mem::replace(&mut self.has_committed, true) {
            tell_all(Message::Commit { match_id, hash });
        }
        if self.revealed.is_none() {
            let commitments = seated
                .iter()
                .map(|peer| peer.map_or(Some(hash), |it| current(it.commit)));
            self.revealed = commitments.collect();
            if self.revealed.is_some() {
                tell_all(Message::Reveal {
                    match_id,
                    share: self.share,
                });
            }
        }
        let Some(commitments) = &self.revealed else {
            return Ok(None);
        };

        let mut shares = Sha256::new();
        for (seat, peer) in seated.iter().enumerate() {
            let share = peer.map_or(Some(self.share), |peer| current(peer.reveal));
            let Some(share) = share else { return Ok(None) };
            if commitments[seat] != self.commitment(seat, &share) {
                return Err(Error::Protocol(
                    "changed its share of the seed, or saw other rules".into(),
                ));
            }
            shares.update(share);
        }
        let drawn = shares.finalize()[..4]
            .iter()
            .fold(0, |seed, &byte| seed << 8 | u32::from(byte));
        header.seed = self.start.chosen_seed.unwrap_or(drawn);
        let ids: Vec<Option<PeerId>> = seated.iter().map(|peer| peer.map(|it| it.id)).collect();
        Session::new(match_id, header, &ids, now).map(Some)
    }

    /// Each seat's peer (`None` for our own), once all of them are connected to us.
    fn seated<'a>(&self, peers: &'a [Peer]) -> Option<Vec<Option<&'a Peer>>> {
        let by_token = |token| {
            peers
                .iter()
                .filter(|peer| peer.connected_at.is_some())
                .find(|peer| peer.greeting.as_ref().is_some_and(|it| it.token == token))
        };
        let seats = self.start.seats.iter().enumerate();
        seats
            .map(|(seat, entry)| {
                if seat == self.seat {
                    Some(None)
                } else {
                    by_token(entry.token).map(Some)
                }
            })
            .collect()
    }

    /// Covers the seat, so that a commitment cannot be copied, and the whole `Start`, so that the
    /// creator cannot tell players different things.
    fn commitment(&self, seat: usize, share: &[u8; 32]) -> [u8; 32] {
        let hash = Sha256::new().chain_update(share).chain_update([seat as u8]);
        hash.chain_update(to_bytes(&self.start)).finalize().into()
    }

    fn header<G: Simulation>(&self) -> Result<Header<G>, Error> {
        let refused = |problem: &str| Error::BadSetup(problem.into());
        let seats = &self.start.seats;
        let proposals = seats.iter().map(|entry| decode::<G::Setup>(&entry.setup));
        let proposals: Vec<_> = proposals
            .collect::<Option<_>>()
            .ok_or(refused("a setup is unreadable"))?;
        proposals.iter().try_for_each(G::check).map_err(refused)?;
        let mut header = Header::new(G::agree(&proposals).map_err(refused)?, 0);
        header.names = seats.iter().map(|entry| entry.name.clone()).collect();
        (header.date, header.seed_chosen) = (self.start.date, self.start.chosen_seed.is_some());
        Ok(header)
    }
}
