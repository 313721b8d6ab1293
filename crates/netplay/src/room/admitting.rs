//! The host's side of joining in mid-match: it brings each applicant up to date, and then asks the
//! other players to admit it. `applying` has the other side.

use std::time::Duration;

use tracing::debug;
use twinwell_codec::encode;
use twinwell_core::Simulation;

use super::{peer::Peer, peers::Peers};
use crate::{
    PeerId, Session, stretch,
    timer::{Deadline, Timer},
    wire::{Activity, MAX_STATE_BYTES, Message, Part, Snapshot, Token},
};

const PART_BYTES: usize = 8_000;

#[derive(Default)]
pub(super) struct Applicants {
    /// In the order in which they applied.
    list: Vec<Applicant>,
    /// A snapshot takes a while to make, so they are spread out.
    next_snapshot: Deadline,
}

struct Applicant {
    peer: PeerId,
    /// Since when it has waited for a seat to be free.
    since: Duration,
    /// `None` until it has been sent the snapshot.
    sent_frames: Option<u32>,
    next_part: Deadline,
    can_reach: Vec<Token>,
    /// Once it is admitted: how many frames it needs from us.
    needed_frames: Option<u32>,
}

impl Applicants {
    pub(super) fn on_apply(&mut self, peer: PeerId, now: Duration) {
        debug!(peer = peer.0, "a player asks to join the match");
        self.list.retain(|applicant| applicant.peer != peer);
        self.list.push(Applicant {
            peer,
            since: now,
            sent_frames: None,
            next_part: Deadline::default(),
            can_reach: Vec::new(),
            needed_frames: None,
        });
    }

    pub(super) fn on_can_reach(&mut self, peer: PeerId, tokens: Vec<Token>) {
        if let Some(applicant) = self
            .list
            .iter_mut()
            .find(|applicant| applicant.peer == peer)
        {
            applicant.can_reach = tokens;
        }
    }

    /// `drop_wait` is how long a crashed player may still hold a seat, perhaps the applicant's own.
    pub(super) fn update<G: Simulation>(
        &mut self,
        session: &mut Session<G>,
        peers: &mut Peers,
        drop_wait: Duration,
        now: Duration,
    ) {
        if session.activity() != Activity::Hosting {
            self.list.clear();
            return;
        }
        self.send_admission(session, peers);
        self.list
            .retain(|applicant| applicant.is_still_applying(peers));

        let mut free_seats = session.seats_for_newcomers();
        let mut turned_away = Vec::new();
        for applicant in &mut self.list {
            let Some(status) = peers.get(applicant.peer).and_then(Peer::latest_status) else {
                continue;
            };
            let entry = status.entry.clone();
            if applicant.needed_frames.is_none() {
                // A player who has just left may apply before the vote on that has ended.
                let is_in_match = session.opponent_tokens().any(|token| token == entry.token);
                if is_in_match || entry.names.len() > free_seats {
                    let seats_held = drop_wait.saturating_mul(2);
                    if Deadline::after(seats_held, applicant.since).has_passed(now) {
                        turned_away.push(applicant.peer);
                    }
                    continue;
                }
                free_seats -= entry.names.len();
                applicant.since = now;
            }

            if applicant.sent_frames.is_some() {
                applicant.send_part(session, peers, now);
            } else if self.next_snapshot.has_passed(now)
                && !peers.outbox().is_busy_with(applicant.peer)
            {
                self.next_snapshot = Timer::NextSnapshot.start(now);
                applicant.sent_frames = Some(session.replay().frames());
                peers.tell(applicant.peer, &Message::Snapshot(snapshot(session)));
            }

            // Its votes would wait behind a setup that it is still sending.
            let is_sending = peers
                .get(applicant.peer)
                .is_some_and(|peer| peer.status() != peer.latest_status());
            let can_reach_all = !is_sending
                && !applicant.can_reach.is_empty()
                && session
                    .opponent_tokens()
                    .all(|token| applicant.can_reach.contains(&token));
            if can_reach_all && applicant.sent_frames.is_some() && applicant.needed_frames.is_none()
            {
                session.propose_joiner(entry.token, &entry.names, peers.outbox());
            }
        }
        for peer in turned_away {
            peers.refuse_as_full(peer);
        }
    }

    fn send_admission<G: Simulation>(&mut self, session: &mut Session<G>, peers: &mut Peers) {
        if let Some(admission) = session.take_admission()
            && let Some(peer) = peers.find_player(admission.joiner.participant.token)
            && let Some(applicant) = self
                .list
                .iter_mut()
                .find(|applicant| applicant.peer == peer)
        {
            debug!(
                peer = peer.0,
                admission.joiner.first_frame, "a player is admitted"
            );
            applicant.needed_frames = Some(admission.joiner.first_frame);
            peers.tell(peer, &Message::Admit(admission));
        }
    }
}

impl Applicant {
    fn is_still_applying(&self, peers: &Peers) -> bool {
        let has_all_frames = self.needed_frames.is_some() && self.sent_frames >= self.needed_frames;
        let status = peers.get(self.peer).and_then(Peer::latest_status);
        status.is_some_and(|status| status.ready) && !has_all_frames
    }

    fn send_part<G: Simulation>(&mut self, session: &Session<G>, peers: &mut Peers, now: Duration) {
        let confirmed_frames = session.replay().frames();
        let Some(sent_frames) = self.sent_frames.filter(|&sent| sent < confirmed_frames) else {
            return;
        };
        // Once it is admitted, every moment counts. Until then, parts do not pile up behind the snapshot.
        let is_due = self.needed_frames.is_some() || self.next_part.has_passed(now);
        if !is_due || peers.outbox().is_busy_with(self.peer) {
            return;
        }
        let (stretch, end) =
            stretch::take(session.record(), sent_frames..confirmed_frames, PART_BYTES);
        self.sent_frames = Some(end);
        if end == confirmed_frames {
            self.next_part = Timer::SpectatorPart.start(now);
        }
        let part = Part {
            match_id: session.id(),
            header: None,
            stretch,
            end: None,
            signatures: None,
        };
        peers.tell(self.peer, &Message::Part(part));
    }
}

fn snapshot<G: Simulation>(session: &Session<G>) -> Result<Snapshot, String> {
    let replay = session
        .replay()
        .to_bytes()
        .map_err(|error| error.to_string())?;
    let state = encode(session.confirmed_state()).map_err(|error| error.to_string())?;
    if state.len() > MAX_STATE_BYTES {
        return Err("the state is past the limit of 8 MiB".into());
    }
    Ok(Snapshot {
        match_id: session.id(),
        replay,
        state,
        checksum: session.confirmed_state().checksum(),
    })
}
