//! Appends a game to its file while it is played.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
};

use twinwell_core::Simulation;
use twinwell_files::write_atomically;

use crate::{Error, Replay, container::Writer, section::Section};

/// The first release refuses a file with more records of extra sections than this, even of one tag.
const MAX_SECTION_RECORDS: usize = 256;

/// Keeps a replay on disk while it is played, so that a crash loses at most its last second.
///
/// After an error the game can go on: the replay is whole in memory, and
/// [`finish`](Self::finish) tries to save all of it.
pub struct Journal {
    path: PathBuf,
    /// `None` for a pipe or a device. Also `None` once a write has failed, since the file may then
    /// end in mid-record.
    file: Option<File>,
    writer: Writer,
    written_frames: u32,
    /// The extra sections, as the file has them.
    written_sections: Vec<Section>,
    /// Those that have been replaced included.
    section_records: usize,
}

impl Journal {
    /// Starts the file at `path`, replacing any that is there.
    pub fn create<G: Simulation>(
        path: impl AsRef<Path>,
        replay: &Replay<G>,
    ) -> Result<Self, Error> {
        let path = path.as_ref().to_path_buf();
        // A pipe or a device cannot be compacted, so it gets only the finished replay.
        let is_stream = fs::metadata(&path).is_ok_and(|entry| !entry.is_file() && !entry.is_dir());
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
        let file = loop {
            match File::create_new(&path) {
                Ok(file) => break file,
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => number += 1,
                Err(error) => return Err(error.into()),
            }
            path.set_file_name(format!("{stem}-{number}.twr"));
        };
        Self::start(path.clone(), Some(file), replay).map_err(|error| remove_after(error, &path))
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
            written_sections: Vec::new(),
            section_records: 0,
        };
        journal.flush()?;
        journal.update(replay)?;
        Ok(journal)
    }

    /// Where the replay is kept.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Call this every frame. It appends to the file once a second of play is waiting, along with
    /// any extra section that has changed. It reports only the first error.
    pub fn update<G: Simulation>(&mut self, replay: &Replay<G>) -> Result<(), Error> {
        let is_due = replay.frames >= self.written_frames + G::FRAMES_PER_SECOND;
        // An input that cannot be stored is reported at once.
        if self.file.is_none() || (!is_due && replay.first_oversize_frame.is_none()) {
            return Ok(());
        }
        let appended = self.append(replay);
        if appended.is_err() {
            self.file = None;
        }
        appended
    }

    fn append<G: Simulation>(&mut self, replay: &Replay<G>) -> Result<(), Error> {
        let storable_frames = match replay.first_oversize_frame {
            Some(frame) => frame - 1,
            None => replay.frames,
        };
        replay.write_frames(self.written_frames..storable_frames, &mut self.writer)?;
        self.written_frames = storable_frames;
        // Signatures hold only in a file that has all that they cover. So sections follow their
        // frames, and those of a replay that has ended wait for `finish` to write its ending.
        if storable_frames == replay.frames && replay.end.is_none() {
            if self.section_records + replay.sections.len() > MAX_SECTION_RECORDS {
                return self.rewrite(replay);
            }
            self.append_changed_sections(&replay.sections)?;
        }
        self.flush()?;
        replay.check_inputs_fit()
    }

    fn append_changed_sections(&mut self, sections: &[Section]) -> Result<(), Error> {
        for section in sections {
            if !self.written_sections.contains(section) {
                self.writer.record(section.tag.0, &section.payload)?;
                self.section_records += 1;
                self.written_sections.retain(|old| old.tag != section.tag);
                self.written_sections.push(section.clone());
            }
        }
        Ok(())
    }

    /// Replaces the file with its compact form, atomically, and goes on from there.
    fn rewrite<G: Simulation>(&mut self, replay: &Replay<G>) -> Result<(), Error> {
        // Windows cannot replace a file that is open.
        self.file = None;
        self.writer = replay.write_all()?;
        write_atomically(&self.path, &std::mem::take(&mut self.writer.bytes))?;
        self.file = Some(File::options().append(true).open(&self.path)?);
        self.written_sections.clone_from(&replay.sections);
        self.section_records = replay.sections.len();
        Ok(())
    }

    /// Replaces the journal with the compact file, atomically.
    pub fn finish<G: Simulation>(self, replay: &Replay<G>) -> Result<PathBuf, Error> {
        // Windows cannot replace a file that is open.
        #[cfg_attr(
            target_family = "wasm",
            expect(clippy::drop_non_drop, reason = "no files there")
        )]
        drop(self.file);
        replay.save(&self.path)?;
        Ok(self.path)
    }

    fn flush(&mut self) -> Result<(), Error> {
        let bytes = std::mem::take(&mut self.writer.bytes);
        if let Some(file) = &mut self.file {
            file.write_all(&bytes)?;
        }
        Ok(())
    }
}

/// Removes a journal that could not be started. A full disk lets the file be made, but not written.
fn remove_after(error: Error, path: &Path) -> Error {
    match fs::remove_file(path) {
        Ok(()) => error,
        Err(cause) => {
            let both = format!("{error}; its unusable file could not be removed either: {cause}");
            io::Error::other(both).into()
        }
    }
}
