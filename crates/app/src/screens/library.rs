//! The list of saved replays.

use std::path::{Path, PathBuf};

use twinwell_analysis::Summary;
use twinwell_sim::Mode;
use twinwell_storage::{Storage, local_date};
use twinwell_text::{capitalized, printable, printable_path};

use crate::{
    FileRequest,
    menu::Menu,
    screen::{Go, Screen, View},
    services::Services,
};

pub(super) struct Library {
    menu: Menu,
    pasted: String,
    /// Newest first. Each is read only once it scrolls near.
    files: Vec<(PathBuf, Option<(String, String)>)>,
    /// The file that another press of Delete removes.
    doomed: Option<usize>,
}

impl Library {
    pub(super) fn new(services: &Services) -> Self {
        let paths = services.storage.list(&services.replay_folder()).into_iter();
        let is_replay = |path: &PathBuf| {
            path.extension()
                .is_some_and(|it| it.eq_ignore_ascii_case("twr"))
        };
        let files = paths.filter(is_replay).map(|path| (path, None)).collect();
        Self {
            menu: Menu::default(),
            pasted: String::new(),
            files,
            doomed: None,
        }
    }

    /// The first press asks, and the second deletes.
    fn delete(&mut self, index: usize, services: &mut Services) {
        if self.doomed.take() != Some(index) {
            self.doomed = Some(index);
        } else if let Err(error) = services.storage.remove(&self.files[index].0) {
            services.warn(format!("Cannot delete it: {error}"));
        } else {
            self.files.remove(index);
        }
    }
}

/// What was played and how it went, and when.
fn describe(storage: &dyn Storage, path: &Path) -> (String, String) {
    let replay = match storage.open_replay(path) {
        Ok(opened) => opened.replay,
        Err(error) => {
            return (
                printable_path(path.file_name().unwrap_or_default().as_ref()),
                error.to_string(),
            );
        }
    };
    let summary = Summary::of(&replay);
    let result = match (&summary.players[..], summary.time()) {
        ([a, b], _) => {
            format!(
                "{} – {}  ·  {} against {}",
                a.rounds,
                b.rounds,
                printable(&a.name),
                printable(&b.name)
            )
        }
        (_, Some(time)) => time,
        (players, _) if summary.mode == Mode::Sprint => format!("{} lines", players[0].lines),
        (players, _) => format!("{} points", players[0].score),
    };
    let remark = Some(summary.ended)
        .filter(|it| matches!(*it, "unfinished" | "interrupted" | "forfeit" | "desync"));
    let notes: Vec<_> = remark
        .map(capitalized)
        .into_iter()
        .chain(replay.header().date.and_then(local_date))
        .collect();
    (
        format!("{}  ·  {result}", capitalized(summary.mode.name())),
        notes.join("  ·  "),
    )
}

impl Screen for Library {
    fn title(&self) -> &'static str {
        "Replays"
    }

    fn draw(&mut self, view: &mut View) -> Option<Go> {
        let hint = "Every game is saved here, and Delete removes one. You can also drop a file on this window";
        let page = view.page("Replays", hint);
        let (mut chosen, mut deleted) = (None, None);
        let (near, mut rows) = (self.menu.selected, self.menu.show(view, page));
        if rows.view.services.page.is_some() && rows.button("Open a file…") {
            rows.view.services.file_request = Some(FileRequest::Pick);
        }
        for (index, (path, description)) in self.files.iter_mut().enumerate() {
            if index.abs_diff(near) <= 13 {
                description.get_or_insert_with(|| describe(&*rows.view.services.storage, path));
            }
            let (title, mut note) = description
                .as_ref()
                .map_or(("", ""), |(title, note)| (title, note));
            if !rows.next_is_selected() {
                self.doomed.take_if(|doomed| *doomed == index);
            } else if rows.view.took(egui::Key::Delete) {
                deleted = Some(index);
            } else if self.doomed == Some(index) {
                note = "Press Delete again to remove it for good";
            }
            if rows.entry(title, || note.into()) {
                chosen = Some(path.clone());
            }
        }
        let hint = if rows.view.services.page.is_some() {
            "Paste a link, then Enter"
        } else {
            "Paste a link or a file's path, then Enter"
        };
        if rows.field("Open", &mut self.pasted, hint, 1 << 20) {
            chosen = Some(
                std::mem::take(&mut self.pasted)
                    .trim()
                    .trim_matches(['"', '\''])
                    .into(),
            );
        }
        let leaves = rows.button("Back") || rows.view.went_back();
        drop(rows);
        deleted
            .into_iter()
            .for_each(|index| self.delete(index, view.services));
        if leaves {
            Some(Go::Back)
        } else {
            super::open(&chosen?, view.services)
        }
    }
}
