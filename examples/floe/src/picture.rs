//! Draws the match, blended between its last two states, with a ripple for each effect.

use bevy_app::{App, PostUpdate, Update};
use bevy_ecs::prelude::*;
use bevy_time::Time;
use rapier2d::prelude::{Pose, RigidBody, Vector};
use twinwell_bevy::{Effect, EffectStatus, LocalMatch, Online, Playback, View};
use twinwell_text::printable;

use crate::{
    canvas::Canvas,
    game::{BLOCK_SIDE, Event, FLOE_RADIUS, Floe, PUCK_RADIUS, SEATS},
    notices::Notice,
};

const WATER: u32 = 0x0B_2540;
const ICE: u32 = 0xDD_EEF6;
const BLOCK: u32 = 0x8F_BFD9;
const WHITE: u32 = 0xFF_FFFF;
const SEAT_COLOURS: [u32; SEATS] = [0xE8_5D4A, 0x3D_8BFD, 0x3F_B56B, 0xE0_A020];
const RIPPLE_SECONDS: f32 = 0.5;

#[derive(Component)]
struct Ripple {
    effect: u64,
    middle: Vector,
    widest: f32,
    colour: u32,
    seconds: f32,
}

/// Only an app that has a [`Canvas`] draws.
pub(crate) fn plugin(app: &mut App) {
    let drawing = (draw_ice, draw_match, draw_ripples, draw_help).chain();
    app.add_systems(Update, (start_ripples, age_ripples).chain())
        .add_systems(PostUpdate, drawing.run_if(resource_exists::<Canvas>));
}

fn start_ripples(
    mut effects: MessageReader<Effect<Floe>>,
    view: Option<Res<View<Floe>>>,
    ripples: Query<(Entity, &Ripple)>,
    mut commands: Commands,
) {
    for effect in effects.read() {
        if effect.status == EffectStatus::New
            && let Some(ripple) = view.as_ref().and_then(|view| ripple(effect, view.state()))
        {
            commands.spawn(ripple);
        } else if effect.status == EffectStatus::Cancelled
            && let Some((entity, _)) = ripples.iter().find(|(_, it)| it.effect == effect.id)
        {
            commands.entity(entity).despawn();
        }
    }
}

fn ripple(effect: &Effect<Floe>, game: &Floe) -> Option<Ripple> {
    let (middle, widest, colour) = match effect.event {
        Event::Dash { seat } => (game.puck_position(seat)?, 1.2, SEAT_COLOURS[seat]),
        Event::Splash { seat, .. } => (game.puck_position(seat)?, 2.5, SEAT_COLOURS[seat]),
        Event::Bump { seats: [a, b] } => {
            let between = game.puck_position(a)?.midpoint(game.puck_position(b)?);
            (between, 1.5, WATER)
        }
    };
    Some(Ripple {
        effect: effect.id,
        middle,
        widest,
        colour,
        seconds: 0.0,
    })
}

fn age_ripples(time: Res<Time>, mut ripples: Query<(Entity, &mut Ripple)>, mut commands: Commands) {
    for (entity, mut ripple) in &mut ripples {
        ripple.seconds += time.delta_secs();
        if ripple.seconds > RIPPLE_SECONDS {
            commands.entity(entity).despawn();
        }
    }
}

fn draw_ice(mut canvas: ResMut<Canvas>) {
    canvas.fill(WATER);
    canvas.disc(Vector::ZERO, FLOE_RADIUS, ICE);
}

fn draw_match(view: If<Res<View<Floe>>>, mut canvas: ResMut<Canvas>) {
    let (before, game) = (view.previous(), view.state());
    for (was, is) in before.blocks().into_iter().zip(game.blocks()) {
        if let Some(pose) = blend(was, is, view.fraction()) {
            canvas.square(pose, BLOCK_SIDE, BLOCK);
        }
    }

    canvas.text(0, &format!("{} s", game.seconds_left()), WHITE);
    for (seat, colour) in SEAT_COLOURS.into_iter().enumerate() {
        if let Some(pose) = blend(before.puck(seat), game.puck(seat), view.fraction()) {
            canvas.disc(pose.translation, PUCK_RADIUS, colour);
            if game.can_dash(seat) {
                canvas.disc(pose.translation, PUCK_RADIUS / 3.0, WHITE);
            }
        }
        if let Some(points) = game.points(seat) {
            let name = printable(view.name(seat).unwrap_or_default());
            let is_ours = view.local_seats().contains(&seat);
            let mark = if is_ours { "*" } else { "" };
            canvas.text(1 + seat as i32, &format!("{points} {name}{mark}"), colour);
        }
    }
}

/// A body that has just landed has no earlier pose, and is drawn where it is.
fn blend(was: Option<&RigidBody>, is: Option<&RigidBody>, fraction: f32) -> Option<Pose> {
    let is = is?.position();
    Some(was.map_or(*is, |was| was.position().lerp(is, fraction)))
}

fn draw_ripples(ripples: Query<&Ripple>, mut canvas: ResMut<Canvas>) {
    for ripple in &ripples {
        let radius = ripple.widest * ripple.seconds / RIPPLE_SECONDS;
        canvas.ring(ripple.middle, radius, ripple.colour);
    }
}

fn draw_help(
    local: Option<Res<LocalMatch<Floe>>>,
    online: Option<ResMut<Online<Floe>>>,
    playback: Option<Res<Playback<Floe>>>,
    notice: Res<Notice>,
    mut canvas: ResMut<Canvas>,
) {
    let mut help = String::new();
    if local.is_some() {
        help = "WASD and Space, arrows and Enter   1 to 4: join or leave".into();
    } else if let Some(mut online) = online {
        let room = online.room();
        help = match room.session() {
            Some(session) if session.replay().ending().is_some() => "R: play again".into(),
            Some(session) if session.paused().is_some() => "Waiting for a player".into(),
            Some(session) => format!("WASD and Space   H: wave   {} ms", session.stats().ping_ms),
            None if room.broadcast().is_some() => "Spectating".into(),
            None => format!("Waiting. Players in the room: {}", room.members().len()),
        };
    } else if let Some(playback) = playback {
        let speed = playback.speed();
        help = format!("Space: pause   Left, Right: seek   Up, Down: speed ({speed}x)");
        let frames = playback.replay().frames().max(1);
        canvas.progress(playback.frame() as f32 / frames as f32, BLOCK);
    }
    canvas.text(Canvas::LINES - 3, &printable(&notice.0), WHITE);
    canvas.text(Canvas::LINES - 2, &help, BLOCK);
}
