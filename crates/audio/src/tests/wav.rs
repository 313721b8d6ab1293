use std::{io, ops::Range};

use twinwell_core::Simulation;
use twinwell_replay::{Header, Replay};
use twinwell_sim::{Action, Edge, Game, Input, Mode, Setup};

use super::{amplitude, hz};
use crate::write_wav;

const FRAME_VALUES: usize = 2 * 800;

/// The first seat drops a piece every ten frames until it tops out.
fn topping_out(mode: Mode) -> Replay<Game> {
    let setup = Setup::new(mode);
    let mut game = Game::start(&setup, 1);
    let mut replay = Replay::new(Header::new(setup.clone(), 1)).unwrap();
    while !game.is_over() {
        let mut inputs = [Input::default(); 2];
        if game.frame() % 10 == 9 {
            inputs[0].push(Edge::new(0, Action::HardDrop));
        }
        game.step(&setup, &inputs, &mut |_| {});
        replay.push(&inputs, &game);
    }
    replay
}

fn export(replay: &Replay<Game>, frames: Range<u32>) -> Vec<u8> {
    let mut bytes = Vec::new();
    write_wav(replay, frames, &mut bytes, &mut |_| {}).unwrap();
    bytes
}

fn decode(bytes: &[u8]) -> Vec<i16> {
    hound::WavReader::new(bytes)
        .unwrap()
        .into_samples()
        .map(Result::unwrap)
        .collect()
}

fn loudness(values: &[i16]) -> f64 {
    values
        .iter()
        .map(|&value| f64::from(value).abs())
        .sum::<f64>()
        / values.len() as f64
}

#[test]
fn it_is_16_bit_stereo_and_exactly_as_long_as_its_frames() {
    let replay = topping_out(Mode::Duel);
    for frames in [
        0..0,
        20..50,
        replay.frames() - 5..replay.frames() + 5,
        u32::MAX - 1..u32::MAX,
    ] {
        let mut bytes = Vec::new();
        let mut told = Vec::new();
        write_wav(&replay, frames.clone(), &mut bytes, &mut |done| {
            told.push(done)
        })
        .unwrap();
        let spec = hound::WavReader::new(&bytes[..]).unwrap().spec();
        assert_eq!(spec.channels, 2);
        assert_eq!(spec.bits_per_sample, 16);
        assert_eq!(spec.sample_rate, 48_000);
        assert_eq!(decode(&bytes).len(), frames.len() * FRAME_VALUES);
        assert_eq!(bytes.len(), 44 + 2 * frames.len() * FRAME_VALUES);
        assert!(told.into_iter().eq(1..=frames.len() as u32));
    }
}

#[test]
fn it_is_the_same_each_time() {
    let replay = topping_out(Mode::Duel);
    let bytes = export(&replay, 0..replay.frames());
    assert!(loudness(&decode(&bytes)) > 1000.0);
    assert!(bytes == export(&replay, 0..replay.frames()));
}

#[test]
fn a_win_rings_out_in_major_and_a_loss_in_minor() {
    let f_sharp = 66;
    let f = 53;
    for (mode, third, other) in [
        (Mode::Duel, f_sharp, f + 12),
        (Mode::Marathon, f, f_sharp - 12),
    ] {
        let replay = topping_out(mode);
        let end = replay.frames();
        let sound = decode(&export(&replay, end - 1..end + 70));
        let chord = sound[40 * FRAME_VALUES..].as_chunks::<2>().0;
        let chord: Vec<_> = chord.iter().map(|sample| sample.map(f32::from)).collect();
        let [third, other] = [third, other].map(|key| amplitude(&chord, hz(key)));
        assert!(
            third > 300.0 && third > 3.0 * other,
            "{mode:?}: {third} against {other}"
        );
        assert_eq!(loudness(&decode(&export(&replay, end..end + 70))), 0.0);
    }
}

#[test]
fn a_range_that_stops_with_the_game_still_has_its_ending() {
    let replay = topping_out(Mode::Duel);
    let end = replay.frames();
    let [short, whole] = [end - 1, end].map(|last| decode(&export(&replay, end - 60..last)));
    let parting = short.iter().zip(&whole).position(|(a, b)| a != b).unwrap();
    assert_eq!(parting / FRAME_VALUES, 15);
}

#[test]
fn memory_does_not_grow_with_length() {
    let replay = topping_out(Mode::Duel);
    let [short, long] = [10, 600].map(|frames| {
        let export = || write_wav(&replay, 0..frames, io::sink(), &mut |_| {}).unwrap();
        allocation_counter::measure(export).bytes_max
    });
    assert_eq!(short, long);
}

#[test]
fn more_than_4_gib_is_refused_before_anything_is_written() {
    let replay = topping_out(Mode::Duel);
    let attempt = |frames| {
        let mut room = [0; 100];
        (
            write_wav(&replay, 0..frames, &mut room[..], &mut |_| {}).unwrap_err(),
            room,
        )
    };
    let (error, room) = attempt(1_342_178);
    assert!(error.to_string().contains("4 GiB"), "{error}");
    assert_eq!(room, [0; 100]);
    assert_eq!(attempt(1_342_177).0.kind(), io::ErrorKind::WriteZero);
}
