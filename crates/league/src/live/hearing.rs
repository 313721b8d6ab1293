//! Notices when this node's own network or proxy has failed, so that no player is blamed for it.
//!
//! From inside one match, that looks just like both players leaving. But players of different matches
//! do not all fall silent in the same second.

use std::{
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

/// A seated player sends 60 messages a second.
const SILENCE: Duration = Duration::from_secs(1);
/// More than one match has.
const ENOUGH_PLAYERS: u32 = 3;

#[derive(Clone, Default)]
pub(super) struct Hearing(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    seated_players: u32,
    last_heard: Duration,
    /// As of `last_heard`, since an outage may close the connections.
    seated_when_heard: u32,
}

/// Counts a connection as a seated player's, until it is dropped.
pub(super) struct SeatedConnection(Hearing);

impl Hearing {
    pub(super) fn count_seated(&self) -> SeatedConnection {
        self.state().seated_players += 1;
        SeatedConnection(self.clone())
    }

    /// Some client has sent a message.
    pub(super) fn on_heard(&self, now: Duration) {
        let mut state = self.state();
        state.last_heard = now;
        state.seated_when_heard = state.seated_players;
    }

    /// For how long the node has been cut off, if it is.
    pub(super) fn cut_off_for(&self, now: Duration) -> Option<Duration> {
        let state = self.state();
        let silence = now.saturating_sub(state.last_heard);
        (silence > SILENCE && state.seated_when_heard >= ENOUGH_PLAYERS).then_some(silence)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for SeatedConnection {
    fn drop(&mut self) {
        self.0.state().seated_players -= 1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const fn seconds(seconds: u64) -> Duration {
        Duration::from_secs(seconds)
    }

    #[test]
    fn one_silent_match_is_its_players_doing() {
        let hearing = Hearing::default();
        let _seats = [hearing.count_seated(), hearing.count_seated()];
        hearing.on_heard(seconds(1));
        assert_eq!(hearing.cut_off_for(seconds(30)), None);
    }

    #[test]
    fn two_silent_matches_are_ours_until_anyone_is_heard() {
        let hearing = Hearing::default();
        let seats: Vec<_> = (0..4).map(|_| hearing.count_seated()).collect();
        hearing.on_heard(seconds(1));
        assert_eq!(hearing.cut_off_for(seconds(2)), None);
        drop(seats);
        assert_eq!(hearing.cut_off_for(seconds(30)), Some(seconds(29)));
        hearing.on_heard(seconds(31));
        assert_eq!(hearing.cut_off_for(seconds(40)), None);
    }
}
