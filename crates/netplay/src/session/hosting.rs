//! What a room does with a session whose players come and go.

use twinwell_core::{Seating, Simulation};

use super::{Phase, Session, roster};
use crate::{
    PeerId,
    outbox::Outbox,
    wire::{Activity, Admission, Token, ViewChange},
};

impl<G: Simulation> Session<G> {
    pub(crate) fn activity(&self) -> Activity {
        match G::seating(self.shared.record.setup()) {
            Seating::Fixed => Activity::None,
            _ if self.has_ended() => Activity::None,
            Seating::DropIn { .. } if self.playing().is_some() && roster::is_host(&self.shared) => {
                Activity::Hosting
            }
            _ => Activity::Playing,
        }
    }

    pub(crate) fn seats_for_newcomers(&self) -> usize {
        if !matches!(
            G::seating(self.shared.record.setup()),
            Seating::DropIn { .. }
        ) {
            return 0;
        }
        let seats = 0..self.shared.record.seats();
        seats.filter(|&seat| self.shared.is_vacant(seat)).count()
    }

    pub(crate) fn opponent_tokens(&self) -> impl Iterator<Item = Token> {
        let opponents = self.shared.opponents.iter();
        opponents.map(|opponent| opponent.participant.token)
    }

    /// For the host: asks the others to admit a player. It does nothing while another change is under
    /// way, so ask on each update until there is an [admission](Self::take_admission).
    pub(crate) fn propose_joiner(&mut self, token: Token, names: &[String], outbox: &mut Outbox) {
        if let Phase::Playing(playing) = &mut self.phase {
            playing
                .membership
                .propose_joiner(&self.shared, token, names, outbox);
        }
    }

    pub(crate) fn take_admission(&mut self) -> Option<Admission> {
        match &mut self.phase {
            Phase::Playing(playing) => playing.membership.take_admission(),
            Phase::Closing(_) | Phase::Concluded => None,
        }
    }

    /// A vote names a joiner by its token, since each of us has its own `PeerId` for it.
    pub(crate) fn connect_joiner(&mut self, token: Token, peer: PeerId) {
        // Anyone can give any token. A fixed seat is given back only for a proof.
        if self.shared.has_fixed_seats() {
            return;
        }
        let mut opponents = self.shared.opponents.iter_mut();
        if let Phase::Playing(playing) = &mut self.phase
            && let Some(opponent) = opponents.find(|opponent| opponent.participant.token == token)
            && opponent.peer.is_none()
            && !opponent.is_dropped
        {
            opponent.peer = Some(peer);
            playing.membership.on_joiner_connected();
        }
    }

    pub(super) fn on_view_change(&mut self, peer: PeerId, change: ViewChange, outbox: &mut Outbox) {
        if let Phase::Playing(playing) = &mut self.phase
            && change.match_id == self.shared.id
            && !self.shared.has_fixed_seats()
            && let Err(stop) =
                playing
                    .membership
                    .on_view_change(&mut self.shared, peer, change, outbox)
        {
            self.stop(stop, outbox);
        }
    }
}
