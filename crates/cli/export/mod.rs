//! Writing a replay in another format.
//!
//! A [`Job`] says what to write, and a [`Sink`] where. Each format streams into the sink, so a long
//! game needs little more memory than its replay does.

mod format;
mod gif;
mod job;
mod mp4;
mod scratch;
mod sink;
mod wav;

pub(crate) use self::{format::Format, job::Job, sink::Sink};
