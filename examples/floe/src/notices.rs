//! The line of text that says what happened last.

use bevy_app::{App, Update};
use bevy_ecs::prelude::*;
use twinwell_bevy::{MatchEnded, MatchStarted, PeerMessage, Problem, SeatChanged};

use crate::game::Floe;

/// The one message that Floe's players can send each other.
pub(crate) const WAVE: &[u8] = b"wave";

#[derive(Resource, Default)]
pub struct Notice(pub String);

pub(crate) fn plugin(app: &mut App) {
    let systems = (note_start, note_seats, note_waves, note_end, note_problems);
    app.init_resource::<Notice>()
        .add_systems(Update, systems.chain());
}

fn note_start(mut starts: MessageReader<MatchStarted>, mut notice: ResMut<Notice>) {
    for _ in starts.read() {
        notice.0.clear();
    }
}

fn note_seats(mut changes: MessageReader<SeatChanged>, mut notice: ResMut<Notice>) {
    for change in changes.read() {
        notice.0 = match &change.joiner {
            Some(name) => format!("{name} has joined"),
            None => format!("Seat {} is free", change.seat + 1),
        };
    }
}

fn note_waves(mut messages: MessageReader<PeerMessage>, mut notice: ResMut<Notice>) {
    for PeerMessage(message) in messages.read() {
        if message.bytes == WAVE {
            let name = message.name.as_deref().unwrap_or("A spectator");
            notice.0 = format!("{name} waves");
        }
    }
}

fn note_end(mut ends: MessageReader<MatchEnded<Floe>>, mut notice: ResMut<Notice>) {
    for end in ends.read() {
        notice.0 = match &end.file {
            Some(file) => format!("The match is over. Its replay is {}", file.display()),
            None => "The match is over".into(),
        };
    }
}

fn note_problems(mut problems: MessageReader<Problem>, mut notice: ResMut<Notice>) {
    for problem in problems.read() {
        notice.0 = problem.to_string();
        eprintln!("{problem}");
    }
}
