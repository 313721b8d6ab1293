//! `cargo xtask`: the project's chores.

mod cross;
mod toolchain;
mod web;

use std::path::{Path, PathBuf};

fn main() -> anyhow::Result<()> {
    match std::env::args().nth(1).as_deref() {
        Some("cross") => cross::run(),
        Some("web") => web::run(),
        Some("web-lint") => web::lint(),
        _ => anyhow::bail!(
            "usage: cargo xtask cross    verify the golden replays on other processors\n       cargo xtask web      build the browser version into target/web"
        ),
    }
}

fn target_folder() -> PathBuf {
    let usual = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../target");
    std::env::var_os("CARGO_TARGET_DIR").map_or(usual, Into::into)
}
