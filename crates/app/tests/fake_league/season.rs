//! Made-up results, so that the league's screens have something to show.

use serde_json::{Value, from_value, json};
use twinwell_core::Mulberry32;
use twinwell_replay::signing::SecretKey;

use super::api::{DATE, Records};

const NAMES: [&str; 12] = [
    "Tide",
    "Moss",
    "expert",
    "Ember",
    "Flint",
    "Wren",
    "Quartz",
    "Sable",
    "Juniper",
    "A name of the most letters",
    "Cinder",
    "Reed",
];

/// Ember must have registered first.
pub fn add_a_season(records: &mut Records) {
    records.register("Tide", SecretKey::from_bytes([1; 32]).public());
    let run = |rank: u32| json!({ "id": "run", "time_ms": 24_000 + 1371 * rank, "score": 61_240, "date": DATE });
    for (rank, name) in (1..).zip(NAMES) {
        for (board, run) in [("duel", Value::Null), ("sprint", run(rank))] {
            let standing = json!({
                "rank": rank, "name": name, "is_bot": name == "expert", "rating": 1900 - 43 * rank,
                "wins": 90 - 7 * rank, "losses": 20 + rank, "run": run,
            });
            let standings = records.leaderboards.entry(board).or_default();
            standings.push(from_value(standing).unwrap());
        }
    }
    for (rounds, pair) in (0..3).zip(NAMES[4..].chunks(2)) {
        let player = |seat: usize| {
            json!({
                "name": pair[seat], "is_bot": pair[seat] == "expert",
                "rating": 1600 + 31 * seat, "rounds": rounds >> seat,
            })
        };
        let live = json!({ "id": "live", "date": DATE, "players": [player(0), player(1)] });
        records.live.push(from_value(live).unwrap());
    }

    let mut rng = Mulberry32::new(8);
    let ember = &mut records.players[0];
    for index in 0..30 {
        let (has_won, stake) = (rng.below(5) > 1, f64::from(12 + rng.below(20)));
        let before = ember.rating;
        ember.rating += if has_won { stake } else { -stake };
        ember.wins += u32::from(has_won);
        ember.losses += u32::from(!has_won);
        let rounds = if has_won {
            [3, index % 3]
        } else {
            [index % 3, 3]
        };
        let played = json!({
            "id": "match", "date": DATE, "frames": 1, "winner": usize::from(!has_won),
            "ended": if index % 9 == 0 { "resigned" } else { "finished" },
            "players": [
                { "name": "Ember", "rounds": rounds[0], "rating_before": before, "rating_after": ember.rating },
                { "name": NAMES[4 + index % 8], "rounds": rounds[1], "rating_before": 0, "rating_after": 0 },
            ],
        });
        records.matches.insert(0, from_value(played).unwrap());
    }
    ember.is_provisional = false;
    ember.rank = Some(4);
    ember.best_sprint = from_value(run(4)).unwrap();
}
