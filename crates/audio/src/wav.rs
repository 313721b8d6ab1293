//! Renders a replay's sound to a WAV file.

use std::{
    io::{self, Write},
    ops::Range,
};

use twinwell_core::Simulation;
use twinwell_replay::Replay;
use twinwell_sim::{Event, Game, Mode, Outcome};

use crate::{
    Mood, Sound,
    effects::{Cue, Effect},
    mixer::Mixer,
    synth::{SAMPLES_PER_SECOND, Stereo},
};

const FRAME_SAMPLES: usize = (SAMPLES_PER_SECOND / Game::FRAMES_PER_SECOND) as usize;
const SAMPLE_BYTES: u32 = 4;
const FRAME_BYTES: u32 = FRAME_SAMPLES as u32 * SAMPLE_BYTES;
/// The part of the header that RIFF counts in the file's size.
const COUNTED_HEADER_BYTES: u32 = 36;
const MAX_FRAMES: u32 = (u32::MAX - COUNTED_HEADER_BYTES) / FRAME_BYTES;
/// Enough of a win or a loss to reach its last chord.
const FANFARE_FRAMES: u32 = 45;
const _: () = assert!(SAMPLES_PER_SECOND.is_multiple_of(Game::FRAMES_PER_SECOND));

/// Streams the sound of these frames as a 16-bit stereo WAV, exactly as long as they are.
/// `progress` is told after each frame how many have been written.
///
/// The range may run past the replay's end, and two more seconds let a win or a loss ring out. If
/// it stops too soon after the game does, that sound starts up to 45 frames early, to be heard.
///
/// # Errors
/// If `out` fails, or, before anything is written, if the sound would pass WAV's 4 GiB.
pub fn write_wav(
    replay: &Replay<Game>,
    frames: Range<u32>,
    out: impl Write,
    progress: &mut dyn FnMut(u32),
) -> io::Result<()> {
    let mut out = io::BufWriter::new(out);
    out.write_all(&header(frames.end.saturating_sub(frames.start))?)?;

    let setup = &replay.header().setup;
    let mut game = replay.header().start();
    play(replay, 0..frames.start, &mut game, &mut |_| {});
    let fanfare = fanfare(replay, frames.clone(), game);
    let mut mixer = Mixer::new();
    let mut samples = [Stereo::default(); FRAME_SAMPLES];
    for frame in frames.clone() {
        play(replay, frame..frame + 1, &mut game, &mut |event| {
            if let Some(cue) = Cue::of(&event, None, setup.mode == Mode::Duel) {
                mixer.play(cue);
            }
        });
        if let Some(fanfare) = &fanfare
            && fanfare.frame == frame
        {
            mixer.play(Cue::centred(Effect::Sound(fanfare.sound)));
        }
        if frame < replay.frames() && !game.is_over() {
            mixer.set_section(Some(Mood::of(setup, &game, None).section));
        } else {
            mixer.set_section(None);
        }
        mixer.render(&mut samples);
        if frame + 1 == frames.end {
            fade_out(&mut samples);
        }
        for side in samples.as_flattened() {
            let value = (side * f32::from(i16::MAX)).round() as i16;
            out.write_all(&value.to_le_bytes())?;
        }
        progress(frame + 1 - frames.start);
    }
    out.flush()
}

/// Unlike a `Playhead`, this keeps no snapshots, so memory stays flat.
fn play(replay: &Replay<Game>, frames: Range<u32>, game: &mut Game, events: &mut dyn FnMut(Event)) {
    for frame in frames.start..frames.end.min(replay.frames()) {
        game.step(
            &replay.header().setup,
            &[0, 1].map(|seat| replay.input(seat, frame)),
            events,
        );
    }
}

/// The sound of a game's ending.
struct Fanfare {
    frame: u32,
    sound: Sound,
}

/// `None` unless the game ends in this range.
fn fanfare(replay: &Replay<Game>, frames: Range<u32>, mut game: Game) -> Option<Fanfare> {
    if game.is_over() {
        return None;
    }
    play(replay, frames.clone(), &mut game, &mut |_| {});
    // A replay takes no side in a duel, so it always hears the winner.
    let sound = if game.outcome()? == Outcome::ToppedOut {
        Sound::Loss
    } else {
        Sound::Win
    };
    let latest = frames.end.saturating_sub(FANFARE_FRAMES).max(frames.start);
    let frame = (game.frame() - 1).min(latest);
    Some(Fanfare { frame, sound })
}

/// A file that stopped in mid-wave would end on a click.
fn fade_out(samples: &mut [Stereo; FRAME_SAMPLES]) {
    for (remaining, sample) in samples.iter_mut().rev().enumerate() {
        *sample = sample.map(|side| side * remaining as f32 / FRAME_SAMPLES as f32);
    }
}

/// Written by hand because WAV libraries seek back to fill in the sizes, which a pipe cannot.
fn header(frames: u32) -> io::Result<Vec<u8>> {
    if frames > MAX_FRAMES {
        let problem = format!(
            "a WAV file holds at most 4 GiB, which is {MAX_FRAMES} frames (6 hours 12 minutes), \
             not {frames}; export a shorter range"
        );
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, problem));
    }
    let data_bytes = frames * FRAME_BYTES;
    let format_bytes = 16_u32;
    let pcm = 1_u16;
    let channels = 2_u16;
    let bits = 16_u16;
    let fields: [&[u8]; _] = [
        b"RIFF",
        &(COUNTED_HEADER_BYTES + data_bytes).to_le_bytes(),
        b"WAVEfmt ",
        &format_bytes.to_le_bytes(),
        &pcm.to_le_bytes(),
        &channels.to_le_bytes(),
        &SAMPLES_PER_SECOND.to_le_bytes(),
        &(SAMPLES_PER_SECOND * SAMPLE_BYTES).to_le_bytes(),
        &(SAMPLE_BYTES as u16).to_le_bytes(),
        &bits.to_le_bytes(),
        b"data",
        &data_bytes.to_le_bytes(),
    ];
    Ok(fields.concat())
}
