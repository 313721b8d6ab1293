//! What the online commands share: their flags, play without a window, and a match's report.

mod commentary;
pub(crate) mod flags;
pub(crate) mod headless;
mod ranked;
pub(crate) mod relay;
pub(crate) mod report;
