//! The parts that screens are drawn with. Each works alike by keyboard, mouse and gamepad.

mod badge;
mod cell;
mod menu;
mod menu_input;
mod name_field;
mod pad_keyboard;
mod repeat;
mod rows;
mod tabs;
mod view;

pub(crate) use badge::Badge;
pub(crate) use cell::Cell;
pub(crate) use menu::Menu;
pub(crate) use menu_input::MenuInput;
pub(crate) use name_field::{EMPTY_NAME, NameField};
pub(crate) use rows::Rows;
pub(crate) use tabs::draw_tabs;
pub use view::SelectedRow;
pub(crate) use view::View;
