//! The bytes that `docs/protocol.md` describes.

use twinwell_core::Mulberry32;

use super::*;
use crate::test_game::Tally;

fn example_tick() -> Tick<u16> {
    Tick {
        received_frames: 298,
        first_frame: 300,
        inputs: vec![vec![None, None, Some(9), None]],
        timing: None,
        checksum: None,
    }
}

#[test]
fn messages_keep_their_bytes_within_a_protocol_version() {
    let greeting = Greeting::new::<Tally>(6, true);
    assert_eq!(
        greeting.to_bytes(),
        b"TWNP\x02\0\0\0\x05tally\x01\x06\x01\0"
    );
    assert_eq!(to_bytes(&Message::Goodbye), [6]);
    assert_eq!(to_bytes(&Message::Decided { match_id: 7 }), [13, 7]);
    assert_eq!(to_bytes(&Message::Setup(vec![9])), [19, 1, 9]);

    let timing = Timing {
        stamps: Stamps {
            sent_ms: 1,
            echo_ms: Some(2),
        },
        lead_sixteenths: -1,
    };
    let waiting = Waiting {
        match_id: 7,
        waited_ms: 8,
        timing,
    };
    assert_eq!(to_bytes(&Datagram::Waiting(waiting)), [1, 7, 8, 1, 1, 2, 1]);

    let mut tick = example_tick();
    assert_eq!(tick.encode(7), [0x87, 0x2C, 0x01, 0xFE, 0x82, 0x09, 0x01]);
    tick.timing = Some(timing);
    tick.checksum = Some(FrameChecksum {
        frame: 280,
        checksum: 0x0403_0201,
    });
    let options = [[0, 6, 1, 0, 255, 255, 2, 0], [1, 6, 24, 1, 1, 2, 3, 4]];
    assert_eq!(tick.encode(7)[7..], options.concat());
}

#[test]
fn options_that_a_later_version_adds_are_skipped() {
    let extended = |bytes: Vec<u8>| [bytes, vec![200, 3, 1, 2, 3]].concat();

    let greeting = Greeting::new::<Tally>(6, true);
    let theirs = greeting.read_theirs(&extended(greeting.to_bytes()));
    assert_eq!(theirs.unwrap().token, 6);

    let message = read(&extended(to_bytes(&Message::Cancel { match_id: 7 })));
    assert!(matches!(message, Some(Message::Cancel { match_id: 7 })));

    let tick = Tick::decode(&extended(example_tick().encode(7)), 7, 1, 300);
    assert_eq!(tick, Some(example_tick()));
}

#[test]
fn a_peer_of_version_1_is_named() {
    let ours = Greeting::new::<Tally>(6, true);
    let refusal = ours.read_theirs(b"TWNP\x01\0\0\0\x05tally\x01\x06\x01");
    let refusal = refusal.err().unwrap().to_string();
    assert!(refusal.contains("protocol 1; this one has 2"), "{refusal}");
}

#[test]
fn any_tick_survives_the_trip_at_any_frame() {
    let mut rng = Mulberry32::new(1);
    for _ in 0..2000 {
        let first_frame = 128 + 65_536 * rng.below(3) + rng.below(2) * rng.below(65_536);
        let first_frame = first_frame + rng.below(2) * (65_536 - 200);
        let seats = 1 + rng.below(3) as usize;
        let mut inputs = vec![Vec::new(); seats];
        let one_change_in = 1 + rng.below(200);
        for _ in 0..rng.below(MAX_TICK_FRAMES as u32 + 1) {
            for inputs in &mut inputs {
                let is_change = rng.below(one_change_in) == 0;
                inputs.push(is_change.then(|| "x".repeat(rng.below(5) as usize)));
            }
        }
        let tick = Tick {
            received_frames: first_frame.saturating_add_signed(rng.between(-100, 100)),
            first_frame,
            inputs,
            timing: (rng.below(2) == 0).then(|| Timing {
                stamps: Stamps {
                    sent_ms: rng.next_u32() as u16,
                    echo_ms: (rng.below(2) == 0).then(|| rng.next_u32() as u16),
                },
                lead_sixteenths: rng.next_u32() as i16,
            }),
            checksum: (rng.below(2) == 0).then(|| FrameChecksum {
                frame: first_frame - rng.below(100),
                checksum: rng.next_u32(),
            }),
        };
        let match_id = rng.next_u32();
        let bytes = tick.encode(match_id);
        assert!(is_tick(&bytes));

        let near_frame = first_frame + rng.below(30_000);
        assert_eq!(
            Tick::decode(&bytes, match_id, seats, near_frame),
            Some(tick)
        );
        assert_eq!(
            Tick::<String>::decode(&bytes, match_id ^ 1, seats, near_frame),
            None
        );
    }
}

#[test]
fn a_tick_that_is_cut_short_or_too_long_is_refused() {
    let bytes = example_tick().encode(7);
    for length in 0..bytes.len() {
        assert_eq!(Tick::<u16>::decode(&bytes[..length], 7, 1, 300), None);
    }
    let too_long = [0x87, 0, 0, 0, 0xFF, 9, 0];
    assert_eq!(Tick::<u16>::decode(&too_long, 7, 1, 0), None);

    let mut tick = example_tick();
    tick.inputs.push(vec![None]);
    assert_eq!(Tick::<u16>::decode(&tick.encode(7), 7, 2, 300), None);
}
