//! The browser's storage, which is `localStorage`.

use std::{
    io::{self, ErrorKind},
    path::{Path, PathBuf},
};

use twinwell_replay::Error;
use web_sys::js_sys::{Date, Math};

use crate::Replay;
use crate::held_file::{HeldFile, MAX_HELD_BYTES};
use crate::rewriting_journal::RewritingJournal;
use crate::storage::{Journal, Storage};

/// Starts every key, since other sites on the same host share the storage.
const FOLDER: &str = "twinwell";
/// A tab that has not written to its held file for this long has crashed.
const HOLD_LAPSES_MS: f64 = 4000.0;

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

    fn create_held(&self, path: &Path) -> io::Result<Box<dyn HeldFile>> {
        let mut held = HeldItem::new(path);
        held.write(&[])?;
        Ok(Box::new(held))
    }

    fn hold(&self, path: &Path) -> io::Result<Box<dyn HeldFile>> {
        item(path)?;
        let last_write = item(&heartbeat_of(path)).unwrap_or_default();
        if last_write
            .parse()
            .is_ok_and(|at: f64| (Date::now() - at).abs() < HOLD_LAPSES_MS)
        {
            return Err(ErrorKind::WouldBlock.into());
        }
        Ok(Box::new(HeldItem::new(path)))
    }

    fn create_journal(&self, path: &Path, replay: &Replay) -> Result<Box<dyn Journal>, Error> {
        RewritingJournal::start(Self, path, replay)
    }

    fn create_journal_in(
        &self,
        folder: &Path,
        stem: &str,
        replay: &Replay,
    ) -> Result<Box<dyn Journal>, Error> {
        // A tab sees another's new item only a moment later, and two tabs that play each other
        // start at once. So a name that looks free may not be, unless it is random.
        let number = (Math::random() * f64::from(u32::MAX)) as u32;
        self.create_journal(&folder.join(format!("{stem}-{number:08x}.twr")), replay)
    }
}

/// Web Locks need https, which a page on a home network lacks. So each write leaves its time in a
/// second item, the heartbeat, and other tabs keep off while that is recent.
struct HeldItem {
    path: PathBuf,
    /// A tab that only reads leaves no heartbeat, so its glance keeps no other tab out.
    has_written: bool,
}

fn heartbeat_of(path: &Path) -> PathBuf {
    path.join("heartbeat")
}

impl HeldItem {
    fn new(path: &Path) -> Self {
        Self {
            path: path.into(),
            has_written: false,
        }
    }
}

impl HeldFile for HeldItem {
    fn read(&mut self) -> io::Result<Vec<u8>> {
        let bytes = LocalStorage.read(&self.path, MAX_HELD_BYTES)?;
        Ok(bytes.unwrap_or_default())
    }

    fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.has_written = true;
        let now = Date::now().to_string();
        LocalStorage.write(&heartbeat_of(&self.path), now.as_bytes())?;
        LocalStorage.write(&self.path, bytes)
    }

    fn remove(self: Box<Self>) -> io::Result<()> {
        LocalStorage.remove(&self.path)?;
        LocalStorage.remove(&heartbeat_of(&self.path))
    }
}

impl Drop for HeldItem {
    fn drop(&mut self) {
        if self.has_written {
            // A heartbeat that stays only lapses a little later.
            let _ = LocalStorage.remove(&heartbeat_of(&self.path));
        }
    }
}
