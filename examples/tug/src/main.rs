use std::{env, error::Error, fs, process::ExitCode};

use tug::Tug;
use twinwell_core::Simulation;
use twinwell_replay::{Ending, Header, Replay};

fn main() -> Result<ExitCode, Box<dyn Error>> {
    // With arguments, this is your game's own `verify`, `fuzz`, `soak` and more.
    if env::args_os().len() > 1 {
        return Ok(twinwell_netplay::tool::run::<Tug>(env::args_os()));
    }

    let mut replay = Replay::<Tug>::new(Header::new((), 7))?;
    let mut game = replay.header().start();
    while !game.is_over() {
        let frame = replay.frames();
        let pulls = [frame % 20 == 0, frame % 90 == 0];
        game.step(&(), &pulls, &mut |_| {});
        replay.push(&pulls, &game);
    }
    replay.finish(Ending::Finished, &game);
    fs::create_dir_all("replays")?;
    replay.save("replays/tug.twr")?;
    Ok(ExitCode::SUCCESS)
}
