//! What this module assumes of ggrs's messages. The session's tests cover its packing of inputs.

use twinwell_codec::decode;

use super::message::{Body, ConnectionStatus};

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
