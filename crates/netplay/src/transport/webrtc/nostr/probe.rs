//! Tests one Nostr relay as a room would use it: it must pass an event of ours back to us.

use futures::{FutureExt, StreamExt, channel::mpsc::channel, select};
use url::Url;

use super::{
    event::RoomKeys,
    relay::{Relay, Report, Shared},
    roster::Roster,
    work::Miner,
};
use crate::{
    timer::Timer,
    transport::{
        trust::Trust,
        webrtc::{
            clock::wall_clock,
            platform::sleep,
            probe::{ClockReading, RelayKind, WorkingRelay},
        },
    },
};

const KEEPS_EVENTS: &str = "it took our event, but did not pass it on";

pub(in crate::transport::webrtc) async fn probe(
    url: &Url,
    trust: &Trust,
) -> Result<WorkingRelay, String> {
    let shared = Shared {
        trust,
        keys: RoomKeys::random(),
        miner: Miner::default(),
    };
    let (mut outbox, notes) = channel(1);
    let (report_sender, mut reports) = channel(0);
    let mut relay = Relay::new(0, url, &shared, notes, report_sender);
    let roster = Roster::new(matchbox_protocol::PeerId(uuid::Uuid::nil()), wall_clock());

    let mut has_taken_event = false;
    let round_trip = async {
        loop {
            match reports.select_next_some().await {
                (_, Report::Connected) => {
                    let queued = outbox.try_send(roster.hello(Default::default()));
                    queued.expect("the relay connects once, so its queue is empty");
                }
                (_, Report::Note(_)) => break,
                (_, Report::Works) => has_taken_event = true,
                (_, Report::Failed(_)) => {}
            }
        }
    };
    let has_come_back = select! {
        ended = relay.serve().fuse() => match ended? {},
        () = round_trip.fuse() => true,
        () = sleep(Timer::RelayTest.duration()) => false,
    };

    match relay.last_sent {
        Some(sent) if has_come_back => Ok(WorkingRelay {
            kind: RelayKind::Nostr {
                work_bits: relay.terms.work_bits(),
            },
            time: sent.elapsed(),
            clock: match relay.stated_offset {
                Some(offset) => ClockReading::Stated(offset),
                None => ClockReading::Accepted(relay.terms.dating.offset()),
            },
        }),
        _ if has_taken_event => Err(KEEPS_EVENTS.into()),
        _ => Err(relay.cause_of_silence()),
    }
}
