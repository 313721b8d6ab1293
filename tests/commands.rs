//! The commands that need no network, display or GPU.

mod common;

use common::{Home, TWINWELL, golden};
use serde_json::{Value, json};
use twinwell_analysis::{Analysis, MarkKind};
use twinwell_play::Replay;
use twinwell_replay::Ending;
use twinwell_sim::{Game, Mode, Outcome};

#[test]
fn the_golden_replays_verify_and_cover_every_mode_and_ending() {
    twinwell_replay::tool::assert_replays_verify::<Game>("replays");
    let files = std::fs::read_dir("replays/v1").unwrap();
    let replays: Vec<_> = files
        .map(|file| Replay::open(file.unwrap().path()).unwrap())
        .collect();
    assert!(
        Mode::ALL
            .iter()
            .all(|&mode| replays.iter().any(|it| it.header().setup.mode == mode))
    );
    assert!(
        replays
            .iter()
            .any(|it| matches!(it.ending(), Some(Ending::Forfeit(_))))
    );
    let analyses: Vec<_> = replays.iter().map(Analysis::of).collect();
    assert!(
        analyses
            .iter()
            .flat_map(|it| &it.rounds)
            .any(|it| it.outcome == Some(Outcome::Drawn))
    );
    assert!(
        analyses
            .iter()
            .flat_map(|it| &it.marks)
            .any(|it| it.kind == MarkKind::Spin)
    );
    assert!(
        analyses
            .iter()
            .flat_map(|it| &it.seconds)
            .any(|totals| totals[1].garbage_cleared > 0)
    );
}

#[test]
fn seed_gives_the_published_vectors() {
    let vectors: Vec<Value> =
        serde_json::from_slice(&std::fs::read("crates/core/tests/mulberry32.json").unwrap())
            .unwrap();
    for vector in vectors {
        let dealt = Home::new()
            .run(&format!("seed {} --pieces 70 --json", vector["seed"]))
            .json();
        assert_eq!(
            dealt,
            json!({"draws": vector["draws"], "numbers": vector["numbers"], "pieces": vector["pieces"]})
        );
    }
}

#[test]
fn a_match_repeats_only_with_a_hole_seed_and_survives_every_round_trip() {
    let home = Home::new();
    let play = |rest| {
        home.run(&format!(
            "match --bot medium --bot medium --pps 9 --seed 4 --frames 1500 --json {rest}"
        ))
        .json()
    };
    let played = play("--hole-seed 1 --out a.twr");
    play("--hole-seed 1 --out b.twr");
    assert_eq!(home.read("a.twr"), home.read("b.twr"));
    assert_ne!(play("")["checksum"], play("")["checksum"]);

    home.run("export a.twr --to script --out a.json")
        .succeeded();
    assert_eq!(
        home.run("run a.json --json").json()["checksum"],
        played["checksum"]
    );
    home.run("export @forfeit --to script --out forfeit.json")
        .succeeded();
    home.run("run forfeit.json").says(0, "Tide wins by forfeit");
    let link = home.run("export a.twr --to link").succeeded().stdout;
    assert_eq!(
        home.run(&format!("info <{}> --json", link.trim())).json(),
        played
    );
    assert_eq!(
        home.run("info a.twr --frame 180 --json").json()["players"][0]["pieces"],
        0
    );
}

#[test]
fn one_round_exports_as_a_replay_and_as_a_link() {
    let home = Home::new();
    let round = &home.run("info @duel --json").json()["rounds"][1];
    home.run("export @duel --round 2 --to replay")
        .says(0, "duel-round-2.twr");
    home.run("export @duel --round 2 --to link --out link.txt")
        .succeeded();
    home.run("verify duel-round-2.twr link.txt")
        .says(0, "2 verified");
    let cut = home.run("info link.txt --json").json();
    assert_eq!(
        (&cut["frames"], &cut["winner"]),
        (&round["frames"], &round["winner"])
    );
}

#[test]
fn verify_names_each_failure_in_text_json_and_junit() {
    let (home, good) = (Home::new(), std::fs::read(golden("sprint")).unwrap());
    let mut changed = good.clone();
    changed[good.len() / 2] ^= 4;
    home.write("all/a.twr", &good);
    home.write("all/deep/b&'.TWR", changed);
    home.write("all/deep/cut.twr", &good[..good.len() - 3]);
    home.write("all/notes.txt", "not a replay");

    home.run("verify all --junit out.xml")
        .says(1, "does not match its CRC")
        .says(1, "unfinished")
        .says(1, "1 verified, 2 failed");
    let xml = String::from_utf8(home.read("out.xml")).unwrap();
    assert!(
        xml.contains(r#"tests="3" failures="2""#) && xml.contains("b&amp;&apos;.TWR"),
        "{xml}"
    );
    let verdicts = |flags: &str| {
        let report = home.run(&format!("verify all --json {flags}")).json();
        report["files"]
            .as_array()
            .unwrap()
            .iter()
            .map(|file| file["ok"] == true)
            .collect::<Vec<_>>()
    };
    assert_eq!(
        verdicts("--allow-unfinished --rollback"),
        [true, false, true]
    );
    assert_eq!(
        [verdicts("--shard 1/2"), verdicts("--shard 2/2")],
        [vec![true, false], vec![false]]
    );
    std::fs::create_dir(home.path("empty")).unwrap();
    home.run("verify empty").says(2, "holds no .twr files");
}

#[test]
fn diff_names_the_first_frame_and_field_between_replays_and_traces() {
    let home = Home::new();
    for (name, frames, key_time) in [("a", 60, 20), ("b", 60, 30), ("short", 40, 20)] {
        let script = json!({"mode": "practice", "frames": frames, "players": [{"keys": [[key_time, "hard", "down"]]}]});
        home.write("script.json", script.to_string());
        home.run(&format!("run script.json --out {name}.twr"))
            .succeeded();
    }
    home.run("diff a.twr a.twr").says(0, "identical");
    home.run("diff a.twr b.twr")
        .says(1, "first differ at frame 21")
        .says(1, "players[0].stats.pieces: 1 != 0");
    home.run("diff a.twr short.twr")
        .says(1, "short.twr is a prefix of a.twr");

    let trace = home.run("export a.twr --to trace").succeeded().stdout;
    home.write(
        "same.trace",
        format!("\u{FEFF}{}", trace.replace('\n', "\r\n"))
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<_>>(),
    );
    home.run("diff a.twr same.trace")
        .says(0, "identical, up to frame 60");
    let mut lines: Vec<Value> = trace
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    let rng = std::mem::replace(&mut lines[34]["state"]["players"][1]["rng"], 12.into());
    home.write(
        "other.trace",
        lines
            .iter()
            .map(|line| format!("{line}\n"))
            .collect::<String>(),
    );
    home.run("diff same.trace other.trace")
        .says(1, "at frame 33")
        .says(1, &format!("players[1].rng: {rng} != 12"));
    home.write("tug.trace", trace.replacen("twinwell", "tug", 1));
    home.run("diff a.twr tug.trace").says(2, "another game");
}

#[test]
fn a_soak_passes_with_cuts_and_a_failure_names_its_seed_and_saves_its_replays() {
    let (home, soak) = (Home::new(), "soak --matches 2 --seed 7 --pps 12 --json");
    let totals = home
        .run(&format!("{soak} --cut 15 --burst 50"))
        .succeeded()
        .json();
    assert!(
        totals["attacks"] != 0
            && totals["rollbacks"] != 0
            && totals["stalled_frames"].as_u64() > Some(1500),
        "{totals}"
    );
    assert_eq!(
        home.run(&format!("{soak} --cut 15 --burst 50")).json(),
        totals
    );
    home.run(&format!("{soak} --cut 30"))
        .says(1, "seed 8: the match was interrupted");
    home.run("verify soak-failures").says(0, "4 verified");
}

#[test]
fn sound_exports_the_same_each_time() {
    let home = Home::new();
    (0..2).for_each(|_| {
        drop(
            home.run("export @duel --to wav --frames 180..300")
                .succeeded(),
        )
    });
    let wav = home.read("duel.wav");
    assert!(
        wav.starts_with(b"RIFF")
            && wav[44..].iter().any(|&byte| byte != 0)
            && wav == home.read("duel-2.wav")
    );
}

#[test]
fn ordinary_mistakes_get_a_plain_error() {
    let home = Home::new();
    home.write("mine.twr", std::fs::read(golden("duel")).unwrap());
    let links =
        ["@draw", "@forfeit"].map(|name| home.run(&format!("export {name} --to link")).stdout);
    home.write("two.txt", [b"caf\xE9 ", links.concat().as_bytes()].concat());
    home.write("cut.twr", &home.read("mine.twr")[..1000]);
    home.write("curly.json", "{“mode”: “ultra”}");
    home.write("photo.twr", b"\xFF\xD8\xFF\xE0");
    home.write(
        "name.json",
        r#"{"mode": "ultra", "frames": 1, "players": [{"name": "\u001b[2Jx"}]}"#,
    );
    assert!(
        !home
            .run("run name.json")
            .succeeded()
            .stdout
            .contains('\u{1b}')
    );
    for (words, status, message) in [
        ("info missing.twr", 2, "missing.twr: "),
        ("info photo.twr", 2, "not a replay"),
        ("info @sprint --frame 999999", 2, "past the end"),
        ("run @sprint", 2, "this is a replay, not a script"),
        (
            "run name.json --out name.json",
            2,
            "names the script itself",
        ),
        (
            "verify --junit mine.twr @duel",
            2,
            "would replace the replay",
        ),
        (
            "export mine.twr --to replay --round 1 --out mine.twr",
            2,
            "would replace a replay",
        ),
        (
            "export @sprint --to script --out mine.twr",
            2,
            "would replace a replay",
        ),
        ("verify photo.twr", 2, "not a replay"),
        ("verify two.txt", 1, "several replay links"),
        (
            "export @duel --to png --out a.gif",
            2,
            "not the --to format",
        ),
        ("play duel --bot tbp:./missing", 1, "tbp:missing"),
        ("info cut.twr", 0, "cut short"),
        ("run curly.json", 2, "straight"),
        ("relay --web .", 2, "not a folder with the browser version"),
        ("seed -1", 2, "0 to 4294967295"),
        ("seed 4294967296", 2, "0 to 4294967295"),
        ("match --bot clever", 2, "expert"),
        ("match --bot easy --pps NaN", 2, "pieces a second"),
        (
            "match --bot easy --frames 1 --out no/such/folder.twr",
            2,
            "cannot write",
        ),
        ("export @duel --to link --round 9", 2, "no round 9"),
        ("export @duel --to gif --frames 9..3", 2, "A..B"),
        (
            "duel --quick --headless --relay nostr+ws://localhost",
            2,
            "needs a Twinwell relay",
        ),
        (
            "duel x --headless --relay localhost --relay nostr+ws://localhost",
            2,
            "either one",
        ),
        (
            "duel ../x --headless --relay localhost",
            2,
            "letters and digits",
        ),
        (
            "duel x --headless --relay localhost --ice turn:host",
            2,
            "USER:PASSWORD",
        ),
    ] {
        home.run(words).says(status, message);
    }
    let mut without_ffmpeg = home.command(TWINWELL, "export @duel --to mp4");
    home.spawn(without_ffmpeg.env("PATH", home.path("nothing")))
        .end()
        .says(1, "mp4 needs ffmpeg");
    assert!(!home.path("duel.mp4").exists());

    let (_relay, address) = home.relay();
    home.run(&format!("relay --listen {}", &address[5..]))
        .says(1, "choose another with --listen");
}

#[test]
fn a_link_keeps_its_frame_through_an_export() {
    let home = Home::new();
    home.write(
        "link.txt",
        home.run("export @draw --to link --frame 60")
            .succeeded()
            .stdout,
    );
    home.run("export link.txt --to link").says(0, "&f=60");
}

#[test]
fn a_closed_pipe_is_no_error() {
    let (home, (reader, writer)) = (Home::new(), std::io::pipe().unwrap());
    drop(reader);
    let ended = home
        .command(TWINWELL, "export @duel --to script")
        .stdout(writer)
        .output()
        .unwrap();
    assert_eq!(
        (ended.status.code(), &ended.stderr[..]),
        (Some(0), &b""[..])
    );
}
