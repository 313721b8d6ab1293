//! Settings, records and links as the first release wrote them, which every later one must open.
//!
//! Never change a sample or its hash. A new format adds a folder beside `frozen/v1`.

use std::{fs, path::Path, sync::Arc};

use twinwell_core::Checksum;
use twinwell_input::Key;
use twinwell_launch::{Link, RoomLink};
use twinwell_settings::{Button, Control, PadButton, SettingsFile};
use twinwell_sim::Mode;
use twinwell_storage::Disk;
use winit::keyboard::KeyCode;

use crate::records::Records;

const FOLDER: &str = "../../frozen/v1";
const RELAYS: [&str; 2] = ["nostr+wss://a.example", "nostr+wss://b.example"];
const TURN: &str = "turn:ann:secret@c.example:3478";

/// Reads a sample, and checks that nobody has edited it.
fn sample(name: &str, hash: u64) -> String {
    let text = fs::read_to_string(Path::new(FOLDER).join(name)).unwrap();
    let mut checksum = Checksum::default();
    checksum.write(text.as_bytes());
    assert_eq!(checksum.finish(), hash, "{name} is frozen: restore it");
    text
}

#[test]
fn settings_keep_every_value() {
    sample("settings.toml", 0x32d7_a455_a825_c915);
    let (settings, problem) = SettingsFile::new(Arc::new(Disk::in_folder(FOLDER))).load();
    assert_eq!(problem, None);
    assert_eq!(settings.name(), "Zoë 水");

    let handling = settings.handling();
    assert_eq!(handling.das_ticks, 72);
    assert_eq!(handling.arr_ticks, 0);
    assert_eq!(handling.dcd_ticks, 30);
    assert_eq!(handling.guard_ticks, 45);
    assert_eq!(handling.sdf_tenths, None);
    assert!(settings.handling.milliseconds);

    assert_eq!(settings.sound.effects.0, 35);
    assert_eq!(settings.sound.music.0, 0);
    assert!(settings.display.fullscreen);
    assert!(settings.display.patterns);
    assert!(settings.display.reduced_motion);

    assert_eq!(settings.first_to(), 7);
    assert_eq!(settings.relays(), RELAYS);
    assert_eq!(settings.ice(), [TURN]);
    assert_eq!(
        settings.link_base(None),
        Some("https://d.example/twinwell/")
    );

    let hard_drop = Control::Play(Key::Hard);
    let hold = Control::Play(Key::Hold);
    assert_eq!(
        settings.keys[&hard_drop],
        [
            Button::Key(KeyCode::KeyJ),
            Button::Pad(PadButton::TriggerLeft)
        ]
    );
    assert_eq!(settings.left_player[&hold], [Button::Key(KeyCode::Tab)]);
    assert_eq!(
        settings.right_player[&hold],
        [Button::Key(KeyCode::Numpad0)]
    );
}

#[test]
fn records_keep_their_bests_and_find_their_replays_in_a_folder_that_has_moved() {
    let home = tempfile::tempdir().unwrap();
    let json = sample("records.json", 0x9521_b6a4_373f_6c51);
    fs::write(home.path().join("records.json"), json).unwrap();
    let replays = home.path().join("replays");
    fs::create_dir(&replays).unwrap();
    for name in ["marathon.twr", "unfinished.twr"] {
        fs::write(replays.join(name), "").unwrap();
    }

    let records = Records::load(&Disk::in_folder(home.path())).unwrap();
    let sprint = records.best(Mode::Sprint).unwrap();
    assert_eq!(sprint.text(Mode::Sprint), "0:42.056");
    assert_eq!(sprint.replay, None);
    let marathon = records.best(Mode::Marathon).unwrap();
    assert_eq!(marathon.text(Mode::Marathon), "48200 points");
    assert_eq!(marathon.replay, Some(replays.join("marathon.twr")));
    assert_eq!(records.unfinished, Some(replays.join("unfinished.twr")));
}

#[test]
fn links_lead_to_the_same_rooms_and_seed() {
    let public = RoomLink {
        code: "7F3K-Q9ZD-2MXA".into(),
        relays: RELAYS.map(Into::into).into(),
        ice: vec![TURN.into()],
        first_to: None,
    };
    let hosted = RoomLink {
        code: "lunch".into(),
        relays: vec!["ws://192.168.1.5:3536".into()],
        ice: Vec::new(),
        first_to: None,
    };
    let text = sample("room-and-seed-links.txt", 0x5acc_a0e1_bcef_071b);
    assert_eq!(
        text.lines()
            .map(|line| Link::find(line).unwrap().unwrap())
            .collect::<Vec<_>>(),
        [
            Link::Room {
                room: public,
                spectates: false
            },
            Link::Room {
                room: hosted,
                spectates: true
            },
            Link::Seed {
                seed: u32::MAX,
                mode: Mode::Ultra
            }
        ]
    );
}
