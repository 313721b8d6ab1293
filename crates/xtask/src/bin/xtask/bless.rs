//! Remakes what the tests compare with, after a change that was meant. It leaves `frozen/` alone:
//! those files stand for the ones that users already have.

use std::{fs, path::Path, process::Command};

use anyhow::{Context, Result, bail, ensure};
use twinwell_core::Simulation;
use twinwell_replay::{Ending, Replay};
use twinwell_sim::Game;

/// Each older folder holds a format that this build reads but no longer writes.
const GOLDEN_FOLDER: &str = "replays/v1";

/// `only` is `replays` or `screens`; without it, both are remade.
pub(crate) fn run(only: Option<&str>) -> Result<()> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    match only {
        Some("replays") => replays(&root),
        Some("screens") => screens(&root),
        None => replays(&root).and_then(|()| screens(&root)),
        Some(other) => bail!("cannot bless {other:?}: name replays, screens, or nothing for both"),
    }
}

fn replays(root: &Path) -> Result<()> {
    let changed = remake_folder(&root.join(GOLDEN_FOLDER))?;
    println!("{changed} golden replays changed");
    let record = "run --quiet --package scramble -- record 1 examples/scramble/replays/chase.twr";
    succeed(cargo(root, record)).context("recording the example's replay")
}

fn screens(root: &Path) -> Result<()> {
    let mut test = cargo(root, "test --quiet --test screens -- --ignored");
    test.env("BLESS", "1").env_remove("SCREENS");
    succeed(test).context("drawing the screens, which needs a GPU or mesa-vulkan-drivers")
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
    let (mut new, mut game) = (old.branch(0, header.origin), header.start());
    while new.frames() < old.frames() && !game.is_over() {
        let inputs = [0, 1].map(|seat| old.input(seat, new.frames()));
        game.step(&header.setup, &inputs, &mut |_| {});
        new.push(&inputs, &game);
    }
    let stopped = old.ending().filter(|&ending| ending != Ending::Finished);
    new.finish(stopped.unwrap_or(Ending::FrameLimit), &game);
    new
}

fn cargo(root: &Path, arguments: &str) -> Command {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(root).args(arguments.split(' '));
    cargo
}

fn succeed(mut command: Command) -> Result<()> {
    let status = command.status()?;
    ensure!(status.success(), "cargo failed: {status}");
    Ok(())
}

#[cfg(test)]
mod tests {
    use twinwell_replay::Header;
    use twinwell_sim::{Mode, Setup};
    use twinwell_xtask::GOLDEN;

    use super::*;

    #[test]
    fn only_stale_replays_change_and_never_through_a_link() {
        let (golden, frozen) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        for (index, (_, bytes)) in GOLDEN.iter().enumerate() {
            fs::write(golden.path().join(format!("{index}.twr")), bytes).unwrap();
        }
        let mut stale = Replay::<Game>::new(Header::new(Setup::new(Mode::Sprint), 1)).unwrap();
        stale.finish(
            Ending::FrameLimit,
            &Game::start(&Setup::new(Mode::Sprint), 2),
        );
        let paths = [&golden, &frozen].map(|folder| folder.path().join("stale.twr"));
        paths.iter().for_each(|path| stale.save(path).unwrap());
        #[cfg(unix)]
        std::os::unix::fs::symlink(&paths[1], golden.path().join("link.twr")).unwrap();

        assert_eq!(remake_folder(golden.path()).unwrap(), 1);
        let verifies = paths.map(|path| Replay::<Game>::open(path).unwrap().verify().is_ok());
        assert_eq!(verifies, [true, false]);
    }
}
