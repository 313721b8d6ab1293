//! One player's part of a round, gathered from either layout.

use std::mem;

use super::{
    events::{End, Event, Kind},
    json::Json,
    layout::{Entry, GameFields},
    options::{Options, Settings},
};
use crate::{
    Action, Engine, Seat, Stop,
    record::Recorded,
    setup::{MAX_ACTIONS_IN_A_FRAME, MAX_FRAMES},
};

/// TETR.IO changed its holes on 2025-05-06 at 19:00 UTC, and kept the engine's version.
const CANCELLING_MOVES_HOLE_SINCE: u64 = 1_746_558_000;

pub(super) struct Recording {
    pub(super) seat: Seat,
    /// Each with its frame, in order.
    pub(super) actions: Vec<(u32, Action)>,
    pub(super) recorded: Recorded,
}

/// Returns the player's name, and their recording or the reason why it is refused.
pub(super) fn read(entry: Entry, date: Option<u64>) -> (Option<String>, Result<Recording, String>) {
    let mut game = entry.game.unwrap_or_default();
    let Some(options) = take_options(&mut game) else {
        return (entry.name, Err("a player's game is missing".to_owned()));
    };
    let name = entry.name.or(options.username);
    let settings = options.settings;
    (
        name,
        settings.and_then(|settings| recording(*game, *settings, date)),
    )
}

fn take_options(game: &mut GameFields) -> Option<Box<Options>> {
    if let Some(options) = mem::take(&mut game.options).object() {
        return Some(options);
    }
    let Json::List(events) = &mut game.events else {
        return None;
    };
    let has_options = |event: &Event| matches!(event.kind, Kind::Options(_));
    match events.remove(events.iter().position(has_options)?).kind {
        Kind::Options(options) => Some(options),
        _ => None,
    }
}

fn recording(game: GameFields, settings: Settings, date: Option<u64>) -> Result<Recording, String> {
    let mut rules = settings.rules;
    if let Some(date) = date {
        rules.garbage.cancelling_moves_hole = date >= CANCELLING_MOVES_HOLE_SINCE;
    }

    let mut actions = Vec::new();
    let mut last_frame = game.frames.whole();
    let mut end = End::default();
    let mut events = game
        .events
        .list()
        .ok_or("a game has no events")?
        .into_iter();
    for Event { frame, kind } in &mut events {
        match kind {
            Kind::Action(mut action) => {
                if let Action::Garbage(incoming) = &mut action
                    && rules.engine != Engine::V15
                {
                    incoming.hole = None;
                }
                actions.push((frame, action));
            }
            Kind::End(found) => {
                last_frame = Some(frame);
                end = *found;
                break;
            }
            Kind::Damaged(problem) => return Err(format!("in frame {frame}, {problem}")),
            Kind::Options(_) | Kind::Unused => {}
        }
    }
    let last_frame = last_frame.ok_or("a game has no end")?;
    // A few events may follow the end. Without a final state, the statistics were taken after
    // those, and count garbage that they confirm.
    if end.final_state.is_none() {
        for event in events {
            if let Kind::Action(action @ (Action::Garbage(_) | Action::Confirm { .. })) = event.kind
            {
                actions.push((last_frame, action));
            }
        }
    }
    check_frames(&actions, last_frame)?;

    let results = game.results.object().unwrap_or_default();
    let reason = results.gameoverreason.text().or(end.reason.as_deref());
    let stop = match reason {
        Some("winner") => Stop::Won,
        Some("topout" | "topout_clear" | "garbagesmash" | "clear") => Stop::ByTheRules,
        _ => Stop::Left,
    };
    let statistics = results.stats.object().or(end.statistics);
    Ok(Recording {
        seat: Seat {
            seed: settings.seed,
            rules,
            handling: settings.handling,
            last_frame,
            stop,
        },
        actions,
        recorded: Recorded {
            statistics: statistics.unwrap_or_default().0,
            reason: reason.map(|reason| format!("{reason:.40}")),
            final_state: end.final_state,
        },
    })
}

fn check_frames(actions: &[(u32, Action)], last_frame: u32) -> Result<(), String> {
    if last_frame >= MAX_FRAMES {
        return Err("it is over the limit of 12 hours".to_owned());
    }
    let mut earliest = 0;
    for same_frame in actions.chunk_by(|first, second| first.0 == second.0) {
        let frame = same_frame[0].0;
        if !(earliest..=last_frame).contains(&frame) {
            return Err(format!("an event of frame {frame} is out of order"));
        }
        if same_frame.len() > MAX_ACTIONS_IN_A_FRAME {
            return Err(format!("frame {frame} is over the limit of 256 events"));
        }
        earliest = frame;
    }
    Ok(())
}
