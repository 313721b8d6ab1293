//! One Nostr relay's connection, made again whenever it fails.

use std::time::Duration;

use futures::{
    FutureExt, SinkExt, StreamExt,
    channel::mpsc::{Receiver, Sender},
    select,
};
use serde_json::Value;
use url::Url;
use web_time::Instant;

use super::{
    envelope::Envelopes,
    roster::{LONGEST_HELLO_INTERVAL, Note},
};
use crate::transport::webrtc::{
    platform::sleep,
    websocket::{self, CONNECT_TIMEOUT, brief, give_way},
};

/// A relay must answer each event, and we send one at least every `LONGEST_HELLO_INTERVAL`.
const SILENCE_LIMIT: Duration = LONGEST_HELLO_INTERVAL.saturating_mul(3);
const LONGEST_PAUSE: Duration = Duration::from_secs(120);

pub(super) enum News {
    Connected,
    /// It took one of our events, or passed on one of the room's.
    Works,
    Note(Note),
    Failed(String),
}

pub(super) struct Relay<'a> {
    pub(super) index: usize,
    pub(super) url: &'a Url,
    pub(super) envelopes: &'a Envelopes,
    /// Messages to send.
    pub(super) waiting: Receiver<String>,
    pub(super) news: Sender<(usize, News)>,
}

impl Relay<'_> {
    pub(super) async fn run(mut self) {
        let mut in_a_row = 0;
        loop {
            let began = Instant::now();
            let Err(cause) = self.serve().await;
            // One that works only for a moment gets ever longer pauses too.
            in_a_row = if began.elapsed() > SILENCE_LIMIT {
                1
            } else {
                in_a_row + 1
            };
            self.tell(News::Failed(cause)).await;
            sleep(Duration::from_secs(1 << (in_a_row - 1).min(8)).min(LONGEST_PAUSE)).await;
        }
    }

    async fn serve(&mut self) -> Result<std::convert::Infallible, String> {
        let (mut silence, mut cause) = (sleep(CONNECT_TIMEOUT), "no answer".to_owned());
        let mut socket = websocket::connect(self.url).await?;
        while self.waiting.try_recv().is_ok() {}
        let mut outgoing = Some(self.envelopes.subscription());
        self.tell(News::Connected).await;
        loop {
            if let Some(message) = outgoing.take() {
                select! {
                    sent = socket.send(message).fuse() => sent.map_err(|closed| closed.reason())?,
                    () = silence => return Err(cause),
                }
            }
            select! {
                () = silence => return Err(cause),
                message = self.waiting.select_next_some() => outgoing = Some(message),
                message = socket.receive().fuse() => {
                    let message = message.map_err(|closed| closed.reason())?;
                    if self.on_message(&message, &mut cause).await? {
                        (silence, cause) = (sleep(SILENCE_LIMIT), "no answer".into());
                        self.tell(News::Works).await;
                    }
                    give_way().await;
                }
            }
        }
    }

    /// Returns whether the message shows that the relay works. A `complaint` is not final, but
    /// explains a silence that follows it.
    async fn on_message(&mut self, message: &str, complaint: &mut String) -> Result<bool, String> {
        let message: Value = serde_json::from_str(message).unwrap_or_default();
        let text = |index: usize| message[index].as_str().unwrap_or_default();
        let refusal = |index| format!("refused, saying \"{}\"", brief(text(index)));
        match text(0) {
            "EVENT" => {
                let content = message[2]["content"].as_str().unwrap_or_default();
                let Some(note) = self.envelopes.open(content) else {
                    return Ok(false);
                };
                self.tell(News::Note(note)).await;
                return Ok(true);
            }
            // `mute` says only that nobody was listening.
            "OK" if message[2] == true || text(3).starts_with("mute:") => return Ok(true),
            "OK" if text(3).starts_with("rate-limited:") => *complaint = refusal(3),
            "OK" => return Err(refusal(3)),
            "CLOSED" => return Err(refusal(2)),
            "NOTICE" => *complaint = refusal(1),
            _ => {}
        }
        Ok(false)
    }

    async fn tell(&mut self, news: News) {
        let _ = self.news.send((self.index, news)).await;
    }
}
