use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
};

use twinwell_core::Simulation;

use crate::{Error, Replay, container::Writer};

/// Keeps a replay on disk while it is played, so that a crash loses at most its last second.
///
/// After an error the game can go on: the replay is whole in memory, and
/// [`finish`](Self::finish) tries to save all of it.
pub struct Journal {
    path: PathBuf,
    /// `None` once a write has failed, since the file may now end in mid-record.
    file: Option<File>,
    writer: Writer,
    written_frames: u32,
}

impl Journal {
    /// Starts the file at `path`, replacing any that is there.
    pub fn create<G: Simulation>(
        path: impl AsRef<Path>,
        replay: &Replay<G>,
    ) -> Result<Self, Error> {
        let path = path.as_ref().to_path_buf();
        // A pipe or a device cannot be compacted, so it gets only the finished replay.
        let is_stream = fs::metadata(&path).is_ok_and(|it| !it.is_file() && !it.is_dir());
        let file = if is_stream {
            None
        } else {
            Some(File::create(&path)?)
        };
        Self::start(path, file, replay)
    }

    /// Starts `stem.twr` in a folder, or `stem-2.twr` and so on: it never replaces a file.
    pub fn create_in<G: Simulation>(
        folder: impl AsRef<Path>,
        stem: &str,
        replay: &Replay<G>,
    ) -> Result<Self, Error> {
        fs::create_dir_all(&folder)?;
        let mut path = folder.as_ref().join(format!("{stem}.twr"));
        let mut number = 1;
        loop {
            match File::create_new(&path) {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => number += 1,
                created => {
                    // A full disk lets the file be made, but would leave it empty.
                    let started = Self::start(path.clone(), Some(created?), replay);
                    return started.inspect_err(|_| drop(fs::remove_file(path)));
                }
            }
            path.set_file_name(format!("{stem}-{number}.twr"));
        }
    }

    fn start<G: Simulation>(
        path: PathBuf,
        file: Option<File>,
        replay: &Replay<G>,
    ) -> Result<Self, Error> {
        let mut journal = Self {
            path,
            file,
            writer: replay.write_header()?,
            written_frames: 0,
        };
        journal.flush()?;
        journal.update(replay)?;
        Ok(journal)
    }

    /// Where the replay is kept.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Call this every frame. It appends to the file once a second of play is waiting, and
    /// reports only the first error.
    pub fn update<G: Simulation>(&mut self, replay: &Replay<G>) -> Result<(), Error> {
        if self.file.is_none() || replay.frames < self.written_frames + G::FRAMES_PER_SECOND {
            return Ok(());
        }
        let written = replay.write_frames(self.written_frames..replay.frames, &mut self.writer);
        self.written_frames = replay.frames;
        written
            .and_then(|()| self.flush())
            .inspect_err(|_| self.file = None)
    }

    /// Replaces the journal with the compact file, atomically.
    pub fn finish<G: Simulation>(self, replay: &Replay<G>) -> Result<PathBuf, Error> {
        // Windows cannot replace a file that is open.
        #[cfg_attr(
            target_family = "wasm",
            expect(clippy::drop_non_drop, reason = "no files there")
        )]
        drop(self.file);
        replay.save(&self.path).map(|()| self.path)
    }

    fn flush(&mut self) -> Result<(), Error> {
        let bytes = std::mem::take(&mut self.writer.bytes);
        Ok(self
            .file
            .as_mut()
            .map_or(Ok(()), |file| file.write_all(&bytes))?)
    }
}
