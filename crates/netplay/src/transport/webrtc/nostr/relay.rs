//! The connection to one Nostr relay, which is made again whenever it fails.
//!
//! Relays differ in what they demand, so each makes its own event of a note, on its own `terms`.

use std::{collections::VecDeque, convert::Infallible, time::Duration};

use futures::{
    FutureExt, SinkExt, StreamExt,
    channel::mpsc::{Receiver, Sender},
    future::{Fuse, FusedFuture, LocalBoxFuture},
    select,
};
use url::Url;
use web_time::Instant;

use super::{
    event::{Event, RoomKeys},
    message::RelayMessage,
    roster::Note,
    terms::{Terms, is_rate_limit},
    work::Miner,
};
use crate::{
    timer::Timer,
    transport::{
        relays,
        trust::Trust,
        webrtc::{
            clock::{offset_to, wall_clock},
            dial::{NO_ANSWER, dial},
            platform::{Socket, sleep},
            task::yield_now,
            websocket::{Frame, excerpt},
        },
    },
};

/// A refusal of an older event than these is ignored.
const MAX_REMEMBERED_EVENTS: usize = 16;

pub(super) enum Report {
    Connected,
    /// It took one of our events, or passed on one of the room's.
    Works,
    Note(Note),
    Failed(String),
}

/// What all of a room's relays share.
pub(super) struct Shared<'a> {
    pub(super) trust: &'a Trust,
    pub(super) keys: RoomKeys,
    pub(super) miner: Miner,
}

pub(super) struct Relay<'a> {
    /// Sent with each report, to say whose it is.
    index: usize,
    url: &'a Url,
    shared: &'a Shared<'a>,
    /// The notes to publish.
    notes: Receiver<Note>,
    reports: Sender<(usize, Report)>,
    /// Times are counted from here.
    created: Instant,
    pub(super) terms: Terms,
    /// Seconds by which the relay's `Date` header was ahead of our clock.
    pub(super) stated_offset: Option<i64>,
    pub(super) last_sent: Option<Instant>,
    /// The relay's last complaint. It is not final, but it explains a silence that follows.
    complaint: Option<String>,
}

/// The notes on their way out through one connection.
///
/// A note that has to wait is replaced by a newer one. `stream` makes up for that, as for any loss.
#[derive(Default)]
struct Outbox {
    waiting: Option<Note>,
    /// The last to stop waiting, which is tried again if the terms change.
    latest: Option<Note>,
    /// The events that were sent on the present terms. Only their refusals teach us anything.
    sent_ids: VecDeque<String>,
}

/// What a relay's message means for the connection.
enum Effect {
    Works(Option<Note>),
    TermsChanged,
    None,
}

impl<'a> Relay<'a> {
    pub(super) fn new(
        index: usize,
        url: &'a Url,
        shared: &'a Shared<'a>,
        notes: Receiver<Note>,
        reports: Sender<(usize, Report)>,
    ) -> Self {
        Self {
            index,
            url,
            shared,
            notes,
            reports,
            created: Instant::now(),
            terms: Terms::default(),
            stated_offset: None,
            last_sent: None,
            complaint: None,
        }
    }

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
            sleep(pause.max(self.terms.wait(self.now()))).await;
            pause = (2 * pause).min(Timer::NostrLaterRetry.duration());
        }
    }

    /// Runs one connection, and returns why it ended.
    pub(super) async fn serve(&mut self) -> Result<Infallible, String> {
        let mut silence_timer = sleep(Timer::RelayAnswer.duration());
        self.complaint = None;
        let mut socket = dial(self.url, self.shared.trust).await?;
        self.stated_offset = socket.server_date().map(offset_to);
        self.terms.dating.on_connected(self.stated_offset);

        // What queued up during the pause is out of date.
        while self.notes.try_recv().is_ok() {}
        let subscription = self.shared.keys.subscription();
        self.send(&mut socket, subscription, &mut silence_timer)
            .await?;
        self.report(Report::Connected).await;

        let mut outbox = Outbox::default();
        let mut spacing_timer = Fuse::terminated();
        let mut sealing = Fuse::terminated();
        loop {
            if outbox.waiting.is_some() && sealing.is_terminated() {
                let wait = self.terms.wait(self.now());
                if !wait.is_zero() {
                    spacing_timer = sleep(wait).fuse();
                } else if let Some(note) = outbox.take_waiting() {
                    sealing = self.seal(note).fuse();
                }
            }

            select! {
                () = silence_timer => return Err(self.cause_of_silence()),
                () = spacing_timer => {}
                note = self.notes.select_next_some() => outbox.push(note),
                event = sealing => {
                    outbox.on_sent(event.id);
                    self.terms.on_sent(self.now());
                    self.last_sent = Some(Instant::now());
                    self.send(&mut socket, event.message, &mut silence_timer).await?;
                }
                frame = socket.receive().fuse() => {
                    let frame = frame.map_err(|closed| closed.reason())?;
                    match self.on_frame(frame, &outbox)? {
                        Effect::Works(note) => {
                            silence_timer = sleep(Timer::NostrSilence.duration());
                            self.report_working(note).await;
                        }
                        Effect::TermsChanged => {
                            sealing = Fuse::terminated();
                            outbox.start_over();
                        }
                        Effect::None => {}
                    }
                    yield_now().await;
                }
            }
        }
    }

    fn seal(&self, note: Note) -> LocalBoxFuture<'a, Event> {
        let Shared { keys, miner, .. } = self.shared;
        let date = wall_clock().as_secs();
        let date = date.saturating_add_signed(self.terms.dating.offset());
        let work_bits = self.terms.work_bits();
        async move { keys.seal(&note, date, work_bits, miner).await }.boxed_local()
    }

    /// The error is why the connection must end.
    fn on_frame(&mut self, frame: Frame, outbox: &Outbox) -> Result<Effect, String> {
        let message = match frame {
            Frame::Text(json) => RelayMessage::parse(&json),
            Frame::Binary(_) => None,
        };
        let now = self.now();
        match message {
            Some(RelayMessage::Event { content }) => match self.shared.keys.open(&content) {
                Some(note) => return Ok(Effect::Works(Some(note))),
                None => tracing::trace!("ignoring an event that the room's key does not open"),
            },
            Some(RelayMessage::Accepted) => {
                self.terms.on_accepted();
                return Ok(Effect::Works(None));
            }
            Some(RelayMessage::Refused { id, reason }) => {
                self.complaint = Some(refusal(&reason));
                // Some relays name no event.
                if id.is_empty() || outbox.sent_ids.contains(&id) {
                    return self.adapt_to(&reason);
                }
            }
            Some(RelayMessage::Closed { reason }) => {
                if is_rate_limit(&reason) {
                    self.terms.slow_down(now);
                }
                return Err(refusal(&reason));
            }
            Some(RelayMessage::Notice { text }) => {
                self.complaint = Some(refusal(&text));
                if is_rate_limit(&text) {
                    return self.adapt_to(&text);
                }
            }
            None => tracing::trace!("ignoring a relay's message that is of no use"),
        }
        Ok(Effect::None)
    }

    fn adapt_to(&mut self, reason: &str) -> Result<Effect, String> {
        if !self.terms.on_refused(reason, self.now()) {
            return Err(refusal(reason));
        }
        tracing::debug!(
            relay = relays::log_name(self.url),
            reason = excerpt(reason),
            work_bits = self.terms.work_bits(),
            clock_offset = self.terms.dating.offset(),
            wait = ?self.terms.wait(self.now()),
            "a Nostr relay refused an event; trying again on its terms"
        );
        Ok(Effect::TermsChanged)
    }

    async fn send(
        &self,
        socket: &mut Socket,
        message: String,
        mut silence_timer: &mut (impl FusedFuture<Output = ()> + Unpin),
    ) -> Result<(), String> {
        select! {
            sent = socket.send(Frame::Text(message)).fuse() => sent.map_err(|closed| closed.reason()),
            () = silence_timer => Err(self.cause_of_silence()),
        }
    }

    pub(super) fn cause_of_silence(&self) -> String {
        self.complaint.as_deref().unwrap_or(NO_ANSWER).into()
    }

    async fn report_working(&mut self, note: Option<Note>) {
        self.complaint = None;
        self.report(Report::Works).await;
        if let Some(note) = note {
            self.report(Report::Note(note)).await;
        }
    }

    async fn report(&mut self, report: Report) {
        let sent = self.reports.send((self.index, report)).await;
        sent.expect("the future that reads the reports is the one that polls us");
    }

    fn now(&self) -> Duration {
        self.created.elapsed()
    }
}

impl Outbox {
    /// A hello displaces no other note, since any note shows that we are here.
    fn push(&mut self, note: Note) {
        if !note.is_hello() || self.waiting.as_ref().is_none_or(Note::is_hello) {
            self.waiting = Some(note);
        }
    }

    fn take_waiting(&mut self) -> Option<Note> {
        self.latest = self.waiting.take();
        self.latest.clone()
    }

    fn on_sent(&mut self, id: String) {
        if self.sent_ids.len() == MAX_REMEMBERED_EVENTS {
            self.sent_ids.pop_front();
        }
        self.sent_ids.push_back(id);
    }

    fn start_over(&mut self) {
        self.sent_ids.clear();
        if self.waiting.is_none() {
            self.waiting = self.latest.take();
        }
    }
}

fn refusal(reason: &str) -> String {
    format!("refused, saying \"{}\"", excerpt(reason))
}
