//! `export`: what it writes, and that all of it opens again.

use std::io;

use crate::common::{Home, TWINWELL};

#[test]
fn every_golden_replay_comes_back_the_same_from_each_format_that_we_read() {
    let home = Home::new();
    for name in ["duel", "forfeit", "draw", "sprint"] {
        let original = home.run(&format!("info @{name} --json")).json();
        for format in ["link", "replay", "script"] {
            home.run(&format!("export @{name} --to {format} --out as-{format}"))
                .succeeded();
        }
        assert_eq!(home.run("info as-link --json").json(), original);
        assert_eq!(home.run("info as-replay --json").json(), original);

        let scripted = home.run("run as-script --json").json();
        for field in ["checksum", "frames", "winner", "ended"] {
            assert_eq!(scripted[field], original[field], "{name}: {field}");
        }
    }
}

#[test]
fn a_link_opens_as_an_argument_in_angle_brackets() {
    let home = Home::new();
    let link = home.run("export @forfeit --to link").succeeded().stdout;
    home.run(&format!("info <{}>", link.trim()))
        .says(0, "Tide wins by forfeit");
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

    let exported = home.run("info link.txt --json").json();
    assert_eq!(exported["frames"], round["frames"]);
    assert_eq!(exported["winner"], round["winner"]);
}

#[test]
fn a_link_keeps_its_frame_through_an_export() {
    let home = Home::new();
    home.run("export @draw --to link --frame 60 --out link.txt")
        .succeeded();
    home.run("export link.txt --to link").says(0, "&f=60");
}

#[test]
fn an_escape_character_in_link_base_is_not_printed() {
    let home = Home::new();
    // The second is the same escape code as one character, and the third spoils the file.
    for escape in ["\\u001B[", "\\u009B", "\u{1B}["] {
        let settings = format!("online.link_base = \"https://a.example/{escape}2J\"");
        home.write("settings.toml", settings);
        let link = home
            .run("export @forfeit --to link")
            .succeeded()
            .never_says("\u{1B}")
            .never_says("\u{9B}")
            .stdout;
        home.write("link.txt", link);
        home.run("verify link.txt").succeeded();
    }
}

#[test]
fn sound_exports_the_same_each_time() {
    const HEADER_BYTES: usize = 44;
    let home = Home::new();
    for name in ["duel.wav", "duel-2.wav"] {
        home.run("export @duel --to wav --frames 180..300")
            .says(0, name);
    }
    let wav = home.read("duel.wav");
    assert!(wav.starts_with(b"RIFF"));
    assert!(wav[HEADER_BYTES..].iter().any(|&byte| byte != 0), "silent");
    assert!(wav == home.read("duel-2.wav"));
}

#[test]
fn a_closed_pipe_is_no_error() {
    let home = Home::new();
    for format in ["script", "trace", "wav --out -"] {
        let (reader, writer) = io::pipe().unwrap();
        drop(reader);
        let mut export = home.command(TWINWELL, &format!("export @duel --to {format}"));
        let ended = export.stdout(writer).output().unwrap();
        assert_eq!(String::from_utf8_lossy(&ended.stderr), "");
        assert_eq!(ended.status.code(), Some(0));
    }
}

#[test]
fn a_video_needs_ffmpeg() {
    let home = Home::new();
    let mut export = home.command(TWINWELL, "export @duel --to mp4");
    export.env("PATH", home.path("nothing"));
    home.spawn(&mut export).end().says(1, "mp4 needs ffmpeg");
    assert!(!home.path("duel.mp4").exists());
}
