//! Comparing the simulation with what a file recorded.

use serde_json::{Value, json};
use twinwell_replay::Origin;
use twinwell_tetrio::{Error, check};

use crate::{NEW, differences, events, game, open, parsed, with_rounds};

#[test]
fn a_difference_names_its_round_player_and_figure() {
    let mut file = with_rounds(3);
    game(&mut file, 1, 0)["results"]["stats"]["lines"] = 3.into();
    assert_eq!(
        differences(&file),
        ["round 2, first: lines is 2 when simulated, but the file recorded 3"]
    );
}

#[test]
fn every_recorded_figure_is_compared() {
    let changes = [
        (0, "/results/stats/piecesplaced", json!(9), "pieces"),
        (0, "/results/stats/score", json!(9), "score"),
        (0, "/results/stats/score", Value::Null, "score"),
        (0, "/results/stats/holds", json!(9), "holds"),
        (0, "/results/stats/topcombo", json!(9), "top combo"),
        (0, "/results/stats/topbtb", json!(9), "top back-to-back"),
        (0, "/results/stats/clears/allclear", json!(9), "all-clears"),
        (0, "/results/stats/garbage/attack", json!(9), "attack"),
        (0, "/results/stats/garbage/sent", json!(9), "garbage sent"),
        (
            1,
            "/results/stats/garbage/received",
            json!(9),
            "garbage received",
        ),
        (
            1,
            "/results/stats/garbage/cleared",
            json!(9),
            "garbage cleared",
        ),
        (0, "/results/gameoverreason", json!("topout"), "ending"),
        (1, "/results/gameoverreason", json!("winner"), "ending"),
        (
            1,
            "/results/gameoverreason",
            json!("garbagesmash"),
            "ending",
        ),
        (1, "/events/7/frame", json!(85), "last frame"),
        (
            1,
            "/events/7/data/game/board/21/3",
            json!("t"),
            "board row 3",
        ),
        (1, "/events/7/data/game/hold/piece", json!("t"), "hold"),
        (1, "/events/7/data/game/g", json!(5e-324), "gravity"),
        (
            0,
            "/events/40/data/game/falling/y",
            json!(17.960000000000004),
            "falling piece",
        ),
    ];
    for (seat, pointer, value, figure) in changes {
        let mut file = parsed(NEW);
        *game(&mut file, 0, seat).pointer_mut(pointer).unwrap() = value;
        let found = check(&open(&file)).unwrap();
        let found: Vec<_> = found
            .iter()
            .map(|each| (each.seat, &*each.figure))
            .collect();
        assert_eq!(found, [(seat, figure)], "{pointer}");
    }
}

#[test]
fn garbage_that_the_opponent_did_not_send_is_a_difference() {
    let mut file = parsed(NEW);
    game(&mut file, 0, 1)["events"][0]["data"]["data"]["amt"] = 2.into();
    let expected = "round 1, first: sent attack 1 is 1 when simulated, but the file recorded 2";
    assert_eq!(differences(&file)[0], expected);
}

#[test]
fn figures_come_from_the_keys() {
    let mut file = parsed(NEW);
    events(game(&mut file, 0, 0)).drain(..2);
    assert_eq!(open(&file).verify().unwrap().player(0).stats().lines, 0);
    assert!(
        differences(&file)
            .iter()
            .any(|line| line.contains("lines is 0"))
    );
}

#[test]
fn a_custom_game_may_call_its_top_out_a_finish() {
    let mut file = parsed(NEW);
    game(&mut file, 0, 1)["results"]["gameoverreason"] = "topout_clear".into();
    assert_eq!(differences(&file), [""; 0]);
}

#[test]
fn garbage_confirmed_after_the_end_counts_only_without_a_final_state() {
    let mut solo = game(&mut parsed(NEW), 0, 1).take();
    let mut confirm = events(&mut solo).remove(1);
    confirm["frame"] = 85.into();
    events(&mut solo).push(confirm);
    let received = |solo: &Value| {
        let last = open(&json!({"replay": solo})).verify().unwrap();
        last.player(0).stats().received
    };
    assert_eq!(received(&solo), 0);
    solo["events"][6]["data"] = json!({});
    assert_eq!(received(&solo), 1);
}

#[test]
fn a_final_state_is_from_before_a_fatal_hold() {
    // The J is held, and the Z stands up at the spawn's right. The S has room there, and the J has not.
    let key = |key| json!({"frame": 0, "type": "keydown", "data": {"key": key}});
    let mut solo = game(&mut parsed(NEW), 0, 1).take();
    solo["options"]["boardheight"] = 1.into();
    solo["options"]["seed"] = 1_532_151_903.into();
    let state = json!({"game": {"board": [], "hold": {"piece": "j"}}});
    let mut keys = ["hold", "rotateCW", "hardDrop", "hold"].map(key).to_vec();
    keys.push(json!({"frame": 0, "type": "end", "data": state}));
    solo["events"] = keys.into();
    solo["results"]["stats"]["holds"] = 1.into();

    let holds_differ = |solo: &Value| {
        let found = differences(&json!({"replay": solo}));
        assert!(
            !found.iter().any(|line| line.contains("ending")),
            "{found:?}"
        );
        found.iter().any(|line| line.contains(": hold"))
    };
    assert!(!holds_differ(&solo));
    events(&mut solo).last_mut().unwrap()["data"] = json!({});
    assert!(holds_differ(&solo));
}

#[test]
fn a_replay_without_its_record_cannot_be_checked() {
    let replay = open(&parsed(NEW));
    let branch = replay.branch(replay.frames(), Origin::Takeover);
    assert!(matches!(check(&branch), Err(Error::NoRecord)));
}
