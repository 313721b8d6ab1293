use serde_json::Value;
use twinwell_core::Simulation;
use twinwell_input::Key;
use twinwell_replay::Ending;
use twinwell_sim::{Game, Handling, HeldKeys, TICKS_PER_FRAME};

use super::{
    Script, ScriptHandling, ScriptPlayer,
    values::{Column, Direction, Row, Sdf, Tenths, Word},
};
use crate::Replay;

/// A script that plays the same game.
pub fn from_replay(replay: &Replay) -> String {
    let (header, setup) = (replay.header(), &replay.header().setup);
    let row = |y| Row(std::array::from_fn(|x| setup.board.cell(x, y)));
    let script = Script {
        version: Some(Game::VERSION),
        mode: setup.mode,
        seed: header.seed,
        frames: Some(replay.frames()),
        forfeit: if let Some(Ending::Forfeit(seat)) = replay.ending() {
            Some(seat)
        } else {
            None
        },
        kicks: setup.kicks,
        countdown: setup.countdown_frames,
        first_to: Some(setup.first_to).filter(|&rounds| rounds != 1),
        rules: setup.rules,
        queue: Word(setup.queue().to_vec()),
        board: (0..setup.board.height()).rev().map(row).collect(),
        players: (0..setup.mode.players())
            .map(|seat| player(replay, seat))
            .collect(),
    };
    let mut text = String::new();
    lay_out(
        &serde_json::to_value(script).unwrap_or_default(),
        0,
        &mut text,
    );
    text
}

fn player(replay: &Replay, seat: usize) -> ScriptPlayer {
    let setup = &replay.header().setup;
    let from_spawn =
        |frame: u32| frame.min(Replay::MAX_FRAMES) as i32 - i32::from(setup.countdown_frames);
    let recorded = setup
        .recorded
        .filter(|recorded| usize::from(recorded.seat) == seat);
    let mut player = ScriptPlayer {
        name: Some(replay.header().names[seat].clone()),
        handling: handling(setup.handling[seat]),
        held: held(setup.held[seat]),
        keys: Vec::new(),
        holes: Vec::new(),
        recorded_from: recorded.map(|recorded| from_spawn(recorded.from_frame)),
        receives: Vec::new(),
    };
    for frame in 0..replay.frames() {
        let (input, frame) = (replay.input(seat, frame), from_spawn(frame));
        for edge in input.edges() {
            let time = Tenths(frame * TICKS_PER_FRAME as i32 + edge.tick() as i32);
            let direction = if edge.action().is_press() {
                Direction::Down
            } else {
                Direction::Up
            };
            player
                .keys
                .extend(Key::of(edge.action()).map(|key| (time, key, direction)));
        }
        player
            .holes
            .extend((input.hole() != 0).then_some((frame, Column(input.hole()))));
        player.receives.extend(
            input
                .received()
                .map(|(lines, hole)| (frame, lines, Column(hole))),
        );
    }
    player
}

fn handling(handling: Handling) -> ScriptHandling {
    let tenths = |value: u16| Tenths(value.into());
    ScriptHandling {
        das: Some(tenths(handling.das_ticks)),
        arr: Some(tenths(handling.arr_ticks)),
        dcd: Some(tenths(handling.dcd_ticks)),
        sdf: Some(Sdf(handling.sdf_tenths.map(tenths))),
        guard: Some(tenths(handling.guard_ticks)),
    }
}

fn held(keys: HeldKeys) -> Vec<(Key, Tenths)> {
    let mut listed = [
        (Key::Left, keys.left),
        (Key::Right, keys.right),
        (Key::Soft, keys.soft.then_some(0)),
    ];
    if !keys.right_active {
        listed.swap(0, 1);
    }
    listed
        .into_iter()
        .filter_map(|(key, charge)| Some((key, Tenths(charge?.into()))))
        .collect()
}

/// Indents as usual, but keeps each key press on one line.
fn lay_out(value: &Value, depth: usize, text: &mut String) {
    let is_nested = |item: &Value| item.is_array() || item.is_object();
    let (brackets, items): (_, Vec<_>) = match value {
        Value::Object(fields) if fields.values().any(is_nested) => (
            ['{', '}'],
            fields
                .iter()
                .map(|(name, field)| (format!("\"{name}\": "), field))
                .collect(),
        ),
        Value::Array(items) if items.iter().any(is_nested) || depth == 1 => (
            ['[', ']'],
            items.iter().map(|item| (String::new(), item)).collect(),
        ),
        _ => return text.push_str(&value.to_string()),
    };
    text.push(brackets[0]);
    for (index, (name, item)) in items.into_iter().enumerate() {
        text.extend([
            if index > 0 { ",\n" } else { "\n" },
            &" ".repeat(depth + 1),
            &name,
        ]);
        lay_out(item, depth + 1, text);
    }
    text.extend(["\n", &" ".repeat(depth)]);
    text.push(brackets[1]);
}
