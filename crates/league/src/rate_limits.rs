//! How often one address or one player may ask for something. Each node counts for itself.
//!
//! A school or a LAN party shares one address, so the bursts are large.

use std::{hash::Hash, net::IpAddr, num::NonZeroU32, time::Duration};

use governor::{DefaultKeyedRateLimiter, Quota, clock::Clock};
use twinwell_relay::Caller;

use crate::store::PlayerId;

const SECOND: Duration = Duration::from_secs(1);

pub(crate) struct RateLimits {
    pub(crate) requests: RateLimit<IpAddr>,
    pub(crate) sign_ins: RateLimit<IpAddr>,
    pub(crate) new_players: RateLimit<IpAddr>,
    pub(crate) uploads_by_address: RateLimit<IpAddr>,
    pub(crate) uploads_by_player: RateLimit<PlayerId>,
    /// Playing a replay for its page, or drawing its picture.
    pub(crate) playbacks: RateLimit<IpAddr>,
    /// Renaming, blocking and deleting, each of which waits for the disk.
    pub(crate) changes_by_player: RateLimit<PlayerId>,
    /// For ranked runs. A sprinter restarts often, but a program could search for a good seed.
    pub(crate) tickets: RateLimit<PlayerId>,
}

impl RateLimits {
    pub(crate) fn new() -> Self {
        Self {
            requests: RateLimit::new("requests", 500, SECOND / 50),
            sign_ins: RateLimit::new("sign-ins", 200, SECOND),
            new_players: RateLimit::new("new players", 100, SECOND * 120),
            uploads_by_address: RateLimit::new("uploads", 60, SECOND * 5),
            uploads_by_player: RateLimit::new("uploads", 30, SECOND * 10),
            playbacks: RateLimit::new("replays", 120, SECOND * 2),
            changes_by_player: RateLimit::new("changes", 60, SECOND),
            tickets: RateLimit::new("ranked runs", 60, SECOND * 2),
        }
    }

    /// Gives back the memory for those who have been quiet.
    pub(crate) fn forget_idle(&self) {
        self.requests.forget_idle();
        self.sign_ins.forget_idle();
        self.new_players.forget_idle();
        self.uploads_by_address.forget_idle();
        self.uploads_by_player.forget_idle();
        self.playbacks.forget_idle();
        self.changes_by_player.forget_idle();
        self.tickets.forget_idle();
    }
}

pub(crate) struct RateLimit<K: Hash + Eq + Clone> {
    what: &'static str,
    limiter: DefaultKeyedRateLimiter<K>,
}

#[derive(Debug, thiserror::Error)]
#[error("too many {what}; try again in {seconds} s")]
pub(crate) struct TooOften {
    what: &'static str,
    pub(crate) seconds: u64,
}

impl<K: Hash + Eq + Clone> RateLimit<K> {
    /// Allows `burst` at once, and then one in each `period`.
    fn new(what: &'static str, burst: u32, period: Duration) -> Self {
        let quota = Quota::with_period(period)
            .expect("the period is not zero")
            .allow_burst(NonZeroU32::new(burst).expect("the burst is not zero"));
        Self {
            what,
            limiter: DefaultKeyedRateLimiter::keyed(quota),
        }
    }

    pub(crate) fn count(&self, key: K) -> Result<(), TooOften> {
        self.limiter.check_key(&key).map_err(|refusal| {
            let wait = refusal.wait_time_from(self.limiter.clock().now());
            TooOften {
                what: self.what,
                seconds: wait.as_secs() + 1,
            }
        })
    }

    fn forget_idle(&self) {
        self.limiter.retain_recent();
        self.limiter.shrink_to_fit();
    }
}

impl RateLimit<IpAddr> {
    pub(crate) fn count_caller(&self, caller: &Caller) -> Result<(), TooOften> {
        match caller.subscriber() {
            Some(address) => self.count(address),
            None => Ok(()),
        }
    }
}
