//! The file and link formats: whole, cut, damaged and forged.

mod common;

use common::{Fault, Walk, record, record_with};
use twinwell_codec::encode;
use twinwell_core::Mulberry32;
use twinwell_replay::{Error, Failure, Header, Journal, Replay, link_frame};

fn read(bytes: &[u8]) -> Result<Replay<Walk>, Error> {
    Replay::from_bytes(bytes)
}

fn refusal(bytes: &[u8]) -> String {
    read(bytes).expect_err("it should be refused").to_string()
}

/// A second reader and writer of the outer layer, from `docs/replay-format.md`.
fn records(file: &[u8]) -> Vec<(u8, Vec<u8>)> {
    let mut rest = &file[5..];
    let mut records = Vec::new();
    while let [tag, low, middle, high, _, after @ ..] = rest {
        let length = u32::from_le_bytes([*low, *middle, *high, 0]) as usize;
        records.push((*tag, after[..length].to_vec()));
        rest = &after[length + 4..];
    }
    records
}

fn file_of(records: &[(u8, Vec<u8>)]) -> Vec<u8> {
    let mut file = b"\x89TWR\x01".to_vec();
    let mut crc = crc32fast::Hasher::new();
    for (tag, payload) in records {
        let [low, middle, high, _] = (payload.len() as u32).to_le_bytes();
        let record = [
            &[*tag, low, middle, high, 0xA5 ^ tag ^ low ^ middle ^ high][..],
            payload,
        ]
        .concat();
        crc.update(&record);
        file.extend(
            record
                .into_iter()
                .chain(crc.clone().finalize().to_le_bytes()),
        );
    }
    file
}

/// A journal of 200 frames as a crash would leave it, and the whole replay.
fn journal_bytes() -> (Vec<u8>, Replay<Walk>) {
    let folder = tempfile::tempdir().unwrap();
    let empty = Replay::<Walk>::with_checkpoints(Header::new(Fault::None, 3), 25).unwrap();
    let mut journal = Journal::create_in(folder.path(), "game", &empty).unwrap();
    let (replay, _) = record_with(Fault::None, 3, 200, |so_far| {
        journal.update(so_far).unwrap()
    });
    (std::fs::read(journal.path()).unwrap(), replay)
}

#[test]
fn a_long_replay_comes_back_whole() {
    let (replay, last) = record_with(Fault::None, 1, 40_000, |_| {});
    let bytes = replay.to_bytes().unwrap();
    assert_eq!(read(&bytes).unwrap().verify(), Ok(last));
    assert_eq!(read(&bytes).unwrap().to_bytes().unwrap(), bytes);
    assert_eq!(file_of(&records(&bytes)), bytes);
}

#[test]
fn a_cut_anywhere_gives_a_prefix_or_a_clear_error_and_never_verifies() {
    let (journal, whole) = journal_bytes();
    let mut prefixes = std::collections::BTreeSet::new();
    for file in [journal.clone(), whole.to_bytes().unwrap()] {
        for length in 0..file.len() {
            match read(&file[..length]) {
                Ok(prefix) => {
                    assert_eq!(
                        prefix.verify().err(),
                        Some(Failure::Unfinished(prefix.frames()))
                    );
                    assert!(
                        (0..prefix.frames())
                            .all(|frame| prefix.input(1, frame) == whole.input(1, frame))
                    );
                    prefixes.insert(prefix.frames());
                }
                Err(error) => assert!(matches!(error, Error::CutShort), "{length}: {error}"),
            }
        }
    }
    assert_eq!(Vec::from_iter(prefixes), [0, 60, 120, 200]);
    for length in journal.len() / 2..=journal.len() {
        let cut = &journal[..length];
        let zeroed = [&journal[..length], &[0; 500]].concat();
        assert!(
            read(&zeroed).unwrap().frames() >= read(cut).unwrap().frames(),
            "{length}"
        );
    }
}

#[test]
fn every_flipped_bit_is_refused() {
    let file = record(2, 200).to_bytes().unwrap();
    for bit in 0..8 * file.len() {
        let mut flipped = file.clone();
        flipped[bit / 8] ^= 1 << (bit % 8);
        assert!(read(&flipped).is_err(), "bit {bit}");
    }
    assert!(refusal(&[file, b"x".to_vec()].concat()).contains("bytes follow its end"));
}

#[test]
fn forged_records_with_good_crcs_never_panic_and_never_pass_as_another_game() {
    let (replay, last) = record_with(Fault::None, 4, 300, |_| {});
    let original = records(&replay.to_bytes().unwrap());
    let mut rng = Mulberry32::new(4);
    let mut opened = 0;
    for _ in 0..6000 {
        let mut forged = original.clone();
        for _ in 0..=rng.below(2) {
            let (tag, payload) = &mut forged[rng.below(3) as usize];
            let at = rng.below(payload.len() as u32) as usize;
            match rng.below(8) {
                0 => payload.truncate(at + 1),
                1 => drop(payload.splice(at..at, [252, 255, 255, 255, rng.below(256) as u8])),
                2 => *tag = rng.below(5) as u8,
                _ => payload[at] = rng.below(256) as u8,
            }
        }
        if let Ok(replay) = read(&file_of(&forged)) {
            opened += 1;
            match replay.verify() {
                Ok(state) => assert_eq!(state.positions, last.positions),
                Err(failure) => assert!(!matches!(failure, Failure::Panic { .. }), "{failure}"),
            }
        }
    }
    assert!(
        opened > 500,
        "only {opened} forgeries got as far as the simulation"
    );
}

#[test]
fn a_result_that_the_game_did_not_reach_fails() {
    let mut forged = records(&record(1, 10).to_bytes().unwrap());
    let (_, ending) = forged.last_mut().unwrap();
    ending[0] = 0;
    assert_eq!(
        read(&file_of(&forged)).unwrap().verify(),
        Err(Failure::WrongEnding)
    );
}

#[test]
fn other_versions_games_and_files_are_named() {
    let mut file = record(1, 10).to_bytes().unwrap();
    assert!(
        Replay::<Walk<0>>::from_bytes(&file)
            .err()
            .unwrap()
            .to_string()
            .contains("another game, \"walk\"")
    );
    assert!(
        Replay::<Walk<2>>::from_bytes(&file)
            .err()
            .unwrap()
            .to_string()
            .contains("older rules (version 1")
    );
    file[4] = 3;
    assert!(refusal(&file).contains("newer version"));
    assert!(refusal(b"\xFF\xD8\xFF\xE0 a photo").contains("not a replay"));
}

#[test]
fn unknown_extra_sections_are_skipped_and_kept() {
    let mut with_note = records(&record(1, 100).to_bytes().unwrap());
    with_note.insert(2, (200, b"a note from the future".to_vec()));
    let replay = read(&file_of(&with_note)).unwrap();
    assert!(replay.verify().is_ok());
    assert_eq!(replay.to_bytes().unwrap(), file_of(&with_note));
}

#[test]
fn limits_are_refused_before_anything_is_unpacked() {
    let header = records(&record(1, 0).to_bytes().unwrap()).remove(0);
    let claiming = |frames: u32, changes: u32| {
        let seats = vec![(changes, &[0u8][..]); 2];
        file_of(&[
            header.clone(),
            (2, encode(&(frames, &[0u8; 0][..], seats)).unwrap()),
        ])
    };
    let files = [
        (claiming(8_000_001, 0), "8,000,000 frames"),
        (claiming(8_000_000, 4_000_000), "32 MiB"),
        (vec![0; (16 << 20) + 1], "16 MiB"),
    ];
    for (mut file, limit) in files {
        file[..4].copy_from_slice(b"\x89TWR");
        let memory =
            allocation_counter::measure(|| assert!(refusal(&file).contains(limit), "{limit}"));
        assert!(memory.bytes_max < 100_000, "{limit}: {memory:?}");
    }
}

#[test]
fn automatic_saves_never_overwrite_and_finishing_compacts() {
    let folder = tempfile::tempdir().unwrap();
    let replay = record(1, 500);
    let save = || {
        Journal::create_in(folder.path(), "game", &replay)
            .unwrap()
            .finish(&replay)
            .unwrap()
    };
    let paths = [save(), save()];
    assert_eq!(
        paths,
        ["game.twr", "game-2.twr"].map(|name| folder.path().join(name))
    );
    assert_eq!(
        std::fs::read(&paths[0]).unwrap(),
        replay.to_bytes().unwrap()
    );
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 2);
}

#[test]
fn a_link_opens_however_it_was_pasted() {
    for seed in 0..6 {
        let replay = record(seed, 300 + seed);
        let link = replay.to_link("https://example.org/play/#old").unwrap();
        let lines: Vec<_> = link
            .as_bytes()
            .chunks(23)
            .map(String::from_utf8_lossy)
            .collect();
        for pasted in [
            format!("<{link}>"),
            format!("look at \"{link}\", good game"),
            format!("{link} what a finish"),
            format!("> {}", lines.join("\r\n> ")),
            format!("[replay]({})", link.replace('_', "\\_")),
        ] {
            assert_eq!(
                Replay::<Walk>::from_link(&pasted)
                    .unwrap()
                    .to_bytes()
                    .unwrap(),
                replay.to_bytes().unwrap()
            );
        }
        let as_utf16: Vec<_> = format!("\u{FEFF}{link}\r\n")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect();
        assert_eq!(read(&as_utf16).unwrap().frames(), replay.frames());
    }
}

#[test]
fn a_cut_or_mistyped_link_never_verifies() {
    let link = record(1, 300).to_link("x:").unwrap();
    let mut rng = Mulberry32::new(1);
    for length in 0..link.len() - 4 {
        let mut mistyped = link.clone();
        let typo = ["é", "%", "A", "b", ""][rng.below(5) as usize];
        mistyped.replace_range(length..=length, typo);
        for text in [&link[..length], &mistyped]
            .into_iter()
            .filter(|text| !text.ends_with(&link[2..]))
        {
            assert!(
                !Replay::<Walk>::from_link(text).is_ok_and(|replay| replay.verify().is_ok()),
                "{text}"
            );
        }
    }
    let halved = Replay::<Walk>::from_link(&link[..link.len() / 2]);
    assert!(
        halved
            .err()
            .unwrap()
            .to_string()
            .contains("copy the whole link")
    );
}

#[test]
fn a_link_can_point_at_a_frame_and_unknown_parts_are_ignored() {
    let replay = record(1, 300);
    let plain = replay.to_link("x:?f=9").unwrap();
    let link = replay.to_link_at("x:", 120).unwrap();
    let (start, last_digit) = link.split_at(link.len() - 1);
    for (pasted, frame) in [
        (link.clone(), Some(120)),
        (format!("({link}) 3 times"), Some(120)),
        (format!("{link} 3 times"), Some(120)),
        (format!("> {start}\r\n> {last_digit}\r\n"), Some(120)),
        (link.replace('&', "&amp;"), Some(120)),
        (format!("{plain}&half=1&f=7&speed=2"), Some(7)),
        (format!("{plain}&f=4294967296"), None),
        (format!("{plain}&f="), None),
        (format!("{plain} and &f=3"), None),
        (plain.clone(), None),
    ] {
        assert_eq!(link_frame(&pasted), frame, "{pasted}");
        for opened in [Replay::<Walk>::open(&pasted), read(pasted.as_bytes())] {
            assert_eq!(
                opened.unwrap().to_bytes().unwrap(),
                replay.to_bytes().unwrap()
            );
        }
    }
}

#[test]
fn a_link_opens_from_inside_a_mail_filters_own() {
    let link = record(1, 100)
        .to_link_at("https://example.org/", 60)
        .unwrap();
    let escaped = link
        .replace('#', "%23")
        .replace('=', "%3D")
        .replace('&', "%26");
    let wrapped = format!("https://filter.example/?url={escaped}&data=05");
    assert_eq!(Replay::<Walk>::open(&wrapped).unwrap().frames(), 100);
    assert_eq!(link_frame(&wrapped), Some(60));
    assert!(matches!(
        Replay::<Walk>::open("https://example.org/"),
        Err(Error::BadLink)
    ));
}
