//! Storage as files. `TWINWELL_HOME` moves all of them into one folder.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use directories::ProjectDirs;
pub use twinwell_files::read_file_at_most as read;
use twinwell_files::write_atomically;
pub use twinwell_replay::Journal;
use twinwell_replay::{Error, Opened, Source};
use twinwell_sim::Game;

pub fn config_folder() -> PathBuf {
    locate(|platform| platform.config_dir().into())
}

pub fn data_folder() -> PathBuf {
    locate(|platform| platform.data_dir().into())
}

/// The last resort for what must not be lost.
pub(crate) fn spare_folder() -> PathBuf {
    std::env::temp_dir()
}

fn locate(pick: impl Fn(ProjectDirs) -> PathBuf) -> PathBuf {
    let chosen = std::env::var_os("TWINWELL_HOME").filter(|home| !home.is_empty());
    let platform = || ProjectDirs::from("", "", "twinwell").map(pick);
    chosen
        .map(PathBuf::from)
        .or_else(platform)
        .unwrap_or_else(|| ".twinwell".into())
}

/// Makes the folder too.
pub fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    write_atomically(path, bytes)
}

pub fn remove(path: &Path) -> io::Result<()> {
    fs::remove_file(path)
}

/// Newest first.
pub fn list(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut dated: Vec<_> = entries
        .map(|it| (it.metadata().and_then(|it| it.modified()).ok(), it.path()))
        .collect();
    dated.sort_by(|a, b| b.cmp(a));
    dated.into_iter().map(|(_, path)| path).collect()
}

pub fn open_replay(path: &Path) -> Result<Opened<Game>, Error> {
    Source::File(path.into()).open()
}
