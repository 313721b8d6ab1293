//! The browser's storage, which is `localStorage`.

use std::{
    io::{self, ErrorKind},
    path::{Path, PathBuf},
};

use twinwell_replay::Error;

use crate::Replay;
use crate::rewriting_journal::RewritingJournal;
use crate::storage::{Journal, Storage};

/// Starts every key, since other sites on the same host share the storage.
const FOLDER: &str = "twinwell";

/// Each file is an item of `localStorage`, with one character for each byte.
pub struct LocalStorage;

fn items() -> io::Result<web_sys::Storage> {
    match web_sys::window().map(|window| window.local_storage()) {
        Some(Ok(Some(items))) => Ok(items),
        _ => Err(io::Error::other("this browser blocks the page's storage")),
    }
}

fn item(path: &Path) -> io::Result<String> {
    match items()?.get_item(&path.to_string_lossy()) {
        Ok(Some(item)) => Ok(item),
        _ => Err(ErrorKind::NotFound.into()),
    }
}

impl Storage for LocalStorage {
    fn config_folder(&self) -> &Path {
        Path::new(FOLDER)
    }

    fn data_folder(&self) -> &Path {
        Path::new(FOLDER)
    }

    fn spare_folder(&self) -> &Path {
        Path::new(FOLDER)
    }

    fn exists(&self, path: &Path) -> bool {
        item(path).is_ok()
    }

    fn read(&self, path: &Path, limit: usize) -> io::Result<Option<Vec<u8>>> {
        let bytes: Vec<u8> = item(path)?.chars().map(|byte| byte as u8).collect();
        if bytes.len() > limit {
            return Ok(None);
        }
        Ok(Some(bytes))
    }

    fn write(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        let item: String = bytes.iter().copied().map(char::from).collect();
        let full = "the browser's storage is full; download and delete some replays";
        items()?
            .set_item(&path.to_string_lossy(), &item)
            .map_err(|_| io::Error::other(full))
    }

    fn remove(&self, path: &Path) -> io::Result<()> {
        items()?
            .remove_item(&path.to_string_lossy())
            .map_err(|_| io::Error::other("the browser refuses to remove it"))
    }

    fn list(&self, folder: &Path) -> Vec<PathBuf> {
        let Ok(items) = items() else {
            return Vec::new();
        };
        let mut paths = Vec::new();
        for index in 0..items.length().unwrap_or(0) {
            if let Ok(Some(key)) = items.key(index)
                && Path::new(&key).parent() == Some(folder)
            {
                paths.push(PathBuf::from(key));
            }
        }
        // Items have no dates, but replays' names start with theirs.
        paths.sort_by(|a, b| b.cmp(a));
        paths
    }

    fn create_journal(&self, path: &Path, replay: &Replay) -> Result<Box<dyn Journal>, Error> {
        RewritingJournal::start(Self, path, replay)
    }
}
