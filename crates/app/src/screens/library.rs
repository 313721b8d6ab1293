//! The list of saved replays.

use std::path::{Path, PathBuf};

use egui::{Key, Rect, vec2};
use twinwell_analysis::{Ended, ReplayKind, Summary};
use twinwell_launch::league_with_key;
use twinwell_render::theme;
use twinwell_replay::{Ending, Source};
use twinwell_sim::Mode;
use twinwell_storage::local_date;
use twinwell_text::{capitalized, printable, printable_path};

use super::provenance_line::ProvenanceLine;
use crate::{
    opening::{self, Openable},
    route::Navigation,
    screen::Screen,
    services::Services,
    sharing,
    ui::{Menu, Rows, View},
};

const SUBTITLE: &str = "Every game is saved here. Space shares one, and Delete removes it. You can also drop a file on this window";
const MAX_LINK_CHARACTERS: usize = 1 << 20;
/// Under the list, for the selected replay's signatures.
const FOOTER_HEIGHT: f32 = 76.0;

pub(crate) struct Library {
    menu: Menu,
    /// Newest first.
    files: Vec<File>,
    /// The file that another press of Delete removes.
    about_to_delete: Option<PathBuf>,
    /// An index into `files`, if the selected row is a file's.
    selected: Option<usize>,
    typed: String,
}

struct File {
    path: PathBuf,
    /// Read only once its row comes into view, because that plays the whole replay.
    description: Option<Description>,
}

struct Description {
    /// What was played, and the result.
    title: String,
    /// When it was played, and how it ended if that was unusual.
    note: String,
    /// `None` if the file does not open.
    provenance: Option<ProvenanceLine>,
}

enum Choice {
    PickFile,
    Open(Openable),
    Share(PathBuf),
    Delete(PathBuf),
    Back,
}

impl Library {
    pub(crate) fn new(services: &Services) -> Self {
        let storage = &services.platform.storage;
        let mut files = Vec::new();
        for path in storage.list(&storage.replay_folder()) {
            let extension = path.extension().unwrap_or_default();
            if extension.eq_ignore_ascii_case("twr") {
                files.push(File {
                    path,
                    description: None,
                });
            }
        }
        Self {
            menu: Menu::default(),
            files,
            about_to_delete: None,
            selected: None,
            typed: String::new(),
        }
    }

    fn selected_description(&self) -> Option<&Description> {
        self.files.get(self.selected?)?.description.as_ref()
    }

    fn draw_footer(&self, view: &mut View, area: Rect) -> Option<()> {
        let provenance = self.selected_description()?.provenance.as_ref()?;
        let margin = vec2(20.0, 10.0);
        let bottom = provenance.draw(view.canvas, area.shrink2(margin)) + margin.y;
        view.canvas
            .panel(area.with_max_y(bottom), 9.0, theme::INK.gamma_multiply(0.7));
        Some(())
    }

    fn draw_menu(&mut self, view: &mut View, area: Rect) -> Option<Choice> {
        let has_file_picker = view.services.has_file_picker();
        let mut rows = Rows::new(&mut self.menu, view, area);
        let mut choice = None;

        if has_file_picker && rows.button("Open a file…") {
            choice = Some(Choice::PickFile);
        }
        self.selected = None;
        for (index, file) in self.files.iter_mut().enumerate() {
            if rows.next_is_selected() {
                self.selected = Some(index);
            }
            if let Some(chosen) = file.draw_row(&mut rows, &mut self.about_to_delete) {
                choice = Some(chosen);
            }
        }
        let hint = if has_file_picker {
            "Paste a link, then Enter"
        } else {
            "Paste a link or a file's path, then Enter"
        };
        if rows.field("Open", &mut self.typed, hint, MAX_LINK_CHARACTERS) {
            // File managers put quotes round a path that they copy.
            let text = self.typed.trim().trim_matches(['"', '\'']).to_owned();
            self.typed.clear();
            choice = Some(Choice::Open(Openable::Text(text)));
        }
        if rows.back_button("Back") {
            choice = Some(Choice::Back);
        }
        choice
    }

    /// The first press asks, and the second deletes.
    fn press_delete(&mut self, path: PathBuf, services: &mut Services) {
        if self.about_to_delete.as_ref() != Some(&path) {
            self.about_to_delete = Some(path);
            return;
        }
        self.about_to_delete = None;
        match services.platform.storage.remove(&path) {
            Ok(()) => self.files.retain(|file| file.path != path),
            Err(error) => services.warn(format!("Cannot delete it: {error}")),
        }
    }
}

impl Screen for Library {
    fn title(&self) -> &'static str {
        "Replays"
    }

    fn detail(&self) -> Option<String> {
        let description = self.selected_description()?;
        let mut sentences = vec![description.note.as_str()];
        sentences.extend(description.provenance.iter().map(|it| &*it.description));
        sentences.retain(|sentence| !sentence.is_empty());
        Some(sentences.join(". "))
    }

    fn draw(&mut self, view: &mut View) -> Option<Navigation> {
        let page = view.page("Replays", SUBTITLE);
        let footer = page.with_min_y(page.bottom() - FOOTER_HEIGHT);
        let choice = self.draw_menu(view, page.with_max_y(footer.top()));
        self.draw_footer(view, footer.translate(vec2(0.0, 8.0)));
        match choice? {
            Choice::Back => return Some(Navigation::Back),
            Choice::Open(what) => {
                return opening::route_to(what, view.services).map(Navigation::Push);
            }
            Choice::Share(path) => {
                let replay = opening::open_saved_replay(&path, view.services)?;
                return sharing::share(replay.into(), None, view.services).map(Navigation::Push);
            }
            Choice::Delete(path) => self.press_delete(path, view.services),
            Choice::PickFile => view.services.platform.file_picker.as_mut()?.pick(),
        }
        None
    }
}

impl File {
    fn draw_row(
        &mut self,
        rows: &mut Rows,
        about_to_delete: &mut Option<PathBuf>,
    ) -> Option<Choice> {
        let is_selected = rows.next_is_selected();
        if !is_selected {
            about_to_delete.take_if(|path| *path == self.path);
        }
        if !rows.next_is_in_view() {
            rows.skip();
            return None;
        }

        let description = self
            .description
            .get_or_insert_with(|| describe(&self.path, rows.view.services));
        let note = if about_to_delete.as_ref() == Some(&self.path) {
            "Press Delete again to remove it for good"
        } else {
            &description.note
        };
        let badges = description.provenance.as_ref().map(|it| &it.badges[..]);
        if rows.button_with_badges(&description.title, note, badges.unwrap_or_default()) {
            let source = Source::File(self.path.clone());
            Some(Choice::Open(Openable::Replay(source)))
        } else if is_selected && rows.view.take_key(Key::Space) {
            Some(Choice::Share(self.path.clone()))
        } else if is_selected && rows.view.take_key(Key::Delete) {
            Some(Choice::Delete(self.path.clone()))
        } else {
            None
        }
    }
}

fn describe(path: &Path, services: &Services) -> Description {
    let replay = match services.platform.storage.open_replay(path) {
        Ok(opened) => opened.replay,
        Err(error) => {
            return Description {
                title: printable_path(path.file_name().unwrap_or_default().as_ref()),
                note: error.to_string(),
                provenance: None,
            };
        }
    };
    let summary = Summary::of(&replay);

    let mut notes = Vec::new();
    // In a script or a takeover, the player who is named did not give up.
    if let Some(Ending::Forfeit(seat)) = replay.ending()
        && summary.provenance.kind().is_as_played()
        && let Some(name) = replay.header().names.get(usize::from(seat))
    {
        let (proof, storage) = (&summary.provenance.proof, &*services.platform.storage);
        let league = proof.witness.and_then(|key| league_with_key(storage, key));
        let is_unproven = !proof.is_unsigned()
            && league.is_none()
            && !summary.players[usize::from(seat)].proof.signed_to_end;
        let forfeit = if is_unproven {
            "Unsigned forfeit"
        } else {
            "Forfeit"
        };
        notes.push(format!("{forfeit} by {}", printable(name)));
    } else if matches!(
        summary.ended,
        Ended::Unfinished | Ended::Interrupted | Ended::Desync
    ) {
        notes.push(capitalized(summary.ended.word()));
    }
    notes.extend(replay.header().date.and_then(local_date));
    let mode = capitalized(summary.mode.name());
    Description {
        title: format!("{mode}  ·  {}", result_text(&summary)),
        note: notes.join("  ·  "),
        provenance: Some(ProvenanceLine::new(
            &replay,
            &summary.provenance,
            0,
            services,
        )),
    }
}

fn result_text(summary: &Summary) -> String {
    if let [first, second] = &summary.players[..] {
        let names = format!(
            "{} against {}",
            printable(&first.name),
            printable(&second.name)
        );
        // Only a duel that those two played has a score to put beside their names.
        return match summary.provenance.kind() {
            ReplayKind::Scripted => format!("scripted as {names}"),
            ReplayKind::Takeover => format!("taken over from {names}"),
            ReplayKind::Broken => format!("said to be {names}"),
            _ => format!("{} – {}  ·  {names}", first.rounds, second.rounds),
        };
    }
    let player = &summary.players[0];
    match summary.time() {
        Some(time) => time,
        None if summary.mode == Mode::Sprint => format!("{} lines", player.lines),
        None => format!("{} points", player.score),
    }
}
