//! The replay viewer.

mod actions;
mod buttons;
mod screen;
mod timeline;

pub(crate) use screen::Viewer;
