//! What this module assumes of ggrs, and what it refuses from peers.

use twinwell_codec::decode;
use twinwell_core::{Mulberry32, Simulation};

use super::{
    BadTick, GgrsSocket,
    message::{Body, ConnectionStatus},
    payload,
};
use crate::{
    session::rollback::Rollback,
    test_game::Tally,
    wire::{Tick, Timing},
};

/// One of each variant, with no two fields alike.
fn every_body() -> [Body; 8] {
    let status = ConnectionStatus {
        disconnected: true,
        last_frame: 3,
    };
    [
        Body::SyncRequest { random_request: 1 },
        Body::SyncReply { random_reply: 2 },
        Body::Input {
            peer_connect_status: vec![status],
            disconnect_requested: false,
            start_frame: 4,
            ack_frame: -1,
            bytes: vec![5, 6],
        },
        Body::InputAck { ack_frame: 7 },
        Body::QualityReport {
            frame_advantage: -8,
            ping: u128::MAX,
        },
        Body::QualityReply {
            pong: u128::MAX - 1,
        },
        Body::ChecksumReport {
            checksum: u128::MAX - 2,
            frame: 9,
        },
        Body::KeepAlive,
    ]
}

#[test]
fn ggrs_messages_have_the_variants_and_fields_that_we_assume() {
    for body in every_body() {
        let theirs = body.clone().into_ggrs();
        let ours = serde_json::to_string(&body).unwrap();
        let expected = format!(r#"{{"header":{{"magic":1}},"body":{ours}}}"#);
        assert_eq!(serde_json::to_string(&theirs).unwrap(), expected);
        assert_eq!(Body::from_ggrs(&theirs), body);
    }
}

#[test]
fn ggrs_has_no_further_kind_of_message() {
    let next_variant = every_body().len() as u8;
    for field_bytes in 0..64 {
        let bytes = [vec![1, next_variant], vec![0; field_bytes]].concat();
        assert!(decode::<ggrs::Message>(&bytes).is_none());
    }
}

/// The tick that a real ggrs session sends after these inputs, none of them acknowledged.
fn tick_after(inputs: &[u16]) -> Tick {
    let socket = GgrsSocket::new(2, Tally::<1>::WINDOW_FRAMES);
    let mut rollback = Rollback::<Tally>::new(Tally::start(&99, 0), 2, 0, socket.clone());
    for &input in inputs {
        rollback.advance(&99, input, &mut |_| {});
    }
    socket.next_tick(1, 7, Timing::default()).unwrap()
}

#[test]
fn ggrs_packs_inputs_as_we_assume() {
    let tick = tick_after(&[5, 5, 0x0106]);
    assert_eq!(tick.first_frame, 0);
    let on_the_network = [[2, 0, 5, 0], [0, 0, 0, 0], [0, 0, 3, 1]];
    assert_eq!(
        bitfield_rle::decode(&tick.inputs).unwrap(),
        on_the_network.concat()
    );

    let inputs = payload::for_ggrs(&tick.inputs, 1).unwrap();
    assert_eq!(inputs.count, 3);
    assert_eq!(inputs.skipped, 1);
    let for_ggrs = [[2, 0, 0, 0], [2, 0, 3, 1]];
    assert_eq!(
        bitfield_rle::decode(&inputs.packed).unwrap(),
        for_ggrs.concat()
    );
}

#[test]
fn any_list_of_inputs_survives_the_trip() {
    let mut rng = Mulberry32::new(1);
    for _ in 0..300 {
        let count = rng.below(40);
        let mut bytes = Vec::new();
        for _ in 0..count {
            let length = rng.below(300) as u16;
            bytes.extend(length.to_le_bytes());
            bytes.extend((0..length).map(|_| [0, 0, 0, 255, 255, 7][rng.below(6) as usize]));
        }
        let sent = payload::for_network(&bitfield_rle::encode(&bytes)).unwrap();
        let received = payload::for_ggrs(&sent, 0).unwrap();
        assert_eq!(received.count, count);
        assert_eq!(bitfield_rle::decode(&received.packed).unwrap(), bytes);
    }
}

#[test]
fn a_tick_that_no_honest_peer_could_send_is_refused() {
    let receive = |tick| GgrsSocket::new(2, 2).receive_tick(0, tick, 0);
    let honest = tick_after(&[1, 2, 3]);
    assert_eq!(receive(honest.clone()), Ok(()));

    let early_ack = Tick {
        received_frames: 1,
        ..honest.clone()
    };
    assert_eq!(receive(early_ack), Err(BadTick::AcknowledgesUnsentInputs));
    let gap = Tick {
        first_frame: 1,
        ..honest.clone()
    };
    assert_eq!(receive(gap), Err(BadTick::SkipsFrames));
    assert_eq!(
        receive(tick_after(&[1, 2, 3, 4])),
        Err(BadTick::OutrunsWindow)
    );
    let cut_varint = Tick {
        inputs: vec![0x80],
        ..honest
    };
    assert_eq!(receive(cut_varint), Err(BadTick::Malformed));
}
