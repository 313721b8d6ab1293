//! The player's key: its fingerprint, saving its recovery code, and changing to another key.

use egui::{Rect, vec2};
use twinwell_render::{Text, theme};
use twinwell_replay::signing::SecretKey;
use twinwell_storage::PlayerKey;
use twinwell_text::capitalized;

use crate::{
    route::Navigation,
    screen::Screen,
    services::Services,
    sharing,
    ui::{Badge, Menu, Rows, View},
};

const SUBTITLE: &str = "It signs your online replays, and is your account in a league";
const ADVICE: &str = "There is no password and no e-mail. If this machine loses the key, only its \
    recovery code brings it back. The code also moves it to another machine or browser.";
const WARNING: &str = "Whoever has this code can play as you.";
/// A code has 79, and may be typed with spaces.
const MAX_TYPED_CHARACTERS: usize = 200;
/// Each recovery code starts with this many characters that are the same.
const CODE_PREFIX_LENGTH: usize = "TWINWELL-SECRET-KEY-1".len();
const CODE_GROUP_LENGTH: usize = 5;
const CODE_GROUPS_IN_A_ROW: usize = 4;

pub(crate) struct PlayerKeyScreen {
    menu: Menu,
    /// The error says why there is no key.
    key: Result<SecretKey, String>,
    old_keys: Vec<SecretKey>,
    is_code_saved: bool,
    shows_code: bool,
    typed_code: String,
    /// Whether another press makes a new key.
    is_about_to_renew: bool,
}

enum Choice {
    CopyCode,
    DownloadCode,
    ShowOrHideCode,
    WroteCodeDown,
    CopyId,
    Import,
    SwitchTo(Box<SecretKey>),
    Renew,
    Back,
}

impl PlayerKeyScreen {
    pub(crate) fn new(services: &Services) -> Self {
        let storage = &*services.platform.storage;
        let key = PlayerKey::load_or_create(storage).map_err(|error| error.to_string());
        let id = key.as_ref().ok().map(SecretKey::public);
        let mut old_keys = PlayerKey::old_keys(storage);
        old_keys.retain(|old| Some(old.public()) != id);
        Self {
            menu: Menu::default(),
            key,
            old_keys,
            is_code_saved: id.is_some_and(|id| PlayerKey::is_code_saved(storage, id)),
            shows_code: false,
            typed_code: String::new(),
            is_about_to_renew: false,
        }
    }

    fn draw_menu(&mut self, view: &mut View, area: Rect) -> Option<Choice> {
        let has_key = self.key.is_ok();
        let mut rows = Rows::new(&mut self.menu, view, area);
        let mut choice = None;

        if rows.button_if(has_key, "Copy the recovery code", "") {
            choice = Some(Choice::CopyCode);
        }
        if rows.view.services.has_file_picker()
            && rows.button_if(has_key, "Download the recovery code", "")
        {
            choice = Some(Choice::DownloadCode);
        }
        let verb = if self.shows_code { "Hide" } else { "Show" };
        if rows.button_if(has_key, &format!("{verb} the recovery code"), "") {
            choice = Some(Choice::ShowOrHideCode);
        }
        if self.shows_code && rows.button("I have written it down") {
            choice = Some(Choice::WroteCodeDown);
        }
        if rows.button_if(has_key, "Copy your id", "Safe to share") {
            choice = Some(Choice::CopyId);
        }

        let hint = "Paste a recovery code";
        let is_entered = rows.field("Import", &mut self.typed_code, hint, MAX_TYPED_CHARACTERS);
        // A gamepad cannot press Enter in a field.
        let is_typed = !self.typed_code.is_empty();
        if (is_typed && rows.button("Use that key")) || is_entered {
            choice = Some(Choice::Import);
        }
        for old in &self.old_keys {
            if rows.button_with_note("Go back to", &old.public().fingerprint()) {
                choice = Some(Choice::SwitchTo(Box::new(old.clone())));
            }
        }
        self.is_about_to_renew &= rows.next_is_selected();
        let note = if self.is_about_to_renew {
            "Press again to start afresh"
        } else {
            ""
        };
        if rows.button_with_note("Make a new key", note) {
            choice = Some(Choice::Renew);
        }
        if rows.back_button("Back") {
            choice = Some(Choice::Back);
        }
        choice
    }

    fn draw_panel(&self, view: &mut View, panel: Rect) {
        let inside = view.side_panel(panel);
        let key = match &self.key {
            Ok(key) => key,
            Err(problem) => return view.paragraph(inside, &capitalized(problem), theme::DANGER),
        };
        let at = |y: f32| inside.left_top() + vec2(0.0, y);
        view.caption(at(8.0), "FINGERPRINT");
        let style = Text::bold(38.0, theme::EMBER);
        view.canvas
            .text(at(46.0), &key.public().fingerprint(), &style);
        let style = Text::regular(17.0, theme::MUTED);
        view.canvas
            .text(at(84.0), "Others see this beside your name", &style);
        let rule = (1.0, theme::LINE.gamma_multiply(0.5));
        view.canvas
            .painter
            .hline(inside.x_range(), inside.top() + 116.0, rule);

        view.caption(at(146.0), "RECOVERY CODE");
        let badge = if self.is_code_saved {
            Badge::new("saved", theme::GOOD)
        } else {
            Badge::new("not saved yet", theme::EMBER)
        };
        let right_end = at(146.0) + vec2(inside.width() - badge.width(view.canvas), 0.0);
        badge.draw(view.canvas, right_end);

        let below = inside.with_min_y(inside.top() + 174.0);
        if self.shows_code {
            draw_code(view, below, &key.recovery_code());
        } else {
            view.paragraph(below, ADVICE, theme::MUTED);
        }
    }

    fn obey(&mut self, choice: Choice, services: &mut Services) -> Option<Navigation> {
        match choice {
            Choice::CopyCode => {
                let code = self.key.as_ref().ok()?.recovery_code();
                services.platform.clipboard.copy(code);
                services.tell("Recovery code copied. Paste it somewhere safe and private");
                self.mark_code_saved(services);
            }
            Choice::DownloadCode => {
                let key = self.key.as_ref().ok()?;
                let name = format!("twinwell-{}.key", key.public().fingerprint());
                if sharing::download(&name, key.recovery_code().as_bytes(), services) {
                    self.mark_code_saved(services);
                }
            }
            Choice::ShowOrHideCode => self.shows_code = !self.shows_code,
            Choice::WroteCodeDown => {
                self.shows_code = false;
                self.mark_code_saved(services);
            }
            Choice::CopyId => {
                let id = self.key.as_ref().ok()?.public();
                sharing::copy(id.to_string(), "Id", services);
            }
            Choice::Import => {
                let key = services.or_warn(SecretKey::from_recovery_code(&self.typed_code))?;
                self.switch_to(&key, services)?;
                self.mark_code_saved(services);
            }
            Choice::SwitchTo(key) => self.switch_to(&key, services)?,
            Choice::Renew if !self.is_about_to_renew => self.is_about_to_renew = true,
            Choice::Renew => self.switch_to(&PlayerKey::generate(), services)?,
            Choice::Back => return Some(Navigation::Back),
        }
        None
    }

    /// `None` if it cannot. The player has then been told why.
    fn switch_to(&mut self, key: &SecretKey, services: &mut Services) -> Option<()> {
        let kept_at = services.or_warn(PlayerKey::replace(&*services.platform.storage, key))?;
        let mut message = format!("Your key is now {}", key.public().fingerprint());
        if kept_at.is_some() {
            message += ". The one before is kept";
        }
        services.tell(message);
        *self = Self::new(services);
        Some(())
    }

    fn mark_code_saved(&mut self, services: &Services) {
        if let Ok(key) = &self.key {
            PlayerKey::mark_code_saved(&*services.platform.storage, key.public());
            self.is_code_saved = true;
        }
    }
}

/// In short groups, to be copied by hand. Importing ignores the spaces.
fn draw_code(view: &mut View, area: Rect, code: &str) {
    let (prefix, rest) = code.split_at(CODE_PREFIX_LENGTH);
    let style = Text::bold(22.0, theme::TEXT).spaced(2.0);
    let top_left = area.left_top() + vec2(0.0, 14.0);
    view.canvas.text(top_left, prefix, &style);

    let column_pitch = area.width() / CODE_GROUPS_IN_A_ROW as f32;
    for (index, group) in rest.as_bytes().chunks(CODE_GROUP_LENGTH).enumerate() {
        let column = (index % CODE_GROUPS_IN_A_ROW) as f32;
        let row = (1 + index / CODE_GROUPS_IN_A_ROW) as f32;
        let at = top_left + vec2(column * column_pitch, row * 32.0);
        view.canvas
            .text(at, &String::from_utf8_lossy(group), &style);
    }
    let style = Text::regular(17.0, theme::DANGER);
    view.canvas
        .text(top_left + vec2(0.0, 138.0), WARNING, &style);
}

impl Screen for PlayerKeyScreen {
    fn title(&self) -> &'static str {
        "Your key"
    }

    /// Never the recovery code, since descriptions are logged.
    fn detail(&self) -> Option<String> {
        let key = match &self.key {
            Ok(key) => key.public().fingerprint(),
            Err(problem) => return Some(capitalized(problem)),
        };
        let not = if self.is_code_saved { "" } else { "not " };
        Some(format!(
            "Fingerprint {key}. Its recovery code is {not}saved"
        ))
    }

    fn draw(&mut self, view: &mut View) -> Option<Navigation> {
        let page = view.page("Your key", SUBTITLE);
        let panel = page.with_min_x(page.right() - 470.0);
        self.draw_panel(view, panel.with_max_y(page.top() + 394.0));
        let choice = self.draw_menu(view, page.with_max_x(page.left() + 500.0))?;
        self.obey(choice, view.services)
    }

    /// The window may be shared or recorded while the player is in another.
    fn on_focus_lost(&mut self) {
        self.shows_code = false;
    }
}
