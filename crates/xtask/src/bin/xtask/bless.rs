//! Remakes what the tests compare with, after a change that was meant. It leaves `frozen/` alone:
//! those files stand for the ones that users already have.

use std::{fs, path::Path};

use anyhow::{Context, Result};
use twinwell_core::Simulation;
use twinwell_replay::{Ending, Replay};
use twinwell_sim::Game;

use crate::workspace;

/// Each older folder holds a format that this build reads but no longer writes.
const GOLDEN_FOLDER: &str = "replays/v1";

#[derive(Clone, Copy, clap::ValueEnum)]
pub(crate) enum Kind {
    Replays,
    Screens,
}

pub(crate) fn run(only: Option<Kind>) -> Result<()> {
    match only {
        Some(Kind::Replays) => remake_replays(),
        Some(Kind::Screens) => remake_screens(),
        None => {
            remake_replays()?;
            remake_screens()
        }
    }
}

fn remake_replays() -> Result<()> {
    let changed = remake_folder(&workspace::root().join(GOLDEN_FOLDER))?;
    println!("{changed} golden replays changed");
    let record = "run --quiet --package scramble -- record 1 examples/scramble/replays/chase.twr";
    workspace::run(&mut workspace::cargo(record)).context("recording the example's replay")
}

fn remake_screens() -> Result<()> {
    let mut test = workspace::cargo("test --quiet --test screens -- --ignored");
    test.env("BLESS", "1").env_remove("SCREENS");
    workspace::run(&mut test)
        .context("drawing the screens, which needs a GPU or mesa-vulkan-drivers")
}

/// Returns how many files changed.
fn remake_folder(folder: &Path) -> Result<usize> {
    let mut changed = 0;
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        // A link could lead into `frozen/`.
        if path.is_symlink() || path.extension().is_none_or(|extension| extension != "twr") {
            continue;
        }
        let old = Replay::open(&path).with_context(|| path.display().to_string())?;
        let new = remake(&old);
        if new.to_bytes()? != fs::read(&path)? {
            new.save(&path)?;
            changed += 1;
        }
    }
    Ok(changed)
}

/// The same setup and keys, with this build's checksums and result.
fn remake(old: &Replay<Game>) -> Replay<Game> {
    let header = old.header();
    let mut new = old.branch(0, header.origin);
    let mut game = header.start();
    while new.frames() < old.frames() && !game.is_over() {
        let inputs = [0, 1].map(|seat| old.input(seat, new.frames()));
        game.step(&header.setup, &inputs, &mut |_| {});
        new.push(&inputs, &game);
    }
    let stopped = old.ending().filter(|&ending| ending != Ending::Finished);
    new.finish(stopped.unwrap_or(Ending::FrameLimit), &game);
    new
}

#[cfg(test)]
mod tests {
    use twinwell_replay::Header;
    use twinwell_sim::{Mode, Setup};
    use twinwell_xtask::GOLDEN;

    use super::*;

    #[test]
    fn only_stale_replays_change_and_never_through_a_link() {
        let golden = tempfile::tempdir().unwrap();
        let frozen = tempfile::tempdir().unwrap();
        for (index, replay) in GOLDEN.iter().enumerate() {
            fs::write(golden.path().join(format!("{index}.twr")), replay.bytes).unwrap();
        }
        let mut stale = Replay::<Game>::new(Header::new(Setup::new(Mode::Sprint), 1)).unwrap();
        stale.finish(
            Ending::FrameLimit,
            &Game::start(&Setup::new(Mode::Sprint), 2),
        );
        let paths = [&golden, &frozen].map(|folder| folder.path().join("stale.twr"));
        for path in &paths {
            stale.save(path).unwrap();
        }
        #[cfg(unix)]
        std::os::unix::fs::symlink(&paths[1], golden.path().join("link.twr")).unwrap();

        assert_eq!(remake_folder(golden.path()).unwrap(), 1);
        let verifies = paths.map(|path| Replay::<Game>::open(path).unwrap().verify().is_ok());
        assert_eq!(verifies, [true, false]);
    }
}
