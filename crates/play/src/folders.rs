//! Where Twinwell keeps things. `TWINWELL_HOME` moves all of them into one folder.

use std::path::PathBuf;

use directories::ProjectDirs;

pub fn config() -> PathBuf {
    locate(|platform| platform.config_dir().into())
}

pub fn data() -> PathBuf {
    locate(|platform| platform.data_dir().into())
}

pub fn replays() -> PathBuf {
    data().join("replays")
}

fn locate(pick: impl Fn(ProjectDirs) -> PathBuf) -> PathBuf {
    let chosen = std::env::var_os("TWINWELL_HOME").filter(|home| !home.is_empty());
    let platform = || ProjectDirs::from("", "", "twinwell").map(pick);
    chosen.map(PathBuf::from).or_else(platform).unwrap_or_else(|| ".twinwell".into())
}
