//! Signed replays: what breaks a signature, what does not, and the bytes that a checker depends on.

mod common;

use common::{Fault, Walk, record, record_with};
use twinwell_core::{Mulberry32, Simulation};
use twinwell_replay::{
    Ending, Header, Journal, Origin, Replay, SectionTag,
    signing::{KeyError, PublicKey, Secret, SecretKey, SignatureError, Signatures, Signer},
};

const PREAMBLE: u8 = 128;
const SIGNATURES: u8 = 129;

fn key(seat: usize) -> SecretKey {
    SecretKey::from_bytes([1 + seat as u8; 32])
}

/// Each `nonce` stands for another match's secrets.
fn secret(seat: usize, nonce: u8) -> Secret {
    Secret::from_bytes([10 * nonce + seat as u8; 32])
}

fn unsigned(header: &Header<Walk>, nonce: u8) -> Signatures {
    let signer = |seat| Signer::new(key(seat).public(), seat == 1, &secret(seat, nonce));
    Signatures::new(header, vec![signer(0), signer(1)]).unwrap()
}

fn sign(signatures: &mut Signatures, replay: &Replay<Walk>, seat: usize, frames: u32) {
    let endorsement = signatures.sign(replay, seat, frames, &key(seat));
    signatures.accept(replay, seat, endorsement).unwrap();
}

fn signed(mut replay: Replay<Walk>, nonce: u8) -> Replay<Walk> {
    let mut signatures = unsigned(replay.header(), nonce);
    for seat in [0, 1] {
        signatures.reveal(seat, secret(seat, nonce)).unwrap();
        sign(&mut signatures, &replay, seat, replay.frames());
    }
    signatures.attach(&mut replay).unwrap();
    replay
}

/// All that decides a replay, so that a test can change any of it and still get right checksums.
#[derive(Clone)]
struct Script {
    header: Header<Walk>,
    inputs: Vec<[u8; 2]>,
    ending: Option<Ending>,
    checkpoint_frames: u32,
}

impl Script {
    fn of(replay: &Replay<Walk>) -> Self {
        let frame_inputs = |frame| [0, 1].map(|seat| replay.input(seat, frame));
        Self {
            header: replay.header().clone(),
            inputs: (0..replay.frames()).map(frame_inputs).collect(),
            ending: replay.ending(),
            checkpoint_frames: 25,
        }
    }

    fn play(&self) -> Replay<Walk> {
        let header = self.header.clone();
        let mut replay = Replay::with_checkpoints(header, self.checkpoint_frames).unwrap();
        let mut game = self.header.start();
        for inputs in &self.inputs {
            game.step(&self.header.setup, inputs, &mut |()| {});
            replay.push(inputs, &game);
        }
        if let Some(ending) = self.ending {
            replay.finish(ending, &game);
        }
        replay
    }
}

/// A file's records, as tags and payloads.
fn records(replay: &Replay<Walk>) -> Vec<(u8, Vec<u8>)> {
    let file = replay.to_bytes().unwrap();
    let mut rest = &file[5..];
    let mut records = Vec::new();
    while let [tag, low, middle, high, _, after @ ..] = rest {
        let length = u32::from_le_bytes([*low, *middle, *high, 0]) as usize;
        records.push((*tag, after[..length].to_vec()));
        rest = &after[length + 4..];
    }
    records
}

fn section(replay: &Replay<Walk>, tag: u8) -> Vec<u8> {
    let mut records = records(replay).into_iter();
    records.find(|record| record.0 == tag).unwrap().1
}

/// Writes the file as a forger would, with these in place of its extra sections.
fn with_sections(replay: &Replay<Walk>, sections: &[(u8, Vec<u8>)]) -> Replay<Walk> {
    let mut records = records(replay);
    records.retain(|record| record.0 < 128);
    records.splice(1..1, sections.iter().cloned());

    let mut file = b"\x89TWR\x01".to_vec();
    let mut crc = crc32fast::Hasher::new();
    for (tag, payload) in records {
        let [low, middle, high, _] = (payload.len() as u32).to_le_bytes();
        let head = [tag, low, middle, high, 0xA5 ^ tag ^ low ^ middle ^ high];
        for part in [&head[..], &payload] {
            crc.update(part);
            file.extend(part);
        }
        file.extend(crc.clone().finalize().to_le_bytes());
    }
    Replay::from_bytes(&file).unwrap()
}

fn with_signatures_of(signed: &Replay<Walk>, other: &Replay<Walk>) -> Replay<Walk> {
    with_sections(
        other,
        &[PREAMBLE, SIGNATURES].map(|tag| (tag, section(signed, tag))),
    )
}

fn with_section(signed: &Replay<Walk>, tag: u8, payload: Vec<u8>) -> Replay<Walk> {
    let other = if tag == PREAMBLE {
        SIGNATURES
    } else {
        PREAMBLE
    };
    with_sections(signed, &[(other, section(signed, other)), (tag, payload)])
}

fn error_of(replay: &Replay<Walk>) -> Option<SignatureError> {
    Signatures::read(replay).err()
}

fn is_signed_by_both(replay: &Replay<Walk>) -> bool {
    let signatures = Signatures::read(replay).unwrap().unwrap();
    signatures.is_signed_to_end(0) && signatures.is_signed_to_end(1)
}

#[test]
fn a_signed_replay_names_its_players_in_its_file_and_its_link() {
    let replay = signed(record(1, 200), 1);
    let link = replay.to_link("").unwrap();
    let opened = Replay::<Walk>::from_link(&link).unwrap();
    assert!(is_signed_by_both(&opened));

    let signatures = Signatures::read(&opened).unwrap().unwrap();
    for (seat, signer) in signatures.signers().iter().enumerate() {
        assert_eq!((signer.key, signer.is_bot), (key(seat).public(), seat == 1));
        assert_eq!(signatures.signed_frames(seat), Some(200));
        assert_eq!(signatures.secret(seat), Some(&secret(seat, 1)));
    }
    assert_eq!(signatures.witness(), None);
    assert!(Signatures::read(&record(1, 200)).unwrap().is_none());
}

#[test]
fn an_edited_match_fails_even_with_right_checksums() {
    use SignatureError::{OtherHeader, Player};
    type Edit = fn(&mut Script);
    let edits: [(Edit, SignatureError); 14] = [
        (|it| it.inputs[20][1] ^= 1, Player(0)),
        (
            |it| it.inputs.iter_mut().for_each(|it| it.reverse()),
            Player(0),
        ),
        (|it| it.inputs.truncate(29), Player(0)),
        (|it| it.inputs.push([0, 0]), Player(0)),
        (|it| it.ending = Some(Ending::Forfeit(1)), Player(0)),
        (|it| it.ending = Some(Ending::Interrupted), Player(0)),
        (|it| it.ending = None, Player(0)),
        (
            |it| it.header.names[1].push('x'),
            OtherHeader("player's name"),
        ),
        (|it| it.header.names.reverse(), OtherHeader("player's name")),
        (|it| it.header.seed += 1, OtherHeader("seed")),
        (
            |it| it.header.seed_chosen = true,
            OtherHeader("way of choosing its seed"),
        ),
        (
            |it| it.header.setup = Fault::SkippedBySerde,
            OtherHeader("setup"),
        ),
        (|it| it.header.date = Some(1), OtherHeader("date")),
        (|it| it.header.origin = Origin::Cpu, OtherHeader("origin")),
    ];
    let original = signed(record(1, 30), 1);
    for (index, (edit, error)) in edits.into_iter().enumerate() {
        let mut script = Script::of(&original);
        edit(&mut script);
        let forged = with_signatures_of(&original, &script.play());
        assert!(
            forged.verify().is_ok() || script.ending.is_none(),
            "edit {index}"
        );
        assert_eq!(error_of(&forged), Some(error), "edit {index}");
    }
}

#[test]
fn a_name_that_is_changed_in_the_preamble_too_still_fails() {
    let original = signed(record(1, 30), 1);
    let mut script = Script::of(&original);
    script.header.names[0] = "Champion".into();
    let renamed = signed(script.play(), 1);
    let forged = with_section(&renamed, SIGNATURES, section(&original, SIGNATURES));
    assert_eq!(error_of(&forged), Some(SignatureError::Player(0)));
}

#[test]
fn a_signature_fits_no_other_match_and_no_other_seat() {
    // The same players play the same inputs twice, and one key has both seats.
    let replay = record(1, 30);
    let match_with = |nonce| {
        let signer = |seat| Signer::new(key(0).public(), false, &secret(seat, nonce));
        Signatures::new(replay.header(), vec![signer(0), signer(1)]).unwrap()
    };
    let endorsement = match_with(1).sign(&replay, 0, 20, &key(0));
    assert_eq!(match_with(1).accept(&replay, 0, endorsement), Ok(()));
    for (nonce, seat) in [(2, 0), (1, 1), (1, 2)] {
        let accepted = match_with(nonce).accept(&replay, seat, endorsement);
        assert_eq!(accepted, Err(SignatureError::Player(seat)));
    }
    let by_another = match_with(1).sign(&replay, 0, 20, &key(1));
    assert!(match_with(1).accept(&replay, 0, by_another).is_err());

    let [first, second] = [1, 2].map(|nonce| signed(replay.clone(), nonce));
    for tag in [PREAMBLE, SIGNATURES] {
        assert!(error_of(&with_section(&first, tag, section(&second, tag))).is_some());
    }
    let alone = with_sections(&first, &[(SIGNATURES, section(&first, SIGNATURES))]);
    assert_eq!(error_of(&alone), Some(SignatureError::Malformed));
}

#[test]
fn a_secret_cannot_be_stripped_or_swapped() {
    let original = signed(record(1, 30), 1);
    // The section ends with the last seat's secret, after its 1, and then a 0 for no witness.
    let stored = section(&original, SIGNATURES);
    let before = &stored[..stored.len() - 34];
    for end in [vec![0, 0], [&[1][..], &[77; 32], &[0]].concat()] {
        let forged = with_section(&original, SIGNATURES, [before, &end].concat());
        assert_eq!(error_of(&forged), Some(SignatureError::Secret(1)));
    }
}

#[test]
fn other_checkpoints_and_other_sections_leave_it_signed() {
    let original = signed(record(1, 200), 1);
    let mut script = Script::of(&original);
    script.checkpoint_frames = 1;
    let mut copy = with_signatures_of(&original, &script.play());
    copy.set_section(SectionTag::game(3), b"notes".to_vec())
        .unwrap();
    assert!(is_signed_by_both(
        &Replay::from_bytes(&copy.to_bytes().unwrap()).unwrap()
    ));
}

#[test]
fn a_branch_is_unsigned() {
    let original = signed(record(1, 200), 1);
    for frames in [100, 200] {
        let branch = original.branch(frames, Origin::Live);
        assert!(Signatures::read(&branch).unwrap().is_none());
    }
}

#[test]
fn a_witness_vouches_for_the_whole_match_and_is_no_player() {
    let mut replay = record(1, 30);
    let mut signatures = unsigned(replay.header(), 1);
    let league = key(7);
    assert_eq!(
        signatures.countersign(&replay, &league),
        Err(SignatureError::Secret(0))
    );
    for seat in [0, 1] {
        signatures.reveal(seat, secret(seat, 1)).unwrap();
    }
    signatures.countersign(&replay, &league).unwrap();
    signatures.attach(&mut replay).unwrap();
    let read = Signatures::read(&replay).unwrap().unwrap();
    assert_eq!(
        (read.witness(), read.signed_frames(0)),
        (Some(league.public()), None)
    );

    let mut script = Script::of(&replay);
    script.ending = Some(Ending::Forfeit(0));
    let forged = with_signatures_of(&replay, &script.play());
    assert_eq!(error_of(&forged), Some(SignatureError::Witness));
}

#[test]
fn a_changed_input_fails_exactly_when_a_player_has_signed_its_frame() {
    let mut rng = Mulberry32::new(1);
    for seed in 0..150 {
        let mut replay = record(seed, 2 + rng.below(80));
        let mut signatures = unsigned(replay.header(), 1);
        // In any order, as a network may bring them.
        let mut most = 0;
        for _ in 0..4 {
            let frames = rng.below(replay.frames());
            sign(&mut signatures, &replay, 0, frames);
            most = most.max(frames);
        }
        signatures.attach(&mut replay).unwrap();
        let read = Signatures::read(&replay).unwrap().unwrap();
        assert_eq!(
            [0, 1].map(|seat| read.signed_frames(seat)),
            [Some(most), None]
        );

        let mut script = Script::of(&replay);
        let frame = rng.below(replay.frames());
        script.inputs[frame as usize][rng.below(2) as usize] ^= 1 << rng.below(8);
        let forged = with_signatures_of(&replay, &script.play());
        assert_eq!(error_of(&forged).is_some(), frame < most, "seed {seed}");
    }
}

#[test]
fn no_bit_of_the_sections_can_change_and_leave_it_signed() {
    let original = signed(record(1, 30), 1);
    let mut rng = Mulberry32::new(1);
    for tag in [PREAMBLE, SIGNATURES] {
        let stored = section(&original, tag);
        for at in 0..stored.len() {
            let mut changed = stored.clone();
            changed[at] ^= 1 << rng.below(8);
            for payload in [changed, stored[..at].to_vec()] {
                if let Ok(read) = Signatures::read(&with_section(&original, tag, payload)) {
                    let read = read.unwrap();
                    let is_whole = read.is_signed_to_end(0) && read.is_signed_to_end(1);
                    assert!(!is_whole, "section {tag}, byte {at}");
                }
            }
        }
    }
}

#[test]
fn a_journal_that_is_cut_anywhere_keeps_signatures_that_hold() {
    const FRAMES: u32 = 18_000;
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("game.twr");
    let start = Replay::<Walk>::with_checkpoints(Header::new(Fault::None, 1), 25).unwrap();
    let mut signatures = unsigned(start.header(), 1);
    let mut journal = Journal::create(&path, &start).unwrap();
    let mut early_file = Vec::new();
    record_with(Fault::None, 1, FRAMES, |replay| {
        if replay.frames() == 12_000 {
            early_file = std::fs::read(&path).unwrap();
        }
        if replay.frames().is_multiple_of(60) {
            let mut replay = replay.clone();
            sign(&mut signatures, &replay, 0, replay.frames());
            signatures.attach(&mut replay).unwrap();
            journal.update(&replay).unwrap();
        }
    });
    drop(journal);

    let file = std::fs::read(&path).unwrap();
    assert!(
        early_file.len() < 200 * 200,
        "the preamble is written only once"
    );
    // The first release reads no more than 256.
    let mut section_records = 0;
    let mut records = &file[5..];
    while let &[tag, low, middle, high, ..] = records {
        section_records += usize::from(tag >= 128);
        records = &records[9 + u32::from_le_bytes([low, middle, high, 0]) as usize..];
    }
    assert!((3..=256).contains(&section_records), "{section_records}");

    let cuts = (100..900).map(|length| &early_file[..length]);
    for cut in cuts.chain([&file[..]]) {
        let length = cut.len();
        let replay = Replay::<Walk>::from_bytes(cut).unwrap();
        let read = Signatures::read(&replay).unwrap();
        let signed_frames = read.and_then(|read| read.signed_frames(0)).unwrap_or(0);
        assert!(signed_frames + 60 >= replay.frames(), "cut at {length}");
        assert!(cut != file || signed_frames == FRAMES);
    }
}

#[test]
fn a_games_sections_are_kept_replaced_and_removed() {
    let [notes, camera] = [0, 63].map(SectionTag::game);
    let mut replay = record(1, 30);
    let plain = replay.to_bytes().unwrap();
    for (tag, text) in [(notes, "old"), (camera, "wide"), (notes, "new")] {
        replay.set_section(tag, text.into()).unwrap();
    }
    assert!(replay.set_section(notes, vec![0; 17 << 20]).is_err());

    let mut opened = Replay::<Walk>::from_bytes(&replay.to_bytes().unwrap()).unwrap();
    assert_eq!(opened.section(notes), Some(&b"new"[..]));
    assert_eq!(section(&opened, 255), b"wide");
    assert_eq!(opened.section(SectionTag::game(1)), None);
    opened.remove_section(notes);
    opened.remove_section(camera);
    assert_eq!(opened.to_bytes().unwrap(), plain);
}

#[test]
fn a_recovery_code_is_read_as_people_paste_it() {
    let code = key(0).recovery_code();
    let (start, end) = code.split_at(40);
    for pasted in [
        code.to_lowercase(),
        format!("  {code}\r\n"),
        format!("{start}\n {end}"),
    ] {
        let read = SecretKey::from_recovery_code(&pasted).unwrap();
        assert_eq!(read.public(), key(0).public());
    }

    let error = |text: &str| SecretKey::from_recovery_code(text).unwrap_err();
    for at in "TWINWELL-SECRET-KEY-1".len()..code.len() {
        let mut mistyped = code.clone();
        mistyped.replace_range(at..=at, if &code[at..=at] == "Q" { "P" } else { "Q" });
        assert_eq!(error(&mistyped), KeyError::Mistyped);
        assert_eq!(error(&code[..at]), KeyError::Mistyped);
    }
    for other in ["", "é", &key(0).public().to_string()] {
        assert_eq!(error(other), KeyError::NotARecoveryCode);
    }
}

#[test]
fn a_public_key_is_text_and_no_secret_is_ever_printed() {
    let public = key(0).public();
    assert_eq!(public.to_string().to_uppercase().parse(), Ok(public));
    assert_eq!(
        serde_json::to_string(&public).unwrap(),
        format!("\"{public}\"")
    );
    assert_eq!(public.fingerprint(), "8a88-e3dd-7409-f195");
    assert_eq!(
        public.fingerprint().parse::<PublicKey>(),
        Err(KeyError::NotAPublicKey)
    );
    assert_eq!(format!("{:?}", key(0)), format!("SecretKey(for {public})"));
    assert_eq!(format!("{:?}", secret(0, 1)), "Secret(..)");

    let signature = key(0).sign("ab", b"c");
    assert!(public.has_signed("ab", b"c", &signature));
    assert!(!public.has_signed("a", b"bc", &signature));
}

/// These values were worked out from `docs/replay-format.md`, in Python and with OpenSSL's Ed25519.
#[test]
fn the_format_keeps_its_bytes() {
    let script = Script {
        header: Header::new(Fault::None, 7),
        inputs: vec![[0, 0], [5, 0], [5, 9]],
        ending: Some(Ending::Forfeit(1)),
        checkpoint_frames: 25,
    };
    let replay = signed(script.play(), 1);
    let expected = include_str!("signing-example.txt");
    let hex = |tag| hex::encode(section(&replay, tag));
    let draws = [0, 1].map(|index| secret(0, 1).draw(7, index));
    let found = format!(
        "recovery code {}\npreamble {}\nsignatures {}\ndraws {draws:?}\n",
        key(0).recovery_code(),
        hex(PREAMBLE),
        hex(SIGNATURES),
    );
    assert_eq!(found, expected.replace('\r', ""));
}
