//! A match's spectators. Each reply is encoded once, however many there are.

use std::ops::Range;

use twinwell_league_api::live::Reply;

use super::referee::Referee;
use crate::{
    live::outbox::{Encoded, Outbox},
    store::Progress,
};

const MAX_SPECTATORS: usize = 2000;

#[derive(Default)]
pub(super) struct Audience {
    /// They have been sent nothing yet.
    newcomers: Vec<Outbox>,
    spectators: Vec<Outbox>,
    /// How many frames the spectators have.
    sent_frames: u32,
    /// A recent snapshot and its frames, so that a crowd of newcomers costs no encoding of the replay.
    snapshot: Option<(Encoded, u32)>,
}

impl Audience {
    pub(super) fn admit(&mut self, spectator: Outbox) {
        if self.spectators.len() + self.newcomers.len() >= MAX_SPECTATORS {
            spectator.refuse("full", "this match has as many spectators as it can take");
        } else {
            self.newcomers.push(spectator);
        }
    }

    pub(super) fn on_progress(&mut self, progress: &Progress, referee: &Referee) {
        self.snapshot = Some(snapshot(progress.replay.clone(), referee));
    }

    /// Brings everyone up to the log's last frame.
    pub(super) fn feed(&mut self, referee: &Referee) {
        let frames = referee.replay().frames();
        self.spectators.retain(|spectator| !spectator.is_closed());
        if !self.spectators.is_empty() && self.sent_frames < frames {
            let reply = frames_of(referee, self.sent_frames..frames);
            for spectator in &self.spectators {
                spectator.send_encoded(&reply);
            }
        }
        self.sent_frames = frames;

        if !self.newcomers.is_empty() {
            let (start, start_frames) = self
                .snapshot
                .get_or_insert_with(|| snapshot(referee.file(), referee));
            let rest = frames_of(referee, *start_frames..frames);
            for newcomer in &self.newcomers {
                newcomer.send_encoded(start);
                newcomer.send_encoded(&rest);
            }
            self.spectators.append(&mut self.newcomers);
        }
    }

    pub(super) fn send(&self, reply: &Encoded) {
        for spectator in self.spectators.iter().chain(&self.newcomers) {
            spectator.send_encoded(reply);
        }
    }
}

fn snapshot(file: Vec<u8>, referee: &Referee) -> (Encoded, u32) {
    let reply = Reply::Snapshot {
        replay: file,
        players: referee.players().to_vec(),
    };
    (Encoded::new(&reply), referee.replay().frames())
}

fn frames_of(referee: &Referee, frames: Range<u32>) -> Encoded {
    let inputs = frames.map(|frame| [0, 1].map(|seat| referee.replay().input(seat, frame)));
    Encoded::new(&Reply::Frames(inputs.collect()))
}
