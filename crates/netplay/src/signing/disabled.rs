//! Stands in for signing when its feature is off. No `Key` can exist, and so neither can a signed match.

use twinwell_core::Simulation;
use twinwell_replay::{Error, Header, Replay};

use crate::wire::Entry;

#[derive(Clone)]
pub(crate) enum Key {}

impl Key {
    pub(crate) fn public(&self) -> [u8; 32] {
        match *self {}
    }
}

/// The field is private, here and in `Signing`, so that the compiler does not warn of unreachable
/// code wherever they are used.
#[derive(Clone)]
pub(crate) struct Pledge(Key);

impl Pledge {
    pub(crate) fn new(key: &Key, _players: usize) -> Self {
        match *key {}
    }

    pub(crate) fn commitments(&self) -> Vec<[u8; 32]> {
        match self.0 {}
    }
}

pub(crate) struct Signing(Key);

impl Signing {
    pub(crate) fn begin<G: Simulation>(
        pledge: Pledge,
        _own_seats: &[usize],
        _header: &Header<G>,
        _entries: &[Entry],
        _commitments: &[&[[u8; 32]]],
    ) -> Result<Self, Error> {
        match pledge.0 {}
    }

    pub(crate) fn resume<G: Simulation>(
        key: &Key,
        _kept: &[u8],
        _own_seats: &[usize],
        _copy: &Replay<G>,
    ) -> Option<Self> {
        match *key {}
    }

    pub(crate) fn kept(&self) -> Vec<u8> {
        match self.0 {}
    }

    pub(crate) fn signed_frames(&self, _seat: usize) -> u32 {
        match self.0 {}
    }

    pub(crate) fn has_forged(&self, _seat: usize) -> bool {
        match self.0 {}
    }

    pub(crate) fn has_sent_ending(&self, _seat: usize) -> bool {
        match self.0 {}
    }

    pub(crate) fn final_signatures(&self) -> usize {
        match self.0 {}
    }

    pub(crate) fn revision(&self) -> u32 {
        match self.0 {}
    }

    pub(crate) fn report(&self) -> Vec<u8> {
        match self.0 {}
    }

    pub(crate) fn sign<G: Simulation>(
        &mut self,
        _replay: &Replay<G>,
        _frames: u32,
        _reveals_secrets: bool,
    ) -> Vec<u8> {
        match self.0 {}
    }

    pub(crate) fn on_signed(&mut self, _seats: &[usize], _bytes: &[u8]) {
        match self.0 {}
    }

    pub(crate) fn on_rejoined(&mut self, _seats: &[usize]) {
        match self.0 {}
    }

    pub(crate) fn check<G: Simulation>(&mut self, _replay: &mut Replay<G>) {
        match self.0 {}
    }
}

/// A spectator who cannot check signatures keeps none.
#[derive(Default)]
pub(crate) struct Watcher {}

impl Watcher {
    pub(crate) fn final_signatures(&self) -> usize {
        0
    }

    pub(crate) fn on_report<G: Simulation>(&mut self, _report: &[u8], _replay: &mut Replay<G>) {}
}
