//! Files as the first release wrote them, which every later one must open.
//!
//! Never change a sample or its hash. A new format adds a folder beside `frozen/v1`.

mod common;

use std::{fs, path::PathBuf};

use common::Home;
use serde_json::Value;
use twinwell_core::{Checksum, Simulation};
use twinwell_formats::script;
use twinwell_play::Replay;
use twinwell_replay::{Ending, Failure, Origin, Playhead, link_frame};
use twinwell_sim::{Kicks, Outcome, Recorded};

const HASHES: [(&str, u64); 14] = [
    ("desync.json", 0xafb9_6fb0_97f0_6791),
    ("draw.twr", 0x4f7e_5143_7110_5219),
    ("duel.twr", 0xed82_aa55_c886_6dab),
    ("forfeit.twr", 0xa6b5_9837_f77d_6bc7),
    ("link.txt", 0xa721_e755_8cf5_c61f),
    ("long-duel.twr", 0x38ea_cf61_e5af_3d02),
    ("marathon.twr", 0x2ae9_99b3_9175_887e),
    ("practice-mashing.twr", 0xde80_ce5f_89c5_36ed),
    ("script.json", 0x2c61_24ef_8377_63ee),
    ("scripted.twr", 0xbb11_51cb_c1df_00c4),
    ("sprint.twr", 0xd9da_5f1b_be09_8ca3),
    ("trace.jsonl", 0x3d48_c815_11dc_0814),
    ("ultra.twr", 0x937f_00b8_ee8f_b936),
    ("unfinished.twr", 0x55d5_9a65_d2ff_fe8a),
];

fn sample(name: &str) -> PathBuf {
    ["frozen/v1", name].iter().collect()
}

fn open(name: &str) -> Replay {
    Replay::open(sample(name)).unwrap()
}

fn home_with_the_samples() -> Home {
    let home = Home::new();
    for (name, _) in HASHES {
        home.write(name, fs::read(sample(name)).unwrap());
    }
    home
}

#[test]
fn no_sample_has_changed() {
    for (name, hash) in HASHES {
        let mut checksum = Checksum::default();
        checksum.write(&fs::read(sample(name)).unwrap());
        assert_eq!(checksum.finish(), hash, "{name} is frozen: restore it");
    }
}

/// Plays a sample to its end, and checks that end. `lines` are those that seat 0 cleared.
#[track_caller]
fn assert_end(name: &str, frames: u32, ending: Ending, checksum: u64, lines: u32) {
    let replay = open(name);
    assert_eq!(replay.frames(), frames);
    assert_eq!(replay.ending(), Some(ending));
    let last = replay.verify().unwrap();
    assert_eq!(last.checksum(), checksum);
    assert_eq!(last.player(0).stats().lines, lines);
}

#[test]
fn finished_replays_play_to_the_same_end() {
    use Ending::{Finished, Forfeit, FrameLimit};

    assert_end("duel.twr", 5512, Finished, 0x403c_f149_4d8d_d7d5, 133);
    assert_end("forfeit.twr", 913, Forfeit(0), 0x2a88_260e_2d81_a457, 8);
    assert_end(
        "marathon.twr",
        40_000,
        FrameLimit,
        0x392a_05a6_79d8_247d,
        1053,
    );
    assert_end("scripted.twr", 170, Forfeit(0), 0x9e11_2f76_6a9d_4473, 4);
    assert_end("sprint.twr", 2239, Finished, 0xebf6_6b45_4f66_ee26, 42);
    assert_end("ultra.twr", 7200, Finished, 0xf020_14ef_1707_a337, 91);
    assert_end(
        "practice-mashing.twr",
        660,
        FrameLimit,
        0x7d23_aade_520b_1163,
        1,
    );
    assert_end("draw.twr", 159, Finished, 0x090c_a18b_139a_aa08, 0);
    assert_end(
        "long-duel.twr",
        17_442,
        Finished,
        0x6dd4_ef79_b24d_0b29,
        222,
    );
    assert_eq!(
        open("duel.twr").verify().unwrap().outcome(),
        Some(Outcome::Won(0))
    );
    home_with_the_samples()
        .run("verify . link.txt --allow-unfinished")
        .says(0, "11 verified");
}

#[test]
fn an_input_has_not_grown_so_the_longest_replays_still_fit_the_memory_limit() {
    assert!(size_of::<twinwell_sim::Input>() <= 12);
}

#[test]
fn a_killed_games_journal_keeps_its_whole_seconds() {
    let unfinished = open("unfinished.twr");
    assert_eq!(unfinished.verify(), Err(Failure::Unfinished(1200)));
    let whole = open("duel.twr");
    for frame in 0..1200 {
        assert_eq!(unfinished.input(1, frame), whole.input(1, frame));
    }
}

#[test]
fn a_link_holds_its_game_and_its_frame() {
    let link = fs::read_to_string(sample("link.txt")).unwrap();
    let replay = Replay::from_link(&link).unwrap();
    let header = replay.header();
    assert_eq!(header.names, ["Ember", "Tide"]);
    assert_eq!(header.seed, 1_967_468_029);
    assert_eq!(header.origin, Origin::Live);
    assert_eq!(header.date, Some(1_798_191_415));
    assert_eq!(link_frame(&link), Some(600));
    assert_eq!(replay.verify(), open("forfeit.twr").verify());
}

#[test]
fn a_script_plays_the_game_that_it_did() {
    let played = script::run_file(&sample("script.json")).unwrap();
    let stored = open("scripted.twr");
    assert_eq!(played.verify(), stored.verify());
    assert_eq!(played.ending(), stored.ending());
    let setup = &stored.header().setup;
    assert_eq!(&played.header().setup, setup);
    assert_eq!(played.header().names, ["Ember", "双子"]);
    assert_eq!(setup.kicks, Kicks::Srs);
    assert_eq!(setup.first_to, 2);
    assert_eq!(setup.rules.gravity, 2500);
    assert_eq!(setup.recorded, Some(Recorded::new(1, 30)));
    assert!(setup.held[0].soft);
}

#[test]
fn a_trace_agrees_with_its_replay_even_once_the_state_has_other_fields() {
    let home = home_with_the_samples();
    let trace = home.read_text("trace.jsonl");
    home.write("renamed", trace.replace("\"clearance\":", "\"cache\":"));
    home.write(
        "changed",
        trace.replace("\"clearance\":", "\"clearance\":1"),
    );
    for same in ["diff trace.jsonl duel.twr", "diff renamed duel.twr"] {
        home.run(same)
            .says(1, "share only frames 1000 to 1004, and agree on those");
    }
    home.run("diff changed trace.jsonl")
        .says(1, "players[0].falling.clearance: 118 != 18");
}

#[test]
fn a_desync_report_shows_where_its_peers_part() {
    home_with_the_samples()
        .run("diff desync.json")
        .says(1, "seat 1 and seat 0 first differ at frame 201")
        .says(1, "players[0].stats.pieces: 0 != 1");
    let report: Value = serde_json::from_slice(&fs::read(sample("desync.json")).unwrap()).unwrap();
    let replay = Replay::from_link(report["replay"].as_str().unwrap()).unwrap();
    assert_eq!(replay.ending(), Some(Ending::Desync));
    assert_eq!(first_wrong_frame(&report["peers"][0], &replay), None);
    assert_eq!(first_wrong_frame(&report["peers"][1], &replay), Some(201));
}

/// The first frame at which a peer of a desync report had another checksum than the replay gives.
fn first_wrong_frame(peer: &Value, replay: &Replay) -> Option<u32> {
    let mut playhead = Playhead::new(replay);
    for moment in peer["moments"].as_array().unwrap() {
        let frame = moment["frame"].as_u64().unwrap() as u32;
        playhead.seek(replay, frame);
        if moment["checksum"] != format!("{:016x}", playhead.state().checksum()) {
            return Some(frame);
        }
    }
    None
}
