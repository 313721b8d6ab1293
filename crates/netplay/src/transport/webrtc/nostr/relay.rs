//! The connection to one Nostr relay, which is made again whenever it fails.

use std::convert::Infallible;

use futures::{
    FutureExt, SinkExt, StreamExt,
    channel::mpsc::{Receiver, Sender},
    select,
};
use serde_json::Value;
use url::Url;
use web_time::Instant;

use super::{event::RoomKeys, roster::Note};
use crate::{
    timer::Timer,
    transport::trust::Trust,
    transport::webrtc::{
        dial::{NO_ANSWER, dial},
        platform::sleep,
        task::yield_now,
        websocket::{Frame, excerpt},
    },
};

pub(super) enum Report {
    Connected,
    /// It took one of our events, or passed on one of the room's.
    Works,
    Note(Note),
    Failed(String),
}

pub(super) struct Relay<'a> {
    /// Sent with each report, to say whose it is.
    pub(super) index: usize,
    pub(super) url: &'a Url,
    pub(super) trust: &'a Trust,
    pub(super) keys: &'a RoomKeys,
    /// The messages to send.
    pub(super) waiting: Receiver<String>,
    pub(super) reports: Sender<(usize, Report)>,
}

/// What a relay's message means to us.
enum Answer {
    Note(Note),
    Accepted,
    /// Not final, but it explains a silence that follows.
    Complaint(String),
    Refused(String),
    Irrelevant,
}

impl Relay<'_> {
    /// Never returns.
    pub(super) async fn run(mut self) {
        let mut pause = Timer::NostrFirstRetry.duration();
        loop {
            let began = Instant::now();
            let Err(cause) = self.serve().await;
            // A relay that works only for a moment gets ever longer pauses too.
            if began.elapsed() > Timer::NostrSilence.duration() {
                pause = Timer::NostrFirstRetry.duration();
            }
            self.report(Report::Failed(cause)).await;
            sleep(pause).await;
            pause = (2 * pause).min(Timer::NostrLaterRetry.duration());
        }
    }

    /// Runs one connection, and returns why it ended.
    async fn serve(&mut self) -> Result<Infallible, String> {
        let mut silence_timer = sleep(Timer::RelayAnswer.duration());
        let mut silence_cause = NO_ANSWER.to_owned();
        let mut socket = dial(self.url, self.trust).await?;
        // What queued up during the pause is out of date.
        while self.waiting.try_recv().is_ok() {}
        let mut outgoing = Some(self.keys.subscription());
        self.report(Report::Connected).await;

        loop {
            if let Some(message) = outgoing.take() {
                select! {
                    sent = socket.send(Frame::Text(message)).fuse() => sent.map_err(|closed| closed.reason())?,
                    () = silence_timer => return Err(silence_cause),
                }
            }
            let message = select! {
                () = silence_timer => return Err(silence_cause),
                message = self.waiting.select_next_some() => {
                    outgoing = Some(message);
                    continue;
                }
                message = socket.receive().fuse() => message.map_err(|closed| closed.reason())?,
            };

            let Frame::Text(message) = message else {
                yield_now().await;
                continue;
            };

            let works = match self.interpret(&message) {
                Answer::Note(note) => {
                    // A relay is reported to work before anything that came through it.
                    self.report(Report::Works).await;
                    self.report(Report::Note(note)).await;
                    true
                }
                Answer::Accepted => true,
                Answer::Complaint(complaint) => {
                    silence_cause = complaint;
                    false
                }
                Answer::Refused(cause) => return Err(cause),
                Answer::Irrelevant => false,
            };
            if works {
                silence_timer = sleep(Timer::NostrSilence.duration());
                silence_cause = NO_ANSWER.to_owned();
                self.report(Report::Works).await;
            }
            yield_now().await;
        }
    }

    /// NIP-01's messages are JSON arrays that start with their type.
    fn interpret(&self, message: &str) -> Answer {
        let Ok(message) = serde_json::from_str::<Value>(message) else {
            tracing::trace!("ignoring a relay's message that is not JSON");
            return Answer::Irrelevant;
        };
        let text = |index: usize| message[index].as_str().unwrap_or_default();
        let refusal = |index| format!("refused, saying \"{}\"", excerpt(text(index)));
        match text(0) {
            // ["EVENT", subscription, event]
            "EVENT" => {
                let content = message[2]["content"].as_str().unwrap_or_default();
                let Some(note) = self.keys.open(content) else {
                    tracing::trace!("ignoring an event that the room's key does not open");
                    return Answer::Irrelevant;
                };
                Answer::Note(note)
            }
            // ["OK", event id, accepted, reason]. `mute` says only that nobody was listening.
            "OK" if message[2] == true || text(3).starts_with("mute:") => Answer::Accepted,
            "OK" if text(3).starts_with("rate-limited:") => Answer::Complaint(refusal(3)),
            "OK" => Answer::Refused(refusal(3)),
            // ["CLOSED", subscription, reason]
            "CLOSED" => Answer::Refused(refusal(2)),
            // ["NOTICE", text]
            "NOTICE" => Answer::Complaint(refusal(1)),
            _ => Answer::Irrelevant,
        }
    }

    async fn report(&mut self, report: Report) {
        let sent = self.reports.send((self.index, report)).await;
        sent.expect("the future that reads the reports is the one that polls us");
    }
}
