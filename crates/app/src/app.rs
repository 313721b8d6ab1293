//! The whole game, with no window: buttons and time go in, and pictures come out.
//!
//! Updating and drawing are separate calls, so that a game keeps its pace however slow the display
//! is, and an online match runs on while the window is hidden.

use std::{path::PathBuf, time::Duration};

use egui::{Context, Event, OutputCommand, PlatformOutput, RawInput};
use twinwell_input::Key;
use twinwell_launch::{Plan, RankedPlan, RoomPlan};
use twinwell_league_client::LiveLink;
use twinwell_play::{Online, Replay};
use twinwell_render::{Picture, theme};
use twinwell_settings::{Button, Control, PadButton};
use winit::keyboard::KeyCode;

use crate::{
    controls::{ButtonEvent, DeviceButton, HeldButtons, KeyMap, Meaning},
    opening::{self, Openable},
    platform::Platform,
    route::{LeagueRoute, Navigation, Route},
    router,
    screen::{Closing, Screen},
    screens::Title,
    services::Services,
    ui::{MenuInput, SelectedRow, View},
};

/// Where the game opens. Going back from there leads to the title.
pub enum Start {
    Title,
    Play(Box<Plan>),
    Room(Box<RoomPlan>),
    Ranked(Box<RankedPlan>),
    /// A league's match, and where to save it.
    Live(LiveLink, Option<PathBuf>),
    /// Whatever this is a link to, or the file that it names.
    Open(String),
    /// Paused at a frame, if one is given.
    Watch(Box<Replay>, Option<u32>),
}

pub struct App {
    services: Services,
    stack: Vec<Box<dyn Screen>>,
    /// Screens that have left the stack, but have not finished closing.
    closing: Vec<Box<dyn Screen>>,
    held_buttons: HeldButtons,
    menu_input: MenuInput,
    context: Context,
    selected_row: Option<SelectedRow>,
    has_drawn: bool,
}

impl App {
    pub fn new(start: Start, platform: Platform) -> Self {
        let mut app = Self {
            services: Services::new(platform),
            stack: vec![Box::new(Title::default())],
            closing: Vec::new(),
            held_buttons: HeldButtons::default(),
            menu_input: MenuInput::default(),
            context: theme::context(),
            selected_row: None,
            has_drawn: false,
        };
        let route = match start {
            Start::Title => return app,
            Start::Play(plan) => Route::Play(plan),
            Start::Room(plan) => Route::Room(plan),
            Start::Ranked(plan) => Route::League(LeagueRoute::Duel(plan)),
            Start::Live(link, file) => Route::League(LeagueRoute::Live(link, file)),
            Start::Open(text) => {
                app.open(Openable::Text(text));
                return app;
            }
            Start::Watch(replay, frame) => Route::watch(*replay, frame),
        };
        app.navigate(Navigation::Push(route));
        app
    }

    /// Returns whether the game took the event. If it did not, the shell also sends a key on to
    /// [`menu_event`](Self::menu_event).
    pub fn button(&mut self, event: ButtonEvent) -> bool {
        let is_change = self.held_buttons.apply(event);
        let button = event.source.button();
        let Some(screen) = self.stack.last_mut() else {
            return true;
        };
        if is_change && event.is_down {
            if screen.capture(button, &mut self.services) {
                return true;
            }
            if button == Button::Key(KeyCode::F11) {
                let display = &mut self.services.settings.display;
                display.fullscreen = !display.fullscreen;
            }
        }

        let is_playing = !screen.keyboards().is_empty();
        if is_change {
            send_control(event, &self.held_buttons, &mut **screen, &mut self.services);
        }

        let opens_menu = matches!(
            button,
            Button::Key(KeyCode::Escape) | Button::Pad(PadButton::Start)
        );
        let is_taken = is_playing && event.is_down && !opens_menu;
        if let DeviceButton::Pad { button, .. } = event.source {
            if !event.is_down {
                self.menu_input.release_pad(button);
            } else if !is_taken {
                self.menu_input.press_pad(button, event.time);
            }
        }
        is_taken
    }

    /// Typing, pasting, pointing and menu keys. Positions are in points.
    pub fn menu_event(&mut self, event: Event) {
        self.menu_input.push(event);
    }

    /// Releases every button, since the window will not hear when they really go up.
    pub fn lose_focus(&mut self, time: Duration) {
        for source in self.held_buttons.all() {
            self.button(ButtonEvent {
                source,
                is_down: false,
                time,
            });
        }
        if let Some(screen) = self.stack.last_mut() {
            screen.on_focus_lost();
        }
    }

    /// Opens what comes from outside the menus, such as a dropped file.
    pub fn open(&mut self, what: Openable) {
        let Some(top) = self.stack.last_mut() else {
            return;
        };
        if !top.can_be_covered() {
            self.services
                .tell("Leave this game first, then open that again");
            return;
        }

        if let Some(route) = opening::route_to(what, &mut self.services) {
            self.navigate(Navigation::Push(route));
        }
    }

    /// Tells the player that a file which they chose could not be read.
    pub fn report_unreadable(&mut self, name: &str, cause: &str) {
        opening::warn_cannot_open(name, cause, &mut self.services);
    }

    /// Shows a room that has been entered by some other transport than WebRTC.
    pub fn show_room(&mut self, plan: RoomPlan, online: Online) {
        self.push(router::room_screen(plan, online));
    }

    /// Runs every screen up to `now`. Call it every few milliseconds.
    pub fn update(&mut self, now: Duration) {
        self.advance_clock(now);
        self.sync_held_keys();
        for screen in self.stack.iter_mut().chain(&mut self.closing) {
            screen.update(&mut self.services);
        }
        self.continue_closing();
        self.update_sound();
    }

    /// Draws the top screen, which also acts on its menus.
    pub fn draw(&mut self, size_px: [u32; 2]) -> (Picture, PlatformOutput) {
        let mut frame = self.menu_input.take_frame(self.services.now);
        let input = RawInput {
            events: frame.events,
            time: Some(self.services.seconds()),
            focused: true,
            ..Default::default()
        };
        let look = twinwell_scene::look(&self.services.settings);

        // egui may run this closure twice for one picture, but a key must act only once.
        let mut navigation = None;
        let mut selected_row = None;
        let (picture, mut output) =
            Picture::draw(&self.context, input, size_px, look, |ui, canvas| {
                let mut view = View::new(ui, canvas, &mut self.services, frame.key.take());
                if navigation.is_none()
                    && let Some(screen) = self.stack.last_mut()
                {
                    navigation = screen.draw(&mut view);
                }
                self.menu_input.draw_pad_keyboard(&mut view);
                view.services.notices.draw(view.canvas, view.area);
                selected_row = view.selected_row;
            });
        self.set_selected_row(selected_row);
        self.has_drawn = true;

        self.copy_from_text_fields(&mut output);
        let has_text_field = self.context.memory(|memory| memory.focused().is_some());
        self.menu_input
            .set_has_text_field(has_text_field && navigation.is_none());
        if let Some(navigation) = navigation {
            self.navigate(navigation);
        }
        (picture, output)
    }

    /// Starts to close every screen. Keep updating until [`has_quit`](Self::has_quit).
    pub fn quit(&mut self) {
        while !self.stack.is_empty() {
            self.navigate(Navigation::Back);
        }
    }

    /// Like [`quit`](Self::quit), for a page that may only be reloading. An online match is not
    /// forfeited yet.
    pub fn leave_page(&mut self) {
        for screen in &mut self.stack {
            screen.on_page_left();
        }
        self.quit();
    }

    /// The link to the room that the player is in, if this is a page.
    pub fn room_link(&self) -> Option<String> {
        let page = self.services.platform.page.as_ref()?;
        let mut screens = self.stack.iter().rev();
        let link = screens.find_map(|screen| screen.link(&self.services))?;
        Some(link.to_text(&page.address))
    }

    pub fn has_quit(&self) -> bool {
        self.stack.is_empty() && self.closing.is_empty()
    }

    pub fn title(&self) -> &'static str {
        self.stack.last().map_or("Leaving", |screen| screen.title())
    }

    /// What is on screen, in words.
    pub fn description(&self) -> String {
        let detail = self.stack.last().and_then(|screen| screen.detail());
        let mut sentences = vec![self.title()];
        sentences.extend(detail.as_deref());
        sentences.extend(self.services.notices.texts());
        sentences.join(". ")
    }

    /// The menu row that was selected in the last picture, if that showed this screen's menu.
    pub fn selected_row(&self) -> Option<&SelectedRow> {
        self.selected_row.as_ref()
    }

    pub fn is_at_title(&self) -> bool {
        self.stack.len() == 1
    }

    pub fn wants_fullscreen(&self) -> bool {
        self.services.settings.display.fullscreen
    }

    /// Call this for a new renderer, which has none of the old one's glyphs.
    pub(crate) fn forget_textures(&mut self) {
        self.context = theme::context();
    }

    /// The log tells a test of the real window which row it has reached.
    fn set_selected_row(&mut self, row: Option<SelectedRow>) {
        let label = row.as_ref().map(|row| &row.label);
        if label != self.selected_row.as_ref().map(|row| &row.label) {
            tracing::trace!("selected: {}", label.map_or("", String::as_str));
        }
        self.selected_row = row;
    }

    fn navigate(&mut self, navigation: Navigation) {
        match navigation {
            Navigation::Push(route) => {
                if let Some(screen) = router::build(route, &mut self.services) {
                    self.push(screen);
                }
            }
            Navigation::Replace(route) => {
                let screen = router::build(route, &mut self.services);
                self.replace(screen);
            }
            Navigation::Back => self.replace(None),
        }
    }

    fn push(&mut self, screen: Box<dyn Screen>) {
        if let Some(covered) = self.stack.last_mut() {
            covered.on_focus_lost();
            covered.on_covered();
        }
        self.stack.push(screen);
        self.on_screen_changed();
    }

    /// Closes the top screen, and puts its successor in its place if it has one.
    fn replace(&mut self, successor: Option<Box<dyn Screen>>) {
        self.closing.extend(self.stack.pop());
        self.continue_closing();
        self.stack.extend(successor);
        self.on_screen_changed();
    }

    fn on_screen_changed(&mut self) {
        self.set_selected_row(None);
        self.services.save_settings();
    }

    fn continue_closing(&mut self) {
        self.closing
            .retain_mut(|screen| screen.close(&mut self.services) == Closing::Pending);
    }

    fn advance_clock(&mut self, now: Duration) {
        let services = &mut self.services;
        // A page may take long to draw its first picture, and nobody can read a notice until then.
        if !self.has_drawn {
            services.notices.prolong(now.saturating_sub(services.now));
        }
        services.now = now;
        services.notices.remove_expired(now);
    }

    /// Tells the players' keyboards of keys that went down or up while a menu had them.
    fn sync_held_keys(&mut self) {
        let Some(screen) = self.stack.last_mut() else {
            return;
        };
        let keyboards = screen.keyboards();
        let key_map = KeyMap {
            settings: &self.services.settings,
            players: keyboards.len(),
        };
        for (player, keyboard) in keyboards.into_iter().enumerate() {
            for key in [Key::Left, Key::Right, Key::Soft] {
                keyboard.assume(key, self.held_buttons.holds(&key_map, player, key));
            }
        }
    }

    fn update_sound(&mut self) {
        let volumes = &self.services.settings.sound;
        let share = |percent: u8| f32::from(percent) / 100.0;
        let speaker = &mut self.services.platform.speaker;
        speaker.set_volumes(share(volumes.effects.0), share(volumes.music.0));
        speaker.set_music(self.stack.last().and_then(|screen| screen.music()));
    }

    /// Sends what was cut or copied in a text field to the same clipboard as everything else.
    fn copy_from_text_fields(&mut self, output: &mut PlatformOutput) {
        for command in std::mem::take(&mut output.commands) {
            match command {
                OutputCommand::CopyText(text) => self.services.platform.clipboard.copy(text),
                other => output.commands.push(other),
            }
        }
    }
}

/// Looks a button up in the bindings, and gives the screen the control that it means.
fn send_control(
    event: ButtonEvent,
    held_buttons: &HeldButtons,
    screen: &mut dyn Screen,
    services: &mut Services,
) {
    let mut keyboards = screen.keyboards();
    let key_map = KeyMap {
        settings: &services.settings,
        players: keyboards.len(),
    };
    let Some(Meaning { player, control }) = key_map.meaning(event.source) else {
        return;
    };

    if let Control::Play(key) = control {
        if let Some(keyboard) = keyboards.get_mut(player)
            && held_buttons.lets_through(event, &key_map, player, key)
        {
            keyboard.key(key, event.is_down, event.time);
        }
        return;
    }
    let belongs_to_menu = keyboards.is_empty() && event.source.button().works_menus();
    if event.is_down && !belongs_to_menu {
        screen.on_shortcut(control, services);
    }
}
