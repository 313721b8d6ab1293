//! The queue of input for menus. A gamepad's buttons join it as the keys that do the same.
//!
//! Each picture takes events only up to one key press or click. So however slowly pictures come,
//! each press acts on the screen that the press before it led to.

use std::{collections::VecDeque, time::Duration};

use egui::{Event, Key, Modifiers};
use twinwell_settings::PadButton;

use super::{
    pad_keyboard::{PadKeyboard, Typed},
    repeat,
    view::View,
};

#[derive(Default)]
pub(crate) struct MenuInput {
    events: VecDeque<Event>,
    held_direction: Option<HeldDirection>,
    /// The on-screen keyboard, while it is open.
    pad_keyboard: Option<PadKeyboard>,
    /// Whether a text field had the focus in the last picture.
    has_text_field: bool,
}

#[derive(Clone, Copy)]
struct HeldDirection {
    button: PadButton,
    next_repeat: Duration,
}

/// The input for one picture.
#[derive(Default)]
pub(crate) struct FrameInput {
    /// For egui, which handles the pointer and text fields.
    pub(crate) events: Vec<Event>,
    /// For our menus.
    pub(crate) key: Option<Key>,
}

impl MenuInput {
    pub(crate) fn push(&mut self, event: Event) {
        // Only the last of several moves matters.
        if matches!(event, Event::PointerMoved(_))
            && matches!(self.events.back(), Some(Event::PointerMoved(_)))
        {
            self.events.pop_back();
        }
        self.events.push_back(event);
    }

    pub(crate) fn press_pad(&mut self, button: PadButton, time: Duration) {
        self.held_direction = match button {
            PadButton::Left | PadButton::Right | PadButton::Up | PadButton::Down => {
                let next_repeat = time + repeat::DELAY;
                Some(HeldDirection {
                    button,
                    next_repeat,
                })
            }
            _ => None,
        };
        self.act_on_pad(button);
    }

    pub(crate) fn release_pad(&mut self, button: PadButton) {
        self.held_direction.take_if(|held| held.button == button);
    }

    pub(crate) fn set_has_text_field(&mut self, has_text_field: bool) {
        self.has_text_field = has_text_field;
    }

    pub(crate) fn draw_pad_keyboard(&self, view: &mut View) {
        if let Some(keyboard) = &self.pad_keyboard {
            keyboard.draw(view);
        }
    }

    pub(crate) fn take_frame(&mut self, now: Duration) -> FrameInput {
        self.repeat_held_direction(now);

        let mut frame = FrameInput::default();
        while let Some(event) = self.events.pop_front() {
            match event {
                Event::Key {
                    key, repeat: true, ..
                } if !self.may_repeat(key) => {}
                Event::Key {
                    key, pressed: true, ..
                } => {
                    if !would_move_focus(key) {
                        frame.events.push(event);
                    }
                    frame.key = Some(key);
                    break;
                }
                Event::PointerButton { .. } => {
                    frame.events.push(event);
                    break;
                }
                _ => frame.events.push(event),
            }
        }
        frame
    }

    fn act_on_pad(&mut self, button: PadButton) {
        if !self.has_text_field {
            self.pad_keyboard = None;
        }
        let Some(keyboard) = &mut self.pad_keyboard else {
            if button == PadButton::South && self.has_text_field {
                self.pad_keyboard = Some(PadKeyboard::default());
            } else if let Some(key) = key_of(button) {
                self.events.push_back(key_press(key));
            }
            return;
        };
        match keyboard.press(button) {
            Some(Typed::Letter(letter)) => self.events.push_back(Event::Text(letter.into())),
            Some(Typed::Backspace) => self.events.push_back(key_press(Key::Backspace)),
            Some(Typed::Done) => self.pad_keyboard = None,
            None => {}
        }
    }

    fn repeat_held_direction(&mut self, now: Duration) {
        let Some(HeldDirection {
            button,
            next_repeat,
        }) = self.held_direction
        else {
            return;
        };
        // Repeats must not pile up behind slow pictures.
        if now < next_repeat || !self.events.is_empty() {
            return;
        }
        self.act_on_pad(button);

        let is_sideways = matches!(button, PadButton::Left | PadButton::Right);
        let next_repeat = if is_sideways && self.pad_keyboard.is_none() {
            now + repeat::VALUE_INTERVAL
        } else {
            now + repeat::SELECTION_INTERVAL
        };
        self.held_direction = Some(HeldDirection {
            button,
            next_repeat,
        });
    }

    fn may_repeat(&self, key: Key) -> bool {
        match key {
            Key::Enter | Key::Escape => false,
            // In the list of replays, a held Delete would confirm its own question.
            Key::Delete => self.has_text_field,
            _ => true,
        }
    }
}

/// egui must not see these keys, since our menus decide what has the focus.
fn would_move_focus(key: Key) -> bool {
    matches!(
        key,
        Key::Enter | Key::Escape | Key::Tab | Key::ArrowUp | Key::ArrowDown
    )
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

fn key_press(key: Key) -> Event {
    Event::Key {
        key,
        physical_key: None,
        pressed: true,
        repeat: false,
        modifiers: Modifiers::NONE,
    }
}
