//! What a relay sends us. NIP-01's messages are JSON arrays that start with their type.

use serde_json::Value;

pub(super) enum RelayMessage {
    /// `["EVENT", subscription, event]`
    Event { content: String },
    /// `["OK", event id, true, reason]`
    Accepted,
    /// `["OK", event id, false, reason]`
    Refused { id: String, reason: String },
    /// `["CLOSED", subscription, reason]`
    Closed { reason: String },
    /// `["NOTICE", text]`
    Notice { text: String },
}

impl RelayMessage {
    /// `None` if it is malformed, or of no use to us.
    pub(super) fn parse(json: &str) -> Option<Self> {
        let message: Value = serde_json::from_str(json).ok()?;
        let text = |index: usize| message[index].as_str().unwrap_or_default().to_owned();
        Some(match message[0].as_str()? {
            "EVENT" => Self::Event {
                content: message[2]["content"].as_str()?.into(),
            },
            // `mute` says only that nobody was listening.
            "OK" if message[2] == true || text(3).starts_with("mute:") => Self::Accepted,
            "OK" => Self::Refused {
                id: text(1),
                reason: text(3),
            },
            "CLOSED" => Self::Closed { reason: text(2) },
            "NOTICE" => Self::Notice { text: text(1) },
            _ => return None,
        })
    }
}
