//! Exports that cannot finish, because the disk is full or the program is stopped.

use std::fs;

use crate::common::{Home, Process, TWINWELL, wait_for, with_own_mounts};

/// Each of these takes far longer than the test needs to stop it.
const LONG_TRACE: &str = "export long.twr --to trace --out out/game";
const LONG_VIDEO: &str = "export long.twr --to mp4 --size 64x64 --out out/game";

/// It holds the replay `long.twr`, and `out/game`, which a failed export must leave as it is.
fn home_with_an_old_export() -> Home {
    let home = Home::new();
    home.write("long.twr", fs::read("frozen/v1/marathon.twr").unwrap());
    home.write("out/game", "old");
    home
}

#[track_caller]
fn assert_only_the_old_export_is_left(home: &Home) {
    assert_eq!(home.list("out"), ["game"]);
    assert_eq!(home.read_text("out/game"), "old");
}

/// Waits until the process has put bytes in a file in the folder `out`, named or not.
fn wait_until_writing(home: &Home, process: &Process) {
    let folder = fs::canonicalize(home.path("out")).unwrap();
    let is_being_written = |descriptor: &fs::DirEntry| {
        let link = descriptor.path();
        let is_in_folder = fs::read_link(&link).is_ok_and(|file| file.starts_with(&folder));
        is_in_folder && fs::metadata(&link).is_ok_and(|file| file.is_file() && file.len() > 0)
    };
    wait_for("the export to start writing", || {
        let descriptors = fs::read_dir(format!("/proc/{}/fd", process.id())).unwrap();
        descriptors.flatten().find(is_being_written)
    });
}

fn stop_with_each_signal(command: &str) {
    let home = home_with_an_old_export();
    for (signal, status) in [("KILL", None), ("INT", Some(130)), ("TERM", Some(130))] {
        let export = home.start(command);
        wait_until_writing(&home, &export);
        export.signal(signal);
        assert_eq!(export.end().status, status, "{signal}");
        assert_only_the_old_export_is_left(&home);
    }
}

#[test]
fn a_stopped_export_leaves_no_file() {
    stop_with_each_signal(LONG_TRACE);
}

#[test]
#[ignore = "needs ffmpeg and a graphics adapter"]
fn a_stopped_video_leaves_no_file() {
    stop_with_each_signal(LONG_VIDEO);
}

#[test]
fn a_full_device_is_named() {
    let home = Home::new();
    let message = "error: cannot write /dev/full: No space left on device";
    for format in ["link", "script", "fumen", "trace", "replay", "wav"] {
        home.run(&format!("export @forfeit --to {format} --out /dev/full"))
            .says(2, message);
    }
    home.run("match --bot easy --frames 1 --out /dev/full")
        .says(2, message);
}

#[test]
fn a_full_standard_output_fails_as_a_full_file_does() {
    let home = Home::new();
    for words in ["export @forfeit --to script", "info @forfeit"] {
        let mut command = home.command(TWINWELL, words);
        let full = fs::File::create("/dev/full").unwrap();
        let output = command.stdout(full).output().unwrap();
        let message = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(2), "{message}");
        assert!(message.contains("No space left on device"), "{message}");
    }
}

#[test]
#[ignore = "needs Linux mount namespaces, ffmpeg and a graphics adapter"]
fn on_a_full_disk_every_format_names_its_file_and_keeps_the_old_one() {
    with_own_mounts(|| {
        let home = Home::new();
        fs::create_dir(home.path("out")).unwrap();
        let mut mount = home.command("mount", "-t tmpfs -o nr_blocks=1 tmpfs out");
        home.spawn(&mut mount).end().succeeded();
        // This takes the disk's one block.
        home.write("out/game", "old");

        for format in [
            "link", "script", "fumen", "trace", "replay", "wav", "png", "gif", "mp4",
        ] {
            let words = format!("export @draw --to {format} --size 64x64 --out out/game");
            home.run(&words)
                .says(2, "cannot write out/game: No space left on device");
            assert_only_the_old_export_is_left(&home);
        }
        home.spawn(&mut home.command("umount", "out"))
            .end()
            .succeeded();
    });
}
