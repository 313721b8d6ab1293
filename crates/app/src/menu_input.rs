//! What menus are told, from the keyboard, the mouse and gamepads.

use std::{collections::VecDeque, time::Duration};

use egui::{Event, Key};
use twinwell_settings::PadButton;

use crate::pad_keyboard::PadKeyboard;

/// A held arrow repeats after this long, and then this often.
pub(crate) const REPEAT_DELAY: Duration = Duration::from_millis(350);
pub(crate) const REPEAT_INTERVAL: Duration = Duration::from_millis(35);

#[derive(Default)]
pub(crate) struct MenuInput {
    events: VecDeque<Event>,
    /// The d-pad direction that is held, and when it next repeats.
    repeating: Option<(PadButton, Duration)>,
    pub(crate) pad_keyboard: Option<PadKeyboard>,
    pub(crate) has_text_field: bool,
}

impl MenuInput {
    pub(crate) fn push(&mut self, event: Event) {
        let is_motion = |event: &Event| matches!(event, Event::PointerMoved(_));
        if is_motion(&event) && self.events.back().is_some_and(is_motion) {
            self.events.pop_back();
        }
        self.events.push_back(event);
    }

    pub(crate) fn press(&mut self, button: PadButton, time: Duration) {
        let is_sideways = matches!(button, PadButton::Left | PadButton::Right);
        let is_direction = is_sideways || matches!(button, PadButton::Up | PadButton::Down);
        self.repeating = is_direction.then_some((button, time + REPEAT_DELAY));
        self.pad_keyboard.take_if(|_| !self.has_text_field);
        match (&mut self.pad_keyboard, button) {
            (Some(_), PadButton::East | PadButton::Start) => self.pad_keyboard = None,
            (Some(keyboard), _) => self.events.extend(keyboard.press(button)),
            (None, PadButton::South) if self.has_text_field => {
                self.pad_keyboard = Some(PadKeyboard::default())
            }
            (None, _) => self.events.extend(key_of(button).map(key_press)),
        }
    }

    pub(crate) fn release(&mut self, button: PadButton) {
        self.repeating.take_if(|(held, _)| *held == button);
    }

    /// Events up to one key press or click, so that however slowly frames come, each acts on the
    /// screen that the one before led to.
    pub(crate) fn take_frame(&mut self, now: Duration) -> (Vec<Event>, Option<Key>) {
        if let Some((button, _)) = self
            .repeating
            .filter(|&(_, due)| due <= now && self.events.is_empty())
        {
            self.press(button, now);
            let is_sideways =
                matches!(button, PadButton::Left | PadButton::Right) && self.pad_keyboard.is_none();
            self.repeating = Some((
                button,
                now + REPEAT_INTERVAL * if is_sideways { 1 } else { 3 },
            ));
        }
        let mut events = Vec::new();
        while let Some(event) = self.events.pop_front() {
            match event {
                Event::Key {
                    key: Key::Enter | Key::Escape,
                    repeat: true,
                    ..
                } => {}
                // Held down, it would answer its own "press again" for one replay after another.
                Event::Key {
                    key: Key::Delete,
                    repeat: true,
                    ..
                } if !self.has_text_field => {}
                Event::Key {
                    key, pressed: true, ..
                } => {
                    // egui would use these to move its own focus.
                    let is_ours = matches!(
                        key,
                        Key::Enter | Key::Escape | Key::Tab | Key::ArrowUp | Key::ArrowDown
                    );
                    events.extend((!is_ours).then_some(event));
                    return (events, Some(key));
                }
                Event::PointerButton { .. } => {
                    events.push(event);
                    break;
                }
                _ => events.push(event),
            }
        }
        (events, None)
    }
}

fn key_of(button: PadButton) -> Option<Key> {
    Some(match button {
        PadButton::Left => Key::ArrowLeft,
        PadButton::Right => Key::ArrowRight,
        PadButton::Up => Key::ArrowUp,
        PadButton::Down => Key::ArrowDown,
        PadButton::South => Key::Enter,
        PadButton::East | PadButton::Start => Key::Escape,
        PadButton::North => Key::Space,
        PadButton::ShoulderLeft => Key::Comma,
        PadButton::ShoulderRight => Key::Period,
        PadButton::TriggerLeft => Key::PageUp,
        PadButton::TriggerRight => Key::PageDown,
        PadButton::West => Key::Delete,
        PadButton::Select => return None,
    })
}

pub(crate) fn key_press(key: Key) -> Event {
    Event::Key {
        key,
        physical_key: None,
        pressed: true,
        repeat: false,
        modifiers: Default::default(),
    }
}
