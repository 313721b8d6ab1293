//! A game's events. Each is reduced to what we need as it is read, so a large file takes little memory.

use serde::{Deserialize, de::IgnoredAny};

use super::{
    json::{Object, Scalar},
    options::Options,
    results::{State, Statistics},
};
use crate::{Action, Incoming, Key, record::FinalState};

#[derive(Deserialize)]
#[serde(from = "EventFields")]
pub(super) struct Event {
    pub(super) frame: u32,
    pub(super) kind: Kind,
}

pub(super) enum Kind {
    Action(Action),
    /// The old layout has a game's options only here.
    Options(Box<Options>),
    End(Box<End>),
    /// What is wrong with it.
    Damaged(&'static str),
    Unused,
}

#[derive(Default)]
pub(super) struct End {
    pub(super) reason: Option<String>,
    pub(super) statistics: Option<Box<Statistics>>,
    pub(super) final_state: Option<FinalState>,
}

#[derive(Deserialize)]
#[serde(expecting = "an event")]
struct EventFields {
    frame: u32,
    r#type: String,
    #[serde(default)]
    data: Object<Box<Data>>,
}

/// The fields of every kind of event. `data` can come before the `type` that says which it has.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Data {
    key: Scalar,
    subframe: Scalar,
    hoisted: Scalar,

    r#type: Scalar,
    data: Object<Box<Message<Message<IgnoredAny>>>>,

    options: Object<Box<Options>>,
    reason: Scalar,
    game: Object<Box<State>>,
    export: Object<Export>,
}

/// A message, or the garbage inside one. No type here holds itself, which bounds an event's memory.
#[derive(Default, Deserialize)]
#[serde(default, bound = "Inner: Deserialize<'de> + Default")]
struct Message<Inner> {
    r#type: Scalar,
    data: Object<Inner>,
    cid: Scalar,
    amt: Scalar,
    ackiid: Scalar,
    column: Scalar,
}

/// What the old layout's `end` event records.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Export {
    stats: Object<Box<Statistics>>,
    game: Object<Box<State>>,
}

impl From<EventFields> for Event {
    fn from(fields: EventFields) -> Self {
        let data = fields.data.object().unwrap_or_default();
        let kind = match fields.r#type.as_str() {
            "keydown" => key_event(&data, true),
            "keyup" => key_event(&data, false),
            "ige" => message(*data).unwrap_or(Kind::Unused),
            "full" => data.options.object().map_or(Kind::Unused, Kind::Options),
            "end" => Kind::End(Box::new(end(*data))),
            _ => Kind::Unused,
        };
        let frame = fields.frame;
        Self { frame, kind }
    }
}

fn key_event(data: &Data, is_press: bool) -> Kind {
    let subframe = match data.subframe {
        Scalar::Missing => 0.0,
        Scalar::Number(subframe @ 0.0..=1.0) => subframe,
        _ => return Kind::Damaged("a key's subframe is not 0 to 1"),
    };
    let key = match data.key.text() {
        Some("moveLeft") => Key::Left,
        Some("moveRight") => Key::Right,
        Some("softDrop") => Key::SoftDrop,
        Some("hardDrop") => Key::HardDrop,
        Some("rotateCW") => Key::Clockwise,
        Some("rotateCCW") => Key::CounterClockwise,
        Some("rotate180") => Key::Flip,
        Some("hold") => Key::Hold,
        Some(_) => return Kind::Action(Action::OtherKey { subframe }),
        None => return Kind::Damaged("a key event names no key"),
    };
    Kind::Action(if is_press {
        Action::Press {
            key,
            subframe,
            is_hoisted: data.hoisted.is_true(),
        }
    } else {
        Action::Release { key, subframe }
    })
}

/// `None` if the message is not about garbage.
fn message(data: Data) -> Option<Kind> {
    let inner = *data.data.object()?;
    if inner.r#type.text() == Some("garbage") {
        return garbage(data.r#type.text()?, inner.cid.whole(), &inner);
    }
    // The old layout wraps a message once more, and has the id beside the garbage.
    let innermost = inner.data.object()?;
    if innermost.r#type.text() != Some("garbage") {
        return None;
    }
    let id = inner.cid.whole().or(innermost.cid.whole());
    garbage(inner.r#type.text()?, id, &innermost)
}

fn garbage<Inner>(message_type: &str, id: Option<u32>, fields: &Message<Inner>) -> Option<Kind> {
    let action = match (message_type, id, fields.amt.whole()) {
        ("interaction", Some(id), Some(rows)) => Action::Garbage(Incoming {
            id,
            rows,
            acknowledged: fields.ackiid.whole(),
            hole: fields.column.whole(),
        }),
        ("interaction_confirm", Some(id), _) => Action::Confirm { id },
        ("interaction" | "interaction_confirm", ..) => {
            return Some(Kind::Damaged("garbage has no id, or no number of rows"));
        }
        _ => return None,
    };
    Some(Kind::Action(action))
}

fn end(data: Data) -> End {
    let export = data.export.object().unwrap_or_default();
    let state = data.game.object().or(export.game.object());
    End {
        reason: data.reason.text().map(str::to_owned),
        statistics: export.stats.object(),
        final_state: state.and_then(|state| state.into_final_state()),
    }
}
