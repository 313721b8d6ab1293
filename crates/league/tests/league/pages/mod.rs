//! The pages and short links: as they are served, and in a real browser.

mod contents;
mod fixtures;
mod in_chromium;
mod short_links;
