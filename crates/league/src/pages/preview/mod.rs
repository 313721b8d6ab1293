//! The picture that a chat shows for a short link.

mod fonts;
mod picture;

pub(super) use self::{
    fonts::Fonts,
    picture::{HEIGHT, Preview, WIDTH},
};
