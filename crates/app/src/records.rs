//! Personal bests, and the solo game that can be resumed.

use std::{
    collections::BTreeMap,
    io::ErrorKind,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use twinwell_analysis::clock_time;
use twinwell_core::Simulation;
use twinwell_play::Replay;
use twinwell_replay::Origin;
use twinwell_sim::{Game, Mode};
use twinwell_storage::Storage;
use twinwell_text::printable_path;

const FORMAT: u32 = 1;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Records {
    format: u32,
    /// By the mode's name.
    bests: BTreeMap<String, Best>,
    pub(crate) unfinished: Option<PathBuf>,
    #[serde(skip)]
    is_unsaved: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Best {
    /// Ticks in a sprint, and otherwise points.
    result: u64,
    pub(crate) replay: Option<PathBuf>,
}

impl Best {
    pub(crate) fn text(&self, mode: Mode) -> String {
        if mode == Mode::Sprint {
            clock_time(self.result as u32)
        } else {
            format!("{} points", self.result)
        }
    }
}

impl Records {
    pub(crate) fn load(storage: &dyn Storage) -> Result<Self, String> {
        let path = &Self::path(storage);
        let records = match storage.read(path, 1 << 20) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Self {
                format: FORMAT,
                ..Self::default()
            }),
            Err(error) => Err(error.to_string()),
            Ok(bytes) => serde_json::from_slice::<Self>(&bytes.unwrap_or_default())
                .map_err(|it| it.to_string()),
        };
        let known = |records: Self| {
            if records.format > FORMAT {
                Err("made by a newer version".into())
            } else {
                Ok(records)
            }
        };
        let records = records.and_then(known).map(|it| it.relocated(storage));
        records.map_err(|problem| format!("Cannot read {}: {problem}", printable_path(path)))
    }

    fn path(storage: &dyn Storage) -> PathBuf {
        storage.data_folder().join("records.json")
    }

    /// The folder may have been moved, or copied from another machine.
    fn relocated(mut self, storage: &dyn Storage) -> Self {
        let replays = storage.replay_folder();
        let paths = self
            .bests
            .values_mut()
            .map(|best| &mut best.replay)
            .chain([&mut self.unfinished]);
        for path in paths.flatten().filter(|path| !storage.exists(path)) {
            let here = path
                .to_string_lossy()
                .rsplit(['/', '\\'])
                .next()
                .map(|name| replays.join(name));
            *path = here
                .filter(|here| storage.exists(here))
                .unwrap_or(path.clone());
        }
        self
    }

    /// Changes the file as it is now, since another window may have written it. One that cannot be
    /// read is left alone. Whatever fails, the change holds until the game closes.
    pub(crate) fn update(
        &mut self,
        storage: &dyn Storage,
        change: impl FnOnce(&mut Self),
    ) -> Result<(), String> {
        let path = &Self::path(storage);
        let loaded = Self::load(storage).map(|stored| {
            if self.is_unsaved {
                self.adopt_better(stored)
            } else {
                *self = stored
            }
        });
        change(self);
        (self.format, self.is_unsaved) = (FORMAT, true);
        loaded?;
        serde_json::to_vec_pretty(self)
            .map_err(Into::into)
            .and_then(|bytes| storage.write(path, &bytes))
            .map_err(|error| format!("Cannot write {}: {error}", printable_path(path)))?;
        self.is_unsaved = false;
        Ok(())
    }

    fn adopt_better(&mut self, stored: Self) {
        for (mode, theirs) in stored.bests {
            let is_timed = mode == Mode::Sprint.name();
            let own = self.bests.entry(mode).or_insert(theirs.clone());
            let is_better = if is_timed {
                theirs.result < own.result
            } else {
                theirs.result > own.result
            };
            if is_better {
                *own = theirs;
            }
        }
    }

    pub(crate) fn best(&self, mode: Mode) -> Option<&Best> {
        self.bests.get(mode.name())
    }

    /// Returns whether the game is a new best. One that could be rehearsed or undone never is.
    pub(crate) fn submit(&mut self, replay: &Replay, game: &Game, path: Option<&Path>) -> bool {
        let (header, player) = (replay.header(), game.player(0));
        let (mode, best) = (
            header.setup.mode,
            self.best(header.setup.mode).map(|best| best.result),
        );
        let improved = match mode {
            _ if header.origin != Origin::Live || header.seed_chosen || !game.is_over() => None,
            Mode::Sprint => player
                .finish_tick()
                .map(u64::from)
                .filter(|&it| best.is_none_or(|best| it < best)),
            Mode::Marathon | Mode::Ultra => {
                Some(player.stats().score).filter(|&it| it > best.unwrap_or(0))
            }
            _ => None,
        };
        let new_best = improved.map(|result| {
            (
                mode.name().into(),
                Best {
                    result,
                    replay: path.map(Into::into),
                },
            )
        });
        self.bests.extend(new_best);
        improved.is_some()
    }
}

#[test]
fn a_record_that_cannot_be_written_is_kept_for_the_next_try() {
    let folder = tempfile::tempdir().unwrap();
    let disk = twinwell_storage::Disk::in_folder(folder.path());
    let (path, mut records) = (folder.path().join("records.json"), Records::default());
    std::fs::create_dir(&path).unwrap();
    assert!(
        records
            .update(&disk, |it| it.unfinished = Some("a.twr".into()))
            .is_err()
    );
    std::fs::remove_dir(&path).unwrap();
    records.update(&disk, |_| {}).unwrap();
    assert_eq!(
        Records::load(&disk).unwrap().unfinished,
        Some("a.twr".into())
    );
}

#[test]
fn unsaved_records_never_replace_better_ones_in_a_file_that_is_readable_again() {
    let folder = tempfile::tempdir().unwrap();
    let disk = twinwell_storage::Disk::in_folder(folder.path());
    let (path, mut records) = (folder.path().join("records.json"), Records::default());
    let bests = |results: &[(&str, u64)]| {
        results
            .iter()
            .map(|&(mode, result)| {
                (
                    mode.into(),
                    Best {
                        result,
                        replay: None,
                    },
                )
            })
            .collect()
    };
    std::fs::write(&path, "{").unwrap();
    let played = bests(&[("sprint", 900), ("ultra", 900)]);
    assert!(records.update(&disk, |it| it.bests = played).is_err());
    let bests_before = bests(&[("marathon", 5), ("sprint", 500), ("ultra", 500)]);
    let repaired = Records {
        bests: bests_before,
        ..Records::default()
    };
    std::fs::write(&path, serde_json::to_vec(&repaired).unwrap()).unwrap();
    records.update(&disk, |_| {}).unwrap();
    let saved = Records::load(&disk).unwrap();
    assert_eq!(
        saved.bests.values().map(|it| it.result).collect::<Vec<_>>(),
        [5, 500, 900]
    );
}
