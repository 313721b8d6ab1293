//! Who plays whom, and how long someone who keeps walking out must wait.

use std::collections::HashSet;

use twinwell_league_api::ranked::MAX_PING_MS;

use crate::store::{Candidate, PlayerId};

const FIRST_RATING_RANGE: f64 = 100.0;
const RANGE_PER_SECOND: f64 = 20.0;
/// After this long, any opponent is better than none.
const SECONDS_UNTIL_ANYONE: i64 = 45;
/// An input goes half of each player's round trip, and the window is 333 ms. That leaves 83 ms for jitter.
const MAX_SUM_OF_PINGS_MS: u32 = 500;
/// Anyone's connection can fail now and then.
const FREE_WALKOUTS: usize = 2;
const FIRST_TIME_OUT_SECONDS: i64 = 60;
const LONGEST_TIME_OUT_SECONDS: i64 = 60 * 60;

/// How far from a player's rating an opponent's may be. `None` is any distance.
pub(super) fn rating_range(candidate: &Candidate, now: i64) -> Option<f64> {
    let waited = (now - candidate.since).max(0);
    if waited >= SECONDS_UNTIL_ANYONE {
        return None;
    }
    // An uncertain rating says less about who is a fair opponent.
    Some(FIRST_RATING_RANGE + candidate.deviation + RANGE_PER_SECOND * waited as f64)
}

/// Gives each candidate in turn the nearest rating that suits both. A node makes only the pairs that
/// have one of its own players, which spreads the matches over the nodes as the players are.
pub(super) fn pair(
    candidates: &[Candidate],
    blocks: &HashSet<(PlayerId, PlayerId)>,
    node: &str,
    now: i64,
) -> Vec<[Candidate; 2]> {
    let mut free: Vec<_> = candidates.iter().rev().collect();
    free.retain(|candidate| candidate.ping_ms <= MAX_PING_MS);
    let mut pairs = Vec::new();
    while let Some(first) = free.pop() {
        let gap = |other: &Candidate| (first.rating - other.rating).abs();
        let suits = |other: &Candidate| {
            let is_in_range = |of| rating_range(of, now).is_none_or(|range| gap(other) <= range);
            is_in_range(first)
                && is_in_range(other)
                && first.ping_ms.saturating_add(other.ping_ms) <= MAX_SUM_OF_PINGS_MS
                && !blocks.contains(&(first.player, other.player))
                && !blocks.contains(&(other.player, first.player))
        };
        // From the end, so that of two equal ratings the one who has waited longer is found first.
        let suitable = (0..free.len()).rev().filter(|&index| suits(free[index]));
        let Some(nearest) = suitable.min_by(|&a, &b| gap(free[a]).total_cmp(&gap(free[b]))) else {
            continue;
        };
        let second = free.remove(nearest);
        if first.node == node || second.node == node {
            pairs.push([first.clone(), second.clone()]);
        }
    }
    pairs
}

/// How much longer a player with these walkouts must stay out of the queue. It doubles with each.
pub(super) fn time_out_seconds(walkouts: &[i64], now: i64) -> Option<i64> {
    let doublings = walkouts.len().checked_sub(FREE_WALKOUTS + 1)?;
    let length = (FIRST_TIME_OUT_SECONDS << doublings.min(16)).min(LONGEST_TIME_OUT_SECONDS);
    let left = walkouts.last()? + length - now;
    (left > 0).then_some(left)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use twinwell_league_api::live::Entry;

    use super::*;

    fn candidate(player: PlayerId, rating: f64) -> Candidate {
        Candidate {
            player,
            node: "here".into(),
            since: 0,
            rating,
            deviation: 50.0,
            ping_ms: 40,
            entry: Entry {
                handling: Default::default(),
                is_bot: false,
            },
        }
    }

    fn pairs_at(
        now: i64,
        queue: &[Candidate],
        blocks: &[(PlayerId, PlayerId)],
    ) -> Vec<[PlayerId; 2]> {
        let pairs = pair(queue, &blocks.iter().copied().collect(), "here", now);
        pairs.iter().map(|[a, b]| [a.player, b.player]).collect()
    }

    #[test]
    fn the_nearest_rating_is_chosen() {
        let queue = [
            candidate(1, 1500.0),
            candidate(2, 1620.0),
            candidate(3, 1480.0),
        ];
        assert_eq!(pairs_at(0, &queue, &[]), [[1, 3]]);
    }

    #[test]
    fn the_search_widens_with_the_wait_of_both() {
        let mut queue = [candidate(1, 1500.0), candidate(2, 1850.0)];
        assert!(pairs_at(9, &queue, &[]).is_empty());
        assert_eq!(pairs_at(10, &queue, &[]), [[1, 2]]);
        queue[1].since = 100;
        assert!(pairs_at(100, &queue, &[]).is_empty());
        queue[1].rating = 3000.0;
        assert_eq!(pairs_at(145, &queue, &[]), [[1, 2]]);
    }

    #[test]
    fn a_block_by_either_player_holds_however_long_they_wait() {
        let queue = [candidate(1, 1500.0), candidate(2, 1500.0)];
        assert!(pairs_at(1000, &queue, &[(1, 2)]).is_empty());
        assert!(pairs_at(1000, &queue, &[(2, 1)]).is_empty());
    }

    #[test]
    fn two_distant_players_are_not_paired_with_each_other() {
        let mut queue = [
            candidate(1, 1500.0),
            candidate(2, 1500.0),
            candidate(3, 1550.0),
        ];
        queue[0].ping_ms = 300;
        queue[1].ping_ms = 300;
        assert_eq!(pairs_at(1000, &queue, &[]), [[1, 3]]);
    }

    #[test]
    fn a_long_ping_is_no_way_to_meet_only_ones_own_puppet() {
        let mut queue = [candidate(1, 1500.0), candidate(2, 1500.0)];
        queue[0].ping_ms = 495;
        queue[1].ping_ms = 1;
        assert!(pairs_at(1000, &queue, &[]).is_empty());
    }

    #[test]
    fn a_pair_of_strangers_is_left_to_their_own_nodes() {
        let mut queue = [candidate(1, 1500.0), candidate(2, 1500.0)];
        queue[0].node = "there".into();
        assert_eq!(pairs_at(0, &queue, &[]), [[1, 2]]);
        queue[1].node = "there".into();
        assert!(pairs_at(0, &queue, &[]).is_empty());
    }

    #[test]
    fn time_outs_start_at_the_third_walkout_and_double_up_to_an_hour() {
        let time_out = |count| time_out_seconds(&vec![1000; count], 1000);
        let expected = [None, None, Some(60), Some(120), Some(3600)];
        assert_eq!([0, 2, 3, 4, 99].map(time_out), expected);
        assert_eq!(time_out_seconds(&[1000; 3], 1060), None);
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(15),
            ..ProptestConfig::default()
        })]

        #[test]
        fn in_the_end_at_most_one_is_left_and_nobody_is_paired_twice(
            ratings in prop::collection::vec(0.0..3000.0, 0..40),
        ) {
            let queue: Vec<_> = (0..).zip(ratings).map(|(id, rating)| candidate(id, rating)).collect();
            let paired = pairs_at(SECONDS_UNTIL_ANYONE, &queue, &[]).concat();
            prop_assert_eq!(paired.len(), queue.len() / 2 * 2);
            prop_assert_eq!(paired.iter().collect::<HashSet<_>>().len(), paired.len());
        }
    }
}
