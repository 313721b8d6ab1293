//! A game is not lost when its folder cannot be written.

use std::{path::Path, sync::Arc};

use twinwell_replay::{Ending, Header, Replay};
use twinwell_sim::{Game, Mode, Setup};
use twinwell_storage::{Destination, Memory, Saver, SharedStorage};

#[test]
fn a_replay_goes_to_the_spare_folder_when_its_own_is_full() {
    let memory = Memory::default();
    memory.set_full_folder(Some(Path::new("data")));
    let storage: SharedStorage = Arc::new(memory);

    let mut replay = Replay::<Game>::new(Header::new(Setup::new(Mode::Sprint), 1)).unwrap();
    let game = replay.header().start();
    let mut saver = Saver::start(Destination::library(&storage), &replay);
    replay.finish(Ending::FrameLimit, &game);
    saver.update(&replay, &game);

    let path = saver.path().unwrap().to_owned();
    assert!(path.starts_with("spare"), "{}", path.display());
    assert_eq!(
        storage.open_replay(&path).unwrap().replay.ending(),
        Some(Ending::FrameLimit)
    );
    let warnings = saver.take_warnings();
    assert!(
        warnings.last().unwrap().ends_with("instead"),
        "{warnings:?}"
    );
}
