//! The secret by which a player gets their seat back, and the proofs that are made from it.
//!
//! Each two players share a key, which they draw together as the match begins. A proof is an HMAC
//! under that key. It covers both ends of the connection, so whoever receives it cannot pass it on.

use std::fmt;

use hmac::{Hmac, KeyInit, Mac};
use serde::{Deserialize, Serialize};
use sha2::Sha256;
use twinwell_codec::decode;
#[cfg(feature = "signing")]
use twinwell_replay::signing::PublicKey;

use crate::{
    Pacing,
    wire::{Claim, MAX_SEATS, MatchId, Token, to_bytes},
};

/// Starts a stored ticket. The last byte is the format's version.
const MAGIC: &[u8; 5] = b"TWTK\x02";

/// What a player needs to [rejoin](crate::Room::rejoin) a match. Whoever has it can take the seat.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ticket {
    match_id: MatchId,
    seat: u8,
    pacing: Pacing,
    /// For each seat, the first seat of the peer who has it.
    owners: Vec<u8>,
    /// The key that we share with each seat's peer. Our own is unused. Where the rest play on without
    /// a player, there are neither keys nor owners: that player comes back as a newcomer.
    keys: Vec<[u8; 32]>,
    /// `None` if the match is not signed.
    signing: Option<TicketSigning>,
}

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct TicketSigning {
    /// The public half of what we sign with.
    pub(crate) key: [u8; 32],
    /// Our secrets, and whatever else it takes to go on signing.
    pub(crate) kept: Vec<u8>,
}

/// One direction of the connection over which a claim travels.
#[derive(Clone, Copy, Serialize)]
pub(crate) struct Ends {
    pub(crate) sender: Token,
    pub(crate) receiver: Token,
    /// What the transport calls this connection, if both ends have the same name for it.
    pub(crate) binding: [u8; 32],
}

impl Ends {
    pub(crate) fn reversed(self) -> Self {
        Self {
            sender: self.receiver,
            receiver: self.sender,
            ..self
        }
    }
}

impl Ticket {
    /// The form in which to store it.
    pub fn to_bytes(&self) -> Vec<u8> {
        [MAGIC, &to_bytes(self)[..]].concat()
    }

    /// `None` if the bytes are not a ticket.
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let ticket: Self = decode(bytes.strip_prefix(MAGIC)?)?;
        let is_owner = |seat: u8| ticket.owners.get(usize::from(seat)) == Some(&seat);
        let is_valid = ticket.seats() <= MAX_SEATS
            && ticket.owners.len() == ticket.seats()
            && ticket.owners.iter().all(|&owner| is_owner(owner))
            && ticket
                .owners
                .iter()
                .zip(0..)
                .all(|(&owner, seat)| owner <= seat)
            && (is_owner(ticket.seat) || ticket.keys.is_empty());
        is_valid.then_some(ticket)
    }

    /// The seat that it is for, or the first of them.
    pub fn seat(&self) -> usize {
        self.seat.into()
    }

    /// For a signed match: the key that the player must [rejoin](crate::Room::rejoin) with.
    #[cfg(feature = "signing")]
    pub fn key(&self) -> Option<PublicKey> {
        Some(PublicKey::from_bytes(self.signing.as_ref()?.key))
    }

    /// `peers` has each peer's seats, and the key that we share with it, in seat order.
    pub(crate) fn new(
        match_id: MatchId,
        seat: usize,
        pacing: Pacing,
        peers: &[(&[usize], [u8; 32])],
    ) -> Self {
        let mut ticket = Self::without_keys(match_id, seat, pacing);
        for &(seats, key) in peers {
            for _ in seats {
                ticket.owners.push(seats[0] as u8);
                ticket.keys.push(key);
            }
        }
        ticket
    }

    pub(crate) fn without_keys(match_id: MatchId, seat: usize, pacing: Pacing) -> Self {
        Self {
            match_id,
            seat: seat as u8,
            pacing,
            owners: Vec::new(),
            keys: Vec::new(),
            signing: None,
        }
    }

    pub(crate) fn set_signing(&mut self, key: [u8; 32], kept: Vec<u8>) {
        self.signing = Some(TicketSigning { key, kept });
    }

    pub(crate) fn signing(&self) -> Option<&TicketSigning> {
        self.signing.as_ref()
    }

    pub(crate) fn has_keys(&self) -> bool {
        !self.keys.is_empty()
    }

    pub(crate) fn pacing(&self) -> Pacing {
        self.pacing
    }

    /// The seats of the peer whose first seat this is. Empty if there is no such peer.
    pub(crate) fn seats_of(&self, first_seat: usize) -> Vec<usize> {
        let seats = 0..self.seats();
        seats
            .filter(|&seat| usize::from(self.owners[seat]) == first_seat)
            .collect()
    }

    /// How many other peers the match has.
    pub(crate) fn opponents(&self) -> usize {
        let first_seats = (0..self.seats()).filter(|&seat| usize::from(self.owners[seat]) == seat);
        first_seats.count().saturating_sub(1)
    }

    pub(crate) fn match_id(&self) -> MatchId {
        self.match_id
    }

    pub(crate) fn seats(&self) -> usize {
        self.keys.len()
    }

    pub(crate) fn claim(&self, ends: Ends, has_match: bool) -> Claim {
        let mut proofs = Vec::new();
        for key in &self.keys {
            let proof = proof(key, self.seat, has_match, ends);
            proofs.push(proof.finalize().into_bytes().into());
        }
        Claim {
            match_id: self.match_id,
            seat: self.seat,
            has_match,
            proofs,
        }
    }

    /// Whether the claim is by another player of this match.
    pub(crate) fn accepts(&self, claim: &Claim, ends: Ends) -> bool {
        if claim.match_id != self.match_id
            || claim.seat == self.seat
            || self.seats_of(claim.seat.into()).is_empty()
        {
            return false;
        }
        let key = self.keys.get(usize::from(claim.seat));
        let (Some(key), Some(theirs)) = (key, claim.proofs.get(self.seat())) else {
            return false;
        };
        let expected = proof(key, claim.seat, claim.has_match, ends);
        expected.verify_slice(theirs).is_ok()
    }
}

fn proof(key: &[u8; 32], seat: u8, has_match: bool, ends: Ends) -> Hmac<Sha256> {
    let mut mac = Hmac::new_from_slice(key).expect("HMAC takes a key of any length");
    mac.update(&to_bytes(&(seat, has_match, ends)));
    mac
}

/// Leaves out the keys.
impl fmt::Debug for Ticket {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let mut fields = out.debug_struct("Ticket");
        fields.field("seat", &self.seat).finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const ENDS: Ends = Ends {
        sender: 1,
        receiver: 2,
        binding: [3; 32],
    };

    /// Seats 0 and 1 share key 1, seats 0 and 2 key 2, and seats 1 and 2 key 3.
    fn tickets() -> [Ticket; 3] {
        let keys = [[0, 1, 2], [1, 0, 3], [2, 3, 0]];
        [0, 1, 2].map(|seat| {
            let seats = [[0], [1], [2]];
            let peers = [0, 1, 2].map(|other| (&seats[other][..], [keys[seat][other]; 32]));
            Ticket::new(7, seat, Pacing::new(0, 8), &peers)
        })
    }

    #[test]
    fn a_claim_holds_only_on_the_connection_that_it_was_made_for() {
        let [first, second, third] = tickets();
        let claim = first.claim(ENDS, false);
        assert!(second.accepts(&claim, ENDS) && third.accepts(&claim, ENDS));
        for ends in [
            Ends { sender: 9, ..ENDS },
            Ends {
                receiver: 9,
                ..ENDS
            },
            Ends {
                binding: [9; 32],
                ..ENDS
            },
        ] {
            assert!(!second.accepts(&claim, ends));
        }
    }

    #[test]
    fn a_player_can_claim_no_seat_but_its_own() {
        let [first, second, third] = tickets();
        let impostor = Ticket { seat: 0, ..third };
        assert!(!second.accepts(&impostor.claim(ENDS, false), ENDS));
        assert!(!first.accepts(&first.claim(ENDS, false), ENDS));
    }

    #[test]
    fn only_a_whole_ticket_is_read_back() {
        let [ticket, ..] = tickets();
        let bytes = ticket.to_bytes();
        assert_eq!(Ticket::from_bytes(&bytes), Some(ticket.clone()));
        assert_eq!(Ticket::from_bytes(&bytes[..bytes.len() - 1]), None);
        let seatless = Ticket { seat: 3, ..ticket };
        assert_eq!(Ticket::from_bytes(&seatless.to_bytes()), None);
    }
}
