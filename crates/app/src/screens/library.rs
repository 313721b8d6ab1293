//! The list of saved replays.

use std::path::{Path, PathBuf};

use twinwell_play::{Replay, Summary, local_date};
use twinwell_replay::internal::{label, printable};
use twinwell_sim::Mode;

use crate::{
    menu::Menu,
    scene::capitalized,
    screen::{Go, Screen, View},
    services::Services,
};

pub(super) struct Library {
    menu: Menu,
    pasted: String,
    /// Newest first. Each is read only once it scrolls near.
    files: Vec<(PathBuf, Option<(String, String)>)>,
}

impl Library {
    pub(super) fn new(services: &Services) -> Self {
        let entries = std::fs::read_dir(services.replay_folder()).into_iter().flatten().flatten();
        let replays = entries.filter(|entry| {
            entry.path().extension().is_some_and(|it| it.eq_ignore_ascii_case("twr"))
        });
        let mut dated: Vec<_> = replays
            .map(|it| (it.metadata().and_then(|it| it.modified()).ok(), it.path()))
            .collect();
        dated.sort_by(|a, b| b.cmp(a));
        Self {
            menu: Menu::default(),
            pasted: String::new(),
            files: dated.into_iter().map(|(_, path)| (path, None)).collect(),
        }
    }
}

/// What was played and how it went, and when.
fn describe(path: &Path) -> (String, String) {
    let replay = match Replay::open(path) {
        Ok(replay) => replay,
        Err(error) => {
            return (label(path.file_name().unwrap_or_default().as_ref()), error.to_string());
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
    (format!("{}  ·  {result}", capitalized(summary.mode.name())), notes.join("  ·  "))
}

impl Screen for Library {
    fn title(&self) -> &'static str {
        "Replays"
    }

    fn draw(&mut self, view: &mut View) -> Option<Go> {
        let page = view
            .page("Replays", "Every game is saved here. You can also drop a file on this window");
        let (selected, mut chosen) = (self.menu.selected, None);
        let mut rows = self.menu.show(view, page);
        for (index, (path, description)) in self.files.iter_mut().enumerate() {
            if index.abs_diff(selected) <= 12 {
                description.get_or_insert_with(|| describe(path));
            }
            let (title, note) =
                description.as_ref().map_or(("", ""), |(title, note)| (title, note));
            if rows.entry(title, || note.into()) {
                chosen = Some(path.clone());
            }
        }
        if rows.field(
            "Open",
            &mut self.pasted,
            "Paste a link or a file's path, then Enter",
            1 << 20,
        ) {
            chosen = Some(std::mem::take(&mut self.pasted).trim().trim_matches(['"', '\'']).into());
        }
        let leaves = rows.button("Back") || rows.view.went_back();
        drop(rows);
        if leaves { Some(Go::Back) } else { super::open(&chosen?, view.services) }
    }
}
