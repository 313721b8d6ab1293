//! What a player sends one spectator: the confirmed replay, in parts.
//!
//! The spectator asks for each part. So it can join at any time, and a slow or dead one costs the
//! player nothing.

use std::time::Duration;

use twinwell_core::Simulation;

use crate::{
    Session, stretch,
    timer::{Deadline, Timer},
    wire::{End, MatchId, Part},
};

/// With `Timer::SpectatorPart`, this limits a spectator to 80 kB a second of the player's uplink.
const PART_BYTES: usize = 8_000;
/// For all spectators together. It keeps a player well within what a relay will carry.
const UPLINK_BYTES_PER_SECOND: u32 = 160_000;

/// What all of a player's feeds share.
#[derive(Default)]
pub(super) struct Uplink {
    busy_until: Duration,
}

pub(super) struct Feed {
    progress: Progress,
    /// Whether the spectator has acknowledged the last part.
    wants_more: bool,
    next_part: Deadline,
    /// The revision of the match's signatures that it has been sent.
    sent_signatures: u32,
}

#[derive(Clone, Copy, PartialEq)]
enum Progress {
    NothingSent,
    Sending { match_id: MatchId, sent_frames: u32 },
    SentAll(MatchId),
}

impl Uplink {
    /// Small parts may run a little ahead, so that all spectators get theirs in one update.
    fn is_busy(&self, now: Duration) -> bool {
        self.busy_until > now + Timer::SpectatorPart.duration()
    }

    fn spend(&mut self, bytes: usize, now: Duration) {
        let time = Duration::from_secs(bytes as u64) / UPLINK_BYTES_PER_SECOND;
        self.busy_until = self.busy_until.max(now) + time;
    }
}

impl Feed {
    pub(super) fn new() -> Self {
        Self {
            progress: Progress::NothingSent,
            wants_more: false,
            next_part: Deadline::default(),
            sent_signatures: 0,
        }
    }

    pub(super) fn on_more(&mut self) {
        self.wants_more = true;
    }

    /// Whether the spectator has acknowledged the whole of this match.
    pub(super) fn has_all_of<G: Simulation>(&self, session: &Session<G>) -> bool {
        self.progress == Progress::SentAll(session.id())
            && self.sent_signatures == session.signatures_revision()
            && self.wants_more
    }

    /// A spectator who was watching the previous match gets the end of that first.
    pub(super) fn next_part<G: Simulation>(
        &mut self,
        previous: Option<&Session<G>>,
        latest: &Session<G>,
        uplink: &mut Uplink,
        now: Duration,
    ) -> Option<Part> {
        if !self.wants_more || !self.next_part.has_passed(now) || uplink.is_busy(now) {
            return None;
        }
        // A match that we have left goes on, so our ending is not its own.
        if latest.has_left() {
            return None;
        }
        let previous = previous.filter(|previous| !previous.has_left());
        let part = match (self.progress, previous) {
            (Progress::SentAll(match_id), _) if match_id == latest.id() => {
                let has_late_signature = self.sent_signatures != latest.signatures_revision();
                has_late_signature.then(|| self.take_frames(latest, latest.replay().frames()))
            }
            (
                Progress::Sending {
                    match_id,
                    sent_frames,
                },
                _,
            ) if match_id == latest.id() => self.continue_match(latest, sent_frames),
            (
                Progress::Sending {
                    match_id,
                    sent_frames,
                },
                Some(previous),
            ) if match_id == previous.id() => self.continue_match(previous, sent_frames),
            _ => self.begin_match(latest),
        }?;
        self.wants_more = false;
        self.next_part = Timer::SpectatorPart.start(now);
        uplink.spend(part.stretch.inputs.len(), now);
        Some(part)
    }

    fn begin_match<G: Simulation>(&mut self, session: &Session<G>) -> Option<Part> {
        let replay = session.replay();
        self.sent_signatures = 0;
        match replay.branch(0, replay.header().origin).to_bytes() {
            Ok(header) => Some(Part {
                header: Some(header),
                ..self.take_frames(session, 0)
            }),
            Err(error) => {
                tracing::warn!("spectators cannot be sent this match: {error}");
                self.progress = Progress::SentAll(session.id());
                self.sent_signatures = session.signatures_revision();
                None
            }
        }
    }

    /// `None` if there is nothing new.
    fn continue_match<G: Simulation>(
        &mut self,
        session: &Session<G>,
        sent_frames: u32,
    ) -> Option<Part> {
        if sent_frames >= session.delivered_frames()
            && self.sent_signatures == session.signatures_revision()
            && !session.has_ended()
        {
            return None;
        }
        Some(self.take_frames(session, sent_frames))
    }

    fn take_frames<G: Simulation>(&mut self, session: &Session<G>, first_frame: u32) -> Part {
        let match_id = session.id();
        let replay = session.replay();
        let frames = first_frame..session.delivered_frames();
        let (stretch, frame) = stretch::take(session.record(), frames, PART_BYTES);

        let mut part = Part {
            match_id,
            header: None,
            stretch,
            end: None,
            signatures: None,
        };
        // They are of no use to a spectator who lacks the frames that they cover.
        let revision = session.signatures_revision();
        if frame >= session.delivered_frames() && self.sent_signatures != revision {
            part.signatures = session.signatures_report();
            self.sent_signatures = revision;
        }
        self.progress = Progress::Sending {
            match_id,
            sent_frames: frame,
        };
        if let Some(ending) = replay.ending()
            && frame == replay.frames()
        {
            part.end = Some(End {
                ending,
                checksum: session.confirmed_state().checksum(),
            });
            self.progress = Progress::SentAll(match_id);
        }
        part
    }
}
