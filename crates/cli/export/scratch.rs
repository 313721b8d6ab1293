//! A temporary file that another program can open by its path.
//!
//! On Linux the file has no name, so nothing is left even if this program is killed. Its path leads
//! through `/proc`. Other systems have no such path. There the file is a named one in the system's
//! temporary folder, which the system clears.

use std::{
    fs::File,
    io,
    path::{Path, PathBuf},
};

pub(super) struct ScratchFile {
    pub(super) file: File,
    /// Absolute, so that no program takes it for an option or a protocol.
    pub(super) path: PathBuf,
    #[cfg(not(target_os = "linux"))]
    _remove_on_drop: tempfile::TempPath,
}

impl ScratchFile {
    /// Makes the file on the disk that holds `folder`.
    #[cfg(target_os = "linux")]
    pub(super) fn new(folder: &Path) -> io::Result<Self> {
        use std::os::fd::AsRawFd;

        let file = tempfile::tempfile_in(folder)?;
        // To the other program, `self` would mean that program.
        let descriptors = std::fs::canonicalize("/proc/self/fd")?;
        let path = descriptors.join(file.as_raw_fd().to_string());
        Ok(Self { file, path })
    }

    #[cfg(not(target_os = "linux"))]
    pub(super) fn new(_folder: &Path) -> io::Result<Self> {
        let (file, name) = tempfile::NamedTempFile::with_prefix("twinwell-")?.into_parts();
        Ok(Self {
            file,
            path: std::path::absolute(&name)?,
            _remove_on_drop: name,
        })
    }
}
