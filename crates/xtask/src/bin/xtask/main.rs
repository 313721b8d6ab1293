//! `cargo xtask`: the project's chores.

mod bless;
mod cross;
mod toolchain;
mod web;

use std::path::{Path, PathBuf};

fn main() -> anyhow::Result<()> {
    match std::env::args().nth(1).as_deref() {
        Some("bless") => bless::run(std::env::args().nth(2).as_deref()),
        Some("cross") => cross::run(),
        Some("web") => web::run(),
        Some("web-lint") => web::lint(),
        _ => anyhow::bail!(
            "usage: cargo xtask bless      remake the golden replays and the reference screens
       cargo xtask cross      verify the golden replays on other processors
       cargo xtask web        build the browser version into target/web
       cargo xtask web-lint   run clippy on the browser version"
        ),
    }
}

fn target_folder() -> PathBuf {
    let usual = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../target");
    std::env::var_os("CARGO_TARGET_DIR").map_or(usual, Into::into)
}
