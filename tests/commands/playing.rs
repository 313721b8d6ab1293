//! `seed`, `match`, `soak`, `fuzz` and `shrink`.

use std::fs;

use serde_json::{Value, json};

use crate::common::Home;

const SOAK: &str = "soak --matches 2 --seed 7 --pps 12 --json";

#[test]
fn seed_gives_the_published_vectors() {
    let home = Home::new();
    let published = fs::read("crates/core/tests/mulberry32.json").unwrap();
    for vector in serde_json::from_slice::<Vec<Value>>(&published).unwrap() {
        let printed = home.run(&format!("seed {} --pieces 70 --json", vector["seed"]));
        let expected = json!({
            "draws": vector["draws"],
            "numbers": vector["numbers"],
            "pieces": vector["pieces"],
        });
        assert_eq!(printed.json(), expected);
    }
}

#[test]
fn a_match_repeats_only_with_a_hole_seed() {
    let home = Home::new();
    let play = |flags: &str| {
        let command = "match --bot medium --bot medium --pps 9 --seed 4 --frames 1500 --json";
        home.run(&format!("{command} {flags}")).json()
    };
    play("--hole-seed 1 --out a.twr");
    play("--hole-seed 1 --out b.twr");
    assert_eq!(home.read("a.twr"), home.read("b.twr"));
    assert_ne!(play("")["checksum"], play("")["checksum"]);
}

#[test]
fn a_soak_passes_with_cuts_and_repeats_exactly() {
    let home = Home::new();
    let command = format!("{SOAK} --cut 15 --burst 50");
    let totals = home.run(&command).succeeded().json();
    assert_ne!(totals["attacks"], 0);
    assert_ne!(totals["rollbacks"], 0);
    assert!(totals["stalled_frames"].as_u64() > Some(1500), "{totals}");
    assert_eq!(home.run(&command).json(), totals);
}

#[test]
fn a_failed_soak_names_its_seed_and_saves_its_replays() {
    let home = Home::new();
    home.run(&format!("{SOAK} --cut 30"))
        .says(1, "seed 8: the match was interrupted");
    home.run("verify soak-failures").says(0, "4 verified");
}

#[test]
fn a_chaotic_soak_has_every_kind_of_fault_and_repeats_exactly() {
    let home = Home::new();
    let command = "soak --chaos --matches 8 --pps 12 --json";
    let totals = home.run(command).succeeded().json();
    for kind in ["cuts", "route_changes", "rejoins", "spectators"] {
        assert!(totals["chaos"][kind].as_u64() > Some(0), "{totals}");
    }
    assert_eq!(home.run(command).json(), totals);
}

#[test]
fn a_planted_fault_fails_a_chaotic_soak() {
    Home::new()
        .run(&format!("{SOAK} --chaos --plant-fault"))
        .says(1, "seed 7: the peers desynced");
}

#[test]
fn fuzz_plays_each_mode_and_repeats_exactly() {
    let home = Home::new();
    let command = "fuzz --runs 40 --frames 300 --json";
    let report = home.run(command).succeeded().json();
    assert_eq!(report["runs"], 40);
    assert_eq!(report["failures"], json!([]));
    assert_eq!(home.run(command).json(), report);

    let sprint = home.run(&format!("{command} --mode sprint")).json();
    assert!(sprint["features"].as_u64() < report["features"].as_u64());
}

#[test]
fn shrink_refuses_a_replay_that_passes() {
    let home = Home::new();
    home.run("match --bot easy --bot easy --frames 60 --out a.twr")
        .succeeded();
    home.run("shrink a.twr").says(2, "it does not fail");
}
