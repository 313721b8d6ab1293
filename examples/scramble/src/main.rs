//! Records, seeks and plays Scramble online, with CPU players.

use std::{
    error::Error,
    process::ExitCode,
    time::{Duration, Instant},
};

use scramble::{Rules, Scramble};
use twinwell_core::Simulation;
use twinwell_netplay::{Address, Profile, Room, WebRtc};
use twinwell_replay::{Ending, Header, Playhead, Replay};

const RULES: Rules = Rules { seconds: 8 };
const USAGE: &str = "usage: scramble record SEED FILE | show FILE FRAME | online RELAY ROOM FILE
       scramble verify PATH... | diff A B | trace FILE | info FILE
       scramble fuzz | shrink FILE | soak";

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args_os()
        .skip(1)
        .map(|word| word.to_string_lossy().into_owned())
        .collect();
    let result = match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["record", seed, file] => record(seed, file),
        ["show", file, frame] => show(file, frame),
        ["online", relay, room, file] => online(relay, room, file),
        [
            "verify" | "diff" | "trace" | "info" | "fuzz" | "shrink" | "soak",
            ..,
        ] => {
            return twinwell_netplay::tool::run::<Scramble>(std::env::args_os());
        }
        _ => Err(USAGE.into()),
    };
    match result {
        Ok(last_state) => {
            println!("{last_state}");
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("{error}");
            ExitCode::from(2)
        }
    }
}

fn record(seed: &str, file: &str) -> Result<Scramble, Box<dyn Error>> {
    let mut replay = Replay::<Scramble>::with_checkpoints(Header::new(RULES, seed.parse()?), 1)?;
    let mut game = replay.header().start();
    while !game.is_over() {
        let inputs = [0, 1, 2].map(|seat| game.chase(seat));
        game.step(&RULES, &inputs, &mut |()| {});
        replay.push(&inputs, &game);
    }
    replay.finish(Ending::Finished, &game);
    replay.save(file)?;
    Ok(game)
}

fn show(file: &str, frame: &str) -> Result<Scramble, Box<dyn Error>> {
    let replay = Replay::<Scramble>::open(file)?;
    let mut playhead = Playhead::new(&replay);
    playhead.seek(&replay, frame.parse()?);
    Ok(playhead.state().clone())
}

fn online(relay: &str, code: &str, file: &str) -> Result<Scramble, Box<dyn Error>> {
    let transport = WebRtc::join(&Address::room(&[relay], code)?)?;
    let mut room = Room::<Scramble>::join(transport, &Profile::new("CPU", RULES))?;
    let clock = Instant::now();
    room.set_ready(true);
    loop {
        room.update(clock.elapsed(), |turn| turn.state.chase(turn.seat))?;
        if room.can_leave()
            && let Some(session) = room.session()
        {
            session.replay().save(file)?;
            return Ok(session.state().clone());
        }
        std::thread::sleep(Duration::from_millis(2));
    }
}
