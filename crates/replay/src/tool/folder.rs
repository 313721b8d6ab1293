//! Finds the replays in a folder. An entry that cannot be read fails alone.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
};

use twinwell_text::printable_path;
use walkdir::{DirEntry, WalkDir};

use super::output::warn;
use crate::Source;

/// Something that `verify` gives a verdict on.
pub(super) enum Entry {
    Replay(Source),
    Unreadable { path: PathBuf, problem: String },
}

/// The replays in a folder and all its subfolders.
pub(super) struct Folder {
    root: PathBuf,
    /// This list is all that grows with the number of files, so its paths leave out the root.
    names: Vec<Box<Path>>,
    /// Why some of those cannot be read.
    problems: HashMap<PathBuf, String>,
}

impl Folder {
    pub(super) fn search(root: &Path) -> Result<Self, String> {
        let mut folder = Self {
            root: root.into(),
            names: Vec::new(),
            problems: HashMap::new(),
        };
        for entry in WalkDir::new(root).follow_links(true) {
            match entry {
                Ok(entry) => folder.on_entry(&entry),
                Err(error) => folder.on_error(&error),
            }
        }
        if folder.names.is_empty() {
            let root = printable_path(root);
            return Err(format!("{root} holds no .twr files; check the path"));
        }
        Ok(folder)
    }

    /// In name order, so that every machine makes the same shards.
    pub(super) fn into_entries(mut self) -> impl Iterator<Item = Entry> {
        self.names.sort_unstable();
        self.names.into_iter().map(move |name| {
            let path = self.root.join(name);
            match self.problems.get(&path).cloned() {
                Some(problem) => Entry::Unreadable { path, problem },
                None => Entry::Replay(Source::File(path)),
            }
        })
    }

    fn on_entry(&mut self, entry: &DirEntry) {
        if entry.file_type().is_dir() || !is_named_like_replay(entry.path()) {
            return;
        }
        if entry.file_type().is_file() {
            self.add(entry.path());
        } else {
            // Opening a pipe would wait for its writer.
            self.add_unreadable(entry.path(), "a pipe, socket or device, not a file".into());
        }
    }

    fn on_error(&mut self, error: &walkdir::Error) {
        let Some(path) = error.path() else {
            let problem = format!("cannot read one of its entries: {error}");
            return self.add_unreadable(&self.root.clone(), problem);
        };
        let shown = printable_path(path);
        match error.io_error() {
            // The only other kind of error is a loop, whose files are found anyway.
            None => warn(&format!("skipped {shown}: it links to a folder above it")),
            Some(cause) if !path.is_symlink() || path.is_dir() => {
                self.add_unreadable(path, format!("cannot read it: {cause}"));
            }
            Some(cause) if is_named_like_replay(path) => {
                self.add_unreadable(path, format!("cannot follow this link: {cause}"));
            }
            Some(cause) => warn(&format!(
                "skipped {shown}: cannot follow this link: {cause}"
            )),
        }
    }

    fn add(&mut self, path: &Path) {
        let name = path.strip_prefix(&self.root);
        self.names
            .push(name.expect("a search stays under its root").into());
    }

    fn add_unreadable(&mut self, path: &Path, problem: String) {
        self.add(path);
        self.problems.insert(path.into(), problem);
    }
}

fn is_named_like_replay(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default();
    // macOS leaves `._name.twr` beside each file on other systems' disks and in archives.
    let is_metadata = name.as_encoded_bytes().starts_with(b"._");
    let extension = path.extension().unwrap_or_default();
    !is_metadata && extension.eq_ignore_ascii_case("twr")
}
