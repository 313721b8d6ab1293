//! The whole game, with no window: buttons and time go in, pictures come out.

use std::{path::Path, time::Duration};

use egui::{Context, Event, PlatformOutput, RawInput, Rect, vec2};
use twinwell_audio::Speaker;
use twinwell_input::Key;
use twinwell_launch::{Plan, RoomPlan};
use twinwell_play::{Online, Replay};
use twinwell_render::{Picture, Text, theme};
use twinwell_settings::{Button, PadButton};
use twinwell_storage::SharedStorage;
use winit::keyboard::KeyCode;

use crate::{
    FileRequest, Page, controls,
    controls::Controls,
    menu_input::MenuInput,
    screen::{Go, Screen, View},
    screens,
    services::Services,
};

/// Where the game opens. Going back from there leads to the title.
pub enum Start {
    Title,
    Play(Box<Plan>),
    Room(Box<RoomPlan>),
    /// Paused at a frame, if one is given.
    Watch(Box<Replay>, Option<u32>),
}

pub struct App {
    services: Services,
    controls: Controls,
    stack: Vec<Box<dyn Screen>>,
    /// Screens that have left the stack but still have a goodbye to finish.
    closing: Vec<Box<dyn Screen>>,
    context: Context,
    menu_input: MenuInput,
    has_drawn: bool,
}

impl App {
    pub fn new(start: Start, storage: SharedStorage, speaker: Speaker) -> Self {
        let mut app = Self {
            services: Services::new(storage, speaker),
            controls: Controls::default(),
            stack: vec![Box::new(screens::Title::default())],
            closing: Vec::new(),
            context: theme::context(),
            menu_input: MenuInput::default(),
            has_drawn: false,
        };
        let go = match start {
            Start::Title => None,
            Start::Play(plan) => screens::Playing::start(*plan, &mut app.services),
            Start::Room(plan) => screens::enter_room(*plan, &mut app.services),
            Start::Watch(replay, frame) => Go::to(screens::Viewer::new(*replay).paused_at(frame)),
        };
        app.go(go);
        app
    }

    /// A button changed at `time`. Returns whether the game took it; if not, menus may have it.
    pub fn button(&mut self, button: Button, pad: usize, is_down: bool, time: Duration) -> bool {
        let changed = self.controls.set(button, pad, is_down);
        let Some(screen) = self.stack.last_mut() else {
            return true;
        };
        if changed && is_down && screen.capture(button, &mut self.services) {
            return true;
        } else if changed && is_down && button == Button::Key(KeyCode::F11) {
            self.services.settings.display.fullscreen ^= true;
        }
        let (players, settings) = (screen.keyboards().len(), &self.services.settings);
        let meaning = match is_down {
            true => self.controls.pressed(settings, players, button, pad),
            false => controls::meaning(settings, players, button, pad),
        };
        match meaning
            .filter(|_| changed)
            .map(|(player, control)| (player, control, control.key()))
        {
            // With two buttons down for one key, letting go of one releases nothing.
            Some((player, _, Some(key)))
                if !is_down && self.controls.is_held(settings, players, player, key) => {}
            Some((player, _, Some(key))) if players > 0 => {
                screen.keyboards()[player].key(key, is_down, time)
            }
            Some((_, control, None)) if is_down && (players > 0 || !button.works_menus()) => {
                screen.shortcut(control, &mut self.services)
            }
            _ => {}
        }
        let pauses = matches!(
            button,
            Button::Key(KeyCode::Escape) | Button::Pad(PadButton::Start)
        );
        let is_taken = players > 0 && is_down && !pauses;
        match button {
            Button::Pad(button) if !is_down => self.menu_input.release(button),
            Button::Pad(button) if !is_taken => self.menu_input.press(button, time),
            _ => {}
        }
        is_taken
    }

    /// Typing, pasting, pointing and menu keys, in points.
    pub fn menu_event(&mut self, event: Event) {
        self.menu_input.push(event);
    }

    /// No release will come for the keys that are down, so they are let go now.
    pub fn lose_focus(&mut self, time: Duration) {
        for (button, pad) in self.controls.down().to_vec() {
            self.button(button, pad, false, time);
        }
        self.stack
            .last_mut()
            .into_iter()
            .for_each(|screen| screen.lose_attention());
    }

    /// Opens a replay file, any link, or a fumen.
    pub fn open(&mut self, what: &Path) {
        self.cover(|services| screens::open(what, services));
    }

    /// Opens a replay that a browser has read, or says why it could not.
    pub fn open_bytes(&mut self, name: &str, bytes: Result<Vec<u8>, &str>) {
        let read = |bytes: Vec<u8>| Replay::from_bytes(&bytes).map_err(|error| error.to_string());
        let replay = bytes.map_err(Into::into).and_then(read);
        self.cover(|services| {
            Go::to(screens::Viewer::new(screens::or_warn(
                replay,
                name.as_ref(),
                services,
            )?))
        });
    }

    fn cover(&mut self, open: impl FnOnce(&mut Services) -> Option<Go>) {
        if self
            .stack
            .last_mut()
            .is_some_and(|screen| screen.can_be_covered())
        {
            let go = open(&mut self.services);
            self.go(go);
        } else {
            self.services
                .tell("Leave this game first, then open that again");
        }
    }

    pub fn set_page(&mut self, page: Page) {
        self.services.page = Some(page);
    }

    pub fn take_file_request(&mut self) -> Option<FileRequest> {
        self.services.file_request.take()
    }

    /// Shows a room that has been entered by some other transport than WebRTC.
    pub fn show_room(&mut self, plan: RoomPlan, online: Online) {
        self.go(screens::show_room(plan, online));
    }

    pub fn update(&mut self, now: Duration) {
        let services = &mut self.services;
        // A page may take long to draw its first picture, and no notice is read before that.
        for (_, until, _) in services.notices.iter_mut().filter(|_| !self.has_drawn) {
            *until += now.saturating_sub(services.now);
        }
        services.now = now;
        services.notices.retain(|&(_, until, _)| now < until);
        if let Some(screen) = self.stack.last_mut() {
            let keyboards = screen.keyboards();
            let players = keyboards.len();
            for (player, keyboard) in keyboards.into_iter().enumerate() {
                for key in [Key::Left, Key::Right, Key::Soft] {
                    keyboard.assume(
                        key,
                        self.controls
                            .is_held(&services.settings, players, player, key),
                    );
                }
            }
        }
        self.stack
            .iter_mut()
            .chain(&mut self.closing)
            .for_each(|screen| screen.update(services));
        self.closing.retain_mut(|screen| !screen.close(services));
        let Services {
            speaker, settings, ..
        } = services;
        speaker.set_volumes(
            f32::from(settings.sound.effects.0) / 100.0,
            f32::from(settings.sound.music.0) / 100.0,
        );
        speaker.set_music(self.stack.last().and_then(|screen| screen.music()));
    }

    /// Draws the top screen, which also acts on its menus.
    pub fn draw(&mut self, size_px: [u32; 2]) -> (Picture, PlatformOutput) {
        let (events, mut key) = self.menu_input.take_frame(self.services.now);
        let input = RawInput {
            events,
            time: Some(self.services.seconds()),
            focused: true,
            ..Default::default()
        };
        let (mut go, look) = (None, twinwell_scene::look(&self.services.settings));
        let drawn = Picture::draw(&self.context, input, size_px, look, |ui, canvas| {
            let mut view = View {
                area: ui.max_rect(),
                ui,
                canvas,
                services: &mut self.services,
                key: key.take(),
            };
            go = go.take().or_else(|| self.stack.last_mut()?.draw(&mut view));
            self.menu_input
                .pad_keyboard
                .iter()
                .for_each(|keyboard| keyboard.draw(&mut view));
            draw_notices(&mut view);
        });
        self.menu_input.has_text_field =
            go.is_none() && self.context.memory(|it| it.focused().is_some());
        self.go(go);
        self.has_drawn = true;
        drawn
    }

    /// Starts to end every game in progress. Keep updating until `has_quit`.
    pub fn quit(&mut self) {
        while !self.stack.is_empty() {
            self.go(Some(Go::Back));
        }
    }

    pub fn title(&self) -> &'static str {
        self.stack.last().map_or("Leaving", |screen| screen.title())
    }

    /// What is on screen, in words.
    pub fn description(&self) -> String {
        let detail = self.stack.last().and_then(|screen| screen.detail());
        let notices = self.services.notices.iter().map(|(text, ..)| text.clone());
        [self.title().into()]
            .into_iter()
            .chain(detail)
            .chain(notices)
            .collect::<Vec<_>>()
            .join(". ")
    }

    pub fn is_at_title(&self) -> bool {
        self.stack.len() == 1
    }

    pub fn has_quit(&self) -> bool {
        self.stack.is_empty() && self.closing.is_empty()
    }

    pub fn wants_fullscreen(&self) -> bool {
        self.services.settings.display.fullscreen
    }

    /// A new renderer has none of the old one's glyphs.
    pub(crate) fn forget_textures(&mut self) {
        self.context = theme::context();
    }

    fn go(&mut self, go: Option<Go>) {
        let Some(go) = go else { return };
        match go {
            Go::Push(_) => self
                .stack
                .last_mut()
                .into_iter()
                .for_each(|screen| screen.lose_attention()),
            _ => self.closing.extend(self.stack.pop()),
        }
        self.closing
            .retain_mut(|screen| !screen.close(&mut self.services));
        if let Go::Push(screen) | Go::Replace(screen) = go {
            self.stack.push(screen);
        }
        self.services.save_settings();
    }
}

fn draw_notices(view: &mut View) {
    let mut top = view.area.top() + 10.0;
    for (text, _, is_bad) in &view.services.notices {
        let style = Text::regular(18.0, theme::TEXT).centered().within(900.0, 3);
        let size = view.canvas.measure(text, &style) + vec2(36.0, 18.0);
        let rect =
            Rect::from_center_size(egui::pos2(view.area.center().x, top + size.y / 2.0), size);
        let edge = (1.5, if *is_bad { theme::DANGER } else { theme::TIDE });
        view.canvas
            .painter
            .rect(rect, 10.0, theme::PANEL, edge, egui::StrokeKind::Inside);
        view.canvas.text(rect.center(), text, &style);
        top += size.y + 6.0;
    }
}
