//! What the keys do.

use bevy_app::{App, Update};
use bevy_ecs::prelude::*;
use minifb::Key;
use twinwell_bevy::{LocalMatch, Online, Playback, Turn, TwinwellPlugin};
use twinwell_core::Simulation;

use crate::{
    cpu,
    game::{Floe, SEATS, Stick},
    notices::{Notice, WAVE},
};

/// For each human: left, right, down, up and dash.
const BINDINGS: [[Key; 5]; 2] = [
    [Key::A, Key::D, Key::S, Key::W, Key::Space],
    [Key::Left, Key::Right, Key::Down, Key::Up, Key::Enter],
];
const SEAT_KEYS: [Key; SEATS] = [Key::Key1, Key::Key2, Key::Key3, Key::Key4];
const SEEK_FRAMES: u32 = 5 * Floe::FRAMES_PER_SECOND;

/// The window fills this in before each update.
#[derive(Resource, Default)]
pub struct Keys {
    pub held: Vec<Key>,
    pub just_pressed: Vec<Key>,
}

/// How many of this machine's players use the keyboard. The CPU plays for the others.
#[derive(Resource, Default)]
pub struct Humans(pub usize);

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Keys>()
        .init_resource::<Humans>()
        .add_plugins(TwinwellPlugin::new(read_stick))
        .add_systems(Update, (change_seats, control_room, control_playback));
}

fn read_stick(turn: Turn<Floe>, humans: Res<Humans>, keys: Res<Keys>) -> Stick {
    let Some(bindings) = BINDINGS.get(turn.player).filter(|_| turn.player < humans.0) else {
        return cpu::stick(turn.state, turn.seat);
    };
    let [left, right, down, up, dash] = bindings.map(|key| keys.held.contains(&key));
    Stick {
        x: i8::from(right) - i8::from(left),
        y: i8::from(up) - i8::from(down),
        dash,
    }
}

fn change_seats(mut local: If<ResMut<LocalMatch<Floe>>>, keys: Res<Keys>) -> Result {
    for (seat, key) in SEAT_KEYS.iter().enumerate() {
        if !keys.just_pressed.contains(key) || local.replay().ending().is_some() {
            continue;
        }
        match local.replay().occupants(u32::MAX)[seat] {
            Some(_) => local.leave(seat)?,
            None => local.join(seat, format!("Player {}", seat + 1))?,
        }
    }
    Ok(())
}

fn control_room(mut online: If<ResMut<Online<Floe>>>, keys: Res<Keys>, mut notice: ResMut<Notice>) {
    if keys.just_pressed.contains(&Key::R) {
        online.room().set_ready(true);
    }
    if keys.just_pressed.contains(&Key::H) {
        notice.0 = match online.room().send_to_all(WAVE) {
            Ok(()) => "You wave".into(),
            Err(error) => error.to_string(),
        };
    }
}

fn control_playback(mut playback: If<ResMut<Playback<Floe>>>, keys: Res<Keys>) {
    for key in &keys.just_pressed {
        let frame = playback.frame();
        let speed = playback.speed();
        let is_paused = playback.is_paused();
        match key {
            Key::Space => playback.set_paused(!is_paused),
            Key::Left => playback.seek(frame.saturating_sub(SEEK_FRAMES)),
            Key::Right => playback.seek(frame + SEEK_FRAMES),
            Key::Up => playback.set_speed((speed * 2.0).min(8.0)),
            Key::Down => playback.set_speed((speed / 2.0).max(0.125)),
            _ => {}
        }
    }
}
