//! Storage in a browser. Each file is one item of `localStorage`, with one character for each byte.

use std::{
    io::{self, ErrorKind},
    path::{Path, PathBuf},
};

use twinwell_core::Simulation;
use twinwell_replay::{Error, Opened};
use twinwell_sim::Game;

use crate::Replay;

pub fn config_folder() -> PathBuf {
    data_folder()
}

/// Other sites on the same host share the storage.
pub fn data_folder() -> PathBuf {
    "twinwell".into()
}

pub(crate) fn spare_folder() -> PathBuf {
    data_folder()
}

fn storage() -> io::Result<web_sys::Storage> {
    let storage = web_sys::window().and_then(|window| window.local_storage().ok().flatten());
    storage.ok_or_else(|| io::Error::other("this browser blocks the page's storage"))
}

/// `None` if it holds more than `limit` bytes.
pub fn read(path: &Path, limit: usize) -> io::Result<Option<Vec<u8>>> {
    let item = storage()?.get_item(&path.to_string_lossy()).ok().flatten();
    let bytes: Vec<_> = item
        .ok_or(ErrorKind::NotFound)?
        .chars()
        .map(|it| it as u8)
        .collect();
    Ok((bytes.len() <= limit).then_some(bytes))
}

pub fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let item: String = bytes.iter().copied().map(char::from).collect();
    let full = "the browser's storage is full; download and delete some replays";
    storage()?
        .set_item(&path.to_string_lossy(), &item)
        .map_err(|_| io::Error::other(full))
}

pub fn remove(path: &Path) -> io::Result<()> {
    storage()?
        .remove_item(&path.to_string_lossy())
        .map_err(|_| ErrorKind::Other.into())
}

/// Newest first, since replays' names start with their date.
pub fn list(folder: &Path) -> Vec<PathBuf> {
    let Ok(storage) = storage() else {
        return Vec::new();
    };
    let keys = (0..storage.length().unwrap_or(0)).filter_map(|index| storage.key(index).ok()?);
    let mut paths: Vec<_> = keys
        .map(PathBuf::from)
        .filter(|path| path.parent() == Some(folder))
        .collect();
    paths.sort_by(|a, b| b.cmp(a));
    paths
}

pub fn open_replay(path: &Path) -> Result<Opened<Game>, Error> {
    Opened::from_bytes(&read(path, usize::MAX)?.unwrap_or_default())
}

/// Stands in for `twinwell_replay::Journal`. An item cannot be appended to, so it is written whole.
pub struct Journal {
    path: PathBuf,
    /// `None` after an error.
    due_frame: Option<u32>,
}

impl Journal {
    pub fn create(path: impl AsRef<Path>, replay: &Replay) -> Result<Self, Error> {
        let mut journal = Self {
            path: path.as_ref().into(),
            due_frame: Some(0),
        };
        journal.update(replay).map(|()| journal)
    }

    pub fn create_in(folder: impl AsRef<Path>, stem: &str, replay: &Replay) -> Result<Self, Error> {
        let (mut path, mut number) = (folder.as_ref().join(format!("{stem}.twr")), 1);
        while read(&path, 0).is_ok() {
            number += 1;
            path.set_file_name(format!("{stem}-{number}.twr"));
        }
        Self::create(path, replay)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn update(&mut self, replay: &Replay) -> Result<(), Error> {
        let frames = replay.frames();
        if self.due_frame.take_if(|due| *due <= frames).is_some() {
            write(&self.path, &replay.to_bytes()?)?;
            // Less often as the game grows, so that writing stays a fixed share of its time.
            self.due_frame = Some(frames + Game::FRAMES_PER_SECOND.max(frames / 64));
        }
        Ok(())
    }

    pub fn finish(self, replay: &Replay) -> Result<PathBuf, Error> {
        write(&self.path, &replay.to_bytes()?)?;
        Ok(self.path)
    }
}
