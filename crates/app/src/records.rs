//! Personal bests, and the solo game that can be resumed. They are kept in `records.json`.

use std::{
    collections::BTreeMap,
    io::ErrorKind,
    path::{Path, PathBuf},
};

use anyhow::{Context, anyhow, ensure};
use serde::{Deserialize, Serialize};
use twinwell_analysis::clock_time;
use twinwell_core::Simulation;
use twinwell_play::{LocalMatch, Pause};
use twinwell_replay::Origin;
use twinwell_sim::Mode;
use twinwell_storage::Storage;
use twinwell_text::printable_path;

const FORMAT: u32 = 1;
const MAX_FILE_BYTES: usize = 1 << 20;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Records {
    format: u32,
    /// By the mode's name, so that the bests of modes which this version lacks are kept.
    bests: BTreeMap<String, Best>,
    /// The replay of the game that Resume offers.
    pub(crate) unfinished: Option<PathBuf>,
    /// Whether these hold a change that the file lacks.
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
    pub(crate) fn load(storage: &dyn Storage) -> anyhow::Result<Self> {
        let path = file_path(storage);
        let mut records = Self::read(storage, &path)
            .map_err(|cause| anyhow!("Cannot read {}: {cause}", printable_path(&path)))?;

        let best_replays = records.bests.values_mut().flat_map(|best| &mut best.replay);
        for replay in best_replays.chain(&mut records.unfinished) {
            relocate(replay, storage);
        }
        Ok(records)
    }

    /// Applies a change to the file as it is now, since another window may have written it.
    ///
    /// A file that cannot be read is left alone. Whatever fails, the change holds until the game
    /// closes, and the next update tries to write it again.
    pub(crate) fn update(
        &mut self,
        storage: &dyn Storage,
        change: impl FnOnce(&mut Self),
    ) -> anyhow::Result<()> {
        let reloaded = self.reload(storage);
        change(self);
        self.format = FORMAT;
        self.is_unsaved = true;
        reloaded?;

        let path = file_path(storage);
        let json = serde_json::to_vec_pretty(self).map_err(Into::into);
        json.and_then(|json| storage.write(&path, &json))
            .map_err(|cause| anyhow!("Cannot write {}: {cause}", printable_path(&path)))?;
        self.is_unsaved = false;
        Ok(())
    }

    pub(crate) fn best(&self, mode: Mode) -> Option<&Best> {
        self.bests.get(mode.name())
    }

    /// Keeps the game's result if it is a new best, and returns whether it is.
    pub(crate) fn submit(&mut self, game: &LocalMatch) -> bool {
        let Some(result) = ranked_result(game) else {
            return false;
        };
        let best = Best {
            result,
            replay: game.saver.path().map(PathBuf::from),
        };
        self.keep_if_better(game.setup().mode.name().into(), best)
    }

    fn read(storage: &dyn Storage, path: &Path) -> anyhow::Result<Self> {
        let json = match storage.read(path, MAX_FILE_BYTES) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Self::default()),
            read => read?.context("it is over the limit of 1 MiB")?,
        };
        let records: Self = serde_json::from_slice(&json)?;
        ensure!(records.format <= FORMAT, "made by a newer version");
        Ok(records)
    }

    fn reload(&mut self, storage: &dyn Storage) -> anyhow::Result<()> {
        let stored = Self::load(storage)?;
        if self.is_unsaved {
            for (mode_name, best) in stored.bests {
                self.keep_if_better(mode_name, best);
            }
        } else {
            *self = stored;
        }
        Ok(())
    }

    fn keep_if_better(&mut self, mode_name: String, new: Best) -> bool {
        let is_better = match self.bests.get(&mode_name) {
            None => true,
            Some(old) if mode_name == Mode::Sprint.name() => new.result < old.result,
            Some(old) => new.result > old.result,
        };
        if is_better {
            self.bests.insert(mode_name, new);
        }
        is_better
    }
}

fn file_path(storage: &dyn Storage) -> PathBuf {
    storage.data_folder().join("records.json")
}

/// The pause that keeps a game from setting a record, if it could otherwise set one.
///
/// Sprint and ultra are played against the clock, and a pause is time to think. A marathon is long,
/// and may be paused.
pub(crate) fn pause_that_cost_record(game: &LocalMatch) -> Option<Pause> {
    let is_against_clock = matches!(game.setup().mode, Mode::Sprint | Mode::Ultra);
    if is_against_clock && is_unrehearsed(game) {
        game.first_pause()
    } else {
        None
    }
}

fn is_unrehearsed(game: &LocalMatch) -> bool {
    let header = game.replay().header();
    header.origin == Origin::Live && !header.seed_chosen && !game.has_bot()
}

/// The result that a game competes with. A game that could be rehearsed or undone has none.
fn ranked_result(game: &LocalMatch) -> Option<u64> {
    if !is_unrehearsed(game) || !game.game().is_over() || pause_that_cost_record(game).is_some() {
        return None;
    }
    let player = game.game().player(0);
    let score = player.stats().score;
    match game.setup().mode {
        Mode::Sprint => player.finish_tick().map(u64::from),
        Mode::Marathon | Mode::Ultra if score > 0 => Some(score),
        _ => None,
    }
}

/// Looks for a missing replay in the replay folder, which may have been moved or copied here.
fn relocate(replay: &mut PathBuf, storage: &dyn Storage) {
    if storage.exists(replay) {
        return;
    }
    // The path may come from another system, whose separator `Path` does not know.
    let text = replay.to_string_lossy();
    let name = text.rsplit(['/', '\\']).next().unwrap_or_default();
    let moved = storage.replay_folder().join(name);
    if storage.exists(&moved) {
        *replay = moved;
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use twinwell_storage::{Disk, Memory};

    use super::*;

    fn bests(results: &[(&str, u64)]) -> BTreeMap<String, Best> {
        let entry = |&(mode, result): &(&str, u64)| {
            (
                mode.into(),
                Best {
                    result,
                    replay: None,
                },
            )
        };
        results.iter().map(entry).collect()
    }

    #[test]
    fn a_record_that_cannot_be_written_is_kept_for_the_next_try() {
        let folder = tempfile::tempdir().unwrap();
        let disk = Disk::in_folder(folder.path());
        let mut records = Records::default();

        fs::create_dir(file_path(&disk)).unwrap();
        let blocked = records.update(&disk, |records| records.unfinished = Some("a.twr".into()));
        assert!(blocked.is_err());

        fs::remove_dir(file_path(&disk)).unwrap();
        records.update(&disk, |_| {}).unwrap();
        assert_eq!(
            Records::load(&disk).unwrap().unfinished,
            Some("a.twr".into())
        );
    }

    #[test]
    fn unsaved_records_never_replace_better_ones_in_a_file_that_is_readable_again() {
        let storage = Memory::default();
        let path = file_path(&storage);
        let mut records = Records::default();

        storage.write(&path, b"{").unwrap();
        let played = bests(&[("sprint", 900), ("ultra", 900)]);
        assert!(
            records
                .update(&storage, |records| records.bests = played)
                .is_err()
        );

        let repaired = Records {
            bests: bests(&[("marathon", 5), ("sprint", 500), ("ultra", 500)]),
            ..Records::default()
        };
        storage
            .write(&path, &serde_json::to_vec(&repaired).unwrap())
            .unwrap();
        records.update(&storage, |_| {}).unwrap();

        let saved = Records::load(&storage).unwrap();
        let results: Vec<_> = saved.bests.values().map(|best| best.result).collect();
        assert_eq!(results, [5, 500, 900]);
    }

    #[test]
    fn a_file_that_is_too_large_names_the_limit() {
        let storage = Memory::default();
        let spaces = vec![b' '; MAX_FILE_BYTES + 1];
        storage.write(&file_path(&storage), &spaces).unwrap();
        let problem = Records::load(&storage).err().unwrap().to_string();
        assert!(problem.ends_with("over the limit of 1 MiB"), "{problem}");
    }
}
